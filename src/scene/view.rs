//! The searches behind a [`Query`](super::Query), free of its type parameters.

use nalgebra::Point3;
use smallvec::SmallVec;
use wide::f32x4;

use super::entry::half_space_probe;
use super::id::ObjectId;
use super::lists::{Found, Gathered};
use super::scene_core::SceneCore;
use crate::accuracy::Accuracy;
use crate::bounds::{Aabb, BoundingVolume, Frustum};
use crate::error::Error;
use crate::limits;
use crate::math::lanes::{MinMax, wide};
use crate::math::{Vec3, max};
use crate::object::Object;
use crate::query::{
    ClosestPoints, NearestPoint, Pair, RayHit, Side, Wanted, cast_ray, cast_ray_at_parts,
    crossings, point, speed,
};
use crate::ray::{Line, Ray};
use crate::shape::{Instance, PartFilter, Placed, Source};
use crate::solver::Output;
use crate::sort::{sort_by, sort_by_key};
use crate::tag::Layers;
use crate::tree::{Box3, Boxes, PathProbe, PlaneProbe, Probe, STOP, SeparationProbe};

/// The objects of a scene that a query sees.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) core: &'a SceneCore,
    pub(super) layers: Option<Layers>,
    pub(super) ignored: &'a [ObjectId],
    /// The user's filter, by id and slot.
    pub(crate) filter: Option<&'a dyn Fn(ObjectId, usize) -> bool>,
    /// The user's filter, by id, child and part.
    pub(super) parts: Option<&'a dyn Fn(ObjectId, usize, usize) -> bool>,
}

/// Which hits a cast keeps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    One(Wanted),
    All,
}

/// The hits of a cast so far, each with its time.
pub(super) struct Hits<H> {
    pub(super) keep: Keep,
    pub(super) limit: f64,
    best: Option<(f32, ObjectId, H)>,
    all: Gathered<(f32, ObjectId, H)>,
}

impl<H> Hits<H> {
    #[inline]
    pub(super) fn new(keep: Keep, limit: f64) -> Self {
        Self { keep, limit, best: None, all: Gathered::new() }
    }

    pub(super) fn wanted(&self) -> Wanted {
        if let Keep::One(wanted) = self.keep { wanted } else { Wanted::First }
    }

    /// Ties go to the lesser id, so that the shape of the tree never shows.
    #[inline(always)]
    pub(super) fn offer(&mut self, t: f32, id: ObjectId, hit: H) {
        if self.keep == Keep::All {
            self.all.push((t, id, hit));
        } else if self.best.as_ref().is_none_or(|best| (t, id) < (best.0, best.1)) {
            self.limit =
                crate::math::min(self.limit, if t == 0.0 { 0.0 } else { t.next_up().into() });
            self.best = Some((t, id, hit));
        }
    }

    #[inline]
    pub(super) fn key_limit(&self, speed: f64) -> f32 {
        if self.keep == Keep::One(Wanted::Any) && self.best.is_some() {
            STOP
        } else {
            Probe::limit(self.limit * speed)
        }
    }

    #[inline]
    pub(super) fn into_best(self) -> Option<(ObjectId, H)> {
        self.best.map(|(_, id, hit)| (id, hit))
    }

    pub(super) fn into_all(mut self) -> Found<(ObjectId, H)> {
        sort_by(&mut self.all, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Found::new(self.all.into_iter().map(|(_, id, hit)| (id, hit)).collect())
    }
}

impl View<'_> {
    #[inline]
    pub(crate) fn accuracy(&self) -> Accuracy {
        self.core.store.accuracy()
    }

    /// The same view with another filter.
    pub(crate) fn filtered<'a>(&'a self, filter: &'a dyn Fn(ObjectId, usize) -> bool) -> View<'a> {
        View { filter: Some(filter), ..*self }
    }

