//! The levels and walkers that each test is run with.

use graze3d::nalgebra::{Point3, UnitQuaternion, Vector3};
use graze3d::shape::{Capsule, Cuboid, Cylinder, HalfSpace, Mesh};
use graze3d::{Error, Geometry, Mover, Object, ObjectId, Scene, Slide};

use crate::random::Random;

pub type Vector = Vector3<f32>;

/// Every walker is 1.8 high and 0.8 wide, so the default skin is 0.008 and the step 0.45.
pub const HALF_HEIGHT: f32 = 0.9;
pub const RADIUS: f32 = 0.4;
pub const SKIN: f32 = 0.008;
pub const FALL: f32 = -0.05;

/// A level and a walker. Tests speak in the level's own frame, wherever that is put.
#[derive(Clone)]
pub struct World {
    pub scene: Scene<()>,
    pub mover: Mover,
    pub walker: Object,
    pub origin: Vector,
    pub turn: UnitQuaternion<f32>,
    pub scale: f32,
    pub name: String,
}

/// Each shape, in each frame: plain, far away, tilted, tiny and huge.
pub fn worlds() -> Result<Vec<World>, Error> {
    let shapes: [(&str, Geometry); 3] = [
        ("capsule", Capsule::new(RADIUS, 1.0)?.into()),
        ("box", Cuboid::new([0.8, 1.8, 0.8])?.into()),
        ("cylinder", Cylinder::new(RADIUS, 1.8)?.into()),
    ];
    let (straight, tilted) = (UnitQuaternion::identity(), Random(1).orientation());
    let frames = [
        (0.0, straight, 1.0),
        (5000.0, straight, 1.0),
        (3.0, tilted, 1.0),
        (0.0, straight, 0.01),
        (0.0, straight, 100.0),
    ];
    let mut worlds = Vec::new();
    for (shape, geometry) in shapes {
        for (offset, turn, scale) in frames {
            let walker = Object::builder(geometry.clone()).orientation(turn).scale([scale; 3]);
            worlds.push(World {
                scene: Scene::new(),
                mover: Mover::default().with_up(turn * Vector::y())?,
                walker: walker.build()?,
                origin: Vector::repeat(offset),
                turn,
                scale,
                name: format!("{shape} at {offset}, scale {scale}"),
            });
        }
    }
    Ok(worlds)
}

impl World {
    pub fn point(&self, local: [f32; 3]) -> Point3<f32> {
        (self.origin + self.turn * Vector::from(local) * self.scale).into()
    }

    /// A vector of the world, in the level's frame.
    pub fn local(&self, vector: Vector) -> Vector {
        self.turn.inverse() * vector / self.scale
    }

    pub fn add(&mut self, geometry: impl Into<Geometry>, at: [f32; 3]) -> Result<ObjectId, Error> {
        let object = Object::builder(geometry).position(self.point(at)).orientation(self.turn);
        Ok(self.scene.insert(object.scale([self.scale; 3]).build()?, ()))
    }

    pub fn plane(&mut self, normal: [f32; 3], through: [f32; 3]) -> Result<ObjectId, Error> {
        self.add(HalfSpace::new(normal)?, through)
    }

    pub fn floor(&mut self) -> Result<ObjectId, Error> {
        self.plane([0.0, 1.0, 0.0], [0.0; 3])
    }

    /// Rises along x from `start`.
    pub fn slope(&mut self, degrees: f32, start: f32) -> Result<ObjectId, Error> {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        self.plane([-sine, cosine, 0.0], [start, 0.0, 0.0])
    }

    /// A mesh with this outline in x and y, 40 wide.
    pub fn profile(&mut self, outline: &[[f32; 2]]) -> Result<ObjectId, Error> {
        let vertices = outline.iter().flat_map(|&[x, y]| [[x, y, -20.0], [x, y, 20.0]]);
        let triangles = (0..2 * outline.len() as u32 - 2).map(|at| [at, at + 1, at + 2]);
        self.add(Mesh::from_triangles(vertices, triangles)?, [0.0; 3])
    }

    pub fn put_foot(&mut self, [x, y, z]: [f32; 3]) -> Result<(), Error> {
        self.walker.set_position(self.point([x, y + HALF_HEIGHT, z]))
    }

    pub fn foot(&self) -> Vector {
        let middle = self.turn.inverse() * (self.walker.position().coords - self.origin);
        middle / self.scale - Vector::y() * HALF_HEIGHT
    }

    pub fn is_clear(&self) -> bool {
        self.scene.query().overlapping(&self.walker).len() == 0
    }

    pub fn step(&mut self, motion: [f32; 3]) -> Result<Slide, Error> {
        let motion = self.turn * Vector::from(motion) * self.scale;
        let slide = self.mover.move_and_slide(&self.scene.query(), &self.walker, motion)?;
        self.walker.set_position(self.walker.position() + slide.translation)?;
        assert!(self.is_clear(), "{}: inside something at {:?}", self.name, self.foot());
        Ok(slide)
    }

    /// Gives the number of steps that ended off the ground.
    pub fn walk(&mut self, motion: [f32; 3], steps: usize) -> Result<usize, Error> {
        (0..steps).map(|_| Ok(usize::from(!self.step(motion)?.grounded))).sum()
    }

    #[track_caller]
    pub fn expect(&self, what: &str, holds: bool) {
        assert!(holds, "{}: {what}, with the foot at {:?}", self.name, self.foot());
    }

    #[track_caller]
    pub fn expect_foot(&self, expected: [f32; 3], tolerance: f32) {
        let near = (self.foot() - Vector::from(expected)).amax() <= tolerance;
        self.expect(&format!("expected {expected:?}"), near);
    }

    #[track_caller]
    pub fn expect_rest(&mut self, motion: [f32; 3]) -> Result<(), Error> {
        let before = self.walker.position();
        for _ in 0..20 {
            let grounded = self.step(motion)?.grounded;
            self.expect("should rest on the ground", grounded && self.walker.position() == before);
        }
        Ok(())
    }
}

pub fn each_world(test: impl Fn(&mut World) -> Result<(), Error>) -> Result<(), Error> {
    worlds()?.iter_mut().try_for_each(test)
}
