//! The bounded convex shapes, one a file, and the list that their dispatch is made from.

mod built_in;
mod capsule;
mod combinators;
mod cone;
mod cuboid;
mod custom;
mod cylinder;
mod interval;
mod point;
mod polygon;
mod polytope;
mod projection;
mod round;
mod segment;
mod sphere;
mod triangle;

use alloc::sync::Arc;
use core::any::Any;

pub(crate) use built_in::{BuiltIn, Facing, Outline, Skeleton, far_corner};
pub use combinators::{Hull, Minkowski};
pub(crate) use cuboid::{BoxFace, enter_box};
pub(crate) use custom::{CustomShape, SUPPORT_NOISE};
pub(crate) use interval::RayEntry;
pub(crate) use polygon::add_polygon;
pub(crate) use round::compass;
pub(crate) use segment::segment_support;
pub(crate) use triangle::{enter_triangle, triangle_support};

use super::support::{Shape, unwrapped};

/// Exports each shape, and says how an object holds it. The first token is a `$`, which a macro
/// needs in order to define another.
macro_rules! primitives {
    ($d:tt $($file:ident::$name:ident: $held:ty,)*) => {
        $(pub use $file::$name;)*

        /// A bounded convex shape. Small ones are held by value, which spares a frame a cache miss
        /// an object.
        #[derive(Clone, Debug)]
        pub(crate) enum Primitive {
            $($name($held),)*
            Custom(Arc<CustomShape>),
        }

        impl Primitive {
            /// `shape`, behind any boxes and `Arc`s, if it is one of the listed types.
            pub(crate) fn built_in(shape: &dyn Shape) -> Option<Self> {
                let shape: &dyn Any = unwrapped(shape);
                None$(.or_else(|| Some(Self::$name(shape.downcast_ref::<$name>()?.clone().into()))))*
            }
        }

        /// Evaluates an expression with the concrete shape of a [`Primitive`], so that each shape
        /// gets its own inlined copy of it.
        macro_rules! for_shape {
            ($d primitive:expr, $d shape:ident => $d body:expr) => {
                match $d primitive {
                    $($crate::shape::Primitive::$name($d shape) => $d body,)*
                    $crate::shape::Primitive::Custom($d shape) => $d body,
                }
            };
        }
    };
}

primitives! { $
    sphere::Sphere: Sphere,
    capsule::Capsule: Capsule,
    cuboid::Cuboid: Cuboid,
    cylinder::Cylinder: Cylinder,
    cone::Cone: Cone,
    point::Point: Point,
    segment::Segment: Arc<Segment>,
    triangle::Triangle: Arc<Triangle>,
    polytope::Polytope: Polytope,
}
pub(crate) use for_shape as dispatch;

impl Primitive {
    /// The shape that the user gave, behind any boxes and `Arc`s.
    pub(crate) fn as_shape(&self) -> &dyn Shape {
        unwrapped(dispatch!(self, shape => shape))
    }
}
