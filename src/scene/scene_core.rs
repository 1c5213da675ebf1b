//! The scene core: all of a scene but the user's data. It is not generic, so it is compiled with
//! this crate's optimisation and not the game's.

use slotmap::DefaultKey;

use super::broad_phase::BroadPhase;
use super::contacts::ContactState;
use super::entry::{Edit, Settings};
use super::event::Event;
use super::id::ObjectId;
use super::impact_search::ImpactSearch;
use super::lists::Buffer;
use super::pair_cache::{PAIRS_PER_SEARCH, PairCache};
use super::space_table::SpaceTable;
use super::store::ObjectStore;
use super::tracker::EventTracker;
use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::object::Object;
use crate::storage::{Scratch, clone_by_field};
use crate::tag::Layers;
use crate::tree::Threads;

/// Each part keeps its own fields to itself. The core's methods keep the parts in step.
#[derive(Debug)]
pub(crate) struct SceneCore {
    pub(super) store: ObjectStore,
    pub(super) spaces: SpaceTable,
    pub(super) broad_phase: BroadPhase,
    pub(super) pairs: PairCache,
    pub(super) tracker: EventTracker,
    pub(super) contacts: ContactState,
    pub(super) scratch: CoreScratch,
}
clone_by_field!(SceneCore { store, spaces, broad_phase, pairs, tracker, contacts, scratch });

#[derive(Debug, Default)]
pub(super) struct CoreScratch {
    pub(super) pair_list: Buffer<(ObjectId, ObjectId)>,
    pub(super) event_list: Buffer<Event>,
    pub(super) slots: Scratch<u32>,
    pub(super) impacts: ImpactSearch,
}
clone_by_field!(CoreScratch { pair_list, event_list, slots, impacts });

impl SceneCore {
    pub(super) fn new() -> Self {
        Self::of(ObjectStore::new(), SpaceTable::new(), EventTracker::default())
    }

    fn of(store: ObjectStore, spaces: SpaceTable, tracker: EventTracker) -> Self {
        let (pairs, contacts, scratch) = Default::default();
        Self { store, spaces, broad_phase: BroadPhase::new(), pairs, tracker, contacts, scratch }
    }

    #[inline]
    pub(crate) fn store(&self) -> &ObjectStore {
        &self.store
    }

    #[inline]
    pub(crate) fn broad_phase(&self) -> &BroadPhase {
        &self.broad_phase
    }

    /// Puts `object` in the slot of a key that was given out, and in the space with this `tree`.
    pub(crate) fn occupy(&mut self, key: DefaultKey, object: Object, tree: u32) -> usize {
        let slot = self.store.occupy(key, object, tree);
        self.tell_broad_phase(slot, Edit::Replaced);
        slot
    }

    pub(super) fn insert(&mut self, object: Object) -> (ObjectId, usize) {
        let key = self.store.new_key();
        let slot = self.occupy(key, object, 0);
        (self.store.id(slot), slot)
    }

    pub(super) fn remove(&mut self, slot: usize) -> Object {
        let entry = self.store.remove(slot);
        self.broad_phase.remove(slot as u32, entry.tree);
        self.broad_phase.clear_ignored(slot as u32);
        entry.object
    }

    #[inline]
    pub(super) fn tell_broad_phase(&mut self, slot: usize, edit: Edit) {
        self.broad_phase.update(slot as u32, self.store.entry(slot as u32), edit);
    }

    /// Forgets all that was known of the object in `slot`.
    pub(super) fn reset(&mut self, slot: usize) {
        let edit = self.store.reset(slot);
        self.tell_broad_phase(slot, edit);
    }

