//! The normal of one pair among many pieces, where a face of one of them decides it.

use crate::math::{Each, Vec3};
use crate::query::narrow::along;
use crate::shape::{Convex, Core};
use crate::solver::Separation;

use super::points::Scale;

/// A normal within this angle of a face's own is taken for it.
pub(super) const ALONG_FACE: f64 = 2e-3;
/// So is one within this angle that parts the pieces no sooner. Past it the two are different ways
/// out that happen to tie, and the solver's points would not fit the face's normal.
const NEAR_FACE: f64 = 0.06;
/// The way that the normal points out of one side.
#[inline]
pub(super) fn outward(side: usize, normal: Vec3) -> Vec3 {
    if side == 0 { -normal } else { normal }
}

/// What a triangle's own plane says about a convex piece.
pub(super) enum OverFace {
    Apart,
    /// This is their shortest way out, with the piece first.
    Exactly(Separation),
    /// The piece's lowest point is over the triangle, but near its edge.
    Nearly,
    Beside,
}

/// `center` is a point inside `body`.
///
/// Let the lowest point be `d` below the triangle and at least `d` inside each edge. A way out that
/// leans by `a` from the normal is then at least `d cos a + d sin a` long, so none is shorter.
#[inline]
pub(super) fn over_face(
    face: &Convex<'_>,
    body: &Convex<'_>,
    center: Vec3,
    cutoff: f64,
) -> OverFace {
    let (Core::Triangle(corners @ [a, b, c]), Some(front)) = (face.core, face.plane_normal())
    else {
        return OverFace::Beside;
    };
    let up = front.facing(center - a);
    let lowest = if let Core::Point(point) = body.core { point } else { body.support(-up) };
    let (depth, above) = ((a - lowest).dot(up), (center - a).dot(up));
    if -depth - face.radius - body.radius > cutoff {
        return OverFace::Apart;
    }
    let inward = [b - a, c - b, a - c].each(|edge| front.cross(edge));
    let is_inside = |point: Vec3, room: f64| {
        (0..3).all(|edge| {
            let inside = inward[edge].dot(point - corners[edge]);
            inside >= 0.0 && inside * inside >= room * room * inward[edge].length_squared()
        })
    };
    if !is_inside(lowest, 0.0) {
        return OverFace::Beside;
    }
    // The body must pass through the triangle, and not reach under it from the side.
    let pierces = || {
        above >= depth
            && is_inside(lowest, depth)
            && is_inside(lowest.lerp(center, depth / (depth + above)), 0.0)
    };
    if depth > 0.0 && !pierces() {
        return OverFace::Nearly;
    }
    OverFace::Exactly(along_face(up, lowest, depth, face.radius + body.radius))
}

/// The separation of a body, which is first, along the normal `up` of a face. Its core's `lowest`
/// point is `depth` below the face's core.
pub(super) fn along_face(up: Vec3, lowest: Vec3, depth: f64, radius: f64) -> Separation {
    let (second, value) = (lowest + up * depth, -depth - radius);
    Separation { first: lowest, second, normal: up, lower: value, upper: value, shared: None }
}

/// Against a curved shape the solver stops short of a face's exact normal, which would split a flat
/// floor into patches. Gives `separation` the normal of a face of one side, if it all but has it.
pub(super) fn snap_to_face(
    pieces: [&Convex<'_>; 2],
    side: usize,
    separation: &mut Separation,
    scale: &Scale,
) -> bool {
    let Some(face) = pieces[side].face_normal(outward(side, separation.normal), &scale.focus)
    else {
        return false;
    };
    let (face, squared_sine) =
        (outward(side, face), face.cross(separation.normal).length_squared());
    let is_as_good = squared_sine <= ALONG_FACE * ALONG_FACE
        || squared_sine <= NEAR_FACE * NEAR_FACE
            && along(pieces[0], pieces[1], face) >= separation.lower - scale.tolerance;
    if is_as_good {
        separation.normal = face;
    }
    is_as_good
}