    /// Calls `ask` with the filter on the parts of one object.
    #[inline]
    pub(super) fn with_parts<R>(&self, id: ObjectId, ask: impl FnOnce(PartFilter<'_>) -> R) -> R {
        let keeps =
            |source: Source| self.parts.is_none_or(|keeps| keeps(id, source.child, source.part));
        ask(PartFilter(self.parts.map(|_| &keeps as &dyn Fn(Source) -> bool)))
    }

    /// Calls `ask` with `instance` and those parts of an object that the view sees.
    #[inline]
    pub(crate) fn with_pair<R>(
        &self,
        instance: &Instance,
        id: ObjectId,
        object: &Object,
        ask: impl FnOnce(&Pair<'_>) -> R,
    ) -> R {
        self.with_parts(id, |parts| {
            ask(&Pair::new(instance, &object.instance, self.accuracy()).filtered(parts))
        })
    }

    /// The object in `slot`, if the query sees it.
    #[inline(always)]
    fn seen(&self, slot: u32) -> Option<(ObjectId, &Object)> {
        let (id, object) =
            (self.core.store.id(slot as usize), self.core.store.object(slot as usize));
        let is_seen = self.layers.is_none_or(|layers| layers.intersects(object.layers()))
            && !self.ignored.contains(&id)
            && self.filter.is_none_or(|filter| filter(id, slot as usize))
            // The parts of an object that has any are asked about one by one.
            && self.parts.is_none_or(|keeps| object.geometry().0.is_composite() || keeps(id, 0, 0));
        is_seen.then_some((id, object))
    }

    /// Gives the half-spaces, then the objects whose boxes pass `test`. `visit` gives the new limit.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        mut limit: f32,
        test: impl Fn(&Boxes, f32) -> (f32x4, u32),
        mut visit: impl FnMut(ObjectId, &Object) -> f32,
    ) {
        let broad_phase = &self.core.broad_phase;
        let mut offer = core::convert::identity(
            #[inline(always)]
            |slot: u32, limit: f32| match self.seen(slot) {
                Some((id, object)) => visit(id, object),
                None => limit,
            },
        );
        if !broad_phase.half_spaces().is_empty() {
            for &slot in broad_phase.half_spaces() {
                limit = offer(slot, limit);
                if limit == STOP {
                    return;
                }
            }
        }
        let soon = |slot: u32| self.core.store.prefetch(slot as usize);
        broad_phase.bvh().walk(0, self.layers.map(Layers::bits), limit, test, soon, |slot| {
            limit = offer(slot, limit);
            limit
        });
    }

    fn rays(&self, ray: &Ray, hits: &mut Hits<RayHit>) {
        let line = ray.line();
        let (speed, wanted) = (speed(line.direction), hits.wanted());
        let probe = PathProbe::new(&Box3::around(line.origin, line.origin), line.direction, speed);
        self.walk(
            hits.key_limit(speed),
            #[inline(always)]
            |boxes, limit| probe.test(boxes, limit),
            #[inline(always)]
            |id, object| {
                let (instance, line) = (&object.instance, &Line { limit: hits.limit, ..line });
                let hit = if self.parts.is_none() || !instance.geometry.0.is_composite() {
                    cast_ray(instance, line, self.accuracy(), wanted)
                } else {
                    self.with_parts(id, |parts| {
                        cast_ray_at_parts(instance, parts, line, self.accuracy(), wanted)
                    })
                };
                if let Some(hit) = hit {
                    hits.offer(hit.t, id, hit);
                }
                hits.key_limit(speed)
            },
        );
    }

    pub(crate) fn ray_hit(&self, ray: &Ray, wanted: Wanted) -> Option<(ObjectId, RayHit)> {
        let mut hits = Hits::new(Keep::One(wanted), ray.line().limit);
        self.rays(ray, &mut hits);
        hits.into_best()
    }

    pub(super) fn all_ray_hits(&self, ray: &Ray) -> Found<(ObjectId, RayHit)> {
        let mut hits = Hits::new(Keep::All, ray.line().limit);
        self.rays(ray, &mut hits);
        hits.into_all()
    }

    /// Ties go to an exit, and then to the lesser id.
    pub(super) fn crossings(&self, ray: &Ray) -> Found<(ObjectId, RayHit)> {
        let (line, mut found) = (ray.line(), Gathered::new());
        let speed = speed(line.direction);
        let probe = PathProbe::new(&Box3::around(line.origin, line.origin), line.direction, speed);
        let limit = Probe::limit(line.limit * speed);
        self.walk(
            limit,
            |boxes, limit| probe.test(boxes, limit),
            |id, object| {
                let hits = self.with_parts(id, |parts| {
                    crossings(&object.instance, parts, &line, self.accuracy())
                });
                // An exit stays behind its own entry, however thin the solid.
                let mut entered = None;
                for (index, hit) in hits.into_iter().enumerate() {
                    entered = if hit.side == Some(Side::Front) { Some(hit.t) } else { entered };
                    found.push(((hit.t.abs().to_bits(), entered == Some(hit.t), id, index), hit));
                }
                limit
            },
        );
        sort_by_key(&mut found, |(order, _)| *order);
        Found::new(found.into_iter().map(|((_, _, id, _), hit)| (id, hit)).collect())
    }

    /// Keys are distances from `instance`.
    pub(super) fn probe_around(&self, instance: &Instance) -> Probe {
        let tolerance = self.accuracy().tolerance();
        let boxed = || {
            Probe::Separation(SeparationProbe::new(
                &instance.loose_bounds(tolerance),
                Vec3::splat(1.0),
                1.0,
            ))
        };
        half_space_probe(instance, tolerance, 0.0).map_or_else(boxed, Probe::Plane)
    }

    /// The objects that pass both tests, by id. No empty lane may pass the first.
    fn gather(
        &self,
        test: impl Fn(&Boxes) -> u32,
        accepts: &dyn Fn(ObjectId, &Object) -> bool,
    ) -> Found<ObjectId> {
        let mut found = SmallVec::<[u32; 32]>::new();
        let broad_phase = &self.core.broad_phase;
        let mut offer = |slots: &[u32]| self.sift(slots, accepts, &mut found);
        if !broad_phase.half_spaces().is_empty() {
            offer(broad_phase.half_spaces());
        }
        broad_phase.bvh().gather(self.layers.map(Layers::bits), test, &mut offer);
        // Ids are in the order of their slots.
        found.sort_unstable();
        Found::new(found.iter().map(|&slot| self.core.store.id(slot as usize)).collect())
    }

    /// Adds to `found` those of `slots` whose objects are seen and accepted.
    fn sift(
        &self,
        slots: &[u32],
        accepts: &dyn Fn(ObjectId, &Object) -> bool,
        found: &mut SmallVec<[u32; 32]>,
    ) {
        const AHEAD: usize = 4;
        let prefetch = |&slot: &u32| self.core.store.prefetch(slot as usize);
        slots.iter().take(AHEAD).for_each(prefetch);
        for (place, &slot) in slots.iter().enumerate() {
            slots.get(place + AHEAD).into_iter().for_each(prefetch);
            if self.seen(slot).is_some_and(|(id, object)| accepts(id, object)) {
                found.push(slot);
            }
        }
    }

    pub(crate) fn overlapping(&self, instance: &Instance) -> Found<ObjectId> {
        let touches = |id: ObjectId, object: &Object| {
            if self.parts.is_some() && object.geometry().0.is_composite() {
                return self.with_pair(instance, id, object, |pair| {
                    pair.touch(None, Output::Bounds).is_ok()
                });
            }
            object.with_accuracy(self.accuracy()).touches(instance)
        };
        let tolerance = self.accuracy().tolerance();
        if let Some(probe) = half_space_probe(instance, tolerance, 0.0) {
            return self.gather(|boxes| probe.test(boxes, 0.0).1, &touches);
        }
        let ball = instance.loose_ball(tolerance);
        if instance.is_ball() {
            return self.gather(|boxes| boxes.reaching(ball), &touches);
        }
        let bounds = instance.loose_bounds(tolerance);
        self.gather(|boxes| boxes.overlapping(&bounds) & boxes.reaching(ball), &touches)
    }

    pub(super) fn containing(&self, point: Point3<f32>) -> Result<Found<ObjectId>, Error> {
        let point = limits::point(point)?;
        let bounds = Box3::new(point, point).grown(1e-30);
        Ok(self.gather(|boxes| boxes.overlapping(&bounds), &|id, object| {
            self.with_parts(id, |parts| {
                point::contains(&object.instance, parts, wide(point), self.accuracy())
            })
        }))
    }

    pub(super) fn overlapping_aabb(&self, aabb: &Aabb) -> Found<ObjectId> {
        let (bounds, accuracy) = (Box3::from(*aabb), self.accuracy());
        let touches = |id: ObjectId, object: &Object| {
            let position = object.instance.placement.position;
            let inside_box = position.lane_max(bounds.min).lane_min(bounds.max);
            if point::clearly_contains(&object.instance, inside_box) == Some(true) {
                return true;
            }
            let [mut low, mut high] = bounds.corners();
            if !object.geometry().is_half_space() {
                // Only what the object can reach matters, and a far larger box would cost precision.
                let [least, most] = object.instance.loose_bounds(accuracy.tolerance()).corners();
                (low, high) = (low.max(least), high.min(most));
            }
            (high - low).smallest() >= 0.0
                && self.with_parts(id, |parts| {
                    Pair::touches_box(&object.instance, parts, [low, high], accuracy)
                })
        };
        let test = |boxes: &Boxes| boxes.overlapping(&bounds) & boxes.occupied();
        self.gather(test, &|id, object| {
            let may_be_absent = self.parts.is_some() && object.geometry().0.is_composite();
            !aabb.is_bounded() && !may_be_absent || touches(id, object)
        })
    }

    pub(super) fn in_frustum(&self, frustum: &Frustum) -> Found<ObjectId> {
        let planes = frustum.planes();
        let test = |boxes: &Boxes| {
            let inside = |passed: u32, &(normal, offset): &(Vec3, f64)| {
                passed & PlaneProbe::new(-normal, offset).test(boxes, 0.0).1
            };
            planes.iter().fold(boxes.occupied(), inside)
        };
        self.gather(test, &|id, Object { instance, .. }| {
            let reach = f64::from(instance.bounding_radius);
            let reaches_in = |&(normal, offset): &(Vec3, f64)| {
                let height = normal.dot(instance.position()) + offset;
                let top = |filter: PartFilter<'_>| {
                    Placed { filter, ..instance.placed(instance.position()) }.outermost(normal)
                };
                height >= reach && self.parts.is_none()
                    || self
                        .with_parts(id, top)
                        .is_some_and(|top| height + top.dot(normal) >= -1e-6 * reach)
            };
            instance.geometry.is_half_space() || planes.iter().all(reaches_in)
        })
    }

