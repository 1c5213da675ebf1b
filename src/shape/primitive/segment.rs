//! Line segments.

use nalgebra::Point3;

use super::built_in::{BuiltIn, Skeleton};
use crate::error::Error;
use crate::limits;
use crate::math::Affine;
use crate::math::{Each, Vec3};
use crate::shape::support::{Shape, support_from_f64};
use crate::tree::Box3;

/// A line segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    vertices: [Point3<f32>; 2],
}

impl Segment {
    /// The segment between two points, which may be equal.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn new(start: impl Into<Point3<f32>>, end: impl Into<Point3<f32>>) -> Result<Self, Error> {
        Ok(Self { vertices: limits::corners([start.into(), end.into()])? })
    }

    /// The start and the end.
    pub fn vertices(&self) -> [Point3<f32>; 2] {
        self.vertices
    }
}

#[inline]
pub(crate) fn segment_support(ends: &[Vec3; 2], direction: Vec3) -> Vec3 {
    ends[usize::from((ends[1] - ends[0]).dot(direction) > 0.0)]
}

impl Shape for Segment {
    support_from_f64!();

    fn support_f64(&self, direction: Vec3) -> Vec3 {
        segment_support(&self.vertices.each(Vec3::from), direction)
    }
}

impl BuiltIn for Segment {
    fn bounds(&self) -> Box3 {
        Box3::of_points(self.vertices.each(Into::into))
    }

    #[inline(always)]
    fn skeleton(&self, frame: &Affine, _: bool) -> Option<(Skeleton, f32)> {
        let [a, b] = self.vertices.each(Vec3::from);
        Some((Skeleton::Segment([frame.apply(a), frame.apply(b)]), 0.0))
    }
}
