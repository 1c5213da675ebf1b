//! Meshes and height fields hide their inner edges, and keep their real ones.

use super::random::Random;
use super::*;

#[test]
fn a_flat_surface_gives_its_own_normal_to_any_pose() -> Outcome {
    let (mut random, resters) = (Random(4), resters()?);
    for (floor_name, floor) in floors()?.into_iter().filter(|(name, _)| *name != "slab") {
        for rester in &resters {
            for round in 0..30 {
                let tilt = UnitQuaternion::new(random.in_cube([0.003, 0.1, 3.0][round % 3]));
                let (spot, depth) = (random.in_cube(1.5), [0.002, 0.05][round % 2]);
                let lowest = rester.placed([0.0; 3], tilt)?.aabb().min().y;
                let object = rester.placed([spot.x, -lowest - depth, spot.z], tilt)?;
                let contacts =
                    object.contacts_within(&floor, [rester.overhang(depth), 0.05][round / 15])?;
                let case = format!("{} on {floor_name}, round {round}", rester.name);
                assert!(only(&contacts, &case).normal.y > 0.999_999, "{case}: {contacts:#?}");
                assert!((deepest(&contacts) - depth).abs() < 5e-4, "{case}: {contacts:#?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_gentle_surface_gives_normals_near_its_own() -> Outcome {
    let height = |x: f32, z: f32| 0.15 * x.sin() * (0.8 * z).cos();
    let slope = |x: f32, z: f32| {
        Vector3::new(-0.15 * x.cos() * (0.8 * z).cos(), 1.0, 0.12 * x.sin() * (0.8 * z).sin())
    };
    let (mut random, resters) = (Random(5), resters()?);
    for (ground_name, ground) in surfaces(24, height)? {
        for rester in &resters {
            for round in 0..20 {
                let spot = random.in_cube(1.8);
                let position = [spot.x, height(spot.x, spot.z) + 0.48, spot.z];
                let contacts =
                    rester.placed(position, yaw(spot.y))?.contacts_within(&ground, 0.02)?;
                let case = format!("{} on {ground_name}, round {round}", rester.name);
                assert!(!ids(&contacts).is_empty(), "{case}");
                for manifold in &contacts {
                    // The slope changes by less than 0.05 across a cell. A face on a summit has the
                    // summit's normal, so only the deepest point need agree.
                    let is_near = |point: &graze3d::ContactPoint| {
                        slope(point.second.x, point.second.z).angle(&manifold.normal) < 0.05
                    };
                    assert!(
                        manifold
                            .points()
                            .iter()
                            .max_by(|a, b| a.depth.total_cmp(&b.depth))
                            .is_some_and(is_near),
                        "{case}: {manifold:#?}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn the_underside_and_the_border_are_real() -> Outcome {
    for (name, floor) in surfaces(12, |_, _| 0.0)? {
        let under = only(&at(Cuboid::new([1.0; 3])?, [0.2, -0.49, 0.1])?.contacts(&floor), name);
        assert!(under.normal.y < -0.999_99 && under.points().len() == 4, "{name}");
        let beside = only(&at(Cuboid::new([1.0; 3])?, [3.49, 0.2, 0.1])?.contacts(&floor), name);
        assert!(
            beside.normal.x > 0.999_99 && (spread(&beside) - 1.0).abs() < 1e-4,
            "{name}: {beside:#?}"
        );
        let ball = only(&at(Sphere::new(0.51)?, [3.3, 0.4, 0.25])?.contacts(&floor), name);
        assert!((ball.normal - Vector3::new(0.6, 0.8, 0.0)).norm() < 1e-5, "{name}");
    }
    Ok(())
}

#[test]
fn a_floor_and_a_wall_each_give_a_manifold_with_their_parts() -> Outcome {
    let profile = [[3.0, 0.0], [0.0, 0.0], [0.0, 3.0]];
    let vertices = profile.into_iter().flat_map(|[x, y]| [[x, y, -3.0], [x, y, 3.0]]);
    let room = Mesh::builder(vertices).face([[0, 2, 1], [1, 2, 3]]).face([[2, 4, 3], [3, 4, 5]]);
    let contacts =
        at(Cuboid::new([1.0; 3])?, [0.49, 0.49, 0.0])?.contacts(&Object::new(room.build()?));
    assert_eq!((contacts.len(), ids(&contacts).len()), (2, 8), "{contacts:#?}");
    for manifold in &contacts {
        let part = manifold.points()[0].second_part;
        assert!((manifold.normal - [Vector3::y(), Vector3::x()][part]).norm() < 1e-6);
        assert!((spread(manifold) - 0.99).abs() < 1e-4, "{manifold:#?}");
        assert!(manifold.points().iter().all(|point| point.second_part == part));
    }
    Ok(())
}

#[test]
fn a_curved_mesh_on_a_half_space_gets_the_half_spaces_normal() -> Outcome {
    let ground = at(HalfSpace::new([0.0, 1.0, 0.0])?, [0.0, 0.1, 0.0])?;
    for (name, bowl) in surfaces(24, |x, z| 0.1 * (x * x + z * z))? {
        let contacts = bowl.contacts(&ground);
        assert_eq!(only(&contacts, name).normal, Vector3::y());
        assert!((deepest(&contacts) - 0.1).abs() < 1e-6, "{name}");
    }
    Ok(())
}

#[test]
fn a_box_of_triangles_rests_on_a_mesh() -> Outcome {
    let hull = Polytope::new(prism(4))?;
    let triangles =
        hull.faces().flat_map(|face| [[face[0], face[1], face[2]], [face[0], face[2], face[3]]]);
    let mesh = Mesh::from_triangles(hull.vertices().iter().copied(), triangles)?;
    for (name, floor) in floors()? {
        let contacts = at(mesh.clone(), [0.13, 0.499, 0.21])?.contacts(&floor);
        let manifold = only(&contacts, name);
        assert!(
            manifold.normal.y > 0.999_99 && (spread(&manifold) - 0.5).abs() < 1e-2,
            "{name}: {manifold:#?}"
        );
    }
    Ok(())
}

#[test]
fn two_large_meshes_can_touch_everywhere() -> Outcome {
    let (vertices, triangles) = grid(40, |x, z| 0.3 * (2.0 * x).sin() * (3.0 * z).cos());
    let sheet = Mesh::from_triangles(vertices, triangles)?;
    let contacts =
        at(sheet.clone(), [0.0, 0.01, 0.0])?.contacts_within(&Object::new(sheet), 0.02)?;
    assert!(ids(&contacts).len() > 1000);
    assert!(contacts.iter().flat_map(Manifold::points).all(|point| point.depth < 0.0));
    Ok(())
}
