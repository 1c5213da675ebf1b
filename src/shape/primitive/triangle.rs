//! Triangles.

use core::hint::select_unpredictable;

use nalgebra::Point3;
use wide::f32x4;

use super::built_in::{BuiltIn, Skeleton};
use super::interval::RayEntry;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{by_axis, cross, dots, greatest, spread, sum, turned, wide, widened};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Affine, Each, Mat3, Placement, Vec3, max, min};
use crate::ray::Line;
use crate::shape::support::{Shape, support_from_f64};
use crate::tree::Box3;

/// The least squared height of a triangle that `f32` projects onto, relative to its longest side.
const STOUT: f32 = 0.04;

/// A two-sided triangle. A collapsed one acts as the segment or the point that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    vertices: [Point3<f32>; 3],
}

impl Triangle {
    /// The triangle with these corners.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn new(
        first: impl Into<Point3<f32>>,
        second: impl Into<Point3<f32>>,
        third: impl Into<Point3<f32>>,
    ) -> Result<Self, Error> {
        Ok(Self { vertices: limits::corners([first.into(), second.into(), third.into()])? })
    }

    /// The corners, in the order given.
    #[inline]
    pub fn vertices(&self) -> [Point3<f32>; 3] {
        self.vertices
    }
}

#[inline(always)]
pub(crate) fn triangle_support(corners: &[Vec3; 3], direction: Vec3) -> Vec3 {
    corners[Vec3::from(corners.each(|corner| corner.dot(direction))).largest_axis()]
}

impl Shape for Triangle {
    support_from_f64!();

    fn support_f64(&self, direction: Vec3) -> Vec3 {
        triangle_support(&self.vertices.each(Vec3::from), direction)
    }
}

impl BuiltIn for Triangle {
    fn bounds(&self) -> Box3 {
        Box3::of_points(self.vertices.each(Into::into))
    }

    #[inline(always)]
    fn skeleton(&self, frame: &Affine, _: bool) -> Option<(Skeleton, f32)> {
        let [a, b, c] = self.vertices.each(Vec3::from);
        Some((Skeleton::Triangle([frame.apply(a), frame.apply(b), frame.apply(c)]), 0.0))
    }

    #[inline(always)]
    fn corners(&self, linear: &Mat3, _: f64) -> [Vec3; 2] {
        let [a, b, c] = self.vertices.each(Vec3::from);
        let [a, b, c] = [*linear * a, *linear * b, *linear * c];
        [a.min(b).min(c), a.max(b).max(c)]
    }

    #[inline]
    fn simd_scale(&self, _: bool) -> Option<([f32; 3], f32)> {
        Some(([1.0; 3], 0.0))
    }

    #[inline]
    fn simd_support(&self, direction: f32x4) -> [f32x4; 3] {
        let [a, b, c] = self.vertices.each(|vertex| sum(wide(vertex.into()) * direction));
        let highest = select_unpredictable(c > max(a, b), 2, usize::from(b > a));
        <[f32; 3]>::from(self.vertices[highest]).each(f32x4::splat)
    }

    #[inline]
    fn inner_radius(&self) -> f32 {
        0.0
    }

    /// Each edge takes a lane. None for a sliver, whose normal `f32` does not resolve.
    #[inline]
    fn excess(&self, point: f32x4, placement: &Placement) -> Option<(f32x4, f32)> {
        let [a, b, c] = self.vertices.each(|vertex| wide(vertex.into()));
        let (edges, spokes) =
            ([b - a, c - b, a - c, b - a], [a, b, c, a].each(|from| point - from));
        let (normal, along, from) = (cross(edges[0], edges[1]), by_axis(edges), by_axis(spokes));
        let (squares, area) = (dots(&along, &along), sum(normal * normal));
        let shares = dots(&along, &from) / squares;
        let sides = [(1, 2), (2, 0), (0, 1)].each(|(i, j)| along[i] * from[j] - along[j] * from[i]);
        let is_beyond = dots(&sides, &spread(normal)).simd_lt(f32x4::ZERO);
        let (is_before, is_after) = (shares.simd_le(f32x4::ZERO), shares.simd_ge(f32x4::ONE));
        let holds = is_beyond & !(is_before | is_after) | is_before & turned(turned(is_after));
        let (holders, longest) = (holds.to_bitmask() & 0b111, greatest(squares));
        let edge = holders.trailing_zeros() as usize % 4;
        let past_rim = spokes[edge] - edges[edge] * f32x4::splat(max(shares.as_array()[edge], 0.0));
        let past_face = normal * f32x4::splat(sum(normal * spokes[0]) / area);
        let is_stout = (area > STOUT * longest * longest) & (1e-12..1e12).contains(&longest);
        // Rounding can leave a point between two regions.
        let is_placed = (holders != 0) | is_beyond.none();
        (is_stout & is_placed & (placement.similarity > 0.0))
            .then_some((select_unpredictable(holders == 0, past_face, past_rim), 0.0))
    }

    /// The height above its plane, or less.
    fn level_set(&self, point: f32x4) -> Option<f32> {
        let [a, b, c] = self.vertices.each(Vec3::from);
        let normal = (b - a).cross(c - a);
        Some(
            (normal.dot(widened(point) - a).abs() / (2.0 * normal.abs().largest() + 1e-200)) as f32,
        )
    }

    fn ray_entry(&self, line: &Line) -> RayEntry {
        enter_triangle(self.vertices.each(Vec3::from), line)
    }
}

/// Unsure within rounding of an edge, and for a line that starts in the plane.
#[inline(always)]
pub(crate) fn enter_triangle([a, b, c]: [Vec3; 3], line: &Line) -> RayEntry {
    let (first, second, offset) = (b - a, c - a, line.origin - a);
    let (normal, moment) = (first.cross(second), offset.cross(line.direction));
    let approach = -normal.dot(line.direction);
    let (on_b, on_c) = (second.dot(moment), -first.dot(moment));
    let weights = Vec3::new(approach - on_b - on_c, on_b, on_c);
    let size = first.abs().max(second.abs()).largest();
    let band = 16.0 * RESOLUTION * (line.origin.abs().max(a.abs()).largest() + size);
    let slack = band * size * line.direction.abs().largest();
    if (weights.smallest() < -slack) & (weights.largest() > slack) {
        return RayEntry::Miss;
    }
    let (height, thickness) = (normal.dot(offset), band * size * size);
    if (weights.abs().smallest() <= slack) | (height.abs() <= thickness) {
        return RayEntry::Unsure;
    }
    let t = height / approach;
    if t < 0.0 || (t - line.limit) * approach.abs() > band / 16.0 * normal.abs().largest() {
        return RayEntry::Miss;
    }
    RayEntry::At { t: min(t, line.limit), normal: normal * 1f64.copysign(height) }
}
