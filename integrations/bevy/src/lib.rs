#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod character;
mod collider;
mod contacts;
mod error;
mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "mesh")]
mod mesh;
mod plugin;
mod primitives;
mod query;
mod sync;
mod world;

pub use character::{CharacterController, CharacterHit, Sensor};
pub use collider::Collider;
pub use contacts::{Contact, Impact};
pub use error::ColliderError;
pub use events::{CollisionBegin, CollisionEnd};
#[cfg(feature = "gizmos")]
pub use gizmos::{ColliderGizmos, ColliderGizmosPlugin};
pub use graze3d;
#[cfg(feature = "mesh")]
pub use mesh::MeshCollider;
pub use plugin::{CollisionPlugin, CollisionSystems};
pub use query::{Movement, Nearest, RayHit, SpatialFilter, SpatialQuery, SweepHit};
pub use world::CollisionWorld;

/// What most games use. No name here is also in Bevy's prelude.
pub mod prelude {
    pub use graze3d::{Footing, Layers, Mover};

    #[cfg(feature = "gizmos")]
    pub use crate::ColliderGizmosPlugin;
    #[cfg(feature = "mesh")]
    pub use crate::MeshCollider;
    pub use crate::{
        CharacterController, Collider, CollisionBegin, CollisionEnd, CollisionPlugin,
        CollisionSystems, CollisionWorld, Movement, Sensor, SpatialFilter, SpatialQuery,
    };
}

/// One of graze3d's points or vectors. Its `glam033` feature would do this too, but would switch all
/// of Bevy's glam to `libm`.
fn vec3(coordinates: impl Into<[f32; 3]>) -> bevy_math::Vec3 {
    bevy_math::Vec3::from_array(coordinates.into())
}
