//! Keeps the four points of a patch that span the most of it.

use smallvec::SmallVec;
use wide::f32x4;

use super::contacts::{ContactId, ContactPoint};
use super::outline::Projection;
use super::points::{Candidate, Origin, extent};
use crate::math::lanes::{MinMax, greatest, root};
use crate::math::{Each, Vec3, bits, max, min};
use crate::query::pair::Pair;

/// A point must beat an earlier one by this share to replace it, so that jitter keeps the choice.
const STICKINESS: f64 = 1e-3;

/// Up to four places in a list of candidates.
#[derive(Clone, Copy)]
pub(super) struct Chosen {
    places: [usize; 4],
    count: usize,
}

impl Chosen {
    #[inline]
    pub(super) fn places(&self) -> &[usize] {
        &self.places[..self.count]
    }

    /// The places of the up to four bits that are set.
    #[inline]
    pub(super) fn of(mask: u32) -> Self {
        let mut chosen = Self { places: [0; 4], count: 0 };
        bits(mask).for_each(|place| chosen.push(place));
        chosen
    }

    #[inline]
    fn push(&mut self, place: usize) {
        self.places[self.count & 3] = place;
        self.count += 1;
    }
}

/// The place of the first of the highest scores.
#[inline]
pub(super) fn highest(scores: impl Iterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.enumerate().fold((0, f64::NEG_INFINITY), better).0
}

/// The points of a patch as seen along its normal, four to a block. One that does not last, and an
/// unused lane, is NaN and so has no score.
pub(super) struct Scatter<'a>(pub(super) &'a [[[f32; 4]; 2]]);

impl Scatter<'_> {
    #[inline]
    fn point(&self, place: usize) -> [f32x4; 2] {
        self.0[place / 4].each(|axis| f32x4::splat(axis[place % 4]))
    }

    /// The first point whose score is above `least` and is not clearly beaten, and the highest score.
    #[inline]
    fn best(&self, least: f32, score: impl Fn([f32x4; 2]) -> f32x4) -> Option<(usize, f32)> {
        let mut most = f32x4::ZERO;
        for block in self.0 {
            most = score(block.each(f32x4::from_array)).lane_max(most);
        }
        let most = greatest(most);
        let bar = f32x4::splat(max(most * (1.0 - STICKINESS as f32), least));
        // Four blocks at a time, since a branch on each would be a coin toss.
        for (group, blocks) in self.0.chunks(4).enumerate() {
            let mut lanes = 0;
            for block in blocks.iter().rev() {
                lanes = lanes << 4 | score(block.each(f32x4::from_array)).simd_gt(bar).to_bitmask();
            }
            if lanes != 0 {
                return Some((16 * group + lanes.trailing_zeros() as usize, most));
            }
        }
        None
    }

    #[inline]
    fn furthest(&self, from: usize) -> (usize, f32) {
        let [a, b] = self.point(from);
        self.best(0.0, |[x, y]| (x - a) * (x - a) + (y - b) * (y - b)).unwrap_or((from, 0.0))
    }
}

/// Twice the area of the triangle, which is positive if it runs counter-clockwise.
#[inline]
fn area([ax, ay]: [f32x4; 2], [bx, by]: [f32x4; 2], [x, y]: [f32x4; 2]) -> f32x4 {
    (bx - ax) * (y - ay) - (by - ay) * (x - ax)
}

impl AsRef<Self> for Candidate {
    #[inline]
    fn as_ref(&self) -> &Self {
        self
    }
}

