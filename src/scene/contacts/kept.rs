//! The manifolds that pairs keep. They stay as they were computed, so a frame that only carries
//! them along writes nothing, and leaves a rollback nothing to copy.

use super::carry::Pose;
use super::seams::SeamNote;
use crate::query::Manifold;
use crate::storage::{Pool, clone_by_field};

/// The index of no record, and of no link.
const NONE: u32 = u32::MAX >> 1;

/// What a pair holds: the index of its first record, and a bit for whether it has moved since.
#[derive(Clone, Copy, Debug)]
pub(in crate::scene) struct Handle(u32);

impl Handle {
    pub(in crate::scene) const EMPTY: Self = Self(NONE);

    #[inline]
    fn index(self) -> u32 {
        self.0 & NONE
    }

    #[inline]
    pub(super) fn has_moved(self) -> bool {
        self.0 > NONE
    }

    #[inline]
    pub(in crate::scene) fn mark_moved(&mut self) {
        self.0 |= !NONE;
    }
}

/// What a pair's manifolds were computed from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Basis {
    /// Whether the object in the greater slot was first.
    pub(super) swapped: bool,
    pub(super) poses: [Pose; 2],
    /// The edition of the pair cache.
    pub(super) edition: u64,
    pub(super) seams: SeamNote,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub(super) basis: Basis,
    /// The link with the first manifold.
    head: u32,
    /// The record for the pair the other way round. Only that gives a response the very points
    /// and ids of its objects' own query.
    reverse: u32,
}

impl Record {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.head == NONE
    }
}

#[derive(Clone, Copy, Debug)]
struct KeptManifold {
    manifold: Manifold,
    next: u32,
}

#[derive(Debug, Default)]
pub(in crate::scene) struct KeptManifolds {
    records: Pool<Record>,
    links: Pool<KeptManifold>,
}
clone_by_field!(KeptManifolds { records, links });

fn store<T: Copy>(pool: &mut Pool<T>, value: T) -> u32 {
    let capacity = pool.capacity();
    let index = pool.acquire(|| value);
    pool.leave_room(capacity);
    pool[index] = value;
    index
}

impl KeptManifolds {
    /// How many manifolds there are.
    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    /// A pair's records, of which there are at most two, with their indices.
    #[inline]
    fn records(&self, handle: Handle) -> impl Iterator<Item = (u32, &Record)> {
        let at = |index: u32| Some((index, self.records.get(index)?));
        core::iter::successors(at(handle.index()), move |(_, record)| at(record.reverse))
    }

    #[inline]
    fn find(&self, handle: Handle, swapped: bool) -> Option<(u32, &Record)> {
        self.records(handle).find(|(_, record)| record.basis.swapped == swapped)
    }

    #[inline]
    pub(super) fn record(&self, handle: Handle, swapped: bool) -> Option<&Record> {
        self.find(handle, swapped).map(|(_, record)| record)
    }

    #[inline]
    pub(super) fn manifolds(&self, record: &Record) -> impl Iterator<Item = &Manifold> {
        core::iter::successors(self.links.get(record.head), |link| self.links.get(link.next))
            .map(|link| &link.manifold)
    }

    /// Gives a pair these manifolds, in place of any that it has this way round.
    pub(super) fn put<'a>(
        &mut self,
        handle: &mut Handle,
        basis: Basis,
        manifolds: impl IntoIterator<Item = &'a Manifold>,
    ) {
        // The bit is to be cleared, so no record from before the move may stay.
        if handle.has_moved() {
            self.release(handle);
        }
        let index = match self.find(*handle, basis.swapped) {
            Some((index, record)) => {
                self.release_links(record.head);
                index
            }
            None => {
                let record = Record { basis, head: NONE, reverse: handle.index() };
                *handle = Handle(store(&mut self.records, record));
                handle.index()
            }
        };
        let (mut head, mut tail) = (NONE, NONE);
        for &manifold in manifolds {
            let link = store(&mut self.links, KeptManifold { manifold, next: NONE });
            *if tail == NONE { &mut head } else { &mut self.links[tail].next } = link;
            tail = link;
        }
        self.records[index] = Record { basis, head, ..self.records[index] };
    }

    pub(super) fn set_seams(&mut self, handle: Handle, swapped: bool, seams: SeamNote) {
        if let Some((index, _)) = self.find(handle, swapped) {
            self.records[index].basis.seams = seams;
        }
    }

    fn release_links(&mut self, mut index: u32) {
        while index != NONE {
            self.links.release(index);
            index = self.links[index].next;
        }
    }

    /// Drops all that a pair keeps.
    pub(in crate::scene) fn release(&mut self, handle: &mut Handle) {
        let mut index = core::mem::replace(handle, Handle::EMPTY).index();
        while let Some(&Record { head, reverse, .. }) = self.records.get(index) {
            self.release_links(head);
            self.records.release(core::mem::replace(&mut index, reverse));
        }
    }

    /// Whether the pools are far larger than this many pairs need.
    pub(in crate::scene) fn is_oversized(&self, pairs: usize) -> bool {
        self.records.places() > 4 * pairs + 64
            || self.links.places() > 4 * (pairs + self.len()) + 256
    }

    /// Takes over what a pair keeps in `old`.
    pub(in crate::scene) fn adopt(&mut self, handle: &mut Handle, old: &Self) {
        let before = core::mem::replace(handle, Handle::EMPTY);
        for (_, record) in old.records(before) {
            self.put(handle, record.basis, old.manifolds(record));
        }
        if before.has_moved() {
            handle.mark_moved();
        }
    }

    /// Panics unless the `handles` hold each record and each link exactly once.
    #[cfg(test)]
    pub(in crate::scene) fn validate(&self, handles: impl Iterator<Item = Handle>) {
        let (mut held, mut links) = (alloc::collections::BTreeSet::new(), 0);
        for (index, record) in handles.flat_map(|handle| self.records(handle)) {
            assert!(held.insert(index));
            links += self.manifolds(record).count();
        }
        assert_eq!((held.len(), links), (self.records.len(), self.links.len()));
    }
}
