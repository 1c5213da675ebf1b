//! Colliders follow their entities, and bad ones stand aside.

use bevy_ecs::entity_disabling::Disabled;

use crate::prelude::*;
use crate::{WARNINGS, app, ask, below, edit, near, spawn};

#[test]
fn a_collider_follows_shear_and_mirroring_through_the_hierarchy() {
    let mut app = app();
    let parent = app.world_mut().spawn(Transform::from_scale(Vec3::new(-3.0, 1.0, 1.0))).id();
    let turned = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_4));
    let cube = Collider::from(Cuboid::from_length(2f32.sqrt()));
    let child = app.world_mut().spawn((cube, turned, ChildOf(parent))).id();
    app.update();
    // A diamond, 6 wide and 2 high.
    near(below(&mut app, 1.5, 0.0).unwrap().point.y, 0.5);
    assert_eq!(below(&mut app, 3.1, 0.0), None);

    for frame in 0..20 {
        let mut outer = edit::<Transform>(&mut app, parent);
        outer.translation.y += 1.0;
        if frame % 3 == 0 {
            outer.rotate_x(0.4);
        }
        app.update();
        let object = app.world().resource::<CollisionWorld>().object(child).unwrap();
        let global = app.world().get::<GlobalTransform>(child).unwrap();
        assert_eq!(object.matrix(), global.to_matrix().to_cols_array());
    }
}

#[test]
fn primitives_have_bevys_sizes() {
    let frustum = ConicalFrustum { radius_top: 1.0, radius_bottom: 2.0, height: 4.0 };
    let [a, b, c] =
        [Vec3::new(-2.0, 0.0, -2.0), Vec3::new(-2.0, 0.0, 2.0), Vec3::new(2.0, 4.0, 0.0)];
    let cases: [(Collider, f32, Option<f32>); 17] = [
        (Sphere::new(5.0).into(), 3.0, Some(4.0)),
        (Cuboid::new(2.0, 4.0, 6.0).into(), 0.9, Some(2.0)),
        (Cuboid::new(2.0, 4.0, 6.0).into(), 1.1, None),
        (Capsule3d::new(0.5, 3.0).into(), 0.3, Some(1.9)),
        (Cylinder::new(0.5, 3.0).into(), 0.4, Some(1.5)),
        (Cone::new(1.0, 4.0).into(), 0.25, Some(1.0)),
        (frustum.into(), 1.5, Some(0.0)),
        (frustum.into(), 0.5, Some(2.0)),
        (Torus::new(1.0, 3.0).into(), 2.0, Some(1.0)),
        (Torus::new(1.0, 3.0).into(), 0.9, None),
        (Triangle3d::new(a, b, c).into(), 1.0, Some(3.0)),
        (Tetrahedron::new(a, b, c, Vec3::NEG_Y).into(), 1.0, Some(3.0)),
        (Plane3d::new(Vec3::new(-1.0, 1.0, 0.0), Vec2::splat(2.0)).into(), 1.4, Some(1.4)),
        (Plane3d::new(Vec3::new(-1.0, 1.0, 0.0), Vec2::splat(2.0)).into(), 1.5, None),
        (InfinitePlane3d::new(Vec3::new(-1.0, 1.0, 0.0)).into(), 50.0, Some(50.0)),
        (Collider::from(Segment3d::new(a, b)).with_margin(0.5), -2.0, Some(0.5)),
        (Collider::from(Polyline3d::new([c, a, b])).with_margin(0.5), -2.0, Some(0.5)),
    ];
    let mut app = app();
    let entity = spawn(&mut app, Collider::default(), [0.0; 3]);
    for (collider, x, top) in cases {
        app.world_mut().entity_mut(entity).insert(collider.clone());
        app.update();
        let found = below(&mut app, x, 0.0).map(|hit| hit.point.y);
        let error = found.zip(top).map(|(found, top)| (found - top).abs());
        assert!(error.map_or(found == top, |error| error < 5e-3), "{collider:?}: {found:?}");
    }
}

