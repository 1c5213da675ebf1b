//! Scenes under random edits agree with brute force.

use graze3d::shape::{Cuboid, Sphere};
use graze3d::{Accuracy, Object, Ray, Scene};

use crate::Outcome;
use crate::brute_force::{Pairs, assert_same};
use crate::support::ball;
use crate::world::World;

/// Set `GRAZE3D_SEEDS` to run that many times as many.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("GRAZE3D_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

#[test]
fn pairs_match_brute_force_under_every_edit() -> Outcome {
    let mut touching = 0;
    for seed in seeds(24) {
        let mut world = World::new(seed, [3, 12, 40][seed as usize % 3])?;
        for _ in 0..150 {
            (0..world.random.below(6)).try_for_each(|_| world.edit())?;
            if world.random.below(3) == 0 {
                world.drift(0.03)?;
            }
            world.check_spaces();
            touching += world.check_pairs()?;
        }
    }
    assert!(touching > 20_000, "{touching}");
    Ok(())
}

#[test]
fn queries_match_brute_force_under_every_edit() -> Outcome {
    for seed in seeds(12) {
        let mut world = World::new(seed, [3, 12, 40][seed as usize % 3])?;
        for _ in 0..60 {
            (0..8).try_for_each(|_| world.edit())?;
            world.drift(0.03)?;
            world.check_queries()?;
        }
    }
    Ok(())
}

#[test]
fn pairs_that_sit_out_tiny_moves_are_caught_on_the_right_frame() -> Outcome {
    for seed in seeds(6) {
        let mut world = World::new(seed, 24)?;
        (0..40).try_for_each(|_| world.edit())?;
        let (mut tests, mut cached) = (0, 0);
        for frame in 0..600 {
            world.drift(if frame < 400 { 2e-3 } else { -1e-4 })?;
            world.check_pairs()?;
            tests += world.scene.statistics().narrow_tests;
            cached += world.scene.statistics().cached_pairs;
        }
        assert!(tests < cached, "no pair sat a frame out");
    }
    Ok(())
}

#[test]
fn slow_growth_is_caught_on_the_right_frame_at_any_tolerance() -> Outcome {
    for (tolerance, axes) in [f32::EPSILON, 0.1, 1.0].into_iter().flat_map(|t| [(t, 1), (t, 3)]) {
        let accuracy = Accuracy::default().with_tolerance(tolerance)?;
        let mut scene = Scene::new();
        scene.set_accuracy(accuracy);
        let wall = Object::builder(Cuboid::new([9.0; 3])?).position([6.0, 0.0, 0.0]).build()?;
        scene.insert(wall.clone(), ());
        let id = scene.insert(Object::new(Sphere::new(1.0)?), ());
        for step in 1..400 {
            let scale = [0, 1, 2].map(|axis| if axis < axes { step as f32 * 0.0041 } else { 2.0 });
            scene.update(id, |object| object.set_scale(scale))?;
            let touches = wall.with_accuracy(accuracy).intersects(scene.get(id).unwrap());
            assert_eq!(scene.collisions().len(), usize::from(touches), "{tolerance}, {scale:?}");
        }
    }
    Ok(())
}

#[test]
fn a_large_scene_stays_right_as_it_grows_scatters_and_shrinks() -> Outcome {
    let mut world = World::new(7, 900)?;
    for round in 0..16 {
        match round % 4 {
            0 => (0..400).try_for_each(|_| world.edit())?,
            1 => (0..6).try_for_each(|_| world.drift(0.4))?,
            2 => {
                let World { scene, random, half, .. } = &mut world;
                scene.update_all(|_, object, _| object.set_position(random.in_cube(*half)))?;
            }
            _ => (0..170).for_each(|_| world.remove()),
        }
        let touching = world.touching();
        assert_same(world.scene.collisions(), &touching);
        world.check_queries()?;
    }
    Ok(())
}

