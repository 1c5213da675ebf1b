//! What all bounding volumes have in common.

use core::fmt::Debug;

use nalgebra::Point3;

use super::cloud::Cloud;
use super::{Containment, Frustum};
use crate::error::Error;
use crate::limits;
use crate::math::{Mat3, Vec3};
use crate::ray::Ray;

/// A placed object, as far as fitting a volume to it needs.
pub(crate) trait Extent {
    /// A world point of the object that lies furthest along the unit `direction`, margin
    /// included. For a user's shape it is right to `f32` rounding. Only for a bounded object.
    fn support(&self, direction: Vec3) -> Vec3;

    /// At least the distance from `center` to any point of the object, margin included. Only for
    /// a bounded object.
    fn radius_about(&self, center: Vec3) -> f64;

    /// The least world box that holds the object, margin included.
    fn aabb(&self) -> super::Aabb {
        if !self.is_bounded() {
            return super::Aabb::UNBOUNDED;
        }
        let side = |sign: f64| Vec3::AXES.map(|axis| self.support(axis * sign).dot(axis)).into();
        super::Aabb::around(side(-1.0), side(1.0))
    }

    /// False for a half-space.
    fn is_bounded(&self) -> bool;

    /// The linear part of the placement, whose columns are good first guesses for a box's axes.
    fn axes(&self) -> Mat3;
}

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
        let cloud = Cloud::checked(&mut points.into_iter().map(Into::into))?;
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
