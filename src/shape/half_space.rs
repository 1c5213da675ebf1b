//! Half-spaces.

use nalgebra::Vector3;
use wide::f32x4;

use crate::error::Error;
use crate::math::lanes::{sum, wide};
use crate::math::{Affine, Each, Placement, Vec3};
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

    /// The height of a local `point` above the plane, times a factor from a half to 1.
    #[inline]
    pub(crate) fn level_set(&self, point: f32x4) -> f32 {
        let outward = wide(self.outward);
        sum(point * (outward / f32x4::splat(sum(outward.abs()))))
    }

    /// The unit normal under `placement`, which seldom turns a floor.
    #[inline]
    pub(crate) fn normal_at(&self, placement: &Placement) -> Vec3 {
        if placement.is_upright() {
            return Vec3::from(self.outward).unit_or_up();
        }
        self.placed_normal(&placement.frame(Vec3::ZERO))
    }

    /// The unit normal under `frame`.
    #[inline(always)]
    pub(crate) fn placed_normal(&self, frame: &Affine) -> Vec3 {
        // The cofactors are the inverse transpose but for a factor, of which only the sign matters.
        let ([x, y, z], [a, b, c]) = (frame.linear.columns(), self.outward.each(f64::from));
        let across = y.cross(z);
        let normal = across * a + x.cross(y * c - z * b);
        (normal * 1f64.copysign(x.dot(across))).unit_or_up()
    }
}
