//! The depth of overlapping convex sets, by van den Bergen's expanding polytope algorithm (2001).
//!
//! A polytope grows inside the difference. Its nearest face bounds the depth from below, and the
//! support along any direction bounds it from above.

use smallvec::SmallVec;

use super::nearest::{on_triangle, triangle_weights};
use super::simplex::Simplex;
use super::{Clearance, Difference, Gap, Goal, Vertex, gjk};
use crate::math::{Vec3, max, min};

/// Enough to certify coaxial cylinders at the default accuracy, and small enough for the stack.
const INLINE_VERTICES: usize = 256;
const INLINE_FACES: usize = 2 * INLINE_VERTICES;
/// A goal finer than [`FINE_ERROR`] may allocate, and go on to this many vertices.
const MAX_VERTICES: usize = 2048;
const FINE_ERROR: f64 = 1e-4;
/// A face sees a point only from this far, relative to the polytope. Faces that are coplanar
/// with it then stay, which keeps new faces from collapsing.
const COPLANAR: f64 = 1e-13;
/// The distance of a face that has been removed.
const REMOVED: f64 = f64::INFINITY;

/// An edge of a face: the face's index times four, plus the corner that the edge starts at.
type Edge = u16;

#[derive(Clone, Copy)]
struct Face {
    normal: Vec3,
    /// Counter-clockwise from outside.
    corners: [u16; 3],
    /// For each edge, the same edge in the neighbouring face.
    twins: [Edge; 3],
}

#[derive(Default)]
struct Polytope {
    vertices: SmallVec<[Vertex; INLINE_VERTICES]>,
    faces: SmallVec<[Face; INLINE_FACES]>,
    /// From the origin to each face's plane; negative where the origin is outside.
    distances: SmallVec<[f64; INLINE_FACES]>,
    free: SmallVec<[u16; INLINE_FACES]>,
    horizon: SmallVec<[Edge; INLINE_VERTICES]>,
    pending: SmallVec<[Edge; INLINE_FACES]>,
}

/// Measures an overlap, from a `simplex` that holds the origin or all but does.
#[inline(never)]
pub(super) fn expand(
    cores: &impl Difference,
    simplex: &Simplex,
    radius: f64,
    start: Vec3,
    goal: &Goal,
) -> Result<Gap, Clearance> {
    let mut polytope = Polytope::default();
    polytope.vertices.extend_from_slice(simplex.vertices());
    let mut outside = 0.0;
    if polytope.vertices.len() < 4 {
        let contact = simplex.witness(Vec3::ZERO);
        outside = contact.point.length();
        while polytope.vertices.len() < 4 {
            let outward = off_the_span(&polytope.vertices).facing(-start);
            let vertex = cores.support(outward);
            // The difference ends here: the cores only touch, or both are flat.
            if (vertex.point - contact.point).dot(outward) <= goal.tolerance {
                let lower = -vertex.point.dot(outward) - radius;
                return Ok(Gap::at(contact, -outward, lower, outside - radius));
            }
            polytope.vertices.push(vertex);
        }
    }
    let coplanar = COPLANAR * polytope.close_tetrahedron();
    let max_vertices = if goal.max_error < FINE_ERROR { MAX_VERTICES } else { INLINE_VERTICES };
    let mut best = Clearance { axis: start.unit_or_up(), lower: f64::NEG_INFINITY };
    let mut upper = outside - radius;
    loop {
        let (face, distance) = polytope.nearest_face();
        if distance == REMOVED {
            break;
        }
        let outward = polytope.faces[face].normal;
        let vertex = cores.support(outward);
        let height = vertex.point.dot(outward);
        let here = Clearance { axis: -outward, lower: -height - radius };
        if here.lower > goal.cutoff {
            return Err(here);
        }
        if distance > 0.0 {
            upper = -distance - radius;
        }
        if height - distance <= max(goal.max_error * (distance + radius), goal.tolerance) {
            let witness = polytope.point_on(face, outward * distance);
            return Ok(Gap::at(witness, here.axis, here.lower, upper));
        }
        if here.lower > best.lower {
            best = here;
        }
        if polytope.vertices.len() == max_vertices || !polytope.add(vertex, face, coplanar) {
            break;
        }
    }
    Ok(settle(cores, best.axis, radius, upper, goal))
}

