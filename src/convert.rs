//! Argument types that stand for "a rotation" and "a matrix" in any of the usual forms.
//!
//! Calls take them as `impl Into<..>`, so a program seldom names them.

use nalgebra::{Matrix4, Quaternion, Rotation3, UnitQuaternion};

/// A quaternion that is yet to be checked and normalised.
///
/// It converts from `[x, y, z, w]`, from nalgebra's quaternions and rotations, and from mint's
/// or glam's quaternion with the feature of that name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orientation(pub(crate) [f32; 4]);

impl From<[f32; 4]> for Orientation {
    fn from(xyzw: [f32; 4]) -> Self {
        Self(xyzw)
    }
}

impl From<Quaternion<f32>> for Orientation {
    fn from(quaternion: Quaternion<f32>) -> Self {
        Self(quaternion.coords.data.0[0])
    }
}

impl From<UnitQuaternion<f32>> for Orientation {
    fn from(quaternion: UnitQuaternion<f32>) -> Self {
        quaternion.into_inner().into()
    }
}

impl From<Rotation3<f32>> for Orientation {
    fn from(rotation: Rotation3<f32>) -> Self {
        UnitQuaternion::from_rotation_matrix(&rotation).into()
    }
}

#[cfg(feature = "mint")]
impl From<mint::Quaternion<f32>> for Orientation {
    fn from(quaternion: mint::Quaternion<f32>) -> Self {
        Self(quaternion.into())
    }
}

/// A 4x4 matrix of `f32` or `f64` that is yet to be checked.
///
/// It converts from 16 numbers in column-major order, from four columns, from nalgebra's
/// `Matrix4`, and from mint's matrices or glam's `Mat4`, `DMat4`, `Affine3A` and `DAffine3` with the
/// feature of that name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix<S = f32>(pub(crate) [S; 16]);

impl<S> From<[S; 16]> for Matrix<S> {
    fn from(elements: [S; 16]) -> Self {
        Self(elements)
    }
}

impl<S: Copy> From<&[S; 16]> for Matrix<S> {
    fn from(elements: &[S; 16]) -> Self {
        Self(*elements)
    }
}

impl<S: Copy> From<[[S; 4]; 4]> for Matrix<S> {
    fn from(columns: [[S; 4]; 4]) -> Self {
        Self(core::array::from_fn(|index| columns[index / 4][index % 4]))
    }
}

impl<S: Copy> From<Matrix4<S>> for Matrix<S> {
    fn from(matrix: Matrix4<S>) -> Self {
        matrix.data.0.into()
    }
}

#[cfg(feature = "mint")]
impl<S: Copy> From<mint::ColumnMatrix4<S>> for Matrix<S> {
    fn from(matrix: mint::ColumnMatrix4<S>) -> Self {
        Self(matrix.into())
    }
}

#[cfg(feature = "mint")]
impl<S: Copy> From<mint::RowMatrix4<S>> for Matrix<S> {
    fn from(matrix: mint::RowMatrix4<S>) -> Self {
        mint::ColumnMatrix4::from(matrix).into()
    }
}

/// Points and vectors need nothing here, since nalgebra converts them.
#[cfg(any(feature = "glam032", feature = "glam033"))]
macro_rules! from_glam {
    ($glam:ident) => {
        impl From<$glam::Quat> for Orientation {
            fn from(quaternion: $glam::Quat) -> Self {
                Self(quaternion.to_array())
            }
        }

        impl From<$glam::Mat4> for Matrix {
            fn from(matrix: $glam::Mat4) -> Self {
                Self(matrix.to_cols_array())
            }
        }

        impl From<$glam::Affine3A> for Matrix {
            fn from(affine: $glam::Affine3A) -> Self {
                $glam::Mat4::from(affine).into()
            }
        }

        impl From<$glam::DMat4> for Matrix<f64> {
            fn from(matrix: $glam::DMat4) -> Self {
                Self(matrix.to_cols_array())
            }
        }

        impl From<$glam::DAffine3> for Matrix<f64> {
            fn from(affine: $glam::DAffine3) -> Self {
                $glam::DMat4::from(affine).into()
            }
        }
    };
}
#[cfg(feature = "glam032")]
from_glam!(glam032);
#[cfg(feature = "glam033")]
from_glam!(glam033);
