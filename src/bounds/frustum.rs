//! View frusta.

use nalgebra::Vector4;
use smallvec::SmallVec;

use super::slack;
use crate::convert::Matrix;
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE, MAX_SCALE};
use crate::math::{Each, Vec3};

/// Enough for any portal, and few enough for a `u64` to mark those that are still to be tested.
const MAX_PLANES: usize = 64;
/// A view-projection's last column is a position times a scale.
const MAX_ELEMENT: f32 = MAX_COORDINATE * MAX_SCALE;
/// When two rows of `f32` cancel to this share of their length, what is left is their rounding.
const CANCELLED: f64 = 4.0 * f32::EPSILON as f64;

/// A normal and an offset, or a row of a matrix.
type Plane = (Vec3, f64);

/// Where a volume lies with respect to a [`Frustum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Containment {
    /// All of the volume is inside the frustum or on its surface.
    Inside,
    /// All of the volume is behind one of the planes, and does not touch it.
    Outside,
    /// The volume reaches across a plane or touches it from behind, and no one plane excludes it.
    /// Beside an edge of the frustum, such a volume may still miss the frustum itself.
    Crossing,
}

/// What a camera sees: the world points that are on the inner side of every one of some planes.
///
/// ```
/// use graze3d::bounds::{BoundingSphere, Containment, Frustum};
/// use graze3d::nalgebra::Perspective3;
///
/// let camera = Perspective3::new(1.0, 1.5, 0.1, 100.0);
/// let frustum = Frustum::from_opengl_matrix(camera.to_homogeneous())?;
/// let ahead = BoundingSphere::new([0.0, 0.0, -20.0], 1.0)?;
/// assert_eq!(frustum.classify(&ahead), Containment::Inside);
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum {
    planes: SmallVec<[Plane; 6]>,
}

impl Frustum {
    /// The points where `a * x + b * y + c * z + d >= 0` for every plane `[a, b, c, d]`.
    ///
    /// So normals point inward. They need not be unit, and the planes need not enclose a volume.
    ///
    /// # Errors
    /// If there are no planes or more than 64, a normal is zero, or a number is not finite or is
    /// past [`limits::MAX_COORDINATE`].
    pub fn from_planes(
        planes: impl IntoIterator<Item = impl Into<Vector4<f32>>>,
    ) -> Result<Self, Error> {
        Self::checked(&mut planes.into_iter().map(Into::into))
    }

    /// The frustum of `projection * view` where clip depth runs from -1 to 1, as in OpenGL.
    ///
    /// The projection may be perspective or orthographic, reversed or infinite. A far plane so
    /// distant that the matrix's rounding hides it, at millions of times the near distance, counts
    /// as infinite.
    ///
    /// # Errors
    /// If the matrix is singular, or an element is not finite or is past
    /// [`limits::MAX_COORDINATE`] times [`limits::MAX_SCALE`].
    pub fn from_opengl_matrix(view_projection: impl Into<Matrix>) -> Result<Self, Error> {
        Self::from_matrix(view_projection.into(), -1.0)
    }

    /// The frustum of `projection * view` where clip depth runs from 0 to 1, as in Vulkan,
    /// Direct3D, Metal and WebGPU. It takes the same kinds of projection as
    /// [`Self::from_opengl_matrix`].
    ///
    /// # Errors
    /// If the matrix is singular, or an element is not finite or is past
    /// [`limits::MAX_COORDINATE`] times [`limits::MAX_SCALE`].
    pub fn from_zero_to_one_matrix(view_projection: impl Into<Matrix>) -> Result<Self, Error> {
        Self::from_matrix(view_projection.into(), 0.0)
    }

    /// At most 64 inward unit normals with their offsets: inside is `normal · p + offset >= 0`.
    pub(crate) fn planes(&self) -> &[(Vec3, f64)] {
        &self.planes
    }

    /// Classifies a volume by the `range` of its dot products with each normal. The slack follows
    /// `magnitude`, which is at least the size of its coordinates.
    pub(super) fn locate(&self, magnitude: Vec3, range: impl Fn(Vec3) -> [f64; 2]) -> Containment {
        let mut containment = Containment::Inside;
        for &(normal, offset) in self.planes() {
            let [low, high] = range(normal);
            let threshold = -offset - slack(normal.abs().dot(magnitude) + offset.abs());
            if high < threshold {
                return Containment::Outside;
            }
            if low < threshold {
                containment = Containment::Crossing;
            }
        }
        containment
    }

    fn checked(equations: &mut dyn Iterator<Item = Vector4<f32>>) -> Result<Self, Error> {
        let mut planes = SmallVec::new();
        for (index, equation) in equations.enumerate() {
            limits::count("the number of planes", index + 1, MAX_PLANES)?;
            limits::element("plane", index, equation.as_slice())?;
            let plane = normalised((equation.xyz().into(), equation.w.into()));
            planes.push(plane.ok_or(Error::ZeroLength { name: "a plane's normal" })?);
        }
        if planes.is_empty() {
            return Err(Error::Empty { name: "the list of planes" });
        }
        Ok(Self { planes })
    }

    fn from_matrix(Matrix(elements): Matrix, least_depth: f64) -> Result<Self, Error> {
        for element in elements {
            limits::within(
                "an element of the view-projection",
                element,
                -MAX_ELEMENT,
                MAX_ELEMENT,
            )?;
        }
        let rows = [0, 1, 2, 3].each(|row| {
            let normal = Vec3::from([elements[row], elements[row + 4], elements[row + 8]]);
            (normal, f64::from(elements[row + 12]))
        });
        check_invertible(&rows)?;
        // A point shows when each clip coordinate is between `least * w` and `w`.
        let [x, y, z, w] = rows;
        let sides = [(x, -1.0), (y, -1.0), (z, least_depth)]
            .into_iter()
            .flat_map(|(row, least)| [(row, 1.0, -least), (row, -1.0, 1.0)]);
        let planes = sides.filter_map(|(row, sign, weight)| {
            let normal = row.0 * sign + w.0 * weight;
            // A plane at infinity has no normal, and cuts nothing off.
            let is_real = normal.length() > CANCELLED * weight * w.0.length();
            normalised((normal, row.1 * sign + w.1 * weight)).filter(|_| is_real)
        });
        Ok(Self { planes: planes.collect() })
    }
}

fn normalised((normal, offset): Plane) -> Option<Plane> {
    Some((normal.unit()?, offset / normal.length()))
}

fn check_invertible(rows: &[Plane; 4]) -> Result<(), Error> {
    let (mut determinant, mut magnitude) = (0.0, 0.0);
    for (index, sign) in [-1.0, 1.0, -1.0, 1.0].into_iter().enumerate() {
        let [first, second, third] = [1, 2, 3].each(|step| rows[(index + step) % 4].0);
        // Products of two `f32` are exact, so the cross product is rounded only once.
        let (across, offset) = (second.cross(third), rows[index].1);
        determinant += sign * offset * first.dot(across);
        magnitude += offset.abs() * first.abs().dot(across.abs());
    }
    if determinant.abs() <= slack(magnitude) {
        return Err(Error::Singular { name: "the view-projection", determinant });
    }
    Ok(())
}
