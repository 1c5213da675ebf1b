//! One copy of the library's sort, for lists that are short or seldom sorted.
//!
//! Each copy that is made for a type and an order takes a quarter of a second to compile.

use core::cmp::Ordering;

use smallvec::SmallVec;

/// Lists of this length are sorted without an allocation.
const SHORT: usize = 128;

type Places = SmallVec<[u32; SHORT]>;

/// The places of `len` items in their order. Equal ones keep theirs.
#[inline(never)]
fn ranked(len: usize, compare: &dyn Fn(usize, usize) -> Ordering, places: &mut Places) {
    places.extend(0..len as u32);
    places.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
}

/// A stable sort.
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() < 2 {
        return;
    }
    let mut places = Places::new();
    ranked(items.len(), &|a, b| compare(&items[a], &items[b]), &mut places);
    // Follows each cycle of the permutation, marking a place as done by pointing it at itself.
    let places = &mut places[..];
    for start in 0..places.len() {
        let mut at = start;
        loop {
            let from = core::mem::replace(&mut places[at], at as u32) as usize;
            if from == start {
                break;
            }
            items.swap(at, from);
            at = from;
        }
    }
}

/// See [`sort_by`].
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use crate::random::Random;

    #[test]
    fn it_agrees_with_the_stable_sort_of_the_library() {
        let random = &mut Random(1);
        for len in (0..40).chain([500]) {
            let mut items: Vec<_> = (0..len).map(|place| (random.below(12), place)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
