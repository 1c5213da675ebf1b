//! Contacts and impacts, which are worked out only on request.

use bevy_ecs::entity::Entity;
use bevy_math::Vec3;
use graze3d::{ContactId, Manifold};

use crate::{ColliderError, CollisionWorld, Movement, vec3};

/// One point at which two colliders touch, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// One of the two.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
    /// The unit direction in which to move `entity` out.
    pub normal: Vec3,
    /// How far to move it. It is negative across a gap, with a look-ahead.
    pub depth: f32,
    /// The point of `entity`.
    pub point: Vec3,
    /// The point of `other`.
    pub other_point: Vec3,
    /// The same from frame to frame, while the same features of the pair touch.
    pub id: ContactId,
}

impl Contact {
    pub(crate) fn list<'a>(
        entity: Entity,
        other: Entity,
        manifolds: impl IntoIterator<Item = &'a Manifold>,
    ) -> impl Iterator<Item = Self> {
        manifolds.into_iter().flat_map(move |manifold| {
            manifold.points().iter().map(move |point| Self {
                entity,
                other,
                normal: vec3(manifold.normal),
                depth: point.depth,
                point: vec3(point.first),
                other_point: vec3(point.second),
                id: point.id,
            })
        })
    }
}

/// Where two colliders first touch as they move, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// One of the two.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
    /// The share of the movements that was made, from 0 to 1.
    pub t: f32,
    /// Where they touch.
    pub point: Vec3,
    /// The unit normal there, facing `entity`.
    pub normal: Vec3,
}

impl CollisionWorld {
    /// The contacts of every pair that touches, pair by pair.
    pub fn contacts(&mut self) -> Vec<Contact> {
        let mut all = Vec::new();
        for pair in self.scene.contacts().iter() {
            let (entity, other) = (self.entity(pair.first), self.entity(pair.second));
            all.extend(Contact::list(entity, other, pair.manifolds()));
        }
        all
    }

    /// Each pair's first impact, earliest first, if these entities all made their movements at once
    /// and the rest stood still. It finds what a fast thing would pass through between two frames.
    /// Nothing is moved, and an entity with no enabled collider hits nothing.
    ///
    /// # Errors
    /// If a movement is not finite or is past graze3d's limits, or an entity comes twice.
    pub fn impacts(
        &mut self,
        movements: impl IntoIterator<Item = (Entity, impl Into<Movement>)>,
    ) -> Result<Vec<Impact>, ColliderError> {
        let mut motions = Vec::new();
        for (entity, movement) in movements {
            let motion = movement.into().motion()?;
            motions.extend(self.id(entity).map(|id| (id, motion)));
        }
        let impacts = self.scene.impacts(motions)?.map(|impact| Impact {
            entity: self.entity(impact.first),
            other: self.entity(impact.second),
            t: impact.hit.t,
            point: vec3(impact.hit.point),
            normal: vec3(impact.hit.normal),
        });
        Ok(impacts.collect())
    }
}
