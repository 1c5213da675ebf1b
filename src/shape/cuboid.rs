//! Boxes.

use nalgebra::Vector3;

use super::local::{Entry, Surfacing};
use super::support::{Shape, support_from_furthest};
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, bits};
use crate::ray::Line;
use crate::solver::{Corner, Feature};

/// A solid box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    size: [f32; 3],
}

impl Cuboid {
    pub(crate) const UNIT: Self = Self { size: [1.0; 3] };

    /// The box with these full extents along x, y and z.
    ///
    /// # Errors
    /// If an extent is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn new(size: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        let [x, y, z] =
            <[f32; 3]>::from(size.into()).map(|extent| limits::length("the size", extent));
        Ok(Self { size: [x?, y?, z?] })
    }

    /// The full extents.
    pub fn size(&self) -> Vector3<f32> {
        self.size.into()
    }

    #[inline(always)]
    pub(crate) fn half(&self) -> Vec3 {
        Vec3::from(self.size) * 0.5
    }

    /// The corner on the positive side of each axis whose bit is set in `id`.
    pub(crate) fn corner(&self, id: u32) -> Vec3 {
        let signs = bits(id).fold(Vec3::splat(-1.0), |signs, axis| signs + Vec3::AXES[axis] * 2.0);
        self.half().times(signs)
    }

    #[inline(always)]
    pub(crate) fn surfacing(&self, point: Vec3) -> Surfacing {
        let half = self.half();
        if let Some(outside) = Surfacing::outside(point, point.max(-half).min(half)) {
            return outside;
        }
        let excess = point.abs() - half;
        Surfacing::inside(point, Vec3::AXES[excess.largest_axis()].facing(point), -excess.largest())
    }

    #[inline]
    pub(crate) fn entry(&self, line: &Line) -> Option<Entry> {
        let half = self.half();
        Entry::whole(line).in_slab(line, Vec3::X, half.x)?.in_slab(line, Vec3::Y, half.y)?.in_slab(
            line,
            Vec3::Z,
            half.z,
        )
    }

    /// The face that looks most along the world direction whose cosines with the faces' normals
    /// are `facing`.
    pub(super) fn face(&self, facing: Vec3, feature: &mut Feature) {
        let axis = facing.abs().largest_axis();
        let side = u32::from(facing.to_array()[axis] > 0.0) << axis;
        let (across, along) = (1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
        let ids = [side, side | across, side | across | along, side | along];
        feature.extend(ids.map(|id| Corner { point: self.corner(id), id }));
    }
}

impl Shape for Cuboid {
    support_from_furthest!();

    #[inline(always)]
    fn furthest(&self, direction: Vec3) -> Vec3 {
        self.half().zip(direction, f64::copysign)
    }
}
