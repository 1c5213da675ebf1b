//! 3D collision detection for games.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod accuracy;
pub mod bounds;
pub mod convert;
pub mod debug;
mod error;
mod hull;
pub mod limits;
mod math;
mod motion;
mod mover;
#[cfg(feature = "obj")]
mod obj;
mod object;
mod query;
mod ray;
mod response;
pub mod rotation;
#[cfg(feature = "serde")]
mod save;
mod scene;
pub mod shape;
mod solver;
mod tag;
mod tree;

pub use accuracy::Accuracy;
pub use error::Error;
pub use motion::Motion;
pub use mover::{Mover, Slide, SlideHit};
pub use nalgebra;
pub use object::{Object, ObjectBuilder, WithAccuracy};
pub use query::{
    ClosestPoints, ContactId, ContactPoint, Contacts, Manifold, NearestPoint, Penetration, RayHit,
    Side, Start, SweepHit, TriangleHit,
};
pub use ray::Ray;
pub use response::{Collider, Collision, Flow, Leaver, Parting, ResponseId, ResponseTable, Scope};
pub use scene::{Event, EventKind, Found, List, ObjectId, Query, Scene, SpaceId, Statistics};
pub use shape::{Geometry, Shape};
pub use tag::{Class, Layers, TableKey};
