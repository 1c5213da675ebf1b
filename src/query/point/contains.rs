//! Whether an object holds a point. `f32` settles all but the points beside its surface.

use wide::f32x4;

use crate::accuracy::Accuracy;
use crate::math::Each;
use crate::math::lanes::{by_axis, greatest, sum};
use crate::math::tolerance::TRANSPOSED;
use crate::query::pair::Pair;
use crate::shape::{BuiltIn, Composite, CompoundData, Instance, Kind, PartFilter, dispatch};
use crate::solver::Output;
use crate::tree::{Box3, LEAF, STOP, walk};

/// Whether `point` is in one of the parts that `filter` keeps.
#[inline]
pub(crate) fn contains(
    instance: &Instance,
    filter: PartFilter<'_>,
    point: f32x4,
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
    #[inline]
    fn exact(point: f32x4) -> Self {
        Self { position: point, error: 0.0, unit: 1.001 }
    }

    /// The same point in the local frame of `instance`. None under shear.
    #[inline(always)]
    fn seen_from(self, instance: &Instance) -> Option<Self> {
        let placement = &instance.placement;
        let offset = self.position - placement.position;
        let [x, y, z] = placement.columns.each(|column| column * offset);
        let ([x, y, z], [a, b, c]) = (by_axis([x, y, z, f32x4::ZERO]), placement.scale);
        let shrink = f32x4::ONE / f32x4::from_array([a, b, c, c]).abs();
        let (position, shrink) = ((x + y + z) * shrink * shrink, greatest(shrink));
        let error = (1.001 * self.error + TRANSPOSED * sum(offset.abs())) * shrink;
        let error = error + TRANSPOSED * (instance.local_radius + 1e-12);
        instance.is_orthogonal.then_some(Self { position, error, unit: self.unit * shrink })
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
pub(crate) fn clearly_contains(instance: &Instance, point: f32x4) -> Option<bool> {
    RoundedPoint::exact(point).is_in(instance, instance.margin)
}

#[inline(never)]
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
    let point = Instance::point(point);
    Pair::bounding_spheres_apart(&point, instance, accuracy).is_none()
        && Pair::new(&point, instance, accuracy)
            .filtered(filter)
            .touch(None, Output::Bounds)
            .is_ok()
}
