//! Moves characters through the colliders.

use bevy_ecs::prelude::*;
use bevy_math::{Vec3, Vec3A};
use bevy_time::Time;
use bevy_transform::components::{GlobalTransform, Transform};
use graze3d::{Character, CharacterStep, Footing, Mover};

use crate::{Collider, CollisionWorld, vec3};

/// Marks a [`Collider`] that characters pass through, such as a pickup or a trigger. It still has
/// collisions, and queries still see it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sensor;

/// Moves its entity by [`Self::velocity`]: along walls, up steps and slopes, and with the platform
/// that it stands on. To teleport it, set its `Transform`.
///
/// Its body is the entity's [`Collider`]. That is blocked by all in the layers that it collides with,
/// except each [`Sensor`] and its own descendants. It stops a hair short of what blocks it, so look
/// in [`Self::hits`] for those rather than for a collision.
#[derive(Component, Clone, Debug)]
#[require(Collider)]
pub struct CharacterController {
    /// In world space. Set its level part to walk and its upward part to jump. Each step adds
    /// gravity, and takes out what was blocked. It is relative to the ground, except in a jump.
    pub velocity: Vec3,
    /// An acceleration: at first, 9.81 down the y axis.
    pub gravity: Vec3,
    /// graze3d's controller, with the settings.
    pub character: Character,
    ground: Option<CharacterHit>,
    hits: Vec<CharacterHit>,
    ground_turn: f32,
    crushed: bool,
    warned: bool,
}

/// A surface that a character met, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// The collider's entity.
    pub entity: Entity,
    /// The point of it that was met.
    pub point: Vec3,
    /// Its unit normal, facing the character.
    pub normal: Vec3,
    /// How fast the character went into it.
    pub blocked_speed: f32,
}

impl CharacterController {
    /// A character at rest in the air, with these limits on slopes and steps.
    pub fn new(mover: Mover) -> Self {
        Self {
            velocity: Vec3::ZERO,
            gravity: Vec3::NEG_Y * 9.81,
            character: Character::new(mover),
            ground: None,
            hits: Vec::new(),
            ground_turn: 0.0,
            crushed: false,
            warned: false,
        }
    }

    /// What the last step ended on.
    pub fn footing(&self) -> Footing {
        self.character.footing()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<CharacterHit> {
        self.ground
    }

    /// The velocity of the ground under its feet. Add it to a jump to keep up with a platform.
    pub fn ground_velocity(&self) -> Vec3 {
        vec3(self.character.ground_velocity())
    }

    /// The angle by which the ground turned in the last step, counterclockwise about up. Add it to
    /// the way that the character faces.
    pub fn ground_turn(&self) -> f32 {
        self.ground_turn
    }

    /// The surfaces that stopped, turned, pushed or carried it in the last step, in order.
    pub fn hits(&self) -> &[CharacterHit] {
        &self.hits
    }

    /// Whether it is inside something, with no room nearby.
    pub fn is_crushed(&self) -> bool {
        self.crushed
    }

    fn record(&mut self, step: &CharacterStep, world: &CollisionWorld) {
        let hit = |hit: &graze3d::CharacterHit| CharacterHit {
            entity: world.entity(hit.id),
            point: vec3(hit.point),
            normal: vec3(hit.normal),
            blocked_speed: hit.blocked_speed,
        };
        self.hits.clear();
        self.hits.extend(step.hits().iter().map(hit));
        self.ground = step.ground.as_ref().map(hit);
        self.velocity = vec3(step.velocity);
        (self.ground_turn, self.crushed, self.warned) = (step.ground_turn, step.crushed, false);
    }
}

impl Default for CharacterController {
    fn default() -> Self {
        Self::new(Mover::default())
    }
}

pub(crate) fn advance(
    (time, mut world): (Res<Time>, ResMut<CollisionWorld>),
    mut characters: Query<(Entity, &mut CharacterController, &mut Transform, Option<&ChildOf>)>,
    mut placed: Query<(&mut GlobalTransform, Option<&Collider>)>,
    children: Query<&Children>,
    sensors: Query<(), With<Sensor>>,
    mut family: Local<Vec<Entity>>,
) {
    let dt = time.delta_secs();
    for (entity, mut controller, mut transform, parent) in &mut characters {
        let Ok(body) = world.object(entity) else { continue };
        family.clear();
        family.extend(std::iter::once(entity).chain(children.iter_descendants(entity)));
        let blocks = |_, other: &Entity| !sensors.contains(*other) && !family.contains(other);
        let velocity = (controller.velocity + controller.gravity * dt).to_array();
        let solids = world.scene.query().filter(blocks);
        let step = match controller.character.advance(&solids, body, velocity, dt) {
            Ok(step) => step,
            Err(error) => {
                if !std::mem::replace(&mut controller.warned, true) {
                    log::warn!("The character {entity} stands still until it is valid: {error}");
                }
                continue;
            }
        };
        controller.record(&step, &world);
        let shift = vec3(step.translation);
        if shift == Vec3::ZERO {
            continue;
        }
        transform.translation += match parent.and_then(|of| placed.get(of.parent()).ok()) {
            Some((outer, _)) => outer.affine().inverse().transform_vector3(shift),
            None => shift,
        };
        // Transforms have been propagated already, and a camera on the character must not lag.
        for &member in &*family {
            let Ok((mut global, collider)) = placed.get_mut(member) else { continue };
            let mut affine = global.affine();
            affine.translation += Vec3A::from(shift);
            *global = affine.into();
            if let Some(collider) = collider {
                world.place(member, collider, &global);
            }
        }
    }
}
