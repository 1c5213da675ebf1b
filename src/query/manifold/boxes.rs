//! The contact points of two boxes, which are those that clipping and reduction give.
//!
//! One face is seen in the other's own coordinates, where that is a rectangle. The sixteen points that
//! the overlap can have then fit four SIMD registers, and only the chosen ones are worked out in `f64`.

use wide::{f32x4, u32x4};

use super::axis::outward;
use super::clip::{ON_FACE, corner_name, edge_name};
use super::facet::is_edge_on;
use super::outline::{Crossings, ON_EDGE};
use super::points::{Candidate, Origin, Scale};
use super::reduce::{Chosen, Scatter, choose};
use crate::math::lanes::{MinMax, greatest, root};
use crate::math::{Each, clamp, min, sqrt};
use crate::query::pair::Pair;
use crate::shape::{BoxFace, Convex};
use crate::solver::Separation;

/// The most slacks across the subject, within which `f32` resolves a small part of one.
const WIDEST: f32 = 1e5;
/// The least area of the subject as it is seen, relative to its squared width.
const THINNEST: f32 = 5e-3;

/// The sides that each corner of a face is on.
const SIGNS: [[f32; 4]; 2] = [[-1.0, 1.0, 1.0, -1.0], [-1.0, -1.0, 1.0, 1.0]];

/// Four points of a patch: two coordinates in slacks about the subject's centre, and how much deeper
/// than the shallowest depth they are.
type Block = [f32x4; 3];

/// The subject's corners, the window's, and where the subject's edges come in and go out.
struct Overlap {
    blocks: [Block; 4],
    /// A bit for each of the sixteen that is a point of the overlap.
    present: u32,
    /// By place, the share of the subject's edge before a crossing, and the window's edge there.
    shares: [[f32; 4]; 4],
    edges: [[u32; 4]; 2],
}

#[inline]
fn next(lanes: f32x4) -> f32x4 {
    let [a, b, c, d] = lanes.to_array();
    f32x4::from_array([b, c, d, a])
}

impl Overlap {
    /// `halves` are the subject's, `middle` is the depth at its centre, and `rims` are the
    /// window's least and greatest coordinates. None for a subject that is too wide or too thin.
    #[inline]
    fn new([across, along]: [[f32; 3]; 2], middle: f32, rims: [[f32; 2]; 2]) -> Option<Self> {
        let area = across[0] * along[1] - across[1] * along[0];
        let squared = across[0] * across[0]
            + across[1] * across[1]
            + along[0] * along[0]
            + along[1] * along[1];
        (area.abs() > THINNEST * squared && squared < WIDEST * WIDEST).then_some(())?;
        let at = |[first, second]: [f32x4; 2], axis: usize| {
            first * f32x4::splat(across[axis]) + second * f32x4::splat(along[axis])
        };
        let (signs, middle) = (SIGNS.each(f32x4::from_array), f32x4::splat(middle));
        let corners @ [x, y, _] = [at(signs, 0), at(signs, 1), at(signs, 2) + middle];
        let [[left, right], [back, front]] = rims.each(|rim| rim.each(f32x4::splat));
        let heights = [back - y, x - right, y - front, left - x];
        let beyond = heights[0].lane_max(heights[1]).lane_max(heights[2].lane_max(heights[3]));
        let present = beyond.simd_le(f32x4::ONE).to_bitmask();
        let mut overlap =
            Self { blocks: [corners; 4], present, shares: [[0.0; 4]; 4], edges: [[0; 4]; 2] };
        if present == 0b1111 {
            return Some(overlap);
        }
        let [x, y] = [0, 1].each(|axis| {
            f32x4::from_array(SIGNS[axis].each(|sign| rims[axis][usize::from(sign > 0.0)]))
        });
        let [a, b, c, d] = [across[0], across[1], along[0], along[1]].each(f32x4::splat);
        let shares = [x * d - y * c, y * a - x * b].each(|share| share / f32x4::splat(area));
        let most = f32x4::splat(1.0 + ON_EDGE / root(squared) + 4.0 * f32::EPSILON);
        let within = shares[0].abs().lane_max(shares[1].abs()).simd_le(most).to_bitmask();
        let Crossings { lanes, shares: crossings, edges, .. } = Crossings::new(
            4,
            #[inline(always)]
            |edge| [heights[edge], next(heights[edge])],
        );
        let cross = |share: [f32; 4]| {
            corners.each(|axis| axis + (next(axis) - axis) * f32x4::from_array(share))
        };
        overlap.blocks =
            [corners, [x, y, at(shares, 2) + middle], cross(crossings[0]), cross(crossings[1])];
        overlap.present |= within << 4 | lanes[0] << 8 | lanes[1] << 12;
        (overlap.shares[2], overlap.shares[3], overlap.edges) = (crossings[0], crossings[1], edges);
        Some(overlap)
    }

    /// A bit for each of the sixteen that is.
    #[inline]
    fn as_deep_as(&self, depth: f32) -> u32 {
        let [a, b, c, d] =
            self.blocks.each(|block| block[2].simd_ge(f32x4::splat(depth)).to_bitmask());
        a | b << 4 | c << 8 | d << 12
    }

