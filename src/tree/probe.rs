//! Tests of four boxes at once. Each gives every box a key: a lower bound, in the world's units,
//! on any result that it could hold.

use wide::f32x4;

use super::node::{Box3, Boxes};
use crate::math::lanes::{MinMax, greatest, spread, wide};
use crate::math::tolerance::{CULLING, F32_ROUNDING};
use crate::math::{Each, Vec3, above, below, max, min};

/// Stands for the reciprocal of zero. Being finite, it never makes NaN.
const ENDLESS: f64 = 1e37;

/// The key is the separation from a box: the distance, or minus the overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeparationProbe {
    min: [f32x4; 3],
    max: [f32x4; 3],
    /// The world distance between planes one unit apart on each of the tree's axes.
    spacing: [f32x4; 3],
    /// 1 if those planes meet squarely; less under shear, where Pythagoras overestimates.
    squareness: f32x4,
}

impl SeparationProbe {
    #[inline]
    pub(crate) fn new(bounds: &Box3, spacing: Vec3, squareness: f64) -> Self {
        Self {
            min: spread(bounds.min),
            max: spread(bounds.max),
            spacing: spacing.to_f32().each(f32x4::splat),
            squareness: f32x4::splat(squareness as f32),
        }
    }

    #[inline]
    pub(crate) fn moved_to(&self, bounds: &Box3) -> Self {
        Self { min: spread(bounds.min), max: spread(bounds.max), ..*self }
    }

    #[inline]
    fn gaps(&self, boxes: &Boxes) -> [f32x4; 3] {
        let gap = |axis: usize| {
            (boxes.0[0][axis] - self.max[axis]).lane_max(self.min[axis] - boxes.0[1][axis])
                * self.spacing[axis]
        };
        [gap(0), gap(1), gap(2)]
    }

    /// [`Self::test`] with looser keys: the widest gap along any one axis.
    #[inline]
    pub(crate) fn test_along_axes(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        let [x, y, z] = self.gaps(boxes);
        let keys = x.lane_max(y).lane_max(z);
        (keys, keys.simd_le(f32x4::splat(limit)).to_bitmask())
    }

    #[inline]
    pub(crate) fn test(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        let gaps = self.gaps(boxes);
        let widest = gaps[0].lane_max(gaps[1]).lane_max(gaps[2]);
        let [x, y, z] = gaps.each(|gap| gap.lane_max(f32x4::ZERO));
        let diagonal =
            (x * x + y * y + z * z).lane_min(f32x4::splat(f32::MAX)).sqrt() * self.squareness;
        let keys = widest.lane_max(diagonal + widest.lane_min(f32x4::ZERO));
        (keys, keys.simd_le(f32x4::splat(limit)).to_bitmask())
    }
}

/// The vector that has been [`spread`].
#[inline]
fn gathered(axes: &[f32x4; 3]) -> f32x4 {
    wide(axes.each_ref().each(|axis| axis.as_array()[0]))
}

#[cold]
fn rescaled(x: f64, y: f64, z: f64, speed: f64) -> f32x4 {
    wide((Vec3::new(x, y, z) / max(speed, f64::MIN_POSITIVE)).to_f32())
}

/// The key is how far a moving box travels before it touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathProbe {
    leading: [f32x4; 3],
    trailing: [f32x4; 3],
    /// The travel for one unit along each axis.
    pace: [f32x4; 3],
    /// A little more, for the way out, which covers the rounding.
    lagging_pace: [f32x4; 3],
    /// 1 if the motion enters a box through its greater side.
    backward: [usize; 3],
}

impl PathProbe {
    /// The box moves by `motion` in the tree's frame for `speed` units of travel.
    #[inline]
    pub(crate) fn new(bounds: &Box3, motion: Vec3, speed: f64) -> Self {
        let steps = if speed == 1.0 {
            wide(motion.to_f32())
        } else {
            rescaled(motion.x, motion.y, motion.z, speed)
        };
        Self::stepping(bounds, steps)
    }

    /// The box moves by `steps` for each unit of travel.
    #[inline]
    pub(crate) fn stepping(bounds: &Box3, steps: f32x4) -> Self {
        let endless = f32x4::splat(ENDLESS as f32);
        let pace = (f32x4::ONE / steps).lane_min(endless).lane_max(-endless);
        let backward = pace.simd_lt(f32x4::ZERO);
        Self {
            leading: spread(backward.select(bounds.min, bounds.max)),
            trailing: spread(backward.select(bounds.max, bounds.min)),
            pace: spread(pace),
            lagging_pace: spread(pace * f32x4::splat(1.0 + CULLING)),
            backward: [0, 1, 2].each(|axis| (backward.to_bitmask() >> axis & 1) as usize),
        }
    }

