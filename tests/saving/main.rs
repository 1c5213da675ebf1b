//! Saving and loading, in a format that describes itself and in one that does not.

#![cfg(feature = "serde")]

mod character;
mod formats;
#[path = "../../examples/support/random.rs"]
#[expect(dead_code, reason = "the examples use the rest")]
mod random;
mod refusals;
mod version_2;
mod voxels;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;

use graze3d::shape::{
    Compound, Cone, Cuboid, HalfSpace, HeightField, Hull, Mesh, Minkowski, Polytope, Sphere,
};
use graze3d::{EventKind, Geometry, Layers, Object, ObjectId, ResponseTable, Scene, Shape};
use random::Random;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use world::{PYRAMID, World};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const JSON_FILE: &str = include_str!("v1.json");
const POSTCARD_FILE: &[u8] = include_bytes!("v1.postcard");

/// Through text, through a tree that sorts its keys, and through bytes.
fn copies<T: Serialize + DeserializeOwned>(value: &T) -> Outcome<[T; 3]> {
    Ok([
        serde_json::from_str(&serde_json::to_string(value)?)?,
        serde_json::from_value(serde_json::to_value(value)?)?,
        postcard::from_bytes(&postcard::to_allocvec(value)?)?,
    ])
}

/// All that an object's getters give, with placements as bits.
fn state(object: &Object) -> String {
    let (position, orientation, scale) = (object.position(), object.orientation(), object.scale());
    let numbers = [
        position.coords.as_slice(),
        orientation.coords.as_slice(),
        scale.as_slice(),
        &object.matrix(),
    ];
    let bits: Vec<u32> = numbers.concat().into_iter().map(f32::to_bits).collect();
    format!("{object:?} {bits:?}")
}

fn check_world(
    (mut scene, ids, spaces, leaning, group, class, layers, accuracy): World,
) -> Outcome {
    let (mut table, [older, younger]) = world::table();
    assert_eq!((class, layers.bits(), scene.accuracy()), (younger, 1 << 63, accuracy));
    assert_eq!((accuracy.max_error(), accuracy.tolerance()), (1e-4, 1e-6));
    assert_eq!(state(&leaning), state(&world::world()?.3));
    assert!((leaning.aabb().max().x - 7.125).abs() < 1e-5);
    let child = &group.downcast_ref::<Compound>().ok_or("no compound")?.children()[0];
    assert!((child.matrix()[5] + 2.0 * 0.28).abs() < 1e-6);

    assert_eq!((scene.len(), scene.contains(ids[0])), (16, false));
    let left = scene.get(ids[1]).ok_or("no object")?;
    assert_eq!((left.class(table.key()), left.layers().bits()), (Some(older), 0b101));
    assert_eq!(scene.spaces().collect::<Vec<_>>(), [scene.root_space(), spaces[1], spaces[2]]);
    assert_eq!(scene.parent_space(spaces[1]), Some(spaces[2]));
    let collides: Vec<_> = spaces.iter().map(|&space| scene.self_collision(space)).collect();
    assert_eq!(collides, [None, Some(true), Some(false)]);

    for (((name, geometry, top), &id), x) in world::geometries()?.iter().zip(&ids[3..]).zip(1..) {
        let object = scene.get(id).ok_or("no object")?;
        assert_eq!(scene.data(id).map(String::as_str), Some(*name));
        assert_eq!(scene.space(id), Some(spaces[1 + x % 2]));
        assert_eq!(format!("{:?}", object.geometry()), format!("{geometry:?}"));
        let distance = object.nearest_point([20.0 * x as f32, 10.0, 0.0])?.distance;
        assert!((distance - (10.0 - top)).abs() < 1e-2, "{name} is {distance} away");
        if let Some(mesh) = object.geometry().downcast_ref::<Mesh>() {
            let given: &Mesh = geometry.downcast_ref().ok_or("no mesh")?;
            assert!(mesh.parts().eq(given.parts()) && mesh.vertices() == given.vertices());
        }
        if let Some(field) = object.geometry().downcast_ref::<HeightField>() {
            assert_eq!(field.heights(), [0.0, 1.0, 0.5, 0.25, 1.0, 0.0]);
            assert!(field.is_hole([1, 0]) && !field.is_hole([0, 0]));
        }
    }

    // One pair was half way through its ends, and one is still touching.
    let mut log = Vec::new();
    scene.test(&mut table, &mut log);
    assert_eq!(log, ["second end"]);
    scene.update(ids[2], |ball| ball.set_position([9.0, 50.0, 0.0]))?;
    for _ in 0..3 {
        scene.test(&mut table, &mut log);
    }
    assert_eq!(log, ["second end", "first end", "second end"]);
    let events: Vec<_> =
        scene.events().map(|event| (event.kind, event.first, event.second)).collect();
    assert_eq!(events, [(EventKind::End, ids[0], ids[1]), (EventKind::End, ids[1], ids[2])]);

    let newcomer = scene.insert(leaning, String::new());
    assert!(newcomer != ids[0] && !scene.contains(ids[0]) && scene.new_space() != spaces[0]);
    assert!(!world::world()?.0.contains(ids[1]), "another scene refuses the loaded ids");
    Ok(())
}

