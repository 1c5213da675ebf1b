//! Filling a scene, and the calls of a large world that parry has nothing like. Each `own/` row has
//! the time of the call, that of what it is held to, and the second over the first.

use std::collections::VecDeque;

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, Sphere};
use graze3d::{Layers, Motion, Object, ObjectId, ResponseTable, Scene};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::crowd::{Crowd, OwnScene};
use crate::random::Random;
use crate::report::{Report, Timing, faster_route, median, timed, timed_ours};
use crate::shapes::{placed, pose};

pub fn run(report: &mut Report) {
    report.measure("build/scene", fill);
    report.measure("own/impacts", |random| impacts(random, false));
    report.measure("own/bullets", |random| impacts(random, true));
    report.measure("own/shift", shift);
    report.measure("own/rollback", rollback);
    report.measure("own/streaming", streaming);
}

/// The time an object, until a ray can be cast. parry may take them one by one, or all at once.
fn fill(random: &mut Random) -> (Timing, f64) {
    let crowd = Crowd::new(10_000, 8.0, 1, random);
    let bodies = || crowd.bodies.iter().map(|body| (&crowd.twins[body.shape], body));
    let objects: Vec<_> =
        bodies().map(|(twin, it)| placed(&twin.ours, it.position, it.orientation).0).collect();
    let theirs: Vec<_> = bodies()
        .map(|(twin, it)| (twin.theirs.clone(), pose(it.position, it.orientation)))
        .collect();
    let ours = || {
        let mut scene = Scene::new();
        objects.iter().for_each(|object| _ = scene.insert(object.clone(), ()));
        scene
    };
    let race = |strategy: Option<BvhBuildStrategy>| {
        let peer = || {
            let kept = theirs.clone();
            let boxes = kept.iter().map(|(shape, pose)| shape.compute_aabb(pose));
            let mut tree = Bvh::new();
            match strategy {
                Some(strategy) => tree = Bvh::from_iter(strategy, boxes.enumerate()),
                None => boxes.zip(0..).for_each(|(aabb, index)| tree.insert(aabb, index)),
            }
            (kept, tree)
        };
        let rounds: Vec<_> = (0..15).map(|_| [timed_ours(ours).0, timed(peer).0]).collect();
        (Timing::of(&rounds).per(objects.len()), 0.0)
    };
    [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc]
        .map(Some)
        .map(race)
        .into_iter()
        .fold(race(None), faster_route)
}

/// 1,000 bullets at 300 m/s among 10,000 objects that all have motions, against two frames of those.
/// The list has every pair's impact, and the table a response only for those of a bullet.
fn impacts(random: &mut Random, with_table: bool) -> (Timing, f64) {
    let mut crowd = Crowd::new(10_000, 8.0, 1, random);
    let (mut plain, mut own) = (OwnScene::new(&crowd, false), OwnScene::new(&crowd, false));
    let round =
        Object::builder(Sphere::new(0.01).expect("a valid radius")).layers(Layers::from_bits(2));
    let mut table = ResponseTable::<usize>::new();
    let (shot, target) = (table.new_class(), table.new_class());
    table.for_class(shot).expect("its own class").impact(|(), _, _| {});
    let mark = |_, object: &mut Object, _: &mut usize| {
        object.set_class(target);
        Ok(())
    };
    own.scene.update_all(mark).expect("no setter fails");
    let round = round.collides_with(Layers::FIRST).class(shot).build().expect("a valid object");
    let frame = |_| {
        crowd.step();
        let usual = timed(|| plain.frame(&crowd)).0;
        own.frame(&crowd);
        let step = |velocity| Motion::linear(velocity).expect("a valid motion");
        let mut motions: Vec<_> = own
            .ids
            .iter()
            .zip(&crowd.bodies)
            .map(|(&id, body)| (id, step(body.velocity)))
            .collect();
        for _ in 0..1000 {
            let mut bullet = round.clone();
            bullet.set_position(random.in_cube(crowd.half)).expect("a valid place");
            motions.push((own.scene.insert(bullet, 0), step(random.direction() * 5.0)));
        }
        let find = || match with_table {
            true => own.scene.test_motions(motions.iter().copied(), &mut table, &mut ()),
            false => own.scene.impacts(motions.iter().copied()).map(|list| list.len()),
        };
        let time = timed_ours(find).0;
        motions[10_000..].iter().for_each(|&(id, _)| drop(own.scene.remove(id)));
        [time, 2.0 * usual]
    };
    (Timing::of(&(0..60).map(frame).collect::<Vec<_>>()[20..]), 0.0)
}