    #[inline]
    pub(crate) fn test(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        let enter = |axis: usize| {
            (boxes.0[self.backward[axis] & 1][axis] - self.leading[axis]) * self.pace[axis]
        };
        let leave = |axis: usize| {
            (boxes.0[!self.backward[axis] & 1][axis] - self.trailing[axis])
                * self.lagging_pace[axis]
        };
        let keys = enter(0).lane_max(enter(1)).lane_max(enter(2).lane_max(f32x4::ZERO));
        let left = leave(0).lane_min(leave(1)).lane_min(leave(2).lane_min(f32x4::splat(limit)));
        (keys, keys.simd_le(left).to_bitmask())
    }

    /// A box around the part of the path that is within `bounds` and `limit`.
    #[inline]
    pub(crate) fn region(&self, bounds: &Box3, limit: f32) -> Box3 {
        let (leading, trailing) = (gathered(&self.leading), gathered(&self.trailing));
        let [x, y, z] = self.pace.each(|pace| pace.as_array()[0]);
        let pace = f32x4::from_array([x, y, z, 1.0]);
        let backward = pace.simd_lt(f32x4::ZERO);
        let enter = greatest((backward.select(bounds.max, bounds.min) - leading) * pace);
        let [x, y, z, _] = ((backward.select(bounds.min, bounds.max) - trailing) * pace).to_array();
        let leave = min(min(x, y), min(z, limit));
        let start = trailing + f32x4::splat(min(enter, leave) * (1.0 - 2.0 * CULLING)) / pace;
        let end = leading + f32x4::splat(min(leave * (1.0 + 2.0 * CULLING), f32::MAX)) / pace;
        Box3 { min: start.lane_min(end), max: start.lane_max(end) }.grown(0.0)
    }
}

/// The key is the least of `normal · point - offset` over the box, or the travel until that is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlaneProbe {
    normal: [f32; 3],
    offset: f32,
    pace: Option<f32>,
}

impl PlaneProbe {
    pub(crate) fn new(normal: Vec3, offset: f64) -> Self {
        Self { normal: normal.to_f32(), offset: above(offset), pace: None }
    }

    /// Whether one box reaches the plane or lies below it.
    pub(crate) fn reaches(&self, bounds: &Box3) -> bool {
        self.test(&Boxes([spread(bounds.min), spread(bounds.max)]), 0.0).1 != 0
    }

    /// The plane rises by `approach` for `speed` units of travel.
    pub(crate) fn moving(self, approach: f64, speed: f64) -> Self {
        let pace = if approach > 0.0 { min(speed / approach, ENDLESS) } else { ENDLESS };
        Self { pace: Some(below(pace)), ..self }
    }

    #[inline]
    pub(crate) fn test(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        let term = |axis: usize| {
            let term = boxes.0[usize::from(self.normal[axis] < 0.0)][axis]
                * f32x4::splat(self.normal[axis]);
            // The terms can cancel, so each gives up its own rounding.
            term - term.abs() * f32x4::splat(4.0 * F32_ROUNDING as f32)
        };
        let mut keys = term(0) + term(1) + term(2) - f32x4::splat(self.offset);
        if let Some(pace) = self.pace {
            keys = keys.lane_max(f32x4::ZERO) * f32x4::splat(pace);
        }
        (keys, keys.simd_le(f32x4::splat(limit)).to_bitmask() & boxes.occupied())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Probe {
    Separation(SeparationProbe),
    Path(PathProbe),
    Plane(PlaneProbe),
}

impl Probe {
    /// Passes every box, under any limit but [`STOP`](super::STOP).
    pub(crate) fn everything() -> Self {
        Self::Plane(PlaneProbe::new(Vec3::ZERO, ENDLESS))
    }

    /// The keys, and a bit for each box whose key is at most `limit`.
    #[inline]
    pub(crate) fn test(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        let (keys, passed) = match self {
            Self::Separation(probe) => probe.test(boxes, limit),
            Self::Path(probe) => probe.test(boxes, limit),
            Self::Plane(probe) => return probe.test(boxes, limit),
        };
        // One compound's leaf, seen from another's, can overflow and so pass an empty lane.
        (keys, passed & boxes.occupied())
    }

    /// A box that meets all that can pass within `bounds`, unless there is no end to that.
    #[inline]
    pub(crate) fn region(&self, bounds: &Box3, limit: f32) -> Option<Box3> {
        match self {
            Self::Separation(probe) => {
                let reach = f32x4::splat(max(limit, 0.0) * (1.0 + CULLING));
                let reach = gathered(&probe.spacing.each(|spacing| reach / spacing));
                let (min, max) = (gathered(&probe.min) - reach, gathered(&probe.max) + reach);
                (limit < f32::MAX).then(|| Box3 { min, max }.grown(0.0))
            }
            Self::Path(probe) => Some(probe.region(bounds, limit)),
            Self::Plane(_) => None,
        }
    }

    /// `bound` as a limit on keys. It is finite, which shuts out empty lanes, unless it is
    /// [`STOP`](super::STOP).
    #[inline]
    pub(crate) fn limit(bound: f64) -> f32 {
        let eased =
            bound * (1.0 + f64::from(CULLING).copysign(bound)) + f64::from(f32::MIN_POSITIVE);
        min(eased as f32, f32::MAX)
    }
}
