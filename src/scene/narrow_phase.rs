//! The narrow phase of one cached pair, and what the pair keeps of it between moves.

use nalgebra::Point3;

use super::contacts::{Handle, KeptManifolds};
use super::store::ObjectStore;
use crate::math::tolerance::SKEW;
use crate::math::{Each, Vec3, below, max};
use crate::query::{Pair, Penetration};
use crate::solver::{Output, SeparatingAxis, Separation};
use crate::storage::{Keyed, Pool, clone_by_field, prefetch};

/// A pair's answer when it is not known whether the two touch.
const UNKNOWN: u32 = u32::MAX;
/// A pair's answer when they touch, and no more is known. Any less is an index in [`PairData`].
const TOUCHING: u32 = u32::MAX - 1;
/// The separation of two objects that are apart, by an unknown distance.
pub(super) const BARELY_APART: f32 = f32::MIN_POSITIVE;

/// Two objects whose fat AABBs overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct CachedPair {
    /// The lesser first.
    pub(super) slots: [u32; 2],
    /// If positive, the two are apart, and stay so until they have travelled this far in all.
    pub(super) separation: f32,
    /// The last separating axis, or zero.
    axis: [f32; 3],
    /// If they touch, what is known of how.
    answer: u32,
    pub(super) kept: Handle,
}

impl Keyed for CachedPair {
    type Key = u64;

    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.slots[0]) << 32 | u64::from(self.slots[1])
    }
}

/// How much must be known of a pair. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Touch,
    Witness,
    Depth,
}

/// For the pair in slot order. Each need has its own common point, so that what one table gets
/// never depends on what another has asked.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeptAnswer {
    witness: Option<Point3<f32>>,
    deepest: Option<(Point3<f32>, Penetration)>,
}

impl KeptAnswer {
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch(&self.witness);
        prefetch(&self.deepest);
    }

    #[inline]
    pub(super) fn witness(&self, need: Need) -> Option<Point3<f32>> {
        if need == Need::Depth { self.deepest.map(|(witness, _)| witness) } else { self.witness }
    }

    #[inline]
    pub(super) fn penetration(&self) -> Option<&Penetration> {
        self.deepest.as_ref().map(|(_, penetration)| penetration)
    }
}

/// What some pairs keep that is too large for every pair to hold. A pair has an index into each pool.
#[derive(Debug, Default)]
pub(super) struct PairData {
    answers: Pool<KeptAnswer>,
    pub(super) manifolds: KeptManifolds,
}
clone_by_field!(PairData { answers, manifolds });

impl PairData {
    /// Drops what no longer holds once a pair's objects have moved by `travel` in all, which is not
    /// zero. It is infinite if one changed in another way, or the pair is gone.
    #[inline]
    pub(super) fn expire(&mut self, pair: &mut CachedPair, travel: f32) {
        // Kept manifolds tell for themselves whether a move has outdated them.
        if travel == f32::INFINITY {
            self.manifolds.release(&mut pair.kept);
        }
        pair.kept.mark_moved();
        if pair.answer < TOUCHING {
            self.answers.release(pair.answer);
        }
        pair.answer = UNKNOWN;
    }

    pub(super) fn has_points(&self) -> bool {
        self.answers.len() > 0
    }

    /// Drops the points that a pair keeps, since the origin has moved, but not whether it touches.
    pub(super) fn forget_points(&mut self, pair: &mut CachedPair) {
        let answer = pair.answer.max(TOUCHING);
        self.expire(pair, f32::MIN_POSITIVE);
        pair.answer = answer;
    }

    /// Whether the pools are far larger than this many pairs can need.
    pub(super) fn is_oversized(&self, pairs: usize) -> bool {
        self.answers.places() > 4 * pairs + 64 || self.manifolds.is_oversized(pairs)
    }

    /// Takes over what `pair` keeps in `old`.
    pub(super) fn adopt(&mut self, pair: &mut CachedPair, old: &Self) {
        self.manifolds.adopt(&mut pair.kept, &old.manifolds);
        if let Some(&answer) = old.answer(pair) {
            pair.answer = self.answers.acquire(|| answer);
        }
    }

    #[inline]
    pub(super) fn answer(&self, pair: &CachedPair) -> Option<&KeptAnswer> {
        self.answers.get(pair.answer)
    }

    /// Whether `pair` is known to be apart, or has all that is needed.
    #[inline]
    pub(super) fn covers(&self, pair: &CachedPair, need: Need) -> bool {
        pair.separation > 0.0
            || match need {
                Need::Touch => pair.answer != UNKNOWN,
                _ => self.answer(pair).is_some_and(|answer| answer.witness(need).is_some()),
            }
    }

