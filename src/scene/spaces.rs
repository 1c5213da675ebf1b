//! Nested groups of objects. Each space is a tree of the forest.

use alloc::vec::Vec;

use slotmap::DefaultKey;

use super::stage::Stage;
use super::{ObjectId, Scene, SpaceId};
use crate::bounds::{Aabb, BoundingVolume};
use crate::error::Error;

/// Spaces group objects, such as the parts of one robot, and nest. Each object is in exactly one.
/// A space is one entry in its parent's broad phase, and grouping alone never changes a result,
/// except for which hit an `_any` query finds.
impl<T> Scene<T> {
    /// The space that holds all others, and where objects start.
    pub fn root_space(&self) -> SpaceId {
        self.stage.space_id(0)
    }

    /// Makes an empty space in the root.
    pub fn new_space(&mut self) -> SpaceId {
        let key = self.stage.spaces.insert(0);
        let tree = self.stage.open_space(key);
        self.stage.space_id(tree)
    }

    /// Removes a space. Its objects and its spaces go to its parent.
    ///
    /// # Errors
    /// If the space is the root, was removed or is another scene's.
    pub fn remove_space(&mut self, space: SpaceId) -> Result<(), Error> {
        self.stage.remove_space(space)
    }

    /// Every space, the root first.
    pub fn spaces(&self) -> impl ExactSizeIterator<Item = SpaceId> {
        self.stage.spaces.values().map(|&tree| self.stage.space_id(tree))
    }

    /// The space that holds `space`; none for the root, or for one that is not this scene's.
    pub fn parent_space(&self, space: SpaceId) -> Option<SpaceId> {
        self.stage
            .forest
            .outer(self.stage.tree_of(space).ok()?)
            .map(|outer| self.stage.space_id(outer))
    }

    /// Puts `space`, with all that it holds, inside `parent`.
    ///
    /// # Errors
    /// If that would make a cycle, `space` is the root, or either was removed or is another scene's.
    pub fn set_parent_space(&mut self, space: SpaceId, parent: SpaceId) -> Result<(), Error> {
        self.stage.set_parent_space(space, parent)
    }

    /// The space that an object is in.
    pub fn space(&self, id: ObjectId) -> Option<SpaceId> {
        self.stage.slot(id).map(|slot| self.stage.space_id(self.stage.entries[slot].tree))
    }

    /// Moves an object to `space`.
    ///
    /// # Errors
    /// If the object or the space was removed or is another scene's.
    pub fn set_space(&mut self, id: ObjectId, space: SpaceId) -> Result<(), Error> {
        let (slot, tree) = (self.stage.checked_slot(id)?, self.stage.tree_of(space)?);
        self.stage.set_tree(slot, tree);
        Ok(())
    }

    /// What [`Self::set_self_collision`] last set for this space itself.
    pub fn self_collision(&self, space: SpaceId) -> Option<bool> {
        self.stage.tree_of(space).ok().map(|tree| self.stage.forest.self_collides(tree))
    }

    /// With `false`, no two objects inside `space`, at any depth, are paired. It starts as `true`.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn set_self_collision(&mut self, space: SpaceId, collides: bool) -> Result<(), Error> {
        self.stage.set_self_collision(space, collides)
    }

    /// The least box around the objects inside `space`, at any depth; none if there are none.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn space_aabb(&self, space: SpaceId) -> Result<Option<Aabb>, Error> {
        self.stage.space_aabb(space)
    }
}

impl Stage {
    pub(crate) fn space_id(&self, tree: u32) -> SpaceId {
        SpaceId { key: self.space_keys[tree as usize], tag: self.tag }
    }

    pub(crate) fn tree_of(&self, space: SpaceId) -> Result<u32, Error> {
        self.spaces
            .get(space.key)
            .copied()
            .filter(|_| space.tag == self.tag)
            .ok_or_else(|| Error::unknown(&space, "scene"))
    }

    /// Gives a key that `spaces` holds its tree, in the root.
    pub(crate) fn open_space(&mut self, key: DefaultKey) -> u32 {
        let tree = self.forest.add_tree(0);
        self.spaces[key] = tree;
        self.space_keys.resize(self.space_keys.len().max(tree as usize + 1), key);
        self.space_keys[tree as usize] = key;
        tree
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub(super) fn holds(&self, outer: u32, inner: u32) -> bool {
        outer == 0 || self.forest.lineage(inner).any(|tree| tree == outer)
    }

    /// The slots of the objects in `tree`, at any depth.
    fn members(&self, tree: u32) -> Vec<usize> {
        let unbounded = self.unbounded.iter().map(|&slot| slot as usize);
        let mut slots: Vec<usize> =
            unbounded.filter(|&slot| self.holds(tree, self.entries[slot].tree)).collect();
        self.forest.each_leaf(tree, &mut |slot| slots.push(slot as usize));
        slots
    }

    fn pair_again(&mut self, tree: u32) {
        self.members(tree).into_iter().for_each(|slot| self.mark_fresh(slot));
    }

    fn set_tree(&mut self, slot: usize, tree: u32) {
        let previous = core::mem::replace(&mut self.entries[slot].tree, tree);
        if previous != tree {
            self.forest.remove(previous, slot as u32);
            self.refile(slot);
        }
    }

    fn remove_space(&mut self, space: SpaceId) -> Result<(), Error> {
        let tree = self.tree_of(space)?;
        let outer = self.forest.outer(tree).ok_or(Error::RootSpace)?;
        for slot in self.members(tree) {
            if self.entries[slot].tree == tree {
                self.set_tree(slot, outer)
            } else {
                self.mark_fresh(slot)
            }
        }
        self.spaces.remove(space.key);
        for &inner in self.spaces.values() {
            if self.forest.outer(inner) == Some(tree) {
                self.forest.set_outer(inner, outer);
            }
        }
        self.forest.remove_tree(tree);
        Ok(())
    }

    fn set_parent_space(&mut self, space: SpaceId, parent: SpaceId) -> Result<(), Error> {
        let (tree, outer) = (self.tree_of(space)?, self.tree_of(parent)?);
        self.forest.outer(tree).ok_or(Error::RootSpace)?;
        if self.holds(tree, outer) {
            return Err(Error::SpaceCycle);
        }
        self.forest.set_outer(tree, outer);
        self.pair_again(tree);
        Ok(())
    }

    fn set_self_collision(&mut self, space: SpaceId, collides: bool) -> Result<(), Error> {
        let tree = self.tree_of(space)?;
        if self.forest.self_collides(tree) != collides {
            self.forest.set_self_collides(tree, collides);
            self.pair_again(tree);
        }
        Ok(())
    }

    fn space_aabb(&self, space: SpaceId) -> Result<Option<Aabb>, Error> {
        let boxes = self
            .members(self.tree_of(space)?)
            .into_iter()
            .map(|slot| self.entries[slot].object.aabb());
        Ok(boxes.reduce(|all, next| all.merged(&next)))
    }
}
