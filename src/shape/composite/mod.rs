//! Geometry that is made of many convex pieces, behind one interface.
//!
//! [`Composite`] gives the bounds and the tree. There are three kinds of tree: the leaves of a
//! [`Surface`] are pieces, those of [`CompoundData`] are whole placed geometries, and those of
//! [`VoxelData`] are placed cuboids.

mod cloud;
mod compound;
mod edit_log;
mod height_field;
mod mesh;
mod packet;
mod surface;
mod voxels;

use alloc::sync::Arc;
use core::any::Any;
use core::fmt::Debug;

pub(crate) use cloud::Cloud;
pub(crate) use compound::CompoundData;
pub use compound::{Child, Compound};
pub(crate) use edit_log::EditLog;
pub use height_field::HeightField;
pub(crate) use height_field::HeightFieldData;
pub use mesh::{Mesh, MeshBuilder, Part};
pub(crate) use packet::{CLOUD, Packet};
pub(crate) use surface::Surface;
pub use voxels::Voxels;
pub(crate) use voxels::{Cell, CellRange, VoxelData, WIDEST_COVER};

use crate::tree::Box3;

#[derive(Clone, Debug)]
pub(crate) enum Composite {
    Mesh(Mesh),
    HeightField(HeightField),
    Compound(Compound),
    Voxels(Voxels),
}

/// How the pieces of a composite are reached.
#[derive(Clone, Copy)]
pub(crate) enum Pieces<'a> {
    Surface(Surface<'a>),
    Compound(&'a CompoundData),
    Voxels(&'a VoxelData),
}

impl Composite {
    #[inline]
    pub(crate) fn pieces(&self) -> Pieces<'_> {
        match self {
            Self::Mesh(mesh) => Pieces::Surface(Surface::Mesh(&mesh.0)),
            Self::HeightField(field) => Pieces::Surface(Surface::Field(&field.0)),
            Self::Compound(compound) => Pieces::Compound(&compound.0),
            Self::Voxels(voxels) => Pieces::Voxels(&voxels.0),
        }
    }

    /// In the local frame, without the margins of a compound's children.
    #[inline]
    pub(crate) fn bounds(&self) -> Box3 {
        match self.pieces() {
            Pieces::Surface(surface) => surface.bounds(),
            Pieces::Compound(compound) => compound.bounds,
            Pieces::Voxels(grid) => grid.bounds,
        }
    }

    /// The number of convex pieces, with everything inside expanded.
    pub(crate) fn piece_count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.0.piece_count(),
            Self::HeightField(field) => field.0.piece_count(),
            Self::Compound(compound) => compound.0.parts,
            Self::Voxels(voxels) => voxels.solid_count(),
        }
    }

    /// The address of the shared data.
    pub(crate) fn address(&self) -> *const () {
        match self {
            Self::Mesh(mesh) => Arc::as_ptr(&mesh.0).cast(),
            Self::HeightField(field) => Arc::as_ptr(&field.0).cast(),
            Self::Compound(compound) => Arc::as_ptr(&compound.0).cast(),
            Self::Voxels(voxels) => Arc::as_ptr(&voxels.0).cast(),
        }
    }

    /// The public value, to downcast and to print, and its name in an error.
    pub(super) fn concrete(&self) -> (&dyn Any, &dyn Debug, &'static str) {
        match self {
            Self::Mesh(mesh) => (mesh, mesh, "a mesh"),
            Self::HeightField(field) => (field, field, "a height field"),
            Self::Compound(compound) => (compound, compound, "a compound"),
            Self::Voxels(voxels) => (voxels, voxels, "voxels"),
        }
    }
}
