//! Ten boxes and a cylinder stay standing for 1,000 steps, held up by the manifolds of
//! `scene.contacts()`, whose ids carry each impulse from one step to the next.
//!
//! `cargo run --example stack -- --picture` also writes `target/stack.png`.

mod support;

use std::error::Error;

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, Cylinder, HalfSpace};
use graze3d::{Geometry, Object, rotation};
use support::dynamics::World;
use support::picture::{Camera, Picture};
use support::random::Random;

const STEPS: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::default();
    world.add_fixed(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), [0.55, 0.6, 0.5]);

    // Each piece is 1 tall, and stands a little askew on the one below.
    let mut shapes = vec![Geometry::from(Cuboid::new([1.0; 3])?); 10];
    shapes.push(Cylinder::new(0.45, 1.0)?.into());
    let (mut random, mut pieces) = (Random(1), Vec::new());
    for (level, shape) in shapes.into_iter().enumerate() {
        let (level, slip) = (level as f32, random.in_cube(0.04));
        let piece = Object::builder(shape)
            .position([slip.x, 0.5 + level, slip.z])
            .orientation(rotation::from_yaw_pitch_roll(random.between(-0.3, 0.3), 0.0, 0.0)?);
        let id = world.add_loose(piece.build()?, 10.0, [0.9, 0.3 + 0.05 * level, 0.2]);
        pieces.push((id, Vector3::new(slip.x, 0.5 + level, slip.z)));
    }

    let mut warm_share = 0.0;
    for _ in 0..STEPS {
        world.step()?;
        warm_share += world.warm_share / STEPS as f32;
    }

    let (mut drift, mut speed) = (0f32, 0f32);
    for (id, place) in pieces {
        drift = drift.max((world.object(id).position().coords - place).norm());
        speed = speed.max(world.body(id).velocity.norm());
    }
    println!(
        "after {STEPS} steps no piece is over {drift:.3} m from its place or moves over {speed:.4} m/s"
    );
    println!("{:.1}% of contact points found their impulse by id", 100.0 * warm_share);

    if std::env::args().any(|argument| argument == "--picture") {
        let camera = Camera::new([9.0, 8.0, 14.0], [0.0, 5.2, 0.0]);
        let picture = Picture::render(&world.scene, camera, |_, body| body.colour)?;
        println!("wrote {}", picture.save("stack")?.display());
    }
    assert!(drift < 0.05, "the stack has shifted");
    assert!(speed < 0.01, "the stack has not come to rest");
    assert!(warm_share > 0.97, "contact ids do not last");
    Ok(())
}
