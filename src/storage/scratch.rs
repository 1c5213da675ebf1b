//! Working memory that is kept between calls only to spare the allocation.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

/// A list that holds no state, so a clone gets its own.
#[derive(Debug)]
pub(crate) struct Scratch<T>(Vec<T>);

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> Deref for Scratch<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Scratch<T> {
    /// Empties the list, and [`trim`]s it.
    #[inline]
    pub(crate) fn reset(&mut self, needed: usize) {
        self.0.clear();
        trim(&mut self.0, needed);
    }
}

/// Whether `list` has room for far more than is `needed`. The slack is wide, so that a load that
/// merely varies never allocates.
#[inline]
pub(crate) fn is_oversized<T>(list: &Vec<T>, needed: usize) -> bool {
    list.capacity() > 4 * needed + 256
}

/// Gives memory back if `list` [`is_oversized`].
#[inline]
pub(crate) fn trim<T>(list: &mut Vec<T>, needed: usize) {
    if is_oversized(list, needed) {
        list.shrink_to(2 * needed);
    }
}

/// If `list` has outgrown its earlier `capacity`, makes sure that the next frames will not.
pub(crate) fn leave_room<T>(list: &mut Vec<T>, capacity: usize) {
    if list.capacity() > capacity {
        list.reserve_exact(list.len() / 2 + 16);
    }
}
