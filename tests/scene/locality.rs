//! In a large scene, a call costs what it touches, and still gives the right answer.

use std::collections::BTreeSet;

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, HeightField, Sphere};
use graze3d::{Error, EventKind, Layers, Object, ObjectId, ResponseTable, Scene};

use crate::Outcome;
use crate::brute_force::{Pairs, assert_same};
use crate::random::Random;
use crate::support::{BLUE, ball, slide};
use crate::world::World;

/// What a scene with no past finds among the same objects. The model tests hold that to brute force.
fn found_afresh<T: Clone>(scene: &Scene<T>) -> Pairs {
    let mut fresh = scene.clone();
    fresh.set_accuracy(scene.accuracy());
    fresh.collisions().collect()
}

/// Balls that each touch several others.
fn crowd(count: usize) -> Outcome<(Scene, Vec<ObjectId>)> {
    let (mut scene, mut random, half) = (Scene::new(), Random(3), (count as f32).cbrt());
    let ids =
        (0..count).map(|_| Ok(scene.insert(ball(0.0).position(random.in_cube(half)).build()?, ())));
    let ids = ids.collect::<Outcome<_>>()?;
    Ok((scene, ids))
}

#[test]
fn a_few_edits_at_a_time_give_the_right_pairs_and_events() -> Outcome {
    let (mut world, mut open) = (World::new(11, 700)?, BTreeSet::new());
    let (mut table, mut begun) = (ResponseTable::<u32, BTreeSet<_>>::new(), BTreeSet::new());
    let class = table.new_class();
    table.for_all().begin(|begun, pair| assert!(begun.insert((pair.first.id, pair.second.id))));
    table.for_all().end(|begun, pair| assert!(begun.remove(&(pair.first.id, pair.second.id))));
    for round in 0..400 {
        (0..1 + round % 3).try_for_each(|_| world.edit())?;
        let id = world.some_object();
        world.scene.update(id, |object| {
            if round % 4 == 0 {
                object.clear_class(class.table())
            } else {
                object.set_class(class)
            }
            Ok(())
        })?;
        for event in world.scene.events() {
            let pair = (event.first, event.second);
            assert!(if event.kind == EventKind::Begin {
                open.insert(pair)
            } else {
                open.remove(&pair)
            });
        }
        world.scene.test(&mut table, &mut begun);
        let has_class = |id| world.object(id).class(class.table()).is_some();
        assert!(open.iter().filter(|&&(a, b)| has_class(a) && has_class(b)).eq(&begun));
        if round % 20 == 0 {
            let touching = found_afresh(&world.scene);
            assert_same(open.iter().copied(), &touching);
            (0..8).try_for_each(|_| world.check_pairs_against(&touching))?;
        }
    }
    Ok(())
}

#[test]
fn asking_about_a_part_of_a_scene_tests_only_that_part() -> Outcome {
    let (mut scene, ids) = crowd(3000)?;
    let (root, space) = (scene.root_space(), scene.new_space());
    for &id in &ids[..8] {
        scene.set_space(id, space)?;
        scene.update(id, |object| {
            object.set_layers(BLUE);
            object.set_position(object.position() / 20.0)
        })?;
    }
    scene.candidate_pairs().count();
    type Ask<'a> = &'a dyn Fn(&mut Scene) -> Outcome<usize>;
    let asks: [Ask<'_>; 4] = [
        &|scene| Ok(scene.collisions_of(ids[0], root)?.len()),
        &|scene| Ok(scene.collisions_in_space(space)?.len()),
        &|scene| Ok(scene.collisions_between(root, space)?.len()),
        &|scene| Ok(scene.collisions_in_layers(BLUE).len()),
    ];
    for ask in asks {
        let mut scene = scene.clone();
        slide(&mut scene, ids[1], 0.1);
        let (found, work) = (ask(&mut scene)?, scene.statistics());
        assert!(found > 3 && work.narrow_tests < 150 && work.box_tests < 4000, "{found}: {work:?}");
    }
    Ok(())
}

