//! Where an object is: its matrix, and the position, orientation and scale that stand for it.

use wide::f32x4;

use super::lanes::{narrow, wide, widened};
use super::tolerance::{CULLING, FLAT_MATRIX, SKEW};
use super::{Affine, Each, Mat3, Vec3, above};
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE, MAX_SCALE, MIN_SCALE};

/// The `f32` matrix is the truth that queries answer for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The last lane of each column, and of the position, is zero.
    pub(crate) columns: [f32x4; 3],
    pub(crate) position: f32x4,
    /// Zero if the columns were given: an engine that sets matrices seldom asks for it.
    pub(crate) turn: [f32; 4],
    pub(crate) scale: [f32; 3],
    /// See [`Mat3::similarity`].
    pub(crate) similarity: f32,
}

impl Placement {
    pub(crate) const IDENTITY: Self = Self {
        columns: [wide([1.0, 0.0, 0.0]), wide([0.0, 1.0, 0.0]), wide([0.0, 0.0, 1.0])],
        position: f32x4::ZERO,
        turn: [0.0, 0.0, 0.0, 1.0],
        scale: [1.0; 3],
        similarity: 1.0,
    };

    pub(crate) fn from_matrix_f64(elements: &[f64; 16]) -> Result<Self, Error> {
        let limit = f64::from(MAX_COORDINATE);
        let mut used = elements.chunks(4).flat_map(|column| &column[..3]);
        if let Some(&value) = used.find(|value| !(-limit..=limit).contains(*value)) {
            let name = "an element of the matrix";
            return Err(Error::OutOfRange { name, value, min: -limit, max: limit });
        }
        Self::from_matrix(&elements.map(|value| value as f32))
    }

    pub(crate) fn from_matrix(elements: &[f32; 16]) -> Result<Self, Error> {
        let column = |start: usize| wide([0, 1, 2].each(|row| elements[start + row]));
        let columns @ [x, y, z, position] = [0, 4, 8, 12].each(column);
        let [a, b, c, d] =
            columns.each(|column| column.abs().simd_le(f32x4::splat(MAX_COORDINATE)));
        if !(a & b & c & d).all() {
            // That one names the element.
            return Self::from_matrix_f64(&elements.map(f64::from));
        }
        let linear = Mat3::new(widened(x), widened(y), widened(z));
        let (mut scale, determinant) = (linear.column_lengths(), linear.determinant());
        if determinant.abs() <= FLAT_MATRIX * scale.x * scale.y * scale.z {
            return Err(Error::Singular { name: "the matrix", determinant });
        }
        for length in scale.to_f32() {
            // Rotating a column whose length is at the limit rounds it just past.
            let (least, most) = (MIN_SCALE * (1.0 - CULLING), MAX_SCALE * (1.0 + CULLING));
            limits::within("the length of a matrix column", length, least, most)?;
        }
        scale = scale.map(|length| super::clamp(length, MIN_SCALE.into(), MAX_SCALE.into()));
        scale.x = scale.x.copysign(determinant);
        Ok(Self {
            columns: [x, y, z],
            position,
            turn: [0.0; 4],
            scale: scale.to_f32(),
            similarity: linear.similarity() as f32,
        })
    }

    /// Whether the columns were given, and the orientation and the scale are read from them.
    #[inline]
    pub(crate) fn is_matrix(&self) -> bool {
        f32x4::from_array(self.turn).simd_eq(f32x4::ZERO).all()
    }

    /// The unit quaternion. That of a matrix keeps the first axis and the plane of the first two.
    pub(crate) fn orientation(&self) -> [f32; 4] {
        if !self.is_matrix() {
            return self.turn;
        }
        let linear = self.linear();
        let length = super::clamp(linear.x.length(), MIN_SCALE.into(), MAX_SCALE.into());
        let across = (linear.x * length.copysign(self.scale[0].into())).unit_or_up();
        let forward = across.cross(linear.y).unit_or_up();
        Mat3::new(across, forward.cross(across), forward).to_quaternion().each(|value| value as f32)
    }

    pub(crate) fn matrix(&self) -> [f32; 16] {
        let ([x, y, z], p) = (self.columns.each(narrow), narrow(self.position));
        [x[0], x[1], x[2], 0.0, y[0], y[1], y[2], 0.0, z[0], z[1], z[2], 0.0, p[0], p[1], p[2], 1.0]
    }

    pub(crate) fn set_scale(&mut self, scale: [f32; 3]) -> Result<(), Error> {
        for factor in scale {
            let (least, most) =
                if factor < 0.0 { (-MAX_SCALE, -MIN_SCALE) } else { (MIN_SCALE, MAX_SCALE) };
            limits::within("the scale", factor, least, most)?;
        }
        let orientation = self.orientation();
        self.scale = scale;
        self.drop_shear();
        self.set_orientation(orientation);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn set_orientation(&mut self, unit: [f32; 4]) {
        if self.is_matrix() {
            self.drop_shear();
        }
        self.turn = unit;
        let linear = Mat3::from_quaternion(unit.each(f64::from)).scaled(self.scale.into());
        self.columns = linear.columns().each(|column| wide(column.to_f32()));
    }

    fn drop_shear(&mut self) {
        self.similarity = Mat3::IDENTITY.scaled(self.scale.into()).similarity() as f32;
    }

    /// See [`Mat3::stretch`]. It holds for any later orientation.
    #[inline]
    pub(crate) fn stretch(&self) -> f32 {
        let exact = match self.is_matrix() {
            false => Vec3::from(self.scale).abs().largest(),
            true if self.similarity > 0.0 => f64::from(self.similarity) * (1.0 + SKEW),
            true => self.linear().stretch(),
        };
        above(exact) * (1.0 + CULLING)
    }

    /// Whether there is no shear, so that the columns are a rotation's times `scale`.
    #[inline]
    pub(crate) fn is_orthogonal(&self) -> bool {
        self.similarity > 0.0 || !self.is_matrix() || self.linear().is_orthogonal()
    }

    /// Whether the placement is a translation alone.
    #[inline(always)]
    pub(crate) fn is_upright(&self) -> bool {
        let [x, y, z] =
            [0, 1, 2].each(|axis| self.columns[axis].simd_eq(Self::IDENTITY.columns[axis]));
        (x & y & z).all()
    }

    /// See [`Mat3::inverse_transpose`]. None stands for the identity.
    #[inline(always)]
    pub(crate) fn inverse_transpose(&self) -> Option<Mat3> {
        if self.is_upright() { None } else { Some(self.linear().inverse_transpose()) }
    }

    #[inline(always)]
    pub(crate) fn linear(&self) -> Mat3 {
        let [x, y, z] = &self.columns;
        Mat3::new(widened(*x), widened(*y), widened(*z))
    }

    /// The map to world axes about `origin`.
    #[inline(always)]
    pub(crate) fn frame(&self, origin: Vec3) -> Affine {
        Affine { linear: self.linear(), translation: widened(self.position) - origin }
    }
}
