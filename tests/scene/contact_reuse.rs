//! Manifolds that are carried along stay within the stated error, and replay exactly.

use graze3d::nalgebra::{Isometry3, Matrix4, UnitQuaternion, Vector3};
use graze3d::shape::{Capsule, Cuboid, Cylinder, HalfSpace, Sphere};
use graze3d::{ContactOptions, Geometry, Layers, Manifold, Object, ObjectId, Scene};

use crate::Outcome;
use crate::contacts::listing;
use crate::model::seeds;
use crate::random::Random;
use crate::support::{floor, square};
use crate::world::World;

const REUSE: f32 = 0.004;
const LOOK_AHEAD: f32 = 0.02;

fn reusing(look_ahead: f32) -> Outcome<Scene> {
    let mut scene = Scene::new();
    scene.set_contact_options(
        ContactOptions::default().with_look_ahead(look_ahead)?.with_reuse(REUSE)?,
    );
    Ok(scene)
}

/// A cube that is sunk by a centimetre into a floor at y = 0, which is second.
fn resting(ground: Object, look_ahead: f32) -> Outcome<(Scene, [ObjectId; 2])> {
    let mut scene = reusing(look_ahead)?;
    let cube = Object::builder(Cuboid::new([1.0; 3])?).position([0.0, 0.49, 0.0]).build()?;
    let ids = [cube, ground].map(|object| scene.insert(object, ()));
    assert_eq!(scene.contacts().len(), 1);
    Ok((scene, ids))
}

fn slab() -> Outcome<Object> {
    Object::builder(Cuboid::new([40.0, 2.0, 40.0])?).position([0.0, -1.0, 0.0]).build()
}

fn manifolds(scene: &mut Scene) -> Vec<Manifold> {
    listing(scene.contacts()).into_iter().flat_map(|pair| pair.2).collect()
}

fn deepest(manifolds: &[Manifold]) -> f32 {
    manifolds.iter().flat_map(Manifold::points).map(|point| point.depth).fold(f32::MIN, f32::max)
}

/// The body wanders over a floor, on a ship that itself moves and turns fast.
#[test]
fn carried_points_lie_on_both_objects_with_their_true_depths() -> Outcome {
    let bodies: [Geometry; 4] = [
        Cuboid::new([1.0; 3])?.into(),
        Cylinder::new(0.4, 1.0)?.into(),
        Sphere::new(0.5)?.into(),
        Capsule::new(0.3, 0.4)?.into(),
    ];
    let (mut frames, mut computed) = (0, 0);
    for seed in seeds(16) {
        let (mut scene, mut random) = (reusing(LOOK_AHEAD)?, Random(seed));
        let mut objects = [Object::new(&bodies[seed as usize % 4]), Object::new(floor())];
        let body_side = seed as usize / 4 % 2;
        objects.rotate_left(body_side);
        let mut ids = objects.map(|object| scene.insert(object, ()));
        ids.rotate_left(body_side);
        let (mut ship, mut body) = (Isometry3::identity(), Isometry3::translation(0.3, 0.495, 0.1));
        for _ in 0..120 {
            ship *= Isometry3::new(random.in_cube(0.5), random.in_cube(0.3));
            body *= Isometry3::new(random.in_cube(4e-4), random.in_cube(4e-4));
            for (id, pose) in ids.into_iter().zip([ship * body, ship]) {
                scene.update(id, |object| {
                    if seed / 8 % 2 == 1 {
                        return object.set_matrix(pose.to_homogeneous());
                    }
                    object.set_position(pose.translation.vector)?;
                    object.set_orientation(pose.rotation)
                })?;
            }
            let found = manifolds(&mut scene);
            (frames, computed) = (frames + 1, computed + scene.statistics().narrow_tests);
            let (up, object) = (ship * Vector3::y(), scene.get(ids[0]).unwrap());
            let level =
                Object::builder(HalfSpace::new(up)?).position(ship.translation.vector).build()?;
            let depth = object
                .penetration(&level)
                .map_or_else(|| -object.distance(&level), |found| found.depth);
            assert!((deepest(&found) - depth).abs() < REUSE / 4.0, "{seed}: {found:?}, {depth}");
            for manifold in &found {
                let out = manifold.normal * if body_side == 0 { 1.0 } else { -1.0 };
                assert!((out - up).norm() < 1e-4 && (out.norm() - 1.0).abs() < 1e-6);
                for point in manifold.points() {
                    let [own, other] =
                        [body_side, 1 - body_side].map(|side| [point.first, point.second][side]);
                    let height = |at| ship.inverse_transform_point(at).y;
                    assert!(
                        height(&other).abs() < 2e-5 && (height(&own) + point.depth).abs() < 2e-5
                    );
                    assert!(object.nearest_point(own)?.distance < 1e-4);
                }
            }
        }
    }
    assert!(computed * 8 < frames && computed * 100 > frames, "{computed} of {frames}");
    Ok(())
}

