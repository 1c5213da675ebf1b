//! Sweeps of one object through a scene.

use super::id::{ObjectId, slot_of};
use super::lists::Found;
use super::view::{Hits, Keep, View};
use crate::math::{Each, Vec3, above, min};
use crate::motion::Motion;
use crate::object::Object;
use crate::query::{Joined, Pair, SweepHit, Wanted, speed};
use crate::shape::Instance;
use crate::tag::Layers;
use crate::tree::{Box3, Boxes, PathProbe, Probe};

/// A box that holds `mover` at every angle that it turns through.
fn rotating_bounds(mover: &Instance, turn: Vec3, tolerance: f32) -> Box3 {
    let bounds = mover.loose_bounds(tolerance);
    let Some(axis) = turn.unit() else { return bounds };
    let radius = f64::from(mover.bounding_radius) * (1.001 + 2.0 * f64::from(tolerance));
    // No point moves along the axis, or further than its arc across it.
    let across = Vec3::from(Vec3::AXES.each(|along| along.cross(axis).length()));
    let (growth, [least, most]) = (across * (radius * min(turn.length(), 2.0)), bounds.corners());
    let (center, radius) = (mover.position(), Vec3::splat(radius));
    bounds.merged(&Box3::around(
        (least - growth).max(center - radius),
        (most + growth).min(center + radius),
    ))
}

impl View<'_> {
    pub(crate) fn sweep_hit(
        &self,
        mover: &Object,
        motion: &Motion,
        wanted: Wanted,
    ) -> Option<(ObjectId, SweepHit)> {
        let mut hits = Hits::new(Keep::One(wanted), 1.0);
        self.sweeps(&mover.instance, motion, &mut hits);
        hits.into_best()
    }

    pub(crate) fn all_sweep_hits(
        &self,
        mover: &Object,
        motion: &Motion,
    ) -> Found<(ObjectId, SweepHit)> {
        let mut hits = Hits::new(Keep::All, 1.0);
        self.sweeps(&mover.instance, motion, &mut hits);
        hits.into_all()
    }

    fn sweeps(&self, mover: &Instance, motion: &Motion, hits: &mut Hits<SweepHit>) {
        let seamless = if motion.blocking_only {
            self.core.store.settings().contacts.seamless()
        } else {
            Layers::NONE
        };
        if seamless != Layers::NONE {
            self.sweep_seamless(mover, motion, seamless, hits);
        }
        let (motions, wanted) = ([motion, &Motion::default()], hits.wanted());
        let speed = speed(motion.translation);
        self.along(mover, motion, 0.0, hits.key_limit(speed), |id, object| {
            if !object.layers().intersects(seamless)
                && let Some(hit) = self
                    .with_pair(mover, id, object, |pair| pair.sweep(motions, hits.limit, wanted))
            {
                hits.offer(hit.t, id, hit);
            }
            hits.key_limit(speed)
        });
    }

    /// Sweeps against the objects in the `seamless` layers, as one surface.
    #[inline(never)]
    fn sweep_seamless(
        &self,
        mover: &Instance,
        motion: &Motion,
        seamless: Layers,
        hits: &mut Hits<SweepHit>,
    ) {
        let (store, speed) = (&self.core.store, speed(motion.translation));
        // Slots are in the order of their ids.
        let obstacles = |mut limit: f64,
                         pad: f64,
                         visit: &mut dyn FnMut(usize, &Pair<'_>) -> f64| {
            let key_limit =
                |limit: f64| Probe::limit(limit * if speed > 0.0 { speed } else { 1.0 });
            self.along(mover, motion, pad, key_limit(limit), |id, object| {
                if object.layers().intersects(seamless) {
                    limit = self.with_pair(mover, id, object, |pair| visit(slot_of(id.key), pair));
                }
                key_limit(limit)
            });
        };
        let still = Motion::default();
        let surface = Joined::new([motion, &still], &obstacles);
        let offer = |found: Option<(usize, SweepHit)>, hits: &mut Hits<SweepHit>| {
            if let Some((slot, hit)) = found {
                hits.offer(hit.t, store.id(slot), hit);
            }
        };
        if hits.keep != Keep::All {
            return offer(surface.first_hit(1.0, Wanted::First), hits);
        }
        let stance = surface.stance();
        obstacles(1.0, 0.0, &mut |slot, pair| {
            offer(surface.hit_on(pair, stance).map(|hit| (slot, hit)), hits);
            1.0
        });
    }

    /// Gives the objects that `mover` could come within `pad` of. `visit` gives the new limit.
    #[inline]
    fn along(
        &self,
        mover: &Instance,
        motion: &Motion,
        pad: f64,
        limit: f32,
        visit: impl FnMut(ObjectId, &Object) -> f32,
    ) {
        let bounds = rotating_bounds(mover, motion.turn, self.accuracy().tolerance());
        let bounds = if pad > 0.0 { bounds.grown(above(pad)) } else { bounds };
        let probe = PathProbe::new(&bounds, motion.translation, speed(motion.translation));
        let test = |boxes: &Boxes, limit: f32| {
            if mover.geometry.is_half_space() {
                Probe::everything().test(boxes, limit)
            } else {
                probe.test(boxes, limit)
            }
        };
        if limit != crate::tree::STOP {
            self.walk(limit, test, visit);
        }
    }
}
