//! What there is to walk on and to throw.

use graze3d::shape::{Capsule, Cone, Cuboid, Cylinder, HalfSpace, Sphere};
use graze3d::{Error, Geometry, Object, rotation};

use crate::support::car::bumps;
use crate::support::dynamics::World;

const STONE: [f32; 3] = [0.65, 0.65, 0.72];

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Result<Object, Error> {
    Object::builder(geometry).position(position).build()
}

pub fn build() -> Result<World, Error> {
    let mut world = World::default();
    // The scale sets only the spacing of its debug grid.
    let ground = Object::builder(HalfSpace::new([0.0, 1.0, 0.0])?).scale([4.0; 3]).build()?;
    world.add_fixed(ground, [0.42, 0.55, 0.38]);
    world.add_fixed(at(bumps(0.45)?, [14.0, 0.01, -20.0])?, [0.75, 0.6, 0.4]);
    add_terrace(&mut world)?;
    add_props(&mut world)?;
    Ok(world)
}

/// Stairs go up to it, a wall runs along it, and a ramp leads down.
fn add_terrace(world: &mut World) -> Result<(), Error> {
    for step in 1..8 {
        let (height, z) = (0.25 * step as f32, -2.25 - 0.5 * step as f32);
        world.add_fixed(at(Cuboid::new([4.0, height, 0.5])?, [-6.0, height / 2.0, z])?, STONE);
    }
    world.add_fixed(at(Cuboid::new([4.0, 2.0, 6.0])?, [-6.0, 1.0, -9.0])?, STONE);
    world.add_fixed(at(Cuboid::new([0.4, 3.5, 10.0])?, [-8.2, 1.75, -7.0])?, [0.7, 0.45, 0.4]);
    let ramp = Object::builder(Cuboid::new([4.0, 0.2, 7.0])?)
        .position([-6.0, 0.87, -15.31])
        .orientation(rotation::from_yaw_pitch_roll(0.0, -0.3, 0.0)?);
    world.add_fixed(ramp.build()?, STONE);
    Ok(())
}

fn add_props(world: &mut World) -> Result<(), Error> {
    let cube = Cuboid::new([0.8; 3])?;
    for (row, column) in
        (0..4).flat_map(|row| (row..4).map(move |column| (row as f32, column as f32)))
    {
        let position = [0.85 * (column - row / 2.0 - 2.0), 0.4 + 0.8 * row, -5.0];
        world.add_loose(at(cube, position)?, 10.0, [0.9, 0.5 + 0.1 * row, 0.15 + 0.1 * column]);
    }
    world.add_loose(at(Cylinder::new(0.4, 1.1)?, [2.2, 0.55, -4.0])?, 15.0, [0.2, 0.5, 0.8]);
    world.add_loose(at(Cone::new(0.45, 1.0)?, [2.4, 0.5, -2.0])?, 5.0, [0.95, 0.4, 0.2]);
    world.add_loose(at(Sphere::new(0.45)?, [-2.8, 0.45, -2.5])?, 5.0, [0.8, 0.3, 0.7]);
    world.add_loose(at(Capsule::new(0.3, 0.8)?, [-6.0, 2.7, -10.5])?, 5.0, [0.3, 0.8, 0.7]);
    Ok(())
}
