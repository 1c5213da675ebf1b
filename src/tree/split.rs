//! Divides boxes into up to four groups, by the surface area heuristic.

use core::ops::Range;

use smallvec::SmallVec;
use wide::{f32x4, u32x4};

use super::node::Box3;
use crate::math::Each;
use crate::math::lanes::{MinMax, by_axis};
use crate::sort::sort_by;

/// Up to this many boxes, every cut is tried, so that leaves come out full. More go into this many
/// bins.
const BINS: usize = 16;
/// About this many boxes of a long list show where to cut it as well as all of them do.
const SAMPLE: usize = 256;

/// A box to be put in a tree. Each corner fills a SIMD register, the second with the id.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Item {
    min: f32x4,
    max: [f32; 3],
    pub(crate) id: u32,
}

impl Item {
    #[inline]
    pub(crate) fn new(bounds: Box3, id: u32) -> Self {
        Self { min: bounds.min, max: bounds.to_aabb().max, id }
    }

    #[inline]
    pub(super) fn bounds(&self) -> Box3 {
        let [x, y, z] = self.max.each(f32::to_bits);
        let max = u32x4::from_array([x, y, z, self.id]) & u32x4::from_array([!0, !0, !0, 0]);
        Box3 { min: self.min, max: f32x4::from_bits(max) }
    }

    /// Twice the centre.
    #[inline]
    fn center(&self) -> f32x4 {
        self.min + self.bounds().max
    }

    #[inline]
    fn center_along(&self, axis: usize) -> f32 {
        self.min.as_array()[axis] + self.max[axis]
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

/// The box around the doubled centres.
fn spread_of<'a>(items: impl Iterator<Item = &'a Item>) -> Box3 {
    let centers = items.map(Item::center);
    centers.fold(Box3::EMPTY, |spread, center| spread.merged(&Box3 { min: center, max: center }))
}

/// Reorders `items` into two groups, neither empty, and returns the size of the first.
fn cut(items: &mut [Item], rule: Rule) -> usize {
    let (found, leaf_size) = match rule {
        // Four single boxes fill a node, as four of any others fill a leaf.
        Rule::Area(1) if items.len() <= BINS => (cut_sorted(items, 4), 4),
        Rule::Area(leaf_size) if items.len() <= BINS => (cut_sorted(items, leaf_size), leaf_size),
        Rule::Area(leaf_size) => (cut_binned(items, leaf_size), leaf_size),
        Rule::Halves(leaf_size) => (None, leaf_size),
    };
    found.unwrap_or_else(|| {
        let [low, high] = spread_of(items.iter()).corners();
        let widest = (high - low).largest_axis();
        // A total order, so that the tree does not depend on how the sort breaks ties. Adding zero
        // makes the two zeros one.
        let key = |item: &Item| item.center_along(widest) + 0.0;
        sort_by(items, |a, b| key(a).total_cmp(&key(b)).then(a.id.cmp(&b.id)));
        let half = items.len() / 2;
        let whole_leaves = half.next_multiple_of(leaf_size);
        if whole_leaves < items.len() { whole_leaves } else { half }
    })
}

/// One place in each axis's order: the box and the number of the items there.
#[derive(Clone, Copy)]
struct Bin {
    bounds: [Box3; 3],
    counts: [u32; 4],
}

impl Bin {
    const EMPTY: Self = Self { bounds: [Box3::EMPTY; 3], counts: [0; 4] };

    #[inline]
    fn absorb(&mut self, other: &Self) {
        self.bounds = [0, 1, 2].each(|axis| self.bounds[axis].merged(&other.bounds[axis]));
        self.counts = (u32x4::from_array(self.counts) + u32x4::from_array(other.counts)).to_array();
    }

