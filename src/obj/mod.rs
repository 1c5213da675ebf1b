//! Reads Wavefront OBJ files.

mod corner_tree;
mod parser;
#[cfg(test)]
mod tests;
mod text;
mod triangulate;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;
use std::io::Read;
use std::path::Path;

use nalgebra::Point3;

use crate::error::Error;
use crate::shape::{Mesh, MeshBuilder};

impl Mesh {
    /// Loads a Wavefront OBJ file. See [`Self::read_obj`] for what it may hold.
    ///
    /// # Errors
    /// If the file cannot be read, or is malformed; the message then names the line and the cause.
    pub fn load_obj(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| unreadable(&path.display(), &cause))?;
        parse(&bytes)?.into_mesh()
    }

    /// Reads Wavefront OBJ text, in UTF-8, UTF-16 or Latin-1 and with any line ends.
    ///
    /// Vertices keep the file's order, counted from 0. Each face is one part, in the file's
    /// order, however many triangles it needs; it may be concave or warped. Each link of an `l` is
    /// a segment and each index of a `p` a point. Normals, texture coordinates, colours, groups
    /// and materials are ignored, and free-form curves are refused.
    ///
    /// # Errors
    /// As for [`Self::load_obj`].
    pub fn read_obj(mut reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|cause| unreadable(&"the OBJ data", &cause))?;
        parse(&bytes)?.into_mesh()
    }
}

fn unreadable(name: &dyn Display, cause: &std::io::Error) -> Error {
    Error::Read { name: name.to_string(), cause: cause.to_string() }
}

impl Model {
    fn into_mesh(self) -> Result<Mesh, Error> {
        let add = |builder: MeshBuilder, element: Element| match element {
            Element::Point(vertex) => builder.point(vertex),
            Element::Segment(ends) => builder.segment(ends),
            Element::Face(range) => builder.face(range.map(|index| self.triangles[index as usize])),
        };
        self.elements.into_iter().fold(Mesh::builder(self.vertices), add).build()
    }
}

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
