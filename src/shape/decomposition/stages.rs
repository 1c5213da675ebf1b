//! The stages in order: cut the worst fragments, merge the parts, and measure the result.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::mem::take;

use super::excess::{self, MAX_STEPS, SLACK};
use super::fragment::Fragment;
use super::job::{BATCH, Job, Watch};
use super::part::ConvexPart;
use super::queue::Ranked;
use super::{cut, merge};
use crate::error::Error;
use crate::math::{max, min};

/// Steps spent on learning how bad a fragment is, which only decides the order of the cuts.
const PATIENCE: usize = 32;
/// An error below this share of the mesh, or well below the tolerance, is not worth pinning down.
const FINE: f64 = 2e-3;
/// How often merging may make room for more cuts.
const MAX_ROUNDS: usize = 4;
/// The progress at which cutting ends, and at which merging does.
const CUT: f64 = 0.6;
const MERGED: f64 = 0.95;

/// The parts, and a bound on how far they stand out.
pub(super) fn run(job: &Job<'_>, watch: &mut Watch<'_>) -> Result<(Vec<ConvexPart>, f64), Error> {
    let mut cutter = Cutter::new(job, watch)?;
    for round in 1..=MAX_ROUNDS {
        cutter.cut(watch)?;
        if round == MAX_ROUNDS || cutter.open.is_empty() || cutter.open.len() > job.max_parts {
            break;
        }
        let done = watch.done + (MERGED - watch.done) / 4.0;
        cutter.settled = merge::merged(job, take(&mut cutter.settled), usize::MAX, done, watch)?;
    }
    let Cutter { settled: mut parts, open, .. } = cutter;
    parts.extend(open.into_iter().map(|entry| entry.item.1));
    let parts = merge::merged(job, parts, job.max_parts, MERGED, watch)?;
    let error = error_reached(job, &parts, watch)?;
    watch.advance(1.0)?;
    Ok((parts, error))
}

struct Cutter<'a> {
    job: &'a Job<'a>,
    /// The most fragments. It is past the limit on parts, since merging takes back many cuts.
    budget: usize,
    /// Those within the tolerance, or too small to cut.
    settled: Vec<ConvexPart>,
    settled_area: f64,
    /// The rest, ranked by how far they stand out.
    open: BinaryHeap<Ranked<(Fragment, ConvexPart)>>,
}

fn measured(job: &Job<'_>, fragment: Fragment) -> Result<(Fragment, ConvexPart), Error> {
    ConvexPart::new(job, &fragment.points, job.tolerance, PATIENCE).map(|part| (fragment, part))
}

impl<'a> Cutter<'a> {
    /// Each shell starts as a fragment of its own, since no plane may part shells that overlap.
    fn new(job: &'a Job<'a>, watch: &mut Watch<'_>) -> Result<Self, Error> {
        let budget = 2 * job.max_parts + 8;
        let shells: Vec<Option<usize>> = match job.solid.shell_count() {
            count if count <= budget => (0..count).map(Some).collect(),
            _ => [None].into(),
        };
        let mut cutter =
            Self { job, budget, settled: Vec::new(), settled_area: 0.0, open: BinaryHeap::new() };
        for entry in
            job.map(&shells, watch, &|&shell| measured(job, Fragment::whole(job, shell)))?
        {
            cutter.add(entry?);
        }
        Ok(cutter)
    }

    fn add(&mut self, (fragment, part): (Fragment, ConvexPart)) {
        if part.fits(self.job) {
            self.settled_area += fragment.area();
            self.settled.push(part);
        } else {
            self.open.push(Ranked { rank: part.excess.lower, item: (fragment, part) });
        }
    }

    /// Cuts the worst fragments until all are settled or the budget is spent.
    fn cut(&mut self, watch: &mut Watch<'_>) -> Result<(), Error> {
        let job = self.job;
        let area =
            self.open.iter().map(|entry| entry.item.0.area()).sum::<f64>() + self.settled_area;
        while let count = self.settled.len() + self.open.len()
            && count < self.budget
            && let Some(worst) = self.open.peek().map(|top| top.rank)
        {
            watch
                .advance(CUT * max(self.settled_area / area, count as f64 / self.budget as f64))?;
            // Far better fragments wait, since the halves of the worst may need the budget.
            let mut batch = Vec::new();
            while batch.len() < BATCH.min(self.budget - count)
                && self.open.peek().is_some_and(|top| top.rank >= 0.6 * worst)
            {
                batch.extend(self.open.pop().map(|top| top.item));
            }
            let cuts = job.map(&batch, watch, &|(fragment, part)| {
                cut::halves(job, fragment, part)
                    .map(|halves| halves.map(|half| measured(job, half)))
            })?;
            for ((_, part), halves) in batch.into_iter().zip(cuts) {
                match halves {
                    Some([below, above]) => {
                        [below?, above?].into_iter().for_each(|half| self.add(half))
                    }
                    None => self.settled.push(part),
                }
            }
        }
        Ok(())
    }
}

/// So far each part was only held against the tolerance. This closes in on the worst of them.
fn error_reached(job: &Job<'_>, parts: &[ConvexPart], watch: &mut Watch<'_>) -> Result<f64, Error> {
    let known = parts.iter().map(|part| part.excess.lower).fold(0.0, max);
    let goal = max(SLACK * known, min(job.tolerance / 8.0, FINE));
    let bounds = job.map(parts, watch, &|part| {
        if part.excess.upper <= goal {
            return part.excess.upper;
        }
        min(part.excess.upper, excess::measure(job.solid, &part.hull, goal, MAX_STEPS).upper)
    })?;
    Ok(bounds.into_iter().fold(0.0, max))
}
