//! Meshes: soups of triangles and other convex parts.

mod builder;
mod deform;
mod soup;

use alloc::sync::Arc;
use core::fmt;

pub use builder::MeshBuilder;
use nalgebra::Point3;
pub(crate) use soup::Soup;

use crate::error::Error;

/// A set of convex parts over one list of vertices. A clone shares it.
///
/// Triangles and polygons are two-sided surfaces, so even a closed mesh is hollow; a polytope part
/// is solid. Vertices and parts keep the numbers that you gave them.
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<Soup>);

/// One part of a [`Mesh`], as indices into its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part<'a> {
    /// A single point.
    Point(u32),
    /// A line segment.
    Segment([u32; 2]),
    /// A triangle.
    Triangle([u32; 3]),
    /// A convex polygon with more than three corners.
    Polygon(&'a [u32]),
    /// The solid hull of more than three vertices.
    Polytope(&'a [u32]),
    /// Several triangles that count as one part, such as a face of an OBJ file.
    Face(&'a [[u32; 3]]),
}

impl Mesh {
    /// A mesh whose parts are these triangles.
    ///
    /// # Errors
    /// As for [`MeshBuilder::build`].
    pub fn from_triangles(
        vertices: impl IntoIterator<Item = impl Into<Point3<f32>>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, Error> {
        Self::builder(vertices).triangles(triangles).build()
    }

    /// Starts a mesh of mixed parts over these vertices.
    pub fn builder(vertices: impl IntoIterator<Item = impl Into<Point3<f32>>>) -> MeshBuilder {
        MeshBuilder::over(&mut vertices.into_iter().map(Into::into))
    }

    /// The vertices, in the local frame.
    pub fn vertices(&self) -> &[Point3<f32>] {
        &self.0.vertices
    }

    /// The part with this index, if there is one.
    pub fn part(&self, index: usize) -> Option<Part<'_>> {
        (index < self.0.part_count()).then(|| self.0.part(index))
    }

    /// The parts, in the order that they were given in.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<'_>> {
        (0..self.0.part_count()).map(|index| self.0.part(index))
    }

    /// Moves every vertex. Clones of the mesh keep the old ones; a mesh that has none changes in
    /// place without allocating, except when its tree has decayed and is rebuilt.
    ///
    /// # Errors
    /// If the count differs, or a vertex is not finite or is past the [`limits`](crate::limits).
    pub fn deform(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Result<(), Error> {
        self.deform_to(&mut vertices.into_iter().map(Into::into))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
