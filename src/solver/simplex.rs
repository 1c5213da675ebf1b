//! The up to four points of the difference that GJK keeps between steps.

use super::Vertex;
use super::nearest::{
    on_edge, on_segment, on_tetrahedron, on_triangle, tetrahedron_weights, triangle_weights,
};
use crate::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    vertices: [Vertex; 4],
    len: usize,
}

impl Simplex {
    #[inline(always)]
    pub(super) fn new(vertex: Vertex) -> Self {
        Self { vertices: [vertex; 4], len: 1 }
    }

    #[inline(always)]
    pub(super) fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.len]
    }

    #[inline(always)]
    pub(super) fn holds(&self, vertex: &Vertex) -> bool {
        self.vertices().iter().any(|held| held.point == vertex.point)
    }

    /// Only while there are fewer than four, which [`Self::reduce`] leaves unless it returns zero.
    #[inline(always)]
    pub(super) fn push(&mut self, vertex: Vertex) {
        self.vertices[self.len] = vertex;
        self.len += 1;
    }

    /// The vector from `target` to the nearest point. Drops the vertices that it does not need.
    #[inline(always)]
    pub(super) fn reduce(&mut self, target: Vec3) -> Vec3 {
        let corner = |index: usize| self.vertices[index].point - target;
        let nearest = match self.len {
            1 => return corner(0),
            2 => on_edge([corner(0), corner(1)], [1, 2]),
            3 => on_triangle([corner(2), corner(0), corner(1)], [4, 1, 2]),
            _ => on_tetrahedron([corner(0), corner(1), corner(2), corner(3)]),
        };
        let mut kept = (nearest.corners & 1) as usize;
        for index in 1..4 {
            self.vertices[kept] = self.vertices[index];
            kept += (nearest.corners >> index & 1) as usize;
        }
        self.len = kept;
        nearest.point
    }

    /// The nearest point itself, once the simplex is reduced for `target`.
    #[inline]
    pub(super) fn witness(&self, target: Vec3) -> Vertex {
        let corner = |index: usize| self.vertices[index].point - target;
        match self.len {
            1 => self.vertices[0],
            2 => {
                let share = on_segment(corner(0), corner(1));
                Vertex::mix(&self.vertices, &[1.0 - share, share])
            }
            3 => {
                // The same corner order as in `reduce`, which found this triangle sound.
                let weights = triangle_weights([corner(2), corner(0), corner(1)]);
                let [third, first, second] = weights.unwrap_or([1.0, 0.0, 0.0]);
                Vertex::mix(&self.vertices, &[first, second, third])
            }
            _ => {
                let weights = tetrahedron_weights([corner(0), corner(1), corner(2), corner(3)]);
                let weights = weights.unwrap_or([1.0; 4]);
                let share = weights.iter().sum::<f64>().recip();
                Vertex::mix(&self.vertices, &weights.map(|weight| weight * share))
            }
        }
    }
}
