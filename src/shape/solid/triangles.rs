//! A mesh as bare triangles, welded and sorted into connected groups.

use alloc::{vec, vec::Vec};

use crate::hull::convex_hull;
use crate::math::points::{fan, vector_area};
use crate::math::{Each, Vec3};
use crate::shape::composite::{Mesh, Part};

/// A point or a segment becomes a collapsed triangle.
pub(super) fn triangulated(mesh: &Mesh) -> Vec<[u32; 3]> {
    let mut triangles = Vec::with_capacity(mesh.parts().len());
    for part in mesh.parts() {
        match part {
            Part::Point(a) => triangles.push([a; 3]),
            Part::Segment([a, b]) => triangles.push([a, b, b]),
            Part::Triangle(corners) => triangles.push(corners),
            Part::Face(face) => triangles.extend(face),
            Part::Polygon(indices) => triangles.extend(front(mesh, indices)),
            Part::Polytope(indices) => triangles.extend(hull(mesh, indices)),
        }
    }
    triangles
}

fn hull(mesh: &Mesh, indices: &[u32]) -> Vec<[u32; 3]> {
    let points: Vec<_> = indices.iter().map(|&index| mesh.vertices()[index as usize]).collect();
    let hull = convex_hull(&points);
    let vertex = |rank: u32| indices[hull.vertices[rank as usize] as usize];
    if hull.corners.is_empty() {
        return vec![[0, 0, hull.vertices.len() as u32 - 1].each(vertex)];
    }
    // A flat hull's second face is the back of its first.
    let faces = hull.faces().take(if hull.faces().len() == 2 { 1 } else { usize::MAX });
    faces.flat_map(fan).map(|corners| corners.each(vertex)).collect()
}

/// One side of a polygon's hull, which rounding gives some thickness. It is wound as the corners are.
fn front(mesh: &Mesh, indices: &[u32]) -> Vec<[u32; 3]> {
    let area = |corners: &[u32]| {
        vector_area(corners.iter().map(|&at| mesh.vertices()[at as usize].into()))
    };
    let mut triangles = hull(mesh, indices);
    let larger = |a: Vec3, b: Vec3| if b.length_squared() > a.length_squared() { b } else { a };
    let normal = triangles.iter().map(|corners| area(corners)).fold(Vec3::ZERO, larger);
    if normal != Vec3::ZERO {
        triangles.retain(|corners| area(corners).dot(normal) > 0.0);
    }
    if area(indices).dot(normal) < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    triangles
}

/// Sorted, with one index for each place and the least index of each triangle first.
pub(super) fn welded(vertices: &[[f32; 3]], mut triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    // Adding zero makes the two zeros one.
    let place = |vertex: &[f32; 3]| vertex.each(|value| (value + 0.0).to_bits());
    let entry = |(vertex, index): (&[f32; 3], u32)| {
        place(vertex).into_iter().chain([index]).fold(0, |key, word| key << 32 | u128::from(word))
    };
    let mut sorted: Vec<u128> = vertices.iter().zip(0..).map(entry).collect();
    sorted.sort_unstable();
    let mut firsts = vec![0; vertices.len()];
    for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|&key| firsts[key as u32 as usize] = same[0] as u32);
    }
    for triangle in &mut triangles {
        let [a, b, c] = triangle.each(|index| firsts[index as usize]);
        *triangle = [a, b, c].min([b, c, a]).min([c, a, b]);
    }
    triangles.sort_unstable();
    triangles
}

/// Disjoint sets, each named by its least member.
pub(super) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub(super) fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub(super) fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub(super) fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.find(first), self.find(second));
        self.0[first.max(second) as usize] = first.min(second);
    }
}

/// Groups the triangles that are linked by vertices, and keeps their order.
pub(super) fn connected(vertex_count: usize, triangles: Vec<[u32; 3]>) -> Vec<Vec<[u32; 3]>> {
    let mut sets = UnionFind::new(vertex_count);
    for &[a, b, c] in &triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut groups, mut numbers) = (Vec::new(), vec![u32::MAX; vertex_count]);
    for triangle in triangles {
        let number = &mut numbers[sets.find(triangle[0]) as usize];
        if *number == u32::MAX {
            *number = groups.len() as u32;
            groups.push(Vec::new());
        }
        groups[*number as usize].push(triangle);
    }
    groups
}
