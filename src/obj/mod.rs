//! Reads Wavefront OBJ files.

mod corner_tree;
mod parser;
#[cfg(test)]
mod tests;
mod text;
mod triangulate;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use nalgebra::Point3;

use crate::error::Error;

/// The geometry of a file. Every index is in range and counts from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Model {
    /// Every `v` in file order, used or not.
    pub(crate) vertices: Vec<Point3<f32>>,
    /// The triangles of all the faces, wound as their faces are.
    pub(crate) triangles: Vec<[u32; 3]>,
    /// In file order, and never empty.
    pub(crate) elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Element {
    /// One index of a `p`.
    Point(u32),
    /// One link of an `l`.
    Segment([u32; 2]),
    /// An `f`, as its range of [`Model::triangles`]: two fewer than it has corners.
    Face(Range<u32>),
}

/// Reads a whole file. Every failure is an [`Error::Parse`].
pub(crate) fn parse(bytes: &[u8]) -> Result<Model, Error> {
    parser::read(&text::decode(bytes)?)
}

#[cold]
fn fault(line: usize, cause: impl Into<String>) -> Error {
    Error::Parse { line, cause: cause.into() }
}
