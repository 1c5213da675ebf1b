//! Four-way trees of axis-aligned boxes: built once for meshes, and kept up to date for scenes.
//! They know boxes, not shapes.

mod build;
mod forest;
mod node;
mod order;
mod overlaps;
mod probe;
mod rebuild;
mod split;
mod walk;

pub(crate) use build::{Threads, build, leaf_items};
pub(crate) use forest::{Forest, Masks};
pub(crate) use node::{Box3, Boxes, EMPTY, LEAF, Node, is_leaf};
pub(crate) use overlaps::pair_key;
pub(crate) use probe::{PathProbe, PlaneProbe, Probe, SeparationProbe};
pub(crate) use split::Item;
pub(crate) use walk::{STOP, each_box, walk};

/// Makes room for one more element. It grows by a quarter, where doubling would break the
/// promised bytes per object.
#[inline]
pub(crate) fn push_tight<T>(list: &mut alloc::vec::Vec<T>, element: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 4);
    }
    list.push(element);
}
