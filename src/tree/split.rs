//! Divides boxes into up to four groups, by the surface area heuristic.

use core::ops::Range;

use smallvec::SmallVec;
use wide::f32x4;

use super::node::Box3;
use crate::math::Each;

const BINS: usize = 16;
/// Up to this many boxes, every cut is tried, so that leaves come out full.
const FEW: usize = 16;

/// A box to be put in a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    min: [f32; 3],
    max: [f32; 3],
    pub(crate) id: u32,
}

impl Item {
    #[inline(always)]
    pub(crate) fn new(bounds: Box3, id: u32) -> Self {
        let aabb = bounds.to_aabb();
        Self { min: aabb.min, max: aabb.max, id }
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Box3 {
        Box3::new(self.min, self.max)
    }

    /// Twice the centre.
    #[inline(always)]
    fn center(&self) -> f32x4 {
        let bounds = self.bounds();
        bounds.min + bounds.max
    }

    /// A total order, so that the tree does not depend on how a sort breaks ties.
    #[inline(always)]
    fn order(&self, other: &Self, axis: usize) -> core::cmp::Ordering {
        let along = |item: &Self| item.min[axis] + item.max[axis];
        along(self).total_cmp(&along(other)).then(self.id.cmp(&other.id))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) range: Range<usize>,
    pub(super) bounds: Box3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rule {
    /// The least surface area, with this many boxes a leaf.
    Area(usize),
    /// Equal halves, which bounds the depth whatever the boxes are.
    Halves(usize),
}

/// Reorders `items`, which are not empty, into groups that follow one another.
pub(super) fn into_groups(items: &mut [Item], rule: Rule) -> SmallVec<[Group; 4]> {
    let (Rule::Area(leaf_size) | Rule::Halves(leaf_size)) = rule;
    let mut groups = SmallVec::<[Group; 4]>::new();
    if leaf_size == 1 && items.len() <= 4 {
        let alone = |(index, item): (usize, &Item)| Group {
            range: index..index + 1,
            bounds: item.bounds(),
        };
        groups.extend(items.iter().enumerate().map(alone));
        return groups;
    }
    if items.len() <= leaf_size {
        groups.push(Group { range: 0..items.len(), bounds: bounds_of(items) });
        return groups;
    }
    groups.push(Group { range: 0..items.len(), bounds: Box3::EMPTY });
    while groups.len() < 4 {
        let weight = |group: &Group| match rule {
            Rule::Area(_) => group.bounds.area(),
            Rule::Halves(_) => group.range.len() as f32,
        };
        let open = groups.iter().enumerate().filter(|(_, group)| group.range.len() > leaf_size);
        let Some((index, _)) = open.max_by(|a, b| weight(a.1).total_cmp(&weight(b.1))) else {
            break;
        };
        let Range { start, end } = groups[index].range;
        let middle = start + cut(&mut items[start..end], rule);
        let group = |range: Range<usize>| Group { bounds: bounds_of(&items[range.clone()]), range };
        groups[index] = group(start..middle);
        groups.insert(index + 1, group(middle..end));
    }
    groups
}

fn bounds_of(items: &[Item]) -> Box3 {
    items.iter().fold(Box3::EMPTY, |bounds, item| bounds.merged(&item.bounds()))
}

/// Reorders `items` into two groups, neither empty, and returns the size of the first.
fn cut(items: &mut [Item], rule: Rule) -> usize {
    let centers = items.iter().map(Item::center);
    let spread = centers
        .fold(Box3::EMPTY, |spread, center| spread.merged(&Box3 { min: center, max: center }));
    let [low, high] = spread.corners();
    let widest = (high - low).largest_axis();
    let (found, leaf_size) = match rule {
        Rule::Area(1) if items.len() <= FEW => (None, 4),
        Rule::Area(leaf_size) if items.len() <= FEW => (cut_sorted(items, leaf_size), leaf_size),
        Rule::Area(leaf_size) => (cut_binned(items, &spread, leaf_size), leaf_size),
        Rule::Halves(leaf_size) => (None, leaf_size),
    };
    found.unwrap_or_else(|| {
        let half = items.len() / 2;
        let whole_leaves = half.next_multiple_of(leaf_size);
        let middle = if whole_leaves < items.len() { whole_leaves } else { half };
        items.select_nth_unstable_by(middle, |a, b| a.order(b, widest));
        middle
    })
}

/// The cheapest of the cuts between `cells`, as its cost and the number of cells before it.
#[inline]
fn cheapest(cells: &[(Box3, u32)], leaf_size: usize) -> Option<(f32, usize)> {
    // A leaf costs the same however full it is.
    let shift = leaf_size.ilog2();
    let cost =
        |(bounds, count): (Box3, u32)| bounds.area() * ((count + (1 << shift) - 1) >> shift) as f32;
    let join = |sum: (Box3, u32), cell: &(Box3, u32)| (sum.0.merged(&cell.0), sum.1 + cell.1);
    let mut after = [f32::INFINITY; BINS];
    let mut sum = (Box3::EMPTY, 0);
    for (index, cell) in cells.iter().enumerate().skip(1).rev() {
        sum = join(sum, cell);
        after[index] = if sum.1 > 0 { cost(sum) } else { f32::INFINITY };
    }
    let mut best = (f32::INFINITY, 0);
    sum = (Box3::EMPTY, 0);
    for index in 1..cells.len() {
        sum = join(sum, &cells[index - 1]);
        let total = cost(sum) + after[index];
        if sum.1 > 0 && total < best.0 {
            best = (total, index);
        }
    }
    // Boxes in a line or at one point have no area to go by.
    (best.1 > 0 && best.0 > 0.0).then_some(best)
}

fn cut_sorted(items: &mut [Item], leaf_size: usize) -> Option<usize> {
    let (mut best, mut least) = (None, f32::INFINITY);
    let mut cells = [(Box3::EMPTY, 1); FEW];
    for axis in 0..3 {
        items.sort_unstable_by(|a, b| a.order(b, axis));
        cells.iter_mut().zip(items.iter()).for_each(|(cell, item)| cell.0 = item.bounds());
        if let Some((cost, middle)) =
            cheapest(&cells[..items.len()], leaf_size).filter(|cut| cut.0 < least)
        {
            (best, least) = (Some((axis, middle)), cost);
        }
    }
    let (axis, middle) = best?;
    items.sort_unstable_by(|a, b| a.order(b, axis));
    Some(middle)
}

fn cut_binned(items: &mut [Item], spread: &Box3, leaf_size: usize) -> Option<usize> {
    let width = (spread.max - spread.min).fast_max(f32x4::splat(1e-30));
    let per_unit = f32x4::splat(BINS as f32 - 0.01) / width;
    let bins_of = |item: &Item| {
        let bins = ((item.center() - spread.min) * per_unit).fast_trunc_int().to_array();
        bins.each(|bin| bin as usize % BINS)
    };
    let mut cells = [[(Box3::EMPTY, 0); BINS]; 3];
    for item in items.iter() {
        for (row, bin) in cells.iter_mut().zip(bins_of(item)) {
            row[bin] = (row[bin].0.merged(&item.bounds()), row[bin].1 + 1);
        }
    }
    let cuts = (0..3).filter_map(|axis| Some((cheapest(&cells[axis], leaf_size)?, axis)));
    let ((_, bin), axis) = cuts.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let mut middle = 0;
    for index in 0..items.len() {
        let goes_first = bins_of(&items[index])[axis] < bin;
        items.swap(index, middle);
        middle += usize::from(goes_first);
    }
    Some(middle)
}

/// From this depth on, only halving is left, so no spacing of the boxes can overflow the stack.
const MAX_AREA_DEPTH: usize = 24;

impl Rule {
    pub(super) fn at_depth(self, depth: usize) -> Self {
        match self {
            Self::Area(leaf_size) if depth >= MAX_AREA_DEPTH => Self::Halves(leaf_size),
            rule => rule,
        }
    }
}
