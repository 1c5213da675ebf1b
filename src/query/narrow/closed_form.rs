//! The separations that need no search: a point or a half-space against a piece, and two segments.

use crate::math::{Each, Vec3, max};
use crate::shape::{BuiltIn, Convex, Core, dispatch};
use crate::solver::{Separation, between_segments, on_segment, on_triangle};

/// Half-spaces whose normals are opposite to within this angle are opposed.
const OPPOSED: f64 = 1e-6;
/// Cores within this many tolerances of each other are too close for their nearest points to
/// give a normal.
pub(crate) const TOO_CLOSE: f64 = 64.0;

/// The separation of the cores alone.
#[inline(always)]
pub(super) fn of_cores(
    first: &Convex<'_>,
    second: &Convex<'_>,
    tolerance: f64,
) -> Option<Separation> {
    match (&first.core, &second.core) {
        (_, Core::HalfSpace(normal)) => {
            Some(over_half_space(first, *normal, second.frame.translation))
        }
        (Core::HalfSpace(normal), _) => {
            Some(over_half_space(second, *normal, first.frame.translation).swapped())
        }
        (Core::Point(point), _) => from_point(*point, second, tolerance),
        (_, Core::Point(point)) => from_point(*point, first, tolerance).map(Separation::swapped),
        (Core::Segment(a), Core::Segment(b)) => from_segments(*a, *b, tolerance),
        _ => None,
    }
}

#[inline(always)]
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

#[inline(always)]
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

#[inline(always)]
pub(crate) fn from_point(point: Vec3, other: &Convex<'_>, tolerance: f64) -> Option<Separation> {
    match &other.core {
        Core::Point(center) => from_points(point, *center, tolerance),
        Core::Segment([a, b]) => {
            from_points(point, a.lerp(*b, on_segment(*a - point, *b - point)), tolerance)
        }
        Core::Triangle(corners) => from_offset(
            point,
            -on_triangle(corners.each(|corner| corner - point), [0; 3]).point,
            tolerance,
        ),
        Core::Local(primitive) => {
            dispatch!(primitive, shape => from_local(point, other, shape.concrete()))
        }
        Core::Cloud(_) | Core::HalfSpace(_) => None,
    }
}

/// Only a similarity maps nearest points to nearest points.
#[inline(always)]
pub(super) fn from_local(
    point: Vec3,
    other: &Convex<'_>,
    shape: &impl BuiltIn,
) -> Option<Separation> {
    if other.similarity == 0.0 {
        return None;
    }
    // The transpose would do for the inverse, but its error grows with the shape, not the gap.
    let inverse_transpose = other.frame.linear.inverse_transpose();
    let found = shape.project_point(inverse_transpose.project(point - other.frame.translation))?;
    let normal = inverse_transpose * found.normal * other.similarity;
    // One Newton step takes the length from within a millionth of 1 to within rounding.
    let normal = normal * (1.5 - 0.5 * normal.length_squared());
    Some(exact(point, other.frame.apply(found.point), normal, found.distance * other.similarity))
}

fn over_half_space(convex: &Convex<'_>, normal: Vec3, anchor: Vec3) -> Separation {
    let lowest = match convex.core {
        Core::HalfSpace(own) if (own + normal).length() > OPPOSED => {
            let common =
                common_to_half_spaces(own, convex.frame.translation - anchor, normal) + anchor;
            return exact(common, common, normal, f64::NEG_INFINITY);
        }
        Core::HalfSpace(_) => convex.frame.translation,
        _ => convex.support(-normal),
    };
    let height = (lowest - anchor).dot(normal);
    exact(lowest, lowest - normal * height, normal, height)
}

/// A point below both the plane through `offset` and the plane through the origin.
fn common_to_half_spaces(own: Vec3, offset: Vec3, normal: Vec3) -> Vec3 {
    let downhill = -(own + normal);
    offset + downhill * (max(offset.dot(normal), 0.0) / (0.5 * downhill.length_squared()))
}
