//! The result of projecting a point onto a shape, in its local frame.

use crate::math::{Vec3, sqrt};

/// The surface point nearest a given point, which may be inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PointProjection {
    pub(crate) point: Vec3,
    /// Outward and unit.
    pub(crate) normal: Vec3,
    /// Negative inside.
    pub(crate) distance: f64,
}

impl PointProjection {
    /// For a point outside, whose nearest point is `surface`.
    #[inline(always)]
    pub(super) fn outside(point: Vec3, surface: Vec3) -> Option<Self> {
        let (offset, squared) = (point - surface, (point - surface).length_squared());
        let distance = sqrt(squared);
        (squared >= f64::MIN_POSITIVE).then_some(Self {
            point: surface,
            normal: offset / distance,
            distance,
        })
    }

    /// For a point that is these distances from `surface`, along two square unit directions. None
    /// if both are zero.
    #[inline(always)]
    pub(super) fn beyond(
        surface: Vec3,
        [(first, a), (second, b)]: [(Vec3, f64); 2],
    ) -> Option<Self> {
        let squared = a * a + b * b;
        let distance = sqrt(squared);
        (squared >= f64::MIN_POSITIVE).then_some(Self {
            point: surface,
            normal: (first * a + second * b) / distance,
            distance,
        })
    }

    /// For a point `depth` below the nearest face.
    #[inline]
    pub(super) fn inside(point: Vec3, normal: Vec3, depth: f64) -> Self {
        Self { point: point + normal * depth, normal, distance: -depth }
    }
}
