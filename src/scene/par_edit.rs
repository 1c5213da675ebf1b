//! Edits every object on rayon's threads.
//!
//! The slots are taken in waves. While the threads edit the objects of one, the BVH follows the
//! wave before, in the order of the slots, and so comes out as it does on one thread.

use alloc::vec::Vec;

use rayon::prelude::*;

use super::broad_phase::BroadPhase;
use super::entry::{AHEAD, Edit, Entry};
use super::id::ObjectId;
use super::scene_core::SceneCore;
use super::store::Slots;
use crate::error::Error;
use crate::object::Object;

/// The slots in one thread's share of a wave.
const SHARE: usize = 256;
/// The BVH follows the last wave with nothing beside it, so waves are many.
const WAVES: usize = 16;

/// Tells the core of every edit, even if the user's closure panics.
struct WaveRecording<'a> {
    core: &'a mut SceneCore,
    /// By slot.
    edits: Vec<Edit>,
    /// The broad phase has followed the edits below this slot.
    followed: usize,
}

impl Drop for WaveRecording<'_> {
    fn drop(&mut self) {
        for (slot, &edit) in
            self.edits.iter().enumerate().filter(|&(_, &edit)| edit != Edit::Nothing)
        {
            self.core.store.record(slot, edit);
            if slot >= self.followed {
                self.core.tell_broad_phase(slot, edit);
            }
        }
    }
}

/// Some neighbouring slots, with a place for what happens to each.
struct EditShare<'a> {
    start: usize,
    slots: Slots<'a>,
    edits: &'a mut [Edit],
}

impl EditShare<'_> {
    /// `edit` also gets the index within the share. Returns the first error.
    fn edit(
        &mut self,
        tag: u32,
        edit: &mut dyn FnMut(ObjectId, usize, &mut Object) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (index, recorded) in self.edits.iter_mut().enumerate() {
            self.slots.entries.get(index + AHEAD).into_iter().for_each(Entry::prefetch);
            let entry: &Entry = &self.slots.entries[index];
            if !entry.is_vacant() {
                let id = ObjectId { key: entry.key, tag };
                if let Err(error) = edit(id, index, self.slots.guard(index, recorded).object()) {
                    outcome = outcome.and(Err(error));
                }
            }
        }
        outcome
    }

    /// Returns the slot after the share.
    fn follow(&self, broad_phase: &mut BroadPhase) -> usize {
        let (entry, mut escapes) =
            (|slot: u32| &self.slots.entries[slot as usize - self.start], Vec::new());
        for (slot, &edit) in (self.start as u32..).zip(&*self.edits) {
            match edit {
                Edit::Nothing => {}
                Edit::Contained => broad_phase.mark_changed(slot),
                Edit::Escaped | Edit::Replaced => escapes.push(slot),
            }
        }
        broad_phase.place_all(&escapes, entry);
        self.start + self.edits.len()
    }
}

impl SceneCore {
    /// `data` is by slot.
    pub(super) fn par_update_all<D: Send>(
        &mut self,
        data: &mut [D],
        edit: &(dyn Fn(ObjectId, &mut Object, &mut D) -> Result<(), Error> + Sync),
    ) -> Result<(), Error> {
        let (tag, edits) = (self.store.tag(), alloc::vec![Edit::Nothing; self.store.slot_count()]);
        let WaveRecording { core, edits, followed } =
            &mut WaveRecording { core: self, edits, followed: 0 };
        let (mut slots, broad_phase) = (core.store.open(), &mut core.broad_phase);
        let share = |(index, edits)| EditShare {
            start: index * SHARE,
            slots: slots.split_off(SHARE),
            edits,
        };
        let mut shares: Vec<_> = edits.chunks_mut(SHARE).enumerate().map(share).collect();
        let length = shares.len().div_ceil(WAVES).max(2 * rayon::current_num_threads());
        let (mut outcome, mut last): (_, &mut [EditShare<'_>]) = (Ok(()), &mut []);
        for (wave, data) in shares.chunks_mut(length).zip(data.chunks_mut(length * SHARE)) {
            let run = |(share, data): (&mut EditShare<'_>, &mut [D])| {
                share.edit(tag, &mut |id, index, object| edit(id, object, &mut data[index]))
            };
            let follow = || last.iter().for_each(|share| *followed = share.follow(broad_phase));
            let work = (&mut *wave, data.par_chunks_mut(SHARE)).into_par_iter().with_max_len(1);
            outcome =
                outcome.and(rayon::join(follow, || work.map(run).reduce(|| Ok(()), Result::and)).1);
            last = wave;
        }
        outcome
    }
}
