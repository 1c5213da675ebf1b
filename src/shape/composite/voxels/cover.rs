//! Joins the solid cells of a range into a few large boxes.

use smallvec::SmallVec;

use super::occupancy::{CellRange, Occupancy};
use crate::math::Each;

/// The widest range along x that can be covered: a row is one word.
pub(crate) const WIDEST_COVER: u32 = u64::BITS;

impl Occupancy {
    /// Gives boxes of solid cells, which may overlap, that together hold all those of `range`. None
    /// could grow without leaving the range. `visit` gives false to stop, and then so does this.
    pub(crate) fn cover(
        &self,
        [low, high]: CellRange,
        visit: &mut dyn FnMut(CellRange) -> bool,
    ) -> bool {
        let [width, height, depth] = [0, 1, 2].each(|axis| (high[axis] - low[axis]) as usize);
        if width == 0 {
            return true;
        }
        // Of each row along x, the solid cells and those that no box holds yet.
        let mut rows = SmallVec::<[[u64; 2]; 256]>::new();
        for y in low[1]..high[1] {
            rows.extend((low[2]..high[2]).map(|z| [self.row(low[0]..high[0], y, z); 2]));
        }
        for (y, z) in (0..height).flat_map(|y| (0..depth).map(move |z| (y, z))) {
            while let [solid, open] = rows[y * depth + z]
                && open != 0
            {
                let seed = open.trailing_zeros();
                let xs = seed + 1 - (solid << (63 - seed)).leading_ones()
                    ..seed + (solid >> seed).trailing_ones();
                let run = u64::MAX >> (64 - xs.len()) << xs.start;
                let holds = |y: usize, z: usize| rows[y * depth + z][0] & run == run;
                let zs = grown(z, depth, |z| holds(y, z));
                let ys = grown(y, height, |y| zs.clone().all(|z| holds(y, z)));
                for y in ys.clone() {
                    rows[y * depth..][zs.clone()].iter_mut().for_each(|row| row[1] &= !run);
                }
                let cell =
                    |x: u32, y: usize, z: usize| [low[0] + x, low[1] + y as u32, low[2] + z as u32];
                if !visit([cell(xs.start, ys.start, zs.start), cell(xs.end, ys.end, zs.end)]) {
                    return false;
                }
            }
        }
        true
    }

    /// A bit for each of from 1 to 64 cells along x.
    #[inline]
    fn row(&self, xs: core::ops::Range<u32>, y: u32, z: u32) -> u64 {
        let four =
            |block: u32| self.word(0, [block, y / 4, z / 4]) >> (y % 4 * 4 + z % 4 * 16) & 0xF;
        let later = (xs.start / 4 + 1..xs.end.div_ceil(4))
            .map(|block| four(block) << (4 * block - xs.start));
        later.fold(four(xs.start / 4) >> (xs.start % 4), |row, bits| row | bits)
            & u64::MAX >> (64 - xs.len())
    }
}

/// The longest run of indices below `count` that has `seed` in it, and of which the rest pass.
#[inline]
fn grown(seed: usize, count: usize, passes: impl Fn(usize) -> bool) -> core::ops::Range<usize> {
    let before = (0..seed).rev().take_while(|&index| passes(index)).count();
    seed - before..seed + 1 + (seed + 1..count).take_while(|&index| passes(index)).count()
}
