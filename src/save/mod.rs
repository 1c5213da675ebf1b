//! Saves and loads with serde, through a small description rather than the trees.
//!
//! `v2` is the description that is written. `v1` is still read, and `migrate` brings it up to date.
//! The rest converts to and from `v2`, and loads through the same constructors that a program calls.
//!
//! Compact formats go by position, so once a version is released no field may be added, moved or
//! skipped. No description holds itself, so no file nests deeply, and no list has elements that
//! take no bytes, so a false length ends with the file.

macro_rules! described {
    ($($item:item)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

mod budget;
mod character;
mod impls;
mod keys;
mod labels;
mod migrate;
mod object;
mod read_geometry;
mod scene;
mod shapes;
mod v1;
mod v2;
mod version;
mod write_geometry;

use alloc::string::{String, ToString};
use core::fmt;

use crate::error::Error;

/// Why something cannot be saved or loaded. It reaches the caller as the format's own error.
#[derive(Debug)]
struct Fault(String);

type SaveResult<T> = Result<T, Fault>;

impl Fault {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }

    /// Names the element of a list that is at fault.
    fn at(self, list: &str, index: usize) -> Self {
        Self(alloc::format!("{list} {index}: {}", self.0))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The element of `list` that a description refers to.
fn look_up<'a, T>(name: &'static str, list: &'a [T], index: u32) -> Result<&'a T, Error> {
    Ok(&list[crate::limits::index(name, index as usize, list.len())?])
}
