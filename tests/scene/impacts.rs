//! Impacts are the objects' own sweeps over all pairs, in order of time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use graze3d::shape::{Cuboid, Sphere};
use graze3d::{Error, Motion, Object, ObjectId, ResponseTable, Scene, SweepHit};

use crate::Outcome;
use crate::model::seeds;
use crate::random::Random;
use crate::support::ball;
use crate::world::World;

type Motions = BTreeMap<ObjectId, Motion>;

impl World {
    /// Motions for about one object in `among`: none, slow or fast, and some with a rotation.
    fn some_motions(&mut self, among: usize) -> Outcome<Motions> {
        let (random, mut motions) = (&mut self.random, Motions::new());
        for &id in self.homes.keys() {
            let speed = [0.0, 0.02, 0.3, 1.0, 5.0, 40.0][random.below(6)];
            let angle = [0.0, 0.0, 0.0, 0.0, 0.05, 1.5][random.below(6)];
            let motion = Motion::linear(random.direction() * speed)?
                .with_rotation(random.direction(), angle)?;
            motions.extend((random.below(among) == 0).then_some((id, motion)));
        }
        Ok(motions)
    }

    fn sweep(&self, motions: &Motions, first: ObjectId, second: ObjectId) -> Option<SweepHit> {
        let [own, other] = [first, second].map(|id| motions.get(&id).copied().unwrap_or_default());
        self.object(first).with_accuracy(self.scene.accuracy()).sweep_both(
            &own,
            self.object(second),
            &other,
        )
    }

    /// Returns how many impacts there are after the start.
    pub fn check_impacts(&mut self, among: usize) -> Outcome<usize> {
        let (motions, mut expected) = (self.some_motions(among)?, Vec::new());
        for &own in motions.keys() {
            for &other in
                self.homes.keys().filter(|&&other| own < other || !motions.contains_key(&other))
            {
                let (first, second) = (own.min(other), own.max(other));
                if self.may_pair(first, second) {
                    expected.extend(
                        self.sweep(&motions, first, second).map(|hit| (first, second, hit)),
                    );
                }
            }
        }
        expected.sort_by(|a, b| (a.2.t, a.0, a.1).partial_cmp(&(b.2.t, b.0, b.1)).unwrap());
        let matrices =
            |scene: &Scene<u32>| scene.iter().map(|(_, it, _)| it.matrix()).collect::<Vec<_>>();
        let before = matrices(&self.scene);
        let found: Vec<_> = self
            .scene
            .impacts(motions.into_iter().rev())?
            .map(|it| (it.first, it.second, it.hit))
            .collect();
        for impact @ (first, second, _) in &expected {
            assert!(
                found.contains(impact),
                "{impact:?}: {:?}, {:?}",
                self.object(*first),
                self.object(*second)
            );
        }
        assert_eq!((found, matrices(&self.scene)), (expected.clone(), before));
        Ok(expected.iter().filter(|impact| impact.2.t > 0.0).count())
    }
}

#[test]
fn impacts_match_brute_force_under_every_edit() -> Outcome {
    let mut later = 0;
    for seed in seeds(10) {
        let mut world = World::new(seed, [4, 14, 24][seed as usize % 3])?;
        for round in 0..25 {
            (0..6).try_for_each(|_| world.edit())?;
            later += world.check_impacts([1, 2, 6][round % 3])?;
            if round % 2 == 0 {
                world.check_pairs()?;
            }
        }
    }
    assert!(later > 1000, "{later}");
    Ok(())
}

#[test]
fn a_few_motions_in_a_large_scene_match_brute_force_and_cost_little() -> Outcome {
    let mut world = World::new(2, 900)?;
    world.scene.collisions().count();
    for _ in 0..12 {
        world.edit()?;
        world.scene.collisions().count();
        world.check_impacts(300)?;
        assert!(world.scene.statistics().narrow_tests < 500, "{:?}", world.scene.statistics());
    }
    Ok(())
}

#[test]
fn bullets_are_swept_only_against_what_they_pass() -> Outcome {
    let (mut scene, mut random, mut motions) = (Scene::new(), Random(1), Vec::new());
    for index in 0..2200 {
        let (radius, speed) = if index < 2000 { (0.5, 0.03) } else { (0.01, 5.0) };
        let id = scene.insert(
            Object::builder(Sphere::new(radius)?).position(random.in_cube(13.0)).build()?,
            (),
        );
        motions.push((id, Motion::linear(random.direction() * speed)?));
    }
    let impacts = scene.impacts(motions)?.len();
    let work = scene.statistics();
    assert!(
        impacts > 300 && work.narrow_tests < impacts * 3 / 2 && work.box_tests < 2200 * 150,
        "{impacts}: {work:?}"
    );
    Ok(())
}

