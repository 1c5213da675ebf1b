//! What a convex cell holds of the solid.
//!
//! The hull of that is the hull of the surface, clipped to the cell, and of the cell's corners that
//! are inside. So a cut needs no cap, and works on any soup of triangles.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::cell::{ConvexCell, CutPlane};
use super::job::Job;
use super::sketch;
use crate::math::{Each, Mat3, Vec3, max, points};

pub(super) struct Fragment {
    cell: ConvexCell,
    /// The one shell that it is cut from, if not from all.
    shell: Option<usize>,
    /// The corners of each polygon in turn, and then those of the cell that are inside.
    pub(super) points: Vec<Point3<f32>>,
    /// Where each polygon ends in `points`, and the triangle that it is from.
    polygons: Vec<(usize, usize)>,
}

impl Fragment {
    pub(super) fn whole(job: &Job<'_>, shell: Option<usize>) -> Self {
        let triangles = job.solid.triangles_of(shell);
        let corners = triangles.clone().flat_map(|index| job.solid.triangle(index));
        let [low, high] = points::bounds(corners.clone());
        let room = Vec3::splat(0.125);
        let points: Vec<_> = corners.map(Vec3::to_point).collect();
        Self {
            cell: ConvexCell::cuboid(&Mat3::IDENTITY, [low - room, high + room]),
            shell,
            points,
            polygons: (1..).map(|count| 3 * count).zip(triangles).collect(),
        }
    }

    pub(super) fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// The corners, and the triangle that they are from.
    pub(super) fn polygon(&self, index: usize) -> (&[Point3<f32>], usize) {
        let start = index.checked_sub(1).map_or(0, |before| self.polygons[before].0);
        let (end, triangle) = self.polygons[index];
        (&self.points[start..end], triangle)
    }

    pub(super) fn polygon_area(&self, index: usize) -> f64 {
        points::vector_area(self.polygon(index).0.iter().map(|&corner| corner.into())).length()
    }

    /// Of the surface that it holds.
    pub(super) fn area(&self) -> f64 {
        (0..self.polygons.len()).map(|index| self.polygon_area(index)).sum()
    }

    /// Some corners that are at or near the hull, each with its polygon.
    pub(super) fn extremes(&self) -> Vec<(Point3<f32>, usize)> {
        let end = self.polygons.last().map_or(0, |polygon| polygon.0);
        let polygon = |index: usize| self.polygons.partition_point(|polygon| polygon.0 <= index);
        let indices = sketch::outermost(&self.points[..end]).into_iter();
        indices.map(|index| (self.points[index], polygon(index))).collect()
    }

    pub(super) fn contains(&self, job: &Job<'_>, point: Vec3) -> bool {
        job.solid.contains(point, self.shell)
    }

    /// What is below `plane` and what is above, unless one of them would be empty.
    pub(super) fn split(&self, job: &Job<'_>, plane: &CutPlane) -> Option<[Self; 2]> {
        let mut sides = [(); 2].each(|()| (Vec::new(), Vec::new()));
        let mut corners = Vec::new();
        for index in 0..self.polygons.len() {
            let (polygon, triangle) = self.polygon(index);
            corners.clear();
            corners.extend(polygon.iter().map(|&corner| Vec3::from(corner)));
            let [low, high] = plane.span(&corners);
            let reaches = match [low < -job.coplanar, high > job.coplanar] {
                // A face in the plane goes with the solid behind it.
                [false, false] => {
                    let lifted = points::mean(&corners) + plane.normal * (3.0 * job.coplanar);
                    let above = self.contains(job, lifted);
                    [!above, above]
                }
                reaches => reaches,
            };
            for (side, (points, polygons)) in sides.iter_mut().enumerate() {
                match reaches {
                    [true, true] => clip(&corners, plane, side == 1, points),
                    _ if reaches[side] => points.extend(polygon),
                    _ => continue,
                }
                polygons.push((points.len(), triangle));
            }
        }
        let [below, above] = sides;
        Some([self.side(job, plane, below)?, self.side(job, &plane.flipped(), above)?])
    }

    fn side(
        &self,
        job: &Job<'_>,
        plane: &CutPlane,
        (mut points, polygons): (Vec<Point3<f32>>, Vec<(usize, usize)>),
    ) -> Option<Self> {
        let cell = self.cell.below(plane);
        let center = points::mean(&cell.corners);
        for &corner in cell.corners.iter() {
            // A corner on the surface counts if the solid is on the cell's side of it.
            let on_surface = job.solid.project(corner, job.coplanar).distance <= job.coplanar;
            let share = if on_surface { max(1e-3, 16.0 * job.coplanar) } else { 0.0 };
            if self.contains(job, corner.lerp(center, share)) {
                points.push(corner.to_point());
            }
        }
        (!points.is_empty()).then_some(Self { cell, shell: self.shell, points, polygons })
    }
}

/// Appends one side of a convex polygon. Both sides get the same points on the plane.
fn clip(corners: &[Vec3], plane: &CutPlane, above: bool, kept: &mut Vec<Point3<f32>>) {
    for [from, to] in points::edges(corners) {
        let (start, end) = (plane.height(from), plane.height(to));
        if (start > 0.0) == above {
            kept.push(from.to_point());
        }
        if (start > 0.0) != (end > 0.0) {
            kept.push(from.lerp(to, start / (start - end)).to_point());
        }
    }
}
