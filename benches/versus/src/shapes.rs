//! The same shapes and poses for both sides.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Capsule, Cone, Cuboid, Cylinder, Polytope, Sphere};
use graze3d::{Geometry, Object};
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;

use crate::random::Random;

#[derive(Clone)]
pub struct Twin {
    pub name: &'static str,
    pub ours: Geometry,
    pub theirs: SharedShape,
}

pub fn all(random: &mut Random) -> Vec<Twin> {
    let twin = |name: &'static str, ours: Result<Geometry, graze3d::Error>, theirs: SharedShape| {
        Twin { name, ours: ours.expect("valid sizes"), theirs }
    };
    let mut hull = |name: &'static str, count: usize| {
        let points: Vec<_> = (0..count).map(|_| random.direction() * 0.6).collect();
        let theirs =
            SharedShape::convex_hull(&points.iter().copied().map(vector).collect::<Vec<_>>());
        twin(name, Polytope::new(points).map(Into::into), theirs.expect("a solid hull"))
    };
    vec![
        twin("sphere", Sphere::new(0.5).map(Into::into), SharedShape::ball(0.5)),
        twin(
            "cuboid",
            Cuboid::new([1.0, 0.8, 0.6]).map(Into::into),
            SharedShape::cuboid(0.5, 0.4, 0.3),
        ),
        twin("capsule", Capsule::new(0.3, 0.8).map(Into::into), SharedShape::capsule_y(0.4, 0.3)),
        twin("cylinder", Cylinder::new(0.4, 1.0).map(Into::into), SharedShape::cylinder(0.5, 0.4)),
        twin("cone", Cone::new(0.4, 1.0).map(Into::into), SharedShape::cone(0.5, 0.4)),
        hull("hull16", 16),
        hull("hull128", 128),
    ]
}

pub fn vector(vector: Vector3<f32>) -> Vector {
    Vector::from_array(vector.into())
}

pub fn pose(position: Vector3<f32>, orientation: UnitQuaternion<f32>) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(orientation.coords.into()))
}

/// A geometry at one placement, as each side holds it.
pub fn placed(
    geometry: &Geometry,
    position: Vector3<f32>,
    orientation: UnitQuaternion<f32>,
) -> (Object, Pose) {
    let object = Object::builder(geometry).position(position).orientation(orientation).build();
    (object.expect("a valid placement"), pose(position, orientation))
}

/// One ray, as each side holds it.
pub fn ray(origin: Vector3<f32>, direction: Vector3<f32>) -> (graze3d::Ray, parry3d::query::Ray) {
    (
        graze3d::Ray::new(origin, direction).expect("a valid ray"),
        parry3d::query::Ray::new(vector(origin), vector(direction)),
    )
}
