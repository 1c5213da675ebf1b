//! Meshes: triangles and other convex parts.

mod builder;
mod data;
mod deform;

use alloc::sync::Arc;
use core::fmt;

pub use builder::MeshBuilder;
pub(crate) use data::MeshData;
pub use data::Part;
use nalgebra::Point3;

use crate::error::Error;

/// A set of convex parts over one list of vertices. A clone shares it.
///
/// Triangles and polygons are two-sided surfaces, so even a closed mesh is hollow; a polytope part
/// is solid. Vertices and parts keep the numbers that you gave them.
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<MeshData>);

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
