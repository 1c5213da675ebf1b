//! The lists that a scene returns. None of them borrows it.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::iter::FusedIterator;

use smallvec::SmallVec;

use crate::storage::{is_oversized, leave_room};

/// Pairs or events from a [`Scene`](crate::Scene), which may be edited while they are read.
///
/// The scene reuses the buffer once the list is dropped, so a steady frame does not allocate.
#[derive(Clone, Debug)]
#[must_use]
pub struct List<I> {
    items: Arc<Vec<I>>,
    next: usize,
}

impl<I> List<I> {
    /// The items that are left.
    #[inline]
    pub(super) fn as_slice(&self) -> &[I] {
        &self.items[self.next..]
    }
}

impl<I: Copy> Iterator for List<I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        let item = *self.items.get(self.next)?;
        self.next += 1;
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.items.len() - self.next, Some(self.items.len() - self.next))
    }
}

impl<I: Copy> ExactSizeIterator for List<I> {}
impl<I: Copy> FusedIterator for List<I> {}

/// The scene's side of a [`List`].
#[derive(Debug)]
pub(crate) struct Buffer<I>(Option<Arc<Vec<I>>>);

impl<I> Default for Buffer<I> {
    fn default() -> Self {
        Self(None)
    }
}

/// A cloned scene gets a buffer of its own.
impl<I> Clone for Buffer<I> {
    fn clone(&self) -> Self {
        Self(None)
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<I: Copy> Buffer<I> {
    /// Gives memory back if the buffer has room for far more items than are `needed`.
    #[inline]
    pub(crate) fn trim(&mut self, needed: usize) {
        self.0.take_if(|items| is_oversized(items, needed));
    }

    /// Refills the buffer, or a new one if a list still holds it.
    pub(crate) fn fill(&mut self, fill: impl FnOnce(&mut Vec<I>)) -> List<I> {
        let mut items =
            self.0.take().filter(|items| Arc::strong_count(items) == 1).unwrap_or_default();
        let list = Arc::make_mut(&mut items);
        list.clear();
        let capacity = list.capacity();
        fill(list);
        leave_room(list, capacity);
        self.0 = Some(items.clone());
        List { items, next: 0 }
    }
}

pub(crate) type Gathered<I> = SmallVec<[I; 8]>;

/// What a [`Query`](crate::Query) found. Up to eight results need no allocation.
#[derive(Clone, Debug)]
#[must_use]
pub struct Found<I>(smallvec::IntoIter<[I; 8]>);

impl<I> Found<I> {
    pub(crate) fn new(items: Gathered<I>) -> Self {
        Self(items.into_iter())
    }
}

impl<I> Iterator for Found<I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<I> ExactSizeIterator for Found<I> {}
impl<I> FusedIterator for Found<I> {}
