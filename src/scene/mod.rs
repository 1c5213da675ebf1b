//! Scenes: objects with the user's data, in a tree, with a cache of their pairs.

mod collisions;
mod dispatch;
mod edit;
mod id;
mod lists;
mod narrow;
mod pairs;
mod query;
mod spaces;
mod stage;
mod touches;
mod view;

use alloc::vec::Vec;
use core::fmt;

pub use collisions::{Event, EventKind, Statistics};
pub(crate) use dispatch::{Detail, Party, Plan, Responder, ResponseKind, Steps};
pub use id::{ObjectId, SpaceId};
pub use lists::{Found, List};
use nalgebra::Point3;
pub use query::{Filter, Query};
pub(crate) use stage::Stage;
pub(crate) use view::View;
#[cfg(feature = "serde")]
pub(crate) use {id::reserve_tag, id::slot_of, touches::Touch};

use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::object::Object;
use crate::query::RayHit;
use crate::ray::Ray;
use crate::shape::HeightField;
use crate::tree::push_tight;

/// Objects, each with a `T` of yours, that can be asked about all at once.
///
/// Every query sees every edit at once. All that spans frames lives here, so a clone is a
/// rollback point: it keeps its ids, and gives the same bits for the same calls.
///
/// ```
/// use graze3d::shape::Sphere;
/// use graze3d::{Object, Scene};
///
/// let mut scene = Scene::new();
/// let rock = scene.insert(Object::new(Sphere::new(1.0)?), "rock");
/// let ball = scene.insert(Object::new(Sphere::new(1.0)?), "ball");
/// assert_eq!(scene.collisions().collect::<Vec<_>>(), [(rock, ball)]);
///
/// scene.update(ball, |ball| ball.set_position([3.0, 0.0, 0.0]))?;
/// assert_eq!(scene.collisions().count(), 0);
/// # Ok::<(), graze3d::Error>(())
/// ```
#[derive(Clone)]
pub struct Scene<T = ()> {
    pub(crate) stage: Stage,
    /// By slot.
    pub(crate) data: Vec<Option<T>>,
}

impl<T> Default for Scene<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Scene<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("objects", &self.len())
            .field("spaces", &self.stage.spaces.len())
            .finish_non_exhaustive()
    }
}

/// Passes a closure that runs once to code that is not generic, and brings its result back.
fn lend<R>(
    id: ObjectId,
    edit: impl FnOnce(&mut Object) -> Result<R, Error>,
    lender: impl FnOnce(&mut dyn FnMut(&mut Object)) -> Result<(), Error>,
) -> Result<R, Error> {
    let (mut edit, mut outcome) = (Some(edit), None);
    lender(&mut |object| {
        if let Some(edit) = edit.take() {
            outcome = Some(edit(object));
        }
    })?;
    match outcome {
        Some(outcome) => outcome,
        None => Err(Error::unknown(&id, "scene")),
    }
}

impl<T> Scene<T> {
    /// An empty scene.
    pub fn new() -> Self {
        Self { stage: Stage::new(), data: Vec::new() }
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.stage.keys.len()
    }

    /// Whether there is no object.
    pub fn is_empty(&self) -> bool {
        self.stage.keys.is_empty()
    }

    /// The accuracy of the scene's queries and responses.
    pub fn accuracy(&self) -> Accuracy {
        self.stage.accuracy
    }

