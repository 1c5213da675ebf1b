//! Finds the pairs that may meet during a step, and sweeps them.
//!
//! An object that moves less than its own width gets a fat AABB around its whole motion, which it
//! would soon need anyway, so the pair cache has its pairs. A faster one is cast through the BVH,
//! and the fast ones meet each other in a BVH of their own.

use alloc::vec::Vec;

use super::broad_phase::BroadPhase;
use super::entry::Entry;
use super::id::ObjectId;
use super::lists::{Buffer, List};
use super::pair_cache::{PAIRS_PER_SEARCH, PairCache};
use super::store::ObjectStore;
use crate::error::Error;
use crate::math::lanes::{MinMax, wide};
use crate::math::{Each, Vec3, above, clamp, min};
use crate::motion::Motion;
use crate::query::{Pair, SweepHit, Wanted, speed};
use crate::solver::Output;
use crate::sort::sort_by;
use crate::storage::{is_oversized, leave_room, trim};
use crate::tree::{Box3, Boxes, DynamicBvh, PathProbe, Probe, Threads, pair_key};

/// The first touch of two objects during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The object with the lesser id.
    pub first: ObjectId,
    /// The other.
    pub second: ObjectId,
    /// What [`Object::sweep_both`](crate::Object::sweep_both) gives for the first against the second.
    pub hit: SweepHit,
}

/// Says whether the impacts of a pair are wanted.
pub(super) type Wants<'a> = &'a mut dyn FnMut([&Entry; 2]) -> bool;

#[derive(Clone, Copy, Debug, Default)]
struct ObjectMotion {
    motion: Motion,
    /// At least how far a point strays from the straight path, with the sweep's own error.
    sway: f32,
    slot: u32,
    is_fast: bool,
}

/// Holds nothing from one call to the next but memory, so a clone starts empty.
#[derive(Debug, Default)]
pub(super) struct ImpactSearch {
    /// The first stands for every object that has no motion.
    steps: Vec<ObjectMotion>,
    /// By slot, the index of its step.
    places: Vec<u32>,
    /// The indices of the fast steps, and their swept boxes under those indices.
    fast: Vec<u32>,
    fast_bvh: Option<DynamicBvh>,
    /// The keys of the pairs to sweep.
    candidates: Vec<u64>,
    list: Buffer<Impact>,
}

impl Clone for ImpactSearch {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl ImpactSearch {
    #[inline]
    fn step(&self, slot: u32) -> &ObjectMotion {
        &self.steps[self.places[slot as usize] as usize]
    }

    /// Checks the motions, and keeps them. The scene is not changed.
    pub(super) fn read(
        &mut self,
        store: &ObjectStore,
        motions: &mut dyn Iterator<Item = (ObjectId, Motion)>,
    ) -> Result<(), Error> {
        self.steps.iter().skip(1).for_each(|step| self.places[step.slot as usize] = 0);
        self.steps.clear();
        self.steps.push(ObjectMotion::default());
        if self.places.len() < store.slot_count() {
            self.places.resize(store.slot_count(), 0);
        }
        for (id, motion) in motions {
            let slot = store.checked_slot(id)?;
            if self.places[slot] != 0 {
                return Err(Error::RepeatedHandle { handle: alloc::format!("{id:?}") });
            }
            self.places[slot] = self.steps.len() as u32;
            self.steps.push(ObjectMotion { motion, slot: slot as u32, ..ObjectMotion::default() });
        }
        Ok(())
    }

