//! Four-way trees of axis-aligned boxes: built once for meshes, and kept up to date for scenes.
//! They know boxes, not shapes.

mod build;
mod dynamic;
mod node;
mod order;
mod probe;
mod search;
mod split;
mod walk;

pub(crate) use build::{Threads, build, build_in_place, leaf_items};
pub(crate) use dynamic::{DynamicBvh, Masks, pair_key};
pub(crate) use node::{Box3, Boxes, EMPTY, LEAF, Node, is_leaf};
pub(crate) use order::nearest_lane;
pub(crate) use probe::{PathProbe, PlaneProbe, Probe, SeparationProbe};
pub(crate) use search::search;
pub(crate) use split::Item;
pub(crate) use walk::{STOP, each_box, walk};
