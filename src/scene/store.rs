//! The object store: each object of a scene in its slot.

use slotmap::DefaultKey;

use super::contacts::ContactOptions;
use super::entry::{AHEAD, Drift, Edit, EditGuard, Entry, Settings, surrounds};
use super::id::{ObjectId, new_tag, slot_of};
use super::keys::KeyPool;
use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::math::Vec3;
use crate::object::Object;
use crate::shape::Instance;
use crate::storage::{SortedList, Stamps, Tracked, clone_by_field};
use crate::tag::TableKey;
use crate::tree::Box3;

#[derive(Debug)]
pub(crate) struct ObjectStore {
    tag: u32,
    settings: Settings,
    keys: KeyPool,
    /// By slot. A vacant one holds a placeholder.
    entries: Tracked<Entry>,
    /// By slot.
    drifts: Tracked<Drift>,
    /// By slot, the [`address`] of an object's geometry. Slots past the end have none.
    addresses: Tracked<u32>,
    /// Each of those addresses with its slot, so that an edit finds all who share a geometry.
    holders: SortedList<u64>,
    /// Numbers the edits. A clone has its own, so that after a rollback an object that was kept from
    /// an earlier edit does not pass for the one that was given out.
    serials: Stamps,
}
clone_by_field!(ObjectStore { tag, settings, keys, entries, drifts, addresses, holders, serials });

/// Part of the address of a geometry that is edited in place; 0 for any other.
fn address(object: &Object) -> u32 {
    object.geometry().editable_identity().map_or(0, |data| (data.addr() >> 3) as u32 | 1)
}

/// Some neighbouring slots, open to edits. [`ObjectStore::record`] is due for each that changes.
pub(super) struct Slots<'a> {
    pub(super) entries: &'a mut [Entry],
    drifts: &'a mut [Drift],
    settings: &'a Settings,
    serial: u32,
}

impl<'a> Slots<'a> {
    #[inline]
    pub(super) fn guard<'b>(&'b mut self, index: usize, outcome: &'b mut Edit) -> EditGuard<'b> {
        let (entry, drift) = (&mut self.entries[index], &mut self.drifts[index]);
        EditGuard::new(entry, drift, self.settings, self.serial, outcome)
    }

    /// Takes off the first `count`, or all if there are fewer.
    #[cfg(feature = "parallel")]
    pub(super) fn split_off(&mut self, count: usize) -> Self {
        let count = count.min(self.entries.len());
        let entries = self.entries.split_off_mut(..count).unwrap_or_default();
        let drifts = self.drifts.split_off_mut(..count).unwrap_or_default();
        Self { entries, drifts, ..*self }
    }
}

impl ObjectStore {
    pub(super) fn new() -> Self {
        Self {
            tag: new_tag(),
            settings: Settings { accuracy: Accuracy::DEFAULT, contacts: ContactOptions::default() },
            keys: KeyPool::default(),
            entries: Tracked::default(),
            drifts: Tracked::default(),
            addresses: Tracked::default(),
            holders: SortedList::default(),
            serials: Stamps::default(),
        }
    }

    /// An empty store, in which each key that `keys` has given out is yet to be occupied.
    #[cfg(feature = "serde")]
    pub(super) fn restored(tag: u32, keys: KeyPool) -> Self {
        Self { tag, keys, ..Self::new() }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn keys(&self) -> &KeyPool {
        &self.keys
    }

    pub(crate) fn tag(&self) -> u32 {
        self.tag
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// One more than the highest slot that was ever occupied.
    pub(crate) fn slot_count(&self) -> usize {
        self.entries.len()
    }

    /// The slots that hold an object.
    #[cfg(any(feature = "serde", test))]
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&slot| !self.entries[slot].is_vacant())
    }

    #[inline]
    pub(crate) fn accuracy(&self) -> Accuracy {
        self.settings.accuracy
    }

    #[inline]
    pub(super) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// [`Self::reset`] is then due for every object.
    pub(super) fn set_settings(&mut self, settings: Settings) {
        self.settings = settings;
    }

