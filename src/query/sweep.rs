//! When a moving object first touches another.

use nalgebra::{Point3, Vector3};

use super::Wanted;
use super::gap::{Cores, TOO_CLOSE, along, gap};
use super::impact::{impact, onto_ball};
use super::pair::Pair;
use super::seam::seam;
use super::search::{DONE, Piece, Search, Source};
use crate::accuracy::Accuracy;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max, min};
use crate::motion::Motion;
use crate::shape::{Body, Convex, Core, Instance};
use crate::solver::{self, Difference, Goal, Travel, Vertex};

/// A motion that closes on a surface by less than this slope slides along it. Projecting an `f32`
/// vector onto an `f32` plane leaves about this much.
const SLIDING: f64 = 2e-6;
/// A hit's normal is off by about the square root of its error, so sweeps ask for less of it.
const SWEEP_SHARE: f64 = 0.4;

/// Where a moving object first touches another, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// The share of the motion made by then, from 0 to 1. It errs on the early side, but for its
    /// own rounding.
    pub t: f32,
    /// The point of the other object that is touched, at that time.
    pub point: Point3<f32>,
    /// The other object's unit normal, facing the moving one. For a start that overlaps, it is
    /// the shortest way out.
    pub normal: Vector3<f32>,
    /// How the two parts that meet stood before the motion.
    pub start: Start,
    /// The part of the other object, if it is a mesh or a height field; otherwise 0.
    pub part: usize,
    /// The leaf of the other object, if it is a compound; otherwise 0.
    pub child: usize,
    /// The same as `part`, for the moving object.
    pub moving_part: usize,
    /// The same as `child`, for the moving object.
    pub moving_child: usize,
}

/// How two objects stood at the start of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Start {
    /// They did not intersect.
    Apart,
    /// They intersected by no more than the rounding of their sizes and positions.
    Touching,
    /// They intersected by more than that.
    Overlapping,
}

/// A hit before it is rounded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    pub(super) t: f64,
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
    /// How deep the two overlap, if they touch at the start.
    pub(super) depth: Option<f64>,
    pub(super) sources: [Source; 2],
}

impl Meeting {
    /// Keeps the earliest, and of those at the start the deepest. Returns the search's new limit.
    pub(super) fn offer(
        best: &mut Option<Self>,
        new: Option<Self>,
        limit: f64,
        wanted: Wanted,
    ) -> f64 {
        if new.is_some_and(|new| {
            best.is_none_or(|old| (new.t, old.depth, new.sources) < (old.t, new.depth, old.sources))
        }) {
            *best = new;
        }
        best.map_or(limit, |best| if wanted == Wanted::Any { DONE } else { min(best.t, limit) })
    }
}

/// The difference of two cores, with the first swept along its whole motion.
struct Swept<'a>(Cores<'a>, Vec3);

impl Difference for Swept<'_> {
    fn support(&self, direction: Vec3) -> Vertex {
        let vertex = self.0.support(direction);
        if direction.dot(self.1) > 0.0 {
            Vertex { point: vertex.point + self.1, ..vertex }
        } else {
            vertex
        }
    }
}

