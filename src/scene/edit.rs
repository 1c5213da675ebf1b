//! Keeps the tree and the pair cache in step with edits to objects.
//!
//! The tree holds a roomy box for each object, so most moves leave it alone. What a move always
//! records is how far any point went, which lets pairs that were well apart sit out a few frames.

use core::sync::atomic::{AtomicU32, Ordering};

use slotmap::{DefaultKey, Key};
use wide::f32x4;

use super::id::ObjectId;
use super::stage::Stage;
use crate::bounds::Aabb;
use crate::error::Error;
use crate::math::lanes::{root, sum, wide};
use crate::math::{Each, max, min};
use crate::object::Object;
use crate::shape::Geometry;
use crate::tree::{Box3, Masks};

/// A roomy box has this much space on every side, relative to its width: enough to turn in.
const ROOM: f32 = 0.09;
/// It also reaches ahead by this many moves like the last one.
const MOVES_AHEAD: f32 = 16.0;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) object: Object,
    /// The box in the tree.
    pub(super) roomy: Aabb,
    /// Null in a vacant slot.
    pub(crate) key: DefaultKey,
    /// That of the object's space.
    pub(crate) tree: u32,
}

/// Where an object is, and what has happened to it since pairs were last found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Change {
    /// The centre and the radius of a ball that holds all that touches the object.
    pub(super) ball: [f32; 4],
    /// At least how far any of its points has moved; infinite if it changed in another way.
    pub(super) travel: f32,
    /// Its box in the tree is new, or gone.
    pub(super) fresh: bool,
    /// What the tree has yet to be told. It is only ever set inside an update.
    due: Due,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Due {
    #[default]
    Nothing,
    NewBox,
    Everything,
}

/// Numbers a scene's loans. A clone starts somewhere new, so that after a rollback an object that
/// was kept from an earlier loan does not pass for the one that was lent.
#[derive(Debug)]
pub(super) struct Serial(u32);

impl Serial {
    pub(super) fn new() -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        Self(MADE.fetch_add(0x61C8_8647, Ordering::Relaxed))
    }

    #[inline(always)]
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(1);
        self.0
    }
}

impl Clone for Serial {
    fn clone(&self) -> Self {
        Self::new()
    }
}

/// An object on loan. Dropping it records the change, even if the borrower panics.
struct Loan<'a> {
    entry: &'a mut Entry,
    change: &'a mut Change,
    before: [[f32; 3]; 4],
    seal: u32,
    tolerance: f32,
}

#[inline(always)]
fn length_of_squares(squares: f32x4) -> f32 {
    root(sum(squares))
}

impl Entry {
    pub(super) fn vacant() -> Self {
        Self {
            object: Object::new(Geometry::placeholder()),
            roomy: Aabb::UNBOUNDED,
            key: DefaultKey::null(),
            tree: 0,
        }
    }

    #[inline]
    pub(crate) fn is_vacant(&self) -> bool {
        self.key.is_null()
    }

    #[inline(always)]
    pub(super) fn masks(&self) -> Masks {
        Masks { member: self.object.layers().bits(), accepts: self.object.collides_with().bits() }
    }

    /// Reads something from each of the entry's cache lines.
    #[inline(always)]
    pub(super) fn sample(&self) -> u32 {
        let instance = &self.object.instance;
        let placed = u32::from(instance.geometry.is_half_space())
            ^ instance.placement.position[2].to_bits()
            ^ instance.bounding_radius.to_bits();
        placed ^ self.object.classes().len() as u32 ^ self.object.layers().bits() as u32 ^ self.tree
    }

    #[inline(always)]
    fn columns(&self) -> [[f32; 3]; 4] {
        let placement = &self.object.instance.placement;
        [placement.columns[0], placement.columns[1], placement.columns[2], placement.position]
    }

    /// `serial` differs from one loan of this entry to the next.
    #[inline(always)]
    fn lend<'a>(&'a mut self, change: &'a mut Change, serial: u32, tolerance: f32) -> Loan<'a> {
        // The address tells apart the entries that are lent under one serial.
        let seal = (serial.wrapping_mul(0x9E37_79B2) ^ core::ptr::from_ref(self).addr() as u32) | 1;
        self.object.seal = seal;
        Loan { before: self.columns(), entry: self, change, seal, tolerance }
    }
}

impl Drop for Loan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if core::mem::take(&mut self.entry.object.seal) != self.seal {
            self.change.due = Due::Everything;
            return;
        }
        let after = self.entry.columns();
        let [x, y, z, step] =
            [0, 1, 2, 3].each(|column| wide(after[column]) - wide(self.before[column]));
        if (x.abs() + y.abs() + z.abs() + step.abs()).simd_eq(f32x4::ZERO).all() {
            return;
        }
        let instance = &self.entry.object.instance;
        if instance.geometry.is_half_space() {
            self.change.due = Due::Everything;
            return;
        }
        // The Frobenius norm bounds how far the matrix's change moves a unit vector. The small
        // terms cover squares that underflow, and the last factor the roundings here.
        let turn = (length_of_squares(x * x + y * y + z * z) + 1e-18) * instance.local_radius;
        // The gap that counts as touching grows with the object.
        let turn = turn * (1.0 + self.tolerance);
        let travel = length_of_squares(step * step) + 1e-18 + turn;
        self.change.travel = (self.change.travel + travel) * (1.0 + 8.0 * f32::EPSILON);
        self.change.ball = instance.loose_ball(self.tolerance);
        let bounds = instance.loose_bounds(self.tolerance);
        let roomy = Box3::from(self.entry.roomy);
        // An object that has shrunk a great deal should not keep its old box.
        if !roomy.contains(&bounds) || turn > bounds.width() * 4.0 {
            self.entry.roomy = with_room(&bounds, step, travel).to_aabb();
            self.change.due = Due::NewBox;
        }
    }
}

