//! Questions about one point: whether an object holds it, and which of its own is nearest.

use wide::f32x4;

use super::closest::{NearestPoint, distance_of};
use super::narrow::from_center;
use super::pair::Pair;
use crate::accuracy::Accuracy;
use crate::math::lanes::{by_axis, greatest, sum, wide};
use crate::math::tolerance::{F32_ROUNDING, RESOLUTION, SKEW};
use crate::math::{Each, Vec3, above};
use crate::shape::{BuiltIn, Composite, CompoundData, Instance, Kind, PartFilter, dispatch};
use crate::solver::Output;
use crate::tree::{Box3, LEAF, STOP, walk};

/// The relative error of inverting an orthogonal `f32` matrix by its transpose, and of a shape's
/// own arithmetic.
const LOCAL_ERROR: f32 = 8e-6;

/// Whether `point` is in one of the parts that `filter` keeps.
#[inline]
pub(crate) fn contains(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: [f32; 3],
    accuracy: Accuracy,
) -> bool {
    let clear = match &instance.geometry.0 {
        Kind::Composite(Composite::Compound(compound)) if filter.0.is_none() => {
            clearly_in_compound(instance, &compound.0, point)
        }
        _ => clearly_contains(instance, point),
    };
    clear.unwrap_or_else(|| touches(instance, filter, point, accuracy))
}

/// A point in some frame, in `f32`.
#[derive(Clone, Copy)]
struct RoundedPoint {
    position: f32x4,
    /// At least its distance from the true point.
    error: f32,
    /// At least the length there of one unit of the world.
    unit: f32,
}

impl RoundedPoint {
    #[inline(always)]
    fn exact(point: [f32; 3]) -> Self {
        Self { position: wide(point), error: 0.0, unit: 1.001 }
    }

    /// The same point in the local frame of `instance`. None under shear.
    #[inline(always)]
    fn seen_from(self, instance: &Instance) -> Option<Self> {
        let placement = &instance.placement;
        let offset = self.position - wide(placement.position);
        let [x, y, z] = placement.columns.each(|column| wide(column) * offset);
        let ([x, y, z], [a, b, c]) = (by_axis([x, y, z, f32x4::ZERO]), placement.scale);
        let shrink = f32x4::ONE / f32x4::from_array([a, b, c, c]).abs();
        let (position, shrink) = ((x + y + z) * shrink * shrink, greatest(shrink));
        let error = (1.001 * self.error + LOCAL_ERROR * sum(offset.abs())) * shrink;
        let error = error + LOCAL_ERROR * instance.local_radius + 1e-18;
        placement.is_orthogonal.then_some(Self { position, error, unit: self.unit * shrink })
    }

    /// Whether `instance` holds it, with `margin` in place of its own. None for a composite, under
    /// shear, or within rounding of the margin or the surface.
    #[inline(always)]
    fn is_in(self, instance: &Instance, margin: f32) -> Option<bool> {
        let Self { position, error, unit } = self.seen_from(instance)?;
        let level = match &instance.geometry.0 {
            Kind::Convex(primitive) => dispatch!(primitive, shape => shape.level_set(position))?,
            Kind::HalfSpace(half) => half.level_set(position),
            Kind::Composite(_) => return None,
        };
        // One test for both sides, since which of them it is cannot be predicted.
        let half_margin = 0.5 * margin * unit;
        ((level - half_margin).abs() > error + half_margin).then_some(level < 0.0)
    }
}

/// None unless `f32` can tell.
#[inline(always)]
pub(crate) fn clearly_contains(instance: &Instance, point: [f32; 3]) -> Option<bool> {
    RoundedPoint::exact(point).is_in(instance, instance.margin)
}

#[inline(never)]
fn clearly_in_compound(
    instance: &Instance,
    compound: &CompoundData,
    point: [f32; 3],
) -> Option<bool> {
    let (children, point) = (compound.unnested()?, RoundedPoint::exact(point).seen_from(instance)?);
    let reach = point.error + point.unit * (instance.margin + compound.widest_margin as f32);
    let (near, mut inside) =
        (Box3 { min: point.position, max: point.position }.grown(reach), Some(false));
    let open = |index: u32, _| {
        let node = compound.node(index);
        (f32x4::ZERO, node.boxes.overlapping(&near) & node.boxes.occupied(), node.children)
    };
    walk(0, 0.0, open, |leaf| {
        let child = &children[(leaf & !LEAF) as usize].0;
        inside = point.is_in(child, instance.margin + child.margin);
        if inside == Some(false) { 0.0 } else { STOP }
    });
    inside
}

#[inline(never)]
fn touches(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: [f32; 3],
    accuracy: Accuracy,
) -> bool {
    let point = Instance::point(point);
    Pair::bounding_spheres_apart(&point, instance, accuracy).is_none()
        && Pair::new(&point, instance, accuracy)
            .filtered(filter)
            .touch(None, Output::Bounds)
            .is_ok()
}

/// The nearest point of the parts that `filter` keeps. It may give None past `cutoff`.
#[inline(never)]
pub(crate) fn nearest(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: [f32; 3],
    cutoff: f64,
    accuracy: Accuracy,
) -> Option<NearestPoint> {
    match nearest_in_closed_form(instance, point) {
        Some(found) => Some(found),
        None => search_nearest(instance, filter, point, cutoff, accuracy),
    }
}

#[inline(always)]
fn nearest_in_closed_form(instance: &Instance, point: [f32; 3]) -> Option<NearestPoint> {
    let body = instance.placed(point.into());
    let extent = f64::from(instance.bounding_radius) + body.frame.translation.abs().largest();
    let tolerance = RESOLUTION * extent;
    let (cores, radius) = from_center(Vec3::ZERO, &body, tolerance)?;
    let distance = distance_of(cores.upper - radius, tolerance);
    let mut offset = cores.second;
    if radius != 0.0 {
        offset += cores.normal * radius;
    }
    let is_outside = f64::from(u8::from(distance > 0.0));
    let rounding = (SKEW + F32_ROUNDING) * f64::from(distance) + SKEW * radius;
    Some(NearestPoint {
        point: (Vec3::from(point) + offset * is_outside).to_point(),
        distance,
        error_bound: above(rounding + tolerance),
        part: 0,
        child: 0,
    })
}

#[inline(never)]
fn search_nearest(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: [f32; 3],
    cutoff: f64,
    accuracy: Accuracy,
) -> Option<NearestPoint> {
    let from = Instance::point(point);
    let closest = Pair::new(&from, instance, accuracy).filtered(filter).closest_points(cutoff)?;
    Some(closest.nearest_to(point.into()))
}
