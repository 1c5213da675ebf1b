//! Serde's traits for geometry. A shape is saved as its [`Geometry`] is, so either loads the other.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::read_geometry::{Loaded, Table};
use super::write_geometry::Writer;
use super::{Fault, SaveResult, migrate, v2, version};
use crate::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, Geometry, HalfSpace, HeightField, Hull, Mesh,
    Minkowski, Point, Polytope, Segment, Shape, Sphere, Triangle, Voxels,
};

fn table_of(write: impl FnOnce(&mut Writer) -> SaveResult<u32>) -> SaveResult<Vec<v2::Geometry>> {
    let mut writer = Writer::default();
    write(&mut writer)?;
    Ok(writer.table)
}

fn load<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &str,
    take: fn(&Loaded) -> Option<T>,
) -> Result<T, D::Error> {
    version::load(deserializer, migrate::table, |entries| {
        let loaded = Table::read(entries)?.into_last()?;
        take(&loaded).ok_or_else(|| {
            Fault::new(format_args!("expected {expected}, but found {:?}", loaded.geometry))
        })
    })
}

/// Saving fails for a [`Shape`] of your own, and past the [`limits`](crate::limits) on what is saved.
impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(table_of(|writer| writer.geometry(self)), serializer)
    }
}

/// A sum or a hull comes back with two `Arc<dyn Shape>`s for its operands.
impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load(deserializer, "any geometry", |loaded| Some(loaded.geometry.clone()))
    }
}

macro_rules! concrete {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Geometry::from(Clone::clone(self)).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                load(deserializer, stringify!($name), |loaded| loaded.geometry.downcast_ref().cloned())
            }
        }
    )*};
}
concrete!(Sphere, Cuboid, Capsule, Cylinder, Cone, Point, Segment, Triangle, Polytope);
concrete!(HalfSpace, Mesh, HeightField, Compound, Voxels);

/// A type that a loaded sum or hull can give its operand: a built-in shape, or a pointer to any.
trait Operand: Shape + Sized {
    fn from_loaded(shape: &Arc<dyn Shape>) -> Option<Self>;
}

fn downcast<S: Any>(shape: &Arc<dyn Shape>) -> Option<&S> {
    (&**shape as &dyn Any).downcast_ref()
}

macro_rules! operand {
    ($($name:ident),*) => {$(
        impl Operand for $name {
            fn from_loaded(shape: &Arc<dyn Shape>) -> Option<Self> {
                downcast(shape).cloned()
            }
        }
    )*};
}
operand!(Sphere, Cuboid, Capsule, Cylinder, Cone, Point, Segment, Triangle, Polytope);

macro_rules! pointer {
    ($($name:ident),*) => {$(
        impl Operand for $name<dyn Shape> {
            fn from_loaded(shape: &Arc<dyn Shape>) -> Option<Self> {
                Some($name::new(Arc::clone(shape)))
            }
        }

        impl<S: Operand> Operand for $name<S> {
            fn from_loaded(shape: &Arc<dyn Shape>) -> Option<Self> {
                S::from_loaded(shape).map($name::new)
            }
        }
    )*};
}
pointer!(Box, Arc);

macro_rules! combinator {
    ($($name:ident),*) => {$(
        impl<A: Operand, B: Operand> Operand for $name<A, B> {
            fn from_loaded(shape: &Arc<dyn Shape>) -> Option<Self> {
                let loaded: &$name<Arc<dyn Shape>, Arc<dyn Shape>> = downcast(shape)?;
                Some(Self::new(A::from_loaded(loaded.first())?, B::from_loaded(loaded.second())?))
            }
        }

        impl<A: Shape, B: Shape> Serialize for $name<A, B> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                version::save(table_of(|writer| writer.shape(self, 1)), serializer)
            }
        }

        /// Each operand is a built-in convex shape, or a `Box` or an `Arc` of one or of `dyn Shape`.
        impl<'de, A: Operand, B: Operand> Deserialize<'de> for $name<A, B> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let expected = core::any::type_name::<Self>();
                load(deserializer, expected, |loaded| Self::from_loaded(&loaded.shape().ok()?))
            }
        }
    )*};
}
combinator!(Minkowski, Hull);