    /// Sets the accuracy. Every cached answer is dropped.
    pub fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.stage.set_accuracy(accuracy);
    }

    /// Adds an object to the root space.
    pub fn insert(&mut self, object: Object, data: T) -> ObjectId {
        let (id, slot) = self.stage.insert(object);
        while self.data.len() <= slot {
            push_tight(&mut self.data, None);
        }
        self.data[slot] = Some(data);
        id
    }

    /// Takes an object out, unless it was removed before or is another scene's.
    pub fn remove(&mut self, id: ObjectId) -> Option<(Object, T)> {
        let slot = self.stage.slot(id)?;
        Some((self.stage.remove(slot), self.data[slot].take()?))
    }

    /// Whether `id` names an object of this scene.
    pub fn contains(&self, id: ObjectId) -> bool {
        self.stage.slot(id).is_some()
    }

    /// An object.
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        Some(&self.stage.entries[self.stage.slot(id)?].object)
    }

    /// An object's data.
    pub fn data(&self, id: ObjectId) -> Option<&T> {
        self.data[self.stage.slot(id)?].as_ref()
    }

    /// An object's data, to change.
    pub fn data_mut(&mut self, id: ObjectId) -> Option<&mut T> {
        self.data[self.stage.slot(id)?].as_mut()
    }

    /// Every object with its id and data, by id.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object, &T)> {
        let stage = &self.stage;
        self.data.iter().enumerate().filter_map(|(slot, data)| {
            Some((stage.id(slot), &stage.entries[slot].object, data.as_ref()?))
        })
    }

    /// [`Self::iter`], with the data open to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ObjectId, &Object, &mut T)> {
        let stage = &self.stage;
        self.data.iter_mut().enumerate().filter_map(|(slot, data)| {
            Some((stage.id(slot), &stage.entries[slot].object, data.as_mut()?))
        })
    }

    /// Edits one object. Setters that succeed before an error or a panic stand, and the scene
    /// reflects them.
    ///
    /// # Errors
    /// If the object was removed or is another scene's, or `edit` fails.
    pub fn update<R>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Object) -> Result<R, Error>,
    ) -> Result<R, Error> {
        lend(id, edit, |edit| self.stage.update(id, edit))
    }

    /// [`Self::update`] for each id, with a value to go with it.
    ///
    /// # Errors
    /// The first that an update gives. The rest are made all the same, so a stale id costs only
    /// its own.
    pub fn update_many<V>(
        &mut self,
        updates: impl IntoIterator<Item = (ObjectId, V)>,
        mut edit: impl FnMut(&mut Object, V) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (id, value) in updates {
            if let Err(error) = self.update(id, |object| edit(object, value)) {
                outcome = outcome.and(Err(error));
            }
        }
        outcome
    }

    /// [`Self::update`] for every object, by id, with its data. One that is left as it was costs
    /// the scene nothing more.
    ///
    /// # Errors
    /// The first that `edit` gives. Every object is visited all the same.
    pub fn update_all(
        &mut self,
        mut edit: impl FnMut(ObjectId, &mut Object, &mut T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let data = &mut self.data[..];
        self.stage.update_all(&mut |id, slot, object| match &mut data[slot] {
            Some(data) => edit(id, object, data),
            None => Ok(()),
        })
    }

    /// [`Self::update_all`] on rayon's threads, with the same result.
    ///
    /// # Errors
    /// As for [`Self::update_all`].
    #[cfg(feature = "parallel")]
    pub fn par_update_all(
        &mut self,
        edit: impl Fn(ObjectId, &mut Object, &mut T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error>
    where
        T: Send,
    {
        self.stage.par_update_all(&mut self.data, &|id, object, data| {
            data.as_mut().map_or(Ok(()), |data| edit(id, object, data))
        })
    }

    /// Moves the vertices of an object's mesh. Every object of this scene that holds the same mesh
    /// follows; outside handles, compounds and cloned scenes keep the old vertices. If there are
    /// none of those, the mesh changes in place.
    ///
    /// # Errors
    /// If the id is not this scene's, or as for [`Object::deform`].
    pub fn deform(
        &mut self,
        id: ObjectId,
        vertices: impl IntoIterator<Item = impl Into<Point3<f32>>>,
    ) -> Result<(), Error> {
        lend(id, |object| object.deform(vertices), |edit| self.stage.edit_shared(id, edit))
    }

    /// Edits an object's height field. Others follow as for [`Self::deform`].
    ///
    /// # Errors
    /// If the id is not this scene's, or as for [`Object::edit_heights`].
    pub fn edit_heights<R>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut HeightField) -> Result<R, Error>,
    ) -> Result<R, Error> {
        lend(id, |object| object.edit_heights(edit), |edit| self.stage.edit_shared(id, edit))
    }

    /// A view of every object, to be narrowed down and asked.
    pub fn query(&self) -> Query<'_, T> {
        Query::new(self)
    }

    /// The first hit along `ray` among all objects.
    pub fn cast_ray(&self, ray: &Ray) -> Option<(ObjectId, RayHit)> {
        self.query().cast_ray(ray)
    }
}
