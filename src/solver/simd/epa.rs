//! The depth in `f32`. With at most 64 faces, a set of them is one word, and no face needs to know
//! its neighbours.

use wide::f32x4;

use super::{SimdDifference, SimdRequest, SimdVertex};
use crate::math::lanes::{MinMax, by_axis, cross, dots, root, spread, sum, wide, widened};
use crate::math::{Each, max, min};
use crate::solver::{SeparatingAxis, Separation};

const MAX_FACES: usize = 64;
const MAX_VERTICES: usize = MAX_FACES / 2 + 2;
/// On one horizon.
const MAX_EDGES: usize = 16;
const TETRAHEDRON: [[u8; 3]; 4] = [[1, 3, 2], [0, 2, 3], [0, 3, 1], [0, 1, 2]];

/// Four faces.
#[derive(Clone, Copy, Default)]
struct FacePlanes {
    normals: [f32x4; 3],
    distances: f32x4,
    /// The least that each distance can be, given the rounding in its normal.
    floors: f32x4,
}

impl FacePlanes {
    /// The faces with these corners, counter-clockwise from outside, and twice their areas.
    #[inline]
    fn new([a, b, c]: [[f32x4; 3]; 3], extent: f32) -> (Self, f32x4) {
        let (u, v) =
            ([0, 1, 2].each(|axis| a[axis] - c[axis]), [0, 1, 2].each(|axis| b[axis] - c[axis]));
        let normals =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        // The small term keeps a collapsed face finite, with a floor far below zero.
        let squares = dots(&normals, &normals) + f32x4::splat(1e-36);
        // Written so, the root and the division run side by side.
        let areas = squares.sqrt();
        let per_area = f32x4::ONE / squares * areas;
        let distances = dots(&normals, &c) * per_area;
        let error = (dots(&u, &u) + dots(&v, &v)) * f32x4::splat(f32::EPSILON * extent) * per_area;
        let normals = normals.each(|axis| axis * per_area);
        (Self { normals, distances, floors: distances - error }, areas)
    }
}

/// The barycentric weights of the origin's projection, which need not add up to 1.
#[inline(always)]
pub(super) fn weights([a, b, c]: [f32x4; 3]) -> [f32; 3] {
    let (ab, ac) = (b - a, c - a);
    let normal = cross(ab, ac);
    let across = cross(a, normal);
    let (second, third) = (sum(ac * across), -sum(ab * across));
    [sum(normal * normal) - second - third, second, third]
}

/// For a tetrahedron that seems to hold the origin.
#[inline(always)]
pub(super) fn enclosed(
    cores: &impl SimdDifference,
    vertices: &[SimdVertex; 4],
    request: &SimdRequest,
) -> Option<Result<Separation, SeparatingAxis>> {
    let mut vertices = *vertices;
    let [a, b, c, d] = vertices.each(|vertex| vertex.point);
    vertices.swap(0, usize::from(sum(cross(b - a, c - a) * (d - a)) > 0.0));
    let corner =
        |which: usize| by_axis(TETRAHEDRON.each(|face| vertices[usize::from(face[which])].point));
    let (planes, areas) = FacePlanes::new([corner(0), corner(1), corner(2)], request.extent);
    if !planes.floors.simd_gt(f32x4::splat(request.noise)).all() {
        return None;
    }
    // Each face is opposite the vertex of its own number.
    let shared = SimdVertex::mix(vertices, (planes.distances * areas).to_array());
    let off = root(sum(shared.point * shared.point));
    if !request.depth {
        let separation =
            shared.separation(wide([0.0, 1.0, 0.0]), f32::NEG_INFINITY, -request.radius);
        return (!request.points).then_some(Ok(separation));
    }
    let separation = expand(cores, &vertices, planes, request)?;
    (f64::from(off) <= -separation.upper * f64::from(request.max_error) / 2.0)
        .then_some(Ok(Separation { shared: Some(widened(shared.first)), ..separation }))
}

/// With `n` vertices it has `2n - 4` faces. Unused lanes see nothing and are never the nearest.
struct SimdPolytope {
    vertices: [SimdVertex; MAX_VERTICES],
    count: usize,
    /// Three vertices, and 1 if the plane was found in `f64`.
    corners: [[u8; 4]; MAX_FACES],
    /// The last bits of each floor hold the face's number.
    planes: [FacePlanes; MAX_FACES / 4],
    /// For each vertex, the ends of the edges that leave it in faces that have been removed.
    removed_edges: [u64; MAX_VERTICES],
}

