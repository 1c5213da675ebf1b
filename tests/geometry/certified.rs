//! Cases of every hard family, judged by certificates. A failure prints lines that the `replay`
//! example reads, and that can be added to `once_wrong.jsonl`.

use serde_json::{Value, json};

use crate::cases::{FAMILIES, Maker};
use crate::judge::{self, Verdict};
use crate::model::{Form, Model, numbers};
use crate::vector::{Vector, ZERO, wide};

#[derive(Clone, Copy, PartialEq)]
enum Query {
    Pair,
    Ray,
    Sweep,
}

/// What the generated forms are given to the crate as.
#[derive(Clone, Copy, PartialEq)]
enum Guise {
    BuiltIn,
    /// One or both are a user's own shape, which also takes the general path.
    Custom,
    Mesh,
}

struct Case {
    query: Query,
    /// For a ray, a point at its origin.
    first: Model,
    second: Model,
    motion: Vector,
}

impl Case {
    fn generate(maker: &mut Maker, query: Query) -> Self {
        let (first, second, motion) = if query == Query::Pair {
            let (first, second) = maker.pair();
            (first, second, ZERO)
        } else {
            maker.cast(query == Query::Ray)
        };
        Self { query, first, second, motion }
    }

    fn from_json(line: &Value) -> Self {
        let model = |key: &str| Model::from_json(&line[key]);
        let vector = |key: &str| wide(numbers::<[f32; 3]>(&line[key]));
        let (query, first, second, motion) = match line["query"].as_str() {
            Some("pair") => (Query::Pair, model("a"), model("b"), ZERO),
            Some("sweep") => (Query::Sweep, model("a"), model("b"), vector("motion")),
            _ => (Query::Ray, Model::point(vector("origin")), model("a"), vector("direction")),
        };
        Self { query, first, second, motion }
    }

    fn json(&self, id: &str) -> Value {
        let (a, b, motion) = (self.first.json(), self.second.json(), self.motion.narrow());
        let origin = self.first.position.narrow();
        match self.query {
            Query::Pair => json!({ "id": id, "query": "pair", "a": a, "b": b }),
            Query::Sweep => json!({ "id": id, "query": "sweep", "a": a, "b": b, "motion": motion }),
            Query::Ray => json!({
                "id": id, "query": "ray", "a": b, "origin": origin, "direction": motion, "max_t": 1
            }),
        }
    }

    fn has_mesh(&self) -> bool {
        matches!(self.second.form, Form::Mesh(..))
    }

    /// Bits 0 and 1 say whether the first and the second are a user's own shape.
    fn disguise(&mut self, which: usize) {
        self.first.is_custom = which & 1 != 0;
        self.second.is_custom = which & 2 != 0;
    }

    fn verdict(&self) -> Verdict {
        let Self { first, second, motion, .. } = self;
        match self.query {
            Query::Pair if self.has_mesh() => judge::mesh_pair(first, second),
            Query::Pair => judge::pair(first, second),
            Query::Ray => judge::ray(first, second, *motion),
            Query::Sweep => judge::sweep(first, second, *motion),
        }
    }

    /// Prints the case if it is answered wrongly.
    fn fails(&self, id: &str) -> bool {
        self.verdict().inspect_err(|fault| println!("{id} {fault}\n{}", self.json(id))).is_err()
    }
}

fn run(query: Query, guise: Guise, usual: u64) {
    let (count, mut faults) = (crate::rounds(usual), 0);
    for (family, seed) in (0..count).flat_map(|seed| FAMILIES.map(|family| (family, seed))) {
        let mut maker = Maker::new(family, seed);
        maker.makes_meshes = guise == Guise::Mesh;
        let mut case = Case::generate(&mut maker, query);
        if guise == Guise::Custom {
            case.disguise(if query == Query::Ray { 2 } else { 1 + maker.random.below(3) });
        }
        faults += usize::from(case.fails(&format!("{family:?}/{seed}")));
    }
    assert_eq!(faults, 0, "wrong answers among {} cases", count * FAMILIES.len() as u64);
}

/// Rare cases that found a fault: needles and slivers for simplices, and cylinders without width.
#[test]
fn cases_that_were_once_wrong() {
    let mut faults = 0;
    for text in include_str!("once_wrong.jsonl").lines() {
        let line: Value = serde_json::from_str(text).unwrap();
        let mut case = Case::from_json(&line);
        for which in 0..if case.has_mesh() { 1 } else { 4 } {
            case.disguise(which);
            faults += usize::from(case.fails(line["id"].as_str().unwrap()));
        }
    }
    assert_eq!(faults, 0);
}

#[test]
fn built_in_pairs() {
    run(Query::Pair, Guise::BuiltIn, 150);
}

#[test]
fn built_in_rays() {
    run(Query::Ray, Guise::BuiltIn, 150);
}

#[test]
fn built_in_sweeps() {
    run(Query::Sweep, Guise::BuiltIn, 150);
}

#[test]
fn custom_pairs() {
    run(Query::Pair, Guise::Custom, 60);
}

#[test]
fn custom_rays() {
    run(Query::Ray, Guise::Custom, 60);
}

#[test]
fn custom_sweeps() {
    run(Query::Sweep, Guise::Custom, 60);
}

#[test]
fn mesh_pairs() {
    run(Query::Pair, Guise::Mesh, 40);
}

#[test]
fn mesh_rays() {
    run(Query::Ray, Guise::Mesh, 40);
}

#[test]
fn mesh_sweeps() {
    run(Query::Sweep, Guise::Mesh, 40);
}
