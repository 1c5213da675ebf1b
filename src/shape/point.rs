//! Single points.

use nalgebra::Point3;

use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::Vec3;

/// A single point. The default is the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    position: [f32; 3],
}

impl Point {
    /// The point at `position` in the local frame.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn new(position: impl Into<Point3<f32>>) -> Result<Self, Error> {
        Ok(Self { position: limits::coordinates("the point", position.into().into())? })
    }

    /// Where it is in the local frame.
    pub fn position(&self) -> Point3<f32> {
        self.position.into()
    }
}

impl Shape for Point {
    support_from_furthest!();

    #[inline]
    fn furthest(&self, _: Vec3) -> Vec3 {
        self.position.into()
    }
}
