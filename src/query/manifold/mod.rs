//! Contact manifolds for a rigid-body solver.

mod contacts;
mod gather;
mod internal_edge;
mod patches;

pub use contacts::{ContactId, ContactPoint, Contacts, Manifold};
pub(super) use internal_edge::{InternalEdge, internal_edge};
