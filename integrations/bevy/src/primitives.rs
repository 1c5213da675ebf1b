//! Colliders from Bevy's primitives, placed as Bevy's meshes of them are.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy_math::{Quat, Vec3, ops};
use graze3d::shape::{self, Compound, Hull, Minkowski, Polytope};
use graze3d::{Error, Geometry, Object};

use crate::Collider;

/// Their axes stray from the ring by at most 0.12% of its radius.
const TORUS_CAPSULES: u8 = 64;

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident: |$given:ident| $shape:expr;)*) => {$(
        $(#[$doc])*
        impl From<bevy_shape::$name> for Collider {
            fn from($given: bevy_shape::$name) -> Self {
                Self::of($shape.map(Geometry::from).map_err(Into::into))
            }
        }
    )*};
}

primitives! {
    Sphere: |it| shape::Sphere::new(it.radius);
    Cuboid: |it| shape::Cuboid::new(it.size().to_array());
    Capsule3d: |it| shape::Capsule::new(it.radius, 2.0 * it.half_length);
    Cylinder: |it| shape::Cylinder::new(it.radius, 2.0 * it.half_height);
    Cone: |it| shape::Cone::new(it.radius, it.height);
    ConicalFrustum: |it| conical_frustum(it);
    Segment3d: |it| shape::Segment::new(it.vertices[0].to_array(), it.vertices[1].to_array());
    Polyline3d: |it| polyline(&it.vertices);
    Triangle3d: |it| triangle(it.vertices);
    Tetrahedron: |it| Polytope::new(it.vertices.map(|vertex| vertex.to_array()));
    /// A rectangle with two sides and no thickness.
    Plane3d: |it| rectangle(it);
    /// A half-space: all that is behind the plane is solid.
    InfinitePlane3d: |it| shape::HalfSpace::new(it.normal.to_array());
    /// A ring of 64 capsules.
    Torus: |it| torus(it);
}

fn conical_frustum(frustum: bevy_shape::ConicalFrustum) -> Result<impl graze3d::Shape, Error> {
    let disc = |radius: f32, y: f32| -> Result<_, Error> {
        Ok(Minkowski::new(shape::Cylinder::new(radius, 0.0)?, shape::Point::new([0.0, y, 0.0])?))
    };
    let top = frustum.height / 2.0;
    Ok(Hull::new(disc(frustum.radius_top, top)?, disc(frustum.radius_bottom, -top)?))
}

fn polyline(vertices: &[Vec3]) -> Result<shape::Mesh, Error> {
    let mesh = shape::Mesh::builder(vertices.iter().map(Vec3::to_array));
    (1..vertices.len() as u32).fold(mesh, |mesh, end| mesh.segment([end - 1, end])).build()
}

fn triangle([a, b, c]: [Vec3; 3]) -> Result<shape::Triangle, Error> {
    shape::Triangle::new(a.to_array(), b.to_array(), c.to_array())
}

fn rectangle(plane: bevy_shape::Plane3d) -> Result<Polytope, Error> {
    let (turn, half) = (Quat::from_rotation_arc(Vec3::Y, *plane.normal), plane.half_size);
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    Polytope::new(corners.map(|[x, z]| (turn * Vec3::new(x * half.x, 0.0, z * half.y)).to_array()))
}

fn torus(torus: bevy_shape::Torus) -> Result<Compound, Error> {
    let half_step = PI / f32::from(TORUS_CAPSULES);
    let (sine, cosine) = ops::sin_cos(half_step);
    let capsule = shape::Capsule::new(torus.minor_radius, 2.0 * torus.major_radius * sine)?;
    let link = |index: u8| {
        let turn = Quat::from_rotation_y(half_step * f32::from(2 * index + 1));
        Object::builder(capsule)
            .position((turn * Vec3::X * torus.major_radius * cosine).to_array())
            .orientation((turn * Quat::from_rotation_x(FRAC_PI_2)).to_array())
            .build()
    };
    Compound::new((0..TORUS_CAPSULES).map(link).collect::<Result<Vec<_>, _>>()?)
}
