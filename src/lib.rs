//! 3D collision detection for games.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod bounds;
pub mod convert;
mod error;
mod hull;
pub mod limits;
mod math;
#[cfg(feature = "obj")]
mod obj;
mod ray;
pub mod rotation;

pub use error::Error;
pub use nalgebra;
pub use ray::Ray;
