//! The ordered traversal: nearest child first, under a limit that shrinks as results come in.

use alloc::vec::Vec;

use wide::f32x4;

use super::node::{Box3, Node, is_leaf};
use super::order::Order;
use crate::math::Each;

/// The limit that ends a walk.
pub(crate) const STOP: f32 = f32::NEG_INFINITY;

/// A stack that allocates only past `N` entries. Its push and pop are cheaper than a `SmallVec`'s.
pub(crate) struct Stack<T, const N: usize> {
    inline: [T; N],
    len: usize,
    spilled: Vec<T>,
}

impl<T: Copy, const N: usize> Stack<T, N> {
    #[inline]
    pub(crate) fn new(filler: T) -> Self {
        Self { inline: [filler; N], len: 0, spilled: Vec::new() }
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: T) {
        match self.inline.get_mut(self.len) {
            Some(slot) => *slot = entry,
            None => self.spill(entry),
        }
        self.len += 1;
    }

    /// Pushes the first `count` of `entries`, with no branch on how many that is.
    #[inline(always)]
    fn push_first(&mut self, count: usize, entries: [T; 3]) {
        if self.len <= N - 3 {
            self.inline[self.len..self.len + 3].copy_from_slice(&entries);
            self.len += count;
        } else {
            entries.into_iter().take(count).for_each(|entry| self.push(entry));
        }
    }

    #[cold]
    fn spill(&mut self, entry: T) {
        self.spilled.push(entry);
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        self.inline.get(self.len).copied().or_else(|| self.spilled.pop())
    }
}

/// Walks down from `root`. `open` tests a node's boxes against the limit, and gives their keys,
/// the bits of those that pass, and the children. `visit` takes a leaf and gives the new limit.
#[inline(always)]
pub(crate) fn walk(
    root: u32,
    mut limit: f32,
    mut open: impl FnMut(u32, f32) -> (f32x4, u32, [u32; 4]),
    mut visit: impl FnMut(u32) -> f32,
) {
    // An entry is a key over a child, so that one move copies both.
    let mut stack = Stack::<u64, 28>::new(0);
    let mut next = root;
    loop {
        while !is_leaf(next) {
            let (keys, mask, children) = open(next, limit);
            if mask == 0 {
                break;
            }
            if mask & (mask - 1) == 0 {
                next = children[mask.trailing_zeros() as usize % 4];
                continue;
            }
            let (order, keys) = (Order::of(keys, mask), keys.to_array());
            let entries = [0, 1, 2, 3]
                .each(|lane| u64::from(keys[lane].to_bits()) << 32 | u64::from(children[lane]));
            let (others, count) = order.others();
            next = entries[order.nearest()] as u32;
            stack.push_first(count, others.each(|lane| entries[lane]));
        }
        if is_leaf(next) {
            limit = visit(next);
            if limit == STOP {
                return;
            }
        }
        next = loop {
            let Some(entry) = stack.pop() else { return };
            if f32::from_bits((entry >> 32) as u32) <= limit {
                break entry as u32;
            }
        };
    }
}

/// Gives every box below `root` with its depth, from 0.
pub(crate) fn each_box(root: u32, node: &dyn Fn(u32) -> Node, visit: &mut dyn FnMut(Box3, usize)) {
    let mut pending = alloc::vec![(root, 0)];
    while let Some((index, depth)) = pending.pop() {
        let Node { boxes, children } = node(index);
        for lane in crate::math::bits(boxes.occupied()) {
            visit(boxes.get(lane), depth);
            if !is_leaf(children[lane]) {
                pending.push((children[lane], depth + 1));
            }
        }
    }
}
