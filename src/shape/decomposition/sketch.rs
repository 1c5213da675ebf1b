//! A quick stand-in for the hull of many points, good enough to compare cuts by.

use alloc::vec::Vec;

use nalgebra::Point3;

use crate::hull::convex_hull;
use crate::math::{Mat3, Vec3, max, points, sqrt};

/// Along one side of a cube map of directions.
const CELLS: usize = 7;

/// The indices of a few hundred points whose hull is nearly that of all: the furthest from the
/// middle in each cell of a cube map.
pub(super) fn outermost(points: &[Point3<f32>]) -> Vec<usize> {
    let mut furthest = [(0.0, 0); 6 * CELLS * CELLS];
    if points.len() <= furthest.len() {
        return (0..points.len()).collect();
    }
    let places = || points.iter().map(|&point| Vec3::from(point));
    let middle = places().fold(Vec3::ZERO, |sum, place| sum + place) / points.len() as f64;
    let rounding = whitening(&mut places().map(|place| place - middle));
    for (index, place) in places().enumerate() {
        let offset = rounding.project(place - middle);
        let (axis, coordinates) = (offset.abs().largest_axis(), offset.to_array());
        let scale = 0.499 * CELLS as f64 / coordinates[axis];
        let cell =
            |turn: usize| (coordinates[(axis + turn) % 3] * scale + 0.5 * CELLS as f64) as usize;
        let side = 2 * axis + usize::from(scale < 0.0);
        let best =
            &mut furthest[(side * CELLS + cell(1).min(CELLS - 1)) * CELLS + cell(2).min(CELLS - 1)];
        if offset.length_squared() > best.0 {
            *best = (offset.length_squared(), index);
        }
    }
    furthest.iter().filter(|best| best.0 > 0.0).map(|best| best.1).collect()
}

/// Axes along which the offsets are uncorrelated and equally spread, so that a rod or a plate
/// fills a cube map as evenly as a ball does.
fn whitening(offsets: &mut dyn Iterator<Item = Vec3>) -> Mat3 {
    let add = |sum: Mat3, at: Vec3| sum + Mat3::outer(at, at);
    let spread = offsets.fold(Mat3::IDENTITY * 1e-12, add);
    let floor = 1e-9 * (spread.x.x + spread.y.y + spread.z.z);
    let mut axes = Vec3::AXES;
    for next in 0..3 {
        let less = |axis: Vec3, &done: &Vec3| axis - done * done.dot(spread * axis);
        let axis = axes[..next].iter().fold(axes[next], less);
        axes[next] = axis / sqrt(max(axis.dot(spread * axis), floor * axis.length_squared()));
    }
    Mat3::new(axes[0], axes[1], axes[2])
}

/// About the volume and the area of the points' hull.
pub(super) fn size(points: &[Point3<f32>]) -> [f64; 2] {
    let points: Vec<_> = outermost(points).into_iter().map(|index| points[index]).collect();
    let hull = convex_hull(&points);
    let point = |rank: &u32| Vec3::from(points[hull.vertices[*rank as usize] as usize]);
    hull.faces().fold([0.0; 2], |[volume, area], face| {
        let part = points::vector_area(face.iter().map(point));
        [volume + part.dot(point(&face[0]) - point(&0)) / 3.0, area + part.length()]
    })
}
