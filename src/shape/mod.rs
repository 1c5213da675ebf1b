//! The shapes, each in its own local frame.
//!
//! Sizes are full extents and may be zero. Shapes are centred on their origin, with the axis along y.

mod composite;
mod decomposition;
mod geometry;
mod half_space;
mod placed;
mod primitive;
pub(crate) mod solid;
mod support;

pub(crate) use composite::{
    CLOUD, Cell, CellRange, Composite, CompoundData, EditLog, HeightFieldData, Packet, Surface,
    VoxelData, WIDEST_COVER,
};
pub use composite::{Child, Compound, HeightField, Mesh, MeshBuilder, Part, Voxels};
pub use decomposition::{Decomposed, Decomposition};
pub use geometry::Geometry;
pub(crate) use geometry::Kind;
pub use half_space::HalfSpace;
pub(crate) use placed::{
    Convex, Core, Focus, Form, Instance, PartFilter, Piece, Placed, SimdCore, Source,
};
pub use primitive::*;
pub use support::Shape;
#[cfg(feature = "serde")]
pub(crate) use support::{Structure, unwrapped};
