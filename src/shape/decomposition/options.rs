//! What a caller asks of a decomposition.

use crate::error::Error;
use crate::limits::{self, MAX_DECOMPOSITION_PARTS, MAX_DECOMPOSITION_VERTICES};

/// A tetrahedron's.
pub(super) const MIN_VERTICES: usize = 4;

/// The settings of [`Mesh::decompose`](crate::shape::Mesh::decompose).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decomposition {
    tolerance: Option<f32>,
    max_parts: usize,
    max_vertices: usize,
}

impl Decomposition {
    /// Sets how far a part may stand out from the solid, in the mesh's units. The default is 2% of
    /// the diagonal of the mesh's box. Less than 1e-5 of that diagonal is taken as 1e-5.
    ///
    /// # Errors
    /// If the value is negative, not finite or past the [`limits`].
    pub fn with_tolerance(self, tolerance: f32) -> Result<Self, Error> {
        Ok(Self { tolerance: Some(limits::length("tolerance", tolerance)?), ..self })
    }

    /// Sets the most parts, which wins over the tolerance and bounds the time. The default is 256.
    ///
    /// # Errors
    /// Unless the value is from 1 to [`MAX_DECOMPOSITION_PARTS`].
    pub fn with_max_parts(self, max_parts: usize) -> Result<Self, Error> {
        let max_parts = count_within("max_parts", max_parts, 1, MAX_DECOMPOSITION_PARTS)?;
        Ok(Self { max_parts, ..self })
    }

    /// Sets the most vertices in a part. The tolerance still holds, so a low limit costs more
    /// parts, and one below 8 very many. The default is 256.
    ///
    /// # Errors
    /// Unless the value is from 4 to [`MAX_DECOMPOSITION_VERTICES`].
    pub fn with_max_vertices(self, max_vertices: usize) -> Result<Self, Error> {
        let (least, most) = (MIN_VERTICES, MAX_DECOMPOSITION_VERTICES);
        Ok(Self { max_vertices: count_within("max_vertices", max_vertices, least, most)?, ..self })
    }

    /// How far a part may stand out, or `None` for 2% of the mesh's diagonal.
    pub fn tolerance(&self) -> Option<f32> {
        self.tolerance
    }

    /// The most parts.
    pub fn max_parts(&self) -> usize {
        self.max_parts
    }

    /// The most vertices in a part.
    pub fn max_vertices(&self) -> usize {
        self.max_vertices
    }
}

impl Default for Decomposition {
    fn default() -> Self {
        Self { tolerance: None, max_parts: 256, max_vertices: 256 }
    }
}

pub(super) fn count_within(
    name: &'static str,
    count: usize,
    least: usize,
    most: usize,
) -> Result<usize, Error> {
    if (least..=most).contains(&count) {
        return Ok(count);
    }
    Err(Error::OutOfRange { name, value: count as f64, min: least as f64, max: most as f64 })
}