#[inline(never)]
fn expand(
    cores: &impl SimdDifference,
    start: &[SimdVertex; 4],
    planes: FacePlanes,
    request: &SimdRequest,
) -> Option<Separation> {
    let mut polytope = SimdPolytope {
        vertices: [SimdVertex::default(); MAX_VERTICES],
        count: 4,
        corners: [[0; 4]; MAX_FACES],
        planes: [FacePlanes::default(); MAX_FACES / 4],
        removed_edges: [0; MAX_VERTICES],
    };
    polytope.vertices[..4].copy_from_slice(start);
    for (face, [a, b, c]) in TETRAHEDRON.into_iter().enumerate() {
        polytope.set(face, [a, b, c, 0], &planes, face);
    }
    loop {
        let (face, floor) = polytope.nearest();
        let [x, y, z] = &polytope.planes[face / 4].normals;
        let normal = wide([x, y, z].each(|axis| axis.as_array()[face % 4]));
        let vertex = cores.support(normal);
        let height = sum(vertex.point * normal) + request.noise;
        let (least, most) =
            (floor * (1.0 - 1e-5) - request.noise + request.radius, height + request.radius);
        // The bounds never come closer than twice the noise, and a floor's own error.
        if floor <= 0.0 || request.max_error * most < 2.5 * request.noise {
            return None;
        }
        if most - least <= request.max_error * least {
            let witness = polytope.point_at(face, normal, height, request.max_error * least)?;
            return Some(witness.separation(-normal, -most, -least));
        }
        // Rounding in a thin face's plane can be all that keeps the bounds apart.
        let rounding = polytope.planes[face / 4].distances.as_array()[face % 4] - floor;
        if most - least <= request.max_error * least + 2.0 * rounding && polytope.sharpen(face) {
            continue;
        }
        polytope.add(vertex, face, request)?;
    }
}

impl SimdPolytope {
    #[inline]
    fn blocks(&self) -> &[FacePlanes] {
        &self.planes[..min((self.count - 1) / 2, MAX_FACES / 4)]
    }

    #[inline]
    fn set(&mut self, face: usize, corners: [u8; 4], from: &FacePlanes, lane: usize) {
        let face = face % MAX_FACES;
        self.corners[face] = corners;
        let planes = &mut self.planes[face / 4];
        for (to, from) in planes.normals.iter_mut().zip(&from.normals) {
            to.as_mut_array()[face % 4] = from.as_array()[lane % 4];
        }
        planes.distances.as_mut_array()[face % 4] = from.distances.as_array()[lane % 4];
        let floor = from.floors.as_array()[lane % 4].to_bits();
        planes.floors.as_mut_array()[face % 4] =
            f32::from_bits(floor & !(MAX_FACES as u32 - 1) | face as u32);
    }

    /// Finds a face's plane anew in `f64`, unless that was done before or it has none.
    #[inline(never)]
    fn sharpen(&mut self, face: usize) -> bool {
        let [a, b, c, is_sharp] = self.corners[face % MAX_FACES];
        let [p, q, r] = [a, b, c].each(|corner| widened(self.vertices[usize::from(corner)].point));
        let (u, v) = (p - r, q - r);
        let (normal, sides) = (u.cross(v), u.length_squared() + v.length_squared());
        if is_sharp != 0 || normal.length_squared() <= 1e-12 * sides * sides {
            return false;
        }
        let normal = normal / normal.length();
        let distances = f32x4::splat(normal.dot(r) as f32);
        let planes = FacePlanes {
            normals: normal.to_f32().each(f32x4::splat),
            distances,
            floors: distances,
        };
        self.set(face, [a, b, c, 1], &planes, 0);
        true
    }

    #[inline]
    fn nearest(&self) -> (usize, f32) {
        let least = self
            .blocks()
            .iter()
            .fold(f32x4::splat(f32::MAX), |least, planes| least.lane_min(planes.floors));
        let [a, b, c, d] = least.to_array();
        let floor = min(min(a, b), min(c, d));
        (floor.to_bits() as usize % MAX_FACES, floor)
    }