    pub(super) fn nearest(&self, instance: &Instance) -> Option<(ObjectId, ClosestPoints)> {
        let (probe, mut hits) =
            (self.probe_around(instance), Hits::new(Keep::One(Wanted::First), f64::INFINITY));
        self.walk(
            f32::MAX,
            |boxes, limit| probe.test(boxes, limit),
            |id, object| {
                if let Some(closest) =
                    self.with_pair(instance, id, object, |pair| pair.closest_points(hits.limit))
                {
                    hits.offer(closest.distance, id, closest);
                }
                max(hits.key_limit(1.0), 0.0)
            },
        );
        hits.into_best()
    }

    pub(super) fn nearest_to_point(
        &self,
        point: Point3<f32>,
    ) -> Result<Option<(ObjectId, NearestPoint)>, Error> {
        let (point, mut hits) =
            (limits::point(point)?, Hits::new(Keep::One(Wanted::First), f64::INFINITY));
        let probe =
            SeparationProbe::new(&Box3::new(point, point).grown(1e-30), Vec3::splat(1.0), 1.0);
        self.walk(
            f32::MAX,
            |boxes, limit| probe.test(boxes, limit),
            |id, Object { instance, .. }| {
                let nearest = |parts: PartFilter<'_>| {
                    point::nearest(instance, parts, wide(point), hits.limit, self.accuracy())
                };
                if let Some(found) = self.with_parts(id, nearest).somewhere() {
                    hits.offer(found.distance, id, found);
                }
                max(hits.key_limit(1.0), 0.0)
            },
        );
        Ok(hits.into_best())
    }
}
