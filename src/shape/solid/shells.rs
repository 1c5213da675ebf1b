//! Sorts a mesh into shells, and decides what each one encloses.

use alloc::vec::Vec;

use super::Solid;
use super::bvh::Bvh;
use super::shell::{Fill, Shell, corners};
use super::topology::Topology;
use super::triangles::{UnionFind, connected, triangulated, welded};
use crate::math::points::mean;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Each, Vec3, max, min};
use crate::shape::composite::Mesh;
use crate::solver::on_segment;
use crate::tree::Box3;

/// Edges this near each other, relative to the mesh, are one seam.
const CRACK: f64 = 2e-6;
/// An edge with more others than this around it is taken to be open, which bounds the search.
const MAX_NEIGHBORS: usize = 2048;

/// What to make of a shell that is closed but for a few small holes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SmallHoles {
    Capped,
    Open,
}

/// A mesh near the origin at a size of about 1: its point `p` is at `(p - origin) / unit`.
pub(crate) struct Shells {
    pub(crate) origin: Vec3,
    pub(crate) unit: f64,
    /// How coarsely the vertices were rounded, in units. It is more for a far-off mesh.
    pub(crate) rounding: f64,
    pub(crate) vertices: Vec<[f32; 3]>,
    /// All that is open is one hollow shell at the end.
    pub(crate) shells: Vec<Shell>,
}

fn crack_width(rounding: f64) -> f64 {
    max(CRACK, min(2.0 * rounding, 1e-3))
}

impl Shells {
    pub(crate) fn new(mesh: &Mesh, holes: SmallHoles) -> Self {
        let [low, high] = mesh.0.bounds.corners();
        // No vertex is rounded: the difference of numbers within a factor of two is exact, and the
        // unit is a power of two.
        let origin = low.zip(high, |low, high| {
            let (near, far) = if low > 0.0 { (low, high) } else { (high, low) };
            if (1.0..=2.0).contains(&(far / near)) { near } else { 0.0 }
        });
        let unit = libm::ldexp(1.0, libm::frexp((high - low).length()).1);
        let moved = |&vertex| ((Vec3::from(vertex) - origin) / unit).to_f32();
        let vertices: Vec<_> = mesh.vertices().iter().map(moved).collect();
        let groups = connected(vertices.len(), welded(&vertices, triangulated(mesh)));
        let rounding = F32_ROUNDING * low.abs().max(high.abs()).largest() / unit;
        let mut shells = Vec::new();
        for group in groups {
            Topology::new(&group).split(&vertices, 2.0 * crack_width(rounding), &mut shells);
        }
        let mut all = Self { origin, unit, rounding, vertices, shells };

        all.seal_cracks();
        let mut open = Shell::default();
        for shell in all.shells.iter_mut().filter(|shell| !shell.rim.is_empty()) {
            if holes == SmallHoles::Capped {
                shell.cap(&mut all.vertices);
            }
            if !shell.rim.is_empty() {
                open.triangles.append(&mut shell.triangles);
            }
        }
        all.shells.retain(|shell| !shell.triangles.is_empty());
        all.join_cavities();
        all.shells.extend(Some(open).filter(|open| !open.triangles.is_empty()));
        all
    }

    pub(crate) fn solid(&self) -> Solid {
        Solid::new(&self.vertices, &self.shells)
    }

    fn join(&mut self, mut sets: UnionFind) {
        for index in 0..self.shells.len() {
            let first = sets.find(index as u32) as usize;
            if let Ok([whole, part]) = self.shells.get_disjoint_mut([first, index]) {
                whole.absorb(part);
            }
        }
        self.shells.retain(|shell| !shell.triangles.is_empty());
    }

    /// An edge that lies along another is no rim. That is so at a T-junction, and at a seam whose
    /// two sides differ by a rounding.
    fn seal_cracks(&mut self) {
        let mut edges = Vec::new();
        for (shell, number) in self.shells.iter_mut().zip(0u32..) {
            edges.extend(shell.rim.drain(..).map(|edge| (edge, number)));
        }
        if edges.is_empty() {
            return;
        }
        let width = crack_width(self.rounding);
        let ends = |edge: usize| edges[edge].0.each(|index| self.vertices[index as usize]);
        let bvh = Bvh::new(
            &mut (0..edges.len()).map(|edge| Box3::of_points(ends(edge)).grown(width as f32)),
        );
        let mut sets = UnionFind::new(self.shells.len());
        for (index, &(edge, number)) in edges.iter().enumerate() {
            let [from, to] = ends(index).each(Vec3::from);
            // At the golden section, where no T-junction is.
            let probe = from.lerp(to, 0.381_966);
            let (mut net, mut tried, mut partner) = (0i32, 0, number);
            let counted = bvh.all_in(&Box3::of_points([probe.to_f32()]), &mut |other| {
                let [start, end] = ends(other).each(|end| Vec3::from(end) - probe);
                if start.lerp(end, on_segment(start, end)).length() <= width {
                    net += if (end - start).dot(to - from) > 0.0 { 1 } else { -1 };
                    partner = if edges[other].1 == number { partner } else { edges[other].1 };
                }
                tried += 1;
                tried < MAX_NEIGHBORS
            });
            let (shell, is_pinhole) =
                (&mut self.shells[number as usize], (to - from).length() <= 3.0 * width);
            if !is_pinhole && (!counted || net % 2 != 0) {
                shell.rim.push(edge);
                continue;
            }
            shell.cracked = true;
            if !is_pinhole && net != 0 {
                shell.fill = Fill::EvenOdd;
            }
            sets.join(number, partner);
        }
        self.join(sets);
    }

    /// Joins each shell to those around it that face the other way, of which it is a cavity.
    fn join_cavities(&mut self) {
        if self.shells.len() < 2 {
            return;
        }
        let facing =
            |shell: &Shell| (shell.fill == Fill::NonZero).then(|| shell.faces_out(&self.vertices));
        let facings: Vec<Option<bool>> = self.shells.iter().map(facing).collect();
        if facings.iter().all(|facing| facing.is_some() && *facing == facings[0]) {
            return;
        }
        let bounds = |shell: &Shell| {
            Box3::of_points(
                shell.triangles.as_flattened().iter().map(|&at| self.vertices[at as usize]),
            )
        };
        let boxes: Vec<Box3> = self.shells.iter().map(bounds).collect();
        let (solid, mut sets) = (self.solid(), UnionFind::new(self.shells.len()));
        for (inner, shell) in self.shells.iter().enumerate() {
            // A few points tell a cavity from a body that only sinks in.
            let spread = shell.triangles.iter().step_by(shell.triangles.len().div_ceil(8));
            let points: Vec<Vec3> =
                spread.map(|triangle| mean(&corners(&self.vertices, triangle))).collect();
            for outer in solid.shells_around(points[0]) {
                if (facings[inner].is_none() || facings[inner] != facings[outer])
                    && boxes[outer].contains(&boxes[inner])
                    && points.iter().all(|&point| solid.contains(point, Some(outer)))
                {
                    sets.join(inner as u32, outer as u32);
                }
            }
        }
        self.join(sets);
    }
}
