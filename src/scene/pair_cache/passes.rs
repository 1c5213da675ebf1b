//! A pass over the cached pairs first fills the queue with those that it needs, then resolves each.

use super::{PageNote, PairCache};
use crate::math::{Each, bits};
use crate::scene::broad_phase::BroadPhase;
use crate::scene::entry::Entry;
use crate::scene::narrow_phase::{KeptAnswer, Need};
use crate::scene::store::ObjectStore;
use crate::storage::{Keyed, leave_room, prefetch};
use crate::tree::{Threads, pair_key};

/// How many pairs are prefetched at a time.
const BATCH: usize = 4;

impl PairCache {
    #[inline]
    pub(in crate::scene) fn queue(&self) -> &[u32] {
        &self.queue
    }

    /// Queues the pairs that may be within the look-ahead distance. Given an `edition`, it may leave
    /// out those that have not changed after it.
    pub(in crate::scene) fn queue_close(&mut self, store: &ObjectStore, edition: Option<u64>) {
        let (look_ahead, capacity) =
            (store.settings().contacts.look_ahead(), self.queue.capacity());
        self.queue.clear();
        let exact = core::mem::take(&mut self.is_fresh).then_some(self.edition);
        for position in 0..self.list.page_count() {
            let note = self.list.note(position);
            if note.close == 0 || Some(note.edition) <= edition {
                continue;
            }
            let (first, pairs) = self.list.page(position);
            let is_close = |lane: usize| u32::from(pairs[lane].separation <= look_ahead);
            let mut close = note.close;
            if Some(note.edition) != exact {
                close = bits(close).fold(0, |close, lane| close | is_close(lane) << lane);
            }
            self.queue.extend(bits(close).map(|lane| first + lane as u32));
            if close != note.close {
                self.list.set_note(position, PageNote { close, ..note });
            }
        }
        leave_room(&mut self.queue, capacity);
    }

    /// [`Self::queue_close`] for the pairs whose lesser slot is one of `slots`, which are sorted.
    pub(in crate::scene) fn queue_close_above(&mut self, store: &ObjectStore, slots: &[u32]) {
        let (look_ahead, mut hint) = (store.settings().contacts.look_ahead(), 0);
        self.queue.clear();
        for &slot in slots {
            let pairs = self.list.items_from(pair_key(slot, slot), &mut hint);
            let close = pairs
                .take_while(|(_, pair)| pair.slots[0] == slot)
                .filter(|(_, pair)| pair.separation <= look_ahead);
            self.queue.extend(close.map(|(index, _)| index));
        }
    }

    /// [`Self::queue_close`] for the pairs with one of `slots`.
    pub(in crate::scene) fn queue_close_with(
        &mut self,
        store: &ObjectStore,
        broad_phase: &BroadPhase,
        slots: &[u32],
    ) {
        let look_ahead = store.settings().contacts.look_ahead();
        self.queue.clear();
        for &slot in slots {
            self.box_tests += broad_phase.each_neighbour(store, slot, &mut |other| {
                let index = self.list.find(pair_key(slot, other), &mut 0);
                self.queue
                    .extend(index.filter(|&index| self.list.at(index).separation <= look_ahead));
            });
        }
        self.queue.sort_unstable_by_key(|&index| self.list.at(index).key());
        self.queue.dedup();
    }

    /// [`Self::queue_close`] for the pairs of `slot` with one of `others`, which are sorted.
    pub(in crate::scene) fn queue_close_between(
        &mut self,
        store: &ObjectStore,
        slot: u32,
        others: &[u32],
    ) {
        let (look_ahead, mut hint) = (store.settings().contacts.look_ahead(), 0);
        self.queue.clear();
        let indices =
            others.iter().filter_map(|&other| self.list.find(pair_key(slot, other), &mut hint));
        self.queue.extend(indices.filter(|&index| self.list.at(index).separation <= look_ahead));
    }

