//! Cylinders.

use core::f64::consts::FRAC_PI_2;

use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline, centered, far_corner};
use super::interval::{RayEntry, RayInterval};
use super::polygon::add_disc;
use super::projection::PointProjection;
use super::round::{disc_extents, radial, radial_scale, simd_radial};
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{spread, wide};
use crate::math::{Each, Mat3, Moments, Placement, Vec3, clamp, max, min};
use crate::ray::Line;
use crate::shape::support::{Shape, support_from_f64};
use crate::solver::{Corner, Feature};
use crate::tree::Box3;

/// A solid cylinder along the y axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cylinder {
    radius: f32,
    height: f32,
}

impl Cylinder {
    /// The cylinder from `-height / 2` to `height / 2`.
    ///
    /// # Errors
    /// If a size is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(radius: f32, height: f32) -> Result<Self, Error> {
        Ok(Self {
            radius: limits::length("the radius", radius)?,
            height: limits::length("the height", height)?,
        })
    }

    /// The radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The full height.
    pub fn height(&self) -> f32 {
        self.height
    }

    #[inline]
    fn radius_and_half(&self) -> (f64, f64) {
        (self.radius.into(), f64::from(self.height) / 2.0)
    }
}

impl Shape for Cylinder {
    support_from_f64!();

    #[inline]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        let (radius, half) = self.radius_and_half();
        Vec3 { y: half.copysign(direction.y), ..radial(direction).0 * radius }
    }
}

impl BuiltIn for Cylinder {
    #[inline]
    fn bounds(&self) -> Box3 {
        centered([self.radius, self.height / 2.0, self.radius])
    }

    fn bounding_radius(&self) -> f64 {
        Vec3 { z: 0.0, ..far_corner(&self.bounds()) }.length()
    }

    #[inline]
    fn simd_scale(&self, _: bool) -> Option<([f32; 3], f32)> {
        Some(([self.radius, self.height / 2.0, self.radius], 0.0))
    }

    #[inline]
    fn simd_support(&self, direction: f32x4) -> [f32x4; 3] {
        let ([x, y, z], sideways) = (spread(direction), simd_radial(direction));
        [x / sideways, f32x4::ONE.copysign(y), z / sideways]
    }

    #[inline(always)]
    fn project_point(&self, point: Vec3, scale: Vec3, _: f64) -> Option<PointProjection> {
        let ((radius, half), (outward, from_axis)) = (self.radius_and_half(), radial(point));
        let (radius, half) = (radius * radial_scale(scale)?, half * scale.y);
        let (past_side, past_cap) = (from_axis - radius, point.y.abs() - half);
        let cap = Vec3::Y.facing(point);
        let (aside, above) = (max(past_side, 0.0), max(past_cap, 0.0));
        let nearest = outward * min(from_axis, radius) + Vec3::Y * clamp(point.y, -half, half);
        if let Some(outside) = PointProjection::beyond(nearest, [(outward, aside), (cap, above)]) {
            return Some(outside);
        }
        if past_side > past_cap {
            Some(PointProjection::inside(point, outward, -past_side))
        } else {
            Some(PointProjection::inside(point, cap, -past_cap))
        }
    }

    fn ray_entry(&self, line: &Line) -> RayEntry {
        let (radius, half) = self.radius_and_half();
        let flat = |vector: Vec3| Vec3 { y: 0.0, ..vector };
        let tube =
            RayInterval::whole(line).in_ball(flat(line.origin), flat(line.direction), radius);
        tube.and_then(|tube| tube.in_slab(line, Vec3::Y, half)).into()
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, _: f64) -> [Vec3; 2] {
        let (radius, half) = self.radius_and_half();
        let half = linear.y.abs() * half + disc_extents(linear) * radius;
        [-half, half]
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        let (from_axis, y) = (simd_radial(point).as_array()[0], point.as_array()[1]);
        Some(max(from_axis - self.radius, y.abs() - self.height / 2.0))
    }

    #[inline]
    fn excess(&self, point: f32x4, placement: &Placement) -> Option<(f32x4, f32)> {
        let (from_axis, y) = (simd_radial(point).as_array()[0], point.as_array()[1]);
        let aside = max(from_axis - self.radius, 0.0) / from_axis;
        let above = y - min(max(y, -self.height / 2.0), self.height / 2.0);
        let excess = point * wide([aside, 0.0, aside]) + wide([0.0, above, 0.0]);
        (placement.similarity > 0.0 || placement.scale[0] == placement.scale[2])
            .then_some((excess, -self.level_set(point)?))
    }

    /// A cap or a line down the side.
    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        let (direction, (radius, half)) = (toward.local, self.radius_and_half());
        if let Some(cap) = self.face_normal(toward) {
            add_disc(radius, half * cap.y, if cap.y > 0.0 { 2 } else { 18 }, toward, feature);
            return true;
        }
        let side = radial(direction).0 * radius;
        feature.extend(
            [(-half, 0), (half, 1)].each(|(y, id)| Corner { point: Vec3 { y, ..side }, id }),
        );
        true
    }

    fn face_normal(&self, toward: &Facing) -> Option<Vec3> {
        let cosine = toward.cosine(Vec3::Y);
        (cosine.abs() > core::f64::consts::FRAC_1_SQRT_2).then(|| Vec3::Y * 1f64.copysign(cosine))
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        let (radius, half) = (f64::from(self.radius), f64::from(self.height) / 2.0);
        Some(Moments::of_revolution(&[[radius, -half, 0.0], [radius, half, FRAC_PI_2]], margin))
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Cylinder
    }
}
