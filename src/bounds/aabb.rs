//! Axis-aligned boxes.

use core::array::from_fn;

use nalgebra::Point3;
use wide::f32x4;

use super::span::Span;
use super::{BoundingVolume, Containment, Extent, Frustum, Volume};
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE};
use crate::math::lanes::{narrow, rounded_up, sum_rounded_up, wide};
use crate::math::{Each, Vec3, max, min, round_up};
use crate::ray::Ray;

/// A box whose sides are parallel to the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub(crate) min: [f32; 3],
    pub(crate) max: [f32; 3],
}

impl Aabb {
    pub(crate) const UNBOUNDED: Self =
        Self { min: [f32::NEG_INFINITY; 3], max: [f32::INFINITY; 3] };

    /// The box between two corners. It may be flat, or a single point.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`], or `max` is below
    /// `min` on some axis.
    pub fn new(min: impl Into<Point3<f32>>, max: impl Into<Point3<f32>>) -> Result<Self, Error> {
        Self::checked(min.into(), max.into())
    }

    fn checked(min: Point3<f32>, max: Point3<f32>) -> Result<Self, Error> {
        let min = limits::coordinates("the box's min", min.into())?;
        let max: [f32; 3] = max.into();
        for (low, high) in min.into_iter().zip(max) {
            limits::within("the box's max", high, low, MAX_COORDINATE)?;
        }
        Ok(Self { min, max })
    }

    /// The least box that holds the corners.
    pub(crate) fn around(min: Vec3, max: Vec3) -> Self {
        Self { min: min.to_array().each(|low| -round_up(-low)), max: max.to_array().each(round_up) }
    }

    /// The same, where a subnormal coordinate is as good as zero beside the box's size.
    #[inline]
    pub(crate) fn around_sizable(min: Vec3, max: Vec3) -> Self {
        let [[a, b], [c, x], [y, z]] =
            rounded_up([[-min.x, -min.y], [-min.z, max.x], [max.y, max.z]]);
        // Four are stored at once, so that a copy of the box does not stall.
        let [a, b, c, x] = (f32x4::from_array([a, b, c, x]) ^ wide([-0.0; 3])).to_array();
        Self { min: [a, b, c], max: [x, y, z] }
    }

    /// The least box that reaches this far `below` and `above` a point.
    #[inline]
    pub(crate) fn about(center: f32x4, [below, above]: [f32x4; 2]) -> Self {
        let [min, max] =
            [f32x4::ZERO - sum_rounded_up(-center, below), sum_rounded_up(center, above)]
                .each(narrow);
        Self { min, max }
    }

    /// The corner with the least coordinates, which are minus infinity if the box is unbounded.
    pub fn min(&self) -> Point3<f32> {
        self.min.into()
    }

    /// The corner with the greatest coordinates, which are infinite if the box is unbounded.
    pub fn max(&self) -> Point3<f32> {
        self.max.into()
    }

    /// The greatest size of a coordinate, axis by axis.
    pub(super) fn magnitude(&self) -> Vec3 {
        Vec3::from(self.min).abs().max(Vec3::from(self.max).abs())
    }
}

impl BoundingVolume for Aabb {
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self {
        object.aabb()
    }

    #[inline]
    fn intersects(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    #[inline]
    fn merged(&self, other: &Self) -> Self {
        Self {
            min: from_fn(|axis| min(self.min[axis], other.min[axis])),
            max: from_fn(|axis| max(self.max[axis], other.max[axis])),
        }
    }

    fn cast_ray(&self, ray: &Ray) -> Option<f32> {
        if !self.is_bounded() {
            return Some(0.0);
        }
        let slabs = (0..3).map(|i| (Vec3::AXES[i], self.min[i].into(), self.max[i].into()));
        Span::entry(ray, self.magnitude(), slabs)
    }

    #[inline]
    fn is_bounded(&self) -> bool {
        self.min.iter().chain(&self.max).all(|value| value.is_finite())
    }
}

impl Volume for Aabb {
    fn holds(&self, point: Vec3) -> bool {
        point.max(self.min.into()).min(self.max.into()) == point
    }

    fn locate(&self, frustum: &Frustum) -> Containment {
        frustum.locate(self.magnitude(), |normal| {
            let (first, second) = (normal.times(self.min.into()), normal.times(self.max.into()));
            [first.min(second), first.max(second)].map(|terms| terms.x + terms.y + terms.z)
        })
    }

    fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        if self.is_bounded() {
            let sides = [self.min, self.max];
            let corner = |bits: usize| from_fn::<f32, 3, _>(|i| sides[bits >> i & 1][i]).into();
            box_edges(&from_fn(corner), line);
        }
    }
}

/// The twelve edges of a box. Each bit of a corner's index tells its side on one axis.
pub(super) fn box_edges(corners: &[Vec3; 8], line: &mut dyn FnMut(Vec3, Vec3)) {
    for bit in [1, 2, 4] {
        for index in (0..8).filter(|index| index & bit == 0) {
            line(corners[index], corners[index | bit]);
        }
    }
}
