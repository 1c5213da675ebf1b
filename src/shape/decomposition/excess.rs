//! Proves how far a convex part stands out from the solid: the one-sided Hausdorff distance, over
//! the part's whole volume, by branch and bound.
//!
//! A cell of the part has three upper bounds. Distance changes no faster than position. The
//! distance to one triangle is convex, so it is greatest at a corner. And if the cell fits inside
//! the solid once no point of it has moved further than some step, it stands out by no more.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::ops::Add;

use super::cell::{self, ConvexCell, CutPlane};
use super::queue::Ranked;
use super::{separation, simplify};
use crate::math::{Each, Vec3, max, min, points, sqrt};
use crate::shape::Polytope;
use crate::shape::solid::{Projection, Solid};
use crate::tree::Box3;

/// The search ends once the bounds are within this ratio, since closing them costs ever more.
pub(super) const SLACK: f64 = 1.03;
/// The most cells that are split for one part. The bounds hold wherever the search stops.
pub(super) const MAX_STEPS: usize = 1 << 15;
/// Far above the rounding of a cell, and far below any tolerance.
const TOUCHING: f64 = 1e-11;

/// Bounds on how far a part stands out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Excess {
    pub(super) lower: f64,
    pub(super) upper: f64,
    /// A point of the part that is `lower` from the solid.
    pub(super) witness: Vec3,
}

/// Stops as soon as `part` is proved to be within `goal`. Once it is known not to be, `patience`
/// steps are spent on learning by how much.
pub(super) fn measure(solid: &Solid, part: &Polytope, goal: f64, patience: usize) -> Excess {
    let mut search =
        BranchAndBound { solid, goal, excess: Excess::default(), open: BinaryHeap::new() };
    // A hull mostly stands out furthest at a face that spans a hollow, or at a vertex that
    // simplifying made. Trying those first turns most bad parts down at once.
    let vertex = |index: &u32| Vec3::from(part.vertices()[*index as usize]);
    let centers = part
        .faces()
        .map(|face| face.iter().map(vertex).fold(Vec3::ZERO, Add::add) / face.len() as f64);
    centers
        .chain(part.vertices().iter().map(|&at| at.into()))
        .for_each(|point| search.probe(point));
    if patience == 0 && search.target() > goal {
        return Excess { upper: f64::INFINITY, ..search.excess };
    }
    search.add(simplify::as_cell(part));
    for step in 0..MAX_STEPS {
        if step >= patience && search.target() > goal {
            break;
        }
        match search.open.pop() {
            Some(top) if top.rank > search.target() => search.refine(top.item),
            Some(top) => {
                search.settle(top.rank);
                break;
            }
            None => break,
        }
    }
    search.settle(search.open.peek().map_or(0.0, |top| top.rank));
    search.excess
}

struct BranchAndBound<'a> {
    solid: &'a Solid,
    goal: f64,
    /// Its upper bound is that of the settled cells.
    excess: Excess,
    /// Ranked by their upper bounds.
    open: BinaryHeap<Ranked<Region>>,
}

struct Region {
    cell: ConvexCell,
    center: Vec3,
    radius: f64,
    inside: bool,
    /// From the centre.
    nearest: Projection,
    /// The corner that is furthest from the nearest triangle.
    worst: Vec3,
}

