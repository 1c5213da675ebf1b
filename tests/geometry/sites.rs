//! Places shapes at every size and distance from the origin, and under every kind of matrix.

use graze3d::nalgebra::{Matrix4, Vector3};
use graze3d::{Geometry, Object};

use crate::random::Random;
use crate::vector::{Vector, wide};

/// Where the objects of one case stand, and about how large they are.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub center: Vector3<f32>,
    pub size: f32,
}

impl Site {
    pub fn new(random: &mut Random) -> Self {
        let size = [1e-6, 1e-3, 1.0, 1.0, 1e3, 1e5][random.below(6)];
        let away = [0.0, 3.0, 1e3][random.below(3)];
        Self { center: random.in_cube(size * away), size }
    }

    /// More than the rounding of a world coordinate here.
    pub fn rounding(&self) -> f64 {
        f64::from(4.0 * f32::EPSILON * (self.center.amax() + 8.0 * self.size))
    }

    /// Moved, turned, scaled, mirrored and stretched, given as a matrix, or sheared. `shape` takes
    /// the length that it should have before that.
    pub fn place<G: Into<Geometry>>(
        &self,
        random: &mut Random,
        shape: impl FnOnce(f32, &mut Random) -> G,
    ) -> Object {
        let way = random.below(7);
        let length = if way < 2 { self.size } else { 1.0 };
        let scale = match way {
            0 | 1 => [1.0; 3],
            2 => [0.7; 3],
            3 => [0.7, -0.7, 0.7],
            _ => [-1.3, random.between(0.1, 2.0), 0.6],
        };
        let object = Object::builder(shape(length, random)).position(self.center);
        let mut object = object.scale(Vector3::from(scale) * (self.size / length)).build().unwrap();
        if way > 0 && random.below(4) > 0 {
            object.set_orientation(random.orientation()).unwrap();
        }
        if way > 4 {
            let mut shear = Matrix4::identity();
            shear[(0, 1)] = if way == 6 { 0.5 } else { 0.0 };
            object.set_matrix(Matrix4::from_column_slice(&object.matrix()) * shear).unwrap();
        }
        object
    }
}

/// The three columns of the matrix, and the position.
pub fn columns(object: &Object) -> [Vector; 4] {
    let matrix = object.matrix();
    [0, 4, 8, 12].map(|at| wide([matrix[at], matrix[at + 1], matrix[at + 2]]))
}

pub fn to_world(object: &Object, local: impl Into<[f32; 3]>) -> Vector {
    let ([x, y, z, position], local) = (columns(object), wide(local));
    x * local.0 + y * local.1 + z * local.2 + position
}

/// Runs `check` at this many sites, and names the one that fails.
pub fn each_site(usual: u64, mut check: impl FnMut(Site, &mut Random)) {
    for seed in 0..crate::rounds(usual) {
        let random = &mut Random(seed);
        let site = Site::new(random);
        let _note = crate::Note(format!("{seed} {site:?}"));
        check(site, random);
    }
}
