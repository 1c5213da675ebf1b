//! The contact manifolds of a whole scene, kept from frame to frame.

mod calls;
mod carry;
mod kept;
mod list;
mod options;
mod pass;
mod seams;
mod state;

pub(super) use kept::{Handle, KeptManifolds};
pub use list::{ContactList, ContactPair, ContactPairs};
pub use options::ContactOptions;
pub(super) use pass::PairSelection;
pub(super) use state::ContactState;
