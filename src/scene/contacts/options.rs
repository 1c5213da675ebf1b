//! What a scene's contacts are asked to be.

use crate::error::Error;
use crate::limits;
use crate::tag::Layers;

/// How a scene finds its [`contacts`](crate::Scene::contacts), and those for
/// [`contacts` responses](crate::Scope::contacts). With the defaults, each pair gets exactly
/// [`Object::contacts`](crate::Object::contacts).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactOptions {
    look_ahead: f32,
    reuse: f32,
    seamless: Layers,
}

impl ContactOptions {
    /// Sets the distance within which a pair gets speculative points, as from
    /// [`Object::contacts_within`](crate::Object::contacts_within). The default is 0. Collisions,
    /// events and the other kinds of response still mean touching.
    ///
    /// # Errors
    /// If the distance is negative, not finite or past the [`limits`].
    pub fn with_look_ahead(self, distance: f32) -> Result<Self, Error> {
        Ok(Self { look_ahead: limits::length("look_ahead", distance)?, ..self })
    }

    /// Lets a pair keep its manifolds until some point of the smaller object has moved `distance`
    /// against the other, by sliding or turning. Until then they move with the pair, with the same
    /// ids and fresh depths. The default is 0.
    ///
    /// The error does not add up over frames: kept manifolds are those of a placement that is
    /// within `distance` of the true one. So a point may be that far from its place, and one that
    /// has come within the look-ahead by less than that may be missing. A normal turns with the
    /// larger object. A pair that starts to touch is never missed.
    ///
    /// # Errors
    /// If the distance is negative, not finite or past the [`limits`].
    pub fn with_reuse(self, distance: f32) -> Result<Self, Error> {
        Ok(Self { reuse: limits::length("reuse", distance)?, ..self })
    }

    /// Has the objects in any of `layers` act as one surface, so that a body meets no edge where
    /// two of them join. The default is none.
    ///
    /// A pair at a join may have no manifold because its neighbour has the contact. An object that
    /// cannot pair with the body is no part of the surface for that body.
    #[must_use]
    pub fn with_seamless(self, layers: Layers) -> Self {
        Self { seamless: layers, ..self }
    }

    /// The distance within which a pair gets speculative points.
    pub fn look_ahead(&self) -> f32 {
        self.look_ahead
    }

    /// How far a pair may move and keep its manifolds.
    pub fn reuse(&self) -> f32 {
        self.reuse
    }

    /// The layers whose objects act as one surface.
    pub fn seamless(&self) -> Layers {
        self.seamless
    }
}

impl Default for ContactOptions {
    fn default() -> Self {
        Self { look_ahead: 0.0, reuse: 0.0, seamless: Layers::NONE }
    }
}
