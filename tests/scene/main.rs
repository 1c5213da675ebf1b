//! Scenes and response tables, through the public API.

mod brute_force;
mod bulk_updates;
mod contact_reuse;
mod contacts;
mod crowds;
mod deformation;
mod edits;
mod event_pairing;
mod events;
mod extremes;
mod history;
mod impacts;
mod locality;
mod model;
mod queries;
#[path = "../../examples/support/random.rs"]
mod random;
mod responses;
mod robustness;
mod rollback;
mod seams;
mod support;
mod world;

/// What a test, or one of its steps, returns.
type Outcome<T = ()> = Result<T, graze3d::Error>;
