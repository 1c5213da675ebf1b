//! The one error type.

use alloc::string::String;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or outside the range that the argument allows.
    #[error("{name} is {value:?}, but must be from {min:?} to {max:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// The number that was given.
        value: f64,
        /// The least that is allowed.
        min: f64,
        /// The most that is allowed.
        max: f64,
    },
    /// One of many vertices or heights is NaN, infinite or past
    /// [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    #[error("{name} {index} holds {value:?}, but must be finite and at most {max:e} in size")]
    #[non_exhaustive]
    BadElement {
        /// What the elements are.
        name: &'static str,
        /// Which of them is at fault.
        index: usize,
        /// The number that was given.
        value: f32,
        /// The greatest size that is allowed.
        max: f32,
    },
    /// A direction or a quaternion is zero.
    #[error("{name} has length 0, so it gives no direction")]
    #[non_exhaustive]
    ZeroLength {
        /// The argument.
        name: &'static str,
    },
    /// A matrix flattens space.
    #[error("{name} is singular: its determinant is {determinant:?}")]
    #[non_exhaustive]
    Singular {
        /// The argument.
        name: &'static str,
        /// The determinant of its linear part.
        determinant: f64,
    },
    /// A list that needs an element has none.
    #[error("{name} is empty")]
    #[non_exhaustive]
    Empty {
        /// The list.
        name: &'static str,
    },
    /// An index points past the end of its list.
    #[error("{name} {index} is out of range: there are {count}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// What the index counts.
        name: &'static str,
        /// The index that was given.
        index: usize,
        /// The length of the list.
        count: usize,
    },
    /// A list has the wrong length. Reading stops at the first element too many.
    #[error("got {actual} {name}, but need {expected}")]
    #[non_exhaustive]
    WrongCount {
        /// What the elements are.
        name: &'static str,
        /// How many were read.
        actual: usize,
        /// How many are needed.
        expected: usize,
    },
    /// A count is past one of the [`limits`](crate::limits).
    #[error("{name} is {count}, but the limit is {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What was counted.
        name: &'static str,
        /// The count that was reached.
        count: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// The call needs another kind of geometry, such as a mesh to deform.
    #[error("the geometry is {actual}, but must be {expected}")]
    #[non_exhaustive]
    WrongGeometry {
        /// The kind that was given.
        actual: &'static str,
        /// The kind that is needed.
        expected: &'static str,
    },
    /// An id or a class was removed, or belongs to another scene or table.
    #[error("{handle} was removed, or belongs to another {owner}")]
    #[non_exhaustive]
    UnknownHandle {
        /// The id or class, as `Debug` prints it.
        handle: String,
        /// `"scene"` or `"table"`.
        owner: &'static str,
    },
    /// A space would come to hold itself.
    #[error("a space cannot be put inside itself or inside a space that it holds")]
    #[non_exhaustive]
    SpaceCycle,
    /// The root space was to be removed or given a parent.
    #[error("the root space cannot be removed or given a parent")]
    #[non_exhaustive]
    RootSpace,
    /// A text file is malformed.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Parse {
        /// The line at fault, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read.
    #[error("cannot read {name}: {cause}")]
    #[non_exhaustive]
    Read {
        /// The path, or a word for the reader.
        name: String,
        /// What the system said.
        cause: String,
    },
    /// A progress callback asked for the work to stop.
    #[error("the work was cancelled")]
    Cancelled,
    /// A list that may name each object once names one again.
    #[error("{handle} is given more than once")]
    #[non_exhaustive]
    RepeatedHandle {
        /// The handle, as it prints.
        handle: String,
    },
}

impl Error {
    #[cold]
    pub(crate) fn unknown(handle: &dyn core::fmt::Debug, owner: &'static str) -> Self {
        Self::UnknownHandle { handle: alloc::format!("{handle:?}"), owner }
    }
}