    /// Lists the fast steps, and makes each of the others fit in its object's fat AABB.
    pub(super) fn prepare(&mut self, store: &mut ObjectStore, broad_phase: &mut BroadPhase) {
        self.fast.clear();
        for (place, step) in (0..).zip(&mut self.steps).skip(1) {
            let (instance, Motion { translation, turn, .. }) =
                (store.instance(step.slot), step.motion);
            // A chord is no longer than its arc, or than the diameter.
            let (radius, distance) = (f64::from(instance.bounding_radius), translation.length());
            let chord = min(turn.length(), 2.0) * radius;
            let error = f64::from(store.accuracy().max_error()) * (radius + distance + chord);
            step.sway = above(chord + error);
            if instance.geometry.is_half_space() {
                step.is_fast = (translation, turn) != (Vec3::ZERO, Vec3::ZERO);
            } else {
                step.is_fast = distance > 2.0 * radius;
                if !step.is_fast {
                    let bounds = swept(&step.bounds(store), translation);
                    let edit = store.make_room(step.slot as usize, &bounds, translation, step.sway);
                    broad_phase.update(step.slot, store.entry(step.slot), edit);
                }
            }
            self.fast.extend(step.is_fast.then_some(place));
        }
    }

    /// Due after [`Self::prepare`], once the pairs are up to date.
    pub(super) fn search(
        &mut self,
        store: &ObjectStore,
        broad_phase: &BroadPhase,
        pairs: &mut PairCache,
        wants: Wants<'_>,
    ) -> List<Impact> {
        let mut candidates = core::mem::take(&mut self.candidates);
        let capacity = candidates.capacity();
        let box_tests = self.among_fast(store, &mut candidates)
            + self.along_paths(store, broad_phase, &mut candidates);
        candidates.retain(|&key| broad_phase.may_pair(store, slots_of(key)));
        let box_tests = box_tests + self.among_slow(store, broad_phase, pairs, &mut candidates);
        leave_room(&mut candidates, capacity);

        let (mut buffer, mut narrow_tests) = (core::mem::take(&mut self.list), 0);
        let list = buffer.fill(|list| {
            for batch in candidates.chunks(16) {
                batch
                    .iter()
                    .flat_map(|&key| slots_of(key))
                    .for_each(|slot| store.entry(slot).prefetch());
                for slots in batch.iter().map(|&key| slots_of(key)) {
                    if wants(slots.each(|slot| store.entry(slot))) {
                        narrow_tests += 1;
                        let [first, second] = slots.each(|slot| store.id(slot as usize));
                        list.extend(self.sweep_if_near(store, slots).map(|hit| Impact {
                            first,
                            second,
                            hit,
                        }));
                    }
                }
            }
            // Adding zero makes the two zeros one.
            list.sort_unstable_by_key(|impact| {
                ((impact.hit.t + 0.0).to_bits(), impact.first, impact.second)
            });
        });
        pairs.count_work([box_tests, narrow_tests]);
        candidates.clear();
        (self.list, self.candidates) = (buffer, candidates);
        list
    }

    /// Gives back what a burst has left behind, in a scene of this many objects and pairs.
    #[inline]
    pub(super) fn trim(&mut self, size: usize) {
        // Fast objects can meet many more than they are paired with.
        trim(&mut self.candidates, 16 * size);
        self.list.trim(4 * size);
        if is_oversized(&self.steps, size) && self.steps.len() > size + 1 {
            *self = Self::default();
        }
    }

    /// Adds the pairs of two fast objects. Returns the number of box tests.
    fn among_fast(&mut self, store: &ObjectStore, candidates: &mut Vec<u64>) -> usize {
        let bvh = self.fast_bvh.get_or_insert_with(DynamicBvh::new);
        let steps = || self.fast.iter().map(|&place| (place, &self.steps[place as usize]));
        let (member, accepts) = steps()
            .map(|(_, step)| store.entry(step.slot).masks())
            .fold((0, 0), |(member, accepts), masks| {
                (member | masks.member, accepts | masks.accepts)
            });
        if member & accepts == 0 {
            return 0;
        }
        bvh.clear(self.fast.len());
        // Seen from a frame that moves with them, the boxes of a fleet or a volley are short.
        let shared = median_translation(&self.steps, &self.fast);
        for (place, step) in
            steps().filter(|(_, step)| !store.instance(step.slot).geometry.is_half_space())
        {
            bvh.place(
                0,
                place,
                swept(&step.bounds(store), step.motion.translation - shared),
                store.entry(step.slot).masks(),
            );
        }
        bvh.mark(&self.fast);
        let box_tests = bvh.marked_overlaps(candidates, Threads::One);
        candidates.retain_mut(|key| {
            let slots = slots_of(*key).each(|place| self.steps[place as usize].slot);
            *key = pair_key(slots[0], slots[1]);
            self.balls_meet(store, slots)
        });
        box_tests
    }

