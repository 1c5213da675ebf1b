//! The k nearest objects.

use nalgebra::Point3;

use super::id::ObjectId;
use super::lists::{Found, Gathered};
use super::query::{Filter, Query};
use super::view::View;
use crate::error::Error;
use crate::limits;
use crate::math::max;
use crate::object::Object;
use crate::query::{ClosestPoints, NearestPoint};
use crate::shape::Instance;
use crate::tree::Probe;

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
        self.view(|view| view.k_nearest(&object.instance, count, within).map(Found::new))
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
    fn k_nearest(
        &self,
        instance: &Instance,
        count: usize,
        within: f32,
    ) -> Result<Gathered<(ObjectId, ClosestPoints)>, Error> {
        let mut within = limits::within("the distance", within, 0.0, f32::INFINITY)?;
        let mut found = Gathered::<(ObjectId, ClosestPoints)>::new();
        if count == 0 {
            return Ok(found);
        }
        let keep_nearest = |found: &mut Gathered<(ObjectId, ClosestPoints)>| {
            // Adding zero makes the two zeros one.
            found.sort_unstable_by_key(|(id, closest)| ((closest.distance + 0.0).to_bits(), *id));
            found.truncate(count);
        };
        let (probe, mut due) = (self.probe_around(instance), count);
        let key_limit = |within: f32| max(Probe::limit(within.next_up().into()), 0.0);
        self.walk(
            key_limit(within),
            |boxes, limit| probe.test(boxes, limit),
            |id, object| {
                // The search may stop at a bound that is a little above the distance it reports.
                let closest = self.with_pair(instance, id, object, |pair| {
                    pair.closest_points(
                        f64::from(within) * (1.0 + 2.0 * f64::from(self.accuracy().max_error()))
                            + 2.0 * pair.tolerance,
                    )
                });
                found.extend(
                    closest
                        .filter(|closest| closest.distance <= within)
                        .map(|closest| (id, closest)),
                );
                if found.len() == due {
                    keep_nearest(&mut found);
                    // Sorting only when a share more have come keeps a large count near linear.
                    (within, due) = (found[count - 1].1.distance, count + 1 + count / 8);
                }
                key_limit(within)
            },
        );
        keep_nearest(&mut found);
        Ok(found)
    }

    fn k_nearest_to_point(
        &self,
        point: Point3<f32>,
        count: usize,
        within: f32,
    ) -> Result<Found<(ObjectId, NearestPoint)>, Error> {
        let found = self.k_nearest(&Instance::point(limits::point(point)?), count, within)?;
        Ok(Found::new(
            found.into_iter().map(|(id, closest)| (id, closest.nearest_to(point))).collect(),
        ))
    }
}
