//! The narrow phase: the separation of two convex pieces, by the quickest algorithm that is sure.

mod box_face;
mod closed_form;
mod difference;
mod operands;
mod result;

pub(crate) use closed_form::{TOO_CLOSE, from_center, from_local, over_half_space};
pub(crate) use difference::{Cores, along};
use operands::{BoxPair, SimdPair};
pub(crate) use operands::{Leaves, Objects, Operands};
pub(crate) use result::PairSeparation;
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

/// The one dispatcher. It tries a closed form, a box's face, the box SAT, GJK and EPA in `f32`, and last GJK and
/// EPA in `f64`. `hint` is a guess at the normal, which is not zero.
///
/// `finish` is inlined once for a closed form, whose result so stays in registers.
#[inline(always)]
pub(crate) fn dispatch<R>(
    pair: impl Operands,
    request: &Request,
    hint: Option<Vec3>,
    output: Output,
    finish: impl Fn(Answer) -> R,
) -> R {
    match pair.closed_form(request.tolerance) {
        Some((cores, radii)) => finish(with_radii(cores, radii, request)),
        None => finish(search(pair, request, hint, output)),
    }
}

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

/// [`dispatch`] for the callers that need no copy of their own.
#[inline(never)]
pub(crate) fn separate_objects(
    pair: Objects<'_>,
    request: &Request,
    hint: Option<Vec3>,
    output: Output,
) -> Answer {
    dispatch(pair, request, hint, output, |answer| answer)
}

/// [`dispatch`] for two pieces, with their points.
#[inline(never)]
pub(crate) fn separate(
    first: &Convex<'_>,
    second: &Convex<'_>,
    request: &Request,
) -> Result<Separation, SeparatingAxis> {
    dispatch([first, second], request, None, Output::Points, |answer| {
        answer.map(|found| found.separation)
    })
}

/// [`dispatch`] for two [`Leaves`], with their points. None if they are clear of the cutoff.
#[inline(never)]
pub(crate) fn separate_leaves(pieces: [&Convex<'_>; 2], request: &Request) -> Option<Separation> {
    dispatch(Leaves(pieces), request, None, Output::Points, |answer| Some(answer.ok()?.separation))
}

/// Completes the exact separation of two cores.
#[inline]
fn with_radii(cores: Separation, radii: [f64; 2], request: &Request) -> Answer {
    let value = cores.lower - (radii[0] + radii[1]);
    if value > request.cutoff {
        return Err(SeparatingAxis { axis: cores.normal, lower: value });
    }
    Ok(PairSeparation::whole(Separation { lower: value, upper: value, ..cores }, radii))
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
        // The reciprocal of the extent's power of two, by which scaling is exact.
        factor = f32::from_bits((254 - (extent.to_bits() >> 23)) << 23);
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
        if let Some((cores, radii)) = P::rare_closed_form(pieces, request.tolerance) {
            return with_radii(cores, radii, request);
        }
        let (cores, radii) = (Cores(first, second), [first.radius, second.radius]);
        let start = hint.unwrap_or_else(|| cores.start());
        let found = solver::solve(&cores, radii[0] + radii[1], start, request, output)?;
        Ok(PairSeparation::whole(found, radii))
    })
}
