//! A car drives over a plane and a bumpy mesh, turns and brakes. Only the friction at its wheels'
//! points of `scene.contacts()` moves it.
//!
//! `cargo run --example car -- --picture` also writes `target/car.png`.

mod support;

use std::error::Error;

use graze3d::Object;
use graze3d::nalgebra::Vector3;
use graze3d::shape::HalfSpace;
use support::car::{Car, bumps};
use support::dynamics::{GROUND, STEP, World};
use support::picture::{Camera, Picture};

/// In metres a second.
const SPEED: f32 = 5.0;

/// The extremes of one stretch of the drive.
#[derive(Debug, Default)]
struct Stretch {
    distance: f32,
    climb: f32,
    tilt: f32,
    /// Of a wheel in the ground.
    depth: f32,
}

fn drive(
    world: &mut World,
    car: Car,
    seconds: f32,
    speed: f32,
    steering: f32,
) -> Result<Stretch, graze3d::Error> {
    let (start, mut stretch) = (world.object(car.chassis).position(), Stretch::default());
    car.drive(world, speed, steering);
    for _ in 0..(seconds / STEP).round() as usize {
        world.step()?;
        let chassis = world.object(car.chassis);
        stretch.distance = (chassis.position() - start).norm();
        stretch.climb = stretch.climb.max(chassis.position().y - start.y);
        stretch.tilt =
            stretch.tilt.max((chassis.orientation() * Vector3::y()).angle(&Vector3::y()));
        for wheel in car.wheels.map(|id| world.object(id)) {
            for ground in world.scene.query().layers(GROUND).overlapping(wheel) {
                let depth =
                    wheel.penetration(world.object(ground)).map_or(0.0, |found| found.depth);
                stretch.depth = stretch.depth.max(depth);
            }
        }
    }
    assert!(stretch.tilt < 0.4 && stretch.depth < 0.05, "the car tipped or sank: {stretch:?}");
    Ok(stretch)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::default();
    world.add_fixed(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), [0.55, 0.6, 0.5]);
    world.add_fixed(
        Object::builder(bumps(0.4)?).position([0.0, 0.0, -30.0]).build()?,
        [0.7, 0.55, 0.35],
    );
    let car = Car::spawn(&mut world, [0.0; 3])?;

    drive(&mut world, car, 1.5, SPEED, 0.0)?;
    let plane = drive(&mut world, car, 2.0, SPEED, 0.0)?;
    println!("on the plane: {plane:.3?}");
    assert!((plane.distance - 2.0 * SPEED).abs() < 0.1, "the wheels slip or drag");
    assert!(plane.climb < 0.005 && plane.tilt < 0.005, "the ride is not smooth");

    let rough = drive(&mut world, car, 3.0, SPEED, 0.0)?;
    println!("onto the bumps: {rough:.3?}");
    if std::env::args().any(|argument| argument == "--picture") {
        let target = world.object(car.chassis).position();
        let camera = Camera::new(target + Vector3::new(5.5, 2.2, -4.5), target);
        let picture = Picture::render(&world.scene, camera, |_, body| body.colour)?;
        println!("wrote {}", picture.save("car")?.display());
    }
    assert!(rough.climb > 0.15, "the car did not ride up the bumps");
    assert!(rough.distance > 0.9 * 3.0 * SPEED, "the car caught on the mesh");

    drive(&mut world, car, 3.0, SPEED, 0.0)?;
    assert!(world.object(car.chassis).position().z < -42.0, "the car did not cross the mesh");

    // With 2.4 metres between its axles, it would turn by 1.3 radians if no wheel slipped.
    let before = world.object(car.chassis).orientation();
    drive(&mut world, car, 2.0, SPEED, 0.3)?;
    let turned = (world.object(car.chassis).orientation() / before).scaled_axis().y;
    println!("turned left by {turned:.2} radians");
    assert!((0.7..1.4).contains(&turned), "the car does not steer");

    let braking = drive(&mut world, car, 2.0, 0.0, 0.0)?;
    println!("braked in {:.2} m", braking.distance);
    assert!(world.body(car.chassis).velocity.norm() < 0.01, "the car did not stop");
    Ok(())
}
