//! The dynamic BVH: trees that are edited as objects move, and that nest.
//!
//! All share one pool of nodes, and a nested tree is one entry of the tree around it. A walk
//! passes from one to the next without noticing, while an edit never mixes their entries.

mod edit;
mod gather;
mod overlaps;
mod rebuild;
#[cfg(test)]
mod tests;

pub(crate) use overlaps::pair_key;
use wide::f32x4;

use super::node::{Box3, Boxes, EMPTY, LEAF, Node, is_leaf};
use super::walk::walk;
use crate::math::lanes::spread;
use crate::math::{Each, bits, min};
use crate::storage::{Tracked, clone_by_field, prefetch};

/// Marks a child as the root of a nested tree.
const NESTED: u32 = 1 << 30;
const NONE: u32 = u32::MAX;

/// A lane of a node: the node's index times four, plus the lane.
type Link = u32;

/// The layers that the leaves below a lane are in, and those that they collide with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Masks {
    pub(crate) member: u64,
    pub(crate) accepts: u64,
}

impl Masks {
    const USUAL: Self = Self { member: 1, accepts: u64::MAX };

    #[inline]
    pub(crate) fn pairs_with(self, other: Self) -> bool {
        (self.member & other.accepts != 0) & (other.member & self.accepts != 0)
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { member: self.member | other.member, accepts: self.accepts | other.accepts }
    }
}

/// Two cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Branch {
    node: Node,
    /// In a free node, the index of the next.
    parent: Link,
    /// The tree that this is the root of, if any.
    tree: u32,
    /// The leaves and nested trees below.
    entries: u32,
    /// The insertions that have passed through since it was built.
    wear: u16,
    /// The logarithm of its area when it was built.
    built_area: u8,
    /// During a search for pairs, the lanes with a moved leaf below them.
    moved: u8,
}

impl Branch {
    const BLANK: Self = Self {
        node: Node::EMPTY,
        parent: NONE,
        tree: NONE,
        entries: 0,
        wear: 0,
        built_area: 0,
        moved: 0,
    };
}

#[derive(Clone, Copy, Debug)]
struct Tree {
    root: u32,
    self_collides: bool,
    outer: u32,
}

/// Tree 0 is the outermost, and its root is node 0.
#[derive(Debug)]
pub(crate) struct DynamicBvh {
    branches: Tracked<Branch>,
    /// By node. Empty while every leaf has the usual masks.
    masks: Tracked<[Masks; 4]>,
    trees: Tracked<Tree>,
    /// Where each leaf is, by its id.
    homes: Tracked<Link>,
    first_free: u32,
}
clone_by_field!(DynamicBvh { branches, masks, trees, homes, first_free });

/// What fills a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Lane {
    child: u32,
    bounds: Box3,
    masks: Masks,
}

const VACANT: Lane =
    Lane { child: EMPTY, bounds: Box3::EMPTY, masks: Masks { member: 0, accepts: 0 } };

#[inline]
fn split(link: Link) -> (usize, usize) {
    ((link >> 2) as usize, (link & 3) as usize)
}

#[inline]
fn link(node: usize, lane: usize) -> Link {
    (node << 2 | lane) as Link
}

#[inline]
fn is_entry(child: u32) -> bool {
    child & (LEAF | NESTED) != 0
}

/// A bit for each child that is a leaf, or empty.
#[inline]
fn leaf_lanes(node: &Node) -> u32 {
    f32x4::from_array(node.children.each(f32::from_bits)).to_bitmask()
}

impl DynamicBvh {
    pub(crate) fn new() -> Self {
        let mut bvh = Self {
            branches: Tracked::default(),
            masks: Tracked::default(),
            trees: Tracked::default(),
            homes: Tracked::default(),
            first_free: NONE,
        };
        bvh.add_tree(0, NONE);
        bvh
    }

