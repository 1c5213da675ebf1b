//! Chooses the lines that stand for each kind of convex piece.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::curved::Globe;
use super::{Pen, faceted};
use crate::hull::convex_hull;
use crate::math::{Mat3, Vec3};
use crate::object::Object;
use crate::shape::{BuiltIn, Convex, Core, Outline, dispatch};

pub(super) fn object(object: &Object, pen: Pen<'_>) {
    object.instance.placed(Vec3::ZERO).each_convex(&mut |convex| piece(convex, pen));
}

fn piece(convex: &Convex<'_>, pen: Pen<'_>) {
    let globe = Globe { convex, axes: convex.frame.linear.inverse_transpose() };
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
        Core::Cloud(cloud) => hull(convex, &mut cloud.points(), pen),
        Core::Local(primitive) => {
            let mut vertices = Vec::new();
            dispatch!(primitive, shape => shape.each_vertex(&mut |vertex| vertices.push(vertex)));
            match dispatch!(primitive, shape => shape.outline()) {
                Outline::Ball => globe.ball(pen),
                Outline::Capsule => globe.capsule(pen),
                Outline::Cylinder => globe.cylinder(pen),
                Outline::Cone(side) => globe.cone(side, pen),
                Outline::Vertices => hull(convex, &mut vertices.into_iter(), pen),
                Outline::Faces(faces) => {
                    polyhedron(convex, &mut vertices.into_iter(), &mut faces.into_iter(), pen)
                }
                Outline::Unknown => globe.unknown(pen),
            }
        }
    }
}

/// A segment or a point, grown by the radius of `convex`.
fn rod(convex: &Convex<'_>, [start, end]: [Vec3; 2], pen: Pen<'_>) {
    if convex.radius == 0.0 {
        return pen(start, end);
    }
    let convex = &Convex { core: Core::Segment([start, end]), ..*convex };
    let Some(axis) = (end - start).unit() else {
        return Globe { convex, axes: convex.frame.linear.inverse_transpose() }.ball(pen);
    };
    let across = axis.perpendicular();
    Globe { convex, axes: Mat3::new(across, axis, across.cross(axis)) }.capsule(pen);
}

fn hull(convex: &Convex<'_>, local: &mut dyn Iterator<Item = Vec3>, pen: Pen<'_>) {
    let points: Vec<Point3<f32>> = local.map(Vec3::to_point).collect();
    let hull = convex_hull(&points);
    let mut corners = hull.vertices.iter().map(|&index| points[index as usize].into());
    polyhedron(convex, &mut corners, &mut hull.faces(), pen);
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
