//! The separations that need no search: a point or a half-space against a piece, and two segments.
//!
//! Each shape gets its own inlined copy of these, but for a debug build: without optimisation, the
//! copies would take half a megabyte of stack.

use crate::math::{Affine, Each, Vec3, max};
use crate::shape::{BuiltIn, Convex, Core, Kind, Placed, dispatch};
use crate::solver::{Separation, between_segments, on_segment, toward_triangle};

/// Half-spaces whose normals are opposite to within this angle are opposed.
const OPPOSED: f64 = 1e-6;
/// Cores within this many tolerances of each other are too close for their nearest points to
/// give a normal.
pub(crate) const TOO_CLOSE: f64 = 64.0;

/// The separation of the cores alone.
#[inline]
pub(super) fn of_cores(
    first: &Convex<'_>,
    second: &Convex<'_>,
    tolerance: f64,
) -> Option<Separation> {
    let is_simple = |convex: &Convex<'_>| {
        matches!(convex.core, Core::Point(_) | Core::Segment(_) | Core::HalfSpace(_))
    };
    // The call costs as much as a support, even where it finds nothing.
    if is_simple(first) || is_simple(second) {
        of_simple_cores(first, second, tolerance)
    } else {
        None
    }
}

#[inline(never)]
fn of_simple_cores(first: &Convex<'_>, second: &Convex<'_>, tolerance: f64) -> Option<Separation> {
    match (&first.core, &second.core) {
        (_, Core::HalfSpace(normal)) => {
            Some(over_half_space(first, *normal, second.frame.translation))
        }
        (Core::HalfSpace(normal), _) => {
            Some(over_half_space(second, *normal, first.frame.translation).swapped())
        }
        (Core::Point(point), _) | (_, Core::Point(point)) => {
            let is_first = matches!(first.core, Core::Point(_));
            let found = from_point(*point, if is_first { second } else { first }, tolerance)?;
            Some(if is_first { found } else { found.swapped() })
        }
        (Core::Segment(a), Core::Segment(b)) => from_segments(*a, *b, tolerance),
        _ => None,
    }
}

#[inline]
fn exact(first: Vec3, second: Vec3, normal: Vec3, separation: f64) -> Separation {
    Separation {
        first,
        second,
        normal,
        lower: separation,
        upper: separation,
        shared: (separation < 0.0).then_some(first),
    }
}

#[inline(always)]
fn from_points(first: Vec3, second: Vec3, tolerance: f64) -> Option<Separation> {
    from_offset(first, first - second, tolerance)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn from_segments(
    first: [Vec3; 2],
    second: [Vec3; 2],
    tolerance: f64,
) -> Option<Separation> {
    let (on_first, on_second) = between_segments(first, second);
    from_points(on_first, on_second, tolerance)
}

#[inline(always)]
fn from_offset(first: Vec3, offset: Vec3, tolerance: f64) -> Option<Separation> {
    let distance = offset.length();
    (distance > TOO_CLOSE * tolerance + 1e-100).then_some(exact(
        first,
        first - offset,
        offset / distance,
        distance,
    ))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn from_point(point: Vec3, other: &Convex<'_>, tolerance: f64) -> Option<Separation> {
    match &other.core {
        Core::Point(center) => from_points(point, *center, tolerance),
        Core::Segment([a, b]) => {
            from_points(point, a.lerp(*b, on_segment(*a - point, *b - point)), tolerance)
        }
        Core::Triangle(corners) => {
            from_offset(point, -toward_triangle(corners.each(|corner| corner - point)), tolerance)
        }
        Core::Local(primitive) => {
            dispatch!(primitive, shape => from_local(point, other.frame, other.similarity, shape.concrete()))
        }
        Core::Cloud(_) | Core::HalfSpace(_) => None,
    }
}

/// From a ball's centre to the core of a whole geometry, and the radius about that core.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn from_center(
    center: Vec3,
    body: &Placed<'_>,
    tolerance: f64,
) -> Option<(Separation, f64)> {
    match body.kind {
        Kind::Convex(primitive) => dispatch!(primitive, shape => {
            let convex = body.convex_of(primitive, shape.concrete());
            let cores = match convex.core {
                Core::Local(_) => from_local(center, &body.frame, body.similarity, shape.concrete()),
                _ => from_point(center, &convex, tolerance),
            };
            Some((cores?, convex.radius))
        }),
        Kind::HalfSpace(half) => {
            let normal = half.placed_normal(&body.frame);
            Some((over_plane(center, normal, body.frame.translation), body.margin))
        }
        Kind::Composite(_) => None,
    }
}

/// Only a rotation maps nearest points to nearest points, so an uneven scale is left to the shape.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn from_local(
    point: Vec3,
    frame: &Affine,
    similarity: f64,
    shape: &impl BuiltIn,
) -> Option<Separation> {
    let linear = &frame.linear;
    let (scale, shrink) = match similarity {
        0.0 if linear.is_orthogonal() => {
            let scale = linear.column_lengths();
            (scale, scale.map(f64::recip))
        }
        0.0 => return None,
        scale => (Vec3::splat(scale), Vec3::splat(scale.recip())),
    };
    // The transpose would do for the inverse, but its error grows with the shape, not the gap.
    let inverse_transpose = linear.inverse_transpose();
    let local = inverse_transpose.project(point - frame.translation);
    let found = shape.project_point(local.times(scale), scale)?;
    let normal = inverse_transpose * found.normal.times(scale);
    // One Newton step takes the length from within a millionth of 1 to within rounding.
    let normal = normal * (1.5 - 0.5 * normal.length_squared());
    Some(exact(point, frame.apply(found.point.times(shrink)), normal, found.distance))
}

#[inline(always)]
pub(super) fn over_plane(point: Vec3, normal: Vec3, anchor: Vec3) -> Separation {
    let height = (point - anchor).dot(normal);
    exact(point, point - normal * height, normal, height)
}

#[inline]
pub(crate) fn over_half_space(convex: &Convex<'_>, normal: Vec3, anchor: Vec3) -> Separation {
    let lowest = match convex.core {
        Core::HalfSpace(own) if (own + normal).length() > OPPOSED => {
            let common =
                common_to_half_spaces(own, convex.frame.translation - anchor, normal) + anchor;
            return exact(common, common, normal, f64::NEG_INFINITY);
        }
        Core::HalfSpace(_) => convex.frame.translation,
        _ => convex.support(-normal),
    };
    over_plane(lowest, normal, anchor)
}

/// A point below both the plane through `offset` and the plane through the origin.
fn common_to_half_spaces(own: Vec3, offset: Vec3, normal: Vec3) -> Vec3 {
    let downhill = -(own + normal);
    offset + downhill * (max(offset.dot(normal), 0.0) / (0.5 * downhill.length_squared()))
}
