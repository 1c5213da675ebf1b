//! The nearest points of segments, triangles and tetrahedra.

use crate::math::tolerance::FLAT_TRIANGLE;
use crate::math::{Each, Vec3, clamp};

/// A tetrahedron whose squared thickness is below this, relative to its edges, has no sure inside.
const FLAT_TETRAHEDRON: f64 = 1e-28;
/// Below this squared area, relative to its edges, a triangle's cross product leans too much.
const SLIVER: f64 = 1e-7;
/// Above this squared sine, dot products alone give a triangle's weights to the solvers' resolution.
const WELL_SHAPED: f64 = 3e-4;

/// Below this squared volume, relative to its edges, determinants give poor weights.
const NEEDLE: f64 = 1e-12;

/// The point of a simplex that is nearest the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub(crate) point: Vec3,
    /// The marks of the corners whose span holds it.
    pub(crate) corners: u32,
}

impl Nearest {
    #[inline]
    fn keep_nearer(best: &mut Option<Self>, other: Self) {
        if best.is_none_or(|best| other.point.length_squared() < best.point.length_squared()) {
            *best = Some(other);
        }
    }
}

/// How far from `start` to `end` the point nearest the origin lies, from 0 to 1.
#[inline(always)]
pub(crate) fn on_segment(start: Vec3, end: Vec3) -> f64 {
    let edge = end - start;
    // A collapsed segment gives NaN, which this clamp turns into 0.
    clamp(-start.dot(edge) / edge.length_squared(), 0.0, 1.0)
}

#[inline]
pub(super) fn on_edge([a, b]: [Vec3; 2], marks: [u32; 2]) -> Nearest {
    let edge = b - a;
    if b.dot(edge) <= 0.0 {
        return Nearest { point: b, corners: marks[1] };
    }
    if a.dot(edge) >= 0.0 {
        return Nearest { point: a, corners: marks[0] };
    }
    // Cross products keep the result square to the edge even when it is far shorter.
    let point = edge.cross(a.cross(edge)) / edge.length_squared();
    Nearest { point, corners: marks[0] | marks[1] }
}

/// The cross product of two edges. Rounding tilts a sliver's along its length, where the tilt
/// moves the plane most, so that part is taken out.
#[inline]
pub(super) fn area_normal(first: Vec3, second: Vec3) -> Vec3 {
    let normal = first.cross(second);
    if normal.length_squared() < SLIVER * first.length_squared() * second.length_squared() {
        return without(normal, first).0;
    }
    normal
}

/// `vector` less its part along `axis`, and how many times `axis` that part is.
#[cold]
fn without(vector: Vec3, axis: Vec3) -> (Vec3, f64) {
    let share = vector.dot(axis) / axis.length_squared();
    (vector - axis * share, share)
}

/// The normal, and the barycentric weights of the origin's projection times its squared length.
#[inline(always)]
fn project([a, b, c]: [Vec3; 3]) -> Option<(Vec3, [f64; 3])> {
    let (ab, ac) = (b - a, c - a);
    let normal = area_normal(ab, ac);
    let squared = normal.length_squared();
    let across = a.cross(normal);
    let (second, third) = (ac.dot(across), -ab.dot(across));
    let solid =
        squared > FLAT_TRIANGLE * ab.length_squared() * ac.length_squared() + f64::MIN_POSITIVE;
    if solid { Some((normal, [squared - second - third, second, third])) } else { None }
}

/// The barycentric weights of the origin's projection, unless the triangle is collapsed.
#[inline]
pub(crate) fn triangle_weights(corners: [Vec3; 3]) -> Option<[f64; 3]> {
    let (normal, weights) = project(corners)?;
    Some((Vec3::from(weights) / normal.length_squared()).to_array())
}

#[inline(always)]
pub(crate) fn on_triangle([a, b, c]: [Vec3; 3], marks: [u32; 3]) -> Nearest {
    let projection = project([a, b, c]);
    let (normal, weights) = projection.unwrap_or((Vec3::ZERO, [-1.0; 3]));
    let mut best = None;
    if weights[0] < 0.0 {
        best = Some(on_edge([b, c], [marks[1], marks[2]]));
    }
    if weights[1] < 0.0 {
        Nearest::keep_nearer(&mut best, on_edge([a, c], [marks[0], marks[2]]));
    }
    if weights[2] < 0.0 {
        Nearest::keep_nearer(&mut best, on_edge([a, b], [marks[0], marks[1]]));
    }
    best.unwrap_or_else(|| Nearest {
        point: normal * (normal.dot(a) / normal.length_squared()),
        corners: marks[0] | marks[1] | marks[2],
    })
}

