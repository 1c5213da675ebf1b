//! Tells of the pairs that start and stop touching.

use bevy_ecs::prelude::*;
use graze3d::EventKind;

use crate::CollisionWorld;

/// Two colliders have started to touch.
///
/// As a message it comes once for the pair. As an observer event it comes once for each of the two,
/// with that one as `entity`.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionBegin {
    /// One of the two, and an observer's target.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
}

/// Two colliders have stopped touching. It comes as [`CollisionBegin`] does, and every begin gets
/// exactly one, with the two in the same order.
///
/// Either may have been despawned, disabled or have lost its collider. A despawned entity's own
/// observers are gone, but global ones still hear of it.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionEnd {
    /// One of the two, and an observer's target.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
}

pub(crate) fn report(
    mut world: ResMut<CollisionWorld>,
    mut begins: MessageWriter<CollisionBegin>,
    mut ends: MessageWriter<CollisionEnd>,
    mut commands: Commands,
) {
    for event in world.scene.events() {
        let (entity, other) = (world.entity(event.first), world.entity(event.second));
        if event.kind == EventKind::Begin {
            begins.write(CollisionBegin { entity, other });
            commands.trigger(CollisionBegin { entity, other });
            commands.trigger(CollisionBegin { entity: other, other: entity });
        } else {
            ends.write(CollisionEnd { entity, other });
            commands.trigger(CollisionEnd { entity, other });
            commands.trigger(CollisionEnd { entity: other, other: entity });
        }
    }
    world.departed.clear();
}
