//! GJK, EPA and a ray cast in `f32` SIMD, for the pairs that are far from any hard case.
//!
//! These take about a third of the instructions of the `f64` solvers. Each result is proven with the
//! rounding counted against it: a distance by a point that is mixed from real support points, and
//! a depth by a closed surface around the origin. Where that leaves the answer in doubt, as at a
//! touch or with slivers, they give up, and the `f64` solvers start afresh.

mod epa;
mod gjk;
mod portal;

pub(crate) use gjk::separate;
pub(crate) use portal::{SimdRay, cast};
use wide::f32x4;

use super::Separation;
use crate::math::lanes::widened;

/// A point of the difference, and the point of the first core that gave it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SimdVertex {
    pub(crate) point: f32x4,
    pub(crate) first: f32x4,
}

impl SimdVertex {
    /// The weights are not negative, and need not add up to 1.
    #[inline(always)]
    fn mix<const N: usize>(vertices: [Self; N], weights: [f32; N]) -> Self {
        let (mut mixed, mut total) = (Self::default(), 0.0);
        for (vertex, weight) in vertices.into_iter().zip(weights) {
            mixed.point += vertex.point * f32x4::splat(weight);
            mixed.first += vertex.first * f32x4::splat(weight);
            total += weight;
        }
        Self { point: mixed.point / f32x4::splat(total), first: mixed.first / f32x4::splat(total) }
    }

    #[inline]
    fn separation(self, normal: f32x4, lower: f32, upper: f32) -> Separation {
        let (first, second) = (widened(self.first), widened(self.first - self.point));
        Separation {
            first,
            second,
            normal: widened(normal),
            lower: lower.into(),
            upper: upper.into(),
            shared: None,
        }
    }
}

/// The set `first - second`.
pub(crate) trait SimdDifference {
    /// Its furthest point along `direction`, whose length is from 1e-9 to 1e6.
    fn support(&self, direction: f32x4) -> SimdVertex;
}

/// A [`Request`](super::Request), and what is known of the pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SimdRequest {
    /// The two radii, added.
    pub(crate) radius: f32,
    /// At least the length of any point of the difference.
    pub(crate) extent: f32,
    /// The most that rounding moves a support's height, and at least the tolerance.
    pub(crate) noise: f32,
    pub(crate) max_error: f32,
    pub(crate) cutoff: f32,
    pub(crate) depth: bool,
    /// Whether the caller reads the points of the result.
    pub(crate) points: bool,
}
