//! Rays against the convex shapes and half-spaces that need no search.

use super::ray_general::{cast_ray_at_parts, enter_locally, travel};
use super::ray_hit::{ExactRayHit, RayHit};
use super::toi::onto_ball;
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SKEW};
use crate::math::{Each, Vec3, clamp, max, min, sqrt};
use crate::query::narrow::TOO_CLOSE;
use crate::ray::Line;
use crate::shape::{
    Capsule, Convex, Core, Cuboid, HalfSpace, Instance, PartFilter, Primitive, RayEntry, Triangle,
    enter_box, enter_triangle,
};

/// Each way is a function of its own, and so loads no more of the object than it needs.
#[inline]
pub(super) fn cast_at_convex(
    instance: &Instance,
    primitive: &Primitive,
    line: &Line,
    accuracy: Accuracy,
) -> Option<RayHit> {
    let (is_round, is_bare) = (instance.placement.similarity > 0.0, instance.margin == 0.0);
    match primitive {
        Primitive::Sphere(_) if is_round => cast_at_ball(instance, line, accuracy),
        Primitive::Capsule(capsule) if is_round => {
            cast_at_capsule(instance, (primitive, capsule), line, accuracy)
        }
        Primitive::Cuboid(cuboid) if is_bare => cast_at_box(instance, cuboid, line),
        Primitive::Triangle(triangle) if is_bare => {
            cast_at_triangle(instance, triangle, line, accuracy)
        }
        _ => cast_at_solid(instance, primitive, line, accuracy),
    }
}

/// Whether the endless line stays beyond `reach` of the point about which it has this `moment`.
/// Hit or miss is a coin toss, and costs less the sooner it is known.
#[inline]
fn passes_by(moment: Vec3, line: &Line, reach: f64) -> bool {
    moment.length_squared() > reach * reach * line.direction.length_squared()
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
    let origin = line.origin - instance.position();
    if passes_by(origin.cross(line.direction), line, radius + 2.0 * travel.tolerance) {
        return None;
    }
    let (t, normal) = onto_ball(origin, line.direction, radius, &travel)?;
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
    let Convex { core, radius, .. } = body.convex_of(primitive, capsule);
    let (Core::Segment([_, half]), true) = (core, radius > TOO_CLOSE * travel.tolerance) else {
        return in_general(instance, line, accuracy);
    };
    let origin = line.origin - instance.position();
    let (moment, drift) = (origin.cross(line.direction), line.direction.cross(half));
    let nearest = clamp(-moment.dot(drift) / drift.length_squared(), -1.0, 1.0);
    if passes_by(moment + drift * nearest, line, radius + 2.0 * travel.tolerance) {
        return None;
    }
    // The ray can only hit the ball that is nearest where it enters the endless tube. That holds
    // for the side as for the ends, so no branch has to tell them apart.
    let (start, squared) = (origin.cross(half), half.length_squared());
    let room =
        radius * radius * squared * drift.length_squared() - start.cross(drift).length_squared();
    let entry = (-start.dot(drift) - sqrt(max(room, 0.0))) / drift.length_squared();
    let touching = (radius + travel.tolerance) * (radius + travel.tolerance);
    let entry = if start.length_squared() <= touching * squared { 0.0 } else { entry };
    let along = origin.dot(half) + clamp(entry, 0.0, line.limit) * line.direction.dot(half);
    let center = half * clamp(along / squared, -1.0, 1.0);
    let (t, normal) = onto_ball(origin - center, line.direction, radius, &travel)?;
    Some(ExactRayHit::on_solid(t, normal, 0).rounded(line))
}

#[inline(never)]
fn cast_at_box(instance: &Instance, cuboid: &Cuboid, line: &Line) -> Option<RayHit> {
    let about = Line { origin: line.origin - instance.position(), ..*line };
    if instance.placement.is_upright() {
        let RayEntry::At { t, normal } = enter_box(cuboid.half(), &about) else { return None };
        let normal = (normal.length_squared() > 0.0).then_some(normal);
        return Some(ExactRayHit::on_solid(t, normal, 0).rounded(line));
    }
    // The cofactors give the local frame times the determinant, whose sign a box does not show.
    let linear = instance.placement.linear();
    let cofactors = linear.cofactors();
    let half = cuboid.half() * linear.x.dot(cofactors.x);
    let RayEntry::At { t, normal } = enter_box(half, &about.seen_through(&cofactors)) else {
        return None;
    };
    Some(ExactRayHit::on_solid(t, (cofactors * normal).unit(), 0).rounded(line))
}

/// Placing three corners costs less than inverting the placement.
#[inline(never)]
fn cast_at_triangle(
    instance: &Instance,
    triangle: &Triangle,
    line: &Line,
    accuracy: Accuracy,
) -> Option<RayHit> {
    let (linear, origin) = (instance.placement.linear(), line.origin - instance.position());
    let corners = triangle.vertices().each(|vertex| linear * Vec3::from(vertex));
    match enter_triangle(corners, &Line { origin, ..*line }) {
        RayEntry::Miss => None,
        RayEntry::At { t, normal } => {
            Some(ExactRayHit::on_solid(t, normal.unit(), 0).rounded(line))
        }
        RayEntry::Unsure => in_general(instance, line, accuracy),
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
    let reach = f64::from(instance.bounding_radius) * (1.0 + 4.0 * SKEW)
        + 8.0 * F32_ROUNDING * about.origin.abs().largest();
    if passes_by(about.origin.cross(line.direction), line, reach) {
        return None;
    }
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
