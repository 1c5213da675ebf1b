//! Finds the overlapping leaves of a dynamic BVH, looking only where one has moved.

use alloc::vec::Vec;

use super::{DynamicBvh, Link, NESTED, NONE, link, split};
use crate::math::bits;
use crate::storage::push_tight;
use crate::tree::Threads;
use crate::tree::node::{LEAF, is_leaf};
use crate::tree::walk::Stack;

/// Two leaf ids, the lesser in the high half, so that keys sort as the pairs do.
#[inline(always)]
pub(crate) fn pair_key(first: u32, second: u32) -> u64 {
    u64::from(first.min(second)) << 32 | u64::from(first.max(second))
}

/// Two lanes whose boxes overlap, or with [`NONE`] second, a node to search within.
type Task = (u32, u32);

impl DynamicBvh {
    /// Marks the paths to the `moved` leaves, for [`Self::marked_overlaps`]. The marks are no part of
    /// the tree's state: [`Self::unmark`] is due before anything else.
    pub(crate) fn mark(&mut self, moved: &[u32]) {
        let branches = self.branches.unmarked_mut();
        for &id in moved {
            let mut at = self.homes.get(id as usize).copied().unwrap_or(NONE);
            while at != NONE {
                let branch = &mut branches[split(at).0];
                let marked_above = branch.moved != 0;
                branch.moved |= 1 << split(at).1;
                at = if marked_above { NONE } else { branch.parent };
            }
        }
    }

    pub(crate) fn unmark(&mut self, moved: &[u32]) {
        let branches = self.branches.unmarked_mut();
        for &id in moved {
            let mut at = self.homes.get(id as usize).copied().unwrap_or(NONE);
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
            Threads::One => self.search((0, NONE), found),
            #[cfg(feature = "parallel")]
            Threads::Many => self.search_shared(found),
        }
    }

    fn search(&self, start: Task, found: &mut Vec<u64>) -> usize {
        let mut pending = Stack::<Task, 128>::new(start);
        pending.push(start);
        let mut box_tests = 0;
        while let Some(task) = pending.pop() {
            box_tests += self.step(task, &mut |task| pending.push(task), found);
        }
        box_tests
    }

    #[cfg(feature = "parallel")]
    fn search_shared(&self, found: &mut Vec<u64>) -> usize {
        use rayon::prelude::*;

        const ENOUGH_TASKS: usize = 256;
        let mut tasks = alloc::collections::VecDeque::from([(0, NONE)]);
        let mut box_tests = 0;
        while tasks.len() < ENOUGH_TASKS
            && let Some(task) = tasks.pop_front()
        {
            box_tests += self.step(task, &mut |task| tasks.push_back(task), found);
        }
        let run = |(mut found, tests): (Vec<u64>, usize), task: Task| {
            let more = self.search(task, &mut found);
            (found, tests + more)
        };
        for (share, tests) in
            tasks.into_par_iter().with_max_len(4).fold(|| (Vec::new(), 0), run).collect::<Vec<_>>()
        {
            found.extend(share);
            box_tests += tests;
        }
        box_tests
    }

    #[inline(always)]
    fn child(&self, at: Link) -> u32 {
        self.branches[split(at).0].node.children[split(at).1]
    }

    #[inline(always)]
    fn step(
        &self,
        (first, second): Task,
        later: &mut impl FnMut(Task),
        found: &mut Vec<u64>,
    ) -> usize {
        if second != NONE {
            // The second is the one that was opened last, so the two take turns.
            let opens_first = !is_leaf(self.child(first));
            let (opened, other) = if opens_first { (first, second) } else { (second, first) };
            self.meet(other, (self.child(opened) & !NESTED) as usize, 0b1111, later, found);
            return 4;
        }
        let index = (first & !NESTED) as usize;
        let branch = &self.branches[index];
        if branch.tree != NONE && !self.trees[branch.tree as usize].self_collides {
            return 0;
        }
        let (occupied, mut box_tests) = (branch.node.boxes.occupied(), 0);
        for lane in bits(occupied) {
            let child = branch.node.children[lane];
            if branch.moved >> lane & 1 != 0 && !is_leaf(child) {
                let masks = self.masks_at(link(index, lane));
                if masks.pairs_with(masks) {
                    later((child, NONE));
                }
            }
            let after = occupied & 0b1110 << lane;
            if after != 0 && branch.moved >> lane != 0 {
                self.meet(link(index, lane), index, after, later, found);
                box_tests += 4;
            }
        }
        box_tests
    }

    /// Tests one lane against some `lanes` of node `index`.
    #[inline(always)]
    fn meet(
        &self,
        at: Link,
        index: usize,
        mut lanes: u32,
        later: &mut impl FnMut(Task),
        found: &mut Vec<u64>,
    ) {
        let (own, lane) = (&self.branches[split(at).0], split(at).1);
        let other = &self.branches[index];
        lanes &= other.node.boxes.overlapping_lane(&own.node.boxes, lane);
        lanes &= u32::from(other.moved | (own.moved >> lane & 1).wrapping_neg());
        if !self.masks.is_empty() {
            let masks = self.masks_at(at);
            lanes &= self.lanes_where(index, |other| other.pairs_with(masks));
        }
        let child = own.node.children[lane];
        for other_lane in bits(lanes) {
            let other_child = other.node.children[other_lane & 3];
            if is_leaf(child & other_child) {
                push_tight(found, pair_key(child & !LEAF, other_child & !LEAF));
            } else {
                later((at, link(index, other_lane)));
            }
        }
    }
}
