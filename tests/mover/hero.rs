//! A character in a test's world, driven as a game would drive it.

use std::ops::{Deref, DerefMut};

use graze3d::nalgebra::UnitQuaternion;
use graze3d::{Character, CharacterStep, Error, Footing, ObjectId};

use crate::world::{Vector, World, worlds};

pub const GRAVITY: f32 = 20.0;

#[derive(Clone)]
pub struct Hero {
    pub world: World,
    pub character: Character,
    /// In the level's own frame.
    pub velocity: Vector,
    pub dt: f32,
}

impl Deref for Hero {
    type Target = World;
    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Hero {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Hero {
    pub fn new(mut world: World, hertz: f32) -> Self {
        world.name += &format!(", {hertz} Hz");
        let character = Character::new(world.mover);
        Self { world, character, velocity: Vector::zeros(), dt: 1.0 / hertz }
    }

    pub fn frames(&self, seconds: f32) -> usize {
        (seconds / self.dt).round() as usize
    }

    /// A step at the velocity as it is, which may end inside something.
    pub fn advance(&mut self) -> Result<CharacterStep, Error> {
        let Self { world, character, .. } = self;
        let velocity = world.turn * self.velocity * world.scale;
        let step = character.advance(&world.scene.query(), &world.walker, velocity, self.dt)?;
        world.walker.set_position(world.walker.position() + step.translation)?;
        self.velocity = self.local(step.velocity);
        Ok(step)
    }

    /// A step under gravity, at a velocity in x and z.
    pub fn run(&mut self, [x, z]: [f32; 2]) -> Result<CharacterStep, Error> {
        self.velocity = Vector::new(x, self.velocity.y - GRAVITY * self.dt, z);
        let given = self.velocity.norm();
        let step = self.advance()?;
        self.expect("should be clear or crushed", step.crushed || self.is_clear());
        self.expect("should gain no speed", self.velocity.norm() <= given * 1.0001);
        Ok(step)
    }

    /// Gives the number of steps that ended off the ground.
    pub fn run_for(&mut self, level: [f32; 2], seconds: f32) -> Result<usize, Error> {
        (0..self.frames(seconds))
            .map(|_| Ok(usize::from(self.run(level)?.footing != Footing::Ground)))
            .sum()
    }

    /// Drops from here, and waits until it stands.
    pub fn stand_at(&mut self, foot: [f32; 3]) -> Result<(), Error> {
        self.put_foot(foot)?;
        (self.character, self.velocity) = (Character::new(self.mover), Vector::zeros());
        for _ in 0..self.frames(2.0) {
            if self.run([0.0; 2])?.footing == Footing::Ground {
                return self.run([0.0; 2]).map(drop);
            }
        }
        panic!("{}: should land, with the foot at {:?}", self.name, self.foot());
    }

    /// Moves an object of the level, and turns it about y.
    pub fn place(&mut self, id: ObjectId, at: [f32; 3], yaw: f32) -> Result<(), Error> {
        let turn = self.turn * UnitQuaternion::from_scaled_axis(Vector::y() * yaw);
        let position = self.point(at);
        self.scene.update(id, |object| {
            object.set_position(position)?;
            object.set_orientation(turn)
        })
    }
}

/// Each world at 60 Hz, and at 30 or 240.
pub fn each_hero(test: impl Fn(&mut Hero) -> Result<(), Error>) -> Result<(), Error> {
    for (index, world) in worlds()?.into_iter().enumerate() {
        test(&mut Hero::new(world.clone(), 60.0))?;
        test(&mut Hero::new(world, if index % 2 == 0 { 30.0 } else { 240.0 }))?;
    }
    Ok(())
}