    #[inline]
    pub(crate) fn slot(&self, id: ObjectId) -> Option<usize> {
        let slot = slot_of(id.key);
        self.entries
            .get(slot)
            .is_some_and(|entry| entry.key == id.key && id.tag == self.tag)
            .then_some(slot)
    }

    #[inline]
    pub(crate) fn checked_slot(&self, id: ObjectId) -> Result<usize, Error> {
        self.slot(id).ok_or_else(|| Error::unknown(&id, "scene"))
    }

    /// The slot of `object`, if it is borrowed from this store.
    pub(crate) fn slot_holding(&self, object: &Object) -> Option<usize> {
        let offset =
            core::ptr::from_ref(object).addr().checked_sub(self.entries.as_ptr().addr())?;
        Some(offset / size_of::<Entry>()).filter(|&slot| slot < self.entries.len())
    }

    /// The id in a slot that is not vacant.
    #[inline]
    pub(crate) fn id(&self, slot: usize) -> ObjectId {
        ObjectId { key: self.entries[slot].key, tag: self.tag }
    }

    #[inline]
    pub(crate) fn object(&self, slot: usize) -> &Object {
        &self.entries[slot].object
    }

    #[inline]
    pub(super) fn instance(&self, slot: u32) -> &Instance {
        &self.entries[slot as usize].object.instance
    }

    #[inline]
    pub(super) fn entry(&self, slot: u32) -> &Entry {
        &self.entries[slot as usize]
    }

