//! One object as a scene holds it, and the guard that sees what an edit did to it.
//!
//! The BVH holds a fat AABB for each object, so most moves leave it alone. What a move always
//! records is how far any point went, which lets pairs that were well apart sit out a few frames.

use slotmap::{DefaultKey, Key};
use wide::f32x4;

use super::contacts::ContactOptions;
use super::id::slot_of;
use crate::accuracy::Accuracy;
use crate::bounds::Aabb;
use crate::math::lanes::{MinMax, root, sum, wide};
use crate::math::{Each, Placement, Vec3, max, min};
use crate::object::Object;
use crate::shape::{Geometry, Instance};
use crate::storage::{prefetch, prefetch_by};
use crate::tree::{Box3, Masks, PlaneProbe};

/// A fat AABB has this much space on every side, relative to its width: enough to turn in.
const ROOM: f32 = 0.05;
/// No turn takes an object past its bounding ball, so only this share of the space is kept there.
const ROOM_PAST_BALL: f32 = 0.3;
/// It also reaches ahead by this many moves like the last one.
const MOVES_AHEAD: f32 = 16.0;
/// The space around an object that stands still, relative to its shortest side. Rays pass closer
/// to a tight box, so this is only enough for the rounding of a shift of the origin.
const STILL_ROOM: f32 = 1.0 / 256.0;

/// A pass over the slots prefetches the entry that is this many further on.
pub(super) const AHEAD: usize = 8;

/// What decides how near two objects must be to make a pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) accuracy: Accuracy,
    /// Objects within its look-ahead are a close pair, though they do not touch.
    pub(super) contacts: ContactOptions,
}

impl Settings {
    /// The box that a bounded instance's fat AABB must surround.
    #[inline(always)]
    pub(super) fn bounds(&self, instance: &Instance) -> Box3 {
        let bounds = instance.loose_bounds(self.accuracy.tolerance());
        if self.contacts.look_ahead() > 0.0 {
            bounds.grown(0.501 * self.contacts.look_ahead())
        } else {
            bounds
        }
    }

    /// Passes the fat AABBs that pair with `instance`, if that is a half-space.
    pub(super) fn half_space_probe(&self, instance: &Instance) -> Option<PlaneProbe> {
        half_space_probe(instance, self.accuracy.tolerance(), 0.501 * self.contacts.look_ahead())
    }
}

/// Passes the boxes that come `within` a distance of `instance`, if that is a half-space.
pub(super) fn half_space_probe(
    instance: &Instance,
    tolerance: f32,
    within: f32,
) -> Option<PlaneProbe> {
    let placed = instance.placed(Vec3::ZERO);
    let normal = placed.half_space_normal()?;
    let rounding = 4.0 * f64::from(f32::EPSILON) * instance.position().abs().largest();
    let margin = placed.margin * (1.0 + f64::from(tolerance)) + f64::from(within);
    Some(PlaneProbe::new(normal, normal.dot(instance.position()) + margin + rounding))
}

/// The key follows the object's labels, since they are read together.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Entry {
    pub(super) object: Object,
    /// Null in a vacant slot.
    pub(super) key: DefaultKey,
    /// The box in the BVH.
    pub(super) fat: Aabb,
    /// That of the object's space.
    pub(super) tree: u32,
    /// Whether `fat` was sized for a steady motion.
    in_motion: bool,
}

/// All that the pass over the pairs needs of an object. It is kept apart to stay in the cache.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drift {
    /// The centre and the radius of a ball that holds all that touches the object.
    pub(super) ball: [f32; 4],
    /// At least how far any of its points has moved since pairs were last found; infinite if it
    /// changed in another way.
    pub(super) travel: f32,
}

/// What an edit did to an object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Edit {
    #[default]
    Nothing,
    /// It changed, and is still inside its fat AABB.
    Contained,
    /// It moved, and has a new fat AABB.
    Escaped,
    /// Nothing that was known of it holds.
    Replaced,
}

impl Entry {
    /// [`Self::reset`] is due before it is used.
    pub(super) fn new(key: DefaultKey, object: Object, tree: u32) -> Self {
        Self { object, fat: Aabb::UNBOUNDED, key, tree, in_motion: false }
    }

    pub(super) fn vacant() -> Self {
        Self::new(DefaultKey::null(), Object::new(Geometry::placeholder()), 0)
    }

    #[inline]
    pub(super) fn is_vacant(&self) -> bool {
        self.key.is_null()
    }

