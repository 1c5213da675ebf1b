//! The signed distance of two convex pieces: by a closed form where there is one, else by GJK.

use crate::math::{Each, Vec3, max};
use crate::shape::{Convex, Core, Surfacing};
use crate::solver::{
    self, Clearance, Difference, Gap, Goal, Output, Vertex, between_segments, on_segment,
    on_triangle,
};

/// Half-spaces whose normals are opposite to within this angle are opposed.
const OPPOSED: f64 = 1e-6;
/// Cores within this many tolerances of each other are too close for their nearest points to
/// give a normal.
pub(super) const TOO_CLOSE: f64 = 64.0;

pub(super) struct Cores<'a>(pub(super) &'a Convex<'a>, pub(super) &'a Convex<'a>);

impl Difference for Cores<'_> {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vertex {
        let first = self.0.support(direction);
        Vertex { point: first - self.1.support(-direction), first }
    }
}

impl Cores<'_> {
    /// A guess at the normal that is not zero.
    #[inline(always)]
    pub(super) fn start(&self) -> Vec3 {
        let offset = self.0.center() - self.1.center();
        if offset.length_squared() > 1e-120 { offset } else { Vec3::Y }
    }
}

#[inline(always)]
pub(super) fn gap(first: &Convex<'_>, second: &Convex<'_>, goal: &Goal) -> Result<Gap, Clearance> {
    gap_from(first, second, None, goal, Output::Points)
}

/// `hint` is a guess at the normal, which is not zero.
#[inline(always)]
pub(super) fn gap_from(
    first: &Convex<'_>,
    second: &Convex<'_>,
    hint: Option<Vec3>,
    goal: &Goal,
    output: Output,
) -> Result<Gap, Clearance> {
    let radius = first.radius + second.radius;
    let Some(cores) = closed_form(first, second, goal.tolerance) else {
        return general(first, second, hint, goal, output);
    };
    with_radius(cores, radius, goal)
}

/// Completes the gap of two cores.
#[inline(always)]
pub(super) fn with_radius(cores: Gap, radius: f64, goal: &Goal) -> Result<Gap, Clearance> {
    let separation = cores.lower - radius;
    if separation > goal.cutoff {
        return Err(Clearance { axis: cores.normal, lower: separation });
    }
    Ok(Gap { lower: separation, upper: separation, ..cores })
}

#[inline(never)]
pub(super) fn general(
    first: &Convex<'_>,
    second: &Convex<'_>,
    hint: Option<Vec3>,
    goal: &Goal,
    output: Output,
) -> Result<Gap, Clearance> {
    let cores = Cores(first, second);
    solver::solve(
        &cores,
        first.radius + second.radius,
        hint.unwrap_or_else(|| cores.start()),
        goal,
        output,
    )
}

/// The gap of the cores alone.
#[inline(always)]
fn closed_form(first: &Convex<'_>, second: &Convex<'_>, tolerance: f64) -> Option<Gap> {
    match (&first.core, &second.core) {
        (_, Core::HalfSpace(normal)) => {
            Some(over_half_space(first, *normal, second.frame.translation))
        }
        (Core::HalfSpace(normal), _) => {
            Some(over_half_space(second, *normal, first.frame.translation).swapped())
        }
        (Core::Point(point), _) => from_point(*point, second, tolerance),
        (_, Core::Point(point)) => from_point(*point, first, tolerance).map(Gap::swapped),
        (Core::Segment(a), Core::Segment(b)) => from_segments(*a, *b, tolerance),
        _ => None,
    }
}

#[inline(always)]
fn exact(first: Vec3, second: Vec3, normal: Vec3, separation: f64) -> Gap {
    Gap {
        first,
        second,
        normal,
        lower: separation,
        upper: separation,
        shared: (separation < 0.0).then_some(first),
    }
}

#[inline(always)]
fn from_points(first: Vec3, second: Vec3, tolerance: f64) -> Option<Gap> {
    from_offset(first, first - second, tolerance)
}

#[inline(always)]
pub(super) fn from_segments(first: [Vec3; 2], second: [Vec3; 2], tolerance: f64) -> Option<Gap> {
    let (on_first, on_second) = between_segments(first, second);
    from_points(on_first, on_second, tolerance)
}

#[inline(always)]
fn from_offset(first: Vec3, offset: Vec3, tolerance: f64) -> Option<Gap> {
    let distance = offset.length();
    (distance > TOO_CLOSE * tolerance + 1e-100).then_some(exact(
        first,
        first - offset,
        offset / distance,
        distance,
    ))
}

#[inline(always)]
pub(super) fn from_point(point: Vec3, other: &Convex<'_>, tolerance: f64) -> Option<Gap> {
    match &other.core {
        Core::Point(center) => from_points(point, *center, tolerance),
        Core::Segment([a, b]) => {
            from_points(point, a.lerp(*b, on_segment(*a - point, *b - point)), tolerance)
        }
        Core::Triangle(corners) => from_offset(
            point,
            -on_triangle(corners.each(|corner| corner - point), [0; 3]).point,
            tolerance,
        ),
        Core::Cuboid(cuboid) => from_local(
            point,
            other,
            #[inline(always)]
            |local| cuboid.surfacing(local),
        ),
        Core::Cylinder(cylinder) => from_local(
            point,
            other,
            #[inline(always)]
            |local| cylinder.surfacing(local),
        ),
        Core::Cone(cone) => from_local(
            point,
            other,
            #[inline(always)]
            |local| cone.surfacing(local),
        ),
        _ => None,
    }
}

/// Only a placement that keeps shapes keeps nearest points.
#[inline(always)]
fn from_local(
    point: Vec3,
    other: &Convex<'_>,
    surfacing: impl Fn(Vec3) -> Surfacing,
) -> Option<Gap> {
    if other.similarity == 0.0 {
        return None;
    }
    // The transpose would do for the inverse, but its error grows with the shape, not the gap.
    let dual = other.frame.linear.dual();
    let found = surfacing(dual.project(point - other.frame.translation));
    let normal = dual * found.normal * other.similarity;
    // One Newton step takes the length from within a millionth of 1 to within rounding.
    let normal = normal * (1.5 - 0.5 * normal.length_squared());
    Some(exact(point, other.frame.apply(found.point), normal, found.distance * other.similarity))
}

fn over_half_space(convex: &Convex<'_>, normal: Vec3, anchor: Vec3) -> Gap {
    let lowest = match convex.core {
        Core::HalfSpace(own) if (own + normal).length() > OPPOSED => {
            let common =
                common_to_half_spaces(own, convex.frame.translation - anchor, normal) + anchor;
            return exact(common, common, normal, f64::NEG_INFINITY);
        }
        Core::HalfSpace(_) => convex.frame.translation,
        _ => convex.furthest(-normal),
    };
    let height = (lowest - anchor).dot(normal);
    exact(lowest, lowest - normal * height, normal, height)
}

/// A point below both the plane through `offset` and the plane through the origin.
fn common_to_half_spaces(own: Vec3, offset: Vec3, normal: Vec3) -> Vec3 {
    let downhill = -(own + normal);
    offset + downhill * (max(offset.dot(normal), 0.0) / (0.5 * downhill.length_squared()))
}

/// The separation along a unit `axis`, which must be the normal of any half-space involved.
pub(super) fn along(first: &Convex<'_>, second: &Convex<'_>, axis: Vec3) -> f64 {
    let height = |convex: &Convex<'_>, axis: Vec3| convex.furthest(axis).dot(axis) + convex.radius;
    -height(first, -axis) - height(second, axis)
}
