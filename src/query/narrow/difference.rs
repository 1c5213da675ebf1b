//! The Minkowski difference of two placed cores, as the `f64` solvers see it.

use crate::math::Vec3;
use crate::shape::Convex;
use crate::solver::{Difference, Vertex};

pub(crate) struct Cores<'a>(pub(crate) &'a Convex<'a>, pub(crate) &'a Convex<'a>);

impl Difference for Cores<'_> {
    #[inline]
    fn support(&self, direction: Vec3) -> Vertex {
        let first = self.0.support_inline(direction);
        Vertex { point: first - self.1.support_inline(-direction), first }
    }
}

impl Cores<'_> {
    /// A guess at the normal that is not zero.
    #[inline(always)]
    pub(crate) fn start(&self) -> Vec3 {
        let offset = self.0.center() - self.1.center();
        if offset.length_squared() > 1e-120 { offset } else { Vec3::Y }
    }
}

/// The separation along a unit `axis`, which must be the normal of any half-space involved.
pub(crate) fn along(first: &Convex<'_>, second: &Convex<'_>, axis: Vec3) -> f64 {
    let height = |convex: &Convex<'_>, axis: Vec3| convex.support(axis).dot(axis) + convex.radius;
    -height(first, -axis) - height(second, axis)
}
