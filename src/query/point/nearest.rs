//! The point of an object that is nearest a given one.

use wide::f32x4;

use crate::accuracy::Accuracy;
use crate::math::lanes::{MinMax, dots, narrow, spread, widened};
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SIMILARITY, SKEW};
use crate::math::{Each, Vec3, above, min, sqrt};
use crate::query::closest::{NearestPoint, distance_of};
use crate::query::midphase::Triangles;
use crate::query::narrow::{from_center, from_local};
use crate::query::pair::Pair;
use crate::shape::{BuiltIn, Instance, Kind, PartFilter, Surface, dispatch};
use crate::solver::toward_triangle;
use crate::tree::{Box3, Boxes, STOP, nearest_lane};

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
struct PointQuery<'a> {
    instance: &'a Instance,
    point: f32x4,
}

impl PointQuery<'_> {
    /// That of a [`Pair`] of the two.
    #[inline]
    fn tolerance(self) -> f64 {
        let offset = self.instance.position() - widened(self.point);
        RESOLUTION * (f64::from(self.instance.bounding_radius) + offset.abs().largest())
    }

    /// From the `offset` to the surface, which is `radius` out from a core.
    #[inline]
    fn answer(self, offset: Vec3, separation: f64, radius: f64, part: usize) -> NearestPoint {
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

    /// Without shear or an uneven scale, the search can stay in the surface's own frame and go by
    /// squared distances. None where that does not do.
    fn on_triangles(self, surface: Surface<'_>, cutoff: f64) -> Option<Option<NearestPoint>> {
        let Instance { placement, margin, .. } = self.instance;
        let frame = placement.frame(widened(self.point));
        let local = frame.invert(Vec3::ZERO);
        let around = Box3::around(local, local);
        let extent = around.magnitude() + surface.bounds().magnitude();
        if placement.similarity == 0.0 || *margin != 0.0 || extent > 1e9 {
            return None;
        }
        let density = (1.0 + 4.0 * SIMILARITY) / f64::from(placement.similarity);
        let local_reach =
            |distance: f64| min((distance + self.tolerance()) * density + 1e-18, 1e18) as f32;
        let (low, high) = (spread(around.min), spread(around.max));
        let test = |boxes: &Boxes, limit: f32| {
            let gaps = [0, 1, 2].each(|axis| {
                let gap = (boxes.0[0][axis] - high[axis]).lane_max(low[axis] - boxes.0[1][axis]);
                gap.lane_max(f32x4::ZERO)
            });
            let squares = dots(&gaps, &gaps);
            (squares, squares.simd_le(f32x4::splat(limit)).to_bitmask())
        };
        let (mut reach, mut has_cloud) = (local_reach(cutoff), false);
        let mut best = None::<(f64, usize, Vec3)>;
        surface.walk(reach * reach, test, |packet, limit| {
            has_cloud = packet.has_cloud();
            let mut lanes = test(&packet.boxes(), limit).1 & packet.used();
            if has_cloud || lanes == 0 {
                return if has_cloud { STOP } else { limit };
            }
            let keys = Triangles::about(packet, local, extent).distances(Vec3::ZERO);
            loop {
                lanes &= !keys.simd_gt(f32x4::splat(reach)).to_bitmask();
                if lanes == 0 {
                    return reach * reach;
                }
                let lane = nearest_lane(keys, lanes);
                lanes &= !(1 << lane);
                let offset = toward_triangle(
                    packet.triangle(lane).each(|corner| frame.apply(corner.into())),
                );
                let found =
                    (sqrt(offset.length_squared()), surface.part(packet.pieces[lane & 3]), offset);
                if best.is_none_or(|best| (found.0, found.1) < (best.0, best.1)) {
                    (best, reach) = (Some(found), min(local_reach(found.0), reach));
                }
            }
        });
        (!has_cloud)
            .then(|| best.map(|(distance, part, offset)| self.answer(offset, distance, 0.0, part)))
    }
}
