//! Trees that are edited as objects move, and that nest.
//!
//! All share one pool of nodes, and a nested tree is one entry of the tree around it. A walk
//! passes from one to the next without noticing, while an edit never mixes their entries.
//!
//! An entry that leaves its node is inserted afresh.

use alloc::vec::Vec;

use wide::f32x4;

use super::node::{Box3, Boxes, EMPTY, LEAF, Node, is_leaf};
use super::push_tight;
use super::rebuild::depth_limit;
use super::split::Item;
use super::walk::walk;
use crate::math::{Each, min};

/// Marks a child as the root of a nested tree.
pub(super) const NESTED: u32 = 1 << 30;
pub(super) const NONE: u32 = u32::MAX;

/// A lane of a node: the node's index times four, plus the lane.
pub(super) type Link = u32;

/// The layers that the leaves below a lane are in, and those that they collide with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Masks {
    pub(crate) member: u64,
    pub(crate) accepts: u64,
}

impl Masks {
    pub(super) const USUAL: Self = Self { member: 1, accepts: u64::MAX };

    #[inline(always)]
    pub(crate) fn pairs_with(self, other: Self) -> bool {
        (self.member & other.accepts != 0) & (other.member & self.accepts != 0)
    }

    fn union(self, other: Self) -> Self {
        Self { member: self.member | other.member, accepts: self.accepts | other.accepts }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Branch {
    pub(super) node: Node,
    pub(super) parent: Link,
    /// The tree that this is the root of, if any.
    pub(super) tree: u32,
    /// During a search for pairs, the lanes with a fresh leaf below them.
    pub(super) fresh: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tree {
    pub(super) root: u32,
    pub(super) self_collides: bool,
    outer: u32,
    pub(super) entries: u32,
    /// Edits left before the next look at the tree's cost.
    pub(super) patience: u32,
    pub(super) built_cost: f32,
}

/// Tree 0 is the outermost, and its root is node 0.
#[derive(Clone, Debug)]
pub(crate) struct Forest {
    pub(super) branches: Vec<Branch>,
    /// By node. Empty while every leaf has the usual masks.
    pub(super) masks: Vec<[Masks; 4]>,
    pub(super) trees: Vec<Tree>,
    /// Where each leaf is, by its id.
    pub(super) homes: Vec<Link>,
    pub(super) free_branches: Vec<u32>,
    free_trees: Vec<u32>,
    pub(super) items: Vec<Item>,
    /// While `items` are rebuilt, the masks of each with its child, in order of child.
    pub(super) item_masks: Vec<(u32, Masks)>,
}

/// What fills a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lane {
    pub(super) child: u32,
    pub(super) bounds: Box3,
    pub(super) masks: Masks,
}

const VACANT: Lane =
    Lane { child: EMPTY, bounds: Box3::EMPTY, masks: Masks { member: 0, accepts: 0 } };

#[inline(always)]
pub(super) fn split(link: Link) -> (usize, usize) {
    ((link >> 2) as usize, (link & 3) as usize)
}

#[inline(always)]
pub(super) fn link(node: usize, lane: usize) -> Link {
    (node << 2 | lane) as Link
}

#[inline(always)]
pub(super) fn is_entry(child: u32) -> bool {
    child & (LEAF | NESTED) != 0
}

impl Forest {
    pub(crate) fn new() -> Self {
        let mut forest = Self {
            branches: Vec::new(),
            masks: Vec::new(),
            trees: Vec::new(),
            homes: Vec::new(),
            free_branches: Vec::new(),
            free_trees: Vec::new(),
            items: Vec::new(),
            item_masks: Vec::new(),
        };
        forest.add_tree(NONE);
        forest
    }

    /// Makes an empty tree inside `outer`.
    pub(crate) fn add_tree(&mut self, outer: u32) -> u32 {
        let root = self.allocate() as u32;
        let tree =
            Tree { root, self_collides: true, outer, entries: 0, patience: 8, built_cost: 0.0 };
        let index = self.free_trees.pop().unwrap_or_else(|| {
            self.trees.push(tree);
            self.trees.len() as u32 - 1
        });
        self.trees[index as usize] = tree;
        self.branches[root as usize].tree = index;
        index
    }

    /// Only for a tree with no leaves and no trees inside.
    pub(crate) fn remove_tree(&mut self, tree: u32) {
        self.free_branches.push(self.trees[tree as usize].root);
        self.free_trees.push(tree);
    }

    pub(crate) fn set_outer(&mut self, tree: u32, outer: u32) {
        let Tree { root, outer: previous, .. } = self.trees[tree as usize];
        self.edit(previous, NESTED | root, None);
        self.publish(previous);
        self.trees[tree as usize].outer = outer;
        self.publish(tree);
    }

    /// The tree around `tree`, unless that is the outermost.
    pub(crate) fn outer(&self, tree: u32) -> Option<u32> {
        Some(self.trees[tree as usize].outer).filter(|&outer| outer != NONE)
    }

    /// `tree` and every tree around it, from the inside out.
    pub(crate) fn lineage(&self, tree: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(tree), |&tree| self.outer(tree))
    }

    /// Whether every tree that holds both `trees` collides with itself.
    pub(crate) fn lets_meet(&self, trees: [u32; 2]) -> bool {
        let [first, second] =
            trees.map(|tree| self.lineage(tree).filter(|&tree| !self.self_collides(tree)).last());
        first.is_none() || first != second
    }

    pub(crate) fn self_collides(&self, tree: u32) -> bool {
        self.trees[tree as usize].self_collides
    }

    pub(crate) fn set_self_collides(&mut self, tree: u32, collides: bool) {
        self.trees[tree as usize].self_collides = collides;
    }

    /// Inserts leaf `id` in `tree`, or moves it there.
    pub(crate) fn place(&mut self, tree: u32, id: u32, bounds: Box3, masks: Masks) {
        while self.homes.len() <= id as usize {
            push_tight(&mut self.homes, NONE);
        }
        if masks != Masks::USUAL && self.masks.is_empty() {
            let usual = |child: u32| if child == EMPTY { VACANT.masks } else { Masks::USUAL };
            self.masks.extend(self.branches.iter().map(|branch| branch.node.children.map(usual)));
        }
        self.edit(tree, LEAF | id, Some(Lane { child: LEAF | id, bounds, masks }));
        self.publish(tree);
    }

    /// Removes leaf `id` from `tree`, if it is there.
    pub(crate) fn remove(&mut self, tree: u32, id: u32) {
        self.edit(tree, LEAF | id, None);
        self.publish(tree);
    }

    /// Walks `tree` and those inside it, passing over what is in none of `layers`.
    #[inline(always)]
    pub(crate) fn walk(
        &self,
        tree: u32,
        layers: Option<u64>,
        limit: f32,
        mut test: impl FnMut(&Boxes, f32) -> (f32x4, u32),
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let open = core::convert::identity(
            #[inline(always)]
            |child: u32, limit: f32| {
                let index = (child & !NESTED) as usize;
                let node = &self.branches[index].node;
                // The children come into the cache while their boxes are tested.
                let [a, b, c, d] = node.children.each(|child| self.sample(child));
                core::hint::black_box(a ^ b ^ c ^ d);
                let (keys, mut passed) = test(&node.boxes, limit);
                if let Some(layers) = layers {
                    passed &= self.lanes_where(index, |masks| masks.member & layers != 0);
                }
                (keys, passed, node.children)
            },
        );
        walk(self.trees[tree as usize].root, limit, open, |leaf| visit(leaf & !LEAF));
    }

    /// Reads something from both cache lines of a node. Any other child stands for the last node.
    #[inline(always)]
    fn sample(&self, child: u32) -> u32 {
        let branch = &self.branches[min(child as usize, self.branches.len() - 1)];
        branch.parent ^ branch.node.boxes.0[0][0].as_array()[0].to_bits()
    }

    /// Gives every leaf of `tree` and of those inside it.
    pub(crate) fn each_leaf(&self, tree: u32, visit: &mut dyn FnMut(u32)) {
        let visit = |id: u32| {
            visit(id);
            0.0
        };
        self.walk(tree, None, 0.0, |boxes, _| (f32x4::ZERO, boxes.occupied()), visit);
    }

    /// Gives every box with its depth, from 0.
    pub(crate) fn each_box(&self, visit: &mut dyn FnMut(Box3, usize)) {
        super::each_box(0, &|child| self.branches[(child & !NESTED) as usize].node, visit);
    }

    #[inline(always)]
    pub(super) fn lanes_where(&self, node: usize, passes: impl Fn(Masks) -> bool) -> u32 {
        match self.masks.get(node) {
            Some(masks) => {
                (0..4).fold(0, |lanes, lane| lanes | u32::from(passes(masks[lane])) << lane)
            }
            None => 0b1111 * u32::from(passes(Masks::USUAL)),
        }
    }

    #[inline(always)]
    pub(super) fn masks_at(&self, at: Link) -> Masks {
        let (node, lane) = split(at);
        self.masks.get(node).map_or(Masks::USUAL, |masks| masks[lane])
    }

    #[inline(always)]
    pub(super) fn lane(&self, at: Link) -> Lane {
        let (index, lane) = split(at);
        let node = &self.branches[index].node;
        Lane { child: node.children[lane], bounds: node.boxes.get(lane), masks: self.masks_at(at) }
    }

    /// The lane that stands for all of a node.
    #[inline(always)]
    pub(super) fn summary(&self, child: u32) -> Lane {
        let index = (child & !NESTED) as usize;
        let masks = self
            .masks
            .get(index)
            .map_or(Masks::USUAL, |[a, b, c, d]| a.union(*b).union(c.union(*d)));
        Lane { child, bounds: self.branches[index].node.boxes.union(), masks }
    }

    #[inline(always)]
    fn cover(&mut self, at: Link, bounds: &Box3, masks: Masks) {
        let (node, lane) = split(at);
        self.branches[node].node.boxes.set(lane, bounds);
        if let Some(held) = self.masks.get_mut(node) {
            held[lane] = masks;
        }
    }

    #[inline]
    pub(super) fn fill(&mut self, at: Link, lane: Lane) {
        self.cover(at, &lane.bounds, lane.masks);
        self.branches[split(at).0].node.children[split(at).1] = lane.child;
        if let Some(home) = self.home(lane.child) {
            *home = at;
        }
    }

    #[inline(always)]
    fn home(&mut self, child: u32) -> Option<&mut Link> {
        if is_leaf(child) {
            self.homes.get_mut((child & !LEAF) as usize)
        } else {
            Some(&mut self.branches[(child & !NESTED) as usize].parent)
        }
    }

    pub(super) fn allocate(&mut self) -> usize {
        let blank = Branch { node: Node::EMPTY, parent: NONE, tree: NONE, fresh: 0 };
        let index = self.free_branches.pop().map_or(self.branches.len(), |index| index as usize);
        if index == self.branches.len() {
            push_tight(&mut self.branches, blank);
            if !self.masks.is_empty() {
                push_tight(&mut self.masks, [VACANT.masks; 4]);
            }
            // Sized now, so that freeing nodes never allocates in a steady frame.
            self.free_branches.reserve_exact(self.branches.capacity());
        }
        self.clear(index);
        self.branches[index] = blank;
        index
    }

    pub(super) fn clear(&mut self, index: usize) {
        self.branches[index].node = Node::EMPTY;
        if let Some(masks) = self.masks.get_mut(index) {
            *masks = [VACANT.masks; 4];
        }
    }

    /// Brings the entries that stand for `tree`, and for each tree around it, up to date.
    #[inline]
    fn publish(&mut self, mut tree: u32) {
        while let Tree { root, outer, entries, .. } = self.trees[tree as usize]
            && outer != NONE
        {
            let at = self.branches[root as usize].parent;
            let wanted = (entries > 0).then(|| self.summary(NESTED | root));
            if wanted == (at != NONE).then(|| self.lane(at)) {
                return;
            }
            self.edit(outer, NESTED | root, wanted);
            tree = outer;
        }
    }

    /// Inserts, moves or removes one entry of one tree.
    fn edit(&mut self, tree: u32, child: u32, wanted: Option<Lane>) {
        let at = self.home(child).map_or(NONE, |home| core::mem::replace(home, NONE));
        let state = &mut self.trees[tree as usize];
        state.entries = state.entries + u32::from(wanted.is_some()) - u32::from(at != NONE);
        state.patience = state.patience.saturating_sub(1);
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
                    self.insert(tree, lane);
                }
            }
        }
        if self.trees[tree as usize].patience == 0 {
            self.review(tree);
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
        let Branch { parent, tree, node, .. } = &self.branches[index];
        let (parent, occupied) = (*parent, node.boxes.occupied());
        if *tree == NONE && occupied.is_power_of_two() {
            self.fill(parent, self.lane(link(index, occupied.trailing_zeros() as usize)));
            self.free_branches.push(index as u32);
            index = split(parent).0;
        }
        self.refit(index);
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

    /// Goes down the lanes that grow least.
    fn insert(&mut self, tree: u32, new: Lane) {
        let Tree { root, entries, .. } = self.trees[tree as usize];
        let (mut index, own_area) = (root as usize, new.bounds.area());
        for depth in 1.. {
            let node = &self.branches[index].node;
            let grown = node.boxes.areas_with(&new.bounds);
            let (descend, pair_up) = ((grown - node.boxes.areas()).to_array(), grown.to_array());
            let costs: [f32; 4] = core::array::from_fn(|lane| {
                // An empty lane counts as an entry, and costs the new box's own area.
                let below = descend[lane] + own_area + 1e-3 * pair_up[lane];
                core::hint::select_unpredictable(
                    is_entry(node.children[lane]),
                    pair_up[lane],
                    below,
                )
            });
            let cheaper = |a: usize, b: usize| {
                core::hint::select_unpredictable(costs[b & 3] < costs[a & 3], b, a)
            };
            let at = link(index, cheaper(cheaper(0, 1), cheaper(2, 3)));
            let vacancy = !node.boxes.occupied() & 0b1111;
            let held = self.lane(at);
            if is_entry(held.child) && vacancy != 0 {
                return self.fill(link(index, vacancy.trailing_zeros() as usize), new);
            }
            let (bounds, masks) = (held.bounds.merged(&new.bounds), held.masks.union(new.masks));
            if is_entry(held.child) {
                let pair = self.allocate();
                self.fill(link(pair, 0), held);
                self.fill(link(pair, 1), new);
                self.fill(at, Lane { child: pair as u32, bounds, masks });
                if depth >= depth_limit(entries as usize) + 2 {
                    self.shorten(pair);
                }
                return;
            }
            if bounds != held.bounds || masks != held.masks {
                self.cover(at, &bounds, masks);
            }
            index = held.child as usize;
        }
    }
}
