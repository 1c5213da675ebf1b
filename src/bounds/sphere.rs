//! Bounding spheres.

use core::f64::consts::TAU;

use nalgebra::Point3;

use super::{BoundingVolume, Containment, Extent, Frustum, Volume, slack, sphere_fit};
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, clamp, max, round_up, sqrt};
use crate::ray::Ray;

/// The lines in each circle of an outline. A multiple of four, so that the circles meet.
const CIRCLE_LINES: u32 = 32;

/// A ball. One that is fitted is close to the smallest, but need not be the smallest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingSphere {
    center: Vec3,
    radius: f64,
}

impl BoundingSphere {
    const UNBOUNDED: Self = Self { center: Vec3::ZERO, radius: f64::INFINITY };

    /// The points within `radius` of `center`. The radius may be 0.
    ///
    /// # Errors
    /// If the radius is negative, or a number is not finite or is past
    /// [`limits::MAX_COORDINATE`].
    pub fn new(center: impl Into<Point3<f32>>, radius: f32) -> Result<Self, Error> {
        Self::checked(center.into(), radius)
    }

    fn checked(center: Point3<f32>, radius: f32) -> Result<Self, Error> {
        Ok(Self {
            center: limits::coordinates("the sphere's center", center.into())?.into(),
            radius: limits::length("the sphere's radius", radius)?.into(),
        })
    }

    /// The centre, which is the origin if the sphere is unbounded.
    pub fn center(&self) -> Point3<f32> {
        self.center.to_point()
    }

    /// The radius, which is infinite if the sphere is unbounded. It allows for the rounding of
    /// [`Self::center`], so the two describe a sphere that holds this one.
    pub fn radius(&self) -> f32 {
        round_up(self.radius + (self.center - self.center().into()).length())
    }

    /// The radius, and the rounding of any test on this sphere.
    fn reach(&self) -> f64 {
        self.radius + slack(self.center.abs().largest() + self.radius)
    }
}

impl BoundingVolume for BoundingSphere {
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self {
        if !object.is_bounded() {
            return Self::UNBOUNDED;
        }
        let (center, radius) = sphere_fit::enclose(object);
        Self { center, radius }
    }

    fn intersects(&self, other: &Self) -> bool {
        let reach = self.reach() + other.reach();
        (other.center - self.center).length_squared() <= reach * reach
    }

    fn merged(&self, other: &Self) -> Self {
        let distance = (other.center - self.center).length();
        if distance + other.radius <= self.radius {
            return *self;
        }
        if distance + self.radius <= other.radius {
            return *other;
        }
        let share = (distance + other.radius - self.radius) / (2.0 * distance);
        let center = self.center.lerp(other.center, share);
        // Measured from the centre as it was rounded.
        let needed = |sphere: &Self| (sphere.center - center).length() + sphere.radius;
        Self { center, radius: max(needed(self), needed(other)) }
    }

    fn cast_ray(&self, ray: &Ray) -> Option<f32> {
        let line = ray.line();
        if self.holds(line.origin) {
            return Some(0.0);
        }
        let toward = self.center - line.origin;
        let (approach, speed_squared) =
            (toward.dot(line.direction), line.direction.length_squared());
        if approach <= 0.0 {
            return None;
        }
        // Working from the closest point avoids the cancellation in the quadratic's discriminant.
        let closest = approach / speed_squared;
        let miss = (toward - line.direction * closest).length();
        let reach = self.reach() + slack(toward.abs().largest());
        if miss > reach {
            return None;
        }
        let before = |radius: f64| {
            closest - sqrt(max((radius - miss) * (radius + miss), 0.0) / speed_squared)
        };
        // The slack decides whether the ray hits, but would move a grazing hit by its square root.
        let t = clamp(before(self.radius), 0.0, line.limit);
        (before(reach) <= line.limit).then_some(t as f32)
    }

    fn is_bounded(&self) -> bool {
        self.radius.is_finite()
    }
}

impl Volume for BoundingSphere {
    fn holds(&self, point: Vec3) -> bool {
        (point - self.center).length_squared() <= self.reach() * self.reach()
    }

    fn locate(&self, frustum: &Frustum) -> Containment {
        frustum.locate(Vec3::splat(self.center.abs().largest() + self.radius), |normal| {
            let middle = normal.dot(self.center);
            [middle - self.radius, middle + self.radius]
        })
    }

    fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        if !self.is_bounded() {
            return;
        }
        for (first, second) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let at = |step: u32| {
                let turns = f64::from(step % CIRCLE_LINES) / f64::from(CIRCLE_LINES);
                let (sine, cosine) = libm::sincos(TAU * turns);
                self.center + (first * cosine + second * sine) * self.radius
            };
            (0..CIRCLE_LINES).for_each(|step| line(at(step), at(step + 1)));
        }
    }
}
