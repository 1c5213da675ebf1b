//! How far apart two objects are, and where.

use nalgebra::Point3;

use super::narrow::{Answer, PairSeparation};
use super::pair::Pair;
use super::question::Question;
use crate::accuracy::Accuracy;
use crate::math::max;
use crate::shape::Instance;
use crate::solver::{Output, Request};

/// Where two objects come nearest, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoints {
    /// How far apart they are: 0 exactly when they intersect, and then both points are one that
    /// they have in common.
    pub distance: f32,
    /// The point of the first object.
    pub first: Point3<f32>,
    /// The point of the second object.
    pub second: Point3<f32>,
    /// The true distance is within this of `distance`, rounding included.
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

/// The point of an object that is nearest a given one, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearestPoint {
    /// The point. It is the given one if that is inside.
    pub point: Point3<f32>,
    /// How far it is from the given one.
    pub distance: f32,
    /// The true distance is within this of `distance`, rounding included.
    pub error_bound: f32,
    /// The part of a mesh, a height field or voxels that holds it; otherwise 0.
    pub part: usize,
    /// The leaf of a compound that holds it; otherwise 0.
    pub child: usize,
}

impl NearestPoint {
    /// See [`ClosestPoints::NOWHERE`].
    pub(crate) const NOWHERE: Self = Self {
        point: Point3::new(0.0, 0.0, 0.0),
        distance: f32::MAX,
        error_bound: f32::MAX,
        part: 0,
        child: 0,
    };

    /// None for [`Self::NOWHERE`].
    #[inline]
    pub(crate) fn somewhere(self) -> Option<Self> {
        (self.distance < f32::MAX).then_some(self)
    }
}

impl ClosestPoints {
    /// Stands in for a search without a cutoff that finds nothing, which no valid geometry allows.
    pub(crate) const NOWHERE: Self = Self {
        distance: f32::MAX,
        first: Point3::new(0.0, 0.0, 0.0),
        second: Point3::new(0.0, 0.0, 0.0),
        error_bound: f32::MAX,
        first_part: 0,
        second_part: 0,
        first_child: 0,
        second_child: 0,
    };

    /// The answer for the second object, when the first is the single point `from`.
    pub(crate) fn nearest_to(self, from: Point3<f32>) -> NearestPoint {
        NearestPoint {
            point: if self.distance == 0.0 { from } else { self.second },
            distance: self.distance,
            error_bound: self.error_bound,
            part: self.second_part,
            child: self.second_child,
        }
    }
}

#[inline]
fn distance_of(separation: f64, tolerance: f64) -> f32 {
    // Objects that are apart never round to 0.
    let distance = max(separation as f32, f32::from_bits(1));
    f32::from_bits(distance.to_bits() * u32::from(separation > tolerance))
}

/// Asks how far apart two objects are.
#[derive(Clone, Copy)]
pub(crate) struct Distance;

impl Question for Distance {
    type Reply = f32;

    #[inline]
    fn request(self, pair: &Pair<'_>) -> Request {
        pair.request(f64::INFINITY)
    }

    #[inline]
    fn reply(self, pair: &Pair<'_>, answer: Answer) -> f32 {
        answer.map_or(f32::MAX, |found| distance_of(found.separation.upper, pair.tolerance))
    }

    #[inline(never)]
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> f32 {
        let pair = Pair::new(first, second, accuracy);
        self.reply(&pair, pair.search(&self.request(&pair), Output::Bounds))
    }
}

/// Asks where two objects come nearest.
#[derive(Clone, Copy)]
pub(crate) struct Closest;

impl Question for Closest {
    type Reply = ClosestPoints;

    #[inline]
    fn request(self, pair: &Pair<'_>) -> Request {
        pair.request(f64::INFINITY)
    }

    #[inline(always)]
    fn reply(self, pair: &Pair<'_>, answer: Answer) -> ClosestPoints {
        match answer {
            Ok(found) => pair.closest(&found),
            Err(_) => ClosestPoints::NOWHERE,
        }
    }

    #[inline(never)]
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> ClosestPoints {
        let pair = Pair::new(first, second, accuracy);
        self.reply(&pair, pair.search(&self.request(&pair), Output::Points))
    }
}

impl Pair<'_> {
    /// None if the distance is more than `cutoff`.
    pub(crate) fn closest_points(&self, cutoff: f64) -> Option<ClosestPoints> {
        let request = self.request(max(cutoff, self.tolerance));
        self.separation(&request, None, Output::Points)
            .as_ref()
            .ok()
            .map(|found| self.closest(found))
    }

    #[inline(always)]
    pub(super) fn closest(&self, found: &PairSeparation) -> ClosestPoints {
        let (separation, distance) =
            (&found.separation, distance_of(found.separation.upper, self.tolerance));
        let ([first, second], error) = if distance == 0.0 {
            ([found.common(); 2], 0.0)
        } else {
            (
                found.surface_points((separation.first - separation.second).unit_or_up()),
                separation.upper - max(separation.lower, 0.0),
            )
        };
        ClosestPoints {
            distance,
            first: self.world(first),
            second: self.world(second),
            error_bound: self.error_bound(found, distance.into(), error),
            first_part: found.sources[0].part,
            second_part: found.sources[1].part,
            first_child: found.sources[0].child,
            second_child: found.sources[1].child,
        }
    }
}
