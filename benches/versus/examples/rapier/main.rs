//! Runs Rapier with graze3d as its narrow phase, and with its own, on the same scenes.
//!
//! Each scene runs with Rapier's contact recycling on and off. The program fails if a figure of
//! graze3d's is over its limit. Rapier's own figures, and the times, are only shown.

mod dispatcher;
#[path = "../../../../examples/support/random.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod random;
mod scenes;
mod watch;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use graze3d::shape::Mesh;
use rapier3d::prelude::{NarrowPhase, PhysicsWorld};

use random::Random;
use scenes::{Meshes, SCENES, Scene};
use watch::Watch;

const USAGE: &str = "usage: LEVEL.obj MODEL.obj [SCENE] [--seed N]";

/// What was seen, and the seconds that a step took.
fn simulate(scene: &Scene, mut world: PhysicsWorld) -> (Watch, f64) {
    let (mut watch, mut seconds) = (Watch::new(&world), 0.0);
    for _ in 0..scene.steps {
        for (_, body) in world.bodies.iter_mut().filter(|_| scene.rolling_resistance > 0.0) {
            body.set_angular_damping(scene.rolling_resistance / body.angvel().length().max(1e-3));
        }
        let start = Instant::now();
        world.step();
        seconds += start.elapsed().as_secs_f64();
        watch.observe(&mut world);
    }
    (watch, seconds / f64::from(scene.steps))
}

/// Prints the figures of one scene, and returns whether ours hold.
fn compare(
    scene: &Scene,
    meshes: &Meshes,
    seed: u64,
    recycling: bool,
) -> Result<bool, Box<dyn Error>> {
    let [mut ours, theirs] = [(); 2].map(|()| {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.contact_recycling = recycling;
        (scene.build)(&mut world, meshes, &mut Random(seed));
        world
    });
    ours.narrow_phase =
        NarrowPhase::with_query_dispatcher(dispatcher::Graze::new(&ours.colliders)?);
    let [(ours, our_time), (theirs, their_time)] =
        [ours, theirs].map(|world| simulate(scene, world));

    println!("{}, recycling {}", scene.name, if recycling { "on" } else { "off" });
    let mut holds = true;
    for &(figure, limit) in scene.limits {
        let [ours, theirs] = [&ours, &theirs].map(|watch| watch.get(figure));
        let verdict = if ours <= limit { "" } else { "  FAILS" };
        println!("  {:<40}{ours:>9.4}{theirs:>9.4}{limit:>9.4}{verdict}", figure.label());
        holds &= ours <= limit;
    }
    println!("  {:<40}{:>9.2}{:>9.2}", "a step, ms", 1e3 * our_time, 1e3 * their_time);
    Ok(holds)
}

fn run() -> Result<bool, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (level, model) = arguments.next().zip(arguments.next()).ok_or(USAGE)?;
    let meshes = Meshes::new(&Mesh::load_obj(level)?, &Mesh::load_obj(model)?)?;
    let (mut prefix, mut seed) = (String::new(), 1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seed" => seed = arguments.next().ok_or(USAGE)?.parse()?,
            name if SCENES.iter().any(|scene| scene.name == name) => prefix = argument,
            _ => return Err(USAGE.into()),
        }
    }
    println!("{:<42}{:>9}{:>9}{:>9}", "", "graze3d", "Rapier", "limit");
    let mut holds = true;
    for scene in SCENES.iter().filter(|scene| scene.name.starts_with(&prefix)) {
        for recycling in [true, false] {
            holds &= compare(scene, &meshes, seed, recycling)?;
        }
    }
    Ok(holds)
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("a figure is over its limit"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
