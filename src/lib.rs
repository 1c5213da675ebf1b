//! 3D collision detection for games.
//!
//! - A [`Shape`] is a support mapping. [`shape`] has the usual ones, and meshes, height fields,
//!   voxels, compounds and half-spaces.
//! - An [`Object`] is a shape under any affine placement, grown by a margin. Every query works on
//!   every pair of them.
//! - A [`Scene`] holds objects, finds the pairs that touch, and answers a [`Query`] about all at once.
//! - A [`ResponseTable`] runs your closures on those pairs, by class.
//! - A [`Character`] walks, jumps and rides through a scene.
//!
//! ```
//! use graze3d::shape::{Cuboid, Sphere};
//! use graze3d::Object;
//!
//! let block = Object::new(Cuboid::new([2.0, 2.0, 2.0])?);
//! let ball = Object::builder(Sphere::new(1.0)?).position([1.75, 0.0, 0.0]).build()?;
//! let way_out = ball.penetration(&block).expect("they overlap");
//! assert_eq!((way_out.depth, way_out.normal.x), (0.25, 1.0));
//! # Ok::<(), graze3d::Error>(())
//! ```
//!
//! Whatever takes raw numbers checks them and returns a `Result`, and nothing panics. Points and
//! vectors are [`nalgebra`]'s or plain arrays, in world space.
//!
//! The features are `std` (default; without it the crate needs only `alloc`), `obj` for Wavefront
//! files, `parallel` for `par_` methods on rayon, `serde`, and `glam032`, `glam033` and `mint` for
//! those crates' types as arguments. The `docs` folder of the source has a guide and the conventions.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// The generator that all tests share names the crate as an example does.
#[cfg(test)]
extern crate self as graze3d;

mod accuracy;
pub mod bounds;
pub mod convert;
pub mod debug;
mod error;
mod hull;
pub mod limits;
mod mass;
mod math;
mod motion;
mod mover;
#[cfg(feature = "obj")]
mod obj;
mod object;
mod query;
#[cfg(test)]
#[path = "../examples/support/random.rs"]
#[allow(dead_code)]
mod random;
mod ray;
mod response;
pub mod rotation;
#[cfg(feature = "serde")]
mod save;
mod scene;
pub mod shape;
mod solver;
mod sort;
mod storage;
mod tag;
mod tree;

pub use accuracy::Accuracy;
pub use error::Error;
pub use mass::MassProperties;
pub use motion::Motion;
pub use mover::{Character, CharacterHit, CharacterStep, Footing, Mover, Slide, SlideHit};
pub use nalgebra;
pub use object::{Object, ObjectBuilder, WithAccuracy};
pub use query::{
    ClosestPoints, ContactId, ContactPoint, Contacts, Manifold, NearestPoint, Penetration, RayHit,
    Side, Start, SweepHit, TriangleHit,
};
pub use ray::Ray;
pub use response::{Collider, Collision, Flow, Leaver, Parting, ResponseId, ResponseTable, Scope};
pub use scene::{
    ContactList, ContactOptions, ContactPair, ContactPairs, Event, EventKind, Filter, FilterParts,
    Found, Impact, List, ObjectId, Query, Scene, SpaceId, Statistics,
};
pub use shape::{Geometry, Shape};
pub use tag::{Class, Layers, TableKey};

/// Runs every snippet of the manual as a test.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/guide/shapes.md")]
    struct Shapes;
    #[doc = include_str!("../docs/guide/queries.md")]
    struct Queries;
    #[doc = include_str!("../docs/guide/scenes.md")]
    struct Scenes;
    #[doc = include_str!("../docs/guide/characters.md")]
    struct Characters;
    #[doc = include_str!("../docs/guide/engines.md")]
    struct Engines;
    #[doc = include_str!("../docs/guide/contacts.md")]
    struct Contacts;
    #[doc = include_str!("../docs/guide/worlds.md")]
    struct Worlds;
    #[doc = include_str!("../docs/guide/geometry.md")]
    struct Geometry;
    #[cfg(feature = "serde")]
    #[doc = include_str!("../docs/saving.md")]
    struct Saving;
}
