//! Brings the pair cache up to date: ages the pairs of changed objects, and adds and drops pairs.

use wide::f32x4;

use super::{PAIRS_PER_SEARCH, PageNote, PairCache};
use crate::math::lanes::MinMax;
use crate::math::{Each, bits, max, min};
use crate::scene::broad_phase::{BroadPhase, MOVED};
use crate::scene::entry::Drift;
use crate::scene::narrow_phase::{BARELY_APART, CachedPair, PairData};
use crate::scene::store::ObjectStore;
use crate::storage::{Change, Keyed, prefetch};
use crate::tree::{Threads, pair_key};

/// At most the gap between the bounding balls of two objects, for four pairs.
#[inline]
fn ball_gaps(drifts: [[&Drift; 2]; 4]) -> f32x4 {
    let signs = f32x4::from_array([-0.0, -0.0, -0.0, 0.0]);
    let [x, y, z, radii] = f32x4::transpose(drifts.each(|[first, second]| {
        f32x4::from_array(first.ball) + (f32x4::from_array(second.ball) ^ signs)
    }));
    (x * x + y * y + z * z).sqrt() * f32x4::splat(1.0 - 4.0 * f32::EPSILON) - radii
}

/// Takes from the separations of four pairs what the travel of their objects may have closed. A
/// lane may be named twice.
#[inline]
fn age(pairs: &mut [CachedPair], lanes: [usize; 4], drifts: &[Drift], data: &mut PairData) {
    let drifts = lanes.each(|lane| pairs[lane].slots.each(|slot| &drifts[slot as usize]));
    let travel = f32x4::from_array(drifts.each(|[first, second]| first.travel + second.travel));
    let before = f32x4::from_array(lanes.each(|lane| pairs[lane].separation));
    let left = (before * f32x4::splat(1.0 - 2.0 * f32::EPSILON) - travel).lane_max(f32x4::ZERO);
    let after = travel.simd_eq(f32x4::ZERO).select(before, left.lane_max(ball_gaps(drifts)));
    for at in 0..4 {
        let (pair, travel) = (&mut pairs[lanes[at]], travel.as_array()[at]);
        pair.separation = after.as_array()[at];
        if travel != 0.0 {
            data.expire(pair, travel);
        }
    }
}

impl PageNote {
    /// For a page of `pairs` in which something has just changed.
    #[inline]
    fn of(pairs: &[CachedPair], edition: u64, look_ahead: f32) -> Self {
        let close = pairs
            .iter()
            .rev()
            .fold(0, |close, pair| close << 1 | u32::from(pair.separation <= look_ahead));
        Self { close, edition }
    }
}

impl PairCache {
    /// Follows the changes that the broad phase has noted. The caller then clears them.
    pub(in crate::scene) fn update(
        &mut self,
        store: &ObjectStore,
        broad_phase: &mut BroadPhase,
        threads: Threads,
    ) {
        (self.box_tests, self.narrow_tests) = (0, 0);
        self.is_fresh = !broad_phase.changed().is_empty();
        if !self.is_fresh {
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
        self.merge_found(store);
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
        let (drifts, look_ahead) = (store.drifts(), store.settings().contacts.look_ahead());
        let flags_of =
            |pair: &CachedPair| flags[pair.slots[0] as usize] | flags[pair.slots[1] as usize];
        for (place, position) in pages.iter().map(|&position| position as usize).enumerate() {
            let page = |ahead: usize| {
                pages.get(place + ahead).map_or(&[][..], |&at| self.list.page(at as usize).1)
            };
            self.list.prefetch(pages.get(place + 2).map_or(position, |&at| at as usize));
            let pairs = page(0);
            let stale = if 2 * changed.len() > flags.len() {
                for drift in page(1).iter().map(|pair| &drifts[pair.slots[1] as usize]) {
                    prefetch(&drift.ball);
                    prefetch(&drift.travel);
                }
                u32::MAX >> (32 - pairs.len())
            } else {
                (0..)
                    .zip(pairs)
                    .fold(0, |lanes, (lane, pair)| lanes | u32::from(flags_of(pair) != 0) << lane)
            };
            if stale == 0 {
                continue;
            }
            let (pairs, mut suspect) = (self.list.page_mut(position), 0);
            let (mut rest, last) = (stale, 1 << stale.ilog2());
            while rest != 0 {
                let lanes = [(); 4].each(|()| {
                    let lane = (rest | last).trailing_zeros() as usize;
                    rest &= rest.wrapping_sub(1);
                    suspect |= u32::from(flags_of(&pairs[lane]) & MOVED != 0) << lane;
                    lane
                });
                age(pairs, lanes, drifts, &mut self.data);
            }
            let note = PageNote::of(pairs, self.edition, look_ahead);
            self.list.set_note(position, note);
            self.suspects.extend((suspect != 0).then_some((position as u32, suspect)));
        }
        self.queue = pages;
    }

    /// Drops the suspects that were not found again, and adds what was found that is new.
    fn merge_found(&mut self, store: &ObjectStore) {
        let (drifts, look_ahead) = (store.drifts(), store.settings().contacts.look_ahead());
        let (found, lost) = (&mut *self.found, &mut *self.lost);
        let (mut read, mut new) = (0, 0);
        for (place, &(position, lanes)) in self.suspects.iter().enumerate() {
            if let Some(&(position, lanes)) = self.suspects.get(place + 4) {
                let pairs = self.list.page(position as usize).1;
                [lanes.trailing_zeros(), lanes.ilog2()]
                    .each(|lane| prefetch(&pairs[lane as usize].slots));
            }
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
                pair.separation = max(
                    ball_gaps([pair.slots.each(|slot| &drifts[slot as usize]); 4]).as_array()[0],
                    0.0,
                );
                Some(Change::Put(pair))
            }
        });
        let note = |pairs: &[CachedPair]| PageNote::of(pairs, self.edition, look_ahead);
        self.list.apply(changes, note, |mut pair| self.data.expire(&mut pair, f32::INFINITY));
    }

    fn follow_local_edits(&mut self, store: &ObjectStore, broad_phase: &BroadPhase) {
        for edit in
            broad_phase.local_edits().iter().filter(|edit| !store.entry(edit.slot).is_vacant())
        {
            // The pair with `other` is known to be no further apart than `separation`.
            let mut limit = |other: u32, separation: f32| {
                let mut position = 0;
                if let Some(index) = self.list.find(pair_key(edit.slot, other), &mut position)
                    && (separation == 0.0 || self.list.at(index).separation > separation)
                {
                    let close =
                        self.list.note(position).close | 1 << (index - self.list.page(position).0);
                    self.list.set_note(position, PageNote { close, edition: self.edition });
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
    pub(in crate::scene) fn forget_points(&mut self, store: &ObjectStore) {
        if self.data.has_points() {
            self.queue_close(store, None);
            self.queue.iter().for_each(|&index| self.data.forget_points(self.list.at_mut(index)));
        }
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
}
