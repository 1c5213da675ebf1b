//! Times two sides in turn, compares their answers, and prints rows.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use graze3d::shape::Mesh;

use crate::random::Random;

/// A row fails if more than this share of its answers disagree, leaving out those where a judge
/// finds ours right.
const MAX_DISAGREEMENT: f64 = 0.02;

/// Judges are slow, so this many disagreements stand for all of a row's.
const MAX_JUDGED: usize = 40;

/// Set by `--count`: a small fixed amount of work, for `instructions.sh`. The times mean nothing.
pub static COUNTING: AtomicBool = AtomicBool::new(false);

pub fn counting() -> bool {
    COUNTING.load(Ordering::Relaxed)
}

#[derive(Default)]
pub struct Report {
    /// What the wanted rows start with, separated by commas.
    pub prefix: String,
    pub seed: u64,
    /// Whether to print each pair of shapes and each of parry's routes, on standard error.
    pub detail: bool,
    /// Meshes that stand in for the generated ones. See `meshes::level` and `meshes::model`.
    pub level: Option<Mesh>,
    pub model: Option<Mesh>,
    /// The rows printed so far.
    pub rows: Vec<(String, Timing)>,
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

/// As [`timed`], for our side: `instructions.sh` counts what runs in here.
pub fn timed_ours<R>(work: impl FnOnce() -> R) -> (f64, R) {
    #[inline(never)]
    fn own_side<R>(work: impl FnOnce() -> R) -> R {
        black_box(work())
    }
    timed(|| own_side(work))
}

/// The time a case, and the share of cases whose answers disagree.
///
/// A round takes a fresh slice of the cases, so that the branch predictor cannot learn them.
pub fn race<C: Clone, A, B>(
    cases: &[C],
    rounds: usize,
    ours: impl FnMut(&C) -> A,
    theirs: impl FnMut(&C) -> B,
    agree: impl Fn(&A, &B) -> bool,
) -> (Timing, f64) {
    race_judged(cases, rounds, ours, theirs, agree, |_, _| false)
}

/// As [`race`]. Where the two disagree, `is_right` judges our answer by something independent.
pub fn race_judged<C: Clone, A, B>(
    cases: &[C],
    rounds: usize,
    mut ours: impl FnMut(&C) -> A,
    mut theirs: impl FnMut(&C) -> B,
    agree: impl Fn(&A, &B) -> bool,
    is_right: impl Fn(&C, &A) -> bool,
) -> (Timing, f64) {
    let slice = cases.len().div_ceil(rounds);
    if counting() {
        let work = || cases[..slice].iter().for_each(|case| _ = black_box(ours(black_box(case))));
        return (Timing::of(&[[timed_ours(work).0; 2]]), 0.0);
    }
    let answers = cases.iter().map(|case| (case, ours(case), theirs(case)));
    let mut disputed: Vec<_> = answers.filter(|(_, own, other)| !agree(own, other)).collect();
    let share = disputed.len() as f64 / cases.len() as f64;
    disputed.truncate(MAX_JUDGED);
    let lost = disputed.iter().filter(|(case, own, _)| !is_right(case, own)).count();
    let disagreement = share * lost as f64 / disputed.len().max(1) as f64;
    let round = |cases: &[C]| {
        // A game has just moved the objects that it asks about, so they are in the cache.
        let cases = cases.to_vec();
        let own = timed(|| cases.iter().for_each(|case| _ = black_box(ours(black_box(case))))).0;
        [own, timed(|| cases.iter().for_each(|case| _ = black_box(theirs(black_box(case))))).0]
    };
    let times: Vec<_> = cases.chunks_exact(slice).map(round).collect();
    (Timing::of(&times).per(slice), disagreement)
}

/// Of two routes through parry, the time of the faster and the disagreement of the first.
pub fn faster_route(first: (Timing, f64), second: (Timing, f64)) -> (Timing, f64) {
    (if second.0.ratio < first.0.ratio { second.0 } else { first.0 }, first.1)
}

pub fn geometric_mean(results: &[(Timing, f64)]) -> (Timing, f64) {
    let count = results.len() as f64;
    let mean = |pick: fn(&Timing) -> f64| {
        (results.iter().map(|result| pick(&result.0).ln()).sum::<f64>() / count).exp()
    };
    let timing = Timing {
        ours: mean(|timing| timing.ours),
        theirs: mean(|timing| timing.theirs),
        ratio: mean(|timing| timing.ratio),
    };
    (timing, results.iter().map(|result| result.1).sum::<f64>() / count)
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
        self.prefix.split(',').any(|prefix| name.starts_with(prefix))
            || self.prefix.starts_with("all")
    }

    /// Whether any row that starts with `family` may be wanted, so that its set-up is needed.
    pub fn wants_family(&self, family: &str) -> bool {
        self.wants(family) || self.prefix.split(',').any(|prefix| prefix.starts_with(family))
    }

    /// Measures and prints a row, if it is wanted.
    pub fn measure(&mut self, name: &str, work: impl FnOnce(&mut Random) -> (Timing, f64)) {
        if self.wants(name) {
            self.row(name, work(&mut self.random()));
        }
    }

    /// Prints the lowest ratio of all that are against the peer.
    pub fn worst(&mut self) {
        let against_peer = self.rows.iter().filter(|(name, _)| !name.starts_with("own/"));
        let lowest = against_peer.min_by(|a, b| a.1.ratio.total_cmp(&b.1.ratio)).cloned();
        if let Some((name, timing)) = lowest.filter(|_| self.wants("all/worst")) {
            eprintln!("  the lowest row is {name}");
            self.row("all/worst", (timing, 0.0));
        }
    }

    /// Each row draws the same numbers, whichever others run.
    pub fn random(&self) -> Random {
        Random(self.seed)
    }

    pub fn row(&mut self, name: &str, (timing, disagreement): (Timing, f64)) {
        if self.wants(name) {
            println!(
                "{name:<32} {:>11} {:>11} {:>8.2}",
                duration(timing.ours),
                duration(timing.theirs),
                timing.ratio
            );
            self.end_row(name, timing);
            self.failed |= disagreement > MAX_DISAGREEMENT;
            if self.detail || disagreement > MAX_DISAGREEMENT {
                eprintln!("  {name}: {:.2}% of the answers disagree", 100.0 * disagreement);
            }
        }
    }

    /// `instructions.sh` reads its counter here.
    #[inline(never)]
    fn end_row(&mut self, name: &str, timing: Timing) {
        self.rows.push((name.into(), timing));
    }
}
