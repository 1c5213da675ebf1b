//! Cones.

use core::f64::consts::FRAC_PI_2;
use core::hint::select_unpredictable;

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

/// A solid cone along the y axis, with its apex up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    radius: f32,
    height: f32,
}

impl Cone {
    /// The cone with a base of this radius at `-height / 2`, and its apex at `height / 2`.
    ///
    /// # Errors
    /// If a size is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(radius: f32, height: f32) -> Result<Self, Error> {
        Ok(Self {
            radius: limits::length("the radius", radius)?,
            height: limits::length("the height", height)?,
        })
    }

    /// The radius of the base.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The full height.
    pub fn height(&self) -> f32 {
        self.height
    }

    #[inline]
    fn apex(&self) -> Vec3 {
        Vec3::new(0.0, f64::from(self.height) / 2.0, 0.0)
    }

    #[inline]
    fn rim_toward(&self, outward: Vec3) -> Vec3 {
        outward * f64::from(self.radius) - self.apex()
    }
}

impl Shape for Cone {
    support_from_f64!();

    #[inline]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        // The apex wins while the direction stays inside the cone of its surface normals.
        let (outward, sideways) = radial(direction);
        let apex_wins = f64::from(self.height) * direction.y > f64::from(self.radius) * sideways;
        let (radius, y) = core::hint::select_unpredictable(
            apex_wins,
            (0.0, self.height),
            (self.radius, -self.height),
        );
        Vec3 { y: f64::from(y) / 2.0, ..outward * f64::from(radius) }
    }
}

impl BuiltIn for Cone {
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
        let on_rim = (y + y).simd_le(sideways);
        [(x / sideways) & on_rim, on_rim.select(-f32x4::ONE, f32x4::ONE), (z / sideways) & on_rim]
    }

    /// Solved in the half-plane through the axis and the point, where the cone is a triangle.
    #[inline(always)]
    fn project_point(&self, point: Vec3, scale: Vec3, _: f64) -> Option<PointProjection> {
        let (outward, from_axis) = radial(point);
        let (radius, height) =
            (f64::from(self.radius) * radial_scale(scale)?, f64::from(self.height) * scale.y);
        let apex = Vec3::new(0.0, height / 2.0, 0.0);
        // The side's normal in that half-plane, which is up for a cone that is one point.
        let lean = Vec3::new(height, radius, 0.0).unit_or_up();
        let (side, down) =
            (outward * lean.x + Vec3::Y * lean.y, outward * lean.y - Vec3::Y * lean.x);
        let past_side = from_axis * lean.x + (point.y - apex.y) * lean.y;
        let (along, past_base) =
            (from_axis * lean.y - (point.y - apex.y) * lean.x, -apex.y - point.y);
        let on_side = clamp(along, 0.0, radius * lean.y + height * lean.x);
        let over_base = from_axis <= radius;
        if over_base & (past_base >= min(past_side, 0.0)) {
            return Some(PointProjection::inside(point, -Vec3::Y, -past_base));
        }
        // Beyond the rim, the offset may point below the side's plane.
        let rise = if along == on_side { 0.0 } else { f64::NEG_INFINITY };
        PointProjection::beyond(
            apex + down * on_side,
            [(side, max(past_side, rise)), (down, along - on_side)],
        )
        .or_else(|| Some(PointProjection::inside(point, side, -past_side)))
    }

    fn ray_entry(&self, line: &Line) -> RayEntry {
        // For a needle or a disc, the quadric would lose its precision.
        if !(self.radius > 1e-3 * self.height && self.height > 1e-3 * self.radius) {
            return RayEntry::Unsure;
        }
        let slope = f64::from(self.radius) / f64::from(self.height);
        let slab = RayInterval::whole(line).in_slab(line, Vec3::Y, self.apex().y);
        slab.and_then(|slab| slab.in_cone(line.origin - self.apex(), line.direction, slope)).into()
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, _: f64) -> [Vec3; 2] {
        let (apex, rim) = (linear.y * self.apex().y, disc_extents(linear) * f64::from(self.radius));
        [apex.min(-apex - rim), apex.max(rim - apex)]
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        let (from_axis, y) = (simd_radial(point).as_array()[0], point.as_array()[1]);
        let lean = self.height / (self.height + self.radius + 1e-30);
        let past_side = from_axis * lean + (y - self.height / 2.0) * (1.0 - lean);
        Some(max(past_side, -y - self.height / 2.0))
    }

    #[inline]
    fn excess(&self, point: f32x4, placement: &Placement) -> Option<(f32x4, f32)> {
        let Self { radius, height } = *self;
        let (from_axis, down) =
            (simd_radial(point).as_array()[0], height / 2.0 - point.as_array()[1]);
        let along =
            (from_axis * radius + down * height) / (radius * radius + height * height + 1e-36);
        let along = min(max(along, 0.0), 1.0);
        let aside = (from_axis - along * radius) / from_axis;
        let past_side = point * wide([aside, 0.0, aside]) + wide([0.0, along * height - down, 0.0]);
        let past_base = wide([0.0, min(height - down, 0.0), 0.0]);
        let faces_side = (from_axis > radius) | (from_axis * height > down * radius);
        let excess = select_unpredictable(faces_side, past_side, past_base);
        (placement.similarity > 0.0).then_some((excess, -self.level_set(point)?))
    }

    /// The base or a line down the side.
    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        if self.face_normal(toward).is_some() {
            add_disc(self.radius.into(), -self.apex().y, 2, toward, feature);
            return true;
        }
        let ends = [(self.apex(), 0), (self.rim_toward(radial(toward.local).0), 1)];
        feature.extend(ends.each(|(point, id)| Corner { point, id }));
        true
    }

    fn face_normal(&self, toward: &Facing) -> Option<Vec3> {
        // The base wins up to halfway between its own normal and the side's.
        let (side, up) = (
            Vec3::new(self.height.into(), self.radius.into(), 0.0).unit_or_up(),
            toward.cosine(Vec3::Y),
        );
        let level = crate::math::sqrt(max(1.0 - up * up, 0.0));
        (-up > side.x * level + side.y * up).then_some(-Vec3::Y)
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        let (radius, half) = (f64::from(self.radius), self.apex().y);
        let side = libm::atan2(radius, 2.0 * half);
        Some(Moments::of_revolution(&[[radius, -half, side], [0.0, half, FRAC_PI_2]], margin))
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Cone(libm::atan2(self.radius.into(), self.height.into()))
    }
}
