//! Finds all the leaves that pass a test, in no order.
//!
//! Several nodes are opened at a time, with no branch on what passes, so their cache misses overlap.

use super::{DynamicBvh, NESTED};
use crate::tree::node::{Boxes, LEAF, is_leaf};
use crate::tree::walk::Stack;

/// How many nodes are opened together.
const WAVE: usize = 8;

impl DynamicBvh {
    /// Gives the leaves of every tree whose boxes pass `test`, some at a time, passing over what
    /// is in none of `layers`. No empty lane may pass.
    pub(crate) fn gather(
        &self,
        layers: Option<u64>,
        test: &dyn Fn(&Boxes) -> u32,
        visit: &mut dyn FnMut(&[u32]),
    ) {
        let (mut pending, mut leaves) = (Stack::<u32, 64>::new(0), [0; 4 * WAVE]);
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
                for (lane, child) in node.children.into_iter().enumerate() {
                    let passes = passed >> lane & 1 != 0;
                    leaves[found % (4 * WAVE)] = child & !LEAF;
                    found += usize::from(passes & is_leaf(child));
                    pending.push_if(passes & !is_leaf(child), child);
                }
            }
            if found > 0 {
                visit(&leaves[..found]);
            }
            count =
                wave.iter_mut().map_while(|slot| pending.pop().map(|next| *slot = next)).count();
        }
    }
}
