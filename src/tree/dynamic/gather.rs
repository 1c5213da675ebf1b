//! Finds all the leaves that pass a test, in no order.
//!
//! It goes breadth first, with no branch on what passes, so that the cache misses overlap.

use core::hint::select_unpredictable;

use super::{DynamicBvh, NESTED, leaf_lanes};
use crate::math::Each;
use crate::tree::node::{Boxes, LEAF};
use crate::tree::walk::Stack;

/// The most nodes that are opened in one round, and the most leaves that it finds.
const ROUND: usize = 32;

/// For each mask of four bits, the lanes that it names, and how many they are.
const SET_BITS: [([u8; 4], u8); 16] = {
    let (mut table, mut index) = ([([0; 4], 0); 16], 0);
    while index < 64 {
        let (mask, lane) = (index / 4, index % 4);
        table[mask].0[table[mask].1 as usize] = lane as u8;
        table[mask].1 += (mask >> lane & 1) as u8;
        index += 1;
    }
    table
};

/// Some children, in a list of fixed size.
struct Children {
    items: [u32; ROUND],
    len: usize,
}

impl Children {
    const NONE: Self = Self { items: [0; ROUND], len: 0 };

    #[inline]
    fn has_room(&self) -> bool {
        self.len <= ROUND - 4
    }

    #[inline]
    fn extend(&mut self, children: &[u32; 4], lanes: u32) {
        let (lanes, count) = &SET_BITS[lanes as usize % 16];
        let chosen =
            [0, 1, 2, 3].each(|at| children[usize::from(lanes[at] % 4)] & !(LEAF | NESTED));
        self.items[self.len..self.len + 4].copy_from_slice(&chosen);
        self.len += usize::from(*count);
    }
}

impl DynamicBvh {
    /// Gives the leaves of every tree whose boxes pass `test`, some at a time, passing over what
    /// is in none of `layers`. No empty lane may pass.
    #[inline]
    pub(crate) fn gather(
        &self,
        layers: Option<u64>,
        test: impl Fn(&Boxes) -> u32,
        visit: &mut dyn FnMut(&[u32]),
    ) {
        let (mut nodes, mut leaves, mut pending) = (Children::NONE, Children::NONE, None);
        // The root is node 0.
        nodes.len = 1;
        while nodes.len > 0 {
            let (mut next, mut index) = (0, nodes.items[0] as usize);
            while next < nodes.len && nodes.has_room() && leaves.has_room() {
                let node = &self.branches[index].node;
                node.children.each(|child| self.prefetch(child));
                let mut passed = test(&node.boxes);
                if let Some(layers) = layers {
                    passed &= self.lanes_where(index, |masks| masks.member & layers != 0);
                }
                let leaf_lanes = leaf_lanes(node);
                next += 1;
                // A lone path goes on from a register, without waiting for the list to be written.
                let first =
                    node.children[(passed & !leaf_lanes).trailing_zeros() as usize % 4] & !NESTED;
                index = select_unpredictable(next < nodes.len, nodes.items[next], first) as usize;
                nodes.extend(&node.children, passed & !leaf_lanes);
                leaves.extend(&node.children, passed & leaf_lanes);
            }
            if leaves.len > 0 {
                visit(&leaves.items[..core::mem::take(&mut leaves.len)]);
            }
            if next == nodes.len && pending.is_none() {
                return;
            }
            // The next round starts from the deepest nodes, which keeps the stack short.
            let pending = pending.get_or_insert_with(|| Stack::<u32, 256>::new(0));
            nodes.items[next..nodes.len].iter().for_each(|&node| pending.push(node));
            let starts = nodes.items[..ROUND / 4].iter_mut();
            nodes.len = starts.map_while(|start| pending.pop().map(|node| *start = node)).count();
        }
    }
}
