//! Holds each of a scene's queries to the objects' own.

use std::fmt::Debug;

use graze3d::bounds::{Aabb, Frustum};
use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, HalfSpace};
use graze3d::{Accuracy, Layers, Motion, Object, ObjectId, Query, Ray};

use crate::Outcome;
use crate::random::Random;
use crate::world::World;

/// A query, and the objects that it should see.
struct Check<'a, F> {
    query: Query<'a, u32, F>,
    seen: Vec<(ObjectId, &'a Object)>,
    accuracy: Accuracy,
}

/// Counts and distances for the k nearest.
const LIMITS: [(usize, f32); 6] =
    [(0, 9.0), (1, f32::INFINITY), (3, 0.0), (4, 1.5), (11, f32::MAX), (usize::MAX, 2.0)];

#[track_caller]
fn assert_nearest(
    found: impl Iterator<Item = (ObjectId, f32)>,
    all: impl Iterator<Item = (ObjectId, f32)>,
    count: usize,
    within: f32,
) {
    let expected = all.filter(|&(_, distance)| distance <= within).take(count);
    assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{count} within {within}");
}

impl World {
    /// Asks every question once, of a view that is narrowed at random.
    pub fn check_queries(&mut self) -> Outcome {
        let (ignored, layers) = (self.some_object(), self.some_layers() | Layers::FIRST);
        let layers = [None, None, Some(layers), Some(!Layers::FIRST)][self.random.below(4)];
        let probe =
            if self.random.below(8) == 0 { self.new_half_space()? } else { self.new_object()? };
        let (from, to) = (self.some_point(), self.some_point());
        let (divisor, random) = (self.random.below(9) as u32 + 2, &mut self.random);

        let query = self.scene.query().ignoring(ignored);
        let query = if let Some(layers) = layers { query.layers(layers) } else { query };
        let query = query.filter(|_, data| data % divisor != 0).filter(|_, data| data % 17 != 0);
        let seen = self.scene.iter().filter(|&(id, object, data)| {
            let in_layers = layers.is_none_or(|layers| layers.intersects(object.layers()));
            id != ignored && in_layers && data % divisor != 0 && data % 17 != 0
        });
        let seen = seen.map(|(id, object, _)| (id, object)).collect();
        let check = Check { query, seen, accuracy: self.scene.accuracy() };

        check.ray(&Ray::between(from, to)?);
        check.ray(&Ray::new(from, Vector3::ith(random.below(3), -3.0))?);
        let motion = Motion::linear((to - from) * random.below(3) as f32 / 2.0)?;
        let angle = if random.below(4) == 0 { 2.0 } else { 0.0 };
        check.sweep(&probe, &motion.with_rotation(random.direction(), angle)?);
        check.object(&probe);
        check.point(from)?;
        check.aabb(from, random)?;
        check.frustum(from, random)
    }
}

