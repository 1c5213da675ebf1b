//! The leaves of a surface's tree: four pieces side by side.

use wide::{f32x4, u32x4};

use crate::math::lanes::MinMax;
use crate::tree::{Boxes, EMPTY};

/// Marks a piece as a polygon or a polytope. Its corners in the packet span its box.
pub(crate) const CLOUD: u32 = 1 << 30;

/// Up to four triangles side by side. Points and segments are collapsed triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    /// By corner, then by axis. An unused lane repeats the first.
    pub(crate) corners: [[f32x4; 3]; 3],
    /// The pieces, with [`EMPTY`] in unused lanes.
    pub(crate) pieces: [u32; 4],
}

impl Packet {
    #[inline]
    pub(super) fn new(triangles: [[[f32; 3]; 3]; 4], pieces: [u32; 4]) -> Self {
        let [a, b, c, d] = triangles;
        let lanes = |corner: usize, axis: usize| {
            f32x4::from_array([a[corner][axis], b[corner][axis], c[corner][axis], d[corner][axis]])
        };
        let corner = |corner: usize| [lanes(corner, 0), lanes(corner, 1), lanes(corner, 2)];
        Self { corners: [corner(0), corner(1), corner(2)], pieces }
    }

    #[inline]
    pub(crate) fn triangle(&self, lane: usize) -> [[f32; 3]; 3] {
        let corner = |[x, y, z]: &[f32x4; 3]| {
            [x.as_array()[lane & 3], y.as_array()[lane & 3], z.as_array()[lane & 3]]
        };
        [corner(&self.corners[0]), corner(&self.corners[1]), corner(&self.corners[2])]
    }

    /// Whether any piece is marked [`CLOUD`].
    #[inline]
    pub(crate) fn has_cloud(&self) -> bool {
        (u32x4::from_array(self.pieces) >> 30_u32).simd_eq(u32x4::splat(1)).any()
    }

    /// A bit for each lane in use.
    #[inline]
    pub(crate) fn used(&self) -> u32 {
        u32x4::from_array(self.pieces).simd_eq(u32x4::splat(EMPTY)).to_bitmask() ^ 0b1111
    }

    #[inline]
    pub(crate) fn boxes(&self) -> Boxes {
        let [a, b, c] = &self.corners;
        let low = |axis: usize| a[axis].lane_min(b[axis]).lane_min(c[axis]);
        let high = |axis: usize| a[axis].lane_max(b[axis]).lane_max(c[axis]);
        Boxes([[low(0), low(1), low(2)], [high(0), high(1), high(2)]])
    }
}
