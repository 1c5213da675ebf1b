//! Linear and affine maps.

use core::ops::{Add, Mul};

use super::tolerance::{FLAT_MATRIX, ORTHOGONAL, SIMILARITY};
use super::{Each, Vec3, sqrt};

/// A 3x3 matrix, by columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mat3 {
    pub(crate) x: Vec3,
    pub(crate) y: Vec3,
    pub(crate) z: Vec3,
}

impl Mat3 {
    pub(crate) const IDENTITY: Self = Self::new(Vec3::X, Vec3::Y, Vec3::Z);
    pub(crate) const ZERO: Self = Self::new(Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);

    #[inline(always)]
    pub(crate) const fn new(x: Vec3, y: Vec3, z: Vec3) -> Self {
        Self { x, y, z }
    }

    /// `column` times the transpose of `row`.
    #[inline]
    pub(crate) fn outer(column: Vec3, row: Vec3) -> Self {
        Self::new(column * row.x, column * row.y, column * row.z)
    }

    /// The mean of this and its transpose.
    pub(crate) fn symmetrized(self) -> Self {
        (self + self.transpose()) * 0.5
    }

    /// The rotation of a quaternion (x, y, z, w) of any length but zero.
    #[inline(always)]
    pub(crate) fn from_quaternion([x, y, z, w]: [f64; 4]) -> Self {
        let twice = 2.0 / (x * x + y * y + z * z + w * w);
        let column = |a: f64, b: f64, c: f64| Vec3::new(a, b, c) * twice;
        Self::new(
            Vec3::X + column(-(y * y + z * z), x * y + z * w, x * z - y * w),
            Vec3::Y + column(x * y - z * w, -(x * x + z * z), y * z + x * w),
            Vec3::Z + column(x * z + y * w, y * z - x * w, -(x * x + y * y)),
        )
    }

    /// The rotation about `turn` by its length.
    pub(crate) fn from_turn(turn: Vec3) -> Self {
        let (sine, cosine) = libm::sincos(turn.length() / 2.0);
        let axis = turn.unit_or_up() * sine;
        Self::from_quaternion([axis.x, axis.y, axis.z, cosine])
    }

