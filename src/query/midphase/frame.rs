//! The local frame of a tree, in which its boxes are tested.

use wide::f32x4;

use crate::math::lanes::{dots, spread, wide};
use crate::math::tolerance::{F32_ROUNDING, SIMILARITY};
use crate::math::{Affine, Each, Mat3, Vec3, max};
use crate::shape::{BuiltIn, Convex, Core, Placed, dispatch};
use crate::tree::{Box3, Boxes, PathProbe};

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
        let linear = &body.frame.linear;
        if body.similarity > 1e-17 {
            let density = (1.0 + SIMILARITY) / body.similarity;
            return Self {
                inverse_transpose: linear.inverse_transpose(),
                origin: body.frame.translation,
                density: Vec3::splat(density),
                spacing: Vec3::splat(body.similarity),
                squareness: 1.0 - SIMILARITY,
                is_blind: false,
            };
        }
        let sound = linear.checked_inverse_transpose();
        let inverse_transpose = sound.unwrap_or(Mat3::IDENTITY);
        let density = inverse_transpose.column_lengths();
        let spacing = density.map(f64::recip);
        let squareness = max(inverse_transpose.scaled(spacing).stretch(), 1.0).recip();
        Self {
            inverse_transpose,
            origin: body.frame.translation,
            density,
            spacing,
            squareness,
            is_blind: sound.is_none(),
        }
    }

    #[inline]
    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.inverse_transpose.project(point - self.origin)
    }

    pub(super) fn core_corners(&self, convex: &Convex<'_>) -> [Vec3; 2] {
        let ends = |a: Vec3, b: Vec3| [a.min(b), a.max(b)];
        match convex.core {
            Core::Point(point) => [self.local(point); 2],
            Core::Segment([a, b]) => ends(self.local(a), self.local(b)),
            Core::Local(primitive) => {
                let Affine { linear, translation } = self.relative(convex.frame);
                dispatch!(primitive, shape => shape.corners(&linear, 0.0))
                    .each(|corner| corner + translation)
            }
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
    #[inline]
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
#[inline]
pub(crate) fn speed(motion: Vec3) -> f64 {
    let largest = motion.abs().largest();
    if (1e-3..1e3).contains(&largest) { 1.0 } else { largest }
}

/// The box around `bounds` once `map` has moved it.
#[inline]
pub(super) fn carried(bounds: &Box3, map: &Affine) -> [Vec3; 2] {
    let [min, max] = bounds.corners();
    let (center, half) = (map.apply((min + max) * 0.5), map.linear.abs() * ((max - min) * 0.5));
    [center - half, center + half]
}

/// [`carried`] in `f32`, for the boxes of one tree.
pub(super) struct Carrier {
    /// Halved, since they multiply the sum and the difference of two corners.
    columns: [f32x4; 3],
    sizes: [f32x4; 3],
    translation: f32x4,
    error: f32x4,
}

impl Carrier {
    /// For boxes within `bounds`. None if they could overflow.
    pub(super) fn new(map: &Affine, bounds: &Box3) -> Option<Self> {
        let [min, max] = bounds.corners();
        let extent = map.linear.abs() * max.max(-min) + map.translation.abs();
        let columns = map.linear.columns().each(|column| wide(column.to_f32()));
        let error = wide((extent * (8.0 * F32_ROUNDING) + Vec3::splat(1e-30)).to_f32());
        let widest = map.linear.abs() * Vec3::splat(1.0);
        (extent.max(widest).largest() < 1e30)
            .then(|| Self::of(columns, wide(map.translation.to_f32()), error))
    }

    /// Each box grows by `error`.
    #[inline]
    pub(super) fn of(columns: [f32x4; 3], translation: f32x4, error: f32x4) -> Self {
        let columns = columns.each(|column| column * f32x4::splat(0.5));
        Self { columns, sizes: columns.each(f32x4::abs), translation, error }
    }

    /// An empty lane turns into NaN.
    #[inline]
    pub(super) fn carry_four(&self, Boxes([min, max]): &Boxes) -> Boxes {
        let (sums, widths) = (
            [0, 1, 2].each(|axis| max[axis] + min[axis]),
            [0, 1, 2].each(|axis| max[axis] - min[axis]),
        );
        let mut carried = Boxes::EMPTY;
        for axis in 0..3 {
            let lane = |vector: f32x4| f32x4::splat(vector.as_array()[axis]);
            let center = dots(&self.columns.each(lane), &sums) + lane(self.translation);
            let half = dots(&self.sizes.each(lane), &widths) + lane(self.error);
            (carried.0[0][axis], carried.0[1][axis]) = (center - half, center + half);
        }
        carried
    }

    #[inline]
    pub(super) fn carry(&self, bounds: &Box3) -> Box3 {
        let center = dots(&self.columns, &spread(bounds.max + bounds.min)) + self.translation;
        let half = dots(&self.sizes, &spread(bounds.max - bounds.min)) + self.error;
        Box3 { min: center - half, max: center + half }
    }
}
