//! Values with indices that stay put, and are reused.

use core::ops::{Index, IndexMut};

use super::{Tracked, clone_by_field};

/// A released value stays in its place until that is reused.
#[derive(Debug)]
pub(crate) struct Pool<T> {
    values: Tracked<T>,
    free: Tracked<u32>,
}
clone_by_field!(Pool<T: Clone> { values, free });

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { values: Tracked::default(), free: Tracked::default() }
    }
}

impl<T> Pool<T> {
    /// The index of a released value, as it was left, or else of a new one from `make`.
    #[inline]
    pub(crate) fn acquire(&mut self, make: impl FnOnce() -> T) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.values.push(make());
            // Sized now, so that a release never allocates.
            self.free.reserve_total(self.values.capacity());
            self.values.len() as u32 - 1
        })
    }

    #[inline]
    pub(crate) fn release(&mut self, index: u32) {
        self.free.push(index);
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        self.values.get(index as usize)
    }

    /// How many places there are, released ones included.
    pub(crate) fn places(&self) -> usize {
        self.values.len()
    }

    /// How many values are in use.
    pub(crate) fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }

    /// If the pool has outgrown its earlier `capacity`, makes sure that a little more will fit.
    pub(crate) fn leave_room(&mut self, capacity: usize) {
        if self.capacity() > capacity {
            self.values.reserve_total(self.values.len() + self.values.len() / 4 + 2);
            self.free.reserve_total(self.values.capacity());
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.values.capacity()
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.values[index as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.values[index as usize]
    }
}