#[test]
fn the_version_1_files_load() -> Outcome {
    check_world(serde_json::from_str(JSON_FILE)?)?;
    check_world(postcard::from_bytes(POSTCARD_FILE)?)
}

#[test]
fn version_1_migrates_with_nothing_lost() -> Outcome {
    /// Whether `new` has all that `old` has, given how version 2 spells it.
    fn covers(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
                new.get(if key == "v1" { "v2" } else { key }).is_some_and(|new| covers(new, old))
            }),
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| covers(new, old))
            }
            (Value::String(new), _) if old.is_u64() => {
                old.as_u64().is_some_and(|bits| *new == format!("{bits:#x}"))
            }
            _ => new == old,
        }
    }
    let file: Value = serde_json::from_str(JSON_FILE)?;
    for world in [serde_json::from_str::<World>(JSON_FILE)?, postcard::from_bytes(POSTCARD_FILE)?] {
        assert!(covers(&serde_json::from_str(&serde_json::to_string(&world)?)?, &file));
        copies(&world)?.into_iter().try_for_each(check_world)?;
    }
    Ok(())
}

#[test]
fn everything_makes_the_round_trip() -> Outcome {
    let world = world::world()?;
    copies(&world)?.into_iter().chain([world]).try_for_each(check_world)
}

#[test]
fn shapes_load_as_their_own_types() -> Outcome {
    let (ball, cone, floor) =
        (Sphere::new(0.3)?, Cone::new(1.0, 2.0)?, HalfSpace::new([0.1, 0.7, 0.0])?);
    let nested = Hull::new(Minkowski::new(ball, Box::new(cone)), Cuboid::new([1.0, 2.0, 0.0])?);
    let all = (ball, floor, nested);
    assert!(copies(&all)?.iter().all(|copy| *copy == all));
    for pyramid in copies(&Polytope::new(PYRAMID)?)? {
        assert_eq!(pyramid.vertices(), PYRAMID.map(Into::into));
    }

    let text = serde_json::to_string(&Minkowski::new(ball, cone))?;
    let chosen: Minkowski<Box<dyn Shape>, Arc<dyn Shape>> = serde_json::from_str(&text)?;
    for geometry in [chosen.into(), serde_json::from_str::<Geometry>(&text)?] {
        assert!((geometry.local_aabb().max().y - 1.3).abs() < 1e-5);
    }
    Ok(())
}

#[test]
fn placements_come_back_bit_for_bit() -> Outcome {
    let (mut object, mut random) = (Object::new(Sphere::new(1.0)?), Random(1));
    for _ in 0..2000 {
        for copy in copies(&object)? {
            assert_eq!(state(&copy), state(&object));
        }
        let size = 10f32.powf(random.between(-6.0, 6.0));
        match random.below(4) {
            0 => object.set_position(random.in_cube(size))?,
            1 => object.set_orientation([(); 4].map(|()| random.between(-size, size)))?,
            2 => object
                .set_scale(random.in_cube(size).map(|factor| factor + 1e-8f32.copysign(factor)))?,
            _ => object.set_matrix([(); 16].map(|()| random.between(-size, size)))?,
        }
    }
    Ok(())
}

/// Where a geometry keeps its data.
fn address(geometry: &Geometry) -> Option<*const ()> {
    (geometry.downcast_ref::<Mesh>().map(|mesh| mesh.vertices().as_ptr().cast()))
        .or(geometry.downcast_ref::<Polytope>().map(|hull| hull.vertices().as_ptr().cast()))
        .or(geometry.downcast_ref::<HeightField>().map(|field| field.heights().as_ptr().cast()))
        .or(geometry.downcast_ref::<Compound>().map(|group| group.children().as_ptr().cast()))
}

#[test]
fn what_was_shared_stays_shared_and_nothing_else() -> Outcome {
    let mut scene = Scene::new();
    for (_, geometry, _) in [world::geometries()?, world::geometries()?].concat() {
        if address(&geometry).is_some() {
            scene.insert(Object::new(&geometry), ());
            scene.insert(Object::new(Compound::new([Object::new(&geometry)])?), ());
            scene.insert(Object::new(geometry), ());
        }
    }
    for copy in copies(&scene)? {
        let held: Vec<_> = copy.iter().map(|(_, object, _)| object.geometry()).collect();
        assert_eq!(held.len(), 2 * 4 * 3);
        for trio in held.chunks(3) {
            let child = &trio[1].downcast_ref::<Compound>().ok_or("no compound")?.children()[0];
            assert_eq!([trio[2], child.geometry()].map(address), [address(trio[0]); 2]);
            assert_eq!(held.iter().filter(|other| address(other) == address(trio[0])).count(), 2);
        }
    }
    Ok(())
}

