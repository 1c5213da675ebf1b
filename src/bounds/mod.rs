//! Bounding volumes and view frusta.

mod aabb;
mod volume;

pub use aabb::Aabb;
pub use volume::BoundingVolume;
pub(crate) use volume::Extent;
