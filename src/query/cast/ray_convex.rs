//! Rays against the convex pieces that need no search.

use super::ray_hit::ExactRayHit;
use super::ray_surface::Unsure;
use super::toi::{onto_ball, onto_capsule};
use crate::math::{Mat3, Vec3};
use crate::query::narrow::TOO_CLOSE;
use crate::ray::Line;
use crate::shape::{BuiltIn, Core, Placed, Primitive, RayEntry, dispatch};
use crate::solver::Travel;

/// `origin` is the ray's, from the position of `body`. `inverse_transpose` gives that of its
/// matrix, or None for the identity.
#[inline(always)]
pub(super) fn cast_at_primitive(
    (body, primitive): (&Placed<'_>, &Primitive),
    origin: Vec3,
    travel: &Travel,
    inverse_transpose: impl FnOnce() -> Result<Option<Mat3>, Unsure>,
) -> Result<Option<ExactRayHit>, Unsure> {
    let hit = |(t, normal)| ExactRayHit::on_solid(t, normal, body.child);
    let thick = TOO_CLOSE * travel.tolerance;
    if let Some(radius) = body.ball_radius().filter(|&radius| radius > thick) {
        return Ok(onto_ball(origin, travel.motion, radius, travel).map(hit));
    }
    if let Primitive::Capsule(capsule) = primitive
        && let convex = body.convex_of(primitive, capsule)
        && let Core::Segment(ends) = convex.core
        && convex.radius > thick
    {
        let found = onto_capsule(origin + body.frame.translation, ends, convex.radius, travel);
        return Ok(found.map(|toi| hit((toi.t, toi.normal))));
    }
    if body.margin != 0.0 {
        return Err(Unsure);
    }
    let matrix = inverse_transpose()?;
    let mut line =
        Line { origin, direction: travel.motion, limit: travel.limit, front_only: false };
    if let Some(matrix) = &matrix {
        line = line.seen_through(matrix);
    }
    match dispatch!(primitive, shape => shape.ray_entry(&line)) {
        RayEntry::Miss => Ok(None),
        RayEntry::At { t, normal } => {
            Ok(Some(hit((t, matrix.map_or(normal, |matrix| matrix * normal).unit()))))
        }
        RayEntry::Unsure => Err(Unsure),
    }
}
