//! One pass over the queued pairs that lists their manifolds.
//!
//! It only reads the scene, so any share of it can run on any thread, and a shape that panics
//! changes nothing. What it has computed is written back afterwards.

use core::ops::Range;

use smallvec::SmallVec;

use super::carry::{Carry, Pose};
use super::kept::{Basis, Record};
use super::list::Listed;
use super::seams::{self, Neighbours, SeamNote};
use super::state::{Outcome, Share, Update};
use crate::math::{Each, min};
use crate::query::Pair;
use crate::scene::entry::Entry;
use crate::scene::plan::{Agenda, Plan, classify, covers};
use crate::scene::scene_core::SceneCore;
use crate::shape::Instance;
use crate::tag::Layers;

/// The pairs in some layers. Given a plan, it is those of them that have a `contacts` response, with
/// the older class first.
#[derive(Clone, Copy)]
pub(in crate::scene) struct PairSelection<'a> {
    pub(in crate::scene) layers: Layers,
    pub(in crate::scene) plan: Option<&'a dyn Plan>,
}

fn ordered([lesser, greater]: [u32; 2], swapped: bool) -> [u32; 2] {
    if swapped { [greater, lesser] } else { [lesser, greater] }
}

impl Share {
    /// Lists the pairs at some `places` of the queue.
    pub(super) fn fill(
        &mut self,
        core: &SceneCore,
        places: Range<usize>,
        wanted: PairSelection<'_>,
    ) {
        self.pairs.clear();
        self.manifolds.clear();
        self.updates.clear();
        self.box_tests = 0;
        let mut agenda = wanted.plan.map(|plan| (plan, Agenda::new(plan)));
        // Whether a pair is wanted, and if so whether the other way round.
        let mut select = |entries: [&Entry; 2]| {
            let Some((plan, agenda)) = &mut agenda else {
                // An object in no layer has no pairs.
                let layers = || entries.each(|entry| entry.object.layers());
                return (wanted.layers == Layers::ALL || covers(wanted.layers, layers()))
                    .then_some(false);
            };
            let (classes, swapped) = classify(*plan, wanted.layers, entries)?;
            agenda.turn_to(classes);
            agenda.wants_contacts().then_some(swapped)
        };
        for place in places {
            core.pairs.prefetch(&core.store, place, |_| {});
            let index = core.pairs.queue()[place];
            let slots = core.pairs.pair(index).slots;
            let Some(swapped) = select(slots.each(|slot| core.store.entry(slot))) else { continue };
            let start = self.manifolds.len() as u32;
            self.visit(core, index, swapped);
            let end = self.manifolds.len() as u32;
            if start < end {
                let ids = ordered(slots, swapped).each(|slot| core.store.id(slot as usize));
                self.pairs.push(Listed { ids, index, start, end });
            }
        }
    }

    /// Adds the manifolds of one pair.
    #[inline]
    fn visit(&mut self, core: &SceneCore, index: u32, swapped: bool) {
        let pair = core.pairs.pair(index);
        let (slots, start) = (ordered(pair.slots, swapped), self.manifolds.len());
        let record = core.pairs.kept().record(pair.kept, swapped);
        // An edit drops the manifolds of the pairs that are near it. One that has moved may have been
        // elsewhere just then.
        let is_edited = |record: &Record| {
            let edition = |slot: &u32| core.contacts.edited.get(*slot as usize).copied();
            pair.kept.has_moved()
                && slots.iter().any(|slot| edition(slot) > Some(record.basis.edition))
        };
        let outcome = match record {
            Some(record) if !is_edited(record) && self.reuse(core, record, slots) => {
                if core.contacts.seams.is_current(&core.store, slots, &record.basis.seams) {
                    return;
                }
                let neighbours = self.neighbours(core, slots);
                if core.contacts.seams.confirms(&neighbours, &record.basis.seams) {
                    Outcome::Confirmed(SeamNote::new(core.pairs.edition(), &neighbours))
                } else {
                    self.manifolds.truncate(start);
                    self.compute(core, slots, &neighbours)
                }
            }
            // One that had manifolds is likely to have them still, and is spared the first test.
            _ => {
                self.manifolds.truncate(start);
                let mut pair = *pair;
                let outcome = if record.is_none_or(Record::is_empty) && pair.is_far(&core.store) {
                    Outcome::Apart
                } else {
                    let neighbours = self.neighbours(core, slots);
                    self.compute(core, slots, &neighbours)
                };
                return self.updates.push(Update { index, pair, swapped, outcome });
            }
        };
        self.updates.push(Update { index, pair: *pair, swapped, outcome });
    }