    #[inline]
    pub(super) fn masks(&self) -> Masks {
        Masks { member: self.object.layers().bits(), accepts: self.object.collides_with().bits() }
    }

    /// Prefetches each cache line of the object's geometry and placement.
    #[inline]
    pub(super) fn prefetch_instance(&self) {
        let instance = &self.object.instance;
        prefetch(&instance.placement.columns[0]);
        prefetch(&instance.placement.position);
        prefetch_by(&instance.geometry, Geometry::is_half_space);
        prefetch(&instance.is_orthogonal);
    }

    /// The same for its id, classes and layers.
    #[inline]
    pub(super) fn prefetch_labels(&self) {
        self.object.prefetch_labels();
        prefetch(&self.key);
    }

    #[inline]
    pub(super) fn prefetch(&self) {
        self.prefetch_instance();
        self.prefetch_labels();
    }

    /// Forgets all that was known of the object's place.
    pub(super) fn reset(&mut self, drift: &mut Drift, settings: &Settings) -> Edit {
        let instance = &self.object.instance;
        *drift = Drift {
            ball: instance.loose_ball(settings.accuracy.tolerance()),
            travel: f32::INFINITY,
        };
        self.fit(&settings.bounds(instance));
        Edit::Replaced
    }

    /// Records a change that says nothing of the next move. Points of the object went as far as
    /// `travel`.
    pub(super) fn follow(&mut self, drift: &mut Drift, travel: f32, settings: &Settings) -> Edit {
        let instance = &self.object.instance;
        drift.record(instance, travel, settings);
        let bounds = settings.bounds(instance);
        if instance.geometry.is_half_space() || !surrounds(&self.fat.into(), &bounds) {
            self.fit(&bounds);
            return Edit::Escaped;
        }
        Edit::Contained
    }

    /// Gives a fat AABB around `bounds`, to an object that is about to make `step` and stray from
    /// it by `sway`.
    pub(super) fn make_room(&mut self, bounds: &Box3, step: Vec3, sway: f32) -> Edit {
        self.fatten(bounds, wide(step.to_f32()), step.length() as f32 + sway);
        Edit::Escaped
    }

    /// Subtracts `offset` from the position, and from the fat AABB as the BVH does.
    pub(super) fn shift(
        &mut self,
        drift: &mut Drift,
        offset: [f32; 3],
        settings: &Settings,
    ) -> Edit {
        let position = &mut self.object.instance.placement.position;
        let (before, after) = (*position, *position - wide(offset));
        *position = after;
        self.fat = shifted(&self.fat.into(), offset).to_aabb();
        // Knuth's two-sum gives the rounding of each difference exactly.
        let (taken, offset) = (before - after, wide(offset));
        let rounding = sum(((before - (after + taken)) + (taken - offset)).abs());
        match self.follow(drift, rounding, settings) {
            Edit::Contained if rounding == 0.0 => Edit::Nothing,
            edit => edit,
        }
    }

    /// Gives the fat AABB of an object that stands still.
    fn fit(&mut self, bounds: &Box3) {
        let [x, y, z, _] = (bounds.max - bounds.min).to_array();
        (self.fat, self.in_motion) =
            (bounds.grown(STILL_ROOM * min(min(x, y), z)).to_aabb(), false);
    }

    /// Gives the fat AABB of an object that has just made `step`.
    fn fatten(&mut self, bounds: &Box3, step: f32x4, travel: f32) {
        let (width, speed) = (bounds.width(), root(sum(step * step)));
        // A jump says nothing about the next move, and room for it would only find false pairs.
        let jumped = speed > 4.0 * width;
        let moves = if jumped { 0.0 } else { min(MOVES_AHEAD, max(0.5 * width / speed, 1.0)) };
        // Objects that set off together would outgrow their boxes together, again and again. So
        // the first box gets a share of the space, spread evenly over the slots.
        let phase = (slot_of(self.key) as u32).wrapping_mul(0x9E37_79B9) >> 24;
        let share = if self.in_motion && !jumped { 1.0 } else { (phase + 1) as f32 / 256.0 };
        let room = min(ROOM * width, MOVES_AHEAD * travel) * share;
        let (roomy, ahead) = (bounds.grown(room), step * f32x4::splat(moves * share));
        let instance = &self.object.instance;
        let (center, radius) = (instance.placement.position, wide([instance.bounding_radius; 3]));
        let ball = Box3 { min: center - radius, max: center + radius }
            .merged(bounds)
            .grown(ROOM_PAST_BALL * room);
        let bounds = Box3 { min: roomy.min.lane_max(ball.min), max: roomy.max.lane_min(ball.max) };
        let (min, max) =
            (bounds.min + ahead.lane_min(f32x4::ZERO), bounds.max + ahead.lane_max(f32x4::ZERO));
        (self.fat, self.in_motion) = (Box3 { min, max }.to_aabb(), true);
    }
}