#[test]
fn a_height_edit_tests_only_the_pairs_near_it() -> Outcome {
    let (mut scene, mut random) = (Scene::new(), Random(5));
    let field = HeightField::new([41; 2], [40.0; 2], [0.0; 41 * 41])?;
    let land = scene.insert(Object::builder(field.clone()).margin(0.05).build()?, ());
    let tilted =
        Object::builder(field).position([60.0, 0.0, 0.0]).orientation([0.02, 0.3, 0.0, 1.0]);
    let tilted = tilted.scale([1.0, -0.5, 1.1]).build()?;
    for place in 0..400 {
        let at = [
            (place % 20) as f32 * 2.0 - 19.0,
            random.between(-1.0, 1.0),
            (place / 20) as f32 * 2.0 - 19.0,
        ];
        for at in [at.into(), tilted.to_world(at)?] {
            scene.insert(Object::builder(Cuboid::new([1.0; 3])?).position(at).build()?, ());
        }
    }
    scene.insert(tilted, ());
    let (mut before, mut changes, mut tests) = (scene.collisions().len(), 0, 0);
    for round in 0..120 {
        let (cell, height) = ([random.below(40), random.below(40)], random.between(-2.0, 2.0));
        let _rollback = (round % 2 == 0).then(|| scene.clone());
        scene.edit_heights(land, |field| match round % 4 {
            0 => field.cut_hole(cell),
            _ => field.set_height(cell, height * round as f32 / 60.0),
        })?;
        let found: Pairs = scene.collisions().collect();
        tests += scene.statistics().narrow_tests;
        assert_same(found.iter().copied(), &found_afresh(&scene));
        changes += usize::from(std::mem::replace(&mut before, found.len()) != found.len());
    }
    assert!(changes > 20 && tests < 120 * 12, "{changes} changes, {tests} tests");
    let other = HeightField::new([41; 2], [40.0; 2], [9.0; 41 * 41])?;
    scene.edit_heights(land, |field| Ok(std::mem::replace(field, other)))?;
    assert_eq!(scene.collisions().len(), 0, "a field from elsewhere may differ anywhere");
    Ok(())
}

#[test]
fn objects_that_set_off_together_do_not_outgrow_their_boxes_together() -> Outcome {
    let (mut scene, _) = crowd(1500)?;
    let mut work = Vec::new();
    for _ in 0..80 {
        scene.update_all(|_, object, ()| {
            object.set_position(object.position() + Vector3::x() * 0.05)
        })?;
        scene.candidate_pairs().count();
        work.push(scene.statistics().box_tests);
    }
    // In the first frame, all leave the tight boxes that they were inserted with.
    work.remove(0);
    work.sort_unstable();
    assert!(work[78] < work[39] * 3 / 2, "{work:?}");
    Ok(())
}

#[test]
fn a_shift_of_the_origin_keeps_ids_events_and_caches() -> Outcome {
    let (mut scene, ids) = crowd(1000)?;
    let far = Vector3::new(1024.0, 0.0, -512.0);
    scene.update_all(|_, object, ()| object.set_position(object.position() + far))?;
    assert!(scene.events().len() > 1000);
    let before = scene.get(ids[7]).unwrap().position();
    scene.shift_origin(far)?;
    assert_eq!(scene.get(ids[7]).unwrap().position(), before - far);
    assert_eq!(scene.events().len(), 0);
    assert_eq!((scene.statistics().box_tests, scene.statistics().narrow_tests), (0, 0));

    // Out here positions are rounded to a sixteenth, which makes and breaks some pairs.
    scene.shift_origin([7e5, -6e5, 0.3])?;
    assert!(scene.events().len() > 0);
    assert_same(scene.collisions(), &found_afresh(&scene));
    Ok(())
}

#[test]
fn a_shift_past_the_limits_changes_nothing() -> Outcome {
    let mut scene = Scene::new();
    let [near, far] = [0.0, 9e9].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    for offset in [-2e9, 2e10, f32::NAN] {
        assert!(matches!(scene.shift_origin([offset, 0.0, 0.0]), Err(Error::OutOfRange { .. })));
        assert_eq!(scene.get(near).unwrap().position().x, 0.0);
    }
    scene.remove(far);
    scene.shift_origin([-2e9, 0.0, 0.0])
}

#[test]
fn an_ignored_pair_ends_and_goes_with_either_object() -> Outcome {
    let mut scene = Scene::new();
    let [a, b] = [0.0, 1.0].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    let kinds = |scene: &mut Scene| scene.events().map(|event| event.kind).collect::<Vec<_>>();
    assert_eq!(kinds(&mut scene), [EventKind::Begin]);
    assert_eq!(
        [scene.ignore_pair(b, a)?, scene.ignore_pair(a, b)?, scene.ignore_pair(a, a)?],
        [true, false, false]
    );
    assert_eq!((kinds(&mut scene), scene.is_pair_ignored(a, b)), (vec![EventKind::End], true));
    assert_eq!(
        scene.query().layers(Layers::ALL).overlapping(&Object::new(Sphere::new(1.0)?)).len(),
        2
    );
    assert_eq!([scene.unignore_pair(a, b)?, scene.unignore_pair(a, b)?], [true, false]);
    assert_eq!(kinds(&mut scene), [EventKind::Begin]);

    scene.ignore_pair(a, b)?;
    #[cfg(feature = "serde")]
    {
        let mut loaded: Scene =
            serde_json::from_str(&serde_json::to_string(&scene).unwrap()).unwrap();
        assert_eq!(
            (loaded.is_pair_ignored(b, a), kinds(&mut loaded)),
            (true, vec![EventKind::End])
        );
    }
    scene.remove(b);
    let heir = scene.insert(ball(1.0).build()?, ());
    assert!(
        !scene.is_pair_ignored(a, b)
            && !scene.is_pair_ignored(a, heir)
            && scene.ignore_pair(a, b).is_err()
    );
    assert_same(scene.collisions(), &vec![(a, heir)]);
    Ok(())
}
