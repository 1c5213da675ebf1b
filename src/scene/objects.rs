//! The scene itself, and its calls on single objects.

use alloc::vec::Vec;
use core::fmt;

use nalgebra::Point3;

use super::id::ObjectId;
use super::scene_core::SceneCore;
use crate::accuracy::Accuracy;
use crate::error::Error;
use crate::object::Object;
use crate::shape::{Compound, HeightField, Voxels};
use crate::storage::push_tight;

/// Objects, each with a `T` of yours, that can be asked about all at once.
///
/// Every query sees every edit at once. All that spans frames lives here, so a clone is a
/// rollback point: it keeps its ids, and gives the same bits for the same calls. Between a scene and
/// its clones, [`clone_from`](Clone::clone_from) copies only what differs, and every `T`.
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
pub struct Scene<T = ()> {
    pub(crate) core: SceneCore,
    /// By slot.
    pub(crate) data: Vec<Option<T>>,
}

impl<T: Clone> Clone for Scene<T> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), data: self.data.clone() }
    }

    /// If cloning a `T` panics, this scene is left empty.
    fn clone_from(&mut self, source: &Self) {
        struct Unfinished<'a, T>(&'a mut Scene<T>);
        impl<T> Drop for Unfinished<'_, T> {
            fn drop(&mut self) {
                *self.0 = Scene::new();
            }
        }
        let unfinished = Unfinished(self);
        // A `T` can change behind a shared reference, where no scene could see it.
        unfinished.0.data.clone_from(&source.data);
        unfinished.0.core.clone_from(&source.core);
        core::mem::forget(unfinished);
    }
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
            .field("spaces", &self.core.spaces.len())
            .finish_non_exhaustive()
    }
}

/// Passes a closure that runs once to code that is not generic, and brings its result back.
pub(super) fn lend<R>(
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
        Self { core: SceneCore::new(), data: Vec::new() }
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.core.store.len()
    }

    /// Whether there is no object.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The accuracy of the scene's queries and responses.
    pub fn accuracy(&self) -> Accuracy {
        self.core.store.accuracy()
    }

    /// Sets the accuracy. Every cached answer is dropped.
    pub fn set_accuracy(&mut self, accuracy: Accuracy) {
        self.core.set_accuracy(accuracy);
    }

    /// Adds an object to the root space.
    pub fn insert(&mut self, object: Object, data: T) -> ObjectId {
        let (id, slot) = self.core.insert(object);
        while self.data.len() <= slot {
            push_tight(&mut self.data, None);
        }
        self.data[slot] = Some(data);
        id
    }

    /// Takes an object out, unless it was removed before or is another scene's.
    pub fn remove(&mut self, id: ObjectId) -> Option<(Object, T)> {
        let slot = self.core.store.slot(id)?;
        Some((self.core.remove(slot), self.data[slot].take()?))
    }

    /// Whether `id` names an object of this scene.
    pub fn contains(&self, id: ObjectId) -> bool {
        self.core.store.slot(id).is_some()
    }

    /// An object.
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        Some(self.core.store.object(self.core.store.slot(id)?))
    }

    /// An object's data.
    pub fn data(&self, id: ObjectId) -> Option<&T> {
        self.data[self.core.store.slot(id)?].as_ref()
    }

    /// An object's data, to change.
    pub fn data_mut(&mut self, id: ObjectId) -> Option<&mut T> {
        self.data[self.core.store.slot(id)?].as_mut()
    }

    /// Every object with its id and data, by id.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object, &T)> {
        let store = &self.core.store;
        self.data
            .iter()
            .enumerate()
            .filter_map(|(slot, data)| Some((store.id(slot), store.object(slot), data.as_ref()?)))
    }

    /// [`Self::iter`], with the data open to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ObjectId, &Object, &mut T)> {
        let store = &self.core.store;
        self.data
            .iter_mut()
            .enumerate()
            .filter_map(|(slot, data)| Some((store.id(slot), store.object(slot), data.as_mut()?)))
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
        lend(id, edit, |edit| self.core.update(id, edit))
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
        self.core.update_all(&mut |id, slot, object| match &mut data[slot] {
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
        self.core.par_update_all(&mut self.data, &|id, object, data| {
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
        lend(id, |object| object.deform(vertices), |edit| self.core.edit_shared(id, edit))
    }

    /// Edits an object's height field. Others follow as for [`Self::deform`]. Only the pairs near
    /// what changed are tested again.
    ///
    /// # Errors
    /// If the id is not this scene's, or as for [`Object::edit_heights`].
    pub fn edit_heights<R>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut HeightField) -> Result<R, Error>,
    ) -> Result<R, Error> {
        lend(id, |object| object.edit_heights(edit), |edit| self.core.edit_shared(id, edit))
    }

    /// Edits an object's voxels, as [`Self::edit_heights`] does a height field. So every object that
    /// holds a clone of the same voxels follows. To change one alone, call [`Object::edit_voxels`]
    /// inside [`Self::update`].
    ///
    /// # Errors
    /// If the id is not this scene's, or as for [`Object::edit_voxels`].
    pub fn edit_voxels<R>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Voxels) -> Result<R, Error>,
    ) -> Result<R, Error> {
        lend(id, |object| object.edit_voxels(edit), |edit| self.core.edit_shared(id, edit))
    }

    /// Edits an object's compound, as [`Self::edit_heights`] does a height field. So every object
    /// that holds a clone of the same compound follows. To change one alone, call
    /// [`Object::edit_compound`] inside [`Self::update`].
    ///
    /// # Errors
    /// If the id is not this scene's, or as for [`Object::edit_compound`].
    pub fn edit_compound<R>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Compound) -> Result<R, Error>,
    ) -> Result<R, Error> {
        lend(id, |object| object.edit_compound(edit), |edit| self.core.edit_shared(id, edit))
    }

    /// Keeps two objects from pairing, whatever their layers and spaces, until either is removed.
    /// If they have begun, they end. Queries still see both.
    ///
    /// Returns whether they were not ignored yet. An object never pairs with itself, so the same id
    /// twice does nothing.
    ///
    /// # Errors
    /// If an object was removed or is another scene's.
    pub fn ignore_pair(&mut self, first: ObjectId, second: ObjectId) -> Result<bool, Error> {
        self.core.set_ignored([first, second], true)
    }

    /// Undoes [`Self::ignore_pair`]. Returns whether they were ignored.
    ///
    /// # Errors
    /// If an object was removed or is another scene's.
    pub fn unignore_pair(&mut self, first: ObjectId, second: ObjectId) -> Result<bool, Error> {
        self.core.set_ignored([first, second], false)
    }

    /// Whether [`Self::ignore_pair`] holds for two objects, in either order.
    pub fn is_pair_ignored(&self, first: ObjectId, second: ObjectId) -> bool {
        self.core.is_ignored([first, second])
    }
}
