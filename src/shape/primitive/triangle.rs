//! Triangles.

use nalgebra::Point3;

use super::built_in::{BuiltIn, Skeleton};
use crate::error::Error;
use crate::limits;
use crate::math::Affine;
use crate::math::{Each, Vec3};
use crate::shape::support::{Shape, support_from_f64};
use crate::tree::Box3;

/// A two-sided triangle. A collapsed one acts as the segment or the point that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    vertices: [Point3<f32>; 3],
}

impl Triangle {
    /// The triangle with these corners.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn new(
        first: impl Into<Point3<f32>>,
        second: impl Into<Point3<f32>>,
        third: impl Into<Point3<f32>>,
    ) -> Result<Self, Error> {
        Ok(Self { vertices: limits::corners([first.into(), second.into(), third.into()])? })
    }

    /// The corners, in the order given.
    pub fn vertices(&self) -> [Point3<f32>; 3] {
        self.vertices
    }
}

#[inline(always)]
pub(crate) fn triangle_support(corners: &[Vec3; 3], direction: Vec3) -> Vec3 {
    corners[Vec3::from(corners.each(|corner| corner.dot(direction))).largest_axis()]
}

impl Shape for Triangle {
    support_from_f64!();

    fn support_f64(&self, direction: Vec3) -> Vec3 {
        triangle_support(&self.vertices.each(Vec3::from), direction)
    }
}

impl BuiltIn for Triangle {
    fn bounds(&self) -> Box3 {
        Box3::of_points(self.vertices.map(Into::into))
    }

    fn skeleton(&self, frame: &Affine, _: bool) -> Option<(Skeleton, f32)> {
        Some((Skeleton::Triangle(self.vertices.map(|vertex| frame.apply(vertex.into()))), 0.0))
    }
}
