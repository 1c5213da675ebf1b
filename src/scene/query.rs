//! The filtered view that a scene answers questions through.

use core::fmt;

use nalgebra::Point3;
use smallvec::SmallVec;

use super::id::ObjectId;
use super::lists::Found;
use super::objects::Scene;
use super::view::View;
use crate::bounds::{Aabb, Frustum};
use crate::error::Error;
use crate::motion::Motion;
use crate::object::Object;
use crate::query::{ClosestPoints, NearestPoint, RayHit, SweepHit, Wanted};
use crate::ray::Ray;
use crate::tag::Layers;

/// Some of a scene's objects, and the questions that can be asked of them, from [`Scene::query`].
///
/// Ties go to the lesser id, and lists of ids are sorted. An object that is itself in the scene
/// finds itself unless it is ignored. Its own layers, and what it collides with, play no part.
///
/// ```
/// use graze3d::shape::Sphere;
/// use graze3d::{Object, Ray, Scene};
///
/// let mut scene = Scene::new();
/// let player = scene.insert(Object::new(Sphere::new(1.0)?), "player");
/// let target = Object::builder(Sphere::new(1.0)?).position([5.0, 0.0, 0.0]).build()?;
/// let target = scene.insert(target, "target");
///
/// let aim = Ray::new([0.0, 0.0, 0.0], [1.0, 0.0, 0.0])?;
/// let hit = scene.query().ignoring(player).filter(|_, name| *name != "glass").cast_ray(&aim);
/// assert_eq!(hit.map(|(id, hit)| (id, hit.t)), Some((target, 4.0)));
/// # Ok::<(), graze3d::Error>(())
/// ```
#[must_use]
pub struct Query<'a, T, F = ()> {
    scene: &'a Scene<T>,
    layers: Option<Layers>,
    ignored: SmallVec<[ObjectId; 4]>,
    filter: F,
}

pub(crate) trait Keeps<T> {
    const KEEPS_ALL: bool;
    const KEEPS_ALL_PARTS: bool;
    fn keeps(&self, id: ObjectId, data: &T) -> bool;
    fn keeps_part(&self, id: ObjectId, child: usize, part: usize) -> bool;
}

/// The closures that a [`Query`] is filtered by: `()` for none, and a pair or a [`FilterParts`] for
/// one more. It is sealed, and only needed as the bound of a function that takes any query.
#[expect(private_bounds, reason = "the private supertrait seals the trait")]
pub trait Filter<T>: Keeps<T> {}

impl<T> Filter<T> for () {}
impl<T> Keeps<T> for () {
    const KEEPS_ALL: bool = true;
    const KEEPS_ALL_PARTS: bool = true;
    fn keeps(&self, _: ObjectId, _: &T) -> bool {
        true
    }
    fn keeps_part(&self, _: ObjectId, _: usize, _: usize) -> bool {
        true
    }
}

impl<T, F: Filter<T>, G: Fn(ObjectId, &T) -> bool> Filter<T> for (F, G) {}
impl<T, F: Filter<T>, G: Fn(ObjectId, &T) -> bool> Keeps<T> for (F, G) {
    const KEEPS_ALL: bool = false;
    const KEEPS_ALL_PARTS: bool = F::KEEPS_ALL_PARTS;
    fn keeps(&self, id: ObjectId, data: &T) -> bool {
        self.0.keeps(id, data) && self.1(id, data)
    }
    fn keeps_part(&self, id: ObjectId, child: usize, part: usize) -> bool {
        self.0.keeps_part(id, child, part)
    }
}

/// The [`Filter`] of a query after [`Query::filter_parts`].
#[derive(Clone, Debug)]
pub struct FilterParts<F, G>(F, G);

impl<T, F: Filter<T>, G: Fn(ObjectId, usize, usize) -> bool> Filter<T> for FilterParts<F, G> {}
impl<T, F: Filter<T>, G: Fn(ObjectId, usize, usize) -> bool> Keeps<T> for FilterParts<F, G> {
    const KEEPS_ALL: bool = F::KEEPS_ALL;
    const KEEPS_ALL_PARTS: bool = false;
    fn keeps(&self, id: ObjectId, data: &T) -> bool {
        self.0.keeps(id, data)
    }
    fn keeps_part(&self, id: ObjectId, child: usize, part: usize) -> bool {
        self.0.keeps_part(id, child, part) && self.1(id, child, part)
    }
}

impl<T> Scene<T> {
    /// A view of every object, to be narrowed down and asked.
    pub fn query(&self) -> Query<'_, T> {
        Query { scene: self, layers: None, ignored: SmallVec::new(), filter: () }
    }

    /// The first hit along `ray` among all objects.
    pub fn cast_ray(&self, ray: &Ray) -> Option<(ObjectId, RayHit)> {
        self.query().cast_ray(ray)
    }
}

impl<T, F: Clone> Clone for Query<'_, T, F> {
    fn clone(&self) -> Self {
        Self { ignored: self.ignored.clone(), filter: self.filter.clone(), ..*self }
    }
}

impl<T, F> fmt::Debug for Query<'_, T, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Query")
            .field("layers", &self.layers)
            .field("ignored", &self.ignored)
            .finish_non_exhaustive()
    }
}

impl<'a, T, F: Filter<T>> Query<'a, T, F> {
    /// Leaves out one more object.
    pub fn ignoring(mut self, id: ObjectId) -> Self {
        self.ignored.push(id);
        self
    }

