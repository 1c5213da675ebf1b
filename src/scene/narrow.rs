//! The narrow phase of a scene: answers each cached pair at most once between moves.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::edit::Entry;
use super::pairs::CachedPair;
use super::stage::Stage;
use crate::accuracy::Accuracy;
use crate::math::tolerance::SKEW;
use crate::math::{Each, Vec3, below, max};
use crate::query::{Pair, Penetration};
use crate::solver::{Output, SeparatingAxis};

/// A pair's answer when it is not known whether the two touch.
pub(super) const UNKNOWN: u32 = u32::MAX;
/// A pair's answer when they touch, and no more is known. Any less is an index in [`Answers`].
const TOUCHING: u32 = u32::MAX - 1;

/// How much must be known of a pair. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Touch,
    Witness,
    Depth,
}

/// For the pair in slot order. Each need has its own common point, so that what one table gets
/// never depends on what another has asked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Answer {
    witness: Option<Point3<f32>>,
    deepest: Option<(Point3<f32>, Penetration)>,
}

impl Answer {
    #[inline]
    pub(super) fn witness(&self, need: Need) -> Option<Point3<f32>> {
        if need == Need::Depth { self.deepest.map(|(witness, _)| witness) } else { self.witness }
    }

    #[inline]
    pub(super) fn penetration(&self) -> Option<&Penetration> {
        self.deepest.as_ref().map(|(_, penetration)| penetration)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Answers {
    held: Vec<Answer>,
    free: Vec<u32>,
}

impl Answers {
    #[inline(always)]
    pub(super) fn forget(&mut self, answer: &mut u32) {
        if *answer < TOUCHING {
            self.free.push(*answer);
        }
        *answer = UNKNOWN;
    }

    fn keep(&mut self, answer: Answer) -> u32 {
        if let Some(index) = self.free.pop() {
            self.held[index as usize] = answer;
            return index;
        }
        self.held.push(answer);
        self.free.reserve_exact(self.held.capacity());
        self.held.len() as u32 - 1
    }

    /// Whether `pair` is known to be apart, or has all that is needed.
    #[inline(always)]
    fn cover(&self, pair: &CachedPair, need: Need) -> bool {
        let held = || self.held.get(pair.answer as usize);
        pair.clearance > 0.0
            || match need {
                Need::Touch => pair.answer != UNKNOWN,
                _ => held().is_some_and(|answer| answer.witness(need).is_some()),
            }
    }

    #[inline(always)]
    fn record(&mut self, pair: &mut CachedPair, answer: Option<Answer>) {
        match (answer, self.held.get_mut(pair.answer as usize)) {
            (Some(new), Some(old)) => {
                *old = Answer {
                    witness: new.witness.or(old.witness),
                    deepest: new.deepest.or(old.deepest),
                };
            }
            (Some(new), None) => pair.answer = self.keep(new),
            (None, _) => {}
        }
    }
}

/// Tests a pair, and notes in it whether the two are apart. Returns what is too large to note.
#[inline]
fn test(
    pair: &mut CachedPair,
    entries: &[Entry],
    accuracy: Accuracy,
    need: Need,
) -> Option<Answer> {
    let [first, second] = pair.slots.each(|slot| &entries[slot as usize].object.instance);
    if let Some(gap) = Pair::bounding_spheres_apart(first, second, accuracy) {
        pair.clearance = max(below(gap), f32::MIN_POSITIVE);
        return None;
    }
    let query = Pair::new(first, second, accuracy);
    let hint = (pair.axis != [0.0; 3]).then(|| Vec3::from(pair.axis));
    // The old axis only ever settles whether they touch, so that points and normals are those of
    // the objects' own queries, whatever the scene's past.
    let warm = if hint.is_some() || need == Need::Touch {
        Some(query.touch(hint, Output::Bounds))
    } else {
        None
    };
    let found = match warm {
        Some(found) if found.is_err() || need == Need::Touch => found,
        _ if need == Need::Depth => query.deepest(),
        _ => query.touch(None, Output::Points),
    };
    match found {
        Err(SeparatingAxis { axis, lower }) => {
            // The tolerance, and the error of a closed form or a user's shape, change as they move.
            let doubt = 2.0 * query.tolerance
                + 2.0
                    * SKEW
                    * (f64::from(first.bounding_radius)
                        + f64::from(second.bounding_radius)
                        + lower);
            pair.clearance = max(below(lower - doubt), f32::MIN_POSITIVE);
            pair.axis = axis.unit().map_or([0.0; 3], Vec3::to_f32);
            None
        }
        Ok(found) => {
            pair.axis = [0.0; 3];
            pair.answer = pair.answer.min(TOUCHING);
            let witness = || query.common_point(&found);
            match need {
                Need::Touch => None,
                Need::Witness => Some(Answer { witness: Some(witness()), deepest: None }),
                Need::Depth => Some(Answer {
                    witness: None,
                    deepest: Some((witness(), query.penetration(&found))),
                }),
            }
        }
    }
}

/// How many pairs [`fetch`] is given at a time.
const BATCH: usize = 16;

/// Brings the objects of some pairs into the cache. Loads that do not wait for each other
/// overlap, while one at a time each would stall on memory.
#[inline(always)]
fn fetch(pairs: impl Iterator<Item = [u32; 2]>, entries: &[Entry]) {
    let sample = |slots: [u32; 2]| slots.each(|slot| entries[slot as usize].sample());
    core::hint::black_box(pairs.map(sample).fold(0, |sum, [first, second]| sum ^ first ^ second));
}

impl Stage {
    /// Due before each close pair in turn, with its `place` among them. `also` may fetch more.
    #[inline(always)]
    pub(super) fn fetch_ahead(&self, place: usize, also: impl FnOnce(&[[u32; 2]])) {
        if place.is_multiple_of(BATCH) {
            let (mut batch, mut count) = ([[0; 2]; BATCH], 0);
            for (slots, &index) in batch.iter_mut().zip(&self.pairs.close[place..]) {
                (*slots, count) = (self.pairs.list[index as usize].slots, count + 1);
            }
            fetch(batch[..count].iter().copied(), &self.entries);
            also(&batch[..count]);
        }
    }

    /// Whether the pair at `index` touches. If so, [`Self::answer`] then has what is needed.
    #[inline]
    pub(super) fn resolve(&mut self, index: usize, need: Need) -> bool {
        let (pair, answers) = (&mut self.pairs.list[index], &mut self.pairs.answers);
        if !answers.cover(pair, need) {
            self.statistics.narrow_tests += 1;
            let answer = test(pair, &self.entries, self.accuracy, need);
            answers.record(pair, answer);
        }
        pair.clearance <= 0.0
    }

    #[inline]
    pub(super) fn answer(&self, index: usize) -> Option<&Answer> {
        self.pairs.answers.held.get(self.pairs.list[index].answer as usize)
    }

    /// Resolves pairs on all threads, ahead of a pass that reads them. Each share of the work gets
    /// a closure from `judge`, which says what is needed of a pair.
    #[cfg(feature = "parallel")]
    pub(super) fn resolve_all<J: FnMut([&Entry; 2]) -> Option<Need>>(
        &mut self,
        judge: impl Fn() -> J + Sync,
    ) {
        use rayon::prelude::*;

        const CHUNK: usize = 2048;
        let (entries, accuracy) = (&self.entries, self.accuracy);
        let super::pairs::PairCache { list, close, answers, .. } = &mut self.pairs;
        let run = |(chunk, pairs): (usize, &mut [CachedPair])| {
            let start = chunk * CHUNK;
            let [from, to] = [start, start + CHUNK]
                .each(|end| close.partition_point(|&index| (index as usize) < end));
            let (mut found, mut tests, mut need_of) = (Vec::new(), 0, judge());
            for batch in close[from..to].chunks(BATCH) {
                let indices = batch.iter().map(|&index| index as usize);
                fetch(indices.clone().map(|index| pairs[index - start].slots), entries);
                for index in indices {
                    let pair = &mut pairs[index - start];
                    let need = need_of(pair.slots.each(|slot| &entries[slot as usize]));
                    if let Some(need) = need.filter(|&need| !answers.cover(pair, need)) {
                        tests += 1;
                        if let Some(answer) = test(pair, entries, accuracy, need) {
                            found.push((index, answer));
                        }
                    }
                }
            }
            (found, tests)
        };
        for (found, tests) in
            list.par_chunks_mut(CHUNK).with_max_len(1).enumerate().map(run).collect::<Vec<_>>()
        {
            self.statistics.narrow_tests += tests;
            for (index, answer) in found {
                answers.record(&mut list[index], Some(answer));
            }
        }
        self.pairs.list_close();
    }
}
