//! A polytope with few vertices around one with many.
//!
//! It starts as a box, whose furthest corner is cut off again and again by a plane that touches the
//! original. So it encloses the original at every step.

use alloc::vec::Vec;

use super::cell::{ConvexCell, CutPlane};
use super::options::{MIN_VERTICES, count_within};
use super::separation;
use crate::error::Error;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Each, Mat3, Vec3, points};
use crate::shape::{Polytope, Shape};
use crate::sort::sort_by;

/// A cut takes time in proportion to the corners. This many hold a ball to 0.2% of its radius.
const MAX_CORNERS: usize = 4096;

impl Polytope {
    /// A polytope of at most `max_vertices` that encloses this one closely, and keeps the planes
    /// of its large faces. One that is within the budget already is shared.
    ///
    /// ```
    /// use graze3d::shape::Polytope;
    ///
    /// let spiral = (0..200).map(|i| i as f32).map(|t| [t.cos(), t / 100.0, t.sin()]);
    /// assert!(Polytope::new(spiral)?.simplified(24)?.vertices().len() <= 24);
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `max_vertices` is below 4, or a new vertex would be past the [`limits`](crate::limits).
    pub fn simplified(&self, max_vertices: usize) -> Result<Self, Error> {
        count_within("max_vertices", max_vertices, MIN_VERTICES, usize::MAX)?;
        if self.vertices().len() <= max_vertices {
            return Ok(self.clone());
        }
        Self::new(enclosure(self, max_vertices).corners.iter().map(|corner| corner.to_point()))
    }
}

/// A cell of at most `budget` corners that holds `hull` even once they are rounded to `f32`.
fn enclosure(hull: &Polytope, budget: usize) -> ConvexCell {
    let budget = budget.min(MAX_CORNERS);
    let [low, high] = points::bounds(hull.vertices().iter().map(|&vertex| vertex.into()));
    // No corner is further out than this, not even a tetrahedron's.
    let magnitude = low.abs().max(high.abs()) + Vec3::splat(4.0 * (high - low).length());
    let rounding = magnitude * (F32_ROUNDING / 2.0) + Vec3::splat(f32::from_bits(1).into());
    let tangents = Tangents { hull, padding: rounding };

    let faces = faces_by_area(hull);
    let axes = tangents.best_axes(&faces);
    let mut cell = if budget < 8 { tangents.tetrahedron(&axes) } else { tangents.cuboid(&axes) };
    let large = faces.iter().map(|face| face.area).sum::<f64>() / budget as f64;
    for face in faces.iter().take(budget / 4).take_while(|face| face.area > 2.0 * large) {
        let cut = cell.below(&tangents.plane(face.normal));
        if cut.corners.len() <= budget {
            cell = cut;
        }
    }

    let middle = low.lerp(high, 0.5);
    let separation_of = |&corner: &Vec3| {
        let support = |direction: Vec3| corner - hull.support_f64(-direction);
        separation::from_origin(&support, corner - middle, 4.0 * rounding.length(), 0.01)
            .unwrap_or_default()
    };
    let mut separations: Vec<(f64, Vec3)> = cell.corners.iter().map(separation_of).collect();
    for _ in 0..2 * budget {
        let furthest =
            separations.iter_mut().filter(|entry| entry.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((distance, normal)) = furthest else { break };
        *distance = 0.0;
        let plane = tangents.plane(*normal);
        let cut = cell.below(&plane);
        if cut.corners.len() <= budget {
            let mut kept = cell.corners.iter().map(|&corner| plane.height(corner) <= 0.0);
            separations.retain(|_| kept.next() == Some(true));
            separations.extend(cut.corners[separations.len()..].iter().map(separation_of));
            cell = cut;
        }
    }
    cell
}

/// `hull` itself as a cell, which errs on the large side by a few roundings of `f64`.
pub(super) fn as_cell(hull: &Polytope) -> ConvexCell {
    let [low, high] = points::bounds(hull.vertices().iter().map(|&vertex| vertex.into()));
    let magnitude = low.abs().max(high.abs()).largest();
    let tangents = Tangents { hull, padding: Vec3::splat(128.0 * f64::EPSILON * magnitude) };
    let point = |index: u32| Vec3::from(hull.vertices()[index as usize]);
    if hull.faces().len() == 0 {
        let along = (point(hull.vertices().len() as u32 - 1) - point(0)).unit_or_up();
        return tangents.cuboid(&axes_about(along, along.perpendicular()));
    }
    let faces = faces_by_area(hull);
    let mut cell = tangents.cuboid(&tangents.best_axes(&faces));
    for face in &faces {
        cell.clip(&tangents.plane(face.normal));
    }
    // The faces of a flat hull do not bound it, and those of one that is nearly flat do so badly.
    let Some(largest) = faces.first() else { return cell };
    let [bottom, top] = CutPlane::through(Vec3::ZERO, largest.normal).span(&cell.corners);
    if top - bottom < 1e-4 * magnitude {
        for corners in hull.faces() {
            for [from, to] in points::edges(corners) {
                let across = (point(to) - point(from)).cross(largest.normal);
                cell.clip(&tangents.plane(across.unit_or_up()));
            }
        }
    }
    cell
}

struct HullFace {
    area: f64,
    normal: Vec3,
    longest_edge: Vec3,
}

/// The largest first.
fn faces_by_area(hull: &Polytope) -> Vec<HullFace> {
    let face = |corners: &[u32]| {
        let points = corners.iter().map(|&index| Vec3::from(hull.vertices()[index as usize]));
        let area = points::vector_area(points.clone());
        let edges = points.clone().zip(points.cycle().skip(1)).map(|(from, to)| to - from);
        let longest_edge =
            edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        Some(HullFace { area: area.length(), normal: area.unit()?, longest_edge })
    };
    let mut faces: Vec<HullFace> = hull.faces().filter_map(face).collect();
    sort_by(&mut faces, |a, b| b.area.total_cmp(&a.area));
    faces
}

fn axes_about(normal: Vec3, edge: Vec3) -> Mat3 {
    let across = normal.cross(edge).unit().unwrap_or_else(|| normal.perpendicular());
    Mat3::new(normal, across, normal.cross(across))
}

/// The planes that touch a polytope, moved out by a box of half-extents `padding`.
struct Tangents<'a> {
    hull: &'a Polytope,
    padding: Vec3,
}