    /// Adds the other pairs with a fast object. Returns the number of box tests.
    fn along_paths(
        &self,
        store: &ObjectStore,
        broad_phase: &BroadPhase,
        candidates: &mut Vec<u64>,
    ) -> usize {
        let (mut box_tests, is_endless) = (0, |slot| store.instance(slot).geometry.is_half_space());
        for step in self.fast.iter().map(|&place| &self.steps[place as usize]) {
            let (own, translation, endless) =
                (step.slot, step.motion.translation, is_endless(step.slot));
            let mut offer = |other: u32| {
                // A pair of fast objects is left to a half-space of the two, and to the lesser if both are.
                let is_ours =
                    !self.step(other).is_fast || endless && (own < other || !is_endless(other));
                if is_ours && self.balls_meet(store, [own, other]) {
                    candidates.push(pair_key(own, other));
                }
                f32::MAX
            };
            broad_phase.half_spaces().iter().for_each(|&other| _ = offer(other));
            let speed = speed(translation);
            let path = || Probe::Path(PathProbe::new(&step.bounds(store), translation, speed));
            let (probe, limit) =
                (if endless { Probe::everything() } else { path() }, Probe::limit(speed));
            let test = |boxes: &Boxes, _| {
                box_tests += 4;
                probe.test(boxes, limit)
            };
            broad_phase.bvh().walk(
                0,
                Some(store.entry(own).masks().accepts),
                f32::MAX,
                test,
                |_| {},
                offer,
            );
        }
        box_tests
    }

    /// Adds the cached pairs with a slow object and no fast one. Returns the number of box tests.
    fn among_slow(
        &self,
        store: &ObjectStore,
        broad_phase: &BroadPhase,
        pairs: &PairCache,
        candidates: &mut Vec<u64>,
    ) -> usize {
        let mut offer = |slots: [u32; 2], separation: f32| {
            let [first, second] = slots.each(|slot| self.step(slot));
            let (closing, sway) =
                (first.motion.translation - second.motion.translation, first.sway + second.sway);
            let left = f64::from(separation - sway) * (1.0 - 1e-6);
            let stays_apart = (left > 0.0) & (left * left > closing.length_squared());
            // Only an object with no motion has no sway.
            if !(stays_apart | first.is_fast | second.is_fast) & (sway > 0.0)
                && self.balls_meet(store, slots)
            {
                candidates.push(pair_key(slots[0], slots[1]));
            }
        };
        let slow = self.steps.iter().skip(1).filter(|step| !step.is_fast);
        if (self.steps.len() - 1 - self.fast.len()) * PAIRS_PER_SEARCH >= pairs.len() {
            pairs.iter().for_each(|pair| offer(pair.slots, pair.separation));
            return 0;
        }
        let search = |step: &ObjectMotion| {
            broad_phase.each_neighbour(store, step.slot, &mut |other| {
                if (step.slot < other || self.places[other as usize] == 0)
                    && let Some(pair) =
                        pairs.find([step.slot, other], &mut 0).map(|index| pairs.pair(index))
                {
                    offer(pair.slots, pair.separation);
                }
            })
        };
        slow.map(search).sum()
    }

