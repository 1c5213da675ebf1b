//! The point of an object that is nearest a given one.

use wide::f32x4;

use crate::accuracy::Accuracy;
use crate::math::lanes::{narrow, widened};
use crate::math::tolerance::{F32_ROUNDING, SKEW};
use crate::math::{Vec3, above, max};
use crate::query::closest::NearestPoint;
use crate::query::least::nearest_leaf;
use crate::query::narrow::{over_plane, point_and_shape};
use crate::query::pair::Pair;
use crate::shape::{BuiltIn, HalfSpace, Instance, Kind, PartFilter, dispatch};
use crate::solver::{Output, Separation};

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
    match &instance.geometry.0 {
        Kind::Convex(primitive) => {
            dispatch!(primitive, shape => query.on_shape(shape.concrete(), cutoff, accuracy))
        }
        Kind::HalfSpace(half) => Some(query.on_half_space(half)),
        Kind::Composite(_) => query.search(filter, cutoff, accuracy),
    }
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
        self.instance.resolution_from(self.point, 0.0)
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
        let (tolerance, [x, y, z]) = (self.tolerance(), (widened(self.point) + offset).to_f32());
        // What is outside never rounds to 0. One vector is stored at once, so its copy does not stall.
        let outside = f32x4::from_array([x, y, z, max(separation as f32, f32::from_bits(1))]);
        let is_outside =
            f32x4::splat(f32::from_bits(u32::from(separation > tolerance).wrapping_neg()));
        let [x, y, z, distance] = is_outside.select(outside, self.point).to_array();
        let rounding = (SKEW + F32_ROUNDING) * max(separation, 0.0) + SKEW * radius;
        NearestPoint {
            point: [x, y, z].into(),
            distance,
            error_bound: above(rounding + tolerance),
            part,
            child: 0,
        }
    }

    #[inline(always)]
    fn beyond_core(self, cores: &Separation, radius: f64) -> NearestPoint {
        if radius == 0.0 {
            return self.answer(cores.second, cores.upper, 0.0, 0);
        }
        self.answer(cores.second + cores.normal * radius, cores.upper - radius, radius, 0)
    }

    #[inline(never)]
    fn on_shape(
        self,
        shape: &impl BuiltIn,
        cutoff: f64,
        accuracy: Accuracy,
    ) -> Option<NearestPoint> {
        let cutoff = max(cutoff, self.tolerance());
        match point_and_shape(self.point, self.instance, shape, self.tolerance(), cutoff) {
            Some((cores, radius)) if cores.upper - radius > cutoff => None,
            Some((cores, radius)) => Some(self.beyond_core(&cores, radius)),
            None => self.by_solver(PartFilter::ALL, cutoff, accuracy),
        }
    }

    #[inline]
    fn on_half_space(self, half: &HalfSpace) -> NearestPoint {
        let Instance { placement, margin, .. } = self.instance;
        let anchor = self.instance.position() - widened(self.point);
        self.beyond_core(
            &over_plane(Vec3::ZERO, half.normal_at(placement), anchor),
            (*margin).into(),
        )
    }

    /// None unless [`nearest_leaf`] applies.
    #[inline(never)]
    fn on_leaves(self, cutoff: f64) -> Option<Option<NearestPoint>> {
        let range = [0.0, max(cutoff, self.tolerance())];
        Some(nearest_leaf(self.point, self.instance, self.tolerance(), range)?.map(|leaf| {
            NearestPoint {
                child: leaf.child as usize,
                ..self.beyond_core(&leaf.cores, leaf.radius)
            }
        }))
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
        if filter.0.is_none()
            && let Some(found) = self.on_leaves(cutoff)
        {
            return found;
        }
        self.by_solver(filter, cutoff, accuracy)
    }

    #[inline(never)]
    fn by_solver(
        self,
        filter: PartFilter<'_>,
        cutoff: f64,
        accuracy: Accuracy,
    ) -> Option<NearestPoint> {
        let from = Instance::point(self.point);
        let pair = Pair::new(&from, self.instance, accuracy).filtered(filter);
        let answer = pair.search(&pair.request(max(cutoff, pair.tolerance)), Output::Points);
        Some(pair.closest(answer.as_ref().ok()?).nearest_to(narrow(self.point).into()))
    }
}
