//! The `contacts/` rows: manifolds from scratch, a centimetre deep.
//!
//! A row is the mean over its pairs of shapes, each lying flat and at random angles. `--detail`
//! shows them all, and a longer prefix such as `contacts/convex/cuboid-cuboid` runs only those.

use std::f32::consts::{PI, TAU};

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::{Contacts, Motion, Object};
use parry3d::math::Pose;
use parry3d::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};

use crate::bodies::{self, Body, GROUND};
use crate::peer_manifolds::{self, Manifold};
use crate::random::Random;
use crate::report::{
    Report, Timing, counting, duration, faster_route, geometric_mean, race_judged,
};
use crate::shapes::{Twin, placed};

const ROUNDS: usize = 7;
const DEPTH: f32 = 0.01;
/// The greatest tilt of a body that lies flat, in radians. A solver never leaves one quite level.
const WOBBLE: f32 = 0.002;

/// What a body is set down on.
#[derive(Clone, Copy)]
pub enum Under<'a> {
    Body(&'a Body),
    /// Something fixed and wide, met from above.
    Ground(&'a Twin),
}

impl Under<'_> {
    fn twin(&self) -> &Twin {
        match self {
            Self::Body(body) => &body.twin,
            Self::Ground(twin) => twin,
        }
    }
}

/// The body, and then what is under it.
type Case = [(Object, Pose); 2];

/// Moves `body` against `under` until they touch, and then `DEPTH` further in.
fn set_down(body: &Body, under: Under<'_>, flat: bool, random: &mut Random) -> Option<Case> {
    let turn = |body: &Body, random: &mut Random| {
        let yaw = UnitQuaternion::new(Vector3::y() * random.between(0.0, TAU));
        let resting = UnitQuaternion::new(random.in_cube(WOBBLE / 2.0)) * yaw * body.rest;
        if flat { resting } else { random.orientation() }
    };
    let (lower, start, step) = match under {
        Under::Body(lower) => {
            let upside_down = UnitQuaternion::new(Vector3::x() * PI) * turn(lower, random);
            let center = random.in_cube(5.0);
            let away = if flat { Vector3::y() } else { random.direction() };
            let start = center + upside_down * lower.foot + 3.0 * away + random.in_cube(0.1);
            (placed(&lower.twin.ours, center, upside_down), start, -4.0 * away)
        }
        Under::Ground(ground) => {
            let lower = placed(&ground.ours, Vector3::zeros(), UnitQuaternion::identity());
            let (min, max) = (lower.0.aabb().min(), lower.0.aabb().max());
            let mut start = min.coords.lerp(&max.coords, 0.5);
            start += random.in_cube(0.45).component_mul(&(max - min));
            start.y = max.y + 3.0;
            (lower, start, Vector3::y() * (min.y - start.y))
        }
    };
    let orientation = turn(body, random);
    let start = start - orientation * body.foot;
    let motion = Motion::linear(step).expect("a valid motion");
    let hit = placed(&body.twin.ours, start, orientation).0.sweep(&motion, &lower.0)?;
    // Back along its own path, where it is known to be clear, and not at a glancing angle.
    let slope = -hit.normal.dot(&step);
    let position = start + step * (hit.t + DEPTH / slope);
    (slope > 0.7 * step.norm()).then(|| [placed(&body.twin.ours, position, orientation), lower])
}

fn deepest(contacts: &Contacts) -> Option<f32> {
    contacts.iter().flat_map(|manifold| manifold.points()).map(|point| point.depth).reduce(f32::max)
}

