//! The point of an object that is nearest a given one.

use wide::f32x4;

use super::rounded::RoundedPoint;
use crate::accuracy::Accuracy;
use crate::math::lanes::{dots, narrow, root, spread, sum, widened};
use crate::math::tolerance::{F32_ROUNDING, SKEW, TRANSPOSED};
use crate::math::{Vec3, above, max, min};
use crate::query::closest::NearestPoint;
use crate::query::least::nearest_leaf;
use crate::query::narrow::{over_plane, point_and_shape};
use crate::query::pair::Pair;
use crate::shape::{BuiltIn, HalfSpace, Instance, Kind, PartFilter, dispatch};
use crate::solver::{Output, Separation};

/// The most that the bound on the rounding of `f32` may be, relative to a distance. The rounding
/// itself is some twenty times less.
const ROUNDED: f32 = 2.5e-4;

/// The nearest point of the parts that `filter` keeps. It is [`NearestPoint::NOWHERE`] if there
/// is none, and may be past `cutoff`.
#[inline]
pub(crate) fn nearest(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: f32x4,
    cutoff: f64,
    accuracy: Accuracy,
) -> NearestPoint {
    let query = PointQuery { instance, point };
    match &instance.geometry.0 {
        Kind::Convex(primitive) => {
            dispatch!(primitive, shape => query.on_shape(shape.concrete(), cutoff, accuracy))
        }
        Kind::HalfSpace(half) => query.on_half_space(half),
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

    /// None beside the surface, where the rounding of `f32` would be much of the distance.
    #[inline]
    fn in_f32(self, shape: &impl BuiltIn, accuracy: Accuracy) -> Option<NearestPoint> {
        let Instance { placement, margin, bounding_radius, .. } = self.instance;
        let local = RoundedPoint::exact(self.point).seen_from(self.instance)?;
        let (excess, depth) = shape.excess(local.position, placement)?;
        let offset = dots(&placement.columns, &spread(excess));
        let distance = root(sum(offset * offset));
        // The last term covers squares that underflow.
        let extent = sum((self.point - placement.position).abs()) + bounding_radius;
        let error = 0.5 * TRANSPOSED * extent + 2e-9;
        let is_inside = (depth > local.error) & (distance == 0.0);
        let is_clear = is_inside | (error < distance * min(accuracy.max_error(), ROUNDED));
        (is_clear & (*margin == 0.0)).then(|| {
            let [x, y, z, _] = (self.point - offset).to_array();
            NearestPoint {
                point: [x, y, z].into(),
                distance,
                error_bound: min(error, distance),
                part: 0,
                child: 0,
            }
        })
    }

    #[inline]
    fn on_shape(&self, shape: &impl BuiltIn, cutoff: f64, accuracy: Accuracy) -> NearestPoint {
        self.in_f32(shape, accuracy).unwrap_or_else(|| self.in_f64(shape, cutoff, accuracy))
    }

    #[inline(never)]
    fn in_f64(&self, shape: &impl BuiltIn, cutoff: f64, accuracy: Accuracy) -> NearestPoint {
        let tolerance = self.tolerance();
        let cutoff = max(cutoff, tolerance);
        match point_and_shape(self.point, self.instance, shape, tolerance, cutoff) {
            Some((cores, radius)) if cores.upper - radius > cutoff => NearestPoint::NOWHERE,
            Some((cores, radius)) => self.beyond_core(&cores, radius),
            None => self.by_solver(PartFilter::ALL, cutoff, accuracy),
        }
    }

    #[inline(never)]
    fn on_half_space(&self, half: &HalfSpace) -> NearestPoint {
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
    fn search(&self, filter: PartFilter<'_>, cutoff: f64, accuracy: Accuracy) -> NearestPoint {
        let direct = match (filter.0, self.instance.geometry.0.surface()) {
            (Some(_), _) => None,
            (None, Some(surface)) => self.on_triangles(surface, cutoff),
            (None, None) => self.on_leaves(cutoff),
        };
        match direct {
            Some(found) => found.unwrap_or(NearestPoint::NOWHERE),
            None => self.by_solver(filter, cutoff, accuracy),
        }
    }

    #[inline(never)]
    fn by_solver(&self, filter: PartFilter<'_>, cutoff: f64, accuracy: Accuracy) -> NearestPoint {
        let from = Instance::point(self.point);
        let pair = Pair::new(&from, self.instance, accuracy).filtered(filter);
        match &pair.search(&pair.request(max(cutoff, pair.tolerance)), Output::Points) {
            Ok(found) => pair.closest(found).nearest_to(narrow(self.point).into()),
            Err(_) => NearestPoint::NOWHERE,
        }
    }
}
