//! The `pair/` rows and `own/affine`: single queries on convex shapes, with no cache.

use graze3d::nalgebra::{Matrix4, Vector3};
use graze3d::{Motion, Object};
use parry3d::math::{Pose, Vector};
use parry3d::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions,
};

use crate::random::Random;
use crate::report::{
    Report, Timing, close, counting, duration, faster_route, geometric_mean, race,
};
use crate::shapes::{self, Twin, placed, vector};

const CASES: usize = 4200;
const ROUNDS: usize = 21;
const ROWS: [&str; 4] = ["pair/intersects", "pair/distance", "pair/penetration", "pair/sweep"];

#[derive(Clone)]
struct Case {
    objects: [Object; 2],
    poses: [Pose; 2],
    motion: Motion,
    velocity: Vector,
}

fn cases(twins: [&Twin; 2], overlapping: Option<bool>, random: &mut Random) -> Vec<Case> {
    let draw = || {
        let (center, offset) = (random.in_cube(5.0), random.direction() * random.between(0.6, 1.6));
        let (first, first_pose) = placed(&twins[0].ours, center, random.orientation());
        let (second, second_pose) = placed(&twins[1].ours, center + offset, random.orientation());
        Case {
            objects: [first, second],
            poses: [first_pose, second_pose],
            motion: Motion::linear(offset).expect("a valid motion"),
            velocity: vector(offset),
        }
    };
    let fits = |case: &Case| {
        overlapping.is_none_or(|wanted| case.objects[0].intersects(&case.objects[1]) == wanted)
    };
    std::iter::repeat_with(draw)
        .filter(fits)
        .take(if counting() { CASES / 4 } else { CASES })
        .collect()
}

fn measure(row: usize, twins: [&Twin; 2], random: &mut Random) -> (Timing, f64) {
    let cases = cases(twins, [None, Some(false), Some(true), Some(false)][row], random);
    let (first, second) = (&*twins[0].theirs, &*twins[1].theirs);
    let agree = |ours: &Option<f32>, theirs: &Option<f32>| close(*ours, *theirs, 1.0);
    match row {
        0 => race(
            &cases,
            ROUNDS,
            |case| case.objects[0].intersects(&case.objects[1]),
            |case| {
                query::intersection_test(&case.poses[0], first, &case.poses[1], second)
                    .is_ok_and(|found| found.intersecting)
            },
            bool::eq,
        ),
        1 => race(
            &cases,
            ROUNDS,
            |case| Some(case.objects[0].distance(&case.objects[1])),
            |case| {
                query::distance(&case.poses[0], first, &case.poses[1], second)
                    .ok()
                    .map(|found| found.distance)
            },
            agree,
        ),
        2 => {
            let ours = |case: &Case| case.objects[0].penetration(&case.objects[1]);
            let depths_agree = |ours: &Option<graze3d::Penetration>, theirs: &Option<f32>| {
                agree(&ours.map(|found| found.depth), theirs)
            };
            let contact = |case: &Case| {
                query::contact(&case.poses[0], first, &case.poses[1], second, 0.0)
                    .ok()
                    .flatten()
                    .map(|found| -found.dist)
            };
            let mut manifold = ContactManifold::<(), ()>::new();
            let manifolds = |case: &Case| {
                manifold.clear();
                manifold.local_n1 = Vector::ZERO;
                let relative = case.poses[0].inv_mul(&case.poses[1]);
                DefaultQueryDispatcher
                    .contact_manifold_convex_convex(
                        &relative,
                        first,
                        second,
                        None,
                        None,
                        0.0,
                        &mut manifold,
                    )
                    .ok()?;
                manifold.find_deepest_contact().map(|found| -found.dist)
            };
            // parry gets the faster of its two routes, and is held to the answers of `contact`.
            faster_route(
                race(&cases, ROUNDS, ours, contact, depths_agree),
                race(&cases, ROUNDS, ours, manifolds, depths_agree),
            )
        }
        _ => race(
            &cases,
            ROUNDS,
            |case| case.objects[0].sweep(&case.motion, &case.objects[1]),
            |case| {
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                query::cast_shapes(
                    &case.poses[0],
                    case.velocity,
                    first,
                    &case.poses[1],
                    Vector::ZERO,
                    second,
                    options,
                )
                .ok()
                .flatten()
            },
            |ours, theirs| agree(&ours.map(|hit| hit.t), &theirs.map(|hit| hit.time_of_impact)),
        ),
    }
}

fn combinations(twins: &[Twin]) -> impl Iterator<Item = [&Twin; 2]> {
    twins
        .iter()
        .enumerate()
        .flat_map(|(index, first)| twins[index..].iter().map(move |second| [first, second]))
}

/// The sheared time stands where ours does, and the rigid time where parry's does.
fn affine(twins: [&Twin; 2], random: &mut Random) -> (Timing, f64) {
    let sheared = |object: &Object| {
        let mut shear = Matrix4::new_nonuniform_scaling(&Vector3::new(1.1, 0.8, 0.9));
        (shear[(0, 1)], shear[(1, 2)]) = (0.3, -0.2);
        let mut object = object.clone();
        object
            .set_matrix(Matrix4::from_column_slice(&object.matrix()) * shear)
            .expect("a valid matrix");
        object
    };
    let both = cases(twins, Some(false), random)
        .into_iter()
        .map(|case| (case.objects.each_ref().map(sheared), case.objects));
    let both: Vec<_> = both.filter(|([first, second], _)| !first.intersects(second)).collect();
    race(
        &both,
        ROUNDS,
        |([first, second], _)| first.distance(second),
        |(_, [first, second])| first.distance(second),
        |_, _| true,
    )
}

pub fn run(report: &mut Report) {
    let twins = shapes::all(&mut report.random());
    let mut all = Vec::new();
    for (row, name) in ROWS.into_iter().enumerate() {
        if !report.wants(name) && !report.wants("pair/worst") {
            continue;
        }
        let mut random = report.random();
        let results: Vec<_> =
            combinations(&twins).map(|twins| measure(row, twins, &mut random)).collect();
        for ([first, second], (timing, disagreement)) in
            combinations(&twins).zip(&results).filter(|_| report.detail)
        {
            let (ours, theirs) = (duration(timing.ours), duration(timing.theirs));
            eprintln!(
                "  {:<9}{:<9}{ours:>11} {theirs:>11} {:>8.2} {:>6.2}%",
                first.name,
                second.name,
                timing.ratio,
                100.0 * disagreement
            );
        }
        report.row(name, geometric_mean(&results));
        all.extend(results);
    }
    if let Some((timing, _)) = all.into_iter().min_by(|a, b| a.0.ratio.total_cmp(&b.0.ratio)) {
        report.row("pair/worst", (timing, 0.0));
    }
    if report.wants("own/affine") {
        let mut random = report.random();
        let flat: Vec<_> = twins
            .into_iter()
            .filter(|twin| twin.name == "cuboid" || twin.name.starts_with("hull"))
            .collect();
        let results: Vec<_> = combinations(&flat).map(|twins| affine(twins, &mut random)).collect();
        report.row("own/affine", geometric_mean(&results));
    }
}
