//! What every stage shares: the solid, the settings, the threads and the caller's watch.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use crate::error::Error;
use crate::math::{max, min};
use crate::shape::solid::Solid;
use crate::tree::Threads;

/// How many cuts or merges are worked on at once. It does not depend on the threads, so neither
/// does the result.
pub(super) const BATCH: usize = 16;

/// Lengths are in the solid's units.
pub(super) struct Job<'a> {
    pub(super) solid: &'a Solid,
    pub(super) tolerance: f64,
    /// A point this near a plane lies in it.
    pub(super) coplanar: f64,
    pub(super) max_parts: usize,
    pub(super) max_vertices: usize,
    pub(super) threads: Threads,
}

impl Job<'_> {
    /// Does `work` on each item, and gives the caller regular chances to cancel.
    pub(super) fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        watch: &mut Watch<'_>,
        work: &(dyn Fn(&T) -> R + Sync),
    ) -> Result<Vec<R>, Error> {
        let mut results = Vec::with_capacity(items.len());
        for batch in items.chunks(if self.threads == Threads::One { 1 } else { BATCH }) {
            watch.advance(0.0)?;
            match self.threads {
                Threads::One => results.extend(batch.iter().map(work)),
                #[cfg(feature = "parallel")]
                Threads::Many => {
                    use rayon::prelude::*;
                    results.par_extend(batch.par_iter().map(work));
                }
            }
        }
        Ok(results)
    }
}

/// Tells the caller how far the work has come.
pub(super) struct Watch<'a> {
    pub(super) report: &'a mut dyn FnMut(f32) -> ControlFlow<()>,
    pub(super) done: f64,
}

impl Watch<'_> {
    /// Reports `done`, or what was last reported if that is more.
    pub(super) fn advance(&mut self, done: f64) -> Result<(), Error> {
        self.done = min(max(done, self.done), 1.0);
        match (self.report)(self.done as f32) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
