//! Serde's traits for objects, scenes and accuracies.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{migrate, v2, version};
use crate::accuracy::Accuracy;
use crate::object::Object;
use crate::scene::{ContactOptions, Scene};

/// Saves the objects with their data, the spaces, the accuracy, the contact options, and the touches
/// that are owed an end. Every later release loads the result, in any format.
///
/// It fails if an object has a [`Shape`](crate::Shape) of your own, or a class whose table was not
/// made by [`ResponseTable::with_key`](crate::ResponseTable::with_key), or is past the
/// [`limits`](crate::limits) on what is saved.
///
/// ```
/// use graze3d::shape::Sphere;
/// use graze3d::{Object, Scene};
///
/// let mut scene = Scene::new();
/// let ball = scene.insert(Object::new(Sphere::new(1.0)?), 7);
/// let loaded: Scene<u32> = serde_json::from_str(&serde_json::to_string(&scene)?)?;
/// assert_eq!(loaded.data(ball), Some(&7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl<T: Serialize> Serialize for Scene<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(v2::Scene::of(self), serializer)
    }
}

/// Checks all that the constructors check. The loaded scene accepts, refuses and gives out the same
/// ids as the saved one, and geometry that its objects shared is shared again. Trees and caches are
/// made afresh, so unlike a clone's its answers may differ within the accuracy.
///
/// Without `std`, and on `wasm32-unknown-unknown`, nothing is random. Scenes are then numbered from
/// 0 in every run, so one that was made *before* the load may take the loaded one's ids for its
/// own. Load first.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Scene<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, migrate::scene, v2::Scene::build)
    }
}

/// Its placement comes back bit for bit. It fails as saving a [`Scene`] does. Objects that are
/// saved one by one each get their own copy of any geometry.
impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(v2::LoneObject::of(self), serializer)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, migrate::lone_object, v2::LoneObject::build)
    }
}

impl Serialize for Accuracy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(Ok(v2::Accuracy::of(*self)), serializer)
    }
}

impl<'de> Deserialize<'de> for Accuracy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, core::convert::identity, v2::Accuracy::build)
    }
}

impl Serialize for ContactOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(Ok(v2::ContactOptions::of(*self)), serializer)
    }
}

impl<'de> Deserialize<'de> for ContactOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, core::convert::identity, v2::ContactOptions::build)
    }
}
