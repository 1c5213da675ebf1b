//! Rays, sweeps, overlaps and nearest points, in glam's types and entities.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use bevy_shape::Ray3d;
use bevy_transform::components::GlobalTransform;
use graze3d::{Filter, Layers, Motion, ObjectId, Ray};

use crate::{Collider, ColliderError, CollisionWorld, Contact, vec3};

/// Asks about every enabled [`Collider`], as of the last
/// [`CollisionSystems::Sync`](crate::CollisionSystems). All is in world space.
///
/// Each query fails only on a number that is not finite or is past graze3d's
/// [`limits`](graze3d::limits), or on a shape that is invalid. Only the [`SpatialFilter`] decides
/// what is seen: a shape's own layers play no part.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    world: Res<'w, CollisionWorld>,
}

/// Which colliders a [`SpatialQuery`] sees.
#[derive(Clone, Default)]
pub struct SpatialFilter<'a> {
    layers: Option<Layers>,
    ignored: Vec<Entity>,
    keep: Option<&'a dyn Fn(Entity) -> bool>,
}

impl<'a> SpatialFilter<'a> {
    /// Every collider.
    pub const ALL: Self = Self { layers: None, ignored: Vec::new(), keep: None };

    /// Only those in at least one of `layers`.
    #[must_use]
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Leaves out one more entity.
    #[must_use]
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.ignored.push(entity);
        self
    }

    /// Only those for which `keep` returns true, in place of any earlier closure.
    #[must_use]
    pub fn keeping(self, keep: &'a dyn Fn(Entity) -> bool) -> Self {
        Self { keep: Some(keep), ..self }
    }
}

/// How a shape moves in one sweep. A `Vec3` converts into one that does not turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Movement {
    /// The whole displacement.
    pub translation: Vec3,
    /// The turn about the shape's own position: the axis times the angle in radians.
    pub rotation: Vec3,
}

impl From<Vec3> for Movement {
    fn from(translation: Vec3) -> Self {
        Self { translation, rotation: Vec3::ZERO }
    }
}

impl Movement {
    pub(crate) fn motion(self) -> Result<Motion, graze3d::Error> {
        let (straight, angle) =
            (Motion::linear(self.translation.to_array())?, self.rotation.length());
        if angle == 0.0 {
            Ok(straight)
        } else {
            straight.with_rotation(self.rotation.to_array(), angle)
        }
    }
}

/// Where a ray meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The collider's entity.
    pub entity: Entity,
    /// From the ray's origin. It is 0 from inside a solid.
    pub distance: f32,
    /// The point that was hit.
    pub point: Vec3,
    /// The unit normal there, facing the ray's origin.
    pub normal: Vec3,
    /// The triangle of a mesh or a height field; otherwise 0.
    pub part: usize,
    /// The leaf of a compound; otherwise 0.
    pub child: usize,
}

/// Where a moving shape first touches a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// The collider's entity.
    pub entity: Entity,
    /// The share of the movement that was made, from 0 to 1.
    pub t: f32,
    /// The point that was touched.
    pub point: Vec3,
    /// The unit normal there, facing the moving shape.
    pub normal: Vec3,
    /// The triangle of a mesh or a height field; otherwise 0.
    pub part: usize,
    /// The leaf of a compound; otherwise 0.
    pub child: usize,
}

impl SweepHit {
    pub(crate) fn new(entity: Entity, hit: &graze3d::SweepHit) -> Self {
        let (point, normal) = (vec3(hit.point), vec3(hit.normal));
        Self { entity, t: hit.t, point, normal, part: hit.part, child: hit.child }
    }
}

/// The collider that is nearest a point or a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The collider's entity.
    pub entity: Entity,
    /// How far it is. It is 0 if they touch.
    pub distance: f32,
    /// Its nearest point.
    pub point: Vec3,
}

