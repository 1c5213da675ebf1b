//! Where the z axis enters the difference, in `f32`.
//!
//! Three support points around the axis make a portal. The support beyond it takes the place of one
//! of them, until it all but lies on the surface. Unlike a step of GJK, that needs no nearest point.

use wide::f32x4;

use super::{SimdDifference, SimdVertex};
use crate::math::lanes::{by_axis, cross, root, sum, turned, wide, widened};
use crate::math::{Each, Vec3, min};

const MAX_STEPS: usize = 32;

/// A ray from the origin along z, for a difference that lies within about 1 of the origin.
pub(crate) struct SimdRay {
    pub(crate) length: f32,
    /// The most that rounding moves a support point, and at least the tolerance.
    pub(crate) noise: f32,
    /// How early a hit may be, relative to its distance or to `size`, whichever is less.
    pub(crate) max_error: f32,
    pub(crate) size: f32,
}

/// A triangle of the difference that the ray surely passes through.
pub(crate) struct Portal {
    /// It faces the ray's origin, and has any length.
    pub(crate) normal: Vec3,
    /// The ray has reached it by this distance.
    pub(crate) distance: f64,
    /// The point of the second core there.
    pub(crate) second: Vec3,
}

/// Twice the area that two points span with the axis; positive if they run counter-clockwise.
#[inline]
fn area(first: f32x4, second: f32x4) -> f32 {
    let [[a, b, ..], [x, y, ..]] = [first, second].each(f32x4::to_array);
    a * y - b * x
}

/// Square to the edge from `start` to `end` and to the axis, on its left.
#[inline]
fn left_of(start: f32x4, end: f32x4) -> f32x4 {
    let [x, y, ..] = (end - start).to_array();
    wide([-y, x, 0.0])
}

/// None if `f32` cannot settle it, and otherwise the portal unless the ray misses. `start` is a guess
/// at the normal, and is not zero.
#[inline]
pub(crate) fn cast(
    cores: &impl SimdDifference,
    start: f32x4,
    ray: &SimdRay,
) -> Option<Option<Portal>> {
    let (mut corners, mut count, mut way) = ([SimdVertex::default(); 3], 0, start);
    for _ in 0..MAX_STEPS {
        let vertex = cores.support(way);
        let (height, length, rise) =
            (sum(way * vertex.point), root(sum(way * way)), way.as_array()[2]);
        // NaN fails here too.
        (length > 1e-9).then_some(())?;
        if min(rise * ray.length, 0.0) - height > ray.noise * length {
            return Some(None);
        }
        let [a, b, c] = corners.each(|corner| corner.point);
        match count {
            0 => (corners[0], count, way) = (vertex, 1, vertex.point * wide([-1.0, -1.0, 0.0])),
            1 => {
                let is_left = area(a, vertex.point) >= 0.0;
                (corners[usize::from(!is_left)], corners[usize::from(is_left)]) =
                    (corners[0], vertex);
                (count, way) = (2, left_of(corners[0].point, corners[1].point));
            }
            // The axis is on the left of the first edge.
            2 => {
                let slot = match (area(b, vertex.point) >= 0.0, area(vertex.point, a) >= 0.0) {
                    _ if height <= ray.noise * length => return None,
                    (true, true) => 2,
                    (false, _) => 0,
                    (true, false) => 1,
                };
                corners[slot] = vertex;
                let [a, b, c] = corners.each(|corner| corner.point);
                (count, way) =
                    if slot == 2 { (3, cross(c - a, b - a)) } else { (2, left_of(a, b)) };
            }
            _ => {
                // Each of these is a distance along the axis, times the fall.
                let (early, late, fall) =
                    (-height - ray.noise * length, -sum(way * a) + ray.noise * length, -rise);
                if late - early <= ray.max_error * min(early, ray.size * fall) {
                    return prove(&corners, ray).map(Some);
                }
                if ray.max_error * min(late, ray.size * fall) < 3.0 * ray.noise * length {
                    return None;
                }
                let ([xs, ys, _], [x, y, ..]) = (by_axis([a, b, c, c]), vertex.point.to_array());
                let is_ahead = (ys * f32x4::splat(x)).simd_ge(xs * f32x4::splat(y));
                // The new corner and the edge that stays run counter-clockwise about the axis.
                let dropped = (turned(is_ahead) & !turned(turned(is_ahead))).to_bitmask() & 0b111;
                *corners.get_mut(dropped.trailing_zeros() as usize)? = vertex;
                let [a, b, c] = corners.each(|corner| corner.point);
                way = cross(c - a, b - a);
            }
        }
    }
    None
}

/// None if rounding could have put the axis on the other side of an edge.
#[inline]
fn prove(corners: &[SimdVertex; 3], ray: &SimdRay) -> Option<Portal> {
    let ([a, b, c], noise) = (corners.each(|corner| widened(corner.point)), f64::from(ray.noise));
    let edges = [(b, c), (c, a), (a, b)];
    let areas = Vec3::from(edges.each(|(start, end)| start.cross(end).z));
    let lengths =
        Vec3::from(edges.each(|(start, end)| (end.x - start.x).abs() + (end.y - start.y).abs()));
    ((areas - lengths * noise).smallest() > 0.0).then_some(())?;
    let (normal, weights) = ((c - a).cross(b - a), areas / (areas.x + areas.y + areas.z));
    let distance = weights.dot(Vec3::new(a.z, b.z, c.z)) - noise * normal.length() / normal.z;
    let [p, q, r] = corners.each(|corner| widened(corner.first - corner.point));
    Some(Portal { normal, distance, second: p * weights.x + q * weights.y + r * weights.z })
}
