//! graze3d against parry, side by side in one process. `docs/performance.md` gives the rules.
//!
//! A row is its name, our time, parry's time, and parry's over ours.

mod bodies;
mod builds;
mod character;
mod cliffs;
mod contacts;
mod crowd;
mod exact;
mod frames;
mod judge;
mod meetings;
mod meshes;
mod pairs;
mod peer_manifolds;
mod peer_mesh;
mod peer_scene;
mod props;
#[path = "../../../examples/support/random.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod random;
mod report;
mod resting;
mod scene_queries;
mod shapes;
mod singles;
mod voxels;
mod worlds;

use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use graze3d::shape::Mesh;
use report::Report;

const USAGE: &str = "usage: [PREFIX] [--seed N] [--level OBJ] [--model OBJ] [--detail] [--count]";

/// One entry for each file of rows.
const FAMILIES: &[fn(&mut Report)] = &[
    frames::run,
    pairs::run,
    meshes::run,
    contacts::run,
    resting::run,
    singles::run,
    meetings::run,
    scene_queries::run,
    builds::run,
    voxels::run,
    worlds::run,
    character::run,
    cliffs::run, // Only when named.
];

fn run() -> Result<bool, Box<dyn Error>> {
    let mut report = Report::default();
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(USAGE);
        match argument.as_str() {
            "--seed" => report.seed = value()?.parse()?,
            "--level" => report.level = Some(Mesh::load_obj(value()?)?),
            "--model" => report.model = Some(Mesh::load_obj(value()?)?),
            "--detail" => report.detail = true,
            "--count" => report::COUNTING.store(true, Ordering::Relaxed),
            option if option.starts_with('-') => return Err(USAGE.into()),
            _ => report.prefix = argument,
        }
    }
    FAMILIES.iter().for_each(|run| run(&mut report));
    report.worst();
    if report.rows.is_empty() {
        return Err(format!("no row starts with {}", report.prefix).into());
    }
    Ok(!report.failed)
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("the two sides disagree too often"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
