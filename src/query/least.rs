//! The least separation among the pieces of two objects.

use wide::f32x4;

use super::midphase::{DONE, LocalView, MidPhase};
use super::narrow::{self, Leaves, PairSeparation};
use crate::math::lanes::widened;
use crate::math::{Vec3, min};
use crate::shape::{Instance, Piece};
use crate::solver::{Output, Request, Separation};
use crate::tree::{LEAF, Probe, STOP, walk};

/// Among the pairs that `run` finds.
pub(super) fn least_separation(
    request: &Request,
    output: Output,
    run: &dyn Fn(&mut MidPhase<'_>),
) -> Option<PairSeparation> {
    let (mut best, mut request) = (None::<PairSeparation>, *request);
    let (limit, tolerance, mut floor) = (request.cutoff, request.tolerance, f64::INFINITY);
    // The deepest is the one that must move furthest, and the nearest the one that is.
    let value = |separation: &Separation| {
        if separation.upper <= tolerance { separation.lower } else { separation.upper }
    };
    let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
        let leaves = Leaves([&first.convex, &second.convex]);
        let Ok(found) = &narrow::dispatch(leaves, &request, None, output) else {
            return request.cutoff;
        };
        let (new, sources) = (value(&found.separation), || [first.source(), second.source()]);
        floor = min(floor, found.separation.lower);
        let beats = |best: &PairSeparation| {
            let old = value(&best.separation);
            new < old || new == old && sources() < best.sources
        };
        if best.as_ref().is_none_or(beats) {
            best = Some(PairSeparation { sources: sources(), ..*found });
            let is_done = found.separation.upper <= tolerance && !request.depth;
            request.cutoff = if is_done { DONE } else { min(new, request.cutoff) };
        }
        request.cutoff
    };
    run(&mut MidPhase::near(limit, tolerance, &mut visit));
    best.as_mut()?.separation.lower = floor;
    best
}

/// The leaf of a compound that is nearest a point, or that has it deepest inside.
pub(super) struct NearestLeaf {
    /// About the point, from it to the leaf's core.
    pub(super) cores: Separation,
    pub(super) radius: f64,
    pub(super) child: u32,
}

/// Within `cutoff` of `point`. Any leaf will do that is no further than `enough`. Setting the mid phase
/// up would take longer than all of this. None unless `body` is a compound without shear, and the
/// leaves that the search meets have closed forms.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn nearest_leaf(
    point: f32x4,
    body: &Instance,
    tolerance: f64,
    [enough, mut cutoff]: [f64; 2],
) -> Option<Option<NearestLeaf>> {
    let compound = body.geometry.0.compound()?;
    let (probe, whole) = (LocalView::new(body)?.probe(point), body.placed(widened(point)));
    let reach = whole.margin + compound.widest_margin + tolerance;
    let (mut best, mut is_closed) = (None::<NearestLeaf>, true);
    let open = |index: u32, limit: f32| {
        let node = compound.node(index);
        let (keys, passed) = probe.test(&node.boxes, limit);
        (keys, passed & node.boxes.occupied(), node.children)
    };
    walk(
        0,
        Probe::limit(cutoff + reach),
        open,
        #[inline(always)]
        |leaf| {
            let leaf = compound.leaf(leaf & !LEAF, &whole);
            let found = leaf.convex().and_then(
                #[inline(always)]
                |convex| {
                    Some((
                        narrow::from_point(Vec3::ZERO, &convex, tolerance, cutoff + convex.radius)?,
                        convex.radius,
                    ))
                },
            );
            let Some((cores, radius)) = found else {
                is_closed = false;
                return STOP;
            };
            let (separation, child) = (cores.upper - radius, leaf.child);
            if separation < cutoff
                || separation == cutoff && best.as_ref().is_none_or(|best| child < best.child)
            {
                (best, cutoff) = (Some(NearestLeaf { cores, radius, child }), separation);
            }
            if separation <= enough { STOP } else { Probe::limit(cutoff + reach) }
        },
    );
    if is_closed { Some(best) } else { None }
}
