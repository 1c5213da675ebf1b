//! The placed forms that queries work on, from a whole object down to one convex piece.

mod bounds;
mod convex;
mod feature;
mod filter;
mod geometry;
mod instance;
mod piece;
mod simd;

pub(crate) use convex::{Convex, Core};
pub(crate) use feature::Focus;
pub(crate) use filter::PartFilter;
pub(crate) use geometry::{Form, Placed};
pub(crate) use instance::Instance;
pub(crate) use piece::{Piece, Source};
pub(crate) use simd::SimdCore;