    /// The unit quaternion (x, y, z, w) of a rotation.
    pub(crate) fn to_quaternion(self) -> [f64; 4] {
        let Self { x, y, z } = self;
        // Each row is the quaternion times one of its components; the largest is the safest.
        let rows = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let best = (0..3).fold(3, |best, i| if rows[i][i] > rows[best][best] { i } else { best });
        let length = sqrt(rows[best].iter().map(|value| value * value).sum());
        rows[best].each(|value| value / length)
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> [Vec3; 3] {
        [self.x, self.y, self.z]
    }

    /// The transpose times `vector`: takes a direction to the local frame of a support mapping.
    #[inline(always)]
    pub(crate) fn project(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    #[inline(always)]
    pub(crate) fn transpose(&self) -> Self {
        let Self { x, y, z } = self;
        Self::new(Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z))
    }

    /// Each column times the matching factor.
    #[inline(always)]
    pub(crate) fn scaled(&self, factors: Vec3) -> Self {
        Self::new(self.x * factors.x, self.y * factors.y, self.z * factors.z)
    }

    #[inline(always)]
    pub(crate) fn abs(&self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub(crate) fn column_lengths(&self) -> Vec3 {
        Vec3::new(self.x.length(), self.y.length(), self.z.length())
    }

    #[inline(always)]
    pub(crate) fn determinant(&self) -> f64 {
        self.x.dot(self.y.cross(self.z))
    }

    /// [`Self::inverse_transpose`] times the determinant: the areas of the unit cube's faces.
    #[inline(always)]
    pub(crate) fn cofactors(&self) -> Self {
        Self::new(self.y.cross(self.z), self.z.cross(self.x), self.x.cross(self.y))
    }

    /// The transpose of the inverse: it carries normals, and [`Self::project`] inverts with it.
    #[inline(always)]
    pub(crate) fn inverse_transpose(&self) -> Self {
        let cofactors = self.cofactors();
        let determinant = self.x.dot(cofactors.x);
        // A compound's leaf multiplies two valid matrices, and that can round to a singular one.
        let factor = if determinant == 0.0 { 0.0 } else { determinant.recip() };
        cofactors.scaled(Vec3::splat(factor))
    }

    /// [`Self::inverse_transpose`], unless it is too inexact or too large to search a local frame with. Only
    /// the product of matrices that places a compound's leaf can be so flat.
    #[inline(always)]
    pub(crate) fn checked_inverse_transpose(&self) -> Option<Self> {
        let squares = self.columns().each(Vec3::length_squared);
        let volume =
            self.determinant() * self.determinant() / (squares[0] * squares[1] * squares[2]);
        let is_thick = volume > (FLAT_MATRIX / 100.0) * (FLAT_MATRIX / 100.0);
        (is_thick && volume * Vec3::from(squares).smallest() > 1e-36)
            .then_some(self.inverse_transpose())
    }

    /// Whether the columns meet squarely, as under a rotation and any scale.
    #[inline(always)]
    pub(crate) fn is_orthogonal(&self) -> bool {
        #[inline(always)]
        fn is_square(a: Vec3, b: Vec3) -> bool {
            a.dot(b) * a.dot(b) < ORTHOGONAL * ORTHOGONAL * a.length_squared() * b.length_squared()
        }
        is_square(self.x, self.y) & is_square(self.y, self.z) & is_square(self.z, self.x)
    }

    /// At least the most that any length grows; exactly that when the columns are orthogonal.
    pub(crate) fn stretch(&self) -> f64 {
        // Gershgorin's bound on the largest eigenvalue of the Gram matrix.
        let row_sums =
            self.project(self.x).abs() + self.project(self.y).abs() + self.project(self.z).abs();
        sqrt(row_sums.largest())
    }

    /// The factor by which every length grows, or 0 if that depends on the direction.
    #[inline]
    pub(crate) fn similarity(&self) -> f64 {
        self.similarity_within(SIMILARITY)
    }

    /// The same, where squared lengths may differ by this `share`.
    #[inline]
    pub(crate) fn similarity_within(&self, share: f64) -> f64 {
        let gram = self.transpose() * *self;
        let mean = (gram.x.x + gram.y.y + gram.z.z) / 3.0;
        let error = |column: Vec3, axis: Vec3| (column - axis * mean).abs();
        let row_sums = error(gram.x, Vec3::X) + error(gram.y, Vec3::Y) + error(gram.z, Vec3::Z);
        if row_sums.largest() <= share * mean { sqrt(mean) } else { 0.0 }
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;
    #[inline(always)]
    fn mul(self, vector: Vec3) -> Vec3 {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}

impl Add for Mat3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Mul<f64> for Mat3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.scaled(Vec3::splat(factor))
    }
}

impl Mul for Mat3 {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self * other.x, self * other.y, self * other.z)
    }
}

/// A linear map followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub(crate) linear: Mat3,
    pub(crate) translation: Vec3,
}

impl Affine {
    pub(crate) const IDENTITY: Self = Self { linear: Mat3::IDENTITY, translation: Vec3::ZERO };

    #[inline(always)]
    pub(crate) fn apply(&self, point: Vec3) -> Vec3 {
        self.linear * point + self.translation
    }

    /// The map that applies `inner` first.
    #[inline]
    pub(crate) fn after(&self, inner: &Self) -> Self {
        Self { linear: self.linear * inner.linear, translation: self.apply(inner.translation) }
    }

    /// The point that [`Self::apply`] takes to `point`.
    #[inline]
    pub(crate) fn invert(&self, point: Vec3) -> Vec3 {
        self.linear.inverse_transpose().project(point - self.translation)
    }
}
