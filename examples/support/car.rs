//! A box on four cylinder wheels, and bumpy ground to drive it over.

use std::f32::consts::FRAC_PI_2;

use graze3d::nalgebra::{Point3, UnitQuaternion, Vector3};
use graze3d::shape::{Cuboid, Cylinder, Mesh};
use graze3d::{Error, Object, ObjectId};

use super::dynamics::{Hinge, World};

pub const WHEEL_RADIUS: f32 = 0.45;

#[derive(Clone, Copy, Debug)]
pub struct Car {
    pub chassis: ObjectId,
    /// The front two come first.
    pub wheels: [ObjectId; 4],
}

impl Car {
    /// Stands a car on the point `ground`, facing along -z.
    pub fn spawn(world: &mut World, ground: impl Into<Point3<f32>>) -> Result<Self, Error> {
        const AXLE_DROP: f32 = 0.25;
        let centre = ground.into() + Vector3::y() * (WHEEL_RADIUS + AXLE_DROP);
        let chassis = Object::builder(Cuboid::new([1.7, 0.5, 3.6])?).position(centre).build()?;
        let chassis = world.add_loose(chassis, 400.0, [0.85, 0.15, 0.1]);

        // The parts overlap, so they share a space that does not collide with itself.
        let space = world.scene.new_space();
        world.scene.set_self_collision(space, false)?;
        world.scene.set_space(chassis, space)?;

        let tyre = Cylinder::new(WHEEL_RADIUS, 0.3)?;
        let sideways = UnitQuaternion::from_axis_angle(&Vector3::z_axis(), -FRAC_PI_2);
        let mut add_wheel = |x: f32, z: f32| {
            let anchor = Point3::new(x, -AXLE_DROP, z);
            let wheel =
                Object::builder(tyre).position(centre + anchor.coords).orientation(sideways);
            let wheel = world.add_loose(wheel.build()?, 40.0, [0.15; 3]);
            world.scene.set_space(wheel, space)?;
            let axle = Vector3::x();
            world.hinges.push(Hinge {
                carrier: chassis,
                wheel,
                anchor,
                axle,
                speed: 0.0,
                max_torque: 350.0,
            });
            Ok::<_, Error>(wheel)
        };
        let wheels = [
            add_wheel(-0.95, -1.2)?,
            add_wheel(0.95, -1.2)?,
            add_wheel(-0.95, 1.2)?,
            add_wheel(0.95, 1.2)?,
        ];
        Ok(Self { chassis, wheels })
    }

    /// `speed` is in metres a second, and 0 brakes. `steering` is in radians to the left.
    pub fn drive(&self, world: &mut World, speed: f32, steering: f32) {
        for hinge in world.hinges.iter_mut().filter(|hinge| hinge.carrier == self.chassis) {
            hinge.speed = -speed / WHEEL_RADIUS;
            if self.wheels[..2].contains(&hinge.wheel) {
                hinge.axle = Vector3::new(steering.cos(), 0.0, -steering.sin());
            }
        }
    }
}

/// A square mesh, 20 metres wide, with bumps up to `height` that fade out toward its border.
pub fn bumps(height: f32) -> Result<Mesh, Error> {
    const CELLS: u32 = 40;
    const ROW: u32 = CELLS + 1;
    let vertices = (0..ROW * ROW).map(|index| {
        let [x, z] =
            [index % ROW, index / ROW].map(|step| 20.0 * step as f32 / CELLS as f32 - 10.0);
        let fade = ((10.0 - x.abs().max(z.abs())) / 3.0).min(1.0);
        [x, height * fade * (0.5 + 0.5 * (1.1 * x + 0.8).sin() * (1.3 * z).cos()), z]
    });
    let corners = (0..CELLS * CELLS).map(|cell| cell / CELLS * ROW + cell % CELLS);
    let triangles =
        corners.flat_map(|at| [[at, at + ROW, at + 1], [at + 1, at + ROW, at + ROW + 1]]);
    Mesh::from_triangles(vertices, triangles)
}