impl SpatialQuery<'_> {
    /// The first hit within `max_distance`, which may be infinite.
    pub fn cast_ray(
        &self,
        ray: Ray3d,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<RayHit>, ColliderError> {
        let hit = self.view(filter).cast_ray(&bounded(ray, max_distance)?);
        Ok(hit.map(|hit| self.ray_hit(hit)))
    }

    /// The first hit on each collider within `max_distance`, nearest first.
    pub fn cast_ray_all(
        &self,
        ray: Ray3d,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<RayHit>, ColliderError> {
        let hits = self.view(filter).cast_ray_all(&bounded(ray, max_distance)?);
        Ok(hits.map(|hit| self.ray_hit(hit)).collect())
    }

    /// The first collider that `shape` touches as it moves. One that it starts in is hit at 0.
    pub fn sweep(
        &self,
        shape: &Collider,
        start: impl Into<GlobalTransform>,
        movement: impl Into<Movement>,
        filter: &SpatialFilter,
    ) -> Result<Option<SweepHit>, ColliderError> {
        let hit =
            self.view(filter).sweep(&shape.placed(&start.into())?, &movement.into().motion()?);
        Ok(hit.map(|(id, hit)| SweepHit::new(self.world.entity(id), &hit)))
    }

    /// The colliders that touch `shape`.
    pub fn overlapping(
        &self,
        shape: &Collider,
        transform: impl Into<GlobalTransform>,
        filter: &SpatialFilter,
    ) -> Result<Vec<Entity>, ColliderError> {
        let found = self.view(filter).overlapping(&shape.placed(&transform.into())?);
        Ok(found.map(|id| self.world.entity(id)).collect())
    }

    /// The colliders that hold `point`. A triangle mesh is hollow.
    pub fn containing_point(
        &self,
        point: Vec3,
        filter: &SpatialFilter,
    ) -> Result<Vec<Entity>, ColliderError> {
        let found = self.view(filter).containing_point(point.to_array())?;
        Ok(found.map(|id| self.world.entity(id)).collect())
    }

    /// The collider that is nearest `shape`.
    pub fn nearest(
        &self,
        shape: &Collider,
        transform: impl Into<GlobalTransform>,
        filter: &SpatialFilter,
    ) -> Result<Option<Nearest>, ColliderError> {
        let found = self.view(filter).nearest(&shape.placed(&transform.into())?);
        Ok(found.map(|(id, closest)| self.nearest_at(id, closest.distance, vec3(closest.second))))
    }

    /// The collider that is nearest `point`.
    pub fn nearest_to_point(
        &self,
        point: Vec3,
        filter: &SpatialFilter,
    ) -> Result<Option<Nearest>, ColliderError> {
        let found = self.view(filter).nearest_to_point(point.to_array())?;
        Ok(found.map(|(id, nearest)| self.nearest_at(id, nearest.distance, vec3(nearest.point))))
    }

    /// Where two colliders touch, as when a [`CollisionBegin`](crate::CollisionBegin) names them.
    /// It fails if either has no enabled collider.
    pub fn contacts(&self, entity: Entity, other: Entity) -> Result<Vec<Contact>, ColliderError> {
        let first = self.world.object(entity)?.with_accuracy(self.world.scene.accuracy());
        let contacts = first.contacts(self.world.object(other)?);
        Ok(Contact::list(entity, other, &contacts).collect())
    }

    fn view<'a>(
        &'a self,
        filter: &'a SpatialFilter,
    ) -> graze3d::Query<'a, Entity, impl Filter<Entity>> {
        let all = self.world.scene.query();
        filter.layers.into_iter().fold(all, graze3d::Query::layers).filter(|_, entity: &Entity| {
            !filter.ignored.contains(entity) && filter.keep.is_none_or(|keep| keep(*entity))
        })
    }

    fn ray_hit(&self, (id, hit): (ObjectId, graze3d::RayHit)) -> RayHit {
        let (entity, point, normal) = (self.world.entity(id), vec3(hit.point), vec3(hit.normal));
        RayHit { entity, distance: hit.t, point, normal, part: hit.part, child: hit.child }
    }

    fn nearest_at(&self, id: ObjectId, distance: f32, point: Vec3) -> Nearest {
        Nearest { entity: self.world.entity(id), distance, point }
    }
}

fn bounded(ray: Ray3d, max_distance: f32) -> Result<Ray, graze3d::Error> {
    Ray::new(ray.origin.to_array(), ray.direction.to_array())?.with_max_t(max_distance)
}
