//! Convex hulls of points.

mod clipper;
mod data;
mod planes;
mod projector;

use alloc::sync::Arc;
use core::fmt;

use data::HullData;
use nalgebra::Point3;
use wide::f32x4;

use super::built_in::{BuiltIn, Facing, Outline};
use super::interval::RayEntry;
use super::projection::PointProjection;
use crate::error::Error;
use crate::hull::convex_hull;
use crate::limits;
use crate::math::points::fan;
use crate::math::{Each, Mat3, Moments, RawMoments, Vec3};
use crate::ray::Line;
use crate::shape::support::{Shape, support_from_f64};
use crate::solver::Feature;
use crate::tree::Box3;

/// The convex hull of some points. A clone shares it.
#[derive(Clone)]
pub struct Polytope(pub(crate) Arc<HullData>);

impl Polytope {
    /// The hull of `points`, which may be flat, collinear, repeated or inside.
    ///
    /// # Errors
    /// If there is no point, or one is not finite or is past the [`limits`].
    pub fn new(points: impl IntoIterator<Item = impl Into<Point3<f32>>>) -> Result<Self, Error> {
        Self::around(&mut points.into_iter().map(Into::into))
    }

    /// The hull of some of `vertices`. It keeps its own copy of them.
    ///
    /// # Errors
    /// As for [`Self::new`], and if an index is out of range.
    pub fn from_indices<P: Into<Point3<f32>> + Copy>(
        vertices: &[P],
        indices: impl IntoIterator<Item = u32>,
    ) -> Result<Self, Error> {
        let mut checked = Ok(0);
        let polytope = Self::around(&mut indices.into_iter().map_while(|index| {
            checked = limits::index("vertex", index as usize, vertices.len());
            vertices.get(index as usize).map(|&vertex| vertex.into())
        }));
        checked.and(polytope)
    }

    fn around(points: &mut dyn Iterator<Item = Point3<f32>>) -> Result<Self, Error> {
        let points = limits::vertices(points)?;
        if points.is_empty() {
            return Err(Error::Empty { name: "the list of points" });
        }
        Ok(Self(Arc::new(HullData::new(&points, convex_hull(&points)))))
    }

    /// The corners of the hull, in the order that they were given in.
    pub fn vertices(&self) -> &[Point3<f32>] {
        &self.0.vertices
    }

    /// The faces, as indices into [`Self::vertices`], counter-clockwise from outside. A flat hull
    /// has two, and a segment or a point none.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.0.faces()
    }
}

impl fmt::Debug for Polytope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Shape for Polytope {
    support_from_f64!();

    #[inline]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        self.0.support_f64(direction)
    }
}

impl BuiltIn for Polytope {
    #[inline]
    fn bounds(&self) -> Box3 {
        self.0.bounds
    }

    fn bounding_radius(&self) -> f64 {
        self.0.radius
    }

    #[inline]
    fn center(&self) -> Vec3 {
        let [min, max] = self.0.bounds.corners();
        (min + max) * 0.5
    }

    #[inline]
    fn simd_scale(&self, _: bool) -> Option<([f32; 3], f32)> {
        Some(([1.0; 3], 0.0))
    }

    #[inline(always)]
    fn simd_support(&self, direction: f32x4) -> [f32x4; 3] {
        self.0.simd_support(direction).each(f32x4::splat)
    }

    fn each_vertex(&self, visit: &mut dyn FnMut(Vec3)) -> bool {
        self.0.points().for_each(visit);
        true
    }

    fn face(&self, toward: &Facing, feature: &mut Feature) -> bool {
        self.0.face(toward, feature);
        true
    }

    fn face_normal(&self, toward: &Facing) -> Option<Vec3> {
        self.0.face_normal(toward)
    }

    fn moments(&self, margin: f64) -> Option<Moments> {
        let origin = Vec3::from(self.vertices()[0]);
        let point = |index: u32| Vec3::from(self.vertices()[index as usize]) - origin;
        let cones = self.faces().flat_map(fan).map(|corners| RawMoments::cone(corners.each(point)));
        let is_solid = self.faces().len() > 2;
        (margin == 0.0 && is_solid).then(|| cones.sum::<RawMoments>().centered(origin))
    }

    #[inline]
    fn corners(&self, linear: &Mat3, _: f64) -> [Vec3; 2] {
        self.0.corners(*linear)
    }

    #[inline]
    fn level_set(&self, point: f32x4) -> Option<f32> {
        self.0.clipper.height(point)
    }

    #[inline]
    fn inner_radius(&self) -> f32 {
        self.0.inner_radius
    }

    #[inline]
    fn may_project(&self, scale: Vec3) -> bool {
        !self.0.projector.is_empty() && scale == Vec3::splat(scale.x)
    }

    #[inline]
    fn project_point(&self, point: Vec3, scale: Vec3, cutoff: f64) -> Option<PointProjection> {
        let found = self.0.project(point / scale.x, cutoff / scale.x)?;
        Some(PointProjection {
            point: found.point * scale.x,
            distance: found.distance * scale.x,
            ..found
        })
    }

    #[inline]
    fn ray_entry(&self, line: &Line) -> RayEntry {
        self.0.clipper.ray_entry(&self.0.planes, line)
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Faces(self.faces().collect())
    }
}
