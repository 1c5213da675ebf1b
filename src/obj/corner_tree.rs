//! Finds the corners of a flat polygon that lie in a triangle, without trying them all.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use crate::math::{max, min};

pub(super) type Point2 = [f64; 2];

/// Twice the triangle's area, positive when it runs counter-clockwise.
#[inline]
pub(super) fn area(first: Point2, second: Point2, third: Point2) -> f64 {
    (second[0] - first[0]) * (third[1] - first[1]) - (second[1] - first[1]) * (third[0] - first[0])
}

#[derive(Clone, Copy, Default)]
struct KdNode {
    corner: usize,
    place: Point2,
    hidden: bool,
    /// These three cover the whole subtree.
    low: Point2,
    high: Point2,
    shown: usize,
}

/// A k-d tree in one array: the middle of a range is the root of that range.
pub(super) struct CornerTree {
    nodes: Vec<KdNode>,
    /// Where each corner is in `nodes`.
    slots: Vec<usize>,
    pending: Vec<Range<usize>>,
    /// How many nodes all searches so far have looked at.
    pub(super) steps: u64,
}

impl CornerTree {
    pub(super) fn new(places: &[Point2]) -> Self {
        let node = |(corner, &place)| KdNode { corner, place, ..KdNode::default() };
        let mut nodes: Vec<_> = places.iter().enumerate().map(node).collect();
        let mut slots = vec![0; places.len()];
        let mut pending = Vec::new();
        pending.push(0..places.len());
        while let Some(range) = pending.pop() {
            let subtree = &mut nodes[range.clone()];
            let Some(first) = subtree.first() else { continue };
            let (mut low, mut high) = (first.place, first.place);
            for node in &*subtree {
                low = [0, 1].map(|axis| min(low[axis], node.place[axis]));
                high = [0, 1].map(|axis| max(high[axis], node.place[axis]));
            }
            let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
            subtree.select_nth_unstable_by(range.len() / 2, |first, second| {
                first.place[axis].total_cmp(&second.place[axis])
            });
            let root = middle(&range);
            nodes[root] = KdNode { low, high, shown: range.len(), ..nodes[root] };
            slots[nodes[root].corner] = root;
            pending.extend([range.start..root, root + 1..range.end]);
        }
        Self { nodes, slots, pending, steps: 0 }
    }

    /// Searches skip a hidden corner.
    pub(super) fn set_hidden(&mut self, corner: usize, hidden: bool) {
        let slot = self.slots[corner];
        if core::mem::replace(&mut self.nodes[slot].hidden, hidden) == hidden {
            return;
        }
        let mut range = 0..self.nodes.len();
        while range.contains(&slot) {
            let root = middle(&range);
            let shown = &mut self.nodes[root].shown;
            *shown = if hidden { *shown - 1 } else { *shown + 1 };
            range = if slot < root { range.start..root } else { root + 1..range.end };
        }
    }

    /// Whether `matters` holds for a corner in or on the counter-clockwise `triangle`.
    pub(super) fn any_in(
        &mut self,
        triangle: [Point2; 3],
        matters: impl Fn(usize) -> bool,
    ) -> bool {
        let [first, second, third] = triangle;
        let low = [0, 1].map(|axis| min(first[axis], min(second[axis], third[axis])));
        let high = [0, 1].map(|axis| max(first[axis], max(second[axis], third[axis])));
        let edges = [(first, second), (second, third), (third, first)];
        // Long thin triangles are common, and their boxes alone would rule out little.
        let meets = |least: Point2, most: Point2| {
            (0..2).all(|axis| least[axis] <= high[axis] && most[axis] >= low[axis])
                && edges.iter().all(|&(from, to)| {
                    let x = if to[1] > from[1] { least[0] } else { most[0] };
                    let y = if to[0] > from[0] { most[1] } else { least[1] };
                    area(from, to, [x, y]) >= 0.0
                })
        };
        self.pending.clear();
        self.pending.push(0..self.nodes.len());
        while let Some(range) = self.pending.pop() {
            if range.is_empty() {
                continue;
            }
            self.steps += 1;
            let root = middle(&range);
            let node = &self.nodes[root];
            if node.shown == 0 || !meets(node.low, node.high) {
                continue;
            }
            if !node.hidden && meets(node.place, node.place) && matters(node.corner) {
                return true;
            }
            self.pending.extend([range.start..root, root + 1..range.end]);
        }
        false
    }
}

fn middle(range: &Range<usize>) -> usize {
    range.start + range.len() / 2
}
