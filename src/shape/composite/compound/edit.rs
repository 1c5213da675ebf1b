//! Replaces one child of a compound.

use alloc::sync::Arc;

use super::{Child, Compound, CompoundData, Leaf};
use crate::error::Error;
use crate::limits::{self, MAX_PARTS};
use crate::shape::EditLog;
use crate::tree::Box3;

impl Compound {
    /// Replaces the child at `index` in [`Self::children`], usually with the same geometry in a new
    /// place. Clones of the compound keep the old child; one that has none changes in place,
    /// without allocating.
    ///
    /// Every leaf keeps its number, so a child that is itself a compound can only make way for one
    /// with as many leaves.
    ///
    /// # Errors
    /// If the index is out of range, the number of leaves would change, or as for [`Self::new`].
    pub fn set_child(&mut self, index: usize, child: impl Into<Child>) -> Result<(), Error> {
        self.replace(index, child.into())
    }

    fn replace(&mut self, index: usize, child: Child) -> Result<(), Error> {
        let old = &self.0.children[limits::index("child", index, self.0.children.len())?];
        let parts = self.0.parts - old.parts()? + child.parts()?;
        limits::count("the number of parts in the compound", parts, MAX_PARTS)?;
        let depths = [old.depth()?, child.depth()?];
        let (expected, actual) = (old.leaf_count(), child.leaf_count());
        if actual != expected {
            return Err(Error::WrongCount { name: "leaves in the new child", actual, expected });
        }
        // All are checked before any changes. Only a nested compound's are worked out twice.
        let first = child.leaf(0);
        let bounds = first.checked_bounds()?;
        (1..actual).try_for_each(|leaf| child.leaf(leaf).checked_bounds().map(drop))?;

        let data = Arc::make_mut(&mut self.0);
        let start = data.first_leaves[index] as usize;
        data.set_leaf(start, first, bounds);
        for offset in 1..actual {
            let leaf = child.leaf(offset);
            let bounds = leaf.checked_bounds()?;
            data.set_leaf(start + offset, leaf, bounds);
        }
        data.children_by_depth[depths[0]] -= 1;
        data.children_by_depth[depths[1]] += 1;
        (data.children[index], data.parts) = (child, parts);
        if data.tree.widest_margin() < data.widest_margin {
            // The log's readers grow its box by the margin that is left.
            data.log = EditLog::default();
        }
        (data.bounds, data.widest_margin) = (data.tree.bounds(), data.tree.widest_margin());
        Ok(())
    }
}

impl CompoundData {
    fn set_leaf(&mut self, index: usize, leaf: Leaf, bounds: Box3) {
        self.log.note(&self.tree.leaf_bounds(index).merged(&bounds));
        self.tree.set(index, bounds, leaf.margin);
        self.leaves[index] = leaf;
    }
}
