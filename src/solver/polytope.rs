//! The convex polytope that EPA grows.
//!
//! Which faces go and which edges stay is close to random, so the loops here write every
//! candidate and count the ones that pass, rather than branch.

use core::hint::select_unpredictable;

use smallvec::SmallVec;
use wide::f64x2;

use super::Vertex;
use super::nearest::{area_normal, on_triangle, triangle_weights};
use super::simplex::Simplex;
use crate::math::lanes::MinMax;
use crate::math::{Each, Vec3, min, sqrt};

/// Enough to certify coaxial cylinders at the default accuracy, and small enough for the stack.
pub(super) const INLINE_VERTICES: usize = 256;
const INLINE_FACES: usize = 2 * INLINE_VERTICES;
pub(super) const MAX_VERTICES: usize = 2048;
/// The last bits of a face's key hold its index.
const INDEX: u64 = 2 * MAX_VERTICES as u64 - 1;
/// Faces are added to the lists this many at a time.
const BLOCK: usize = 16;
/// A face sees a point only from this far, relative to the polytope. Faces that are coplanar
/// with it then stay, which keeps new faces from collapsing.
const COPLANAR: f64 = 1e-13;
/// The distance of a face without area, which is never the nearest and sees nothing.
const COLLAPSED: f64 = 1e300;
/// The distance of a face that has been removed.
const REMOVED: f64 = 2e300;
const NEXT: [usize; 4] = [1, 2, 0, 0];
const BEFORE: [usize; 4] = [2, 0, 1, 0];

/// An edge of a face: the face's index times four, plus the corner that the edge starts at.
type HalfEdge = u16;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) normal: Vec3,
    /// From the origin to the plane; negative where the origin is outside.
    pub(super) distance: f64,
    /// Counter-clockwise from outside. Here and in `twins`, a fourth spares the bounds checks.
    corners: [u16; 4],
    /// For each edge, the same edge in the neighbouring face.
    twins: [HalfEdge; 4],
}

const NO_FACE: Face =
    Face { normal: Vec3::ZERO, distance: REMOVED, corners: [0; 4], twins: [0; 4] };

/// With `n` vertices it has `2n - 4` faces, which come first in the lists.
pub(super) struct EpaPolytope {
    pub(super) vertices: SmallVec<[Vertex; INLINE_VERTICES]>,
    faces: SmallVec<[Face; INLINE_FACES]>,
    /// Each face's distance with its index, so that one minimum finds both.
    keys: SmallVec<[f64; INLINE_FACES]>,
    /// Scratch for one step: three lists as long as `faces`, and one twice as long.
    scratch: SmallVec<[u16; 5 * INLINE_FACES]>,
    coplanar: f64,
}

#[inline]
fn split(edge: HalfEdge) -> (usize, usize) {
    (usize::from(edge >> 2), usize::from(edge & 3))
}

#[inline]
fn make_face(
    [a, b, c]: [Vec3; 3],
    corners: [u16; 4],
    twins: [HalfEdge; 4],
    index: u16,
) -> (Face, f64) {
    let normal = area_normal(b - a, c - a);
    let squared = normal.length_squared();
    let (normal, distance) = if squared >= f64::MIN_POSITIVE {
        let per_length = sqrt(squared).recip();
        (normal * per_length, normal.dot(a) * per_length)
    } else {
        (Vec3::ZERO, COLLAPSED)
    };
    (
        Face { normal, distance, corners, twins },
        f64::from_bits(distance.to_bits() & !INDEX | u64::from(index)),
    )
}