#[test]
fn a_fleet_that_moves_as_one_costs_what_it_meets() -> Outcome {
    let (mut scene, mut motions) = (Scene::new(), Vec::new());
    for index in 0..1000_u16 {
        let place = [index % 10, index / 10 % 10, index / 100].map(|at| 4.0 * f32::from(at));
        let ship = scene.insert(Object::builder(Sphere::new(0.5)?).position(place).build()?, ());
        // The first closes its gap of 3 to the second at 6 a step.
        let x = if index == 0 { 106.0 } else { 100.0 };
        motions.push((ship, Motion::linear([x, 110.0, 130.0])?));
    }
    let impacts: Vec<_> = scene.impacts(motions.clone())?.map(|it| (it.second, it.hit.t)).collect();
    assert_eq!(impacts, [(motions[1].0, 0.5)]);
    assert!(scene.statistics().box_tests < 1000 * 150, "{:?}", scene.statistics());
    Ok(())
}

#[test]
fn impact_responses_run_in_order_of_time_with_the_older_class_first() -> Outcome {
    let mut table = ResponseTable::<(), Vec<(ObjectId, f32, f32)>>::new();
    let [wall, shot, ghost] = [(); 3].map(|()| table.new_class());
    table.for_all().simple(|_, _| -> () { unreachable!("nothing touches, and it is no impact") });
    table.for_pair(shot, wall)?.impact(|seen, pair, hit| {
        seen.push((pair.first.id, hit.t, hit.normal.x));
        if seen.len() == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let mut scene = Scene::new();
    let bullet = scene.insert(ball(0.0).class(shot).build()?, ());
    let mut pane = |x: f32, class| -> Outcome<ObjectId> {
        let pane = Object::builder(Cuboid::new([0.0, 9.0, 9.0])?).position([x, 0.0, 0.0]);
        Ok(scene.insert(pane.class(class).build()?, ()))
    };
    let [far, _, near, middle] =
        [pane(13.0, wall)?, pane(3.0, ghost)?, pane(5.0, wall)?, pane(9.0, wall)?];
    let (motions, mut seen) = ([(bullet, Motion::linear([16.0, 0.0, 0.0])?)], Vec::new());

    assert_eq!(scene.test_motions(motions, &mut table, &mut seen)?, 3);
    assert_eq!(scene.statistics().narrow_tests, 3, "the ghost has no response");
    for (seen, (id, t)) in seen.iter().zip([(near, 0.25), (middle, 0.5), (far, 0.75)]) {
        // The normal is the way to move the wall out.
        assert!(seen.0 == id && (seen.1 - t).abs() < 1e-3 && seen.2 > 0.999, "{seen:?}");
    }
    assert_eq!((scene.test_motions(motions, &mut table, &mut seen)?, seen.len()), (2, 5));
    assert_eq!((scene.test(&mut table, &mut seen), seen.len()), (0, 5));
    Ok(())
}

#[test]
fn a_plain_test_runs_no_impact_response() -> Outcome {
    let (mut table, mut scene) = (ResponseTable::<(), u32>::new(), Scene::new());
    let class = table.new_class();
    table.for_all().impact(|count, _, _| *count += 1);
    let [id, _] = [0.0, 1.0].map(|x| scene.insert(ball(x).class(class).build().unwrap(), ()));
    let mut count = 0;
    assert_eq!(
        (scene.test(&mut table, &mut count), count, scene.statistics().narrow_tests),
        (0, 0, 0)
    );
    assert_eq!(
        (scene.test_motions([(id, Motion::default())], &mut table, &mut count)?, count),
        (1, 1)
    );
    Ok(())
}

#[test]
fn a_stale_or_repeated_id_is_refused() -> Outcome {
    let (mut scene, still) = (Scene::new(), Motion::default());
    let [first, second, gone] = [0.0, 1.0, 2.0].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    scene.remove(gone);
    let stale = scene.impacts([(first, still), (gone, still)]);
    assert!(matches!(stale, Err(Error::UnknownHandle { .. })));
    let repeated = scene.impacts([(first, still), (second, still), (first, still)]).unwrap_err();
    assert_eq!(repeated.to_string(), format!("{first:?} is given more than once"));
    assert_eq!((scene.impacts([])?.len(), scene.impacts([(first, still)])?.len()), (0, 1));
    Ok(())
}
