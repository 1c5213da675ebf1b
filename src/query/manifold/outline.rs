//! Facets flattened along a contact normal, in `f32` SIMD, to find out what lies within what.
//!
//! Four corners or edges of one are taken at a time against each edge of the other, and edges are
//! cut as Cyrus and Beck do. Lengths are in units of the slack.

use wide::f32x4;

use super::facet::Facet;
use crate::math::lanes::MinMax;
use crate::math::{Each, Vec3, max};

/// A point this far beyond an edge, in slacks, is on it but for rounding.
pub(super) const ON_EDGE: f32 = 1e-3;

/// Two axes across the normal.
pub(super) struct Projection {
    origin: Vec3,
    axes: [Vec3; 2],
    normal: Vec3,
}

/// Four points, by axis.
pub(super) type Points = [f32x4; 2];

/// Up to `4 * N` corners, by axis. The rest repeat the first.
pub(super) struct Flattened<const N: usize> {
    coordinates: [[[f32; 4]; N]; 2],
    count: usize,
    /// 1 if the corners run counter-clockwise, else -1.
    winding: f32,
}

/// The lines of a polygon's edges, each through its start with a unit normal that points out. An
/// edge without length has none, and nothing is beyond it.
pub(super) struct Edges<'a, const N: usize> {
    starts: &'a Flattened<N>,
    normals: [[[f32; 4]; N]; 2],
}

/// A bit for each of four points that is beyond some edge.
#[derive(Clone, Copy)]
pub(super) struct Beyond {
    /// By more than the slack.
    pub(super) outside: u32,
    /// By more than rounding.
    pub(super) past: u32,
}

/// Where four segments come in, and then where they go out.
pub(super) struct Crossings {
    /// A bit for each segment that does.
    pub(super) lanes: [u32; 2],
    /// The share of the way.
    pub(super) shares: [[f32; 4]; 2],
    /// The edge that is crossed.
    pub(super) edges: [[u32; 4]; 2],
    /// A bit for each segment that has an end within the slack beyond an edge.
    pub(super) marginal: u32,
}

impl Projection {
    /// Lengths are in this `unit`.
    #[inline]
    pub(super) fn new(normal: Vec3, origin: Vec3, unit: f64) -> Self {
        Self { origin, axes: normal.square_pair().each(|axis| axis / max(unit, 1e-100)), normal }
    }

    #[inline]
    pub(super) fn flat(&self, point: Vec3) -> [f32; 2] {
        self.axes.each(|axis| (point - self.origin).dot(axis) as f32)
    }

    #[inline(always)]
    pub(super) fn outline<const N: usize>(&self, facet: &Facet) -> Flattened<N> {
        debug_assert!(facet.corners.len() <= 4 * N);
        let mut coordinates = self.flat(facet.corners[0].point).each(|value| [[value; 4]; N]);
        let count = facet.corners.len().min(4 * N);
        for place in 1..count {
            [coordinates[0][place / 4][place % 4], coordinates[1][place / 4][place % 4]] =
                self.flat(facet.corners[place].point);
        }
        let winding = 1f32.copysign(facet.area.dot(self.normal) as f32);
        Flattened { coordinates, count, winding }
    }
}

impl<const N: usize> Flattened<N> {
    /// The numbers of the blocks of four, each with a bit for its lanes below `count`.
    #[inline]
    pub(super) fn blocks(count: usize) -> impl Iterator<Item = (usize, u32)> {
        (0..count.div_ceil(4).min(N))
            .map(move |block| (block, (1 << (count - 4 * block).min(4)) - 1))
    }

    #[inline]
    pub(super) fn corners(&self, block: usize) -> Points {
        [0, 1].each(|axis| f32x4::from_array(self.coordinates[axis][block % N]))
    }

    /// The corner after each of [`Self::corners`].
    #[inline]
    pub(super) fn next_corners(&self, block: usize) -> Points {
        self.coordinates.each_ref().each(|axis| {
            let [_, b, c, d] = axis[block % N];
            f32x4::from_array([b, c, d, axis[(block + 1) % N][0]])
        })
    }

    #[inline]
    pub(super) fn edges(&self) -> Edges<'_, N> {
        let mut normals = [[[0.0; 4]; N]; 2];
        for (block, _) in Self::blocks(self.count) {
            let (starts, ends) = (self.corners(block), self.next_corners(block));
            let (x, y) = (ends[0] - starts[0], ends[1] - starts[1]);
            let factor = f32x4::splat(self.winding) / (x * x + y * y + f32x4::splat(1e-30)).sqrt();
            [normals[0][block], normals[1][block]] =
                [y * factor, -x * factor].each(f32x4::to_array);
        }
        Edges { starts: self, normals }
    }
}

impl<const N: usize> Edges<'_, N> {
    #[inline]
    fn heights(&self, edge: usize, points: Points) -> f32x4 {
        let at = |values: &[[f32; 4]; N]| f32x4::splat(values.as_flattened()[edge % (4 * N)]);
        let [x, y] = [0, 1].each(|axis| {
            (points[axis] - at(&self.starts.coordinates[axis])) * at(&self.normals[axis])
        });
        x + y
    }

    #[inline]
    pub(super) fn beyond(&self, points: Points) -> Beyond {
        let most = (0..self.starts.count)
            .fold(f32x4::ZERO, |most, edge| most.lane_max(self.heights(edge, points)));
        let [outside, past] =
            [1.0, ON_EDGE].each(|least| most.simd_gt(f32x4::splat(least)).to_bitmask());
        Beyond { outside, past }
    }

    #[inline]
    pub(super) fn crossings(&self, ends: [Points; 2]) -> Crossings {
        Crossings::new(self.starts.count, |edge| ends.each(|points| self.heights(edge, points)))
    }
}

impl Crossings {
    /// `heights` gives those of the two ends above each of `count` edges. An end that is within
    /// the slack of an edge stands for its crossing.
    #[inline]
    pub(super) fn new(count: usize, heights: impl Fn(usize) -> [f32x4; 2]) -> Self {
        let (mut missed, mut marginal) = (f32x4::ZERO, f32x4::ZERO);
        // Each share is from its own end. An edge with all bits set stands for none.
        let (mut shares, mut edges) =
            ([f32x4::ZERO; 2], [f32x4::splat(f32::from_bits(u32::MAX)); 2]);
        for edge in 0..count {
            let heights @ [from, to] = heights(edge);
            let is_past = from.lane_max(to).simd_gt(f32x4::splat(ON_EDGE));
            if is_past.none() {
                continue;
            }
            let outside = heights.each(|height| height.simd_gt(f32x4::ONE));
            missed |= outside[0] & outside[1];
            marginal |= is_past & !(outside[0] | outside[1]);
            for end in 0..2 {
                let (own, other) = (heights[end], heights[1 - end]);
                let share = (own / (own - other)) & outside[end];
                let number = f32x4::splat(f32::from_bits(edge as u32)) | other.simd_ge(-f32x4::ONE);
                edges[end] = share.simd_gt(shares[end]).select(number, edges[end]);
                shares[end] = share.lane_max(shares[end]);
            }
        }
        missed |= (shares[0] + shares[1]).simd_gt(f32x4::ONE);
        Self {
            lanes: edges.each(|edges| !(edges | missed).to_bitmask() & 0b1111),
            shares: [shares[0], f32x4::ONE - shares[1]].each(f32x4::to_array),
            edges: edges.each(|edges| edges.to_bits().to_array()),
            marginal: marginal.to_bitmask(),
        }
    }
}
