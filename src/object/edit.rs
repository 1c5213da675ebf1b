//! Edits to the inside of an object's geometry.

use super::Object;
use crate::error::Error;
use crate::shape::{Composite, Compound, Geometry, HeightField, Kind, Voxels};
use crate::tree::Box3;

/// Measures the object again, even if the edit panics.
struct Reshaping<'a>(&'a mut Object);

impl Drop for Reshaping<'_> {
    fn drop(&mut self) {
        self.0.reshaped();
    }
}

/// [`Reshaping`] for voxels. Their measures follow from their bounds, which few edits move.
struct VoxelEdit<'a> {
    object: &'a mut Object,
    bounds: Box3,
}

impl<'a> VoxelEdit<'a> {
    #[inline]
    fn new(object: &'a mut Object) -> Self {
        Self { bounds: Self::bounds(object), object }
    }

    #[inline]
    fn bounds(object: &Object) -> Box3 {
        object.instance.geometry.0.voxels().map_or(Box3::EMPTY, |grid| grid.bounds)
    }
}

impl Drop for VoxelEdit<'_> {
    #[inline]
    fn drop(&mut self) {
        self.object.seal = 0;
        if Self::bounds(self.object) != self.bounds {
            self.object.reshaped();
        }
    }
}

impl Object {
    /// Edits the object's height field. Other holders of it keep the old heights. Edits that
    /// were made before an error stand.
    ///
    /// # Errors
    /// If the geometry is not a height field, or `edit` fails.
    pub fn edit_heights<R>(
        &mut self,
        edit: impl FnOnce(&mut HeightField) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match &mut Reshaping(self).0.instance.geometry {
            Geometry(Kind::Composite(Composite::HeightField(field))) => edit(field),
            other => Err(other.wrong("a height field")),
        }
    }

    /// Edits the object's voxels, as [`Self::edit_heights`] does a height field.
    ///
    /// # Errors
    /// If the geometry is not voxels, or `edit` fails.
    pub fn edit_voxels<R>(
        &mut self,
        edit: impl FnOnce(&mut Voxels) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match &mut VoxelEdit::new(self).object.instance.geometry {
            Geometry(Kind::Composite(Composite::Voxels(voxels))) => edit(voxels),
            other => Err(other.wrong("voxels")),
        }
    }

    /// Edits the object's compound, as [`Self::edit_heights`] does a height field.
    ///
    /// # Errors
    /// If the geometry is not a compound, or `edit` fails.
    pub fn edit_compound<R>(
        &mut self,
        edit: impl FnOnce(&mut Compound) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match &mut Reshaping(self).0.instance.geometry {
            Geometry(Kind::Composite(Composite::Compound(compound))) => edit(compound),
            other => Err(other.wrong("a compound")),
        }
    }
}
