//! The time of impact (TOI) of two convex pieces when the first moves in a line.

use crate::math::{Vec3, clamp, max, min, sqrt};
use crate::query::narrow::{Cores, TOO_CLOSE, over_half_space, sweep_in_f32};
use crate::shape::{Convex, Core};
use crate::solver::{self, Toi, Travel};

#[inline]
pub(crate) fn toi(first: &Convex<'_>, second: &Convex<'_>, travel: &Travel) -> Option<Toi> {
    let radius = first.radius + second.radius;
    let round = radius > TOO_CLOSE * travel.tolerance;
    match (&first.core, &second.core) {
        (Core::HalfSpace(_), _) | (_, Core::HalfSpace(_)) => with_half_space(first, second, travel),
        (Core::Point(point), Core::Point(center)) if round => {
            let (t, normal) = onto_ball(*point - *center, travel.motion, radius, travel)?;
            Some(Toi::exact(t, normal, *center))
        }
        (Core::Point(point), Core::Segment(ends)) if round => {
            onto_capsule(*point, *ends, radius, travel)
        }
        (Core::Segment(ends), Core::Point(point)) if round => {
            let reversed =
                onto_capsule(*point, *ends, radius, &Travel { motion: -travel.motion, ..*travel })?;
            Some(Toi::exact(reversed.t, reversed.normal.map(|normal| -normal), *point))
        }
        _ if radius == 0.0 => {
            sweep_in_f32([first, second], travel).unwrap_or_else(|| general(first, second, travel))
        }
        _ => general(first, second, travel),
    }
}

#[inline(never)]
pub(crate) fn general(first: &Convex<'_>, second: &Convex<'_>, travel: &Travel) -> Option<Toi> {
    let cores = Cores(first, second);
    solver::cast(&cores, first.radius + second.radius, cores.start(), travel)
}

/// The time and the normal at which a point at `offset` from a centre comes within `radius`.
#[inline]
pub(crate) fn onto_ball(
    offset: Vec3,
    motion: Vec3,
    radius: f64,
    travel: &Travel,
) -> Option<(f64, Option<Vec3>)> {
    let touching = (radius + travel.tolerance) * (radius + travel.tolerance);
    if offset.length_squared() <= touching {
        return Some((0.0, None));
    }
    let (approach, per_speed) = (-offset.dot(motion), motion.length_squared().recip());
    let middle = approach * per_speed;
    if approach <= 0.0 || (offset + motion * min(middle, travel.limit)).length_squared() > touching
    {
        return None;
    }
    // Working from the closest approach avoids the cancellation of the quadratic formula.
    let closest = offset + motion * middle;
    let squared = max(radius * radius, closest.length_squared());
    let half = sqrt((squared - closest.length_squared()) * per_speed);
    Some((min(middle - half, travel.limit), Some((closest - motion * half) / sqrt(squared))))
}

#[inline]
pub(super) fn onto_capsule(
    point: Vec3,
    [start, end]: [Vec3; 2],
    radius: f64,
    travel: &Travel,
) -> Option<Toi> {
    let axis = end - start;
    let per_length = (axis.length_squared() + 1e-200).recip();
    let flat = |vector: Vec3| vector - axis * (vector.dot(axis) * per_length);
    let (t, normal) = onto_ball(flat(point - start), flat(travel.motion), radius, travel)?;
    let share = clamp((point + travel.motion * t - start).dot(axis) * per_length, 0.0, 1.0);
    let second = start.lerp(end, share);
    if share > 0.0 && share < 1.0 {
        return Some(Toi::exact(t, normal, second));
    }
    // Having entered the endless tube beyond one end, the point can only hit that end's ball.
    let (t, normal) = onto_ball(point - second, travel.motion, radius, travel)?;
    Some(Toi::exact(t, normal, second))
}

fn with_half_space(first: &Convex<'_>, second: &Convex<'_>, travel: &Travel) -> Option<Toi> {
    let mut separation = match second.half_space_normal() {
        Some(normal) => over_half_space(first, normal, second.frame.translation),
        None => {
            over_half_space(second, first.half_space_normal()?, first.frame.translation).swapped()
        }
    };
    separation.upper -= first.radius + second.radius;
    if separation.upper <= travel.tolerance {
        return Some(Toi::AT_START);
    }
    let approach = -separation.normal.dot(travel.motion);
    if approach <= 0.0 || separation.upper - approach * travel.limit > travel.tolerance {
        return None;
    }
    let t = min(separation.upper / approach, travel.limit);
    let carried =
        separation.first + travel.motion * t - separation.normal * (first.radius + second.radius);
    let second = if second.half_space_normal().is_some() { carried } else { separation.second };
    Some(Toi::exact(t, Some(separation.normal), second))
}
