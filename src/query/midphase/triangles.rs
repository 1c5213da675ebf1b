//! Lower bounds on the separations of four triangles at once, in `f32` along the world's axes.
//!
//! Each is the gap along some axis, less the rounding. However poor the axis, that is a true bound.

use wide::f32x4;

use crate::math::lanes::{MinMax, dots};
use crate::math::{Affine, Each, Vec3};
use crate::shape::Packet;
use crate::tree::Box3;

/// Four vectors, by axis.
type Vectors = [f32x4; 3];

/// The roundings in a placed corner's height along a unit axis, relative to its largest coordinate.
const ROUNDING: f64 = 16.0 * f32::EPSILON as f64;

/// A surface's placement about some origin.
pub(super) struct PacketFrame {
    rows: [Vectors; 3],
    translation: Vectors,
    error: f32x4,
}

/// The triangles of a packet, placed.
pub(crate) struct Triangles {
    corners: [Vectors; 3],
    error: f32x4,
}

#[inline]
fn splat(vector: Vec3) -> Vectors {
    vector.to_f32().each(f32x4::splat)
}

#[inline]
fn minus(first: &Vectors, second: &Vectors) -> Vectors {
    [0, 1, 2].each(|axis| first[axis] - second[axis])
}

/// Shorter than unit where it is all but zero, which can only lessen a positive gap.
#[inline]
fn unit(vector: Vectors) -> Vectors {
    let length = (dots(&vector, &vector) + f32x4::splat(1e-36)).sqrt();
    let factor = f32x4::ONE / length;
    vector.each(|axis| axis * factor)
}

impl PacketFrame {
    /// For a surface with these local `bounds`. None if its coordinates could overflow.
    pub(super) fn new(frame: &Affine, bounds: &Box3, origin: Vec3) -> Option<Self> {
        let ([min, max], translation) = (bounds.corners(), frame.translation - origin);
        let extent = (frame.linear.abs() * max.max(-min) + translation.abs()).largest();
        (extent < 1e9).then(|| Self {
            rows: frame.linear.transpose().columns().each(splat),
            translation: splat(translation),
            error: f32x4::splat((ROUNDING * extent) as f32 + 1e-30),
        })
    }

    #[inline]
    pub(super) fn place(&self, packet: &Packet) -> Triangles {
        let place = |corner: &Vectors| {
            [0, 1, 2].each(|axis| dots(&self.rows[axis], corner) + self.translation[axis])
        };
        Triangles { corners: packet.corners.each_ref().each(place), error: self.error }
    }
}

impl Triangles {
    /// In their own frame, about `origin`. `extent` is at least any coordinate there, and below 1e9.
    #[inline]
    pub(crate) fn about(packet: &Packet, origin: Vec3, extent: f32) -> Self {
        let (origin, error) = (splat(origin), f32x4::splat(ROUNDING as f32 * extent + 1e-30));
        Self { corners: packet.corners.each_ref().each(|corner| minus(corner, &origin)), error }
    }

    /// One of the four, in every lane.
    #[inline]
    pub(super) fn lane(&self, lane: usize) -> Self {
        let splat = |corner: &Vectors| {
            corner.each_ref().each(|axis| f32x4::splat(axis.as_array()[lane & 3]))
        };
        Self { corners: self.corners.each_ref().each(splat), error: self.error }
    }

    #[inline]
    fn normals(&self) -> Vectors {
        let [a, b, c] = &self.corners;
        let (u, v) = (minus(b, a), minus(c, a));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }

    /// The least and the greatest `height` of each triangle's corners.
    #[inline]
    fn span(&self, height: impl Fn(&Vectors) -> f32x4) -> [f32x4; 2] {
        let [a, b, c] = self.corners.each_ref().each(height);
        [a.lane_min(b).lane_min(c), a.lane_max(b).lane_max(c)]
    }

    /// From the segment between `-half` and `half`. It is all but exact for a point, and it means
    /// nothing unless it is positive.
    #[inline]
    pub(crate) fn distances(&self, half: Vec3) -> f32x4 {
        let on_edge = |start: usize| {
            let (from, to) = (&self.corners[start], &self.corners[(start + 1) % 3]);
            let back = minus(from, to);
            // A collapsed edge gives NaN, which turns into 0.
            let share = (dots(from, &back) / dots(&back, &back)).lane_max(f32x4::ZERO);
            let point = minus(from, &back.each(|axis| axis * share.lane_min(f32x4::ONE)));
            (dots(&point, &point), point)
        };
        let nearer = |(own, first): (f32x4, Vectors), (other, second): (f32x4, Vectors)| {
            let is_less = own.simd_lt(other);
            (own.lane_min(other), [0, 1, 2].each(|axis| is_less.select(first[axis], second[axis])))
        };
        let (_, on_rim) = nearer(nearer(on_edge(0), on_edge(1)), on_edge(2));
        let (error, half) = (f32x4::splat((ROUNDING * half.abs().largest()) as f32), splat(half));
        let gap = |axis: Vectors| {
            let [low, high] = self.span(|corner| dots(corner, &axis));
            low.lane_max(-high) - dots(&half, &axis).abs()
        };
        gap(unit(on_rim)).lane_max(gap(unit(self.normals()))) - (self.error + error)
    }

    #[inline]
    fn gap(&self, other: &Self, height: impl Fn(&Vectors) -> f32x4) -> f32x4 {
        let (own, others) = (self.span(&height), other.span(&height));
        (own[0] - others[1]).lane_max(others[0] - own[1]) - (self.error + other.error)
    }

    /// The separations of the boxes, lane by lane.
    #[inline]
    pub(super) fn box_separations(&self, other: &Self) -> f32x4 {
        let [x, y, z] = [0, 1, 2].each(|axis| self.gap(other, |corner| corner[axis]));
        x.lane_max(y).lane_max(z)
    }

    /// Lane by lane, along the two normals and between the centres. It means nothing unless it is
    /// positive.
    pub(super) fn distances_to(&self, other: &Self) -> f32x4 {
        let sum = |[a, b, c]: &[Vectors; 3]| [0, 1, 2].each(|axis| a[axis] + b[axis] + c[axis]);
        let axes =
            [self.normals(), other.normals(), minus(&sum(&self.corners), &sum(&other.corners))];
        let mut widest = f32x4::ZERO;
        for axis in axes {
            let axis = unit(axis);
            widest = self.gap(other, |corner| dots(corner, &axis)).lane_max(widest);
        }
        widest
    }
}

/// `keys`, raised to the `distances` that are positive.
#[inline]
pub(super) fn tightened(keys: f32x4, distances: f32x4) -> f32x4 {
    distances.simd_gt(f32x4::ZERO).select(distances.lane_max(keys), keys)
}
