//! Two objects, set up for a query, and the least separation among their pieces.

use nalgebra::Point3;

use super::gap::{gap, gap_from, with_radius};
use super::search::{DONE, Piece, Search, Source};
use super::{rough, shortcut};
use crate::accuracy::Accuracy;
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SKEW};
use crate::math::{Affine, Mat3, Vec3, above, max, min};
use crate::shape::{Body, Cuboid, Instance, Kind};
use crate::solver::{Clearance, Gap, Goal, Output};

/// The share of the allowed error that a solver may use; the rest is for rounding.
const SOLVER_SHARE: f64 = 0.9;

/// The bodies lie along the world's axes, about the position of the smaller.
pub(crate) struct Pair<'a> {
    pub(super) instances: [&'a Instance; 2],
    pub(super) first: Body<'a>,
    pub(super) second: Body<'a>,
    pub(super) origin: Vec3,
    /// The size of the smaller.
    pub(super) size: f64,
    /// The greatest gap that counts as touching.
    pub(crate) tolerance: f64,
    pub(super) max_error: f64,
    pub(super) accuracy: Accuracy,
}

/// The gap of the two pieces that answer a query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub(super) gap: Gap,
    pub(super) radii: [f64; 2],
    pub(super) sources: [Source; 2],
}

impl Finding {
    #[inline(always)]
    pub(super) fn of(gap: Gap, first: &Piece<'_>, second: &Piece<'_>) -> Self {
        Self {
            gap,
            radii: [first.convex.radius, second.convex.radius],
            sources: [first.source(), second.source()],
        }
    }

    /// For two objects that are convex.
    #[inline(always)]
    pub(super) fn whole(gap: Gap, radii: [f64; 2]) -> Self {
        Self { gap, radii, sources: [Source::default(); 2] }
    }

    /// A point of both objects, if they touch.
    #[inline(always)]
    pub(super) fn common(&self) -> Vec3 {
        let radius = self.radii[0] + self.radii[1];
        let share = if radius > 0.0 { self.radii[0] / radius } else { 0.5 };
        self.gap.shared.unwrap_or_else(|| self.gap.first.lerp(self.gap.second, share))
    }

    /// The cores' points, each moved by its radius toward the other object along `normal`.
    #[inline(always)]
    pub(super) fn surface_points(&self, normal: Vec3) -> [Vec3; 2] {
        [self.gap.first - normal * self.radii[0], self.gap.second + normal * self.radii[1]]
    }
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub(crate) fn new(first: &'a Instance, second: &'a Instance, accuracy: Accuracy) -> Self {
        let origin = Instance::smaller(first, second).position();
        let reach = f64::from(first.reach) + f64::from(second.reach);
        let size = min(min(first.size, second.size).into(), reach);
        let extent = reach + (first.position() - second.position()).abs().largest();
        Self {
            instances: [first, second],
            first: first.body(origin),
            second: second.body(origin),
            origin,
            size,
            tolerance: f64::from(accuracy.tolerance()) * size + RESOLUTION * extent,
            max_error: SOLVER_SHARE * f64::from(accuracy.max_error()),
            accuracy,
        }
    }

    /// The gap of the bounding spheres, if that alone proves the two apart.
    #[inline(always)]
    pub(crate) fn plainly_apart(
        first: &Instance,
        second: &Instance,
        accuracy: Accuracy,
    ) -> Option<f64> {
        let reach = f64::from(first.reach) + f64::from(second.reach);
        let reach = reach * (1.0 + f64::from(accuracy.tolerance()) + 2.0 * SKEW);
        let squared = (first.position() - second.position()).length_squared();
        let bounded = !first.geometry.is_half_space() & !second.geometry.is_half_space();
        (squared > reach * reach && bounded).then(|| crate::math::sqrt(squared) - reach)
    }

    /// Whether `instance` touches the box with these corners.
    pub(crate) fn touches_box(
        instance: &Instance,
        [min, max]: [Vec3; 2],
        accuracy: Accuracy,
    ) -> bool {
        let kind = Kind::Cuboid(Cuboid::UNIT);
        let mut pair = Pair::new(instance, instance, accuracy);
        let frame = Affine {
            linear: Mat3::IDENTITY.scaled(max - min),
            translation: (min + max) * 0.5 - pair.origin,
        };
        let size = (max - min).largest() / 2.0;
        if size < pair.size {
            pair.tolerance -= f64::from(accuracy.tolerance()) * (pair.size - size);
        }
        pair.second = Body { kind: &kind, frame, similarity: 0.0, margin: 0.0, child: 0 };
        pair.touching(pair.least_of_bodies(&pair.goal(pair.tolerance), None, Output::Bounds))
            .is_ok()
    }

    #[inline(always)]
    pub(super) fn goal(&self, cutoff: f64) -> Goal {
        Goal { tolerance: self.tolerance, max_error: self.max_error, cutoff, depth: false }
    }

    #[inline(always)]
    pub(super) fn is_convex(&self) -> bool {
        !self.first.kind.is_composite() & !self.second.kind.is_composite()
    }

    /// The separation, if both are balls. It is the very number that [`Self::least`] gives.
    #[inline(always)]
    pub(crate) fn between_balls(&self) -> Option<f64> {
        let radius = self.first.ball_radius()? + self.second.ball_radius()?;
        Some((self.first.frame.translation - self.second.frame.translation).length() - radius)
    }

