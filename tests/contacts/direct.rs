//! The direct ways for balls and boxes, against the same shapes in a form that goes the general way.

use graze3d::shape::Compound;

use super::random::Random;
use super::*;

/// Whether `contacts` has a manifold with the normal and the depth of `wanted`.
fn has(contacts: &Contacts, wanted: &Manifold) -> bool {
    contacts.iter().any(|manifold| {
        (manifold.normal - wanted.normal).norm() < 5e-3
            && (manifold.points()[0].depth - wanted.points()[0].depth).abs() < 1e-4
    })
}

/// Whether a move out along one of `contacts` also undoes `other`.
fn implies(contacts: &Contacts, other: &Manifold) -> bool {
    contacts.iter().any(|manifold| {
        manifold.points()[0].depth * manifold.normal.dot(&other.normal)
            > other.points()[0].depth - 1e-4
    })
}

#[test]
fn a_ball_on_a_surface_gets_the_contacts_of_one_in_a_compound() -> Outcome {
    let (mut random, mut several) = (Random(31), 0);
    let (vertices, triangles) = grid(10, |x, z| 0.5 * (2.1 * x).sin() * (1.7 * z + x).cos());
    let heights: Vec<_> = (0..121).map(|_| random.between(-0.4, 0.4)).collect();
    let grounds: [Geometry; 2] = [
        Mesh::from_triangles(vertices, triangles)?.into(),
        HeightField::new([11; 2], [10.0; 2], heights)?.into(),
    ];
    for round in 0..3000 {
        let scale = [[1.0; 3], [-1.2, 0.7, 0.9]][round / 2 % 2];
        let ground = Object::builder(&grounds[round % 2]).scale(scale);
        let ground = ground.margin([0.0, 0.0, 0.05][round % 3]).build()?;
        let ball = Sphere::new(random.between(0.3, 1.2))?;
        let (from, look_ahead) =
            (random.in_cube(2.0) + Vector3::y() * 5.0, [0.0, 0.03][round / 4 % 2]);
        let hit =
            at(ball, from.into())?.sweep(&graze3d::Motion::linear([0.0, -9.0, 0.0])?, &ground);
        let place = from - Vector3::y() * (9.0 * hit.expect("it is over the ground").t + 0.02);
        let bodies =
            [at(ball, place.into())?, at(Compound::new([Object::new(ball)])?, place.into())?];
        let [direct, general] = bodies.map(|body| match round % 5 {
            0 => ground.contacts_within(&body, look_ahead),
            _ => body.contacts_within(&ground, look_ahead),
        });
        let (direct, general) = (direct?, general?);
        let case = format!("round {round}: {direct:#?} {general:#?}");
        assert!(direct.iter().all(|manifold| has(&general, manifold)), "{case}");
        assert!(general.iter().all(|manifold| implies(&direct, manifold)), "{case}");
        if direct.len() == 1 && general.len() == 1 {
            assert_eq!(ids(&direct), ids(&general), "{case}");
        }
        several += usize::from(direct.len() > 1);
    }
    assert!(several > 100, "only {several} balls lay in a crease");
    Ok(())
}

