//! The rows that use whole scenes: `frame/`, `ray/scene`, `own/threads` and `own/growth`.

use crate::crowd::{Crowd, OwnScene, Tally};
use crate::peer_scene::{Narrow, PeerScene, Route};
use crate::report::{Report, Timing, close, counting, duration, median, race, timed, timed_ours};
use crate::shapes::{pose, ray};

/// Frames before the timing starts, so that both sides' caches are in their steady state.
const WARM_UP: usize = 30;

fn peer_scene(crowd: &Crowd, route: Route) -> PeerScene {
    let objects = crowd.bodies.iter().map(|body| {
        (crowd.twins[body.shape].theirs.clone(), pose(body.position, body.orientation))
    });
    let mut scene = PeerScene::new(route, objects);
    scene.test(|_| ());
    scene
}

fn peer_frame(scene: &mut PeerScene, crowd: &Crowd) -> Tally {
    for (index, body) in crowd.bodies.iter().enumerate().step_by(crowd.stride) {
        scene.place(index, pose(body.position, body.orientation));
    }
    let mut tally = Tally::default();
    scene.test(|depth| tally.add(depth));
    tally
}

/// Tries parry's routes side by side on this workload, at no more than 10,000 objects.
fn fastest_route(report: &Report, with_depth: bool, stride: usize) -> Route {
    let narrows: &[Narrow] =
        if with_depth { &[Narrow::Contact, Narrow::Manifolds] } else { &[Narrow::Intersects] };
    let settings = [(0.05, 8), (0.12, 1), (0.12, 8), (0.25, 8)];
    let routes: Vec<_> = narrows
        .iter()
        .flat_map(|&narrow| {
            settings.map(|(margin, optimise_every)| Route { narrow, margin, optimise_every })
        })
        .collect();
    if counting() {
        return routes[0];
    }
    let mut crowd = Crowd::new(10_000, 8.0, stride, &mut report.random());
    let mut trials: Vec<_> =
        routes.into_iter().map(|route| (route, peer_scene(&crowd, route), Vec::new())).collect();
    for _ in 0..WARM_UP {
        crowd.step();
        trials
            .iter_mut()
            .for_each(|(_, scene, times)| times.push(timed(|| peer_frame(scene, &crowd)).0));
    }
    let results: Vec<_> =
        trials.into_iter().map(|(route, _, times)| (route, median(times))).collect();
    results
        .iter()
        .filter(|_| report.detail)
        .for_each(|(route, time)| eprintln!("  {route:?} {}", duration(*time)));
    results.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a route").0
}

/// Runs two sides in turn on the same frames.
fn race_frames(
    crowd: &mut Crowd,
    frames: usize,
    mut ours: impl FnMut(&Crowd) -> Tally,
    mut theirs: impl FnMut(&Crowd) -> Tally,
) -> (Timing, f64) {
    if counting() {
        let frame = |_| {
            crowd.step();
            [timed_ours(|| ours(crowd)).0; 2]
        };
        return (Timing::of(&(0..6).map(frame).collect::<Vec<_>>()), 0.0);
    }
    let (mut rounds, mut disagreement) = (Vec::new(), 0f64);
    for _ in 0..WARM_UP + frames {
        crowd.step();
        let (own, other) = (timed(|| ours(crowd)), timed(|| theirs(crowd)));
        rounds.push([own.0, other.0]);
        disagreement = disagreement.max(own.1.difference(&other.1));
    }
    (Timing::of(&rounds[WARM_UP..]), disagreement)
}

pub fn run(report: &mut Report) {
    let rows = [
        ("frame/simple", 10_000, false, 1),
        ("frame/depth", 10_000, true, 1),
        ("frame/quiet", 10_000, true, 10),
        ("frame/large", 100_000, false, 1),
    ];
    for (name, count, with_depth, stride) in rows {
        if report.wants(name) {
            let mut crowd = Crowd::new(count, 8.0, stride, &mut report.random());
            let (mut ours, mut theirs) = (
                OwnScene::new(&crowd, with_depth),
                peer_scene(&crowd, fastest_route(report, with_depth, stride)),
            );
            let frames = if count > 10_000 { 31 } else { 151 };
            report.row(
                name,
                race_frames(
                    &mut crowd,
                    frames,
                    |crowd| ours.frame(crowd),
                    |crowd| peer_frame(&mut theirs, crowd),
                ),
            );
        }
    }
    if report.wants("ray/scene") {
        rays(report);
    }
    if report.wants("own/threads") && !counting() {
        threads(report);
    }
    if report.wants("own/growth") && !counting() {
        growth(report);
    }
}

/// Both scenes have been moving, so their boxes are as fat as in a game.
fn rays(report: &mut Report) {
    let mut random = report.random();
    let mut crowd = Crowd::new(10_000, 8.0, 1, &mut random);
    let (mut ours, mut theirs) = (
        OwnScene::new(&crowd, false),
        peer_scene(&crowd, Route { narrow: Narrow::Intersects, margin: 0.05, optimise_every: 1 }),
    );
    for _ in 0..if counting() { 2 } else { WARM_UP } {
        crowd.step();
        ours.frame(&crowd);
        peer_frame(&mut theirs, &crowd);
    }
    let rays: Vec<_> =
        (0..105_000).map(|_| ray(random.in_cube(crowd.half), random.direction())).collect();
    let result = race(
        &rays,
        21,
        |(ray, _)| ours.scene.cast_ray(ray),
        |(_, ray)| theirs.cast_ray(ray, f32::MAX),
        |ours, theirs| {
            close(ours.map(|(_, hit)| hit.t), theirs.map(|(_, hit)| hit.time_of_impact), 1.0)
        },
    );
    report.row("ray/scene", result);
}

/// Two threads stand where we do, and one where parry does.
fn threads(report: &mut Report) {
    let mut crowd = Crowd::new(100_000, 8.0, 1, &mut report.random());
    let (mut shared, mut alone) = (OwnScene::new(&crowd, true), OwnScene::new(&crowd, true));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
    report.row(
        "own/threads",
        race_frames(
            &mut crowd,
            41,
            |crowd| pool.install(|| shared.par_frame(crowd)),
            |crowd| alone.frame(crowd),
        ),
    );
}

/// The time an object: at 100,000 where ours stands, and at 10,000 where parry's does.
fn growth(report: &mut Report) {
    let mut sides = [100_000, 10_000].map(|count| {
        let crowd = Crowd::new(count, 8.0, 1, &mut report.random());
        (OwnScene::new(&crowd, false), crowd)
    });
    // A few frames in a row, so that neither size is timed just after the other has emptied the cache.
    let time_each = |(scene, crowd): &mut (OwnScene, Crowd)| {
        let frame = |_| {
            crowd.step();
            timed(|| scene.frame(crowd)).0 / crowd.bodies.len() as f64
        };
        median((0..5).map(frame).collect())
    };
    let rounds: Vec<_> = (0..17).map(|_| sides.each_mut().map(time_each)).collect();
    report.row("own/growth", (Timing::of(&rounds[WARM_UP / 5..]), 0.0));
}
