//! How deep two objects overlap, and which way out is shortest.

use nalgebra::{Point3, Vector3};

use super::narrow::{Answer, PairSeparation};
use super::pair::Pair;
use super::question::Question;
use crate::accuracy::Accuracy;
use crate::math::{max, round_up};
use crate::shape::Instance;
use crate::solver::{Output, Request};

/// The shortest move that takes one object out of another, in world space.
///
/// For meshes, height fields, voxels and compounds it is that of the deepest pair of parts, and
/// separates those two. [`Object::contacts`](crate::Object::contacts) gives them all.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration {
    /// How far the first object must move. It is never too short, 0 for objects that only touch,
    /// and infinite for half-spaces that are not opposed.
    pub depth: f32,
    /// The unit direction to move the first object in.
    pub normal: Vector3<f32>,
    /// The point of the first object that is deepest in the second.
    pub first: Point3<f32>,
    /// The point of the second object that the move takes `first` to.
    pub second: Point3<f32>,
    /// The true depth is within this of `depth`, rounding included.
    pub error_bound: f32,
    /// The part of a mesh, a height field or voxels that holds `first`; otherwise 0.
    pub first_part: usize,
    /// The same for `second`.
    pub second_part: usize,
    /// The leaf of a compound that holds `first`; otherwise 0.
    pub first_child: usize,
    /// The same for `second`.
    pub second_child: usize,
}

impl Penetration {
    /// The move itself: `depth * normal`, which is `second - first`.
    pub fn vector(&self) -> Vector3<f32> {
        // An infinite depth times zero would be NaN.
        self.normal.map(|share| if share == 0.0 { 0.0 } else { share * self.depth })
    }

    /// The same, as the second object sees it.
    #[must_use]
    pub fn swapped(&self) -> Self {
        Self {
            normal: -self.normal,
            first: self.second,
            second: self.first,
            first_part: self.second_part,
            second_part: self.first_part,
            first_child: self.second_child,
            second_child: self.first_child,
            ..*self
        }
    }
}

/// Asks for the penetration of two objects, if they touch.
#[derive(Clone, Copy)]
pub(crate) struct Depth;

impl Question for Depth {
    type Reply = Option<Penetration>;

    #[inline]
    fn request(self, pair: &Pair<'_>) -> Request {
        Request { depth: true, ..pair.request(pair.tolerance) }
    }

    #[inline(always)]
    fn reply(self, pair: &Pair<'_>, answer: Answer) -> Option<Penetration> {
        match &answer {
            Ok(found) if found.separation.upper <= pair.tolerance => Some(pair.penetration(found)),
            _ => None,
        }
    }

    #[inline(never)]
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> Self::Reply {
        if Pair::bounding_spheres_apart(first, second, accuracy).is_some() {
            return None;
        }
        let pair = Pair::new(first, second, accuracy);
        self.reply(&pair, pair.search(&self.request(&pair), Output::Points))
    }
}

impl Pair<'_> {
    /// From what [`Self::deepest`] found.
    #[inline(always)]
    pub(crate) fn penetration(&self, found: &PairSeparation) -> Penetration {
        let (separation, depth) = (&found.separation, max(-found.separation.lower, 0.0));
        let endless = depth == f64::INFINITY;
        let [first, second] =
            if endless { [found.common(); 2] } else { found.surface_points(separation.normal) };
        // The points span the solver's lower bound on the depth, so each takes half the difference.
        let (middle, half) =
            ((first + second) * 0.5, separation.normal * if endless { 0.0 } else { depth / 2.0 });
        Penetration {
            depth: round_up(depth),
            normal: separation.normal.to_vector(),
            first: self.world(middle - half),
            second: self.world(middle + half),
            error_bound: if endless {
                0.0
            } else {
                self.error_bound(found, depth, depth - max(-separation.upper, 0.0))
            },
            first_part: found.sources[0].part,
            second_part: found.sources[1].part,
            first_child: found.sources[0].child,
            second_child: found.sources[1].child,
        }
    }
}