    /// Adds the manifolds of `record` as they are now, and returns whether they still hold.
    #[inline]
    fn reuse(&mut self, core: &SceneCore, record: &Record, slots: [u32; 2]) -> bool {
        let (instances, options) =
            (slots.each(|slot| core.store.instance(slot)), &core.store.settings().contacts);
        let kept = core.pairs.kept().manifolds(record);
        if (0..2).all(|side| record.basis.poses[side].is_that_of(instances[side])) {
            self.manifolds.extend(kept);
            return true;
        }
        // Two objects with no manifold are only known not to touch within the look-ahead.
        let limit = options.reuse();
        let limit = if record.is_empty() { min(limit, options.look_ahead()) } else { limit };
        if limit == 0.0 {
            return false;
        }
        let carry = Carry::new(&record.basis.poses, instances);
        if !(..=limit).contains(&carry.distance) {
            return false;
        }
        for manifold in kept {
            let last = self.manifolds.len();
            self.manifolds.extend_from_slice(core::slice::from_ref(manifold));
            carry.apply(manifold, &mut self.manifolds[last], options.look_ahead());
            if self.manifolds[last].len == 0 {
                return false;
            }
        }
        true
    }

    fn neighbours(&mut self, core: &SceneCore, slots: [u32; 2]) -> Neighbours {
        let (neighbours, box_tests) = seams::neighbours(&core.store, &core.broad_phase, slots);
        self.box_tests += box_tests;
        neighbours
    }

    #[inline(never)]
    fn compute(&mut self, core: &SceneCore, slots: [u32; 2], neighbours: &Neighbours) -> Outcome {
        let (store, start) = (&core.store, self.manifolds.len());
        let instances = |slots: &[u32]| -> SmallVec<[&Instance; 32]> {
            slots.iter().map(|&slot| store.instance(slot)).collect()
        };
        Pair::new(store.instance(slots[0]), store.instance(slots[1]), store.accuracy())
            .contacts_among(
                store.settings().contacts.look_ahead().into(),
                [&instances(&neighbours[0]), &instances(&neighbours[1])],
                &mut self.manifolds,
            );
        let note = SeamNote::new(core.pairs.edition(), neighbours);
        Outcome::Computed(note, start..self.manifolds.len())
    }

    /// Has the scene keep what was found.
    pub(super) fn write_back(&mut self, core: &mut SceneCore) {
        let (mut narrow_tests, edition) = (0, core.pairs.edition());
        for Update { index, pair, swapped, outcome } in self.updates.drain(..) {
            narrow_tests += usize::from(!matches!(outcome, Outcome::Confirmed(_)));
            let (cached, kept) = core.pairs.pair_and_kept(index);
            *cached = pair;
            match outcome {
                Outcome::Apart => kept.release(&mut cached.kept),
                Outcome::Confirmed(seams) => kept.set_seams(cached.kept, swapped, seams),
                Outcome::Computed(seams, range) => {
                    let slots = ordered(pair.slots, swapped);
                    let poses = slots.each(|slot| Pose::of(core.store.instance(slot)));
                    kept.put(
                        &mut cached.kept,
                        Basis { swapped, poses, edition, seams },
                        &self.manifolds[range],
                    );
                }
            }
        }
        core.pairs.count_work([self.box_tests, narrow_tests]);
    }

    /// Makes sure that a frame in which all of `pairs` are computed anew does not allocate, and
    /// gives back what is far more than the `most` that a pass can have.
    pub(super) fn fit(&mut self, pairs: usize, most: usize) {
        crate::storage::trim(&mut self.updates, most);
        if self.updates.capacity() < pairs {
            self.updates.reserve_exact(pairs + pairs / 2);
        }
    }
}
