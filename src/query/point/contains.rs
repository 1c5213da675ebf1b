//! Whether an object holds a point. `f32` settles all but the points beside its surface.

use wide::f32x4;

use super::rounded::RoundedPoint;
use crate::accuracy::Accuracy;
use crate::query::pair::Pair;
use crate::shape::{Composite, CompoundData, Instance, Kind, PartFilter};
use crate::solver::Output;
use crate::tree::{Box3, LEAF, STOP, walk};

/// Whether `point` is in one of the parts that `filter` keeps.
#[inline(never)]
pub(crate) fn contains(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: f32x4,
    accuracy: Accuracy,
) -> bool {
    clearly_contains(instance, point).unwrap_or_else(|| touches(instance, filter, point, accuracy))
}

/// None unless `f32` can tell.
#[inline(always)]
pub(crate) fn clearly_contains(instance: &Instance, point: f32x4) -> Option<bool> {
    RoundedPoint::exact(point).is_in(instance, instance.margin)
}

#[inline]
fn clearly_in_compound(instance: &Instance, compound: &CompoundData, point: f32x4) -> Option<bool> {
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
fn touches(instance: &Instance, filter: PartFilter<'_>, point: f32x4, accuracy: Accuracy) -> bool {
    if let (Kind::Composite(Composite::Compound(compound)), None) = (&instance.geometry.0, filter.0)
        && let Some(inside) = clearly_in_compound(instance, &compound.0, point)
    {
        return inside;
    }
    let point = Instance::point(point);
    Pair::bounding_spheres_apart(&point, instance, accuracy).is_none()
        && Pair::new(&point, instance, accuracy)
            .filtered(filter)
            .touch(None, Output::Bounds)
            .is_ok()
}
