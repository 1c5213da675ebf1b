//! Rays against the bare triangles of a mesh or a height field.
//!
//! The test is the watertight one of Woop, Benthin and Wald (2013): vertices are sheared so that
//! the ray runs along an axis, and two triangles then compute the same number, with opposite
//! signs, for an edge that they share. An `f32` pass over four triangles drops the clear misses,
//! and `f64` decides the rest.

use wide::f32x4;

use super::ray_field::cross_few_cells;
use super::ray_hit::{ExactRayHit, Side, TriangleHit};
use super::wanted::Wanted;
use crate::math::lanes::{MinMax, wide};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Mat3, Vec3, bits, clamp, max, min};
use crate::query::midphase::speed;
use crate::ray::Line;
use crate::shape::{CLOUD, Packet, Surface};
use crate::tree::{Box3, PathProbe, Probe, STOP};

/// A local ray, set up for a tree.
pub(crate) struct Course {
    pub(crate) probe: PathProbe,
    speed: f64,
    /// At least any coordinate of the origin, seen from any vertex.
    extent: f32,
}

/// The same ray, set up for both passes over a packet. Many rays reach none, and skip this.
pub(crate) struct Sheared {
    /// Two axes across the ray, then the one most along it.
    axes: [usize; 3],
    origin: [f64; 3],
    slopes: [f64; 2],
    /// The time for one unit along the last axis.
    pace: f64,
    /// What `f64` resolves at these coordinates.
    resolution: f64,
    wide_origin: [f32x4; 3],
    wide_slopes: [f32x4; 2],
    /// Four times the most that a sheared `f32` coordinate can be off.
    wide_error: f32x4,
}

pub(crate) enum Crossing {
    Miss,
    At {
        t: f64,
        weights: Vec3,
    },
    /// The triangle is collapsed or edge on, or the piece is no triangle.
    Unsure,
}

#[inline]
fn extent(line: &Line, bounds: &Box3) -> f32 {
    line.origin.abs().largest() as f32 + bounds.magnitude()
}

impl Course {
    #[inline]
    pub(crate) fn new(line: &Line, bounds: &Box3) -> Self {
        let (origin, speed) = (wide(line.origin.to_f32()), speed(line.direction));
        let pad = RESOLUTION as f32 * bounds.magnitude() + f32::MIN_POSITIVE;
        let start = Box3 { min: origin, max: origin }.grown(pad);
        Self {
            probe: PathProbe::new(&start, line.direction, speed),
            speed,
            extent: extent(line, bounds),
        }
    }

    #[inline]
    pub(crate) fn limit(&self, t: f64) -> f32 {
        Probe::limit(t * self.speed)
    }
}

impl Sheared {
    #[inline]
    pub(crate) fn new(line: &Line, course: &Course) -> Self {
        Self::within(line, course.extent)
    }

    #[inline]
    fn within(line: &Line, extent: f32) -> Self {
        let along = line.direction.abs().largest_axis();
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][min(along, 2)];
        let permuted = |vector: Vec3| axes.each(|axis: usize| vector.to_array()[min(axis, 2)]);
        let (origin, direction) = (permuted(line.origin), permuted(line.direction));
        let pace = direction[2].recip();
        let slopes = [direction[0] * pace, direction[1] * pace];
        Self {
            axes,
            origin,
            slopes,
            pace,
            resolution: RESOLUTION * f64::from(extent),
            wide_origin: origin.each(|value| f32x4::splat(value as f32)),
            wide_slopes: slopes.each(|value| f32x4::splat(value as f32)),
            wide_error: f32x4::splat(24.0 * f32::EPSILON * extent + 1e-18),
        }
    }

    #[inline]
    fn permuted<'a>(&self, corner: &'a [f32x4; 3]) -> [&'a f32x4; 3] {
        self.axes.each(|axis| &corner[min(axis, 2)])
    }

    /// A bit for each lane that is not a clear miss.
    #[inline(always)]
    pub(crate) fn candidates(&self, packet: &Packet) -> u32 {
        let shear = |corner: &[f32x4; 3]| {
            let [x, y, z] = self.permuted(corner);
            let depth = *z - self.wide_origin[2];
            (
                *x - self.wide_origin[0] - self.wide_slopes[0] * depth,
                *y - self.wide_origin[1] - self.wide_slopes[1] * depth,
            )
        };
        let (a, b, c) =
            (shear(&packet.corners[0]), shear(&packet.corners[1]), shear(&packet.corners[2]));
        let (u, v, w) = (b.0 * c.1 - b.1 * c.0, c.0 * a.1 - c.1 * a.0, a.0 * b.1 - a.1 * b.0);
        let size = |(x, y): (f32x4, f32x4)| x.abs().lane_max(y.abs());
        let slack =
            (size(a).lane_max(size(b)).lane_max(size(c)) + self.wide_error) * self.wide_error;
        // An overflow gives NaN or an infinite slack, and neither counts as a miss.
        let misses =
            u.lane_min(v).lane_min(w).simd_lt(-slack) & u.lane_max(v).lane_max(w).simd_gt(slack);
        // Doubling moves each lane's mark for a cloud into its sign.
        let pieces = wide::u32x4::from_array(packet.pieces);
        let (unused, clouds) =
            (f32x4::from_bits(pieces).to_bitmask(), f32x4::from_bits(pieces + pieces).to_bitmask());
        (!misses.to_bitmask() | clouds) & !unused & 0b1111
    }

    #[inline(always)]
    pub(crate) fn cross(&self, packet: &Packet, lane: usize, limit: f64) -> Crossing {
        if packet.pieces[lane & 3] & CLOUD != 0 {
            return Crossing::Unsure;
        }
        let shear = |corner: &[f32x4; 3]| {
            let [x, y, z] = self.permuted(corner).each(|axis| f64::from(axis.as_array()[lane & 3]));
            let depth = z - self.origin[2];
            Vec3::new(
                x - self.origin[0] - self.slopes[0] * depth,
                y - self.origin[1] - self.slopes[1] * depth,
                depth,
            )
        };
        let (a, b, c) =
            (shear(&packet.corners[0]), shear(&packet.corners[1]), shear(&packet.corners[2]));
        let areas = Vec3::new(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let spread = a.abs().max(b.abs()).max(c.abs());
        if areas.abs().largest() <= self.resolution * max(spread.x, spread.y) {
            return Crossing::Unsure;
        }
        let weights = areas / (areas.x + areas.y + areas.z);
        let t = weights.dot(Vec3::new(a.z, b.z, c.z)) * self.pace;
        let slack = self.resolution * self.pace.abs();
        let inside = (areas.smallest() >= 0.0) | (areas.largest() <= 0.0);
        if inside & (t >= -slack) & (t <= limit + slack) {
            Crossing::At { t: clamp(t, 0.0, limit), weights }
        } else {
            Crossing::Miss
        }
    }
}

