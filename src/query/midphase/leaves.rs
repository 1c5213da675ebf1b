//! The leaves of compounds that all but touch something, found before any leaf is placed.
//!
//! Two boxes that lie in different frames are tested along the axes of both, in `f32`.

use wide::f32x4;

use super::frame::Carrier;
use crate::math::lanes::{MinMax, by_axis, dots, spread, sum, wide};
use crate::math::tolerance::TRANSPOSED;
use crate::math::{Each, Vec3, above};
use crate::shape::{CompoundData, Instance};
use crate::tree::{Box3, LEAF, SeparationProbe, search};

/// How the world looks from the local frame of an instance without shear.
pub(crate) struct LocalView<'a> {
    instance: &'a Instance,
    /// The columns of the inverse matrix.
    inverse: [f32x4; 3],
    /// The local units in one of the world's, on each axis.
    density: f32x4,
}

impl<'a> LocalView<'a> {
    #[inline]
    pub(crate) fn new(instance: &'a Instance) -> Option<Self> {
        let ([x, y, z], [a, b, c]) = (instance.placement.columns, instance.placement.scale);
        let density = wide([1.0; 3]) / f32x4::from_array([a, b, c, c]).abs();
        let inverse = by_axis([x, y, z, f32x4::ZERO]).each(|row| row * density * density);
        instance.is_orthogonal.then_some(Self { instance, inverse, density })
    }

    /// A world `point`, and how far off that and all within `radius` of it may be on each axis.
    #[inline]
    fn local(&self, point: f32x4, radius: f32) -> (f32x4, f32x4) {
        let offset = point - self.instance.placement.position;
        let error = TRANSPOSED * (sum(offset.abs()) + radius) + 1e-28;
        (dots(&self.inverse, &spread(offset)), self.density * f32x4::splat(error))
    }

    /// Its keys are separations from a world `point`.
    #[inline]
    pub(crate) fn probe(&self, point: f32x4) -> SeparationProbe {
        let (local, error) = self.local(point, 0.0);
        let spacing = Vec3::from(self.instance.placement.scale).abs();
        SeparationProbe::new(&Box3 { min: local - error, max: local + error }, spacing, 1.0)
    }

    /// Brings the boxes of `other` here, grown by `reach` of the world's units.
    #[inline]
    fn carrier(&self, other: &Instance, reach: f32) -> Carrier {
        let (translation, error) = self.local(other.placement.position, other.bounding_radius);
        let columns = other.placement.columns.each(|column| dots(&self.inverse, &spread(column)));
        Carrier::of(columns, translation, error + self.density * f32x4::splat(reach))
    }
}

/// Gives the leaves of `compound` that may meet a box of another frame. `there` is a box around that
/// one in the compound's frame, and `back` carries the compound's boxes to the other.
#[inline(always)]
fn each_meeting(
    compound: &CompoundData,
    [own, there]: [&Box3; 2],
    back: &Carrier,
    mut visit: impl FnMut(u32) -> bool,
) -> bool {
    let open = |index: u32| {
        let node = compound.node(index);
        let passed = node.boxes.overlapping(there) & node.boxes.occupied();
        let passed =
            if passed == 0 { 0 } else { passed & back.carry_four(&node.boxes).overlapping(own) };
        (passed, node.children)
    };
    search(0, open, |leaf| visit(leaf & !LEAF))
}

/// Gives the pairs of leaves that may be within `distance`, with 0 for an object that is no compound,
/// for as long as `visit` returns true. None, having given nothing, unless one is a compound, both
/// are bounded and neither is sheared.
pub(crate) fn each_leaf_pair(
    objects: [&Instance; 2],
    distance: f64,
    visit: &mut dyn FnMut([u32; 2]) -> bool,
) -> Option<()> {
    let swapped = objects[1].geometry.0.compound().is_none();
    let [own, other] = if swapped { [objects[1], objects[0]] } else { objects };
    let compound = other.geometry.0.compound().filter(|_| !own.geometry.is_half_space())?;
    let (here, there) = (LocalView::new(own)?, LocalView::new(other)?);
    let margins = f64::from(own.margin) + f64::from(other.margin);
    let reach =
        1.001 * above(distance + margins + own.geometry.0.inner_margin() + compound.widest_margin);
    let (forth, back) = (there.carrier(own, reach), here.carrier(other, reach));
    let mut against = |leaf: u32, bounds: &Box3, carried: &Box3| {
        each_meeting(compound, [bounds, carried], &back, |other| {
            visit(if swapped { [other, leaf] } else { [leaf, other] })
        })
    };
    if let Some(leaves) = own.geometry.0.compound() {
        each_meeting(leaves, [&compound.bounds, &back.carry(&compound.bounds)], &forth, |leaf| {
            let bounds = leaves.leaf_bounds(leaf);
            against(leaf, &bounds, &forth.carry(&bounds))
        });
    } else {
        // A turned box is wider than the ball around a round shape.
        let (bounds, radius) = (own.geometry.0.bounds(), own.bounding_radius);
        let (Box3 { min, max }, (center, error)) =
            (forth.carry(&bounds), there.local(own.placement.position, radius));
        let half = there.density * f32x4::splat(radius + reach) + error;
        against(
            0,
            &bounds,
            &Box3 { min: min.lane_max(center - half), max: max.lane_min(center + half) },
        );
    }
    Some(())
}
