//! Which parts of a placed geometry a query sees.

use core::fmt;

use super::geometry::Placed;
use super::piece::Source;
use crate::math::bits;
use crate::shape::composite::{Packet, Surface};

/// A user's choice among an object's parts. Whatever hands out the pieces of a composite asks it,
/// so a rejected piece is absent from every query. Whoever sets it asks for a convex whole.
#[derive(Clone, Copy)]
pub(crate) struct PartFilter<'a>(pub(crate) Option<&'a dyn Fn(Source) -> bool>);

impl PartFilter<'_> {
    pub(crate) const ALL: Self = Self(None);

    #[inline]
    pub(crate) fn keeps(self, source: Source) -> bool {
        self.0.is_none_or(|keeps| keeps(source))
    }
}

impl fmt::Debug for PartFilter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.0.is_some() { "some parts" } else { "all parts" })
    }
}

impl Placed<'_> {
    /// Whether the filter keeps a piece of this geometry's `surface`.
    #[inline]
    pub(crate) fn keeps(&self, surface: Surface<'_>, piece: u32) -> bool {
        self.filter.0.is_none() || self.ask_filter(surface, piece)
    }

    #[inline(never)]
    fn ask_filter(&self, surface: Surface<'_>, piece: u32) -> bool {
        self.filter.keeps(Source { child: self.child as usize, part: surface.part(piece) })
    }

    /// Those of `lanes` that are in use and that the filter keeps.
    #[inline]
    pub(crate) fn kept_lanes(&self, surface: Surface<'_>, packet: &Packet, lanes: u32) -> u32 {
        let lanes = lanes & packet.used();
        if self.filter.0.is_none() {
            return lanes;
        }
        bits(lanes)
            .filter(|&lane| self.ask_filter(surface, packet.pieces[lane & 3]))
            .fold(0, |kept, lane| kept | 1 << lane)
    }
}
