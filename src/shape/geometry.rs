//! The handle that objects hold their shape by.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt;

use super::composite::{
    Composite, Compound, CompoundData, HeightField, Mesh, Pieces, Surface, VoxelData, Voxels,
};
use super::half_space::HalfSpace;
use super::primitive::{
    BuiltIn, CustomShape, Point, Primitive, SUPPORT_NOISE, dispatch, far_corner,
};
use super::support::Shape;
use crate::error::Error;
use crate::tree::Box3;

/// Any shape, mesh, height field, voxels, compound or half-space, ready to be shared among objects.
///
/// All of them convert into it, and a clone is cheap.
#[derive(Clone)]
pub struct Geometry(pub(crate) Kind);

/// The three kinds of geometry. Matches on them have no wildcard.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Convex(Primitive),
    Composite(Composite),
    HalfSpace(HalfSpace),
}

impl Geometry {
    /// Stands in for a geometry that has been taken out.
    pub(crate) fn placeholder() -> Self {
        Self(Kind::Convex(Primitive::Point(Point::default())))
    }

    /// The concrete shape, if it is an `S`. Boxes and `Arc`s around a shape are looked through.
    pub fn downcast_ref<S: Any>(&self) -> Option<&S> {
        self.concrete().0.downcast_ref()
    }

    /// The geometry as a support mapping, if it is convex and bounded.
    pub fn as_shape(&self) -> Option<&dyn Shape> {
        match &self.0 {
            Kind::Convex(primitive) => Some(primitive.as_shape()),
            Kind::Composite(_) | Kind::HalfSpace(_) => None,
        }
    }

    fn custom(shape: Box<dyn Shape>) -> Self {
        Self(Kind::Convex(Primitive::Custom(Arc::new(CustomShape::new(shape)))))
    }

    fn concrete(&self) -> (&dyn Any, &dyn fmt::Debug, &'static str) {
        match &self.0 {
            Kind::Convex(primitive) => {
                (primitive.as_shape(), primitive.as_shape(), "a convex shape")
            }
            Kind::Composite(composite) => composite.concrete(),
            Kind::HalfSpace(half) => (half, half, "a half-space"),
        }
    }

    pub(crate) fn wrong(&self, expected: &'static str) -> Error {
        Error::WrongGeometry { actual: self.concrete().2, expected }
    }

    #[inline]
    pub(crate) fn is_half_space(&self) -> bool {
        matches!(self.0, Kind::HalfSpace(_))
    }

    /// Names the data of a geometry that is edited in place, for as long as it lives.
    pub(crate) fn editable_identity(&self) -> Option<*const ()> {
        self.0.composite().map(Composite::address)
    }

    /// At least the distance from the origin to any point, without the margins of a compound's
    /// children. It is 0 for a half-space.
    pub(crate) fn radius(&self) -> f64 {
        match &self.0 {
            Kind::Convex(primitive) => dispatch!(primitive, shape => shape.bounding_radius()),
            Kind::Composite(composite) => far_corner(&composite.bounds()).length(),
            Kind::HalfSpace(_) => 0.0,
        }
    }

    /// How far a support point may be from the truth, in the local frame.
    #[inline]
    pub(crate) fn noise(&self) -> f64 {
        match &self.0 {
            Kind::Convex(primitive) => dispatch!(primitive, shape => shape.noise()),
            // A leaf may be a custom shape.
            Kind::Composite(Composite::Compound(_)) => SUPPORT_NOISE * self.radius(),
            Kind::Composite(_) | Kind::HalfSpace(_) => 0.0,
        }
    }
}

impl Kind {
    /// The local bounds, to `f32` rounding and without the margins of a compound's children. They
    /// are the origin for a half-space. No code of the user's runs.
    #[inline]
    pub(crate) fn bounds(&self) -> Box3 {
        match self {
            Self::Convex(primitive) => dispatch!(primitive, shape => shape.bounds()),
            Self::Composite(composite) => composite.bounds(),
            Self::HalfSpace(_) => Box3::new([0.0; 3], [0.0; 3]),
        }
    }

    #[inline]
    pub(crate) fn primitive(&self) -> Option<&Primitive> {
        match self {
            Self::Convex(primitive) => Some(primitive),
            Self::Composite(_) | Self::HalfSpace(_) => None,
        }
    }

    #[inline]
    pub(crate) fn half_space(&self) -> Option<&HalfSpace> {
        match self {
            Self::HalfSpace(half) => Some(half),
            Self::Convex(_) | Self::Composite(_) => None,
        }
    }

    #[inline]
    pub(crate) fn compound(&self) -> Option<&CompoundData> {
        match self.composite()?.pieces() {
            Pieces::Compound(compound) => Some(compound),
            Pieces::Surface(_) | Pieces::Voxels(_) => None,
        }
    }

    #[inline]
    pub(crate) fn composite(&self) -> Option<&Composite> {
        match self {
            Self::Composite(composite) => Some(composite),
            Self::Convex(_) | Self::HalfSpace(_) => None,
        }
    }

    #[inline]
    pub(crate) fn is_composite(&self) -> bool {
        self.composite().is_some()
    }

    #[inline]
    pub(crate) fn surface(&self) -> Option<Surface<'_>> {
        match self.composite()?.pieces() {
            Pieces::Surface(surface) => Some(surface),
            Pieces::Compound(_) | Pieces::Voxels(_) => None,
        }
    }

    #[inline]
    pub(crate) fn voxels(&self) -> Option<&VoxelData> {
        match self.composite()?.pieces() {
            Pieces::Voxels(grid) => Some(grid),
            Pieces::Surface(_) | Pieces::Compound(_) => None,
        }
    }

    /// About half the longest side, without the margins of a compound's children.
    #[inline]
    pub(crate) fn half_width(&self) -> f32 {
        match self.composite().map(Composite::pieces) {
            Some(Pieces::Compound(compound)) => compound.half_width(),
            Some(Pieces::Surface(_) | Pieces::Voxels(_)) | None => self.bounds().width() / 2.0,
        }
    }

    /// The widest margin among a compound's leaves.
    #[inline]
    pub(crate) fn inner_margin(&self) -> f64 {
        match self.composite().map(Composite::pieces) {
            Some(Pieces::Compound(compound)) => compound.widest_margin,
            Some(Pieces::Surface(_) | Pieces::Voxels(_)) | None => 0.0,
        }
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.concrete().1.fmt(formatter)
    }
}

impl<S: Shape> From<S> for Geometry {
    fn from(shape: S) -> Self {
        Primitive::built_in(&shape)
            .map_or_else(|| Self::custom(Box::new(shape)), |shape| Self(Kind::Convex(shape)))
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
                Self(Kind::Composite(Composite::$kind(geometry)))
            }
        }
    )*};
}
geometry_from!(Mesh, HeightField, Compound, Voxels);

impl From<HalfSpace> for Geometry {
    fn from(half: HalfSpace) -> Self {
        Self(Kind::HalfSpace(half))
    }
}
