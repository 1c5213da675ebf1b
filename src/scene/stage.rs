//! All of a scene but the user's data. It is not generic, so it is compiled with this crate's
//! optimisation and not the game's.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use slotmap::{DefaultKey, SlotMap};

use super::edit::{Change, Entry, Serial};
use super::id::{ObjectId, new_tag, slot_of};
use super::lists::Buffer;
use super::pairs::PairCache;
use super::touches::Touches;
use super::{Event, Statistics};
use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::object::Object;
use crate::shape::{Composite, Geometry};
use crate::tag::TableKey;
use crate::tree::{Forest, push_tight};

/// Lists "by slot" run beside `keys`. A vacant slot holds a placeholder.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub(crate) tag: u32,
    pub(crate) accuracy: Accuracy,
    pub(crate) keys: SlotMap<DefaultKey, ()>,
    /// By slot.
    pub(crate) entries: Vec<Entry>,
    /// By slot. Apart from the entries, so that the pass over all pairs stays in cache.
    pub(super) changes: Vec<Change>,
    /// Whether any of `changes` is set.
    pub(super) changed: bool,
    /// The slots whose pairs must be looked for again.
    pub(super) fresh: Vec<u32>,
    /// Each space's tree in the forest.
    pub(crate) spaces: SlotMap<DefaultKey, u32>,
    /// Each tree's space.
    pub(crate) space_keys: Vec<DefaultKey>,
    pub(crate) forest: Forest,
    /// The slots of half-spaces, which stay out of the forest.
    pub(super) unbounded: BTreeSet<u32>,
    /// The slots of meshes and height fields, among which an edit looks for other holders.
    pub(super) editable: BTreeSet<u32>,
    pub(super) pairs: PairCache,
    /// The pairs that have begun, for each table and, with no key, for the plain events.
    pub(crate) touches: BTreeMap<Option<TableKey>, Touches>,
    pub(super) statistics: Statistics,
    pub(super) pair_list: Buffer<(ObjectId, ObjectId)>,
    pub(super) event_list: Buffer<Event>,
    /// Scratch for an edit of shared geometry.
    pub(super) holders: Vec<u32>,
    pub(super) serial: Serial,
}

impl Stage {
    pub(crate) fn new() -> Self {
        let mut spaces = SlotMap::new();
        let root = spaces.insert(0);
        Self {
            tag: new_tag(),
            accuracy: Accuracy::DEFAULT,
            keys: SlotMap::new(),
            entries: Vec::new(),
            changes: Vec::new(),
            changed: false,
            fresh: Vec::new(),
            spaces,
            space_keys: alloc::vec![root],
            forest: Forest::new(),
            unbounded: BTreeSet::new(),
            editable: BTreeSet::new(),
            pairs: PairCache::default(),
            touches: BTreeMap::new(),
            statistics: Statistics::default(),
            pair_list: Buffer::default(),
            event_list: Buffer::default(),
            holders: Vec::new(),
            serial: Serial::new(),
        }
    }

    pub(crate) fn slot(&self, id: ObjectId) -> Option<usize> {
        let slot = slot_of(id.key);
        self.entries
            .get(slot)
            .is_some_and(|entry| entry.key == id.key && id.tag == self.tag)
            .then_some(slot)
    }

    pub(super) fn checked_slot(&self, id: ObjectId) -> Result<usize, Error> {
        self.slot(id).ok_or_else(|| Error::unknown(&id, "scene"))
    }

    /// The id in a slot that is not vacant.
    #[inline]
    pub(crate) fn id(&self, slot: usize) -> ObjectId {
        ObjectId { key: self.entries[slot].key, tag: self.tag }
    }

    pub(super) fn insert(&mut self, object: Object) -> (ObjectId, usize) {
        let key = self.keys.insert(());
        let slot = self.occupy(key, object, 0);
        (self.id(slot), slot)
    }

    /// Puts `object` in the slot of a key that `keys` holds, and in the space with this `tree`.
    pub(crate) fn occupy(&mut self, key: DefaultKey, object: Object, tree: u32) -> usize {
        let slot = slot_of(key);
        while self.entries.len() <= slot {
            push_tight(&mut self.entries, Entry::vacant());
            push_tight(&mut self.changes, Change::default());
        }
        self.entries[slot] = Entry { object, key, tree, ..Entry::vacant() };
        self.refile(slot);
        slot
    }

    pub(super) fn remove(&mut self, slot: usize) -> Object {
        let entry = core::mem::replace(&mut self.entries[slot], Entry::vacant());
        self.keys.remove(entry.key);
        self.forest.remove(entry.tree, slot as u32);
        self.unbounded.remove(&(slot as u32));
        self.editable.remove(&(slot as u32));
        self.mark_fresh(slot);
        entry.object
    }

    pub(super) fn mark_fresh(&mut self, slot: usize) {
        self.changed = true;
        if !core::mem::replace(&mut self.changes[slot].fresh, true) {
            push_tight(&mut self.fresh, slot as u32);
        }
    }

    pub(super) fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.accuracy = accuracy;
        for slot in 0..self.entries.len() {
            if !self.entries[slot].is_vacant() {
                self.refile(slot);
            }
        }
    }

    /// Lends out the object `id`, and then gives its geometry to every object that shared it.
    /// While it is lent the others let go, so that a geometry with no outside holder is not copied.
    pub(super) fn edit_shared(
        &mut self,
        id: ObjectId,
        edit: &mut dyn FnMut(&mut Object),
    ) -> Result<(), Error> {
        struct Sharing<'a>(&'a mut Stage, usize);
        impl Drop for Sharing<'_> {
            fn drop(&mut self) {
                let Self(stage, lender) = self;
                while let Some(holder) = stage.holders.pop() {
                    let geometry = stage.entries[*lender].object.geometry().clone();
                    stage.entries[holder as usize].object.replace_geometry(geometry);
                    stage.refile(holder as usize);
                }
                stage.refile(*lender);
            }
        }
        let slot = self.checked_slot(id)?;
        let geometry = self.entries[slot].object.geometry();
        // Counting spares a scene of many separate meshes a search of them all for each.
        let (identity, others) = (geometry.editable_identity(), other_holders(geometry));
        for &other in self.editable.iter().filter(|&&other| other as usize != slot) {
            if self.holders.len() == others {
                break;
            }
            let object = &mut self.entries[other as usize].object;
            if object.geometry().editable_identity() == identity {
                object.replace_geometry(Geometry::placeholder());
                self.holders.push(other);
            }
        }
        edit(&mut Sharing(self, slot).0.entries[slot].object);
        Ok(())
    }
}

/// How many other handles, in any scene or none, share a mesh or a height field.
fn other_holders(geometry: &Geometry) -> usize {
    geometry.0.composite().and_then(Composite::sharing).map_or(0, |(_, holders)| holders - 1)
}
