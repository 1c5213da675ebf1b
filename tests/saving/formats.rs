//! Formats and serde attributes that lose or disguise what they are given.

use std::collections::BTreeMap;

use graze3d::{Class, Layers, ObjectId, SpaceId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::world::{self, World};
use crate::{Outcome, check_world};

#[derive(Serialize, Deserialize)]
pub struct Save<T> {
    pub contents: T,
}

#[derive(Serialize, Deserialize)]
struct Flattened<T> {
    #[serde(flatten)]
    save: Save<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Save(Save<T>),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged<T> {
    Save(Save<T>),
}

/// As `JSON.stringify(JSON.parse(..))` leaves it: every number has been an `f64`.
fn through_javascript(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let rounded = number.as_f64().expect("a number");
            *value = serde_json::from_str(&rounded.to_string()).expect("a number");
        }
        Value::Array(list) => list.iter_mut().for_each(through_javascript),
        Value::Object(map) => map.values_mut().for_each(through_javascript),
        _ => {}
    }
}

pub fn copies<T: Serialize + DeserializeOwned>(value: &T) -> Outcome<[T; 4]> {
    let mut tree = serde_json::to_value(value)?;
    through_javascript(&mut tree);
    Ok([
        serde_json::from_str(&tree.to_string())?,
        toml::from_str(&toml::to_string(value)?)?,
        rmp_serde::from_slice(&rmp_serde::to_vec(value)?)?,
        rmp_serde::from_slice(&rmp_serde::to_vec_named(value)?)?,
    ])
}

#[test]
fn a_world_survives_javascript_toml_and_messagepack_in_any_wrapper() -> Outcome {
    let save = || world::world().map(|contents| Save::<World> { contents });
    let loaded = [
        copies(&save()?)?,
        copies(&Flattened { save: save()? })?.map(|flattened| flattened.save),
        copies(&Tagged::Save(save()?))?.map(|Tagged::Save(save)| save),
        copies(&Untagged::Save(save()?))?.map(|Untagged::Save(save)| save),
    ];
    loaded.into_iter().flatten().try_for_each(|save| check_world(save.contents))
}

#[test]
fn every_set_of_layers_survives() -> Outcome {
    let sets = (0..64).flat_map(|layer| [1u64 << layer, 1 << layer | 1, !(1 << layer)]);
    let contents: Vec<_> = sets.chain([0, u64::MAX]).map(Layers::from_bits).collect();
    let save = Save { contents };
    assert!(copies(&save)?.iter().all(|copy| copy.contents == save.contents));

    let keyed: BTreeMap<_, _> = save.contents.into_iter().zip(0..).collect();
    assert!(crate::copies(&keyed)?.iter().all(|copy| *copy == keyed));
    Ok(())
}

#[test]
fn labels_load_as_version_1_wrote_them() -> Outcome {
    let all: BTreeMap<Layers, Layers> =
        serde_json::from_str(r#"{"18446744073709551615": 18446744073709551615}"#)?;
    assert_eq!(all, BTreeMap::from([(Layers::ALL, Layers::ALL)]));

    type Labels = (ObjectId, SpaceId, Class, Layers);
    let text: Labels = serde_json::from_value(json!(["9:2:1", "9:0:0", "7:1", u64::MAX]))?;
    let numbers = ([9u32, 2, 1], [9u32, 0, 0], [7u32, 1], u64::MAX);
    assert_eq!(text, postcard::from_bytes(&postcard::to_allocvec(&numbers)?)?);
    assert_eq!(text, rmp_serde::from_slice(&rmp_serde::to_vec(&numbers)?)?);
    assert_eq!(text.2, world::table().1[1]);
    Ok(())
}

#[test]
fn bad_labels_are_refused() {
    for bad in [json!(-1), json!(1.8446744073709552e19), json!("0x1ffffffffffffffff"), json!("")] {
        let error = serde_json::from_value::<Layers>(bad).unwrap_err().to_string();
        assert!(error.contains("64 layer bits"), "{error}");
    }
    for bad in [json!([1]), json!([1, 2, 3]), json!([1, -2]), json!({}), json!(7)] {
        assert!(serde_json::from_value::<Class>(bad).is_err());
    }
}

#[test]
fn contact_options_are_saved_with_a_scene_and_checked_when_loaded() -> Outcome {
    use graze3d::{ContactOptions, Layers, Object, Scene, shape::Sphere};

    let options = ContactOptions::default().with_look_ahead(0.25)?.with_reuse(0.001)?;
    let (options, mut scene) =
        (options.with_seamless(Layers::from_bits(1 << 63 | 1)), Scene::new());
    scene.set_contact_options(options);
    for x in [0.0, 2.2] {
        scene.insert(Object::builder(Sphere::new(1.0)?).position([x, 0.0, 0.0]).build()?, 0);
    }
    for mut loaded in copies(&scene)?.into_iter().chain(crate::copies(&scene)?) {
        assert_eq!((loaded.contact_options(), loaded.contacts().len()), (options, 1));
    }
    assert_eq!(copies(&options)?, [options; 4]);
    let bad = serde_json::to_string(&scene)?.replace("0.25", "-0.25");
    assert!(
        serde_json::from_str::<Scene<u8>>(&bad).unwrap_err().to_string().contains("look_ahead")
    );
    let (old, ..): World = serde_json::from_str(crate::JSON_FILE)?;
    assert_eq!(old.contact_options(), ContactOptions::default());
    Ok(())
}