#[test]
fn a_bad_collider_is_disabled_with_one_warning_until_it_is_mended() {
    type Fault = fn(&mut Transform, &mut Collider);
    let faults: [(Fault, &str); 6] = [
        (|transform, _| transform.scale.y = 0.0, "singular"),
        (|transform, _| transform.translation.x = f32::NAN, "NaN"),
        (|transform, _| transform.rotation = Quat::NAN, "NaN"),
        (|transform, _| transform.translation.z = 1e30, "must be from"),
        (|_, collider| collider.margin = -1.0, "margin"),
        (|_, collider| collider.set_shape(Sphere { radius: -1.0 }), "radius"),
    ];
    let mut app = app();
    let floor = spawn(&mut app, Cuboid::new(9.0, 1.0, 9.0), [0.0, -3.0, 0.0]);
    let ball = spawn(&mut app, Sphere::new(1.0), [0.0; 3]);
    let mut parts = app.world_mut().query::<(&mut Transform, &mut Collider)>();
    for (fault, cause) in faults {
        for _ in 0..3 {
            let (mut transform, mut collider) = parts.get_mut(app.world_mut(), ball).unwrap();
            fault(&mut transform, &mut collider);
            app.update();
            assert_eq!(below(&mut app, 0.0, 0.0).unwrap().entity, floor);
        }
        let warnings = WARNINGS.take();
        assert!(warnings.len() == 1 && warnings[0].contains(cause), "{warnings:?}");
        assert!(warnings[0].contains(&ball.to_string()));

        app.world_mut().entity_mut(ball).insert(Transform::IDENTITY);
        if matches!(cause, "margin" | "radius") {
            app.world_mut().entity_mut(ball).insert(Collider::from(Sphere::new(1.0)));
        }
        app.update();
        assert_eq!(below(&mut app, 0.0, 0.0).unwrap().entity, ball);
    }
}

#[test]
fn what_is_removed_or_disabled_is_gone_at_once() {
    let removals: [fn(EntityWorldMut); 5] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<Collider>(),
        |mut entity| _ = entity.remove::<GlobalTransform>(),
        |mut entity| _ = entity.clear(),
        |mut entity| _ = entity.insert(Disabled),
    ];
    let (mut app, mut ball) = (app(), Entity::PLACEHOLDER);
    for remove in removals {
        ball = spawn(&mut app, Sphere::new(1.0), [0.0; 3]);
        app.update();
        assert_eq!(below(&mut app, 0.0, 0.0).unwrap().entity, ball);
        remove(app.world_mut().entity_mut(ball));
        assert_eq!(below(&mut app, 0.0, 0.0), None);
        app.update();
        assert!(app.world().resource::<CollisionWorld>().scene().is_empty());
    }
    app.world_mut().entity_mut(ball).remove::<Disabled>();
    let twin = app.world_mut().entity_mut(ball).clone_and_spawn();
    app.update();
    let mut found =
        ask(&mut app, |spatial| spatial.containing_point(Vec3::ZERO, &SpatialFilter::ALL)).unwrap();
    found.sort_by_key(|&entity| entity != ball);
    assert_eq!(found, [ball, twin]);
}

#[test]
fn only_what_changed_is_tested_again() {
    let mut app = app();
    let row: Vec<_> =
        (0..100).map(|x| spawn(&mut app, Sphere::new(0.6), [x as f32, 0.0, 0.0])).collect();
    let tests = |app: &mut App| {
        app.update();
        app.world().resource::<CollisionWorld>().scene().statistics().narrow_tests
    };
    assert!(tests(&mut app) >= 99);
    tests(&mut app);
    assert_eq!(tests(&mut app), 0);
    edit::<Transform>(&mut app, row[50]).translation.x += 0.3;
    assert!((1..=4).contains(&tests(&mut app)));
}
