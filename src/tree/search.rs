//! Finds the leaves that pass a fixed test. With no limit to shrink, their order does not matter.

use super::node::is_leaf;
use super::walk::Stack;

/// Searches down from `root`. `open` gives a bit for each of a node's boxes that passes, and the
/// children. `visit` takes a leaf, and says whether to go on. Returns whether it always did.
#[inline]
pub(crate) fn search(
    root: u32,
    mut open: impl FnMut(u32) -> (u32, [u32; 4]),
    mut visit: impl FnMut(u32) -> bool,
) -> bool {
    let (mut stack, mut next) = (Stack::<u32, 32>::new(0), root);
    loop {
        if !is_leaf(next) {
            let (mut passed, children) = open(next);
            if passed != 0 {
                loop {
                    next = children[passed.trailing_zeros() as usize % 4];
                    passed &= passed - 1;
                    if passed == 0 {
                        break;
                    }
                    stack.push(next);
                }
                continue;
            }
        } else if !visit(next) {
            return false;
        }
        let Some(child) = stack.pop() else { return true };
        next = child;
    }
}
