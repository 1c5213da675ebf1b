//! The `f64` arithmetic that every query is solved in.

mod affine;
mod each;
pub(crate) mod lanes;
mod moments;
mod placement;
pub(crate) mod points;
pub(crate) mod tolerance;
mod vector;

pub(crate) use affine::{Affine, Mat3};
pub(crate) use each::Each;
pub(crate) use moments::{Moments, RawMoments};
pub(crate) use placement::Placement;
pub(crate) use vector::Vec3;

/// Correctly rounded with and without `std`, so both builds give the same bits.
#[inline(always)]
pub(crate) fn sqrt(value: f64) -> f64 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrt(value);
}

/// One instruction, where `f64::min` spends three on NaN, which validated input cannot produce.
#[inline(always)]
pub(crate) fn min<T: PartialOrd>(first: T, second: T) -> T {
    if first < second { first } else { second }
}

/// See [`min`].
#[inline(always)]
pub(crate) fn max<T: PartialOrd>(first: T, second: T) -> T {
    if first > second { first } else { second }
}

/// Unlike `f64::clamp`, never panics.
#[inline(always)]
pub(crate) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    min(max(value, low), high)
}

/// The least `f32` that is not below `value`.
#[inline]
pub(crate) fn round_up(value: f64) -> f32 {
    let rounded = value as f32;
    // Which way it went is a coin toss, so this steps the bits rather than branch.
    let step = i32::from(f64::from(rounded) < value) * (rounded.to_bits().cast_signed() >> 31 | 1);
    f32::from_bits(rounded.to_bits().wrapping_add_signed(step))
}

/// The greatest `f32` that is not above `value`.
#[inline]
pub(crate) fn round_down(value: f64) -> f32 {
    -round_up(-value)
}

/// An `f32` an ulp or two above `value`: looser than [`round_up`], but free of branches.
#[inline(always)]
pub(crate) fn above(value: f64) -> f32 {
    (value + (value.abs() * f64::from(f32::EPSILON) + f64::from(f32::MIN_POSITIVE))) as f32
}

/// See [`above`].
#[inline(always)]
pub(crate) fn below(value: f64) -> f32 {
    -above(-value)
}

/// The positions of the set bits of `mask`, lowest first.
#[inline(always)]
pub(crate) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
