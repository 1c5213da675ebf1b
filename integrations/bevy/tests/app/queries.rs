//! The system parameter, contacts and impacts.

use std::f32::consts::PI;

use bevy_graze3d::ColliderError;

use crate::prelude::*;
use crate::{app, ask, near, spawn};

const GLASS: Layers = Layers::from_bits(2);

#[test]
fn queries_answer_in_entities_and_obey_the_filter() {
    let mut app = app();
    let pane = spawn(
        &mut app,
        Collider::from(Cuboid::from_length(2.0)).with_layers(GLASS),
        [4.0, 0.0, 0.0],
    );
    let ball = spawn(&mut app, Sphere::new(1.0), [9.0, 0.0, 0.0]);
    app.update();
    let outcome = ask(&mut app, move |spatial| -> Result<(), ColliderError> {
        let (ray, all) = (Ray3d::new(Vec3::ZERO, Dir3::X), &SpatialFilter::ALL);
        let hits = spatial.cast_ray_all(ray, 100.0, all)?;
        let hits: Vec<_> = hits.iter().map(|hit| (hit.entity, hit.distance, hit.normal)).collect();
        assert_eq!(hits, [(pane, 3.0, Vec3::NEG_X), (ball, 8.0, Vec3::NEG_X)]);
        assert_eq!(spatial.cast_ray(ray, 2.9, all)?, None);

        let (probe, is_ball) = (Collider::from(Sphere::new(0.5)), |entity| entity == ball);
        let filters =
            [all.clone().layers(!GLASS), all.clone().ignoring(pane), all.clone().keeping(&is_ball)];
        for filter in &filters {
            assert_eq!(spatial.cast_ray(ray, 100.0, filter)?.unwrap().entity, ball);
            let hit = spatial.sweep(&probe, Transform::IDENTITY, Vec3::X * 10.0, filter)?.unwrap();
            near(hit.t, 0.75);
            assert!(hit.entity == ball && hit.point.abs_diff_eq(Vec3::X * 8.0, 1e-2));
            let nearest = spatial.nearest(&probe, Transform::IDENTITY, filter)?.unwrap();
            assert_eq!(
                (nearest.entity, nearest.distance, nearest.point),
                (ball, 7.5, Vec3::X * 8.0)
            );
            assert_eq!(spatial.nearest_to_point(Vec3::ZERO, filter)?.unwrap().distance, 8.0);
            assert_eq!(spatial.containing_point(Vec3::X * 4.0, filter)?, []);
        }
        let stretched = Transform::from_xyz(6.5, 0.0, 0.0).with_scale(Vec3::new(3.1, 1.0, 1.0));
        assert_eq!(spatial.overlapping(&probe, stretched, all)?, [pane, ball]);

        // An upright rod of length 8 swings until it meets the pane's edge at (3, 1).
        let rod = Collider::from(Segment3d::new(Vec3::ZERO, Vec3::Y * 8.0));
        let swing = Movement { translation: Vec3::ZERO, rotation: Vec3::NEG_Z * PI / 2.0 };
        let hit = spatial.sweep(&rod, Transform::IDENTITY, swing, all)?.unwrap();
        near(hit.t, 3f32.atan() / (PI / 2.0));

        assert!(spatial.nearest_to_point(Vec3::NAN, all).is_err());
        assert!(spatial.cast_ray(ray, f32::NAN, all).is_err());
        assert!(spatial.sweep(&probe, Transform::IDENTITY, Vec3::INFINITY, all).is_err());
        assert!(spatial.overlapping(&Collider::default(), Transform::IDENTITY, all).is_err());
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn the_first_frame_sees_what_was_spawned_at_startup() {
    let mut app = app();
    app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn((Collider::from(Sphere::new(1.0)), Transform::from_xyz(5.0, 0.0, 0.0)));
    });
    app.add_systems(Update, |spatial: SpatialQuery| {
        let nearest = spatial.nearest_to_point(Vec3::ZERO, &SpatialFilter::ALL);
        assert_eq!(nearest.unwrap().unwrap().distance, 4.0);
    });
    app.update();
}

#[test]
fn contacts_come_for_one_pair_or_for_all() {
    let mut app = app();
    let floor = spawn(&mut app, Cuboid::new(9.0, 1.0, 9.0), [0.0, -0.5, 0.0]);
    let block = spawn(&mut app, Cuboid::from_length(1.0), [0.0, 0.49, 0.0]);
    app.update();
    let one = ask(&mut app, move |spatial| spatial.contacts(block, floor)).unwrap();
    let all = app.world_mut().resource_mut::<CollisionWorld>().contacts();
    assert_eq!((one.len(), all.len()), (4, 4));
    for contact in one.iter().chain(&all) {
        near(contact.depth, 0.01);
        near(contact.normal.y, if contact.entity == block { 1.0 } else { -1.0 });
        near(contact.point.y, if contact.entity == block { -0.01 } else { 0.0 });
        near(contact.other_point.x.abs(), 0.5);
    }
    app.world_mut().despawn(floor);
    let gone = ask(&mut app, move |spatial| spatial.contacts(block, floor));
    assert_eq!(gone, Err(ColliderError::NoCollider(floor)));
}

#[test]
fn impacts_catch_paths_that_cross_between_frames() {
    let mut app = app();
    let bullet = spawn(&mut app, Sphere::new(0.1), [-3.0, 0.0, 0.0]);
    let head = spawn(&mut app, Sphere::new(0.4), [0.0, 0.0, -4.0]);
    let bystander = app.world_mut().spawn_empty().id();
    app.update();
    let mut world = app.world_mut().resource_mut::<CollisionWorld>();
    // They start 5 apart and close at 10.
    let moves = [(bullet, Vec3::X * 6.0), (head, Vec3::Z * 8.0), (bystander, Vec3::X)];
    let [impact] = world.impacts(moves).unwrap()[..] else { panic!("one impact") };
    assert_eq!((impact.entity, impact.other), (bullet, head));
    near(impact.t, 0.45);
    assert!(impact.normal.abs_diff_eq(Vec3::new(-0.6, 0.0, 0.8), 1e-2));
    assert!(world.impacts([(bullet, Vec3::NAN)]).is_err());
}
