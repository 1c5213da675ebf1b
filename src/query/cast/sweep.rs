//! When a moving object first touches another.

use super::sweep_hit::{ExactSweepHit, Start, SweepHit};
use super::toi::{onto_ball, toi};
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max};
use crate::motion::Motion;
use crate::query::manifold::internal_edge;
use crate::query::midphase::MidPhase;
use crate::query::narrow::{Cores, TOO_CLOSE, along, separate};
use crate::query::pair::Pair;
use crate::shape::{Convex, Instance, PartFilter, Piece, Placed};
use crate::solver::{self, Difference, Request, Travel, Vertex};

/// A motion that closes on a surface by less than this slope slides along it. Projecting an `f32`
/// vector onto an `f32` plane leaves about this much.
const SLIDING: f64 = 2e-6;
/// A hit's normal is off by about the square root of its error, so sweeps ask for less of it.
const SWEEP_SHARE: f64 = 0.4;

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
                return Some(self.rounded(&ExactSweepHit {
                    t,
                    point,
                    normal,
                    depth: None,
                    sources: Default::default(),
                }));
            }
        }
        Self::sweep_in_general(
            first,
            second,
            self.second.filter,
            self.accuracy,
            motions,
            limit,
            wanted,
        )
    }

    #[inline(never)]
    fn sweep_in_general(
        first: &Instance,
        second: &Instance,
        filter: PartFilter<'_>,
        accuracy: Accuracy,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<SweepHit> {
        let pair = Pair::new(first, second, accuracy).filtered(filter);
        // A half-space that spins about its own normal stays as it is.
        let tilts = |body: &Placed<'_>, turn: Vec3| {
            body.half_space_normal().is_none_or(|normal| normal.cross(turn) != Vec3::ZERO)
        };
        let turns = |body: &Placed<'_>, motion: &Motion| {
            motion.turn != Vec3::ZERO && tilts(body, motion.turn)
        };
        let hit = if !turns(&pair.first, motions[0]) && !turns(&pair.second, motions[1]) {
            let hit = pair.sweep_straight(motions, limit, wanted)?;
            ExactSweepHit { point: hit.point + motions[1].translation * hit.t, ..hit }
        } else {
            pair.sweep_rotating(motions, limit, wanted)?
        };
        Some(pair.rounded(&hit))
    }

    #[inline(always)]
    fn rounded(&self, hit: &ExactSweepHit) -> SweepHit {
        let start = match hit.depth {
            None => Start::Apart,
            Some(depth) if depth <= self.rounding_along(hit.normal) => Start::Touching,
            Some(_) => Start::Overlapping,
        };
        SweepHit {
            t: hit.t as f32,
            point: self.world(hit.point),
            normal: hit.normal.to_vector(),
            start,
            part: hit.sources[1].part,
            child: hit.sources[1].child,
            moving_part: hit.sources[0].part,
            moving_child: hit.sources[0].child,
        }
    }

    /// How deep two objects may be after a game has placed them, in `f32`, to touch.
    pub(crate) fn rounding_along(&self, normal: Vec3) -> f64 {
        let positions = self.instances[0].position().abs().max(self.instances[1].position().abs());
        self.tolerance + F32_ROUNDING * (4.0 * self.size + positions.dot(normal.abs()))
    }

    #[inline(always)]
    fn sweep_straight(
        &self,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<ExactSweepHit> {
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
        if let (Some(first), Some(second)) = (self.first.convex(), self.second.convex()) {
            return self.meet(
                &Piece::whole(&self.first, first),
                &Piece::whole(&self.second, second),
                &travel,
                blocking_only,
            );
        }
        let mut best = None;
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            travel.limit = ExactSweepHit::offer(
                &mut best,
                self.meet(first, second, &travel, blocking_only),
                limit,
                wanted,
            );
            travel.limit
        };
        MidPhase::along(motion, limit, self.tolerance, &mut visit).run(&self.first, &self.second);
        best
    }

    #[inline]
    fn meet(
        &self,
        first: &Piece<'_>,
        second: &Piece<'_>,
        travel: &Travel,
        blocking_only: bool,
    ) -> Option<ExactSweepHit> {
        // Standing still asks what `intersects` does, and must get the same answer.
        let hit = if travel.motion == Vec3::ZERO {
            let separation =
                separate(&first.convex, &second.convex, &self.request(self.tolerance)).ok()?;
            (separation.upper <= self.tolerance).then_some(solver::Toi::AT_START)?
        } else {
            toi(&first.convex, &second.convex, travel)?
        };
        let (shift, radius) = (travel.motion * hit.t, first.convex.radius + second.convex.radius);
        let (mut normal, points, depth) = if let Some(normal) = hit.normal {
            let mut own = hit.second + normal * radius;
            if radius > 0.0 && first.body.surface().is_some() {
                // The normal is too rough to find the edge of a surface by.
                let (other, request) =
                    (Convex::point(hit.second - shift), self.request(f64::INFINITY));
                let bare = Convex { radius: 0.0, ..first.convex };
                own = separate(&bare, &other, &request)
                    .map_or(own, |separation| separation.first + shift);
            }
            (normal, [own, hit.second], None)
        } else {
            let separation = separate(
                &first.convex,
                &second.convex,
                &Request { depth: true, ..self.request(f64::INFINITY) },
            )
            .ok()?;
            (
                separation.normal,
                [separation.first, separation.second],
                Some(max(-separation.lower, 0.0)),
            )
        };
        let point = points[1] + hit.outward.unwrap_or(normal) * second.convex.radius;
        if let Some(edge) = internal_edge(first, second, points, normal, shift) {
            // At a first touch, the surface's normal stands in only where it parts the two as well.
            let parts = |normal: Vec3| {
                let room = along(&first.convex, &second.convex, normal) + shift.dot(normal);
                room >= -(self.tolerance + 4.0 * F32_ROUNDING * self.size)
                    && !self.closes(travel.motion, -normal)
            };
            if blocking_only {
                normal = edge.own;
            } else if depth.is_some() || parts(edge.nearest) {
                normal = edge.nearest;
            }
        }
        if blocking_only
            && (!self.closes(travel.motion, normal)
                || self.only_grazes(first, second, travel.motion))
        {
            return None;
        }
        Some(ExactSweepHit {
            t: hit.t,
            point,
            normal,
            depth,
            sources: [first.source(), second.source()],
        })
    }

    fn closes(&self, motion: Vec3, normal: Vec3) -> bool {
        -motion.dot(normal) > SLIDING * motion.length()
    }

    /// Whether a plane along the motion keeps the two apart all the way. A box that slides onto
    /// the next floor tile touches its side first, so the hit's own normal does not tell.
    fn only_grazes(&self, first: &Piece<'_>, second: &Piece<'_>, motion: Vec3) -> bool {
        if [first, second].iter().any(|piece| piece.convex.half_space_normal().is_some()) {
            return false;
        }
        // Going on past the end keeps a head-on touch at the very end from passing as a graze.
        let path = motion + motion.unit_or_up() * self.size;
        let swept = Swept(Cores(&first.convex, &second.convex), path);
        let request = Request { max_error: 0.5, depth: true, ..self.request(f64::INFINITY) };
        let grazes = |separation: solver::Separation| {
            -separation.lower <= self.rounding_along(separation.normal) + SLIDING * path.length()
        };
        solver::separate(
            &swept,
            first.convex.radius + second.convex.radius,
            swept.0.start(),
            &request,
        )
        .is_ok_and(|separation| {
            grazes(separation) && -separation.normal.dot(motion) < 0.01 * motion.length()
        })
    }
}
