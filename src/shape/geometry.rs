//! The handle that objects hold their shape by.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt;

use super::support::{Shape, unwrapped};
use super::{
    Body, Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Point, Polytope,
    Segment, Sphere, Surface, Triangle,
};
use crate::bounds::Aabb;
use crate::error::Error;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Affine, Vec3, sqrt};
use crate::tree::Box3;

/// Any shape, mesh, height field, compound or half-space, ready to be shared among objects.
///
/// All of them convert into it, and a clone is cheap.
#[derive(Clone)]
pub struct Geometry(pub(crate) Kind);

/// Small shapes are held by value, which spares a frame a cache miss an object.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sphere(Sphere),
    Capsule(Capsule),
    Cuboid(Cuboid),
    Cylinder(Cylinder),
    Cone(Cone),
    Point(Point),
    HalfSpace(HalfSpace),
    Segment(Arc<Segment>),
    Triangle(Arc<Triangle>),
    Polytope(Polytope),
    Mapped(Arc<Mapped>),
    Mesh(Mesh),
    HeightField(HeightField),
    Compound(Compound),
}

/// A shape that is known only by its support mapping.
#[derive(Debug)]
pub(crate) struct Mapped {
    pub(crate) shape: Box<dyn Shape>,
    bounds: Box3,
}

/// The error allowed for in a user's support points, relative to their distance from the origin.
const SUPPORT_NOISE: f64 = 3.0 * F32_ROUNDING;

impl Geometry {
    /// Stands in for a geometry that has been taken out.
    pub(crate) fn placeholder() -> Self {
        Self(Kind::Point(Point::default()))
    }

    /// The concrete shape, if it is an `S`. Boxes and `Arc`s around a shape are looked through.
    pub fn downcast_ref<S: Any>(&self) -> Option<&S> {
        self.concrete().0.downcast_ref()
    }

    /// The geometry as a support mapping, if it is convex and bounded.
    pub fn as_shape(&self) -> Option<&dyn Shape> {
        Some(match &self.0 {
            Kind::Sphere(shape) => shape,
            Kind::Capsule(shape) => shape,
            Kind::Cuboid(shape) => shape,
            Kind::Cylinder(shape) => shape,
            Kind::Cone(shape) => shape,
            Kind::Point(shape) => shape,
            Kind::Segment(shape) => &**shape,
            Kind::Triangle(shape) => &**shape,
            Kind::Polytope(shape) => shape,
            Kind::Mapped(mapped) => unwrapped(&*mapped.shape),
            Kind::HalfSpace(_) | Kind::Mesh(_) | Kind::HeightField(_) | Kind::Compound(_) => {
                return None;
            }
        })
    }

    /// The bounds in the local frame.
    pub fn local_aabb(&self) -> Aabb {
        if self.is_half_space() {
            return Aabb::UNBOUNDED;
        }
        let [min, max] = Body::new(&self.0, Affine::IDENTITY, 0.0).corners();
        Aabb::around(min, max)
    }

    fn concrete(&self) -> (&dyn Any, &dyn fmt::Debug, &'static str) {
        match (&self.0, self.as_shape()) {
            (_, Some(shape)) => (shape, shape, "a convex shape"),
            (Kind::HalfSpace(half), _) => (half, half, "a half-space"),
            (Kind::Mesh(mesh), _) => (mesh, mesh, "a mesh"),
            (Kind::HeightField(field), _) => (field, field, "a height field"),
            (Kind::Compound(compound), _) => (compound, compound, "a compound"),
            (kind, None) => (kind, kind, "a shape"),
        }
    }

    pub(crate) fn wrong(&self, expected: &'static str) -> Error {
        Error::WrongGeometry { actual: self.concrete().2, expected }
    }

    #[inline(always)]
    pub(crate) fn is_half_space(&self) -> bool {
        matches!(self.0, Kind::HalfSpace(_))
    }

    /// Names the data of a geometry that is edited in place, for as long as it lives.
    pub(crate) fn editable_identity(&self) -> Option<*const ()> {
        match &self.0 {
            Kind::Mesh(mesh) => Some(Arc::as_ptr(&mesh.0).cast()),
            Kind::HeightField(field) => Some(Arc::as_ptr(&field.0).cast()),
            _ => None,
        }
    }

    /// At least the distance from the origin to any point, without the margins of a compound's
    /// children. It is 0 for a half-space.
    pub(crate) fn radius(&self) -> f64 {
        let [min, max] = self.0.bounds().corners();
        let corner = max.max(-min);
        match &self.0 {
            Kind::Sphere(_) | Kind::Capsule(_) => corner.y,
            Kind::Cylinder(_) | Kind::Cone(_) => sqrt(corner.x * corner.x + corner.y * corner.y),
            Kind::Polytope(polytope) => polytope.0.radius,
            _ => corner.length(),
        }
    }