#[test]
fn manifolds_are_kept_until_the_pair_has_moved_that_far() -> Outcome {
    let grounds = [slab()?, Object::new(floor()), Object::new(HalfSpace::new(Vector3::y())?)];
    // A turn moves the cube's corners by half its diagonal for each radian.
    let moves =
        [(Vector3::x(), Vector3::zeros()), (Vector3::zeros(), Vector3::y() / 0.75f32.sqrt())];
    for (ground, (slide, turn)) in grounds.iter().flat_map(|ground| moves.map(|it| (ground, it))) {
        let (mut scene, [cube, _]) = resting(ground.clone(), 0.0)?;
        let ids = |found: Vec<Manifold>| {
            found[0].points().iter().map(|point| point.id.to_bits()).collect::<Vec<_>>()
        };
        let first = ids(manifolds(&mut scene));
        for (share, computed) in [(0.5, 0), (0.95, 0), (-0.95, 0), (0.0, 0), (1.05, 1), (1.9, 0)] {
            scene.update(cube, |cube| {
                cube.set_position(Vector3::y() * 0.49 + slide * share * REUSE)?;
                cube.set_orientation(UnitQuaternion::new(turn * share * REUSE))
            })?;
            let found = manifolds(&mut scene);
            assert_eq!(scene.statistics().narrow_tests, computed, "{share}");
            assert!(share > 1.0 || ids(found) == first);
        }
    }
    Ok(())
}

#[test]
fn no_other_change_is_taken_for_a_small_move() -> Outcome {
    type Change = fn(&mut Scene, [ObjectId; 2]) -> Outcome;
    let changes: [(Change, f32); 6] = [
        (|scene, [cube, _]| scene.update(cube, |cube| cube.set_margin(0.001)), 0.011),
        (|scene, [cube, _]| scene.update(cube, |cube| cube.set_scale([1.0, 1.2, 1.0])), 0.11),
        (|scene, [_, ground]| scene.deform(ground, square(0.002)), 0.012),
        (
            |scene, [cube, _]| {
                let ball = Sphere::new(0.6)?;
                scene.update(cube, |cube| {
                    cube.set_geometry(ball);
                    Ok(())
                })
            },
            0.11,
        ),
        // Both grow as one, so neither moves against the other.
        (
            |scene, _| {
                scene.update_all(|_, object, ()| {
                    object.set_matrix(
                        Matrix4::new_scaling(2.0) * Matrix4::from_column_slice(&object.matrix()),
                    )
                })
            },
            0.02,
        ),
        (|scene, _| scene.shift_origin([100.0, 0.0, 0.0]), 0.01),
    ];
    for (change, depth) in changes {
        let (mut scene, ids) = resting(Object::new(floor()), LOOK_AHEAD)?;
        change(&mut scene, ids)?;
        let found = manifolds(&mut scene);
        assert!((deepest(&found) - depth).abs() < 2e-5, "{found:?}, {depth}");
        assert!(
            scene.get(ids[0]).unwrap().nearest_point(found[0].points()[0].first)?.distance < 1e-4
        );
    }
    Ok(())
}

