//! Oriented boxes.

use core::array::from_fn;

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::aabb::box_edges;
use super::cloud::PointSet;
use super::span::Span;
use super::{BoundingVolume, Containment, Extent, Frustum, Volume, obb_fit, slack};
use crate::math::{Mat3, Vec3, round_up};
use crate::ray::Ray;
use crate::rotation;

/// A box that is turned to fit its geometry.
///
/// It is exact for a cuboid that is not sheared. For other geometry a search finds a box of small
/// surface area, which need not be the smallest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb {
    pub(super) center: Vec3,
    /// A rotation.
    pub(super) axes: Mat3,
    pub(super) half: Vec3,
}

impl Obb {
    const UNBOUNDED: Self =
        Self { center: Vec3::ZERO, axes: Mat3::IDENTITY, half: Vec3::splat(f64::INFINITY) };

    /// The centre, which is the origin if the box is unbounded.
    pub fn center(&self) -> Point3<f32> {
        self.center.to_point()
    }

    /// The rotation that takes the box's own axes to the world.
    pub fn orientation(&self) -> UnitQuaternion<f32> {
        rotation::wrap(self.quaternion())
    }

    /// The full extents along the box's own axes, which are infinite if it is unbounded. They
    /// allow for the rounding of [`Self::center`] and [`Self::orientation`], so the three describe
    /// a box that holds this one.
    pub fn size(&self) -> Vector3<f32> {
        if !self.is_bounded() {
            return self.half.to_vector();
        }
        let shift = self.center - self.center().into();
        let axes = Mat3::from_quaternion(self.quaternion().map(f64::from)).columns();
        axes.map(|axis| round_up(2.0 * (self.reach(axis) + shift.dot(axis).abs()))).into()
    }

    fn quaternion(&self) -> [f32; 4] {
        self.axes.to_quaternion().map(|value| value as f32)
    }

    /// How far the dot product with `axis` strays from that of the centre.
    fn reach(&self, axis: Vec3) -> f64 {
        self.axes.project(axis).abs().dot(self.half)
    }

    /// The greatest size of a coordinate, axis by axis.
    pub(super) fn magnitude(&self) -> Vec3 {
        self.center.abs() + self.axes.abs() * self.half
    }

    /// Each bit of a corner's index tells its side on one axis.
    pub(super) fn corners(&self) -> [Vec3; 8] {
        from_fn(|bits| {
            let signs = Vec3::from(from_fn(|axis| [-1f64, 1.0][bits >> axis & 1]));
            self.center + self.axes * self.half.times(signs)
        })
    }
}

impl BoundingVolume for Obb {
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self {
        if !object.is_bounded() {
            return Self::UNBOUNDED;
        }
        let tight = obb_fit::enclose(object);
        Self { half: tight.half + Vec3::splat(slack(tight.magnitude().largest())), ..tight }
    }

    fn intersects(&self, other: &Self) -> bool {
        if !self.is_bounded() || !other.is_bounded() {
            return true;
        }
        let offset = other.center - self.center;
        // Both boxes are projected on the axis as it was rounded, so even the noise that parallel
        // edges give cannot separate boxes that overlap. Fitting has already added the slack.
        let overlap = |axis: Vec3| offset.dot(axis).abs() <= self.reach(axis) + other.reach(axis);
        let (own, others) = (self.axes.columns(), other.axes.columns());
        own.into_iter().chain(others).all(overlap)
            && own.iter().all(|first| others.iter().all(|&second| overlap(first.cross(second))))
    }

    fn merged(&self, other: &Self) -> Self {
        if !self.is_bounded() || !other.is_bounded() {
            return Self::UNBOUNDED;
        }
        let larger = if other.half.length() > self.half.length() { other } else { self };
        Self::fit(&PointSet {
            points: [self.corners(), other.corners()].concat(),
            axes: larger.axes,
        })
    }

    fn cast_ray(&self, ray: &Ray) -> Option<f32> {
        if !self.is_bounded() {
            return Some(0.0);
        }
        let slabs =
            self.axes.columns().into_iter().zip(self.half.to_array()).map(|(axis, half)| {
                let middle = axis.dot(self.center);
                (axis, middle - half, middle + half)
            });
        Span::entry(ray, self.magnitude(), slabs)
    }

    fn is_bounded(&self) -> bool {
        self.half.x.is_finite()
    }
}

impl Volume for Obb {
    fn holds(&self, point: Vec3) -> bool {
        (self.axes.project(point - self.center).abs() - self.half).largest() <= 0.0
    }

    fn locate(&self, frustum: &Frustum) -> Containment {
        // The slack that fitting added must not count as crossing.
        frustum.locate(Vec3::splat(4.0 * self.magnitude().largest()), |normal| {
            let (middle, reach) = (normal.dot(self.center), self.reach(normal));
            [middle - reach, middle + reach]
        })
    }

    fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        if self.is_bounded() {
            box_edges(&self.corners(), line);
        }
    }
}
