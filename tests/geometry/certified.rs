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
fn run<D: FnOnce() -> Value>(usual: u64, guise: Guise, case: impl Fn(&mut Maker) -> (Verdict, D)) {
    let count = crate::rounds(usual);
    let mut faults = 0;
    let fresh = (0..count).flat_map(|seed| FAMILIES.map(|family| (family, seed)));
    for (family, seed) in fresh.chain(ONCE_WRONG) {
        let mut maker = Maker::new(family, seed);
        maker.makes_meshes = guise == Guise::Mesh;
        if let (Err(fault), describe) = case(&mut maker) {
            let mut line = describe();
            line["id"] = format!("{family:?}/{seed}").into();
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            println!("{test} {family:?}/{seed} {fault}\n{line}");
            faults += 1;
        }
    }
    assert_eq!(faults, 0, "wrong answers among {} cases", count * FAMILIES.len() as u64);
}

/// What the generated forms are given to the crate as.
#[derive(Clone, Copy, PartialEq)]
enum Guise {
    BuiltIn,
    /// One or both are a user's own shape, which also takes the general path.
    Custom,
    Mesh,
}

fn disguise(maker: &mut Maker, guise: Guise, first: &mut Model, second: &mut Model) {
    let which = if guise == Guise::Custom { 1 + maker.random.below(3) } else { 0 };
    (first.is_custom, second.is_custom) = (which & 1 != 0, which & 2 != 0);
}

fn pairs(usual: u64, guise: Guise) {
    run(usual, guise, |maker| {
        let (mut a, mut b) = maker.pair();
        disguise(maker, guise, &mut a, &mut b);
        let judge = if guise == Guise::Mesh { judge::mesh_pair } else { judge::pair };
        (judge(&a, &b), move || json!({ "query": "pair", "a": a.json(), "b": b.json() }))
    });
}

fn rays(usual: u64, guise: Guise) {
    run(usual, guise, |maker| {
        let (origin, target, direction) = maker.cast(true);
        let target = Model { is_custom: guise == Guise::Custom, ..target };
        (judge::ray(&origin, &target, direction), move || {
            let (origin, direction) = (origin.position.narrow(), direction.narrow());
            let a = target.json();
            json!({ "query": "ray", "a": a, "origin": origin, "direction": direction, "max_t": 1 })
        })
    });
}

fn sweeps(usual: u64, guise: Guise) {
    run(usual, guise, |maker| {
        let (mut a, mut b, motion) = maker.cast(false);
        disguise(maker, guise, &mut a, &mut b);
        (
            judge::sweep(&a, &b, motion),
            move || json!({ "query": "sweep", "a": a.json(), "b": b.json(), "motion": motion.narrow() }),
        )
    });
}

#[test]
fn built_in_pairs() {
    pairs(150, Guise::BuiltIn);
}

#[test]
fn built_in_rays() {
    rays(150, Guise::BuiltIn);
}

#[test]
fn built_in_sweeps() {
    sweeps(150, Guise::BuiltIn);
}

#[test]
fn custom_pairs() {
    pairs(60, Guise::Custom);
}

#[test]
fn custom_rays() {
    rays(60, Guise::Custom);
}

#[test]
fn custom_sweeps() {
    sweeps(60, Guise::Custom);
}

#[test]
fn mesh_pairs() {
    pairs(40, Guise::Mesh);
}

#[test]
fn mesh_rays() {
    rays(40, Guise::Mesh);
}

#[test]
fn mesh_sweeps() {
    sweeps(40, Guise::Mesh);
}
