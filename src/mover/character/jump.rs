//! A jump that runs up a slope rises with it, or a fast run would swallow the jump.

use crate::math::{Vec3, max, min};
use crate::mover::probe::UPRIGHT;
use crate::mover::walk::Walk;

/// A jump follows a slope that is within this many of the body's sizes below it.
const SLOPE_RANGE: f64 = 8.0;

/// The level vector that points up a surface, and is as long as its gradient.
fn slope(up: Vec3, normal: Vec3) -> Vec3 {
    (up * normal.dot(up) - normal) / max(normal.dot(up), UPRIGHT)
}

/// How much a surface rises for each unit along `heading`, or 0 if it falls.
pub(super) fn gradient(up: Vec3, normal: Vec3, heading: Vec3) -> f64 {
    heading.unit().map_or(0.0, |way| max(slope(up, normal).dot(way), 0.0))
}

/// Makes the walk rise with the walkable face below the body's front, and gives the gradient. That
/// is at most the `last` one, so a slope that the jump did not leave adds nothing to it. Stairs have
/// no such face, whatever their brinks say.
pub(super) fn follow_slope(walk: &mut Walk<'_>, heading: Vec3, last: f64) -> f64 {
    let (probe, up) = (&walk.probe, walk.probe.up);
    let front = walk.at + probe.extents.middle + heading.unit().unwrap_or_default() * probe.girth;
    let below = probe.ray(front, up * -(SLOPE_RANGE * probe.extents.size));
    let normal =
        below.map(|(_, hit)| hit.normal.into()).filter(|normal| probe.is_walkable(*normal));
    let normal = normal.unwrap_or(up);
    let full = gradient(up, normal, heading);
    if full > 0.0 {
        walk.climb = slope(up, normal) * (min(last, full) / full);
    }
    min(last, full)
}
