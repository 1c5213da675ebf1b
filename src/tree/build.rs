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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::bits;
    use crate::random::Random;
    use crate::tree::{Box3, EMPTY, is_leaf};

    /// Checks that each box below node `index` is the least around what it holds, and that the
    /// leaves hold the items from `next` on, in order. Returns the depth.
    fn validate(nodes: &[Node], index: usize, items: &[Item], next: &mut usize) -> usize {
        let (Node { boxes, children }, mut depth) = (nodes[index], 0);
        assert!((0..4).filter(|&lane| children[lane] != EMPTY).eq(bits(boxes.occupied())));
        for lane in bits(boxes.occupied()) {
            let (first, child) = (*next, children[lane]);
            if is_leaf(child) {
                assert_eq!(leaf_items(child).start, first);
                *next = leaf_items(child).end;
            } else {
                assert!(child as usize > index);
                depth = depth.max(validate(nodes, child as usize, items, next));
            }
            let held = items[first..*next].iter().map(Item::bounds);
            assert_eq!(boxes.get(lane), held.fold(Box3::EMPTY, |all, one| all.merged(&one)));
        }
        depth + 1
    }

    #[test]
    fn every_item_is_held_once_in_a_shallow_tree() {
        type Place = fn(u32, &mut Random) -> [f32; 3];
        let layouts: [Place; 4] = [
            |_, random| random.in_cube(50.0).into(),
            |_, _| [0.0; 3],
            |index, _| [(index % 7) as f32, -0.0, (index / 7) as f32],
            |index, _| [libm::powf(1.02, (index % 1000) as f32), 0.0, 0.0],
        ];
        for (place, size) in layouts.into_iter().flat_map(|place| [(place, 0.0), (place, 1.0)]) {
            for (count, leaf_size) in (1..40).chain([700, 3000]).flat_map(|n| [(n, 1), (n, 4)]) {
                let mut random = Random(count.into());
                let item = |id: u32| {
                    let corner = place(id, &mut random);
                    Item::new(Box3::new(corner, corner.map(|value| value + size)), id)
                };
                let mut items: Vec<_> = (0..count).map(item).collect();
                let (nodes, mut held) = (build(&mut items, leaf_size, Threads::One), 0);
                assert!(validate(&nodes, 0, &items, &mut held) <= 16);
                items.sort_unstable_by_key(|item| item.id);
                assert!(items[..held].iter().map(|item| item.id).eq(0..count));
            }
        }
    }
}