/// The difference, with the first core moved by a vector.
struct Moved<'a>(&'a dyn Difference, Vec3);

impl Difference for Moved<'_> {
    fn support(&self, direction: Vec3) -> Vertex {
        let vertex = self.0.support(direction);
        Vertex { point: vertex.point + self.1, ..vertex }
    }
}

/// The best answer once the polytope can grow no more, as with concentric round shapes. Moving
/// the first core just clear along `normal` gives closest points, and a normal that is no worse.
#[cold]
fn settle(cores: &dyn Difference, mut normal: Vec3, radius: f64, upper: f64, goal: &Goal) -> Gap {
    const ROUNDS: usize = 12;
    const JUST_CLEAR: f64 = 1e-4;
    let fine = Goal { max_error: JUST_CLEAR, cutoff: f64::INFINITY, depth: false, ..*goal };
    let mut witness = cores.support(-normal);
    let mut depth = -witness.point.dot(normal);
    for _ in 0..ROUNDS {
        let shift = normal * (depth * (1.0 + JUST_CLEAR) + 4.0 * goal.tolerance);
        let Ok(gap) = gjk::separate(&Moved(cores, shift), 0.0, normal, &fine) else { break };
        witness = Vertex { point: gap.first - gap.second - shift, first: gap.first };
        let next = -cores.support(-gap.normal).point.dot(gap.normal);
        if next >= depth {
            break;
        }
        (normal, depth) = (gap.normal, next);
    }
    Gap::at(witness, normal, min(-depth - radius, upper), upper)
}

/// A unit vector square to the point, line or plane that `vertices` span.
fn off_the_span(vertices: &[Vertex]) -> Vec3 {
    match vertices {
        [a, b] => (b.point - a.point).perpendicular(),
        [a, b, c] => (b.point - a.point).cross(c.point - a.point).unit_or_up(),
        _ => Vec3::Y,
    }
}

/// The face on `corners` and its distance. One without area is never the nearest.
#[inline(always)]
fn face(vertices: &[Vertex], corners: [u16; 3], twins: [Edge; 3]) -> (Face, f64) {
    let [a, b, c] = corners.map(|corner| vertices[usize::from(corner)].point);
    match (b - a).cross(c - a).unit() {
        Some(normal) => (Face { normal, corners, twins }, normal.dot(a)),
        None => (Face { normal: Vec3::ZERO, corners, twins }, f64::MAX),
    }
}

#[inline(always)]
fn split(edge: Edge) -> (usize, usize) {
    (usize::from(edge >> 2), usize::from(edge & 3))
}

const NEXT: [usize; 3] = [1, 2, 0];

