//! The narrow phase: the separation of two convex pieces, by the quickest algorithm that is sure.

mod box_face;
mod box_overlap;
mod closed_form;
mod difference;
mod operands;
mod result;
mod sweep;
mod whole;

pub(crate) use box_overlap::boxes_touch;
pub(crate) use closed_form::{TOO_CLOSE, from_point, over_half_space, over_plane};
pub(crate) use difference::{Cores, along};
use operands::{BoxPair, SimdPair};
pub(crate) use operands::{Leaves, Objects, Operands};
pub(crate) use result::PairSeparation;
pub(crate) use sweep::sweep_in_f32;
pub(crate) use whole::{
    ClosedForm, ball_and_shape, ball_over_plane, between_capsules, point_and_shape,
    shape_over_plane,
};
use wide::f32x4;

use crate::math::lanes::{root, sum, wide};
use crate::math::{Vec3, above, max};
use crate::shape::Convex;
use crate::solver::simd::{self, SimdDifference, SimdRequest, SimdVertex};
use crate::solver::{self, Output, Request, SeparatingAxis, Separation, box_sat};

/// The roundings in an `f32` support point and its height, relative to the extent of the pair.
const SIMD_NOISE: f32 = 5.0 * f32::EPSILON;
/// The `f32` solvers take sixth powers of lengths, which must fit an `f32`.
const SIMD_EXTENTS: core::ops::Range<f32> = 1e-2..1e5;
/// Pairs of these sizes are scaled to fit that.
const SCALED_EXTENTS: core::ops::Range<f32> = 1e-12..1e12;

/// How two pieces stand, or proof that they are further apart than the cutoff.
pub(crate) type Answer = Result<PairSeparation, SeparatingAxis>;

/// A closed form, or else [`search`].
#[inline(always)]
pub(crate) fn dispatch(
    pair: impl Operands,
    request: &Request,
    hint: Option<Vec3>,
    output: Output,
) -> Answer {
    pair.with_pieces(|pieces| by_closed_form(pieces, request))
        .unwrap_or_else(|| search(pair, request, hint, output))
}

/// Tries a box's face, the box SAT, GJK and EPA in `f32`, and last GJK and EPA in `f64`. `hint` is a
/// guess at the normal, which is not zero.
#[inline(never)]
fn search(pair: impl Operands, request: &Request, hint: Option<Vec3>, output: Output) -> Answer {
    if pair.may_rest_on_box(request)
        && let Some(answer) = pair.with_pieces(|pieces| by_box_face(pieces, request))
    {
        return answer;
    }
    if request.depth
        && let Some(answer) = pair.boxes().and_then(|boxes| by_box_sat(boxes, request))
    {
        return answer;
    }
    if let Some(answer) = pair.simd().and_then(|cores| in_f32(cores, request, hint, output)) {
        return answer;
    }
    in_f64(pair, request, hint, output)
}

/// [`search`] for two whole objects, which have closed forms of their own.
#[inline]
pub(crate) fn search_objects(
    pair: Objects<'_>,
    request: &Request,
    hint: Option<Vec3>,
    output: Output,
) -> Answer {
    search(pair, request, hint, output)
}

/// [`dispatch`] for two pieces, with their points.
#[inline(never)]
pub(crate) fn separate(
    first: &Convex<'_>,
    second: &Convex<'_>,
    request: &Request,
) -> Result<Separation, SeparatingAxis> {
    dispatch([first, second], request, None, Output::Points).map(|found| found.separation)
}