impl Tangents<'_> {
    fn plane(&self, normal: Vec3) -> CutPlane {
        let offset = self.hull.support_f64(normal).dot(normal) + self.padding.dot(normal.abs());
        CutPlane { normal, offset }
    }

    fn extent(&self, axes: &Mat3) -> [Vec3; 2] {
        [-1.0, 1.0]
            .each(|sign| axes.columns().each(|axis| sign * self.plane(axis * sign).offset).into())
    }

    /// Those of the frame or of a large face, whichever give the box of least area.
    fn best_axes(&self, faces: &[HullFace]) -> Mat3 {
        let area = |axes: &Mat3| {
            let [low, high] = self.extent(axes);
            let Vec3 { x, y, z } = high - low;
            x * y + y * z + z * x
        };
        let turned = faces.iter().take(8).map(|face| axes_about(face.normal, face.longest_edge));
        turned
            .fold(Mat3::IDENTITY, |best, axes| if area(&axes) < area(&best) { axes } else { best })
    }

    fn cuboid(&self, axes: &Mat3) -> ConvexCell {
        ConvexCell::cuboid(axes, self.extent(axes))
    }

    /// The least of those that share a corner with the box.
    fn tetrahedron(&self, axes: &Mat3) -> ConvexCell {
        let [low, high] = self.extent(axes);
        let size = high - low;
        let slope = |corner: u32| {
            let signs =
                Vec3::from([0, 1, 2].each(|axis| f64::from(corner >> axis & 1) * 2.0 - 1.0));
            let gradient = *axes * signs.zip(size, |sign, side| sign / side);
            let plane = self.plane(gradient.unit_or_up());
            let origin = *axes * (low.lerp(high, 0.5) - signs.times(size) * 0.5);
            (-plane.height(origin) * gradient.length(), signs, plane)
        };
        let least = |best: (f64, Vec3, CutPlane), next: (f64, Vec3, CutPlane)| {
            if next.0 < best.0 { next } else { best }
        };
        let (_, signs, plane) = (1..8).map(slope).fold(slope(0), least);
        // The plane meets each axis within three sides of the corner, so it clips all the others.
        let growth = signs.times(size) * 3.0;
        ConvexCell::cuboid(axes, [low + growth.min(Vec3::ZERO), high + growth.max(Vec3::ZERO)])
            .below(&plane)
    }
}
