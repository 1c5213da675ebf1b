//! The two rebuilds that mend what edits wear down: of a subtree that has grown too deep, and of a
//! whole tree whose boxes have spread.

use alloc::vec::Vec;

use super::forest::{Forest, Lane, Masks, NONE, Tree, is_entry, link, split};
use super::push_tight;
use super::split::{Item, Rule, into_groups};
use super::walk::Stack;
use crate::math::bits;

/// A whole tree is rebuilt once it costs this much more than when it was built.
const DECAY: f32 = 1.15;

/// The depth that a subtree of `entries` may have: half as much again as a full one, and a little.
pub(super) fn depth_limit(entries: usize) -> usize {
    entries.max(1).ilog2() as usize * 3 / 4 + 3
}

impl Forest {
    /// Rebuilds the lowest subtree above `index` that is too deep for its size, as a scapegoat
    /// tree does. That keeps sorted and coincident insertions near linear.
    #[cold]
    pub(super) fn shorten(&mut self, mut index: usize) {
        let mut height = 1;
        while self.branches[index].tree == NONE && height <= depth_limit(self.measure(index).0) {
            index = split(self.branches[index].parent).0;
            height += 1;
        }
        self.rebuild(index, Rule::Halves(1));
    }

    /// How many entries a subtree has, and the area of its nodes over that of its entries.
    fn measure(&self, index: usize) -> (usize, f32) {
        let (mut entries, mut inner_area) = (0, 0.0);
        let mut entry_area = f64::from(self.branches[index].node.boxes.union().area());
        let mut pending = Stack::<u32, 96>::new(0);
        pending.push(index as u32);
        while let Some(index) = pending.pop() {
            let node = &self.branches[index as usize].node;
            let areas = node.boxes.areas().to_array();
            for lane in bits(node.boxes.occupied()) {
                if is_entry(node.children[lane]) {
                    entries += 1;
                    entry_area += f64::from(areas[lane]);
                } else {
                    inner_area += f64::from(areas[lane]);
                    pending.push(node.children[lane]);
                }
            }
        }
        (entries, (inner_area / entry_area) as f32)
    }

    #[cold]
    pub(super) fn review(&mut self, tree: u32) {
        let Tree { root, entries, built_cost, .. } = self.trees[tree as usize];
        // Sized now, so that a rebuild never allocates in a steady frame.
        self.items.reserve_exact(entries as usize);
        if !self.masks.is_empty() {
            self.item_masks.reserve_exact(entries as usize);
        }
        let mut cost = self.measure(root as usize).1;
        if cost > DECAY * built_cost {
            self.rebuild(root as usize, Rule::Area(1));
            cost = self.measure(root as usize).1;
        } else {
            cost = crate::math::min(cost, built_cost);
        }
        let state = &mut self.trees[tree as usize];
        (state.built_cost, state.patience) = (cost, entries / 2 + 8);
    }

    fn rebuild(&mut self, index: usize, rule: Rule) {
        let mut items = core::mem::take(&mut self.items);
        self.dismantle(index, &mut items);
        self.item_masks.sort_unstable_by_key(|&(child, _)| child);
        if !items.is_empty() {
            self.assemble(index, &mut items, rule, 0);
        }
        items.clear();
        self.items = items;
        self.item_masks.clear();
    }

    /// Empties node `index` into `items`, and frees the nodes below it.
    fn dismantle(&mut self, index: usize, items: &mut Vec<Item>) {
        for lane in bits(self.branches[index].node.boxes.occupied()) {
            let Lane { child, bounds, masks } = self.lane(link(index, lane));
            if !is_entry(child) {
                self.dismantle(child as usize, items);
                self.free_branches.push(child);
                continue;
            }
            push_tight(items, Item::new(bounds, child));
            if masks != Masks::USUAL {
                push_tight(&mut self.item_masks, (child, masks));
            }
        }
        self.clear(index);
    }

    fn assemble(&mut self, index: usize, items: &mut [Item], rule: Rule, depth: usize) {
        for (lane, group) in into_groups(items, rule.at_depth(depth)).into_iter().enumerate() {
            let filling = if let [item] = items[group.range.clone()] {
                let found = self.item_masks.binary_search_by_key(&item.id, |&(child, _)| child);
                let masks = found.map_or(Masks::USUAL, |at| self.item_masks[at].1);
                Lane { child: item.id, bounds: group.bounds, masks }
            } else {
                let below = self.allocate();
                self.assemble(below, &mut items[group.range], rule, depth + 1);
                self.summary(below as u32)
            };
            self.fill(link(index, lane), filling);
        }
    }
}
