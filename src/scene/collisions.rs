//! The pairs and events of a scene, as plain lists.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::entry::half_space_probe;
use super::event::{Event, EventKind};
use super::id::{ObjectId, SpaceId};
use super::lists::List;
use super::narrow_phase::Need;
use super::objects::Scene;
use super::pair_cache::PAIRS_PER_SEARCH;
use super::plan::{Detail, Party, Plan, Responder, ResponseKind, Steps};
use super::scene_core::SceneCore;
use crate::error::Error;
use crate::object::Object;
use crate::tag::{Layers, TableKey};
use crate::tree::Threads;

/// The work done by the last call that found pairs. The counts may differ between releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Statistics {
    /// Tests of one box against another. Each SIMD lane is one.
    pub box_tests: usize,
    /// Pairs whose objects were tested, rather than answered from the cache.
    pub narrow_tests: usize,
    /// Pairs in the cache.
    pub cached_pairs: usize,
}

impl<T> Scene<T> {
    /// Every pair that intersects, as far as layers, spaces and ignored pairs allow. The order
    /// depends only on the calls that inserted and removed objects.
    pub fn collisions(&mut self) -> List<(ObjectId, ObjectId)> {
        self.collisions_in_layers(Layers::ALL)
    }

    /// The [`Self::collisions`] whose objects are each in one of `layers`.
    pub fn collisions_in_layers(&mut self, layers: Layers) -> List<(ObjectId, ObjectId)> {
        self.core.collisions_in_layers(layers, Threads::One)
    }

    /// [`Self::collisions`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_collisions(&mut self) -> List<(ObjectId, ObjectId)> {
        self.par_collisions_in_layers(Layers::ALL)
    }

    /// [`Self::collisions_in_layers`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_collisions_in_layers(&mut self, layers: Layers) -> List<(ObjectId, ObjectId)> {
        self.core.collisions_in_layers(layers, Threads::Many)
    }

    /// The [`Self::collisions`] with both objects in `space` or in the spaces that it holds.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn collisions_in_space(
        &mut self,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.collisions_between(space, space)
    }

    /// The [`Self::collisions`] with one object in each space, in that order.
    ///
    /// # Errors
    /// If a space was removed or is another scene's.
    pub fn collisions_between(
        &mut self,
        first: SpaceId,
        second: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.core.collisions_between(first, second)
    }

    /// The [`Self::collisions`] of one object with those in `space`, with that object first.
    ///
    /// # Errors
    /// If the object or the space was removed or is another scene's.
    pub fn collisions_of(
        &mut self,
        id: ObjectId,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.core.collisions_of(id, space)
    }

    /// The broad phase alone, for a narrow phase of your own: the pairs whose boxes overlap. It
    /// holds all of [`Self::collisions`], and no object's shape is consulted.
    pub fn candidate_pairs(&mut self) -> List<(ObjectId, ObjectId)> {
        self.core.candidate_pairs()
    }

    /// The collisions that have ended since the last call, then those that have begun. Every
    /// begin gets exactly one end. Classes and tables play no part.
    pub fn events(&mut self) -> List<Event> {
        self.events_in_layers(Layers::ALL)
    }

    /// The [`Self::events`] of pairs whose objects are each in one of `layers`. Other pairs
    /// neither begin nor end. One that leaves the layers of the call that saw it last ends.
    pub fn events_in_layers(&mut self, layers: Layers) -> List<Event> {
        self.core.events(layers, Threads::One)
    }

    /// [`Self::events`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_events(&mut self) -> List<Event> {
        self.par_events_in_layers(Layers::ALL)
    }

    /// [`Self::events_in_layers`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_events_in_layers(&mut self, layers: Layers) -> List<Event> {
        self.core.events(layers, Threads::Many)
    }

    /// The work done by the last call that found pairs.
    pub fn statistics(&self) -> Statistics {
        let [box_tests, narrow_tests] = self.core.pairs.work();
        Statistics { box_tests, narrow_tests, cached_pairs: self.core.pairs.len() }
    }
}

/// Gives every object one class, with a begin and an end.
struct Everyone;

impl Plan for Everyone {
    fn key(&self) -> Option<TableKey> {
        None
    }

    fn owner(&self) -> Option<&Arc<()>> {
        None
    }

    fn revision(&self) -> u64 {
        0
    }

    fn has_only_events(&self) -> bool {
        true
    }

    fn class_of(&self, _: &Object) -> Option<u32> {
        Some(0)
    }

    fn steps(&self, _: [u32; 2], steps: &mut Steps) {
        steps.clear();
        steps.extend([(0, ResponseKind::Begin), (1, ResponseKind::End)]);
    }
}

