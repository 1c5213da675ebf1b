//! Single points.

use nalgebra::Point3;

use super::built_in::{BuiltIn, Skeleton};
use crate::error::Error;
use crate::limits;
use crate::math::Affine;
use crate::math::Vec3;
use crate::shape::support::{Shape, support_from_f64};
use crate::tree::Box3;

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
    support_from_f64!();

    #[inline]
    fn support_f64(&self, _: Vec3) -> Vec3 {
        self.position.into()
    }
}

impl BuiltIn for Point {
    #[inline]
    fn bounds(&self) -> Box3 {
        Box3::new(self.position, self.position)
    }

    #[inline(always)]
    fn skeleton(&self, frame: &Affine, _: bool) -> Option<(Skeleton, f32)> {
        Some((Skeleton::Point(frame.apply(self.position.into())), 0.0))
    }
}
