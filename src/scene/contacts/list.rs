//! The list of a scene's contacts.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::query::{Contacts, Manifold};
use crate::scene::{List, ObjectId};

/// One pair of a [`ContactList`].
#[derive(Clone, Copy, Debug)]
pub(in crate::scene) struct Listed {
    pub(super) ids: [ObjectId; 2],
    /// Its index in the pair cache.
    pub(super) index: u32,
    /// Its manifolds lie in the list's from `start` up to `end`.
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Listed {
    #[inline]
    pub(super) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The manifolds of a [`Scene`](crate::Scene), which may be edited while they are read.
///
/// The scene reuses the buffer once the list is dropped, so a steady frame does not allocate.
#[derive(Clone)]
#[must_use]
pub struct ContactList {
    pub(super) pairs: List<Listed>,
    pub(super) manifolds: List<Manifold>,
}

impl ContactList {
    /// The pairs, in the order of their ids.
    #[inline]
    pub fn iter(&self) -> ContactPairs<'_> {
        ContactPairs { pairs: self.pairs.as_slice().iter(), manifolds: self.manifolds.as_slice() }
    }

    /// How many pairs there are.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Whether there is no contact.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// If the next pair has this `index` in the pair cache, takes it off the list and returns true.
    /// `contacts` gets its manifolds, or else none.
    #[inline]
    pub(in crate::scene) fn take(&mut self, index: u32, contacts: &mut Contacts) -> bool {
        contacts.0.clear();
        if let Some(pair) = self.pairs.as_slice().first().filter(|next| next.index == index) {
            contacts.0.extend_from_slice(&self.manifolds.as_slice()[pair.range()]);
            self.pairs.next();
        }
        !contacts.is_empty()
    }
}

impl PartialEq for ContactList {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl fmt::Debug for ContactList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
    }
}

impl<'a> IntoIterator for &'a ContactList {
    type Item = ContactPair<'a>;
    type IntoIter = ContactPairs<'a>;

    #[inline]
    fn into_iter(self) -> ContactPairs<'a> {
        self.iter()
    }
}

/// Two objects of a [`ContactList`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPair<'a> {
    /// The lesser id. A normal is the way to move this object out.
    pub first: ObjectId,
    /// The other.
    pub second: ObjectId,
    manifolds: &'a [Manifold],
}

impl<'a> ContactPair<'a> {
    /// At least one manifold. Each point's id is distinct among those of this pair.
    #[inline]
    pub fn manifolds(&self) -> &'a [Manifold] {
        self.manifolds
    }
}

/// The iterator of a [`ContactList`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ContactPairs<'a> {
    pairs: core::slice::Iter<'a, Listed>,
    manifolds: &'a [Manifold],
}

impl<'a> Iterator for ContactPairs<'a> {
    type Item = ContactPair<'a>;

    #[inline]
    fn next(&mut self) -> Option<ContactPair<'a>> {
        let pair = self.pairs.next()?;
        let [first, second] = pair.ids;
        Some(ContactPair { first, second, manifolds: &self.manifolds[pair.range()] })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.pairs.size_hint()
    }
}

impl ExactSizeIterator for ContactPairs<'_> {}
impl FusedIterator for ContactPairs<'_> {}
