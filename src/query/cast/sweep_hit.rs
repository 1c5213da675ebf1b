//! What a sweep finds.

use nalgebra::{Point3, Vector3};

use crate::math::Vec3;
use crate::shape::Source;

/// Where a moving object first touches another, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// The share of the motion made by then, from 0 to 1. It errs on the early side, but for its
    /// own rounding.
    pub t: f32,
    /// The point of the other object that is touched, at that time.
    pub point: Point3<f32>,
    /// The other object's unit normal, facing the moving one. For a start that overlaps, it is
    /// the shortest way out.
    pub normal: Vector3<f32>,
    /// How the two parts that meet stood before the motion.
    pub start: Start,
    /// The part of the other object, if it is a mesh, a height field or voxels; otherwise 0.
    pub part: usize,
    /// The leaf of the other object, if it is a compound; otherwise 0.
    pub child: usize,
    /// The same as `part`, for the moving object.
    pub moving_part: usize,
    /// The same as `child`, for the moving object.
    pub moving_child: usize,
}

/// How two objects stood at the start of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Start {
    /// They did not intersect.
    Apart,
    /// They intersected by no more than the rounding of their sizes and positions.
    Touching,
    /// They intersected by more than that.
    Overlapping,
}

/// A hit before it is rounded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExactSweepHit {
    pub(crate) t: f64,
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
    /// How deep the two overlap, if they touch at the start.
    pub(crate) depth: Option<f64>,
    pub(crate) sources: [Source; 2],
}
