//! Joins parts: all that stay within the tolerance, and then the best pairs while there are too many.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

use super::job::{BATCH, Job, Watch};
use super::part::ConvexPart;
use super::queue::Ranked;
use super::random::Lcg;
use crate::error::Error;
use crate::math::{Each, Vec3, max, points};
use crate::sort::sort_by;

/// How many of the nearest parts each one is tried with.
const NEIGHBORS: usize = 12;
/// How many chords between two parts are tried before their hull is built.
const CHORDS: usize = 48;
/// While there are too many parts, the error allowed rises by this ratio at a time.
const RELAXATION: f64 = 1.1;

struct Merger<'a> {
    job: &'a Job<'a>,
    /// A part leaves its slot when it is merged, and the union takes a new one.
    parts: Vec<Option<ConvexPart>>,
    boxes: Vec<[Vec3; 2]>,
    count: usize,
    limit: usize,
    /// The error that a union may have while there are too many parts.
    allowed: f64,
    /// Ranked by minus a lower bound on how far the union stands out.
    pairs: BinaryHeap<Ranked<[usize; 2]>>,
}

/// At most `limit` parts that cover all that `parts` do. Progress rises toward `done`.
pub(super) fn merged(
    job: &Job<'_>,
    parts: Vec<ConvexPart>,
    limit: usize,
    done: f64,
    watch: &mut Watch<'_>,
) -> Result<Vec<ConvexPart>, Error> {
    // No union that is better than the worst part makes the result worse.
    let allowed = parts.iter().map(|part| part.excess.lower).fold(job.tolerance, max);
    let mut merger = Merger {
        job,
        limit,
        allowed,
        parts: Vec::new(),
        boxes: Vec::new(),
        count: 0,
        pairs: BinaryHeap::new(),
    };
    parts.into_iter().for_each(|part| merger.add(part));
    let (start, mut linked, mut tried) = (watch.done, 0, 0);
    loop {
        merger.link(linked, watch)?;
        linked = merger.parts.len();
        let batch = merger.next_batch();
        if batch.is_empty() {
            return Ok(merger.parts.into_iter().flatten().collect());
        }
        tried += batch.len();
        let goal = merger.goal();
        let unions = job.map(&batch, watch, &|&parts| {
            let cores = parts.iter().flat_map(|&part| &merger.parts[part]).map(|part| &part.core);
            let points: Vec<_> = cores.flat_map(|core| core.vertices()).copied().collect();
            ConvexPart::new(job, &points, goal, 0)
        })?;
        for (parts, union) in batch.into_iter().zip(unions) {
            let union = union?;
            if union.excess.upper <= merger.goal() {
                merger.join(parts, union);
            } else {
                merger.pairs.push(Ranked { rank: -max(union.excess.lower, goal), item: parts });
            }
        }
        watch.advance(start + (done - start) * tried as f64 / (tried + merger.count) as f64)?;
    }
}

impl Merger<'_> {
    fn goal(&self) -> f64 {
        if self.count > self.limit { self.allowed } else { self.job.tolerance }
    }

    fn add(&mut self, part: ConvexPart) {
        self.boxes.push(points::bounds(part.core.vertices().iter().map(|&vertex| vertex.into())));
        self.parts.push(Some(part));
        self.count += 1;
    }

    fn join(&mut self, parts: [usize; 2], union: ConvexPart) {
        parts.into_iter().for_each(|part| self.parts[part] = None);
        self.count -= 2;
        self.add(union);
    }

    /// Pairs the parts from `first` on with their neighbours.
    fn link(&mut self, first: usize, watch: &mut Watch<'_>) -> Result<(), Error> {
        let mut pairs = Vec::new();
        for part in first..self.parts.len() {
            let [low, high] = self.boxes[part];
            let apart = |other: usize| {
                let [other_low, other_high] = self.boxes[other];
                let gap = (low - other_high).max(other_low - high).max(Vec3::ZERO).length();
                gap + 0.01 * (low + high - other_low - other_high).length()
            };
            let others = (0..self.parts.len()).filter(|&at| at != part && self.parts[at].is_some());
            let mut others: Vec<_> = others.map(|other| (apart(other).to_bits(), other)).collect();
            if others.len() > NEIGHBORS {
                others.select_nth_unstable(NEIGHBORS);
            }
            let nearest = others.iter().take(NEIGHBORS);
            pairs.extend(nearest.map(|&(_, other)| [part.min(other), part.max(other)]));
            watch.advance(0.0)?;
        }
        sort_by(&mut pairs, Ord::cmp);
        pairs.dedup();
        let bounds = self.job.map(&pairs, watch, &|&parts| self.lower_bound(parts))?;
        let entry = |(item, bound): (_, f64)| Ranked { rank: -bound, item };
        self.pairs.extend(pairs.into_iter().zip(bounds).map(entry));
        Ok(())
    }

    fn lower_bound(&self, parts: [usize; 2]) -> f64 {
        let [Some(first), Some(second)] = parts.each(|part| &self.parts[part]) else { return 0.0 };
        let (mut random, mut bound) = (Lcg::default(), 0.0);
        for _ in 0..CHORDS {
            let [from, to] =
                [first, second].each(|part| Vec3::from(random.pick(part.core.vertices())));
            let point = from.lerp(to, 0.25 + 0.5 * random.share());
            bound = self.job.solid.beyond(point, bound).map_or(bound, |nearest| nearest.distance);
        }
        [first, second]
            .iter()
            .filter(|part| !part.fits(self.job))
            .fold(bound, |bound, part| max(bound, part.excess.lower))
    }

    /// The best pairs that may meet the goal, with no part in two of them.
    fn next_batch(&mut self) -> Vec<[usize; 2]> {
        let (mut batch, mut waiting) = (Vec::<[usize; 2]>::new(), Vec::new());
        while batch.len() + waiting.len() < BATCH
            && let Some(pair) = self.pairs.pop()
        {
            if pair.item.iter().any(|&part| self.parts[part].is_none()) {
                continue;
            }
            if batch.is_empty() && -pair.rank >= self.allowed {
                self.allowed = -pair.rank * RELAXATION;
            }
            if -pair.rank >= self.goal() {
                waiting.push(pair);
                break;
            }
            if pair.item.iter().any(|part| batch.as_flattened().contains(part)) {
                waiting.push(pair);
            } else {
                batch.push(pair.item);
            }
        }
        self.pairs.extend(waiting);
        batch
    }
}
