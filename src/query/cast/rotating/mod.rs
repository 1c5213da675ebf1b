//! Sweeps in which either object turns.
//!
//! Everything is seen from the larger object, which so stands still. `search` finds the pieces that
//! come near, and `advance` finds when two of them touch.

mod advance;
mod relative;
mod search;
mod slabs;

use core::cell::Cell;

use advance::{Advance, Reached};
use relative::{RelativeMotion, RelativePose};
use search::RotatingMidPhase;

use super::sweep_hit::ExactSweepHit;
use super::toi::onto_ball;
use super::touch::{Ask, PairVisitor, PieceHit, radius_about, snap_to_face};
use crate::math::{Each, Vec3, max, min};
use crate::motion::Motion;
use crate::query::pair::Pair;
use crate::shape::{Piece, Placed};
use crate::solver::{Request, Separation, Travel};

/// A gap this small, relative to the smaller object, is a hit.
const CLOSE: f64 = 1e-6;
/// A contact that sinks this far, relative to the smaller object, blocks rather than slides.
const SINKING: f64 = 1e-4;

pub(super) struct Rotating<'a> {
    pair: &'a Pair<'a>,
    /// Whether the second object is the smaller, and so side 0.
    swapped: bool,
    bodies: [&'a Placed<'a>; 2],
    still_motion: &'a Motion,
    motion: RelativeMotion,
    /// The bounding radii of the sides.
    radii: [f64; 2],
    close: f64,
    /// The axis that cleared the last piece, or met it. On a floor it clears the next as well.
    last_axis: Cell<Option<Vec3>>,
    /// The pose at the last limit that fell within an interval.
    horizon: Cell<RelativePose>,
}