#[test]
fn no_touch_is_missed_and_no_point_stays_past_the_look_ahead() -> Outcome {
    for (ground, look_ahead) in
        [0.0, 0.001, LOOK_AHEAD].into_iter().flat_map(|it| [(0, it), (1, it)])
    {
        let (mut scene, [cube, _]) =
            resting([slab()?, Object::new(floor())][ground].clone(), look_ahead)?;
        for step in (-20..120).chain((-20..120).rev()) {
            let gap = 3e-4 * (step as f32 + 0.5);
            scene.update(cube, |cube| cube.set_position([0.0, 0.5 + gap, 0.0]))?;
            match &manifolds(&mut scene)[..] {
                [] => assert!(gap > 0.0 && gap > look_ahead - REUSE, "{gap}, {look_ahead}"),
                found => assert!(gap <= look_ahead && (deepest(found) + gap).abs() < 1e-6),
            }
        }
    }
    Ok(())
}

#[test]
fn under_every_edit_no_depth_is_off_by_more_than_the_reuse() -> Outcome {
    for seed in seeds(4) {
        let mut world = World::new(seed, 12)?;
        let exact = ContactOptions::default().with_look_ahead(LOOK_AHEAD)?;
        world.scene.set_contact_options(exact.with_reuse(REUSE)?);
        for _ in 0..80 {
            world.stir(5e-4)?;
            let (found, touching) = (listing(world.scene.contacts()), world.touching());
            let accuracy = world.scene.accuracy();
            for (first, second, manifolds) in &found {
                let objects = [*first, *second].map(|id| world.object(id));
                // A touch is relative to the objects' size, and so is the accuracy.
                let slack = REUSE + 8.0 * accuracy.tolerance();
                assert!(objects[0].distance(objects[1]) < LOOK_AHEAD + slack);
                let fresh =
                    objects[0].with_accuracy(accuracy).contacts_within(objects[1], LOOK_AHEAD)?;
                if objects.iter().all(|it| it.geometry().as_shape().is_some()) && !fresh.is_empty()
                {
                    let depth = deepest(fresh.iter().as_slice());
                    let allowed = slack + 2.0 * accuracy.max_error() * depth.abs();
                    assert!((deepest(manifolds) - depth).abs() < allowed, "{objects:?}");
                }
            }
            let is_bounded = |id| world.object(id).geometry().downcast_ref::<HalfSpace>().is_none();
            for pair in touching.into_iter().filter(|pair| is_bounded(pair.0) || is_bounded(pair.1))
            {
                assert!(found.iter().any(|listed| (listed.0, listed.1) == pair));
            }
        }
    }
    Ok(())
}

#[test]
fn a_rollback_replays_bit_for_bit() -> Outcome {
    for seed in seeds(4) {
        let mut world = World::new(seed, 16)?;
        let options = ContactOptions::default().with_look_ahead(LOOK_AHEAD)?.with_reuse(REUSE)?;
        world.scene.set_contact_options(options.with_seamless(Layers::from_bits(seed % 2)));
        let frames = |world: &mut World| -> Outcome<Vec<_>> {
            let frame = |_| world.stir(1e-3).map(|()| format!("{:?}", world.scene.contacts()));
            (0..6).map(frame).collect()
        };
        let mut saved = world.scene.clone();
        for _ in 0..6 {
            saved.clone_from(&world.scene);
            let mut again = world.clone();
            let expected = frames(&mut world)?;
            assert!(frames(&mut again.clone())? == expected);
            std::mem::swap(&mut again.scene, &mut world.scene);
            again.scene.clone_from(&saved);
            assert!(frames(&mut again)? == expected);
            world = again;
        }
    }
    Ok(())
}