    /// Sees only objects in at least one of `layers`, in place of any earlier choice. Whole
    /// branches of the tree are passed over.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Sees only objects for which `keep`, and every earlier filter, returns true. It is asked
    /// before an object's shape is tested.
    pub fn filter<G: Fn(ObjectId, &T) -> bool>(self, keep: G) -> Query<'a, T, (F, G)> {
        let Self { scene, layers, ignored, filter } = self;
        Query { scene, layers, ignored, filter: (filter, keep) }
    }

    /// Sees only the parts for which `keep(id, child, part)`, and every earlier filter, returns
    /// true. The others are as if absent, so a neighbour's edge or side is then a real one.
    ///
    /// `child` and `part` are those of a hit: both are 0 for a convex object. `keep` is asked about
    /// the parts that a search comes near, in any order and perhaps more than once.
    pub fn filter_parts<G: Fn(ObjectId, usize, usize) -> bool>(
        self,
        keep: G,
    ) -> Query<'a, T, FilterParts<F, G>> {
        let Self { scene, layers, ignored, filter } = self;
        Query { scene, layers, ignored, filter: FilterParts(filter, keep) }
    }

    pub(crate) fn view<R>(&self, ask: impl FnOnce(&View<'_>) -> R) -> R {
        let passes = |id: ObjectId, slot: usize| {
            self.scene.data[slot].as_ref().is_some_and(|data| self.filter.keeps(id, data))
        };
        let filter =
            if F::KEEPS_ALL { None } else { Some(&passes as &dyn Fn(ObjectId, usize) -> bool) };
        let keeps =
            |id: ObjectId, child: usize, part: usize| self.filter.keeps_part(id, child, part);
        let parts = if F::KEEPS_ALL_PARTS {
            None
        } else {
            Some(&keeps as &dyn Fn(ObjectId, usize, usize) -> bool)
        };
        ask(&View {
            core: &self.scene.core,
            layers: self.layers,
            ignored: &self.ignored,
            filter,
            parts,
        })
    }

    /// The first hit along `ray`.
    pub fn cast_ray(&self, ray: &Ray) -> Option<(ObjectId, RayHit)> {
        self.view(|view| view.ray_hit(ray, Wanted::First))
    }

    /// Some hit along `ray`; which one depends on the scene's past. For a line of sight this is faster than the first.
    pub fn cast_ray_any(&self, ray: &Ray) -> Option<(ObjectId, RayHit)> {
        self.view(|view| view.ray_hit(ray, Wanted::Any))
    }

    /// The first hit on each object along `ray`, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray) -> Found<(ObjectId, RayHit)> {
        self.view(|view| view.all_ray_hits(ray))
    }

    /// Every entry and exit along `ray`, nearest first. See [`Object::crossings`].
    pub fn crossings(&self, ray: &Ray) -> Found<(ObjectId, RayHit)> {
        self.view(|view| view.crossings(ray))
    }

    /// [`Self::cast_ray`] for each of `rays`, on rayon's threads.
    #[cfg(feature = "parallel")]
    pub fn par_cast_rays(&self, rays: &[Ray]) -> alloc::vec::Vec<Option<(ObjectId, RayHit)>>
    where
        T: Sync,
        F: Sync,
    {
        use rayon::prelude::*;
        rays.par_iter().with_min_len(64).map(|ray| self.cast_ray(ray)).collect()
    }

    /// The first object that `mover` touches as it makes `motion`.
    ///
    /// To a [blocking](Motion::blocking_only) motion, the objects in the scene's seamless layers are
    /// one surface.
    pub fn sweep(&self, mover: &Object, motion: &Motion) -> Option<(ObjectId, SweepHit)> {
        self.view(|view| view.sweep_hit(mover, motion, Wanted::First))
    }

    /// Some object that `mover` touches as it makes `motion`.
    pub fn sweep_any(&self, mover: &Object, motion: &Motion) -> Option<(ObjectId, SweepHit)> {
        self.view(|view| view.sweep_hit(mover, motion, Wanted::Any))
    }

    /// The first hit on each object that `mover` touches as it makes `motion`, earliest first.
    pub fn sweep_all(&self, mover: &Object, motion: &Motion) -> Found<(ObjectId, SweepHit)> {
        self.view(|view| view.all_sweep_hits(mover, motion))
    }

    /// The objects that intersect `object`.
    pub fn overlapping(&self, object: &Object) -> Found<ObjectId> {
        self.view(|view| view.overlapping(&object.instance))
    }

    /// The objects whose own shapes, not just their boxes, intersect `aabb`.
    pub fn overlapping_aabb(&self, aabb: &Aabb) -> Found<ObjectId> {
        self.view(|view| view.overlapping_aabb(aabb))
    }

    /// The objects that contain `point`.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    pub fn containing_point(
        &self,
        point: impl Into<Point3<f32>>,
    ) -> Result<Found<ObjectId>, Error> {
        self.view(|view| view.containing(point.into()))
    }

    /// The objects that lie wholly outside none of the frustum's planes. That is all that are in
    /// view, a few that are just beside one of its edges, and every half-space.
    pub fn in_frustum(&self, frustum: &Frustum) -> Found<ObjectId> {
        self.view(|view| view.in_frustum(frustum))
    }

    /// The object that is nearest `object`, which is the first of the closest points.
    pub fn nearest(&self, object: &Object) -> Option<(ObjectId, ClosestPoints)> {
        self.view(|view| view.nearest(&object.instance))
    }

    /// The object that is nearest `point`.
    ///
    /// # Errors
    /// If a coordinate is not finite or is past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    pub fn nearest_to_point(
        &self,
        point: impl Into<Point3<f32>>,
    ) -> Result<Option<(ObjectId, NearestPoint)>, Error> {
        self.view(|view| view.nearest_to_point(point.into()))
    }
}