    /// The area times the number of leaves, by axis. It is NaN where there is no item.
    #[inline]
    fn costs(&self, leaf_size: usize) -> f32x4 {
        let [a, b, c] = self.bounds.each(|bounds| bounds.max - bounds.min);
        let [x, y, z] = by_axis([a, b, c, c]);
        // A leaf costs the same however full it is.
        let rounded = u32x4::from_array(self.counts) + u32x4::splat(leaf_size as u32 - 1);
        let leaves = (rounded >> leaf_size.ilog2()).to_array().each(|count| count as i32 as f32);
        (x * y + y * z + z * x) * f32x4::from_array(leaves)
    }
}

/// The cheapest of the cuts between `bins`, as its axis and the number of bins before it.
fn cheapest(bins: &[Bin], leaf_size: usize) -> Option<(usize, usize)> {
    let (mut after, mut sum) = ([f32x4::ZERO; BINS], Bin::EMPTY);
    for (bin, cost) in bins.iter().zip(&mut after).skip(1).rev() {
        sum.absorb(bin);
        *cost = sum.costs(leaf_size);
    }
    let (mut least, mut best, mut place) = (f32x4::splat(f32::INFINITY), f32x4::ZERO, f32x4::ZERO);
    sum = Bin::EMPTY;
    for (bin, &rest) in bins[..bins.len() - 1].iter().zip(&after[1..]) {
        sum.absorb(bin);
        place += f32x4::ONE;
        let total = sum.costs(leaf_size) + rest;
        let is_less = total.simd_lt(least);
        (least, best) = (is_less.select(total, least), is_less.select(place, best));
    }
    let least = least.to_array();
    let axis = usize::from(least[1] < least[0]);
    let axis = if least[2] < least[axis] { 2 } else { axis };
    // Boxes in a line or at one point have no area to go by.
    (least[axis] > 0.0 && least[axis] < f32::INFINITY)
        .then(|| (axis, best.as_array()[axis] as usize))
}

fn cut_sorted(items: &mut [Item], leaf_size: usize) -> Option<usize> {
    // Counting the lesser centres sorts along all three axes at once, and without a branch.
    let mut ranks = [u32x4::ZERO; BINS];
    for (index, item) in items.iter().enumerate() {
        let mut own = u32x4::splat(index as u32);
        for (earlier, rank) in items[..index].iter().zip(&mut ranks) {
            let minus_one_if_before = item.center().simd_lt(earlier.center()).to_bits();
            (own, *rank) = (own + minus_one_if_before, *rank - minus_one_if_before);
        }
        ranks[index] = own;
    }
    let mut bins = [Bin { counts: [1; 4], ..Bin::EMPTY }; BINS];
    let mut orders = [[0u8; BINS]; 3];
    for ((item, rank), index) in items.iter().zip(ranks).zip(0..) {
        for (axis, order) in orders.iter_mut().enumerate() {
            let rank = rank.as_array()[axis] as usize % BINS;
            (bins[rank].bounds[axis], order[rank]) = (item.bounds(), index);
        }
    }
    let (axis, middle) = cheapest(&bins[..items.len()], leaf_size)?;
    let unsorted = SmallVec::<[Item; BINS]>::from_slice(items);
    for (item, index) in items.iter_mut().zip(orders[axis]) {
        *item = unsorted[usize::from(index)];
    }
    Some(middle)
}

fn cut_binned(items: &mut [Item], leaf_size: usize) -> Option<usize> {
    // An odd step falls in with the rows of few grids.
    let sample = items.iter().step_by((items.len() / SAMPLE) | 1);
    let spread = spread_of(sample.clone());
    let width = (spread.max - spread.min).lane_max(f32x4::splat(1e-30));
    let per_unit = f32x4::splat(BINS as f32 - 0.01) / width;
    let mut bins = [Bin::EMPTY; BINS];
    for item in sample {
        let places = ((item.center() - spread.min) * per_unit).fast_trunc_int().to_array();
        for axis in 0..3 {
            let bin = &mut bins[places[axis] as usize % BINS];
            bin.bounds[axis] = bin.bounds[axis].merged(&item.bounds());
            bin.counts[axis] += 1;
        }
    }
    let (axis, place) = cheapest(&bins, leaf_size)?;
    let (low, per_unit) = (spread.min.as_array()[axis], per_unit.as_array()[axis]);
    let mut middle = 0;
    for index in 0..items.len() {
        let goes_first = (items[index].center_along(axis) - low) * per_unit < place as f32;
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
