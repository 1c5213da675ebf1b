//! A placed core in `f32` SIMD, for the `f32` solvers.

use wide::f32x4;

use super::instance::Instance;
use crate::math::Each;
use crate::math::lanes::{by_axis, dots, spread, wide};
use crate::shape::primitive::{BuiltIn, Primitive, dispatch};

/// The shape's size is in the matrix: see [`BuiltIn::simd_scale`].
pub(crate) struct SimdCore<'a> {
    shape: &'a Primitive,
    columns: [f32x4; 3],
    rows: [f32x4; 3],
    pub(crate) center: f32x4,
}

impl<'a> SimdCore<'a> {
    /// The core about `origin`, and its radius. None for geometry that has no `f32` form.
    #[inline(always)]
    pub(crate) fn new(instance: &'a Instance, origin: f32x4) -> Option<(Self, f64)> {
        let (shape, placement) = (instance.geometry.0.primitive()?, &instance.placement);
        let (scale, radius) =
            dispatch!(shape, shape => shape.simd_scale(placement.similarity > 0.0))?;
        let [x, y, z] =
            [0, 1, 2].each(|axis| wide(placement.columns[axis]) * f32x4::splat(scale[axis]));
        let core = Self {
            shape,
            columns: [x, y, z],
            rows: by_axis([x, y, z, f32x4::ZERO]),
            center: wide(placement.position) - origin,
        };
        Some((
            core,
            f64::from(instance.margin) + f64::from(radius) * f64::from(placement.similarity),
        ))
    }

    /// The support point along `direction`, whose length is from 1e-9 to 1e6.
    #[inline(always)]
    pub(crate) fn support(&self, direction: f32x4) -> f32x4 {
        let local = dots(&self.rows, &spread(direction));
        dots(&self.columns, &dispatch!(self.shape, shape => shape.simd_support(local)))
            + self.center
    }
}
