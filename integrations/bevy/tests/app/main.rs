//! The plugin in a real headless `App`. Expected values follow from the geometry.

mod colliders;
mod events;
mod game;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "mesh")]
mod meshes;
mod queries;

use std::cell::RefCell;
use std::time::Duration;

use bevy_ecs::system::RunSystemOnce;
use bevy_graze3d::RayHit;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use prelude::*;

mod prelude {
    pub use bevy_app::prelude::*;
    pub use bevy_ecs::prelude::*;
    pub use bevy_graze3d::prelude::*;
    pub use bevy_math::prelude::*;
    pub use bevy_shape::prelude::*;
    pub use bevy_time::prelude::*;
    pub use bevy_transform::prelude::*;
}

const FRAME: Duration = Duration::from_micros(16_667);

fn app_with(plugin: CollisionPlugin) -> App {
    _ = log::set_logger(&Warnings);
    log::set_max_level(log::LevelFilter::Warn);
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, plugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app
}

fn app() -> App {
    app_with(CollisionPlugin::default())
}

fn spawn(app: &mut App, collider: impl Into<Collider>, position: [f32; 3]) -> Entity {
    app.world_mut().spawn((collider.into(), Transform::from_translation(position.into()))).id()
}

fn edit<C: Component<Mutability = bevy_ecs::component::Mutable>>(
    app: &mut App,
    entity: Entity,
) -> Mut<'_, C> {
    app.world_mut().get_mut(entity).unwrap()
}

fn ask<R: 'static>(
    app: &mut App,
    question: impl Fn(SpatialQuery) -> R + Send + Sync + 'static,
) -> R {
    let system = move |spatial: SpatialQuery| Some(question(spatial));
    app.world_mut().run_system_once::<_, Option<R>, _>(system).unwrap().unwrap()
}

/// What is under a point at a height of 100.
fn below(app: &mut App, x: f32, z: f32) -> Option<RayHit> {
    let ray = Ray3d::new(Vec3::new(x, 100.0, z), Dir3::NEG_Y);
    ask(app, move |spatial| spatial.cast_ray(ray, f32::INFINITY, &SpatialFilter::ALL)).unwrap()
}

#[track_caller]
fn near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 2e-3, "{actual} is not {expected}");
}

/// Keeps each test's warnings apart: its systems run on its own thread.
struct Warnings;

thread_local!(static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("bevy_graze3d")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            WARNINGS.with_borrow_mut(|all| all.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}
