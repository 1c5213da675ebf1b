//! Axis-aligned boxes.

use nalgebra::Point3;

use super::{BoundingVolume, Extent};
use crate::math::{Vec3, round_down, round_up};

/// A box whose sides are parallel to the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub(crate) min: [f32; 3],
    pub(crate) max: [f32; 3],
}

impl Aabb {
    pub(crate) const UNBOUNDED: Self =
        Self { min: [f32::NEG_INFINITY; 3], max: [f32::INFINITY; 3] };

    /// The least box that holds the corners.
    pub(crate) fn around(min: Vec3, max: Vec3) -> Self {
        Self { min: min.to_array().map(round_down), max: max.to_array().map(round_up) }
    }

    /// The corner with the least coordinates.
    pub fn min(&self) -> Point3<f32> {
        self.min.into()
    }

    /// The corner with the greatest coordinates.
    pub fn max(&self) -> Point3<f32> {
        self.max.into()
    }
}

impl BoundingVolume for Aabb {
    #[expect(private_interfaces, reason = "the private argument seals the trait")]
    fn fit(object: &dyn Extent) -> Self {
        if !object.is_bounded() {
            return Self::UNBOUNDED;
        }
        let side = |sign: f64| Vec3::AXES.map(|axis| object.furthest(axis * sign).dot(axis)).into();
        Self::around(side(-1.0), side(1.0))
    }
}
