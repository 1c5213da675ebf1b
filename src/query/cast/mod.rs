//! Rays, and the linear and rotating times of impact (TOI) behind sweeps.

mod inside;
mod ray;
mod ray_hit;
mod ray_surface;
mod ray_voxels;
mod rotating;
mod sweep;
mod sweep_hit;
mod toi;
mod wanted;

pub(crate) use inside::encloses;
pub(crate) use ray::cast_ray;
pub use ray_hit::{RayHit, Side, TriangleHit};
pub use sweep_hit::{Start, SweepHit};
pub(crate) use wanted::Wanted;
