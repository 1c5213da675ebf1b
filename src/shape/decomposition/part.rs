//! A convex part, and how far it stands out.

use nalgebra::Point3;

use super::excess::{self, Excess};
use super::job::Job;
use crate::error::Error;
use crate::shape::Polytope;

pub(super) struct ConvexPart {
    /// The hull of what it covers.
    pub(super) core: Polytope,
    /// Around the core, within the limit on vertices.
    pub(super) hull: Polytope,
    pub(super) excess: Excess,
}

impl ConvexPart {
    /// Holds the hull of `points` against `goal`. See [`excess::measure`] for `patience`.
    pub(super) fn new(
        job: &Job<'_>,
        points: &[Point3<f32>],
        goal: f64,
        patience: usize,
    ) -> Result<Self, Error> {
        let core = Polytope::new(points.iter().copied())?;
        let hull = core.simplified(job.max_vertices)?;
        Ok(Self { excess: excess::measure(job.solid, &hull, goal, patience), core, hull })
    }

    pub(super) fn fits(&self, job: &Job<'_>) -> bool {
        self.excess.upper <= job.tolerance
    }
}