/// The surface holds a piece on the ray's way that only the general path can judge.
pub(crate) struct Unsure;

/// Where a local ray crosses a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub(super) t: f64,
    pub(super) piece: u32,
    pub(super) weights: Vec3,
    /// A normal on the front.
    pub(super) front: Vec3,
}

/// The nearest triangle that a local ray has crossed so far.
struct NearestCrossing<'a> {
    surface: Surface<'a>,
    line: &'a Line,
    keeps: Option<&'a dyn Fn(u32) -> bool>,
    sheared: Option<Sheared>,
    found: Option<Crossed>,
    is_unsure: bool,
}

impl NearestCrossing<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.found.map_or(self.line.limit, |found| found.t)
    }

    /// Whether the packet changed anything. Out of line, a ray that reaches none pays nothing.
    #[inline(never)]
    fn offer(&mut self, packet: &Packet) -> bool {
        let (line, mut changed) = (self.line, false);
        let ray = match &mut self.sheared {
            Some(ray) => ray,
            unset => unset.insert(Sheared::within(line, extent(line, &self.surface.bounds()))),
        };
        for lane in bits(ray.candidates(packet)) {
            let id = packet.pieces[lane & 3];
            match ray.cross(packet, lane, self.found.map_or(line.limit, |found| found.t)) {
                Crossing::At { t, weights }
                    if self.found.is_none_or(|old| t < old.t || id < old.piece) =>
                {
                    let [a, b, c] = packet.triangle(lane).each(Vec3::from);
                    let front = (b - a).cross(c - a);
                    let is_culled = line.front_only && front.dot(line.direction) >= 0.0;
                    if !is_culled && self.keeps.is_none_or(|keeps| keeps(id)) {
                        (self.found, changed) =
                            (Some(Crossed { t, piece: id, weights, front }), true);
                    }
                }
                Crossing::Unsure => (self.is_unsure, changed) = (true, true),
                _ => {}
            }
        }
        changed
    }
}

#[inline(always)]
fn search(
    surface: Surface<'_>,
    line: &Line,
    wanted: Wanted,
    keeps: Option<&dyn Fn(u32) -> bool>,
) -> Result<Option<Crossed>, Unsure> {
    let course = Course::new(line, &surface.bounds());
    let limit = course.limit(line.limit);
    let mut nearest =
        NearestCrossing { surface, line, keeps, sheared: None, found: None, is_unsure: false };
    surface.walk_from(
        surface.subtree(|| Some(course.probe.region(&surface.bounds(), limit))),
        limit,
        #[inline(always)]
        |boxes, limit| course.probe.test(boxes, limit),
        #[inline(always)]
        |packet, limit| match nearest.offer(packet) {
            false => limit,
            true if nearest.is_unsure || wanted == Wanted::Any => STOP,
            true => course.limit(nearest.limit()),
        },
    );
    if nearest.is_unsure { Err(Unsure) } else { Ok(nearest.found) }
}

/// For a surface without a margin, and a ray that moves. `line` is about the surface's position.
/// `inverse_transpose` is that of its matrix, unless that is the identity. `keeps` takes a piece.
#[inline(always)]
pub(crate) fn cast_bare(
    surface: Surface<'_>,
    inverse_transpose: Option<Mat3>,
    line: &Line,
    wanted: Wanted,
    keeps: Option<&dyn Fn(u32) -> bool>,
) -> Result<Option<ExactRayHit>, Unsure> {
    let line = &match &inverse_transpose {
        Some(inverse_transpose) => line.seen_through(inverse_transpose),
        None => *line,
    };
    let found = if let (Surface::Field(field), None) = (surface, keeps)
        && let Ok(found) = cross_few_cells(field, line)
    {
        found
    } else {
        search(surface, line, wanted, keeps)?
    };
    let Some(Crossed { t, piece, weights, front }) = found else { return Ok(None) };
    let mut normal = front.facing(-line.direction);
    if let Some(inverse_transpose) = inverse_transpose {
        normal = inverse_transpose * normal;
    }
    let is_front = front.dot(line.direction) < 0.0;
    Ok(Some(ExactRayHit {
        t,
        normal: Some(normal.unit_or_up()),
        part: surface.part(piece),
        child: 0,
        side: Some(core::hint::select_unpredictable(is_front, Side::Front, Side::Back)),
        triangle: surface.vertex_numbers(piece).map(|vertices| TriangleHit::new(vertices, weights)),
    }))
}
