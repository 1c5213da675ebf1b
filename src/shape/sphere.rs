//! Balls.

use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::Vec3;

/// A solid ball. Scale it to get an ellipsoid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    radius: f32,
}

impl Sphere {
    /// The ball of this radius about the origin.
    ///
    /// # Errors
    /// If the radius is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(radius: f32) -> Result<Self, Error> {
        Ok(Self { radius: limits::length("the radius", radius)? })
    }

    /// The radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    pub(crate) fn entry(&self, line: &crate::ray::Line) -> Option<super::Entry> {
        super::Entry::whole(line).in_ball(line.origin, line.direction, self.radius.into())
    }
}

impl Shape for Sphere {
    support_from_furthest!();

    #[inline]
    fn furthest(&self, direction: Vec3) -> Vec3 {
        direction.unit_or_up() * f64::from(self.radius)
    }
}
