//! Generated cases of every hard family, judged by certificates. A failure prints lines
//! that the `replay` example reads.

use serde_json::{Value, json};

use crate::cases::{FAMILIES, Family, Maker};
use crate::judge::{self, Verdict};
use crate::model::Model;

/// Rare cases that found a fault: needles and slivers for simplices, and cylinders without width.
const ONCE_WRONG: [(Family, u64); 14] = [
    (Family::Aligned, 6786),
    (Family::Degenerate, 3015),
    (Family::Degenerate, 3609),
    (Family::Parallel, 2028),
    (Family::Plain, 8895),
    (Family::Scaled, 1216),
    (Family::Scaled, 5155),
    (Family::Scaled, 7486),
    (Family::Sheared, 6880),
    (Family::SizeRatio, 3552),
    (Family::SizeRatio, 5854),
    (Family::SizeRatio, 7241),
    (Family::SizeRatio, 7512),
    (Family::Thin, 1551),
];

/// Runs `case`, which gives its verdict and a way to describe it, over every family.
fn run<D: FnOnce() -> Value>(usual: u64, case: impl Fn(&mut Maker) -> (Verdict, D)) {
    let count = crate::rounds(usual);
    let mut faults = 0;
    let fresh = (0..count).flat_map(|seed| FAMILIES.map(|family| (family, seed)));
    for (family, seed) in fresh.chain(ONCE_WRONG) {
        if let (Err(fault), describe) = case(&mut Maker::new(family, seed)) {
            let mut line = describe();
            line["id"] = format!("{family:?}/{seed}").into();
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            println!("{test} {family:?}/{seed} {fault}\n{line}");
            faults += 1;
        }
    }
    assert_eq!(faults, 0, "wrong answers among {} cases", count * FAMILIES.len() as u64);
}

/// Makes one or both a user's own shape, which also takes the general path.
fn disguise(maker: &mut Maker, first: &mut Model, second: &mut Model) {
    let which = 1 + maker.random.below(3);
    (first.is_custom, second.is_custom) = (which & 1 != 0, which & 2 != 0);
}

fn pairs(usual: u64, are_custom: bool) {
    run(usual, |maker| {
        let (mut a, mut b) = maker.pair();
        if are_custom {
            disguise(maker, &mut a, &mut b);
        }
        (judge::pair(&a, &b), move || json!({ "query": "pair", "a": a.json(), "b": b.json() }))
    });
}

fn rays(usual: u64, is_custom: bool) {
    run(usual, |maker| {
        let (origin, target, direction) = maker.cast(true);
        let target = Model { is_custom, ..target };
        (judge::ray(&origin, &target, direction), move || {
            let (origin, direction) = (origin.position.narrow(), direction.narrow());
            let a = target.json();
            json!({ "query": "ray", "a": a, "origin": origin, "direction": direction, "max_t": 1 })
        })
    });
}

fn sweeps(usual: u64, are_custom: bool) {
    run(usual, |maker| {
        let (mut a, mut b, motion) = maker.cast(false);
        if are_custom {
            disguise(maker, &mut a, &mut b);
        }
        (
            judge::sweep(&a, &b, motion),
            move || json!({ "query": "sweep", "a": a.json(), "b": b.json(), "motion": motion.narrow() }),
        )
    });
}

#[test]
fn built_in_pairs() {
    pairs(200, false);
}

#[test]
fn built_in_rays() {
    rays(300, false);
}

#[test]
fn built_in_sweeps() {
    sweeps(200, false);
}

#[test]
fn custom_pairs() {
    pairs(100, true);
}

#[test]
fn custom_rays() {
    rays(100, true);
}

#[test]
fn custom_sweeps() {
    sweeps(100, true);
}
