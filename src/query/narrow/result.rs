//! What the narrow phase finds out about two pieces.

use crate::math::Vec3;
use crate::shape::Source;
use crate::solver::Separation;

/// The separation of the two pieces that answer a query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairSeparation {
    pub(crate) separation: Separation,
    pub(crate) radii: [f64; 2],
    pub(crate) sources: [Source; 2],
}

impl PairSeparation {
    /// The same with the two objects exchanged.
    #[inline]
    pub(crate) fn swapped(self) -> Self {
        let Self { separation, radii: [a, b], sources: [first, second] } = self;
        Self { separation: separation.swapped(), radii: [b, a], sources: [second, first] }
    }

    /// For two objects that are convex.
    #[inline]
    pub(crate) fn whole(separation: Separation, radii: [f64; 2]) -> Self {
        Self { separation, radii, sources: [Source::default(); 2] }
    }

    /// A point of both objects, if they touch.
    #[inline]
    pub(crate) fn common(&self) -> Vec3 {
        let radius = self.radii[0] + self.radii[1];
        let share = if radius > 0.0 { self.radii[0] / radius } else { 0.5 };
        self.separation
            .shared
            .unwrap_or_else(|| self.separation.first.lerp(self.separation.second, share))
    }

    /// The cores' points, each moved by its radius toward the other object along `normal`.
    #[inline]
    pub(crate) fn surface_points(&self, normal: Vec3) -> [Vec3; 2] {
        [
            self.separation.first - normal * self.radii[0],
            self.separation.second + normal * self.radii[1],
        ]
    }
}
