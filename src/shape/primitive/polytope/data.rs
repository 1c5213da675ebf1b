//! How a polytope is stored, and the search for its support vertex.

use alloc::vec::Vec;
use core::fmt;

use nalgebra::Point3;
use wide::{f32x4, f64x2};

use super::clipper::Clipper;
use super::planes::{Boundary, FacePlane, Sheet};
use super::projector::Projector;
use crate::hull::ConvexHull;
use crate::math::lanes::{MinMax, by_axis, dots, spread, turned, wide, widened};
use crate::math::{Each, Mat3, Vec3, max, min};
use crate::shape::primitive::built_in::{Facing, corners_by_support};
use crate::shape::primitive::polygon::add_polygon;
use crate::solver::{Corner, Feature};
use crate::tree::Box3;

/// Up to this many vertices are all scanned; with more, climbing along the edges is faster.
const MAX_SCANNED: usize = 32;
/// A sheet stands in for its faces if it is this even, relative to the smaller object.
const EVEN: f64 = 2e-4;

pub(crate) struct HullData {
    pub(super) vertices: Vec<Point3<f32>>,
    corners: Vec<u32>,
    face_starts: Vec<u32>,
    /// Each vertex's neighbours, and the face to the left of each edge.
    edges: Vec<(u32, u32)>,
    edge_starts: Vec<u32>,
    pub(crate) planes: Vec<FacePlane>,
    pub(super) clipper: Clipper,
    pub(super) projector: Projector,
    sheets: Vec<Sheet>,
    /// By face, unless there is no sheet. A number past the last stands for none.
    sheet_of: Vec<u32>,
    search: SupportSearch,
    /// For a polytope that is scanned, the same rows in `f32`, four vertices each.
    simd_rows: Vec<[f32x4; 4]>,
    pub(super) bounds: Box3,
    pub(super) radius: f64,
    /// How far the origin is below every face, if it is.
    pub(super) inner_radius: f32,
}

enum SupportSearch {
    /// Two vertices a row: their coordinates, and their indices as bits.
    Scan(Vec<[f64x2; 4]>),
    /// The vertex to start from for each cell of a cube map of directions.
    Climb { cells_across: usize, starts: Vec<u32>, points: Vec<Vec3>, rings: Vec<Ring> },
}

/// The unit directions of a vertex's edges, by axis. With more than fit, it is never sure of a peak.
#[derive(Default)]
struct Ring([[f32x4; 3]; 2]);

impl Ring {
    /// Whether every edge surely leads down. `direction` has no coordinate above 1 in size.
    #[inline]
    fn is_peak(&self, direction: &[f32x4; 3]) -> bool {
        let steepest = dots(&self.0[0], direction).lane_max(dots(&self.0[1], direction));
        steepest.simd_lt(f32x4::splat(-8.0 * f32::EPSILON)).all()
    }
}

impl fmt::Debug for HullData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Polytope")
            .field("vertices", &self.vertices.len())
            .finish_non_exhaustive()
    }
}

