//! A character, saved in mid-ride.

use graze3d::shape::{Capsule, Cuboid};
use graze3d::{Character, CharacterStep, Footing, Mover, Object, Scene, rotation};
use serde_json::json;

use crate::{Outcome, copies};

/// Rides a turning deck beside a second capsule, and gives the last of `frames` steps.
fn ride(
    character: &mut Character,
    body: &mut Object,
    frames: [u8; 2],
    scene: &mut Scene<()>,
) -> Outcome<CharacterStep> {
    let deck = scene.iter().next().ok_or("no deck")?.0;
    let mut last = None;
    for frame in frames[0]..frames[1] {
        let turn = rotation::from_yaw_pitch_roll(0.02 * f32::from(frame), 0.0, 0.0)?;
        scene.update(deck, |deck| deck.set_orientation(turn))?;
        let step = character.advance(&scene.query(), body, [0.0, -0.3, 0.0], 0.02)?;
        body.set_position(body.position() + step.translation)?;
        last = Some(step);
    }
    Ok(last.ok_or("no frame")?)
}

fn rider() -> Outcome<(Character, Object, Scene<()>)> {
    let mut scene = Scene::new();
    scene.insert(
        Object::builder(Cuboid::new([9.0, 1.0, 9.0])?).position([0.0, -0.5, 0.0]).build()?,
        (),
    );
    let mut body = Object::builder(Capsule::new(0.4, 1.0)?).position([2.0, 0.91, 0.0]).build()?;
    scene.insert(body.clone(), ());
    let mover =
        Mover::default().with_up([0.01, 1.0, 0.03])?.with_skin(0.01)?.with_step_height(0.3)?;
    let mut character = Character::new(mover.with_snap_distance(0.2)?).with_parting_speed(0.5)?;
    ride(&mut character, &mut body, [0, 3], &mut scene)?;
    Ok((character, body, scene))
}

#[test]
fn a_loaded_character_takes_the_same_steps() -> Outcome {
    let (character, body, scene) = rider()?;
    let expected = ride(&mut character.clone(), &mut body.clone(), [3, 4], &mut scene.clone())?;
    assert!(expected.ground_turn > 0.019);
    assert!(scene.iter().all(|(id, ..)| expected.hits().iter().any(|hit| hit.id == id)));
    for mut copy in copies(&character)? {
        assert_eq!(copy, character);
        assert_eq!(ride(&mut copy, &mut body.clone(), [3, 4], &mut scene.clone())?, expected);
    }
    assert!(copies(&Character::default())?.iter().all(|copy| *copy == Character::default()));
    Ok(())
}

#[test]
fn a_character_in_the_air_remembers_its_ground_and_how_it_left() -> Outcome {
    for velocity in [[0.0, 5.0, 0.0], [-600.0, -0.3, 0.0]] {
        let (mut character, body, mut scene) = rider()?;
        let twin = scene.iter().last().ok_or("no twin")?.0;
        scene.remove(twin);
        character.advance(&scene.query(), &body, velocity, 0.02)?;
        assert_eq!(character.footing(), Footing::Air);
        let saved = serde_json::to_value(&character)?;
        assert_eq!(saved.pointer("/v2/ground/jumped"), Some(&json!(velocity[1] > 0.0)));
        assert!(copies(&character)?.iter().all(|copy| *copy == character));
    }
    Ok(())
}

#[test]
fn a_character_with_a_bad_number_is_refused() -> Outcome {
    let saved = serde_json::to_value(rider()?.0)?;
    let faults = [
        ("/v2/up/1", json!(2.0), "up direction"),
        ("/v2/skin", json!(-1.0), "skin"),
        ("/v2/climb", json!(-1.0), "climb"),
        ("/v2/ground/normal/1", json!(0.0), "normal"),
        ("/v2/ground/foot/0", json!(1e300), "placement"),
    ];
    for (path, value, cause) in faults {
        let mut saved = saved.clone();
        *saved.pointer_mut(path).ok_or(path)? = value;
        let error = serde_json::from_value::<Character>(saved).err().ok_or(path)?;
        assert!(error.to_string().contains(cause), "{error}");
    }
    Ok(())
}
