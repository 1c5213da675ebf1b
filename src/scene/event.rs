//! The begins and ends that a scene reports without a table.

use super::id::ObjectId;

/// Two objects have started or stopped touching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Event {
    /// Which of the two it is.
    pub kind: EventKind,
    /// One object. At an end, it may have been removed.
    pub first: ObjectId,
    /// The other. An end names the two in the order that its begin did.
    pub second: ObjectId,
}

/// Whether a touch starts or stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The two touch, and did not before.
    Begin,
    /// They have moved apart, one was removed, or layers, spaces or an ignored pair now part them.
    End,
}
