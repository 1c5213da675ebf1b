//! The one error type.

use bevy_ecs::entity::Entity;

/// Why a collider is disabled, or a query was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ColliderError {
    /// graze3d refused a number or a shape.
    #[error(transparent)]
    Invalid(#[from] graze3d::Error),
    /// The collider is a default one, or is waiting for its mesh to load.
    #[error("the collider has no geometry yet")]
    Pending,
    /// A Bevy mesh has no positions or triangles that can be read.
    #[error("cannot read the mesh: {0}")]
    Mesh(String),
    /// The entity has no collider, or one that is disabled or has yet to be synced.
    #[error("{0} has no enabled collider")]
    NoCollider(Entity),
}
