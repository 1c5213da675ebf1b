//! Mass properties: exact where there is a closed form, and within 1% elsewhere.

mod convex;
mod layer;
mod mesh;
mod principal;
mod rounded;
mod voxels;

use nalgebra::{Matrix3, Point3, Quaternion, UnitQuaternion, Vector3};

use crate::error::Error;
use crate::limits;
use crate::math::{Each, Moments, Vec3};
use crate::object::Object;
use crate::shape::{Composite, Geometry, Kind, Placed};

/// How the mass of an object of even density is spread, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The volume, margins included.
    pub volume: f32,
    /// The volume times the density.
    pub mass: f32,
    /// The centre of mass. With no volume, it is the middle of the object's box.
    pub center: Point3<f32>,
    /// The inertia tensor about the centre, along the world's axes.
    pub inertia: Matrix3<f32>,
    /// The moments of inertia about the principal axes, least first.
    pub principal_inertia: Vector3<f32>,
    /// Turns x, y and z to the principal axes. As a matrix `R`, it makes `inertia` equal to
    /// `R * diag(principal_inertia) * Rᵀ`.
    pub principal_axes: UnitQuaternion<f32>,
}

impl Object {
    /// The mass properties at this `density`, as placed and with the margin.
    ///
    /// A closed mesh counts as filled, whichever way it is wound. A compound's children add up, as
    /// do a mesh's pieces, so where they overlap the mass counts twice. The result is exact, except
    /// that it is within 1% for a shape that is known only by its support, a stretched curved shape
    /// with a margin, and a mesh or voxels with a margin.
    ///
    /// ```
    /// use graze3d::Object;
    /// use graze3d::shape::Cuboid;
    ///
    /// let brick = Object::new(Cuboid::new([1.0, 2.0, 3.0])?).mass_properties(2.0)?;
    /// assert_eq!((brick.mass, brick.inertia[(2, 2)]), (12.0, 5.0));
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the density is not above 0 and finite; if the geometry is or holds a half-space, a height
    /// field or an open mesh; if voxels with a margin have more than
    /// [`MAX_WEIGHED_VOXEL_FACES`](limits::MAX_WEIGHED_VOXEL_FACES); or if a result is too large
    /// for `f32`.
    pub fn mass_properties(&self, density: f32) -> Result<MassProperties, Error> {
        let density =
            f64::from(limits::within("the density", density, f32::MIN_POSITIVE, f32::MAX)?);
        let placed = self.instance.placed(self.instance.position());
        let mut moments = moments(&placed)?;
        if moments.volume == 0.0 {
            let [low, high] = placed.corners();
            moments = Moments { center: low.lerp(high, 0.5), ..Moments::ZERO };
        }
        let second = moments.second * density;
        let (spreads, axes) = principal::axes(&second);
        let principal_inertia = about_axes(spreads.max(Vec3::ZERO)).to_vector();
        let diagonal = about_axes(Vec3::new(second.x.x, second.y.y, second.z.z).max(Vec3::ZERO));
        let [xy, xz, yz] =
            [second.x.y, second.x.z, second.y.z].each(|product| 0.0 - product as f32);
        let ([xx, yy, zz], [x, y, z, w]) =
            (diagonal.to_f32(), axes.to_quaternion().each(|part| part as f32));
        limits::finite("the inertia", principal_inertia.z)?;
        Ok(MassProperties {
            volume: limits::finite("the volume", moments.volume as f32)?,
            mass: limits::finite("the mass", (moments.volume * density) as f32)?,
            center: (moments.center + self.instance.position()).to_point(),
            inertia: Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz),
            principal_inertia,
            principal_axes: UnitQuaternion::new_unchecked(Quaternion::new(w, x, y, z)),
        })
    }
}

/// The moments of inertia about three axes, from the second moments along them.
fn about_axes(Vec3 { x, y, z }: Vec3) -> Vec3 {
    Vec3::new(y + z, z + x, x + y)
}

fn moments(placed: &Placed<'_>) -> Result<Moments, Error> {
    match placed.kind {
        Kind::Convex(primitive) => Ok(convex::moments(primitive, placed)),
        Kind::Composite(Composite::Mesh(mesh)) => mesh::moments(mesh, placed),
        Kind::Composite(Composite::Voxels(voxels)) => voxels::moments(&voxels.0, placed),
        Kind::Composite(Composite::Compound(compound)) => {
            compound.0.leaves(placed).try_fold(Moments::ZERO, |sum, leaf| Ok(sum + moments(&leaf)?))
        }
        Kind::Composite(Composite::HeightField(_)) => {
            Err(Geometry(placed.kind.clone()).wrong(mesh::CLOSED))
        }
        Kind::HalfSpace(_) => Err(Geometry(placed.kind.clone()).wrong("bounded to have a mass")),
    }
}
