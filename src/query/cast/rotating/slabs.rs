//! Box tests for two bodies that turn: the SAT on the axes of both, over an interval of time.
//!
//! A gap along an axis is at least the line between its values at the two ends, less the sag of
//! the points' paths. So each axis leaves a box a range of times at which it could be touched.

use wide::f32x4;

use super::relative::{Gauge, RelativeMotion, RelativePose};
use crate::math::lanes::MinMax;
use crate::math::{Each, Vec3, above, below, min};
use crate::shape::{Convex, Core, Placed};
use crate::tree::{Box3, Boxes};

/// The roundings in the `f32` height of a box, relative to its terms.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// Stands for the depth of a half-space.
const ENDLESS: f64 = 1e30;

/// The height `direction · point + offset` of a body's point, as that was placed at the start.
#[derive(Clone, Copy, Default)]
struct Height {
    direction: Vec3,
    offset: f64,
}

#[derive(Clone, Copy, Default)]
struct Axis {
    /// By side, then by end of the interval.
    heights: [[Height; 2]; 2],
    /// The side that the axis turns with.
    side: usize,
    /// The greatest gap at the ends that leaves room for a touch between them.
    slack: f64,
}

/// The separating axes of two bodies over one interval.
pub(super) struct SweptAxes<'a> {
    pub(super) bodies: [&'a Placed<'a>; 2],
    axes: [Axis; 6],
    count: usize,
}

/// What a tree is tested against.
#[derive(Clone, Copy)]
pub(super) enum Counterpart<'a> {
    Piece(&'a Convex<'a>),
    /// In the local frame of its body.
    Box(&'a Box3),
}

/// A local gradient, and the heights along it between which a box could be touched.
#[derive(Clone, Copy, Default)]
struct AxisRange {
    gradient: [f32; 3],
    low: f32,
    high: f32,
}

/// The key is the share of the interval that passes before a box could be touched.
pub(super) struct SlabProbe {
    slabs: [[AxisRange; 2]; 6],
    count: usize,
}

/// The normals of a body's own faces, or axes that hug it better.
fn axes_of(body: &Placed<'_>, turn: Vec3) -> [Vec3; 3] {
    let around = |along: Vec3, toward: Vec3| {
        let along = along.unit_or_up();
        let across = along.cross(toward).unit().unwrap_or_else(|| along.perpendicular());
        [across, along.cross(across).unit_or_up(), along]
    };
    match body.convex().map(|convex| convex.core) {
        Some(Core::Segment([a, b])) => around(b - a, turn),
        Some(Core::Triangle([a, b, c])) => around(b - a, c - a),
        _ => {
            let [x, y, z] = body.frame.linear.columns();
            [y.cross(z), z.cross(x), x.cross(y)].each(Vec3::unit_or_up)
        }
    }
}

impl<'a> SweptAxes<'a> {
    /// Points that touch are within `radii` of the pivots. Only side 1 may be a half-space.
    pub(super) fn new(
        bodies: [&'a Placed<'a>; 2],
        motion: &RelativeMotion,
        poses: &[RelativePose; 2],
        radii: [f64; 2],
        close: f64,
    ) -> Self {
        let margin: f64 = bodies.iter().map(|body| body.margin + body.kind.inner_margin()).sum();
        let span = poses[1].t - poses[0].t;
        let mut slabs = Self { bodies, axes: [Axis::default(); 6], count: 0 };
        let mut add = |side: usize, axis: Vec3| {
            let turned =
                |pose: &RelativePose| if side == 0 { pose.map.linear * axis } else { axis };
            let moving = |pose: &RelativePose| Height {
                direction: if side == 0 { axis } else { pose.map.linear.project(axis) },
                offset: turned(pose).dot(pose.map.translation),
            };
            let still = |pose: &RelativePose| Height { direction: turned(pose), offset: 0.0 };
            // A point of the other side is near this one's pivot when it touches, and then strays.
            let mut radii = radii;
            radii[side] = min(
                radii[side] + margin + span * motion.top_speed(radii),
                motion.spread + radii[1 - side] + margin,
            );
            radii[1 - side] += margin;
            let bend =
                motion.bend(&Gauge { side, axis: turned(&poses[0]), radii }, &poses[0], span);
            let [start, end] = poses;
            slabs.axes[slabs.count] = Axis {
                heights: [[moving(start), moving(end)], [still(start), still(end)]],
                side,
                slack: bend * span * span / 8.0 + close,
            };
            slabs.count += 1;
        };
        if let Some(normal) = bodies[1].half_space_normal() {
            add(1, normal);
            return slabs;
        }
        for side in [1, 0] {
            // A ball has no axes of its own.
            if bodies[side].ball_radius().is_none() {
                let turn = motion.turn_at(&poses[0]);
                let turn = if side == 0 { poses[0].map.linear.project(turn) } else { turn };
                axes_of(bodies[side], turn).into_iter().for_each(|axis| add(side, axis));
            }
        }
        slabs
    }

