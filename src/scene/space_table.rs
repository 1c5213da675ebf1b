//! The ids of a scene's spaces. A space's slot is also the number of its tree in the BVH.

use slotmap::{DefaultKey, Key};

use super::id::slot_of;
use super::keys::KeyPool;
use crate::storage::{SortedList, Tracked, clone_by_field};

#[derive(Debug)]
pub(crate) struct SpaceTable {
    pool: KeyPool,
    /// By slot. Null in a vacant one.
    keys: Tracked<DefaultKey>,
    /// Each space's parent with the space. The BVH has no entry for one that is empty.
    children: SortedList<u64>,
}
clone_by_field!(SpaceTable { pool, keys, children });

impl SpaceTable {
    /// Has only the root.
    pub(super) fn new() -> Self {
        let mut pool = KeyPool::default();
        Self { keys: alloc::vec![pool.take()].into(), pool, children: SortedList::default() }
    }

    /// The other keys that `pool` has given out are yet to be occupied.
    #[cfg(feature = "serde")]
    pub(super) fn restored(pool: KeyPool) -> Self {
        Self { pool, ..Self::new() }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn pool(&self) -> &KeyPool {
        &self.pool
    }

    pub(super) fn len(&self) -> usize {
        self.pool.len()
    }

    pub(crate) fn key(&self, tree: u32) -> DefaultKey {
        self.keys[tree as usize]
    }

    pub(super) fn tree(&self, key: DefaultKey) -> Option<u32> {
        (self.keys.get(slot_of(key)) == Some(&key)).then_some(slot_of(key) as u32)
    }

    /// The root first.
    pub(crate) fn trees(&self) -> impl ExactSizeIterator<Item = u32> {
        let mut trees = (0..).zip(self.keys.iter()).filter(|(_, key)| !key.is_null());
        (0..self.len()).map(move |_| trees.next().map_or(0, |(tree, _)| tree))
    }

    pub(super) fn new_key(&mut self) -> DefaultKey {
        self.pool.take()
    }

    /// Makes a space in `parent`, under a key that was given out.
    pub(super) fn occupy(&mut self, key: DefaultKey, parent: u32) -> u32 {
        let slot = slot_of(key);
        self.keys.reach(slot, DefaultKey::null);
        self.keys[slot] = key;
        self.children.set([parent, slot as u32], true);
        slot as u32
    }

    /// Only for a space with no children.
    pub(super) fn remove(&mut self, tree: u32, parent: u32) {
        self.pool.give_back(core::mem::take(&mut self.keys[tree as usize]));
        self.children.set([parent, tree], false);
    }

    pub(super) fn first_child(&self, tree: u32) -> Option<u32> {
        self.children.paired_with(tree).next()
    }

    pub(super) fn set_parent(&mut self, tree: u32, [old, new]: [u32; 2]) {
        self.children.set([old, tree], false);
        self.children.set([new, tree], true);
    }
}
