//! The `cliff/` rows, which run only when named: workloads that could make a tree fall over.
//!
//! A row has the median frame, the 99th percentile, and the second over the first. Of a hundred
//! frames or fewer, that is the worst.

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, Mesh};
use graze3d::{Object, Ray};

use crate::crowd::{Crowd, OwnScene};
use crate::meshes::sheet;
use crate::random::Random;
use crate::report::{Report, Timing, median, timed};

type Disturb = fn(&mut Crowd, &mut OwnScene, &mut Random);

fn spread(mut times: Vec<f64>) -> (Timing, f64) {
    times.sort_by(f64::total_cmp);
    let (worst, usual) = (times[times.len() * 99 / 100], median(times));
    (Timing { ours: usual, theirs: worst, ratio: worst / usual }, 0.0)
}

/// The time of each frame after the first two, which find every pair anew: once as the objects are
/// inserted, and once as they all leave the tight boxes of objects that stand still.
fn frames(mut crowd: Crowd, count: usize, disturb: Disturb, random: &mut Random) -> Vec<f64> {
    let mut own = OwnScene::new(&crowd, false);
    own.frame(&crowd);
    crowd.step();
    own.frame(&crowd);
    let frame = |_| {
        crowd.step();
        let work = || {
            disturb(&mut crowd, &mut own, random);
            own.frame(&crowd)
        };
        timed(work).0
    };
    (0..count).map(frame).collect()
}

fn replace_a_tenth(crowd: &mut Crowd, own: &mut OwnScene, random: &mut Random) {
    for index in (random.below(10)..crowd.bodies.len()).step_by(10) {
        crowd.bodies[index].position = random.in_cube(crowd.half);
        own.scene.remove(own.ids[index]);
        own.ids[index] = own.insert(crowd, index);
    }
}

fn teleport(crowd: &mut Crowd, _: &mut OwnScene, random: &mut Random) {
    crowd.bodies.iter_mut().for_each(|body| body.position = random.in_cube(crowd.half));
}

/// The first body becomes a slab a thousand times as wide as the crowd.
fn grow_one(crowd: &mut Crowd, own: &mut OwnScene, _: &mut Random) {
    let slab = Cuboid::new([2e3 * crowd.half, 1.0, 2e3 * crowd.half]).expect("valid sizes");
    if own
        .scene
        .get(own.ids[0])
        .is_some_and(|object| object.geometry().downcast_ref::<Cuboid>().is_none())
    {
        let grow = |object: &mut Object| {
            object.set_geometry(slab);
            Ok(())
        };
        own.scene.update(own.ids[0], grow).expect("a live id");
    }
}

pub fn run(report: &mut Report) {
    if !report.prefix.starts_with("cliff") {
        return;
    }
    let nothing: Disturb = |_, _, _| ();
    let rows: [(&str, usize, f32, usize, Disturb); 7] = [
        ("cliff/plain", 10_000, 8.0, 300, nothing),
        ("cliff/replace", 10_000, 8.0, 300, replace_a_tenth),
        ("cliff/teleport", 10_000, 8.0, 100, teleport),
        ("cliff/huge", 10_000, 8.0, 300, grow_one),
        ("cliff/pile", 10_000, 0.5, 60, nothing),
        ("cliff/100k", 100_000, 8.0, 100, nothing),
        ("cliff/million", 1_000_000, 8.0, 60, nothing),
    ];
    for (name, count, volume_each, length, disturb) in rows {
        if report.wants(name) {
            let mut random = report.random();
            report.row(
                name,
                spread(frames(
                    Crowd::new(count, volume_each, 1, &mut random),
                    length,
                    disturb,
                    &mut random,
                )),
            );
        }
    }
    if report.wants("cliff/drift") {
        drift(report);
    }
    insertion(report);
    large_meshes(report);
}

/// The frame time of a new scene, that of one which is 10,000 frames old, and the second over the
/// first. The two take turns of 20 frames, so that noise falls on both alike.
fn drift(report: &mut Report) {
    let mut sides = [0, 10_000].map(|age| {
        let mut crowd = Crowd::new(10_000, 8.0, 1, &mut report.random());
        let mut own = OwnScene::new(&crowd, false);
        for _ in 0..=age {
            crowd.step();
            own.frame(&crowd);
        }
        (crowd, own)
    });
    let mean = |(crowd, own): &mut (Crowd, OwnScene)| {
        let frame = |_| {
            crowd.step();
            timed(|| own.frame(crowd)).0
        };
        (0..20).map(frame).sum::<f64>() / 20.0
    };
    let rounds: Vec<_> = (0..25).map(|_| sides.each_mut().map(mean)).collect();
    report.row("cliff/drift", (Timing::of(&rounds), 0.0));
}

/// The time to insert one object: at 10,000 in all, at a million, and the second over the first.
fn insertion(report: &mut Report) {
    for (name, sorted) in [("cliff/insert-random", false), ("cliff/insert-sorted", true)] {
        if report.wants(name) {
            let times = [10_000, 1_000_000].map(|count| {
                let mut crowd = Crowd::new(count, 8.0, 1, &mut report.random());
                for (index, body) in crowd.bodies.iter_mut().enumerate().filter(|_| sorted) {
                    body.position = Vector3::x() * index as f32;
                }
                timed(|| OwnScene::new(&crowd, false)).0 / count as f64
            });
            report.row(name, (Timing::of(&[times]), 0.0));
        }
    }
}

/// The time a triangle to build, and that of a ray: at 50,000 triangles, at five million, and the
/// second over the first.
fn large_meshes(report: &mut Report) {
    if !report.wants("cliff/mesh") {
        return;
    }
    let mut random = report.random();
    let [small, large] = [158, 1581].map(|side| {
        let (vertices, triangles) =
            sheet(side, |u, v| Vector3::new(u, 0.05 * (40.0 * u).sin() * (31.0 * v).cos(), v));
        let count = triangles.len() as f64;
        let (build, mesh) =
            timed(|| Object::new(Mesh::from_triangles(vertices, triangles).expect("a valid mesh")));
        let ray = |_| {
            Ray::new([random.between(0.0, 1.0), 0.06, random.between(0.0, 1.0)], random.direction())
                .expect("a valid ray")
        };
        let rays: Vec<Ray> = (0..100_000).map(ray).collect();
        [
            build / count,
            timed(|| rays.iter().filter_map(|ray| mesh.cast_ray(ray)).count()).0
                / rays.len() as f64,
        ]
    });
    report.row("cliff/mesh-build", (Timing::of(&[[small[0], large[0]]]), 0.0));
    report.row("cliff/mesh-ray", (Timing::of(&[[small[1], large[1]]]), 0.0));
}
