//! The pairs that have begun and not yet ended.

use alloc::vec::Vec;

use super::id::{ObjectId, slot_of};
use crate::tag::Layers;
use crate::tree::pair_key;

/// Its objects are in the order that responses see them.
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
    pub(crate) const ANSWERED: Option<u32> = Some(u32::MAX - 1);
    /// Ended, by a test that had none to run.
    pub(crate) const OVER: Option<u32> = Some(u32::MAX);

    #[inline]
    pub(super) fn key(&self) -> u64 {
        pair_key(slot_of(self.ids[0].key) as u32, slot_of(self.ids[1].key) as u32)
    }
}

/// It is valid after every step, so a response may break off or panic at any time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Touches {
    /// Sorted by key at the start of a test, which appends those that begin.
    pub(crate) list: Vec<Touch>,
}

impl Touches {
    pub(super) fn tidy(&mut self) {
        self.list.retain(|touch| touch.ended < Touch::ANSWERED);
        self.list.sort_unstable_by_key(|touch| (touch.key(), touch.ids, touch.classes));
    }
}
