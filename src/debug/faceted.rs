//! The lines of a convex polyhedron, and of one whose edges a margin has rounded.

use core::f64::consts::FRAC_PI_6;

use smallvec::SmallVec;

use super::Pen;
use crate::math::points::{edges, vector_area};
use crate::math::{Each, Vec3};
use crate::shape::Convex;
use crate::sort::sort_by_key;

/// `corners` are placed, and `faces` wind counter-clockwise in the local frame of `convex`.
pub(super) fn draw(
    corners: &[Vec3],
    faces: &mut dyn Iterator<Item = &[u32]>,
    convex: &Convex<'_>,
    pen: Pen<'_>,
) {
    let (corner, radius) = (|index: u32| corners[index as usize], convex.radius);
    if radius == 0.0 {
        let once = faces.flat_map(edges).filter(|[start, end]| start < end);
        return once.for_each(|[start, end]| pen(corner(start), corner(end)));
    }
    let winding = 1f64.copysign(convex.frame.linear.determinant());
    let mut sides = SmallVec::<[([u32; 2], Vec3); 24]>::new();
    for face in faces {
        let area = vector_area(face.iter().map(|&index| corner(index)));
        sides.extend(edges(face).map(|edge| (edge, area.unit_or_up() * winding)));
    }
    sort_by_key(&mut sides, |&([start, end], _)| (start.min(end), start.max(end), start));
    for &[(edge, normal), (_, neighbour)] in sides.as_chunks::<2>().0 {
        let [start, end] = edge.each(corner);
        for side in [normal, neighbour] {
            pen(start + side * radius, end + side * radius);
        }
        // The arc leaves the face over this edge, which settles its way round a flat shape too.
        let over = (end - start).cross(normal).unit_or_up() * winding;
        let angle = libm::atan2(neighbour.dot(over), neighbour.dot(normal)).abs();
        let steps = (angle / FRAC_PI_6 + 0.9) as u32;
        let offset = |step: u32| {
            let (sine, cosine) = libm::sincos(angle * f64::from(step) / f64::from(steps));
            (normal * cosine + over * sine) * radius
        };
        for (from, to) in (0..steps).map(|step| (offset(step), offset(step + 1))) {
            pen(start + from, start + to);
            pen(end + from, end + to);
        }
    }
}
