//! GJK on bare support functions.

use crate::math::Vec3;
use crate::solver::{self, Difference, Request, Vertex};

/// The support function of the difference of two convex sets.
struct Support<'a>(&'a dyn Fn(Vec3) -> Vec3);

impl Difference for Support<'_> {
    fn support(&self, direction: Vec3) -> Vertex {
        Vertex { point: self.0(direction), first: Vec3::ZERO }
    }
}

/// The distance from the origin to a convex set, not over the truth and within `max_error` of it,
/// and the direction in which the set lies. There is none if they are within `touching`.
pub(super) fn from_origin(
    support: &dyn Fn(Vec3) -> Vec3,
    guess: Vec3,
    touching: f64,
    max_error: f64,
) -> Option<(f64, Vec3)> {
    let request = Request { tolerance: touching, max_error, cutoff: f64::MAX, depth: false };
    let found = solver::separate(&Support(support), 0.0, guess.unit_or_up(), &request).ok()?;
    (found.lower > touching).then_some((found.lower, found.normal))
}