    /// Removes every leaf and every tree but the outermost, and keeps the memory. There is then room
    /// for any tree of this many `leaves`, which has no more nodes than that.
    pub(crate) fn clear(&mut self, leaves: usize) {
        self.branches.truncate(0);
        if self.branches.capacity() < leaves {
            self.branches.reserve_total(leaves + leaves / 4);
        }
        self.masks.truncate(0);
        self.trees.truncate(0);
        self.homes.truncate(0);
        self.first_free = NONE;
        self.add_tree(0, NONE);
    }

    /// Makes an empty tree inside `outer`, under a number that is not in use.
    pub(crate) fn add_tree(&mut self, tree: u32, outer: u32) {
        let root = self.allocate();
        let state = Tree { root: root as u32, self_collides: true, outer };
        self.trees.reach(tree as usize, || state);
        self.trees[tree as usize] = state;
        self.branches[root].tree = tree;
    }

    /// Only for a tree with no leaves and no trees inside.
    pub(crate) fn remove_tree(&mut self, tree: u32) {
        let root = self.trees[tree as usize].root as usize;
        debug_assert_eq!(self.branches[root].entries, 0);
        self.free(root);
    }

    /// The tree around `tree`, unless that is the outermost.
    pub(crate) fn outer(&self, tree: u32) -> Option<u32> {
        Some(self.trees[tree as usize].outer).filter(|&outer| outer != NONE)
    }

    /// `tree` and every tree around it, from the inside out.
    pub(crate) fn lineage(&self, tree: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(tree), |&tree| self.outer(tree))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub(crate) fn holds(&self, outer: u32, inner: u32) -> bool {
        outer == 0 || self.lineage(inner).any(|tree| tree == outer)
    }

    /// Whether every tree that holds both `trees` collides with itself.
    pub(crate) fn lets_meet(&self, trees: [u32; 2]) -> bool {
        let [first, second] =
            trees.each(|tree| self.lineage(tree).filter(|&tree| !self.self_collides(tree)).last());
        first.is_none() || first != second
    }

    pub(crate) fn self_collides(&self, tree: u32) -> bool {
        self.trees[tree as usize].self_collides
    }

    pub(crate) fn set_self_collides(&mut self, tree: u32, collides: bool) {
        self.trees[tree as usize].self_collides = collides;
    }

    /// See [`Tracked::settle`].
    pub(crate) fn settle(&mut self) {
        self.branches.settle();
    }

    /// The box of leaf `id`, if there is one.
    pub(crate) fn leaf_bounds(&self, id: u32) -> Option<Box3> {
        self.homes.get(id as usize).filter(|&&at| at != NONE).map(|&at| self.lane(at).bounds)
    }

    /// Subtracts `offset` from every box. Rounding is monotonic, so each still fits its children.
    pub(crate) fn shift(&mut self, offset: f32x4) {
        let offset = spread(offset);
        for branch in self.branches.all_mut() {
            for side in &mut branch.node.boxes.0 {
                *side = [0, 1, 2].each(|axis| side[axis] - offset[axis]);
            }
        }
    }

    /// Walks `tree` and those inside it, passing over what is in none of `layers`. `soon` gets each
    /// leaf as its box passes, which may be well before `visit` does.
    #[inline(always)]
    pub(crate) fn walk(
        &self,
        tree: u32,
        layers: Option<u64>,
        limit: f32,
        mut test: impl FnMut(&Boxes, f32) -> (f32x4, u32),
        mut soon: impl FnMut(u32),
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let open = core::convert::identity(
            #[inline(always)]
            |child: u32, limit: f32| {
                let index = (child & !NESTED) as usize;
                let node = &self.branches[index].node;
                // The children come into the cache while their boxes are tested.
                node.children.each(|child| self.prefetch(child));
                let (keys, mut passed) = test(&node.boxes, limit);
                if let Some(layers) = layers {
                    passed &= self.lanes_where(index, |masks| masks.member & layers != 0);
                }
                bits(passed & leaf_lanes(node)).for_each(|lane| soon(node.children[lane] & !LEAF));
                (keys, passed, node.children)
            },
        );
        walk(self.trees[tree as usize].root, limit, open, |leaf| visit(leaf & !LEAF));
    }

