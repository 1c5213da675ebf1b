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
use crate::math::lanes::{MinMax, greatest, turned, wide};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Mat3, Vec3, bits, clamp, max};
use crate::ray::Line;
use crate::shape::{CLOUD, Packet, Surface};
use crate::tree::{Box3, PathProbe, Probe, STOP};

/// A local ray in `f32`.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    origin: f32x4,
    /// The direction, divided by `speed` to suit `f32`.
    steps: f32x4,
    speed: f64,
    /// The greatest size of a vertex's coordinate.
    magnitude: f32,
}

/// As an index, it needs no bounds check.
#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
    Z,
}

/// What both passes over a packet share.
pub(crate) struct ShearFrame {
    /// Two axes across the ray, then the one most along it.
    axes: [Axis; 3],
    /// At least any coordinate of the origin, seen from any vertex.
    extent: f32,
}

/// A ray, set up for the `f32` pass.
pub(crate) struct Sheared {
    pub(crate) frame: ShearFrame,
    origin: [f32x4; 3],
    slopes: [f32x4; 2],
    /// Four times the most that a sheared `f32` coordinate can be off.
    error: f32x4,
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

impl Course {
    #[inline]
    pub(crate) fn new(line: &Line, surface: Surface<'_>) -> Self {
        let (origin, steps) = (wide(line.origin.to_f32()), wide(line.direction.to_f32()));
        let course = Self { origin, steps, speed: 1.0, magnitude: surface.magnitude() };
        let exceeds = |size: f32| steps.abs().simd_gt(f32x4::splat(size)).any();
        if exceeds(1e-3) && !exceeds(1e3) {
            return course;
        }
        let speed = max(line.direction.abs().largest(), f64::MIN_POSITIVE);
        Self { steps: wide((line.direction / speed).to_f32()), speed, ..course }
    }

    #[inline]
    pub(crate) fn probe(&self) -> PathProbe {
        let pad = RESOLUTION as f32 * self.magnitude + f32::MIN_POSITIVE;
        PathProbe::stepping(&Box3 { min: self.origin, max: self.origin }.grown(pad), self.steps)
    }

    #[inline]
    pub(crate) fn limit(&self, t: f64) -> f32 {
        Probe::limit(t * self.speed)
    }
}

impl Sheared {
    #[inline]
    pub(crate) fn new(course: &Course) -> Self {
        use Axis::{X, Y, Z};
        /// By whether x is less than y, y than z, and z than x.
        static AXES: [[Axis; 3]; 8] = [
            [Y, Z, X],
            [Z, X, Y],
            [X, Y, Z],
            [X, Y, Z],
            [Y, Z, X],
            [Z, X, Y],
            [Y, Z, X],
            [Y, Z, X],
        ];
        let sizes = course.steps.abs();
        let axes = AXES[sizes.simd_lt(turned(sizes)).to_bitmask() as usize % 8];
        let permuted =
            |vector: &f32x4| axes.each(|axis| f32x4::splat(vector.as_array()[axis as usize]));
        let [x, y, z] = permuted(&course.steps);
        let extent = greatest(course.origin.abs()) + course.magnitude;
        Self {
            frame: ShearFrame { axes, extent },
            origin: permuted(&course.origin),
            slopes: [x / z, y / z],
            error: f32x4::splat(28.0 * f32::EPSILON * extent + 1e-18),
        }
    }

    /// A bit for each lane that is not a clear miss.
    #[inline(always)]
    pub(crate) fn candidates(&self, packet: &Packet) -> u32 {
        let shear = |corner: &[f32x4; 3]| {
            let [x, y, z] = self.frame.permuted(corner);
            let depth = *z - self.origin[2];
            (
                *x - self.origin[0] - self.slopes[0] * depth,
                *y - self.origin[1] - self.slopes[1] * depth,
            )
        };
        let (a, b, c) =
            (shear(&packet.corners[0]), shear(&packet.corners[1]), shear(&packet.corners[2]));
        let (u, v, w) = (b.0 * c.1 - b.1 * c.0, c.0 * a.1 - c.1 * a.0, a.0 * b.1 - a.1 * b.0);
        let size = |(x, y): (f32x4, f32x4)| x.abs().lane_max(y.abs());
        let slack = (size(a).lane_max(size(b)).lane_max(size(c)) + self.error) * self.error;
        // An overflow gives NaN or an infinite slack, and neither counts as a miss.
        let misses =
            u.lane_min(v).lane_min(w).simd_lt(-slack) & u.lane_max(v).lane_max(w).simd_gt(slack);
        // Doubling moves each lane's mark for a cloud into its sign.
        let pieces = wide::u32x4::from_array(packet.pieces);
        let (unused, clouds) =
            (f32x4::from_bits(pieces).to_bitmask(), f32x4::from_bits(pieces + pieces).to_bitmask());
        (!misses.to_bitmask() | clouds) & !unused & 0b1111
    }
}

impl ShearFrame {
    #[inline]
    fn permuted<'a, T>(&self, vector: &'a [T; 3]) -> [&'a T; 3] {
        self.axes.each(|axis| &vector[axis as usize])
    }

