//! Shapes that are known only by their support mapping: the user's own, sums and hulls.

use alloc::boxed::Box;

use super::built_in::{BuiltIn, far_corner};
use crate::math::Vec3;
use crate::math::tolerance::F32_ROUNDING;
use crate::shape::support::{Shape, Structure, support_from_f64};
use crate::tree::Box3;

/// The error allowed for in a user's support points, relative to their distance from the origin.
pub(crate) const SUPPORT_NOISE: f64 = 3.0 * F32_ROUNDING;

#[derive(Debug)]
pub(crate) struct CustomShape {
    shape: Box<dyn Shape>,
    bounds: Box3,
}

impl CustomShape {
    pub(crate) fn new(shape: Box<dyn Shape>) -> Self {
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let exact = Box3::of_points(axes.map(|axis| shape.support_f64(axis).to_f32()));
        let noise = Vec3::splat(SUPPORT_NOISE * far_corner(&exact).length());
        let [min, max] = exact.corners();
        Self { shape, bounds: Box3::around(min - noise, max + noise) }
    }
}

impl Shape for CustomShape {
    support_from_f64!();

    #[inline(never)]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        (*self.shape).support_f64(direction)
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Pointer(&*self.shape)
    }
}

impl BuiltIn for CustomShape {
    fn bounds(&self) -> Box3 {
        self.bounds
    }

    fn noise(&self) -> f64 {
        SUPPORT_NOISE * self.bounding_radius()
    }

    fn center(&self) -> Vec3 {
        (self.support_f64(Vec3::SLANT) + self.support_f64(-Vec3::SLANT)) * 0.5
    }
}
