//! Cylinders.

use super::local::{Entry, Surfacing, disc, radial};
use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, clamp, max, min};
use crate::ray::Line;
use crate::solver::{Corner, Feature};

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

    #[inline(always)]
    fn radius_and_half(&self) -> (f64, f64) {
        (self.radius.into(), f64::from(self.height) / 2.0)
    }

    #[inline(always)]
    pub(crate) fn surfacing(&self, point: Vec3) -> Surfacing {
        let ((radius, half), (outward, from_axis)) = (self.radius_and_half(), radial(point));
        let (past_side, past_cap) = (from_axis - radius, point.y.abs() - half);
        let cap = Vec3::Y.facing(point);
        let (aside, above) = (max(past_side, 0.0), max(past_cap, 0.0));
        let nearest = outward * min(from_axis, radius) + Vec3::Y * clamp(point.y, -half, half);
        if let Some(outside) = Surfacing::beyond(nearest, [(outward, aside), (cap, above)]) {
            return outside;
        }
        if past_side > past_cap {
            Surfacing::inside(point, outward, -past_side)
        } else {
            Surfacing::inside(point, cap, -past_cap)
        }
    }

    #[inline]
    pub(crate) fn entry(&self, line: &Line) -> Option<Entry> {
        let (radius, half) = self.radius_and_half();
        let flat = |vector: Vec3| Vec3 { y: 0.0, ..vector };
        Entry::whole(line).in_ball(flat(line.origin), flat(line.direction), radius)?.in_slab(
            line,
            Vec3::Y,
            half,
        )
    }

    /// A cap or a line down the side. `facing` is as for a cuboid's face, and `direction`
    /// is the same direction in the local frame.
    pub(super) fn face(&self, facing: Vec3, direction: Vec3, feature: &mut Feature) {
        let (radius, half) = self.radius_and_half();
        if facing.y.abs() > core::f64::consts::FRAC_1_SQRT_2 {
            return disc(
                radius,
                half.copysign(direction.y),
                if direction.y > 0.0 { 2 } else { 18 },
                feature,
            );
        }
        let side = radial(direction).0 * radius;
        feature.extend(
            [(-half, 0), (half, 1)].map(|(y, id)| Corner { point: Vec3 { y, ..side }, id }),
        );
    }
}

impl Shape for Cylinder {
    support_from_furthest!();

    #[inline(always)]
    fn furthest(&self, direction: Vec3) -> Vec3 {
        let (radius, half) = self.radius_and_half();
        Vec3 { y: half.copysign(direction.y), ..radial(direction).0 * radius }
    }
}
