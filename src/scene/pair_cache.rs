//! The pair cache: the sorted list of pairs whose fat AABBs overlap, kept from frame to frame.
//!
//! A pass over the pairs first fills the queue with those that it needs, then resolves each.

use core::hint::select_unpredictable;

use wide::f32x4;

use super::broad_phase::{BroadPhase, MOVED};
use super::contacts::KeptManifolds;
use super::entry::{Drift, Entry};
use super::narrow_phase::{Answer, BARELY_APART, CachedPair, Need, PairData};
use super::store::ObjectStore;
use crate::math::lanes::MinMax;
use crate::math::{Each, bits, max, min};
use crate::storage::{Change, Keyed, Scratch, SortedList, clone_by_field};
use crate::tree::{Threads, pair_key};

/// Finding one object's pairs through the BVH costs as much as passing over this many.
pub(super) const PAIRS_PER_SEARCH: usize = 256;
/// How many pairs are prefetched at a time.
const BATCH: usize = 16;

#[derive(Clone, Copy, Debug)]
struct PageNote {
    /// A bit for each pair that may be within the look-ahead distance.
    close: u32,
    /// The last edition in which a pair of the page came or went, or had an object change.
    edition: u64,
}

#[derive(Debug, Default)]
pub(super) struct PairCache {
    list: SortedList<CachedPair, PageNote>,
    data: PairData,
    /// Counts the updates.
    edition: u64,
    /// The work since the last call to [`Self::update`].
    box_tests: usize,
    narrow_tests: usize,
    /// The indices of the pairs that the pass in hand is to visit, in order.
    queue: Scratch<u32>,
    /// During an update, the pages with pairs that have a moved object, and a bit for each such pair.
    suspects: Scratch<(u32, u32)>,
    /// During an update, the keys of the pairs that have a moved object now, and of those that are gone.
    found: Scratch<u64>,
    lost: Scratch<u64>,
}
clone_by_field!(PairCache {
    list,
    data,
    edition,
    box_tests,
    narrow_tests,
    queue,
    suspects,
    found,
    lost
});

/// At most the gap between the bounding balls of each of four pairs.
#[inline(always)]
fn ball_gaps(drifts: [[&Drift; 2]; 4]) -> f32x4 {
    let signs = f32x4::from_array([-1.0, -1.0, -1.0, 1.0]);
    let [x, y, z, radii] = f32x4::transpose(drifts.each(|[first, second]| {
        f32x4::from_array(first.ball) + f32x4::from_array(second.ball) * signs
    }));
    (x * x + y * y + z * z).sqrt() * f32x4::splat(1.0 - 4.0 * f32::EPSILON) - radii
}

/// Takes from the separation of some `lanes` of a page what the travel of their objects may have closed.
#[inline]
fn age(pairs: &mut [CachedPair], mut lanes: u32, drifts: &[Drift], data: &mut PairData) {
    while lanes != 0 {
        // The first stands in for those that are missing from the last four.
        let first = lanes & lanes.wrapping_neg();
        let four = [(); 4].each(|()| {
            let lane = select_unpredictable(lanes == 0, first, lanes).trailing_zeros() as usize;
            lanes &= lanes.wrapping_sub(1);
            lane
        });
        let drifts = four.each(|lane| pairs[lane].slots.each(|slot| &drifts[slot as usize]));
        let travel = f32x4::from_array(drifts.each(|[first, second]| first.travel + second.travel));
        let before = f32x4::from_array(four.each(|lane| pairs[lane].separation));
        let left = (before * f32x4::splat(1.0 - 2.0 * f32::EPSILON) - travel).lane_max(f32x4::ZERO);
        let after = travel.simd_eq(f32x4::ZERO).select(before, left.lane_max(ball_gaps(drifts)));
        for ((lane, travel), separation) in
            four.into_iter().zip(travel.to_array()).zip(after.to_array())
        {
            pairs[lane].separation = separation;
            if travel != 0.0 {
                data.expire(&mut pairs[lane], travel);
            }
        }
    }
}

impl PairCache {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn edition(&self) -> u64 {
        self.edition
    }

    /// The box tests and the narrow tests since the last update began.
    pub(super) fn work(&self) -> [usize; 2] {
        [self.box_tests, self.narrow_tests]
    }

