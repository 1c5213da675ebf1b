//! Two objects, set up for a query.

use nalgebra::Point3;

use super::least::{NearestLeaf, least_separation, nearest_leaf};
use super::midphase::MidPhase;
use super::narrow::{self, Answer, Objects, PairSeparation};
use super::question::{Question, Separate};
use crate::accuracy::Accuracy;
use crate::math::tolerance::{F32_ROUNDING, SKEW};
use crate::math::{Affine, Mat3, Vec3, above, max, min};
use crate::shape::{Cuboid, Instance, Kind, PartFilter, Placed, Primitive, Source};
use crate::solver::{Output, Request, SeparatingAxis};

/// The share of the allowed error that a solver may use; the rest is for rounding.
const SOLVER_SHARE: f64 = 0.9;

/// The two lie along the world's axes, about the position of the smaller.
pub(crate) struct Pair<'a> {
    pub(crate) instances: [&'a Instance; 2],
    pub(crate) first: Placed<'a>,
    pub(crate) second: Placed<'a>,
    pub(crate) origin: Vec3,
    /// The size of the smaller.
    pub(crate) size: f64,
    /// The greatest separation that counts as touching.
    pub(crate) tolerance: f64,
    pub(crate) max_error: f64,
    pub(crate) accuracy: Accuracy,
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub(crate) fn new(first: &'a Instance, second: &'a Instance, accuracy: Accuracy) -> Self {
        let origin = Instance::smaller(first, second).position();
        let size =
            min(min(first.size, second.size), first.bounding_radius + second.bounding_radius);
        let size = f64::from(size);
        let resolution = second.resolution_from(first.placement.position, first.bounding_radius);
        Self {
            instances: [first, second],
            first: first.placed(origin),
            second: second.placed(origin),
            origin,
            size,
            tolerance: f64::from(accuracy.tolerance()) * size + resolution,
            max_error: SOLVER_SHARE * f64::from(accuracy.max_error()),
            accuracy,
        }
    }

    /// The same pair, with only the parts of the second object that `filter` keeps.
    #[inline]
    pub(crate) fn filtered(mut self, filter: PartFilter<'a>) -> Self {
        self.second.filter = filter;
        self
    }

    /// The separation of the bounding spheres, if that alone proves the two apart.
    #[inline]
    pub(crate) fn bounding_spheres_apart(
        first: &Instance,
        second: &Instance,
        accuracy: Accuracy,
    ) -> Option<f64> {
        let bounding_radius = f64::from(first.bounding_radius) + f64::from(second.bounding_radius);
        let bounding_radius =
            bounding_radius * (1.0 + f64::from(accuracy.tolerance()) + 2.0 * SKEW);
        let squared = (first.position() - second.position()).length_squared();
        let bounded = !first.geometry.is_half_space() & !second.geometry.is_half_space();
        (squared > bounding_radius * bounding_radius && bounded)
            .then(|| crate::math::sqrt(squared) - bounding_radius)
    }

    /// Whether `instance` touches the box with these corners.
    pub(crate) fn touches_box(
        instance: &Instance,
        filter: PartFilter<'_>,
        [min, max]: [Vec3; 2],
        accuracy: Accuracy,
    ) -> bool {
        let kind = Kind::Convex(Primitive::Cuboid(Cuboid::UNIT));
        let mut pair = Pair::new(instance, instance, accuracy);
        let frame = Affine {
            linear: Mat3::IDENTITY.scaled(max - min),
            translation: (min + max) * 0.5 - pair.origin,
        };
        let size = (max - min).largest() / 2.0;
        if size < pair.size {
            pair.tolerance -= f64::from(accuracy.tolerance()) * (pair.size - size);
        }
        pair.second = Placed { kind: &kind, frame, similarity: 0.0, margin: 0.0, ..pair.second };
        pair.first.filter = filter;
        let run = |search: &mut MidPhase<'_>| search.run(&pair.first, &pair.second);
        least_separation(&pair.request(pair.tolerance), Output::Bounds, &run)
            .is_some_and(|found| found.separation.upper <= pair.tolerance)
    }

    #[inline]
    pub(crate) fn request(&self, cutoff: f64) -> Request {
        Request { tolerance: self.tolerance, max_error: self.max_error, cutoff, depth: false }
    }

    #[inline]
    pub(crate) fn is_convex(&self) -> bool {
        !self.first.kind.is_composite() & !self.second.kind.is_composite()
    }

    /// Two pieces that touch. `hint` is a guess at the normal, which is not zero.
    #[inline]
    pub(crate) fn touch(&self, hint: Option<Vec3>, output: Output) -> Answer {
        self.touching(self.separation(&self.request(self.tolerance), hint, output))
    }

    /// The two pieces that overlap most.
    #[inline]
    pub(crate) fn deepest(&self) -> Answer {
        self.touching(self.separation(
            &Request { depth: true, ..self.request(self.tolerance) },
            None,
            Output::Points,
        ))
    }

    #[inline]
    pub(crate) fn touching(&self, answer: Answer) -> Answer {
        match answer {
            Ok(found) if found.separation.upper > self.tolerance => {
                Err(SeparatingAxis { axis: found.separation.normal, lower: 0.0 })
            }
            other => other,
        }
    }

    /// The two pieces with the least separation.
    #[inline]
    pub(crate) fn separation(
        &self,
        request: &Request,
        hint: Option<Vec3>,
        output: Output,
    ) -> Answer {
        if !self.is_convex() {
            return self.search(request, output);
        }
        let [first, second] = self.instances;
        Separate { request, hint: &hint, output }.ask(first, second, self.accuracy)
    }

    /// [`Self::separation`] for a pair that has no closed form.
    #[inline(always)]
    pub(super) fn search(&self, request: &Request, output: Output) -> Answer {
        let ([first, second], filter) = (self.instances, self.second.filter);
        if self.is_convex() {
            return narrow::search_objects(Objects(first, second), request, None, output);
        }
        Self::separation_of_composites(first, second, filter, self.accuracy, request, output)
    }

    /// It sets the pair up anew, so that a convex query never lays one out in memory.
    #[inline(never)]
    fn separation_of_composites(
        first: &Instance,
        second: &Instance,
        filter: PartFilter<'_>,
        accuracy: Accuracy,
        request: &Request,
        output: Output,
    ) -> Answer {
        let pair = Pair::new(first, second, accuracy).filtered(filter);
        let run = |search: &mut MidPhase<'_>| {
            search.run_objects(pair.instances, [&pair.first, &pair.second])
        };
        let found = pair.ball_and_compound(request);
        found
            .unwrap_or_else(|| least_separation(request, output, &run))
            .ok_or(SeparatingAxis { axis: Vec3::ZERO, lower: 0.0 })
    }

    /// None unless [`nearest_leaf`] applies.
    #[inline(always)]
    fn ball_and_compound(&self, request: &Request) -> Option<Option<PairSeparation>> {
        let swapped = !self.instances[0].is_ball();
        let [ball, other] =
            if swapped { [self.instances[1], self.instances[0]] } else { self.instances };
        let own =
            ball.placed(self.origin).ball_radius().filter(|_| self.second.filter.0.is_none())?;
        let enough = if request.depth { f64::NEG_INFINITY } else { own };
        let found = nearest_leaf(
            ball.placement.position,
            other,
            request.tolerance,
            [enough, request.cutoff + own],
        )?;
        let Some(NearestLeaf { cores, radius, child }) = found else { return Some(None) };
        let cores = cores.shifted(ball.position() - self.origin);
        let sources = [Source::default(), Source { child: child as usize, part: 0 }];
        let found = narrow::with_radii(cores, [own, radius], request)
            .ok()
            .map(|found| PairSeparation { sources, ..found });
        Some(if swapped { found.map(PairSeparation::swapped) } else { found })
    }

    #[inline]
    pub(crate) fn world(&self, point: Vec3) -> Point3<f32> {
        (point + self.origin).to_point()
    }

    /// A point of both objects.
    #[inline]
    pub(crate) fn common_point(&self, found: &PairSeparation) -> Point3<f32> {
        self.world(found.common())
    }

    /// How far the truth may be from `value`, which the solver left this much `error` about.
    #[inline(always)]
    pub(crate) fn error_bound(&self, found: &PairSeparation, value: f64, error: f64) -> f32 {
        let rounding = (SKEW + F32_ROUNDING) * value + SKEW * (found.radii[0] + found.radii[1]);
        above(
            max(error, 0.0)
                + rounding
                + self.tolerance
                + f64::from(self.instances[0].noise)
                + f64::from(self.instances[1].noise),
        )
    }
}
