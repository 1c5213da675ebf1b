//! Two ways for a box that need no search: any piece over one of its faces, and a triangle by SAT.

use crate::math::{Affine, Each, Vec3, min, sqrt};
use crate::shape::{Convex, Core, Cuboid};
use crate::solver::{Request, SeparatingAxis, Separation};

/// Edges whose sine is below this span no axis.
const PARALLEL: f64 = 1e-7;

/// The separation of the cores, or an axis along which they are clear of `cutoff`.
type CoreAnswer = Result<Separation, SeparatingAxis>;

/// For a pair with a box; of two, the larger is taken. None if neither way applies.
#[inline(never)]
pub(super) fn of_cores([first, second]: [&Convex<'_>; 2], request: &Request) -> Option<CoreAnswer> {
    let size = |convex: &Convex<'_>, cuboid: &Cuboid| {
        (convex.frame.linear.abs() * cuboid.half()).length_squared()
    };
    let (swapped, cuboid) = match (first.cuboid(), second.cuboid()) {
        (Some(own), Some(other)) if size(first, own) > size(second, other) => (true, own),
        (_, Some(other)) => (false, other),
        (own, None) => (true, own?),
    };
    let (piece, block) = if swapped { (second, first) } else { (first, second) };
    let cutoff = request.cutoff + first.radius + second.radius;
    let found = match piece.core {
        Core::Triangle(corners) if request.depth => {
            triangle_sat(corners, &cuboid.unit_frame(block.frame), cutoff)?
        }
        _ => over_face(piece, block.frame, cuboid.half(), cutoff)?,
    };
    Some(match found {
        _ if !swapped => found,
        Ok(found) => Ok(found.swapped()),
        Err(clear) => Err(SeparatingAxis { axis: -clear.axis, ..clear }),
    })
}

/// Takes the face that the piece's middle is furthest above, and the piece's lowest point under it.
/// If that is outside and over the face, the two are as far apart as it is high. If it is `d` inside
/// and no nearer to any other face, the box holds a ball of radius `d` about it, so no way out is shorter.
fn over_face(piece: &Convex<'_>, frame: &Affine, half: Vec3, cutoff: f64) -> Option<CoreAnswer> {
    let gradients = frame.linear.checked_inverse_transpose()?;
    let spacing = gradients.column_lengths().map(f64::recip);
    let local = |point: Vec3| gradients.project(point - frame.translation);
    let center = local(piece.center());
    let axis = (center.abs() - half).times(spacing).largest_axis();
    let side = Vec3::AXES[axis].facing(center);
    let normal = gradients * side.times(spacing);
    let lowest = piece.support(-normal);
    let at = local(lowest);
    let height = (at.dot(side) - half.to_array()[axis]) * spacing.to_array()[axis];
    if height > cutoff {
        return Some(Err(SeparatingAxis { axis: normal, lower: height }));
    }
    // The face's own axis is left out of both tests by adding to its room.
    let rooms = |at: Vec3| (half - at.abs()).times(spacing) + side.abs() * f64::MAX;
    let foot = lowest - normal * height;
    let is_sure = if height >= 0.0 {
        rooms(local(foot)).smallest() >= 0.0
    } else {
        rooms(at).smallest() >= -height && at.dot(side) >= 0.0
    };
    let shared = (height < 0.0).then_some(lowest);
    is_sure.then_some(Ok(Separation {
        first: lowest,
        second: foot,
        normal,
        lower: height,
        upper: height,
        shared,
    }))
}

/// The separating axis test (SAT) on thirteen axes. `frame` takes the cube from -1 to 1 to the box.
/// None if the two are apart by less than `cutoff`, or if the deepest points are not plain to see.
fn triangle_sat(corners: [Vec3; 3], frame: &Affine, cutoff: f64) -> Option<CoreAnswer> {
    let (halves, corners) =
        (frame.linear.columns(), corners.each(|corner| corner - frame.translation));
    let edges = [0, 1, 2].each(|start| corners[(start + 1) % 3] - corners[start]);
    // Each axis is spanned by two of these. The best has the greatest signed, squared separation.
    let spans = [halves[0], halves[1], halves[2], edges[0], edges[1], edges[2]];
    let squares = spans.each(Vec3::length_squared);
    const AXES: [[usize; 2]; 13] = [
        [3, 4],
        [0, 1],
        [1, 2],
        [2, 0],
        [0, 3],
        [0, 4],
        [0, 5],
        [1, 3],
        [1, 4],
        [1, 5],
        [2, 3],
        [2, 4],
        [2, 5],
    ];
    let (mut best, mut most) = ((Vec3::ZERO, [0; 2]), f64::NEG_INFINITY);
    for pair @ [across, along] in AXES {
        let axis = spans[across].cross(spans[along]);
        let (heights, squared) =
            (Vec3::from(corners.each(|corner| corner.dot(axis))), axis.length_squared());
        let reach = frame.linear.project(axis).abs().dot(Vec3::splat(1.0));
        let (above, below) = (heights.smallest(), -heights.largest());
        let (gap, axis) =
            if above >= below { (above - reach, axis) } else { (below - reach, -axis) };
        if squared > PARALLEL * PARALLEL * squares[across] * squares[along] + 1e-200
            && gap * gap.abs() > most * squared
        {
            // A later axis must win by more than rounding, so that faces come before edges.
            let value = gap * gap.abs() / squared;
            (best, most) = ((axis, pair), value + 1e-9 * value.abs());
        }
    }
    let (normal, [across, along]) = (best.0.unit()?, best.1);
    let heights = Vec3::from(corners.each(|corner| -corner.dot(normal)));
    let signs = frame.linear.project(normal).map(|along| 1f64.copysign(along));
    let mut shares = signs.to_array();
    let lowest = if across < 3 && along >= 3 { along - 3 } else { heights.largest_axis() };
    let height = -heights.largest() - (frame.linear * signs).dot(normal);
    if height > cutoff {
        return Some(Err(SeparatingAxis { axis: normal, lower: height }));
    }
    // Solves `corner + s * edge - height * normal = box point` in the plane of the two spans.
    let start = if across == 3 { 0 } else { lowest };
    [across, along].into_iter().filter(|&span| span < 3).for_each(|span| shares[span] = 0.0);
    let offset = frame.linear * Vec3::from(shares) - corners[start];
    let area = spans[across].cross(spans[along]).dot(normal);
    let (s, t) = (
        offset.cross(spans[along]).dot(normal) / area,
        spans[across].cross(offset).dot(normal) / area,
    );
    let (own, is_within) = match (across, along) {
        (3, _) => (corners[0] + edges[0] * s + edges[1] * t, 0.0 <= t && t <= s && s <= 1.0),
        (_, 3..) => (corners[start] + spans[along] * t, s.abs() <= 1.0 && (0.0..=1.0).contains(&t)),
        _ => (corners[start], s.abs() <= 1.0 && t.abs() <= 1.0),
    };
    // The edge that spans the axis may be the triangle's far one. A skipped axis matters only to an
    // overlap that is about as slight as its sine.
    let error = 4.0
        * PARALLEL
        * sqrt(min(squares[0] + squares[1] + squares[2], squares[3] + squares[4] + squares[5]));
    let is_deepest = own.dot(normal) + heights.largest() <= 1e-3 * error;
    let inside = frame.linear.checked_inverse_transpose()?.project(own).abs().largest() <= 1.0;
    let first = own + frame.translation;
    let found = Separation {
        first,
        second: first - normal * height,
        normal,
        lower: height,
        upper: height,
        shared: Some(first),
    };
    (is_within && is_deepest && inside && -height > 1e3 * error).then_some(Ok(found))
}
