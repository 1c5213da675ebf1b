//! Gathers and checks the parts of a mesh.

use alloc::sync::Arc;

use nalgebra::Point3;

use super::data::PieceKind;
use super::{Mesh, MeshData};
use crate::error::Error;
use crate::limits::{self, MAX_PARTS};
use crate::tree::Threads;

/// Gathers the parts of a [`Mesh`], which are numbered in the order added. The first error is
/// kept for [`Self::build`] to return. The default has no vertices yet.
///
/// A polygon or a polytope is the convex hull of its vertices, which need not be in order,
/// distinct or on the outside. With three or fewer, it is a triangle, a segment or a point.
///
/// ```
/// use graze3d::shape::Mesh;
///
/// let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, 0.0]];
/// let rock = [[1.0, 0.0, 1.0], [2.0, 0.0, 1.0], [1.0, 0.0, 2.0], [1.0, 1.0, 1.0]];
/// let mesh = Mesh::builder(floor).polygon(0..4).polytope_from_points(rock).build()?;
/// assert_eq!((mesh.parts().len(), mesh.vertices().len()), (2, 8));
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder(Result<MeshData, Error>);

impl Default for MeshBuilder {
    fn default() -> Self {
        Self(Ok(MeshData::EMPTY))
    }
}

impl MeshBuilder {
    pub(super) fn over(vertices: &mut dyn Iterator<Item = Point3<f32>>) -> Self {
        Self(limits::vertices(vertices).map(|vertices| MeshData { vertices, ..MeshData::EMPTY }))
    }

    /// Adds a point.
    pub fn point(self, vertex: u32) -> Self {
        self.polygon([vertex])
    }

    /// Adds a segment.
    pub fn segment(self, vertices: [u32; 2]) -> Self {
        self.polygon(vertices)
    }

    /// Adds a triangle.
    pub fn triangle(self, vertices: [u32; 3]) -> Self {
        self.triangles([vertices])
    }

    /// Adds triangles, each a part of its own.
    pub fn triangles(self, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.then(&mut triangles.into_iter(), |data, triangles| data.add_triangles(triangles))
    }

    /// Adds triangles that count as one part, such as those of a concave face.
    pub fn face(self, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.then(&mut triangles.into_iter(), |data, triangles| data.add_face(triangles))
    }

    /// Adds a flat convex polygon, by indices or by a range.
    pub fn polygon(self, vertices: impl IntoIterator<Item = u32>) -> Self {
        self.then(&mut vertices.into_iter(), |data, indices| {
            data.add_hull(PieceKind::Polygon, indices)
        })
    }

    /// Adds a solid convex polytope, by indices or by a range.
    pub fn polytope(self, vertices: impl IntoIterator<Item = u32>) -> Self {
        self.then(&mut vertices.into_iter(), |data, indices| {
            data.add_hull(PieceKind::Polytope, indices)
        })
    }

