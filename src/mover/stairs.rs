//! Stepping up: a cast up, one across and one down.

use super::SlideHit;
use super::ground::footing;
use super::probe::{BodyProbe, Stop};
use crate::math::{Vec3, max, min};
use crate::solver::Planes;

/// The most tries at one step.
const MAX_STRIDES: usize = 6;
/// A motion that closes on a step by less than this slope passes along it.
const GLANCING: f64 = 1e-2;

pub(super) struct StepUp {
    pub(super) at: Vec3,
    /// None if the body passed over the obstacle.
    pub(super) ground: Option<SlideHit>,
    /// The share of the motion that was spent.
    pub(super) share: f64,
}

/// Takes a body that walks by `level` onto the obstacle that stopped it at `from`.
pub(super) fn step_up(
    probe: &mut BodyProbe<'_>,
    from: Vec3,
    obstacle: &Stop,
    level: Vec3,
    walls: &Planes,
) -> Option<StepUp> {
    let outward = probe.level(obstacle.normal).unit().filter(|_| probe.step_height > 0.0)?;
    let lift = probe.up * probe.step_height;
    let lift = lift * probe.cast(from, lift).map_or(1.0, |stop| stop.share);
    let (top, mut stride) = (from + lift, min(probe.girth / level.length(), 1.0));
    let (mut walls, mut lunges, least) = (walls.clone(), false, 2.0 * probe.skin);
    for _ in 0..MAX_STRIDES {
        let wish = walls.deflect(level * stride);
        let closing = -wish.dot(outward);
        if closing <= GLANCING * wish.length() {
            return None;
        }
        let lunge = if lunges { max(least - closing, 0.0) } else { 0.0 };
        let across = walls.deflect(wish - outward * lunge);
        let stop = probe.cast(top, across);
        let share = stop.map_or(1.0, |stop| stop.share);
        if let Some(stop) = stop.filter(|_| across.length() * share < probe.skin) {
            // The way across may itself run along a wall.
            walls.add(probe.level(stop.normal).unit()?, 0.0);
            continue;
        }
        let over = top + across * share;
        let landing = probe.cast(over, -lift);
        let at = over - lift * landing.map_or(1.0, |landing| landing.share);
        let low = landing.filter(|it| probe.height_of(&it.hit, from) <= probe.step_height);
        let ground = low.and_then(|landing| footing(probe, &landing, at, Vec3::ZERO));
        let stepped = ground.is_some()
            && landing.is_some_and(|landing| {
                !probe.is_walkable(landing.normal) || (at - from).dot(probe.up) > probe.skin
            });
        if !stepped && closing * share < least {
            // The foot has to cross the skin before any of it is over the step.
            if core::mem::replace(&mut lunges, true) {
                return None;
            }
            continue;
        }
        if ground.is_some() || landing.is_none() {
            return Some(StepUp { at, ground, share: stride * share });
        }
        if closing < 2.0 * least {
            break;
        }
        // A long stride can overshoot onto the step after.
        stride /= 3.0;
    }
    None
}