/// Edits a scene at random, and tells all that can be seen of the result.
fn play(scene: &mut Scene<u32>, ids: &mut Vec<ObjectId>, random: &mut Random) -> Outcome<String> {
    for _ in 0..12 {
        let spaces: Vec<_> = scene.spaces().collect();
        let [space, other] = [(); 2].map(|()| spaces[random.below(spaces.len())]);
        let ball = Object::builder(Sphere::new(1.0)?).position(random.in_cube(3.0));
        let ball = ball.layers(Layers::from_bits(1 + random.bits() % 3)).build()?;
        // Stale ids and cycles are refused, which is part of what is compared.
        match (random.below(10), ids.iter().rev().nth(random.below(30)).copied()) {
            (0..2, _) | (_, None) => ids.push(scene.insert(ball, ids.len() as u32)),
            (2..4, Some(id)) => _ = scene.remove(id),
            (4, Some(id)) => _ = scene.update(id, |object| object.set_position(ball.position())),
            (5, Some(id)) => _ = scene.set_space(id, space),
            (6, _) => _ = scene.new_space(),
            (7, _) => _ = scene.remove_space(space),
            (8, _) => _ = scene.set_parent_space(space, other),
            _ => scene.set_self_collision(space, random.below(4) > 0)?,
        }
    }
    let events: Vec<_> = scene.events_in_layers(Layers::from_bits(1 + random.bits() % 3)).collect();
    let pairs: Vec<_> = scene.collisions().collect();
    let objects: Vec<_> = ids.iter().map(|&id| (id, scene.data(id), scene.space(id))).collect();
    let spaces: Vec<_> = scene.spaces().map(|space| (space, scene.parent_space(space))).collect();
    Ok(format!("{events:?} {pairs:?} {objects:?} {spaces:?}"))
}

#[test]
fn a_scene_that_is_reloaded_every_frame_plays_as_one_that_never_is() -> Outcome {
    for seed in 0..4 {
        let (mut kept, mut kept_ids, mut kept_random) = (Scene::new(), Vec::new(), Random(seed));
        let (mut scene, mut ids, mut random) = (kept.clone(), Vec::new(), Random(seed));
        for frame in 0..60 {
            (scene, ids) = copies(&(scene, ids))?.into_iter().nth(frame % 3).ok_or("no copy")?;
            let expected = play(&mut kept, &mut kept_ids, &mut kept_random)?;
            assert_eq!(play(&mut scene, &mut ids, &mut random)?, expected);
        }
    }
    Ok(())
}

#[test]
fn a_slot_of_any_age_loads_at_once() -> Outcome {
    let mut scene = Scene::new();
    let id = scene.insert(Object::new(Sphere::new(1.0)?), ());
    scene.remove(id);
    let mut saved = serde_json::to_value(&scene)?;
    saved["v2"]["stage"]["next_objects"][0]["generation"] = i32::MAX.into();
    let id = serde_json::from_value::<Scene>(saved)?.insert(Object::new(Sphere::new(1.0)?), ());
    assert!(serde_json::to_value(id)?.as_str().is_some_and(|id| id.ends_with(":2147483647")));
    Ok(())
}

#[test]
fn a_table_that_no_object_is_in_does_not_stop_a_save() -> Outcome {
    let (mut scene, mut table) = (Scene::new(), ResponseTable::<(), ()>::new());
    let ball = Object::builder(Sphere::new(1.0)?).class(table.new_class()).build()?;
    table.for_all().begin(|_, _| ());
    let ids = [(); 2].map(|()| scene.insert(ball.clone(), ()));
    assert_eq!(scene.test(&mut table, &mut ()), 1);
    for id in ids {
        scene.update(id, |ball| {
            ball.clear_class(table.key());
            Ok(())
        })?;
    }
    assert_eq!(serde_json::to_value(&scene)?["v2"]["stage"]["touches"], Value::Array(Vec::new()));
    Ok(())
}

/// As in a new run of a program, which has made fewer scenes than the one that saved.
#[cfg(not(feature = "std"))]
#[test]
fn no_later_scene_takes_a_loaded_tag() -> Outcome {
    let tag_of = |scene: Scene| {
        serde_json::to_value(scene).map(|saved| saved["v2"]["stage"]["tag"].as_u64())
    };
    let mut saved = serde_json::to_value(Scene::<()>::new())?;
    let ahead = tag_of(Scene::new())?.ok_or("no tag")? + 1_000_000;
    saved["v2"]["stage"]["tag"] = ahead.into();
    assert_eq!(tag_of(serde_json::from_value(saved)?)?, Some(ahead));
    assert!(tag_of(Scene::new())? > Some(ahead));
    Ok(())
}

#[test]
fn ids_and_classes_can_be_the_keys_of_a_map() -> Outcome {
    let (_, ids, spaces, _, _, class, ..) = world::world()?;
    let maps = (
        BTreeMap::from([(ids[0], 1), (ids[5], 2)]),
        BTreeMap::from([(spaces[1], 3)]),
        BTreeMap::from([(class, 4)]),
    );
    assert!(copies(&maps)?.iter().all(|copy| *copy == maps));
    for bad in ["", "1:2", "1:2:3:4", "1:2:x", "1:2:-3", "4294967296:0:0"] {
        let error = serde_json::from_value::<ObjectId>(bad.into()).unwrap_err().to_string();
        assert!(error.contains(&format!("`{bad}`")), "{error}");
    }
    Ok(())
}
