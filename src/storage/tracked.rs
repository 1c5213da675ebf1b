//! A vector that knows where it differs from its clones.
//!
//! A write gives its block of elements a stamp that no other write, to any vector, has. Clones copy
//! the stamps, so blocks with equal stamps are equal, whatever the history of the two vectors. A
//! second level of stamps, one for each group of blocks, keeps the comparison short.

use alloc::vec::Vec;
use core::ops::{Deref, Index, IndexMut};
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::{push_tight, trim};
use crate::math::Each;

/// Blocks in a group.
const GROUP: usize = 32;

/// Gives out numbers that no other does. A clone starts somewhere new.
#[derive(Debug)]
pub(crate) struct Stamps(u64);

impl Default for Stamps {
    fn default() -> Self {
        static MADE: AtomicU32 = AtomicU32::new(1);
        // Multiples of the golden ratio lie evenly spread, however many there are.
        Self(u64::from(MADE.fetch_add(1, Ordering::Relaxed)).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }
}

impl Clone for Stamps {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Stamps {
    #[inline]
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1);
        self.0
    }

    pub(crate) fn last(&self) -> u64 {
        self.0
    }
}

/// Its elements must not change behind a shared reference.
#[derive(Debug)]
pub(crate) struct Tracked<T> {
    items: Vec<T>,
    /// Whether another vector may have the same `base`. Until then, writes need no stamps.
    shared: AtomicBool,
    /// Whether it has grown since it last settled.
    growing: bool,
    /// Stamps are only compared between vectors with the same base.
    base: u64,
    /// The last write to each block and to each group; 0 or missing if there was none.
    blocks: Vec<u64>,
    groups: Vec<u64>,
    stamps: Stamps,
}

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Tracked<T> {
    fn from(items: Vec<T>) -> Self {
        let mut stamps = Stamps::default();
        let (shared, base) = (AtomicBool::new(false), stamps.next());
        Self { items, shared, growing: false, base, blocks: Vec::new(), groups: Vec::new(), stamps }
    }
}

impl<T> Tracked<T> {
    /// Elements in a block: a few cache lines.
    const BLOCK: usize = (128 / size_of::<T>()).next_power_of_two();

    /// Records a change to one element.
    #[inline]
    pub(crate) fn mark(&mut self, index: usize) {
        if *self.shared.get_mut() {
            self.stamp(index / Self::BLOCK);
        }
    }

    #[inline(never)]
    fn stamp(&mut self, block: usize) {
        if block >= self.blocks.len() {
            self.cover(self.items.capacity().div_ceil(Self::BLOCK * GROUP).max(block / GROUP + 1));
        }
        let stamp = self.stamps.next();
        (self.blocks[block], self.groups[block / GROUP]) = (stamp, stamp);
    }

    fn cover(&mut self, groups: usize) {
        self.groups.resize(groups, 0);
        self.blocks.resize(groups * GROUP, 0);
    }

    /// All the elements, which all count as changed.
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        if core::mem::take(self.shared.get_mut()) {
            self.base = self.stamps.next();
            self.cover(0);
        }
        &mut self.items
    }

    /// All the elements. The caller must [`Self::mark`] each that it leaves changed.
    #[inline]
    pub(crate) fn unmarked_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        push_tight(&mut self.items, item);
        self.mark(self.items.len() - 1);
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    /// Pushes values from `make` until there is an element at `index`.
    #[inline]
    pub(crate) fn reach(&mut self, index: usize, make: impl Fn() -> T) {
        while self.items.len() <= index {
            self.push(make());
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.items.capacity()
    }

    /// Makes room for one more. Growing by a quarter each time would copy a level five times over as
    /// it is loaded, so the room doubles until [`Self::settle`] takes it back.
    #[inline]
    pub(crate) fn make_room(&mut self) {
        if self.len() == self.capacity() && core::mem::replace(&mut self.growing, true) {
            self.reserve_total(2 * self.len());
        }
    }

    pub(crate) fn settle(&mut self) {
        if core::mem::take(&mut self.growing) {
            self.items.shrink_to(self.len() + self.len() / 4 + 4);
        }
    }

    pub(crate) fn reserve_total(&mut self, capacity: usize) {
        self.items.reserve_exact(capacity.saturating_sub(self.items.len()));
    }
}

impl<T: Clone> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        source.shared.store(true, Ordering::Relaxed);
        *self.shared.get_mut() = true;
        self.items.truncate(source.len());
        let common = self.items.len();
        if self.base == source.base {
            if self.groups.len() < source.groups.len() {
                self.cover(source.groups.len());
            }
            let stamp = |stamps: &[u64], index: usize| stamps.get(index).copied().unwrap_or(0);
            for (group, own) in self.groups.iter_mut().enumerate() {
                if *own == stamp(&source.groups, group) {
                    continue;
                }
                *own = stamp(&source.groups, group);
                for block in group * GROUP..(group + 1) * GROUP {
                    if self.blocks[block] != stamp(&source.blocks, block) {
                        self.blocks[block] = stamp(&source.blocks, block);
                        let [start, end] =
                            [block, block + 1].each(|at| common.min(at * Self::BLOCK));
                        self.items[start..end].clone_from_slice(&source.items[start..end]);
                    }
                }
            }
        } else {
            self.items.clone_from_slice(&source.items[..common]);
            self.base = source.base;
            self.blocks.clone_from(&source.blocks);
            self.groups.clone_from(&source.groups);
            trim(&mut self.blocks, source.blocks.len());
            trim(&mut self.items, source.capacity() / 2);
        }
        if self.capacity() < source.len() {
            // A first copy gets no room to grow, since most are never written to.
            self.reserve_total(if self.capacity() == 0 { source.len() } else { source.capacity() });
        }
        self.items.extend_from_slice(&source.items[common..]);
    }
}

impl<T> Deref for Tracked<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<usize> for Tracked<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Tracked<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.mark(index);
        &mut self.items[index]
    }
}
