//! Merges a convex surface's coplanar triangles into polygons.

use crate::math::Each;
use alloc::{vec, vec::Vec};

use nalgebra::Point3;

use super::ConvexHull;
use super::predicates::ExactPlane;
use super::surface::HullTriangle;

const NOT_EXTREME: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// Between coplanar triangles, or on a dead one.
    Flat,
    Crease,
    /// A crease that is already in a polygon.
    Traced,
}

pub(super) fn merge(points: &[Point3<f32>], triangles: &[HullTriangle]) -> ConvexHull {
    let (mut edges, mut ranks) = find_creases(points, triangles);

    // No crease meets a point inside a face, and two meet one inside an edge.
    let mut vertices = Vec::with_capacity(points.len().min(triangles.len() / 2 + 2));
    for (point, rank) in ranks.iter_mut().enumerate() {
        let extreme = *rank >= 3;
        *rank = if extreme { vertices.len() as u32 } else { NOT_EXTREME };
        vertices.extend(extreme.then_some(point as u32));
    }

    let mut corners = Vec::with_capacity(3 * triangles.len());
    let mut starts = Vec::with_capacity(triangles.len() + 1);
    starts.push(0);
    for start in 0..3 * triangles.len() {
        let (mut triangle, mut edge) = (start / 3, start % 3);
        if edges[triangle][edge] != Edge::Crease {
            continue;
        }
        while edges[triangle][edge] == Edge::Crease {
            edges[triangle][edge] = Edge::Traced;
            let rank = ranks[triangles[triangle].corners[edge] as usize];
            corners.extend((rank != NOT_EXTREME).then_some(rank));
            // Swing about the end of this crease to the next one.
            edge = (edge + 1) % 3;
            let pivot = triangles[triangle].corners[edge];
            while edges[triangle][edge] == Edge::Flat {
                triangle = triangles[triangle].neighbors[edge] as usize;
                edge = triangles[triangle].edge_from(pivot);
            }
        }
        starts.push(corners.len() as u32);
    }
    ConvexHull { vertices, corners, starts }
}

/// The kind of each triangle's edges, and how many creases meet at each point.
fn find_creases(points: &[Point3<f32>], triangles: &[HullTriangle]) -> (Vec<[Edge; 3]>, Vec<u32>) {
    let mut edges = vec![[Edge::Flat; 3]; triangles.len()];
    let mut counts = vec![0; points.len()];
    for (index, triangle) in triangles.iter().enumerate().filter(|(_, triangle)| triangle.alive) {
        let plane = ExactPlane::through(triangle.corners.each(|corner| points[corner as usize]));
        for edge in 0..3 {
            let across = triangle.neighbors[edge] as usize;
            if across < index {
                continue;
            }
            let (from, to) = (triangle.corners[edge], triangle.corners[(edge + 1) % 3]);
            let twin = triangles[across].edge_from(to);
            let opposite = triangles[across].corners[(twin + 2) % 3];
            if plane.side(points[opposite as usize]).is_ne() {
                edges[index][edge] = Edge::Crease;
                edges[across][twin] = Edge::Crease;
                counts[from as usize] += 1;
                counts[to as usize] += 1;
            }
        }
    }
    (edges, counts)
}
