//! Convex polyhedra that are made by clipping a box with planes.

use alloc::vec::Vec;

use crate::math::points::bounds;
use crate::math::{Mat3, Vec3, max, min};

/// The points whose `normal · point` is `offset`. The normal is unit, and points above.
#[derive(Clone, Copy, Debug)]
pub(super) struct CutPlane {
    pub(super) normal: Vec3,
    pub(super) offset: f64,
}

impl CutPlane {
    pub(super) fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    #[inline]
    pub(super) fn height(&self, point: Vec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub(super) fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The least and the greatest height.
    pub(super) fn span(&self, points: &[Vec3]) -> [f64; 2] {
        let heights = points.iter().map(|&point| self.height(point));
        heights.fold([f64::MAX, f64::MIN], |[low, high], at| [min(low, at), max(high, at)])
    }
}

/// Three edges meet at every corner; where more should, corners coincide. So a clip needs only the
/// side that each corner is on, and no rounding can tear the graph.
#[derive(Clone, Debug)]
pub(super) struct ConvexCell {
    pub(super) corners: Vec<Vec3>,
    /// The opposite of each half-edge. Corner `c` sends out `3c` to `3c + 2`, in turning order.
    twins: Vec<u32>,
}

impl ConvexCell {
    /// The box from `low` to `high` along orthonormal `axes`.
    pub(super) fn cuboid(axes: &Mat3, [low, high]: [Vec3; 2]) -> Self {
        let corner = |index: u32| {
            let side = |axis: u32| if index >> axis & 1 == 0 { low } else { high };
            *axes * Vec3::new(side(0).x, side(1).y, side(2).z)
        };
        // Neighbouring corners are mirror images, so their edges turn in opposite orders.
        let twin = |edge: u32| {
            let (corner, slot) = (edge / 3, edge % 3);
            let axis = if corner.count_ones() % 2 == 0 { slot } else { 2 - slot };
            3 * (corner ^ 1 << axis) + 2 - slot
        };
        Self { corners: (0..8).map(corner).collect(), twins: (0..24).map(twin).collect() }
    }

    /// What is not above `plane`. The corners that stay come first, in their old order.
    pub(super) fn below(&self, plane: &CutPlane) -> Self {
        const GONE: u32 = u32::MAX;
        let mut corners = Vec::with_capacity(self.corners.len() + 4);
        let keep = |&corner: &Vec3| {
            if plane.height(corner) > 0.0 {
                return GONE;
            }
            corners.push(corner);
            corners.len() as u32 - 1
        };
        let places: Vec<u32> = self.corners.iter().map(keep).collect();
        let first_new = 3 * corners.len();
        let mut twins = Vec::with_capacity(self.twins.len() + 12);
        twins.resize(first_new, 0);
        for (edge, &twin) in self.twins.iter().enumerate() {
            let (from, to) = (edge / 3, twin as usize / 3);
            if places[from] == GONE {
                continue;
            }
            let kept = 3 * places[from] as usize + edge % 3;
            if places[to] != GONE {
                twins[kept] = 3 * places[to] + twin % 3;
                continue;
            }
            let (start, end) = (self.corners[from], self.corners[to]);
            let (depth, height) = (plane.height(start), plane.height(end));
            corners.push(start.lerp(end, depth / (depth - height)));
            twins[kept] = twins.len() as u32;
            twins.extend([kept as u32, 0, 0]);
        }
        // Going round a clipped face from one new corner leads to the other, and closes the face.
        for start in (first_new..twins.len()).step_by(3) {
            let mut arrival = twins[start] as usize;
            while arrival < first_new {
                arrival = twins[arrival - arrival % 3 + (arrival + 1) % 3] as usize;
            }
            (twins[arrival + 1], twins[start + 2]) = (start as u32 + 2, arrival as u32 + 1);
        }
        Self { corners, twins }
    }

    /// [`Self::below`], in place.
    pub(super) fn clip(&mut self, plane: &CutPlane) {
        if self.corners.iter().any(|&corner| plane.height(corner) > 0.0) {
            *self = self.below(plane);
        }
    }
}

/// The plane that halves the longest side of the points' box.
pub(super) fn bisector(points: &[Vec3]) -> CutPlane {
    let [low, high] = bounds(points.iter().copied());
    CutPlane::through(low.lerp(high, 0.5), Vec3::AXES[(high - low).largest_axis()])
}
