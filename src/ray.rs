//! Rays.

use nalgebra::{Point3, Vector3};

use crate::error::Error;
use crate::limits;
use crate::math::{Mat3, Vec3, min};

/// The points `origin + t * direction` for `t` from 0 to `max_t`, in world space.
///
/// The direction need not be unit. A zero direction tests the origin alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: [f32; 3],
    // Wider than its input, so that `between` ends exactly on its target.
    direction: Vec3,
    max_t: f32,
    front_only: bool,
}

impl Ray {
    /// A ray without end.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn new(
        origin: impl Into<Point3<f32>>,
        direction: impl Into<Vector3<f32>>,
    ) -> Result<Self, Error> {
        Self::unbounded(origin.into(), direction.into())
    }

    /// The ray that is at `start` when `t` is 0, and ends at `end` when `t` is 1.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn between(
        start: impl Into<Point3<f32>>,
        end: impl Into<Point3<f32>>,
    ) -> Result<Self, Error> {
        Self::bounded(start.into(), end.into())
    }

    fn unbounded(origin: Point3<f32>, direction: Vector3<f32>) -> Result<Self, Error> {
        let origin = limits::coordinates("the ray's origin", origin.into())?;
        let direction = limits::coordinates("the ray's direction", direction.into())?.into();
        Ok(Self { origin, direction, max_t: f32::INFINITY, front_only: false })
    }

    fn bounded(start: Point3<f32>, end: Point3<f32>) -> Result<Self, Error> {
        let origin = limits::coordinates("the ray's start", start.into())?;
        let end = limits::coordinates("the ray's end", end.into())?;
        Ok(Self {
            origin,
            direction: Vec3::from(end) - origin.into(),
            max_t: 1.0,
            front_only: false,
        })
    }

    /// The same ray, ending at `max_t`, which may be infinite.
    ///
    /// # Errors
    /// If `max_t` is negative or NaN.
    pub fn with_max_t(self, max_t: f32) -> Result<Self, Error> {
        Ok(Self { max_t: limits::within("max_t", max_t, 0.0, f32::INFINITY)?, ..self })
    }

    /// The same ray, passing through the [`Back`](crate::Side::Back) of every triangle and polygon.
    /// A solid has no back: from inside one, the ray still hits at 0.
    #[must_use]
    pub fn front_only(self) -> Self {
        Self { front_only: true, ..self }
    }

    /// Where the ray starts.
    pub fn origin(&self) -> Point3<f32> {
        self.origin.into()
    }

    /// How far the ray goes for each unit of `t`.
    pub fn direction(&self) -> Vector3<f32> {
        self.direction.to_vector()
    }

    /// The `t` at which the ray ends.
    pub fn max_t(&self) -> f32 {
        self.max_t
    }

    #[inline]
    pub(crate) fn line(&self) -> Line {
        // A hit's `t` must fit an `f32`, even for a tiny direction.
        let limit = min(self.max_t, f32::MAX).into();
        Line {
            origin: self.origin.into(),
            direction: self.direction,
            limit,
            front_only: self.front_only,
        }
    }
}

/// A ray in `f64`, in any frame, with a finite `limit` on `t`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) limit: f64,
    /// See [`Ray::front_only`].
    pub(crate) front_only: bool,
}

impl Line {
    /// The same line in the frame whose matrix has this [`Mat3::inverse_transpose`].
    #[inline]
    pub(crate) fn seen_through(&self, inverse_transpose: &Mat3) -> Self {
        Self {
            origin: inverse_transpose.project(self.origin),
            direction: inverse_transpose.project(self.direction),
            ..*self
        }
    }

    #[inline]
    pub(crate) fn at(&self, t: f64) -> Vec3 {
        self.origin + self.direction * t
    }
}
