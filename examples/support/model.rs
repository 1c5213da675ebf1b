//! A model from a file, or one to use when there is none.

use std::error::Error;
use std::f32::consts::TAU;
use std::ffi::OsString;

use graze3d::nalgebra::Vector3;
use graze3d::shape::Mesh;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// A tube along a trefoil.
pub fn knot() -> Result<Mesh, graze3d::Error> {
    const RINGS: u32 = 160;
    const AROUND: u32 = 20;
    let center = |ring: u32| {
        let t = TAU * ring as f32 / RINGS as f32;
        let (twice, thrice) = (2.0 * t, 3.0 * t);
        Vector3::new(t.sin() + 2.0 * twice.sin(), t.cos() - 2.0 * twice.cos(), -thrice.sin())
    };
    let vertices = (0..RINGS * AROUND).map(|index| {
        let (ring, angle) = (index / AROUND, TAU * (index % AROUND) as f32 / AROUND as f32);
        let along = (center(ring + 1) - center(ring)).normalize();
        let across = along.cross(&Vector3::z()).normalize();
        center(ring) + (across * angle.cos() + along.cross(&across) * angle.sin()) * 0.55
    });
    let triangles = (0..RINGS * AROUND).flat_map(|index| {
        let beside = index - index % AROUND + (index + 1) % AROUND;
        let [ahead, opposite] = [index, beside].map(|at| (at + AROUND) % (RINGS * AROUND));
        [[index, beside, ahead], [ahead, beside, opposite]]
    });
    Mesh::from_triangles(vertices, triangles)
}

/// Reads an OBJ file.
#[cfg(feature = "obj")]
pub fn load(path: &OsString) -> Outcome<Mesh> {
    Ok(Mesh::load_obj(path)?)
}

#[cfg(not(feature = "obj"))]
pub fn load(_: &OsString) -> Outcome<Mesh> {
    Err("to load a file, run with `--features obj`".into())
}
