//! What round shapes share: directions about the y axis.

use wide::f32x4;

use crate::math::lanes::root;
use crate::math::{Mat3, Vec3, max, sqrt};

/// The unit vector from the y axis toward `vector`, and how far from the axis that is.
#[inline]
pub(super) fn radial(vector: Vec3) -> (Vec3, f64) {
    let squared = vector.x * vector.x + vector.z * vector.z;
    if squared < f64::MIN_POSITIVE {
        return (Vec3::X, 0.0);
    }
    let length = sqrt(squared);
    (Vec3::new(vector.x / length, 0.0, vector.z / length), length)
}

/// How far `vector` is from the y axis, in all lanes, and never zero.
#[inline]
pub(super) fn simd_radial(vector: f32x4) -> f32x4 {
    let [x, _, z, _] = (vector * vector).to_array();
    f32x4::splat(root(max(x + z, 1e-36)))
}

/// The cosine and sine of each sixteenth of a turn.
pub(super) const COMPASS: [(f64, f64); 16] = {
    const COSINES: [f64; 5] = [
        1.0,
        0.923_879_532_511_286_7,
        core::f64::consts::FRAC_1_SQRT_2,
        0.382_683_432_365_089_8,
        0.0,
    ];
    let (mut compass, mut step) = ([(0.0, 0.0); 16], 0);
    while step < 16 {
        let (cosine, sine) = (COSINES[step % 4], COSINES[4 - step % 4]);
        compass[step] =
            [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)][step / 4];
        step += 1;
    }
    compass
};

pub(crate) fn compass() -> impl Iterator<Item = (f64, f64)> {
    COMPASS.into_iter()
}

/// The half-extents of the box around a disc of unit radius about the y axis, under `linear`.
#[inline]
pub(super) fn disc_extents(linear: &Mat3) -> Vec3 {
    linear.x.zip(linear.z, |x, z| sqrt(x * x + z * z))
}

/// The same for a ball, with the matrix's [`similarity`](Mat3::similarity).
#[inline]
pub(super) fn ball_extents(linear: &Mat3, similarity: f64) -> Vec3 {
    if similarity > 0.0 { Vec3::splat(similarity) } else { linear.transpose().column_lengths() }
}

/// The scale across the y axis, if it keeps circles round.
#[inline]
pub(super) fn radial_scale(scale: Vec3) -> Option<f64> {
    (scale.x == scale.z).then_some(scale.x)
}