    /// Appends `points` to the vertices, and adds their polygon.
    pub fn polygon_from_points(
        self,
        points: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Self {
        self.then(&mut points.into_iter().map(Into::into), |data, points| {
            data.add_points(PieceKind::Polygon, points)
        })
    }

    /// Appends `points` to the vertices, and adds their polytope.
    pub fn polytope_from_points(
        self,
        points: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Self {
        self.then(&mut points.into_iter().map(Into::into), |data, points| {
            data.add_points(PieceKind::Polytope, points)
        })
    }

    /// Builds the mesh and its tree.
    ///
    /// # Errors
    /// If there is no part, a part has no vertex, an index is out of range, or a vertex or a count
    /// is past the [`limits`].
    pub fn build(self) -> Result<Mesh, Error> {
        self.finish(Threads::One)
    }

    /// [`Self::build`] on rayon's threads, with the same result.
    ///
    /// # Errors
    /// As for [`Self::build`].
    #[cfg(feature = "parallel")]
    pub fn par_build(self) -> Result<Mesh, Error> {
        self.finish(Threads::Many)
    }

    fn then<T>(mut self, items: &mut dyn Iterator<Item = T>, add: Step<T>) -> Self {
        if let Ok(data) = &mut self.0
            && let Err(error) = add(data, items)
        {
            self.0 = Err(error);
        }
        self
    }

    fn finish(self, threads: Threads) -> Result<Mesh, Error> {
        let mut data = self.0?;
        if data.pieces.is_empty() {
            return Err(Error::Empty { name: "the mesh" });
        }
        data.vertices.shrink_to_fit();
        data.pieces.shrink_to_fit();
        data.kinds.shrink_to_fit();
        data.part_starts.shrink_to_fit();
        data.cloud_indices.shrink_to_fit();
        data.keep_spares();
        data.build_tree(threads);
        Ok(Mesh(Arc::new(data)))
    }
}

type Step<T> = fn(&mut MeshData, &mut dyn Iterator<Item = T>) -> Result<(), Error>;

const NO_VERTEX: Error = Error::Empty { name: "a part of the mesh" };

impl MeshData {
    fn check(&self, vertex: u32) -> Result<usize, Error> {
        limits::index("vertex", vertex as usize, self.vertices.len())
    }

    fn add_piece(&mut self, kind: PieceKind, piece: [u32; 3]) -> Result<(), Error> {
        limits::count("the number of parts", self.pieces.len() + 1, MAX_PARTS)?;
        if kind != PieceKind::Triangle {
            self.kinds.resize(self.pieces.len(), PieceKind::Triangle);
            self.kinds.push(kind);
        }
        if !self.part_starts.is_empty() {
            self.part_starts.push(self.pieces.len() as u32);
        }
        self.pieces.push(piece);
        Ok(())
    }

    fn add_triangles(
        &mut self,
        triangles: &mut dyn Iterator<Item = [u32; 3]>,
    ) -> Result<(), Error> {
        for triangle in triangles {
            for vertex in triangle {
                self.check(vertex)?;
            }
            self.add_piece(PieceKind::Triangle, triangle)?;
        }
        Ok(())
    }

    fn add_face(&mut self, triangles: &mut dyn Iterator<Item = [u32; 3]>) -> Result<(), Error> {
        let (first_piece, parts) = (self.pieces.len(), self.part_count());
        self.add_triangles(triangles)?;
        if self.pieces.len() > first_piece + 1 && self.part_starts.is_empty() {
            self.part_starts.extend(0..=first_piece as u32);
        }
        self.part_starts.truncate(parts + 1);
        if self.pieces.len() == first_piece { Err(NO_VERTEX) } else { Ok(()) }
    }

    fn add_hull(
        &mut self,
        kind: PieceKind,
        vertices: &mut dyn Iterator<Item = u32>,
    ) -> Result<(), Error> {
        let start = self.cloud_indices.len();
        for vertex in vertices {
            self.check(vertex)?;
            limits::count("the number of corners", self.cloud_indices.len() + 1, MAX_PARTS)?;
            self.cloud_indices.push(vertex);
        }
        let (kind, piece) = match self.cloud_indices[start..] {
            [] => return Err(NO_VERTEX),
            [a] => (PieceKind::Point, [a, a, a]),
            [a, b] => (PieceKind::Segment, [a, b, b]),
            [a, b, c] => (PieceKind::Triangle, [a, b, c]),
            _ => return self.add_piece(kind, [start as u32, self.cloud_indices.len() as u32, 0]),
        };
        self.cloud_indices.truncate(start);
        self.add_piece(kind, piece)
    }

    fn add_points(
        &mut self,
        kind: PieceKind,
        points: &mut dyn Iterator<Item = Point3<f32>>,
    ) -> Result<(), Error> {
        let start = self.vertices.len() as u32;
        limits::append_vertices(&mut self.vertices, points)?;
        self.add_hull(kind, &mut (start..self.vertices.len() as u32))
    }
}
