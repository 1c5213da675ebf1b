//! Rays against the convex shapes and half-spaces that need no search.

use super::ray_general::{cast_ray_at_parts, enter_locally, travel};
use super::ray_hit::{ExactRayHit, RayHit};
use super::toi::{onto_ball, onto_capsule};
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::lanes::{cross, sum, wide};
use crate::math::tolerance::{RESOLUTION, SKEW};
use crate::math::{Vec3, min};
use crate::query::narrow::TOO_CLOSE;
use crate::ray::Line;
use crate::shape::{Capsule, Core, HalfSpace, Instance, PartFilter, Primitive};

/// Each way is a function of its own, and so loads no more of the object than it needs.
#[inline]
pub(super) fn cast_at_convex(
    instance: &Instance,
    primitive: &Primitive,
    line: &Line,
    accuracy: Accuracy,
) -> Option<RayHit> {
    let is_round = instance.placement.similarity > 0.0;
    match primitive {
        Primitive::Sphere(_) if is_round => cast_at_ball(instance, line, accuracy),
        Primitive::Capsule(capsule) if is_round => {
            cast_at_capsule(instance, (primitive, capsule), line, accuracy)
        }
        _ if passes_by(instance, line) => None,
        _ => cast_at_solid(instance, primitive, line, accuracy),
    }
}

/// Whether the endless line clearly misses the bounding sphere.
#[inline]
fn passes_by(instance: &Instance, line: &Line) -> bool {
    let origin = wide(line.origin.to_f32()) - instance.placement.position;
    let direction = wide(line.direction.to_f32());
    let moment = cross(origin, direction);
    let near = instance.bounding_radius * (1.0 + 4.0 * SKEW as f32)
        + 8.0 * f32::EPSILON * sum(origin.abs());
    // The small terms cover what underflows.
    sum(moment * moment) > (near * near + 1e-36) * (sum(direction * direction) + 1e-36) + 1e-36
}

fn in_general(instance: &Instance, line: &Line, accuracy: Accuracy) -> Option<RayHit> {
    cast_ray_at_parts(instance, PartFilter::ALL, line, accuracy, Wanted::First)
}

#[inline(never)]
fn cast_at_ball(instance: &Instance, line: &Line, accuracy: Accuracy) -> Option<RayHit> {
    let travel = travel(instance, line, accuracy);
    let radius = instance.placed(Vec3::ZERO).ball_radius();
    let Some(radius) = radius.filter(|&radius| radius > TOO_CLOSE * travel.tolerance) else {
        return in_general(instance, line, accuracy);
    };
    let (t, normal) =
        onto_ball(line.origin - instance.position(), line.direction, radius, &travel)?;
    Some(ExactRayHit::on_solid(t, normal, 0).rounded(line))
}

#[inline(never)]
fn cast_at_capsule(
    instance: &Instance,
    (primitive, capsule): (&Primitive, &Capsule),
    line: &Line,
    accuracy: Accuracy,
) -> Option<RayHit> {
    let (travel, body) = (travel(instance, line, accuracy), instance.placed(instance.position()));
    let convex = body.convex_of(primitive, capsule);
    match convex.core {
        Core::Segment(ends) if convex.radius > TOO_CLOSE * travel.tolerance => {
            let toi =
                onto_capsule(line.origin - instance.position(), ends, convex.radius, &travel)?;
            Some(ExactRayHit::on_solid(toi.t, toi.normal, 0).rounded(line))
        }
        _ => in_general(instance, line, accuracy),
    }
}

#[inline(never)]
fn cast_at_solid(
    instance: &Instance,
    primitive: &Primitive,
    line: &Line,
    accuracy: Accuracy,
) -> Option<RayHit> {
    let about = Line { origin: line.origin - instance.position(), ..*line };
    if instance.margin == 0.0
        && let Ok(hit) = enter_locally(primitive, &about, instance.placement.inverse_transpose())
    {
        return Some(hit?.rounded(line));
    }
    in_general(instance, line, accuracy)
}

#[inline(never)]
pub(super) fn cast_at_half_space(
    instance: &Instance,
    half: &HalfSpace,
    line: &Line,
) -> Option<RayHit> {
    let (origin, mut normal) = (line.origin - instance.position(), Vec3::from(half.outward));
    if !instance.placement.is_upright() {
        normal = instance.placement.linear().inverse_transpose() * normal;
    }
    let (normal, margin) = (normal.unit_or_up(), f64::from(instance.margin));
    let (height, approach) = (origin.dot(normal) - margin, -normal.dot(line.direction));
    let tolerance = RESOLUTION * (margin + origin.abs().largest());
    let (t, normal) = match height {
        _ if height <= tolerance => (0.0, None),
        _ if height - approach * line.limit > tolerance => return None,
        _ => (min(height / approach, line.limit), Some(normal)),
    };
    Some(ExactRayHit::on_solid(t, normal, 0).rounded(line))
}
