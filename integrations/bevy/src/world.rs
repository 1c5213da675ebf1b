//! The scene behind the components, and which entity is which object.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::GlobalTransform;
use graze3d::{Accuracy, ContactOptions, Object, ObjectId, Scene};

use crate::collider::{Collider, matrix};
use crate::{ColliderError, vec3};

/// Every enabled [`Collider`], as of the last [`CollisionSystems::Sync`](crate::CollisionSystems).
///
/// It lists pairs, contacts and impacts. For rays, sweeps and overlaps there is
/// [`SpatialQuery`](crate::SpatialQuery).
#[derive(Resource, Default)]
pub struct CollisionWorld {
    pub(crate) scene: Scene<Entity>,
    /// By entity index, which is quicker than a map and spares the entity a component.
    states: Vec<State>,
    /// The objects that have been removed, whose collisions have yet to end.
    pub(crate) departed: HashMap<ObjectId, Entity>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Absent,
    /// The warning has been given.
    Invalid,
    Enabled(ObjectId),
}

impl CollisionWorld {
    /// graze3d's own scene, for the queries that this crate does not wrap.
    pub fn scene(&self) -> &Scene<Entity> {
        &self.scene
    }

    /// The id of an entity's collider in [`Self::scene`], while it is enabled.
    pub fn id(&self, entity: Entity) -> Option<ObjectId> {
        match self.state(entity) {
            State::Enabled(id) if self.scene.data(id) == Some(&entity) => Some(id),
            _ => None,
        }
    }

    /// An entity's collider as it is placed.
    ///
    /// # Errors
    /// If it has none that is enabled.
    pub fn object(&self, entity: Entity) -> Result<&Object, ColliderError> {
        self.id(entity).and_then(|id| self.scene.get(id)).ok_or(ColliderError::NoCollider(entity))
    }

    /// Sets the accuracy of all queries and collisions.
    pub fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.scene.set_accuracy(accuracy);
    }

    /// Sets how [`Self::contacts`] finds and keeps them.
    pub fn set_contact_options(&mut self, options: ContactOptions) {
        self.scene.set_contact_options(options);
    }

    /// Every pair that touches.
    pub fn collisions(&mut self) -> impl Iterator<Item = (Entity, Entity)> {
        let pairs = self.scene.collisions();
        pairs.map(|(first, second)| (self.entity(first), self.entity(second)))
    }

    /// Gives `draw` the ends of each line of every collider's wireframe.
    pub fn debug_lines(&self, mut draw: impl FnMut(Entity, Vec3, Vec3)) {
        for (_, object, &entity) in self.scene.iter() {
            graze3d::debug::object(object, [1.0; 3], |line| {
                draw(entity, vec3(line.start), vec3(line.end));
            });
        }
    }

    /// The entity of an id that the scene has just given.
    pub(crate) fn entity(&self, id: ObjectId) -> Entity {
        *self.scene.data(id).or_else(|| self.departed.get(&id)).unwrap_or(&Entity::PLACEHOLDER)
    }

    #[inline]
    fn state(&self, entity: Entity) -> State {
        self.states.get(entity.index_u32() as usize).copied().unwrap_or_default()
    }

    fn set_state(&mut self, entity: Entity, state: State) {
        let index = entity.index_u32() as usize;
        if index >= self.states.len() {
            self.states.resize(index + 1, State::Absent);
        }
        self.states[index] = state;
    }

    /// Adds, replaces or disables an entity's object. One that is replaced keeps its collisions.
    pub(crate) fn put(&mut self, entity: Entity, collider: &Collider, transform: &GlobalTransform) {
        match (collider.placed(transform), self.state(entity)) {
            (Ok(object), State::Enabled(id)) => {
                _ = self.scene.update(id, |held| {
                    *held = object;
                    Ok(())
                });
            }
            (Ok(object), _) => {
                let id = self.scene.insert(object, entity);
                self.set_state(entity, State::Enabled(id));
            }
            (Err(ColliderError::Pending), _) => self.remove(entity),
            (Err(_), State::Invalid) => {}
            (Err(error), _) => {
                log::warn!("The collider of {entity} is disabled until it is valid: {error}");
                self.remove(entity);
                self.set_state(entity, State::Invalid);
            }
        }
    }

    /// Follows a change of the transform alone.
    #[inline]
    pub(crate) fn place(&mut self, entity: Entity, collider: &Collider, to: &GlobalTransform) {
        let matrix = matrix(to);
        let follow = |object: &mut Object| {
            // A new position needs none of a new matrix's checks.
            if object.matrix()[..12] == matrix[..12] {
                object.set_position([matrix[12], matrix[13], matrix[14]])
            } else {
                object.set_matrix(matrix)
            }
        };
        match self.state(entity) {
            State::Enabled(id) if self.scene.update(id, follow).is_ok() => {}
            _ => self.put(entity, collider, to),
        }
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        let state = self.states.get_mut(entity.index_u32() as usize).map(std::mem::take);
        if let Some(State::Enabled(id)) = state {
            self.scene.remove(id);
            self.departed.insert(id, entity);
        }
    }
}
