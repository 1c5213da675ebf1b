//! A placed core in `f32` SIMD, for the `f32` solvers.

use wide::f32x4;

use super::convex::{Convex, Core};
use super::instance::Instance;
use crate::math::lanes::{by_axis, dots, spread, wide};
use crate::math::tolerance::SKEW;
use crate::math::{Affine, Each, Mat3, Vec3};
use crate::shape::primitive::{BuiltIn, Cuboid, Primitive, dispatch};

/// The shape's size is in the matrix: see [`BuiltIn::simd_scale`].
pub(crate) struct SimdCore<'a> {
    shape: &'a Primitive,
    columns: [f32x4; 3],
    rows: [f32x4; 3],
    pub(crate) center: f32x4,
}

impl<'a> SimdCore<'a> {
    /// The core about `origin`, and its radius. None for geometry that has no `f32` form.
    #[inline]
    pub(crate) fn new(instance: &'a Instance, origin: f32x4) -> Option<(Self, f64)> {
        let (shape, placement) = (instance.geometry.0.primitive()?, &instance.placement);
        let (scale, radius) =
            dispatch!(shape, shape => shape.simd_scale(placement.similarity > 0.0))?;
        let [x, y, z] = [0, 1, 2].each(|axis| placement.columns[axis] * f32x4::splat(scale[axis]));
        let core = Self {
            shape,
            columns: [x, y, z],
            rows: by_axis([x, y, z, f32x4::ZERO]),
            center: placement.position - origin,
        };
        Some((
            core,
            f64::from(instance.margin) + f64::from(radius) * f64::from(placement.similarity),
        ))
    }

    /// The core of a piece about `origin`, and at least its radius about its own centre.
    #[inline(always)]
    pub(crate) fn of(convex: &Convex<'a>, origin: Vec3) -> Option<(Self, f32)> {
        static CUBE: Primitive = Primitive::Cuboid(Cuboid::UNIT);
        let flat = |half: Vec3| Mat3::new(Vec3::ZERO, half, Vec3::ZERO);
        let (shape, linear, center, radius) = match convex.core {
            Core::Point(point) => (&CUBE, flat(Vec3::ZERO), point, 0.0),
            Core::Segment([a, b]) => {
                (&CUBE, flat((b - a) * 0.5), (a + b) * 0.5, (b - a).length() / 2.0)
            }
            Core::Local(shape) => {
                let ((scale, _), radius) =
                    dispatch!(shape, shape => (shape.simd_scale(false)?, shape.bounding_radius()));
                let Affine { linear, translation } = *convex.frame;
                let stretch =
                    if convex.similarity > 0.0 { convex.similarity } else { linear.stretch() };
                (shape, linear.scaled(scale.into()), translation, radius * stretch)
            }
            Core::Triangle(_) | Core::Cloud(_) | Core::HalfSpace(_) => return None,
        };
        let [x, y, z] = linear.columns().each(|column| wide(column.to_f32()));
        let (rows, center) = (by_axis([x, y, z, f32x4::ZERO]), wide((center - origin).to_f32()));
        let radius = radius as f32 * (1.0 + 4.0 * SKEW as f32);
        Some((Self { shape, columns: [x, y, z], rows, center }, radius))
    }

    /// Multiplies every length by `factor`.
    #[inline]
    pub(crate) fn scale(&mut self, factor: f32) {
        for vector in self.columns.iter_mut().chain(&mut self.rows).chain([&mut self.center]) {
            *vector *= f32x4::splat(factor);
        }
    }

    /// Applies the linear map with these columns.
    #[inline]
    pub(crate) fn transform(&mut self, map: &[f32x4; 3]) {
        let [x, y, z] = self.columns.each(|column| dots(map, &spread(column)));
        (self.columns, self.rows) = ([x, y, z], by_axis([x, y, z, f32x4::ZERO]));
        self.center = dots(map, &spread(self.center));
    }

    /// The support point along `direction`, whose length is from 1e-9 to 1e6.
    #[inline(always)]
    pub(crate) fn support(&self, direction: f32x4) -> f32x4 {
        let local = dots(&self.rows, &spread(direction));
        dots(&self.columns, &dispatch!(self.shape, shape => shape.simd_support(local)))
            + self.center
    }
}
