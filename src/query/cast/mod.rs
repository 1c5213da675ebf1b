//! Rays, and the linear and rotating times of impact (TOI) behind sweeps.
//!
//! `sweep` picks the way. `linear` and `rotating` find the pairs of pieces that come near, and say
//! how each pair touches. `joined` picks among those, so that the pieces act as one surface.

mod crossings;
mod depenetration;
mod inside;
mod joined;
mod linear;
mod ray;
mod ray_convex;
mod ray_field;
mod ray_general;
mod ray_hit;
mod ray_surface;
mod ray_voxels;
mod rotating;
mod sweep;
mod sweep_hit;
mod toi;
mod touch;
mod wanted;

pub(crate) use crossings::crossings;
pub(crate) use inside::encloses;
pub(crate) use joined::Joined;
pub(crate) use ray::cast_ray;
pub(crate) use ray_general::cast_ray_at_parts;
pub use ray_hit::{RayHit, Side, TriangleHit};
pub use sweep_hit::{Start, SweepHit};
pub(crate) use wanted::Wanted;
