//! Marks a description with its version.
//!
//! The mark is an enum's variant, `{"v2": ..}` in JSON, because every format gives that before
//! the contents. A field might come after them.

use core::fmt;

use serde::de::{self, Deserialize, Deserializer, EnumAccess, VariantAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::SaveResult;

const NAME: &str = "Graze3d";
const VERSIONS: &[&str] = &["v1", "v2"];

pub(super) fn save<S: Serializer>(
    description: SaveResult<impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let description = description.map_err(ser::Error::custom)?;
    serializer.serialize_newtype_variant(NAME, 1, VERSIONS[1], &description)
}

/// Reads either version. `migrate` turns version 1's description into version 2's.
pub(super) fn load<'de, D: Deserializer<'de>, V1: Deserialize<'de>, V2: Deserialize<'de>, T>(
    deserializer: D,
    migrate: fn(V1) -> V2,
    build: impl FnOnce(V2) -> SaveResult<T>,
) -> Result<T, D::Error> {
    let description = deserializer.deserialize_enum(NAME, VERSIONS, Contents { migrate })?;
    build(description).map_err(de::Error::custom)
}

struct Contents<V1, V2> {
    migrate: fn(V1) -> V2,
}

impl<'de, V1: Deserialize<'de>, V2: Deserialize<'de>> Visitor<'de> for Contents<V1, V2> {
    type Value = V2;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("graze3d data, marked with its version")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V2, A::Error> {
        match access.variant()? {
            (Version::V1, contents) => contents.newtype_variant().map(self.migrate),
            (Version::V2, contents) => contents.newtype_variant(),
        }
    }
}

enum Version {
    V1,
    V2,
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(Mark)
    }
}

struct Mark;

impl Visitor<'_> for Mark {
    type Value = Version;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the version of graze3d data")
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Version, E> {
        self.visit_str(&alloc::format!("v{}", u128::from(index) + 1))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<Version, E> {
        self.visit_str(&alloc::string::String::from_utf8_lossy(name))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Version, E> {
        match name {
            "v1" => Ok(Version::V1),
            "v2" => Ok(Version::V2),
            _ => Err(E::custom(format_args!(
                "unknown version `{name}`: this release of graze3d reads v1 and v2"
            ))),
        }
    }
}
