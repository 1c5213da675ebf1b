//! Exact orientation tests on `f32` points.
//!
//! They are Shewchuk's adaptive predicates, from `robust`. A product of three `f32` numbers, denormal
//! or not, neither overflows nor underflows in `f64`. A plane meets many points, so it keeps its
//! normal with a bound on the error, and calls the predicate only when that leaves the sign in doubt.

use core::cmp::Ordering;

use nalgebra::Point3;
use robust::{Coord, Coord3D, orient2d, orient3d};

use crate::math::{Each, Vec3};

/// Bounds a determinant's error, as a share of the sum of its terms' sizes. A term meets at most
/// eight roundings of half an epsilon each; the rest covers the rounding of the bound itself.
const ROUNDING: f64 = 5.0 * f64::EPSILON;

/// The plane through three points, prepared for testing many others.
pub(super) struct ExactPlane {
    corners: [Point3<f32>; 3],
    origin: Vec3,
    normal: Vec3,
    /// The most error in a height, for each unit of offset along each axis.
    doubt: Vec3,
}

impl ExactPlane {
    #[inline]
    pub(super) fn through(corners: [Point3<f32>; 3]) -> Self {
        let origin = Vec3::from(corners[0]);
        let (first, second) = (Vec3::from(corners[1]) - origin, Vec3::from(corners[2]) - origin);
        let normal = first.cross(second);
        let (first, second) = (first.abs(), second.abs());
        let sizes = Vec3::new(
            first.y * second.z + first.z * second.y,
            first.z * second.x + first.x * second.z,
            first.x * second.y + first.y * second.x,
        );
        Self { corners, origin, normal, doubt: sizes * ROUNDING }
    }

    /// A rounded multiple of the height of `point` above the plane.
    #[inline]
    pub(super) fn rough_height(&self, point: Point3<f32>) -> f64 {
        self.normal.dot(Vec3::from(point) - self.origin)
    }

    /// `Greater` when the corners run counter-clockwise as seen from `point`.
    #[inline]
    pub(super) fn side(&self, point: Point3<f32>) -> Ordering {
        let doubt = self.doubt.dot((Vec3::from(point) - self.origin).abs());
        certain_sign(self.rough_height(point), doubt).unwrap_or_else(|| self.exact_side(point))
    }

    #[cold]
    fn exact_side(&self, point: Point3<f32>) -> Ordering {
        if self.corners.contains(&point) {
            return Ordering::Equal;
        }
        let coord = |point: Point3<f32>| Coord3D { x: point.x, y: point.y, z: point.z };
        let [first, second, third] = self.corners.each(coord);
        // `orient3d` is positive below the plane.
        sign(-orient3d(first, second, third, coord(point)))
    }
}

/// `Greater` when the corners run counter-clockwise as seen from the positive end of `axis`.
pub(super) fn turn(corners: [Point3<f32>; 3], axis: usize) -> Ordering {
    let [first, second, third] =
        corners.each(|corner| project(corner, axis)).each(|[x, y]| Coord { x, y });
    sign(orient2d(first, second, third))
}

fn sign(value: f64) -> Ordering {
    value.partial_cmp(&0.0).unwrap_or(Ordering::Equal)
}

/// The two coordinates other than `axis`, in right-handed order.
#[inline]
pub(super) fn project(point: Point3<f32>, axis: usize) -> [f32; 2] {
    [point[(axis + 1) % 3], point[(axis + 2) % 3]]
}

#[inline]
fn certain_sign(value: f64, doubt: f64) -> Option<Ordering> {
    if value > doubt {
        Some(Ordering::Greater)
    } else if value < -doubt {
        Some(Ordering::Less)
    } else {
        // No doubt means that every term is zero, as on any face square to an axis.
        (doubt == 0.0).then_some(Ordering::Equal)
    }
}
