//! The convex solvers. They know support functions, not shapes.
//!
//! All of them work on the difference `first - second` of two convex cores. Its point nearest
//! the origin gives their distance; if it holds the origin, its nearest face gives their depth.

pub(crate) mod box_sat;
mod epa;
mod feature;
mod gjk;
mod nearest;
mod planes;
mod polytope;
pub(crate) mod simd;
mod simplex;
mod toi;

pub(crate) use feature::{Corner, Feature, MAX_CORNERS, convex_outline};
pub(crate) use gjk::{Output, separate, solve};
pub(crate) use nearest::{
    between_segments, on_segment, on_triangle, toward_triangle, triangle_weights,
};
pub(crate) use planes::Planes;
pub(crate) use toi::{Toi, Travel, cast};

use crate::math::Vec3;

/// A point of the difference, and the point of the first core that gave it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    pub(crate) point: Vec3,
    pub(crate) first: Vec3,
}

impl Vertex {
    #[inline]
    fn mix(vertices: &[Self], weights: &[f64]) -> Self {
        vertices.iter().zip(weights).fold(Self::default(), |sum, (vertex, &weight)| Self {
            point: sum.point + vertex.point * weight,
            first: sum.first + vertex.first * weight,
        })
    }
}

/// The set `first - second`.
pub(crate) trait Difference {
    /// Its furthest point along `direction`, which has any length.
    fn support(&self, direction: Vec3) -> Vertex;
}

/// What the caller needs to know of a pair, so that a solver can stop early.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// The greatest separation that counts as touching.
    pub(crate) tolerance: f64,
    /// The error allowed, relative to the separation.
    pub(crate) max_error: f64,
    /// A separation above this is of no interest.
    pub(crate) cutoff: f64,
    /// Whether to measure an overlap, rather than only detect it.
    pub(crate) depth: bool,
}

/// How two convex objects stand. Their separation is their distance, or minus their depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The nearest or deepest point of the first core.
    pub(crate) first: Vec3,
    /// The same for the second core.
    pub(crate) second: Vec3,
    /// The way to move the first out.
    pub(crate) normal: Vec3,
    /// The separation along `normal`, which the true one is not below. It and `normal` mean
    /// nothing for an overlap that was only detected.
    pub(crate) lower: f64,
    /// The true separation is not above this.
    pub(crate) upper: f64,
    /// A point of both cores, where they overlap so that `first` and `second` have crossed.
    pub(crate) shared: Option<Vec3>,
}

impl Separation {
    /// The same with the two objects exchanged.
    #[inline]
    pub(crate) fn swapped(self) -> Self {
        Self { first: self.second, second: self.first, normal: -self.normal, ..self }
    }

    /// The same with every point moved by `offset`.
    #[inline]
    pub(crate) fn shifted(self, offset: Vec3) -> Self {
        let (first, second) = (self.first + offset, self.second + offset);
        Self { first, second, shared: self.shared.map(|point| point + offset), ..self }
    }

    /// From a point of the cores' difference, and bounds on the separation.
    #[inline]
    fn at(vertex: Vertex, normal: Vec3, lower: f64, upper: f64) -> Self {
        Self {
            first: vertex.first,
            second: vertex.first - vertex.point,
            normal,
            lower,
            upper,
            shared: None,
        }
    }
}

/// Proof that a separation is above the cutoff.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeparatingAxis {
    /// Points from the second to the first, with any length.
    pub(crate) axis: Vec3,
    /// The separation along it.
    pub(crate) lower: f64,
}
