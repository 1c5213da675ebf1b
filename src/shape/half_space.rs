//! Half-spaces.

use nalgebra::Vector3;

use crate::error::Error;
use crate::math::{Affine, Vec3};
use crate::rotation;

/// Everything on one side of a plane through the local origin: an endless, solid floor.
///
/// Its bounding volumes are unbounded. Two half-spaces that are not opposed, to within a
/// millionth of a radian, intersect with infinite depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// As given, since normalising it in `f32` would tilt the plane.
    pub(crate) outward: [f32; 3],
}

impl HalfSpace {
    /// `normal` points out of the solid, and need not be unit.
    ///
    /// # Errors
    /// If the normal is zero, not finite or past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    pub fn new(normal: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        let normal = normal.into();
        rotation::direction("the normal", normal)?;
        Ok(Self { outward: normal.into() })
    }

    /// The unit normal, in the local frame.
    pub fn normal(&self) -> Vector3<f32> {
        Vec3::from(self.outward).unit_or_up().to_vector()
    }

    /// The unit normal under `frame`.
    pub(crate) fn placed_normal(&self, frame: &Affine) -> Vec3 {
        (frame.linear.inverse_transpose() * Vec3::from(self.outward)).unit_or_up()
    }
}
