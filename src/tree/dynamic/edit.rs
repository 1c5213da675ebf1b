//! Inserts, moves and removes entries. One that leaves its node's box is inserted afresh.

use core::hint::select_unpredictable;

use super::{DynamicBvh, Lane, Link, Masks, NESTED, NONE, Tree, VACANT, is_entry, link, split};
use crate::tree::node::{Box3, LEAF};

impl DynamicBvh {
    /// Inserts leaf `id` in `tree`, or moves it within that tree.
    pub(crate) fn place(&mut self, tree: u32, id: u32, bounds: Box3, masks: Masks) {
        self.homes.reach(id as usize, || NONE);
        if masks != Masks::USUAL && self.masks.is_empty() {
            self.add_masks();
        }
        self.edit(tree, LEAF | id, Some(Lane { child: LEAF | id, bounds, masks }));
        self.publish(tree);
    }

    /// Removes leaf `id` from `tree`, if it is there.
    pub(crate) fn remove(&mut self, tree: u32, id: u32) {
        if (id as usize) < self.homes.len() {
            self.edit(tree, LEAF | id, None);
            self.publish(tree);
        }
    }

    /// Moves `tree` into `outer`.
    pub(crate) fn set_outer(&mut self, tree: u32, outer: u32) {
        let Tree { root, outer: previous, .. } = self.trees[tree as usize];
        self.edit(previous, NESTED | root, None);
        self.publish(previous);
        self.trees[tree as usize].outer = outer;
        self.publish(tree);
    }

    /// Brings the entries that stand for `tree`, and for each tree around it, up to date.
    #[inline]
    fn publish(&mut self, mut tree: u32) {
        while let Tree { root, outer, .. } = self.trees[tree as usize]
            && outer != NONE
        {
            let branch = &self.branches[root as usize];
            let wanted = (branch.entries > 0).then(|| self.summary(NESTED | root));
            if wanted == (branch.parent != NONE).then(|| self.lane(branch.parent)) {
                return;
            }
            self.edit(outer, NESTED | root, wanted);
            tree = outer;
        }
    }

    /// Inserts, moves or removes one entry of one tree.
    fn edit(&mut self, tree: u32, child: u32, wanted: Option<Lane>) {
        let at = core::mem::replace(self.home(child), NONE);
        match wanted {
            Some(lane) if at != NONE && self.stays(at, &lane.bounds) => {
                self.fill(at, lane);
                self.refit(split(at).0);
            }
            _ => {
                if at != NONE {
                    self.vacate(at);
                }
                if let Some(lane) = wanted {
                    self.insert(self.trees[tree as usize].root as usize, lane);
                }
            }
        }
    }

    /// Whether an entry's new box is still at home in its node.
    #[inline]
    fn stays(&self, at: Link, bounds: &Box3) -> bool {
        let branch = &self.branches[split(at).0];
        branch.node.boxes.union().contains(bounds)
            || branch.node.children.iter().all(|&child| is_entry(child)) && branch.tree != NONE
    }

    fn vacate(&mut self, at: Link) {
        self.fill(at, VACANT);
        let mut index = split(at).0;
        let branch = &self.branches[index];
        let (parent, occupied) = (branch.parent, branch.node.boxes.occupied());
        if branch.tree == NONE && occupied.is_power_of_two() {
            self.fill(parent, self.lane(link(index, occupied.trailing_zeros() as usize)));
            self.free(index);
            index = split(parent).0;
        }
        self.refit(index);
        loop {
            let branch = &mut self.branches[index];
            branch.entries -= 1;
            if branch.tree != NONE {
                return;
            }
            index = split(branch.parent).0;
        }
    }

    #[inline]
    fn refit(&mut self, mut index: usize) {
        while self.branches[index].tree == NONE {
            let (parent, summary) = (self.branches[index].parent, self.summary(index as u32));
            if self.lane(parent) == summary {
                return;
            }
            self.cover(parent, &summary.bounds, summary.masks);
            index = split(parent).0;
        }
    }

    /// Goes down from `root` by the lanes whose surface area grows least.
    fn insert(&mut self, root: usize, new: Lane) {
        let (mut index, own_area, mut worn) = (root, new.bounds.area(), None);
        for depth in 1.. {
            let branch = &mut self.branches[index];
            (branch.entries, branch.wear) = (branch.entries + 1, branch.wear.saturating_add(1));
            if branch.is_worn() && worn.is_none() {
                worn = Some(index);
            }
            let node = &branch.node;
            let grown = node.boxes.areas_with(&new.bounds);
            let (descend, pair_up) = ((grown - node.boxes.areas()).to_array(), grown.to_array());
            let costs: [f32; 4] = core::array::from_fn(|lane| {
                // An empty lane counts as an entry, and costs the new box's own area.
                let below = descend[lane] + own_area + 1e-3 * pair_up[lane];
                select_unpredictable(is_entry(node.children[lane]), pair_up[lane], below)
            });
            let cheaper =
                |a: usize, b: usize| select_unpredictable(costs[b & 3] < costs[a & 3], b, a);
            let at = link(index, cheaper(cheaper(0, 1), cheaper(2, 3)));
            let vacancy = !node.boxes.occupied() & 0b1111;
            let held = self.lane(at);
            let (bounds, masks) = (held.bounds.merged(&new.bounds), held.masks.union(new.masks));
            // A subtree that would more than double is better left whole, beside the new entry.
            if !is_entry(held.child) && descend[split(at).1] <= 0.5 * pair_up[split(at).1] {
                if bounds != held.bounds || masks != held.masks {
                    self.cover(at, &bounds, masks);
                }
                index = held.child as usize;
                continue;
            }
            if vacancy != 0 {
                self.fill(link(index, vacancy.trailing_zeros() as usize), new);
            } else {
                let below = if is_entry(held.child) {
                    1
                } else {
                    self.branches[held.child as usize].entries
                };
                index = self.allocate();
                self.branches[index].entries = below + 1;
                self.fill(link(index, 0), held);
                self.fill(link(index, 1), new);
                self.fill(at, Lane { child: index as u32, bounds, masks });
            }
            return self.mend(root, index, depth, worn);
        }
    }
}
