//! The broad phase: the sorted list of pairs whose roomy boxes overlap, kept from frame to frame.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use wide::f32x4;

use super::Statistics;
use super::edit::Change;
use super::narrow::{Answers, UNKNOWN};
use super::stage::Stage;
use crate::math::lanes::{root, sum};
use crate::math::{Each, Vec3, max};
use crate::shape::Instance;
use crate::tree::{Box3, PlaneProbe, Threads, pair_key, push_tight};

#[derive(Clone, Copy, Debug)]
pub(super) struct CachedPair {
    /// The lesser first.
    pub(super) slots: [u32; 2],
    /// If positive, the two are apart, and stay so until they have travelled this far in all.
    pub(super) clearance: f32,
    /// What separated them last, or zero.
    pub(super) axis: [f32; 3],
    /// If they touch, what is known of how: see [`Answers`].
    pub(super) answer: u32,
}

impl CachedPair {
    fn new(key: u64) -> Self {
        Self {
            slots: [(key >> 32) as u32, key as u32],
            clearance: 0.0,
            axis: [0.0; 3],
            answer: UNKNOWN,
        }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> u64 {
        u64::from(self.slots[0]) << 32 | u64::from(self.slots[1])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct PairCache {
    pub(super) list: Vec<CachedPair>,
    /// The indices in `list` of the pairs that were not known to be apart at the last refresh.
    pub(super) close: Vec<u32>,
    pub(super) answers: Answers,
    found: Vec<u64>,
}

/// Passes the boxes that reach into a half-space, if `instance` is one.
pub(super) fn half_space_probe(instance: &Instance, tolerance: f32) -> Option<PlaneProbe> {
    let body = instance.placed(Vec3::ZERO);
    let normal = body.half_space_normal()?;
    let rounding = 4.0 * f64::from(f32::EPSILON) * instance.position().abs().largest();
    let margin = body.margin * (1.0 + f64::from(tolerance));
    Some(PlaneProbe::new(normal, normal.dot(instance.position()) + margin + rounding))
}

impl Stage {
    /// Brings the pair list up to date. Every call that finds pairs starts here.
    pub(super) fn refresh(&mut self, threads: Threads) {
        self.statistics = Statistics::default();
        if core::mem::take(&mut self.changed) {
            let mut found = core::mem::take(&mut self.pairs.found);
            self.find_with_half_spaces(&mut found);
            let Self { forest, fresh, pairs, changes, .. } = self;
            let mut search = || {
                let box_tests = if fresh.is_empty() {
                    0
                } else {
                    forest.fresh_overlaps(fresh, &mut found, threads)
                };
                match threads {
                    Threads::One => found.sort_unstable(),
                    #[cfg(feature = "parallel")]
                    Threads::Many => {
                        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut found[..])
                    }
                }
                found.dedup();
                box_tests
            };
            let (box_tests, ()) = match threads {
                Threads::One => (search(), pairs.age(changes)),
                #[cfg(feature = "parallel")]
                Threads::Many => rayon::join(&mut search, || pairs.age(changes)),
            };
            self.statistics.box_tests += box_tests;
            self.pairs.drop_lost(&mut found);
            self.pairs.merge(&found);
            found.clear();
            self.pairs.found = found;
            self.fresh.clear();
            self.changes.iter_mut().for_each(|change| (change.travel, change.fresh) = (0.0, false));
        }
        self.statistics.cached_pairs = self.pairs.list.len();
    }

    fn find_with_half_spaces(&mut self, found: &mut Vec<u64>) {
        let mut box_tests = 0;
        for &slot in &self.unbounded {
            let entry = &self.entries[slot as usize];
            let Some(probe) = half_space_probe(&entry.object.instance, self.accuracy.tolerance())
            else {
                continue;
            };
            let mut offer = |other: u32| {
                let partner = &self.entries[other as usize];
                if other != slot
                    && entry.masks().pairs_with(partner.masks())
                    && self.forest.lets_meet([entry.tree, partner.tree])
                {
                    push_tight(found, pair_key(slot, other));
                }
                0.0
            };
            if self.changes[slot as usize].fresh {
                self.unbounded.iter().for_each(|&other| _ = offer(other));
                let test = |boxes: &_, limit: f32| {
                    box_tests += 4;
                    probe.test(boxes, limit)
                };
                self.forest.walk(0, Some(entry.masks().accepts), 0.0, test, offer);
                continue;
            }
            for &other in &self.fresh {
                let partner = &self.entries[other as usize];
                if !partner.is_vacant() && !partner.object.geometry().is_half_space() {
                    box_tests += 1;
                    if probe.reaches(&Box3::from(partner.roomy)) {
                        offer(other);
                    }
                }
            }
        }
        self.statistics.box_tests += box_tests;
    }
}

impl PairCache {
    /// Takes from each pair what travel has made stale. Leaves in `close` the pairs of fresh objects.
    fn age(&mut self, changes: &[Change]) {
        self.close.resize(self.list.len(), 0);
        let mut count = 0;
        // No branch waits for a change to load, since they are all over memory.
        for (index, pair) in self.list.iter_mut().enumerate() {
            let [first, second] = pair.slots.each(|slot| &changes[slot as usize]);
            let travel = first.travel + second.travel;
            let left = max(pair.clearance * (1.0 - 2.0 * f32::EPSILON) - travel, 0.0);
            let offset = f32x4::from_array(first.ball) - f32x4::from_array(second.ball);
            let gap = root(sum(offset * offset)) * (1.0 - 4.0 * f32::EPSILON)
                - (first.ball[3] + second.ball[3]);
            pair.clearance = select_unpredictable(travel != 0.0, max(left, gap), pair.clearance);
            self.close[count] = index as u32;
            count += usize::from(first.fresh | second.fresh);
            if (travel != 0.0) & (pair.answer != UNKNOWN) {
                self.answers.forget(&mut pair.answer);
            }
        }
        self.close.truncate(count);
    }

    /// Drops the pairs in `close` that were not `found` again. Leaves in `found` those that are new.
    fn drop_lost(&mut self, found: &mut Vec<u64>) {
        let (mut read, mut new, mut kept, mut moved) = (0, 0, 0, 0);
        for index in self.close.iter().map(|&index| index as usize) {
            let key = self.list[index].key();
            while let Some(&earlier) = found.get(read).filter(|&&other| other < key) {
                found[new] = earlier;
                (read, new) = (read + 1, new + 1);
            }
            if found.get(read) == Some(&key) {
                read += 1;
            } else {
                self.answers.forget(&mut self.list[index].answer);
                self.list.copy_within(moved..index, kept);
                (kept, moved) = (kept + index - moved, index + 1);
            }
        }
        self.list.drain(kept..moved);
        found.drain(new..read);
    }

    /// Adds the sorted `keys`, from the back so that it needs no second list.
    fn merge(&mut self, keys: &[u64]) {
        let mut old = self.list.len();
        if self.list.capacity() < old + keys.len() {
            self.list.reserve_exact(keys.len() + (old + keys.len()) / 2);
        }
        self.list.resize(old + keys.len(), CachedPair::new(0));
        for (before, &key) in keys.iter().enumerate().rev() {
            while old > 0 && self.list[old - 1].key() > key {
                self.list[old + before] = self.list[old - 1];
                old -= 1;
            }
            self.list[old + before] = CachedPair::new(key);
        }
        self.list_close();
    }

    pub(super) fn list_close(&mut self) {
        self.close.clear();
        self.close.reserve_exact(self.list.capacity());
        self.close.resize(self.list.len(), 0);
        let mut count = 0;
        for (index, pair) in self.list.iter().enumerate() {
            self.close[count] = index as u32;
            count += usize::from(pair.clearance <= 0.0);
        }
        self.close.truncate(count);
    }

    pub(super) fn find(&self, slots: [usize; 2]) -> Option<usize> {
        self.list
            .binary_search_by_key(&pair_key(slots[0] as u32, slots[1] as u32), CachedPair::key)
            .ok()
    }
}
