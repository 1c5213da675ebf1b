//! The rotating time of impact (TOI) of two convex pieces, by conservative advancement.
//!
//! Along an axis, each point moves with a bounded acceleration, so the gap on that axis stays above
//! a parabola through its values at two times. Each step goes to where that parabola meets zero.
//! Unlike a bound on speed, this takes long steps beside a wheel that spins just off the ground.
//! The axis may turn during a step as it did in the last, which makes the convergence superlinear
//! whichever features meet.

use super::relative::{Gauge, RelativeMotion, RelativePose};
use crate::math::{Affine, Vec3, max, min, sqrt};
use crate::query::narrow::dispatch;
use crate::query::pair::Pair;
use crate::shape::{Convex, Piece, Placed};
use crate::solver::{Output, Request, Separation};

/// The steps for each radian, and for none. Running out counts as a hit.
const STEPS_PER_RADIAN: f64 = 16384.0;
const STEPS: f64 = 4096.0;
/// The relative error of the gaps on the way. It costs steps, and never accuracy.
const STEP_ERROR: f64 = 0.02;
/// A step that gets this share of the way is not tried again with a second axis.
const GOOD_SHARE: f64 = 0.7;

pub(super) struct Advance<'a> {
    pub(super) pair: &'a Pair<'a>,
    pub(super) motion: &'a RelativeMotion,
    pub(super) moving: &'a Piece<'a>,
    pub(super) still: &'a Convex<'a>,
    /// An offset of the moving piece.
    pub(super) lift: Vec3,
    /// How far its core may be from each pivot.
    pub(super) radii: [f64; 2],
    /// A gap this small is a hit.
    pub(super) close: f64,
}

/// Where the gap came down to a level.
pub(super) struct Reached {
    pub(super) t: f64,
    pub(super) separation: Separation,
    /// The last time at which the gap was known to be no less than the level to note.
    pub(super) noted: f64,
}

/// An axis, and the gap along it above the level that is sought.
#[derive(Clone, Copy)]
struct AxisSeparation {
    axis: Vec3,
    height: f64,
}

