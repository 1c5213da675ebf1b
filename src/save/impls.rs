//! Serde's traits for objects, scenes and their labels.
//!
//! Ids, classes and layers are a few numbers that a game saves many of, so they carry no version.
//! In a format for people, an id or a class is one string, so that it can be the key of a map.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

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
        let v1::Class { table, index } = v1::Class::of(*self).map_err(ser::Error::custom)?;
        save_numbers([table, index], serializer)
    }
}

impl<'de> Deserialize<'de> for Class {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load_numbers(deserializer).map(|[table, index]| v1::Class { table, index }.build())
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

fn save_numbers<S: Serializer, const N: usize>(
    numbers: [u32; N],
    serializer: S,
) -> Result<S::Ok, S::Error>
where
    [u32; N]: Serialize,
{
    if serializer.is_human_readable() {
        numbers.map(|number| number.to_string()).join(":").serialize(serializer)
    } else {
        numbers.serialize(serializer)
    }
}

fn load_numbers<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<[u32; N], D::Error>
where
    [u32; N]: Deserialize<'de>,
{
    if !deserializer.is_human_readable() {
        return Deserialize::deserialize(deserializer);
    }
    let text = String::deserialize(deserializer)?;
    let numbers: Option<Vec<u32>> = text.split(':').map(|number| number.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        de::Error::custom(format_args!("`{text}` is not {N} whole numbers joined by colons"))
    })
}

macro_rules! id {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let v1::Key { slot, generation } = v1::Key::of(self.key);
                save_numbers([self.tag, slot, generation], serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let [scene, slot, generation] = load_numbers(deserializer)?;
                let key = v1::Key { slot, generation }.build().map_err(de::Error::custom)?;
                reserve_tag(scene);
                Ok(Self { key, tag: scene })
            }
        }
    )*};
}
id!(ObjectId, SpaceId);
