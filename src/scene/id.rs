//! The handles that a scene gives out.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{AtomicU32, Ordering};

use slotmap::{DefaultKey, Key};

static SCENES_MADE: AtomicU32 = AtomicU32::new(0);

/// Tells one scene, with its clones and loaded copies, from all others.
pub(crate) fn new_tag() -> u32 {
    SCENES_MADE.fetch_add(1, Ordering::Relaxed).wrapping_add(random_first_tag().unwrap_or(0))
}

/// Keeps later scenes from getting a loaded tag. A random first tag does that already, and moving
/// the count would then only bring it to the tags of the saved scene's siblings.
#[cfg(feature = "serde")]
pub(crate) fn reserve_tag(tag: u32) {
    // Counting on from a tag near the top would soon wrap round to those in use.
    if random_first_tag().is_none() && tag < u32::MAX - (1 << 24) {
        SCENES_MADE.fetch_max(tag + 1, Ordering::Relaxed);
    }
}

/// Differs from run to run, so that a loaded scene does not share a tag with a new one.
#[cfg(feature = "std")]
fn random_first_tag() -> Option<u32> {
    use std::hash::{BuildHasher, RandomState};
    static FIRST: std::sync::LazyLock<u32> =
        std::sync::LazyLock::new(|| RandomState::new().hash_one(0) as u32);
    // In a browser, std has no source of randomness.
    cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(|| *FIRST)
}

#[cfg(not(feature = "std"))]
fn random_first_tag() -> Option<u32> {
    None
}

/// The slot of a key, whose own index starts from 1.
#[inline]
pub(crate) fn slot_of(key: DefaultKey) -> usize {
    (key.data().as_ffi() as u32 as usize).wrapping_sub(1)
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// It is never mistaken for a later one in the same place, or for one of another scene.
        /// Clones of the scene accept it, and go on to give out the same ids, so drop any that
        /// were made after the point that you roll back to. Its order and hash are the same in every run.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name {
            pub(crate) key: DefaultKey,
            pub(crate) tag: u32,
        }

        impl Hash for $name {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                self.key.hash(hasher);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({:?})", stringify!($name), self.key.data())
            }
        }
    };
}

handle! {
    /// Names an object in a [`Scene`](crate::Scene).
    ObjectId
}

handle! {
    /// Names a group of objects in a [`Scene`](crate::Scene).
    SpaceId
}
