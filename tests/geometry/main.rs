//! Shapes, objects and their queries, through the public API.
//!
//! `GRAZE3D_CASES=10000` runs that many rounds of each generated test, in place of a quick few.

mod box_overlap;
mod brute_force;
mod cases;
mod certified;
mod compounds;
mod consistency;
mod decomposition;
mod direct_rays;
mod enclosure;
mod extremes;
mod fast_pairs;
mod fast_paths;
mod flattened;
mod hard_cases;
mod judge;
mod kinds;
mod least_boxes;
mod leaves;
mod mass;
mod meshes;
mod model;
mod nearest_faces;
mod objects;
mod oracle;
#[path = "../../examples/support/random.rs"]
mod random;
mod sites;
mod solids;
mod surface_rays;
mod triangles;
mod twins;
mod vector;
mod volumes;
mod voxels;
mod wrapping;

use graze3d::{Geometry, Object};

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Object {
    Object::builder(geometry).position(position).build().unwrap()
}

#[track_caller]
fn near(actual: f32, expected: f32) {
    let allowed = 1e-3 * expected.abs() + 1e-6;
    assert!((actual - expected).abs() <= allowed, "{actual} is not {expected}");
}

#[track_caller]
fn near_all(actual: impl Into<[f32; 3]>, expected: [f32; 3]) {
    let actual = actual.into();
    let error = (vector::wide(actual) - vector::wide(expected)).length();
    assert!(error <= 1e-3, "{actual:?} is not {expected:?}");
}

fn rounds(usual: u64) -> u64 {
    std::env::var("GRAZE3D_CASES").map_or(usual, |count| count.parse().expect("a whole number"))
}

/// Names the generated case if it fails.
struct Note(String);

impl Drop for Note {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("in the case {}", self.0);
        }
    }
}
