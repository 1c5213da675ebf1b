//! What the examples share.

#![allow(dead_code, reason = "no one example uses all of it")]

pub mod car;
pub mod dynamics;
pub mod gun;
pub mod impulses;
pub mod model;
pub mod picture;
pub mod random;