impl Responder for Vec<Event> {
    fn respond(
        &mut self,
        number: u32,
        [first, second]: &[Party<'_>; 2],
        _: Detail<'_>,
    ) -> ControlFlow<()> {
        let kind = if number == 0 { EventKind::Begin } else { EventKind::End };
        self.push(Event { kind, first: first.id, second: second.id });
        ControlFlow::Continue(())
    }
}

/// Listing this many members of a space costs about as much as one search of the BVH.
const FEW_MEMBERS: usize = 32;

/// Says whether the object in a slot may stand first, or second, in a wanted pair.
type Role<'a> = &'a dyn Fn(&SceneCore, u32) -> bool;

fn is_inside(tree: u32) -> impl Fn(&SceneCore, u32) -> bool {
    move |core, slot| core.broad_phase.bvh().holds(tree, core.store.entry(slot).tree)
}

impl SceneCore {
    fn collisions_in_layers(
        &mut self,
        layers: Layers,
        threads: Threads,
    ) -> List<(ObjectId, ObjectId)> {
        self.refresh(threads);
        self.queue_within(0, layers, None);
        if threads != Threads::One {
            self.resolve_for(&Everyone, layers, threads);
        }
        // An object in no layer has no pairs, so the usual call need not read any object's layers.
        let is_in = |core: &Self, slot: u32| {
            layers == Layers::ALL || core.store.entry(slot).object.layers().intersects(layers)
        };
        self.touching([&is_in; 2])
    }

    fn collisions_between(
        &mut self,
        first: SpaceId,
        second: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        let trees = [self.tree_of(first)?, self.tree_of(second)?];
        self.refresh(Threads::One);
        let most = self.pairs.len() / PAIRS_PER_SEARCH;
        if first == second {
            self.queue_within(trees[0], Layers::ALL, None);
        } else if trees.iter().any(|&tree| self.list_members(tree, None, most)) {
            self.pairs.queue_close_with(&self.store, &self.broad_phase, &self.scratch.slots);
        } else {
            self.pairs.queue_close(&self.store, None);
        }
        Ok(self.touching([&is_inside(trees[0]), &is_inside(trees[1])]))
    }

    fn collisions_of(
        &mut self,
        id: ObjectId,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        let own = self.store.checked_slot(id)? as u32;
        let tree = self.tree_of(space)?;
        self.refresh(Threads::One);
        // A large object, such as the terrain, may have more neighbours than the space has members.
        if tree != 0 && self.list_members(tree, None, FEW_MEMBERS) {
            self.pairs.queue_close_between(&self.store, own, &self.scratch.slots);
        } else {
            self.pairs.queue_close_with(&self.store, &self.broad_phase, &[own]);
        }
        Ok(self.touching([&|_, slot| slot == own, &is_inside(tree)]))
    }

    /// The queued pairs that touch, and whose objects fit the roles.
    fn touching(&mut self, roles: [Role<'_>; 2]) -> List<(ObjectId, ObjectId)> {
        let mut buffer = core::mem::take(&mut self.scratch.pair_list);
        let list = buffer.fill(|list| {
            for place in 0..self.pairs.queue().len() {
                self.pairs.prefetch(&self.store, place, |_| {});
                let index = self.pairs.queue()[place];
                let [a, b] = self.pairs.pair(index).slots;
                let fits = |&[a, b]: &[u32; 2]| roles[0](self, a) && roles[1](self, b);
                if let Some([first, second]) = [[a, b], [b, a]].into_iter().find(fits)
                    && self.pairs.resolve(&self.store, index, Need::Touch)
                {
                    list.push((self.store.id(first as usize), self.store.id(second as usize)));
                }
            }
        });
        self.scratch.pair_list = buffer;
        list
    }

    /// The cache goes by fat AABBs, which depend on the past; this list does not.
    fn candidate_pairs(&mut self) -> List<(ObjectId, ObjectId)> {
        self.refresh(Threads::One);
        let (store, tolerance) = (&self.store, self.store.accuracy().tolerance());
        let overlap = |slots: &[u32; 2]| {
            let [first, second] = slots.map(|slot| store.instance(slot));
            match (first.geometry.is_half_space(), second.geometry.is_half_space()) {
                (false, false) => {
                    first.loose_bounds(tolerance).overlaps(&second.loose_bounds(tolerance))
                }
                (true, true) => true,
                (is_first, _) => {
                    let (endless, bounded) =
                        if is_first { (first, second) } else { (second, first) };
                    half_space_probe(endless, tolerance, 0.0)
                        .is_some_and(|probe| probe.reaches(&bounded.loose_bounds(tolerance)))
                }
            }
        };
        let pairs = self.pairs.iter().map(|pair| pair.slots).filter(overlap);
        let ids = |[first, second]: [u32; 2]| (store.id(first as usize), store.id(second as usize));
        self.scratch.pair_list.fill(|list| list.extend(pairs.map(ids)))
    }

    fn events(&mut self, layers: Layers, threads: Threads) -> List<Event> {
        self.queue_for(&Everyone, layers, threads);
        // Every shape is asked first, so that one that panics takes no event with it.
        self.resolve_for(&Everyone, layers, threads);
        let mut buffer = core::mem::take(&mut self.scratch.event_list);
        let list = buffer.fill(|list| _ = self.run(&Everyone, layers, None, list));
        self.scratch.event_list = buffer;
        list
    }
}
