//! The contact points of two convex pieces along a given normal.

use smallvec::SmallVec;

use super::clip::{ClipPoint, Name, clip, corner_name, is_corner};
use super::facet::Facet;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Each, Vec3, max, min};
use crate::query::pair::Pair;
use crate::shape::{Convex, Focus, Instance};
use crate::solver::{Corner, Separation};

/// Clipping has missed the deepest point if it falls short by this share of the smaller object.
const SHORTFALL: f64 = 1e-4;

/// A point that may end up in a manifold, in the pair's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// On the two surfaces.
    pub(super) points: [Vec3; 2],
    pub(super) depth: f64,
    pub(super) id: u64,
    pub(super) origin: Origin,
}

/// What made a point, with the most lasting first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A corner of a convex shape, which is on the outline of the whole patch.
    FirstCorner,
    SecondCorner,
    /// Two edges, or a vertex of a surface.
    Crossing,
    /// The deepest point of a curved shape, which wanders as the shape rocks.
    Support,
}

impl Candidate {
    /// Fills a place that is not in use.
    pub(super) const NONE: Self =
        Self { points: [Vec3::ZERO; 2], depth: 0.0, id: 0, origin: Origin::FirstCorner };

    /// A corner stays where it is, while the point under it shifts near a triangle's edge.
    #[inline]
    pub(super) fn point(&self) -> Vec3 {
        self.points[usize::from(self.origin == Origin::SecondCorner)]
    }

    #[inline]
    pub(super) fn names(&self) -> [Name; 2] {
        [(self.id >> 32) as Name, self.id as Name]
    }
}

pub(super) type Candidates = SmallVec<[Candidate; 64]>;

/// The lengths that the contacts of one pair of objects go by.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) tolerance: f64,
    /// Depths that differ by less are equal.
    pub(super) slack: f64,
    /// The least depth that is kept.
    pub(super) shallowest: f64,
    pub(super) focus: Focus,
}

impl Scale {
    #[inline]
    pub(super) fn new(pair: &Pair<'_>, cutoff: f64) -> Self {
        let [first, second] = pair.instances;
        let smaller = if extent(second) < extent(first) { second } else { first };
        Self {
            tolerance: pair.tolerance,
            slack: SHORTFALL * pair.size + pair.tolerance,
            shallowest: -cutoff - 4.0 * F32_ROUNDING * pair.size,
            focus: Focus {
                center: smaller.position() - pair.origin,
                radius: smaller.bounding_radius.into(),
            },
        }
    }
}

pub(super) fn extent(instance: &Instance) -> f32 {
    if instance.geometry.is_half_space() { f32::INFINITY } else { instance.bounding_radius }
}

/// The side of a pair that is much the smaller. Objects of about one size keep their order, so
/// that their ids do not flicker.
#[inline]
pub(super) fn smaller_side([first, second]: [&Instance; 2]) -> usize {
    usize::from(extent(second) < 0.5 * extent(first))
}

/// Two pieces with the facets that they turn toward each other.
pub(super) struct FacingPieces<'a> {
    pub(super) pieces: [&'a Convex<'a>; 2],
    pub(super) facets: [&'a Facet; 2],
    /// The way to move the first out.
    pub(super) normal: Vec3,
    /// The side that slides over the other, whose corners name the points where there is a choice.
    pub(super) slider: usize,
    /// Whether each side's corners are those of a convex shape, rather than vertices of a surface.
    pub(super) has_corners: [bool; 2],
}

impl FacingPieces<'_> {
    #[inline]
    pub(super) fn candidate(
        &self,
        ClipPoint { points: [first, second], names }: ClipPoint,
    ) -> Candidate {
        let points = [
            first - self.normal * self.pieces[0].radius,
            second + self.normal * self.pieces[1].radius,
        ];
        let origin = match [0, 1].each(|side| is_corner(names[side]) & self.has_corners[side]) {
            _ if names.contains(&corner_name(Corner::SUPPORT)) => Origin::Support,
            [true, _] => Origin::FirstCorner,
            [_, true] => Origin::SecondCorner,
            _ => Origin::Crossing,
        };
        let id = u64::from(names[0]) << 32 | u64::from(names[1]);
        Candidate { points, depth: (points[1] - points[0]).dot(self.normal), id, origin }
    }

    /// Adds the corners of the overlap, none deeper than `most`. Gives the greatest depth added.
    pub(super) fn clip(&self, scale: &Scale, most: f64, found: &mut Candidates) -> f64 {
        let mut reached = f64::NEG_INFINITY;
        let (own, other) = (self.facets[self.slider], self.facets[1 - self.slider]);
        let mut add = core::convert::identity(
            #[inline(always)]
            |overlap: ClipPoint| {
                let mut candidate =
                    self.candidate(if self.slider == 0 { overlap } else { overlap.swapped() });
                if candidate.depth >= scale.shallowest {
                    candidate.depth = min(candidate.depth, most);
                    reached = max(reached, candidate.depth);
                    found.push(candidate);
                }
            },
        );
        if other.corners.is_empty() {
            let anchor = self.pieces[1 - self.slider].frame.translation;
            for &Corner { point, id } in &own.corners {
                let under = point + self.normal * (anchor - point).dot(self.normal);
                add(ClipPoint { points: [point, under], names: [corner_name(id), 0] });
            }
        } else if !own.corners.is_empty() {
            clip([own, other], self.normal, scale.tolerance, &mut add);
        }
        reached
    }

    /// Adds the points of two pieces whose own separation has this normal, or all but. There is
    /// always one, and one is as deep as the separation.
    pub(super) fn clip_with_deepest(
        &self,
        scale: &Scale,
        separation: &Separation,
        found: &mut Candidates,
    ) {
        let (depth, mut names) = (-separation.lower, [0; 2]);
        if let Some(side) = (0..2).find(|&side| self.facets[side].corners.len() == 1) {
            names[side] = corner_name(self.facets[side].corners[0].id);
        } else {
            let reached = self.clip(scale, depth, found);
            if depth.is_finite() && reached >= -separation.upper - scale.slack {
                return;
            }
            names[self.slider] = corner_name(Corner::SUPPORT);
        }
        let deepest =
            self.candidate(ClipPoint { points: [separation.first, separation.second], names });
        found.push(Candidate { depth, ..deepest });
    }
}
