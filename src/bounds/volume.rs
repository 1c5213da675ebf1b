//! What all bounding volumes have in common.

use crate::math::{Mat3, Vec3};

/// A placed object, as far as fitting a volume to it needs.
pub(crate) trait Extent {
    /// A world point of the object that lies furthest along the unit `direction`, margin
    /// included. For a user's shape it is right to `f32` rounding. Only for a bounded object.
    fn furthest(&self, direction: Vec3) -> Vec3;

    /// False for a half-space.
    fn is_bounded(&self) -> bool;

    /// The linear part of the placement, whose columns are good first guesses for a box's axes.
    fn axes(&self) -> Mat3;
}

/// A simple volume that encloses an object or some points.
pub trait BoundingVolume: Sized {
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self;
}
