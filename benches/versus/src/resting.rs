//! The `resting/` rows: a frame of stacks that tremble, with both sides reusing their manifolds.
//!
//! A frame places every body, finds the pairs and reads each contact point in world space.

use std::f32::consts::TAU;

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::{ContactOptions, Scene};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhLeafUpdateStatus, BvhWorkspace};
use parry3d::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d::shape::SharedShape;

use crate::bodies;
use crate::peer_manifolds::Manifold;
use crate::random::Random;
use crate::report::{Report, Timing, counting, geometric_mean, timed, timed_ours};
use crate::shapes::{self, Twin, placed, pose};

const BODIES: usize = 2000;
const LEVELS: usize = 5;
const LOOK_AHEAD: f32 = 0.02;
/// It is also what parry allows its own manifolds.
const REUSE: f32 = 0.001;
const SUNK: f32 = 0.005;
/// The most that a body is from its place on each axis, in metres and in radians.
const TREMBLE: f32 = 1e-4;

type Place = (Vector3<f32>, UnitQuaternion<f32>);

/// What a frame has read.
#[derive(Default)]
struct Reading {
    pairs: usize,
    /// The sum of the pairs' greatest depths.
    depth: f32,
    /// Keeps the points and normals from being optimised away.
    sum: Vector,
}

/// The least that a game could write around parry. Nothing is asked of the tree until a body
/// leaves its box there.
struct Peer {
    shapes: Vec<SharedShape>,
    poses: Vec<Pose>,
    tree: Bvh,
    pairs: Vec<([usize; 2], Manifold)>,
}

fn bounds(shape: &SharedShape, pose: &Pose) -> Aabb {
    shape.compute_aabb(pose).loosened(LOOK_AHEAD / 2.0)
}

impl Peer {
    fn new(shapes: Vec<SharedShape>, poses: Vec<Pose>) -> Self {
        let roomy = |(shape, pose)| bounds(shape, pose).loosened(REUSE);
        let boxes: Vec<_> = shapes.iter().zip(&poses).map(roomy).collect();
        let (tree, mut pairs) = (Bvh::from_leaves(Default::default(), &boxes), Vec::new());
        tree.traverse_bvtt_single_tree::<false>(&mut BvhWorkspace::default(), &mut |a, b| {
            pairs.push(([a.min(b) as usize, a.max(b) as usize], Manifold::new()));
        });
        pairs.sort_by_key(|pair| pair.0);
        Self { shapes, poses, tree, pairs }
    }

    fn frame(&mut self, poses: &[Pose]) -> Reading {
        for (index, pose) in (1..).zip(poses) {
            self.poses[index] = *pose;
            let bounds = bounds(&self.shapes[index], pose);
            let status = self.tree.insert_or_update_partially(bounds, index as u32, REUSE);
            assert!(matches!(status, BvhLeafUpdateStatus::Unchanged), "a body has left its box");
        }
        let mut reading = Reading::default();
        for ([first, second], manifold) in &mut self.pairs {
            let [own, other] = [&self.poses[*first], &self.poses[*second]];
            let relative = own.inv_mul(other);
            if !manifold.try_update_contacts(&relative) {
                let [first, second] = [&*self.shapes[*first], &*self.shapes[*second]];
                DefaultQueryDispatcher
                    .contact_manifold_convex_convex(
                        &relative, first, second, None, None, LOOK_AHEAD, manifold,
                    )
                    .expect("two convex shapes");
            }
            // A solver takes four points at most, and choosing them is left out of parry's time.
            let mut deepest = f32::MIN;
            for point in manifold.points.iter().take(4) {
                reading.sum += own * point.local_p1 + other * point.local_p2;
                deepest = deepest.max(-point.dist);
            }
            if !manifold.points.is_empty() {
                reading.sum += own.rotation * manifold.local_n1;
                (reading.pairs, reading.depth) = (reading.pairs + 1, reading.depth + deepest);
            }
        }
        reading
    }
}