impl BranchAndBound<'_> {
    /// A cell that stands out by no more than this needs no more work.
    fn target(&self) -> f64 {
        max(self.goal, SLACK * self.excess.lower)
    }

    fn settle(&mut self, upper: f64) {
        self.excess.upper = max(self.excess.upper, upper);
    }

    fn witness(&mut self, point: Vec3, distance: f64) {
        if distance > self.excess.lower {
            (self.excess.lower, self.excess.witness) = (distance, point);
        }
    }

    fn probe(&mut self, point: Vec3) {
        if let Some(nearest) = self.solid.beyond(point, self.excess.lower) {
            self.witness(point, nearest.distance);
        }
    }

    fn add(&mut self, cell: ConvexCell) {
        if cell.corners.is_empty() {
            return;
        }
        let center = points::mean(&cell.corners);
        let squared = cell.corners.iter().map(|&corner| (corner - center).length_squared());
        let radius = sqrt(squared.fold(0.0, max));
        let (inside, nearest) =
            (self.solid.contains(center, None), self.solid.project(center, 0.0));
        if inside && radius - nearest.distance <= self.target() {
            return self.settle(radius - nearest.distance);
        }
        let (mut furthest, mut worst) = (0.0, center);
        for &corner in &cell.corners {
            let squared = self.solid.offset_to(nearest.triangle, corner).length_squared();
            if squared > furthest {
                (furthest, worst) = (squared, corner);
            }
        }
        let signed = if inside { -nearest.distance } else { nearest.distance };
        self.witness(center, signed);
        let rank = min(signed + radius, sqrt(furthest));
        if rank <= self.target() {
            return self.settle(rank);
        }
        self.open
            .push(Ranked { rank, item: Region { cell, center, radius, inside, nearest, worst } });
    }

    fn refine(&mut self, region: Region) {
        self.probe(region.worst);
        let step = self.target();
        if self.fits_when_moved(&region, step) {
            return self.settle(step);
        }
        let plane = self.divider(&region);
        self.add(region.cell.below(&plane));
        self.add(region.cell.below(&plane.flipped()));
    }

    /// Tries shrinking the cell, which suits a corner of the solid, and then sinking it, which
    /// suits a side. This spares tiling a face with cells as small as the tolerance.
    fn fits_when_moved(&self, region: &Region, step: f64) -> bool {
        let Region { center, radius, inside, nearest, .. } = *region;
        if radius < 4.0 * step || (!inside && nearest.distance >= step) {
            return false;
        }
        // Past this many triangles, splitting is cheaper.
        let effort = min(radius * radius / (step * step), 512.0) as usize;
        let fits = |shrink: f64, shift: Vec3| {
            let moved =
                region.cell.corners.iter().map(|corner| corner.lerp(center, shrink) + shift);
            self.is_clear(&moved.collect::<Vec<_>>(), center + shift, effort)
                && self.solid.contains(center + shift, None)
        };
        let inward = (center - nearest.point).unit_or_up() * if inside { step } else { -step };
        (inside && fits(step / radius, Vec3::ZERO)) || fits(0.0, inward)
    }

    /// Whether the surface is known to miss the hull of `points`.
    fn is_clear(&self, points: &[Vec3], center: Vec3, mut effort: usize) -> bool {
        let [low, high] = points::bounds(points.iter().copied());
        self.solid.bvh.all_in(&Box3::around(low, high), &mut |index| {
            let triangle = self.solid.triangle(index);
            let normal = points::vector_area(triangle).facing(center - triangle[0]).unit_or_up();
            let support =
                |way: Vec3| points::support(points, way) - points::support(&triangle, -way);
            effort = effort.saturating_sub(1);
            effort > 0
                && (support(-normal).dot(normal) > TOUCHING
                    || separation::from_origin(&support, normal, TOUCHING, 1.0).is_some())
        })
    }

    /// Beside a large triangle, the planes of its prism part the cell exactly.
    fn divider(&self, region: &Region) -> CutPlane {
        let [a, b, c] = self.solid.triangle(region.nearest.triangle);
        let (area, corners) = (points::vector_area([a, b, c]), &region.cell.corners);
        let longest = [b - a, c - b, a - c].each(Vec3::length).into_iter().fold(0.0, max);
        if longest > max(region.radius / 2.0, 8.0 * self.target())
            && region.nearest.distance < region.radius / 2.0
        {
            let sides = [(a, b), (b, c), (c, a)].each(|(from, to)| (from, (to - from).cross(area)));
            for (point, normal) in [(a, area)].into_iter().chain(sides) {
                let plane = CutPlane::through(point, normal.unit_or_up());
                let [low, high] = plane.span(corners);
                if min(-low, high) > self.target() / 2.0 {
                    return plane;
                }
            }
        }
        cell::bisector(corners)
    }
}
