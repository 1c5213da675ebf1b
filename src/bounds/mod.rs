//! Bounding volumes and view frusta.
//!
//! ```
//! use graze3d::bounds::{Aabb, BoundingVolume, Obb};
//!
//! // Two parallel diagonal rods: only the oriented boxes tell them apart.
//! let first = [[0.0, 0.0, 0.0], [5.0, 5.0, 0.0]];
//! let second = [[1.0, 0.0, 0.0], [6.0, 5.0, 0.0]];
//! assert!(Aabb::from_points(first)?.intersects(&Aabb::from_points(second)?));
//! assert!(!Obb::from_points(first)?.intersects(&Obb::from_points(second)?));
//! # Ok::<(), graze3d::Error>(())
//! ```

mod aabb;
mod cloud;
mod dop;
mod extent;
mod frustum;
mod obb;
mod obb_fit;
mod slabs;
mod span;
mod sphere;
mod sphere_fit;
#[cfg(test)]
mod tests;
mod volume;

pub use aabb::Aabb;
pub use dop::{Dop14, Dop18, Dop26};
pub(crate) use extent::Extent;
pub use frustum::{Containment, Frustum};
pub use obb::Obb;
pub use sphere::BoundingSphere;
pub use volume::BoundingVolume;
pub(crate) use volume::Volume;

/// More than the rounding of a few `f64` sums and products of numbers up to `magnitude`.
/// Every test gives way by this much, so that touching counts.
#[inline]
fn slack(magnitude: f64) -> f64 {
    16.0 * f64::EPSILON * magnitude
}
