//! Finds the overlapping leaves of a dynamic BVH, looking only where one has moved.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use smallvec::SmallVec;

use super::{DynamicBvh, Link, NESTED, NONE, link, split};
use crate::math::Each;
use crate::tree::Threads;
use crate::tree::node::{LEAF, is_leaf};

/// Two leaf ids, the lesser in the high half, so that keys sort as the pairs do.
#[inline]
pub(crate) fn pair_key(first: u32, second: u32) -> u64 {
    u64::from(first.min(second)) << 32 | u64::from(first.max(second))
}

/// A lane, and a node whose lanes it is to be tested against; or a node to search within, and [`NONE`].
type Task = (u32, u32);

/// Tasks are taken this many at a time. No branch depends on what a box test finds, so the tests of
/// a batch run side by side in the processor.
const BATCH: usize = 16;

/// What a batch of tasks gives. A search within a node gives most: four more, and six pairs of lanes.
#[derive(Default)]
struct BatchOutput {
    /// A lane, a node, and the lanes of that node which the first overlaps.
    hits: Gather<[u32; 3]>,
    tasks: Gather<Task>,
    found: Gather<u64>,
    box_tests: usize,
}

struct Gather<T> {
    items: [T; 16 * BATCH],
    len: usize,
}

impl<T: Copy + Default> Default for Gather<T> {
    fn default() -> Self {
        Self { items: [T::default(); 16 * BATCH], len: 0 }
    }
}

impl<T> Gather<T> {
    #[inline]
    fn push_if(&mut self, wanted: bool, item: T) {
        self.items[self.len % (16 * BATCH)] = item;
        self.len += usize::from(wanted);
    }

    fn take(&mut self) -> &[T] {
        &self.items[..core::mem::take(&mut self.len)]
    }
}

impl DynamicBvh {
    /// Marks the paths to the `moved` leaves, for [`Self::marked_overlaps`]. The marks are no part of
    /// the tree's state: [`Self::unmark`] is due before anything else.
    pub(crate) fn mark(&mut self, moved: &[u32]) {
        for (place, &id) in moved.iter().enumerate() {
            let home = |&id: &u32| self.homes.get(id as usize).copied().unwrap_or(NONE);
            self.prefetch(moved.get(place + 8).map_or(NONE, home) >> 2);
            let (mut at, branches) = (home(&id), self.branches.unmarked_mut());
            while at != NONE {
                let branch = &mut branches[split(at).0];
                let marked_above = branch.moved != 0;
                branch.moved |= 1 << split(at).1;
                at = if marked_above { NONE } else { branch.parent };
            }
        }
    }

    pub(crate) fn unmark(&mut self, moved: &[u32]) {
        for (place, &id) in moved.iter().enumerate() {
            let home = |&id: &u32| self.homes.get(id as usize).copied().unwrap_or(NONE);
            self.prefetch(moved.get(place + 8).map_or(NONE, home) >> 2);
            let (mut at, branches) = (home(&id), self.branches.unmarked_mut());
            while at != NONE {
                let branch = &mut branches[split(at).0];
                at = if core::mem::take(&mut branch.moved) == 0 { NONE } else { branch.parent };
            }
        }
    }

    /// Adds to `found`, in no set order, the key of each overlapping pair with a marked leaf.
    /// Returns the number of box tests.
    pub(crate) fn marked_overlaps(&self, found: &mut Vec<u64>, threads: Threads) -> usize {
        match threads {
            _ if self.branches[0].moved == 0 => 0,
            Threads::One => self.search(&[(0, NONE)], found),
            #[cfg(feature = "parallel")]
            Threads::Many => self.search_shared(found),
        }
    }

    fn search(&self, start: &[Task], found: &mut Vec<u64>) -> usize {
        let mut pending = SmallVec::<[Task; 4096]>::from_slice(start);
        let (mut outcome, mut batch) = (BatchOutput::default(), SmallVec::<[Task; BATCH]>::new());
        while !(pending.is_empty() && batch.is_empty()) {
            // The nodes of the next batch come into the cache while this one runs.
            let rest = pending.len().saturating_sub(BATCH);
            pending[rest..].iter().for_each(|&(first, second)| {
                self.prefetch(if second == NONE { first } else { second })
            });
            self.run(&batch, &mut outcome, found);
            batch.clear();
            batch.extend_from_slice(&pending[rest..]);
            pending.truncate(rest);
            pending.extend_from_slice(outcome.tasks.take());
        }
        outcome.box_tests
    }

