//! Mends what edits wear down, a treelet at a time, so that no edit costs more than a fixed amount.
//!
//! A treelet is a node with some of the levels below it. Rebuilding one takes it apart into a
//! bounded number of pieces, which are entries or whole subtrees, and groups those anew from the
//! top down. A small subtree is due when half its entries have been inserted anew, a large one when
//! its box has spread, and any when an insertion has gone too deep.

use smallvec::SmallVec;

use super::{Branch, DynamicBvh, Lane, NONE, VACANT, is_entry, link, split};
use crate::math::bits;
use crate::tree::node::Box3;

/// The most pieces in a treelet.
const PIECES: usize = 64;
/// A smaller subtree waits to be rebuilt as a part of its parent's treelet.
const SMALLEST: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
enum TreeletRule {
    /// The surface area heuristic.
    Area,
    /// Equal numbers of entries, which bounds the depth whatever the boxes are.
    Halves,
}

#[derive(Clone, Copy)]
struct Subtree {
    lane: Lane,
    entries: u32,
}

/// The index of a piece in its low byte, under a coordinate to sort by.
type Ticket = u32;

struct Treelet {
    pieces: SmallVec<[Subtree; PIECES]>,
    rule: TreeletRule,
}

/// Some of a node's tickets, which go in one lane.
#[derive(Clone, Copy, Default)]
struct TicketRange {
    start: usize,
    len: usize,
    /// The area or the entries, by the rule.
    size: f32,
}

/// The depth that a subtree of `entries` may have: half as much again as a full one, and a little.
pub(super) fn depth_limit(entries: u32) -> u32 {
    entries.max(1).ilog2() * 3 / 4 + 3
}

/// Rises by four each time the area doubles, and wraps round.
#[inline]
fn logarithm(area: f32) -> u8 {
    (area.to_bits() >> 21) as u8
}

impl Branch {
    /// Whether a node, whose box now has this `area`, is due to be rebuilt.
    #[inline]
    pub(super) fn is_worn(&self, area: f32) -> bool {
        if self.entries as usize > PIECES {
            // Whole subtrees make coarse pieces, so regrouping them pays only once the box has spread.
            return logarithm(area).wrapping_sub(self.built_area).cast_signed() >= 3;
        }
        u32::from(self.wear) >= self.entries / 2 + 4
            && (self.entries >= SMALLEST || self.tree != NONE)
    }

    #[inline]
    pub(super) fn mark_built(&mut self, entries: u32) {
        (self.entries, self.wear) = (entries, 0);
        self.built_area = logarithm(self.node.boxes.union().area());
    }
}

impl DynamicBvh {
    /// Due after an insertion into node `index`, at this `depth` below `root`, whose highest worn
    /// node was `worn`.
    #[inline]
    pub(super) fn mend(&mut self, root: usize, mut index: usize, depth: u32, worn: Option<usize>) {
        if depth > depth_limit(self.branches[root].entries) + 2 {
            // As in a scapegoat tree, the lowest subtree that is too deep for its size is to blame.
            let mut height = 1;
            while index != root && height <= depth_limit(self.branches[index].entries) {
                (index, height) = (split(self.branches[index].parent).0, height + 1);
            }
            self.rebuild(index, TreeletRule::Halves);
        } else if let Some(index) = worn {
            self.rebuild(index, TreeletRule::Area);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self, index: usize, rule: TreeletRule) {
        let mut treelet = Treelet { pieces: SmallVec::new(), rule };
        self.dismantle(index, &mut treelet);
        let mut tickets: [Ticket; PIECES] = core::array::from_fn(|index| index as Ticket);
        self.assemble(index, &treelet, &mut tickets[..treelet.pieces.len()]);
    }

    /// Empties node `top`, and opens the largest subtrees below it for as long as the pieces fit.
    fn dismantle(&mut self, top: usize, treelet: &mut Treelet) {
        let fits = self.branches[top].entries as usize <= PIECES;
        let mut closed = SmallVec::<[(f32, Subtree); PIECES]>::new();
        let mut index = top;
        loop {
            for lane in bits(self.branches[index].node.boxes.occupied()) {
                let lane = self.lane(link(index, lane));
                if is_entry(lane.child) {
                    treelet.pieces.push(Subtree { lane, entries: 1 });
                } else {
                    let entries = self.branches[lane.child as usize].entries;
                    closed.push((treelet.size(&lane.bounds, entries), Subtree { lane, entries }));
                }
            }
            if index != top {
                self.free(index);
            }
            if closed.is_empty() || !fits && treelet.pieces.len() + closed.len() + 3 > PIECES {
                break;
            }
            let larger =
                |best: usize, at: usize| if closed[at].0 > closed[best].0 { at } else { best };
            let next = if fits { closed.len() - 1 } else { (0..closed.len()).fold(0, larger) };
            index = closed.swap_remove(next).1.lane.child as usize;
        }
        treelet.pieces.extend(closed.iter().map(|&(_, piece)| piece));
        (0..4).for_each(|lane| self.fill(link(top, lane), VACANT));
    }

    /// Fills the empty node `index` with some pieces, and returns how many entries they hold.
    fn assemble(&mut self, index: usize, treelet: &Treelet, tickets: &mut [Ticket]) -> u32 {
        let mut entries = 0;
        for (lane, group) in treelet.groups(tickets).into_iter().enumerate() {
            let piece = match &mut tickets[group.start..][..group.len] {
                [] => continue,
                [ticket] => *treelet.piece(*ticket),
                several => {
                    let below = self.allocate();
                    let entries = self.assemble(below, treelet, several);
                    Subtree { lane: self.summary(below as u32), entries }
                }
            };
            self.fill(link(index, lane), piece.lane);
            entries += piece.entries;
        }
        self.branches[index].mark_built(entries);
        entries
    }
}

impl Treelet {
    #[inline]
    fn piece(&self, ticket: Ticket) -> &Subtree {
        &self.pieces[ticket as u8 as usize]
    }

