//! How an object moves during a sweep.

use nalgebra::Vector3;

use crate::error::Error;
use crate::limits::{self, MAX_SWEEP_ANGLE};
use crate::math::{Affine, Mat3, Vec3};
use crate::rotation;

/// A steady translation and rotation, in world space, as `t` goes from 0 to 1.
///
/// The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub(crate) translation: Vec3,
    /// The axis times the angle.
    pub(crate) turn: Vec3,
    pub(crate) blocking_only: bool,
    /// Asks a sweep in a line for as fine a normal as `blocking_only` does, without its other work.
    pub(crate) fine_normal: bool,
}

impl Motion {
    /// A move by `translation`, which may be zero.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn linear(translation: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        Self::checked(translation.into())
    }

    fn checked(translation: Vector3<f32>) -> Result<Self, Error> {
        let translation = limits::coordinates("the motion", translation.into())?.into();
        Ok(Self { translation, ..Self::default() })
    }

    /// Also turns the object by `angle` about the world `axis` through its position. The angle
    /// may be more than a full turn.
    ///
    /// # Errors
    /// If a number is not finite, the angle is past [`limits::MAX_SWEEP_ANGLE`], or the axis is
    /// zero though the angle is not.
    pub fn with_rotation(self, axis: impl Into<Vector3<f32>>, angle: f32) -> Result<Self, Error> {
        let angle = limits::within("the angle", angle, -MAX_SWEEP_ANGLE, MAX_SWEEP_ANGLE)?;
        let axis = match rotation::direction("the axis", axis.into()) {
            Err(Error::ZeroLength { .. }) if angle == 0.0 => Vec3::ZERO,
            checked => checked?,
        };
        Ok(Self { turn: axis * f64::from(angle), ..self })
    }

    /// Ignores the contacts that the motion leaves or slides along, and reports only those that
    /// block it. A character, which always touches something, wants this.
    ///
    /// The parts of a mesh, a height field, a compound or voxels are one surface, whose internal
    /// edges block nothing. An object that starts sunk in it slides on, and sinks no deeper than
    /// the shortest move that would have freed it.
    #[must_use]
    pub fn blocking_only(self) -> Self {
        Self { blocking_only: true, ..self }
    }

    /// The whole translation.
    pub fn translation(&self) -> Vector3<f32> {
        self.translation.to_vector()
    }

    /// The whole rotation, as its unit axis times its angle.
    pub fn rotation(&self) -> Vector3<f32> {
        self.turn.to_vector()
    }

    /// The move by the time `t` of an object whose position is `pivot`.
    pub(crate) fn map(&self, pivot: Vec3, t: f64) -> Affine {
        if self.turn == Vec3::ZERO || t == 0.0 {
            return Affine { linear: Mat3::IDENTITY, translation: self.translation * t };
        }
        let linear = Mat3::from_turn(self.turn * t);
        Affine { linear, translation: pivot + self.translation * t - linear * pivot }
    }
}