    /// For the tree of `side`, against a part of the other side.
    pub(super) fn probe(&self, side: usize, other: Counterpart<'_>) -> SlabProbe {
        let (body, [least, most]) = (self.bodies[side], self.bodies[side].kind.bounds().corners());
        let (farthest, margin) = (most.max(-least), body.margin + body.kind.inner_margin());
        let mut probe = SlabProbe { slabs: Default::default(), count: self.count };
        for (axis, slabs) in self.axes[..self.count].iter().zip(&mut probe.slabs) {
            let theirs = &axis.heights[1 - side];
            let mut range = self.range(1 - side, other, theirs[0].direction);
            for end in 0..2 {
                if end == 1 && axis.side == side {
                    range = self.range(1 - side, other, theirs[1].direction);
                }
                let own = &axis.heights[side][end];
                let gradient = body.frame.linear.project(own.direction);
                let shift =
                    theirs[end].offset - own.offset - own.direction.dot(body.frame.translation);
                let slack = axis.slack + margin + ROUNDING * gradient.abs().dot(farthest);
                slabs[end] = AxisRange {
                    gradient: gradient.to_f32(),
                    low: below(range[0] + shift - slack),
                    high: above(range[1] + shift + slack),
                };
            }
        }
        probe
    }

    /// The least and the greatest height of a part of `side` along the unit `direction`.
    fn range(&self, side: usize, extent: Counterpart<'_>, direction: Vec3) -> [f64; 2] {
        match extent {
            Counterpart::Piece(convex) => {
                let top = |way: Vec3| convex.support(way).dot(way) + convex.radius;
                let is_endless = convex.half_space_normal().is_some();
                [if is_endless { -ENDLESS } else { -top(-direction) }, top(direction)]
            }
            Counterpart::Box(bounds) => {
                let (body, [least, most]) = (self.bodies[side], bounds.corners());
                let gradient = body.frame.linear.project(direction);
                let middle =
                    gradient.dot(least + most) / 2.0 + direction.dot(body.frame.translation);
                let half = gradient.abs().dot(most - least) / 2.0
                    + ROUNDING * gradient.abs().dot(most.max(-least))
                    + body.margin
                    + body.kind.inner_margin();
                [middle - half, middle + half]
            }
        }
    }
}

impl SlabProbe {
    /// The keys, and a bit for each box whose key is at most `limit`.
    pub(super) fn test(&self, boxes: &Boxes, limit: f32) -> (f32x4, u32) {
        /// Covers the rounding of the times.
        const SLACK: f32 = 1e-5;
        let [least, most] = &boxes.0;
        let (mut enter, mut leave) = (f32x4::ZERO, f32x4::splat(min(limit, 1.0)));
        let mut passed = boxes.occupied();
        for slabs in &self.slabs[..self.count] {
            let [start, end] = slabs.each(|AxisRange { gradient, low, high }| {
                let term = |axis: usize, is_top: bool| {
                    let corner = if (gradient[axis] >= 0.0) == is_top { most } else { least };
                    corner[axis] * f32x4::splat(gradient[axis])
                };
                let height = |is_top: bool| term(0, is_top) + term(1, is_top) + term(2, is_top);
                [height(false) - f32x4::splat(high), f32x4::splat(low) - height(true)]
            });
            for (from, to) in start.into_iter().zip(end) {
                let (opens, closes) = (from.simd_gt(f32x4::ZERO), to.simd_gt(f32x4::ZERO));
                let crossing = from / (from - to);
                passed &= !(opens & closes).to_bitmask();
                enter = (opens & !closes).select(enter.lane_max(crossing - SLACK), enter);
                leave = (closes & !opens).select(leave.lane_min(crossing + SLACK), leave);
            }
            passed &= enter.simd_le(leave).to_bitmask();
            if passed == 0 {
                break;
            }
        }
        (enter, passed)
    }
}
