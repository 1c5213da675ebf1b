//! One file a question, each with its result type.
//!
//! `gap` and `impact` answer for two convex pieces, and `search` finds the pieces worth asking.

mod closest;
mod contacts;
mod gap;
mod impact;
mod inside;
mod manifold;
mod pair;
mod patches;
mod penetration;
mod ray;
mod ray_surface;
mod rough;
mod seam;
mod search;
mod shortcut;
mod sweep;
mod turning;

pub use closest::{ClosestPoints, NearestPoint};
pub(crate) use inside::encloses;
pub use manifold::{ContactId, ContactPoint, Contacts, Manifold};
pub(crate) use pair::Pair;
pub use penetration::Penetration;
pub(crate) use ray::cast_ray;
pub use ray::{RayHit, Side, TriangleHit};
pub(crate) use search::speed;
pub use sweep::{Start, SweepHit};

/// Which hit a cast looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    First,
    Any,
}
