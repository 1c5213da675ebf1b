//! The broad phase: the sorted list of pairs whose roomy boxes overlap, kept from frame to frame.

use alloc::vec::Vec;

use super::Statistics;
use super::narrow::{Answers, UNKNOWN};
use super::stage::Stage;
use crate::math::{Each, Vec3};
use crate::shape::{Core, Instance};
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
    let body = instance.body(Vec3::ZERO);
    let Core::HalfSpace(normal) = body.convex().core else { return None };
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
            if !self.fresh.is_empty() {
                self.statistics.box_tests =
                    self.forest.fresh_overlaps(&self.fresh, &mut found, threads);
                self.statistics.box_tests += self.find_with_half_spaces(&mut found);
                match threads {
                    Threads::One => found.sort_unstable(),
                    #[cfg(feature = "parallel")]
                    Threads::Many => {
                        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut found[..])
                    }
                }
                found.dedup();
            }
            self.age_pairs(&mut found);
            self.pairs.merge(&found);
            found.clear();
            self.pairs.found = found;
            self.fresh.clear();
            self.changes.fill(Default::default());
        }
        self.statistics.cached_pairs = self.pairs.list.len();
    }

    /// Returns the number of box tests.
    fn find_with_half_spaces(&self, found: &mut Vec<u64>) -> usize {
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
        box_tests
    }

    /// Drops the pairs that a fresh object has lost, and from the others what travel has made
    /// stale. Leaves in `found` only the pairs that are new.
    fn age_pairs(&mut self, found: &mut Vec<u64>) {
        const AHEAD: usize = 64;
        let PairCache { list, answers, .. } = &mut self.pairs;
        let (mut kept, mut read, mut new) = (0, 0, 0);
        for index in 0..list.len() {
            if index.is_multiple_of(AHEAD) {
                // The second slots are all over memory, and these loads overlap.
                let seconds = list[index..].iter().take(AHEAD).map(|pair| pair.slots[1] as usize);
                core::hint::black_box(
                    seconds.fold(false, |any, slot| any | self.changes[slot].fresh),
                );
            }
            let mut pair = list[index];
            let [first, second] = pair.slots.each(|slot| self.changes[slot as usize]);
            let (travel, mut stays) = (first.travel + second.travel, true);
            if first.fresh | second.fresh {
                while let Some(&key) = found.get(read).filter(|&&key| key < pair.key()) {
                    found[new] = key;
                    (read, new) = (read + 1, new + 1);
                }
                stays = found.get(read) == Some(&pair.key());
                read += usize::from(stays);
            }
            if travel != 0.0 || !stays {
                pair.clearance =
                    crate::math::max(pair.clearance * (1.0 - 2.0 * f32::EPSILON) - travel, 0.0);
                answers.forget(&mut pair.answer);
            }
            list[kept] = pair;
            kept += usize::from(stays);
        }
        list.truncate(kept);
        found.drain(new..read);
    }
}

impl PairCache {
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
