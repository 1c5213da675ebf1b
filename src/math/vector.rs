//! A plain vector. Unlike nalgebra's it is not generic, so it compiles quickly and needs no `std`.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use nalgebra::{Point3, UnitVector3, Vector3};

use super::{max, min, sqrt};

/// A point or a direction. It is `pub` for hidden trait methods only; users cannot name it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) z: f64,
}

impl Vec3 {
    pub(crate) const ZERO: Self = Self::splat(0.0);
    pub(crate) const X: Self = Self::new(1.0, 0.0, 0.0);
    pub(crate) const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub(crate) const Z: Self = Self::new(0.0, 0.0, 1.0);
    /// A direction along no axis or diagonal, so that a support has few ties.
    pub(crate) const SLANT: Self = Self::new(0.6, 0.7, 0.4);
    pub(crate) const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];

    #[inline(always)]
    pub(crate) const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub(crate) const fn splat(value: f64) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub(crate) fn map(self, each: impl Fn(f64) -> f64) -> Self {
        Self::new(each(self.x), each(self.y), each(self.z))
    }

    #[inline(always)]
    pub(crate) fn zip(self, other: Self, each: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(each(self.x, other.x), each(self.y, other.y), each(self.z, other.z))
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The product axis by axis.
    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> f64 {
        sqrt(self.dot(self))
    }

    /// The unit vector, unless the length is zero or underflows.
    #[inline(always)]
    pub(crate) fn unit(self) -> Option<Self> {
        let squared = self.length_squared();
        (squared >= f64::MIN_POSITIVE).then(|| self / sqrt(squared))
    }

    /// The unit vector, or up where any direction will do.
    #[inline(always)]
    pub(crate) fn unit_or_up(self) -> Self {
        self.unit().unwrap_or(Self::Y)
    }

    /// Some unit vector at right angles to this one.
    pub(crate) fn perpendicular(self) -> Self {
        let across = if self.x.abs() > self.z.abs() {
            Self::new(-self.y, self.x, 0.0)
        } else {
            Self::new(0.0, -self.z, self.y)
        };
        across.unit_or_up()
    }

    /// Two unit vectors whose cross product is this unit one. They are those of Duff and others (2017),
    /// which need no root.
    #[inline]
    pub(crate) fn square_pair(self) -> [Self; 2] {
        let Self { x, y, z } = self;
        let sign = 1f64.copysign(z);
        let a = -1.0 / (sign + z);
        let b = x * y * a;
        [Self::new(1.0 + sign * x * x * a, sign * b, -sign * x), Self::new(b, sign + y * y * a, -y)]
    }

    /// This vector or its opposite, whichever does not point against `reference`.
    #[inline(always)]
    pub(crate) fn facing(self, reference: Self) -> Self {
        self * 1f64.copysign(self.dot(reference))
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        self.map(f64::abs)
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        self.zip(other, min)
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        self.zip(other, max)
    }

    #[inline(always)]
    pub(crate) fn largest(self) -> f64 {
        max(max(self.x, self.y), self.z)
    }

    #[inline(always)]
    pub(crate) fn smallest(self) -> f64 {
        min(min(self.x, self.y), self.z)
    }

    /// The axis of the largest component; the first of equals.
    #[inline(always)]
    pub(crate) fn largest_axis(self) -> usize {
        let later = 1 + usize::from(self.z > self.y);
        later * usize::from(max(self.y, self.z) > self.x)
    }

    #[inline(always)]
    pub(crate) fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub(crate) fn to_f32(self) -> [f32; 3] {
        [self.x as f32, self.y as f32, self.z as f32]
    }

    #[inline(always)]
    pub(crate) fn to_point(self) -> Point3<f32> {
        self.to_vector().into()
    }

    #[inline(always)]
    pub(crate) fn to_vector(self) -> Vector3<f32> {
        Vector3::new(self.x as f32, self.y as f32, self.z as f32)
    }
}

impl From<[f64; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl From<Vector3<f32>> for Vec3 {
    #[inline(always)]
    fn from(vector: Vector3<f32>) -> Self {
        vector.data.0[0].into()
    }
}

impl From<Point3<f32>> for Vec3 {
    #[inline(always)]
    fn from(point: Point3<f32>) -> Self {
        point.coords.into()
    }
}

impl From<UnitVector3<f32>> for Vec3 {
    #[inline(always)]
    fn from(normal: UnitVector3<f32>) -> Self {
        normal.into_inner().into()
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<f64> for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: f64) -> Self {
        let factor = 1.0 / divisor;
        self.mul(factor)
    }
}

impl AddAssign for Vec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
