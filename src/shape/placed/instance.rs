//! A geometry with its placement and margin: all of an object that decides what it touches.

use wide::f32x4;

use super::filter::PartFilter;
use super::geometry::Placed;
use crate::math::lanes::{greatest, sum, widened};
use crate::math::tolerance::RESOLUTION;
use crate::math::{Placement, Vec3, above, round_up};
use crate::shape::geometry::{Geometry, Kind};
use crate::shape::primitive::{BuiltIn, Primitive, Sphere, dispatch};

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
}
