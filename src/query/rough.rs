//! Offers a pair of solids to the `f32` solvers.

use wide::f32x4;

use super::pair::Finding;
use crate::math::lanes::{root, sum, wide};
use crate::math::{Vec3, above, max};
use crate::shape::{Instance, Rough};
use crate::solver::rough::{self, Difference, Task, Vertex};
use crate::solver::{Clearance, Goal, Output};

/// The roundings in a support point and its height, relative to the extent of the pair.
const NOISE: f32 = 5.0 * f32::EPSILON;
/// The solvers take sixth powers of lengths, which must fit an `f32`.
const EXTENTS: core::ops::Range<f32> = 1e-2..1e5;

struct Cores<'a>(Rough<'a>, Rough<'a>);

impl Difference for Cores<'_> {
    #[inline(always)]
    fn support(&self, direction: f32x4) -> Vertex {
        let first = self.0.support(direction);
        Vertex { point: first - self.1.support(-direction), first }
    }
}

/// The result is about the position of the smaller. None if the `f64` solvers must decide.
#[inline(always)]
pub(super) fn least(
    [first, second]: [&Instance; 2],
    goal: &Goal,
    hint: Option<Vec3>,
    output: Output,
) -> Option<Result<Finding, Clearance>> {
    let origin = wide(Instance::smaller(first, second).placement.position);
    let ((own, own_radius), (other, other_radius)) =
        (Rough::new(first, origin)?, Rough::new(second, origin)?);
    let offset = own.center - other.center;
    let (apart, reach) = (root(sum(offset * offset)), first.reach + second.reach);
    let extent = reach + apart;
    if !EXTENTS.contains(&extent) || apart < 1e-4 * reach {
        return None;
    }
    let task = Task {
        radius: (own_radius + other_radius) as f32,
        extent,
        noise: max(NOISE * extent, above(goal.tolerance)),
        max_error: goal.max_error as f32,
        cutoff: above(goal.cutoff),
        depth: goal.depth,
        points: output == Output::Points,
    };
    let start = match hint {
        Some(hint) => wide(hint.to_f32()),
        None => offset,
    };
    Some(match rough::separate(&Cores(own, other), start, &task)? {
        Ok(gap) => Ok(Finding::whole(gap, [own_radius, other_radius])),
        Err(clearance) => Err(clearance),
    })
}
