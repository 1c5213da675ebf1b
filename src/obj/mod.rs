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
use std::fs::File;
use std::io::Read;
use std::path::Path;

use nalgebra::Point3;

use crate::error::Error;
use crate::limits::MAX_OBJ_BYTES;
use crate::shape::{Mesh, MeshBuilder};

impl Mesh {
    /// Loads a Wavefront OBJ file. See [`Self::read_obj`] for what it may hold.
    ///
    /// # Errors
    /// If the file cannot be read, is past the [`limits`](crate::limits) on its size or its
    /// lines, or is malformed; the message then names the line and the cause.
    pub fn load_obj(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = &path.display();
        let mut file = File::open(path).map_err(|cause| unreadable(name, &cause))?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OBJ_BYTES) {
            return Err(text::too_large(name, MAX_OBJ_BYTES));
        }
        parser::read(&mut file, name, MAX_OBJ_BYTES)?.into_mesh()
    }

    /// Reads Wavefront OBJ text, in UTF-8, UTF-16 or Latin-1 and with any line ends.
    ///
    /// Vertices keep the file's order, counted from 0. Each face is one part, in the file's
    /// order, however many triangles it needs; it may be concave or warped. A face of two corners
    /// is a segment, and of one a point, as are each link of an `l` and each index of a `p`.
    ///
    /// Normals, texture coordinates, colours, groups, materials and subdivision tags are skipped.
    /// So is a statement that is unknown, unless it could be a damaged vertex or face. Free-form
    /// curves are refused. The text is read as a stream, so it needs no buffering, and reading
    /// stops at the first fault.
    ///
    /// # Errors
    /// As for [`Self::load_obj`].
    pub fn read_obj(mut reader: impl Read) -> Result<Self, Error> {
        parser::read(&mut reader, &"the OBJ data", MAX_OBJ_BYTES)?.into_mesh()
    }
}

fn unreadable(name: &dyn Display, cause: &dyn Display) -> Error {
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
struct Model {
    /// Every `v` in file order, used or not.
    vertices: Vec<Point3<f32>>,
    /// The triangles of all the faces, wound as their faces are.
    triangles: Vec<[u32; 3]>,
    /// In file order, and never empty.
    elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq)]
enum Element {
    /// One index of a `p`, or an `f` of one corner.
    Point(u32),
    /// One link of an `l`, or an `f` of two corners.
    Segment([u32; 2]),
    /// An `f`, as its range of [`Model::triangles`]: two fewer than it has corners.
    Face(Range<u32>),
}

#[cold]
fn fault(line: usize, cause: impl Into<String>) -> Error {
    Error::Parse { line, cause: cause.into() }
}
