//! The exact convex hull of a set of points.

mod faces;
mod flat;
mod order;
mod predicates;
mod surface;
#[cfg(test)]
mod tests;

use alloc::{vec, vec::Vec};
use core::cmp::Ordering;

use nalgebra::Point3;

use crate::math::{Each, Vec3};
use predicates::{ExactPlane, turn};

/// A hull that is convex with no tolerance, so a climb along its edges cannot get stuck.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConvexHull {
    /// Indices into the input of the strictly extreme points only (none inside a face or an edge,
    /// no repeats), ascending.
    pub(crate) vertices: Vec<u32>,
    /// Convex polygons, no two neighbours coplanar, counter-clockwise seen from outside, as
    /// indices into `vertices`. Face `f` is `corners[starts[f]..starts[f + 1]]`.
    pub(crate) corners: Vec<u32>,
    /// Where each face begins in `corners`, and then where the last one ends.
    pub(crate) starts: Vec<u32>,
}

impl ConvexHull {
    /// The corners of each face, as indices into `vertices`.
    pub(crate) fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.corners[ends[0] as usize..ends[1] as usize])
    }

    fn without_faces(vertices: Vec<u32>) -> Self {
        Self { vertices, corners: Vec::new(), starts: vec![0] }
    }
}

/// The hull of at most [`MAX_PARTS`](crate::limits::MAX_PARTS) finite points.
///
/// A flat set gives two opposite faces. A line gives two vertices and a point gives one, with no
/// face.
pub(crate) fn convex_hull(points: &[Point3<f32>]) -> ConvexHull {
    if points.is_empty() {
        return ConvexHull::without_faces(Vec::new());
    }
    let (first, second) = lexical_extremes(points);
    if first == second {
        return ConvexHull::without_faces(vec![first]);
    }
    let at = |index: u32| points[index as usize];
    let Some((third, axis)) = off_line(points, at(first), at(second)) else {
        return ConvexHull::without_faces(vec![first.min(second), first.max(second)]);
    };
    let plane = ExactPlane::through([first, second, third].each(at));
    let Some(fourth) = off_plane(points, &plane) else {
        return flat::hull(points, axis);
    };
    let tetrahedron = if plane.side(at(fourth)).is_lt() {
        [first, second, third, fourth]
    } else {
        [second, first, third, fourth]
    };
    faces::merge(points, &surface::triangles(points, tetrahedron))
}

/// The least and greatest points by x, then y, then z. They are the ends of a collinear set.
fn lexical_extremes(points: &[Point3<f32>]) -> (u32, u32) {
    let key = |index: usize| <[f32; 3]>::from(points[index]);
    let (mut least, mut greatest) = (0, 0);
    for index in 1..points.len() {
        if key(index) < key(least) {
            least = index;
        } else if key(index) > key(greatest) {
            greatest = index;
        }
    }
    (least as u32, greatest as u32)
}

/// A point off the line, and an axis along which the triangle that it makes is not seen edge-on.
fn off_line(points: &[Point3<f32>], start: Point3<f32>, end: Point3<f32>) -> Option<(u32, usize)> {
    let along = Vec3::from(end) - Vec3::from(start);
    let distance = |point| along.cross(Vec3::from(point) - Vec3::from(start)).length_squared();
    furthest_first(points, distance).find_map(|index| {
        let axis = (0..3).find(|&axis| turn([start, end, points[index]], axis).is_ne())?;
        Some((index as u32, axis))
    })
}

fn off_plane(points: &[Point3<f32>], plane: &ExactPlane) -> Option<u32> {
    furthest_first(points, |point| plane.rough_height(point).abs())
        .find(|&index| plane.side(points[index]) != Ordering::Equal)
        .map(|index| index as u32)
}

/// The furthest point, because a large start swallows many others; then every point, because
/// `distance` is rounded and may have picked one that is not off at all.
fn furthest_first(
    points: &[Point3<f32>],
    distance: impl Fn(Point3<f32>) -> f64,
) -> impl Iterator<Item = usize> {
    let mut furthest = (0, 0.0);
    for (index, &point) in points.iter().enumerate() {
        let distance = distance(point);
        if distance > furthest.1 {
            furthest = (index, distance);
        }
    }
    core::iter::once(furthest.0).chain(0..points.len())
}
