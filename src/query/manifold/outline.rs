//! Facets flattened along a contact normal, in `f32` SIMD, to find out what lies within what.
//!
//! Points get Cohen and Sutherland's outcodes, a bit for each edge that they are beyond, and
//! segments are cut as Cyrus and Beck do. Lengths are in units of the slack.

use wide::f32x4;

use super::facet::Facet;
use crate::math::{Each, Vec3, bits, max};

/// A point this far beyond an edge, in slacks, is on it but for rounding.
const ON_EDGE: f32 = 1e-3;

/// Two axes across the normal.
pub(super) struct View {
    origin: Vec3,
    axes: [Vec3; 2],
    normal: Vec3,
}

/// Up to `4 * N` corners. The rest repeat the first.
pub(super) struct Flattened<const N: usize> {
    coordinates: [[[f32; 4]; N]; 2],
    blocks: usize,
    /// 1 if the corners run counter-clockwise, else -1.
    winding: f32,
}

/// The lines of a polygon's edges, four to a block, each through its start with a unit normal that
/// points out. An edge without length has none, and nothing is beyond it.
pub(super) struct Edges<'a, const N: usize> {
    starts: &'a Flattened<N>,
    normals: [[f32x4; 2]; N],
}

/// A bit for each edge that a point is beyond.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcode {
    /// By more than the slack.
    pub(super) outside: u32,
    /// By more than rounding.
    pub(super) past: u32,
}

impl View {
    /// Lengths are in this `unit`.
    #[inline]
    pub(super) fn new(normal: Vec3, origin: Vec3, unit: f64) -> Self {
        // The basis of Duff and others (2017), which needs no root.
        let sign = 1f64.copysign(normal.z);
        let (a, unit) = (-1.0 / (sign + normal.z), max(unit, 1e-100));
        let b = normal.x * normal.y * a;
        let across = Vec3::new(1.0 + sign * normal.x * normal.x * a, sign * b, -sign * normal.x);
        let along = Vec3::new(b, sign + normal.y * normal.y * a, -normal.y);
        Self { origin, axes: [across / unit, along / unit], normal }
    }

    #[inline(always)]
    pub(super) fn flat(&self, point: Vec3) -> [f32; 2] {
        self.axes.each(|axis| (point - self.origin).dot(axis) as f32)
    }

    #[inline(always)]
    pub(super) fn outline<const N: usize>(&self, facet: &Facet) -> Flattened<N> {
        debug_assert!(facet.corners.len() <= 4 * N);
        let mut coordinates = self.flat(facet.corners[0].point).each(|value| [[value; 4]; N]);
        let [xs, ys] = coordinates.each_mut().each(|axis| &mut axis.as_flattened_mut()[1..]);
        for (corner, (x, y)) in facet.corners[1..].iter().zip(xs.iter_mut().zip(ys)) {
            [*x, *y] = self.flat(corner.point);
        }
        let winding = 1f32.copysign(facet.area.dot(self.normal) as f32);
        Flattened { coordinates, blocks: facet.corners.len().div_ceil(4).min(N), winding }
    }
}

impl<const N: usize> Flattened<N> {
    #[inline(always)]
    pub(super) fn point(&self, place: usize) -> [f32; 2] {
        [0, 1].each(|axis| self.coordinates[axis][place / 4 % N][place % 4])
    }

    #[inline]
    pub(super) fn edges(&self) -> Edges<'_, N> {
        let mut normals = [[f32x4::ZERO; 2]; N];
        for (block, normal) in normals.iter_mut().enumerate().take(self.blocks) {
            let [x, y] = [0, 1].each(|axis| {
                let (starts @ [_, b, c, d], next) =
                    (self.coordinates[axis][block], self.coordinates[axis][(block + 1) % N][0]);
                f32x4::from_array([b, c, d, next]) - f32x4::from_array(starts)
            });
            let factor = f32x4::splat(self.winding) / (x * x + y * y + f32x4::splat(1e-30)).sqrt();
            *normal = [y * factor, -x * factor];
        }
        Edges { starts: self, normals }
    }
}

impl<const N: usize> Edges<'_, N> {
    #[inline(always)]
    fn beyond(&self, block: usize, point: [f32; 2]) -> f32x4 {
        let [x, y] = [0, 1].each(|axis| {
            (f32x4::splat(point[axis])
                - f32x4::from_array(self.starts.coordinates[axis][block % N]))
                * self.normals[block % N][axis]
        });
        x + y
    }

    #[inline(always)]
    pub(super) fn outcode(&self, point: [f32; 2]) -> Outcode {
        (0..self.starts.blocks.min(N)).fold(Outcode::default(), |code, block| {
            let beyond = self.beyond(block, point);
            let [outside, past] = [1.0, ON_EDGE]
                .each(|least| beyond.simd_gt(f32x4::splat(least)).to_bitmask() << (4 * block));
            Outcode { outside: code.outside | outside, past: code.past | past }
        })
    }

    /// Where a segment comes in and goes out, each as a share of the way and the edge crossed. No
    /// edge has both ends outside. An end that is within the slack of an edge stands for its crossing.
    #[inline]
    pub(super) fn crossings(
        &self,
        ends: [[f32; 2]; 2],
        outcodes: [Outcode; 2],
    ) -> [Option<(f32, usize)>; 2] {
        // Each share is from its own end.
        let [entry, exit] = [0, 1].each(|end| {
            bits(outcodes[end].outside).fold((0.0, None), |latest: (f32, _), edge| {
                let [own, other] = [end, 1 - end]
                    .each(|end| self.beyond(edge / 4, ends[end]).as_array()[edge % 4]);
                let share = own / (own - other);
                if share > latest.0 { (share, (other < -1.0).then_some(edge)) } else { latest }
            })
        });
        if entry.0 + exit.0 > 1.0 {
            return [None; 2];
        }
        [entry.1.map(|edge| (entry.0, edge)), exit.1.map(|edge| (1.0 - exit.0, edge))]
    }
}
