//! Rays.

use core::fmt;

use nalgebra::{Point3, Vector3};

use crate::error::Error;
use crate::limits;
use crate::math::{Mat3, Vec3, min};

/// The points `origin + t * direction` for `t` from 0 to `max_t`, in world space.
///
/// The direction need not be unit. A zero direction tests the origin alone.
#[derive(Clone, Copy, PartialEq)]
pub struct Ray {
    // A cast reads this in place: loading a copy that has just been written stalls the processor.
    pub(crate) line: Line,
}

/// The limit of a ray without end. It rounds to `f32::MAX`, since a hit's `t` must fit an `f32`
/// even for a tiny direction.
const ENDLESS: f64 = (f32::MAX as f64).next_up();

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
        let origin = limits::coordinates("the ray's origin", origin.into())?.into();
        let direction = limits::coordinates("the ray's direction", direction.into())?.into();
        Ok(Self { line: Line { origin, direction, limit: ENDLESS, front_only: false } })
    }

    fn bounded(start: Point3<f32>, end: Point3<f32>) -> Result<Self, Error> {
        let origin = limits::coordinates("the ray's start", start.into())?.into();
        let end = limits::coordinates("the ray's end", end.into())?;
        // In `f64`, the ray ends exactly on its target.
        let direction = Vec3::from(end) - origin;
        Ok(Self { line: Line { origin, direction, limit: 1.0, front_only: false } })
    }

    /// The same ray, ending at `max_t`, which may be infinite.
    ///
    /// # Errors
    /// If `max_t` is negative or NaN.
    pub fn with_max_t(self, max_t: f32) -> Result<Self, Error> {
        let limit = min(limits::within("max_t", max_t, 0.0, f32::INFINITY)?.into(), ENDLESS);
        Ok(Self { line: Line { limit, ..self.line } })
    }

    /// The same ray, passing through the [`Back`](crate::Side::Back) of every triangle and polygon.
    /// A solid has no back: from inside one, the ray still hits at 0.
    #[must_use]
    pub fn front_only(self) -> Self {
        Self { line: Line { front_only: true, ..self.line } }
    }

    /// Where the ray starts.
    pub fn origin(&self) -> Point3<f32> {
        self.line.origin.to_point()
    }

    /// How far the ray goes for each unit of `t`.
    pub fn direction(&self) -> Vector3<f32> {
        self.line.direction.to_vector()
    }

    /// The `t` at which the ray ends.
    pub fn max_t(&self) -> f32 {
        if self.line.limit == ENDLESS { f32::INFINITY } else { self.line.limit as f32 }
    }

    #[inline]
    pub(crate) fn line(&self) -> Line {
        self.line
    }
}

impl fmt::Debug for Ray {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ray = formatter.debug_struct("Ray");
        ray.field("origin", &self.line.origin.to_f32())
            .field("direction", &self.line.direction)
            .field("max_t", &self.max_t())
            .field("front_only", &self.line.front_only)
            .finish()
    }
}

/// A ray in `f64`, in any frame, with a finite `limit` on `t`.
#[derive(Clone, Copy, Debug, PartialEq)]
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
