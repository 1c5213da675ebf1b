//! Marks a description with its version.
//!
//! The mark is an enum's variant, `{"v1": ..}` in JSON, because every format gives that before
//! the contents. A field might come after them.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, EnumAccess, VariantAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::Outcome;

const NAME: &str = "Graze3d";
const VERSIONS: &[&str] = &["v1"];

pub(super) fn save<S: Serializer>(
    description: Outcome<impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let description = description.map_err(ser::Error::custom)?;
    serializer.serialize_newtype_variant(NAME, 0, VERSIONS[0], &description)
}

pub(super) fn load<'de, D: Deserializer<'de>, Description: Deserialize<'de>, T>(
    deserializer: D,
    build: impl FnOnce(Description) -> Outcome<T>,
) -> Result<T, D::Error> {
    let description = deserializer.deserialize_enum(NAME, VERSIONS, Contents(PhantomData))?;
    build(description).map_err(de::Error::custom)
}

struct Contents<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Contents<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("graze3d data, marked with its version")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        let (KnownVersion, contents) = access.variant()?;
        contents.newtype_variant()
    }
}

struct KnownVersion;

impl<'de> Deserialize<'de> for KnownVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(Self)
    }
}

impl Visitor<'_> for KnownVersion {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the version of graze3d data")
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Self, E> {
        self.visit_str(&alloc::format!("v{}", u128::from(index) + 1))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<Self, E> {
        self.visit_str(&alloc::string::String::from_utf8_lossy(name))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Self, E> {
        if VERSIONS.contains(&name) {
            return Ok(self);
        }
        Err(E::custom(format_args!("unknown version `{name}`: this release of graze3d reads v1")))
    }
}
