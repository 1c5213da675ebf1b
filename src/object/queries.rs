//! The questions that an object answers.

use nalgebra::Point3;
use wide::f32x4;

use super::Object;
use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::limits;
use crate::math::lanes::wide;
use crate::motion::Motion;
use crate::query::{
    self, Closest, ClosestPoints, Contacts, Depth, Distance, NearestPoint, Pair, Penetration,
    Question, RayHit, SweepHit, Touches, Wanted,
};
use crate::ray::Ray;
use crate::shape::{Instance, PartFilter};
use crate::solver::Output;

/// An object's queries at a chosen [`Accuracy`], from [`Object::with_accuracy`].
#[derive(Clone, Copy, Debug)]
pub struct WithAccuracy<'a> {
    object: &'a Object,
    accuracy: Accuracy,
}

impl Object {
    /// The same queries at another accuracy.
    #[inline]
    pub fn with_accuracy(&self, accuracy: Accuracy) -> WithAccuracy<'_> {
        WithAccuracy { object: self, accuracy }
    }

    #[inline]
    fn usual(&self) -> WithAccuracy<'_> {
        self.with_accuracy(Accuracy::DEFAULT)
    }

    /// Whether the two have a point in common. Touching counts.
    pub fn intersects(&self, other: &Self) -> bool {
        self.usual().intersects(other)
    }

    /// How far apart the two are: 0 exactly when they intersect.
    pub fn distance(&self, other: &Self) -> f32 {
        self.usual().distance(other)
    }

    /// The distance, and a point of each that spans it.
    pub fn closest_points(&self, other: &Self) -> ClosestPoints {
        self.usual().closest_points(other)
    }

    /// A point of both, if they intersect.
    pub fn common_point(&self, other: &Self) -> Option<Point3<f32>> {
        self.usual().common_point(other)
    }

    /// The shortest move that takes this object out of `other`, if they intersect.
    pub fn penetration(&self, other: &Self) -> Option<Penetration> {
        self.usual().penetration(other)
    }

    /// The contact manifolds for a rigid-body solver; empty unless the two intersect.
    ///
    /// Where a mesh or a height field carries on smoothly, the normal is that of its surface, and
    /// never that of an inner edge.
    pub fn contacts(&self, other: &Self) -> Contacts {
        self.usual().contacts(other)
    }

    /// [`Self::contacts`], and also the points that are within `look_ahead` of touching.
    ///
    /// # Errors
    /// If `look_ahead` is negative, NaN or past [`limits::MAX_COORDINATE`].
    pub fn contacts_within(&self, other: &Self, look_ahead: f32) -> Result<Contacts, Error> {
        self.usual().contacts_within(other, look_ahead)
    }

    /// Where `ray` first meets the object. No ray slips between triangles that share an edge.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        query::cast_ray(&self.instance, &ray.line, Accuracy::DEFAULT, Wanted::First)
    }

    /// Every place where `ray` enters or leaves the object, nearest first.
    ///
    /// A hit's `side` is [`Front`](crate::Side::Front) on the way into a solid and
    /// [`Back`](crate::Side::Back) on the way out, so a ray from inside begins with a `Back`. A
    /// triangle or a polygon is crossed once, by the side that is met, and so is an edge or a
    /// vertex that several share. Each leaf of a compound has its own crossings, while voxels that
    /// touch, or the margins of a mesh's parts, are one solid. Normals face the ray's origin.
    pub fn crossings(&self, ray: &Ray) -> impl ExactSizeIterator<Item = RayHit> + use<> {
        self.usual().crossings(ray)
    }

    /// When this object, making `motion`, first touches `other`. However fast or thin they are,
    /// neither passes through the other.
    ///
    /// ```
    /// use graze3d::shape::{Cuboid, Sphere};
    /// use graze3d::{Motion, Object};
    ///
    /// let bullet = Object::builder(Sphere::new(0.5)?).position([-11.0, 0.0, 0.0]).build()?;
    /// let wall = Object::new(Cuboid::new([1.0, 9.0, 9.0])?);
    /// let hit = bullet.sweep(&Motion::linear([40.0, 0.0, 0.0])?, &wall);
    /// assert_eq!(hit.map(|hit| hit.t), Some(0.25));
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    pub fn sweep(&self, motion: &Motion, other: &Self) -> Option<SweepHit> {
        self.usual().sweep(motion, other)
    }

    /// [`Self::sweep`] against an object that makes its own motion in the same time.
    pub fn sweep_both(
        &self,
        motion: &Motion,
        other: &Self,
        other_motion: &Motion,
    ) -> Option<SweepHit> {
        self.usual().sweep_both(motion, other, other_motion)
    }

    /// Whether `point` is in the object or on its surface. A mesh of triangles is hollow: see
    /// [`Self::encloses_point`].
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn contains_point(&self, point: impl Into<Point3<f32>>) -> Result<bool, Error> {
        self.usual().contains_point(point)
    }

    /// The object's point that is nearest `point`.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn nearest_point(&self, point: impl Into<Point3<f32>>) -> Result<NearestPoint, Error> {
        self.usual().nearest_point(point)
    }

    /// Whether the object contains `point`, or a closed mesh of it surrounds the point.
    ///
    /// It counts crossings of the surface, so the mesh may be mirrored, inside out or wound
    /// inconsistently. Where closed pieces that are wound alike overlap, the point is inside; a
    /// cavity's wall is wound against the one around it. The answer means little for an open mesh.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`limits::MAX_COORDINATE`].
    pub fn encloses_point(&self, point: impl Into<Point3<f32>>) -> Result<bool, Error> {
        self.encloses(point.into())
    }

    fn encloses(&self, point: Point3<f32>) -> Result<bool, Error> {
        Ok(self.usual().contains_point(point)? || query::encloses(&self.instance, point.into()))
    }
}

