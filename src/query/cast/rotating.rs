//! The rotating time of impact (TOI), by conservative advancement.
//!
//! Everything is seen from the second object, which so stands still. Along a fixed axis, each
//! point of the first moves with a bounded acceleration, so the gap on that axis stays above a
//! parabola through its values at two times. Each step goes to where that parabola meets zero.
//! Unlike a bound on speed, this takes long steps beside a wheel that spins just off the ground.

use super::sweep_hit::ExactSweepHit;
use super::wanted::Wanted;
use crate::math::{Affine, Mat3, Vec3, max, min, sqrt};
use crate::motion::Motion;
use crate::query::manifold::{InternalEdge, internal_edge};
use crate::query::midphase::{DONE, MidPhase};
use crate::query::narrow::{along, separate};
use crate::query::pair::Pair;
use crate::shape::{Kind, Piece, Placed};
use crate::solver::{Request, Separation};

/// The turn, in radians, over which candidate pieces are gathered at once. Two surfaces take
/// less, since their candidates grow with its square.
const SLICE: f64 = 0.25;
const SLICE_OF_SURFACES: f64 = 0.02;
/// Steps for one pair of pieces in one slice. Running out counts as a hit.
const MAX_STEPS: usize = 4096;
/// A gap this small, relative to the smaller object, is a hit.
const CLOSE: f64 = 1e-6;
/// A contact that sinks this far, relative to the smaller object, blocks rather than slides.
const SINKING: f64 = 1e-4;

struct RotatingToi<'a> {
    pair: &'a Pair<'a>,
    motions: [&'a Motion; 2],
    /// What each object turns about, at the start.
    pivots: [Vec3; 2],
    /// The angular speeds, added.
    spin: f64,
    /// The most that the first's pivot accelerates.
    swing: f64,
    blocking_only: bool,
}

impl Pair<'_> {
    #[inline(never)]
    pub(crate) fn sweep_rotating(
        &self,
        motions: [&Motion; 2],
        limit: f64,
        wanted: Wanted,
    ) -> Option<ExactSweepHit> {
        // An endless object has no bound on its points' acceleration, so it must be the still one.
        if matches!(self.first.kind, Kind::HalfSpace(_))
            && !matches!(self.second.kind, Kind::HalfSpace(_))
        {
            let swapped = Pair {
                instances: [self.instances[1], self.instances[0]],
                first: self.second,
                second: self.first,
                ..*self
            };
            let hit = swapped.sweep_rotating([motions[1], motions[0]], limit, wanted)?;
            return Some(ExactSweepHit {
                point: hit.point - hit.normal * hit.depth.unwrap_or(0.0),
                normal: -hit.normal,
                sources: [hit.sources[1], hit.sources[0]],
                ..hit
            });
        }
        let pivots = [self.first.frame.translation, self.second.frame.translation];
        let (own_spin, other_spin) = (motions[0].turn.length(), motions[1].turn.length());
        let speed = (motions[0].translation - motions[1].translation).length();
        let swing =
            other_spin * (other_spin * ((pivots[0] - pivots[1]).length() + speed) + 2.0 * speed);
        let blocking_only = motions[0].blocking_only | motions[1].blocking_only;
        let solver = RotatingToi {
            pair: self,
            motions,
            pivots,
            spin: own_spin + other_spin,
            swing,
            blocking_only,
        };
        let hit = solver.run(limit, wanted)?;
        let to_world = solver.moved(1, hit.t);
        Some(ExactSweepHit {
            point: to_world.apply(hit.point),
            normal: to_world.linear * hit.normal,
            ..hit
        })
    }
}

fn undone(rigid: &Affine) -> Affine {
    Affine {
        linear: rigid.linear.transpose(),
        translation: -rigid.linear.project(rigid.translation),
    }
}

