//! The same random numbers every time.

use crate::math::{Each, Vec3};

/// A linear congruential generator with Knuth's multiplier, of which only the high bits are used.
#[derive(Default)]
pub(super) struct Lcg(u64);

impl Lcg {
    /// From 0 up to 1.
    pub(super) fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(1).wrapping_mul(6_364_136_223_846_793_005);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }

    /// The list is not empty.
    pub(super) fn pick<T: Copy>(&mut self, list: &[T]) -> T {
        list[self.below(list.len())]
    }

    pub(super) fn direction(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].each(|()| 2.0 * self.share() - 1.0));
            if point.length_squared() <= 1.0 {
                return point.unit_or_up();
            }
        }
    }
}
