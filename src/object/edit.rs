//! Edits to the inside of an object's geometry.

use super::Object;
use crate::error::Error;
use crate::shape::{Composite, Compound, Geometry, HeightField, Kind, Voxels};

/// Measures the object again, even if the edit panics.
struct Reshaping<'a>(&'a mut Object);

impl Drop for Reshaping<'_> {
    fn drop(&mut self) {
        self.0.reshaped();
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
        match &mut Reshaping(self).0.instance.geometry {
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