    #[inline]
    pub(super) fn record(&mut self, pair: &mut CachedPair, mut new: KeptAnswer) {
        if let Some(old) = self.answer(pair) {
            new = KeptAnswer {
                witness: new.witness.or(old.witness),
                deepest: new.deepest.or(old.deepest),
            };
        } else {
            let capacity = self.answers.capacity();
            pair.answer = self.answers.acquire(|| new);
            self.answers.leave_room(capacity);
        }
        self.answers[pair.answer] = new;
    }

    #[cfg(test)]
    pub(super) fn validate<'a>(&self, pairs: impl Iterator<Item = &'a CachedPair>) {
        let pairs: alloc::vec::Vec<_> = pairs.collect();
        self.manifolds.validate(pairs.iter().map(|pair| pair.kept));
        let pairs = pairs.into_iter();
        let mut held = alloc::collections::BTreeSet::new();
        assert!(pairs.filter(|pair| pair.answer < TOUCHING).all(|pair| held.insert(pair.answer)));
        assert_eq!(held.len(), self.answers.len());
    }
}

impl CachedPair {
    pub(super) fn new(key: u64) -> Self {
        let slots = [(key >> 32) as u32, key as u32];
        Self { slots, separation: 0.0, axis: [0.0; 3], answer: UNKNOWN, kept: Handle::EMPTY }
    }

    /// Whether it is not known that the two touch.
    #[inline]
    pub(super) fn is_unknown(&self) -> bool {
        self.answer == UNKNOWN
    }

    /// Tests the pair, and notes in it whether the two are apart. Returns what is too large to note.
    #[inline]
    pub(super) fn test(&mut self, store: &ObjectStore, need: Need) -> Option<KeptAnswer> {
        let ([first, second], accuracy) =
            (self.slots.each(|slot| store.instance(slot)), store.accuracy());
        if need == Need::Touch && first.inner_balls_overlap(second) {
            (self.axis, self.answer) = ([0.0; 3], self.answer.min(TOUCHING));
            return None;
        }
        if let Some(gap) = Pair::bounding_spheres_apart(first, second, accuracy) {
            self.separation = max(below(gap), BARELY_APART);
            return None;
        }
        let query = Pair::new(first, second, accuracy);
        let hint = (self.axis != [0.0; 3]).then(|| Vec3::from(self.axis));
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
            Err(proof) => {
                self.note_apart(&query, proof);
                None
            }
            Ok(found) => {
                self.axis = [0.0; 3];
                self.answer = self.answer.min(TOUCHING);
                let witness = || query.common_point(&found);
                match need {
                    Need::Touch => None,
                    Need::Witness => Some(KeptAnswer { witness: Some(witness()), deepest: None }),
                    Need::Depth => Some(KeptAnswer {
                        witness: None,
                        deepest: Some((witness(), query.penetration(&found))),
                    }),
                }
            }
        }
    }

    #[inline]
    fn note_apart(&mut self, query: &Pair<'_>, SeparatingAxis { axis, lower }: SeparatingAxis) {
        let [first, second] = query.instances;
        // The tolerance, and the error of a closed form or a user's shape, change as they move.
        let radii = f64::from(first.bounding_radius) + f64::from(second.bounding_radius);
        let error = 2.0 * query.tolerance + 2.0 * SKEW * (radii + lower);
        // A local edit of a composite can bring a part nearer without any travel.
        let editable = first.geometry.0.is_composite() | second.geometry.0.is_composite();
        self.separation =
            if editable { BARELY_APART } else { max(below(lower - error), BARELY_APART) };
        self.axis = axis.unit().map_or([0.0; 3], Vec3::to_f32);
    }

    /// Whether a quick test shows the two to be further apart than the look-ahead. They then sit
    /// out the next frames.
    pub(super) fn is_far(&mut self, store: &ObjectStore) -> bool {
        let ([first, second], accuracy) =
            (self.slots.each(|slot| store.instance(slot)), store.accuracy());
        let look_ahead = store.settings().contacts.look_ahead();
        let query = Pair::new(first, second, accuracy);
        if self.answer == UNKNOWN && query.is_convex() {
            let hint = (self.axis != [0.0; 3]).then(|| Vec3::from(self.axis));
            // Twice the distance gives a bound that leaves room to move.
            let request = query.request(2.0 * f64::from(look_ahead) + query.tolerance);
            match query.separation(&request, hint, Output::Bounds) {
                Err(proof) => self.note_apart(&query, proof),
                Ok(found) => {
                    let Separation { normal, lower, .. } = found.separation;
                    if lower > query.tolerance {
                        self.note_apart(&query, SeparatingAxis { axis: normal, lower });
                    }
                }
            }
        }
        self.separation > look_ahead
    }
}