/// The point of [`on_triangle`], with fewer branches.
#[inline]
pub(crate) fn toward_triangle(corners @ [a, b, c]: [Vec3; 3]) -> Vec3 {
    let (ab, ac) = (b - a, c - a);
    let (squares, product) = ([ab.length_squared(), ac.length_squared()], ab.dot(ac));
    let (pulls, area) = ([-a.dot(ab), -a.dot(ac)], squares[0] * squares[1] - product * product);
    if area <= WELL_SHAPED * squares[0] * squares[1] + f64::MIN_POSITIVE {
        return toward_sliver(corners);
    }
    let (second, third) =
        (pulls[0] * squares[1] - pulls[1] * product, pulls[1] * squares[0] - pulls[0] * product);
    let [x, y, z] = [area - second - third, second, third].each(|weight| weight < 0.0);
    if !(x | y | z) {
        let normal = ab.cross(ac);
        return normal * (normal.dot(a) / normal.length_squared());
    }
    // The origin is beyond the edge that is opposite a negative weight. Beyond two, it goes by
    // where it stands at the corner that they share.
    let toward_b = pulls[1] - pulls[0] + product < squares[1];
    let (toward_c, toward_a) = (pulls[1] > 0.0, pulls[0] < squares[0]);
    let is_second = y & !(x & toward_b) & (!z | toward_c);
    let is_third = z & !(y & toward_c) & (!x | toward_a);
    let edge = (usize::from(is_second) + 2 * usize::from(is_third)) % 3;
    let (start, end) = (corners[[1, 2, 0][edge]], corners[[2, 0, 1][edge]]);
    start.lerp(end, on_segment(start, end))
}

#[inline(never)]
fn toward_sliver(corners: [Vec3; 3]) -> Vec3 {
    on_triangle(corners, [0; 3]).point
}

/// The barycentric weights of the origin times a positive number, unless the tetrahedron is flat.
#[inline(always)]
pub(super) fn tetrahedron_weights([a, b, c, d]: [Vec3; 4]) -> Option<[f64; 4]> {
    let (da, db, dc) = (a - d, b - d, c - d);
    let normals = [db.cross(dc), dc.cross(da), da.cross(db)];
    let volume = da.dot(normals[0]);
    let edges = da.length_squared() * db.length_squared() * dc.length_squared();
    if volume * volume <= NEEDLE * edges + f64::MIN_POSITIVE {
        return needle_weights([da, db, dc], -d);
    }
    let inward = d * -1f64.copysign(volume);
    let [first, second, third] = normals.each(|normal| normal.dot(inward));
    Some([first, second, third, volume.abs() - first - second - third])
}

/// By Gram-Schmidt, whose weights give back `target` to rounding however thin the edges' span is.
#[cold]
fn needle_weights([a, b, c]: [Vec3; 3], target: Vec3) -> Option<[f64; 4]> {
    let [(across, b_on_a), (rest, c_on_a), (target, on_a)] = [b, c, target].each(|v| without(v, a));
    let [(up, c_on_b), (target, on_b)] = [rest, target].each(|v| without(v, across));
    let third = without(target, up).1;
    let second = on_b - c_on_b * third;
    let first = on_a - b_on_a * second - c_on_a * third;
    // A repeated corner gives NaN, which is not thick.
    let is_thick = |part: Vec3, edge: Vec3| {
        part.length_squared() > FLAT_TETRAHEDRON * edge.length_squared() + f64::MIN_POSITIVE
    };
    let weights = [first, second, third, 1.0 - first - second - third];
    (is_thick(across, b) && is_thick(up, c)).then_some(weights)
}

#[inline]
pub(super) fn on_tetrahedron(corners: [Vec3; 4]) -> Nearest {
    const OPPOSITE: [[usize; 3]; 4] = [[3, 1, 2], [3, 0, 2], [3, 0, 1], [0, 1, 2]];
    let weights = tetrahedron_weights(corners).unwrap_or([-1.0; 4]);
    let outside = (0..4).fold(0, |mask, face| mask | u32::from(weights[face] < 0.0) << face);
    let mut best = None;
    for face in crate::math::bits(outside) {
        let [i, j, k] = OPPOSITE[face & 3];
        let nearest = on_triangle([corners[i], corners[j], corners[k]], [1 << i, 1 << j, 1 << k]);
        Nearest::keep_nearer(&mut best, nearest);
        // The foot of a perpendicular on a face that looks at the origin cannot be beaten.
        if nearest.corners.count_ones() == 3 && outside != 0b1111 {
            break;
        }
    }
    best.unwrap_or(Nearest { point: Vec3::ZERO, corners: 0b1111 })
}

/// The nearest points of two segments.
#[inline(always)]
pub(crate) fn between_segments([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> (Vec3, Vec3) {
    let (along_first, along_second) = (b - a, d - c);
    let normal = along_first.cross(along_second);
    // For parallel segments any start will do, and the clamp turns their NaN into 0.
    let start = clamp((c - a).cross(along_second).dot(normal) / normal.length_squared(), 0.0, 1.0);
    let guess = a + along_first * start;
    let second = c + along_second * on_segment(c - guess, d - guess);
    (a + along_first * on_segment(a - second, b - second), second)
}
