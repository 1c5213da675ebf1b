//! `clone_from` makes any scene the same as any other.

use std::cell::Cell;

use graze3d::{Layers, ResponseTable, Scene};

use crate::Outcome;
use crate::model::seeds;
use crate::random::Random;
use crate::support::{ball, fail, survive};
use crate::world::World;

/// All that a program can see of a scene, and what it then does, its caches included.
fn observe(scene: &Scene<u32>) -> String {
    let mut scene = scene.clone();
    let objects = scene.iter().map(|(id, object, data)| {
        let labels =
            (object.layers(), object.collides_with(), object.classes().collect::<Vec<_>>());
        let place = (object.matrix(), object.orientation(), object.margin(), object.aabb());
        format!("{id:?} {place:?} {labels:?} {data} {:?}\n", scene.space(id))
    });
    let objects: String = objects.collect();
    let (events, work) = (scene.events().collect::<Vec<_>>(), scene.statistics());
    let next = (scene.insert(ball(0.0).build().unwrap(), 0), scene.new_space());
    format!("{objects} {events:?} {work:?} {next:?} {:?}", scene.collisions().collect::<Vec<_>>())
}

#[test]
fn snapshots_taken_and_restored_in_any_order_are_exact() -> Outcome {
    let class = ResponseTable::<u32>::with_key(9).new_class();
    for seed in seeds(6) {
        let (world, mut random) =
            (World::new(seed, [5, 40, 150][seed as usize % 3])?, Random(seed));
        let mut worlds = [world.clone(), world.clone(), world, World::new(seed + 50, 30)?];
        for _ in 0..120 {
            let Ok([own, other]) = worlds.get_disjoint_mut([random.below(4), random.below(4)])
            else {
                continue;
            };
            own.random = Random(random.bits());
            (0..random.below(4)).try_for_each(|_| own.edit())?;
            let chosen = own.some_object();
            match random.below(8) {
                0 => drop(own.scene.events()),
                1 => own.drift(0.02)?,
                2 => *own.scene.data_mut(chosen).unwrap() += 1000,
                3 | 4 => own.scene.update_all(|id, object, _| {
                    // Neither of these moves the object.
                    if id == chosen && object.class(class.table()).is_none() {
                        object.set_class(class);
                    } else if id == chosen {
                        object.clear_class(class.table());
                        object.set_orientation(<[f32; 4]>::from(-object.orientation().coords))?;
                    }
                    Ok(())
                })?,
                #[cfg(feature = "parallel")]
                5 => own.scene.par_update_all(|id, object, _| {
                    object.set_position(object.position() * if id == chosen { 1.001 } else { 1.0 })
                })?,
                _ => {}
            }
            if random.below(2) == 0 {
                own.restore(other);
                assert_eq!(observe(&own.scene), observe(&other.scene));
                if own.scene.len() < 60 {
                    own.check_spaces();
                    own.check_pairs()?;
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_placement_with_the_same_matrix_is_rolled_back() -> Outcome {
    let mut scene = Scene::new();
    let id = scene.insert(ball(0.0).build()?, ());
    let saved = scene.clone();
    scene.update(id, |object| object.set_orientation([0.0, 0.0, 0.0, -1.0]))?;
    scene.clone_from(&saved);
    assert_eq!(scene.get(id).unwrap().orientation().w, 1.0);
    Ok(())
}

#[test]
fn data_that_changes_behind_a_shared_reference_is_rolled_back() -> Outcome {
    let mut scene = Scene::new();
    let id = scene.insert(ball(0.0).layers(Layers::FIRST).build()?, Cell::new(1));
    let saved = scene.clone();
    scene.data(id).unwrap().set(2);
    scene.clone_from(&saved);
    assert_eq!(scene.data(id), Some(&Cell::new(1)));
    Ok(())
}

#[test]
fn data_whose_clone_panics_leaves_an_empty_scene() -> Outcome {
    struct Fragile;
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            fail()
        }
    }
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    (0..3).for_each(|_| _ = scene.insert(ball(0.0).build().unwrap(), Fragile));
    other.insert(ball(0.0).build()?, Fragile);
    assert!(survive(|| scene.clone_from(&other)).is_none());
    assert_eq!((scene.len(), scene.iter().count(), scene.collisions().len()), (0, 0, 0));
    Ok(())
}
