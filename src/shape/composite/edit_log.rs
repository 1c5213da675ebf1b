//! Where a composite has been edited, so that a scene tests again only the pairs near there.

use alloc::sync::Arc;

use super::Composite;
use crate::storage::Stamps;
use crate::tree::Box3;

/// Lives in a composite's shared data, and is copied with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EditLog {
    /// Names the state that the edits started from.
    origin: u64,
    /// A local box around every piece that has changed since, as it was and as it is.
    edited: Box3,
}

impl Default for EditLog {
    fn default() -> Self {
        Self { origin: Stamps::default().next(), edited: Box3::EMPTY }
    }
}

impl EditLog {
    /// Due at every change to the data. `region` need not hold the margins of a compound's children.
    pub(crate) fn note(&mut self, region: &Box3) {
        self.edited = self.edited.merged(region);
    }

    /// A box around all that differs between the data of two logs, unless those are unrelated.
    pub(crate) fn changes_since(&self, earlier: &Self) -> Option<Box3> {
        (self.origin == earlier.origin).then(|| self.edited.merged(&earlier.edited))
    }
}

impl Composite {
    /// None if an edit may change any part.
    pub(crate) fn edit_log(&self) -> Option<EditLog> {
        match self {
            Self::HeightField(field) => Some(field.0.log),
            Self::Compound(compound) => Some(compound.0.log),
            Self::Voxels(voxels) => Some(voxels.0.log),
            Self::Mesh(_) => None,
        }
    }

    /// Starts the log afresh, unless the data is shared.
    pub(crate) fn restart_edit_log(&mut self) {
        let log = match self {
            Self::HeightField(field) => Arc::get_mut(&mut field.0).map(|data| &mut data.log),
            Self::Compound(compound) => Arc::get_mut(&mut compound.0).map(|data| &mut data.log),
            Self::Voxels(voxels) => Arc::get_mut(&mut voxels.0).map(|data| &mut data.log),
            Self::Mesh(_) => None,
        };
        if let Some(log) = log {
            *log = EditLog::default();
        }
    }
}