impl Polytope {
    /// Makes the faces of the first four vertices, and returns their size.
    #[inline]
    fn close_tetrahedron(&mut self) -> f64 {
        const FACES: [([u16; 3], [Edge; 3]); 4] = [
            ([0, 1, 2], [6, 14, 8]),
            ([0, 3, 1], [10, 12, 0]),
            ([0, 2, 3], [2, 13, 4]),
            ([1, 3, 2], [5, 9, 1]),
        ];
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| self.vertices[index].point);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            self.vertices.swap(0, 1);
        }
        for (corners, twins) in FACES {
            let (face, distance) = face(&self.vertices, corners, twins);
            self.faces.push(face);
            self.distances.push(distance);
        }
        a.abs().max(b.abs()).max(c.abs().max(d.abs())).largest()
    }

    #[inline]
    fn nearest_face(&self) -> (usize, f64) {
        let mut nearest = (0, f64::MAX);
        for (index, &distance) in self.distances.iter().enumerate() {
            nearest =
                (if distance < nearest.1 { index } else { nearest.0 }, min(distance, nearest.1));
        }
        if nearest.1 < f64::MAX { nearest } else { (0, REMOVED) }
    }

    /// Replaces the faces that see `vertex`, `seen` among them, with a fan around it. Fails if
    /// rounding has left their outline something other than one loop.
    #[inline]
    fn add(&mut self, vertex: Vertex, seen: usize, coplanar: f64) -> bool {
        self.find_horizon(vertex.point, seen, coplanar);
        let apex = self.vertices.len() as u16;
        self.vertices.push(vertex);
        let count = self.horizon.len();
        while self.free.len() < count && self.faces.len() < 2 * self.vertices.len() {
            self.free.push(self.faces.len() as u16);
            self.faces.push(self.faces[seen]);
            self.distances.push(REMOVED);
        }
        let Some(left) = self.free.len().checked_sub(count).filter(|_| count >= 3) else {
            return false;
        };
        let (vertices, faces, distances) =
            (&self.vertices[..], &mut self.faces[..], &mut self.distances[..]);
        let slots = &self.free[left..];
        let (last, corner) = split(self.horizon[count - 1]);
        let (mut joint, mut before) = (faces[last].corners[corner], slots[count - 1]);
        for (index, (&twin, &slot)) in self.horizon.iter().zip(slots).enumerate() {
            let (neighbour, corner) = split(twin);
            let (start, end) =
                (faces[neighbour].corners[NEXT[corner]], faces[neighbour].corners[corner]);
            if start != joint {
                return false;
            }
            let after = slots[if index + 1 == count { 0 } else { index + 1 }];
            faces[neighbour].twins[corner] = slot << 2;
            let made = face(vertices, [start, end, apex], [twin, after << 2 | 2, before << 2 | 1]);
            (faces[usize::from(slot)], distances[usize::from(slot)]) = made;
            (joint, before) = (end, slot);
        }
        self.free.truncate(left);
        true
    }

    /// Removes the faces that see `point`, and lists the edges around them in order.
    #[inline(always)]
    fn find_horizon(&mut self, point: Vec3, seen: usize, coplanar: f64) {
        let (faces, distances) = (&self.faces[..], &mut self.distances[..]);
        self.horizon.clear();
        distances[seen] = REMOVED;
        self.free.push(seen as u16);
        for mut edge in faces[seen].twins {
            loop {
                let (index, corner) = split(edge);
                if faces[index].normal.dot(point) - distances[index] > coplanar {
                    distances[index] = REMOVED;
                    self.free.push(index as u16);
                    self.pending.push(faces[index].twins[NEXT[NEXT[corner]]]);
                    edge = faces[index].twins[NEXT[corner]];
                    continue;
                }
                if distances[index] != REMOVED {
                    self.horizon.push(edge);
                }
                let Some(next) = self.pending.pop() else { break };
                edge = next;
            }
        }
    }

    /// The surface point at `target`, which lies in the plane of face `index`.
    fn point_on(&self, index: usize, target: Vec3) -> Vertex {
        let corners =
            |index: usize| self.faces[index].corners.map(|at| self.vertices[usize::from(at)]);
        let offsets = |index: usize| corners(index).map(|vertex| vertex.point - target);
        match triangle_weights(offsets(index)) {
            Some(weights) if Vec3::from(weights).smallest() >= 0.0 => {
                return Vertex::mix(&corners(index), &weights);
            }
            _ => {}
        }
        // Coplanar faces tie for the least distance, and another of them holds the point.
        let mut best = (index, f64::INFINITY);
        let outward = self.faces[index].normal;
        for (other, (face, &distance)) in self.faces.iter().zip(&self.distances).enumerate() {
            if distance < f64::MAX && face.normal.dot(outward) > 0.9 {
                let squared = on_triangle(offsets(other), [0; 3]).point.length_squared();
                best = if squared < best.1 { (other, squared) } else { best };
            }
        }
        let [a, b, c] = corners(best.0);
        let mut simplex = Simplex::new(a);
        simplex.push(b);
        simplex.push(c);
        simplex.reduce(target);
        simplex.witness(target)
    }
}
