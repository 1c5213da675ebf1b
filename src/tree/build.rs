//! Builds a tree whose shape does not change afterwards.

use alloc::vec::Vec;
use core::ops::Range;

use super::node::{LEAF, Node};
use super::split::{Item, Rule, into_groups};

/// Whether work may be shared among threads. The result is the same either way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Threads {
    One,
    #[cfg(feature = "parallel")]
    Many,
}

/// Reorders `items`, which are not empty, and returns their tree with the root first and every
/// node before its children. A leaf holds up to `leaf_size` of them: 1, 2 or 4.
pub(crate) fn build(items: &mut [Item], leaf_size: usize, threads: Threads) -> Vec<Node> {
    let mut nodes = Vec::new();
    Builder { leaf_size, threads }.add(&mut nodes, items, 0, 0);
    nodes.shrink_to_fit();
    nodes
}

/// [`build`] with one item a leaf, which allocates only if `nodes` is too short.
pub(crate) fn build_in_place(nodes: &mut Vec<Node>, items: &mut [Item]) {
    nodes.clear();
    Builder { leaf_size: 1, threads: Threads::One }.add(nodes, items, 0, 0);
}

/// Which of the reordered items a leaf of [`build`] holds.
#[inline]
pub(crate) fn leaf_items(leaf: u32) -> Range<usize> {
    let start = ((leaf & !LEAF) >> 2) as usize;
    start..start + (leaf & 3) as usize + 1
}

#[derive(Clone, Copy)]
struct Builder {
    leaf_size: usize,
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    threads: Threads,
}

impl Builder {
    /// Appends the subtree over `items`, which start at `offset` in the whole list.
    fn add(self, nodes: &mut Vec<Node>, items: &mut [Item], offset: usize, depth: usize) -> u32 {
        let index = nodes.len();
        nodes.push(Node::EMPTY);
        let groups = into_groups(items, Rule::Area(self.leaf_size).at_depth(depth));
        #[cfg(feature = "parallel")]
        let mut built = self.subtrees(items, &groups, offset, depth);
        for (lane, group) in groups.into_iter().enumerate() {
            nodes[index].boxes.set(lane, &group.bounds);
            let (start, count) = (offset + group.range.start, group.range.len());
            if count <= self.leaf_size {
                nodes[index].children[lane] = LEAF | (start << 2 | (count - 1)) as u32;
                continue;
            }
            nodes[index].children[lane] = nodes.len() as u32;
            #[cfg(feature = "parallel")]
            if let Some(subtree) = built.get_mut(lane) {
                let children = subtree.iter_mut().flat_map(|node| &mut node.children);
                children
                    .filter(|child| **child & LEAF == 0)
                    .for_each(|child| *child += nodes.len() as u32);
                nodes.append(subtree);
                continue;
            }
            self.add(nodes, &mut items[group.range], start, depth + 1);
        }
        index as u32
    }

    /// The subtree of each group, if there is enough work to share; otherwise nothing.
    #[cfg(feature = "parallel")]
    fn subtrees(
        self,
        items: &mut [Item],
        groups: &[super::split::Group],
        offset: usize,
        depth: usize,
    ) -> Vec<Vec<Node>> {
        use rayon::prelude::*;

        const WORTH_SHARING: usize = 8192;
        if self.threads == Threads::One || items.len() < WORTH_SHARING {
            return Vec::new();
        }
        let mut rest = items;
        let slices = groups
            .iter()
            .filter_map(|group| Some((rest.split_off_mut(..group.range.len())?, group)));
        let subtree = |(items, group): (&mut [Item], &super::split::Group)| {
            let mut nodes = Vec::new();
            self.add(&mut nodes, items, offset + group.range.start, depth + 1);
            nodes
        };
        slices.collect::<Vec<_>>().into_par_iter().map(subtree).collect()
    }
}
