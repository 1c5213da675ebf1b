//! Objects: a geometry with a placement, a margin and tags.

mod builder;
mod edit;
mod queries;

pub use builder::ObjectBuilder;
use nalgebra::{Point3, UnitQuaternion, Vector3};
pub use queries::WithAccuracy;
use smallvec::SmallVec;
use wide::f32x4;

use crate::bounds::{Aabb, BoundingVolume};
use crate::convert::{Matrix, Orientation};
use crate::error::Error;
use crate::math::lanes::{narrow, wide};
use crate::math::{Placement, Vec3};
use crate::shape::{Child, Composite, Geometry, Instance, Kind};
use crate::storage::{prefetch, prefetch_by};
use crate::tag::{Class, Layers, TableKey};
use crate::{limits, rotation};

/// A geometry under any affine placement, grown by a margin.
///
/// The placement is translation · rotation · scale, set in any order, or a whole matrix. The object
/// is every point within the margin of the placed geometry, so scale does not change the margin.
/// Everything that goes into a query or comes out of one is in world space.
///
/// ```
/// use graze3d::Object;
/// use graze3d::shape::{Cuboid, Sphere};
///
/// let block = Object::new(Cuboid::new([2.0, 2.0, 2.0])?);
/// let ball = Object::builder(Sphere::new(1.0)?).position([5.0, 0.0, 0.0]).build()?;
/// assert_eq!(ball.distance(&block), 3.0);
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone)]
pub struct Object {
    pub(crate) instance: Instance,
    layers: Layers,
    collides_with: Layers,
    classes: SmallVec<[Class; 1]>,
    /// A scene writes a number here before it lends the object out. A change of geometry, margin
    /// or layers wipes it, as does putting another object in this one's place. A change of classes
    /// clears [`Self::SAME_CLASSES`] in it.
    pub(crate) seal: u32,
}

impl core::fmt::Debug for Object {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        (formatter.debug_struct("Object").field("geometry", self.geometry()))
            .field("matrix", &self.matrix())
            .field("margin", &self.margin())
            .field("layers", &self.layers)
            .field("collides_with", &self.collides_with)
            .field("classes", &self.classes)
            .finish()
    }
}

impl Object {
    pub(crate) const SAME_CLASSES: u32 = 1;

