//! A frame of 10,000 moving colliders: the plugin's systems against a bare scene.
//!
//! Both get the same placements and report the same events, in turns. The bare scene takes its
//! quickest route, `update_all` with a position and an orientation. Bevy's own propagation of
//! transforms is left out, since a game pays for it with or without colliders.

use std::time::Instant;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_graze3d::graze3d::{Error, Object, Scene};
use bevy_graze3d::prelude::*;
use bevy_math::{Quat, Vec3, Vec3Swizzles};
use bevy_shape::{Capsule3d, Cuboid, Cylinder, Sphere};
use bevy_transform::prelude::*;

const COLLIDERS: usize = 10_000;
const FRAMES: usize = 300;
/// The side of the cube that they move in.
const ROOM: f32 = 50.0;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Step;

#[derive(Resource)]
struct Started(Instant);

/// Evenly spread points of the unit cube.
fn scatter(index: usize) -> Vec3 {
    Vec3::from([2f64, 3.0, 5.0].map(|root| ((index * index) as f64 * root.sqrt()).fract() as f32))
}

fn pose(index: usize, frame: usize, spin: f32) -> Transform {
    let (time, heading) = (frame as f32 / 60.0, scatter(index + COLLIDERS) - 0.5);
    Transform::from_translation(scatter(index) * ROOM + heading * 4.0 * time)
        .with_rotation(Quat::from_scaled_axis(heading.zxy() * (6.0 + spin * time)))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn race(name: &str, spin: f32) -> Result<(), Error> {
    let shapes: [Collider; 4] = [
        Sphere::new(0.5).into(),
        Cuboid::new(1.0, 0.8, 0.6).into(),
        Capsule3d::new(0.3, 0.8).into(),
        Cylinder::new(0.4, 1.0).into(),
    ];
    let (mut app, mut scene, mut entities) = (App::new(), Scene::new(), Vec::new());
    app.add_plugins(CollisionPlugin::new(Step)).insert_resource(Started(Instant::now()));
    let start = |mut started: ResMut<Started>| started.0 = Instant::now();
    app.add_systems(Step, start.after(TransformSystems::Propagate).before(CollisionSystems::Sync));
    for (index, shape) in shapes.iter().cycle().take(COLLIDERS).enumerate() {
        entities.push(app.world_mut().spawn(shape.clone()).id());
        scene.insert(Object::new(shape.geometry().expect("a valid shape")), index);
    }

    let (mut bare, mut plugin, mut events) = (Vec::new(), Vec::new(), [0, 0]);
    for frame in 0..FRAMES {
        let poses: Vec<_> = (0..COLLIDERS).map(|index| pose(index, frame, spin)).collect();
        let started = Instant::now();
        scene.update_all(|_, object, &mut index| {
            object.set_position(poses[index].translation.to_array())?;
            if spin != 0.0 || frame == 0 {
                object.set_orientation(poses[index].rotation.to_array())?;
            }
            Ok(())
        })?;
        events[0] += scene.events().count();
        bare.push(started.elapsed().as_secs_f64());

        let world = app.world_mut();
        for (&entity, pose) in entities.iter().zip(poses) {
            *world.get_mut(entity).expect("a collider has a transform") = pose;
        }
        world.run_schedule(Step);
        plugin.push(world.resource::<Started>().0.elapsed().as_secs_f64());
        events[1] += world.resource_mut::<Messages<CollisionBegin>>().drain().count();
        events[1] += world.resource_mut::<Messages<CollisionEnd>>().drain().count();
    }
    assert!(events[0].abs_diff(events[1]) * 1000 <= events[0], "the two see other events");
    let (bare, plugin) = (median(bare) * 1e6, median(plugin) * 1e6);
    println!(
        "{name:8} {} events a frame, scene {bare:.0} us, plugin {plugin:.0} us: {:+.0}%",
        events[0] / FRAMES,
        100.0 * (plugin / bare - 1.0),
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    race("sliding", 0.0)?;
    race("tumbling", 2.0)
}
