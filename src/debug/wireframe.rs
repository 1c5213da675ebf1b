//! Chooses the lines that stand for each kind of convex piece.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::curved::Globe;
use super::{Pen, faceted};
use crate::hull::convex_hull;
use crate::math::{Mat3, Vec3};
use crate::object::Object;
use crate::shape::{Convex, Core};

pub(super) fn object(object: &Object, pen: Pen<'_>) {
    object.instance.body(Vec3::ZERO).each_convex(&mut |convex| piece(convex, pen));
}

fn piece(convex: &Convex<'_>, pen: Pen<'_>) {
    let globe = Globe { convex, axes: convex.frame.linear.dual() };
    match convex.core {
        Core::Point(point) => rod(convex, [point; 2], pen),
        Core::Segment(ends) => rod(convex, ends, pen),
        Core::Triangle(corners) if convex.plane_normal().is_some() => {
            faceted::draw(&corners, &mut [&[0, 1, 2][..], &[2, 1, 0]].into_iter(), convex, pen);
        }
        Core::Triangle([a, b, c]) => {
            let length = |[start, end]: [Vec3; 2]| (end - start).length_squared();
            let longer = |best, next| if length(next) > length(best) { next } else { best };
            rod(convex, [[b, c], [c, a]].into_iter().fold([a, b], longer), pen);
        }
        Core::HalfSpace(normal) => grid(convex, normal, pen),
        Core::Cuboid(cuboid) => hull(convex, &mut (0..8).map(|id| cuboid.corner(id)), pen),
        Core::Cloud(cloud) => hull(convex, &mut cloud.points(), pen),
        Core::Polytope(solid) => polyhedron(convex, &mut solid.points(), &mut solid.faces(), pen),
        Core::Cylinder(_) => globe.cylinder(pen),
        Core::Cone(cone) => {
            globe.cone(libm::atan2(cone.radius().into(), cone.height().into()), pen)
        }
        Core::Ellipsoid(_) => globe.ball(pen),
        Core::Stretched(_) => globe.capsule(pen),
        Core::Mapped(_) => globe.unknown(pen),
    }
}

/// A segment or a point, grown by the radius of `convex`.
fn rod(convex: &Convex<'_>, [start, end]: [Vec3; 2], pen: Pen<'_>) {
    if convex.radius == 0.0 {
        return pen(start, end);
    }
    let convex = &Convex { core: Core::Segment([start, end]), ..*convex };
    let Some(axis) = (end - start).unit() else {
        return Globe { convex, axes: convex.frame.linear.dual() }.ball(pen);
    };
    let across = axis.perpendicular();
    Globe { convex, axes: Mat3::new(across, axis, across.cross(axis)) }.capsule(pen);
}

fn hull(convex: &Convex<'_>, local: &mut dyn Iterator<Item = Vec3>, pen: Pen<'_>) {
    let points: Vec<Point3<f32>> = local.map(Vec3::to_point).collect();
    let hull = convex_hull(&points);
    let mut corners = hull.vertices.iter().map(|&index| points[index as usize].into());
    let mut faces =
        hull.starts.windows(2).map(|span| &hull.corners[span[0] as usize..span[1] as usize]);
    polyhedron(convex, &mut corners, &mut faces, pen);
}

fn polyhedron(
    convex: &Convex<'_>,
    local: &mut dyn Iterator<Item = Vec3>,
    faces: &mut dyn Iterator<Item = &[u32]>,
    pen: Pen<'_>,
) {
    let corners: Vec<Vec3> = local.map(|corner| convex.frame.apply(corner)).collect();
    match corners[..] {
        [point] => rod(convex, [point; 2], pen),
        [start, end] => rod(convex, [start, end], pen),
        _ => faceted::draw(&corners, faces, convex, pen),
    }
}

fn grid(convex: &Convex<'_>, normal: Vec3, pen: Pen<'_>) {
    const REACH: i32 = 10;
    let center = convex.frame.translation + normal * convex.radius;
    let across = normal.perpendicular() * convex.frame.linear.column_lengths().largest();
    for (step, along) in [(across, normal.cross(across)), (normal.cross(across), across)] {
        for middle in (-REACH..=REACH).map(|line| center + step * f64::from(line)) {
            pen(middle - along * f64::from(REACH), middle + along * f64::from(REACH));
        }
    }
}
