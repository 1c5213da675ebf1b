//! The version 2 files. Neither they nor what is expected of them may ever change.

use graze3d::shape::Voxels;
use graze3d::{Character, ContactOptions, Footing, Layers, ObjectId, Ray, Scene};
use serde_json::Value;

use crate::world::World;
use crate::{Outcome, check_world};

const JSON_FILE: &str = include_str!("v2.json");
const POSTCARD_FILE: &[u8] = include_bytes!("v2.postcard");

/// All that version 1 holds, and then what is new.
///
/// In the second scene a hero stands on a raft, a little inside a twin. A ghost is inside the raft,
/// which ignores it. A staircase of voxels is 20 along x.
type Saved = (World, Scene<String>, [ObjectId; 5], Character, Character, ContactOptions, Voxels);

fn check((world, mut scene, ids, mut character, fresh, options, stairs): Saved) -> Outcome {
    check_world(world)?;
    let [raft, hero, twin, ghost, land] = ids;
    let names = ids.map(|id| scene.data(id).map(String::as_str));
    assert_eq!(names, ["raft", "hero", "twin", "ghost", "land"].map(Some));

    let seamless = Layers::from_bits(1 << 63 | 1);
    assert_eq!(
        (options.look_ahead(), options.reuse(), options.seamless()),
        (0.02, 0.001, seamless)
    );
    assert_eq!(scene.contact_options(), options);
    assert!(scene.is_pair_ignored(raft, ghost));
    assert_eq!(scene.collisions().collect::<Vec<_>>(), [(hero, twin)]);

    let placed =
        scene.get(land).and_then(|land| land.geometry().downcast_ref()).ok_or("no land")?;
    for voxels in [&stairs, placed] {
        assert_eq!((voxels.cells(), voxels.cell_size()), ([4, 4, 3], [1.0, 0.5, 2.0].into()));
        let mut cells = (0..48).map(|part| [part % 4, part / 4 % 4, part / 16]);
        assert!(cells.all(|[x, y, z]| voxels.is_solid([x, y, z]) == (y <= x)));
    }
    let (id, hit) =
        scene.cast_ray(&Ray::new([20.5, 9.0, 0.0], [0.0, -1.0, 0.0])?).ok_or("no hit")?;
    assert_eq!((id, hit.t), (land, 8.5));

    assert_eq!(fresh, Character::default());
    let mover = character.mover();
    assert_eq!((mover.slope_limit(), character.parting_speed()), (0.5, Some(0.25)));
    let lengths = [mover.skin(), mover.step_height(), mover.snap_distance()];
    assert_eq!((lengths, character.footing()), ([0.01, 0.3, 0.2].map(Some), Footing::Ground));
    // It remembers where its ground was, so it goes as far as that has gone since.
    scene.update(raft, |raft| raft.set_position([0.0, -0.5, 3.0]))?;
    scene.remove(twin);
    let body = scene.get(hero).ok_or("no hero")?;
    let step = character.advance(&scene.query(), body, [0.0; 3], 0.5)?;
    assert!((step.translation.z - 3.0).abs() < 1e-3 && (step.ground_velocity.z - 6.0).abs() < 1e-2);
    Ok(())
}

#[test]
fn the_files_load() -> Outcome {
    check(serde_json::from_str(JSON_FILE)?)?;
    check(postcard::from_bytes(POSTCARD_FILE)?)
}

#[test]
fn what_was_loaded_saves_as_the_same_files() -> Outcome {
    let saved: Saved = serde_json::from_str(JSON_FILE)?;
    assert_eq!(postcard::to_allocvec(&saved)?, POSTCARD_FILE);
    let again: Value = serde_json::from_str(&serde_json::to_string(&saved)?)?;
    assert_eq!(again, serde_json::from_str::<Value>(JSON_FILE)?);
    Ok(())
}

#[test]
fn what_is_new_survives_javascript_toml_and_messagepack() -> Outcome {
    let contents: Saved = serde_json::from_str(JSON_FILE)?;
    let copies = crate::formats::copies(&crate::formats::Save { contents })?;
    copies.into_iter().try_for_each(|save| check(save.contents))
}

#[test]
fn version_1_gets_the_defaults() -> Outcome {
    let (scene, ids, ..): World = serde_json::from_str(crate::JSON_FILE)?;
    assert_eq!(scene.contact_options(), ContactOptions::default());
    assert!(!scene.is_pair_ignored(ids[1], ids[2]));
    Ok(())
}