    /// Prefetches an object for an edit, if there is such a slot.
    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        if let Some(entry) = self.entries.get(slot) {
            entry.prefetch();
        }
    }

    /// By slot.
    #[inline]
    pub(super) fn drifts(&self) -> &[Drift] {
        &self.drifts
    }

    pub(super) fn new_key(&mut self) -> DefaultKey {
        self.keys.take()
    }

    /// Puts `object` in the slot of a key that was given out, and in the space with this `tree`.
    pub(super) fn occupy(&mut self, key: DefaultKey, object: Object, tree: u32) -> usize {
        let (slot, entry) = (slot_of(key), Entry::new(key, object, tree));
        while self.entries.len() < slot {
            self.entries.push(Entry::vacant());
        }
        if slot == self.entries.len() {
            self.entries.make_room();
            self.entries.push(entry);
        } else {
            self.entries[slot] = entry;
        }
        self.drifts.reach(slot, Drift::default);
        self.reset(slot);
        slot
    }

    pub(super) fn remove(&mut self, slot: usize) -> Entry {
        let entry = core::mem::replace(&mut self.entries[slot], Entry::vacant());
        self.keys.give_back(entry.key);
        self.index_holder(slot);
        entry
    }

    /// Every slot, for one edit of each.
    #[inline]
    pub(super) fn open(&mut self) -> Slots<'_> {
        let (entries, drifts) = (self.entries.unmarked_mut(), self.drifts.unmarked_mut());
        Slots { entries, drifts, settings: &self.settings, serial: self.serials.next() as u32 }
    }

    /// Due after an edit through [`Self::open`] that did something.
    #[inline]
    pub(super) fn record(&mut self, slot: usize, edit: Edit) {
        self.entries.mark(slot);
        self.drifts.mark(slot);
        if edit == Edit::Replaced {
            self.index_holder(slot);
        }
    }

    /// An object, for an edit that no guard watches. [`Self::reset`] or [`Self::follow`] is due after it.
    pub(super) fn object_mut(&mut self, slot: usize) -> &mut Object {
        &mut self.entries[slot].object
    }

    /// Puts an object in the space with this `tree`, and gives that of the old one.
    pub(super) fn set_tree(&mut self, slot: usize, tree: u32) -> u32 {
        core::mem::replace(&mut self.entries[slot].tree, tree)
    }

    /// See [`Entry::reset`].
    pub(super) fn reset(&mut self, slot: usize) -> Edit {
        self.index_holder(slot);
        self.entries[slot].reset(&mut self.drifts[slot], &self.settings)
    }

    /// Records a change of geometry that moved no part of it that stays.
    pub(super) fn follow(&mut self, slot: usize) -> Edit {
        self.index_holder(slot);
        self.entries[slot].follow(&mut self.drifts[slot], 0.0, &self.settings)
    }

    /// Makes sure that an object's fat AABB surrounds `bounds`. See [`Entry::make_room`].
    pub(super) fn make_room(&mut self, slot: usize, bounds: &Box3, step: Vec3, sway: f32) -> Edit {
        if surrounds(&self.entries[slot].fat.into(), bounds) {
            return Edit::Nothing;
        }
        self.entries[slot].make_room(bounds, step, sway)
    }

    /// Subtracts `offset` from every position, and gives `shifted` each slot with what that did.
    pub(super) fn shift(&mut self, offset: [f32; 3], mut shifted: impl FnMut(u32, &Entry, Edit)) {
        let (entries, drifts) = (self.entries.all_mut(), self.drifts.all_mut());
        for (slot, drift) in drifts.iter_mut().enumerate() {
            entries.get(slot + AHEAD).into_iter().for_each(Entry::prefetch);
            let entry = &mut entries[slot];
            if !entry.is_vacant() {
                let edit = entry.shift(drift, offset, &self.settings);
                shifted(slot as u32, entry, edit);
            }
        }
    }

    /// Due when pairs have been found. Starts the travel of some objects from zero again.
    pub(super) fn clear_travel(&mut self, slots: &[u32]) {
        self.entries.settle();
        if 2 * slots.len() > self.drifts.len() {
            self.drifts.all_mut().iter_mut().for_each(|drift| drift.travel = 0.0);
        } else {
            slots.iter().for_each(|&slot| self.drifts[slot as usize].travel = 0.0);
        }
    }

    /// Takes from every object its class in one table.
    pub(super) fn clear_class(&mut self, table: TableKey) {
        for slot in 0..self.entries.len() {
            if self.entries[slot].object.class(table).is_some() {
                self.entries[slot].object.clear_class(table);
            }
        }
    }

    /// The other objects that hold the same mesh, or other editable geometry, as the one in `slot`.
    pub(super) fn other_holders(&self, slot: usize) -> impl Iterator<Item = u32> {
        let identity = |slot: usize| self.object(slot).geometry().editable_identity();
        let candidates = self.holders.paired_with(address(self.object(slot)));
        candidates.filter(move |&other| {
            other as usize != slot && identity(other as usize) == identity(slot)
        })
    }

    fn index_holder(&mut self, slot: usize) {
        let (old, new) =
            (self.addresses.get(slot).copied().unwrap_or(0), address(self.object(slot)));
        if old != new {
            self.addresses.reach(slot, || 0);
            self.addresses[slot] = new;
            for (address, holds) in [(old, false), (new, true)] {
                if address != 0 {
                    self.holders.set([address, slot as u32], holds);
                }
            }
        }
    }

    #[cfg(test)]
    pub(super) fn validate(&self) {
        assert_eq!(self.slots().count(), self.len());
        self.holders.validate();
        let editable = self.slots().filter(|&slot| address(self.object(slot)) != 0);
        assert_eq!(editable.count(), self.holders.len());
        for slot in self.slots() {
            let (entry, address) = (&self.entries[slot], address(self.object(slot)));
            assert_eq!((slot_of(entry.key), entry.object.seal), (slot, 0));
            assert!(address == 0 || self.holders.contains([address, slot as u32]));
            let instance = &entry.object.instance;
            assert_eq!(self.drifts[slot].ball, instance.loose_ball(self.accuracy().tolerance()));
            let bounds = self.settings.bounds(instance);
            assert!(instance.geometry.is_half_space() || surrounds(&entry.fat.into(), &bounds));
        }
    }
}
