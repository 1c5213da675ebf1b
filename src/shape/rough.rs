//! The support mappings of the built-in solids in `f32` SIMD, for the rough solvers.

use wide::f32x4;

use super::polytope::Solid;
use super::{Instance, Kind};
use crate::math::lanes::{by_axis, dots, root, spread, wide};
use crate::math::{Each, max};

/// Each but the polytope spans -1 to 1 on every axis, and its size is in the matrix.
#[derive(Clone, Copy)]
enum Form<'a> {
    /// Flattened, it is also the core of a sphere or a capsule.
    Cube,
    Cylinder,
    Cone,
    Polytope(&'a Solid),
}

/// A placed core.
pub(crate) struct Rough<'a> {
    form: Form<'a>,
    columns: [f32x4; 3],
    rows: [f32x4; 3],
    pub(crate) center: f32x4,
}

impl<'a> Rough<'a> {
    /// The core about `origin`, and its radius. None for other kinds of geometry.
    #[inline(always)]
    pub(crate) fn new(instance: &'a Instance, origin: f32x4) -> Option<(Self, f64)> {
        let placement = &instance.placement;
        let round = placement.similarity > 0.0;
        let (form, half, radius) = match &instance.geometry.0 {
            Kind::Sphere(sphere) if round => (Form::Cube, [0.0; 3], sphere.radius()),
            Kind::Capsule(capsule) if round => {
                (Form::Cube, [0.0, capsule.length() / 2.0, 0.0], capsule.radius())
            }
            Kind::Cuboid(cuboid) => {
                (Form::Cube, <[f32; 3]>::from(cuboid.size()).each(|size| size / 2.0), 0.0)
            }
            Kind::Cylinder(shape) => {
                (Form::Cylinder, [shape.radius(), shape.height() / 2.0, shape.radius()], 0.0)
            }
            Kind::Cone(shape) => {
                (Form::Cone, [shape.radius(), shape.height() / 2.0, shape.radius()], 0.0)
            }
            Kind::Polytope(polytope) => (Form::Polytope(&polytope.0), [1.0; 3], 0.0),
            _ => return None,
        };
        let [x, y, z] =
            [0, 1, 2].each(|axis| wide(placement.columns[axis]) * f32x4::splat(half[axis]));
        let core = Self {
            form,
            columns: [x, y, z],
            rows: by_axis([x, y, z, f32x4::ZERO]),
            center: wide(placement.position) - origin,
        };
        Some((
            core,
            f64::from(instance.margin) + f64::from(radius) * f64::from(placement.similarity),
        ))
    }

    /// The furthest point along `direction`, whose length is from 1e-9 to 1e6.
    #[inline(always)]
    pub(crate) fn support(&self, direction: f32x4) -> f32x4 {
        let local = dots(&self.rows, &spread(direction));
        let [x, y, z] = spread(local);
        let sideways = || {
            let [x, _, z, _] = (local * local).to_array();
            f32x4::splat(root(max(x + z, 1e-36)))
        };
        let corner = match self.form {
            Form::Cube => [x, y, z].each(|axis| f32x4::ONE.copysign(axis)),
            Form::Cylinder => {
                let sideways = sideways();
                [x / sideways, f32x4::ONE.copysign(y), z / sideways]
            }
            Form::Cone => {
                let sideways = sideways();
                let on_rim = (y + y).simd_le(sideways);
                [
                    (x / sideways) & on_rim,
                    on_rim.select(-f32x4::ONE, f32x4::ONE),
                    (z / sideways) & on_rim,
                ]
            }
            Form::Polytope(polytope) => polytope.rough_furthest(local).each(f32x4::splat),
        };
        dots(&self.columns, &corner) + self.center
    }
}
