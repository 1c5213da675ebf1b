//! Two objects, set up for a query, and the least separation among their pieces.

use nalgebra::Point3;

use super::midphase::{DONE, MidPhase};
use super::narrow::{self, Answer, Leaves, Objects, PairSeparation};
use crate::accuracy::Accuracy;
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SKEW};
use crate::math::{Affine, Mat3, Vec3, above, max, min};
use crate::shape::{Cuboid, Instance, Kind, PartFilter, Piece, Placed, Primitive};
use crate::solver::{Output, Request, SeparatingAxis, Separation};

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
    #[inline]
    pub(crate) fn new(first: &'a Instance, second: &'a Instance, accuracy: Accuracy) -> Self {
        let origin = Instance::smaller(first, second).position();
        let bounding_radius = f64::from(first.bounding_radius) + f64::from(second.bounding_radius);
        let size = min(min(first.size, second.size).into(), bounding_radius);
        let extent = bounding_radius + (first.position() - second.position()).abs().largest();
        Self {
            instances: [first, second],
            first: first.placed(origin),
            second: second.placed(origin),
            origin,
            size,
            tolerance: f64::from(accuracy.tolerance()) * size + RESOLUTION * extent,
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
        pair.separation_of_pieces(&pair.request(pair.tolerance), Output::Bounds)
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

    /// The separation, if both are balls. It is the very number that [`Self::separation`] gives.
    #[inline]
    pub(crate) fn between_balls(&self) -> Option<f64> {
        let radius = self.first.ball_radius()? + self.second.ball_radius()?;
        Some((self.first.frame.translation - self.second.frame.translation).length() - radius)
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
        let [first, second] = self.instances;
        if !self.is_convex() {
            let filter = self.second.filter;
            return Self::separation_of_composites(
                first,
                second,
                filter,
                self.accuracy,
                request,
                output,
            );
        }
        narrow::separate_objects(Objects(first, second), request, hint, output)
    }

    /// Whether they touch. It has a copy of the closed forms, so it is for one hot caller.
    #[inline(always)]
    pub(crate) fn intersects(&self) -> bool {
        let touches =
            |answer: Answer| answer.is_ok_and(|found| found.separation.upper <= self.tolerance);
        self.with_separation(&self.request(self.tolerance), None, Output::Bounds, touches)
    }

    /// [`Self::separation`], handed to `finish` as [`narrow::dispatch`] does.
    #[inline(always)]
    pub(crate) fn with_separation<R>(
        &self,
        request: &Request,
        hint: Option<Vec3>,
        output: Output,
        finish: impl Fn(Answer) -> R,
    ) -> R {
        let [first, second] = self.instances;
        if self.is_convex() {
            return narrow::dispatch(Objects(first, second), request, hint, output, finish);
        }
        finish(Self::separation_of_composites(
            first,
            second,
            self.second.filter,
            self.accuracy,
            request,
            output,
        ))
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
        let found = Pair::new(first, second, accuracy)
            .filtered(filter)
            .separation_of_pieces(request, output);
        found.ok_or(SeparatingAxis { axis: Vec3::ZERO, lower: 0.0 })
    }

    #[inline(never)]
    fn separation_of_pieces(&self, request: &Request, output: Output) -> Option<PairSeparation> {
        let (mut best, mut request) = (None::<PairSeparation>, *request);
        let (limit, mut floor) = (request.cutoff, f64::INFINITY);
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            let leaves = Leaves([&first.convex, &second.convex]);
            let answer = narrow::dispatch(leaves, &request, None, output, |answer| answer);
            let Ok(PairSeparation { separation, .. }) = answer else {
                return request.cutoff;
            };
            let touching = separation.upper <= request.tolerance;
            // The deepest is the one that must move furthest, and the nearest the one that is.
            let value = |separation: &Separation| {
                if separation.upper <= request.tolerance {
                    separation.lower
                } else {
                    separation.upper
                }
            };
            floor = min(floor, separation.lower);
            let beats = |best: &PairSeparation| {
                let (new, old) = (value(&separation), value(&best.separation));
                new < old || new == old && [first.source(), second.source()] < best.sources
            };
            if best.as_ref().is_none_or(beats) {
                best = Some(PairSeparation::of(separation, first, second));
                request.cutoff = if touching && !request.depth {
                    DONE
                } else {
                    min(value(&separation), request.cutoff)
                };
            }
            request.cutoff
        };
        MidPhase::near(limit, self.tolerance, &mut visit).run(&self.first, &self.second);
        best.map(|best| PairSeparation {
            separation: Separation { lower: floor, ..best.separation },
            ..best
        })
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
