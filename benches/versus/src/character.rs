//! A character's step, against Rapier's kinematic controller with the same skin, step and snap.
//!
//! Walks are recorded first, and both sides then take each step from the same place.

use std::f32::consts::TAU;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Capsule, Cuboid, Cylinder};
use graze3d::{Character, CharacterStep, Footing, Geometry, Object, Ray, Scene, rotation};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, SharedShape};

use crate::meshes;
use crate::random::Random;
use crate::report::{Report, Timing, counting, race_judged};
use crate::shapes::{pose, vector};

const FRAME: f32 = 1.0 / 60.0;
const RADIUS: f32 = 0.4;
const HALF_HEIGHT: f32 = 0.9;
/// Our defaults for that size.
const SKIN: f32 = 0.008;
const STEP_HEIGHT: f32 = 0.45;
/// The steps in one walk.
const LIFE: usize = 100;

/// One level, as each side holds it.
struct Level {
    ours: Scene<()>,
    theirs: PhysicsWorld,
    center: Vector3<f32>,
    extents: Vector3<f32>,
}

#[derive(Clone)]
struct Case {
    character: Character,
    body: Object,
    velocity: Vector3<f32>,
}

pub fn run(report: &mut Report) {
    if !report.wants_family("character/") {
        return;
    }
    let shapes: [(&str, Geometry, SharedShape); 3] = [
        (
            "capsule",
            Capsule::new(RADIUS, 2.0 * (HALF_HEIGHT - RADIUS)).expect("a size").into(),
            SharedShape::capsule_y(HALF_HEIGHT - RADIUS, RADIUS),
        ),
        (
            "box",
            Cuboid::new([2.0 * RADIUS, 2.0 * HALF_HEIGHT, 2.0 * RADIUS]).expect("a size").into(),
            SharedShape::cuboid(RADIUS, HALF_HEIGHT, RADIUS),
        ),
        (
            "cylinder",
            Cylinder::new(RADIUS, 2.0 * HALF_HEIGHT).expect("a size").into(),
            SharedShape::cylinder(HALF_HEIGHT, RADIUS),
        ),
    ];
    let levels = [("level", mesh_level(report)), ("blocks", block_level(&mut report.random()))];
    for (place, level) in &levels {
        for (name, ours, theirs) in &shapes {
            let row = format!("character/{place}/{name}");
            report.measure(&row, |random| steps(level, ours, theirs, random));
        }
    }
}

impl Level {
    fn new(
        pieces: impl IntoIterator<Item = (Object, ColliderBuilder)>,
        center: Vector3<f32>,
        extents: Vector3<f32>,
    ) -> Self {
        let mut level = Self { ours: Scene::new(), theirs: PhysicsWorld::new(), center, extents };
        for (object, collider) in pieces {
            level.ours.insert(object, ());
            level.theirs.insert_collider(collider, None);
        }
        level.theirs.step();
        level
    }

    /// Moves `body` to a random place with room to stand, just above a floor.
    fn spawn(&self, body: &mut Object, random: &mut Random) {
        for _ in 0..10_000 {
            let start = self.center + random.in_cube(0.5).component_mul(&self.extents);
            let down = Ray::new(start + Vector3::y(), -Vector3::y()).expect("a ray");
            let Some((_, floor)) = self.ours.cast_ray(&down) else { continue };
            let place: Point3<f32> = down.origin() + Vector3::y() * (HALF_HEIGHT + 0.3 - floor.t);
            body.set_position(place).expect("a place in the level");
            if floor.normal.y > 0.8 && self.ours.query().overlapping(body).len() == 0 {
                return;
            }
        }
        panic!("the level has nowhere to stand");
    }
}

fn mesh_level(report: &Report) -> Level {
    let mesh = meshes::level(report);
    let piece = (mesh.ours, ColliderBuilder::new(SharedShape::new(mesh.theirs)));
    Level::new([piece], mesh.center, mesh.extents)
}

