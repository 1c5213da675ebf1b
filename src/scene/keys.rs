//! Gives out the keys inside ids: a slot, and a version that rises each time the slot is reused.

use slotmap::{DefaultKey, Key, KeyData};

use super::id::slot_of;
use crate::storage::{Tracked, clone_by_field};

/// The slot that was freed last is reused first.
#[derive(Debug, Default)]
pub(crate) struct KeyPool {
    /// The next key of each vacant slot.
    free: Tracked<DefaultKey>,
    slots: u32,
}
clone_by_field!(KeyPool { free, slots });

/// A key's version is odd.
pub(crate) fn version_of(key: DefaultKey) -> u32 {
    (key.data().as_ffi() >> 32) as u32
}

pub(crate) fn key_at(slot: u32, version: u32) -> DefaultKey {
    KeyData::from_ffi(u64::from(version) << 32 | (u64::from(slot) + 1)).into()
}

impl KeyPool {
    /// A pool that has given out `live` keys, and will give out `upcoming` next. Together they fill
    /// the first slots, once each.
    #[cfg(feature = "serde")]
    pub(crate) fn restored(live: usize, mut upcoming: alloc::vec::Vec<DefaultKey>) -> Self {
        upcoming.reverse();
        Self { slots: (live + upcoming.len()) as u32, free: upcoming.into() }
    }

    /// The keys that the vacant slots will give out, in order.
    #[cfg(feature = "serde")]
    pub(crate) fn upcoming(&self) -> impl Iterator<Item = DefaultKey> {
        self.free.iter().rev().copied()
    }

    /// How many keys are out.
    pub(super) fn len(&self) -> usize {
        self.slots as usize - self.free.len()
    }

    pub(super) fn take(&mut self) -> DefaultKey {
        self.free.pop().unwrap_or_else(|| {
            self.slots += 1;
            key_at(self.slots - 1, 1)
        })
    }

    pub(super) fn give_back(&mut self, key: DefaultKey) {
        self.free.push(key_at(slot_of(key) as u32, version_of(key).wrapping_add(2)));
    }
}