    #[cfg(feature = "parallel")]
    fn search_shared(&self, found: &mut Vec<u64>) -> usize {
        use rayon::prelude::*;

        const ENOUGH_TASKS: usize = 512;
        let mut tasks = alloc::vec![(0, NONE)];
        let mut outcome = BatchOutput::default();
        while (1..ENOUGH_TASKS).contains(&tasks.len()) {
            for batch in core::mem::take(&mut tasks).chunks(BATCH) {
                self.run(batch, &mut outcome, found);
                tasks.extend_from_slice(outcome.tasks.take());
            }
        }
        let run = |tasks: &[Task]| {
            let mut found = Vec::new();
            (self.search(tasks, &mut found), found)
        };
        let shares: Vec<_> = tasks.par_chunks(BATCH).with_max_len(1).map(run).collect();
        found.reserve_exact(shares.iter().map(|(_, share)| share.len()).sum());
        shares.iter().for_each(|(_, share)| found.extend_from_slice(share));
        outcome.box_tests + shares.iter().map(|(box_tests, _)| box_tests).sum::<usize>()
    }

    fn run(&self, batch: &[Task], outcome: &mut BatchOutput, found: &mut Vec<u64>) {
        for &(first, second) in batch {
            if second == NONE {
                self.search_within(first as usize, outcome);
            } else {
                self.meet(first, second as usize, 0b1111, outcome);
            }
        }
        self.follow_hits(outcome);
        let keys = outcome.found.take();
        if found.capacity() < found.len() + keys.len() {
            found.reserve_exact(found.len() / 4 + keys.len());
        }
        found.extend(
            keys.iter().map(|&ids| pair_key((ids >> 32) as u32 & !LEAF, ids as u32 & !LEAF)),
        );
    }

    fn search_within(&self, index: usize, outcome: &mut BatchOutput) {
        let branch = &self.branches[index];
        if branch.tree != NONE && !self.self_collides(branch.tree) {
            return;
        }
        let occupied = branch.node.boxes.occupied();
        for (lane, child) in branch.node.children.into_iter().enumerate() {
            let masks = self.masks_at(link(index, lane));
            let goes_on = !is_leaf(child) & masks.pairs_with(masks);
            outcome
                .tasks
                .push_if((branch.moved >> lane & 1 != 0) & goes_on, (child & !NESTED, NONE));
            if lane < 3 {
                self.meet(link(index, lane), index, occupied & 0b1110 << lane, outcome);
            }
        }
    }

    /// Tests one lane against some `lanes` of node `index`.
    #[inline(always)]
    fn meet(&self, at: Link, index: usize, mut lanes: u32, outcome: &mut BatchOutput) {
        let (own, lane) = (&self.branches[split(at).0], split(at).1);
        let other = &self.branches[index];
        outcome.box_tests += 4;
        lanes &= other.node.boxes.overlapping_lane(&own.node.boxes, lane);
        lanes &= u32::from(other.moved | (own.moved >> lane & 1).wrapping_neg());
        if !self.masks.is_empty() {
            let masks = self.masks_at(at);
            lanes &= self.lanes_where(index, |other| other.pairs_with(masks));
        }
        outcome.hits.push_if(lanes != 0, [at, index as u32, lanes]);
    }

    /// Makes a pair or a task of each two lanes that overlap.
    fn follow_hits(&self, BatchOutput { hits, tasks, found, .. }: &mut BatchOutput) {
        let (hits, mut next, mut done) = (hits.take(), 0, 0);
        // One flat loop, where a loop over the lanes of each hit would often be mispredicted.
        while let Some(&[at, index, lanes]) = hits.get(next) {
            let lanes = lanes & !done;
            let other_at = index << 2 | lanes.trailing_zeros();
            let is_last = lanes & (lanes - 1) == 0;
            (next, done) = (
                next + usize::from(is_last),
                select_unpredictable(is_last, 0, lanes ^ (lanes - 1)),
            );
            let [child, other_child] =
                [at, other_at].each(|at| self.branches[split(at).0].node.children[split(at).1]);
            found.push_if(
                is_leaf(child & other_child),
                u64::from(child) << 32 | u64::from(other_child),
            );
            // The two sides take turns to be opened, until one is a leaf.
            let (kept, opened) =
                select_unpredictable(is_leaf(child), (at, other_child), (other_at, child));
            tasks.push_if(!is_leaf(opened), (kept, opened & !NESTED));
        }
    }
}
