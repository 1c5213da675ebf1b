//! Geometry for the tests of memory and determinism. It is made of `+`, `-`, `*`, `/` and the
//! crate's own functions, so it has the same bits on every platform.

#[path = "../../examples/support/random.rs"]
#[allow(dead_code, reason = "each test uses a part of it")]
mod random;

use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::*;
use graze3d::{Error, Geometry};
pub use random::Random;

#[derive(Debug)]
struct Octahedron;

impl Shape for Octahedron {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        let (axis, mut tip) = (direction.iamax(), Point3::origin());
        tip[axis] = if direction[axis] < 0.0 { -0.6 } else { 0.6 };
        tip
    }
}

/// Every kind of convex shape, each about 1 wide. The first six are those of the frame benchmarks.
pub fn convex_shapes(random: &mut Random) -> Result<Vec<Geometry>, Error> {
    let mut hull = |count| Polytope::new((0..count).map(|_| random.direction() * 0.6));
    let (ball, block) = (Sphere::new(0.5)?, Cuboid::new([1.0, 0.8, 0.6])?);
    let (cone, rod) = (Cone::new(0.4, 1.0)?, Segment::new([0.0, -0.6, 0.0], [0.1, 0.6, 0.0])?);
    Ok(vec![
        ball.into(),
        block.into(),
        Capsule::new(0.3, 0.8)?.into(),
        Cylinder::new(0.4, 1.0)?.into(),
        cone.into(),
        hull(16)?.into(),
        hull(128)?.into(),
        Point::new([0.1, 0.0, 0.0])?.into(),
        rod.into(),
        Triangle::new([-0.5, 0.0, 0.0], [0.5, 0.0, 0.1], [0.0, 0.7, 0.0])?.into(),
        Minkowski::new(rod, cone).into(),
        Hull::new(ball, block).into(),
        Octahedron.into(),
    ])
}

/// The vertices of rolling ground with `cells` cells a side, each 1 wide, centred on the origin.
pub fn ground(cells: u32, phase: f32) -> impl Iterator<Item = [f32; 3]> {
    let wave = |at: f32| {
        let along = (at / 8.0).fract();
        4.0 * along * (1.0 - along)
    };
    (0..=cells).flat_map(move |row| {
        (0..=cells).map(move |column| {
            let [x, z, half] = [column as f32, row as f32, cells as f32 / 2.0];
            [x - half, wave(x + phase) * wave(z), z - half]
        })
    })
}

pub fn ground_builder(cells: u32) -> MeshBuilder {
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let halves = |at: u32| [[at, at + cells + 1, at + 1], [at + 1, at + cells + 1, at + cells + 2]];
    Mesh::builder(ground(cells, 0.0)).triangles(corners.flat_map(halves))
}

pub fn ground_field(cells: u32) -> Result<HeightField, Error> {
    HeightField::new([cells as usize + 1; 2], [cells as f32; 2], ground(cells, 0.0).map(|at| at[1]))
}