impl EpaPolytope {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            vertices: SmallVec::new(),
            faces: SmallVec::new(),
            keys: SmallVec::new(),
            scratch: SmallVec::new(),
            coplanar: 0.0,
        }
    }

    #[inline(always)]
    fn grow(&mut self) {
        self.faces.extend_from_slice(&[NO_FACE; BLOCK]);
        self.keys.extend_from_slice(&[REMOVED; BLOCK]);
        self.scratch.extend_from_slice(&[0; 5 * BLOCK]);
    }

    /// Makes the faces of the first four vertices.
    #[inline]
    pub(super) fn close_tetrahedron(&mut self) {
        const FACES: [([u16; 4], [HalfEdge; 4]); 4] = [
            ([0, 1, 2, 0], [6, 14, 8, 0]),
            ([0, 3, 1, 0], [10, 12, 0, 0]),
            ([0, 2, 3, 0], [2, 13, 4, 0]),
            ([1, 3, 2, 0], [5, 9, 1, 0]),
        ];
        let [a, b, c, d] = [0, 1, 2, 3].each(|index| self.vertices[index].point);
        self.vertices.swap(0, usize::from((b - a).cross(c - a).dot(d - a) > 0.0));
        self.grow();
        let (vertices, faces, keys) =
            (&self.vertices[..4], &mut self.faces[..4], &mut self.keys[..4]);
        for (index, (corners, twins)) in FACES.into_iter().enumerate() {
            let points = [0, 1, 2].each(|corner| vertices[usize::from(corners[corner])].point);
            (faces[index], keys[index]) = make_face(points, corners, twins, index as u16);
        }
        self.coplanar = COPLANAR * a.abs().max(b.abs()).max(c.abs().max(d.abs())).largest();
    }

    /// None if no face has an area.
    #[inline]
    pub(super) fn nearest_face(&self) -> Option<(usize, Face)> {
        let least_of = |block: &[f64; BLOCK]| {
            let pair = |at: usize| f64x2::from_array([block[at], block[at + 1]]);
            let four = |at: usize| pair(at).lane_min(pair(at + 2));
            four(0).lane_min(four(4)).lane_min(four(8).lane_min(four(12)))
        };
        let blocks = self.keys.as_chunks::<BLOCK>().0.iter().map(least_of);
        let [even, odd] = blocks.fold(f64x2::splat(REMOVED), f64x2::lane_min).to_array();
        let index = (min(even, odd).to_bits() & INDEX) as usize;
        self.faces.get(index).filter(|face| face.distance < COLLAPSED).map(|face| (index, *face))
    }

    /// Replaces the faces that see `vertex`, `seen` among them, with a fan around it. Fails, and
    /// leaves the polytope useless, if rounding has made those faces something other than a disc.
    #[inline(always)]
    pub(super) fn add(&mut self, vertex: Vertex, seen: usize) -> bool {
        let (apex, face_count) = (self.vertices.len() as u16, 2 * self.vertices.len() - 4);
        self.vertices.push(vertex);
        if face_count + 4 > self.faces.len() {
            self.grow();
        }
        let (vertices, faces, keys) = (&self.vertices[..], &mut self.faces[..], &mut self.keys[..]);
        let (slots, rest) = self.scratch.split_at_mut(faces.len());
        let (horizon, rest) = rest.split_at_mut(faces.len());
        let (fan_from, queue) = rest.split_at_mut(faces.len());

        faces[seen].distance = REMOVED;
        slots[0] = seen as u16;
        queue[..4].copy_from_slice(&faces[seen].twins);
        let (mut removed, mut count, mut head) = (1, 0, 0);
        while head < 2 * removed + 1 && count < horizon.len() {
            let edge = queue[head];
            let (index, corner) = split(edge);
            let face = &mut faces[index];
            let sees = face.normal.dot(vertex.point) - face.distance > self.coplanar;
            horizon[count] = edge;
            count += usize::from(!sees & (face.distance < REMOVED));
            face.distance = f64::from_bits(select_unpredictable(
                sees,
                REMOVED.to_bits(),
                face.distance.to_bits(),
            ));
            slots[removed] = index as u16;
            queue[2 * removed + 1] = face.twins[NEXT[corner]];
            queue[2 * removed + 2] = face.twins[BEFORE[corner]];
            removed += usize::from(sees);
            head += 1;
        }
        if count != removed + 2 {
            return false;
        }
        (slots[removed], slots[removed + 1]) = (face_count as u16, face_count as u16 + 1);
        for (&twin, &slot) in horizon[..count].iter().zip(&*slots) {
            let (neighbour, corner) = split(twin);
            let (start, end) =
                (faces[neighbour].corners[NEXT[corner]], faces[neighbour].corners[corner]);
            faces[neighbour].twins[corner] = slot << 2;
            fan_from[usize::from(start)] = slot;
            let points = [
                vertices[usize::from(start)].point,
                vertices[usize::from(end)].point,
                vertex.point,
            ];
            (faces[usize::from(slot)], keys[usize::from(slot)]) =
                make_face(points, [start, end, apex, 0], [twin, 0, 0, 0], slot);
        }
        for &slot in &slots[..count] {
            let after = fan_from[usize::from(faces[usize::from(slot)].corners[1])];
            faces[usize::from(slot)].twins[1] = after << 2 | 2;
            faces[usize::from(after)].twins[2] = slot << 2 | 1;
        }
        true
    }

    /// The surface point at `target`, which lies in the plane of face `index`.
    #[inline]
    pub(super) fn point_on(&self, index: usize, target: Vec3) -> Vertex {
        let corners = |index: usize| {
            [0, 1, 2].each(|corner| self.vertices[usize::from(self.faces[index].corners[corner])])
        };
        let offsets = |index: usize| corners(index).each(|vertex| vertex.point - target);
        if let Some(weights) = triangle_weights(offsets(index))
            .filter(|&weights| Vec3::from(weights).smallest() >= 0.0)
        {
            return Vertex::mix(&corners(index), &weights);
        }
        // Coplanar faces tie for the least distance, and another of them holds the point.
        let mut best = (index, f64::INFINITY);
        let outward = self.faces[index].normal;
        for (other, _) in
            self.faces.iter().enumerate().filter(|(_, face)| face.normal.dot(outward) > 0.9)
        {
            let squared = on_triangle(offsets(other), [0; 3]).point.length_squared();
            best = if squared < best.1 { (other, squared) } else { best };
        }
        Simplex::of_triangle(corners(best.0), target).witness(target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    impl EpaPolytope {
        /// Checks that the faces close up, that their keys are current, and that it is convex.
        fn validate(&self) {
            for (index, face) in self.faces[..2 * self.vertices.len() - 4].iter().enumerate() {
                assert_eq!(
                    self.keys[index].to_bits(),
                    face.distance.to_bits() & !INDEX | index as u64
                );
                for (corner, &twin) in face.twins[..3].iter().enumerate() {
                    let (other, start) = (&self.faces[split(twin).0], split(twin).1);
                    assert_eq!(split(other.twins[start]), (index, corner));
                    assert_eq!(other.corners[start], face.corners[NEXT[corner]]);
                }
                let height = |vertex: &Vertex| face.normal.dot(vertex.point) - face.distance;
                assert!(self.vertices.iter().all(|vertex| height(vertex) < 1e-9));
            }
        }
    }

    #[test]
    fn growing_keeps_it_closed_and_convex() {
        for seed in 0..20 {
            let (mut random, mut polytope) = (Random(seed), EpaPolytope::new());
            let on_sphere =
                |direction: Vec3| Vertex { point: direction.unit_or_up(), first: Vec3::ZERO };
            for corner in
                [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0f64]]
            {
                // Without the noise, very many vertices are coplanar.
                let noise = Vec3::from(random.in_cube(0.3 * (seed % 2) as f32));
                polytope.vertices.push(on_sphere(Vec3::from(corner) + noise));
            }
            polytope.close_tetrahedron();
            for _ in 0..80 {
                let (index, face) = polytope.nearest_face().unwrap();
                assert!(polytope.add(on_sphere(face.normal), index));
                polytope.validate();
            }
        }
    }
}
