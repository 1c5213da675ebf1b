//! Describes a pool of keys, and makes one that has given out the same keys and will give the same.

use alloc::vec::Vec;

use slotmap::DefaultKey;

use super::{Fault, SaveResult, v2};
use crate::limits;
use crate::scene::{KeyPool, key_at, slot_of, version_of};

impl v2::Key {
    pub(super) fn of(key: DefaultKey) -> Self {
        Self { slot: slot_of(key) as u32, generation: version_of(key) / 2 }
    }

    pub(super) fn build(self) -> SaveResult<DefaultKey> {
        limits::index("slot", self.slot as usize, u32::MAX as usize - 1)?;
        limits::index("generation", self.generation as usize, 1 << 31)?;
        Ok(key_at(self.slot, 2 * self.generation + 1))
    }
}

/// The keys that the vacant slots of `pool` will give out, in order.
pub(super) fn upcoming(pool: &KeyPool) -> Vec<v2::Key> {
    pool.upcoming().map(v2::Key::of).collect()
}

/// A pool that has given out the `live` keys, and will give out `upcoming` next.
pub(super) fn restore(
    live: &mut dyn ExactSizeIterator<Item = v2::Key>,
    upcoming: &[v2::Key],
) -> SaveResult<KeyPool> {
    let count = live.len();
    let mut used = alloc::vec![false; count + upcoming.len()];
    let mut claim = |key: v2::Key| -> SaveResult<DefaultKey> {
        let slot = limits::index("slot", key.slot as usize, used.len())?;
        if core::mem::replace(&mut used[slot], true) {
            return Err(Fault::new(format_args!("slot {slot} is used twice")));
        }
        key.build()
    };
    for key in live {
        claim(key)?;
    }
    Ok(KeyPool::restored(count, upcoming.iter().map(|&key| claim(key)).collect::<SaveResult<_>>()?))
}
