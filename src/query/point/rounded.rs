//! A point that is taken into local frames in `f32`, with a bound on what that has lost.

use wide::f32x4;

use crate::math::Each;
use crate::math::lanes::{by_axis, greatest, sum};
use crate::math::tolerance::TRANSPOSED;
use crate::shape::{BuiltIn, Instance, Kind, dispatch};

/// A point in some frame, in `f32`.
#[derive(Clone, Copy)]
pub(super) struct RoundedPoint {
    pub(super) position: f32x4,
    /// At least its distance from the true point.
    pub(super) error: f32,
    /// At least the length there of one unit of the world.
    pub(super) unit: f32,
}

impl RoundedPoint {
    /// Unlike zero, minus zero is added at no cost.
    #[inline]
    pub(super) fn exact(point: f32x4) -> Self {
        Self { position: point, error: -0.0, unit: 1.001 }
    }

    /// The same point in the local frame of `instance`. None under shear.
    #[inline(always)]
    pub(super) fn seen_from(self, instance: &Instance) -> Option<Self> {
        let placement = &instance.placement;
        let offset = self.position - placement.position;
        let [x, y, z] = placement.columns.each(|column| column * offset);
        let ([x, y, z], [a, b, c]) = (by_axis([x, y, z, f32x4::ZERO]), placement.scale);
        let (mut position, mut unit) = (x + y + z, self.unit);
        let mut error = TRANSPOSED * sum(offset.abs()) + 1.001 * self.error;
        if placement.similarity != 1.0 {
            instance.is_orthogonal.then_some(())?;
            let shrink = f32x4::ONE / f32x4::from_array([a, b, c, c]).abs();
            position = position * shrink * shrink;
            (error, unit) = (error * greatest(shrink), unit * greatest(shrink));
        }
        Some(Self { position, error: error + TRANSPOSED * (instance.local_radius + 1e-12), unit })
    }

    /// Whether `instance` holds it, with `margin` in place of its own. None for a composite, under
    /// shear, or within rounding of the margin or the surface.
    #[inline(always)]
    pub(super) fn is_in(self, instance: &Instance, margin: f32) -> Option<bool> {
        let Self { position, error, unit } = self.seen_from(instance)?;
        let level = match &instance.geometry.0 {
            Kind::Convex(primitive) => dispatch!(primitive, shape => shape.level_set(position))?,
            Kind::HalfSpace(half) => half.level_set(position),
            Kind::Composite(_) => return None,
        };
        // One test for both sides, since which of them it is cannot be predicted.
        let half_margin = 0.5 * margin * unit;
        ((level - half_margin).abs() > error + half_margin).then_some(level < 0.0)
    }
}