    /// A bit for each face that passes `test`, given the dot products of its normal with `vector`.
    #[inline]
    fn faces_where(&self, vector: f32x4, test: impl Fn(f32x4, &FacePlanes) -> f32x4) -> u64 {
        let vector = spread(vector);
        self.blocks().iter().rev().fold(0, |faces, planes| {
            faces << 4 | u64::from(test(dots(&planes.normals, &vector), planes).to_bitmask())
        })
    }

    /// Replaces the faces that see `vertex` with a fan. None if they are no disc, do not include
    /// `seen`, or there is no room.
    #[inline]
    fn add(&mut self, vertex: SimdVertex, seen: usize, request: &SimdRequest) -> Option<()> {
        let noise = f32x4::splat(request.noise);
        let visible = self.faces_where(vertex.point, |heights, planes| {
            (heights - planes.distances).simd_gt(noise)
        });
        let (apex, face_count) = (self.count, 2 * self.count - 4);
        *self.vertices.get_mut(apex).filter(|_| visible >> seen & 1 != 0)? = vertex;
        self.count += 1;

        // An edge never comes back, so the record of those removed needs no clearing. But an
        // edge of the horizon lives on in the fan, and is struck out again.
        for face in faces(visible) {
            let [a, b, c, _] = self.corners[face];
            for (start, end) in [(a, b), (b, c), (c, a)] {
                self.removed_edges[usize::from(start)] |= 1 << (end % 64);
            }
        }
        let (mut horizon, mut count, mut removed) = ([[0u32; 2]; MAX_EDGES], 0, 0);
        for face in faces(visible) {
            let [a, b, c, _] = self.corners[face];
            for (start, end) in [(a, b), (b, c), (c, a)] {
                horizon[count % MAX_EDGES] = [start.into(), end.into()];
                count += usize::from(self.removed_edges[usize::from(end)] >> (start % 64) & 1 == 0);
            }
            removed += 1;
        }
        if count != removed + 2 || count >= MAX_EDGES {
            return None;
        }
        if face_count % 4 == 0 {
            let unused = f32x4::splat(f32::MAX);
            (self.planes[face_count / 4].distances, self.planes[face_count / 4].floors) =
                (unused, unused);
        }
        let mut slots = faces(visible | 3 << face_count);
        for (edges, done) in horizon.as_chunks::<4>().0.iter().zip((0..count).step_by(4)) {
            let ends =
                |end: usize| by_axis(edges.each(|edge| self.vertices[edge[end] as usize].point));
            let (planes, _) =
                FacePlanes::new([ends(0), ends(1), spread(vertex.point)], request.extent);
            for (lane, &[start, end]) in edges.iter().enumerate().take(count - done) {
                self.removed_edges[start as usize] &= !(1 << (end % 64));
                self.set(slots.next()?, [start as u8, end as u8, apex as u8, 0], &planes, lane);
            }
        }
        Some(())
    }

    /// A point of the surface within `slack` of `normal * height`, on `face` or one coplanar with it.
    #[inline]
    fn point_at(
        &self,
        mut face: usize,
        normal: f32x4,
        height: f32,
        slack: f32,
    ) -> Option<SimdVertex> {
        let target = normal * f32x4::splat(height);
        let mut others = None;
        loop {
            let [a, b, c, _] = self.corners[face % MAX_FACES];
            let corners = [a, b, c].each(|corner| self.vertices[usize::from(corner)]);
            let witness = SimdVertex::mix(
                corners,
                weights(corners.each(|corner| corner.point - target))
                    .each(|weight| max(weight, 0.0)),
            );
            let miss = witness.point - target;
            if sum(miss * miss) <= slack * slack {
                return Some(witness);
            }
            let parallel = || {
                faces(
                    self.faces_where(normal, |cosines, _| cosines.simd_gt(f32x4::splat(0.998)))
                        & !(1 << face),
                )
            };
            face = others.get_or_insert_with(parallel).next()?;
        }
    }
}

#[inline]
fn faces(mut set: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let face = (set != 0).then_some(set.trailing_zeros() as usize % MAX_FACES)?;
        set &= set - 1;
        Some(face)
    })
}
