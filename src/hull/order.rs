//! The order in which points are stored and added: random enough to avoid every slow case, yet
//! local enough to stay in cache (Amenta, Choi and Rote's biased randomised insertion order).

use alloc::vec::Vec;

use nalgebra::Point3;

use crate::math::{Each, Vec3, max};

/// This many points fit in cache in any order.
const CACHED: usize = 16_384;

/// The indices of `points` along a Z-order curve, or `None` if that would gain nothing.
pub(super) fn by_place(points: &[Point3<f32>]) -> Option<Vec<u32>> {
    if points.len() <= CACHED {
        return None;
    }
    let places = || points.iter().map(|&point| Vec3::from(point));
    let low = places().reduce(Vec3::min)?;
    let size = max((places().reduce(Vec3::max)? - low).largest(), 1e-300);
    let key = |(place, index): (Vec3, u64)| {
        let [x, y, z] = ((place - low) * (1023.0 / size)).to_array().each(|cell| cell as u32);
        let code = spaced(x) | spaced(y) << 1 | spaced(z) << 2;
        u64::from(code) << 32 | index
    };
    let mut keys: Vec<u64> = places().zip(0..).map(key).collect();
    keys.sort_unstable();
    Some(keys.into_iter().map(|key| key as u32).collect())
}

/// Ten bits, with two zeros after each.
fn spaced(bits: u32) -> u32 {
    let steps = [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)];
    steps.into_iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// Deals `indices` at random into rounds that double in size, and sorts each large round. The
/// result is the same every time.
pub(super) fn shuffle_in_rounds(indices: &mut [u32]) {
    let mut state = 1u64;
    for last in 1..indices.len() {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        indices.swap(last, (((state >> 32) * (last as u64 + 1)) >> 32) as usize);
    }
    let mut end = indices.len();
    while end > CACHED {
        indices[end / 2..end].sort_unstable();
        end /= 2;
    }
}