    /// Prefetches both cache lines of a node. Any other child stands for the last node.
    #[inline]
    fn prefetch(&self, child: u32) {
        let branch = &self.branches[min(child as usize, self.branches.len() - 1)];
        prefetch(&branch.node.boxes.0[0][0]);
        prefetch(&branch.node.boxes.0[1][2]);
    }

    /// Gives every box with its depth, from 0.
    pub(crate) fn each_box(&self, visit: &mut dyn FnMut(Box3, usize)) {
        super::each_box(0, &|child| self.branches[(child & !NESTED) as usize].node, visit);
    }

    #[inline]
    fn lanes_where(&self, node: usize, passes: impl Fn(Masks) -> bool) -> u32 {
        match self.masks.get(node) {
            Some(masks) => {
                (0..4).fold(0, |lanes, lane| lanes | u32::from(passes(masks[lane])) << lane)
            }
            None => 0b1111 * u32::from(passes(Masks::USUAL)),
        }
    }

    #[inline]
    fn masks_at(&self, at: Link) -> Masks {
        let (node, lane) = split(at);
        self.masks.get(node).map_or(Masks::USUAL, |masks| masks[lane])
    }

    #[inline]
    fn lane(&self, at: Link) -> Lane {
        let (index, lane) = split(at);
        let node = &self.branches[index].node;
        Lane { child: node.children[lane], bounds: node.boxes.get(lane), masks: self.masks_at(at) }
    }

    /// The lane that stands for all of a node.
    #[inline]
    fn summary(&self, child: u32) -> Lane {
        let index = (child & !NESTED) as usize;
        let masks = self
            .masks
            .get(index)
            .map_or(Masks::USUAL, |[a, b, c, d]| a.union(*b).union(c.union(*d)));
        Lane { child, bounds: self.branches[index].node.boxes.union(), masks }
    }

    #[inline]
    fn cover(&mut self, at: Link, bounds: &Box3, masks: Masks) {
        let (node, lane) = split(at);
        self.branches[node].node.boxes.set(lane, bounds);
        if !self.masks.is_empty() {
            self.masks[node][lane] = masks;
        }
    }

    #[inline]
    fn fill(&mut self, at: Link, lane: Lane) {
        self.cover(at, &lane.bounds, lane.masks);
        self.branches[split(at).0].node.children[split(at).1] = lane.child;
        if lane.child != EMPTY {
            *self.home(lane.child) = at;
        }
    }

    #[inline]
    fn home(&mut self, child: u32) -> &mut Link {
        if is_leaf(child) {
            &mut self.homes[(child & !LEAF) as usize]
        } else {
            &mut self.branches[(child & !NESTED) as usize].parent
        }
    }

    /// Starts to keep masks, for the first leaf that has unusual ones.
    #[cold]
    fn add_masks(&mut self) {
        let usual = |child: u32| if child == EMPTY { VACANT.masks } else { Masks::USUAL };
        self.masks.reserve_total(self.branches.capacity());
        self.branches.iter().for_each(|branch| self.masks.push(branch.node.children.each(usual)));
    }

    fn allocate(&mut self) -> usize {
        if self.first_free == NONE {
            self.branches.make_room();
            self.branches.push(Branch::BLANK);
            if !self.masks.is_empty() {
                self.masks.push([VACANT.masks; 4]);
            }
            return self.branches.len() - 1;
        }
        let index = self.first_free as usize;
        self.first_free = core::mem::replace(&mut self.branches[index], Branch::BLANK).parent;
        if !self.masks.is_empty() {
            self.masks[index] = [VACANT.masks; 4];
        }
        index
    }

    fn free(&mut self, index: usize) {
        self.branches[index].parent = core::mem::replace(&mut self.first_free, index as u32);
    }
}
