//! The depth of two boxes, which may be sheared, by their fifteen separating axes.
//!
//! Their difference is a centre plus any mix, from -1 to 1, of their six half-edges. Each of its
//! faces is spanned by two of those.

use core::hint::select_unpredictable;

use wide::f32x4;

use super::{Request, SeparatingAxis, Separation};
use crate::math::lanes::{MinMax, by_axis, dots, spread, sum, turned, wide};
use crate::math::{Affine, Each, Vec3, bits, sqrt};

/// Edges whose sine is below this span no face. Leaving it out, or rounding the normal of one that
/// is barely kept, moves the surface by about this share of the pair's extent.
const PARALLEL: f64 = 1e-8;

/// Five groups of three: the faces of the first box, which so win a tie, those of the second, and the
/// first's edges with each of the second's. Each pair is followed by the four others.
const FACES: [[usize; 6]; 15] = {
    let (mut faces, mut face) = ([[0; 6]; 15], 0);
    while face < 15 {
        let (group, [a, b, c]) = (face / 3, [face % 3, (face + 1) % 3, (face + 2) % 3]);
        faces[face] = match group {
            0 => [a, b, c, 3, 4, 5],
            1 => [3 + a, 3 + b, 3 + c, 0, 1, 2],
            _ => [a, 3 + (group + 1) % 3, b, c, 3 + (group + 2) % 3, 3 + group % 3],
        };
        face += 1;
    }
    faces
};

/// A bit for each of [`FACES`] that `f32` cannot prove deeper than another. Mostly one is left.
/// `unit` is at least the length of any edge.
#[inline]
fn contenders(edges: &[Vec3; 6], center: Vec3, unit: f64) -> u32 {
    let shrink = unit.recip();
    let narrowed = |vector: Vec3| wide((vector * shrink).to_f32());
    let ([a, b, c, d, e, f], center) = (edges.each(narrowed), narrowed(center));
    let (own, other) = (by_axis([a, b, c, a]), by_axis([d, e, f, d]));
    // The roundings in a depth, for edges at right angles.
    let noise = f32x4::splat(16.0 * f32::EPSILON * (3.0 + sum(center.abs())));
    let center = spread(center);
    let bounds = core::convert::identity(
        #[inline(always)]
        |[across, along, others @ ..]: [&[f32x4; 3]; 6]| {
            let normal =
                [(1, 2), (2, 0), (0, 1)].each(|(i, j)| across[i] * along[j] - across[j] * along[i]);
            let [p, q, r, s] = others.each(|other| dots(other, &normal).abs());
            let room = (p + q) + (r + s) - dots(&center, &normal).abs();
            // The small terms make the bounds endless for edges that span nothing.
            let error =
                noise * (dots(across, across) * dots(along, along) + f32x4::splat(1e-20)).sqrt();
            let factor = f32x4::ONE / (dots(&normal, &normal) + f32x4::splat(1e-36)).sqrt();
            [(room - error) * factor, (room + error) * factor]
        },
    );
    let ([a, b, c], [d, e, f]) = ([a, b, c].each(spread), [d, e, f].each(spread));
    let (own_next, other_next) = (own.each(turned), other.each(turned));
    let (own_last, other_last) = (own_next.each(turned), other_next.each(turned));
    let groups = [
        bounds([&own, &own_next, &own_last, &d, &e, &f]),
        bounds([&other, &other_next, &other_last, &a, &b, &c]),
        bounds([&own, &d, &own_next, &own_last, &e, &f]),
        bounds([&own, &e, &own_next, &own_last, &f, &d]),
        bounds([&own, &f, &own_next, &own_last, &d, &e]),
    ];
    let uppers = groups.iter().fold(groups[0][1], |least, group| least.lane_min(group[1]));
    let least = uppers.lane_min(turned(uppers)).lane_min(turned(turned(uppers)));
    let ruled_out = |group: &[f32x4; 2]| group[0].simd_gt(least).to_bitmask() & 0b111;
    !groups.iter().rev().fold(0, |faces, group| faces << 3 | ruled_out(group)) & 0x7FFF
}

/// Each frame takes the cube from -1 to 1 to a box; the larger box goes first. None unless they are
/// clearly apart or their cores clearly overlap, and where the deepest points are not plain to see.
#[inline(never)]
pub(crate) fn deepest(
    [first, second]: &[Affine; 2],
    radius: f64,
    request: &Request,
) -> Option<Result<Separation, SeparatingAxis>> {
    let ([a, b, c], [d, e, f]) = (first.linear.columns(), second.linear.columns());
    let (edges, center) = ([a, b, c, d, e, f], first.translation - second.translation);
    let squares = edges.each(Vec3::length_squared);
    let extent = sqrt(squares.iter().sum());
    // The squared depth, with its sign.
    let (mut least, mut best) = (f64::INFINITY, 0);
    for face in bits(contenders(&edges, center, extent)) {
        let [across, along, ref others @ ..] = FACES[face];
        let normal = edges[across].cross(edges[along]);
        let [p, q, r, s] = others.each(|other| edges[other].dot(normal).abs());
        let (room, area) = ((p + q) + (r + s) - center.dot(normal).abs(), normal.length_squared());
        let depth = room * room.abs() / area;
        let spans = area > PARALLEL * PARALLEL * squares[across] * squares[along] + 1e-200;
        (least, best) = select_unpredictable(
            spans & (depth < least),
            (depth * (1.0 - 1e-9), face),
            (least, best),
        );
    }

    let [across, along, ref others @ ..] = FACES[best];
    let normal = edges[across].cross(edges[along]).unit()?.facing(center);
    let mut shares = [0.0; 6];
    let mut middle = center;
    for &other in others {
        shares[other] = -1f64.copysign(edges[other].dot(normal));
        middle += edges[other] * shares[other];
    }
    let (separation, error) = (middle.dot(normal), 4.0 * PARALLEL * extent);
    if separation - radius - error > request.cutoff {
        return Some(Err(SeparatingAxis { axis: normal, lower: separation - radius - error }));
    }
    if least == f64::INFINITY || 2.0 * error >= -separation * request.max_error {
        return None;
    }
    let area = edges[across].cross(edges[along]).dot(normal);
    shares[across] = edges[along].cross(middle).dot(normal) / area;
    shares[along] = middle.cross(edges[across]).dot(normal) / area;
    let own = first.apply(Vec3::new(shares[0], shares[1], shares[2]));
    let other = second.apply(-Vec3::new(shares[3], shares[4], shares[5]));
    if shares[across].abs() > 1.0 || shares[along].abs() > 1.0 {
        return None;
    }
    let shared = if holds(first, other) { other } else { holds(second, own).then_some(own)? };
    let lower = separation - radius;
    Some(Ok(Separation {
        first: own,
        second: other,
        normal,
        lower,
        upper: lower + error,
        shared: Some(shared),
    }))
}

#[inline]
fn holds(frame: &Affine, point: Vec3) -> bool {
    let heights = frame.linear.cofactors().project(point - frame.translation);
    heights.abs().largest() < frame.linear.determinant().abs()
}
