//! Cones.

use super::local::{Entry, Surfacing, disc, radial};
use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, clamp, max, min};
use crate::ray::Line;
use crate::solver::{Corner, Feature};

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

    #[inline(always)]
    fn apex(&self) -> Vec3 {
        Vec3::new(0.0, f64::from(self.height) / 2.0, 0.0)
    }

    #[inline(always)]
    fn rim_toward(&self, outward: Vec3) -> Vec3 {
        outward * f64::from(self.radius) - self.apex()
    }

    /// Solved in the half-plane through the axis and the point, where the cone is a triangle.
    #[inline(always)]
    pub(crate) fn surfacing(&self, point: Vec3) -> Surfacing {
        let (outward, from_axis) = radial(point);
        let (radius, height, apex) = (f64::from(self.radius), f64::from(self.height), self.apex());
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
            return Surfacing::inside(point, -Vec3::Y, -past_base);
        }
        // Beyond the rim, the offset may point below the side's plane.
        let rise = if along == on_side { 0.0 } else { f64::NEG_INFINITY };
        Surfacing::beyond(
            apex + down * on_side,
            [(side, max(past_side, rise)), (down, along - on_side)],
        )
        .unwrap_or_else(|| Surfacing::inside(point, side, -past_side))
    }

    /// Whether it is neither a needle nor a disc, where [`Self::entry`] would lose its precision.
    pub(crate) fn is_solid(&self) -> bool {
        self.radius > 1e-3 * self.height && self.height > 1e-3 * self.radius
    }

    #[inline]
    pub(crate) fn entry(&self, line: &Line) -> Option<Entry> {
        let slab = Entry::whole(line).in_slab(line, Vec3::Y, self.apex().y)?;
        slab.in_cone(
            line.origin - self.apex(),
            line.direction,
            f64::from(self.radius) / f64::from(self.height),
        )
    }

    /// The base or a line down the side. `facing` is as for a cuboid's face, and `direction`
    /// is the same direction in the local frame.
    pub(super) fn face(&self, facing: Vec3, direction: Vec3, feature: &mut Feature) {
        // The base wins up to halfway between its own normal and the side's.
        let (radius, height) = (f64::from(self.radius), f64::from(self.height));
        let side = Vec3::new(height, radius, 0.0).unit_or_up();
        let level = crate::math::sqrt(max(1.0 - facing.y * facing.y, 0.0));
        if -facing.y > side.x * level + side.y * facing.y {
            return disc(radius, -self.apex().y, 2, feature);
        }
        let ends = [(self.apex(), 0), (self.rim_toward(radial(direction).0), 1)];
        feature.extend(ends.map(|(point, id)| Corner { point, id }));
    }
}

impl Shape for Cone {
    support_from_furthest!();

    #[inline(always)]
    fn furthest(&self, direction: Vec3) -> Vec3 {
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
