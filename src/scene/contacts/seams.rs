//! Seamless layers: which objects count as one surface with those of a pair, and whether that has
//! changed since the pair's manifolds were computed.

use smallvec::SmallVec;

use crate::math::Each;
use crate::math::lanes::MinMax;
use crate::scene::broad_phase::{BroadPhase, MOVED};
use crate::scene::store::ObjectStore;
use crate::storage::{Tracked, clone_by_field};
use crate::tag::Layers;
use crate::tree::Box3;

/// Objects that are this near, relative to the size of the body that meets them, may be joined. The
/// manifold code decides whether they are.
const JOIN: f32 = 0.05;

/// The sorted slots of the objects that are one surface with the first of a pair, and with the second.
pub(super) type Neighbours = [SmallVec<[u32; 32]>; 2];

/// What a record keeps of its neighbours.
#[derive(Clone, Copy, Debug)]
pub(super) struct SeamNote {
    /// The edition of the pair cache in which they were last looked for.
    edition: u64,
    /// A hash of their slots.
    slots: u64,
}

impl SeamNote {
    pub(super) fn new(edition: u64, neighbours: &Neighbours) -> Self {
        let mix = |hash: u64, value: u32| {
            (hash.rotate_left(29) ^ u64::from(value)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let side = |hash, slots: &[u32]| slots.iter().copied().fold(mix(hash, u32::MAX), mix);
        Self { edition, slots: side(side(0, &neighbours[0]), &neighbours[1]) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct SeamChange {
    edition: u64,
    is_seamless: bool,
}

#[derive(Debug, Default)]
pub(in crate::scene) struct SeamLog {
    /// By slot, the last time that a seamless object changed, or that another may have changed
    /// which ones it can pair with.
    changes: Tracked<SeamChange>,
    /// The last edition in which a seamless object changed, came or went.
    edition: u64,
}
clone_by_field!(SeamLog { changes, edition });

#[inline]
fn is_seamless(store: &ObjectStore, slot: u32) -> bool {
    store.entry(slot).object.layers().intersects(store.settings().contacts.seamless())
}

impl SeamLog {
    /// Follows the changes that have made an `edition` of the pair cache.
    pub(in crate::scene) fn follow(
        &mut self,
        store: &ObjectStore,
        broad_phase: &BroadPhase,
        edition: u64,
    ) {
        if store.settings().contacts.seamless() == Layers::NONE {
            return;
        }
        for &slot in broad_phase.changed() {
            self.changes.reach(slot as usize, SeamChange::default);
            // A change of layers, or of the object in the slot, counts as a move.
            let was_seamless = self.changes[slot as usize].is_seamless;
            if was_seamless || broad_phase.flags()[slot as usize] & MOVED != 0 {
                let is_seamless = !store.entry(slot).is_vacant() && is_seamless(store, slot);
                self.changes[slot as usize] = SeamChange { edition, is_seamless };
                if was_seamless || is_seamless {
                    self.edition = edition;
                }
            }
        }
    }

    fn is_unchanged(&self, slots: &[u32], note: &SeamNote) -> bool {
        slots.iter().all(|&slot| self.changes[slot as usize].edition <= note.edition)
    }

    /// Whether a pair is known, without a search, to have the very neighbours of its `note`.
    #[inline]
    pub(super) fn is_current(&self, store: &ObjectStore, slots: [u32; 2], note: &SeamNote) -> bool {
        self.changes.is_empty()
            || !is_seamless(store, slots[0]) && !is_seamless(store, slots[1])
            || self.edition <= note.edition && self.is_unchanged(&slots, note)
    }

    /// Whether `neighbours` are those of a `note`, and as they were then.
    pub(super) fn confirms(&self, neighbours: &Neighbours, note: &SeamNote) -> bool {
        SeamNote::new(note.edition, neighbours).slots == note.slots
            && neighbours.iter().all(|slots| self.is_unchanged(slots, note))
    }
}

/// For each seamless object of a pair, the others that adjoin it near its partner, and can pair
/// with that. It goes by the objects' own boxes, since the fat ones depend on the past. Also
/// returns the number of box tests.
pub(super) fn neighbours(
    store: &ObjectStore,
    broad_phase: &BroadPhase,
    slots: [u32; 2],
) -> (Neighbours, usize) {
    let (options, tolerance) = (&store.settings().contacts, store.accuracy().tolerance());
    let bounds = |slot: u32| {
        let instance = store.instance(slot);
        (!instance.geometry.is_half_space()).then(|| instance.loose_bounds(tolerance))
    };
    let (mut found, mut box_tests) = (Neighbours::default(), 0);
    for side in (0..2).filter(|&side| is_seamless(store, slots[side])) {
        let [own, partner] = [slots[side], slots[1 - side]];
        let reach = options.look_ahead() + options.reuse();
        let region = match [bounds(own), bounds(partner).map(|bounds| bounds.grown(reach))] {
            [Some(own), Some(near)] => {
                Box3 { min: own.min.lane_max(near.min), max: own.max.lane_min(near.max) }
            }
            [Some(only), None] | [None, Some(only)] => only,
            [None, None] => continue,
        };
        let [first_size, second_size] = slots.each(|slot| store.instance(slot).size);
        let region = region.grown(JOIN * crate::math::min(first_size, second_size));
        let layers = Some(options.seamless().bits());
        box_tests += broad_phase.each_near(&region, layers, &mut |other| {
            if other != own
                && is_seamless(store, other)
                && broad_phase.may_pair(store, [other, partner])
                && bounds(other).is_none_or(|bounds| bounds.overlaps(&region))
            {
                found[side].push(other);
            }
        });
        found[side].sort_unstable();
    }
    (found, box_tests)
}
