//! What a bounding volume is fitted to.

use crate::math::{Each, Mat3, Vec3};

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
        let side = |sign: f64| Vec3::AXES.each(|axis| self.support(axis * sign).dot(axis)).into();
        super::Aabb::around(side(-1.0), side(1.0))
    }

    /// False for a half-space.
    fn is_bounded(&self) -> bool;

    /// The linear part of the placement, whose columns are good first guesses for a box's axes.
    fn axes(&self) -> Mat3;
}
