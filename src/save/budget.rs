//! Bounds what a table of geometry expands to.
//!
//! An entry may name an earlier one twice, so a few bytes could stand for a huge shape. Saving keeps
//! the same count as loading, so that whatever is saved will load.

use alloc::vec::Vec;

use super::{SaveResult, look_up, v2};
use crate::limits::{self, MAX_SAVED_NESTED_LEAVES, MAX_SAVED_TERMS};

#[derive(Clone, Copy)]
enum Size {
    Single,
    Terms(usize),
    Leaves(usize),
}

#[derive(Default)]
pub(super) struct Budget {
    /// By entry.
    sizes: Vec<Size>,
    nested_leaves: usize,
}

impl Budget {
    /// Counts the table's next entry, before anything is built for it.
    pub(super) fn admit(&mut self, entry: &v2::Geometry) -> SaveResult<()> {
        let size_of = |index: u32| look_up("earlier geometry", &self.sizes, index).copied();
        let size = match entry {
            v2::Geometry::Minkowski(operands) | v2::Geometry::Hull(operands) => {
                let terms = |size| if let Size::Terms(terms) = size { terms } else { 1 };
                let [first, second] = [size_of(operands[0])?, size_of(operands[1])?].map(terms);
                Size::Terms(check_terms(first + second)?)
            }
            v2::Geometry::Compound(children) => {
                let mut leaves = 0;
                for child in children {
                    let Size::Leaves(inner) = size_of(child.geometry)? else {
                        leaves += 1;
                        continue;
                    };
                    leaves += inner;
                    self.nested_leaves = limits::count(
                        "the number of leaves that saved compounds take from those inside them",
                        self.nested_leaves + inner,
                        MAX_SAVED_NESTED_LEAVES,
                    )?;
                }
                Size::Leaves(leaves)
            }
            _ => Size::Single,
        };
        self.sizes.push(size);
        Ok(())
    }
}

pub(super) fn check_terms(terms: usize) -> SaveResult<usize> {
    Ok(limits::count("the number of shapes in a saved sum or hull", terms, MAX_SAVED_TERMS)?)
}
