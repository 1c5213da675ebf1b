//! Sorts the lanes of a node by table, since a branch on their order is a coin toss.

use wide::f32x4;

use crate::math::Each;

/// As an index, it needs no bounds check.
#[derive(Clone, Copy)]
enum Lane {
    First,
    Second,
    Third,
    Fourth,
}

const LANES: [Lane; 4] = [Lane::First, Lane::Second, Lane::Third, Lane::Fourth];

/// One to four lanes.
#[derive(Clone, Copy)]
pub(super) struct Order {
    /// The nearest lane in two bits, and above them how many others there are.
    head: u8,
    /// From the furthest on.
    others: [Lane; 3],
}

/// By six bits that compare the keys, and then by the four of the mask.
static ORDERS: [Order; 1 << 10] = {
    let (mut orders, mut index) = ([Order { head: 0, others: [Lane::First; 3] }; 1 << 10], 0);
    while index < orders.len() {
        if index & 0b1111 != 0 {
            orders[index] = Order::sorted(index >> 4, index & 0b1111);
        }
        index += 1;
    }
    orders
};

impl Order {
    /// That of the lanes in `mask`, which is not zero.
    #[inline]
    pub(super) fn of(keys: f32x4, mask: u32) -> &'static Self {
        let [a, b, c, d] = keys.to_array();
        let below = |others: [f32; 4]| keys.simd_lt(f32x4::from_array(others)).to_bitmask();
        let comparisons = below([b, c, d, a]) | below([c, d, a, b]) << 4;
        &ORDERS[(comparisons << 4 | mask) as usize % ORDERS.len()]
    }

    /// An insertion sort, which gives each lane once even if ties make the comparisons circular.
    const fn sorted(comparisons: usize, mask: usize) -> Self {
        let (mut lanes, mut count, mut lane) = ([0; 4], 0, 0);
        while lane < 4 {
            if mask >> lane & 1 != 0 {
                let mut place = count;
                while place > 0 && is_nearer(comparisons, lanes[place - 1], lane) {
                    lanes[place] = lanes[place - 1];
                    place -= 1;
                }
                lanes[place] = lane;
                count += 1;
            }
            lane += 1;
        }
        let others = count - 1;
        Self {
            head: (lanes[others] | others << 2) as u8,
            others: [LANES[lanes[0]], LANES[lanes[1]], LANES[lanes[2]]],
        }
    }

    #[inline]
    pub(super) fn nearest(&self) -> usize {
        usize::from(self.head) & 3
    }

    /// The other lanes from the furthest on, and how many of the three are meant.
    #[inline]
    pub(super) fn others(&self) -> ([usize; 3], usize) {
        ([0, 1, 2].each(|place| self.others[place] as usize), usize::from(self.head) >> 2)
    }
}

/// Of the lanes in `mask`, which is not zero, one with the least key.
#[inline]
pub(crate) fn nearest_lane(keys: f32x4, mask: u32) -> usize {
    Order::of(keys, mask).nearest()
}

/// Whether lane `low` has a lesser key than lane `high`, which comes after it.
const fn is_nearer(comparisons: usize, low: usize, high: usize) -> bool {
    match high - low {
        1 => comparisons >> low & 1 != 0,
        2 => comparisons >> (4 + low) & 1 != 0,
        _ => comparisons >> high & 1 == 0,
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn every_lane_comes_once_and_in_order() {
        for (digits, mask) in (0..256u32).flat_map(|digits| (1..16).map(move |mask| (digits, mask)))
        {
            let keys = [0, 2, 4, 6].map(|shift| (digits >> shift & 3) as f32);
            let order = Order::of(f32x4::from_array(keys), mask);
            let (others, count) = order.others();
            let mut lanes: Vec<_> =
                others[..count].iter().copied().chain([order.nearest()]).collect();
            assert!(lanes.is_sorted_by(|&a, &b| keys[a] >= keys[b]), "{keys:?} {lanes:?}");
            lanes.sort_unstable();
            assert!(lanes.into_iter().eq(crate::math::bits(mask)));
        }
    }
}