    /// How far a support point may be from the truth, in the local frame.
    #[inline]
    pub(crate) fn noise(&self) -> f64 {
        if matches!(self.0, Kind::Mapped(_) | Kind::Compound(_)) {
            SUPPORT_NOISE * self.radius()
        } else {
            0.0
        }
    }

    fn built_in(shape: &dyn Shape) -> Option<Self> {
        let shape: &dyn Any = unwrapped(shape);
        let kind = (shape.downcast_ref().copied().map(Kind::Sphere))
            .or_else(|| shape.downcast_ref().copied().map(Kind::Capsule))
            .or_else(|| shape.downcast_ref().copied().map(Kind::Cuboid))
            .or_else(|| shape.downcast_ref().copied().map(Kind::Cylinder))
            .or_else(|| shape.downcast_ref().copied().map(Kind::Cone))
            .or_else(|| shape.downcast_ref().copied().map(Kind::Point))
            .or_else(|| shape.downcast_ref().copied().map(Arc::new).map(Kind::Segment))
            .or_else(|| shape.downcast_ref().copied().map(Arc::new).map(Kind::Triangle))
            .or_else(|| shape.downcast_ref().cloned().map(Kind::Polytope));
        kind.map(Self)
    }

    fn mapped(shape: Box<dyn Shape>) -> Self {
        let extremes = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| shape.furthest(axis).to_f32());
        let [min, max] = Box3::of_points(extremes).corners();
        let noise = Vec3::splat(SUPPORT_NOISE * max.max(-min).length());
        Self(Kind::Mapped(Arc::new(Mapped {
            shape,
            bounds: Box3::around(min - noise, max + noise),
        })))
    }
}

impl Kind {
    /// The local bounds, to `f32` rounding and without the margins of a compound's children. They
    /// are the origin for a half-space. No code of the user's runs.
    #[inline]
    pub(crate) fn bounds(&self) -> Box3 {
        let centred = |[x, y, z]: [f32; 3]| Box3::new([-x, -y, -z], [x, y, z]);
        let round = |radius: f32, half_height: f32| centred([radius, half_height, radius]);
        match self {
            Self::Sphere(sphere) => round(sphere.radius(), sphere.radius()),
            Self::Capsule(capsule) => {
                round(capsule.radius(), capsule.length() / 2.0 + capsule.radius())
            }
            Self::Cuboid(cuboid) => centred(cuboid.half().to_f32()),
            Self::Cylinder(cylinder) => round(cylinder.radius(), cylinder.height() / 2.0),
            Self::Cone(cone) => round(cone.radius(), cone.height() / 2.0),
            Self::Point(point) => Box3::of_points([point.position().into()]),
            Self::HalfSpace(_) => centred([0.0; 3]),
            Self::Segment(segment) => Box3::of_points(segment.vertices().map(Into::into)),
            Self::Triangle(triangle) => Box3::of_points(triangle.vertices().map(Into::into)),
            Self::Polytope(polytope) => polytope.0.bounds,
            Self::Mapped(mapped) => mapped.bounds,
            Self::Mesh(mesh) => mesh.0.bounds,
            Self::HeightField(field) => field.0.bounds(),
            Self::Compound(compound) => compound.0.bounds,
        }
    }

    #[inline(always)]
    pub(crate) fn surface(&self) -> Option<Surface<'_>> {
        match self {
            Self::Mesh(mesh) => Some(Surface::Mesh(&mesh.0)),
            Self::HeightField(field) => Some(Surface::Field(&field.0)),
            _ => None,
        }
    }

    /// The widest margin among a compound's leaves.
    #[inline(always)]
    pub(crate) fn inner_margin(&self) -> f64 {
        if let Self::Compound(compound) = self { compound.0.widest_margin } else { 0.0 }
    }

    #[inline(always)]
    pub(crate) fn is_composite(&self) -> bool {
        matches!(self, Self::Mesh(_) | Self::HeightField(_) | Self::Compound(_))
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.concrete().1.fmt(formatter)
    }
}

impl<S: Shape> From<S> for Geometry {
    fn from(shape: S) -> Self {
        Self::built_in(&shape).unwrap_or_else(|| Self::mapped(Box::new(shape)))
    }
}

impl From<&Geometry> for Geometry {
    fn from(geometry: &Geometry) -> Self {
        geometry.clone()
    }
}

macro_rules! geometry_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Geometry {
            fn from(geometry: $kind) -> Self {
                Self(Kind::$kind(geometry))
            }
        }
    )*};
}
geometry_from!(Mesh, HeightField, Compound, HalfSpace);
