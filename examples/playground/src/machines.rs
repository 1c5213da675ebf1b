//! A lift, a turntable and a door, which run by the clock.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Cuboid, Cylinder};
use graze3d::{Error, Geometry, Object, ObjectId, rotation};

use crate::support::dynamics::{STEP, World};

const YELLOW: [f32; 3] = [0.95, 0.8, 0.2];
const HINGE: Point3<f32> = Point3::new(3.0, 1.1, 1.0);
const DOOR_WIDTH: f32 = 2.0;

#[derive(Debug)]
pub struct Machines {
    lift: ObjectId,
    turntable: ObjectId,
    door: ObjectId,
    time: f32,
}

impl Machines {
    pub fn new(world: &mut World) -> Result<Self, Error> {
        let mut add = |shape: Geometry| world.add_fixed(Object::new(shape), YELLOW);
        let machines = Self {
            lift: add(Cuboid::new([2.0, 0.2, 2.0])?.into()),
            turntable: add(Cylinder::new(2.0, 0.2)?.into()),
            door: add(Cuboid::new([DOOR_WIDTH, 2.2, 0.1])?.into()),
            time: 0.0,
        };
        machines.place(world)?;
        Ok(machines)
    }

    pub fn step(&mut self, world: &mut World) -> Result<(), Error> {
        self.time += STEP;
        self.place(world)
    }

    fn place(&self, world: &mut World) -> Result<(), Error> {
        let mut put = |id: ObjectId, position: Point3<f32>, yaw: f32| {
            world.scene.update(id, |object| {
                object.set_position(position)?;
                object.set_orientation(rotation::from_yaw_pitch_roll(yaw, 0.0, 0.0)?)
            })
        };
        // The lift waits at the ground and at the terrace.
        let share = (0.5 - 0.8 * (0.6 * self.time).cos()).clamp(0.0, 1.0);
        put(self.lift, Point3::new(-2.95, 0.1 + 1.8 * share, -9.0), 0.0)?;
        put(self.turntable, Point3::new(-3.5, 0.1, 1.0), 0.8 * self.time)?;
        let swing = 1.5 * self.time.sin();
        let leaf = Vector3::new(swing.cos(), 0.0, -swing.sin()) * DOOR_WIDTH / 2.0;
        put(self.door, HINGE + leaf, swing)
    }
}