/// `bounds`, grown for an object that has just made `step`.
fn with_room(bounds: &Box3, step: f32x4, travel: f32) -> Box3 {
    let (width, speed) = (bounds.width(), length_of_squares(step * step));
    // A jump says nothing about the next move, and room for it would only find false pairs.
    let moves =
        if speed > 4.0 * width { 0.0 } else { min(MOVES_AHEAD, max(0.5 * width / speed, 1.0)) };
    let room = wide([min(ROOM * width, MOVES_AHEAD * travel); 3]);
    let ahead = step * f32x4::splat(moves);
    Box3 {
        min: bounds.min - room + ahead.fast_min(f32x4::ZERO),
        max: bounds.max + room + ahead.fast_max(f32x4::ZERO),
    }
}

/// Tells the tree of the loans in some slots, even if a borrower panics.
struct Settling<'a>(&'a mut Stage, core::ops::Range<usize>);

impl Drop for Settling<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let Self(stage, slots) = self;
        for slot in slots {
            let change = &mut stage.changes[slot];
            stage.changed |= change.travel != 0.0;
            match core::mem::take(&mut change.due) {
                Due::Nothing => {}
                Due::NewBox => stage.place(slot),
                Due::Everything => stage.refile(slot),
            }
        }
    }
}

impl Stage {
    #[inline(always)]
    fn lend_slot<R>(&mut self, slot: usize, edit: impl FnOnce(&mut Object) -> R) -> R {
        let (serial, tolerance) = (self.serial.next(), self.accuracy.tolerance());
        let settling = Settling(self, slot..slot + 1);
        let loan = settling.0.entries[slot].lend(&mut settling.0.changes[slot], serial, tolerance);
        edit(&mut loan.entry.object)
    }

    pub(super) fn update(
        &mut self,
        id: ObjectId,
        edit: &mut dyn FnMut(&mut Object),
    ) -> Result<(), Error> {
        let slot = self.checked_slot(id)?;
        self.lend_slot(slot, edit);
        Ok(())
    }

    /// `edit` also gets the id and the slot.
    pub(super) fn update_all(
        &mut self,
        edit: &mut dyn FnMut(ObjectId, usize, &mut Object) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for slot in 0..self.entries.len() {
            if !self.entries[slot].is_vacant() {
                let id = self.id(slot);
                if let Err(error) = self.lend_slot(slot, |object| edit(id, slot, object)) {
                    outcome = outcome.and(Err(error));
                }
            }
        }
        outcome
    }

    /// `data` runs beside the entries.
    #[cfg(feature = "parallel")]
    pub(super) fn par_update_all<D: Send>(
        &mut self,
        data: &mut [D],
        edit: &(dyn Fn(ObjectId, &mut Object, &mut D) -> Result<(), Error> + Sync),
    ) -> Result<(), Error> {
        use rayon::prelude::*;

        const CHUNK: usize = 512;
        let (serial, tolerance, tag, count) =
            (self.serial.next(), self.accuracy.tolerance(), self.tag, self.entries.len());
        let settling = Settling(self, 0..count);
        let chunks = (
            settling.0.entries.par_chunks_mut(CHUNK),
            settling.0.changes.par_chunks_mut(CHUNK),
            data.par_chunks_mut(CHUNK),
        );
        let run = |(entries, changes, data): (&mut [Entry], &mut [Change], &mut [D])| {
            lend_each(entries, changes, (serial, tolerance, tag), &mut |id, index, object| {
                edit(id, object, &mut data[index])
            })
        };
        chunks.into_par_iter().map(run).reduce(|| Ok(()), Result::and)
    }

    fn place(&mut self, slot: usize) {
        let entry = &self.entries[slot];
        self.forest.place(entry.tree, slot as u32, entry.roomy.into(), entry.masks());
        self.mark_fresh(slot);
    }

    /// Forgets all that was known of the object in `slot`.
    pub(super) fn refile(&mut self, slot: usize) {
        let (entry, id) = (&mut self.entries[slot], slot as u32);
        let geometry = entry.object.geometry();
        for (slots, belongs) in [
            (&mut self.unbounded, geometry.is_half_space()),
            (&mut self.editable, geometry.editable_identity().is_some()),
        ] {
            if belongs {
                slots.insert(id)
            } else {
                slots.remove(&id)
            };
        }
        self.changes[slot].travel = f32::INFINITY;
        self.changes[slot].ball = entry.object.instance.loose_ball(self.accuracy.tolerance());
        if geometry.is_half_space() {
            self.forest.remove(entry.tree, id);
            return self.mark_fresh(slot);
        }
        // What stands still needs no room, and rays pass closer to a tight box.
        entry.roomy = entry.object.instance.loose_bounds(self.accuracy.tolerance()).to_aabb();
        self.place(slot);
    }
}

/// Lends out each of some entries, and returns the first error.
#[cfg(feature = "parallel")]
fn lend_each(
    entries: &mut [Entry],
    changes: &mut [Change],
    (serial, tolerance, tag): (u32, f32, u32),
    edit: &mut dyn FnMut(ObjectId, usize, &mut Object) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut outcome = Ok(());
    for (index, (entry, change)) in
        entries.iter_mut().zip(changes).enumerate().filter(|(_, (entry, _))| !entry.is_vacant())
    {
        let id = ObjectId { key: entry.key, tag };
        outcome =
            outcome.and(edit(id, index, &mut entry.lend(change, serial, tolerance).entry.object));
    }
    outcome
}
