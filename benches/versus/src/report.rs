//! Times two sides in turn, compares their answers, and prints rows.

use std::hint::black_box;
use std::time::Instant;

use crate::random::Random;

/// A row fails if more than this share of its answers disagree. parry is sometimes the wrong one.
const MAX_DISAGREEMENT: f64 = 0.02;

#[derive(Default)]
pub struct Report {
    pub prefix: String,
    pub seed: u64,
    /// Whether to print each pair of shapes and each of parry's routes, on standard error.
    pub detail: bool,
    pub rows: usize,
    pub failed: bool,
}

/// Median seconds for each side, and the median of the rounds' ratios.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub ours: f64,
    pub theirs: f64,
    pub ratio: f64,
}

impl Timing {
    pub fn of(rounds: &[[f64; 2]]) -> Self {
        let middle = |pick: fn(&[f64; 2]) -> f64| median(rounds.iter().map(pick).collect());
        Self {
            ours: middle(|round| round[0]),
            theirs: middle(|round| round[1]),
            ratio: middle(|round| round[1] / round[0]),
        }
    }

    pub fn per(self, count: usize) -> Self {
        Self { ours: self.ours / count as f64, theirs: self.theirs / count as f64, ..self }
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// The time a case, and the share of cases whose answers disagree.
///
/// A round takes a fresh slice of the cases, so that the branch predictor cannot learn them.
pub fn race<C: Clone, A, B>(
    cases: &[C],
    rounds: usize,
    mut ours: impl FnMut(&C) -> A,
    mut theirs: impl FnMut(&C) -> B,
    agree: impl Fn(&A, &B) -> bool,
) -> (Timing, f64) {
    let disagreeing = cases.iter().filter(|case| !agree(&ours(case), &theirs(case))).count();
    let slice = cases.len().div_ceil(rounds);
    let round = |cases: &[C]| {
        // A game has just moved the objects that it asks about, so they are in the cache.
        let cases = cases.to_vec();
        let own = timed(|| cases.iter().for_each(|case| _ = black_box(ours(black_box(case))))).0;
        [own, timed(|| cases.iter().for_each(|case| _ = black_box(theirs(black_box(case))))).0]
    };
    let times: Vec<_> = cases.chunks_exact(slice).map(round).collect();
    (Timing::of(&times).per(slice), disagreeing as f64 / cases.len() as f64)
}

/// Whether both are absent, or within half a percent and a thousandth of `scale` of each other.
pub fn close(ours: Option<f32>, theirs: Option<f32>, scale: f32) -> bool {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => (ours - theirs).abs() <= 5e-3 * ours.abs() + 1e-3 * scale,
        _ => ours == theirs,
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.2} us", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

impl Report {
    pub fn wants(&self, name: &str) -> bool {
        name.starts_with(&self.prefix)
    }

    /// Each row draws the same numbers, whichever others run.
    pub fn random(&self) -> Random {
        Random(self.seed)
    }

    pub fn row(&mut self, name: &str, (timing, disagreement): (Timing, f64)) {
        if self.wants(name) {
            println!(
                "{name:<20} {:>11} {:>11} {:>8.2}",
                duration(timing.ours),
                duration(timing.theirs),
                timing.ratio
            );
            self.rows += 1;
            self.failed |= disagreement > MAX_DISAGREEMENT;
            if self.detail || disagreement > MAX_DISAGREEMENT {
                eprintln!("  {name}: {:.2}% of the answers disagree", 100.0 * disagreement);
            }
        }
    }
}
