//! The shapes, each in its own local frame.
//!
//! Sizes are full extents and may be zero. Shapes are centred on their origin, with the axis along y.

mod body;
mod capsule;
mod cloud;
mod combinators;
mod compound;
mod cone;
mod convex;
mod cuboid;
mod cylinder;
mod feature;
mod geometry;
mod half_space;
mod height_field;
mod instance;
mod local;
mod mesh;
mod point;
mod polytope;
mod rough;
mod segment;
mod sphere;
mod support;
mod surface;
mod triangle;

pub(crate) use body::Body;
pub use capsule::Capsule;
pub use combinators::{Hull, Minkowski};
pub use compound::{Child, Compound};
pub use cone::Cone;
pub(crate) use convex::{Convex, Core};
pub use cuboid::Cuboid;
pub use cylinder::Cylinder;
pub use geometry::Geometry;
pub(crate) use geometry::Kind;
pub use half_space::HalfSpace;
pub use height_field::HeightField;
pub(crate) use instance::Instance;
pub(crate) use local::{Entry, Surfacing, compass};
pub use mesh::{Mesh, MeshBuilder, Part};
pub use point::Point;
pub use polytope::Polytope;
pub(crate) use rough::Rough;
pub use segment::Segment;
pub use sphere::Sphere;
pub use support::Shape;
#[cfg(feature = "serde")]
pub(crate) use support::{Structure, unwrapped};
pub(crate) use surface::{CLOUD, Packet, Surface};
pub use triangle::Triangle;
