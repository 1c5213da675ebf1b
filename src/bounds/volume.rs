//! What all bounding volumes have in common.

use core::fmt::Debug;

use nalgebra::Point3;

use super::cloud::PointSet;
use super::{Containment, Extent, Frustum};
use crate::error::Error;
use crate::limits;
use crate::math::Vec3;
use crate::ray::Ray;

/// The part of [`BoundingVolume`] that users can neither call nor implement.
pub(crate) trait Volume {
    /// Whether the volume holds a point that has been checked.
    fn holds(&self, point: Vec3) -> bool;

    /// Where a bounded volume lies with respect to `frustum`.
    fn locate(&self, frustum: &Frustum) -> Containment;

    /// Calls `line` with the ends of each line of the wireframe; never for an unbounded volume.
    fn outline(&self, line: &mut dyn FnMut(Vec3, Vec3));
}

/// A simple volume that encloses an object or some points. The trait is sealed.
///
/// Volumes are solid, in world space, and rounded outward. The volume of a half-space is
/// unbounded: it holds every point and overlaps everything.
#[expect(private_bounds, reason = "the private supertrait seals the trait")]
pub trait BoundingVolume: Volume + Clone + Debug + PartialEq + Send + Sync + 'static {
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self;

    /// A volume that holds all the points, which may be flat, in line or repeated.
    ///
    /// # Errors
    /// If there are no points or more than [`limits::MAX_PARTS`], or a coordinate is not finite
    /// or is past [`limits::MAX_COORDINATE`].
    fn from_points(
        points: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Result<Self, Error> {
        let cloud = PointSet::checked(&mut points.into_iter().map(Into::into))?;
        Ok(Self::fit(&cloud))
    }

    /// Whether the volumes overlap or touch. A real overlap is never missed.
    fn intersects(&self, other: &Self) -> bool;

    /// A volume that holds both.
    #[must_use]
    fn merged(&self, other: &Self) -> Self;

    /// Whether the point is inside the volume or on its surface.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    fn contains_point(&self, point: impl Into<Point3<f32>>) -> Result<bool, Error> {
        Ok(self.holds(limits::point(point.into())?.into()))
    }

    /// The `t` at which the ray first touches the volume, which is 0 from inside.
    fn cast_ray(&self, ray: &Ray) -> Option<f32>;

    /// False for the volume of a half-space, and for anything merged with one.
    fn is_bounded(&self) -> bool;
}

impl Frustum {
    /// Where the volume lies. Nothing that shows is ever [`Containment::Outside`], and an
    /// unbounded volume is always [`Containment::Crossing`].
    pub fn classify(&self, volume: &impl BoundingVolume) -> Containment {
        if volume.is_bounded() { volume.locate(self) } else { Containment::Crossing }
    }
}
