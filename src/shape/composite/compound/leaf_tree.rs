//! A compound's tree, which follows its leaves as they move.
//!
//! A move refits the boxes above the leaf. Once enough leaves have strayed from where they were at
//! the last build, the tree is built again, in the memory that it has.

use alloc::vec;
use alloc::vec::Vec;

use wide::f32x4;

use crate::bounds::Aabb;
use crate::math::lanes::spread;
use crate::math::max;
use crate::tree::{self, Box3, Boxes, EMPTY, Item, LEAF, Node, is_leaf};

/// The tree is rebuilt after one stray move for this many leaves, so that a move pays for at most
/// this many leaves of a build.
const LEAVES_A_STRAY: usize = 16;
/// Nor is it rebuilt after fewer than this many, which cost a query little.
const FEW_STRAYS: usize = 32;

/// Where a leaf or a node hangs.
#[derive(Clone, Copy)]
struct ParentLink {
    /// Four times the node above, plus the lane. [`EMPTY`] for the root.
    lane: u32,
    /// The widest margin at or below it.
    margin: f64,
}

#[derive(Clone)]
pub(super) struct LeafTree {
    /// The root first, and then as many as any build can need. A leaf is a leaf's number.
    pub(super) nodes: Vec<Node>,
    node_links: Vec<ParentLink>,
    leaf_links: Vec<ParentLink>,
    /// By leaf. Outside this box, it has strayed.
    homes: Vec<Aabb>,
    strays: usize,
    /// Room for a build.
    items: Vec<Item>,
}

impl LeafTree {
    /// `items` are not empty, and are numbered as `margins` are.
    pub(super) fn new(items: Vec<Item>, margins: impl Iterator<Item = f64>) -> Self {
        // A node holds either four children, or at least two leaves.
        let most = max(2 * items.len() / 3, 1);
        let mut tree = Self {
            nodes: vec![Node::EMPTY; most],
            node_links: vec![ParentLink { lane: EMPTY, margin: 0.0 }; most],
            leaf_links: margins.map(|margin| ParentLink { lane: EMPTY, margin }).collect(),
            homes: vec![Aabb::UNBOUNDED; items.len()],
            strays: 0,
            items,
        };
        tree.build();
        tree
    }

    fn build(&mut self) {
        tree::build_in_place(&mut self.nodes, &mut self.items);
        for index in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            let bounds = node.boxes.union();
            let home = bounds.grown(bounds.width() / 2.0).to_aabb();
            // A user's support that is nonsense can give a lane in use an empty box.
            let lanes = (4 * index as u32..).zip(&mut node.children);
            for (place, child) in lanes.filter(|(_, child)| **child != EMPTY) {
                if is_leaf(*child) {
                    let leaf = self.items[tree::leaf_items(*child).start].id;
                    *child = LEAF | leaf;
                    (self.leaf_links[leaf as usize].lane, self.homes[leaf as usize]) =
                        (place, home);
                } else {
                    self.node_links[*child as usize].lane = place;
                }
            }
            self.gather_margins(index);
        }
        self.nodes.resize(self.node_links.len(), Node::EMPTY);
        self.strays = 0;
    }

    fn gather_margins(&mut self, index: usize) {
        let margin = |child: u32| {
            let links = if is_leaf(child) { &self.leaf_links } else { &self.node_links };
            links[(child & !LEAF) as usize].margin
        };
        let children = self.nodes[index].children.into_iter().filter(|&child| child != EMPTY);
        self.node_links[index].margin = children.map(margin).fold(0.0, max);
    }

    pub(super) fn bounds(&self) -> Box3 {
        self.nodes[0].boxes.union()
    }

    #[inline]
    pub(super) fn widest_margin(&self) -> f64 {
        self.node_links[0].margin
    }

    #[inline]
    pub(super) fn leaf_bounds(&self, leaf: usize) -> Box3 {
        let lane = self.leaf_links[leaf].lane as usize;
        self.nodes[lane / 4].boxes.get(lane % 4)
    }

    /// Gives the new box around all the leaves.
    #[inline]
    pub(super) fn set(&mut self, leaf: usize, mut bounds: Box3, margin: f64) -> Box3 {
        self.strays += usize::from(!Box3::from(self.homes[leaf]).contains(&bounds));
        let link = self.leaf_links[leaf];
        let mut lane = link.lane;
        while lane != EMPTY {
            let index = lane as usize / 4;
            let boxes = &mut self.nodes[index].boxes;
            blend(boxes, lane % 4, &bounds);
            (bounds, lane) = (boxes.union(), self.node_links[index].lane);
        }
        if link.margin != margin {
            self.set_margin(leaf, margin);
        }
        if self.strays > max(self.items.len() / LEAVES_A_STRAY, FEW_STRAYS) {
            self.rebuild();
        }
        bounds
    }

    #[inline(never)]
    fn set_margin(&mut self, leaf: usize, margin: f64) {
        self.leaf_links[leaf].margin = margin;
        let mut lane = self.leaf_links[leaf].lane;
        while lane != EMPTY {
            self.gather_margins(lane as usize / 4);
            lane = self.node_links[lane as usize / 4].lane;
        }
    }

    #[inline(never)]
    fn rebuild(&mut self) {
        for leaf in 0..self.items.len() {
            self.items[leaf] = Item::new(self.leaf_bounds(leaf), leaf as u32);
        }
        self.build();
    }
}

/// [`Boxes::set`] by whole registers, so that reading them right back does not stall.
#[inline]
fn blend(boxes: &mut Boxes, lane: u32, bounds: &Box3) {
    let chosen = f32x4::from_array([0.0, 1.0, 2.0, 3.0]).simd_eq(f32x4::splat(lane as f32));
    for (side, corner) in boxes.0.iter_mut().zip([bounds.min, bounds.max]) {
        for (axis, value) in side.iter_mut().zip(spread(corner)) {
            *axis = chosen.select(value, *axis);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// How many boxes a point finds, on average, grows with this.
    fn area(tree: &LeafTree) -> f32 {
        tree.nodes.iter().flat_map(|node| node.boxes.areas().to_array()).sum()
    }

    #[test]
    fn a_tree_does_not_decay() {
        let random = &mut Random(1);
        let place = |random: &mut Random| {
            let center = random.in_cube(50.0).into();
            Box3::new(center, center).grown(0.5)
        };
        let fresh = |boxes: &[Box3]| {
            let items = boxes.iter().zip(0..).map(|(&bounds, id)| Item::new(bounds, id));
            LeafTree::new(items.collect(), boxes.iter().map(|_| 0.0))
        };
        let mut boxes: Vec<_> = (0..1000).map(|_| place(random)).collect();
        let mut tree = fresh(&boxes);
        for step in 0..5000 {
            let leaf = random.below(boxes.len());
            boxes[leaf] = place(random);
            tree.set(leaf, boxes[leaf], 0.0);
            if step % 97 == 0 {
                assert!(area(&tree) < 6.0 * area(&fresh(&boxes)), "after {step} moves");
                assert_eq!(tree.bounds(), fresh(&boxes).bounds());
            }
        }
    }
}