#[test]
fn boxes_get_the_contacts_of_their_hulls() -> Outcome {
    let (mut random, mut patches) = (Random(32), 0);
    let corner = |bits: u8| [1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 });
    let shapes: [Geometry; 2] =
        [Cuboid::new([1.0; 3])?.into(), Polytope::new((0..8).map(corner))?.into()];
    for round in 0..3000 {
        let mut placed = |height: f32| {
            let tilt = random.in_cube([0.0, 0.002, 0.5][round % 3]);
            let turn = UnitQuaternion::new(tilt) * yaw(random.between(0.0, TAU));
            let scale = [random.between(0.5, 3.0), 1.0, random.between(-3.0, -0.5)];
            let position = [random.between(-0.2, 0.2), height, random.between(-0.2, 0.2)];
            Object::builder(&shapes[0]).position(position).orientation(turn).scale(scale).build()
        };
        let mut pair = [placed(0.98)?, placed(0.0)?];
        let direct = pair[0].contacts(&pair[1]);
        pair.iter_mut().for_each(|object| object.set_geometry(&shapes[1]));
        let general = pair[0].contacts(&pair[1]);
        let case = format!("round {round}: {direct:#?} {general:#?}");
        assert_eq!(direct.len(), general.len(), "{case}");
        if direct.is_empty() {
            continue;
        }
        let depth = deepest(&general);
        assert!((deepest(&direct) - depth).abs() < 1e-3 * (1.0 + depth), "{case}");
        // Where they lie flat, the normal is beyond doubt and the patch is the whole overlap.
        if round % 3 < 2 {
            let [direct, general] = [&direct, &general].map(|contacts| only(contacts, &case));
            assert!((direct.normal - general.normal).norm() < 5e-3, "{case}");
            assert!(direct.points().len() >= 3 && general.points().len() >= 3, "{case}");
            patches += usize::from(direct.points().len() == 4);
        }
    }
    assert!(patches > 1900, "only {patches} full patches");
    Ok(())
}

#[test]
fn boxes_of_any_proportions_touch_on_their_surfaces_as_deep_as_they_are_sunk() -> Outcome {
    let random = &mut Random(33);
    for round in 0..6000 {
        let size = [1e-3, 1.0, 1e3][round % 3];
        let mut placed = || {
            let sides =
                [(); 3].map(|()| [0.0, 1e-6, 0.01, 0.1, 50.0, 1.0][random.below(12).min(5)]);
            let tilt = random.in_cube(1.0) * [0.0, 1e-4, 0.02, 2.0][random.below(4)];
            let turn = UnitQuaternion::new(tilt) * yaw([0.0, 0.6][random.below(2)]);
            let scale = Vector3::from([[1.0; 3], [-1.0; 3], [0.7, 1.2, -0.9]][random.below(3)]);
            let object = Object::builder(Cuboid::new(sides)?).scale(scale * size).orientation(turn);
            let margin = [0.0, 0.0, 0.05 * size][random.below(3)];
            object.position(random.in_cube(size)).margin(margin).build()
        };
        let (mut first, second) = (placed()?, placed()?);
        let nearest = first.closest_points(&second);
        let way =
            first.penetration(&second).map_or(nearest.second - nearest.first, |it| it.vector());
        first.set_position(first.position() + way + random.in_cube(2e-3 * size))?;
        let contacts = first.contacts_within(&second, 0.01 * size)?;
        let case = format!("round {round}: {contacts:?} {first:?} {second:?}");
        let depth = first.penetration(&second).map_or(-first.distance(&second), |it| it.depth);
        // From far away, the closest points are too rough to bring the two within reach.
        if depth < -0.009 * size {
            continue;
        }
        assert!((deepest(&contacts) - depth).abs() < 1e-3 * size, "{depth} in {case}");
        let manifold = only(&contacts, &case);
        for point in manifold.points() {
            let off = first.nearest_point(point.first)?.distance
                + second.nearest_point(point.second)?.distance;
            let across = point.second - point.first - manifold.normal * point.depth;
            assert!(off < 1e-4 * size && across.norm() < 0.06 * size, "{off} {across} in {case}");
        }
        ids(&contacts);
    }
    Ok(())
}

#[test]
fn a_ball_in_a_crease_keeps_the_id_of_each_side_whichever_is_deeper() -> Outcome {
    let field = HeightField::new([3, 2], [4.0; 2], [0.6, 0.0, 0.6, 0.6, 0.0, 0.6])?;
    let (valley, ball) = (Object::new(field), Sphere::new(0.5)?);
    let sides = |x: f32| -> Outcome<Vec<_>> {
        let contacts = at(ball, [x, 0.51, 0.7])?.contacts(&valley);
        let mut sides: Vec<_> =
            contacts.iter().map(|side| (side.normal.x > 0.0, side.points()[0].id)).collect();
        sides.sort();
        Ok(sides)
    };
    assert_eq!(sides(0.001)?.len(), 2);
    assert_eq!(sides(0.001)?, sides(-0.001)?);
    Ok(())
}
