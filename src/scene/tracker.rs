//! The event tracker: the pairs that have begun and not yet ended, for each table.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use super::id::{ObjectId, slot_of};
use crate::storage::{Change, Keyed, Scratch, SortedList, clone_by_field};
use crate::tag::{Layers, TableKey};
use crate::tree::pair_key;

/// A pair that has begun. Its objects are in the order that responses see them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Touch {
    pub(crate) ids: [ObjectId; 2],
    pub(crate) classes: [u32; 2],
    /// The objects' layers when last seen, which say what tests cover a pair that is gone.
    pub(crate) layers: [Layers; 2],
    /// The layers of the test that saw it last. Leaving them ends it.
    pub(crate) scope: Layers,
    /// The begin responses below this number have run. A `Break` can leave some for later.
    pub(crate) begun: u32,
    /// The same for the end responses, once it is ending; then one of the two below.
    pub(crate) ended: Option<u32>,
}

impl Touch {
    /// Ended, by a test that ran a response for it.
    pub(super) const ANSWERED: Option<u32> = Some(u32::MAX - 1);
    /// Ended, by a test that had none to run.
    pub(super) const OVER: Option<u32> = Some(u32::MAX);

    /// That of the cached pair of its two slots.
    #[inline]
    pub(super) fn pair_key(&self) -> u64 {
        pair_key(slot_of(self.ids[0].key) as u32, slot_of(self.ids[1].key) as u32)
    }
}

impl Keyed for Touch {
    /// Two slots can have several touches, of earlier objects or classes.
    type Key = (u64, Option<([ObjectId; 2], [u32; 2])>);

    #[inline]
    fn key(&self) -> Self::Key {
        (self.pair_key(), Some((self.ids, self.classes)))
    }
}

/// The state of a scene and a table at the end of a test of all layers that ran to its end. The
/// next has nothing to begin or end but where the pairs have changed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settled {
    pub(super) edition: u64,
    pub(super) revision: u64,
}

/// The touches of one table, or with no key, of the plain events.
#[derive(Debug)]
pub(super) struct Touches {
    key: Option<TableKey>,
    /// Lives as long as the table, unless another can be made with its key.
    owner: Option<Weak<()>>,
    pub(super) list: SortedList<Touch>,
    pub(super) settled: Option<Settled>,
    /// During a test, the indices of the touches to look at.
    pub(super) queue: Scratch<u32>,
    /// During a test, the touches that are over and then those that have begun.
    pub(super) changes: Scratch<Change<Touch>>,
}
clone_by_field!(Touches { key, owner, list, settled, queue, changes });

impl Touches {
    /// Takes in the changes of a test, however it ended.
    pub(super) fn commit(&mut self) {
        self.changes
            .sort_unstable_by_key(|change| (change.key(), matches!(change, Change::Put(_))));
        self.list.apply(self.changes.drain(..), |_| (), |_| {});
        self.queue.reset(self.list.len());
        self.changes.reset(self.list.len());
        // Sized now, so that a busier frame does not allocate.
        if self.queue.capacity() < self.list.len() {
            self.queue.reserve_exact(2 * self.list.len());
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct EventTracker {
    /// Sorted by key.
    tables: Vec<Touches>,
}
clone_by_field!(EventTracker { tables });

impl EventTracker {
    /// The touches under `key`, which are kept until `owner` is dropped, if there is one.
    pub(super) fn table(&mut self, key: Option<TableKey>, owner: Option<&Arc<()>>) -> &mut Touches {
        let index =
            self.tables.binary_search_by_key(&key, |table| table.key).unwrap_or_else(|index| {
                let (list, queue, changes) = Default::default();
                let owner = owner.map(Arc::downgrade);
                self.tables
                    .insert(index, Touches { key, owner, list, settled: None, queue, changes });
                index
            });
        &mut self.tables[index]
    }

    /// Forgets the tables that were dropped, and gives the key of each.
    #[inline]
    pub(super) fn forget_dropped(&mut self, mut dropped: impl FnMut(TableKey)) {
        self.tables.retain(|table| {
            let is_dropped = table.owner.as_ref().is_some_and(|owner| owner.strong_count() == 0);
            table.key.filter(|_| is_dropped).map(&mut dropped).is_none()
        });
    }

    /// Every touch, with the key of its table.
    #[cfg(feature = "serde")]
    pub(crate) fn touches(&self) -> impl Iterator<Item = (Option<TableKey>, &Touch)> {
        self.tables.iter().flat_map(|table| table.list.iter().map(|touch| (table.key, touch)))
    }

    /// The opposite of [`Self::touches`], for tables whose keys were chosen.
    #[cfg(feature = "serde")]
    pub(crate) fn restored(mut touches: Vec<(Option<TableKey>, Touch)>) -> Self {
        touches.retain(|(_, touch)| touch.ended < Touch::ANSWERED);
        crate::sort::sort_by_key(&mut touches, |(key, touch)| (*key, touch.key()));
        touches.dedup_by_key(|(key, touch)| (*key, touch.key()));
        let mut tracker = Self::default();
        for same in touches.chunk_by(|first, second| first.0 == second.0) {
            let table = tracker.table(same[0].0, None);
            table.changes.extend(same.iter().map(|&(_, touch)| Change::Put(touch)));
            table.commit();
        }
        tracker
    }

    #[cfg(test)]
    pub(super) fn validate(&self) {
        assert!(self.tables.is_sorted_by_key(|table| table.key));
        for table in &self.tables {
            table.list.validate();
            assert!(
                table.changes.is_empty()
                    && table.list.iter().all(|touch| touch.ended < Touch::ANSWERED)
            );
        }
    }
}
