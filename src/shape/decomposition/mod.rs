//! Approximate convex decomposition, with a proved error.
//!
//! The solid is cut by planes until the hull of each fragment is within the tolerance, and then
//! neighbours are merged while that still holds. No triangle is ever dropped, so the parts cover
//! the surface wherever the work stops. Sampling only chooses what to try; `excess` decides.

mod cell;
mod cut;
mod excess;
mod fragment;
mod job;
mod merge;
mod options;
mod part;
mod queue;
mod random;
mod separation;
mod simplify;
mod sketch;
mod stages;

use alloc::vec::Vec;
use core::ops::ControlFlow;

use job::{Job, Watch};
pub use options::Decomposition;

use crate::error::Error;
use crate::math::lanes::wide;
use crate::math::{Placement, Vec3, clamp, max, min, round_up};
use crate::shape::solid::{Shells, SmallHoles};
use crate::shape::{Child, Compound, Instance, Mesh, Polytope};
use crate::tree::Threads;

/// Tolerances as shares of the diagonal. The least is some tens of roundings of a vertex.
const DEFAULT_TOLERANCE: f64 = 0.02;
const MIN_TOLERANCE: f64 = 1e-5;

/// The result of [`Mesh::decompose_with`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decomposed {
    /// The convex parts. Each child is a [`Polytope`].
    pub parts: Compound,
    /// No point of any part is further than this from the solid. It is above the tolerance only if
    /// the limit on parts stopped the work.
    pub error: f32,
}

impl Mesh {
    /// Convex parts that cover the whole surface and fill what it encloses, with no point further
    /// from that solid than the tolerance. Each child is a [`Polytope`].
    ///
    /// Closed pieces are solid, whichever way they face and even if they overlap or have a few small
    /// holes. Anything more open is a sheet, which the parts follow on both sides.
    ///
    /// ```
    /// use graze3d::shape::{Decomposition, Mesh};
    ///
    /// let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    /// let wall = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 1.0], [0.0, 1.0, 0.0]];
    /// let corner = Mesh::builder(floor).polygon(0..4).polygon_from_points(wall).build()?;
    /// let parts = corner.decompose(&Decomposition::default().with_tolerance(0.01)?)?;
    /// assert_eq!(parts.children().len(), 2);
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a part would reach past the [`limits`](crate::limits).
    pub fn decompose(&self, options: &Decomposition) -> Result<Compound, Error> {
        Ok(self.decompose_with(options, |_| ControlFlow::Continue(()))?.parts)
    }

    /// [`Self::decompose`], which also gives the error reached. `progress` is called often with an
    /// estimate that rises from 0 to 1, and breaks to cancel.
    ///
    /// # Errors
    /// As for [`Self::decompose`], and [`Error::Cancelled`].
    pub fn decompose_with(
        &self,
        options: &Decomposition,
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Decomposed, Error> {
        decompose(self, options, Threads::One, &mut progress)
    }

    /// [`Self::decompose`] on rayon's threads, with the same result.
    ///
    /// # Errors
    /// As for [`Self::decompose`].
    #[cfg(feature = "parallel")]
    pub fn par_decompose(&self, options: &Decomposition) -> Result<Compound, Error> {
        Ok(self.par_decompose_with(options, |_| ControlFlow::Continue(()))?.parts)
    }

    /// [`Self::decompose_with`] on rayon's threads, with the same result. `progress` is called on
    /// the caller's thread.
    ///
    /// # Errors
    /// As for [`Self::decompose_with`].
    #[cfg(feature = "parallel")]
    pub fn par_decompose_with(
        &self,
        options: &Decomposition,
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Decomposed, Error> {
        decompose(self, options, Threads::Many, &mut progress)
    }
}

fn decompose(
    mesh: &Mesh,
    options: &Decomposition,
    threads: Threads,
    report: &mut dyn FnMut(f32) -> ControlFlow<()>,
) -> Result<Decomposed, Error> {
    let watch = &mut Watch { report, done: 0.0 };
    watch.advance(0.0)?;
    let shells = Shells::new(mesh, SmallHoles::Capped);
    let (solid, Shells { origin, unit, rounding, .. }) = (shells.solid(), shells);

    let [low, high] = mesh.0.bounds.corners();
    let size = max((high - low).length() / unit, 0.5);
    let asked =
        options.tolerance().map_or(DEFAULT_TOLERANCE * size, |given| f64::from(given) / unit);
    let tolerance = max(asked, MIN_TOLERANCE * size);
    let job = Job {
        solid: &solid,
        tolerance,
        // A far-off mesh was rounded more coarsely, so its faces are less flat.
        coplanar: clamp(4.0 * rounding, 1e-6, min(tolerance, 1e-2) / 4.0),
        max_parts: options.max_parts(),
        max_vertices: options.max_vertices(),
        threads,
    };
    let (parts, error) = stages::run(&job, watch)?;

    let placement = Placement { position: wide(origin.to_f32()), ..Placement::IDENTITY };
    let child = |part: &part::ConvexPart| {
        let vertices =
            part.hull.vertices().iter().map(|&vertex| (Vec3::from(vertex) * unit).to_point());
        Ok(Child(Instance::new(Polytope::new(vertices)?.into(), placement, 0.0)))
    };
    let children = parts.iter().map(child).collect::<Result<Vec<_>, Error>>()?;
    Ok(Decomposed { parts: Compound::new(children)?, error: round_up(error * unit) })
}
