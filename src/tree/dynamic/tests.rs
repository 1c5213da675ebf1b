//! The dynamic BVH stays sound, shallow and tight under any edits.

use alloc::vec::Vec;

use super::rebuild::depth_limit;
use super::{DynamicBvh, Masks, NESTED, NONE, VACANT, is_entry, link};
use crate::math::bits;
use crate::tree::node::{Box3, EMPTY, LEAF, is_leaf};

impl DynamicBvh {
    /// Panics unless every link, box, mask and count is right. Gives each leaf with its tree.
    pub(crate) fn validate(&self, visit: &mut dyn FnMut(u32, u32, Box3, Masks)) {
        let (mut pending, mut nodes, mut leaves) = (alloc::vec![(0, 0)], 0, 0);
        while let Some((index, tree)) = pending.pop() {
            let branch: &super::Branch = &self.branches[index];
            assert!(branch.moved == 0 && [NONE, tree].contains(&branch.tree));
            assert!(branch.tree != NONE || branch.node.boxes.occupied().count_ones() >= 2);
            let mut entries = 0;
            for at in (0..4).map(|lane| link(index, lane)) {
                let lane = self.lane(at);
                if lane.child == EMPTY {
                    assert!(
                        lane.bounds == Box3::EMPTY && (self.masks.is_empty() || lane == VACANT)
                    );
                } else if is_leaf(lane.child) {
                    assert_eq!(self.homes[(lane.child & !LEAF) as usize], at);
                    visit(lane.child & !LEAF, tree, lane.bounds, lane.masks);
                    (entries, leaves) = (entries + 1, leaves + 1);
                } else {
                    let below = (lane.child & !NESTED) as usize;
                    let child = &self.branches[below];
                    assert_eq!((child.parent, self.summary(lane.child)), (at, lane));
                    assert_eq!(is_entry(lane.child), child.tree != NONE);
                    assert!(child.tree == NONE || self.outer(child.tree) == Some(tree));
                    entries += if is_entry(lane.child) { 1 } else { child.entries };
                    pending.push((below, if child.tree == NONE { tree } else { child.tree }));
                }
            }
            assert_eq!(branch.entries, entries);
            nodes += 1;
        }
        assert_eq!(self.homes.iter().filter(|&&at| at != NONE).count(), leaves);
        let next =
            |&index: &u32| Some(self.branches[index as usize].parent).filter(|&next| next != NONE);
        let free =
            core::iter::successors(Some(self.first_free).filter(|&first| first != NONE), next);
        // Only the roots of empty trees are neither reached nor free.
        assert!(self.branches.len() - nodes - free.count() < self.trees.len());
    }

    /// The surface area of the nodes, which a search's cost goes with, and the greatest depth.
    fn cost(&self) -> (f32, u32) {
        let (mut pending, mut area, mut deepest) = (alloc::vec![(0, 1)], 0.0, 0);
        while let Some((index, depth)) = pending.pop() {
            let node: &crate::tree::Node = &self.branches[index].node;
            (area, deepest) = (area + node.boxes.union().area(), deepest.max(depth));
            let below = bits(node.boxes.occupied()).filter(|&lane| !is_leaf(node.children[lane]));
            pending.extend(below.map(|lane| (node.children[lane] as usize, depth + 1)));
        }
        (area, deepest)
    }
}

/// A number from 0 to 1 that looks random.
fn noise(seed: u32) -> f32 {
    let mixed = u64::from(seed).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / 16_777_216.0
}

fn cube(center: [f32; 3], half: f32) -> Box3 {
    Box3::new(center.map(|at| at - half), center.map(|at| at + half))
}

fn scattered(id: u32, sides: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| noise(3 * id + axis) * sides[axis as usize])
}

/// The cost of the tree over the cost of one that is built from the top down, all at once.
fn decay(bvh: &DynamicBvh) -> f32 {
    let mut items = Vec::new();
    bvh.validate(&mut |id, _, bounds, _| items.push(crate::tree::Item::new(bounds, id)));
    let nodes = crate::tree::build(&mut items, 1, crate::tree::Threads::One);
    bvh.cost().0 / nodes.iter().map(|node| node.boxes.union().area()).sum::<f32>()
}

#[test]
fn any_order_of_insertion_gives_a_shallow_and_tight_tree() {
    const COUNT: u32 = 20_000;
    type Order = fn(u32) -> Box3;
    let orders: [(&str, Order); 8] = [
        ("scattered", |id| cube(scattered(id, [54.0; 3]), 0.7)),
        ("flat", |id| cube(scattered(id, [400.0, 2.0, 400.0]), 0.7)),
        ("a line", |id| cube([id as f32, 0.0, 0.0], 0.4)),
        ("points on a line", |id| cube([id as f32, 0.0, 0.0], 0.0)),
        ("rows", |id| cube([(id % 140) as f32, 0.0, (id / 140) as f32], 0.5)),
        ("coincident", |_| cube([1.0; 3], 0.5)),
        ("shrinking", |id| cube([0.0; 3], (2 * COUNT - id) as f32)),
        ("a floor first", |id| match id {
            0 => Box3::new([-500.0, -1.0, -500.0], [500.0, 0.0, 500.0]),
            _ => cube(scattered(id, [400.0, 2.0, 400.0]), 0.7),
        }),
    ];
    for (name, bounds) in orders {
        let mut bvh = DynamicBvh::new();
        (0..COUNT).for_each(|id| bvh.place(0, id, bounds(id), Masks::USUAL));
        let (decay, depth) = (decay(&bvh), bvh.cost().1);
        assert!(depth <= depth_limit(COUNT) + 5, "{name}: {depth} deep");
        assert!(decay < 1.6 || decay.is_nan(), "{name}: {decay}");
    }
}

#[test]
fn a_tree_stays_tight_as_its_leaves_wander() {
    const COUNT: u32 = 10_000;
    let mut bvh = DynamicBvh::new();
    for round in 0..24 {
        for id in 0..COUNT {
            let (start, step) = (scattered(id, [43.0; 3]), scattered(id + COUNT, [1.0; 3]));
            let center = [0, 1, 2]
                .map(|axis| (start[axis] + round as f32 * (step[axis] - 0.5)).rem_euclid(43.0));
            bvh.place(0, id, cube(center, 0.9), Masks::USUAL);
        }
        if round % 8 == 7 {
            assert!(decay(&bvh) < 1.2, "round {round}: {}", decay(&bvh));
        }
    }
}