    /// `unit` is the slack. None unless some point reaches the `needed` depth.
    #[inline(always)]
    fn choose(&self, unit: f64, [shallowest, needed]: [f64; 2], pair: &Pair<'_>) -> Option<Chosen> {
        let kept = self.present & self.as_deep_as(0.0);
        (kept & self.as_deep_as((needed - shallowest) as f32) != 0).then_some(())?;
        if kept & !0b1111 == 0 || kept.is_power_of_two() {
            return Some(Chosen::of(kept));
        }
        let blocks = [0, 1, 2, 3].each(|block: usize| {
            let bits = u32x4::from_array([1, 2, 4, 8].each(|bit: u32| bit << (4 * block)));
            let nan = f32x4::from_bits((u32x4::splat(kept) & bits).simd_eq(u32x4::ZERO));
            self.blocks[block].each(|axis| axis | nan)
        });
        let most = greatest(blocks.iter().fold(f32x4::ZERO, |most, block| block[2].lane_max(most)));
        let deepest = (kept & self.as_deep_as(most)).trailing_zeros() as usize;
        let at = |place: usize, axis: usize| {
            f64::from(self.blocks[place / 4 % 4][axis].as_array()[place % 4])
        };
        let squared = |a: usize, b: usize, axis: usize| {
            (at(a, axis) - at(b, axis)) * (at(a, axis) - at(b, axis))
        };
        let start = kept.trailing_zeros() as usize;
        Some(choose(
            (&Scatter(&blocks.each(|[x, y, _]| [x.to_array(), y.to_array()])), unit),
            (start, start < 8),
            (deepest, |place| at(place, 2) + shallowest),
            |a, b| (squared(a, b, 0) + squared(a, b, 1)) * unit * unit,
            pair,
        ))
    }
}

/// Fills `points`, and gives how many there are. The `slider`'s face is the subject. None unless both
/// are boxes whose faces are plain to see and hold the deepest point.
#[inline(never)]
pub(super) fn of_boxes(
    pieces: [&Convex<'_>; 2],
    slider: usize,
    separation: &Separation,
    (pair, scale): (&Pair<'_>, &Scale),
    points: &mut [Candidate; 4],
) -> Option<usize> {
    let (own, other) = if slider == 0 { (pieces[0], pieces[1]) } else { (pieces[1], pieces[0]) };
    let up = -outward(slider, separation.normal);
    let (subject, window) = (own.box_face(-up)?, other.box_face(up)?);
    let squared_span = |face: &BoxFace| 4.0 * (face.halves[0] + face.halves[1]).length_squared();
    let slack =
        ON_FACE * sqrt(min(squared_span(&subject), squared_span(&window))) + scale.tolerance;
    let [across, along] = window.halves;
    let (area, offset) = (across.cross(along), subject.center - window.center);
    (!is_edge_on(area, up)).then_some(())?;
    // The window's coordinates run from -1 to 1, and the third is the height above it.
    let per_area = area.dot(up).recip();
    let gradients = [along.cross(up) * per_area, up.cross(across) * per_area, area * per_area];
    let units = [0, 1].each(|axis| (slack * gradients[axis].length()).recip());
    let halves = subject.halves.each(|half| {
        [
            gradients[0].dot(half) * units[0],
            gradients[1].dot(half) * units[1],
            -gradients[2].dot(half),
        ]
        .each(|length| length as f32)
    });
    let rims = [0, 1].each(|axis| {
        [-1.0, 1.0].each(|rim| ((rim - gradients[axis].dot(offset)) * units[axis]) as f32)
    });
    let radius = own.radius + other.radius;
    let overlap =
        Overlap::new(halves, (radius - gradients[2].dot(offset) - scale.shallowest) as f32, rims)?;
    let chosen =
        overlap.choose(slack, [scale.shallowest, -separation.upper - scale.slack], pair)?;

    let corners = subject.points();
    for (candidate, &place) in points.iter_mut().zip(chosen.places()) {
        let (block, lane, later) = (place / 4 % 4, place % 4, (place + 1) % 4);
        let (point, under, names) = if block == 1 {
            let under = window.center
                + across * f64::from(SIGNS[0][lane])
                + along * f64::from(SIGNS[1][lane]);
            let face = subject.halves[0].cross(subject.halves[1]);
            let point = under + up * ((subject.center - under).dot(face) / face.dot(up));
            (point, under, [0, corner_name(window.ids[lane])])
        } else {
            let point = corners[lane].lerp(corners[later], overlap.shares[block][lane].into());
            let [a, b] =
                [0, 1].each(|axis| clamp(gradients[axis].dot(point - window.center), -1.0, 1.0));
            let edge = overlap.edges[block % 2][lane] as usize;
            let crossing = [
                edge_name(subject.ids[lane], subject.ids[later]),
                edge_name(window.ids[edge % 4], window.ids[edge.wrapping_add(1) % 4]),
            ];
            let names = if block == 0 { [corner_name(subject.ids[lane]), 0] } else { crossing };
            (point, window.center + across * a + along * b, names)
        };
        let depth = min((under - point).dot(up) + radius, -separation.lower);
        let (point, under) = (point - up * own.radius, under + up * other.radius);
        let (points, names) = if slider == 0 {
            ([point, under], names)
        } else {
            ([under, point], [names[1], names[0]])
        };
        let origin = if block < 2 {
            [Origin::FirstCorner, Origin::SecondCorner][(block ^ slider) % 2]
        } else {
            Origin::Crossing
        };
        *candidate = Candidate {
            points,
            depth,
            id: u64::from(names[0]) << 32 | u64::from(names[1]),
            origin,
        };
    }
    Some(chosen.places().len())
}