impl HullData {
    pub(super) fn new(points: &[Point3<f32>], hull: ConvexHull) -> Self {
        let vertices: Vec<_> = hull.vertices.iter().map(|&index| points[index as usize]).collect();
        let mut solid = Self {
            bounds: Box3::of_points(vertices.iter().map(|&vertex| vertex.into())),
            radius: vertices.iter().map(|&vertex| Vec3::from(vertex).length()).fold(0.0, max),
            inner_radius: 0.0,
            vertices,
            corners: hull.corners,
            face_starts: hull.starts,
            edges: Vec::new(),
            edge_starts: Vec::new(),
            planes: Vec::new(),
            clipper: Clipper::default(),
            projector: Projector::default(),
            sheets: Vec::new(),
            sheet_of: Vec::new(),
            search: SupportSearch::Scan(Vec::new()),
            simd_rows: Vec::new(),
        };
        solid.link_edges();
        solid.find_planes();
        if solid.planes.len() >= 4 {
            let depth = solid.planes.iter().map(|plane| plane.offset).fold(f64::MAX, min);
            solid.inner_radius = max(depth, 0.0) as f32;
        }
        solid.clipper = Clipper::new(&solid.planes, &solid.bounds);
        if solid.vertices.len() <= MAX_SCANNED {
            (solid.search, solid.simd_rows) = (solid.rows(), solid.simd_rows());
            solid.projector = Projector::new(&solid);
        } else {
            solid.search = solid.cube_map();
        }
        solid
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Vec3> {
        self.vertices.iter().map(|&vertex| vertex.into())
    }

    pub(crate) fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.face_starts.len() - 1).map(|face| self.corners_of(face))
    }

    pub(super) fn corners_of(&self, face: usize) -> &[u32] {
        &self.corners[self.face_starts[face] as usize..self.face_starts[face + 1] as usize]
    }

    #[inline]
    pub(super) fn edges_from(&self, vertex: usize) -> &[(u32, u32)] {
        &self.edges[self.edge_starts[vertex] as usize..self.edge_starts[vertex + 1] as usize]
    }

    fn link_edges(&mut self) {
        // A counting sort by the edges' starts. `ends` moves down to each vertex's first.
        let mut ends = alloc::vec![0; self.vertices.len() + 1];
        self.corners.iter().for_each(|&start| ends[start as usize] += 1);
        (1..ends.len()).for_each(|vertex| ends[vertex] += ends[vertex - 1]);
        let mut edges = alloc::vec![(0, 0); self.corners.len()];
        for (face, corners) in (0..).zip(self.faces()) {
            let mut end = corners[0];
            for &start in corners.iter().rev() {
                ends[start as usize] -= 1;
                edges[ends[start as usize] as usize] = (core::mem::replace(&mut end, start), face);
            }
        }
        for own in ends.windows(2) {
            edges[own[0] as usize..own[1] as usize].sort_unstable();
        }
        (self.edges, self.edge_starts) = (edges, ends);
    }

    fn find_planes(&mut self) {
        self.planes = self.faces().map(|corners| FacePlane::of(&self.vertices, corners)).collect();
        let left_of = |start: u32, end: u32| {
            let edges = self.edges_from(start as usize);
            edges[edges.partition_point(|edge| edge.0 < end)].1 as usize
        };
        let edges = (0..self.vertices.len() as u32).flat_map(|start| {
            let onward = self.edges_from(start as usize).iter().filter(move |edge| edge.0 > start);
            onward.map(move |&(end, face)| [face as usize, left_of(end, start)])
        });
        let boundary = Boundary {
            vertices: &self.vertices,
            planes: &self.planes,
            corners_of: &|face| self.corners_of(face),
            left_of: &left_of,
            width: self.bounds.width().into(),
        };
        (self.sheets, self.sheet_of) = boundary.sheets(edges);
    }

    fn rows(&self) -> SupportSearch {
        let row = |row: usize| {
            let indices = [2 * row, 2 * row + 1].each(|index| min(index, self.vertices.len() - 1));
            let axis = |axis: usize| {
                f64x2::from_array(indices.each(|index| self.vertices[index][axis].into()))
            };
            [
                axis(0),
                axis(1),
                axis(2),
                f64x2::from_array(indices.each(|index| f64::from_bits(index as u64))),
            ]
        };
        SupportSearch::Scan((0..self.vertices.len().div_ceil(4) * 2).map(row).collect())
    }

    fn simd_rows(&self) -> Vec<[f32x4; 4]> {
        let row = |row: usize| {
            let indices = [0, 1, 2, 3].each(|lane| min(4 * row + lane, self.vertices.len() - 1));
            let [x, y, z] = by_axis(indices.each(|index| wide(self.vertices[index].into())));
            [x, y, z, f32x4::from_array(indices.each(|index| f32::from_bits(index as u32)))]
        };
        (0..self.vertices.len().div_ceil(4)).map(row).collect()
    }

    fn cube_map(&self) -> SupportSearch {
        let points: Vec<Vec3> = self.points().collect();
        let cells_across = min(2 * points.len().isqrt(), 32);
        let middle = |cell: usize| (2 * cell + 1) as f64 / cells_across as f64 - 1.0;
        let rings: Vec<_> = (0..points.len()).map(|vertex| self.ring(&points, vertex)).collect();
        let middles: Vec<_> = (0..cells_across).map(middle).collect();
        let (mut starts, mut row_start) = (Vec::with_capacity(6 * cells_across * cells_across), 0);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [out, across, along] = [0, 1, 2].each(|turn| Vec3::AXES[(axis + turn) % 3]);
            for &row in &middles {
                // The cell beside this one, or the one above, mostly has the same answer.
                let mut best = row_start;
                for &column in &middles {
                    let direction = out * sign + across * row + along * column;
                    if !rings[best].is_peak(&spread(wide(direction.to_f32()))) {
                        best = self.climb(&points, best, direction);
                    }
                    starts.push(best as u32);
                }
                row_start = starts[starts.len() - cells_across] as usize;
            }
        }
        SupportSearch::Climb { cells_across, starts, points, rings }
    }

    fn ring(&self, points: &[Vec3], vertex: usize) -> Ring {
        let edges = self.edges_from(vertex);
        if !(1..=8).contains(&edges.len()) {
            return Ring::default();
        }
        let way = |edge: usize| {
            let end = points[edges[edge % edges.len()].0 as usize];
            wide((end - points[vertex]).unit_or_up().to_f32())
        };
        Ring([[0, 1, 2, 3], [4, 5, 6, 7]].each(|row| by_axis(row.each(way))))
    }

    /// Every vertex is a true corner, so one with no higher neighbour is the highest.
    #[inline(never)]
    fn climb(&self, points: &[Vec3], mut best: usize, direction: Vec3) -> usize {
        let mut height = points[best].dot(direction);
        loop {
            let from = best;
            for &(neighbour, _) in self.edges_from(from) {
                let other = points[neighbour as usize].dot(direction);
                best = core::hint::select_unpredictable(other > height, neighbour as usize, best);
                height = max(other, height);
            }
            if best == from {
                return best;
            }
        }
    }

    #[inline]
    fn highest(&self, direction: Vec3) -> usize {
        match &self.search {
            SupportSearch::Scan(rows) => {
                // Each height carries its vertex's index in its last bits, so no step branches.
                const INDEX: u64 = MAX_SCANNED as u64 - 1;
                let ([x, y, z], keep) =
                    (direction.to_array().each(f64x2::splat), f64x2::splat(f64::from_bits(!INDEX)));
                let heights =
                    |row: &[f64x2; 4]| (row[0] * x + row[1] * y + row[2] * z) & keep | row[3];
                let pairs =
                    rows.as_chunks::<2>().0.iter().map(|[a, b]| heights(a).lane_max(heights(b)));
                let [even, odd] =
                    pairs.fold(f64x2::splat(f64::NEG_INFINITY), f64x2::lane_max).to_array();
                (max(even, odd).to_bits() & INDEX) as usize
            }
            SupportSearch::Climb { points, .. } => self
                .peak(wide(direction.to_f32()))
                .unwrap_or_else(|start| self.climb(points, start, direction)),
        }
    }

    /// The highest vertex along `direction` if the cube map has it, and otherwise one near it.
    #[inline(always)]
    fn peak(&self, direction: f32x4) -> Result<usize, usize> {
        let SupportSearch::Climb { cells_across, starts, rings, .. } = &self.search else {
            return Err(0);
        };
        let sizes = direction.abs();
        let largest = sizes.lane_max(turned(sizes)).lane_max(turned(turned(sizes)));
        let axis = (sizes.simd_eq(largest).to_bitmask() | 0b100).trailing_zeros() as usize % 4;
        // A direction too small or too large for `f32` is never sure of a peak.
        let scaled = direction / largest.lane_max(f32x4::splat(1e-30));
        let half = f32x4::splat(*cells_across as f32 * 0.499_999);
        let cells = (scaled * half + half).fast_trunc_int().to_array();
        let side = 2 * axis + (direction.to_bitmask() >> axis & 1) as usize;
        let [row, column] = [[1, 2], [2, 0], [0, 1], [0, 1]][axis]
            .each(|axis: usize| cells[axis % 4] as u8 as usize);

        let start = starts
            .get((side * cells_across + row) * cells_across + column)
            .map_or(0, |&start| start as usize);
        if rings[start].is_peak(&spread(scaled)) { Ok(start) } else { Err(start) }
    }

    /// [`Self::support_f64`], to `f32` rounding.
    #[inline(always)]
    pub(super) fn simd_support(&self, direction: f32x4) -> [f32; 3] {
        if let SupportSearch::Climb { points, .. } = &self.search {
            let climb = |start: usize| self.climb(points, start, widened(direction));
            return self.vertices[self.peak(direction).unwrap_or_else(climb)].coords.data.0[0];
        }
        let direction = spread(direction);
        let (mut highest, mut indices) = (f32x4::splat(f32::MIN), f32x4::ZERO);
        for &[x, y, z, numbers] in &self.simd_rows {
            let heights = dots(&[x, y, z], &direction);
            indices = heights.simd_gt(highest).select(numbers, indices);
            highest = highest.lane_max(heights);
        }
        let [a, b, c, d] = highest.to_array();
        let lane =
            highest.simd_eq(f32x4::splat(max(max(a, b), max(c, d)))).to_bitmask().trailing_zeros();
        self.vertices[indices.as_array()[lane as usize % 4].to_bits() as usize].coords.data.0[0]
    }

    #[inline]
    pub(super) fn support_f64(&self, direction: Vec3) -> Vec3 {
        self.vertices[self.highest(direction)].into()
    }

    /// The least and greatest corners of the box under `linear`.
    pub(super) fn corners(&self, linear: Mat3) -> [Vec3; 2] {
        let SupportSearch::Scan(rows) = &self.search else {
            return corners_by_support(&|direction| self.support_f64(direction), linear);
        };
        let span = |axis: Vec3| {
            let ([x, y, z], endless) =
                (axis.to_array().each(f64x2::splat), f64x2::splat(f64::INFINITY));
            let heights = rows.iter().map(|row| row[0] * x + row[1] * y + row[2] * z);
            let (low, high) = heights.fold((endless, -endless), |(low, high), heights| {
                (low.lane_min(heights), high.lane_max(heights))
            });
            let ([a, b], [c, d]) = (low.to_array(), high.to_array());
            [min(a, b), max(c, d)]
        };
        let spans = linear.transpose().columns().each(span);
        [0, 1].each(|side| spans.each(|span| span[side]).into())
    }

    /// The normal and the corners of the face at vertex `top` that looks most along a direction.
    /// None for a point or a segment.
    fn best_face(&self, top: usize, toward: &Facing) -> Option<(Vec3, &[u32])> {
        let sheet = |face: usize| {
            let sheet = self.sheets.get(*self.sheet_of.get(face)? as usize)?;
            (sheet.unevenness <= EVEN * toward.focus_radius).then_some(sheet)
        };
        let normal =
            |face: usize| sheet(face).map_or(self.planes[face].normal, |sheet| sheet.normal);
        let mut best = (f64::NEG_INFINITY, self.edges_from(top).first()?.1 as usize);
        for &(_, face) in self.edges_from(top) {
            let cosine = toward.cosine(normal(face as usize));
            best = if cosine > best.0 { (cosine, face as usize) } else { best };
        }
        Some((
            normal(best.1),
            sheet(best.1).map_or_else(|| self.corners_of(best.1), |sheet| &sheet.corners),
        ))
    }

    pub(super) fn face_normal(&self, toward: &Facing) -> Option<Vec3> {
        Some(self.best_face(self.highest(toward.local), toward)?.0)
    }

    pub(super) fn face(&self, toward: &Facing, feature: &mut Feature) {
        let corner = |id: u32| Corner { point: self.vertices[id as usize].into(), id };
        match self.best_face(self.highest(toward.local), toward) {
            Some((_, ids)) => add_polygon(ids.len(), |place| corner(ids[place]), toward, feature),
            None => feature.extend((0..self.vertices.len() as u32).map(corner)),
        }
    }
}
