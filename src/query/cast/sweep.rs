//! When a moving object first touches another.

use super::joined::Joined;
use super::linear::Linear;
use super::rotating::Rotating;
use super::sweep_hit::{ExactSweepHit, Start, SweepHit};
use super::toi::onto_ball;
use super::touch::PairVisitor;
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, min};
use crate::motion::Motion;
use crate::query::narrow::{TOO_CLOSE, shape_over_plane};
use crate::query::pair::Pair;
use crate::shape::{Instance, PartFilter, Placed};
use crate::solver::Travel;

impl Pair<'_> {
    /// The first hit by the time `limit`, with each object making its own motion.
    #[inline]
    pub(crate) fn sweep(
        &self,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<SweepHit> {
        let [first, second] = self.instances;
        let is_plain =
            motions.iter().all(|motion| motion.turn == Vec3::ZERO && !motion.blocking_only);
        if let (Some(own), Some(other)) = (self.first.ball_radius(), self.second.ball_radius())
            && is_plain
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
        // So is a shape that starts clear of a half-space.
        if second.geometry.is_half_space()
            && is_plain
            && let Some((cores, [own, other])) = shape_over_plane([first, second], self.origin)
            && let gap = cores.upper - (own + other)
            && gap > TOO_CLOSE * self.tolerance
        {
            let normal = cores.normal;
            let approach = normal.dot(motions[1].translation - motions[0].translation);
            let t = min(gap / approach, limit);
            let point = cores.first + motions[0].translation * t - normal * own;
            let hit = ExactSweepHit { t, point, normal, depth: None, sources: Default::default() };
            return (gap - approach * limit <= self.tolerance).then(|| self.rounded(&hit));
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
        if !pair.is_convex() {
            let surface =
                Joined::new(motions, &|_, _, visit| _ = visit(0, &pair)).first_hit(limit, wanted);
            return surface.map(|(_, hit)| hit);
        }
        let blocking_only = motions[0].blocking_only | motions[1].blocking_only;
        let hit = if pair.turns(motions) {
            pair.sweep_rotating(motions, blocking_only, limit)
        } else {
            Linear::new(&pair, motions).sweep_convex(blocking_only, limit)
        };
        Some(pair.rounded(&hit?))
    }

    #[inline(never)]
    fn sweep_rotating(
        &self,
        motions: [&Motion; 2],
        blocking_only: bool,
        limit: f64,
    ) -> Option<ExactSweepHit> {
        Rotating::new(self, motions).sweep_convex(blocking_only, limit)
    }

    pub(super) fn has_two_composites(&self) -> bool {
        self.first.kind.is_composite() && self.second.kind.is_composite()
    }

    /// Whether a turn changes the space that either object takes up.
    #[inline]
    pub(super) fn turns(&self, motions: [&Motion; 2]) -> bool {
        let turns = |body: &Placed<'_>, turn: Vec3| {
            turn != Vec3::ZERO
                && body.ball_radius().is_none()
                && body.half_space_normal().is_none_or(|normal| normal.cross(turn) != Vec3::ZERO)
        };
        turns(&self.first, motions[0].turn) || turns(&self.second, motions[1].turn)
    }

    /// Gives each pair of pieces that could touch by the time `limit`.
    pub(super) fn each_candidate(&self, motions: [&Motion; 2], limit: f64, visit: PairVisitor<'_>) {
        if self.turns(motions) {
            Rotating::new(self, motions).each_candidate(limit, visit);
        } else {
            Linear::new(self, motions).each_candidate(limit, visit);
        }
    }

    #[inline]
    pub(super) fn rounded(&self, hit: &ExactSweepHit) -> SweepHit {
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
}
