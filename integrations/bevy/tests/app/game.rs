//! A small game: a character walks through a level and collects pickups.

use crate::prelude::*;
use crate::{WARNINGS, app, app_with, edit, near, spawn};

#[derive(Component)]
struct Coin(u32);

#[derive(Component)]
struct Eye;

#[derive(Resource, Default)]
struct Purse(Vec<u32>);

fn setup(mut commands: Commands) {
    let block = |size: [f32; 3], center: [f32; 3]| {
        (Collider::from(Cuboid::from_size(size.into())), Transform::from_translation(center.into()))
    };
    // A floor, three stairs up to a landing, a hurdle on it, a drop, and a wall.
    commands.spawn(block([60.0, 1.0, 9.0], [0.0, -0.5, 0.0]));
    for stair in [1.0, 2.0, 3.0] {
        commands.spawn(block([12.0 - stair, 0.4 * stair, 9.0], [9.0 + stair / 2.0, 0.0, 0.0]));
    }
    commands.spawn(block([0.3, 2.8, 9.0], [11.0, 0.0, 0.0]));
    commands.spawn(block([1.0, 9.0, 9.0], [22.5, 0.0, 0.0]));
    // The last is out of reach.
    for (value, x, y) in
        [(1, 2.0, 0.5), (2, 8.0, 2.2), (3, 11.0, 3.0), (4, 20.0, 0.3), (5, 2.0, 2.2)]
    {
        let coin = Collider::from(Sphere::new(0.2));
        commands.spawn((Coin(value), coin, Sensor, Transform::from_xyz(x, y, 0.0)));
    }
    let shield = (Collider::from(Sphere::new(0.2)), Transform::from_xyz(0.0, 0.0, 0.5));
    commands
        .spawn((
            CharacterController::default(),
            Collider::from(Capsule3d::new(0.4, 1.0)),
            Transform::from_xyz(0.0, 1.0, 0.0),
            children![(Eye, Transform::from_xyz(0.0, 0.7, 0.0)), shield],
        ))
        .observe(collect);
}

fn steer(
    spatial: SpatialQuery,
    hero: Single<(Entity, &Transform, &mut CharacterController)>,
    coins: Query<&Coin>,
) -> Result {
    let (hero, transform, mut controller) = hero.into_inner();
    controller.velocity.x = 4.0;
    let is_solid = |entity| !coins.contains(entity);
    let knee = Ray3d::new(transform.translation - Vec3::Y * 0.2, Dir3::X);
    let ahead =
        spatial.cast_ray(knee, 1.8, &SpatialFilter::ALL.ignoring(hero).keeping(&is_solid))?;
    if ahead.is_some_and(|hit| hit.point.x < 15.0) && controller.footing() == Footing::Ground {
        controller.velocity.y = 5.0;
    }
    Ok(())
}

fn collect(
    on: On<CollisionBegin>,
    coins: Query<&Coin>,
    mut purse: ResMut<Purse>,
    mut commands: Commands,
) {
    if let Ok(coin) = coins.get(on.other) {
        purse.0.push(coin.0);
        commands.entity(on.other).despawn();
    }
}

#[test]
fn the_hero_collects_every_coin_in_reach() {
    for mut app in [app(), app_with(CollisionPlugin::new(FixedPostUpdate))] {
        app.init_resource::<Purse>().add_systems(Startup, setup).add_systems(Update, steer);
        let mut heroes = app.world_mut().query::<(&Transform, &CharacterController)>();
        let mut eyes = app.world_mut().query_filtered::<&GlobalTransform, With<Eye>>();
        for _ in 0..420 {
            app.update();
            let hero = heroes.single(app.world()).unwrap().0.translation;
            let eye = eyes.single(app.world()).unwrap().translation();
            assert!(eye.abs_diff_eq(hero + Vec3::Y * 0.7, 1e-4), "the camera does not lag");
        }
        assert_eq!(app.world().resource::<Purse>().0, [1, 2, 3, 4]);
        let (transform, controller) = heroes.single(app.world()).unwrap();
        assert!(transform.translation.abs_diff_eq(Vec3::new(21.6, 0.9, 0.0), 0.02));
        assert!(controller.hits().iter().any(|hit| hit.normal.abs_diff_eq(Vec3::NEG_X, 1e-4)));
    }
}

#[test]
fn a_character_rides_a_platform_whatever_its_parent() {
    let mut app = app();
    let raft = spawn(&mut app, Cuboid::new(4.0, 1.0, 4.0), [0.0, -0.5, 0.0]);
    let frame = Transform::from_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::splat(2.0));
    let parent = app.world_mut().spawn(frame).id();
    let hero = spawn(&mut app, Capsule3d::new(0.2, 0.5), [0.0, 0.46, 0.0]);
    app.world_mut().entity_mut(hero).insert((CharacterController::default(), ChildOf(parent)));
    (0..20).for_each(|_| app.update());
    for _ in 0..100 {
        edit::<Transform>(&mut app, raft).translation.z += 0.1;
        app.update();
    }
    let position = frame * app.world().get::<Transform>(hero).unwrap().translation;
    assert!(position.abs_diff_eq(Vec3::new(0.0, 0.9, 10.0), 0.02), "{position}");
    let controller = app.world().get::<CharacterController>(hero).unwrap();
    assert_eq!(controller.ground().map(|ground| ground.entity), Some(raft));
    near(controller.ground_velocity().z, 6.0);

    edit::<CharacterController>(&mut app, hero).velocity = Vec3::NAN;
    (0..3).for_each(|_| app.update());
    assert_eq!(WARNINGS.take().len(), 1);
    assert!(app.world().get::<Transform>(hero).unwrap().is_finite());
}
