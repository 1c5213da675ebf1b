//! Finds all the leaves that pass a test, in no order.
//!
//! Several nodes are opened at a time, with no branch on what passes, so their cache misses overlap.

use super::{DynamicBvh, NESTED};
use crate::math::Each;
use crate::tree::node::{Boxes, LEAF, is_leaf};
use crate::tree::walk::Stack;

/// How many nodes are opened together.
const WAVE: usize = 8;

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

impl DynamicBvh {
    /// Gives the leaves of every tree whose boxes pass `test`, some at a time, passing over what
    /// is in none of `layers`. No empty lane may pass.
    pub(crate) fn gather(
        &self,
        layers: Option<u64>,
        test: &dyn Fn(&Boxes) -> u32,
        visit: &mut dyn FnMut(&[u32]),
    ) {
        let (mut pending, mut passing) = (Stack::<u32, 64>::new(0), [0; 4 * WAVE]);
        let (mut wave, mut count) = ([self.trees[0].root; WAVE], 1);
        while count > 0 {
            let mut found = 0;
            for &child in &wave[..count] {
                let index = (child & !NESTED) as usize;
                let node = &self.branches[index].node;
                let mut passed = test(&node.boxes);
                if let Some(layers) = layers {
                    passed &= self.lanes_where(index, |masks| masks.member & layers != 0);
                }
                let (lanes, count) = SET_BITS[passed as usize % 16];
                let children = lanes.each(|lane| node.children[usize::from(lane % 4)]);
                passing[found..found + 4].copy_from_slice(&children);
                found += usize::from(count);
            }
            // The leaves move to the front of the same list.
            let mut leaves = 0;
            for index in 0..found {
                let child = passing[index];
                passing[leaves] = child & !LEAF;
                leaves += usize::from(is_leaf(child));
                pending.push_if(!is_leaf(child), child);
            }
            if leaves > 0 {
                visit(&passing[..leaves]);
            }
            count =
                wave.iter_mut().map_while(|slot| pending.pop().map(|next| *slot = next)).count();
        }
    }
}
