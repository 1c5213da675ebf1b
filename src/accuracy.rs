//! How exact answers must be.

use crate::error::Error;
use crate::limits;

/// How exact answers must be. Give it to one query with
/// [`Object::with_accuracy`](crate::Object::with_accuracy), or to a whole scene with
/// [`Scene::set_accuracy`](crate::Scene::set_accuracy).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    max_error: f32,
    tolerance: f32,
}

impl Accuracy {
    pub(crate) const DEFAULT: Self = Self { max_error: 1e-3, tolerance: f32::EPSILON };

    /// Sets the greatest error of a distance or a depth, relative to the final answer with its
    /// margins. The default is `1e-3`. Smaller values cost more steps on curved shapes.
    ///
    /// # Errors
    /// Unless the value is above 0 and at most 1.
    pub fn with_max_error(self, max_error: f32) -> Result<Self, Error> {
        Ok(Self {
            max_error: limits::within("max_error", max_error, f32::MIN_POSITIVE, 1.0)?,
            ..self
        })
    }

    /// Sets the gap that counts as touching, relative to the size of the smaller object. The
    /// default is [`f32::EPSILON`].
    ///
    /// # Errors
    /// Unless the value is above 0 and at most 1.
    pub fn with_tolerance(self, tolerance: f32) -> Result<Self, Error> {
        Ok(Self {
            tolerance: limits::within("tolerance", tolerance, f32::MIN_POSITIVE, 1.0)?,
            ..self
        })
    }

    /// The greatest relative error of a distance or a depth.
    pub fn max_error(&self) -> f32 {
        self.max_error
    }

    /// The relative gap that counts as touching.
    pub fn tolerance(&self) -> f32 {
        self.tolerance
    }
}

impl Default for Accuracy {
    fn default() -> Self {
        Self::DEFAULT
    }
}