impl<F: graze3d::Filter<u32>> Check<'_, F> {
    fn ids_where(&self, keep: impl Fn(&Object) -> bool) -> Vec<ObjectId> {
        self.seen.iter().filter(|(_, object)| keep(object)).map(|&(id, _)| id).collect()
    }

    fn sorted<H>(
        &self,
        ask: impl Fn(&Object) -> Option<H>,
        key: impl Fn(&H) -> f32,
    ) -> Vec<(ObjectId, H)> {
        let mut hits: Vec<_> =
            self.seen.iter().filter_map(|&(id, object)| Some((id, ask(object)?))).collect();
        hits.sort_by(|a, b| key(&a.1).total_cmp(&key(&b.1)));
        hits
    }

    fn ray(&self, ray: &Ray) {
        let hits =
            self.sorted(|object| object.with_accuracy(self.accuracy).cast_ray(ray), |hit| hit.t);
        assert_eq!(self.query.cast_ray_all(ray).collect::<Vec<_>>(), hits);
        assert_eq!(self.query.cast_ray(ray), hits.first().copied());
        assert_among(self.query.cast_ray_any(ray), &hits);
    }

    fn sweep(&self, mover: &Object, motion: &Motion) {
        let own = mover.with_accuracy(self.accuracy);
        let hits = self.sorted(|object| own.sweep(motion, object), |hit| hit.t);
        assert_eq!(self.query.sweep_all(mover, motion).collect::<Vec<_>>(), hits);
        assert_eq!(self.query.sweep(mover, motion), hits.first().copied(), "{mover:?} {motion:?}");
        assert_among(self.query.sweep_any(mover, motion), &hits);
    }

    fn object(&self, probe: &Object) {
        let own = probe.with_accuracy(self.accuracy);
        let touched =
            self.ids_where(|object| object.with_accuracy(self.accuracy).intersects(probe));
        assert_eq!(self.query.overlapping(probe).collect::<Vec<_>>(), touched);
        let all = self.sorted(|object| Some(own.closest_points(object)), |found| found.distance);
        for (count, within) in LIMITS {
            let found = self.query.nearest_all(probe, count, within).unwrap();
            assert_nearest(
                found.map(|(id, it)| (id, it.distance)),
                all.iter().map(|(id, it)| (*id, it.distance)),
                count,
                within,
            );
        }
        let nearest = self.query.nearest(probe);
        assert_eq!(nearest.map(|(id, _)| id), all.first().map(|&(id, _)| id));
        if let Some(((_, actual), (_, expected))) = nearest.zip(all.first()) {
            let allowed = actual.error_bound + expected.error_bound;
            assert!((actual.distance - expected.distance).abs() <= allowed);
        }
    }

    fn point(&self, point: Vector3<f32>) -> Outcome {
        let nearest =
            |object: &Object| object.with_accuracy(self.accuracy).nearest_point(point).ok();
        let holders = self
            .ids_where(|object| object.with_accuracy(self.accuracy).contains_point(point).unwrap());
        assert_eq!(self.query.containing_point(point)?.collect::<Vec<_>>(), holders);
        let all = self.sorted(nearest, |found| found.distance);
        for (count, within) in LIMITS {
            let found = self.query.nearest_to_point_all(point, count, within)?;
            assert_nearest(
                found.map(|(id, it)| (id, it.distance)),
                all.iter().map(|(id, it)| (*id, it.distance)),
                count,
                within,
            );
        }
        assert!(
            [-1.0, f32::NAN]
                .iter()
                .all(|&bad| self.query.nearest_to_point_all(point, 1, bad).is_err())
        );
        let found = self.query.nearest_to_point(point)?;
        assert_eq!(found.map(|(id, _)| id), all.first().map(|&(id, _)| id));
        if let Some(((_, actual), (_, expected))) = found.zip(all.first()) {
            let allowed = actual.error_bound + expected.error_bound;
            assert!((actual.distance - expected.distance).abs() <= allowed);
        }
        Ok(())
    }

    /// `found` holds the objects that touch all of `solids`, give or take the tolerance.
    fn assert_touch(
        &self,
        found: Vec<ObjectId>,
        solids: &[Object],
        skip: impl Fn(&Object) -> bool,
    ) {
        assert!(
            found.is_sorted() && found.iter().all(|id| self.seen.iter().any(|own| own.0 == *id))
        );
        for (id, object) in self.seen.iter().filter(|(_, object)| !skip(object)) {
            let gap = solids.iter().map(|solid| object.distance(solid)).fold(0.0, f32::max);
            let rounding = 4.0 * f32::EPSILON * object.position().coords.amax();
            let allowed = 1e-4 + rounding + 4.0 * self.accuracy.tolerance();
            let is_right = if found.contains(id) { gap <= allowed } else { gap > 0.0 };
            assert!(is_right, "{object:?} is {gap} from {solids:?}");
        }
    }

    fn aabb(&self, center: Vector3<f32>, random: &mut Random) -> Outcome {
        // Eighths keep the corners exact. Some boxes are flat.
        let center = center.map(|value| (value * 8.0).round() / 8.0);
        let half = Vector3::from([(); 3].map(|()| random.below(18).saturating_sub(2) as f32 / 8.0));
        let found = self.query.overlapping_aabb(&Aabb::new(center - half, center + half)?);
        let block = Object::builder(Cuboid::new(half * 2.0)?).position(center).build()?;
        self.assert_touch(found.collect(), &[block], |_| false);
        Ok(())
    }

    fn frustum(&self, center: Vector3<f32>, random: &mut Random) -> Outcome {
        let (mut planes, mut solids) = (Vec::new(), Vec::new());
        for _ in 0..1 + random.below(6) {
            // Small whole numbers keep the plane exact.
            let inward = (random.direction() * 8.0).map(f32::round);
            let point = (center - inward * random.between(0.0, 0.25)).map(f32::round);
            planes.push(inward.push(-inward.dot(&point)) * 3.0);
            solids.push(Object::builder(HalfSpace::new(-inward)?).position(point).build()?);
        }
        let found: Vec<_> = self.query.in_frustum(&Frustum::from_planes(planes)?).collect();
        let is_endless = |object: &Object| object.geometry().downcast_ref::<HalfSpace>().is_some();
        assert!(self.ids_where(is_endless).iter().all(|id| found.contains(id)));
        self.assert_touch(found, &solids, is_endless);
        Ok(())
    }
}

#[track_caller]
fn assert_among<H: Debug>(any: Option<(ObjectId, H)>, hits: &[(ObjectId, H)]) {
    let is_right = match &any {
        Some((id, _)) => hits.iter().any(|hit| hit.0 == *id),
        None => hits.is_empty(),
    };
    assert!(is_right, "{any:?} of {hits:?}");
}
