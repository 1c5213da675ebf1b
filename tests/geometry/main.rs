//! Shapes, objects and their queries, through the public API.
//!
//! `GRAZE3D_CASES=10000` runs that many rounds of each generated test, in place of a quick few.

mod brute_force;
mod cases;
mod certified;
mod consistency;
mod extremes;
mod judge;
mod kinds;
mod model;
mod oracle;
#[path = "../../examples/support/random.rs"]
mod random;
mod vector;
mod volumes;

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
