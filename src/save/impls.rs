//! Serde's traits for objects, scenes and their labels.
//!
//! Ids, classes and layers are a few numbers that a game saves many of, so they carry no version.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{v1, version};
use crate::accuracy::Accuracy;
use crate::object::Object;
use crate::scene::{ObjectId, Scene, SpaceId, reserve_tag};
use crate::tag::{Class, Layers};

/// Saves the objects with their data, the spaces, the accuracy, and the touches that are owed an
/// end. Every later release loads the result, in any format.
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
        version::save(v1::Scene::of(self), serializer)
    }
}

/// Checks all that the constructors check. The loaded scene accepts, refuses and gives out the same
/// ids as the saved one, and geometry that its objects shared is shared again. Trees and caches are
/// made afresh, so unlike a clone's its answers may differ within the accuracy.
///
/// Without `std`, scenes are numbered from 0 in every run, so one that was made *before* the load
/// may take the loaded one's ids for its own. Load first.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Scene<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, v1::Scene::build)
    }
}

/// Its placement comes back bit for bit. It fails as saving a [`Scene`] does. Objects that are
/// saved one by one each get their own copy of any geometry.
impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(v1::LoneObject::of(self), serializer)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, v1::LoneObject::build)
    }
}

impl Serialize for Accuracy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(Ok(v1::Accuracy::of(*self)), serializer)
    }
}

impl<'de> Deserialize<'de> for Accuracy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, v1::Accuracy::build)
    }
}

/// It fails unless the table was made by [`ResponseTable::with_key`](crate::ResponseTable::with_key).
impl Serialize for Class {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        v1::Class::of(*self).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Class {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        v1::Class::deserialize(deserializer).map(|class| class.build())
    }
}

impl Serialize for Layers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::from_bits)
    }
}

macro_rules! id {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                v1::Id { scene: self.tag, key: v1::Key::of(self.key) }.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let v1::Id { scene, key } = Deserialize::deserialize(deserializer)?;
                let key = key.build().map_err(de::Error::custom)?;
                reserve_tag(scene);
                Ok(Self { key, tag: scene })
            }
        }
    )*};
}
id!(ObjectId, SpaceId);
