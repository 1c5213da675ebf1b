//! Capsules.

use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::Vec3;

/// Every point within a radius of a segment on the y axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    radius: f32,
    length: f32,
}

impl Capsule {
    /// `length` is that of the segment, so the capsule is `length + 2 * radius` tall.
    ///
    /// # Errors
    /// If a size is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(radius: f32, length: f32) -> Result<Self, Error> {
        Ok(Self {
            radius: limits::length("the radius", radius)?,
            length: limits::length("the length", length)?,
        })
    }

    /// The radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The length of the segment, without the two round ends.
    pub fn length(&self) -> f32 {
        self.length
    }

    #[inline(always)]
    pub(super) fn half_length(&self) -> f64 {
        f64::from(self.length) / 2.0
    }
}

impl Shape for Capsule {
    support_from_furthest!();

    #[inline]
    fn furthest(&self, direction: Vec3) -> Vec3 {
        direction.unit_or_up() * f64::from(self.radius)
            + Vec3::Y * self.half_length().copysign(direction.y)
    }
}