/// With space on every side. So objects whose boxes touch have fat AABBs that overlap by more than
/// a point, and a shift of the origin, which can round two sides together, makes no new such pair.
#[inline]
pub(super) fn surrounds(fat: &Box3, bounds: &Box3) -> bool {
    (fat.min.simd_lt(bounds.min) & bounds.max.simd_lt(fat.max)).to_bitmask() == 0b0111
}

/// The fourth lane stays zero.
#[inline]
pub(super) fn shifted(bounds: &Box3, offset: [f32; 3]) -> Box3 {
    Box3 { min: bounds.min - wide(offset), max: bounds.max - wide(offset) }
}

impl Drift {
    #[inline]
    fn record(&mut self, instance: &Instance, travel: f32, settings: &Settings) {
        // The last factor covers the roundings on the way here.
        self.travel = (self.travel + travel) * (1.0 + 8.0 * f32::EPSILON);
        self.ball = instance.loose_ball(settings.accuracy.tolerance());
    }
}

/// Watches an object while the user edits it. Dropping it records the change, even in a panic.
pub(super) struct EditGuard<'a> {
    entry: &'a mut Entry,
    drift: &'a mut Drift,
    settings: &'a Settings,
    outcome: &'a mut Edit,
    before: Placement,
    seal: u32,
}

impl<'a> EditGuard<'a> {
    /// `serial` differs from one edit of this entry to the next.
    #[inline]
    pub(super) fn new(
        entry: &'a mut Entry,
        drift: &'a mut Drift,
        settings: &'a Settings,
        serial: u32,
        outcome: &'a mut Edit,
    ) -> Self {
        // The address tells apart the entries that are edited under one serial.
        let seal =
            (serial.wrapping_mul(0x9E37_79B4) ^ core::ptr::from_ref(entry).addr() as u32) | 3;
        entry.object.seal = seal;
        Self { before: entry.object.instance.placement, entry, drift, settings, outcome, seal }
    }

    #[inline]
    pub(super) fn object(&mut self) -> &mut Object {
        &mut self.entry.object
    }

    #[inline]
    fn finish(&mut self) -> Edit {
        let Self { entry, drift, settings, before, .. } = self;
        let seal = core::mem::take(&mut entry.object.seal);
        if seal | Object::SAME_CLASSES != self.seal {
            return entry.reset(drift, settings);
        }
        let instance = &entry.object.instance;
        let after = &instance.placement;
        let [x, y, z] = [0, 1, 2].each(|axis| after.columns[axis] - before.columns[axis]);
        let step = after.position - before.position;
        if (x.abs() + y.abs() + z.abs() + step.abs()).simd_eq(f32x4::ZERO).all() {
            let same = seal == self.seal && same_bits(before, after);
            return if same { Edit::Nothing } else { Edit::Contained };
        }
        if instance.geometry.is_half_space() {
            return entry.reset(drift, settings);
        }
        // The Frobenius norm bounds how far the matrix's change moves a unit vector. The small
        // terms cover squares that underflow.
        let turn = (root(sum(x * x + y * y + z * z)) + 1e-18) * instance.local_radius;
        // The gap that counts as touching grows with the object.
        let turn = turn * (1.0 + settings.accuracy.tolerance());
        let travel = root(sum(step * step)) + 1e-18 + turn;
        drift.record(instance, travel, settings);
        let bounds = settings.bounds(instance);
        // An object that has shrunk a great deal should not keep its old box.
        if surrounds(&entry.fat.into(), &bounds) && turn <= bounds.width() * 4.0 {
            return Edit::Contained;
        }
        entry.fatten(&bounds, step, travel);
        Edit::Escaped
    }
}

impl Drop for EditGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.outcome = self.finish();
    }
}

/// A getter can tell apart two placements with equal matrices, so a rollback must as well.
#[inline(never)]
fn same_bits(first: &Placement, second: &Placement) -> bool {
    let differences = |first: &[f32], second: &[f32]| {
        first.iter().zip(second).fold(0, |bits, (a, b)| bits | a.to_bits() ^ b.to_bits())
    };
    let bits = differences(&first.matrix(), &second.matrix())
        | differences(&first.turn, &second.turn)
        | differences(&first.scale, &second.scale);
    bits == 0
}