fn measure(body: &Body, under: Under<'_>, flat: bool, random: &mut Random) -> (Timing, f64) {
    let count = ROUNDS * if counting() { 20 } else { 50 };
    let drawn = std::iter::repeat_with(|| set_down(body, under, flat, random));
    let cases: Vec<_> = drawn.flatten().take(count).collect();
    let (upper, lower) = (&*body.twin.theirs, &*under.twin().theirs);

    let ours = |[upper, lower]: &Case| deepest(&upper.0.contacts(&lower.0));
    let agree = |ours: &Option<f32>, theirs: &Option<f32>| {
        ours.zip(*theirs).is_some_and(|(ours, theirs)| (ours - theirs).abs() < 0.1 * DEPTH)
    };
    // The depth is known from how the case was made.
    let is_right =
        |_: &Case, ours: &Option<f32>| ours.is_some_and(|ours| (ours - DEPTH).abs() < 0.45 * DEPTH);
    let relative = |[upper, lower]: &Case| lower.1.inv_mul(&upper.1);
    let mut scratch = Manifold::new();
    let by_pieces =
        |case: &Case| peer_manifolds::deepest(&relative(case), lower, upper, &mut scratch);
    let by_pieces = race_judged(&cases, ROUNDS, ours, by_pieces, agree, is_right);
    if upper.is_convex() && lower.is_convex() || counting() {
        return by_pieces;
    }
    let (mut manifolds, mut workspace) = (Vec::<Manifold>::new(), None);
    let whole = |case: &Case| {
        DefaultQueryDispatcher
            .contact_manifolds(&relative(case), lower, upper, 0.0, &mut manifolds, &mut workspace)
            .ok()?;
        manifolds.iter().filter_map(peer_manifolds::depth).reduce(f32::max)
    };
    faster_route(by_pieces, race_judged(&cases, ROUNDS, ours, whole, agree, is_right))
}

/// Prints one row, and returns the results of its pairs if all of them ran.
pub fn row(report: &mut Report, row: &str, pairs: &[(&Body, Under<'_>)]) -> Vec<(Timing, f64)> {
    let whole =
        report.wants(row) || report.wants("contacts/worst") || report.wants("contacts/mean");
    let mut results = Vec::new();
    for (&(body, under), flat) in pairs.iter().flat_map(|pair| [(pair, true), (pair, false)]) {
        let posture = if flat { "flat" } else { "tilted" };
        let name = format!("{row}/{}-{}/{posture}", body.twin.name, under.twin().name);
        if !whole {
            report.measure(&name, |random| measure(body, under, flat, random));
            continue;
        }
        let (timing, disagreement) = measure(body, under, flat, &mut report.random());
        if report.detail {
            let (ours, theirs) = (duration(timing.ours), duration(timing.theirs));
            let (ratio, percent) = (timing.ratio, 100.0 * disagreement);
            eprintln!("  {name:<48}{ours:>11} {theirs:>11} {ratio:>8.2} {percent:>6.2}%");
        }
        results.push((timing, disagreement));
    }
    if whole {
        report.row(row, geometric_mean(&results));
    }
    results
}

pub fn each_on<'a>(bodies: &[&'a Body], under: &[Under<'a>]) -> Vec<(&'a Body, Under<'a>)> {
    under.iter().flat_map(|&under| bodies.iter().map(move |&body| (body, under))).collect()
}

pub fn run(report: &mut Report) {
    if !report.wants_family("contacts/") {
        return;
    }
    let random = &mut report.random();
    let (convex, compounds) = (bodies::convex(random), bodies::compounds(random));
    let [convex, compounds] = [&convex, &compounds].map(Vec::from_iter);
    let floor = bodies::cuboid("floor", [GROUND, 1.0, GROUND]);
    let ([plain_mesh, plain_field], [hill_mesh, hill_field]) =
        (bodies::terrain("plain", 0.0), bodies::terrain("hills", 1.5));
    let level = report.level.as_ref().map(|level| bodies::mesh("level", level));
    let meshes: Vec<_> =
        [&plain_mesh, level.as_ref().unwrap_or(&hill_mesh)].map(Under::Ground).into();

    let on_later = |index| each_on(&convex[index..], &[Under::Body(convex[index])]);
    let under_compounds = [convex[1], compounds[0], compounds[1]].map(Under::Body);
    let under_compounds = [&under_compounds[..], &[Under::Ground(&floor), meshes[1]]].concat();
    let rows = [
        ("contacts/convex", (0..convex.len()).flat_map(on_later).collect()),
        ("contacts/floor", each_on(&convex, &[Under::Ground(&floor)])),
        ("contacts/compound", each_on(&compounds, &under_compounds)),
        ("contacts/mesh", each_on(&convex, &meshes)),
        (
            "contacts/height_field",
            each_on(&convex, &[&plain_field, &hill_field].map(Under::Ground)),
        ),
    ];
    let results = rows.map(|(name, pairs)| row(report, name, &pairs));
    let all = results.iter().flatten();
    if let Some(&(worst, _)) = all.min_by(|a, b| a.0.ratio.total_cmp(&b.0.ratio)) {
        report.row(
            "contacts/mean",
            geometric_mean(&results.each_ref().map(|row| geometric_mean(row))),
        );
        report.row("contacts/worst", (worst, 0.0));
    }
}
