//! A convex part, and how far it stands out.

use nalgebra::Point3;

use super::cell::Cell;
use super::excess::{self, Excess};
use super::job::Job;
use super::simplify;
use crate::error::Error;
use crate::shape::Polytope;

/// Steps spent on learning how bad a part is, where that only decides the order of the work.
pub(super) const PATIENCE: usize = 64;

pub(super) struct Part {
    /// The hull of what it covers.
    pub(super) core: Polytope,
    /// Around the core, within the limit on vertices.
    pub(super) hull: Polytope,
    pub(super) excess: Excess,
}

impl Part {
    /// See [`excess::measure`] for `patience`.
    pub(super) fn new(
        job: &Job<'_>,
        points: &[Point3<f32>],
        patience: usize,
    ) -> Result<Self, Error> {
        let core = Polytope::new(points.iter().copied())?;
        let hull = core.simplified(job.max_vertices)?;
        let mut part = Self { core, hull, excess: Excess::default() };
        part.excess = excess::measure(job.solid, part.cell(), job.tolerance, patience);
        Ok(part)
    }

    pub(super) fn cell(&self) -> Cell {
        simplify::as_cell(&self.hull)
    }

    pub(super) fn fits(&self, job: &Job<'_>) -> bool {
        self.excess.upper <= job.tolerance
    }
}
