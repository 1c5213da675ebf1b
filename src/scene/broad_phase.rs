//! The broad phase: which fat AABBs overlap, and which objects have changed since that was asked.

use alloc::vec::Vec;

use wide::f32x4;

use super::entry::{Edit, Entry, shifted};
use super::store::ObjectStore;
use crate::bounds::Aabb;
use crate::math::Each;
use crate::math::lanes::wide;
use crate::storage::{SortedList, Tracked, clone_by_field};
use crate::tag::Layers;
use crate::tree::{Box3, Boxes, DynamicBvh, STOP, Threads, pair_key};

/// A flag: the object was edited since pairs were last found.
pub(super) const CHANGED: u8 = 1;
/// A flag: its pairs must also be looked for again, as when its fat AABB is new or gone.
pub(super) const MOVED: u8 = 2;

/// How many objects [`BroadPhase::place_all`] takes together.
pub(super) const ESCAPES: usize = 32;

/// A change to a part of one object's geometry, which leaves its pairs elsewhere as they were.
#[derive(Clone, Copy, Debug)]
pub(super) struct LocalEdit {
    pub(super) slot: u32,
    /// The change is inside this world box, and so is all that it brings within the look-ahead.
    pub(super) region: Box3,
    /// Whether the object's bounding ball grew.
    pub(super) grew: bool,
}

#[derive(Debug)]
pub(crate) struct BroadPhase {
    /// A leaf's id is its object's slot, and a tree's number its space's.
    bvh: DynamicBvh,
    /// The sorted slots of half-spaces, which stay out of the BVH.
    half_spaces: Vec<u32>,
    /// The slots of each ignored pair, both ways round.
    ignored: SortedList<u64>,
    /// By slot.
    flags: Tracked<u8>,
    /// The slots with each of the two flags.
    changed: Tracked<u32>,
    moved: Tracked<u32>,
    /// The fat AABBs that moved objects had, where their old pairs can be looked for.
    left: Tracked<(u32, Aabb)>,
    /// So much has changed that `left` does not tell of it all.
    widespread: bool,
    local_edits: Vec<LocalEdit>,
}
clone_by_field!(BroadPhase {
    bvh,
    half_spaces,
    ignored,
    flags,
    changed,
    moved,
    left,
    widespread,
    local_edits
});

