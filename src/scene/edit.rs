//! Gives objects to the user's closures, and keeps the core in step with what those do.

use smallvec::SmallVec;

use super::broad_phase::{ESCAPES, LocalEdit};
use super::entry::{AHEAD, Edit};
use super::id::{ObjectId, slot_of};
use super::scene_core::SceneCore;
use crate::error::Error;
use crate::math::Vec3;
use crate::object::Object;
use crate::shape::{Composite, EditLog, Geometry, Instance, Kind};
use crate::tree::Box3;

/// Past this many local edits between two searches for pairs, an object counts as wholly changed.
const MOST_LOCAL_EDITS: usize = 4096;

/// Tells the core of the edit in one slot, even if the user's closure panics.
struct Recording<'a> {
    core: &'a mut SceneCore,
    slot: usize,
    edit: Edit,
}

impl Drop for Recording<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.edit != Edit::Nothing {
            self.core.store.record(self.slot, self.edit);
            self.core.tell_broad_phase(self.slot, self.edit);
        }
    }
}

/// [`Recording`] for many slots in turn. The objects that need a new leaf wait for each other.
struct Batch<'a> {
    recording: Recording<'a>,
    escapes: SmallVec<[u32; ESCAPES]>,
}

impl Batch<'_> {
    #[inline]
    fn record(&mut self) {
        let Recording { core, slot, edit } = &mut self.recording;
        match core::mem::take(edit) {
            Edit::Nothing => {}
            Edit::Contained => {
                core.store.record(*slot, Edit::Contained);
                core.broad_phase.mark_changed(*slot as u32);
            }
            edit => {
                core.store.record(*slot, edit);
                self.escapes.push(*slot as u32);
                if self.escapes.len() == ESCAPES {
                    self.flush();
                }
            }
        }
    }

    fn flush(&mut self) {
        let SceneCore { store, broad_phase, .. } = self.recording.core;
        broad_phase.place_all(&self.escapes, |slot| store.entry(slot));
        self.escapes.clear();
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

/// Gives one object's geometry back to those that shared it, even if the user's closure panics.
struct Sharing<'a> {
    core: &'a mut SceneCore,
    slot: usize,
    /// The size and the bounding radius that the object had, which the others have kept.
    measures: [f32; 2],
    log: Option<EditLog>,
}

impl Drop for Sharing<'_> {
    fn drop(&mut self) {
        let Self { core, slot, .. } = self;
        let geometry = &mut core.store.object_mut(*slot).instance.geometry;
        let mut region = None;
        if let (Some(before), Kind::Composite(composite)) = (&self.log, &mut geometry.0) {
            region = composite.edit_log().and_then(|log| log.changes_since(before));
            composite.restart_edit_log();
        }
        core.follow_edit(*slot, self.measures, region);
        while let Some(holder) = core.scratch.slots.pop() {
            let geometry = core.store.object(*slot).geometry().clone();
            let object = core.store.object_mut(holder as usize);
            let measures = measures(&object.instance);
            object.replace_geometry(geometry);
            core.follow_edit(holder as usize, measures, region);
        }
    }
}

fn measures(instance: &Instance) -> [f32; 2] {
    [instance.size, instance.bounding_radius]
}

impl SceneCore {
    #[inline]
    fn edit_slot<R>(&mut self, slot: usize, edit: impl FnOnce(&mut Object) -> R) -> R {
        let recording = &mut Recording { core: self, slot, edit: Edit::Nothing };
        let mut slots = recording.core.store.open();
        let mut guard = slots.guard(slot, &mut recording.edit);
        edit(guard.object())
    }

    pub(super) fn update(
        &mut self,
        id: ObjectId,
        edit: &mut dyn FnMut(&mut Object),
    ) -> Result<(), Error> {
        self.store.prefetch(slot_of(id.key));
        let slot = self.store.checked_slot(id)?;
        self.edit_slot(slot, edit);
        Ok(())
    }

    /// `edit` also gets the id and the slot.
    pub(super) fn update_all(
        &mut self,
        edit: &mut dyn FnMut(ObjectId, usize, &mut Object) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut outcome, count) = (Ok(()), self.store.slot_count());
        let recording = Recording { core: self, slot: 0, edit: Edit::Nothing };
        let mut batch = Batch { recording, escapes: SmallVec::new() };
        for slot in 0..count {
            let Recording { core: SceneCore { store, .. }, slot: open, edit: made } =
                &mut batch.recording;
            store.prefetch(slot + AHEAD);
            if !store.entry(slot as u32).is_vacant() {
                *open = slot;
                let id = store.id(slot);
                if let Err(error) = edit(id, slot, store.open().guard(slot, made).object()) {
                    outcome = outcome.and(Err(error));
                }
                batch.record();
            }
        }
        outcome
    }

    /// Has `edit` change the geometry of the object `id`, and then gives that to every object that
    /// shared it. Meanwhile the others let go, so that a geometry with no outside holder is not
    /// copied. If the geometry keeps an [`EditLog`], only the pairs near the change are tested again.
    pub(super) fn edit_shared(
        &mut self,
        id: ObjectId,
        edit: &mut dyn FnMut(&mut Object),
    ) -> Result<(), Error> {
        let slot = self.store.checked_slot(id)?;
        self.scratch.slots.clear();
        self.scratch.slots.extend(self.store.other_holders(slot));
        for &holder in self.scratch.slots.iter() {
            self.store.object_mut(holder as usize).instance.geometry = Geometry::placeholder();
        }
        let instance = self.store.instance(slot as u32);
        let (measures, log) =
            (measures(instance), instance.geometry.0.composite().and_then(Composite::edit_log));
        let sharing = Sharing { core: self, slot, measures, log };
        edit(sharing.core.store.object_mut(slot));
        Ok(())
    }

    /// Follows a change to an object's geometry within a local `region`, or else anywhere.
    fn follow_edit(&mut self, slot: usize, [size, radius]: [f32; 2], region: Option<Box3>) {
        let instance = self.store.instance(slot as u32);
        // The size sets the gap that counts as touching, everywhere on the object.
        let is_local =
            instance.size == size && self.broad_phase.local_edits().len() < MOST_LOCAL_EDITS;
        let Some(region) = region.filter(|_| is_local) else { return self.reset(slot) };
        if region != Box3::EMPTY {
            let (settings, frame) = (self.store.settings(), instance.placement.frame(Vec3::ZERO));
            let [low, high] = region.corners();
            let center = frame.apply((low + high) * 0.5);
            let sides = frame.linear.scaled((high - low) * 0.5);
            // Twice the tolerance also covers the rounding of the object's own numbers.
            let tolerance =
                2.0 * (settings.accuracy.tolerance() + f32::EPSILON) * instance.bounding_radius;
            let margin = f64::from(instance.margin + tolerance + settings.contacts.look_ahead())
                + instance.geometry.0.inner_margin();
            let half = sides.x.abs() + sides.y.abs() + sides.z.abs() + Vec3::splat(margin);
            let (region, grew) =
                (Box3::around(center - half, center + half), instance.bounding_radius > radius);
            self.broad_phase.add_local_edit(LocalEdit { slot: slot as u32, region, grew });
        }
        let edit = self.store.follow(slot);
        self.tell_broad_phase(slot, edit);
    }
}
