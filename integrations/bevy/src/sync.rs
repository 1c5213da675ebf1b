//! Keeps the scene in step with the components.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;

use crate::{Collider, CollisionWorld};

type Placed<'a> = (Entity, &'a Collider, &'a GlobalTransform);

pub(crate) fn sync(
    mut world: ResMut<CollisionWorld>,
    reshaped: Query<Placed, Changed<Collider>>,
    moved: Query<Placed, Changed<GlobalTransform>>,
) {
    let world = &mut *world;
    reshaped.iter().for_each(|(entity, collider, to)| world.put(entity, collider, to));
    moved.iter().for_each(|(entity, collider, to)| world.place(entity, collider, to));
}

/// An observer, so that no query finds an entity that is gone, and no removal is missed while a
/// fixed schedule waits.
pub(crate) fn on_remove(
    event: On<Remove<(Collider, GlobalTransform)>>,
    mut world: ResMut<CollisionWorld>,
) {
    world.remove(event.entity);
}

pub(crate) fn on_disable(event: On<Add<Disabled>>, mut world: ResMut<CollisionWorld>) {
    world.remove(event.entity);
}

pub(crate) fn on_enable(
    event: On<Remove<Disabled>>,
    mut colliders: Query<&mut Collider, Allow<Disabled>>,
) {
    if let Ok(mut collider) = colliders.get_mut(event.entity) {
        collider.set_changed();
    }
}