fn own_frame(scene: &mut Scene, places: &[Place]) -> Reading {
    let mut places = [None].into_iter().chain(places.iter().map(Some));
    let moved = scene.update_all(|_, object, ()| {
        let Some(&(position, orientation)) = places.next().flatten() else { return Ok(()) };
        object.set_position(position)?;
        object.set_orientation(orientation)
    });
    moved.expect("valid places");
    let mut reading = Reading::default();
    for pair in &scene.contacts() {
        let mut deepest = f32::MIN;
        for manifold in pair.manifolds() {
            reading.sum += shapes::vector(manifold.normal);
            for point in manifold.points() {
                reading.sum += shapes::vector(point.first.coords + point.second.coords);
                deepest = deepest.max(point.depth);
            }
        }
        (reading.pairs, reading.depth) = (reading.pairs + 1, reading.depth + deepest);
    }
    reading
}

/// Stacks of `body`, which is `height` high and at most 1.3 across, on a big box.
fn measure(body: &Twin, height: f32, random: &mut Random) -> (Timing, f64) {
    let home = |index: usize| {
        let (stack, level) = (index / LEVELS, (index % LEVELS) as f32);
        let [x, z] = [stack % 20, stack / 20]
            .map(|line| 1.6 * (line as f32 - 9.5) + random.between(-0.04, 0.04));
        let yaw = UnitQuaternion::new(Vector3::y() * random.between(0.0, TAU));
        (Vector3::new(x, (level + 1.0) * (height - SUNK) - height / 2.0, z), yaw)
    };
    let homes: Vec<Place> = (0..BODIES).map(home).collect();
    let floor = bodies::cuboid("floor", [bodies::GROUND, 1.0, bodies::GROUND]);
    let all = [(&floor, (Vector3::new(0.0, -0.5, 0.0), UnitQuaternion::identity()))].into_iter();
    let all = all.chain(homes.iter().map(|&home| (body, home)));

    let (mut scene, mut shapes, mut poses) = (Scene::new(), Vec::new(), Vec::new());
    let options =
        ContactOptions::default().with_look_ahead(LOOK_AHEAD).and_then(|it| it.with_reuse(REUSE));
    scene.set_contact_options(options.expect("valid distances"));
    for (twin, (position, orientation)) in all {
        let (object, pose) = placed(&twin.ours, position, orientation);
        scene.insert(object, ());
        shapes.push(twin.theirs.clone());
        poses.push(pose);
    }
    let mut peer = Peer::new(shapes, poses);

    let (warm_up, frames) = if counting() { (2, 4) } else { (10, 200) };
    let (mut times, mut disagreeing) = (Vec::new(), 0);
    for _ in 0..warm_up + frames {
        let tremble = |&(position, orientation): &Place| {
            (
                position + random.in_cube(TREMBLE),
                UnitQuaternion::new(random.in_cube(TREMBLE)) * orientation,
            )
        };
        let places: Vec<_> = homes.iter().map(tremble).collect();
        let poses: Vec<_> =
            places.iter().map(|&(position, orientation)| pose(position, orientation)).collect();
        let work = || own_frame(&mut scene, &places);
        let (our_time, ours) = if times.len() < warm_up { timed(work) } else { timed_ours(work) };
        let (their_time, theirs) = timed(|| peer.frame(&poses));
        let agree = ours.pairs == theirs.pairs && (ours.depth / theirs.depth - 1.0).abs() < 0.02;
        disagreeing += usize::from(!agree);
        times.push([our_time, their_time]);
    }
    (Timing::of(&times[warm_up..]), disagreeing as f64 / times.len() as f64)
}

pub fn run(report: &mut Report) {
    if !report.wants_family("resting/") {
        return;
    }
    let twins = shapes::all(&mut report.random());
    let named = |name| twins.iter().find(|twin| twin.name == name).expect("a known shape");
    let rows = [
        ("resting/boxes", named("cuboid"), 0.8),
        ("resting/barrels", named("cylinder"), 1.0),
        ("resting/hulls", &bodies::prism(), 0.8),
    ];
    let mut results = Vec::new();
    for (name, body, height) in rows {
        if report.wants(name) || report.wants("resting/mean") {
            let result = measure(body, height, &mut report.random());
            report.row(name, result);
            results.push(result);
        }
    }
    report.row("resting/mean", geometric_mean(&results));
}
