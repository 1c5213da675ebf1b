//! The hull of points that lie in one plane, by Andrew's monotone chain.

use crate::math::Each;
use crate::sort::sort_by;
use alloc::{vec, vec::Vec};
use core::cmp::Ordering;

use nalgebra::Point3;

use super::ConvexHull;
use super::predicates::{project, turn};

/// The points must not look collinear along `axis`.
pub(super) fn hull(points: &[Point3<f32>], axis: usize) -> ConvexHull {
    let mut sorted: Vec<_> = points.iter().map(|&point| project(point, axis)).zip(0u32..).collect();
    // Unlike `total_cmp`, this takes the two zeros to be one place.
    sort_by(&mut sorted, |first, second| first.partial_cmp(second).unwrap_or(Ordering::Equal));
    sorted.dedup_by_key(|entry| entry.0);

    let order = sorted.iter().map(|entry| entry.1);
    let mut outline = chain(points, axis, order.clone());
    outline.extend(chain(points, axis, order.rev()));

    let mut vertices = outline.clone();
    sort_by(&mut vertices, Ord::cmp);
    let rank = |index: &u32| vertices.partition_point(|vertex| vertex < index) as u32;
    let corners = outline.iter().chain(outline.iter().rev()).map(rank).collect();
    let count = outline.len() as u32;
    ConvexHull { vertices, corners, starts: vec![0, count, 2 * count] }
}

/// One side of the outline, less its last point, which begins the other side.
fn chain(points: &[Point3<f32>], axis: usize, order: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut chain: Vec<u32> = Vec::new();
    for next in order {
        while let [.., before, last] = chain[..]
            && turn([before, last, next].each(|index| points[index as usize]), axis).is_le()
        {
            chain.pop();
        }
        chain.push(next);
    }
    chain.pop();
    chain
}
