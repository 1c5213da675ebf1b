//! A capsule, a box and a cylinder walk, jump, fall and ride rafts at random over OBJ levels. Every
//! step is judged with the example's own arithmetic on the level's triangles. The levels have y up
//! and are in metres.
//!
//! `cargo run --features obj --example walk_level -- [--steps COUNT] LEVEL.obj...`

mod judge;
mod level;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;
use std::f32::consts::TAU;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Capsule, Cuboid, Cylinder, Mesh};
use graze3d::{Character, Footing, Geometry, Object, ObjectId, Scene, rotation};
use judge::{Judge, Move, RULES};
use level::Level;
use support::random::Random;

type Outcome<T> = Result<T, Box<dyn Error>>;

const GRAVITY: f32 = 20.0;
const RADIUS: f64 = 0.35;
const HALF_HEIGHT: f64 = 0.9;
/// Wider than any of the walkers with its skin.
const BERTH: f64 = 0.55;
/// A walker is put somewhere new this often, so that all of a level is seen.
const LIFE: usize = 250;

/// A platform that flies through the level's walls, until they sweep its rider off.
struct Raft {
    id: ObjectId,
    velocity: Vector3<f32>,
    spin: f32,
}

impl Raft {
    fn under(walker: &Object, scene: &mut Scene<()>, random: &mut Random) -> Outcome<Self> {
        let offset = Vector3::new(random.between(-0.5, 0.5), -0.055 - HALF_HEIGHT as f32, 0.0);
        let deck = Object::builder(Cuboid::new([2.0, 0.1, 2.0])?);
        let id = scene.insert(deck.position(walker.position() + offset).build()?, ());
        let velocity = level_velocity(&[1.0, 5.0, 30.0], random);
        let velocity = velocity + Vector3::y() * random.between(-0.5, 2.0);
        Ok(Self { id, velocity, spin: random.between(-3.0, 3.0) })
    }

    /// Moves on, and gives where that takes a point.
    fn carry(&self, scene: &mut Scene<()>, point: Point3<f32>, time: f32) -> Outcome<Point3<f32>> {
        let turn = rotation::from_yaw_pitch_roll(self.spin * time, 0.0, 0.0)?;
        Ok(scene.update(self.id, |deck| {
            let local = deck.to_local(point)?;
            deck.set_position(deck.position() + self.velocity * time)?;
            deck.set_orientation(turn * deck.orientation())?;
            deck.to_world(local)
        })?)
    }
}

fn level_velocity(speeds: &[f32], random: &mut Random) -> Vector3<f32> {
    let (sine, cosine) = random.between(0.0, TAU).sin_cos();
    Vector3::new(cosine, 0.0, sine) * speeds[random.below(speeds.len())]
}

/// Gives the verdicts, and the time that the character took.
fn walk(
    level: &Level,
    scene: &mut Scene<()>,
    shape: Geometry,
    steps: usize,
) -> Outcome<(Judge, Duration)> {
    let (mut random, mut judge, mut walker) = (Random(7), Judge::default(), Object::new(shape));
    let (mut character, mut raft) = (Character::default(), None::<Raft>);
    let (mut wish, mut rise, mut frame) = (Vector3::zeros(), 0.0, 0.0);
    let (mut age, mut faults, mut time) = (LIFE, 0, Duration::ZERO);
    for _ in 0..steps {
        if age >= LIFE || rise < -20.0 {
            let place = level.spawn(&mut random).ok_or("the level has nowhere to stand")?;
            walker.set_position(place.cast::<f32>())?;
            raft.take().map(|raft| scene.remove(raft.id));
            if random.below(4) == 0 {
                raft = Some(Raft::under(&walker, scene, &mut random)?);
            }
            frame = 1.0 / [30.0, 60.0, 60.0, 240.0][random.below(4)];
            (character, rise, age) = (Character::default(), 0.0, 0);
            judge.forget();
        }
        if age % 10 == 0 {
            wish = level_velocity(&[0.0, 0.5, 1.5, 3.0, 6.0, 6.0, 10.0, 60.0], &mut random);
        }
        if raft.is_none() && character.footing() == Footing::Ground && random.below(40) == 0 {
            rise = random.between(3.0, 9.0);
        }
        let velocity = if raft.is_some() { Vector3::zeros() } else { wish }
            + Vector3::y() * (rise - GRAVITY * frame);
        let from = walker.position();
        // In its first step the raft waits for its rider.
        let carry = |raft: &Raft| raft.carry(scene, from, if age > 0 { frame } else { 0.0 });
        let (carried, began) = (raft.as_ref().map(carry).transpose()?, Instant::now());
        let step = character.advance(&scene.query(), &walker, velocity, frame)?;
        time += began.elapsed();
        walker.set_position(from + step.translation)?;
        let made = Move {
            from: from.coords.cast(),
            to: walker.position().coords.cast(),
            velocity: velocity.cast(),
            time: frame.into(),
            carried: carried.map(|point| point.coords.cast()),
            step: &step,
        };
        if let Some(fault) = judge.judge(level, &made) {
            faults += 1;
            if faults <= 3 {
                eprintln!("{fault} from {from:?} at {velocity:?} for {frame}: {step:?}");
            }
        }
        let has_left =
            |raft: &mut Raft| step.crushed || step.ground.is_none_or(|on| on.id != raft.id);
        raft.take_if(has_left).map(|raft| scene.remove(raft.id));
        (rise, age) = (step.velocity.y, if step.crushed { LIFE } else { age + 1 });
    }
    Ok((judge, time))
}

fn main() -> Outcome<ExitCode> {
    let mut paths: Vec<String> = std::env::args().skip(1).collect();
    let mut steps = 100_000;
    if paths.len() > 1 && paths[0] == "--steps" {
        steps = paths[1].parse()?;
        paths.drain(..2);
    }
    if paths.is_empty() {
        return Err("usage: walk_level [--steps COUNT] LEVEL.obj...".into());
    }
    let (radius, height) = (RADIUS as f32, 2.0 * HALF_HEIGHT as f32);
    let shapes: [(&str, Geometry); 3] = [
        ("capsule", Capsule::new(radius, height - 2.0 * radius)?.into()),
        ("box", Cuboid::new([2.0 * radius, height, 2.0 * radius])?.into()),
        ("cylinder", Cylinder::new(radius, height)?.into()),
    ];
    let mut passed = true;
    for path in &paths {
        let mesh = Mesh::load_obj(path)?;
        let (level, mut scene) = (Level::new(&mesh), Scene::new());
        scene.insert(Object::new(mesh), ());
        println!("{path}");
        for (name, shape) in shapes.clone() {
            let (judge, time) = walk(&level, &mut scene.clone(), shape, steps)?;
            println!(
                "  {name}: {:.1} microseconds a step",
                time.as_secs_f64() * 1e6 / steps as f64
            );
            for (fault, [tried, broken]) in &judge.rules {
                println!("    {broken} of {tried} {fault}");
            }
            // A walk that never put a rule to the test has proved nothing.
            passed &= judge.rules.len() == RULES && judge.rules.values().all(|rule| rule[1] == 0);
        }
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
