//! A ray from the camera picks a crate, ignoring the player and the ground. The gun pulls the
//! crate to a hold point at a capped speed, carries it over a table, and lets it go.
//!
//! `cargo run --example gravity_gun -- --picture` also writes `target/gravity_gun.png`.

mod support;

use std::error::Error;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Capsule, Cuboid, Cylinder, HalfSpace};
use graze3d::{Geometry, Object, Ray};
use support::dynamics::{LOOSE, STEP, World};
use support::gun::{GravityGun, MAX_SPEED};
use support::picture::{Camera, Picture};

const EYE: Point3<f32> = Point3::new(0.0, 1.6, 0.0);

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Result<Object, graze3d::Error> {
    Object::builder(geometry).position(position).build()
}

fn aim_at(target: impl Into<Point3<f32>>) -> Result<Ray, graze3d::Error> {
    Ray::new(EYE, (target.into() - EYE).normalize())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::default();
    world.add_fixed(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), [0.55, 0.6, 0.5]);
    world.add_fixed(at(Cuboid::new([1.4, 0.8, 1.4])?, [2.5, 0.4, 0.0])?, [0.5, 0.5, 0.6]);
    let player = world.add_fixed(at(Capsule::new(0.35, 1.1)?, [0.0, 0.9, 0.0])?, [0.2, 0.4, 0.9]);
    let cargo =
        world.add_loose(at(Cuboid::new([0.6; 3])?, [0.0, 0.3, -8.0])?, 10.0, [0.9, 0.55, 0.15]);
    let barrel =
        world.add_loose(at(Cylinder::new(0.4, 1.0)?, [0.0, 0.5, -9.0])?, 20.0, [0.2, 0.6, 0.3]);
    let mut gun = GravityGun::default();

    // The player is in the same layer as what can be picked, so only its id keeps it out.
    world.scene.update(player, |object| {
        object.set_layers(LOOSE);
        Ok(())
    })?;
    let at_ground = aim_at([-3.0, 0.0, -3.0])?;
    assert_eq!(world.scene.cast_ray(&at_ground).map(|(id, _)| id), Some(player));
    gun.grab(&mut world, player, &at_ground)?;
    assert_eq!(gun.held(), None, "the gun picked the player or the ground");

    gun.grab(&mut world, player, &aim_at([0.0, 0.3, -8.0])?)?;
    assert_eq!(gun.held(), Some(cargo), "the gun missed the nearest object");

    // Look straight ahead for a second and a half, then turn right until over the table.
    let (mut path, mut aim) = (vec![world.object(cargo).position()], aim_at([0.0, 1.6, -1.0])?);
    for step in 0..210 {
        let turn = ((step as f32 * STEP - 1.5).clamp(0.0, 1.0) * 90.0).to_radians();
        aim = Ray::new(EYE, Vector3::new(turn.sin(), 0.0, -turn.cos()))?;
        gun.pull(&mut world, &aim);
        world.step()?;
        path.push(world.object(cargo).position());
    }
    let fastest = path.windows(2).map(|ends| (ends[1] - ends[0]).norm() / STEP).fold(0.0, f32::max);
    let miss = (world.object(cargo).position() - GravityGun::hold_point(&aim)).norm();
    println!("pulled at up to {fastest:.2} m/s, to within {miss:.4} m of the hold point");
    assert!((fastest - MAX_SPEED).abs() < 0.05 && miss < 0.01);

    if std::env::args().any(|argument| argument == "--picture") {
        let camera = Camera::new([8.5, 4.0, 1.5], [0.5, 0.8, -3.2]);
        let mut picture = Picture::render(&world.scene, camera, |_, body| body.colour)?;
        path.windows(2).for_each(|ends| picture.line(ends[0], ends[1], [1.0, 1.0, 0.2]));
        picture.line(EYE, GravityGun::hold_point(&aim), [0.2, 1.0, 1.0]);
        println!("wrote {}", picture.save("gravity_gun")?.display());
    }

    gun.release(&mut world);
    for _ in 0..120 {
        world.step()?;
    }
    let rest = world.object(cargo).position();
    println!("let go, it rests at a height of {:.3} m", rest.y);
    assert!(
        (rest - Point3::new(2.5, 0.8 + 0.3, 0.0)).norm() < 0.02,
        "the crate is not on the table"
    );
    assert!(world.body(cargo).velocity.norm() < 0.01, "the crate has not come to rest");
    assert!((world.object(barrel).position() - Point3::new(0.0, 0.5, -9.0)).norm() < 0.01);
    Ok(())
}
