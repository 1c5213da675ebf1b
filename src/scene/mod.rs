//! Scenes: objects with the user's data, in a dynamic BVH, with a cache of their pairs.
//!
//! [`Scene`] is a thin generic shell over a `SceneCore`, which has four main parts, each built on
//! those before it: the object store, the broad phase, the pair cache and the event tracker.

mod broad_phase;
mod collisions;
mod contacts;
mod dispatch;
mod edit;
mod entry;
mod event;
mod id;
mod impact_search;
mod impacts;
mod keys;
mod lists;
mod narrow_phase;
mod nearest;
mod objects;
mod origin;
mod pair_cache;
#[cfg(feature = "parallel")]
mod par_edit;
mod plan;
mod query;
mod scene_core;
mod space_table;
mod spaces;
mod store;
mod sweeps;
#[cfg(test)]
mod tests;
mod tracker;
mod view;

pub use collisions::Statistics;
pub use contacts::{ContactList, ContactOptions, ContactPair, ContactPairs};
pub use event::{Event, EventKind};
pub use id::{ObjectId, SpaceId};
pub use impact_search::Impact;
pub use lists::{Found, List};
pub use objects::Scene;
pub(crate) use plan::{Detail, Party, Plan, Responder, ResponseKind, Steps};
pub use query::{Filter, FilterParts, Query};
pub(crate) use view::View;
#[cfg(feature = "serde")]
pub(crate) use {
    id::{reserve_tag, slot_of},
    keys::{KeyPool, key_at, version_of},
    scene_core::SceneCore,
    tracker::{EventTracker, Touch},
};
