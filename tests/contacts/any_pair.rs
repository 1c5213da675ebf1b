//! What holds for every pair of geometries, however they are placed.

use graze3d::nalgebra::{Matrix3, Matrix4};
use graze3d::shape::{Compound, Hull, Point, Segment, Triangle};

use super::random::Random;
use super::*;

/// The first `CONVEX` of them are convex.
fn geometries(random: &mut Random) -> Outcome<Vec<Geometry>> {
    let points: Vec<Point3<f32>> = (0..40).map(|_| random.in_cube(0.7).into()).collect();
    let (ball, stick) = (Sphere::new(0.4)?, Segment::new(points[0], points[1])?);
    let (vertices, triangles) = grid(6, |x, z| 0.5 * x.sin() * z.cos());
    let sheet =
        Mesh::from_triangles(vertices.iter().map(|vertex| vertex.map(|x| x / 3.0)), triangles)?;
    let medley = Mesh::builder(points.iter().copied()).point(0).segment([1, 2]).triangle([3, 4, 5]);
    let medley = medley.polytope(6..14).polygon_from_points(prism(7).step_by(2)).build()?;
    let children = [
        at(ball, [0.5, 0.0, 0.0])?,
        at(Die, [-0.4, 0.0, 0.0])?,
        at(sheet.clone(), [0.0, 0.5, 0.0])?,
    ];
    Ok(vec![
        ball.into(),
        Cuboid::new([1.0, 0.6, 1.4])?.into(),
        Cuboid::new([1.0, 0.0, 1.4])?.into(),
        Cylinder::new(0.5, 1.2)?.into(),
        Cylinder::new(0.7, 0.0)?.into(),
        Cone::new(0.6, 1.2)?.into(),
        Capsule::new(0.3, 1.0)?.into(),
        Point::new([0.1, 0.0, 0.0])?.into(),
        stick.into(),
        Triangle::new(points[2], points[3], points[4])?.into(),
        Polytope::new(points.iter().copied())?.into(),
        Polytope::new(prism(50))?.into(),
        Minkowski::new(stick, ball).into(),
        Hull::new(stick, ball).into(),
        Drum.into(),
        HalfSpace::new([0.0, 1.0, 0.0])?.into(),
        sheet.into(),
        medley.into(),
        HeightField::new([5, 5], [2.0, 2.0], (0..25).map(|_| random.between(-0.2, 0.2)))?.into(),
        Compound::new(children)?.into(),
    ])
}

const CONVEX: usize = 16;

/// Some are lined up with the axes and a grid, so that faces are parallel and touch exactly.
fn place(geometry: &Geometry, style: usize, random: &mut Random) -> Outcome<Object> {
    let (turn, offset) =
        (random.orientation().to_rotation_matrix().into_inner(), random.in_cube(0.6));
    let (linear, offset) = match style {
        0 => (Matrix3::identity(), offset.map(|x| (x * 4.0).round() / 4.0)),
        1 => (turn, offset),
        2 => (
            turn * Matrix3::from_diagonal(&(random.in_cube(0.5) + Vector3::new(-1.0, 1.0, 1.0))),
            offset,
        ),
        _ => (turn + Matrix3::from_fn(|_, _| random.between(-0.3, 0.3)), offset),
    };
    let matrix: Matrix4<f32> = linear.to_homogeneous().append_translation(&offset);
    let margin = [0.0, 0.0, 0.15][random.below(3)];
    Object::builder(geometry).matrix(matrix).margin(margin).build()
}

fn check_points(
    contacts: &Contacts,
    objects: [&Object; 2],
    look_ahead: f32,
    case: &str,
) -> Outcome {
    assert!(ids(contacts).len() >= contacts.len(), "{case}");
    for manifold in contacts {
        assert!((manifold.normal.norm() - 1.0).abs() < 1e-5, "{case}");
        for (index, point) in manifold.points().iter().enumerate() {
            for (object, point) in objects.into_iter().zip([point.first, point.second]) {
                assert!(
                    object.distance(&Object::new(Point::new(point)?)) < 1e-4,
                    "{case}: {manifold:#?}"
                );
            }
            assert!(point.depth >= -1.001 * look_ahead - 1e-5, "{case}: {manifold:#?}");
            let overlap = (point.second - point.first).dot(&manifold.normal);
            assert!(
                point.depth.is_infinite() || (overlap - point.depth).abs() < 5e-3,
                "{case}: {manifold:#?}"
            );
            let is_apart =
                |other: &graze3d::ContactPoint| (other.first - point.first).norm() > 1e-6;
            assert!(manifold.points()[..index].iter().all(is_apart), "{case}: {manifold:#?}");
        }
    }
    Ok(())
}

#[test]
fn contacts_agree_with_the_other_queries() -> Outcome {
    let mut random = Random(806);
    let (geometries, mut touching) = (geometries(&mut random)?, 0);
    let count = geometries.len();
    for round in 0..32 * count * count {
        let (kinds, style) = ([round % count, round / count % count], round / (count * count) % 4);
        let first = place(&geometries[kinds[0]], style, &mut random)?;
        let second = place(&geometries[kinds[1]], style, &mut random)?;
        let case = format!("round {round}, kinds {kinds:?}, style {style}");

        let contacts = first.contacts(&second);
        assert_eq!(!contacts.is_empty(), first.intersects(&second), "{case}");
        check_points(&contacts, [&first, &second], 0.0, &case)?;
        if let Some(penetration) =
            first.penetration(&second).filter(|_| kinds[0].max(kinds[1]) < CONVEX)
        {
            let (found, depth) = (deepest(&contacts), penetration.depth);
            assert!(
                found == depth || (found - depth).abs() < 1e-3 * (1.0 + depth),
                "{case}: {found}, {depth}"
            );
            assert!((only(&contacts, &case).normal - penetration.normal).norm() < 1e-5, "{case}");
            touching += 1;
        }

        let (ahead, distance) = (first.contacts_within(&second, 0.2)?, first.distance(&second));
        assert!(ahead.is_empty() == (distance > 0.2) || (distance - 0.2).abs() < 1e-3, "{case}");
        check_points(&ahead, [&first, &second], 0.2, &case)?;
    }
    assert!(touching > 3000, "only {touching} convex pairs touched");
    Ok(())
}
