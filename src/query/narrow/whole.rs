//! The closed forms for whole objects, which read no more of a placement than they need.

use wide::f32x4;

use super::closed_form::{from_local, from_segments, from_skeleton, over_plane};
use crate::math::lanes::widened;
use crate::math::{Mat3, Vec3};
use crate::shape::{BuiltIn, Capsule, Core, HalfSpace, Instance, Shape, Skeleton, dispatch};
use crate::solver::{Request, Separation};

/// The separation of two cores, and their radii.
pub(crate) type ClosedForm = (Separation, [f64; 2]);

/// About `point`, from it to the core of `body`, whose concrete shape is given; and the radius about
/// that core. For a surface that is further than `cutoff`, it may only prove that.
#[inline(always)]
pub(crate) fn point_and_shape(
    point: f32x4,
    body: &Instance,
    shape: &impl BuiltIn,
    tolerance: f64,
    cutoff: f64,
) -> Option<(Separation, f64)> {
    let placement = &body.placement;
    let (frame, margin) = (placement.frame(widened(point)), f64::from(body.margin));
    Some(match shape.skeleton(&frame, placement.similarity > 0.0) {
        Some((skeleton, radius)) => (
            from_skeleton(Vec3::ZERO, &skeleton, tolerance)?,
            margin + f64::from(radius) * f64::from(placement.similarity),
        ),
        None => {
            let scale = body.orthogonal_scale()?;
            let inverse = || placement.inverse_transpose().unwrap_or(Mat3::IDENTITY);
            (from_local(Vec3::ZERO, &frame, inverse, scale, shape, cutoff + margin)?, margin)
        }
    })
}

#[inline(always)]
pub(crate) fn ball_and_shape(
    [ball, body]: [&Instance; 2],
    shape: &impl BuiltIn,
    origin: Vec3,
    request: &Request,
) -> Option<ClosedForm> {
    let (center, radius) = (ball.placement.position, ball.placed(origin).ball_radius()?);
    let (cores, other) =
        point_and_shape(center, body, shape, request.tolerance, request.cutoff + radius)?;
    Some((cores.shifted(ball.position() - origin), [radius, other]))
}

#[inline(always)]
pub(crate) fn ball_over_plane(
    [ball, floor]: [&Instance; 2],
    half: &HalfSpace,
    origin: Vec3,
) -> Option<ClosedForm> {
    let (normal, radius) = (half.normal_at(&floor.placement), ball.placed(origin).ball_radius()?);
    let cores = over_plane(ball.position() - origin, normal, floor.position() - origin);
    Some((cores, [radius, floor.margin.into()]))
}

/// None unless the first is convex and bounded, and the second a half-space.
#[inline(always)]
pub(crate) fn shape_over_plane([body, floor]: [&Instance; 2], origin: Vec3) -> Option<ClosedForm> {
    let normal = floor.geometry.0.half_space()?.normal_at(&floor.placement);
    let (own, primitive) = (body.placed(origin), body.geometry.0.primitive()?);
    let (lowest, radius) = dispatch!(primitive, shape => {
        let convex = own.convex_of(primitive, shape.concrete());
        let lowest = match convex.core {
            Core::Local(_) => own.frame.apply(shape.support_f64(own.frame.linear.project(-normal))),
            _ => convex.support_inline(-normal),
        };
        (lowest, convex.radius)
    });
    Some((over_plane(lowest, normal, floor.position() - origin), [radius, floor.margin.into()]))
}

#[inline(always)]
pub(crate) fn between_capsules(
    [first, second]: [&Instance; 2],
    [a, b]: [&Capsule; 2],
    origin: Vec3,
    tolerance: f64,
) -> Option<ClosedForm> {
    let axis = core::convert::identity(
        #[inline(always)]
        |body: &Instance, capsule: &Capsule| {
            let placed = body.placed(origin);
            match capsule.skeleton(&placed.frame, placed.similarity > 0.0)? {
                (Skeleton::Segment(ends), radius) => {
                    Some((ends, placed.margin + f64::from(radius) * placed.similarity))
                }
                _ => None,
            }
        },
    );
    let (own, other) = (axis(first, a)?, axis(second, b)?);
    Some((from_segments(own.0, other.0, tolerance)?, [own.1, other.1]))
}
