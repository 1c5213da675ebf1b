//! The point of an object that is nearest a given one.

use wide::f32x4;

use crate::accuracy::Accuracy;
use crate::math::lanes::{narrow, widened};
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SKEW};
use crate::math::{Vec3, above};
use crate::query::closest::{NearestPoint, distance_of};
use crate::query::narrow::{from_center, from_local};
use crate::query::pair::Pair;
use crate::shape::{BuiltIn, Instance, Kind, PartFilter, dispatch};

/// The nearest point of the parts that `filter` keeps. It may give None past `cutoff`.
#[inline(never)]
pub(crate) fn nearest(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: f32x4,
    cutoff: f64,
    accuracy: Accuracy,
) -> Option<NearestPoint> {
    let query = PointQuery { instance, point };
    if let Kind::Convex(primitive) = &instance.geometry.0
        && instance.margin == 0.0
        && let Some((offset, distance)) =
            dispatch!(primitive, shape => query.project(shape.concrete()))
    {
        return Some(query.answer(offset, distance, 0.0, 0));
    }
    query.without_projection(filter, cutoff, accuracy)
}

/// All is solved along the world's axes, about the point.
#[derive(Clone, Copy)]
pub(super) struct PointQuery<'a> {
    pub(super) instance: &'a Instance,
    pub(super) point: f32x4,
}

impl PointQuery<'_> {
    /// That of a [`Pair`] of the two.
    #[inline]
    pub(super) fn tolerance(self) -> f64 {
        let offset = self.instance.position() - widened(self.point);
        RESOLUTION * (f64::from(self.instance.bounding_radius) + offset.abs().largest())
    }

    /// From the `offset` to the surface, which is `radius` out from a core.
    #[inline]
    pub(super) fn answer(
        self,
        offset: Vec3,
        separation: f64,
        radius: f64,
        part: usize,
    ) -> NearestPoint {
        let distance = distance_of(separation, self.tolerance());
        let is_outside = f64::from(u8::from(distance > 0.0));
        let rounding = (SKEW + F32_ROUNDING) * f64::from(distance) + SKEW * radius;
        NearestPoint {
            point: (widened(self.point) + offset * is_outside).to_point(),
            distance,
            error_bound: above(rounding + self.tolerance()),
            part,
            child: 0,
        }
    }

    #[inline(always)]
    fn project(self, shape: &impl BuiltIn) -> Option<(Vec3, f64)> {
        let placement = &self.instance.placement;
        let frame = placement.frame(widened(self.point));
        let found = from_local(Vec3::ZERO, &frame, placement.similarity.into(), shape)?;
        Some((found.second, found.upper))
    }

    #[inline(never)]
    fn without_projection(
        self,
        filter: PartFilter<'_>,
        cutoff: f64,
        accuracy: Accuracy,
    ) -> Option<NearestPoint> {
        let body = self.instance.placed(widened(self.point));
        match from_center(Vec3::ZERO, &body, self.tolerance()) {
            Some((cores, radius)) => Some(self.answer(
                cores.second + cores.normal * radius,
                cores.upper - radius,
                radius,
                0,
            )),
            None => self.search(filter, cutoff, accuracy),
        }
    }

    #[inline(never)]
    fn search(
        self,
        filter: PartFilter<'_>,
        cutoff: f64,
        accuracy: Accuracy,
    ) -> Option<NearestPoint> {
        if let Some(surface) = self.instance.geometry.0.surface()
            && filter.0.is_none()
            && let Some(found) = self.on_triangles(surface, cutoff)
        {
            return found;
        }
        let from = Instance::point(self.point);
        let closest =
            Pair::new(&from, self.instance, accuracy).filtered(filter).closest_points(cutoff)?;
        Some(closest.nearest_to(narrow(self.point).into()))
    }
}