/// [`dispatch`] for two [`Leaves`], with their points. None if they are clear of the cutoff.
#[inline(never)]
pub(crate) fn separate_leaves(pieces: [&Convex<'_>; 2], request: &Request) -> Option<Separation> {
    Some(dispatch(Leaves(pieces), request, None, Output::Points).ok()?.separation)
}

/// Completes the exact separation of two cores.
#[inline(always)]
pub(crate) fn with_radii(cores: Separation, radii: [f64; 2], request: &Request) -> Answer {
    let value = cores.lower - (radii[0] + radii[1]);
    if value > request.cutoff {
        return Err(SeparatingAxis { axis: cores.normal, lower: value });
    }
    Ok(PairSeparation::whole(Separation { lower: value, upper: value, ..cores }, radii))
}

#[inline(always)]
fn by_closed_form([first, second]: [&Convex<'_>; 2], request: &Request) -> Option<Answer> {
    let cores = closed_form::of_cores(first, second, request)?;
    Some(with_radii(cores, [first.radius, second.radius], request))
}

fn by_box_face(pieces: [&Convex<'_>; 2], request: &Request) -> Option<Answer> {
    let radii = [pieces[0].radius, pieces[1].radius];
    Some(match box_face::of_cores(pieces, request)? {
        Ok(cores) => with_radii(cores, radii, request),
        Err(clear) => Err(SeparatingAxis { lower: clear.lower - radii[0] - radii[1], ..clear }),
    })
}

#[inline]
fn by_box_sat(boxes: BoxPair, request: &Request) -> Option<Answer> {
    let BoxPair { mut frames, radii, first_is_smaller: swapped } = boxes;
    if swapped {
        frames.reverse();
    }
    Some(match box_sat::deepest(&frames, radii[0] + radii[1], request)? {
        Ok(found) => {
            Ok(PairSeparation::whole(if swapped { found.swapped() } else { found }, radii))
        }
        Err(found) => {
            Err(SeparatingAxis { axis: if swapped { -found.axis } else { found.axis }, ..found })
        }
    })
}

impl SimdDifference for SimdPair<'_> {
    #[inline(always)]
    fn support(&self, direction: f32x4) -> SimdVertex {
        let first = self.cores[0].support(direction);
        SimdVertex { point: first - self.cores[1].support(-direction), first }
    }
}

/// The reciprocal of the power of two in `extent`, by which scaling is exact.
#[inline]
fn unit_factor(extent: f32) -> f32 {
    f32::from_bits((254 - (extent.to_bits() >> 23)) << 23)
}

/// None if rounding leaves the answer in doubt.
#[inline(always)]
fn in_f32(
    mut pair: SimdPair<'_>,
    request: &Request,
    hint: Option<Vec3>,
    output: Output,
) -> Option<Answer> {
    let mut offset = pair.cores[0].center - pair.cores[1].center;
    let mut apart = root(sum(offset * offset));
    let (extent, mut factor) = (pair.bounding_radius + apart, 1.0);
    if apart < 1e-4 * pair.bounding_radius {
        return None;
    }
    if !SIMD_EXTENTS.contains(&extent) {
        if !SCALED_EXTENTS.contains(&extent) {
            return None;
        }
        factor = unit_factor(extent);
        pair.cores.iter_mut().for_each(|core| core.scale(factor));
        (offset, apart) = (offset * f32x4::splat(factor), apart * factor);
    }
    let extent = pair.bounding_radius * factor + apart;
    let request = SimdRequest {
        radius: (pair.radii[0] + pair.radii[1]) as f32 * factor,
        extent,
        noise: max(SIMD_NOISE * extent, above(request.tolerance) * factor),
        max_error: request.max_error as f32,
        cutoff: above(request.cutoff) * factor,
        depth: request.depth,
        points: output == Output::Points,
    };
    let start = hint.map_or(offset, |hint| wide(hint.to_f32()));
    let unit = f64::from(factor.recip());
    let place = |point: Vec3| point * unit + pair.origin;
    Some(match simd::separate(&pair, start, &request)? {
        Ok(found) => {
            let (first, second) = (place(found.first), place(found.second));
            let (lower, upper, shared) =
                (found.lower * unit, found.upper * unit, found.shared.map(place));
            Ok(PairSeparation::whole(
                Separation { first, second, lower, upper, shared, ..found },
                pair.radii,
            ))
        }
        Err(found) => Err(SeparatingAxis { lower: found.lower * unit, ..found }),
    })
}

#[inline(never)]
fn in_f64<P: Operands>(pair: P, request: &Request, hint: Option<Vec3>, output: Output) -> Answer {
    pair.with_pieces(|pieces @ [first, second]| {
        if P::MAY_HAVE_CLOSED_FORM
            && let Some(answer) = by_closed_form(pieces, request)
        {
            return answer;
        }
        let (cores, radii) = (Cores(first, second), [first.radius, second.radius]);
        let start = hint.unwrap_or_else(|| cores.start());
        let found = solver::solve(&cores, radii[0] + radii[1], start, request, output)?;
        Ok(PairSeparation::whole(found, radii))
    })
}
