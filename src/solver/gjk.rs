//! The distance between convex sets, after Gilbert, Johnson and Keerthi (1988).

use super::simplex::Simplex;
use super::{Clearance, Difference, Gap, Goal, epa};
use crate::math::{Vec3, max, sqrt};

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
/// Touching is only ever decided by a bound that passes `goal.tolerance`, so every goal agrees on it.
pub(crate) fn separate(
    cores: &impl Difference,
    radius: f64,
    start: Vec3,
    goal: &Goal,
) -> Result<Gap, Clearance> {
    let vertex = cores.support(-start);
    let mut best =
        Clearance { axis: start, lower: start.dot(vertex.point) / start.length() - radius };
    if best.lower > goal.cutoff {
        return Err(best);
    }
    let mut simplex = Simplex::new(vertex);
    let mut nearest = vertex.point;
    let mut distance = nearest.length();
    let mut idle_steps = 0;
    let mut converged = false;
    for _ in 0..MAX_STEPS {
        let upper = distance - radius;
        let touching = upper <= goal.tolerance;
        if touching && !goal.depth {
            return Ok(Gap::at(simplex.witness(Vec3::ZERO), Vec3::Y, f64::NEG_INFINITY, upper));
        }
        if distance <= goal.tolerance {
            break;
        }
        let vertex = cores.support(-nearest);
        let here =
            Clearance { axis: nearest, lower: nearest.dot(vertex.point) / distance - radius };
        if here.lower > goal.cutoff {
            return Err(here);
        }
        let least = if touching { -upper } else { here.lower };
        let decided = touching || here.lower > goal.tolerance;
        converged = decided && upper - here.lower <= max(goal.max_error * least, goal.tolerance);
        if converged || here.lower > best.lower {
            best = here;
        }
        if converged || idle_steps >= MAX_IDLE_STEPS {
            break;
        }
        simplex.push(vertex);
        nearest = simplex.reduce(Vec3::ZERO);
        let next = sqrt(nearest.length_squared());
        idle_steps += usize::from(next >= distance);
        distance = next;
    }
    let upper = distance - radius;
    if !converged && goal.depth && upper <= goal.tolerance {
        let size = simplex.vertices()[0].point.length();
        if distance <= max(goal.tolerance, NEARLY_ENCLOSED * size) {
            let shared = Some(simplex.witness(Vec3::ZERO).first);
            return epa::expand(cores, &simplex, radius, start, goal)
                .map(|gap| Gap { shared, ..gap });
        }
    }
    Ok(Gap::at(simplex.witness(Vec3::ZERO), best.axis.unit_or_up(), best.lower, upper))
}
