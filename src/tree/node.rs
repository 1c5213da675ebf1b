//! One box, and four boxes side by side for SIMD.

use wide::f32x4;

use crate::bounds::Aabb;
use crate::math::lanes::{MinMax, spread, wide};
use crate::math::{Each, Vec3};

/// Marks a child as a leaf; the other bits are the owner's to use.
pub(crate) const LEAF: u32 = 1 << 31;
/// The child of an unused lane, whose box is [`Box3::EMPTY`].
pub(crate) const EMPTY: u32 = u32::MAX;

#[inline]
pub(crate) fn is_leaf(child: u32) -> bool {
    child & LEAF != 0
}

/// A box whose fourth lane is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Box3 {
    pub(crate) min: f32x4,
    pub(crate) max: f32x4,
}

impl Box3 {
    pub(crate) const EMPTY: Self = Self::new([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);

    #[inline]
    pub(crate) const fn new(min: [f32; 3], max: [f32; 3]) -> Self {
        Self {
            min: f32x4::from_array([min[0], min[1], min[2], 0.0]),
            max: f32x4::from_array([max[0], max[1], max[2], 0.0]),
        }
    }

    /// Rounds outward.
    #[inline]
    pub(crate) fn around(min: Vec3, max: Vec3) -> Self {
        Self::new(min.to_f32(), max.to_f32()).grown(f32::MIN_POSITIVE)
    }

    /// Wider on every side by `pad`, and by a rounding or two.
    #[inline]
    pub(crate) fn grown(&self, pad: f32) -> Self {
        let growth = |side: f32x4| side.abs() * f32x4::splat(2.0 * f32::EPSILON) + wide([pad; 3]);
        Self { min: self.min - growth(self.min), max: self.max + growth(self.max) }
    }

    /// The greatest size of any coordinate.
    #[inline]
    pub(crate) fn magnitude(&self) -> f32 {
        let [x, y, z, _] = self.max.lane_max(-self.min).to_array();
        crate::math::max(crate::math::max(x, y), z)
    }

    #[inline]
    pub(crate) fn of_points(points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |bounds, point| bounds.merged(&Self::new(point, point)))
    }

    #[inline]
    pub(crate) fn to_aabb(self) -> Aabb {
        let ([a, b, c, _], [x, y, z, _]) = (self.min.to_array(), self.max.to_array());
        Aabb { min: [a, b, c], max: [x, y, z] }
    }

    #[inline]
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        let aabb = self.to_aabb();
        [aabb.min.into(), aabb.max.into()]
    }

    #[inline]
    pub(crate) fn merged(&self, other: &Self) -> Self {
        Self { min: self.min.lane_min(other.min), max: self.max.lane_max(other.max) }
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.simd_le(other.min) & other.max.simd_le(self.max)).to_bitmask() == 0b1111
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.simd_le(other.max) & other.min.simd_le(self.max)).to_bitmask() == 0b1111
    }

    /// Half the surface area.
    #[inline]
    pub(crate) fn area(&self) -> f32 {
        let [x, y, z, _] = (self.max - self.min).to_array();
        x * y + y * z + z * x
    }

    /// The longest side.
    #[inline]
    pub(crate) fn width(&self) -> f32 {
        let [x, y, z, _] = (self.max - self.min).to_array();
        crate::math::max(crate::math::max(x, y), z)
    }
}

impl From<Aabb> for Box3 {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Self::new(aabb.min, aabb.max)
    }
}

/// The least and then the greatest coordinates of four boxes, axis by axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boxes(pub(crate) [[f32x4; 3]; 2]);

impl Boxes {
    pub(crate) const EMPTY: Self =
        Self([[f32x4::splat(f32::INFINITY); 3], [f32x4::splat(f32::NEG_INFINITY); 3]]);

    #[inline]
    pub(crate) fn get(&self, lane: usize) -> Box3 {
        let side = |[x, y, z]: &[f32x4; 3]| [x, y, z].each(|axis| axis.as_array()[lane & 3]);
        Box3::new(side(&self.0[0]), side(&self.0[1]))
    }

    #[inline]
    pub(crate) fn set(&mut self, lane: usize, bounds: &Box3) {
        for (side, corner) in self.0.iter_mut().zip([bounds.min, bounds.max]) {
            for (axis, value) in side.iter_mut().zip(corner.to_array()) {
                axis.as_mut_array()[lane & 3] = value;
            }
        }
    }

    /// The box around all four.
    #[inline]
    pub(crate) fn union(&self) -> Box3 {
        let lanes = |[x, y, z]: [f32x4; 3]| f32x4::transpose([x, y, z, f32x4::ZERO]);
        let ([a, b, c, d], [e, f, g, h]) = (lanes(self.0[0]), lanes(self.0[1]));
        Box3 {
            min: a.lane_min(b).lane_min(c.lane_min(d)),
            max: e.lane_max(f).lane_max(g.lane_max(h)),
        }
    }

    /// A bit for each box that `other` overlaps.
    #[inline]
    pub(crate) fn overlapping(&self, other: &Box3) -> u32 {
        self.meeting(&spread(other.min), &spread(other.max))
    }

    /// The same for one of another four.
    #[inline]
    pub(crate) fn overlapping_lane(&self, others: &Self, lane: usize) -> u32 {
        let side = |side: usize| {
            [0, 1, 2].each(|axis| f32x4::splat(others.0[side][axis].as_array()[lane & 3]))
        };
        self.meeting(&side(0), &side(1))
    }

    #[inline]
    fn meeting(&self, min: &[f32x4; 3], max: &[f32x4; 3]) -> u32 {
        let meets =
            |axis: usize| self.0[0][axis].simd_le(max[axis]) & min[axis].simd_le(self.0[1][axis]);
        (meets(0) & meets(1) & meets(2)).to_bitmask()
    }

    /// A bit for each box that reaches the ball with this centre and radius.
    #[inline]
    pub(crate) fn reaching(&self, ball: [f32; 4]) -> u32 {
        let [x, y, z, radius] = ball.each(f32x4::splat);
        let gap =
            |axis: usize, at: f32x4| at - at.lane_max(self.0[0][axis]).lane_min(self.0[1][axis]);
        let (x, y, z) = (gap(0, x), gap(1, y), gap(2, z));
        (x * x + y * y + z * z).simd_le(radius * radius + f32x4::splat(1e-36)).to_bitmask()
    }

    /// A bit for each box that is not empty.
    #[inline]
    pub(crate) fn occupied(&self) -> u32 {
        self.0[0][0].simd_le(self.0[1][0]).to_bitmask()
    }

    /// Half the surface area of each box, once grown to hold `other`.
    #[inline]
    pub(crate) fn areas_with(&self, other: &Box3) -> f32x4 {
        let (min, max) = (other.min.to_array(), other.max.to_array());
        let side = |axis: usize| {
            let high = self.0[1][axis].lane_max(f32x4::splat(max[axis]));
            (high - self.0[0][axis].lane_min(f32x4::splat(min[axis]))).lane_max(f32x4::ZERO)
        };
        let (x, y, z) = (side(0), side(1), side(2));
        x * y + y * z + z * x
    }

    /// Half the surface area of each box; 0 for an empty one.
    #[inline]
    pub(crate) fn areas(&self) -> f32x4 {
        self.areas_with(&Box3::EMPTY)
    }
}

/// A child is a node's index, a [`LEAF`] or [`EMPTY`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) boxes: Boxes,
    pub(crate) children: [u32; 4],
}

impl Node {
    pub(crate) const EMPTY: Self = Self { boxes: Boxes::EMPTY, children: [EMPTY; 4] };
}