/// Floor tiles, strewn with kerbs, crates and walls.
fn block_level(random: &mut Random) -> Level {
    let block = |size: Vector3<f32>, at: Vector3<f32>, yaw: f32| {
        let turn = rotation::from_yaw_pitch_roll(yaw, 0.0, 0.0).expect("an angle");
        let ours = Object::builder(Cuboid::new(size).expect("a size")).position(at);
        let theirs = ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0);
        (ours.orientation(turn).build().expect("a block"), theirs.position(pose(at, turn)))
    };
    let tiles = (0..400).map(|index| {
        let [x, z] = [index % 20, index / 20].map(|at| 4.0 * at as f32 - 38.0);
        block(Vector3::new(4.0, 1.0, 4.0), Vector3::new(x, -0.5, z), 0.0)
    });
    let clutter = (0..600).map(|index| {
        let size = Vector3::from([[2.0, 0.25, 2.0], [1.0; 3], [4.0, 3.0, 0.3]][index % 3]);
        let [x, z] = [(); 2].map(|()| random.between(-38.0, 38.0));
        block(size, Vector3::new(x, size.y / 2.0, z), random.between(0.0, TAU))
    });
    Level::new(tiles.chain(clutter), Vector3::y(), Vector3::new(60.0, 1.0, 60.0))
}

fn advance(level: &Level, character: &mut Character, case: &Case) -> CharacterStep {
    character.advance(&level.ours.query(), &case.body, case.velocity, FRAME).expect("a step")
}

/// Walks that stand, stroll, run and jump.
fn record(level: &Level, shape: &Geometry, random: &mut Random) -> Vec<Case> {
    let (body, velocity) = (Object::new(shape), Vector3::zeros());
    let (mut case, mut wish) = (Case { character: Character::default(), body, velocity }, velocity);
    let next = |index: usize| {
        if index.is_multiple_of(LIFE) {
            level.spawn(&mut case.body, random);
            (case.character, case.velocity) = (Character::default(), Vector3::zeros());
        }
        if index.is_multiple_of(25) {
            let (sine, cosine) = random.between(0.0, TAU).sin_cos();
            wish = Vector3::new(cosine, 0.0, sine) * [0.0, 1.5, 4.0, 4.0, 7.0][random.below(5)];
        }
        let jumps = case.character.footing() == Footing::Ground && random.below(200) == 0;
        case.velocity =
            wish + Vector3::y() * if jumps { 6.0 } else { case.velocity.y - 20.0 * FRAME };
        let before = case.clone();
        let step = advance(level, &mut case.character, &before);
        case.body.set_position(case.body.position() + step.translation).expect("a place");
        case.velocity = step.velocity;
        before
    };
    (0..if counting() { 4_200 } else { 12_600 }).map(next).collect()
}

fn steps(
    level: &Level,
    ours: &Geometry,
    theirs: &SharedShape,
    random: &mut Random,
) -> (Timing, f64) {
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(STEP_HEIGHT),
            min_width: CharacterLength::Absolute(RADIUS / 4.0),
            include_dynamic_bodies: true,
        }),
        snap_to_ground: Some(CharacterLength::Absolute(STEP_HEIGHT)),
        ..KinematicCharacterController::default()
    };
    let queries = level.theirs.query_pipeline();
    race_judged(
        &record(level, ours, random),
        21,
        |case| advance(level, &mut case.character.clone(), case).translation,
        |case| {
            let place = Pose::from_translation(vector(case.body.position().coords));
            let motion = vector(case.velocity * FRAME);
            controller.move_shape(FRAME, &queries, &**theirs, &place, motion, |_| {}).translation
        },
        |ours, theirs| (ours.x - theirs.x).hypot(ours.z - theirs.z) < 4.0 * SKIN,
        // The two differ on slopes and steps. Going all the way and ending clear is right.
        |case, ours| {
            let mut body = case.body.clone();
            body.set_position(body.position() + ours).expect("a place");
            (ours - case.velocity * FRAME).xz().norm() < 2.0 * SKIN
                && level.ours.query().overlapping(&body).len() == 0
        },
    )
}