/// One of the points is deepest. Depth is looked at last: on a patch that is all but level, jitter
/// decides which point that is. `patch` is not empty.
pub(super) fn reduce(
    patch: &[impl AsRef<Candidate>],
    is_one_facet: bool,
    normal: Vec3,
    pair: &Pair<'_>,
) -> Chosen {
    let at = |place: usize| patch[place].as_ref();
    // The corners of one convex polygon are apart, and none is between two others.
    let is_own_corner =
        |place: usize| at(place).origin == at(0).origin && at(0).origin < Origin::Crossing;
    if patch.len() == 1
        || is_one_facet && (3..=4).contains(&patch.len()) && (0..patch.len()).all(is_own_corner)
    {
        return Chosen { places: [0, 1, 2, 3], count: patch.len() };
    }
    let squared_between =
        |a: Vec3, b: Vec3| (a - b).length_squared() - (a - b).dot(normal) * (a - b).dot(normal);
    // Two points that are well apart are both kept, as those of a capsule mostly are.
    let well_apart = STICKINESS * pair.size + 2.0 * pair.tolerance;
    if patch.len() == 2
        && (0..2).all(|place| at(place).origin != Origin::Support)
        && squared_between(at(0).point(), at(1).point()) > well_apart * well_apart
    {
        return Chosen::of(0b11);
    }
    let start = (0..patch.len()).find(|&place| at(place).origin != Origin::Support).unwrap_or(0);
    // The patch lies within the smaller object, so in this unit its squares fit an `f32`.
    let unit = f64::from(min(extent(pair.instances[0]), extent(pair.instances[1])));
    let view = Projection::new(normal, at(start).point(), unit);
    let mut blocks = SmallVec::<[_; 16]>::new();
    for four in patch.chunks(4) {
        let mut block = [[f32::NAN; 4]; 2];
        for (lane, candidate) in four.iter().map(AsRef::as_ref).enumerate().take(4) {
            if candidate.origin != Origin::Support {
                [block[0][lane], block[1][lane]] = view.flat(candidate.point());
            }
        }
        blocks.push(block);
    }
    let deepest = highest(patch.iter().map(|candidate| candidate.as_ref().depth));
    choose(
        (&Scatter(&blocks), unit),
        (start, at(start).origin < Origin::Crossing),
        (deepest, |place| at(place).depth),
        |a, b| squared_between(at(a).point(), at(b).point()),
        pair,
    )
}

/// The choice of [`reduce`] among points that are laid out in some `unit`. `start` is the first that
/// lasts, and it is kept if it `is_corner`.
#[inline]
pub(super) fn choose(
    (scatter, unit): (&Scatter<'_>, f64),
    (start, is_corner): (usize, bool),
    (deepest, depth): (usize, impl Fn(usize) -> f64),
    squared_between: impl Fn(usize, usize) -> f64,
    pair: &Pair<'_>,
) -> Chosen {
    let mut chosen = Chosen { places: [0; 4], count: 1 };
    let first = if is_corner { start } else { scatter.furthest(start).0 };
    let (second, squared_width) = scatter.furthest(first);
    let width = f64::from(root(squared_width)) * unit;
    let apart = STICKINESS * max(width / 2.0, 0.1 * pair.size) + pair.tolerance;

    chosen.places[0] = first;
    if width > apart {
        chosen.push(second);
        let (a, b, least) =
            (scatter.point(first), scatter.point(second), (apart * width / (unit * unit)) as f32);
        if let Some((third, _)) = scatter.best(
            least,
            #[inline(always)]
            |point| area(a, b, point).abs(),
        ) {
            chosen.push(third);
            let c = scatter.point(third);
            let outward = f32x4::ZERO.copysign(-area(a, b, c));
            let added_area = core::convert::identity(
                #[inline(always)]
                |point| {
                    let (p, q, r) = (area(a, b, point), area(b, c, point), area(c, a, point));
                    (p ^ outward).lane_max(q ^ outward).lane_max(r ^ outward)
                },
            );
            if let Some((fourth, _)) = scatter.best(least, added_area) {
                chosen.push(fourth);
            }
        }
    }

    let reached = chosen.places().iter().map(|&place| depth(place)).fold(f64::MIN, max);
    let leeway = STICKINESS * min(width, pair.size) / 4.0 + pair.tolerance;
    if depth(deepest) > reached + leeway + pair.max_error * reached.abs() / 2.0 {
        let off = |place: usize| squared_between(place, deepest);
        let nearest = highest(chosen.places().iter().map(|&place| -off(place)));
        if chosen.count < 4 && off(chosen.places[nearest]) > apart * apart {
            chosen.push(deepest);
        } else {
            chosen.places[nearest] = deepest;
        }
    }
    chosen
}

impl Candidate {
    #[inline]
    pub(super) fn rounded(
        &self,
        pair: &Pair<'_>,
        [first_part, second_part]: [usize; 2],
    ) -> ContactPoint {
        ContactPoint {
            first: pair.world(self.points[0]),
            second: pair.world(self.points[1]),
            depth: self.depth as f32,
            id: ContactId(self.id),
            first_part,
            second_part,
        }
    }
}
