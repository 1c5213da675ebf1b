//! Shapes at rest on floors and on each other.

use graze3d::shape::Compound;
use graze3d::{ResponseTable, Scene};

use super::random::Random;
use super::*;

#[test]
fn every_shape_gets_its_patch_on_every_floor() -> Outcome {
    let (mut random, resters) = (Random(1), resters()?);
    for (floor_name, floor) in floors()? {
        for rester in &resters {
            for (round, depth) in [0.0, 0.01, 1e-4, 0.01, 0.08].into_iter().enumerate() {
                // The first rounds line up with the floor's own vertices and edges.
                let offset = if round < 2 { Vector3::zeros() } else { random.in_cube(1.5) };
                let object = rester.placed([offset.x, 0.5 - depth, offset.z], yaw(offset.y))?;
                let case = format!("{} on {floor_name}, round {round}", rester.name);
                let (direct, swapped) =
                    (object.contacts_within(&floor, 1e-5)?, floor.contacts_within(&object, 1e-5)?);
                for (contacts, up) in [(direct, 1.0), (swapped, -1.0)] {
                    let manifold = only(&contacts, &case);
                    let case = format!("{case}: {manifold:#?}");
                    assert!((manifold.normal - Vector3::y() * up).norm() < 1e-4, "{case}");
                    assert_eq!(ids(&contacts).len(), rester.points, "{case}");
                    assert!(
                        (0.9..1.02)
                            .contains(&((spread(&manifold) + 1e-6) / (rester.spread + 1e-6))),
                        "{case}"
                    );
                    for point in manifold.points() {
                        let heights = if up > 0.0 { [-depth, 0.0] } else { [0.0, -depth] };
                        assert!((point.depth - depth).abs() < 1e-4, "{case}");
                        assert!((point.first.y - heights[0]).abs() < 1e-4, "{case}");
                        assert!((point.second.y - heights[1]).abs() < 1e-4, "{case}");
                    }
                }
            }
        }
    }
    Ok(())
}

#[test]
fn ids_last_through_jitter_sliding_and_turning() -> Outcome {
    let (mut random, resters) = (Random(2), resters()?);
    for (floor_name, floor) in floors()? {
        for rester in &resters {
            let mut before = None;
            for step in 0..20 {
                let along = step as f32 * 0.043;
                let turn = UnitQuaternion::new(random.in_cube(3e-4)) * yaw(along);
                let object =
                    rester.placed([along, random.between(0.49, 0.495), -0.7 * along], turn)?;
                let ahead = rester.overhang(0.01);
                let now = [
                    object.contacts_within(&floor, ahead)?,
                    floor.contacts_within(&object, ahead)?,
                ]
                .map(|contacts| ids(&contacts));
                let case = format!("{} on {floor_name}, step {step}", rester.name);
                assert_eq!(now[0].len(), rester.points, "{case}");
                assert_eq!(before.get_or_insert(now.clone()), &now, "{case}");
            }
        }
    }
    Ok(())
}

#[test]
fn an_id_follows_its_corner() -> Outcome {
    for (name, floor) in floors()? {
        let mut corners = std::collections::BTreeMap::new();
        for step in 0..40 {
            let block =
                Object::builder(Cuboid::new([1.0; 3])?).position([0.02 * step as f32, 0.49, 0.1]);
            let block = block.orientation(yaw(0.2 * step as f32)).build()?;
            for point in only(&block.contacts(&floor), name).points() {
                let local = block.to_local(point.first)?;
                assert!(
                    (*corners.entry(point.id).or_insert(local) - local).norm() < 1e-4,
                    "{name}"
                );
            }
        }
        assert_eq!(corners.len(), 4, "{name}");
    }
    Ok(())
}

