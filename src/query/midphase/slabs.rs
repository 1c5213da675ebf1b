//! Tighter bounds for a long or a flat piece that lies aslant of a tree's axes.
//!
//! Such a piece fills little of its box. Planes along it shut out the rest, but take as long to
//! find as a small search does, so they are found only once a search has grown. The face of a large
//! box, such as a floor, is used from the start.

use core::cell::{Cell, OnceCell};

use smallvec::SmallVec;
use wide::f32x4;

use crate::math::lanes::MinMax;
use crate::math::{Affine, Each, Vec3};
use crate::shape::{Convex, Core, Placed};
use crate::tree::{Boxes, PlaneProbe};

/// The nodes that a search opens before the planes are worth finding.
const PATIENCE: u32 = 24;
/// A plane is kept if the piece is less than this share as wide along it as its box is.
const SLENDER: f64 = 0.6;

pub(super) struct PieceSlabs<'a> {
    /// None for a piece that gains nothing.
    convex: Option<&'a Convex<'a>>,
    tree: &'a Affine,
    face: Option<PlaneProbe>,
    opened: Cell<u32>,
    planes: OnceCell<SmallVec<[PlaneProbe; 12]>>,
}

impl<'a> PieceSlabs<'a> {
    /// `convex` is a piece at rest, and `body` the composite that is searched.
    #[inline]
    pub(super) fn new(convex: Option<&'a Convex<'a>>, body: &'a Placed<'a>) -> Self {
        let convex =
            convex.filter(|convex| !matches!(convex.core, Core::Point(_) | Core::HalfSpace(_)));
        let face =
            convex.and_then(|convex| facing_side(&convex.cuboid()?.unit_frame(convex.frame), body));
        Self { convex, tree: &body.frame, face, opened: Cell::new(0), planes: OnceCell::new() }
    }

    /// Raises the keys that a separation probe gave `boxes`, and drops those that then pass `limit`.
    #[inline]
    pub(super) fn tighten(&self, boxes: &Boxes, limit: f32, tested: (f32x4, u32)) -> (f32x4, u32) {
        let tested = self.face.as_ref().map_or(tested, |face| cut(face, boxes, limit, tested));
        match self.convex {
            Some(convex) if self.opened.replace(self.opened.get() + 1) >= PATIENCE => {
                self.apply(convex, boxes, limit, tested)
            }
            _ => tested,
        }
    }

    #[inline(never)]
    fn apply(
        &self,
        convex: &Convex<'_>,
        boxes: &Boxes,
        limit: f32,
        tested: (f32x4, u32),
    ) -> (f32x4, u32) {
        let planes = self.planes.get_or_init(|| planes(convex, self.tree));
        planes.iter().fold(tested, |tested, plane| cut(plane, boxes, limit, tested))
    }
}

#[inline]
fn cut(
    plane: &PlaneProbe,
    boxes: &Boxes,
    limit: f32,
    (keys, passed): (f32x4, u32),
) -> (f32x4, u32) {
    let (gaps, within) = plane.test(boxes, limit);
    (keys.lane_max(gaps), passed & within)
}

/// The side of a box that the middle of `body` is furthest out from, unless the box is much the
/// smaller. `frame` takes the cube from -1 to 1 to it.
fn facing_side(frame: &Affine, body: &Placed<'_>) -> Option<PlaneProbe> {
    let (edges, bounds) = (frame.linear.columns(), body.kind.bounds());
    let longest = Vec3::from(edges.each(Vec3::length_squared)).largest();
    let width = f64::from(bounds.width());
    if 32.0 * longest < width * width * body.frame.linear.x.length_squared() {
        return None;
    }
    let [low, high] = bounds.corners();
    let offset = body.frame.apply((low + high) * 0.5) - frame.translation;
    let normals = frame.linear.cofactors().columns();
    let volume = edges[0].dot(normals[0]).abs();
    let heights = normals.each(|normal| (normal.dot(offset).abs() - volume) / normal.length());
    let normal = normals[Vec3::from(heights).largest_axis() % 3].unit()?.facing(offset);
    let reach = frame.linear.project(normal).abs().dot(Vec3::splat(1.0));
    let level = (frame.translation - body.frame.translation).dot(normal) + reach;
    Some(PlaneProbe::new(body.frame.linear.project(normal), level))
}

/// Across the piece's own axes, and across its longest with each of the tree's.
fn planes(convex: &Convex<'_>, tree: &Affine) -> SmallVec<[PlaneProbe; 12]> {
    let width = |axis: Vec3| (convex.support(axis) - convex.support(-axis)).dot(axis);
    let [x, y, z] = match convex.core {
        Core::Segment([a, b]) => [b - a, Vec3::ZERO, Vec3::ZERO],
        Core::Triangle([a, b, c]) => [b - a, c - b, Vec3::ZERO],
        _ => convex.frame.linear.columns(),
    };
    // The widest of some chords is near enough the longest, however the shape lies in its own frame.
    let chord = |way: Vec3| convex.support(way) - convex.support(-way);
    let longer = |best: Vec3, next: Vec3| {
        if next.length_squared() > best.length_squared() { next } else { best }
    };
    let longest = [x, y, z].each(chord).into_iter().fold(Vec3::ZERO, longer);
    let own_longest = [x, y, z]
        .into_iter()
        .filter_map(Vec3::unit)
        .find(|axis| width(*axis) > 0.9 * longest.length());
    let long = own_longest.unwrap_or(longest);

    let (steps, gradients) = (tree.linear.columns(), tree.linear.inverse_transpose().columns());
    let extents = Vec3::from(gradients.each(width));
    let axes =
        [x.cross(y), y.cross(z), z.cross(x)].into_iter().chain(steps.each(|step| step.cross(long)));
    let slender = axes
        .filter_map(Vec3::unit)
        .filter(|&axis| width(axis) < SLENDER * tree.linear.project(axis).abs().dot(extents));
    let plane = |axis: Vec3| {
        PlaneProbe::new(
            tree.linear.project(axis),
            (convex.support(axis) - tree.translation).dot(axis),
        )
    };
    slender.flat_map(|axis| [plane(axis), plane(-axis)]).collect()
}