impl<'a> Advance<'a> {
    pub(super) fn posed(&self, pose: &RelativePose) -> Placed<'a> {
        let map = Affine { translation: pose.map.translation + self.lift, ..pose.map };
        Placed { frame: map.after(&self.moving.body.frame), ..*self.moving.body }
    }

    /// The separation, or else an axis along which it is more than the cutoff.
    pub(super) fn separation(
        &self,
        pose: &RelativePose,
        hint: Option<Vec3>,
        request: &Request,
    ) -> Result<Separation, Vec3> {
        let body = self.posed(pose);
        let pieces = [&body.piece(self.moving.id), self.still];
        let answer = dispatch(pieces, request, hint, Output::Points);
        answer.map(|found| found.separation).map_err(|apart| apart.axis.unit_or_up())
    }

    fn gap(&self, pose: &RelativePose, axis: Vec3, level: f64) -> AxisSeparation {
        let lowest = self.moving.convex.support(pose.map.linear.project(-axis));
        let offset = pose.map.apply(lowest) + self.lift - self.still.support(axis);
        let radius = self.moving.convex.radius + self.still.radius;
        AxisSeparation { axis, height: offset.dot(axis) - radius - level }
    }

    fn bend(&self, axis: Vec3, pose: &RelativePose, span: f64) -> f64 {
        self.motion.bend(&Gauge { side: 1, axis, radii: self.radii }, pose, span)
    }

    /// Whether the gap along `axis` stays above `level` between two poses.
    pub(super) fn stays_above(
        &self,
        axis: Vec3,
        level: f64,
        [start, end]: &[RelativePose; 2],
    ) -> bool {
        let (level, span) = (level + self.close, end.t - start.t);
        let from = self.gap(start, axis, level).height;
        from > 0.0 && {
            let sag = self.bend(axis, start, span) * span * span / 2.0;
            safe_share([from, self.gap(end, axis, level).height], sag) == 1.0
        }
    }

    /// When the gap first comes down to `level`, which is not positive. If it does not by the time
    /// `limit`, this gives the last separating axis. The steps do not depend on `limit`.
    pub(super) fn down_to(
        &self,
        level: f64,
        noted_level: f64,
        [start, end]: &[RelativePose; 2],
        limit: f64,
    ) -> Result<Reached, Vec3> {
        let top_speed = self.motion.top_speed(self.radii);
        let mut request = if level < 0.0 {
            Request { depth: true, ..self.pair.request(0.0) }
        } else {
            Request { tolerance: self.close, max_error: STEP_ERROR, cutoff: 0.0, depth: false }
        };
        let mut steps = STEPS + STEPS_PER_RADIAN * self.motion.spin() * (end.t - start.t);
        let (mut pose, mut longest, mut noted) = (*start, end.t - start.t, start.t);
        let (mut carried, mut measured) = (None, None::<(f64, Vec3)>);
        loop {
            request.cutoff = self.close + top_speed * (end.t - pose.t);
            let separation = self.separation(&pose, carried, &request)?;
            let is_down = separation.upper <= level + self.close
                || separation.lower <= level + self.close / 2.0;
            if is_down || steps <= 0.0 {
                let separation = self.with_normal(separation, &pose, carried, &request);
                return Ok(Reached { t: pose.t, separation, noted });
            }
            let mut gap =
                AxisSeparation { axis: separation.normal, height: separation.lower - level };
            if pose.t >= end.t {
                return Err(gap.axis);
            }
            let mut drift = match measured.replace((pose.t, gap.axis)) {
                _ if self.still.half_space_normal().is_some() => Vec3::ZERO,
                Some((then, axis)) if then < pose.t => (gap.axis - axis) / (pose.t - then),
                _ => self.motion.turn_at(&pose).cross(gap.axis),
            };
            let mut approach =
                -gap.axis.dot(self.motion.velocity_at(&pose, separation.first - self.lift));
            // The axis serves for as long as the gap along it holds up.
            let enough = max(gap.height / 2.0, self.close);
            loop {
                noted = if gap.height + level >= noted_level - self.close { pose.t } else { noted };
                let left = end.t - pose.t;
                let bend = self.bend(gap.axis, &pose, min(longest, left));
                let span = min(likely_span(gap.height, approach, bend), longest);
                let next = if span < left { self.motion.pose(pose.t + span) } else { *end };
                let (share, reached) = self.step(gap, drift, bend, [&pose, &next], level);
                let span = next.t - pose.t;
                (longest, steps) = (span * max(4.0 * share, 0.25), steps - 1.0);
                carried = gap.axis.lerp(reached.axis, share).unit();
                pose = if share < 1.0 { self.motion.pose(pose.t + share * span) } else { next };
                let is_over = share == 1.0 && pose.t >= end.t && reached.height > self.close;
                if is_over || pose.t > limit {
                    return Err(reached.axis);
                }
                if share < 1.0 || reached.height <= enough || steps <= 0.0 {
                    break;
                }
                drift = if reached.axis == gap.axis { Vec3::ZERO } else { drift };
                (approach, gap) = ((gap.height - reached.height) / span, reached);
            }
        }
    }

    /// The share of the way between two poses that is safe, and the gap at the second.
    fn step(
        &self,
        gap: AxisSeparation,
        drift: Vec3,
        bend: f64,
        poses: [&RelativePose; 2],
        level: f64,
    ) -> (f64, AxisSeparation) {
        let span = poses[1].t - poses[0].t;
        let along = |axis: Vec3, curving: f64| {
            let reached = self.gap(poses[1], axis, level);
            (safe_share([gap.height, reached.height], curving / 2.0), reached)
        };
        let fixed = || along(gap.axis, bend * span * span);
        if !(1e-24..0.5).contains(&(drift * span).length_squared()) {
            return fixed();
        }
        // With the axis `u + s Δu`, the second derivative of a height gains `2 Δu·y'`.
        let axis = (gap.axis + drift * span).unit_or_up();
        let change = axis - gap.axis;
        let bend = bend + self.bend(change, poses[0], span);
        let slip = 2.0 * change.length() * self.motion.top_speed(self.radii);
        let turned = along(axis, (bend * span + slip) * span);
        if turned.0 >= GOOD_SHARE {
            return turned;
        }
        let fixed = fixed();
        if fixed.0 >= turned.0 { fixed } else { turned }
    }

    /// A solver that stops at a touch gives no normal. The axis that led there is one.
    fn with_normal(
        &self,
        separation: Separation,
        pose: &RelativePose,
        carried: Option<Vec3>,
        request: &Request,
    ) -> Separation {
        let is_exact = separation.lower == separation.upper && separation.lower > self.close / 64.0;
        match carried {
            _ if request.depth || is_exact => separation,
            Some(normal) => Separation { normal, ..separation },
            None => {
                let request = Request { depth: true, ..self.pair.request(f64::INFINITY) };
                self.separation(pose, None, &request).unwrap_or(separation)
            }
        }
    }
}

/// The step that should about use up a gap, from how fast it closes and how much it may bend.
fn likely_span(height: f64, approach: f64, bend: f64) -> f64 {
    let closing = approach + sqrt(approach * approach + 0.6 * bend * height);
    if closing > 0.0 { 2.0 * height / closing } else { f64::INFINITY }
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
