//! Capsules.

use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline, Skeleton, centered, far_corner};
use super::round::ball_extents;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{MinMax, root, sum, wide};
use crate::math::{Affine, Each, Mat3, Moments, Vec3};
use crate::shape::support::{Shape, support_from_f64};
use crate::solver::{Corner, Feature};
use crate::tree::Box3;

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

    #[inline]
    fn half_length(&self) -> f64 {
        f64::from(self.length) / 2.0
    }
}

impl Shape for Capsule {
    support_from_f64!();

    #[inline(never)]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        direction.unit_or_up() * f64::from(self.radius)
            + Vec3::Y * self.half_length().copysign(direction.y)
    }
}

impl BuiltIn for Capsule {
    #[inline]
    fn bounds(&self) -> Box3 {
        centered([self.radius, self.length / 2.0 + self.radius, self.radius])
    }

    fn bounding_radius(&self) -> f64 {
        far_corner(&self.bounds()).y
    }

    #[inline(always)]
    fn skeleton(&self, frame: &Affine, is_similar: bool) -> Option<(Skeleton, f32)> {
        let (center, half) = (frame.translation, frame.linear.y * self.half_length());
        is_similar.then_some((Skeleton::Segment([center - half, center + half]), self.radius))
    }

    #[inline]
    fn simd_scale(&self, is_similar: bool) -> Option<([f32; 3], f32)> {
        is_similar.then_some(([0.0, self.length / 2.0, 0.0], self.radius))
    }

    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        let (side, half) =
            (toward.local.unit_or_up() * f64::from(self.radius), Vec3::Y * self.half_length());
        feature
            .extend([(side - half, 0), (side + half, 1)].each(|(point, id)| Corner { point, id }));
        true
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        let half = Vec3::Y * self.half_length();
        Some(Moments::capsule([-half, half], f64::from(self.radius) + margin))
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, similarity: f64) -> [Vec3; 2] {
        let round = ball_extents(linear, similarity) * f64::from(self.radius);
        let half = linear.y.abs() * self.half_length() + round;
        [-half, half]
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        let offset = (point.abs() - wide([0.0, self.length / 2.0, 0.0])).lane_max(f32x4::ZERO);
        Some(root(sum(offset * offset)) - self.radius)
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Capsule
    }
}
