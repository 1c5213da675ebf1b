//! The k nearest objects.

use nalgebra::Point3;

use super::id::ObjectId;
use super::lists::{Found, Gathered};
use super::query::{Filter, Query};
use super::view::View;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::wide;
use crate::math::{Vec3, max};
use crate::object::Object;
use crate::query::{ClosestPoints, NearestPoint, point};
use crate::shape::Instance;
use crate::sort::sort_by_key;
use crate::tree::{Box3, Probe, SeparationProbe};

impl<T, F: Filter<T>> Query<'_, T, F> {
    /// Up to `count` objects that are no further than `within` from `object`, nearest first. The
    /// first of each pair of closest points is on `object`.
    ///
    /// # Errors
    /// If `within` is negative or NaN. It may be infinite.
    pub fn nearest_all(
        &self,
        object: &Object,
        count: usize,
        within: f32,
    ) -> Result<Found<(ObjectId, ClosestPoints)>, Error> {
        self.view(|view| view.k_nearest_to_object(&object.instance, count, within))
    }

    /// Up to `count` objects that are no further than `within` from `point`, nearest first.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE),
    /// or `within` is negative or NaN. It may be infinite.
    pub fn nearest_to_point_all(
        &self,
        point: impl Into<Point3<f32>>,
        count: usize,
        within: f32,
    ) -> Result<Found<(ObjectId, NearestPoint)>, Error> {
        self.view(|view| view.k_nearest_to_point(point.into(), count, within))
    }
}

impl View<'_> {
    /// `measure` gives an object's distance and its answer, unless that is beyond a limit.
    fn k_nearest<A>(
        &self,
        probe: &Probe,
        (count, within): (usize, f32),
        measure: impl Fn(ObjectId, &Object, f64) -> Option<(f32, A)>,
    ) -> Result<Found<(ObjectId, A)>, Error> {
        let mut within = limits::within("the distance", within, 0.0, f32::INFINITY)?;
        let (mut found, mut due) = (Gathered::<(f32, ObjectId, A)>::new(), count);
        let keep_nearest = |found: &mut Gathered<(f32, ObjectId, A)>| {
            // Adding zero makes the two zeros one.
            sort_by_key(found, |&(distance, id, _)| ((distance + 0.0).to_bits(), id));
            found.truncate(count);
        };
        let limit = |within: f32| f64::from(within.next_up());
        let key_limit = |within: f32| max(Probe::limit(limit(within)), 0.0);
        let first_limit = key_limit(within);
        let visit = |id: ObjectId, object: &Object| {
            let near =
                measure(id, object, limit(within)).filter(|&(distance, _)| distance <= within);
            found.extend(near.map(|(distance, answer)| (distance, id, answer)));
            if found.len() == due {
                keep_nearest(&mut found);
                // Sorting only when a share more have come keeps a large count near linear.
                (within, due) = (found[count - 1].0, count + 1 + count / 8);
            }
            key_limit(within)
        };
        if count > 0 {
            self.walk(first_limit, |boxes, limit| probe.test(boxes, limit), visit);
        }
        keep_nearest(&mut found);
        Ok(Found::new(found.into_iter().map(|(_, id, answer)| (id, answer)).collect()))
    }

    fn k_nearest_to_object(
        &self,
        instance: &Instance,
        count: usize,
        within: f32,
    ) -> Result<Found<(ObjectId, ClosestPoints)>, Error> {
        self.k_nearest(&self.probe_around(instance), (count, within), |id, object, limit| {
            let closest =
                self.with_pair(instance, id, object, |pair| pair.closest_points(limit))?;
            Some((closest.distance, closest))
        })
    }

    fn k_nearest_to_point(
        &self,
        point: Point3<f32>,
        count: usize,
        within: f32,
    ) -> Result<Found<(ObjectId, NearestPoint)>, Error> {
        let point = limits::point(point)?;
        let probe =
            SeparationProbe::new(&Box3::new(point, point).grown(1e-30), Vec3::splat(1.0), 1.0);
        self.k_nearest(&Probe::Separation(probe), (count, within), |id, object, limit| {
            let nearest = self.with_parts(id, |parts| {
                point::nearest(&object.instance, parts, wide(point), limit, self.accuracy())
                    .somewhere()
            })?;
            Some((nearest.distance, nearest))
        })
    }
}