    /// Two pieces that touch. `hint` is a guess at the normal, which is not zero.
    #[inline(always)]
    pub(crate) fn touch(&self, hint: Option<Vec3>, output: Output) -> Result<Finding, Clearance> {
        self.touching(self.least(&self.goal(self.tolerance), hint, output))
    }

    /// The two pieces that overlap most.
    #[inline(always)]
    pub(crate) fn deepest(&self) -> Result<Finding, Clearance> {
        self.touching(self.least(
            &Goal { depth: true, ..self.goal(self.tolerance) },
            None,
            Output::Points,
        ))
    }

    #[inline(always)]
    pub(super) fn touching(&self, least: Result<Finding, Clearance>) -> Result<Finding, Clearance> {
        match least {
            Ok(found) if found.gap.upper > self.tolerance => {
                Err(Clearance { axis: found.gap.normal, lower: 0.0 })
            }
            other => other,
        }
    }

    /// Tries a closed form, then the `f32` solvers, then the general way. The last two set the pair
    /// up anew, so that the first, which is all inlined, never lays the bodies out in memory.
    #[inline(always)]
    pub(super) fn least(
        &self,
        goal: &Goal,
        hint: Option<Vec3>,
        output: Output,
    ) -> Result<Finding, Clearance> {
        match shortcut::closed_form(self.instances, self.origin, goal.tolerance) {
            Some((cores, radii)) => {
                Ok(Finding::whole(with_radius(cores, radii[0] + radii[1], goal)?, radii))
            }
            None => Self::least_by_search(
                self.instances[0],
                self.instances[1],
                self.accuracy,
                goal,
                hint,
                output,
            ),
        }
    }

    #[inline(never)]
    pub(super) fn least_by_search(
        first: &Instance,
        second: &Instance,
        accuracy: Accuracy,
        goal: &Goal,
        hint: Option<Vec3>,
        output: Output,
    ) -> Result<Finding, Clearance> {
        if goal.depth
            && let Some(settled) = shortcut::boxes([first, second], goal)
        {
            return settled;
        }
        match rough::least([first, second], goal, hint, output) {
            Some(settled) => settled,
            None => Self::least_in_general(first, second, accuracy, goal, hint, output),
        }
    }

    #[inline(never)]
    fn least_in_general(
        first: &Instance,
        second: &Instance,
        accuracy: Accuracy,
        goal: &Goal,
        hint: Option<Vec3>,
        output: Output,
    ) -> Result<Finding, Clearance> {
        Pair::new(first, second, accuracy).least_of_bodies(goal, hint, output)
    }

    #[inline(always)]
    fn least_of_bodies(
        &self,
        goal: &Goal,
        hint: Option<Vec3>,
        output: Output,
    ) -> Result<Finding, Clearance> {
        if !self.is_convex() {
            return self.least_of_pieces(goal).ok_or(Clearance { axis: Vec3::ZERO, lower: 0.0 });
        }
        let (first, second) = (self.first.convex(), self.second.convex());
        let gap = gap_from(&first, &second, hint, goal, output)?;
        Ok(Finding::whole(gap, [first.radius, second.radius]))
    }

    #[inline(never)]
    fn least_of_pieces(&self, goal: &Goal) -> Option<Finding> {
        let (mut best, mut goal) = (None::<Finding>, *goal);
        let (limit, mut floor) = (goal.cutoff, f64::INFINITY);
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            let Ok(gap) = gap(&first.convex, &second.convex, &goal) else { return goal.cutoff };
            let touching = gap.upper <= goal.tolerance;
            // The deepest is the one that must move furthest, and the nearest the one that is.
            let value = |gap: &Gap| if gap.upper <= goal.tolerance { gap.lower } else { gap.upper };
            floor = min(floor, gap.lower);
            let beats = |best: &Finding| {
                let (new, old) = (value(&gap), value(&best.gap));
                new < old || new == old && [first.source(), second.source()] < best.sources
            };
            if best.as_ref().is_none_or(beats) {
                best = Some(Finding::of(gap, first, second));
                goal.cutoff =
                    if touching && !goal.depth { DONE } else { min(value(&gap), goal.cutoff) };
            }
            goal.cutoff
        };
        Search::near(limit, self.tolerance, &mut visit).run(&self.first, &self.second);
        best.map(|best| Finding { gap: Gap { lower: floor, ..best.gap }, ..best })
    }

    #[inline(always)]
    pub(super) fn world(&self, point: Vec3) -> Point3<f32> {
        (point + self.origin).to_point()
    }

    /// A point of both objects.
    #[inline(always)]
    pub(crate) fn common_point(&self, found: &Finding) -> Point3<f32> {
        self.world(found.common())
    }

    /// How far the truth may be from `value`, which the solver left this much `doubt` about.
    #[inline(always)]
    pub(super) fn error_bound(&self, found: &Finding, value: f64, doubt: f64) -> f32 {
        let rounding = (SKEW + F32_ROUNDING) * value + SKEW * (found.radii[0] + found.radii[1]);
        above(
            max(doubt, 0.0)
                + rounding
                + self.tolerance
                + self.instances[0].noise()
                + self.instances[1].noise(),
        )
    }
}