    /// Due before each queued pair in turn, with its `place` in the queue. It prefetches the objects
    /// of the pairs that are coming up, and the pairs after those. `also` may prefetch more.
    #[inline]
    pub(in crate::scene) fn prefetch(
        &self,
        store: &ObjectStore,
        place: usize,
        also: impl FnOnce(&[[u32; 2]]),
    ) {
        let batch_at =
            |ahead: usize| self.queue.get(place + ahead * BATCH..)?.first_chunk::<BATCH>();
        if !place.is_multiple_of(BATCH) {
            return;
        }
        for &index in batch_at(4).into_iter().flatten() {
            prefetch(&self.list.at(index).slots);
            prefetch(&self.list.at(index).kept);
        }
        let Some(batch) = batch_at(2) else { return };
        also(&batch.each(|index| {
            let pair = self.list.at(index);
            // Threads may have found it apart since it was queued.
            if pair.separation > store.settings().contacts.look_ahead() {
                return [0; 2];
            }
            let entries = pair.slots.each(|slot| store.entry(slot));
            entries.each(Entry::prefetch_labels);
            if pair.is_unknown() {
                entries.each(Entry::prefetch_instance);
            } else if let Some(answer) = self.data.answer(pair) {
                answer.prefetch();
            }
            pair.slots
        }));
    }

    /// Whether the pair at `index` touches. If so, [`Self::answer`] then has what is needed.
    #[inline]
    pub(in crate::scene) fn resolve(
        &mut self,
        store: &ObjectStore,
        index: u32,
        need: Need,
    ) -> bool {
        let pair = self.list.at(index);
        if self.data.covers(pair, need) {
            return pair.separation <= 0.0;
        }
        self.narrow_tests += 1;
        let pair = self.list.at_mut(index);
        if let Some(answer) = pair.test(store, need) {
            self.data.record(pair, answer);
        }
        pair.separation <= 0.0
    }

    #[inline]
    pub(in crate::scene) fn answer(&self, index: u32) -> Option<&KeptAnswer> {
        self.data.answer(self.list.at(index))
    }

    /// Resolves the queued pairs, ahead of a pass that reads them. Each share of the work gets a
    /// closure from `judge`, which says what is needed of a pair.
    pub(in crate::scene) fn resolve_queue<J: FnMut([&Entry; 2]) -> Option<Need>>(
        &mut self,
        store: &ObjectStore,
        threads: Threads,
        judge: impl Fn() -> J + Sync,
    ) {
        match threads {
            Threads::One => {
                let mut need_of = judge();
                for place in 0..self.queue.len() {
                    self.prefetch(store, place, |_| {});
                    let index = self.queue[place];
                    if let Some(need) =
                        need_of(self.pair(index).slots.each(|slot| store.entry(slot)))
                    {
                        self.resolve(store, index, need);
                    }
                }
            }
            #[cfg(feature = "parallel")]
            Threads::Many => self.resolve_on_threads(store, judge),
        }
    }

    #[cfg(feature = "parallel")]
    fn resolve_on_threads<J: FnMut([&Entry; 2]) -> Option<Need>>(
        &mut self,
        store: &ObjectStore,
        judge: impl Fn() -> J + Sync,
    ) {
        use alloc::vec::Vec;

        use rayon::prelude::*;

        const SHARE: usize = 512;
        let run = |start: usize| {
            let (mut tested, mut answers, mut need_of) =
                (Vec::with_capacity(SHARE), Vec::with_capacity(SHARE), judge());
            for place in start..self.queue.len().min(start + SHARE) {
                self.prefetch(store, place, |_| {});
                let (index, mut pair) = (self.queue[place], *self.pair(self.queue[place]));
                let need = need_of(pair.slots.each(|slot| store.entry(slot)));
                if let Some(need) = need.filter(|&need| !self.data.covers(&pair, need)) {
                    answers.extend(pair.test(store, need).map(|answer| (index, answer)));
                    tested.push((index, pair));
                }
            }
            (tested, answers)
        };
        let starts = (0..self.queue.len()).into_par_iter().step_by(SHARE);
        for (tested, answers) in starts.with_max_len(1).map(run).collect::<Vec<_>>() {
            self.narrow_tests += tested.len();
            let mut answers = answers.into_iter().peekable();
            for (place, &(index, pair)) in tested.iter().enumerate() {
                if let Some(&(ahead, _)) = tested.get(place + 4 * BATCH) {
                    prefetch(&self.list.at(ahead).slots);
                }
                let cached = self.list.at_mut(index);
                *cached = pair;
                if let Some((_, answer)) = answers.next_if(|answer| answer.0 == index) {
                    self.data.record(cached, answer);
                }
            }
        }
    }
}