    #[inline(always)]
    pub(crate) fn cross(&self, line: &Line, packet: &Packet, lane: usize, limit: f64) -> Crossing {
        if packet.pieces[lane & 3] & CLOUD != 0 {
            return Crossing::Unsure;
        }
        let (origin, direction) = (line.origin.to_array(), line.direction.to_array());
        let (origin, direction) = (self.permuted(&origin), self.permuted(&direction));
        // The time for one unit along the last axis, and what `f64` resolves at these coordinates.
        let (pace, resolution) = (direction[2].recip(), RESOLUTION * f64::from(self.extent));
        let shear = |corner: &[f32x4; 3]| {
            let [x, y, z] = self.permuted(corner).each(|axis| f64::from(axis.as_array()[lane & 3]));
            let depth = z - origin[2];
            Vec3::new(
                x - origin[0] - direction[0] * pace * depth,
                y - origin[1] - direction[1] * pace * depth,
                depth,
            )
        };
        let (a, b, c) =
            (shear(&packet.corners[0]), shear(&packet.corners[1]), shear(&packet.corners[2]));
        let areas = Vec3::new(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let spread = a.abs().max(b.abs()).max(c.abs());
        if areas.abs().largest() <= resolution * max(spread.x, spread.y) {
            return Crossing::Unsure;
        }
        let weights = areas / (areas.x + areas.y + areas.z);
        let t = weights.dot(Vec3::new(a.z, b.z, c.z)) * pace;
        let slack = resolution * pace.abs();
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
    pub(super) vertices: Option<[u32; 3]>,
    pub(super) weights: Vec3,
    /// A normal on the front.
    pub(super) front: Vec3,
}

/// The nearest triangle that a local ray has crossed so far.
struct NearestCrossing<'a> {
    surface: Surface<'a>,
    line: &'a Line,
    course: Course,
    wanted: Wanted,
    keeps: Option<&'a dyn Fn(u32) -> bool>,
    found: Option<Crossed>,
    is_unsure: bool,
}

impl NearestCrossing<'_> {
    /// Gives the walk's new limit. Out of line, a ray that reaches no packet pays nothing.
    #[inline(never)]
    fn offer(&mut self, packet: &Packet, limit: f32) -> f32 {
        let ray = Sheared::new(&self.course);
        let mut lanes = bits(ray.candidates(packet));
        lanes
            .try_fold(limit, |limit, lane| self.offer_lane(&ray.frame, packet, lane, limit))
            .unwrap_or(STOP)
    }

    /// None ends the walk. Out of line, a packet of clear misses sets up nothing in `f64`.
    #[inline(never)]
    fn offer_lane(
        &mut self,
        frame: &ShearFrame,
        packet: &Packet,
        lane: usize,
        limit: f32,
    ) -> Option<f32> {
        let (line, piece, old) = (self.line, packet.pieces[lane & 3], self.found.as_ref());
        match frame.cross(line, packet, lane, old.map_or(line.limit, |old| old.t)) {
            Crossing::At { t, weights } if old.is_none_or(|old| t < old.t || piece < old.piece) => {
                // This load misses the cache, and from here the rest of the walk hides that.
                let vertices = self.surface.vertex_numbers(piece);
                let [a, b, c] = packet.triangle(lane).each(Vec3::from);
                let front = (b - a).cross(c - a);
                let is_culled = line.front_only && front.dot(line.direction) >= 0.0;
                if is_culled || self.keeps.is_some_and(|keeps| !keeps(piece)) {
                    return Some(limit);
                }
                self.found = Some(Crossed { t, piece, vertices, weights, front });
                (self.wanted == Wanted::First).then(|| self.course.limit(t))
            }
            Crossing::Unsure => {
                self.is_unsure = true;
                None
            }
            _ => Some(limit),
        }
    }
}

#[inline(always)]
fn search(
    surface: Surface<'_>,
    line: &Line,
    wanted: Wanted,
    keeps: Option<&dyn Fn(u32) -> bool>,
) -> Result<Option<Crossed>, Unsure> {
    let course = Course::new(line, surface);
    let (probe, limit) = (course.probe(), course.limit(line.limit));
    let mut nearest =
        NearestCrossing { surface, line, course, wanted, keeps, found: None, is_unsure: false };
    surface.walk_from(
        surface.subtree(|| Some(probe.region(&surface.bounds(), limit))),
        limit,
        #[inline(always)]
        |boxes, limit| probe.test(boxes, limit),
        #[inline(always)]
        |packet, limit| nearest.offer(packet, limit),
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
    let Some(Crossed { t, piece, vertices, weights, front }) = found else { return Ok(None) };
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
        triangle: vertices.map(|vertices| TriangleHit::new(vertices, weights)),
    }))
}
