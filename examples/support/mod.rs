//! What the examples share.

#![allow(dead_code, reason = "no one example uses all of it")]

pub mod picture;
pub mod random;