impl BroadPhase {
    pub(super) fn new() -> Self {
        Self {
            bvh: DynamicBvh::new(),
            half_spaces: Vec::new(),
            ignored: SortedList::default(),
            flags: Tracked::default(),
            changed: Tracked::default(),
            moved: Tracked::default(),
            left: Tracked::default(),
            widespread: false,
            local_edits: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn bvh(&self) -> &DynamicBvh {
        &self.bvh
    }

    /// For changes to the trees themselves. Leaves go through [`Self::update`].
    pub(super) fn bvh_mut(&mut self) -> &mut DynamicBvh {
        &mut self.bvh
    }

    #[inline]
    pub(super) fn half_spaces(&self) -> &[u32] {
        &self.half_spaces
    }

    /// By slot.
    pub(super) fn flags(&self) -> &[u8] {
        &self.flags
    }

    pub(super) fn changed(&self) -> &[u32] {
        &self.changed
    }

    pub(super) fn local_edits(&self) -> &[LocalEdit] {
        &self.local_edits
    }

    pub(super) fn add_local_edit(&mut self, edit: LocalEdit) {
        self.local_edits.push(edit);
    }

    /// Follows an edit of an object, or its insertion.
    #[inline]
    pub(super) fn update(&mut self, slot: u32, entry: &Entry, edit: Edit) {
        match edit {
            Edit::Nothing => {}
            Edit::Contained => self.mark_changed(slot),
            Edit::Escaped | Edit::Replaced => self.place(slot, entry),
        }
    }

    /// [`Self::update`] for some objects that need a new leaf. Taken together, their
    /// cache misses overlap.
    pub(super) fn place_all<'a>(&mut self, slots: &[u32], entry: impl Fn(u32) -> &'a Entry) {
        for batch in slots.chunks(ESCAPES) {
            batch.iter().for_each(|&slot| entry(slot).prefetch());
            self.bvh.prefetch_paths(batch);
            batch.iter().for_each(|&slot| self.place(slot, entry(slot)));
        }
    }

    fn place(&mut self, slot: u32, entry: &Entry) {
        self.mark_moved(slot);
        let is_half_space = entry.object.geometry().is_half_space();
        self.set_half_space(slot, is_half_space);
        if is_half_space {
            self.bvh.remove(entry.tree, slot);
        } else {
            self.bvh.place(entry.tree, slot, entry.fat.into(), entry.masks());
        }
    }

    /// Takes an object out of the space with this `tree`.
    pub(super) fn remove(&mut self, slot: u32, tree: u32) {
        self.mark_moved(slot);
        self.set_half_space(slot, false);
        self.bvh.remove(tree, slot);
    }

    fn set_half_space(&mut self, slot: u32, is_half_space: bool) {
        match self.half_spaces.binary_search(&slot) {
            Ok(index) if !is_half_space => _ = self.half_spaces.remove(index),
            Err(index) if is_half_space => self.half_spaces.insert(index, slot),
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn mark_changed(&mut self, slot: u32) {
        if self.flags[slot as usize] == 0 {
            self.flags[slot as usize] = CHANGED;
            self.changed.push(slot);
        }
    }

    /// Has an object's pairs looked for again. It is due before the object's leaf changes.
    pub(super) fn mark_moved(&mut self, slot: u32) {
        self.flags.reach(slot as usize, || 0);
        self.mark_changed(slot);
        if core::mem::replace(&mut self.flags[slot as usize], CHANGED | MOVED) & MOVED != 0 {
            return;
        }
        self.moved.push(slot);
        self.widespread |= self.left.len() > self.flags.len() / 64 || self.is_half_space(slot);
        if !self.widespread
            && let Some(bounds) = self.bvh.leaf_bounds(slot)
        {
            self.left.push((slot, bounds.to_aabb()));
        }
    }

    fn is_half_space(&self, slot: u32) -> bool {
        self.half_spaces.binary_search(&slot).is_ok()
    }

    /// Subtracts `offset` from every box.
    pub(super) fn shift(&mut self, offset: [f32; 3]) {
        self.bvh.shift(wide(offset));
        for (_, bounds) in self.left.all_mut() {
            *bounds = shifted(&(*bounds).into(), offset).to_aabb();
        }
        self.local_edits.iter_mut().for_each(|edit| edit.region = shifted(&edit.region, offset));
    }

    /// Due once the pairs are up to date.
    pub(super) fn clear_changes(&mut self) {
        if 2 * self.changed.len() > self.flags.len() {
            self.flags.all_mut().fill(0);
        } else {
            self.changed.iter().for_each(|&slot| self.flags[slot as usize] = 0);
        }
        // Sized now, so that a busier frame does not allocate.
        for list in [&mut self.changed, &mut self.moved] {
            list.truncate(0);
            list.reserve_total(self.flags.capacity());
        }
        self.left.truncate(0);
        self.left.reserve_total(self.flags.capacity() / 64 + 1);
        self.local_edits.clear();
        self.bvh.settle();
        self.widespread = false;
    }

    pub(super) fn is_ignored(&self, slots: [u32; 2]) -> bool {
        self.ignored.contains(slots)
    }

    /// The slots of each ignored pair, the lesser first.
    #[cfg(feature = "serde")]
    pub(super) fn ignored(&self) -> impl Iterator<Item = [u32; 2]> {
        self.ignored.iter().map(|&key| [(key >> 32) as u32, key as u32]).filter(|[a, b]| a < b)
    }

    /// One of the two must be marked as moved.
    pub(super) fn set_ignored(&mut self, [first, second]: [u32; 2], ignored: bool) {
        self.ignored.set([first, second], ignored);
        self.ignored.set([second, first], ignored);
    }

    /// Ignores no pair of this object any longer.
    pub(super) fn clear_ignored(&mut self, slot: u32) {
        while let Some(other) = { self.ignored.paired_with(slot).next() } {
            self.set_ignored([slot, other], false);
        }
    }

    /// Whether layers, spaces and ignored pairs let two objects pair.
    #[inline]
    pub(super) fn may_pair(&self, store: &ObjectStore, slots: [u32; 2]) -> bool {
        let [first, second] = slots.each(|slot| store.entry(slot));
        slots[0] != slots[1]
            && first.masks().pairs_with(second.masks())
            && self.bvh.lets_meet([first.tree, second.tree])
            && !self.is_ignored(slots)
    }

    /// Gives the leaves in `layers` whose boxes pass `test`, and returns the number of box tests.
    fn each_leaf(
        &self,
        layers: Option<u64>,
        test: impl Fn(&Boxes) -> u32,
        visit: &mut dyn FnMut(u32),
    ) -> usize {
        let mut box_tests = 0;
        let test = |boxes: &Boxes, _| {
            box_tests += 4;
            (f32x4::ZERO, test(boxes))
        };
        self.bvh.walk(
            0,
            layers,
            0.0,
            test,
            |_| {},
            |slot| {
                visit(slot);
                0.0
            },
        );
        box_tests
    }

    /// Gives the half-spaces, and the objects in `layers` whose fat AABBs overlap `bounds`. Returns
    /// the number of box tests.
    pub(super) fn each_near(
        &self,
        bounds: &Box3,
        layers: Option<u64>,
        visit: &mut dyn FnMut(u32),
    ) -> usize {
        self.half_spaces.iter().for_each(|&slot| visit(slot));
        self.each_leaf(layers, |boxes| boxes.overlapping(bounds), visit)
    }

    /// Gives every object that is paired with the one in `slot`, and some more. Returns the number
    /// of box tests.
    pub(super) fn each_neighbour(
        &self,
        store: &ObjectStore,
        slot: u32,
        visit: &mut dyn FnMut(u32),
    ) -> usize {
        let entry = store.entry(slot);
        let layers = Some(entry.masks().accepts);
        let Some(probe) = store.settings().half_space_probe(&entry.object.instance) else {
            return self.each_near(&entry.fat.into(), layers, visit);
        };
        self.half_spaces.iter().for_each(|&slot| visit(slot));
        self.each_leaf(layers, |boxes| probe.test(boxes, 0.0).1, visit)
    }

    /// Adds to `slots` the objects in the space with this `tree`, at any depth, and in `layers`. It
    /// gives up, and returns false, once there are more than `most`.
    pub(super) fn members(
        &self,
        store: &ObjectStore,
        (tree, layers): (u32, Option<Layers>),
        most: usize,
        slots: &mut Vec<u32>,
    ) -> bool {
        slots.extend(self.half_spaces.iter().filter(|&&slot| {
            let entry = store.entry(slot);
            self.bvh.holds(tree, entry.tree)
                && layers.is_none_or(|layers| layers.intersects(entry.object.layers()))
        }));
        let test = |boxes: &Boxes, _| (f32x4::ZERO, boxes.occupied());
        self.bvh.walk(
            tree,
            layers.map(Layers::bits),
            0.0,
            test,
            |_| {},
            |slot| {
                slots.push(slot);
                if slots.len() > most { STOP } else { 0.0 }
            },
        );
        slots.len() <= most
    }

    /// Gives a key for each cached pair whose greater slot has changed and whose lesser has not, and
    /// some more. Returns the number of box tests, or none if too much has changed to tell.
    pub(super) fn each_pair_below_changed(
        &self,
        store: &ObjectStore,
        visit: &mut dyn FnMut(u64),
    ) -> Option<usize> {
        if self.widespread || self.half_spaces.iter().any(|&slot| self.flags[slot as usize] != 0) {
            return None;
        }
        let stayed = self.changed.iter().filter(|&&slot| self.flags[slot as usize] & MOVED == 0);
        let boxes =
            stayed.map(|&slot| (slot, store.entry(slot).fat)).chain(self.left.iter().copied());
        let search = |(slot, bounds): (u32, Aabb)| {
            self.each_near(&bounds.into(), None, &mut |other| {
                if other < slot {
                    visit(pair_key(other, slot));
                }
            })
        };
        Some(boxes.map(search).sum())
    }

    /// Runs `search`, during which [`Self::find_pairs`] can be called.
    pub(super) fn with_marks<R>(&mut self, search: impl FnOnce(&Self) -> R) -> R {
        self.bvh.mark(&self.moved);
        let result = search(self);
        self.bvh.unmark(&self.moved);
        result
    }

    /// Fills `found` with the sorted keys of the pairs that have a moved object. Returns the number
    /// of box tests.
    pub(super) fn find_pairs(
        &self,
        store: &ObjectStore,
        found: &mut Vec<u64>,
        threads: Threads,
    ) -> usize {
        let box_tests =
            self.find_with_half_spaces(store, found) + self.bvh.marked_overlaps(found, threads);
        match threads {
            Threads::One => found.sort_unstable(),
            #[cfg(feature = "parallel")]
            Threads::Many => rayon::slice::ParallelSliceMut::par_sort_unstable(&mut found[..]),
        }
        found.dedup();
        if !self.ignored.is_empty() {
            let mut hint = 0;
            found.retain(|&key| self.ignored.find(key, &mut hint).is_none());
        }
        box_tests
    }

    fn find_with_half_spaces(&self, store: &ObjectStore, found: &mut Vec<u64>) -> usize {
        let mut box_tests = 0;
        for &slot in &self.half_spaces {
            let mut offer = |other: u32| {
                if self.may_pair(store, [slot, other]) {
                    found.push(pair_key(slot, other));
                }
            };
            if self.flags[slot as usize] & MOVED != 0 {
                box_tests += self.each_neighbour(store, slot, &mut offer);
            } else if let Some(probe) = store.settings().half_space_probe(store.instance(slot)) {
                for &other in self.moved.iter() {
                    let partner = store.entry(other);
                    if !partner.is_vacant() && !partner.object.geometry().is_half_space() {
                        box_tests += 1;
                        if probe.reaches(&partner.fat.into()) {
                            offer(other);
                        }
                    }
                }
            }
        }
        box_tests
    }

    #[cfg(test)]
    pub(super) fn validate(&self, store: &ObjectStore) {
        let mut leaves = 0;
        self.bvh.validate(&mut |slot, tree, bounds, masks| {
            let entry = store.entry(slot);
            assert!(!entry.is_vacant() && !self.is_half_space(slot));
            assert_eq!((tree, bounds, masks), (entry.tree, entry.fat.into(), entry.masks()));
            leaves += 1;
        });
        assert_eq!(leaves + self.half_spaces.len(), store.len());
        assert!(self.half_spaces.iter().all(|&slot| store.instance(slot).geometry.is_half_space()));
        for (slots, flag) in [(&self.changed, CHANGED), (&self.moved, MOVED)] {
            assert_eq!(self.flags.iter().filter(|&flags| flags & flag != 0).count(), slots.len());
            assert!(slots.iter().all(|&slot| self.flags[slot as usize] & flag != 0));
        }
        self.ignored.validate();
        for [first, second] in self.ignored.iter().map(|&key| [(key >> 32) as u32, key as u32]) {
            assert!(self.is_ignored([second, first]) && !store.entry(first).is_vacant());
        }
    }
}
