//! Inserts, moves and removes entries. One that strays from its node is inserted afresh.

use smallvec::SmallVec;
use wide::{f32x4, u32x4};

use super::{
    Branch, DynamicBvh, Lane, Link, Masks, NESTED, NONE, Tree, VACANT, is_entry, link, split,
};
use crate::math::lanes::{MinMax, dots, spread};
use crate::math::{Each, bits, max, min};
use crate::tree::node::{Box3, Boxes, LEAF, Node};

/// A subtree whose area would grow by this factor is left whole, beside the new entry.
const OUTLIER: f32 = 5.0;
/// About this many nodes stay in the cache, and need no prefetching.
const CACHED: usize = 4096;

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

    /// Prefetches the nodes that moves of these leaves will start from. It goes up a level at a
    /// time for them all, so that their cache misses overlap.
    pub(crate) fn prefetch_paths(&self, ids: &[u32]) {
        let home = |&id: &u32| self.homes.get(id as usize).copied().unwrap_or(NONE);
        let mut links: SmallVec<[Link; 32]> = ids.iter().map(home).collect();
        for _ in 0..3 {
            links.iter().for_each(|at| self.prefetch(at >> 2));
            for at in &mut links {
                *at = self.branches.get(split(*at).0).map_or(NONE, |branch| branch.parent);
            }
        }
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

    /// Whether an entry's new box is still at home in its node: inside it, or inside its parent and
    /// beside another of its own.
    #[inline]
    fn stays(&self, at: Link, bounds: &Box3) -> bool {
        let (index, lane) = split(at);
        let Branch { node, parent, tree, .. } = &self.branches[index];
        if node.boxes.union().contains(bounds) {
            return true;
        }
        if *tree != NONE {
            return node.children.iter().all(|&child| is_entry(child));
        }
        node.boxes.overlapping(bounds) & !(1 << lane) != 0
            && self.branches[split(*parent).0].node.boxes.union().contains(bounds)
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

    /// Goes down from `root` by the cheapest lanes.
    fn insert(&mut self, root: usize, new: Lane) {
        let (mut index, mut worn) = (root, None);
        let mut area = self.branches[root].node.boxes.union().merged(&new.bounds).area();
        let (spread, new_area) =
            (Boxes([new.bounds.min, new.bounds.max].each(spread)), new.bounds.area());
        for depth in 1.. {
            if self.branches.len() > CACHED {
                self.branches[index].node.children.each(|child| self.prefetch(child));
            }
            let branch = &mut self.branches[index];
            (branch.entries, branch.wear) = (branch.entries + 1, branch.wear.saturating_add(1));
            if branch.is_worn(area) && worn.is_none() {
                worn = Some(index);
            }
            let (lane, areas) = cheapest(&branch.node, &spread, new_area);
            let child = branch.node.children[lane];
            area = areas[1];
            if !is_entry(child) && area <= OUTLIER * areas[0] {
                let [low, high] = &mut branch.node.boxes.0;
                for axis in 0..3 {
                    let (low, high) =
                        (&mut low[axis].as_mut_array()[lane], &mut high[axis].as_mut_array()[lane]);
                    *low = min(*low, new.bounds.min.as_array()[axis]);
                    *high = max(*high, new.bounds.max.as_array()[axis]);
                }
                if !self.masks.is_empty() {
                    self.masks[index][lane] = self.masks[index][lane].union(new.masks);
                }
                index = child as usize;
                continue;
            }
            if let Some(vacant) = bits(!branch.node.boxes.occupied() & 0b1111).next() {
                self.fill(link(index, vacant), new);
            } else {
                let entries =
                    if is_entry(child) { 1 } else { self.branches[child as usize].entries };
                let (at, pair) = (link(index, lane), self.allocate());
                self.fill(link(pair, 0), self.lane(at));
                self.fill(link(pair, 1), new);
                self.fill(at, self.summary(pair as u32));
                self.branches[pair].mark_built(entries + 1);
                index = pair;
            }
            return self.mend(root, index, depth, worn);
        }
    }
}

/// The lane of `node` where a box adds least surface area, with that lane's area before and after.
/// `new` has the box in every lane.
#[inline]
fn cheapest(node: &Node, Boxes(new): &Boxes, new_area: f32) -> (usize, [f32; 2]) {
    let [low, high] = &node.boxes.0;
    let area = |[x, y, z]: [f32x4; 3]| x * y + (x + y) * z;
    let areas = area([0, 1, 2].each(|axis| high[axis] - low[axis]));
    let grown = area(
        [0, 1, 2].each(|axis| high[axis].lane_max(new[1][axis]) - low[axis].lane_min(new[0][axis])),
    );
    let offset = [0, 1, 2].each(|axis| low[axis] + high[axis] - (new[0][axis] + new[1][axis]));
    // The small terms prefer the tighter and the nearer of subtrees that grow alike. Without them,
    // objects that come in rows make long thin boxes.
    let ties = dots(&offset, &offset) * f32x4::splat(1e-2);
    let below = grown * f32x4::splat(1.001) + (ties + (f32x4::splat(new_area) - areas));
    // An entry gets a new node around both, and an empty lane costs the new box's own area.
    let is_node = (u32x4::from_array(node.children) >> 30_u32).simd_eq(u32x4::ZERO);
    let costs = f32x4::from_bits(is_node).select(below, grown);
    let [a, b, c, d] = costs.to_array();
    let lesser = costs.lane_min(f32x4::from_array([b, a, d, c]));
    let [a, b, c, d] = lesser.to_array();
    let least = lesser.lane_min(f32x4::from_array([c, d, a, b]));
    let lane = costs.simd_eq(least).to_bitmask().trailing_zeros() as usize & 3;
    (lane, [areas, grown].each(|areas| areas.as_array()[lane]))
}
