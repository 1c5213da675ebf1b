//! A mock object and random ones, for the tests beside this file.

mod fitting;
mod frusta;
mod volumes;

use alloc::vec::Vec;

use super::cloud::{best, radius_about};
use super::*;
use crate::math::{Mat3, Vec3};
use crate::random::Random;

/// The hull of some points, grown by a radius. With no points it stands for a half-space.
struct Mock {
    points: Vec<Vec3>,
    radius: f64,
    axes: Mat3,
}

impl Mock {
    fn new(points: impl Into<Vec<Vec3>>, radius: f64) -> Self {
        Self { points: points.into(), radius, axes: Mat3::IDENTITY }
    }

    fn cuboid(center: Vec3, axes: Mat3, half: Vec3) -> Self {
        Self::new(Obb { center, axes, half }.corners(), 0.0)
    }
}

impl Extent for Mock {
    fn support(&self, direction: Vec3) -> Vec3 {
        assert!(self.is_bounded() && (direction.length() - 1.0).abs() < 1e-12);
        best(&self.points, |point| point.dot(direction)) + direction * self.radius
    }

    fn radius_about(&self, center: Vec3) -> f64 {
        radius_about(&self.points, center) + self.radius
    }

    fn is_bounded(&self) -> bool {
        !self.points.is_empty()
    }

    fn axes(&self) -> Mat3 {
        self.axes
    }
}

impl Random {
    /// From -1 to 1.
    fn number(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    fn rotation(&mut self) -> Mat3 {
        Mat3::from_quaternion([(); 4].map(|()| self.number()))
    }

    /// Points, segments, flat and solid hulls in turn, from tiny to huge and near to far.
    fn object(&mut self, case: usize) -> Mock {
        let size: f64 = [1.0, 1e-20, 1e-3, 1e9, 1e19][case % 5];
        let center = self.vector() * [0.0, size, 1e6 * size.min(1e14), 1e20][case / 5 % 4];
        let spread = self.rotation().scaled(Vec3::new(1.0, 0.3, [0.0, 1e-4, 1.0][case % 3]) * size);
        let points: Vec<_> = (0..=case % 11).map(|_| center + spread * self.vector()).collect();
        Mock { points, radius: [0.0, 0.2 * size][case / 7 % 2], axes: self.rotation() }
    }
}

fn outline(volume: &impl BoundingVolume) -> Vec<[Vec3; 2]> {
    let mut lines = Vec::new();
    volume.outline(&mut |start, end| lines.push([start, end]));
    lines
}
