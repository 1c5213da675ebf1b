//! The time of impact of two sharp pieces. `f32` finds where they touch, and `f64` when.

use super::operands::{Leaves, Operands};
use super::{Cores, SCALED_EXTENTS, SIMD_NOISE, unit_factor};
use crate::math::lanes::{root, sum, wide};
use crate::math::{Each, Mat3, Vec3, above, max, min};
use crate::shape::Convex;
use crate::solver::simd::{self, SimdRay};
use crate::solver::{Difference, Toi, Travel};

/// For pieces without a radius. None if they have no `f32` form, or rounding leaves it in doubt, as
/// when they start close together or only graze.
#[inline(never)]
pub(crate) fn sweep_in_f32(pieces: [&Convex<'_>; 2], travel: &Travel) -> Option<Option<Toi>> {
    let leaves = Leaves(pieces);
    let mut pair = leaves.simd()?;
    let offset = pair.cores[0].center - pair.cores[1].center;
    let (extent, speed) =
        (pair.bounding_radius + root(sum(offset * offset)), travel.motion.length());
    // Turning the cores rounds them once more.
    let noise = max(2.0 * SIMD_NOISE * extent, 2.0 * above(travel.tolerance));
    let length = min(speed * travel.limit, 2.0 * f64::from(extent));
    let is_coarse = travel.max_error * min(length, travel.size) > 8.0 * f64::from(noise);
    (is_coarse && SCALED_EXTENTS.contains(&extent)).then_some(())?;

    // Along z, the origin runs through the difference as the first piece moves.
    let (forward, factor) = (travel.motion / -speed, unit_factor(extent) / 2.0);
    let [across, along] = forward.square_pair();
    let axes = Mat3::new(across, along, forward);
    let turn = axes.transpose().columns().each(|row| wide((row * f64::from(factor)).to_f32()));
    pair.cores.iter_mut().for_each(|core| core.transform(&turn));
    let ray = SimdRay {
        length: above(length) * factor,
        noise: noise * factor,
        max_error: travel.max_error as f32,
        size: travel.size as f32 * factor,
    };
    let Some(portal) = simd::cast(&pair, pair.cores[1].center - pair.cores[0].center, &ray)? else {
        return Some(None);
    };

    // The pieces are apart until they reach this plane, so the time is never late.
    let (normal, unit) = ((axes * -portal.normal).unit()? + Vec3::ZERO, f64::from(factor.recip()));
    let gap = Cores(pieces[0], pieces[1]).support(-normal).point.dot(normal);
    let (t, latest) = (gap / -normal.dot(travel.motion), portal.distance * unit / speed);
    let is_close = (latest - t) * speed <= travel.max_error * min(t * speed, travel.size);
    let second = axes * portal.second * unit + pair.origin;
    (gap > travel.tolerance && is_close && latest <= travel.limit).then_some(Some(Toi::exact(
        t,
        Some(normal),
        second,
    )))
}
