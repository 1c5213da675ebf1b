//! The up to four points of the difference that GJK keeps between steps.

use super::Vertex;
use super::nearest::{
    on_edge, on_segment, on_tetrahedron, on_triangle, tetrahedron_weights, triangle_weights,
};
use crate::math::{Each, Vec3, bits, sqrt};

/// The quick step works on squares. It is trusted while the squared sine of the triangle, and the
/// squared distance relative to the simplex, are above this.
const WELL_CONDITIONED: f64 = 1e-8;

/// The first two set bits of a three-bit mask, with 3 for none.
pub(super) const SLOTS: [[u8; 2]; 8] =
    [[3, 3], [0, 3], [1, 3], [0, 1], [2, 3], [0, 2], [1, 2], [0, 1]];

/// Vertices stay in their slots, since moving them would cost more than the arithmetic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    vertices: [Vertex; 4],
    /// A bit for each slot in use. The last is used only by a tetrahedron that holds the target.
    live: u32,
}

/// From a target to the simplex's nearest point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    /// With any length, so that the next support need not wait for a division.
    pub(super) direction: Vec3,
    /// One over that length.
    pub(super) per_length: f64,
    pub(super) distance: f64,
}

impl Offset {
    #[inline]
    pub(super) fn of(vector: Vec3) -> Self {
        let distance = vector.length();
        Self { direction: vector, per_length: distance.recip(), distance }
    }

    /// Only for a distance above zero.
    #[inline]
    pub(super) fn axis(&self) -> Vec3 {
        self.direction * self.per_length
    }
}

/// The slots that the nearest point needs besides the new vertex, and the face that it is in.
///
/// Each mask has a bit for a weight that is positive: of edge `i` alone; of it and of the next
/// edge in face `i`; and of the third edge in the tetrahedron.
#[inline]
pub(super) fn kept_slots([pulled, own, next, beyond]: [u32; 4]) -> (u32, u32) {
    let turned = |mask: u32| (mask << 1 | mask >> 2) & 0b111;
    let faces = own & next & !beyond;
    (pulled & !next & !turned(own) | faces | turned(faces), faces)
}

/// A value for each of three edges or faces, from its index, the next and the one before.
#[inline]
fn each(value: impl Fn(usize, usize, usize) -> f64) -> [f64; 4] {
    [value(0, 1, 2), value(1, 2, 0), value(2, 0, 1), 0.0]
}

impl Simplex {
    #[inline]
    pub(super) fn new(vertex: Vertex) -> Self {
        Self { vertices: [vertex; 4], live: 1 }
    }

    /// What of a triangle the point nearest `target` needs.
    pub(super) fn of_triangle([a, b, c]: [Vertex; 3], target: Vec3) -> Self {
        let mut simplex = Self { vertices: [a, b, c, c], live: 0b111 };
        simplex.add_carefully(c, target);
        simplex
    }

    #[inline]
    pub(super) fn vertices(&self) -> impl Iterator<Item = &Vertex> {
        bits(self.live).map(|slot| &self.vertices[slot & 3])
    }

    #[inline]
    pub(super) fn triangle(&self) -> Option<[Vec3; 3]> {
        (self.live == 0b111).then(|| [0, 1, 2].each(|slot| self.vertices[slot].point))
    }

