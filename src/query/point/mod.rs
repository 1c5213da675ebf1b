//! Questions about one point: whether an object holds it, and which of its own is nearest.

mod contains;
mod nearest;
mod rounded;
mod surface;

pub(crate) use contains::{clearly_contains, contains};
pub(crate) use nearest::nearest;