impl<'a> WithAccuracy<'a> {
    #[inline]
    fn pair(&self, other: &'a Instance) -> Pair<'a> {
        Pair::new(&self.object.instance, other, self.accuracy)
    }

    #[inline]
    fn may_touch(&self, other: &Instance) -> bool {
        Pair::bounding_spheres_apart(&self.object.instance, other, self.accuracy).is_none()
    }

    #[inline(never)]
    pub(crate) fn touches(&self, other: &Instance) -> bool {
        Touches.ask(&self.object.instance, other, self.accuracy)
    }

    /// See [`Object::intersects`].
    pub fn intersects(&self, other: &Object) -> bool {
        self.touches(&other.instance)
    }

    /// See [`Object::distance`].
    #[inline(never)]
    pub fn distance(&self, other: &Object) -> f32 {
        Distance.ask(&self.object.instance, &other.instance, self.accuracy)
    }

    /// See [`Object::closest_points`].
    pub fn closest_points(&self, other: &Object) -> ClosestPoints {
        Closest.ask(&self.object.instance, &other.instance, self.accuracy)
    }

    /// See [`Object::common_point`].
    pub fn common_point(&self, other: &Object) -> Option<Point3<f32>> {
        let pair = self.may_touch(&other.instance).then(|| self.pair(&other.instance))?;
        pair.touch(None, Output::Points).ok().map(|found| pair.common_point(&found))
    }

    /// See [`Object::penetration`].
    #[inline(never)]
    pub fn penetration(&self, other: &Object) -> Option<Penetration> {
        Depth.ask(&self.object.instance, &other.instance, self.accuracy)
    }

    /// See [`Object::contacts`].
    pub fn contacts(&self, other: &Object) -> Contacts {
        query::contacts(&self.object.instance, &other.instance, self.accuracy, 0.0)
    }

    /// See [`Object::contacts_within`].
    ///
    /// # Errors
    /// As there.
    pub fn contacts_within(&self, other: &Object, look_ahead: f32) -> Result<Contacts, Error> {
        let look_ahead = limits::length("look_ahead", look_ahead)?.into();
        Ok(query::contacts(&self.object.instance, &other.instance, self.accuracy, look_ahead))
    }

    /// See [`Object::cast_ray`].
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        query::cast_ray(&self.object.instance, &ray.line, self.accuracy, Wanted::First)
    }

    /// See [`Object::crossings`].
    pub fn crossings(&self, ray: &Ray) -> impl ExactSizeIterator<Item = RayHit> + use<> {
        query::crossings(&self.object.instance, PartFilter::ALL, &ray.line(), self.accuracy)
            .into_iter()
    }

    /// See [`Object::sweep`].
    pub fn sweep(&self, motion: &Motion, other: &Object) -> Option<SweepHit> {
        self.sweep_both(motion, other, &Motion::default())
    }

    /// See [`Object::sweep_both`].
    pub fn sweep_both(
        &self,
        motion: &Motion,
        other: &Object,
        other_motion: &Motion,
    ) -> Option<SweepHit> {
        self.pair(&other.instance).sweep([motion, other_motion], 1.0, Wanted::First)
    }

    /// See [`Object::contains_point`].
    ///
    /// # Errors
    /// As there.
    pub fn contains_point(&self, point: impl Into<Point3<f32>>) -> Result<bool, Error> {
        self.contains(wide(point.into().into()))
    }

    #[inline]
    fn contains(&self, point: f32x4) -> Result<bool, Error> {
        let point = limits::lanes("the point", point)?;
        Ok(query::point::contains(&self.object.instance, PartFilter::ALL, point, self.accuracy))
    }

    /// See [`Object::nearest_point`].
    ///
    /// # Errors
    /// As there.
    pub fn nearest_point(&self, point: impl Into<Point3<f32>>) -> Result<NearestPoint, Error> {
        self.nearest(wide(point.into().into()))
    }

    fn nearest(&self, point: f32x4) -> Result<NearestPoint, Error> {
        let (instance, from) = (&self.object.instance, limits::lanes("the point", point)?);
        Ok(query::point::nearest(instance, PartFilter::ALL, from, f64::INFINITY, self.accuracy))
    }
}
