//! What a scene holds for its contacts.

use alloc::vec::Vec;
use core::ops::Range;

use super::list::Listed;
use super::seams::{SeamLog, SeamNote};
use crate::query::{Contacts, Manifold};
use crate::scene::lists::Buffer;
use crate::scene::narrow_phase::CachedPair;
use crate::storage::{Scratch, Tracked, clone_by_field};

/// What contacts need besides the manifolds, which are in the pair cache.
#[derive(Debug, Default)]
pub(in crate::scene) struct ContactState {
    pub(super) seams: SeamLog,
    /// By slot, the last edition in which a part of an object's geometry was edited.
    pub(super) edited: Tracked<u64>,
    pub(super) pairs: Buffer<Listed>,
    pub(super) manifolds: Buffer<Manifold>,
    pub(super) shares: Scratch<Share>,
    lent: Scratch<Contacts>,
}
clone_by_field!(ContactState { seams, edited, pairs, manifolds, shares, lent });

impl ContactState {
    /// Room for the manifolds that a response is given, which keeps what it has allocated.
    pub(in crate::scene) fn lent(&mut self) -> &mut Contacts {
        self.lent.resize_with(1, Contacts::default);
        &mut self.lent[0]
    }
}

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    /// It is further apart than the look-ahead.
    Apart,
    /// Its neighbours are as they were.
    Confirmed(SeamNote),
    /// It has these manifolds of the share's.
    Computed(SeamNote, Range<usize>),
}

/// What is to be written back for the pair at `index`.
#[derive(Clone, Debug)]
pub(super) struct Update {
    pub(super) index: u32,
    pub(super) pair: CachedPair,
    pub(super) swapped: bool,
    pub(super) outcome: Outcome,
}

/// The results for some of the queue.
#[derive(Debug, Default)]
pub(super) struct Share {
    pub(super) pairs: Vec<Listed>,
    pub(super) manifolds: Vec<Manifold>,
    pub(super) updates: Vec<Update>,
    pub(super) box_tests: usize,
}