impl<'a> Rotating<'a> {
    pub(super) fn new(pair: &'a Pair<'a>, motions: [&'a Motion; 2]) -> Self {
        // A half-space, whose points have no bound on their speed, counts as the larger.
        let swapped = pair.instances[1].size < pair.instances[0].size;
        let order = if swapped { [1, 0] } else { [0, 1] };
        let bodies = order.each(|index| [&pair.first, &pair.second][index]);
        let radius = |index: usize| match pair.instances[index] {
            instance if instance.geometry.is_half_space() => f64::INFINITY,
            instance => instance.bounding_radius.into(),
        };
        let motion = RelativeMotion::new(
            bodies.each(|body| body.frame.translation),
            order.each(|index| motions[index]),
        );
        Self {
            pair,
            swapped,
            bodies,
            still_motion: motions[order[1]],
            horizon: Cell::new(motion.pose(0.0)),
            motion,
            radii: order.each(radius),
            close: 2.0 * pair.tolerance + CLOSE * pair.size,
            last_axis: Cell::new(None),
        }
    }

    /// For two objects that are convex.
    pub(super) fn sweep_convex(&self, blocking_only: bool, limit: f64) -> Option<ExactSweepHit> {
        let pieces = self.bodies.each(|body| Piece::whole(body, body.piece(0)));
        let pieces = [&pieces[0], &pieces[1]];
        let (offset, radius) =
            (self.motion.pivots[0] - self.motion.pivots[1], self.radii[0] + self.radii[1]);
        let (motion, tolerance) = (self.motion.velocity, self.close);
        let travel = Travel { motion, limit: 1.0, tolerance, max_error: 0.0, size: 0.0 };
        // Nothing touches before the bounding spheres do.
        let (start, _) = onto_ball(offset, motion, radius + 2.0 * self.close, &travel)?;
        let poses = [start, 1.0].each(|t| self.motion.pose(t));
        let advance = self.advance(pieces, Vec3::ZERO);
        if self.radii[0] == f64::INFINITY {
            // Half-spaces meet as soon as either tilts.
            let request = Request { depth: true, ..self.pair.request(f64::INFINITY) };
            let separation = advance.separation(&poses[0], None, &request).ok()?;
            return Some(self.hit(pieces, 0.0, &separation));
        }
        let overlap = (blocking_only && start == 0.0).then(|| self.overlap(&advance)).flatten();
        let sinking = overlap.map_or(0.0, |overlap| max(-overlap.lower, 0.0));
        let ask = Ask::whole(blocking_only.then_some(sinking), limit);
        self.meet(pieces, &poses, &ask)?.blocking().filter(|hit| hit.t <= limit)
    }

    /// Gives each pair of pieces that could touch by the time `limit`.
    pub(super) fn each_candidate(&self, limit: f64, visit: PairVisitor<'_>) {
        let near = |side: usize| min(self.radii[side], self.motion.spread + self.radii[1 - side]);
        RotatingMidPhase {
            motion: &self.motion,
            radii: [near(0), near(1)].each(|radius| radius + self.close),
            close: self.close,
            poses: [0.0, 1.0].each(|t| self.motion.pose(t)),
            limit,
            visit: &mut |pieces, poses| visit(&|ask| self.meet(pieces, poses, ask)),
        }
        .run(self.bodies);
    }

    fn advance<'b>(&'b self, [moving, still]: [&'b Piece<'b>; 2], lift: Vec3) -> Advance<'b> {
        let radius = min(radius_about(moving, self.motion.pivots[0]), self.radii[0]);
        Advance {
            pair: self.pair,
            motion: &self.motion,
            moving,
            still: &still.convex,
            lift: if self.swapped { -lift } else { lift },
            radii: [radius, self.motion.spread + radius],
            close: self.close,
        }
    }

    /// How two pieces stand at the start, if they touch.
    fn overlap(&self, advance: &Advance<'_>) -> Option<Separation> {
        let request = Request { depth: true, ..self.pair.request(self.pair.tolerance) };
        let separation = advance.separation(&self.motion.pose(0.0), None, &request).ok()?;
        (separation.upper <= self.pair.tolerance).then_some(separation)
    }

    fn meet(
        &self,
        pieces: [&Piece<'_>; 2],
        poses: &[RelativePose; 2],
        ask: &Ask<'_>,
    ) -> Option<PieceHit> {
        let advance = self.advance(pieces, ask.lift);
        let level = -ask.sinking.unwrap_or(0.0);
        let floor = |normal: Vec3| match ask.sinking {
            Some(_) => level - self.allowance(level, normal),
            None => 0.0,
        };
        if let Some(axis) = self.last_axis.get()
            && advance.stays_above(axis, floor(axis), &self.asked_of(poses, ask))
        {
            return None;
        }
        let down_to = |level: f64, noted: f64, poses: &[RelativePose; 2], limit: f64| {
            advance
                .down_to(level, noted, poses, limit)
                .map_err(|axis| self.last_axis.set(Some(axis)))
        };
        let touch = |reached: Reached, blocks_at: f64| {
            let overlap = (reached.t == 0.0).then(|| self.overlap(&advance)).flatten();
            let mut separation = overlap.unwrap_or(reached.separation);
            let on_edge = self.snap(&advance, pieces, reached.t, &mut separation);
            let hit = ExactSweepHit {
                depth: overlap.map(|overlap| max(-overlap.lower, 0.0)),
                ..self.hit(pieces, reached.t, &separation)
            };
            PieceHit { hit, blocks_at: Some(blocks_at), on_edge }
        };
        if ask.sinking.is_none() {
            let reached = down_to(0.0, 0.0, poses, ask.limit).ok()?;
            let t = reached.t;
            self.last_axis.set(Some(reached.separation.normal).filter(|_| t > 0.0));
            return Some(touch(reached, t));
        }
        // A touch blocks only if it goes on to sink, which may be after the limit.
        let overlap = (poses[0].t == 0.0).then(|| self.overlap(&advance)).flatten();
        let floor = floor(overlap.map_or(Vec3::SLANT, |overlap| overlap.normal));
        let Ok(sunk) = down_to(floor, level, poses, 1.0) else {
            let hit = self.hit(pieces, 0.0, &overlap?);
            return Some(PieceHit { hit, blocks_at: None, on_edge: false });
        };
        let (blocks_at, last_stretch) =
            (sunk.t, [sunk.noted, sunk.t].each(|t| self.motion.pose(t)));
        Some(touch(down_to(level, level, &last_stretch, 1.0).unwrap_or(sunk), blocks_at))
    }

    /// The part of an interval that a piece must stay clear for.
    fn asked_of(&self, &[start, end]: &[RelativePose; 2], ask: &Ask<'_>) -> [RelativePose; 2] {
        if ask.sinking.is_some() || ask.limit >= end.t || ask.limit <= start.t {
            return [start, end];
        }
        if self.horizon.get().t != ask.limit {
            self.horizon.set(self.motion.pose(ask.limit));
        }
        [start, self.horizon.get()]
    }

    /// How far below `level` a contact may sink and still be sliding.
    fn allowance(&self, level: f64, normal: Vec3) -> f64 {
        SINKING * self.pair.size + 4.0 * self.close + self.pair.rounding_along(normal)
            - 2.0 * self.pair.max_error * level
    }

    /// See [`snap_to_face`].
    fn snap(
        &self,
        advance: &Advance<'_>,
        [moving, still]: [&Piece<'_>; 2],
        t: f64,
        separation: &mut Separation,
    ) -> bool {
        if moving.body.surface().is_none() && still.body.surface().is_none() {
            return false;
        }
        let body = advance.posed(&self.motion.pose(t));
        let pieces = [&Piece::numbered(&body, moving.id), still];
        let level = if t == 0.0 { min(separation.lower, 0.0) } else { 0.0 };
        snap_to_face(self.pair, pieces, Vec3::ZERO, level, &mut separation.normal)
    }

    /// Back to the world, and to the caller's order.
    fn hit(&self, pieces: [&Piece<'_>; 2], t: f64, separation: &Separation) -> ExactSweepHit {
        let normal = if self.swapped { -separation.normal } else { separation.normal };
        let (core, [first, second]) = if self.swapped {
            (separation.first, [pieces[1], pieces[0]])
        } else {
            (separation.second, pieces)
        };
        let to_world = self.still_motion.map(self.motion.pivots[1], t);
        let touches = t == 0.0 && separation.upper <= self.pair.tolerance;
        ExactSweepHit {
            t,
            point: to_world.apply(core + normal * second.convex.radius),
            normal: to_world.linear * normal,
            depth: touches.then(|| max(-separation.lower, 0.0)),
            sources: [first.source(), second.source()],
        }
    }
}
