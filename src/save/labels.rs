//! Serde's traits for ids, classes and layers.
//!
//! They are a few numbers that a game saves many of, so they carry no version. In a format for
//! people, an id or a class is one string, so that it can be the key of a map.
//!
//! Serde buffers what is inside `flatten` or a tagged enum, and then calls it a format for people
//! whichever it was. So in those, the compact form loads too.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::v2;
use crate::scene::{ObjectId, SpaceId, reserve_tag};
use crate::tag::{Class, Layers};

/// JavaScript rounds whole numbers from here on, and TOML has none past 2^63.
const FIRST_INEXACT: u64 = 1 << 53;

/// It fails unless the table was made by [`ResponseTable::with_key`](crate::ResponseTable::with_key).
impl Serialize for Class {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let v2::Class { table, index } = v2::Class::of(*self).map_err(ser::Error::custom)?;
        save_numbers([table, index], serializer)
    }
}

impl<'de> Deserialize<'de> for Class {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load_numbers(deserializer).map(|[table, index]| v2::Class { table, index }.build())
    }
}

macro_rules! id {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let v2::Key { slot, generation } = v2::Key::of(self.key);
                save_numbers([self.tag, slot, generation], serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let [scene, slot, generation] = load_numbers(deserializer)?;
                let key = v2::Key { slot, generation }.build().map_err(de::Error::custom)?;
                reserve_tag(scene);
                Ok(Self { key, tag: scene })
            }
        }
    )*};
}
id!(ObjectId, SpaceId);

/// The bits as a number. In a format for people, a set with any of the top 11 layers is a string
/// such as `"0xffffffffffffffff"`, because many readers cannot hold so large a number.
impl Serialize for Layers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() && self.bits() >= FIRST_INEXACT {
            serializer.collect_str(&format_args!("{:#x}", self.bits()))
        } else {
            serializer.serialize_u64(self.bits())
        }
    }
}

impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Bits).map(Self::from_bits)
        } else {
            deserializer.deserialize_u64(Bits).map(Self::from_bits)
        }
    }
}

struct Bits;

impl<'de> Visitor<'de> for Bits {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("64 layer bits, as a whole number or a string such as \"0xff\"")
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<u64, E> {
        Ok(bits)
    }

    fn visit_i64<E: de::Error>(self, bits: i64) -> Result<u64, E> {
        bits.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(bits), &self))
    }

    /// A number that is the key of a map is a string of decimal digits.
    fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        u64::from_str_radix(digits, radix)
            .map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<u64, A::Error> {
        visit_element(self, map)
    }
}

/// XML offers an element of unknown type as a map, whose one entry is its text.
fn visit_element<'de, V: Visitor<'de>, A: MapAccess<'de>>(
    visitor: V,
    mut map: A,
) -> Result<V::Value, A::Error> {
    let text = map.next_entry::<IgnoredAny, String>()?;
    match (text, map.next_key::<IgnoredAny>()?) {
        (Some((_, text)), None) => visitor.visit_str(&text),
        _ => Err(de::Error::invalid_type(Unexpected::Map, &visitor)),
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
) -> Result<[u32; N], D::Error> {
    if deserializer.is_human_readable() {
        deserializer.deserialize_any(Numbers)
    } else {
        deserializer.deserialize_tuple(N, Numbers)
    }
}

struct Numbers<const N: usize>;

impl<'de, const N: usize> Visitor<'de> for Numbers<N> {
    type Value = [u32; N];

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{N} whole numbers, in a list or joined by colons")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<[u32; N], E> {
        let numbers: Option<Vec<u32>> = text.split(':').map(|number| number.parse().ok()).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            E::custom(format_args!("`{text}` is not {N} whole numbers joined by colons"))
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<[u32; N], A::Error> {
        let mut numbers = [0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number =
                list.next_element()?.ok_or_else(|| de::Error::invalid_length(index, &self))?;
        }
        Ok(numbers)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<[u32; N], A::Error> {
        visit_element(self, map)
    }
}
