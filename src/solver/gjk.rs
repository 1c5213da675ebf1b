//! The distance between convex sets, after Gilbert, Johnson and Keerthi (1988).

use super::simplex::{Offset, Simplex};
use super::{Difference, Request, SeparatingAxis, Separation, epa};
use crate::math::{Vec3, max, min};

/// Curved shapes gain a bit or two a step, so this is far more than `f64` can use.
pub(super) const MAX_STEPS: usize = 160;

/// Near the end, a step that turns the search can shorten the distance by less than rounding
/// shows. So a few steps without progress are allowed.
pub(super) const MAX_IDLE_STEPS: usize = 3;

/// Cores this close, relative to the simplex, give no trustworthy direction to each other.
const NEARLY_ENCLOSED: f64 = 1e-6;

/// How two cores stand once their radii, which add up to `radius`, are counted. `start` is a
/// guess at the normal, and is not zero.
///
/// Touching is only ever decided by a bound that passes `request.tolerance`, so every goal agrees on it.
#[inline]
pub(crate) fn separate(
    cores: &impl Difference,
    radius: f64,
    start: Vec3,
    request: &Request,
) -> Result<Separation, SeparatingAxis> {
    solve(cores, radius, start, request, Output::Points)
}

/// How much of a [`Separation`] the caller reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Output {
    /// Only the bounds, and never those of a depth.
    Bounds,
    Points,
}

/// [`separate`], for a caller that may not need the points.
pub(crate) fn solve(
    cores: &impl Difference,
    radius: f64,
    start: Vec3,
    request: &Request,
    output: Output,
) -> Result<Separation, SeparatingAxis> {
    let vertex = cores.support(-start);
    let first =
        SeparatingAxis { axis: start, lower: start.dot(vertex.point) / start.length() - radius };
    if first.lower > request.cutoff {
        return Err(first);
    }
    let mut simplex = Simplex::new(vertex);
    let mut nearest = Offset::of(vertex.point);
    let mut idle_steps = 0;
    let (mut converged, mut touching) = (false, false);
    // The best bound is the second. A worse one is written to the first, which spares a branch.
    let mut bounds = [first; 2];
    for _ in 0..MAX_STEPS {
        let upper = nearest.distance - radius;
        // A user's support is rounded, so the bounds can cross. The first to decide stands.
        touching |= (upper <= request.tolerance) & (bounds[1].lower <= request.tolerance);
        let crossed = (upper <= bounds[1].lower) & (bounds[1].lower > request.tolerance);
        if (touching & !request.depth) | (nearest.distance <= request.tolerance) | crossed {
            break;
        }
        let vertex = cores.support(-nearest.direction);
        let lower = min(nearest.direction.dot(vertex.point) * nearest.per_length - radius, upper);
        if lower > request.cutoff {
            return Err(SeparatingAxis { axis: nearest.direction, lower });
        }
        let decided = touching | (lower > request.tolerance);
        converged = decided
            & (upper - lower <= max(request.max_error * max(-upper, lower), request.tolerance));
        bounds[usize::from(converged | (lower > bounds[1].lower))] =
            SeparatingAxis { axis: nearest.direction, lower };
        if converged | (idle_steps >= MAX_IDLE_STEPS) {
            break;
        }
        let next = simplex.add(vertex, Vec3::ZERO);
        idle_steps += usize::from(next.distance >= nearest.distance);
        nearest = next;
    }
    let best = bounds[1];
    let upper = max(nearest.distance - radius, best.lower);
    let upper = if touching { min(upper, request.tolerance) } else { upper };
    if output == Output::Bounds {
        return Ok(Separation::at(vertex, Vec3::Y, best.lower, upper));
    }
    let witness = simplex.witness(Vec3::ZERO);
    if !converged && request.depth && upper <= request.tolerance {
        let size = simplex.vertices().next().map_or(0.0, |vertex| vertex.point.length());
        if nearest.distance <= max(request.tolerance, NEARLY_ENCLOSED * size) {
            let separation = epa::expand(cores, &simplex, witness, radius, start, request)?;
            return Ok(Separation { shared: Some(witness.first), ..separation });
        }
    }
    Ok(Separation::at(witness, best.axis.unit_or_up(), best.lower, upper))
}
