//! Begins and ends, as messages and to observers.

use std::collections::BTreeSet;

use bevy_ecs::entity_disabling::Disabled;

use crate::prelude::*;
use crate::{app, app_with, edit, spawn};

/// Whether it is a begin, and the two entities.
#[derive(Resource, Default)]
struct Heard(Vec<(bool, Entity, Entity)>);

fn observe(app: &mut App) {
    app.init_resource::<Heard>()
        .add_observer(|on: On<CollisionBegin>, mut heard: ResMut<Heard>| {
            heard.0.push((true, on.entity, on.other));
        })
        .add_observer(|on: On<CollisionEnd>, mut heard: ResMut<Heard>| {
            heard.0.push((false, on.entity, on.other));
        });
}

/// Runs a frame, and gives its messages after checking that observers heard each from both sides.
fn frame(app: &mut App) -> Vec<(bool, Entity, Entity)> {
    app.update();
    let world = app.world_mut();
    let mut sent = Vec::new();
    let mut ends = world.resource_mut::<Messages<CollisionEnd>>();
    sent.extend(ends.drain().map(|end| (false, end.entity, end.other)));
    let mut begins = world.resource_mut::<Messages<CollisionBegin>>();
    sent.extend(begins.drain().map(|begin| (true, begin.entity, begin.other)));
    let both: Vec<_> = sent.iter().flat_map(|&(kind, a, b)| [(kind, a, b), (kind, b, a)]).collect();
    assert_eq!(std::mem::take(&mut world.resource_mut::<Heard>().0), both);
    sent
}

#[test]
fn an_end_names_an_entity_that_was_despawned() {
    let mut app = app();
    observe(&mut app);
    let [a, b] = [0.0, 1.5].map(|x| spawn(&mut app, Sphere::new(1.0), [x, 0.0, 0.0]));
    assert_eq!(frame(&mut app), [(true, a, b)]);
    edit::<Collider>(&mut app, a).set_shape(Cuboid::from_length(2.0));
    assert_eq!(frame(&mut app), [], "a new shape that still touches changes nothing");
    app.world_mut().despawn(a);
    let c = spawn(&mut app, Sphere::new(1.0), [0.0; 3]);
    assert_eq!(frame(&mut app), [(false, a, b), (true, c, b)]);
    edit::<Collider>(&mut app, b).collides_with = !Layers::FIRST;
    assert_eq!(frame(&mut app), [(false, c, b)]);
}

#[test]
fn a_slow_fixed_schedule_misses_nothing() {
    let mut app = app_with(CollisionPlugin::new(FixedPostUpdate));
    observe(&mut app);
    app.insert_resource(Time::<Fixed>::from_hz(5.0));
    let [a, b] = [0.0, 9.0].map(|x| spawn(&mut app, Sphere::new(1.0), [x, 0.0, 0.0]));
    app.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
        all.get_mut(b).unwrap().translation.x = 1.5;
    });
    let frames = |app: &mut App| (0..14).flat_map(|_| frame(app)).collect::<Vec<_>>();
    assert_eq!(frames(&mut app), [(true, a, b)], "in the step that moved it");
    app.world_mut().despawn(a);
    assert_eq!(frames(&mut app), [(false, a, b)]);
}

#[test]
fn the_events_add_up_to_the_pairs_that_touch() {
    let mut app = app();
    observe(&mut app);
    let (mut balls, mut touching) = (Vec::new(), BTreeSet::new());
    let mut all = app.world_mut().query_filtered::<(Entity, &Transform), With<Collider>>();
    // Multiples of the golden ratio scatter evenly, and never put two balls just in touch.
    let mut scatter = (0..).map(|step| (f64::from(step) * 0.618_033_988_75).fract() as f32);
    let mut next = || scatter.next().unwrap();
    for round in 0..600usize {
        let position = [next() * 9.0, 0.0, 0.0];
        balls.push(spawn(&mut app, Sphere::new(0.5), position));
        for action in [round % 7, round % 5] {
            let ball = balls[balls.len() - 1 - (next() * balls.len().min(20) as f32) as usize];
            let Ok(mut ball) = app.world_mut().get_entity_mut(ball) else { continue };
            match action {
                0 => ball.despawn(),
                1 => _ = ball.remove::<Collider>(),
                2 => _ = ball.insert(Disabled),
                3 => _ = ball.remove::<Disabled>().insert(Collider::from(Sphere::new(0.5))),
                4 => _ = ball.insert(Transform::from_scale(Vec3::ZERO)),
                _ => _ = ball.insert(Transform::from_xyz(next() * 9.0, 0.0, 0.0)),
            }
        }
        if let Some(old) = round.checked_sub(20) {
            _ = app.world_mut().try_despawn(balls[old]);
        }
        for (begins, a, b) in frame(&mut app) {
            assert!(if begins { touching.insert((a, b)) } else { touching.remove(&(a, b)) });
        }
        let live: Vec<_> = all.iter(app.world()).filter(|(_, at)| at.scale.x != 0.0).collect();
        let pairs = live.iter().flat_map(|a| live.iter().map(move |b| (a, b)));
        let expected: BTreeSet<_> = pairs
            .filter(|(a, b)| a.0 < b.0 && a.1.translation.distance(b.1.translation) <= 1.0)
            .map(|(a, b)| (a.0, b.0))
            .collect();
        let sorted = |(a, b): (Entity, Entity)| (a.min(b), a.max(b));
        assert_eq!(touching.iter().copied().map(sorted).collect::<BTreeSet<_>>(), expected);
        let mut world = app.world_mut().resource_mut::<CollisionWorld>();
        assert_eq!(world.collisions().map(sorted).collect::<BTreeSet<_>>(), expected);
    }
}
