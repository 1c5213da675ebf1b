//! Sorts a mesh's triangles into shells, and decides what each one encloses.

use alloc::{vec, vec::Vec};

use super::cell::{self, vector_area};
use super::random::Random;
use super::solid::{Bvh, Fill, Shell, Solid};
use crate::hull::convex_hull;
use crate::math::Vec3;
use crate::shape::{Mesh, Part};
use crate::tree::Box3;

/// Holes are capped if each is less than this share of a shell's area, and all are less than twice
/// it, as in a scan or a head with eye sockets. The mouth of a cup is more.
const SMALL_HOLE: f64 = 0.03;

/// The solid of `mesh`, whose vertices have been moved to `vertices`.
pub(super) fn solid(mesh: &Mesh, mut vertices: Vec<[f32; 3]>) -> Solid {
    let triangles = welded(&vertices, triangulated(mesh));
    let (mut shells, mut open) = (Vec::new(), Vec::new());
    for mut triangles in connected(vertices.len(), triangles) {
        drop_back_faces(&mut triangles);
        match closed(&mut vertices, triangles) {
            Ok(shell) => shells.push(shell),
            Err(triangles) => open.extend(triangles),
        }
    }
    let mut shells = with_cavities(&vertices, shells);
    if !open.is_empty() {
        // Patches whose seams were never welded may still close up together.
        let sheet = |triangles| Shell { triangles, fill: Fill::Hollow, cracked: false };
        shells.push(watertight(&vertices, open).unwrap_or_else(sheet));
    }
    Solid::new(&vertices, &shells)
}

/// A point or a segment becomes a collapsed triangle.
pub(super) fn triangulated(mesh: &Mesh) -> Vec<[u32; 3]> {
    let mut triangles = Vec::with_capacity(mesh.parts().len());
    for part in mesh.parts() {
        match part {
            Part::Point(a) => triangles.push([a; 3]),
            Part::Segment([a, b]) => triangles.push([a, b, b]),
            Part::Triangle(corners) => triangles.push(corners),
            Part::Face(face) => triangles.extend(face),
            Part::Polygon(indices) | Part::Polytope(indices) => {
                let points: Vec<_> = indices.iter().map(|&i| mesh.vertices()[i as usize]).collect();
                let hull = convex_hull(&points);
                let vertex = |rank: u32| indices[hull.vertices[rank as usize] as usize];
                if hull.corners.is_empty() {
                    triangles.push([0, 0, hull.vertices.len() as u32 - 1].map(vertex));
                }
                // A flat hull's second face is the back of its first.
                let count = if hull.starts.len() == 3 { 1 } else { usize::MAX };
                for ends in hull.starts.windows(2).take(count) {
                    let face = &hull.corners[ends[0] as usize..ends[1] as usize];
                    let fan = face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]);
                    triangles.extend(fan.map(|corners| corners.map(vertex)));
                }
            }
        }
    }
    triangles
}

/// With one index for each place, the least index of each triangle first, sorted, and no repeats.
fn welded(vertices: &[[f32; 3]], mut triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    // Adding zero makes the two zeros one.
    let place = |vertex: &[f32; 3]| vertex.map(|value| (value + 0.0).to_bits());
    let mut sorted: Vec<([u32; 3], u32)> = vertices.iter().map(place).zip(0..).collect();
    sorted.sort_unstable();
    let mut firsts = vec![0; vertices.len()];
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|entry| firsts[entry.1 as usize] = same[0].1);
    }
    for triangle in &mut triangles {
        let [a, b, c] = triangle.map(|index| firsts[index as usize]);
        *triangle = [a, b, c].min([b, c, a]).min([c, a, b]);
    }
    triangles.sort_unstable();
    triangles.dedup();
    triangles
}

/// Disjoint sets, each named by its least member.
struct UnionFind(Vec<u32>);

impl UnionFind {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.find(first), self.find(second));
        self.0[first.max(second) as usize] = first.min(second);
    }
}

/// Groups the triangles that are linked by vertices, and keeps their order.
fn connected(vertex_count: usize, triangles: Vec<[u32; 3]>) -> Vec<Vec<[u32; 3]>> {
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

/// A surface that was saved double-sided would wind around nothing.
fn drop_back_faces(sorted: &mut Vec<[u32; 3]>) {
    if sorted.iter().all(|&[a, b, c]| a == b || sorted.binary_search(&[a, c, b]).is_ok()) {
        sorted.retain(|&[a, b, c]| a == b || b <= c);
    }
}

/// The shell of connected triangles, or the triangles back if they are open.
fn closed(vertices: &mut Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<Shell, Vec<[u32; 3]>> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let undirected = |[from, to]: [u32; 2]| [from.min(to), from.max(to), u32::from(from < to)];
    let mut edges: Vec<[u32; 3]> = sides.filter(|[from, to]| from != to).map(undirected).collect();
    edges.sort_unstable();
    let (mut rim, mut fill) = (Vec::new(), Fill::NonZero);
    for same in edges.chunk_by(|a, b| a[..2] == b[..2]) {
        let [low, high, _] = same[0];
        let net: i32 = same.iter().map(|edge| 2 * edge[2] as i32 - 1).sum();
        if net % 2 != 0 {
            // The cap runs the other way. A rim's edges are held as collapsed triangles.
            rim.push(if net > 0 { [high, low, low] } else { [low, high, high] });
        }
        if net.abs() > 1 {
            fill = Fill::EvenOdd;
        }
    }
    let mut shell = Shell { triangles, fill, cracked: false };
    if rim.is_empty() || cap(vertices, &mut shell, rim) {
        return Ok(shell);
    }
    watertight(vertices, shell.triangles)
}

fn corners(vertices: &[[f32; 3]], triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| vertices[index as usize].into())
}

