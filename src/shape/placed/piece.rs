//! One convex piece of a placed geometry, and the numbers that name it.

use super::convex::Convex;
use super::geometry::Placed;
use crate::shape::composite::{Packet, Surface};

/// A convex piece of a geometry: the whole of it, one part of a surface, or one voxel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) convex: Convex<'a>,
    pub(crate) body: &'a Placed<'a>,
    pub(crate) id: u32,
}

/// Where a piece comes from, in the caller's numbering. Its order breaks ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Source {
    pub(crate) child: usize,
    pub(crate) part: usize,
}

impl<'a> Piece<'a> {
    #[inline]
    pub(crate) fn whole(body: &'a Placed<'a>, convex: Convex<'a>) -> Self {
        Self { convex, body, id: body.part }
    }

    pub(crate) fn numbered(body: &'a Placed<'a>, id: u32) -> Self {
        Self { convex: body.piece(id), body, id }
    }

    #[inline(always)]
    pub(crate) fn lane(
        body: &'a Placed<'a>,
        surface: Surface<'a>,
        packet: &Packet,
        lane: usize,
    ) -> Self {
        Self { convex: body.lane(surface, packet, lane), body, id: packet.pieces[lane & 3] }
    }

    #[inline]
    pub(crate) fn source(&self) -> Source {
        Source {
            part: self.body.surface().map_or(self.id as usize, |surface| surface.part(self.id)),
            child: self.body.child as usize,
        }
    }
}
