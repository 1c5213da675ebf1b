//! The containers agree with plain ones under random calls, and copy only what differs.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::cell::Cell;

use super::{Change, SortedList, Tracked};
use crate::random::Random;

#[test]
fn tracked_vectors_copied_in_any_order_equal_plain_ones() {
    type Item = [u64; 4];
    let mut random = Random(1);
    let mut all: Vec<(Tracked<Item>, Vec<Item>)> = (0..4).map(|_| Default::default()).collect();
    for _ in 0..20_000 {
        let (index, other, value) = (random.below(4), random.below(4), [random.bits(); 4]);
        let Ok([(tracked, plain), source]) = all.get_disjoint_mut([index, other]) else { continue };
        let at = random.below(plain.len() + 1);
        match random.below(40) {
            0..8 => {
                tracked.clone_from(&source.0);
                plain.clone_from(&source.1);
            }
            8 => (*tracked, *plain) = source.clone(),
            9 if random.below(4) == 0 => {
                tracked.truncate(at);
                plain.truncate(at);
            }
            10 if at < plain.len() => (tracked.all_mut()[at], plain[at]) = (value, value),
            11..14 => assert_eq!(tracked.pop(), plain.pop()),
            14..20 => {
                tracked.reach(plain.len() + at % 9, || value);
                plain.resize(plain.len() + at % 9 + 1, value);
            }
            _ if at < plain.len() => (tracked[at], plain[at]) = (value, value),
            _ => {}
        }
        assert!(**tracked == **plain);
    }
}

#[test]
fn a_tracked_vector_copies_only_the_blocks_that_differ() {
    struct Counted<'a>(&'a Cell<usize>);
    impl Clone for Counted<'_> {
        fn clone(&self) -> Self {
            self.0.set(self.0.get() + 1);
            Self(self.0)
        }
    }
    let copies = Cell::new(0);
    let mut live = Tracked::default();
    live.reach(99_999, || Counted(&copies));
    let mut saved = live.clone();
    assert_eq!(copies.take(), 100_000);
    (live[7], live[60_000], saved[99_000]) = (Counted(&copies), Counted(&copies), Counted(&copies));
    saved.clone_from(&live);
    assert!((3..=3 * 32).contains(&copies.take()));
    live.clone_from(&saved);
    assert_eq!(copies.take(), 0);
}

#[test]
fn a_sorted_list_equals_a_set_and_notes_every_changed_range() {
    let (mut random, mut list, mut set) =
        (Random(2), SortedList::<u64, u32>::default(), BTreeSet::new());
    for round in 0..1500 {
        let (start, span) = (random.below(4000), [3, 40, 900, 4000][random.below(4)]);
        let keys: BTreeSet<u64> = (0..random.below(2 * span))
            .map(|_| ((start + random.below(span)) % 4000) as u64)
            .collect();
        let adding = [0, 0, 1, 4, 8][random.below(5)];
        let changes: Vec<_> = keys
            .iter()
            .map(
                |&key| {
                    if random.below(8) < adding { Change::Put(key) } else { Change::Remove(key) }
                },
            )
            .collect();
        let (expected, mut dropped): (Vec<u64>, _) =
            (keys.intersection(&set).copied().collect(), Vec::new());
        for change in &changes {
            match *change {
                Change::Put(key) => set.insert(key),
                Change::Remove(key) => set.remove(&key),
            };
        }
        list.apply(changes, |_| round, |key| dropped.push(key));
        list.validate();
        assert!(list.iter().eq(&set) && dropped == expected);
        assert!(list.is_empty() || keys.iter().all(|&key| list.note(list.locate(key, 0)) == round));
        let (key, mut hint) = (random.below(4000) as u64, random.below(40));
        assert_eq!(list.find(key, &mut hint).map(|index| list.at(index)), set.get(&key));
        assert!(
            list.items_from(key, &mut hint).map(|(index, _)| list.at(index)).eq(set.range(key..))
        );
    }
}
