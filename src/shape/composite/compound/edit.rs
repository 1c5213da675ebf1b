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
        self.replace(index, &mut child.into())
    }

    /// Leaves the old child in `child`.
    fn replace(&mut self, index: usize, child: &mut Child) -> Result<(), Error> {
        let old = &self.0.children[limits::index("child", index, self.0.children.len())?];
        if old.0.geometry.0.primitive().is_none() || child.0.geometry.0.primitive().is_none() {
            return self.replace_any(index, child);
        }
        // One convex leaf makes way for another, so no count changes.
        let bounds = child.checked_bounds()?;
        let data = Arc::make_mut(&mut self.0);
        let (number, margin) = (data.first_leaves[index] as usize, child.0.margin.into());
        data.leaves[number] = Leaf::of(&child.0);
        core::mem::swap(&mut data.children[index], child);
        data.refit(number, &bounds, margin);
        Ok(())
    }

    #[inline(never)]
    fn replace_any(&mut self, index: usize, child: &mut Child) -> Result<(), Error> {
        let old = &self.0.children[index];
        let parts = self.0.parts - old.parts()? + child.parts()?;
        limits::count("the number of parts in the compound", parts, MAX_PARTS)?;
        let depths = [old.depth()?, child.depth()?];
        let (expected, actual) = (old.leaf_count(), child.leaf_count());
        if actual != expected {
            return Err(Error::WrongCount { name: "leaves in the new child", actual, expected });
        }
        // All are checked before any changes. Only a nested compound's are worked out twice.
        let first = child.leaf_bounds(0)?;
        for offset in 1..actual {
            child.leaf_bounds(offset)?;
        }

        let data = Arc::make_mut(&mut self.0);
        for (offset, number) in (0..actual).zip(data.first_leaves[index] as usize..) {
            let bounds = if offset == 0 { first } else { child.leaf_bounds(offset)? };
            data.leaves[number] = child.leaf(offset);
            data.refit(number, &bounds, data.leaves[number].margin);
        }
        data.children_by_depth[depths[0]] -= 1;
        data.children_by_depth[depths[1]] += 1;
        data.parts = parts;
        core::mem::swap(&mut data.children[index], child);
        Ok(())
    }
}

impl CompoundData {
    #[inline]
    fn refit(&mut self, leaf: usize, bounds: &Box3, margin: f64) {
        self.log.note(&self.tree.leaf_bounds(leaf).merged(bounds));
        self.bounds = self.tree.set(leaf, *bounds, margin);
        if self.tree.widest_margin() < self.widest_margin {
            // The log's readers grow its box by the margin that is left.
            self.log = EditLog::default();
        }
        self.widest_margin = self.tree.widest_margin();
    }
}