    /// The geometry at the origin, with no margin and no class, in the first layer.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self::of(geometry.into())
    }

    fn of(geometry: Geometry) -> Self {
        let instance = Instance::new(geometry, Placement::IDENTITY, 0.0);
        Self {
            instance,
            layers: Layers::FIRST,
            collides_with: Layers::ALL,
            classes: SmallVec::new(),
            seal: 0,
        }
    }

    /// Starts from [`Self::new`], and reports the first error at the end.
    pub fn builder(geometry: impl Into<Geometry>) -> ObjectBuilder {
        ObjectBuilder(Ok(Self::new(geometry)))
    }

    /// Prefetches the layers and the classes.
    #[inline]
    pub(crate) fn prefetch_labels(&self) {
        prefetch(&self.layers);
        prefetch_by(&self.classes, SmallVec::len);
    }

    fn reshaped(&mut self) {
        self.instance.measure();
        self.seal = 0;
    }

    /// The geometry.
    pub fn geometry(&self) -> &Geometry {
        &self.instance.geometry
    }

    /// Replaces the geometry, and keeps all else.
    pub fn set_geometry(&mut self, geometry: impl Into<Geometry>) {
        self.replace_geometry(geometry.into());
    }

    pub(crate) fn replace_geometry(&mut self, geometry: Geometry) -> Geometry {
        let previous = core::mem::replace(&mut self.instance.geometry, geometry);
        self.reshaped();
        previous
    }

    /// Where the geometry's origin is.
    pub fn position(&self) -> Point3<f32> {
        narrow(self.instance.placement.position).into()
    }

    /// Moves the object. A shear from [`Self::set_matrix`] stays.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn set_position(&mut self, position: impl Into<Point3<f32>>) -> Result<(), Error> {
        self.move_to(wide(position.into().into()))
    }

    fn move_to(&mut self, position: f32x4) -> Result<(), Error> {
        self.instance.placement.position = limits::lanes("the position", position)?;
        Ok(())
    }

    /// The rotation. After [`Self::set_matrix`], it is the one that lines x up with the matrix's
    /// first column, and keeps y in the plane of the first two.
    pub fn orientation(&self) -> UnitQuaternion<f32> {
        rotation::wrap(self.instance.placement.orientation())
    }

    /// Turns the object to a quaternion, which is normalised for you; [`rotation`] makes one from
    /// angles. A shear from [`Self::set_matrix`] is dropped, and [`Self::scale`] stays.
    ///
    /// # Errors
    /// If the quaternion is zero or not finite.
    pub fn set_orientation(&mut self, orientation: impl Into<Orientation>) -> Result<(), Error> {
        self.turn_to(orientation.into())
    }

    fn turn_to(&mut self, orientation: Orientation) -> Result<(), Error> {
        let drops_shear = self.instance.placement.is_matrix();
        self.instance.placement.set_orientation(rotation::normalised(orientation.0)?);
        if drops_shear {
            self.instance.measure();
        }
        Ok(())
    }

    /// The scale along the local axes. After [`Self::set_matrix`], it is the lengths of the
    /// matrix's columns, with x negative if the matrix mirrors.
    pub fn scale(&self) -> Vector3<f32> {
        self.instance.placement.scale.into()
    }

    /// Scales the object along its local axes; a negative factor mirrors it. A shear from
    /// [`Self::set_matrix`] is dropped, and [`Self::orientation`] stays.
    ///
    /// # Errors
    /// Unless each factor's size is from [`limits::MIN_SCALE`] to [`limits::MAX_SCALE`].
    pub fn set_scale(&mut self, scale: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.scale_to(scale.into())
    }

    fn scale_to(&mut self, scale: Vector3<f32>) -> Result<(), Error> {
        self.instance.placement.set_scale(scale.into())?;
        self.instance.measure();
        Ok(())
    }

    /// The placement as 16 numbers, column-major. Elements 3, 7, 11 and 15 are 0, 0, 0 and 1.
    pub fn matrix(&self) -> [f32; 16] {
        self.instance.placement.matrix()
    }

    /// [`Self::matrix`] in `f64`.
    pub fn matrix_f64(&self) -> [f64; 16] {
        self.matrix().map(f64::from)
    }

    /// Replaces position, orientation and scale with a column-major matrix, which may shear and
    /// mirror. Elements 3, 7, 11 and 15 are ignored.
    ///
    /// # Errors
    /// If the matrix is singular, or an element or a column's length is past the [`limits`].
    pub fn set_matrix(&mut self, matrix: impl Into<Matrix>) -> Result<(), Error> {
        self.place(&matrix.into())
    }

    /// [`Self::set_matrix`] from `f64`, which is rounded to `f32`.
    ///
    /// # Errors
    /// As for [`Self::set_matrix`].
    pub fn set_matrix_f64(&mut self, matrix: impl Into<Matrix<f64>>) -> Result<(), Error> {
        self.place_f64(&matrix.into())
    }

    fn place_f64(&mut self, matrix: &Matrix<f64>) -> Result<(), Error> {
        self.instance.placement = Placement::from_matrix_f64(&matrix.0)?;
        self.instance.measure();
        Ok(())
    }

    fn place(&mut self, matrix: &Matrix) -> Result<(), Error> {
        self.instance.placement = Placement::from_matrix(&matrix.0)?;
        self.instance.measure();
        Ok(())
    }

    /// How far the object reaches beyond its placed geometry.
    pub fn margin(&self) -> f32 {
        self.instance.margin
    }

    /// Sets the margin, which counts in every query.
    ///
    /// # Errors
    /// If it is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn set_margin(&mut self, margin: f32) -> Result<(), Error> {
        let margin = limits::length("the margin", margin)?;
        if core::mem::replace(&mut self.instance.margin, margin) != margin {
            self.reshaped();
        }
        Ok(())
    }

    /// The layers that the object is in.
    pub fn layers(&self) -> Layers {
        self.layers
    }

    /// Puts the object in these layers.
    pub fn set_layers(&mut self, layers: Layers) {
        if layers != self.layers {
            (self.layers, self.seal) = (layers, 0);
        }
    }

    /// The layers that the object collides with.
    pub fn collides_with(&self) -> Layers {
        self.collides_with
    }

    /// A scene pairs two objects only if each is in a layer that the other collides with. Queries
    /// and the [`Mover`](crate::Mover) pay no heed to this, and go by [`Query::layers`](crate::Query::layers).
    pub fn set_collides_with(&mut self, layers: Layers) {
        if layers != self.collides_with {
            (self.collides_with, self.seal) = (layers, 0);
        }
    }

    /// The object's class in one table.
    #[inline]
    pub fn class(&self, table: TableKey) -> Option<Class> {
        self.classes().find(|class| class.table == table)
    }

    /// The object's classes, one a table at most.
    #[inline]
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Class> {
        self.classes.iter().copied()
    }

    /// Gives the object a class, in place of any other from the same table.
    pub fn set_class(&mut self, class: Class) {
        if self.classes.last() != Some(&class) {
            self.clear_class(class.table);
            self.classes.push(class);
            self.seal &= !Self::SAME_CLASSES;
        }
    }

    /// Takes away the object's class in one table, which then has no response for it.
    pub fn clear_class(&mut self, table: TableKey) {
        if self.class(table).is_some() {
            self.classes.retain(|class| class.table != table);
            self.seal &= !Self::SAME_CLASSES;
        }
    }

    /// Moves the vertices of the object's mesh, as [`Mesh::deform`](crate::shape::Mesh::deform)
    /// does. Other holders of the mesh keep the old ones.
    ///
    /// # Errors
    /// If the geometry is not a mesh, or the vertices are refused.
    pub fn deform(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Result<(), Error> {
        self.deform_to(&mut vertices.into_iter().map(Into::into))
    }

    pub(crate) fn deform_to(
        &mut self,
        vertices: &mut dyn Iterator<Item = Point3<f32>>,
    ) -> Result<(), Error> {
        let Kind::Composite(Composite::Mesh(mesh)) = &mut self.instance.geometry.0 else {
            return Err(self.geometry().wrong("a mesh"));
        };
        mesh.deform_to(vertices)?;
        self.reshaped();
        Ok(())
    }

    /// Takes a point from the geometry's frame to the world.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn to_world(&self, point: impl Into<Point3<f32>>) -> Result<Point3<f32>, Error> {
        Ok(self
            .instance
            .placement
            .frame(Vec3::ZERO)
            .apply(limits::point(point.into())?.into())
            .to_point())
    }

    /// Takes a point from the world to the geometry's frame.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn to_local(&self, point: impl Into<Point3<f32>>) -> Result<Point3<f32>, Error> {
        Ok(self
            .instance
            .placement
            .frame(Vec3::ZERO)
            .invert(limits::point(point.into())?.into())
            .to_point())
    }

    /// The least world box that holds the object, margin included.
    #[inline]
    pub fn aabb(&self) -> Aabb {
        crate::bounds::Extent::aabb(&self.instance)
    }

    /// A world bounding volume of any kind from [`bounds`](crate::bounds), margin included.
    pub fn bounds<V: BoundingVolume>(&self) -> V {
        V::fit(&self.instance)
    }
}

impl From<Object> for Child {
    fn from(object: Object) -> Self {
        Self(object.instance)
    }
}

impl From<&Object> for Child {
    fn from(object: &Object) -> Self {
        Self(object.instance.clone())
    }
}
