//! The solid that a mesh stands for: its triangles, and what its shells enclose.

mod bvh;
mod shell;
mod shells;
mod topology;
mod triangles;

use alloc::vec::Vec;
use core::ops::Range;

use bvh::Bvh;
pub(crate) use shell::{Fill, Shell};
pub(crate) use shells::{Shells, SmallHoles};
use smallvec::SmallVec;

use crate::math::tolerance::CULLING;
use crate::math::{Vec3, sqrt};
use crate::solver::on_triangle;
use crate::sort::sort_by;
use crate::tree::{Box3, PathProbe, Probe, STOP, SeparationProbe};

/// No model's edges line up with these.
const RAYS: [Vec3; 3] = [
    Vec3::new(0.283_719_461_7, 0.901_305_927_1, 0.327_361_273_9),
    Vec3::new(-0.861_482_036_7, -0.224_617_395_3, 0.455_428_417_1),
    Vec3::new(0.316_753_184_9, -0.403_049_762_3, -0.858_571_928_7),
];

/// The nearest point of the surface.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Projection {
    pub(crate) point: Vec3,
    pub(crate) distance: f64,
    pub(crate) triangle: usize,
}

/// The union of some shells, with coordinates of about 1.
pub(crate) struct Solid {
    triangles: Vec<[[f32; 3]; 3]>,
    /// Where each shell's triangles end, and its fill.
    shells: Vec<(usize, Fill)>,
    cracked: bool,
    hollow: bool,
    pub(crate) bvh: Bvh,
}

impl Solid {
    pub(crate) fn new(vertices: &[[f32; 3]], shells: &[Shell]) -> Self {
        let (mut triangles, mut ends) = (Vec::new(), Vec::new());
        for shell in shells {
            let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
            triangles.extend(shell.triangles.iter().map(corners));
            ends.push((triangles.len(), shell.fill));
        }
        // The padding covers the rounding of a probe to `f32`.
        let padded = |&corners: &[[f32; 3]; 3]| Box3::of_points(corners).grown(CULLING);
        Self {
            bvh: Bvh::new(&mut triangles.iter().map(padded)),
            triangles,
            shells: ends,
            cracked: shells.iter().any(|shell| shell.cracked),
            hollow: shells.iter().all(|shell| shell.fill == Fill::Hollow),
        }
    }

    pub(crate) fn shell_count(&self) -> usize {
        self.shells.len()
    }

    /// The triangles of one shell, or of all.
    pub(crate) fn triangles_of(&self, shell: Option<usize>) -> Range<usize> {
        let Some(shell) = shell else { return 0..self.triangles.len() };
        shell.checked_sub(1).map_or(0, |before| self.shells[before].0)..self.shells[shell].0
    }

    #[inline]
    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[index];
        [a.into(), b.into(), c.into()]
    }

    /// From `point` to the nearest point of one triangle.
    pub(crate) fn offset_to(&self, triangle: usize, point: Vec3) -> Vec3 {
        let [a, b, c] = self.triangle(triangle);
        on_triangle([a - point, b - point, c - point], [0; 3]).point
    }

    /// The nearest point of the surface, or the first that is found within `near_enough`.
    pub(crate) fn project(&self, point: Vec3, near_enough: f64) -> Projection {
        let spot = Box3::of_points([point.to_f32()]);
        let mut best = Projection { distance: f64::MAX, ..Projection::default() };
        let probe = Probe::Separation(SeparationProbe::new(&spot, Vec3::splat(1.0), 1.0));
        self.bvh.walk(&probe, f32::MAX, &mut |triangle| {
            let offset = self.offset_to(triangle, point);
            let distance = sqrt(offset.length_squared());
            if distance < best.distance {
                best = Projection { point: point + offset, distance, triangle };
            }
            if best.distance <= near_enough { STOP } else { Probe::limit(best.distance) }
        });
        best
    }

    /// The nearest point of the solid, if that is further than `least`.
    pub(crate) fn beyond(&self, point: Vec3, least: f64) -> Option<Projection> {
        if self.contains(point, None) {
            return None;
        }
        Some(self.project(point, least)).filter(|nearest| nearest.distance > least)
    }

    /// Whether one shell, or any, encloses `point`.
    pub(crate) fn contains(&self, point: Vec3, shell: Option<usize>) -> bool {
        let vote = |ray: Vec3| {
            self.windings(point, ray).iter().any(|&(crossed, winding)| {
                shell.is_none_or(|shell| shell == crossed) && self.shells[crossed].1.holds(winding)
            })
        };
        match (self.hollow, self.cracked) {
            (true, _) => false,
            (_, true) => RAYS.into_iter().filter(|&ray| vote(ray)).count() >= 2,
            _ => vote(RAYS[0]),
        }
    }

    /// The shells that one ray finds `point` to be in.
    fn shells_around(&self, point: Vec3) -> impl Iterator<Item = usize> {
        let windings = self.windings(point, RAYS[0]).into_iter();
        windings.filter(|&(shell, winding)| self.shells[shell].1.holds(winding)).map(|sum| sum.0)
    }

    /// How many times the shells wind around `point`, in all. One that faces out counts as 1.
    fn winding(&self, point: Vec3) -> i32 {
        self.windings(point, RAYS[0]).iter().map(|sum| sum.1).sum()
    }

    /// Each shell that a ray crosses, and the sum of its crossings' signs.
    fn windings(&self, origin: Vec3, direction: Vec3) -> SmallVec<[(usize, i32); 8]> {
        let mut crossings = SmallVec::<[(usize, i32); 8]>::new();
        let probe =
            Probe::Path(PathProbe::new(&Box3::of_points([origin.to_f32()]), direction, 1.0));
        self.bvh.walk(&probe, f32::MAX, &mut |triangle| {
            let [a, b, c] = self.triangle(triangle);
            let [a, b, c] = [a - origin, b - origin, c - origin];
            // Both triangles at an edge get the same product for it, so no ray passes between.
            let [u, v, w] = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side.dot(direction));
            let through = (u > 0.0 && v > 0.0 && w > 0.0) || (u < 0.0 && v < 0.0 && w < 0.0);
            if through && (a * u + b * v + c * w).dot(direction) * u > 0.0 {
                let shell = self.shells.partition_point(|shell| shell.0 <= triangle);
                crossings.push((shell, if u > 0.0 { 1 } else { -1 }));
            }
            f32::MAX
        });
        sort_by(&mut crossings, Ord::cmp);
        crossings.dedup_by(|next, sum| {
            sum.1 += if next.0 == sum.0 { next.1 } else { 0 };
            next.0 == sum.0
        });
        crossings
    }
}
