//! The closed forms for whole objects, which are so quick that setting a pair up would double them.

use super::gap::{from_point, from_segments};
use super::pair::Finding;
use crate::math::{Affine, Each, Vec3};
use crate::shape::{Instance, Kind};
use crate::solver::{self, Clearance, Gap, Goal};

/// The gap of the cores about `origin`, and their radii: for a ball with any primitive, and for
/// two capsules.
#[inline(always)]
pub(super) fn closed_form(
    [first, second]: [&Instance; 2],
    origin: Vec3,
    tolerance: f64,
) -> Option<(Gap, [f64; 2])> {
    let (ball, other, swapped) = match (&first.geometry.0, &second.geometry.0) {
        (Kind::Sphere(_), _) => (first, second, false),
        (_, Kind::Sphere(_)) => (second, first, true),
        (Kind::Capsule(_), Kind::Capsule(_)) => {
            let (first, second) = (first.body(origin), second.body(origin));
            let ((own, own_radius), (other, other_radius)) = (first.spine()?, second.spine()?);
            return Some((from_segments(own, other, tolerance)?, [own_radius, other_radius]));
        }
        _ => return None,
    };
    let (radius, center) = (ball.body(origin).ball_radius()?, ball.position() - origin);
    let (gap, other_radius) = other.body(origin).primitive(
        #[inline(always)]
        |other| Some((from_point(center, other, tolerance)?, other.radius)),
    )?;
    Some(if swapped {
        (gap.swapped(), [other_radius, radius])
    } else {
        (gap, [radius, other_radius])
    })
}

/// The depth of two cuboids, about the position of the smaller.
#[inline(always)]
pub(super) fn boxes(
    [first, second]: [&Instance; 2],
    goal: &Goal,
) -> Option<Result<Finding, Clearance>> {
    let (Kind::Cuboid(own), Kind::Cuboid(other)) = (&first.geometry.0, &second.geometry.0) else {
        return None;
    };
    let smaller = Instance::smaller(first, second);
    let mut frames = [(first, own), (second, other)].each(|(instance, cuboid)| {
        let frame = instance.placement.frame(smaller.position());
        Affine { linear: frame.linear.scaled(cuboid.half()), ..frame }
    });
    let (radii, swapped) =
        ([first.margin, second.margin].each(f64::from), first.size < second.size);
    if swapped {
        frames.reverse();
    }
    Some(match solver::boxes::deepest(&frames, radii[0] + radii[1], goal)? {
        Ok(gap) => Ok(Finding::whole(if swapped { gap.swapped() } else { gap }, radii)),
        Err(found) => {
            Err(Clearance { axis: if swapped { -found.axis } else { found.axis }, ..found })
        }
    })
}
