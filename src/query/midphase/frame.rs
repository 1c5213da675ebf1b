//! The local frame of a tree, in which its boxes are tested.

use crate::math::tolerance::SIMILARITY;
use crate::math::{Affine, Each, Mat3, Vec3, max};
use crate::shape::{Convex, Core, Placed};
use crate::tree::{Box3, PathProbe};

/// How the world looks from the local frame of a tree.
pub(crate) struct LocalFrame {
    /// The world's gradient of each local coordinate.
    inverse_transpose: Mat3,
    origin: Vec3,
    /// The local units in one of the world's, on each axis.
    density: Vec3,
    pub(super) spacing: Vec3,
    pub(super) squareness: f64,
    /// The frame is too flat to look into, so every box must pass.
    pub(super) is_blind: bool,
}

impl LocalFrame {
    pub(crate) fn new(body: &Placed<'_>) -> Self {
        let sound = body.frame.linear.checked_inverse_transpose();
        let inverse_transpose = sound.unwrap_or(Mat3::IDENTITY);
        let density = inverse_transpose.column_lengths();
        let spacing = density.map(f64::recip);
        let squareness = if body.similarity > 0.0 {
            1.0 - SIMILARITY
        } else {
            max(inverse_transpose.scaled(spacing).stretch(), 1.0).recip()
        };
        Self {
            inverse_transpose,
            origin: body.frame.translation,
            density,
            spacing,
            squareness,
            is_blind: sound.is_none(),
        }
    }

    #[inline(always)]
    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.inverse_transpose.project(point - self.origin)
    }

    pub(super) fn core_corners(&self, convex: &Convex<'_>) -> [Vec3; 2] {
        let ends = |a: Vec3, b: Vec3| [a.min(b), a.max(b)];
        match convex.core {
            Core::Point(point) => [self.local(point); 2],
            Core::Segment([a, b]) => ends(self.local(a), self.local(b)),
            _ => [-1.0, 1.0].each(|sign| {
                self.inverse_transpose
                    .columns()
                    .each(|axis| (convex.support(axis * sign) - self.origin).dot(axis))
                    .into()
            }),
        }
    }

    /// The box around a local one that moves by the world's `motion`, grown by `radius` of the
    /// world's units.
    #[inline]
    pub(crate) fn swept(&self, [min, max]: [Vec3; 2], radius: f64, motion: Vec3) -> [Vec3; 2] {
        let (growth, step) = (self.density * radius, self.inverse_transpose.project(motion));
        [min + step.min(Vec3::ZERO) - growth, max + step.max(Vec3::ZERO) + growth]
    }

    /// The map to this frame from another body's.
    pub(super) fn relative(&self, other: &Affine) -> Affine {
        Affine {
            linear: self.inverse_transpose.transpose() * other.linear,
            translation: self.local(other.translation),
        }
    }

    /// For a local box that moves by the world's `motion`, grown by `radius` of the world's units.
    #[inline(always)]
    pub(crate) fn path(&self, [min, max]: [Vec3; 2], radius: f64, motion: Vec3) -> PathProbe {
        let growth = self.density * radius;
        PathProbe::new(
            &Box3::around(min - growth, max + growth),
            self.inverse_transpose.project(motion),
            speed(motion),
        )
    }
}

/// What turns a time into the key of a [`PathProbe`]. It only keeps keys within `f32`'s range, so
/// an ordinary motion gets 1, which spares a division.
#[inline(always)]
pub(crate) fn speed(motion: Vec3) -> f64 {
    let largest = motion.abs().largest();
    if (1e-3..1e3).contains(&largest) { 1.0 } else { largest }
}

/// The box around `bounds` once `map` has moved it.
#[inline(always)]
pub(super) fn carried(bounds: &Box3, map: &Affine) -> [Vec3; 2] {
    let [min, max] = bounds.corners();
    let (center, half) = (map.apply((min + max) * 0.5), map.linear.abs() * ((max - min) * 0.5));
    [center - half, center + half]
}
