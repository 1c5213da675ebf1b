//! Checked ways to make an orientation. Angles are radians.
//!
//! These give the same bits on every platform, which nalgebra's own constructors do not promise.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use crate::error::Error;
use crate::limits;
use crate::math::{Each, Vec3, sqrt};

/// The orientation of a quaternion given as x, y, z, w. It is normalised for you.
///
/// # Errors
/// If the quaternion is zero or not finite.
pub fn from_xyzw(xyzw: [f32; 4]) -> Result<UnitQuaternion<f32>, Error> {
    normalised(xyzw).map(wrap)
}

/// The right-handed turn by `angle` about `axis`, which need not be unit.
///
/// # Errors
/// If the axis is zero, or a number is not finite.
pub fn from_axis_angle(
    axis: impl Into<Vector3<f32>>,
    angle: f32,
) -> Result<UnitQuaternion<f32>, Error> {
    let axis = direction("the axis", axis.into())?;
    let (sine, cosine) = half_angle("the angle", angle)?;
    let [x, y, z] = (axis * sine).to_f32();
    Ok(wrap([x, y, z, cosine as f32]))
}

/// `Ry(yaw) · Rx(pitch) · Rz(roll)`: roll about z first, then pitch about x, then yaw about y.
///
/// # Errors
/// If an angle is not finite.
pub fn from_yaw_pitch_roll(yaw: f32, pitch: f32, roll: f32) -> Result<UnitQuaternion<f32>, Error> {
    let (sin_y, cos_y) = half_angle("yaw", yaw)?;
    let (sin_x, cos_x) = half_angle("pitch", pitch)?;
    let (sin_z, cos_z) = half_angle("roll", roll)?;
    let xyzw = [
        cos_y * sin_x * cos_z + sin_y * cos_x * sin_z,
        sin_y * cos_x * cos_z - cos_y * sin_x * sin_z,
        cos_y * cos_x * sin_z - sin_y * sin_x * cos_z,
        cos_y * cos_x * cos_z + sin_y * sin_x * sin_z,
    ];
    Ok(wrap(xyzw.each(|value| value as f32)))
}

/// The orientation for three numbers from 0 to 1. Draw them uniformly from your own generator,
/// and every orientation is equally likely.
///
/// # Errors
/// If a number is outside that range.
pub fn from_uniform_samples(samples: [f32; 3]) -> Result<UnitQuaternion<f32>, Error> {
    for sample in samples {
        limits::within("a sample", sample, 0.0, 1.0)?;
    }
    // Shoemake's construction: two circles whose squared radii add up to one.
    let [share, first, second] = samples.each(f64::from);
    let circle = |turns: f64, squared_radius: f64| {
        let (sine, cosine) = libm::sincos(core::f64::consts::TAU * turns);
        [sine, cosine].each(|value| (value * sqrt(squared_radius)) as f32)
    };
    let ([x, y], [z, w]) = (circle(first, 1.0 - share), circle(second, share));
    Ok(wrap([x, y, z, w]))
}

fn half_angle(name: &'static str, angle: f32) -> Result<(f64, f64), Error> {
    Ok(libm::sincos(f64::from(limits::finite(name, angle)?) / 2.0))
}

/// Checks a direction of any length but zero, and makes it unit.
pub(crate) fn direction(name: &'static str, vector: Vector3<f32>) -> Result<Vec3, Error> {
    Vec3::from(limits::coordinates(name, vector.into())?).unit().ok_or(Error::ZeroLength { name })
}

#[inline]
pub(crate) fn normalised(xyzw: [f32; 4]) -> Result<[f32; 4], Error> {
    let [x, y, z, w] = xyzw.each(f64::from);
    let squared = x * x + y * y + z * z + w * w;
    // A quaternion that is unit to rounding keeps its bits, so reading and setting it is a no-op.
    if (squared - 1.0).abs() <= 4.0 * f64::from(f32::EPSILON) {
        return Ok(xyzw);
    }
    for value in xyzw {
        limits::finite("the quaternion", value)?;
    }
    if squared == 0.0 {
        return Err(Error::ZeroLength { name: "the quaternion" });
    }
    Ok([x, y, z, w].each(|value| (value / sqrt(squared)) as f32))
}

pub(crate) fn wrap([x, y, z, w]: [f32; 4]) -> UnitQuaternion<f32> {
    UnitQuaternion::new_unchecked(Quaternion::new(w, x, y, z))
}
