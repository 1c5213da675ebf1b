//! Lists of points, and polygons.

use super::Vec3;

/// The least and the greatest coordinates.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let empty = [Vec3::splat(f64::MAX), Vec3::splat(f64::MIN)];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

/// Of a list that is not empty.
pub(crate) fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().fold(Vec3::ZERO, |sum, &point| sum + point) / points.len() as f64
}

/// A polygon's normal times its area.
pub(crate) fn vector_area(corners: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let mut corners = corners.into_iter();
    let first = corners.next().unwrap_or_default();
    let fan =
        |(sum, last): (Vec3, Vec3), corner| (sum + last.cross(corner - first), corner - first);
    corners.fold((Vec3::ZERO, Vec3::ZERO), fan).0 * 0.5
}

/// The point that lies furthest along `direction`.
pub(crate) fn support(points: &[Vec3], direction: Vec3) -> Vec3 {
    let higher = |best: (f64, Vec3), &point: &Vec3| {
        let height = point.dot(direction);
        if height > best.0 { (height, point) } else { best }
    };
    points.iter().fold((f64::MIN, Vec3::ZERO), higher).1
}

/// The sides of a polygon, each by its two ends.
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The triangles of a convex polygon.
pub(crate) fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}
