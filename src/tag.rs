//! The labels that an object carries: layers and response classes.

use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use core::sync::atomic::{AtomicU32, Ordering};

/// A set of the 64 layers.
///
/// ```
/// use graze3d::Layers;
///
/// const LEVEL: Layers = Layers::from_bits(1 << 0);
/// const PICKUPS: Layers = Layers::from_bits(1 << 1);
/// let mut layers = LEVEL;
/// layers |= PICKUPS;
/// assert!(layers.contains(LEVEL | PICKUPS) && layers.intersects(!LEVEL));
/// layers &= !LEVEL;
/// assert_eq!(layers, PICKUPS);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layers(u64);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// The first layer, which an object is in unless told otherwise.
    pub const FIRST: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u64::MAX);

    /// The layers whose bits are set.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// One bit a layer.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The layers of either set: `|`, for constants.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether this set has every layer of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether the two sets share a layer.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOrAssign for Layers {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAndAssign for Layers {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOr for Layers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Layers {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Names a [`ResponseTable`](crate::ResponseTable) among the others that a scene is tested with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableKey(pub(crate) KeyOrigin);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum KeyOrigin {
    /// By the caller, so it means the same in the next run of the program.
    Chosen(u32),
    Automatic(u32),
}

impl TableKey {
    pub(crate) fn automatic() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(KeyOrigin::Automatic(NEXT.fetch_add(1, Ordering::Relaxed)))
    }
}

/// A kind of object, as one [`ResponseTable`](crate::ResponseTable) sees it. Of two classes from
/// one table, the older is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class {
    pub(crate) table: TableKey,
    pub(crate) index: u32,
}

impl Class {
    /// The key of the table that made this class.
    pub fn table(self) -> TableKey {
        self.table
    }
}
