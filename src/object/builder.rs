//! Makes an object in one expression.

use nalgebra::{Point3, Vector3};

use super::Object;
use crate::convert::{Matrix, Orientation};
use crate::error::Error;
use crate::tag::{Class, Layers};

/// Makes an [`Object`] through its setters, and keeps the first error for [`Self::build`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ObjectBuilder(pub(super) Result<Object, Error>);

impl ObjectBuilder {
    fn try_set(self, set: impl FnOnce(&mut Object) -> Result<(), Error>) -> Self {
        Self(self.0.and_then(|mut object| set(&mut object).map(|()| object)))
    }

    fn set(mut self, set: impl FnOnce(&mut Object)) -> Self {
        if let Ok(object) = &mut self.0 {
            set(object);
        }
        self
    }

    /// See [`Object::set_position`].
    pub fn position(self, position: impl Into<Point3<f32>>) -> Self {
        self.try_set(|object| object.set_position(position))
    }

    /// See [`Object::set_orientation`].
    pub fn orientation(self, orientation: impl Into<Orientation>) -> Self {
        self.try_set(|object| object.set_orientation(orientation))
    }

    /// See [`Object::set_scale`].
    pub fn scale(self, scale: impl Into<Vector3<f32>>) -> Self {
        self.try_set(|object| object.set_scale(scale))
    }

    /// See [`Object::set_matrix`].
    pub fn matrix(self, matrix: impl Into<Matrix>) -> Self {
        self.try_set(|object| object.set_matrix(matrix))
    }

    /// See [`Object::set_matrix_f64`].
    pub fn matrix_f64(self, matrix: impl Into<Matrix<f64>>) -> Self {
        self.try_set(|object| object.set_matrix_f64(matrix))
    }

    /// See [`Object::set_margin`].
    pub fn margin(self, margin: f32) -> Self {
        self.try_set(|object| object.set_margin(margin))
    }

    /// See [`Object::set_layers`].
    pub fn layers(self, layers: Layers) -> Self {
        self.set(|object| object.set_layers(layers))
    }

    /// See [`Object::set_collides_with`].
    pub fn collides_with(self, layers: Layers) -> Self {
        self.set(|object| object.set_collides_with(layers))
    }

    /// See [`Object::set_class`].
    pub fn class(self, class: Class) -> Self {
        self.set(|object| object.set_class(class))
    }

    /// The object.
    ///
    /// # Errors
    /// The first that a setter gave.
    pub fn build(self) -> Result<Object, Error> {
        self.0
    }
}
