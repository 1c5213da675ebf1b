//! Contact manifolds, by a pipeline of five stages.
//!
//! 1. Axis (`axis`): the narrow phase gives two convex pieces their normal.
//! 2. Features (`facet`): each turns a face, an edge or a vertex toward the other.
//! 3. Clipping (`outline`, `clip`, `points`): the corners of the overlap of the two are the points.
//! 4. Internal edges (`planes`, `surface`, `collect`): among many pieces, the normals that the rest of the
//!    surface contradicts are dropped, and those pieces are clipped along the ones that stand.
//! 5. Reduction (`patches`, `reduce`): points that share a normal are joined, and four are kept.
//!
//! `convex` runs it for two convex objects, which skip stage 4, and `composite` for all others.
//! There are quicker ways for two `boxes`, for the convex `leaves` of compounds, for a `ball` and a
//! surface, and for a convex object and `voxels`. `buried` is the way out of those.

mod axis;
mod ball;
mod boxes;
mod buried;
mod clip;
mod collect;
mod composite;
mod contacts;
mod convex;
mod facet;
mod leaves;
mod outline;
mod patches;
mod pieces;
mod planes;
mod points;
mod reduce;
mod surface;
mod voxels;

pub use contacts::{ContactId, ContactPoint, Contacts, Manifold};
pub(crate) use convex::contacts;