impl Pair<'_> {
    /// The first hit by the time `limit`, with each object making its own motion.
    #[inline(always)]
    pub(crate) fn sweep(
        &self,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<SweepHit> {
        let [first, second] = self.instances;
        if let (Some(own), Some(other)) = (self.first.ball_radius(), self.second.ball_radius())
            && motions.iter().all(|motion| motion.turn == Vec3::ZERO && !motion.blocking_only)
            && own + other > TOO_CLOSE * self.tolerance
        {
            // Two balls that start apart are too quick to be worth the general set-up.
            let (center, motion) =
                (self.second.frame.translation, motions[0].translation - motions[1].translation);
            let travel =
                Travel { motion, limit, tolerance: self.tolerance, max_error: 0.0, size: 0.0 };
            if let (t, Some(normal)) =
                onto_ball(self.first.frame.translation - center, motion, own + other, &travel)?
            {
                let point = center + motions[1].translation * t + normal * other;
                return Some(self.rounded(&Meeting {
                    t,
                    point,
                    normal,
                    depth: None,
                    sources: Default::default(),
                }));
            }
        }
        Self::sweep_in_general(first, second, self.accuracy, motions, limit, wanted)
    }

    #[inline(never)]
    fn sweep_in_general(
        first: &Instance,
        second: &Instance,
        accuracy: Accuracy,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<SweepHit> {
        let pair = Pair::new(first, second, accuracy);
        // A half-space that spins about its own normal stays as it is.
        let tilts = |body: &Body<'_>, turn: Vec3| match body.convex().core {
            Core::HalfSpace(normal) => normal.cross(turn) != Vec3::ZERO,
            _ => true,
        };
        let turns = |body: &Body<'_>, motion: &Motion| {
            motion.turn != Vec3::ZERO && tilts(body, motion.turn)
        };
        let meeting = if !turns(&pair.first, motions[0]) && !turns(&pair.second, motions[1]) {
            let meeting = pair.sweep_straight(motions, limit, wanted)?;
            Meeting { point: meeting.point + motions[1].translation * meeting.t, ..meeting }
        } else {
            pair.sweep_turning(motions, limit, wanted)?
        };
        Some(pair.rounded(&meeting))
    }

    #[inline(always)]
    fn rounded(&self, meeting: &Meeting) -> SweepHit {
        let start = match meeting.depth {
            None => Start::Apart,
            Some(depth) if depth <= self.rounding_along(meeting.normal) => Start::Touching,
            Some(_) => Start::Overlapping,
        };
        SweepHit {
            t: meeting.t as f32,
            point: self.world(meeting.point),
            normal: meeting.normal.to_vector(),
            start,
            part: meeting.sources[1].part,
            child: meeting.sources[1].child,
            moving_part: meeting.sources[0].part,
            moving_child: meeting.sources[0].child,
        }
    }

    /// How deep two objects may be after a game has placed them, in `f32`, to touch.
    pub(super) fn rounding_along(&self, normal: Vec3) -> f64 {
        let positions = self.instances[0].position().abs().max(self.instances[1].position().abs());
        self.tolerance + F32_ROUNDING * (4.0 * self.size + positions.dot(normal.abs()))
    }

    #[inline(always)]
    fn sweep_straight(&self, motions: [&Motion; 2], limit: f64, wanted: Wanted) -> Option<Meeting> {
        let motion = motions[0].translation - motions[1].translation;
        let blocking_only = motions[0].blocking_only | motions[1].blocking_only;
        // Telling a slide from a block takes a far better normal than a hit alone does.
        let max_error = self.max_error * if blocking_only { self.max_error } else { SWEEP_SHARE };
        let size = if self.size > 0.0 {
            self.size
        } else {
            max(self.instances[0].size, self.instances[1].size).into()
        };
        let mut travel = Travel { motion, limit, tolerance: self.tolerance, max_error, size };
        if self.is_convex() {
            return self.meet(
                &Piece::whole(&self.first),
                &Piece::whole(&self.second),
                &travel,
                blocking_only,
            );
        }
        let mut best = None;
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            travel.limit = Meeting::offer(
                &mut best,
                self.meet(first, second, &travel, blocking_only),
                limit,
                wanted,
            );
            travel.limit
        };
        Search::along(motion, limit, self.tolerance, &mut visit).run(&self.first, &self.second);
        best
    }

    #[inline]
    fn meet(
        &self,
        first: &Piece<'_>,
        second: &Piece<'_>,
        travel: &Travel,
        blocking_only: bool,
    ) -> Option<Meeting> {
        // Standing still asks what `intersects` does, and must get the same answer.
        let hit = if travel.motion == Vec3::ZERO {
            let gap = gap(&first.convex, &second.convex, &self.goal(self.tolerance)).ok()?;
            (gap.upper <= self.tolerance).then_some(solver::Impact::AT_START)?
        } else {
            impact(&first.convex, &second.convex, travel)?
        };
        let (shift, radius) = (travel.motion * hit.t, first.convex.radius + second.convex.radius);
        let (mut normal, points, depth) = if let Some(normal) = hit.normal {
            let mut own = hit.second + normal * radius;
            if radius > 0.0 && first.body.surface().is_some() {
                // The normal is too rough to find the edge of a surface by.
                let (other, goal) = (Convex::point(hit.second - shift), self.goal(f64::INFINITY));
                let bare = Convex { radius: 0.0, ..first.convex };
                own = gap(&bare, &other, &goal).map_or(own, |gap| gap.first + shift);
            }
            (normal, [own, hit.second], None)
        } else {
            let gap = gap(
                &first.convex,
                &second.convex,
                &Goal { depth: true, ..self.goal(f64::INFINITY) },
            )
            .ok()?;
            (gap.normal, [gap.first, gap.second], Some(max(-gap.lower, 0.0)))
        };
        let point = points[1] + hit.outward.unwrap_or(normal) * second.convex.radius;
        if let Some(seam) = seam(first, second, points, normal, shift) {
            // At a first touch, the surface's normal stands in only where it parts the two as well.
            let parts = |normal: Vec3| {
                let room = along(&first.convex, &second.convex, normal) + shift.dot(normal);
                room >= -(self.tolerance + 4.0 * F32_ROUNDING * self.size)
                    && !self.closes(travel.motion, -normal)
            };
            if blocking_only {
                normal = seam.own;
            } else if depth.is_some() || parts(seam.nearest) {
                normal = seam.nearest;
            }
        }
        if blocking_only
            && (!self.closes(travel.motion, normal)
                || self.only_grazes(first, second, travel.motion))
        {
            return None;
        }
        Some(Meeting { t: hit.t, point, normal, depth, sources: [first.source(), second.source()] })
    }

    fn closes(&self, motion: Vec3, normal: Vec3) -> bool {
        -motion.dot(normal) > SLIDING * motion.length()
    }

    /// Whether a plane along the motion keeps the two apart all the way. A box that slides onto
    /// the next floor tile touches its side first, so the hit's own normal does not tell.
    fn only_grazes(&self, first: &Piece<'_>, second: &Piece<'_>, motion: Vec3) -> bool {
        if [first, second].iter().any(|piece| matches!(piece.convex.core, Core::HalfSpace(_))) {
            return false;
        }
        // Going on past the end keeps a head-on touch at the very end from passing as a graze.
        let path = motion + motion.unit_or_up() * self.size;
        let swept = Swept(Cores(&first.convex, &second.convex), path);
        let goal = Goal { max_error: 0.5, depth: true, ..self.goal(f64::INFINITY) };
        let grazes = |gap: solver::Gap| {
            -gap.lower <= self.rounding_along(gap.normal) + SLIDING * path.length()
        };
        solver::separate(&swept, first.convex.radius + second.convex.radius, swept.0.start(), &goal)
            .is_ok_and(|gap| grazes(gap) && -gap.normal.dot(motion) < 0.01 * motion.length())
    }
}
