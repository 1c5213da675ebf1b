//! The limits on input. Anything past one is an [`Error`].

use alloc::vec::Vec;

use nalgebra::Point3;
use wide::f32x4;

use crate::error::Error;
use crate::math::lanes::wide;

/// The greatest size of a coordinate, length, margin or motion.
pub const MAX_COORDINATE: f32 = 1e10;
/// The least size of a scale factor, or length of a matrix's column.
pub const MIN_SCALE: f32 = 1e-9;
/// The greatest size of a scale factor, or length of a matrix's column.
pub const MAX_SCALE: f32 = 1e9;
/// The greatest angle, in radians, that one [`Motion`](crate::Motion) turns through.
pub const MAX_SWEEP_ANGLE: f32 = 256.0;
/// The most vertices or parts in a mesh or a polytope, triangles in a height field, or parts in
/// a compound once its meshes and compounds are expanded.
pub const MAX_PARTS: usize = 1 << 26;
/// The most cells in a grid of voxels. Its solid ones count as parts of a compound.
pub const MAX_VOXELS: usize = 1 << 30;
/// The most cells along one side of a grid of voxels.
pub const MAX_VOXELS_A_SIDE: usize = 1 << 16;
/// The most leaves in a compound, counting those of the compounds inside it.
pub const MAX_COMPOUND_LEAVES: usize = 1 << 18;
/// How deep compounds nest. A compound that holds no other has depth 1.
pub const MAX_COMPOUND_DEPTH: usize = 16;
/// The most faces between solid and empty cells in voxels whose mass is asked with a margin.
pub const MAX_WEIGHED_VOXEL_FACES: usize = 1 << 21;
/// The most parts that a convex decomposition may be asked for.
pub const MAX_DECOMPOSITION_PARTS: usize = 1 << 14;
/// The most vertices that a part of a convex decomposition may be allowed.
pub const MAX_DECOMPOSITION_VERTICES: usize = 1 << 10;
/// The most shapes in a Minkowski sum or a hull that is saved or loaded, counting those of the sums
/// and hulls inside it, and a shared one each time that it appears.
#[cfg(feature = "serde")]
pub const MAX_SAVED_TERMS: usize = 256;
/// The most leaves that the compounds of one saved or loaded value take, in all, from compounds
/// inside them. A shared compound counts each time that it is a child.
#[cfg(feature = "serde")]
pub const MAX_SAVED_NESTED_LEAVES: usize = 1 << 21;
/// The most bytes of text in an OBJ file.
#[cfg(feature = "obj")]
pub const MAX_OBJ_BYTES: u64 = 1 << 32;
/// The most bytes in a line of an OBJ file, with those that continue it.
#[cfg(feature = "obj")]
pub const MAX_OBJ_LINE_BYTES: usize = 1 << 24;

/// Passes a number in `min..=max`, which NaN never is.
#[inline]
pub(crate) fn within(name: &'static str, value: f32, min: f32, max: f32) -> Result<f32, Error> {
    if value >= min && value <= max { Ok(value) } else { Err(out_of_range(name, value, min, max)) }
}

#[cold]
fn out_of_range(name: &'static str, value: f32, min: f32, max: f32) -> Error {
    // Widening 0.1 directly would print as 0.10000000149011612.
    let widen = |number: f32| alloc::format!("{number:e}").parse().unwrap_or(f64::from(number));
    Error::OutOfRange { name, value: widen(value), min: widen(min), max: widen(max) }
}

#[inline]
pub(crate) fn finite(name: &'static str, value: f32) -> Result<f32, Error> {
    within(name, value, f32::MIN, f32::MAX)
}

#[inline]
pub(crate) fn length(name: &'static str, value: f32) -> Result<f32, Error> {
    within(name, value, 0.0, MAX_COORDINATE).map(f32::abs)
}

#[inline]
pub(crate) fn coordinates(name: &'static str, values: [f32; 3]) -> Result<[f32; 3], Error> {
    lanes(name, wide(values)).map(|_| values)
}

/// [`coordinates`] in a SIMD register. Three floats that go to a call are stored one way and loaded
/// another, which stalls, so hot calls take this form.
#[inline]
pub(crate) fn lanes(name: &'static str, values: f32x4) -> Result<f32x4, Error> {
    if values.abs().simd_le(f32x4::splat(MAX_COORDINATE)).all() {
        Ok(values)
    } else {
        Err(stray(name, values))
    }
}

#[cold]
fn stray(name: &'static str, values: f32x4) -> Error {
    let value =
        values.to_array().into_iter().find(|value| !(0.0..=MAX_COORDINATE).contains(&value.abs()));
    out_of_range(name, value.unwrap_or_default(), -MAX_COORDINATE, MAX_COORDINATE)
}

/// Checks the numbers of element `index` of a list.
#[inline]
pub(crate) fn element(name: &'static str, index: usize, values: &[f32]) -> Result<(), Error> {
    match values.iter().find(|value| !(0.0..=MAX_COORDINATE).contains(&value.abs())) {
        None => Ok(()),
        Some(&value) => Err(Error::BadElement { name, index, value, max: MAX_COORDINATE }),
    }
}

#[inline]
pub(crate) fn count(name: &'static str, count: usize, limit: usize) -> Result<usize, Error> {
    if count <= limit { Ok(count) } else { Err(Error::TooMany { name, count, limit }) }
}

#[inline]
pub(crate) fn index(name: &'static str, index: usize, count: usize) -> Result<usize, Error> {
    if index < count { Ok(index) } else { Err(Error::IndexOutOfRange { name, index, count }) }
}

/// Collects and checks vertices. An endless iterator ends in an error.
pub(crate) fn vertices(
    points: &mut dyn Iterator<Item = Point3<f32>>,
) -> Result<Vec<Point3<f32>>, Error> {
    let mut vertices = Vec::with_capacity(points.size_hint().0.min(MAX_PARTS));
    append_vertices(&mut vertices, points)?;
    Ok(vertices)
}

pub(crate) fn append_vertices(
    vertices: &mut Vec<Point3<f32>>,
    points: &mut dyn Iterator<Item = Point3<f32>>,
) -> Result<(), Error> {
    for point in points {
        element("vertex", vertices.len(), point.coords.as_slice())?;
        count("the number of vertices", vertices.len() + 1, MAX_PARTS)?;
        vertices.push(point);
    }
    Ok(())
}

/// Checks the few vertices of a segment or a triangle.
pub(crate) fn corners<const N: usize>(points: [Point3<f32>; N]) -> Result<[Point3<f32>; N], Error> {
    for (index, point) in points.iter().enumerate() {
        element("vertex", index, point.coords.as_slice())?;
    }
    Ok(points)
}

/// Checks the point of a point query.
pub(crate) fn point(point: Point3<f32>) -> Result<[f32; 3], Error> {
    coordinates("the point", point.into())
}
