//! What a ray finds.

use nalgebra::{Point3, Vector3};

use crate::math::{Vec3, clamp};
use crate::ray::Line;

/// Where a ray meets an object, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The ray's parameter there. It is 0 if the ray starts inside a solid.
    pub t: f32,
    /// The point.
    pub point: Point3<f32>,
    /// The unit normal, facing the ray's origin. From inside a solid it opposes the direction.
    pub normal: Vector3<f32>,
    /// The part of a mesh, a height field or voxels that was hit; otherwise 0.
    pub part: usize,
    /// The leaf of a compound that was hit; otherwise 0.
    pub child: usize,
    /// Which side was hit, for a triangle or a polygon of a mesh or a height field. Among
    /// crossings a solid has one too: the front to enter, and the back to leave.
    pub side: Option<Side>,
    /// Where the hit lies in its triangle, for one of a mesh or a height field.
    pub triangle: Option<TriangleHit>,
}

/// A side of a triangle or a polygon. Mirroring an object does not exchange the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// The side from which its corners run counter-clockwise in the local frame.
    Front,
    /// The other side.
    Back,
}

/// A point of a triangle, for looking up what its vertices carry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriangleHit {
    /// The indices of the triangle's vertices.
    pub vertices: [u32; 3],
    /// The weight of each vertex; they add up to 1. With a margin, the point that they give is
    /// the triangle's nearest to the hit.
    pub barycentric: [f32; 3],
}

/// A hit before it is rounded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExactRayHit {
    pub(crate) t: f64,
    /// Unit. None from inside.
    pub(crate) normal: Option<Vec3>,
    pub(crate) part: usize,
    pub(crate) child: u32,
    pub(crate) side: Option<Side>,
    pub(crate) triangle: Option<TriangleHit>,
}

impl ExactRayHit {
    #[inline]
    pub(super) fn on_solid(t: f64, normal: Option<Vec3>, child: u32) -> Self {
        Self { t, normal, part: 0, child, side: None, triangle: None }
    }

    #[inline(always)]
    pub(super) fn rounded(self, line: &Line) -> RayHit {
        // A long ray can meet a half-space beyond what an `f32` holds.
        let point =
            line.at(self.t).min(Vec3::splat(f32::MAX.into())).max(Vec3::splat(f32::MIN.into()));
        RayHit {
            t: self.t as f32,
            point: point.to_point(),
            normal: self.normal.unwrap_or_else(|| (-line.direction).unit_or_up()).to_vector(),
            part: self.part,
            child: self.child as usize,
            side: self.side,
            triangle: self.triangle,
        }
    }
}

impl TriangleHit {
    #[inline]
    pub(crate) fn new(vertices: [u32; 3], weights: Vec3) -> Self {
        Self { vertices, barycentric: weights.map(|weight| clamp(weight, 0.0, 1.0)).to_f32() }
    }
}
