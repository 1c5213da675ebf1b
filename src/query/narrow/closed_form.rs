//! The separations that need no search: a point or a half-space against a piece, and two segments.

use crate::math::tolerance::ORTHOGONAL;
use crate::math::{Affine, Each, Mat3, Vec3, max};
use crate::shape::{BuiltIn, Convex, Core, Skeleton, dispatch};
use crate::solver::{Request, Separation, between_segments, on_segment, toward_triangle};

/// Half-spaces whose normals are opposite to within this angle are opposed.
const OPPOSED: f64 = 1e-6;
/// Cores within this many tolerances of each other are too close for their nearest points to
/// give a normal.
pub(crate) const TOO_CLOSE: f64 = 64.0;

/// The separation of the cores alone. Past the cutoff, it may be less than the true one.
#[inline]
pub(super) fn of_cores(
    first: &Convex<'_>,
    second: &Convex<'_>,
    request: &Request,
) -> Option<Separation> {
    let is_simple = |convex: &Convex<'_>| {
        matches!(convex.core, Core::Point(_) | Core::Segment(_) | Core::HalfSpace(_))
    };
    // The call costs as much as a support, even where it finds nothing.
    if is_simple(first) || is_simple(second) {
        of_simple_cores(first, second, request)
    } else {
        None
    }
}

#[inline(never)]
fn of_simple_cores(
    first: &Convex<'_>,
    second: &Convex<'_>,
    request: &Request,
) -> Option<Separation> {
    let (tolerance, cutoff) = (request.tolerance, request.cutoff + first.radius + second.radius);
    match (&first.core, &second.core) {
        (_, Core::HalfSpace(normal)) => {
            Some(over_half_space(first, *normal, second.frame.translation))
        }
        (Core::HalfSpace(normal), _) => {
            Some(over_half_space(second, *normal, first.frame.translation).swapped())
        }
        (Core::Point(point), _) | (_, Core::Point(point)) => {
            let is_first = matches!(first.core, Core::Point(_));
            let found =
                from_point(*point, if is_first { second } else { first }, tolerance, cutoff)?;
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

#[inline]
pub(super) fn from_segments(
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
pub(super) fn from_skeleton(point: Vec3, other: &Skeleton, tolerance: f64) -> Option<Separation> {
    match other {
        Skeleton::Point(center) => from_points(point, *center, tolerance),
        Skeleton::Segment([a, b]) => {
            from_points(point, a.lerp(*b, on_segment(*a - point, *b - point)), tolerance)
        }
        Skeleton::Triangle(corners) => {
            from_offset(point, -toward_triangle(corners.each(|corner| corner - point)), tolerance)
        }
    }
}

/// Past `cutoff`, it may be less than the true one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn from_point(
    point: Vec3,
    other: &Convex<'_>,
    tolerance: f64,
    cutoff: f64,
) -> Option<Separation> {
    match other.core {
        Core::Point(center) => from_skeleton(point, &Skeleton::Point(center), tolerance),
        Core::Segment(ends) => from_skeleton(point, &Skeleton::Segment(ends), tolerance),
        Core::Triangle(corners) => from_skeleton(point, &Skeleton::Triangle(corners), tolerance),
        Core::Local(primitive) => {
            let (frame, linear) = (other.frame, &other.frame.linear);
            let scale = match other.similarity {
                0.0 => linear.is_orthogonal().then(|| linear.column_lengths())?,
                scale => Vec3::splat(scale),
            };
            let inverse = || frame.linear.inverse_transpose();
            dispatch!(primitive, shape => from_local(point, frame, inverse, scale, shape.concrete(), cutoff))
        }
        Core::Cloud(_) | Core::HalfSpace(_) => None,
    }
}

/// For a `frame` that is a rotation after the positive `scale`. Only a rotation maps nearest points
/// to nearest points, so the scale is left to the shape.
#[inline(always)]
pub(super) fn from_local(
    point: Vec3,
    frame: &Affine,
    inverse_transpose: impl FnOnce() -> Mat3,
    scale: Vec3,
    shape: &impl BuiltIn,
    cutoff: f64,
) -> Option<Separation> {
    shape.may_project(scale).then_some(())?;
    // Rounding must not make a round shape oval.
    let is_round = (scale.x - scale.z).abs() <= ORTHOGONAL * scale.x;
    let scale = if is_round { Vec3 { z: scale.x, ..scale } } else { scale };
    // The transpose would do for the inverse, but its error grows with the shape, not the gap.
    let (inverse_transpose, shrink) = (inverse_transpose(), scale.map(f64::recip));
    let local = inverse_transpose.project(point - frame.translation);
    let found = shape.project_point(local.times(scale), scale, cutoff)?;
    let normal = inverse_transpose * found.normal.times(scale);
    // One Newton step takes the length from within a millionth of 1 to within rounding.
    let normal = normal * (1.5 - 0.5 * normal.length_squared());
    let surface = frame.apply(found.point.times(shrink));
    Some(exact(point, surface, normal, found.distance))
}

#[inline(always)]
pub(crate) fn over_plane(point: Vec3, normal: Vec3, anchor: Vec3) -> Separation {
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
