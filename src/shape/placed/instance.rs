//! A geometry with its placement and margin: all of an object that decides what it touches.

use wide::{f32x4, f64x4};

use super::filter::PartFilter;
use super::geometry::Placed;
use crate::bounds::{Aabb, Extent};
use crate::math::lanes::{MinMax, doubled, greatest, narrow, sum, wide, widened};
use crate::math::tolerance::{RESOLUTION, SKEW};
use crate::math::{Each, Mat3, Placement, Vec3, above, max, round_up};
use crate::shape::composite::Surface;
use crate::shape::geometry::{Geometry, Kind};
use crate::shape::primitive::{BuiltIn, Primitive, Sphere, dispatch};
use crate::tree::Box3;

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) geometry: Geometry,
    pub(crate) placement: Placement,
    pub(crate) margin: f32,
    /// At least the distance from the position to any point; the margin alone for a half-space.
    pub(crate) bounding_radius: f32,
    /// At most about half the longest side. Tolerances are relative to it.
    pub(crate) size: f32,
    /// See [`Geometry::radius`].
    pub(crate) local_radius: f32,
    /// How far a support point may be from the truth.
    pub(crate) noise: f32,
    /// See [`Placement::is_orthogonal`].
    pub(crate) is_orthogonal: bool,
    /// A ball about the position is inside if its radius is this many 256ths of the bounding radius,
    /// unless that is none.
    inner_share: u8,
}

impl Instance {
    pub(crate) fn new(geometry: Geometry, placement: Placement, margin: f32) -> Self {
        let mut instance = Self {
            geometry,
            placement,
            margin,
            bounding_radius: 0.0,
            size: 0.0,
            local_radius: 0.0,
            noise: 0.0,
            is_orthogonal: true,
            inner_share: 0,
        };
        instance.measure();
        instance
    }

    /// A single point in the world. As a ball it has all the quick ways of one.
    pub(crate) fn point(position: f32x4) -> Self {
        let placement = Placement { position, ..Placement::IDENTITY };
        Self {
            geometry: Geometry(Kind::Convex(Primitive::Sphere(Sphere::POINT))),
            placement,
            margin: 0.0,
            bounding_radius: 0.0,
            size: 0.0,
            local_radius: 0.0,
            noise: 0.0,
            is_orthogonal: true,
            inner_share: 0,
        }
    }

    /// Due after any change but one of position or orientation.
    pub(crate) fn measure(&mut self) {
        let margin = f64::from(self.margin) + self.geometry.0.inner_margin();
        self.local_radius = above(self.geometry.radius());
        let stretch = f64::from(self.placement.stretch());
        self.bounding_radius = above(f64::from(self.local_radius) * stretch + margin);
        self.noise = round_up(self.geometry.noise() * stretch);
        self.is_orthogonal = self.placement.is_orthogonal();
        let least_scale = Vec3::from(self.placement.scale).abs().smallest() as f32;
        let size = self.geometry.0.half_width() * least_scale + margin as f32;
        self.size = if self.geometry.is_half_space() { f32::MAX } else { size };
        let inner =
            self.geometry.0.primitive().map_or(0.0, |it| dispatch!(it, it => it.inner_radius()));
        // The factor that is short of 256 covers every rounding.
        let share = 255.0 * (inner * least_scale + self.margin) / self.bounding_radius;
        self.inner_share = if inner > 1e-12 && self.is_orthogonal { share as u8 } else { 0 };
    }

    /// Whether the two surely overlap, because the balls inside them do.
    #[inline]
    pub(crate) fn inner_balls_overlap(&self, other: &Self) -> bool {
        let reach = |it: &Self| it.bounding_radius * f32::from(it.inner_share);
        let reach = (reach(self) + reach(other)) / 256.0;
        let offset = self.placement.position - other.placement.position;
        (sum(offset * offset) + f32::MIN_POSITIVE < reach * reach)
            & (self.inner_share > 0)
            & (other.inner_share > 0)
    }

    /// The one that a pair is solved about.
    #[inline]
    pub(crate) fn smaller<'a>(first: &'a Self, second: &'a Self) -> &'a Self {
        core::hint::select_unpredictable(second.size < first.size, second, first)
    }

    #[inline]
    pub(crate) fn position(&self) -> Vec3 {
        widened(self.placement.position)
    }

    /// Whether it is a sphere that its placement keeps round.
    #[inline]
    pub(crate) fn is_ball(&self) -> bool {
        matches!(self.geometry.0, Kind::Convex(Primitive::Sphere(_)))
            && self.placement.similarity > 0.0
    }

    /// The lengths of the matrix's columns, unless it shears.
    #[inline]
    pub(crate) fn orthogonal_scale(&self) -> Option<Vec3> {
        match self.placement.similarity {
            0.0 => self.is_orthogonal.then(|| Vec3::from(self.placement.scale).abs()),
            scale => Some(Vec3::splat(scale.into())),
        }
    }

    /// What the solvers can resolve between this and something within `radius` of `center`.
    #[inline]
    pub(crate) fn resolution_from(&self, center: f32x4, radius: f32) -> f64 {
        let apart = greatest((self.placement.position - center).abs());
        RESOLUTION * f64::from(self.bounding_radius + radius + apart)
    }

    /// Placed along the world's axes, about `origin`.
    #[inline(always)]
    pub(crate) fn placed(&self, origin: Vec3) -> Placed<'_> {
        Placed {
            kind: &self.geometry.0,
            frame: self.placement.frame(origin),
            similarity: self.placement.similarity.into(),
            margin: self.margin.into(),
            child: 0,
            part: 0,
            filter: PartFilter::ALL,
        }
    }

    #[inline(never)]
    fn aabb_in_f64(&self) -> Aabb {
        let Placement { columns, position, .. } = self.placement;
        if let Some(Primitive::Cuboid(cuboid)) = self.geometry.0.primitive() {
            let ([x, y, z], half) = (columns.each(|column| doubled(column.abs())), cuboid.half());
            let half = x * half.x + y * half.y + (z * half.z + f64::from(self.margin));
            let corner = |lanes: f64x4| {
                Vec3::new(lanes.as_array()[0], lanes.as_array()[1], lanes.as_array()[2])
            };
            return Aabb::around(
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
        self.aabb_around(shape.corners(&self.placement.linear(), self.placement.similarity.into()))
    }

    #[inline(never)]
    fn composite_aabb(&self) -> Aabb {
        match self.geometry.0.surface().and_then(Surface::tight_bounds) {
            Some(bounds) if self.placement.is_upright() => self.aabb_around(bounds.corners()),
            _ => self.searched_aabb(),
        }
    }

    #[inline(never)]
    fn searched_aabb(&self) -> Aabb {
        let [min, max] = self.placed(Vec3::ZERO).corners();
        Aabb::around(min, max)
    }

    /// From the corners of the geometry's box about the position.
    #[inline]
    fn aabb_around(&self, [min, max]: [Vec3; 2]) -> Aabb {
        let (position, margin) = (self.position(), Vec3::splat(self.margin.into()));
        Aabb::around(position + min - margin, position + max + margin)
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
                if (self.placement.similarity, self.margin) == (1.0, 0.0) =>
            {
                Aabb::about(self.placement.position, sphere.radius())
            }
            _ => self.aabb_in_f64(),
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
