//! The depth of two boxes, which may be sheared, by their fifteen separating axes.
//!
//! Their difference is a centre plus any mix, from -1 to 1, of their six half-edges. Each of its
//! faces is spanned by two of those.

use core::hint::select_unpredictable;

use super::{Request, SeparatingAxis, Separation};
use crate::math::{Affine, Each, Vec3, sqrt};

/// Edges whose sine is below this span no face. Leaving it out, or rounding the normal of one that
/// is barely kept, moves the surface by about this share of the pair's extent.
const PARALLEL: f64 = 1e-8;

/// The first box's own faces come first, and so win a tie. Each pair is followed by the four others.
const FACES: [[usize; 6]; 15] = {
    let (mut faces, mut count, mut index) = ([[0; 6]; 15], 0, 0);
    while index < 36 {
        let (first, second) = (index % 6, index / 6);
        if first < second {
            (faces[count][0], faces[count][1]) = (first, second);
            let (mut place, mut other) = (2, 0);
            while other < 6 {
                if other != first && other != second {
                    faces[count][place] = other;
                    place += 1;
                }
                other += 1;
            }
            count += 1;
        }
        index += 1;
    }
    faces
};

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
    // The squared depth, with its sign.
    let (mut least, mut best) = (f64::INFINITY, 0);
    for (face, &[across, along, ref others @ ..]) in FACES.iter().enumerate() {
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
    let (separation, error) = (middle.dot(normal), 4.0 * PARALLEL * sqrt(squares.iter().sum()));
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

#[inline(always)]
fn holds(frame: &Affine, point: Vec3) -> bool {
    let ([x, y, z], offset) = (frame.linear.columns(), point - frame.translation);
    let heights = [y.cross(z), z.cross(x), x.cross(y)].each(|normal| normal.dot(offset));
    Vec3::from(heights).abs().largest() < frame.linear.determinant().abs()
}
