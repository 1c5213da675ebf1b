//! Points, seen as an object to fit a volume to.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::Extent;
use crate::error::Error;
use crate::limits;
use crate::math::{Mat3, Vec3, max, min, sqrt};

/// At least one point, and a guess at the axes of their box.
pub(super) struct PointSet {
    pub(super) points: Vec<Vec3>,
    pub(super) axes: Mat3,
}

impl PointSet {
    pub(super) fn checked(points: &mut dyn Iterator<Item = Point3<f32>>) -> Result<Self, Error> {
        let points = limits::vertices(points)?;
        if points.is_empty() {
            return Err(Error::Empty { name: "the list of points" });
        }
        Ok(Self { points: points.into_iter().map(Vec3::from).collect(), axes: Mat3::IDENTITY })
    }
}

impl Extent for PointSet {
    fn support(&self, direction: Vec3) -> Vec3 {
        best(&self.points, |point| point.dot(direction))
    }

    fn radius_about(&self, center: Vec3) -> f64 {
        radius_about(&self.points, center)
    }

    fn is_bounded(&self) -> bool {
        true
    }

    fn axes(&self) -> Mat3 {
        self.axes
    }
}

/// The point with the highest score; the first of equals.
pub(super) fn best(points: &[Vec3], score: impl Fn(Vec3) -> f64) -> Vec3 {
    let mut best = (Vec3::ZERO, f64::NEG_INFINITY);
    for &point in points {
        let score = score(point);
        if score > best.1 {
            best = (point, score);
        }
    }
    best.0
}

/// The distance from `center` to the furthest point.
pub(super) fn radius_about(points: &[Vec3], center: Vec3) -> f64 {
    sqrt(points.iter().map(|&point| (point - center).length_squared()).fold(0.0, max))
}

/// The least and the greatest dot product of a point with `axis`.
pub(super) fn range(points: &[Vec3], axis: Vec3) -> [f64; 2] {
    points.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], point| {
        let along = point.dot(axis);
        [min(low, along), max(high, along)]
    })
}
