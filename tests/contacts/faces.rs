//! Faces of any proportions carry a full patch, and the direct ways for boxes are true.

use graze3d::shape::Triangle;

use super::random::Random;
use super::rules::closed_boxes;
use super::*;

#[test]
fn a_wide_face_carries_a_small_body_out_to_its_rim() -> Outcome {
    let mut random = Random(21);
    let wide = |shape: Geometry, thickness: f32| {
        Object::builder(shape)
            .scale([100.0, thickness, 100.0])
            .position([0.0, -thickness / 2.0, 0.0])
            .build()
    };
    let upside_down =
        Object::builder(Cone::new(50.0, 4.0)?).scale([1.0, -1.0, 1.0]).position([0.0, -2.0, 0.0]);
    let platforms = [
        ("cylinder", at(Cylinder::new(50.0, 1.0)?, [0.0, -0.5, 0.0])?, 49.5),
        ("scaled cylinder", wide(Cylinder::new(0.5, 1.0)?.into(), 0.1)?, 49.5),
        ("cone", upside_down.build()?, 49.5),
        ("many-sided hull", wide(Polytope::new(prism(300))?.into(), 1.0)?, 49.5),
        (
            "thin hull",
            at(
                Polytope::new(
                    prism(4).map(|point| [1e3 * point.x, 0.04 * point.y, 1e3 * point.z]),
                )?,
                [0.0, -0.02, 0.0],
            )?,
            350.0,
        ),
    ];
    for (name, platform, radius) in platforms {
        for round in 0..100 {
            let spot = yaw(random.between(0.0, TAU))
                * Vector3::x()
                * radius
                * [1.0, random.between(0.0, 1.0)][round % 2];
            let cube = Object::builder(Cuboid::new([0.5; 3])?)
                .position([spot.x, 0.249, spot.z])
                .orientation(yaw(round as f32))
                .build()?;
            for contacts in [cube.contacts(&platform), platform.contacts(&cube)] {
                let manifold = only(&contacts, name);
                assert!(
                    (spread(&manifold) - 0.25).abs() < 5e-3,
                    "{name}, round {round}: {manifold:#?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_box_answers_as_the_hull_of_its_corners_does() -> Outcome {
    let (mut random, mut touching) = (Random(22), 0);
    for round in 0..6000 {
        let size = (random.in_cube(1.0).abs() + Vector3::repeat(0.05)) * [1.0, 20.0][round / 4 % 2];
        let hull =
            Polytope::new(closed_boxes(&[([0.0; 3], size.into())])?.vertices().iter().copied())?;
        let shear = graze3d::nalgebra::Matrix3::from_fn(|_, _| random.between(-0.3, 0.3))
            * (round / 8 % 2) as f32;
        let matrix =
            (random.orientation().to_rotation_matrix().into_inner() + shear).to_homogeneous();
        let margin = [0.0, 0.0, 0.05][round % 3];
        let place = |shape: Geometry| Object::builder(shape).matrix(matrix).margin(margin).build();
        let (block, twin) = (place(Cuboid::new(size)?.into())?, place(hull.into())?);
        let [a, b, c] = [(); 3].map(|()| random.in_cube(0.8));
        let shape: Geometry = match round % 4 {
            0 | 1 => Triangle::new(a, b, c)?.into(),
            2 => Cylinder::new(0.3, 0.8)?.into(),
            _ => Cuboid::new(a.abs())?.into(),
        };
        // About the surface, where contacts are.
        let spot = twin.nearest_point(random.direction() * 40.0)?.point * random.between(0.3, 1.2)
            + random.in_cube(0.5);
        let other =
            Object::builder(shape).position(spot).orientation(random.orientation()).build()?;
        let signed = |block: &Object| {
            other.penetration(block).map_or_else(|| other.distance(block), |found| -found.depth)
        };
        let (direct, general) = (signed(&block), signed(&twin));
        assert!(
            (direct - general).abs() <= 2e-3 * general.abs() + 1e-5,
            "round {round}: {direct}, {general}"
        );
        if let Some(found) = block.penetration(&other) {
            let mut freed = block.clone();
            freed.set_position(block.position() + found.normal * (found.depth + 1e-4))?;
            assert!(
                !freed.intersects(&other)
                    && (found.depth + general).abs() <= 2e-3 * found.depth + 1e-5,
                "round {round}"
            );
            assert!(
                twin.nearest_point(found.first)?.distance
                    + other.nearest_point(found.second)?.distance
                    < 1e-4 + 2e-3 * found.depth,
                "round {round}"
            );
            touching += 1;
        }
    }
    assert!(touching > 2000, "only {touching} touched");
    Ok(())
}
