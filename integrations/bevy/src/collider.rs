//! The component that gives an entity a shape.

use bevy_ecs::component::Component;
use bevy_math::Mat4;
use bevy_transform::components::{GlobalTransform, Transform};
use graze3d::{Geometry, Layers, Object};

use crate::ColliderError;

/// A shape that follows its entity's [`GlobalTransform`] exactly, with any scale, mirroring or shear.
///
/// It converts from Bevy's 3D primitives, and a clone shares the geometry. While its shape, margin or
/// transform is invalid it is disabled, with one warning: it ends its collisions and no query sees it.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Collider {
    geometry: Result<Geometry, Box<ColliderError>>,
    /// The collider is every point within this distance of the shape. Scale does not change it.
    pub margin: f32,
    /// The layers that it is in: at first, [`Layers::FIRST`].
    pub layers: Layers,
    /// The layers that it collides with: at first, all. Two colliders meet only if both agree.
    pub collides_with: Layers,
}

impl Collider {
    /// A collider of any of graze3d's shapes, or of a [`Shape`](graze3d::Shape) of your own.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self::of(Ok(geometry.into()))
    }

    pub(crate) fn of(geometry: Result<Geometry, ColliderError>) -> Self {
        Self {
            geometry: geometry.map_err(Box::new),
            margin: 0.0,
            layers: Layers::FIRST,
            collides_with: Layers::ALL,
        }
    }

    /// Sets [`Self::margin`].
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets [`Self::layers`].
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`Self::collides_with`].
    #[must_use]
    pub fn with_collides_with(self, collides_with: Layers) -> Self {
        Self { collides_with, ..self }
    }

    /// The geometry.
    ///
    /// # Errors
    /// If what it was made from was invalid, or it has none yet.
    pub fn geometry(&self) -> Result<&Geometry, &ColliderError> {
        self.geometry.as_ref().map_err(|error| &**error)
    }

    /// Takes the geometry of `shape`, and keeps the margin and the layers.
    pub fn set_shape(&mut self, shape: impl Into<Self>) {
        self.geometry = shape.into().geometry;
    }

    pub(crate) fn placed(&self, transform: &GlobalTransform) -> Result<Object, ColliderError> {
        let object = Object::builder(self.geometry().map_err(Clone::clone)?);
        let object = object.matrix(matrix(transform)).margin(self.margin);
        Ok(object.layers(self.layers).collides_with(self.collides_with).build()?)
    }
}

/// It has no geometry yet, and waits for some without a warning.
impl Default for Collider {
    fn default() -> Self {
        Self::of(Err(ColliderError::Pending))
    }
}

impl From<Geometry> for Collider {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

#[inline]
pub(crate) fn matrix(transform: &GlobalTransform) -> [f32; 16] {
    Mat4::from(transform.affine()).to_cols_array()
}
