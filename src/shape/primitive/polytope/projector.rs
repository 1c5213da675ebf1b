//! The point of a small polytope that is nearest a given one, without a search.
//!
//! It is on the face whose plane the point is highest above, or else on an edge. `f32` scans them all,
//! four at a time, and `f64` proves its pick right or gives up.

use alloc::vec::Vec;

use wide::{f32x4, u32x4};

use super::data::HullData;
use crate::math::lanes::{MinMax, by_axis, dots, greatest, spread, sum, wide};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Vec3, min};
use crate::shape::primitive::projection::PointProjection;
use crate::solver::on_segment;

/// The last bits of a score, which hold the number of its face or edge.
const NUMBER_BITS: u32 = 127;

/// Four edges, about the centre of the polytope.
struct EdgeBlock {
    starts: [f32x4; 3],
    /// Half the squared length of each start.
    start_squares: f32x4,
    directions: [f32x4; 3],
    /// Where each edge starts along its direction, and its length.
    spans: [f32x4; 2],
}

/// Empty unless the polytope is solid and small.
#[derive(Default)]
pub(super) struct Projector {
    blocks: Vec<EdgeBlock>,
    ends: Vec<[u8; 2]>,
}

impl Projector {
    /// For a polytope of at most 32 vertices, which so has at most 90 edges.
    pub(super) fn new(hull: &HullData) -> Self {
        if hull.clipper.blocks.is_empty() {
            return Self::default();
        }
        let mut ends = Vec::with_capacity(hull.vertices.len() + hull.planes.len());
        for corners in hull.faces() {
            let mut start = corners[corners.len() - 1];
            for &end in corners {
                ends.extend((start < end).then_some([start as u8, end as u8]));
                start = end;
            }
        }
        let center = wide(hull.clipper.center.to_f32());
        let block = |four: &[[u8; 2]]| {
            let four = [0, 1, 2, 3].each(|lane| four[min(lane, four.len() - 1)]);
            let point = |vertex: u8| wide(hull.vertices[usize::from(vertex)].into());
            let spans = by_axis(four.each(|[start, end]| point(end) - point(start)));
            let starts = by_axis(four.each(|[start, _]| point(start) - center));
            let lengths = dots(&spans, &spans).sqrt();
            let directions = spans.each(|axis| axis / lengths);
            let start_squares = dots(&starts, &starts) * f32x4::HALF;
            EdgeBlock {
                starts,
                start_squares,
                directions,
                spans: [dots(&starts, &directions), lengths],
            }
        };
        Self { blocks: ends.chunks(4).map(block).collect(), ends }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The edge that seems nearest `point`.
    #[inline]
    fn nearest_edge(&self, point: &[f32x4; 3]) -> [u8; 2] {
        // Half the squared distance, negated, but for a term that all edges share.
        let nearness = self.blocks.iter().map(|edges| {
            let along = dots(&edges.directions, point) - edges.spans[0];
            let within = along.lane_max(f32x4::ZERO).lane_min(edges.spans[1]);
            dots(&edges.starts, point) - edges.start_squares
                + within * (along - within * f32x4::HALF)
        });
        self.ends[min(highest(nearness), self.ends.len() - 1)]
    }
}

/// The number of the highest of up to 128 scores, but for their last bits.
#[inline]
fn highest(scores: impl Iterator<Item = f32x4>) -> usize {
    let (mut best, mut numbers) = (f32x4::splat(f32::MIN), u32x4::from_array([0, 1, 2, 3]));
    for scores in scores {
        let numbered = scores.to_bits() & u32x4::splat(!NUMBER_BITS) | numbers;
        (best, numbers) = (f32x4::from_bits(numbered).lane_max(best), numbers + u32x4::splat(4));
    }
    (greatest(best).to_bits() & NUMBER_BITS) as usize
}

impl HullData {
    /// [`BuiltIn::project_point`](crate::shape::BuiltIn::project_point) with no scale.
    #[inline(never)]
    pub(super) fn project(&self, point: Vec3, cutoff: f64) -> Option<PointProjection> {
        let offset = wide((point - self.clipper.center).to_f32());
        // A face's plane mostly settles whether the point is near. Most that are not face an edge.
        let edges_first = cutoff > self.radius * 4.0;
        if edges_first && let found @ Some(_) = self.onto_edge(point, offset) {
            return found;
        }
        self.onto_face(point, offset, cutoff)
            .or_else(|| if edges_first { None } else { self.onto_edge(point, offset) })
    }

    #[inline(always)]
    fn onto_face(&self, point: Vec3, offset: f32x4, cutoff: f64) -> Option<PointProjection> {
        let lanes = spread(offset);
        let heights =
            self.clipper.blocks.iter().map(|(normals, offsets)| dots(normals, &lanes) - *offsets);
        let face = min(highest(heights.clone()), self.planes.len() - 1);
        let (normal, level) = (self.planes[face].normal, self.planes[face].offset);
        let height = normal.dot(point) - level;
        let on_plane = PointProjection::inside(point, normal, -height);
        if height > 0.0 {
            // The caller's frame is a rotation only to within a millionth.
            let is_sure = height > cutoff * (1.0 + 1e-5) || self.is_on_face(face, on_plane.point);
            return is_sure.then_some(on_plane);
        }
        let error = 8.0 * f32::EPSILON * (sum(offset.abs()) + self.clipper.radius as f32) + 1e-30;
        let (bar, mut lower) = (f32x4::splat(height as f32 - error), 0);
        for heights in heights.rev() {
            lower = lower << 4 | u64::from(heights.simd_lt(bar).to_bitmask());
        }
        (lower | 1 << face | u64::MAX << self.planes.len() == u64::MAX).then_some(on_plane)
    }

    #[inline(always)]
    fn onto_edge(&self, point: Vec3, offset: f32x4) -> Option<PointProjection> {
        let ends = self.projector.nearest_edge(&spread(offset)).each(usize::from);
        let [a, b] = ends.each(|end| Vec3::from(self.vertices[end]));
        let share = on_segment(a - point, b - point);
        let found = PointProjection::outside(point, a.lerp(b, share))?;
        // No vertex is higher than one that has no higher neighbour.
        let top = ends[usize::from(share > 0.5)];
        let (corner, mut is_top) = (Vec3::from(self.vertices[top]), true);
        for &(neighbour, _) in self.edges_from(top) {
            let edge = Vec3::from(self.vertices[neighbour as usize]) - corner;
            let rise = edge.dot(found.normal);
            is_top &= rise * rise.abs() <= RESOLUTION * RESOLUTION / 16.0 * edge.length_squared();
        }
        is_top.then_some(found)
    }

    /// For a point in the face's plane.
    #[inline]
    fn is_on_face(&self, face: usize, point: Vec3) -> bool {
        let (corners, normal) = (self.corners_of(face), self.planes[face].normal);
        let spoke = |corner: u32| Vec3::from(self.vertices[corner as usize]) - point;
        let mut start = spoke(corners[corners.len() - 1]);
        corners.iter().fold(true, |is_within, &corner| {
            let end = spoke(corner);
            is_within & (core::mem::replace(&mut start, end).cross(end).dot(normal) >= 0.0)
        })
    }
}
