//! Describes a slotmap by its keys, and makes one that has the same keys and gives out the same.

use alloc::vec::Vec;

use serde::de::value::{Error as FeedError, SeqDeserializer};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::{Fault, Outcome, v2};
use crate::limits;
use crate::scene::slot_of;

impl v2::Key {
    pub(super) fn of(key: DefaultKey) -> Self {
        Self { slot: slot_of(key) as u32, generation: version_of(key) / 2 }
    }

    pub(super) fn build(self) -> Outcome<DefaultKey> {
        limits::index("slot", self.slot as usize, u32::MAX as usize - 1)?;
        limits::index("generation", self.generation as usize, 1 << 31)?;
        Ok(key_at(self.slot, 2 * self.generation + 1))
    }
}

/// A slot's version rises when it is filled and when it is emptied, so a key's is odd.
fn version_of(key: DefaultKey) -> u32 {
    (key.data().as_ffi() >> 32) as u32
}

fn key_at(slot: u32, version: u32) -> DefaultKey {
    KeyData::from_ffi(u64::from(version) << 32 | (u64::from(slot) + 1)).into()
}

/// The keys that the vacant slots of `map` will give out, in order. Only filling a copy shows them.
pub(super) fn upcoming<V: Clone + Default>(map: &SlotMap<DefaultKey, V>) -> Vec<v2::Key> {
    let mut copy = map.clone();
    let room = copy.capacity() - copy.len();
    let mut keys: Vec<_> = (0..room).map(|_| v2::Key::of(copy.insert(V::default()))).collect();
    while let Some(last) = keys.last()
        && (last.generation, last.slot as usize + 1) == (0, map.len() + keys.len())
    {
        keys.pop();
    }
    keys
}

/// A slotmap that holds the `live` keys, with values of zero, and will give out `upcoming` next.
pub(super) fn restore<V: DeserializeOwned>(
    live: &mut dyn ExactSizeIterator<Item = v2::Key>,
    upcoming: &[v2::Key],
) -> Outcome<SlotMap<DefaultKey, V>> {
    let mut versions = alloc::vec![0; live.len() + upcoming.len()];
    let mut fill = |key: v2::Key, earlier_by: u32| -> Outcome<DefaultKey> {
        let slot = limits::index("slot", key.slot as usize, versions.len())?;
        if versions[slot] != 0 {
            return Err(Fault::new(format_args!("slot {slot} is used twice")));
        }
        versions[slot] = version_of(key.build()?).wrapping_sub(earlier_by);
        Ok(key_at(key.slot, versions[slot]))
    };
    for key in live {
        fill(key, 0)?;
    }
    // A vacant slot is filled with its last key and then emptied, which also sets the order of reuse.
    let stale = upcoming.iter().rev().map(|&key| fill(key, 2)).collect::<Outcome<Vec<_>>>()?;

    let slots = core::iter::once(0).chain(versions).map(Feed::Slot);
    let mut map = SlotMap::deserialize(SeqDeserializer::new(slots)).map_err(Fault::new)?;
    for key in stale {
        map.remove(key);
    }
    Ok(map)
}

/// Hands slotmap its own serde layout from memory, since it has no other way to set a version.
/// That layout never reaches a file.
#[derive(Clone, Copy)]
enum Feed {
    /// A value if the version is odd, and then the version.
    Slot(u32),
    Occupied(bool),
    Number(u32),
}

impl<'de> Deserializer<'de> for Feed {
    type Error = FeedError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
        match self {
            Self::Slot(version) => {
                let fields = [Self::Occupied(version % 2 == 1), Self::Number(version)];
                visitor.visit_seq(SeqDeserializer::new(fields.into_iter()))
            }
            Self::Occupied(true) => visitor.visit_some(Self::Number(0)),
            Self::Occupied(false) => visitor.visit_none(),
            Self::Number(number) => visitor.visit_u32(number),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Feed {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
