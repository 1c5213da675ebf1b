//! Sweeps and rays, against geometry and against brute force.

#[path = "../../examples/support/random.rs"]
#[allow(dead_code)]
mod random;

mod crossings;
mod floors;
mod parts;
mod seams;
mod sharp;
mod straight;
mod turning;
mod work;

use graze3d::nalgebra::{Matrix4, Rotation3, Vector3};
use graze3d::{Error, Geometry, Motion, Object};

type Vector = Vector3<f32>;

const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Result<Object, Error> {
    Object::builder(geometry).position(position).build()
}

fn blocking(translation: impl Into<Vector>) -> Result<Motion, Error> {
    Ok(Motion::linear(translation)?.blocking_only())
}

/// The object at the time `t` of `motion`.
fn moved(object: &Object, motion: &Motion, t: f32) -> Result<Object, Error> {
    let mut moved = object.clone();
    let turn = Rotation3::new(motion.rotation() * t).to_homogeneous();
    moved.set_matrix(turn * Matrix4::from_column_slice(&object.matrix()))?;
    moved.set_position(object.position() + motion.translation() * t)?;
    Ok(moved)
}

/// How many cases a property test tries: `usual`, times `GRAZE3D_SEEDS` if that is set.
fn cases(usual: usize) -> usize {
    usual * std::env::var("GRAZE3D_SEEDS").map_or(1, |seeds| seeds.parse().expect("a count"))
}
