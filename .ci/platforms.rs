//! What `.ci/platforms` runs. WebAssembly has no output, so it calls the exported functions.

#![allow(dead_code, unexpected_cfgs, unfulfilled_lint_expectations)]

#[path = "../tests/determinism.rs"]
mod determinism;

use std::fmt;

use graze3d::shape::Sphere;
use graze3d::{Object, ObjectId, Scene};
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

fn main() {
    let hash = hash();
    println!("{hash:#018X}");
    std::process::exit((hash != pinned()).into());
}

#[unsafe(no_mangle)]
extern "C" fn hash() -> u64 {
    determinism::hash().unwrap()
}

#[unsafe(no_mangle)]
extern "C" fn pinned() -> u64 {
    determinism::PINNED
}

fn id_in_a_new_scene() -> ObjectId {
    Scene::new().insert(Object::new(Sphere::new(1.0).unwrap()), ())
}

/// The tag that a run saves with its first scene.
#[unsafe(no_mangle)]
extern "C" fn first_tag() -> u32 {
    struct Saved(ObjectId);
    impl fmt::Display for Saved {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.serialize(formatter)
        }
    }
    Saved(id_in_a_new_scene()).to_string().strip_suffix(":0:0").unwrap().parse().unwrap()
}

#[unsafe(no_mangle)]
extern "C" fn accepts_loaded_id(tag: u32) -> bool {
    let loaded = ObjectId::deserialize(StrDeserializer::<Error>::new(&format!("{tag}:0:0")));
    loaded.unwrap() == id_in_a_new_scene()
}