#[test]
fn equal_shapes_stack_with_steady_ids() -> Outcome {
    let mut random = Random(3);
    let shapes: [(Geometry, f32); 2] =
        [(Cuboid::new([1.0; 3])?.into(), 1.0), (Cylinder::new(0.5, 1.0)?.into(), 0.5)];
    for (geometry, area) in shapes {
        let (lower, mut before) = (Object::new(&geometry), None);
        for _ in 0..200 {
            let upper = Object::builder(&geometry)
                .position(Point3::new(0.0, 0.995, 0.0) + random.in_cube(1e-4));
            let contacts = upper
                .orientation(UnitQuaternion::new(random.in_cube(1e-4)))
                .build()?
                .contacts(&lower);
            let manifold = only(&contacts, "a stack");
            assert!(
                manifold.normal.y > 0.999_99 && spread(&manifold) > 0.99 * area,
                "{manifold:#?}"
            );
            assert_eq!(before.get_or_insert(ids(&contacts)), &ids(&contacts), "{geometry:?}");
        }
    }
    Ok(())
}

#[test]
fn a_patch_ends_where_the_support_does() -> Outcome {
    // The slab and the meshes all end at x = 3, so 0.7 of the box is over them.
    let mut tables = surfaces(60, |_, _| 0.0)?;
    tables.push(("slab", at(Cuboid::new([6.0, 2.0, 6.0])?, [0.0, -1.0, 0.0])?));
    for (name, table) in tables {
        let manifold =
            only(&at(Cuboid::new([1.0; 3])?, [2.8, 0.499, 0.03])?.contacts(&table), name);
        assert!((spread(&manifold) - 0.7).abs() < 1e-3, "{name}: {manifold:#?}");
    }
    Ok(())
}

#[test]
fn edges_and_sides_meet_in_one_or_two_points() -> Outcome {
    let about = |axis, angle: f32| UnitQuaternion::from_axis_angle(&axis, angle);
    let (x, z) = (Vector3::x_axis(), Vector3::z_axis());
    let bars: [(Geometry, f32); 3] = [
        (Cuboid::new([1.0, 4.0, 1.0])?.into(), 2f32.sqrt()),
        (Cylinder::new(0.5, 4.0)?.into(), 1.0),
        (Capsule::new(0.5, 4.0)?.into(), 1.0),
    ];
    for (bar, thickness) in bars {
        let lying = |axis, position: [f32; 3]| {
            let turn = about(axis, FRAC_PI_2) * yaw(FRAC_PI_2 / 2.0);
            Object::builder(&bar).orientation(turn).position(position).build()
        };
        let lower = lying(z, [0.0; 3])?;
        let crossed = only(&lying(x, [0.3, thickness - 0.01, 0.2])?.contacts(&lower), "crossed");
        let middle =
            crossed.points().iter().max_by(|a, b| a.depth.total_cmp(&b.depth)).expect("a point");
        assert!(
            (middle.second - Point3::new(0.3, thickness / 2.0, 0.0)).norm() < 5e-3,
            "{crossed:#?}"
        );
        assert!((middle.depth - 0.01).abs() < 1e-4 && crossed.normal.y > 0.9999, "{crossed:#?}");
        if thickness == 1.0 {
            let parallel = only(&lying(z, [1.0, 0.99, 0.0])?.contacts(&lower), "parallel");
            assert_eq!((crossed.points().len(), parallel.points().len()), (1, 2));
            assert!((spread(&parallel) - 3.0).abs() < 1e-3, "{parallel:#?}");
        }
    }
    Ok(())
}

