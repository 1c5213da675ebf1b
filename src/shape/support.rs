//! The trait that makes a convex shape.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt::Debug;

use nalgebra::{Point3, UnitVector3};

use crate::limits::MAX_COORDINATE;
use crate::math::{Vec3, clamp};

/// A bounded convex shape, given by its support mapping. One method makes a shape of your own
/// work in every query.
///
/// ```
/// use graze3d::nalgebra::{Point3, UnitVector3};
/// use graze3d::{Object, Shape};
///
/// /// A flat disc of radius 1.
/// #[derive(Debug)]
/// struct Disc;
///
/// impl Shape for Disc {
///     fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
///         let radial = direction.xz().try_normalize(0.0).unwrap_or_default();
///         Point3::new(radial.x, 0.0, radial.y)
///     }
/// }
///
/// assert!(Object::new(Disc).contains_point([0.5, 0.0, 0.5])?);
/// # Ok::<(), graze3d::Error>(())
/// ```
pub trait Shape: Any + Debug + Send + Sync {
    /// A point of the shape that lies furthest along `direction`, both in the local frame. Of
    /// several, any will do. The same direction must always give the same point.
    ///
    /// A coordinate that is NaN counts as 0, and one past
    /// [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE) as that limit.
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32>;

    /// The support without rounding to `f32`, for a direction of any length.
    #[doc(hidden)]
    fn support_f64(&self, direction: Vec3) -> Vec3 {
        tamed(self.support(unit(direction)))
    }

    #[doc(hidden)]
    fn structure(&self) -> Structure<'_> {
        Structure::Plain
    }
}

fn unit(direction: Vec3) -> UnitVector3<f32> {
    UnitVector3::new_unchecked(direction.unit_or_up().to_vector())
}

fn tamed(point: Point3<f32>) -> Vec3 {
    let limit = f64::from(MAX_COORDINATE);
    Vec3::from(point).map(|value| if value.is_nan() { 0.0 } else { clamp(value, -limit, limit) })
}

/// What a shape is made of. It is `pub` for the hidden trait method only; users cannot name it.
#[derive(Clone, Copy, Debug)]
pub enum Structure<'a> {
    Plain,
    Pointer(&'a dyn Shape),
    Minkowski([&'a dyn Shape; 2]),
    Hull([&'a dyn Shape; 2]),
}

/// The shape behind any boxes and `Arc`s.
pub(crate) fn unwrapped(mut shape: &dyn Shape) -> &dyn Shape {
    while let Structure::Pointer(inner) = shape.structure() {
        shape = inner;
    }
    shape
}

/// The public method of a shape that overrides [`Shape::support_f64`].
macro_rules! support_from_f64 {
    () => {
        fn support(&self, direction: nalgebra::UnitVector3<f32>) -> nalgebra::Point3<f32> {
            self.support_f64($crate::math::Vec3::from(direction).unit_or_up()).to_point()
        }
    };
}
pub(super) use support_from_f64;

macro_rules! forward_shape {
    ($pointer:ty $(, $parameter:ident)?) => {
        impl$(<$parameter: Shape>)? Shape for $pointer {
            fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
                (**self).support(direction)
            }

            fn support_f64(&self, direction: Vec3) -> Vec3 {
                (**self).support_f64(direction)
            }

            fn structure(&self) -> Structure<'_> {
                Structure::Pointer(&**self)
            }
        }
    };
}
forward_shape!(Box<dyn Shape>);
forward_shape!(Arc<dyn Shape>);
forward_shape!(Box<S>, S);
forward_shape!(Arc<S>, S);
