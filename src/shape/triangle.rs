//! Triangles.

use nalgebra::Point3;

use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::{Each, Vec3};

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
pub(super) fn furthest_corner(corners: &[Vec3; 3], direction: Vec3) -> Vec3 {
    corners[Vec3::from(corners.each(|corner| corner.dot(direction))).largest_axis()]
}

impl Shape for Triangle {
    support_from_furthest!();

    fn furthest(&self, direction: Vec3) -> Vec3 {
        furthest_corner(&self.vertices.each(Vec3::from), direction)
    }
}