    /// Adds `vertex`, and drops those that the point nearest `target` does not need. Not for a
    /// simplex that has given a distance of zero.
    ///
    /// The nearest point almost always needs the new vertex. Which others it needs is then a
    /// matter of signs, as in Johnson's subalgorithm, and all are computed so that none is a branch.
    #[inline(always)]
    pub(super) fn add(&mut self, vertex: Vertex, target: Vec3) -> Offset {
        let apex = vertex.point - target;
        // An unused slot gives an edge of zero, which fails every test below.
        let edge = |slot: usize| {
            (self.vertices[slot].point - vertex.point) * f64::from(self.live >> slot & 1)
        };
        let mut edges = [edge(0), edge(1), edge(2), Vec3::ZERO];
        // Face `i` has edge `i` and the next, and leaves out the one before.

        let squares = each(|i, _, _| edges[i].length_squared());
        let products = each(|i, j, _| edges[i].dot(edges[j]));
        let pulls = each(|i, _, _| -apex.dot(edges[i]));
        let areas = each(|i, j, _| squares[i] * squares[j] - products[i] * products[i]);
        let own = each(|i, j, _| pulls[i] * squares[j] - pulls[j] * products[i]);
        let next = each(|i, j, _| pulls[j] * squares[i] - pulls[i] * products[i]);
        let beyond =
            each(|i, j, k| pulls[k] * areas[i] - own[i] * products[k] - next[i] * products[j]);
        let signs = |values: [f64; 4]| {
            wide::f64x4::from_array(values).simd_gt(wide::f64x4::ZERO).to_bitmask()
        };
        let pulled = signs(pulls);
        let (keep, faces) = kept_slots([pulled, signs(own), signs(next), signs(beyond)]);

        if pulled == 0 {
            (self.vertices[0], self.live) = (vertex, 1);
            return Offset::of(apex);
        }
        let [first, second] = SLOTS[keep as usize & 7].each(|slot| usize::from(slot & 3));
        // The point nearest an edge is that of the plane through it that is square to the target's.
        edges[3] = apex.cross(edges[first]);
        let normal = edges[first].cross(edges[second]);
        let (height, squared) = (normal.dot(apex), normal.length_squared());

        // With no face, this is the unused fourth lane, which passes both tests.
        let face = (faces | 8).trailing_zeros() as usize & 3;
        let within = (own[face] + next[face] <= areas[face])
            & ((faces != 0) | (pulls[first] <= squares[first]));
        let solid = areas[face] >= WELL_CONDITIONED * products[face] * products[face];
        let clear = height * height
            > WELL_CONDITIONED * squared * (squares[0] + squares[1] + squares[2]) + 1e-250;
        let consistent = (keep != 7) & ((second == 3) == (faces == 0));
        if !(within & solid & clear & consistent) {
            return self.add_carefully(vertex, target);
        }
        let free = (!keep).trailing_zeros() as usize & 3;
        (self.vertices[free], self.live) = (vertex, keep | 1 << free);
        let per_length = sqrt(squared).recip();
        Offset {
            direction: normal * 1f64.copysign(height),
            per_length,
            distance: height.abs() * per_length,
        }
    }

    /// Handles slivers, tiny distances, a target inside, and a vertex that is not needed.
    #[inline(never)]
    fn add_carefully(&mut self, vertex: Vertex, target: Vec3) -> Offset {
        if self.vertices().all(|held| held.point != vertex.point) {
            let free = (!self.live).trailing_zeros() as usize & 3;
            (self.vertices[free], self.live) = (vertex, self.live | 1 << free);
        }
        let corner = |slot: usize| self.vertices[slot & 3].point - target;
        let [first, second] = SLOTS[self.live as usize & 7].each(usize::from);
        let nearest = match self.live {
            0b1111 => on_tetrahedron([corner(0), corner(1), corner(2), corner(3)]),
            0b0111 => on_triangle([corner(0), corner(1), corner(2)], [1, 2, 4]),
            _ if second == 3 => return Offset::of(corner(first)),
            _ => on_edge([corner(first), corner(second)], [1 << first, 1 << second]),
        };
        self.live = nearest.corners;
        if (0b1000..0b1111).contains(&self.live) {
            let free = (!self.live).trailing_zeros() as usize & 3;
            (self.vertices[free], self.live) = (self.vertices[3], self.live & 0b111 | 1 << free);
        }
        Offset::of(nearest.point)
    }

    /// The point nearest `target` itself.
    #[inline]
    pub(super) fn witness(&self, target: Vec3) -> Vertex {
        let corner = |slot: usize| self.vertices[slot & 3].point - target;
        match self.live {
            0b1111 => {
                let weights = tetrahedron_weights([corner(0), corner(1), corner(2), corner(3)])
                    .unwrap_or([1.0; 4]);
                let share = weights.iter().sum::<f64>().recip();
                Vertex::mix(&self.vertices, &weights.each(|weight| weight * share))
            }
            0b0111 => match triangle_weights([corner(0), corner(1), corner(2)]) {
                Some(weights) => Vertex::mix(&self.vertices, &weights),
                None => self.sliver_witness(target),
            },
            live => {
                let (first, last) =
                    (live.trailing_zeros() as usize & 3, (live | 1).ilog2() as usize & 3);
                self.between(first, last, target)
            }
        }
    }

    #[inline(always)]
    fn between(&self, first: usize, second: usize, target: Vec3) -> Vertex {
        let ends = [self.vertices[first], self.vertices[second]];
        let share = on_segment(ends[0].point - target, ends[1].point - target);
        Vertex::mix(&ends, &[1.0 - share, share])
    }

    #[cold]
    fn sliver_witness(&self, target: Vec3) -> Vertex {
        let squared = |vertex: &Vertex| (vertex.point - target).length_squared();
        let [a, b, c] = [0, 1, 2].each(|slot| self.between(slot, (slot + 1) % 3, target));
        [b, c]
            .into_iter()
            .fold(a, |best, other| if squared(&other) < squared(&best) { other } else { best })
    }
}
