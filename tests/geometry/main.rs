//! Shapes, objects and their queries, through the public API.

mod cases;
mod certified;
mod judge;
mod model;
mod oracle;
#[allow(dead_code, reason = "the examples use the rest")]
#[path = "../../examples/support/random.rs"]
mod random;
mod vector;
