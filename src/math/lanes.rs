//! `f32` vectors in SIMD registers: one vector in the first three lanes, or four side by side.

use wide::{f32x4, f64x2, f64x4, u32x4, u64x2};

use super::{Each, Vec3};

#[inline(always)]
pub(crate) const fn wide([x, y, z]: [f32; 3]) -> f32x4 {
    f32x4::from_array([x, y, z, 0.0])
}

#[inline(always)]
pub(crate) fn narrow(vector: f32x4) -> [f32; 3] {
    let [x, y, z, _] = vector.to_array();
    [x, y, z]
}

#[inline(always)]
pub(crate) fn widened(vector: f32x4) -> Vec3 {
    narrow(vector).into()
}

#[inline(always)]
pub(crate) fn doubled(vector: f32x4) -> f64x4 {
    f64x4::from_array(vector.to_array().each(f64::from))
}

/// Each of the first three lanes, in all lanes.
#[inline(always)]
pub(crate) fn spread(vector: f32x4) -> [f32x4; 3] {
    narrow(vector).each(f32x4::splat)
}

/// Each of the first three lanes takes the value of the next.
#[inline(always)]
pub(crate) fn turned(lanes: f32x4) -> f32x4 {
    let [x, y, z, w] = lanes.to_array();
    f32x4::from_array([y, z, x, w])
}

/// The sum of the first three lanes, in an order that no platform changes.
#[inline(always)]
pub(crate) fn sum(lanes: f32x4) -> f32 {
    let [x, y, z, _] = lanes.to_array();
    x + y + z
}

/// The greatest of all four lanes.
#[inline(always)]
pub(crate) fn greatest(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    super::max(super::max(a, b), super::max(c, d))
}

/// The least `f32`s that are not below `values`, or the nearest where they are subnormal.
#[inline(always)]
pub(crate) fn rounded_up(values: [[f64; 2]; 3]) -> [[f32; 2]; 3] {
    // The bits that an `f32` lacks. Clearing them rounds toward zero.
    let (spare, lanes) = (u64x2::splat((1 << 29) - 1), values.each(f64x2::from_array));
    lanes.each(|pair| {
        let bits = (pair.to_bits() + (pair.simd_gt(f64x2::ZERO).to_bits() & spare)) & !spare;
        f64x2::from_bits(bits).to_array().each(|value| value as f32)
    })
}

/// The least `f32`s that are not below `lanes` plus `term`.
#[inline(always)]
pub(crate) fn sum_rounded_up(lanes: f32x4, term: f32x4) -> f32x4 {
    let sum = lanes + term;
    // Taking the larger operand off again is exact.
    let is_low = ((sum - lanes).simd_lt(term) | (sum - term).simd_lt(lanes)).to_bits();
    let step = sum.simd_lt(f32x4::ZERO).to_bits() | u32x4::splat(1);
    f32x4::from_bits(sum.to_bits() + (step & is_low))
}

#[inline(always)]
pub(crate) fn cross(first: f32x4, second: f32x4) -> f32x4 {
    turned(first * turned(second) - turned(first) * second)
}

/// Four vectors, by axis.
#[inline(always)]
pub(crate) fn by_axis(vectors: [f32x4; 4]) -> [f32x4; 3] {
    let [x, y, z, _] = f32x4::transpose(vectors);
    [x, y, z]
}

/// Four dot products, or a matrix's columns times a [`spread`] vector.
#[inline(always)]
pub(crate) fn dots(first: &[f32x4; 3], second: &[f32x4; 3]) -> f32x4 {
    first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
}

#[inline(always)]
pub(crate) fn root(value: f32) -> f32 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrtf(value);
}

/// [`min`](super::min) and [`max`](super::max) in each lane, with the same bits on every platform.
///
/// `wide`'s own may give either operand of two zeros or of a NaN, and which one depends on the
/// instruction set. These give the second, as x86 does in one instruction.
pub(crate) trait MinMax {
    fn lane_min(self, other: Self) -> Self;
    fn lane_max(self, other: Self) -> Self;
}

macro_rules! min_max {
    ($($lanes:ty),*) => {$(
        #[allow(clippy::disallowed_methods)]
        impl MinMax for $lanes {
            #[inline(always)]
            fn lane_min(self, other: Self) -> Self {
                if cfg!(target_feature = "sse2") {
                    self.fast_min(other)
                } else {
                    self.simd_lt(other).select(self, other)
                }
            }

            #[inline(always)]
            fn lane_max(self, other: Self) -> Self {
                if cfg!(target_feature = "sse2") {
                    self.fast_max(other)
                } else {
                    self.simd_gt(other).select(self, other)
                }
            }
        }
    )*};
}
min_max!(f32x4, f64x2);