    #[inline]
    fn size(&self, bounds: &Box3, entries: u32) -> f32 {
        match self.rule {
            TreeletRule::Area => bounds.area(),
            TreeletRule::Halves => entries as f32,
        }
    }

    /// Reorders `tickets` into up to four groups, by cutting the largest in two each time.
    fn groups(&self, tickets: &mut [Ticket]) -> [TicketRange; 4] {
        if tickets.len() <= 4 {
            let alone = |start| TicketRange { start, len: 1, size: 0.0 };
            return core::array::from_fn(|at| {
                if at < tickets.len() { alone(at) } else { TicketRange::default() }
            });
        }
        let mut groups = [TicketRange::default(); 4];
        groups[0].len = tickets.len();
        for count in 1..4 {
            let rank = |at: usize| (groups[at].len > 1, groups[at].size);
            let chosen =
                (0..count).fold(0, |best, at| if rank(at) > rank(best) { at } else { best });
            let TicketRange { start, len, .. } = groups[chosen];
            let (before, sizes) = self.cut(&mut tickets[start..start + len]);
            groups[chosen] = TicketRange { start, len: before, size: sizes[0] };
            groups[count] =
                TicketRange { start: start + before, len: len - before, size: sizes[1] };
        }
        groups
    }

    /// Sorts `tickets` along the axis on which their pieces are spread widest. A piece that spans
    /// most of the others, such as a floor, goes first, so that a cut can leave it alone.
    fn sort(&self, tickets: &mut [Ticket]) {
        let (mut centers, mut all) = (Box3::EMPTY, Box3::EMPTY);
        for &ticket in &*tickets {
            let bounds = &self.piece(ticket).lane.bounds;
            let center = bounds.min + bounds.max;
            (centers, all) =
                (centers.merged(&Box3 { min: center, max: center }), all.merged(bounds));
        }
        let (low, [x, y, z, _]) = (centers.min.to_array(), (centers.max - centers.min).to_array());
        let axis = if x >= y && x >= z { 0 } else { 2 - usize::from(y >= z) };
        let (scale, spanning) = (f32::from(u16::MAX) / [x, y, z][axis], 0.75 * all.area());
        for ticket in &mut *tickets {
            let bounds = &self.piece(*ticket).lane.bounds;
            let place = (((bounds.min + bounds.max).as_array()[axis] - low[axis]) * scale) as u16;
            let is_small = bounds.area() < spanning;
            *ticket = u32::from(is_small) << 24 | u32::from(place) << 8 | *ticket & 0xFF;
        }
        tickets.sort_unstable();
    }

    /// Reorders two or more `tickets` into two groups. Returns the length of the first, and both sizes.
    fn cut(&self, tickets: &mut [Ticket]) -> (usize, [f32; 2]) {
        self.sort(tickets);
        let count = tickets.len();
        let mut after = [(0.0, 0); PIECES];
        let (mut bounds, mut entries) = (Box3::EMPTY, 0);
        for (after, &ticket) in after.iter_mut().zip(&*tickets).rev() {
            let piece = self.piece(ticket);
            (bounds, entries) = (bounds.merged(&piece.lane.bounds), entries + piece.entries);
            *after = (self.size(&bounds, entries), entries);
        }
        // Boxes that coincide, or have no area, cost the same wherever they are cut. This small
        // term is least in the middle.
        let evenness = 1e-3 * after[0].0 / entries as f32 + 1e-30;
        let cost =
            |(size, entries): (f32, u32)| (size + evenness * entries as f32) * entries as f32;
        let mut best = (f32::INFINITY, count / 2, [0.0; 2]);
        (bounds, entries) = (Box3::EMPTY, 0);
        for before in 1..count {
            let piece = self.piece(tickets[before - 1]);
            (bounds, entries) = (bounds.merged(&piece.lane.bounds), entries + piece.entries);
            let size = self.size(&bounds, entries);
            let total = cost((size, entries)) + cost(after[before]);
            // Near the bottom, one side must come out in full nodes.
            let packs = !(5..=16).contains(&count)
                || [before, count - before].iter().any(|side| side.is_multiple_of(4));
            if total < best.0 && packs {
                best = (total, before, [size, after[before].0]);
            }
        }
        (best.1, best.2)
    }
}
