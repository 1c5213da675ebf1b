//! The pair cache: the sorted list of pairs whose fat AABBs overlap, kept from frame to frame.

mod passes;
mod update;

use super::contacts::KeptManifolds;
use super::narrow_phase::{CachedPair, PairData};
use crate::storage::{Scratch, SortedList, clone_by_field};
use crate::tree::pair_key;

/// Finding one object's pairs through the BVH costs as much as passing over this many.
pub(super) const PAIRS_PER_SEARCH: usize = 256;

#[derive(Clone, Copy, Debug)]
struct PageNote {
    /// A bit for each pair that may be within the look-ahead distance.
    close: u32,
    /// The last edition in which a pair of the page came or went, or had an object change.
    edition: u64,
}

#[derive(Debug, Default)]
pub(super) struct PairCache {
    list: SortedList<CachedPair, PageNote>,
    data: PairData,
    /// Counts the updates.
    edition: u64,
    /// Whether the notes of this edition are exact, as they are until a pass has tested pairs.
    is_fresh: bool,
    /// The work since the last call to [`Self::update`].
    box_tests: usize,
    narrow_tests: usize,
    /// The indices of the pairs that the pass in hand is to visit, in order.
    queue: Scratch<u32>,
    /// During an update, the pages with pairs that have a moved object, and a bit for each such pair.
    suspects: Scratch<(u32, u32)>,
    /// During an update, the keys of the pairs that have a moved object now, and of those that are gone.
    found: Scratch<u64>,
    lost: Scratch<u64>,
}
clone_by_field!(PairCache {
    list,
    data,
    edition,
    is_fresh,
    box_tests,
    narrow_tests,
    queue,
    suspects,
    found,
    lost
});

impl PairCache {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn edition(&self) -> u64 {
        self.edition
    }

    /// The box tests and the narrow tests since the last update began.
    pub(super) fn work(&self) -> [usize; 2] {
        [self.box_tests, self.narrow_tests]
    }

    pub(super) fn count_work(&mut self, [box_tests, narrow_tests]: [usize; 2]) {
        (self.box_tests, self.narrow_tests) =
            (self.box_tests + box_tests, self.narrow_tests + narrow_tests);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &CachedPair> {
        self.list.iter()
    }

    #[inline]
    pub(super) fn pair(&self, index: u32) -> &CachedPair {
        self.list.at(index)
    }

    #[inline]
    pub(super) fn kept(&self) -> &KeptManifolds {
        &self.data.manifolds
    }

    pub(super) fn pair_and_kept(&mut self, index: u32) -> (&mut CachedPair, &mut KeptManifolds) {
        (self.list.at_mut(index), &mut self.data.manifolds)
    }

    /// The index of the pair of two slots. `hint` speeds up a search for a slightly later pair.
    #[inline]
    pub(super) fn find(&self, slots: [u32; 2], hint: &mut usize) -> Option<u32> {
        self.list.find(pair_key(slots[0], slots[1]), hint)
    }

    /// The ranges of keys in which something has changed after an `edition`, or else all keys.
    pub(super) fn changed_ranges(
        &self,
        edition: Option<u64>,
    ) -> impl Iterator<Item = core::ops::Range<u64>> {
        let edition = edition.filter(|_| !self.list.is_empty());
        let pages = edition.map_or(0, |_| self.list.page_count());
        let start = |position: usize| self.list.start(position).unwrap_or(u64::MAX);
        let changed =
            (0..pages).filter(move |&position| Some(self.list.note(position).edition) > edition);
        changed
            .map(move |position| start(position)..start(position + 1))
            .chain(edition.is_none().then_some(0..u64::MAX))
    }

    /// Only for a cache that is up to date.
    #[cfg(test)]
    pub(super) fn validate(
        &self,
        store: &super::store::ObjectStore,
        broad_phase: &super::broad_phase::BroadPhase,
    ) {
        self.list.validate();
        self.data.validate(self.list.iter());
        for position in 0..self.list.page_count() {
            for (lane, pair) in self.list.page(position).1.iter().enumerate() {
                let [first, second] = pair.slots.map(|slot| store.entry(slot));
                assert!(!first.is_vacant() && !second.is_vacant() && pair.slots[0] < pair.slots[1]);
                assert!(broad_phase.may_pair(store, pair.slots));
                let is_noted = self.list.note(position).close >> lane & 1 != 0;
                assert!(is_noted || pair.separation > store.settings().contacts.look_ahead());
                let bounded =
                    [first, second].iter().all(|it| !it.object.geometry().is_half_space());
                assert!(
                    !bounded || crate::tree::Box3::from(first.fat).overlaps(&second.fat.into())
                );
            }
        }
    }
}
