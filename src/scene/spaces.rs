//! Nested groups of objects. Each space is a tree of the dynamic BVH.

use alloc::vec::Vec;

use slotmap::DefaultKey;

use super::id::{ObjectId, SpaceId};
use super::objects::Scene;
use super::scene_core::SceneCore;
use crate::bounds::{Aabb, BoundingVolume};
use crate::error::Error;

/// Spaces group objects, such as the parts of one robot, and nest. Each object is in exactly one.
/// A space is one entry in its parent's broad phase, and grouping alone never changes a result,
/// except for which hit an `_any` query finds.
impl<T> Scene<T> {
    /// The space that holds all others, and where objects start.
    pub fn root_space(&self) -> SpaceId {
        self.core.space_id(0)
    }

    /// Makes an empty space in the root.
    pub fn new_space(&mut self) -> SpaceId {
        let key = self.core.spaces.new_key();
        let tree = self.core.open_space(key, 0);
        self.core.space_id(tree)
    }

    /// Removes a space. Its objects and its spaces go to its parent.
    ///
    /// # Errors
    /// If the space is the root, was removed or is another scene's.
    pub fn remove_space(&mut self, space: SpaceId) -> Result<(), Error> {
        self.core.remove_space(space)
    }

    /// Every space, the root first.
    pub fn spaces(&self) -> impl ExactSizeIterator<Item = SpaceId> {
        self.core.spaces.trees().map(|tree| self.core.space_id(tree))
    }

    /// The space that holds `space`; none for the root, or for one that is not this scene's.
    pub fn parent_space(&self, space: SpaceId) -> Option<SpaceId> {
        self.core
            .broad_phase
            .bvh()
            .outer(self.core.tree_of(space).ok()?)
            .map(|outer| self.core.space_id(outer))
    }

    /// Puts `space`, with all that it holds, inside `parent`.
    ///
    /// # Errors
    /// If that would make a cycle, `space` is the root, or either was removed or is another scene's.
    pub fn set_parent_space(&mut self, space: SpaceId, parent: SpaceId) -> Result<(), Error> {
        self.core.set_parent_space(space, parent)
    }

    /// The space that an object is in.
    pub fn space(&self, id: ObjectId) -> Option<SpaceId> {
        self.core
            .store
            .slot(id)
            .map(|slot| self.core.space_id(self.core.store.entry(slot as u32).tree))
    }

    /// Moves an object to `space`.
    ///
    /// # Errors
    /// If the object or the space was removed or is another scene's.
    pub fn set_space(&mut self, id: ObjectId, space: SpaceId) -> Result<(), Error> {
        let (slot, tree) = (self.core.store.checked_slot(id)?, self.core.tree_of(space)?);
        self.core.set_tree(slot, tree);
        Ok(())
    }

    /// What [`Self::set_self_collision`] last set for this space itself.
    pub fn self_collision(&self, space: SpaceId) -> Option<bool> {
        self.core.tree_of(space).ok().map(|tree| self.core.broad_phase.bvh().self_collides(tree))
    }

    /// With `false`, no two objects inside `space`, at any depth, are paired. It starts as `true`.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn set_self_collision(&mut self, space: SpaceId, collides: bool) -> Result<(), Error> {
        self.core.set_self_collision(self.core.tree_of(space)?, collides);
        Ok(())
    }

    /// The least box around the objects inside `space`, at any depth; none if there are none.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn space_aabb(&self, space: SpaceId) -> Result<Option<Aabb>, Error> {
        self.core.space_aabb(space)
    }
}

impl SceneCore {
    fn space_id(&self, tree: u32) -> SpaceId {
        SpaceId { key: self.spaces.key(tree), tag: self.store.tag() }
    }

    pub(super) fn tree_of(&self, space: SpaceId) -> Result<u32, Error> {
        let tree = self.spaces.tree(space.key).filter(|_| space.tag == self.store.tag());
        tree.ok_or_else(|| Error::unknown(&space, "scene"))
    }

    /// Makes a space in the one with the tree `outer`, under a key that was given out.
    pub(crate) fn open_space(&mut self, key: DefaultKey, outer: u32) -> u32 {
        let tree = self.spaces.occupy(key, outer);
        self.broad_phase.bvh_mut().add_tree(tree, outer);
        tree
    }

    /// Has the pairs of the objects in `tree` looked for again, and leaves those objects listed.
    fn pair_again(&mut self, tree: u32) {
        self.list_members(tree, None, usize::MAX);
        self.scratch.slots.iter().for_each(|&slot| self.broad_phase.mark_moved(slot));
    }

    fn set_tree(&mut self, slot: usize, tree: u32) {
        if self.store.entry(slot as u32).tree != tree {
            let previous = self.store.set_tree(slot, tree);
            self.broad_phase.remove(slot as u32, previous);
            self.reset(slot);
        }
    }

    fn set_outer(&mut self, tree: u32, [old, new]: [u32; 2]) {
        self.spaces.set_parent(tree, [old, new]);
        self.broad_phase.bvh_mut().set_outer(tree, new);
    }

    fn remove_space(&mut self, space: SpaceId) -> Result<(), Error> {
        let tree = self.tree_of(space)?;
        let outer = self.broad_phase.bvh().outer(tree).ok_or(Error::RootSpace)?;
        self.pair_again(tree);
        while let Some(slot) = self.scratch.slots.pop() {
            if self.store.entry(slot).tree == tree {
                self.set_tree(slot as usize, outer);
            }
        }
        while let Some(inner) = self.spaces.first_child(tree) {
            self.set_outer(inner, [tree, outer]);
        }
        self.spaces.remove(tree, outer);
        self.broad_phase.bvh_mut().remove_tree(tree);
        Ok(())
    }

    fn set_parent_space(&mut self, space: SpaceId, parent: SpaceId) -> Result<(), Error> {
        let (tree, outer) = (self.tree_of(space)?, self.tree_of(parent)?);
        let previous = self.broad_phase.bvh().outer(tree).ok_or(Error::RootSpace)?;
        if self.broad_phase.bvh().holds(tree, outer) {
            return Err(Error::SpaceCycle);
        }
        // Grouping shows in the pairs only through a space that does not collide with itself.
        let bvh = self.broad_phase.bvh();
        let regroups = [previous, outer].iter().any(|&tree| !bvh.lets_meet([tree; 2]));
        if previous != outer {
            self.set_outer(tree, [previous, outer]);
            if regroups {
                self.pair_again(tree);
            }
        }
        Ok(())
    }

    pub(crate) fn set_self_collision(&mut self, tree: u32, collides: bool) {
        if self.broad_phase.bvh().self_collides(tree) != collides {
            self.broad_phase.bvh_mut().set_self_collides(tree, collides);
            self.pair_again(tree);
        }
    }

    fn space_aabb(&self, space: SpaceId) -> Result<Option<Aabb>, Error> {
        let mut slots = Vec::new();
        self.broad_phase.members(&self.store, (self.tree_of(space)?, None), usize::MAX, &mut slots);
        let boxes = slots.into_iter().map(|slot| self.store.object(slot as usize).aabb());
        Ok(boxes.reduce(|all, next| all.merged(&next)))
    }
}