/// Boxes in rows that touch, with the ids of the last 200.
fn level(count: usize) -> (Scene<u32>, Vec<ObjectId>) {
    let (mut scene, tile) =
        (Scene::new(), Object::new(Cuboid::new([2.0, 1.0, 1.0]).expect("valid sizes")));
    let insert = |index: usize| {
        let mut tile = tile.clone();
        tile.set_position([(index % 250) as f32 * 2.0, 0.0, (index / 250) as f32 * 2.0])
            .expect("a valid place");
        scene.insert(tile, 0)
    };
    let ids = (0..count).map(insert).collect::<Vec<_>>().split_off(count - 200);
    drop(scene.events());
    (scene, ids)
}

/// A shift of 50,000 objects and the next events, against an `update_all` that moves none.
fn shift(_: &mut Random) -> (Timing, f64) {
    let (mut scene, _) = level(50_000);
    let round = |round: usize| {
        let offset = Vector3::x() * if round.is_multiple_of(2) { 256.0 } else { -256.0 };
        let shift = timed_ours(|| (scene.shift_origin(offset), scene.events().len())).0;
        let quiet = timed(|| {
            (scene.update_all(|_, it, _| it.set_position(it.position())), scene.events().len())
        })
        .0;
        [shift, quiet]
    };
    (Timing::of(&(0..21).map(round).collect::<Vec<_>>()), 0.0)
}

/// `clone_from` with 200 moving objects among 50,000, against `clone`.
fn rollback(_: &mut Random) -> (Timing, f64) {
    let (mut scene, moving) = level(50_000);
    let mut ring = vec![scene.clone(); 8];
    let frame = |frame: usize| {
        let step =
            |object: &mut Object, ()| object.set_position(object.position() + Vector3::y() * 0.03);
        scene.update_many(moving.iter().map(|&id| (id, ())), step).expect("live ids");
        drop(scene.events());
        timed_ours(|| ring[frame % 8].clone_from(&scene)).0
    };
    let time = median((0..101).map(frame).collect());
    (Timing::of(&[[time, median((0..5).map(|_| timed(|| scene.clone()).0).collect())]]), 0.0)
}

/// Chunks of 1,000 props come and go, with 49,000 live: the 99th percentile against the median.
fn streaming(random: &mut Random) -> (Timing, f64) {
    let (mut scene, mut live) = (Scene::new(), VecDeque::new());
    let mut prop = Object::new(Cuboid::new([2.0; 3]).expect("valid sizes"));
    let mut load = |chunk: usize| {
        for _ in 0..1000 {
            let [x, z] =
                [chunk / 7, chunk % 7].map(|at| (at as f32 + random.between(0.0, 1.0)) * 100.0);
            prop.set_position([x, 0.0, z]).expect("a valid place");
            live.push_back(scene.insert(prop.clone(), ()));
            if live.len() > 49_000 {
                live.pop_front().and_then(|id| scene.remove(id));
            }
        }
    };
    let mut times: Vec<_> = (0..350).map(|chunk| timed_ours(|| load(chunk)).0).skip(50).collect();
    times.sort_by(f64::total_cmp);
    (Timing::of(&[[times[296], times[150]]]), 0.0)
}
