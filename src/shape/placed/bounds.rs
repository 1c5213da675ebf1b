//! The boxes and balls around an instance: the least ones for users, and quick ones for trees.

use wide::{f32x4, f64x4};

use super::instance::Instance;
use crate::bounds::{Aabb, Extent};
use crate::math::lanes::{MinMax, doubled, narrow, wide};
use crate::math::tolerance::SKEW;
use crate::math::{Each, Mat3, Placement, Vec3, max};
use crate::shape::composite::Surface;
use crate::shape::geometry::Kind;
use crate::shape::primitive::{BuiltIn, Primitive, dispatch};
use crate::tree::Box3;

/// From this radius on, a subnormal `f32` is less than the rounding of `f64`.
const SIZABLE: f32 = 1e-21;

impl Instance {
    #[inline(never)]
    fn any_aabb(&self) -> Aabb {
        let Placement { columns, position, .. } = self.placement;
        if self.bounding_radius < SIZABLE && !self.geometry.is_half_space() {
            return self.searched_aabb();
        }
        // A box is the commonest shape, and is worked out two axes at a time.
        if let Some(Primitive::Cuboid(cuboid)) = self.geometry.0.primitive() {
            let ([x, y, z], half) = (columns.each(|column| doubled(column.abs())), cuboid.half());
            let half = x * half.x + y * half.y + (z * half.z + f64::from(self.margin));
            let corner = |lanes: f64x4| {
                Vec3::new(lanes.as_array()[0], lanes.as_array()[1], lanes.as_array()[2])
            };
            return Aabb::around_sizable(
                corner(doubled(position) - half),
                corner(doubled(position) + half),
            );
        }
        match &self.geometry.0 {
            Kind::Convex(primitive) => {
                dispatch!(primitive, shape => self.shape_aabb(shape.concrete()))
            }
            Kind::Composite(_) => self.composite_aabb(),
            Kind::HalfSpace(_) => Aabb::UNBOUNDED,
        }
    }

    /// A function for each shape, so that none lays the matrix out in memory for another's sake.
    #[inline(never)]
    fn shape_aabb(&self, shape: &impl BuiltIn) -> Aabb {
        let [min, max] = shape.corners(&self.placement.linear(), self.placement.similarity.into());
        let (position, margin) = (self.position(), Vec3::splat(self.margin.into()));
        Aabb::around_sizable(position + min - margin, position + max + margin)
    }

    #[inline(never)]
    fn composite_aabb(&self) -> Aabb {
        match self.geometry.0.surface().and_then(Surface::tight_bounds) {
            Some(bounds) if self.placement.is_upright() && self.margin == 0.0 => {
                Aabb::about(self.placement.position, [-bounds.min, bounds.max])
            }
            _ => self.searched_aabb(),
        }
    }

    #[inline(never)]
    fn searched_aabb(&self) -> Aabb {
        let [min, max] = self.placed(Vec3::ZERO).corners();
        Aabb::around(min, max)
    }

    /// The centre and the radius of a ball that holds the instance, and everything that touches it
    /// at this relative `tolerance`, with room for a few roundings.
    #[inline]
    pub(crate) fn loose_ball(&self, tolerance: f32) -> [f32; 4] {
        let [x, y, z] = narrow(self.placement.position);
        let radius = self.bounding_radius * (1.0 + 4.0 * SKEW as f32 + tolerance);
        [x, y, z, if self.geometry.is_half_space() { f32::INFINITY } else { radius }]
    }

    /// A quick world box that holds a bounded instance, and everything that touches it at this
    /// relative `tolerance`. No code of the user's runs.
    #[inline(always)]
    pub(crate) fn loose_bounds(&self, tolerance: f32) -> Box3 {
        let Placement { columns, position, .. } = self.placement;
        let local = self.geometry.0.bounds();
        let (low, high) = (local.min.to_array(), local.max.to_array());
        let (mut min, mut max) = (f32x4::ZERO, f32x4::ZERO);
        for (axis, column) in columns.into_iter().enumerate() {
            let ends = (column * f32x4::splat(low[axis]), column * f32x4::splat(high[axis]));
            (min, max) = (min + ends.0.lane_min(ends.1), max + ends.0.lane_max(ends.1));
        }
        let (margin, bounding_radius) = (
            wide([self.margin + self.geometry.0.inner_margin() as f32; 3]),
            wide([self.bounding_radius; 3]),
        );
        let rounding =
            (position.abs() + bounding_radius + bounding_radius) * f32x4::splat(4.0 * f32::EPSILON);
        let slack = rounding + wide([tolerance * self.size + 1e-30; 3]);
        Box3 {
            min: position + (min - margin).lane_max(-bounding_radius) - slack,
            max: position + (max + margin).lane_min(bounding_radius) + slack,
        }
    }
}

impl Extent for Instance {
    fn support(&self, direction: Vec3) -> Vec3 {
        self.placed(Vec3::ZERO).support(direction)
    }

    #[inline]
    fn aabb(&self) -> Aabb {
        match self.geometry.0.primitive() {
            Some(Primitive::Sphere(sphere))
                if self.placement.similarity.to_bits() == 1f32.to_bits()
                    && self.margin.to_bits() == 0 =>
            {
                Aabb::about(self.placement.position, [f32x4::splat(sphere.radius()); 2])
            }
            _ => self.any_aabb(),
        }
    }

    fn is_bounded(&self) -> bool {
        !self.geometry.is_half_space()
    }

    fn axes(&self) -> Mat3 {
        self.placement.linear()
    }

    fn radius_about(&self, center: Vec3) -> f64 {
        let mut radius = 0.0;
        self.placed(center).each_convex(&mut |convex| {
            radius = max(radius, convex.bounding_radius_about(Vec3::ZERO) + convex.radius)
        });
        radius * (1.0 + crate::math::tolerance::SKEW)
    }
}