#[test]
fn looking_ahead_adds_the_points_that_are_about_to_touch() -> Outcome {
    let (sine, cosine) = 0.05f32.sin_cos();
    for (name, floor) in floors()? {
        let hovering = at(Cuboid::new([1.0; 3])?, [0.13, 0.53, 0.21])?;
        assert!(hovering.contacts_within(&floor, 0.029)?.is_empty(), "{name}");
        let manifold = only(&hovering.contacts_within(&floor, 0.031)?, name);
        assert!((spread(&manifold) - 1.0).abs() < 1e-4, "{name}");
        assert!(manifold.points().iter().all(|point| (point.depth + 0.03).abs() < 1e-5), "{name}");

        // One edge is just in the floor, and the opposite one `sine` higher.
        let tipped = Object::builder(Cuboid::new([1.0; 3])?)
            .position([0.13, (sine + cosine) / 2.0 - 1e-5, 0.21])
            .orientation(UnitQuaternion::from_axis_angle(&Vector3::z_axis(), 0.05))
            .build()?;
        let (touching, ahead) = (tipped.contacts(&floor), tipped.contacts_within(&floor, 0.06)?);
        assert_eq!((ids(&touching).len(), ids(&ahead).len()), (2, 4), "{name}");
        assert!(ids(&touching).iter().all(|id| ids(&ahead).contains(id)), "{name}");
        let is_raised = |point: &&graze3d::ContactPoint| (point.depth + sine).abs() < 1e-4;
        assert_eq!(only(&ahead, name).points().iter().filter(is_raised).count(), 2, "{name}");
        assert!(
            [-1.0, f32::NAN, f32::INFINITY]
                .iter()
                .all(|&bad| tipped.contacts_within(&floor, bad).is_err())
        );
    }
    Ok(())
}

#[test]
fn each_leg_of_a_compound_has_its_own_manifold() -> Outcome {
    let leg = Cuboid::new([0.1, 1.0, 0.1])?;
    let legs = (0..20).map(|index| at(leg, [0.2 * index as f32 - 2.0, 0.49, 0.0]));
    let comb = Object::new(Compound::new(legs.collect::<Outcome<Vec<_>>>()?)?);
    for (name, floor) in floors()? {
        let contacts = comb.contacts(&floor);
        assert_eq!((contacts.len(), ids(&contacts).len()), (20, 80), "{name}");
        for manifold in &contacts {
            let x = 0.2 * manifold.first_child as f32 - 2.0;
            assert!(
                manifold.points().iter().all(|point| (point.first.x - x).abs() < 0.051),
                "{name}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_response_gets_the_manifolds() -> Outcome {
    let mut table = ResponseTable::<(), Vec<Contacts>>::new();
    let (cargo, ground) = (table.new_class(), table.new_class());
    table.for_pair(ground, cargo)?.contacts(|seen, _, contacts| seen.push(contacts.clone()));
    let (mut scene, mut seen) = (Scene::new(), Vec::new());
    scene.insert(Object::builder(HalfSpace::new([0.0, 1.0, 0.0])?).class(ground).build()?, ());
    scene.insert(Object::builder(Die).position([0.0, 0.49, 0.0]).class(cargo).build()?, ());
    assert_eq!(scene.test(&mut table, &mut seen), 1);
    let manifold = only(&seen[0], "a response");
    assert!(manifold.normal.y == 1.0 && (spread(&manifold) - 1.0).abs() < 1e-5, "{manifold:#?}");
    Ok(())
}

#[test]
fn patches_hold_at_any_size_and_far_from_the_origin() -> Outcome {
    let resters = resters()?;
    for (size, home) in [(1e-3, 0.0), (1e3, 0.0), (1.0, 2000.0)] {
        let moved = |mut object: Object| {
            object.set_scale(object.scale() * size)?;
            object.set_margin(object.margin() * size)?;
            object.set_position(object.position() * size + Vector3::repeat(home))?;
            Ok::<_, graze3d::Error>(object)
        };
        for (floor_name, floor) in floors()? {
            let floor = moved(floor)?;
            for rester in &resters {
                let object = moved(rester.placed([0.31, 0.484_375, -0.17], yaw(0.4))?)?;
                let case = format!("{} on {floor_name}, size {size}, at {home}", rester.name);
                let contacts = object.contacts(&floor);
                assert!(only(&contacts, &case).normal.y > 0.999_999, "{case}");
                assert_eq!(ids(&contacts).len(), rester.points, "{case}");
                assert!((deepest(&contacts) / size - 0.015_625).abs() < 1e-4, "{case}");
            }
        }
    }
    Ok(())
}
