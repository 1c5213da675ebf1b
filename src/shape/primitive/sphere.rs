//! Balls.

use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline, Skeleton, centered};
use super::interval::{RayEntry, RayInterval};
use super::round::ball_extents;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{root, sum};
use crate::math::{Affine, Mat3, Moments, Vec3};
use crate::ray::Line;
use crate::shape::support::{Shape, support_from_f64};
use crate::solver::{Corner, Feature};
use crate::tree::Box3;

/// A solid ball. Scale it to get an ellipsoid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    radius: f32,
}

impl Sphere {
    pub(crate) const POINT: Self = Self { radius: 0.0 };

    /// The ball of this radius about the origin.
    ///
    /// # Errors
    /// If the radius is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(radius: f32) -> Result<Self, Error> {
        Ok(Self { radius: limits::length("the radius", radius)? })
    }

    /// The radius.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }
}

impl Shape for Sphere {
    support_from_f64!();

    #[inline(never)]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        direction.unit_or_up() * f64::from(self.radius)
    }
}

impl BuiltIn for Sphere {
    #[inline]
    fn bounds(&self) -> Box3 {
        centered([self.radius; 3])
    }

    fn bounding_radius(&self) -> f64 {
        self.radius.into()
    }

    #[inline(always)]
    fn skeleton(&self, frame: &Affine, is_similar: bool) -> Option<(Skeleton, f32)> {
        is_similar.then_some((Skeleton::Point(frame.translation), self.radius))
    }

    #[inline]
    fn simd_scale(&self, is_similar: bool) -> Option<([f32; 3], f32)> {
        is_similar.then_some(([0.0; 3], self.radius))
    }

    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        feature.push(Corner { point: self.support_f64(toward.local), id: 0 });
        true
    }

    #[inline]
    fn ray_entry(&self, line: &Line) -> RayEntry {
        RayInterval::whole(line).in_ball(line.origin, line.direction, self.radius.into()).into()
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, similarity: f64) -> [Vec3; 2] {
        let half = ball_extents(linear, similarity) * f64::from(self.radius);
        [-half, half]
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        Some(root(sum(point * point)) - self.radius)
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        Some(Moments::capsule([Vec3::ZERO; 2], f64::from(self.radius) + margin))
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Ball
    }
}