impl RotatingToi<'_> {
    /// The rigid move of one object by the time `t`.
    fn moved(&self, which: usize, t: f64) -> Affine {
        let (linear, pivot) = (Mat3::from_turn(self.motions[which].turn * t), self.pivots[which]);
        Affine { linear, translation: pivot + self.motions[which].translation * t - linear * pivot }
    }

    /// The move of the first object as the second sees it.
    fn pose(&self, t: f64) -> Affine {
        if t == 0.0 { Affine::IDENTITY } else { undone(&self.moved(1, t)).after(&self.moved(0, t)) }
    }

    fn posed<'b>(&self, body: &Placed<'b>, t: f64) -> Placed<'b> {
        Placed { frame: self.pose(t).after(&body.frame), ..*body }
    }

    fn run(&self, limit: f64, wanted: Wanted) -> Option<ExactSweepHit> {
        let Pair { first, second, .. } = self.pair;
        let slice = if first.kind.is_composite() && second.kind.is_composite() {
            SLICE_OF_SURFACES
        } else {
            SLICE
        };
        let slices = (self.spin / slice) as usize + 1;
        let bounding_radius = f64::from(self.pair.instances[0].bounding_radius);
        let mut best = None;
        for index in 0..slices {
            let [start, end] = [index, index + 1].map(|index| index as f64 / slices as f64);
            if best.is_some() || start > limit {
                break;
            }
            let (back, span) = (undone(&self.pose(start)), end - start);
            let mut until = min(end, limit);
            let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
                let unmoved = Placed { frame: back.after(&first.body.frame), ..*first.body };
                until = ExactSweepHit::offer(
                    &mut best,
                    self.meet(&unmoved, first.id, second, [start, until]),
                    until,
                    wanted,
                );
                if until == DONE { DONE } else { (until - start) / span }
            };
            let chord =
                self.pose(end).apply(self.pivots[0]) - self.pose(start).apply(self.pivots[0]);
            let pad =
                self.spin * span * bounding_radius + self.swing * span * span / 8.0 + self.close();
            MidPhase::along(chord, 1.0, pad, &mut visit).run(&self.posed(first, start), second);
        }
        best
    }

    fn close(&self) -> f64 {
        2.0 * self.pair.tolerance + CLOSE * self.pair.size
    }

    /// The first hit of piece `id` of `body` between two times.
    fn meet(
        &self,
        body: &Placed<'_>,
        id: u32,
        second: &Piece<'_>,
        [start, end]: [f64; 2],
    ) -> Option<ExactSweepHit> {
        let gap_at = |t: f64| {
            let request = Request { depth: true, ..self.pair.request(f64::INFINITY) };
            separate(&self.posed(body, t).piece(id), &second.convex, &request).ok()
        };
        let height =
            |t: f64, axis: Vec3| along(&self.posed(body, t).piece(id), &second.convex, axis);
        let (at_rest, convex) = (gap_at(0.0)?, body.piece(id));
        let depth = (at_rest.upper <= self.pair.tolerance).then(|| max(-at_rest.lower, 0.0));
        let level = if self.blocking_only { -depth.unwrap_or(0.0) } else { 0.0 };
        // Half-spaces meet as soon as either tilts.
        let endless = convex.half_space_normal().is_some();
        let bounding_radius =
            if endless { 0.0 } else { convex.bounding_radius_about(self.pivots[0]) };
        let approach = Approach {
            height: &height,
            bend: self.spin * self.spin * bounding_radius + self.swing,
        };
        let (mut t, separation) = if endless || depth.is_some() && !self.blocking_only {
            (0.0, at_rest)
        } else {
            self.advance(&approach, &gap_at, level, [start, end])?
        };

        let posed = self.posed(body, t);
        let first = Piece { convex: posed.piece(id), body: &posed, id };
        let edge = internal_edge(
            &first,
            second,
            [separation.first, separation.second],
            separation.normal,
            Vec3::ZERO,
        );
        let face = |edge: InternalEdge| if self.blocking_only { edge.own } else { edge.nearest };
        let (normal, mut touch) = (edge.map_or(separation.normal, face), separation);
        // An overlap at the start of this interval came in across an internal edge during an earlier one.
        let entered = t > 0.0 && t == start && separation.lower < level - self.allowance(level);
        if self.blocking_only && !endless && (edge.is_some() || entered) {
            // Then only sinking further below its plane blocks.
            let level = min(max(height(0.0, normal), height(t, normal)), 0.0);
            let over_plane =
                |t: f64| Some(Separation { normal, lower: height(t, normal), ..separation });
            t = self.advance(&approach, &over_plane, level, [t, end])?.0;
            touch = gap_at(t).filter(|separation| separation.lower <= self.allowance(level))?;
        }
        let point = touch.second + touch.normal * second.convex.radius;
        let (depth, sources) = (depth.filter(|_| t == 0.0), [first.source(), second.source()]);
        Some(ExactSweepHit { t, point, normal, depth, sources })
    }

    /// How far below `level` a contact may sink and still be sliding.
    fn allowance(&self, level: f64) -> f64 {
        SINKING * self.pair.size + 4.0 * self.close() + 2.0 * self.pair.max_error * -level
    }

    /// When the gap comes down to `level`. If only blocks count, it must go on to sink below.
    fn advance(
        &self,
        approach: &Approach<'_>,
        gap_at: &dyn Fn(f64) -> Option<Separation>,
        level: f64,
        [start, end]: [f64; 2],
    ) -> Option<(f64, Separation)> {
        let allowance = if self.blocking_only { self.allowance(level) } else { 0.0 };
        let (mut t, mut step, mut touch) = (start, end - start, None);
        for steps in 0.. {
            let separation = gap_at(t)?;
            if separation.lower <= level + self.close() {
                touch = touch.or(Some((t, separation)));
            } else if separation.lower > level + allowance {
                touch = None;
            }
            let floor = if touch.is_some() { level - allowance } else { level };
            if separation.lower <= floor + self.close() || steps == MAX_STEPS {
                return touch.or(Some((t, separation)));
            }
            if t >= end {
                break;
            }
            step = min(step, end - t);
            let gaps = [separation.lower, (approach.height)(t + step, separation.normal)]
                .map(|separation| separation - floor);
            let share = safe_share(gaps, approach.bend * step * step / 2.0);
            t = if share == 1.0 && step == end - t { end } else { t + share * step };
            step *= max(2.0 * share, 0.25);
        }
        None
    }
}

/// How one piece moves toward another.
struct Approach<'a> {
    /// Their separation at a time, along an axis.
    height: &'a dyn Fn(f64, Vec3) -> f64,
    /// The most that any point of the first accelerates.
    bend: f64,
}

/// The share of a step over which `from + (to - from) s - sag s (1 - s)` stays above zero.
fn safe_share([from, to]: [f64; 2], sag: f64) -> f64 {
    let descent = from - to + sag;
    let discriminant = descent * descent - 4.0 * sag * from;
    if descent <= 0.0 || discriminant < 0.0 {
        1.0
    } else {
        min(2.0 * from / (descent + sqrt(discriminant)), 1.0)
    }
}