    pub(super) fn count_work(&mut self, [box_tests, narrow_tests]: [usize; 2]) {
        (self.box_tests, self.narrow_tests) =
            (self.box_tests + box_tests, self.narrow_tests + narrow_tests);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &CachedPair> {
        self.list.iter()
    }

    #[inline]
    pub(super) fn pair(&self, index: u32) -> &CachedPair {
        self.list.at(index)
    }

    #[inline]
    pub(super) fn kept(&self) -> &KeptManifolds {
        &self.data.manifolds
    }

    pub(super) fn pair_and_kept(&mut self, index: u32) -> (&mut CachedPair, &mut KeptManifolds) {
        (self.list.at_mut(index), &mut self.data.manifolds)
    }

    /// The index of the pair of two slots. `hint` speeds up a search for a slightly later pair.
    #[inline]
    pub(super) fn find(&self, slots: [u32; 2], hint: &mut usize) -> Option<u32> {
        self.list.find(pair_key(slots[0], slots[1]), hint)
    }

    /// The note of a page in which something has just changed.
    fn changed_note(&self) -> PageNote {
        PageNote { close: u32::MAX, edition: self.edition }
    }

    /// Follows the changes that the broad phase has noted. The caller then clears them.
    pub(super) fn update(
        &mut self,
        store: &ObjectStore,
        broad_phase: &mut BroadPhase,
        threads: Threads,
    ) {
        (self.box_tests, self.narrow_tests) = (0, 0);
        if broad_phase.changed().is_empty() {
            return;
        }
        self.edition += 1;
        let mut found = core::mem::take(&mut self.found);
        let box_tests = broad_phase.with_marks(|broad_phase| {
            let mut search = || broad_phase.find_pairs(store, &mut found, threads);
            match threads {
                Threads::One => (search(), self.age_changed(store, broad_phase)).0,
                #[cfg(feature = "parallel")]
                Threads::Many => {
                    rayon::join(&mut search, || self.age_changed(store, broad_phase)).0
                }
            }
        });
        (self.found, self.box_tests) = (found, self.box_tests + box_tests);
        self.merge_found(store.drifts());
        self.follow_local_edits(store, broad_phase);
        self.trim();
    }

    /// Ages the pairs of the changed objects, and lists the suspects.
    fn age_changed(&mut self, store: &ObjectStore, broad_phase: &BroadPhase) {
        let (flags, changed) = (broad_phase.flags(), broad_phase.changed());
        let mut pages = core::mem::take(&mut self.queue);
        pages.clear();
        if changed.len() * PAIRS_PER_SEARCH < self.list.len()
            && let Some(box_tests) = broad_phase.each_pair_below_changed(store, &mut |key| {
                pages.push(self.list.locate(key, 0) as u32)
            })
        {
            self.box_tests += box_tests;
            for &slot in changed {
                let first = self.list.locate(pair_key(slot, slot), 0);
                pages.extend(
                    first as u32..=self.list.locate(pair_key(slot, u32::MAX), first) as u32,
                );
            }
            pages.sort_unstable();
            pages.dedup();
        } else {
            pages.extend(0..self.list.page_count() as u32);
        }
        let (note, drifts) = (self.changed_note(), store.drifts());
        let flags_of =
            |pair: &CachedPair| flags[pair.slots[0] as usize] | flags[pair.slots[1] as usize];
        for position in pages.iter().map(|&position| position as usize) {
            let (mut stale, mut suspect) = (0, 0);
            for pair in self.list.page(position).1.iter().rev() {
                let flags = u32::from(flags_of(pair));
                (stale, suspect) =
                    (stale << 1 | flags & 1, suspect << 1 | flags / u32::from(MOVED));
            }
            if stale != 0 {
                self.list.set_note(position, note);
                let pairs = self.list.page_mut(position);
                age(pairs, stale, drifts, &mut self.data);
                self.suspects.push((position as u32, suspect));
            }
        }
        self.queue = pages;
    }

    /// Drops the suspects that were not found again, and adds what was found that is new.
    fn merge_found(&mut self, drifts: &[Drift]) {
        let (found, lost) = (&mut *self.found, &mut *self.lost);
        let (mut read, mut new) = (0, 0);
        for &(position, lanes) in self.suspects.iter() {
            let pairs = self.list.page(position as usize).1;
            for key in bits(lanes).map(|lane| pairs[lane].key()) {
                while let Some(&earlier) = found.get(read).filter(|&&other| other < key) {
                    found[new] = earlier;
                    (read, new) = (read + 1, new + 1);
                }
                if found.get(read) == Some(&key) {
                    read += 1;
                } else {
                    lost.push(key);
                }
            }
        }
        found.drain(new..read);
        let (mut new, mut lost) = (&found[..], &lost[..]);
        let changes = core::iter::from_fn(|| {
            if lost.first().is_some_and(|lost| new.first().is_none_or(|new| lost < new)) {
                lost.split_off_first().map(|&key| Change::Remove(key))
            } else {
                let mut pair = CachedPair::new(*new.split_off_first()?);
                let gaps = ball_gaps([pair.slots.each(|slot| &drifts[slot as usize]); 4]);
                pair.separation = max(gaps.to_array()[0], 0.0);
                Some(Change::Put(pair))
            }
        });
        let note = PageNote { close: u32::MAX, edition: self.edition };
        self.list.apply(changes, note, |mut pair| self.data.expire(&mut pair, f32::INFINITY));
    }

    fn follow_local_edits(&mut self, store: &ObjectStore, broad_phase: &BroadPhase) {
        let note = self.changed_note();
        for edit in
            broad_phase.local_edits().iter().filter(|edit| !store.entry(edit.slot).is_vacant())
        {
            // The pair with `other` is known to be no further apart than `separation`.
            let mut limit = |other: u32, separation: f32| {
                let mut position = 0;
                if let Some(index) = self.list.find(pair_key(edit.slot, other), &mut position)
                    && (separation == 0.0 || self.list.at(index).separation > separation)
                {
                    self.list.set_note(position, note);
                    let pair = self.list.at_mut(index);
                    pair.separation = min(pair.separation, separation);
                    self.data.expire(pair, f32::INFINITY);
                }
            };
            self.box_tests +=
                broad_phase.each_near(&edit.region, None, &mut |other| limit(other, 0.0));
            if edit.grew {
                self.box_tests += broad_phase
                    .each_neighbour(store, edit.slot, &mut |other| limit(other, BARELY_APART));
            }
        }
    }

    /// Due when the origin has moved.
    pub(super) fn forget_points(&mut self, store: &ObjectStore) {
        self.queue_close(store, None);
        self.queue.iter().for_each(|&index| self.data.forget_points(self.list.at_mut(index)));
    }

    /// Empties the scratch lists, and gives back what a burst of pairs has left behind.
    fn trim(&mut self) {
        let pairs = self.list.len();
        self.queue.reset(pairs);
        self.suspects.reset(self.list.page_count());
        self.found.reset(pairs);
        self.lost.reset(pairs);
        // Sized now, so that a busier frame does not allocate.
        for (list, needed) in [(&mut self.found, pairs / 2), (&mut self.lost, pairs / 4)] {
            if list.capacity() < needed {
                list.reserve_exact(needed + needed / 2);
            }
        }
        self.suspects.reserve(self.list.page_count() + 1);
        if self.data.is_oversized(pairs) {
            let old = core::mem::take(&mut self.data);
            for position in 0..self.list.page_count() {
                self.list
                    .page_mut(position)
                    .iter_mut()
                    .for_each(|pair| self.data.adopt(pair, &old));
            }
        }
    }

    /// The ranges of keys in which something has changed after an `edition`, or else all keys.
    pub(super) fn changed_ranges(
        &self,
        edition: Option<u64>,
    ) -> impl Iterator<Item = core::ops::Range<u64>> {
        let edition = edition.filter(|_| !self.list.is_empty());
        let pages = edition.map_or(0, |_| self.list.page_count());
        let start = |position: usize| self.list.start(position).unwrap_or(u64::MAX);
        let changed =
            (0..pages).filter(move |&position| Some(self.list.note(position).edition) > edition);
        changed
            .map(move |position| start(position)..start(position + 1))
            .chain(edition.is_none().then_some(0..u64::MAX))
    }

    #[inline]
    pub(super) fn queue(&self) -> &[u32] {
        &self.queue
    }

    /// Queues the pairs that may be within the look-ahead distance. Given an `edition`, it may leave
    /// out those that have not changed after it.
    pub(super) fn queue_close(&mut self, store: &ObjectStore, edition: Option<u64>) {
        let (look_ahead, capacity) =
            (store.settings().contacts.look_ahead(), self.queue.capacity());
        self.queue.clear();
        for position in 0..self.list.page_count() {
            let note = self.list.note(position);
            if note.close == 0 || Some(note.edition) <= edition {
                continue;
            }
            let (first, pairs) = self.list.page(position);
            let is_close = |pair: &CachedPair| u32::from(pair.separation <= look_ahead);
            let close = if note.close == u32::MAX {
                pairs.iter().rev().fold(0, |close, pair| close << 1 | is_close(pair))
            } else {
                bits(note.close).fold(0, |close, lane| close | is_close(&pairs[lane]) << lane)
            };
            self.queue.extend(bits(close).map(|lane| first + lane as u32));
            if close != note.close {
                self.list.set_note(position, PageNote { close, ..note });
            }
        }
        crate::storage::leave_room(&mut self.queue, capacity);
    }

    /// [`Self::queue_close`] for the pairs whose lesser slot is one of `slots`, which are sorted.
    pub(super) fn queue_close_above(&mut self, store: &ObjectStore, slots: &[u32]) {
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
    pub(super) fn queue_close_with(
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
    pub(super) fn queue_close_between(&mut self, store: &ObjectStore, slot: u32, others: &[u32]) {
        let (look_ahead, mut hint) = (store.settings().contacts.look_ahead(), 0);
        self.queue.clear();
        let indices =
            others.iter().filter_map(|&other| self.list.find(pair_key(slot, other), &mut hint));
        self.queue.extend(indices.filter(|&index| self.list.at(index).separation <= look_ahead));
    }

    /// Due before each queued pair in turn, with its `place` in the queue. It brings the objects of
    /// the next few into the cache, since loads that do not wait for each other overlap. `also` may
    /// prefetch more.
    #[inline(always)]
    pub(super) fn prefetch(
        &self,
        store: &ObjectStore,
        place: usize,
        also: impl FnOnce(&[[u32; 2]]),
    ) {
        if place.is_multiple_of(BATCH) {
            let (mut batch, mut count, mut sum) = ([[0; 2]; BATCH], 0, 0);
            for (slots, &index) in batch.iter_mut().zip(&self.queue[place..]) {
                (*slots, count) = (self.list.at(index).slots, count + 1);
            }
            for &[first, second] in &batch[..count] {
                sum ^= store.entry(first).prefetch() ^ store.entry(second).prefetch();
            }
            core::hint::black_box(sum);
            also(&batch[..count]);
        }
    }

    /// Whether the pair at `index` touches. If so, [`Self::answer`] then has what is needed.
    #[inline]
    pub(super) fn resolve(&mut self, store: &ObjectStore, index: u32, need: Need) -> bool {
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
    pub(super) fn answer(&self, index: u32) -> Option<&Answer> {
        self.data.answer(self.list.at(index))
    }

    /// Resolves the queued pairs, ahead of a pass that reads them. Each share of the work gets a
    /// closure from `judge`, which says what is needed of a pair.
    pub(super) fn resolve_queue<J: FnMut([&Entry; 2]) -> Option<Need>>(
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

        const SHARE: usize = 16 * BATCH;
        let run = |start: usize| {
            let (mut tested, mut answers, mut need_of) =
                (Vec::with_capacity(SHARE), Vec::new(), judge());
            for place in start..min(start + SHARE, self.queue.len()) {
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
            tested.into_iter().for_each(|(index, pair)| *self.list.at_mut(index) = pair);
            answers
                .into_iter()
                .for_each(|(index, answer)| self.data.record(self.list.at_mut(index), answer));
        }
    }

    /// Only for a cache that is up to date.
    #[cfg(test)]
    pub(super) fn validate(&self, store: &ObjectStore, broad_phase: &BroadPhase) {
        self.list.validate();
        self.data.validate(self.list.iter());
        for position in 0..self.list.page_count() {
            for (lane, pair) in self.list.page(position).1.iter().enumerate() {
                let [first, second] = pair.slots.each(|slot| store.entry(slot));
                assert!(!first.is_vacant() && !second.is_vacant() && pair.slots[0] < pair.slots[1]);
                assert!(broad_phase.may_pair(store, pair.slots));
                let is_noted = self.list.note(position).close >> lane & 1 != 0;
                assert!(is_noted || pair.separation > store.settings().contacts.look_ahead());
                let bounded =
                    [first, second].iter().all(|it| !it.object.geometry().is_half_space());
                assert!(
                    !bounded || crate::tree::Box3::from(first.fat).overlaps(&second.fat.into())
                );
            }
        }
    }
}