    pub(crate) fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.set_settings(Settings { accuracy, ..*self.store.settings() });
    }

    /// Every cached answer is dropped.
    pub(super) fn set_settings(&mut self, settings: Settings) {
        self.store.set_settings(settings);
        for slot in 0..self.store.slot_count() {
            if !self.store.entry(slot as u32).is_vacant() {
                self.reset(slot);
            }
        }
    }

    /// False if either id is not this scene's.
    pub(crate) fn is_ignored(&self, ids: [ObjectId; 2]) -> bool {
        let [Some(first), Some(second)] = ids.map(|id| self.store.slot(id)) else { return false };
        self.broad_phase.is_ignored([first as u32, second as u32])
    }

    /// Returns whether that changed anything.
    pub(crate) fn set_ignored(&mut self, ids: [ObjectId; 2], ignored: bool) -> Result<bool, Error> {
        let slots =
            [self.store.checked_slot(ids[0])? as u32, self.store.checked_slot(ids[1])? as u32];
        if slots[0] == slots[1] || self.broad_phase.is_ignored(slots) == ignored {
            return Ok(false);
        }
        self.broad_phase.set_ignored(slots, ignored);
        // The smaller is likely to have fewer pairs to look for again.
        let [first, second] = slots.map(|slot| self.store.instance(slot).size);
        self.broad_phase.mark_moved(slots[usize::from(second < first)]);
        Ok(true)
    }

    /// Brings the pair cache up to date. Every call that finds pairs starts here.
    pub(super) fn refresh(&mut self, threads: Threads) {
        self.pairs.update(&self.store, &mut self.broad_phase, threads);
        self.refresh_contacts();
        if !self.broad_phase.changed().is_empty() {
            self.store.clear_travel(self.broad_phase.changed());
            self.broad_phase.clear_changes();
        }
        self.tracker.forget_dropped(|table| self.store.clear_class(table));
        self.scratch.pair_list.trim(self.pairs.len());
        self.scratch.event_list.trim(self.pairs.len());
        self.scratch.impacts.trim(self.store.len() + self.pairs.len());
    }

    /// Fills the scratch slots with the sorted members of the space with this `tree`, in `layers`.
    /// Returns false if there are more than `most`.
    pub(super) fn list_members(&mut self, tree: u32, layers: Option<Layers>, most: usize) -> bool {
        let slots = &mut self.scratch.slots;
        slots.clear();
        let is_whole = self.broad_phase.members(&self.store, (tree, layers), most, slots);
        if is_whole {
            slots.sort_unstable();
        }
        is_whole
    }

    /// Queues at least the close pairs with both objects in the space with this `tree` and in `layers`.
    /// Given an `edition`, it may leave out those that have not changed after it.
    pub(super) fn queue_within(&mut self, tree: u32, layers: Layers, edition: Option<u64>) {
        // An object's pairs with later slots lie side by side, so they cost less than a search.
        let most = 4 * self.pairs.len() / PAIRS_PER_SEARCH;
        if (tree, layers) != (0, Layers::ALL) && self.list_members(tree, Some(layers), most) {
            self.pairs.queue_close_above(&self.store, &self.scratch.slots);
        } else {
            self.pairs.queue_close(&self.store, edition);
        }
    }

    /// Panics unless every part is sound, and they agree.
    #[cfg(test)]
    pub(super) fn validate(&self) {
        self.store.validate();
        self.broad_phase.validate(&self.store);
        self.tracker.validate();
        if self.broad_phase.changed().is_empty() {
            self.pairs.validate(&self.store, &self.broad_phase);
        }
    }
}

/// What saving and loading need besides.
#[cfg(feature = "serde")]
impl SceneCore {
    /// A core with only its root space, in which every other key that the pools have given out is
    /// yet to be occupied.
    pub(crate) fn restored(
        tag: u32,
        [objects, spaces]: [super::keys::KeyPool; 2],
        tracker: EventTracker,
    ) -> Self {
        Self::of(ObjectStore::restored(tag, objects), SpaceTable::restored(spaces), tracker)
    }

    pub(crate) fn spaces(&self) -> &SpaceTable {
        &self.spaces
    }

    pub(crate) fn tracker(&self) -> &EventTracker {
        &self.tracker
    }

    /// The tree of an object's space.
    pub(crate) fn tree_at(&self, slot: usize) -> u32 {
        self.store.entry(slot as u32).tree
    }

    pub(crate) fn ignored_pairs(&self) -> impl Iterator<Item = [ObjectId; 2]> {
        self.broad_phase.ignored().map(|slots| slots.map(|slot| self.store.id(slot as usize)))
    }
}