#[test]
fn grouping_alone_changes_no_result() -> Outcome {
    let mut grouped = World::new(3, 80)?;
    let mut flat = grouped.clone();
    for _ in 0..150 {
        (0..4).try_for_each(|_| grouped.regroup())?;
        grouped.drift(0.02)?;
        flat.drift(0.02)?;
        assert_same(grouped.scene.collisions(), &flat.scene.collisions().collect());
        assert_same(grouped.scene.candidate_pairs(), &flat.scene.candidate_pairs().collect());
        assert!(grouped.scene.events().eq(flat.scene.events()));
        let (ray, probe) =
            (Ray::between(flat.some_point(), flat.some_point())?, flat.new_object()?);
        assert_eq!(grouped.scene.cast_ray(&ray), flat.scene.cast_ray(&ray));
        let nearest = |world: &World| world.scene.query().nearest(&probe).map(|(id, _)| id);
        assert_eq!(nearest(&grouped), nearest(&flat));
    }
    assert!(grouped.scene.spaces().len() > 4);
    Ok(())
}

#[test]
fn objects_swapped_between_a_scene_and_its_clone_are_noticed() -> Outcome {
    let mut scene = Scene::new();
    let ids = [0.0, 2.5].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    assert_eq!(scene.collisions().len(), 0);
    let mut clone = scene.clone();
    clone.update(ids[0], |object| object.set_margin(1.0))?;
    scene.update(ids[0], |_| Ok(()))?;
    assert_eq!(clone.collisions().len(), 1);
    scene.update(ids[0], |own| {
        clone.update(ids[0], |other| {
            std::mem::swap(own, other);
            Ok(())
        })
    })?;
    assert_eq!((scene.collisions().len(), clone.collisions().len()), (1, 0));
    Ok(())
}

#[test]
fn stale_and_foreign_handles_are_refused() -> Outcome {
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    let (stale, foreign) =
        (scene.insert(ball(0.0).build()?, 0), other.insert(ball(0.0).build()?, 0));
    let (stale_space, foreign_space) = (scene.new_space(), other.new_space());
    assert!(!scene.contains(foreign) && scene.self_collision(foreign_space).is_none());
    scene.remove(stale);
    scene.remove_space(stale_space)?;
    let (live, space) = (scene.insert(ball(0.0).build()?, 1), scene.new_space());
    let partner = scene.insert(ball(1.0).build()?, 2);
    for id in [stale, foreign] {
        assert!(id != live && !scene.contains(id) && scene.get(id).is_none());
        assert!(scene.data(id).is_none() && scene.data_mut(id).is_none());
        assert!(scene.space(id).is_none() && scene.remove(id).is_none());
        let error = scene.update(id, |_| -> Outcome { unreachable!() }).unwrap_err();
        assert!(error.to_string().contains(&format!("{id:?}")));
        assert_eq!(scene.update_many([(id, ())], |_, ()| unreachable!()), Err(error.clone()));
        assert_eq!(scene.deform(id, [[0.0; 3]]), Err(error.clone()));
        assert_eq!(scene.edit_heights(id, |_| Ok(())), Err(error.clone()));
        assert_eq!(scene.set_space(id, space), Err(error));
        assert!(scene.collisions_of(id, space).is_err());
        assert_eq!(scene.query().ignoring(id).containing_point([0.5, 0.0, 0.0])?.len(), 2);
    }
    for bad in [stale_space, foreign_space, other.root_space()] {
        assert!(scene.parent_space(bad).is_none() && scene.self_collision(bad).is_none());
        assert!(scene.set_space(live, bad).is_err() && scene.remove_space(bad).is_err());
        assert!(scene.set_parent_space(bad, space).is_err() && scene.space_aabb(bad).is_err());
        assert!(scene.set_parent_space(space, bad).is_err());
        assert!(scene.set_self_collision(bad, false).is_err());
        assert!(scene.collisions_in_space(bad).is_err() && scene.collisions_of(live, bad).is_err());
        assert!(scene.collisions_between(space, bad).is_err());
    }
    assert_eq!(scene.collisions().collect::<Pairs>(), [(live, partner)]);
    assert_eq!(scene.clone().data(live), Some(&1));
    Ok(())
}

#[test]
fn a_list_outlives_edits_and_later_lists() -> Outcome {
    let mut scene = Scene::new();
    let [a, b, c] = [0.0, 1.5, 3.0].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    let before = scene.collisions();
    scene.remove(a);
    assert_eq!(scene.collisions().collect::<Pairs>(), [(b, c)]);
    assert_eq!(before.collect::<Pairs>(), [(a, b), (b, c)]);
    Ok(())
}
