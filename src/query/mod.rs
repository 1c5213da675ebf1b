//! The questions that two objects, or an object and a ray, answer.
//!
//! `narrow` answers for two convex pieces and `midphase` finds the pieces worth asking. `pair` joins
//! the two, and the rest is built on it.

mod cast;
mod closest;
mod least;
mod manifold;
mod midphase;
mod narrow;
mod pair;
mod penetration;
pub(crate) mod point;
mod question;

pub(crate) use cast::{Joined, Wanted, cast_ray, cast_ray_at_parts, crossings, encloses};
pub use cast::{RayHit, Side, Start, SweepHit, TriangleHit};
pub(crate) use closest::{Closest, Distance};
pub use closest::{ClosestPoints, NearestPoint};
pub(crate) use manifold::contacts;
pub use manifold::{ContactId, ContactPoint, Contacts, Manifold};
pub(crate) use midphase::speed;
pub(crate) use pair::Pair;
pub(crate) use penetration::Depth;
pub use penetration::Penetration;
pub(crate) use question::{Question, Touches};
