//! Keeps the four points of a patch that span the most of it.

use super::contacts::{ContactId, ContactPoint};
use super::points::{Candidate, Origin};
use crate::math::{Vec3, max, min, sqrt};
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
    #[inline(always)]
    pub(super) fn places(&self) -> &[usize] {
        &self.places[..self.count]
    }

    #[inline(always)]
    fn push(&mut self, place: usize) {
        self.places[self.count & 3] = place;
        self.count += 1;
    }
}

/// The place of the first of the highest scores.
#[inline(always)]
pub(super) fn highest(scores: impl Iterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.enumerate().fold((0, f64::NEG_INFINITY), better).0
}

/// The first lasting candidate whose score is above `least` and is not clearly beaten.
#[inline(always)]
fn best(patch: &[impl AsRef<Candidate>], least: f64, score: impl Fn(Vec3) -> f64) -> Option<usize> {
    let (mut best, mut bar) = (None, least);
    for (place, candidate) in patch.iter().enumerate() {
        let score = score(candidate.as_ref().point());
        if score > bar && candidate.as_ref().origin != Origin::Support {
            (best, bar) = (Some(place), score * (1.0 + STICKINESS));
        }
    }
    best
}

impl AsRef<Self> for Candidate {
    #[inline(always)]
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
    let mut chosen = Chosen { places: [0; 4], count: 1 };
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
    let start = (0..patch.len()).find(|&place| at(place).origin != Origin::Support).unwrap_or(0);
    let furthest = |from: usize| {
        let from = at(from).point();
        best(patch, 0.0, |point| squared_between(point, from)).unwrap_or(start)
    };
    let first = if at(start).origin < Origin::Crossing { start } else { furthest(start) };
    let second = furthest(first);
    let (a, b) = (at(first).point(), at(second).point());
    let width = sqrt(max(squared_between(a, b), 0.0));
    let apart = STICKINESS * max(width / 2.0, 0.1 * pair.size) + pair.tolerance;

    chosen.places[0] = first;
    if width > apart {
        chosen.push(second);
        let left = normal.cross(b - a);
        if let Some(third) = best(patch, apart * width, |point| left.dot(point - a).abs()) {
            let c = at(third).point();
            let down = -normal * 1f64.copysign(left.dot(c - a));
            let sides = [down.cross(b - a), down.cross(c - b), down.cross(a - c)];
            let added_area = |point: Vec3| {
                max(sides[0].dot(point - a), max(sides[1].dot(point - b), sides[2].dot(point - a)))
            };
            chosen.push(third);
            best(patch, apart * width, added_area)
                .into_iter()
                .for_each(|fourth| chosen.push(fourth));
        }
    }

    let deepest = highest(patch.iter().map(|candidate| candidate.as_ref().depth));
    let reached = chosen.places().iter().map(|&place| at(place).depth).fold(f64::MIN, max);
    let leeway = STICKINESS * min(width, pair.size) / 4.0 + pair.tolerance;
    if at(deepest).depth > reached + leeway + pair.max_error * reached.abs() / 2.0 {
        let off = |place: usize| squared_between(at(place).point(), at(deepest).point());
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
    #[inline(always)]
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
