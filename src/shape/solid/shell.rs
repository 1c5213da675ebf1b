//! The triangles that bound one body, and whether they close.

use alloc::vec::Vec;

use super::triangles::connected;
use crate::math::points::{mean, vector_area};
use crate::math::{Each, RawMoments, Vec3};
use crate::sort::sort_by;

/// Holes are capped if each is less than this share of a shell's area, and all are less than twice
/// it, as in a scan or a head with eye sockets. The mouth of a cup is more.
const SMALL_HOLE: f64 = 0.03;

/// Which points a shell encloses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fill {
    /// None: it is an open sheet.
    #[default]
    Hollow,
    /// Those that it winds around, either way and any number of times.
    NonZero,
    /// Those with an odd number of triangles to one side, because they face no consistent way.
    EvenOdd,
}

impl Fill {
    /// `winding` counts a ray's crossings, signed by the side that it meets.
    pub(super) fn holds(self, winding: i32) -> bool {
        match self {
            Self::Hollow => false,
            Self::NonZero => winding != 0,
            Self::EvenOdd => winding % 2 != 0,
        }
    }
}

/// One body's triangles, with those of its cavities.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shell {
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) fill: Fill,
    /// Some edges meet only to within a rounding, so a ray may slip through.
    pub(super) cracked: bool,
    /// The edges that meet no other, as their triangles run.
    pub(super) rim: Vec<[u32; 2]>,
}

pub(super) fn corners(vertices: &[[f32; 3]], triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.each(|index| vertices[index as usize].into())
}

impl Shell {
    /// From triangles that are known to close, and to be wound one way.
    pub(crate) fn closed(triangles: Vec<[u32; 3]>) -> Self {
        Self { triangles, fill: Fill::NonZero, ..Self::default() }
    }

    /// Takes all of `other`, and leaves it empty.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        self.triangles.append(&mut other.triangles);
        self.rim.append(&mut other.rim);
        (self.fill, self.cracked) = (self.fill.max(other.fill), self.cracked | other.cracked);
    }

    /// The moments about the first vertex, and that vertex. They are negative if the shell faces in.
    pub(crate) fn moments(&self, vertices: &[[f32; 3]]) -> (RawMoments, Vec3) {
        let origin = self.triangles.first().map_or(Vec3::ZERO, |first| corners(vertices, first)[0]);
        let cone = |triangle| RawMoments::cone(corners(vertices, triangle).each(|at| at - origin));
        (self.triangles.iter().map(cone).sum(), origin)
    }

    pub(crate) fn faces_out(&self, vertices: &[[f32; 3]]) -> bool {
        self.moments(vertices).0.volume >= 0.0
    }

    /// Closes each hole with a fan, if all are small and the shell faces out. One that faces in is
    /// a room, and its holes are doors.
    pub(super) fn cap(&mut self, vertices: &mut Vec<[f32; 3]>) {
        let mut ends: Vec<u32> = self.rim.as_flattened().into();
        sort_by(&mut ends, Ord::cmp);
        ends.dedup();
        let rank = |index: u32| ends.partition_point(|&end| end < index) as u32;
        let collapsed = self.rim.iter().map(|&[from, to]| [from, to, to].each(rank));
        let holes = connected(ends.len(), collapsed.collect());

        let area_of = |triangle| vector_area(corners(vertices, triangle)).length();
        let small = SMALL_HOLE * self.triangles.iter().map(area_of).sum::<f64>();
        let (vertex_count, triangle_count) = (vertices.len(), self.triangles.len());
        let (mut fits, mut total) = (true, 0.0);
        for hole in holes {
            let starts = hole.iter().map(|edge| vertices[ends[edge[0] as usize] as usize].into());
            let apex = vertices.len() as u32;
            vertices.push(mean(&starts.collect::<Vec<_>>()).to_f32());
            let (mut sum, mut area) = (Vec3::ZERO, 0.0);
            for [from, to, _] in hole {
                let triangle = [ends[to as usize], ends[from as usize], apex];
                let part = vector_area(corners(vertices, &triangle));
                (sum, area) = (sum + part, area + part.length());
                self.triangles.push(triangle);
            }
            total += area;
            // A fan that folds over itself spans no simple hole, and may stick out of the solid.
            fits &= area <= small && area <= 2.0 * sum.length() + 1e-6;
        }
        if fits && total <= 2.0 * small && self.faces_out(vertices) {
            self.rim.clear();
        } else {
            vertices.truncate(vertex_count);
            self.triangles.truncate(triangle_count);
        }
    }
}
