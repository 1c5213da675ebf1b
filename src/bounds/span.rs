//! Clipping a line to slabs.

use super::slack;
use crate::math::{Each, Vec3, max, min};
use crate::ray::Ray;

/// An axis of any length, and the least and greatest dot product with it.
pub(super) type Slab = (Vec3, f64, f64);

/// The points `origin + t * direction` for `t` from `enter` to `exit`.
pub(super) struct Span {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
    pub(super) enter: f64,
    pub(super) exit: f64,
}

impl Span {
    /// Where a ray comes to be inside all the slabs. See [`Self::clipped`].
    pub(super) fn entry(
        ray: &Ray,
        magnitude: Vec3,
        slabs: impl Iterator<Item = Slab>,
    ) -> Option<f32> {
        let line = ray.line();
        let whole =
            Self { origin: line.origin, direction: line.direction, enter: 0.0, exit: line.limit };
        whole.clipped(magnitude, slabs).map(|span| span.enter as f32)
    }

    /// The part inside all the slabs, where no coordinate is greater in size than `magnitude`.
    pub(super) fn clipped(
        mut self,
        magnitude: Vec3,
        slabs: impl Iterator<Item = Slab>,
    ) -> Option<Self> {
        let magnitude = magnitude + self.origin.abs();
        for (axis, low, high) in slabs {
            let give = slack(axis.abs().dot(magnitude));
            let (start, speed) = (axis.dot(self.origin), axis.dot(self.direction));
            let (low, high) = (low - start - give, high - start + give);
            if speed != 0.0 {
                let (first, second) = (low / speed, high / speed);
                self.enter = max(min(first, second), self.enter);
                self.exit = min(max(first, second), self.exit);
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
            if self.enter > self.exit {
                return None;
            }
        }
        Some(self)
    }

    pub(super) fn ends(&self) -> [Vec3; 2] {
        [self.enter, self.exit].each(|t| self.origin + self.direction * t)
    }
}