    /// Whether the bounding balls of two objects, which no rotation changes, touch during the step.
    #[inline]
    fn balls_meet(&self, store: &ObjectStore, slots: [u32; 2]) -> bool {
        let [[x, y, z, own], [a, b, c, other]] =
            slots.each(|slot| store.drifts()[slot as usize].ball);
        let [first, second] = slots.each(|slot| self.step(slot).motion.translation);
        let (offset, motion) = (Vec3::from([x, y, z]) - Vec3::from([a, b, c]), first - second);
        let t =
            clamp(-offset.dot(motion) / (motion.length_squared() + f64::MIN_POSITIVE), 0.0, 1.0);
        let error = 4.0 * f64::from(store.accuracy().max_error());
        let distance = f64::from(own + other) * (1.0 + error) + error * motion.abs().largest();
        (offset + motion * t).length_squared() <= distance * distance
    }

    /// [`Self::sweep`], unless a separating axis shows at less cost that a rotating pair stays apart.
    fn sweep_if_near(&self, store: &ObjectStore, slots: [u32; 2]) -> Option<SweepHit> {
        let ([first, second], [own, other]) =
            (slots.each(|slot| self.step(slot)), slots.each(|slot| store.instance(slot)));
        let rotates = first.motion.turn != Vec3::ZERO || second.motion.turn != Vec3::ZERO;
        if rotates && !(first.is_fast | second.is_fast) {
            let pair = Pair::new(own, other, store.accuracy());
            let closing = (first.motion.translation - second.motion.translation).length();
            let distance = closing + f64::from(first.sway + second.sway) + pair.tolerance;
            if pair.is_convex()
                && pair.separation(&pair.request(distance), None, Output::Bounds).is_err()
            {
                return None;
            }
        }
        self.sweep(store, slots)
    }

    /// The sweep of two objects, each with the motion that was last read for it.
    pub(super) fn sweep(&self, store: &ObjectStore, slots: [u32; 2]) -> Option<SweepHit> {
        let [first, second] = slots.each(|slot| store.instance(slot));
        Pair::new(first, second, store.accuracy()).sweep(
            slots.each(|slot| &self.step(slot).motion),
            1.0,
            Wanted::First,
        )
    }
}

impl ObjectMotion {
    /// A box that holds the bounded object however far it has turned, but for its translation.
    fn bounds(&self, store: &ObjectStore) -> Box3 {
        let (instance, settings) = (store.instance(self.slot), store.settings());
        let bounds = settings.bounds(instance).grown(self.sway);
        if self.sway < 0.25 * instance.bounding_radius {
            return bounds;
        }
        let [x, y, z, radius] = store.drifts()[self.slot as usize].ball;
        let error = settings.accuracy.max_error()
            * (3.0 * radius + self.motion.translation.length() as f32);
        let ball = Box3::new([x, y, z], [x, y, z]).grown(radius + error);
        Box3 { min: bounds.min.lane_max(ball.min), max: bounds.max.lane_min(ball.max) }
    }
}

/// The median, on each axis, of a few of the steps at `places`.
fn median_translation(steps: &[ObjectMotion], places: &[u32]) -> Vec3 {
    const SAMPLES: usize = 15;
    Vec3::from(Vec3::AXES.each(|axis| {
        let mut samples: [f64; SAMPLES] = core::array::from_fn(|sample| {
            steps[places[sample * places.len() / SAMPLES] as usize].motion.translation.dot(axis)
        });
        sort_by(&mut samples, f64::total_cmp);
        samples[SAMPLES / 2]
    }))
}

/// The box around `bounds` on its way along `translation`.
fn swept(bounds: &Box3, translation: Vec3) -> Box3 {
    let (rounded, error) =
        (wide(translation.to_f32()), above(translation.abs().largest() * f64::from(f32::EPSILON)));
    bounds.merged(&Box3 { min: bounds.min + rounded, max: bounds.max + rounded }.grown(error))
}

#[inline]
fn slots_of(key: u64) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}