/// Six times the signed volume.
fn volume(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> f64 {
    let origin = corners(vertices, &triangles[0])[0];
    let cone = |[a, b, c]: [Vec3; 3]| (a - origin).dot((b - origin).cross(c - origin));
    triangles.iter().map(|triangle| cone(corners(vertices, triangle))).sum()
}

/// Closes each hole with a fan, if all are small and the shell faces out. One that faces in is a
/// room, and its holes are doors.
fn cap(vertices: &mut Vec<[f32; 3]>, shell: &mut Shell, rim: Vec<[u32; 3]>) -> bool {
    let mut ends: Vec<u32> = rim.as_flattened().into();
    ends.sort_unstable();
    ends.dedup();
    let rank = |index: u32| ends.partition_point(|&end| end < index) as u32;
    let holes = connected(ends.len(), rim.iter().map(|edge| edge.map(rank)).collect());

    let area_of = |triangle| vector_area(corners(vertices, triangle)).length();
    let small = SMALL_HOLE * shell.triangles.iter().map(area_of).sum::<f64>();
    let (vertex_count, triangle_count) = (vertices.len(), shell.triangles.len());
    let (mut fits, mut total) = (true, 0.0);
    for hole in holes {
        let starts = hole.iter().map(|edge| vertices[ends[edge[0] as usize] as usize].into());
        let apex = vertices.len() as u32;
        vertices.push(cell::mean(&starts.collect::<Vec<_>>()).to_f32());
        let (mut sum, mut area) = (Vec3::ZERO, 0.0);
        for [from, to, _] in hole {
            let triangle = [ends[from as usize], ends[to as usize], apex];
            let part = vector_area(corners(vertices, &triangle));
            (sum, area) = (sum + part, area + part.length());
            shell.triangles.push(triangle);
        }
        total += area;
        // A fan that folds over itself spans a crack, not a hole, and may stick out of the solid.
        fits &= area <= small && area <= 2.0 * sum.length() + 1e-6;
    }
    fits &= total <= 2.0 * small && volume(vertices, &shell.triangles) > 0.0;
    if !fits {
        vertices.truncate(vertex_count);
        shell.triangles.truncate(triangle_count);
    }
    fits
}

/// A shell whose edges do not pair up is closed all the same if each of many lines leaves it as
/// often as it enters. That is so with T-junctions, and with seams that differ by a rounding.
fn watertight(vertices: &[[f32; 3]], triangles: Vec<[u32; 3]>) -> Result<Shell, Vec<[u32; 3]>> {
    let mut shell = Shell { triangles, fill: Fill::NonZero, cracked: true };
    let (solid, mut random) =
        (Solid::new(vertices, core::slice::from_ref(&shell)), Random::default());
    for _ in 0..(16 * shell.triangles.len()).clamp(256, 2048) {
        let [a, b, c] = corners(vertices, &random.pick(&shell.triangles));
        let (target, direction) = (a.lerp(b, random.share()).lerp(c, 0.3), random.direction());
        let winding = solid.windings(target - direction * 8.0, direction).first().map(|sum| sum.1);
        match winding.unwrap_or(0) {
            0 => {}
            even if even % 2 == 0 => shell.fill = Fill::EvenOdd,
            _ => return Err(shell.triangles),
        }
    }
    Ok(shell)
}

/// Joins each shell to those around it that face the other way, of which it may be a cavity.
fn with_cavities(vertices: &[[f32; 3]], mut shells: Vec<Shell>) -> Vec<Shell> {
    let facing = |shell: &Shell| {
        (shell.fill == Fill::NonZero).then(|| volume(vertices, &shell.triangles) >= 0.0)
    };
    let facings: Vec<Option<bool>> = shells.iter().map(facing).collect();
    if facings.iter().all(|facing| facing.is_some() && *facing == facings[0]) {
        return shells;
    }
    let bounds = |shell: &Shell| {
        Box3::of_points(
            shell.triangles.as_flattened().iter().map(|&index| vertices[index as usize]),
        )
    };
    let boxes: Vec<Box3> = shells.iter().map(bounds).collect();
    let (bvh, mut sets) = (Bvh::new(&mut boxes.iter().copied()), UnionFind::new(shells.len()));
    for (inner, bounds) in boxes.iter().enumerate() {
        bvh.all_in(bounds, &mut |outer| {
            let opposed = facings[inner].is_none() || facings[inner] != facings[outer];
            if opposed && boxes[outer].contains(bounds) {
                sets.join(inner as u32, outer as u32);
            }
            true
        });
    }
    for index in 0..shells.len() {
        let first = sets.find(index as u32) as usize;
        if let Ok([whole, part]) = shells.get_disjoint_mut([first, index]) {
            whole.triangles.append(&mut part.triangles);
            (whole.fill, whole.cracked) = (whole.fill.max(part.fill), whole.cracked | part.cracked);
        }
    }
    shells.retain(|shell| !shell.triangles.is_empty());
    shells
}
