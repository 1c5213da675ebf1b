//! Keeps the pieces that the mid phase finds near each other, which it only lends.

use smallvec::SmallVec;

use crate::math::Vec3;
use crate::query::midphase::MidPhase;
use crate::shape::{Core, Piece, Placed};

/// A piece is looked for among this many of the latest, so that most are kept once.
pub(super) const RECALLED: usize = 8;

/// Two pieces that the mid phase found near each other.
#[derive(Clone, Copy)]
pub(super) struct PiecePair {
    /// Places in the two surfaces' lists.
    pub(super) pieces: [u32; 2],
    /// One of the two belongs to a neighbour.
    pub(super) is_foreign: bool,
    pub(super) state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Open,
    Apart,
    /// It is the pair of the plane with this number, or is covered by it.
    Under(u32),
    /// Its own way out, with this number in the list of those, is hidden.
    Hidden(u32),
}

pub(super) type PiecePairs = SmallVec<[PiecePair; 128]>;
pub(super) type PieceList<'a> = SmallVec<[Piece<'a>; 64]>;

#[derive(Clone, Copy)]
struct KeptPiece {
    /// The place of its object, its child and its id.
    key: [u32; 3],
    /// The place of its leaf or cell, unless the object holds it itself.
    holder: Option<u32>,
    triangle: Option<[Vec3; 3]>,
}

/// The pieces of one side: an object, and then its neighbours.
pub(super) struct KeptPieces<'a> {
    pub(super) objects: &'a [Placed<'a>],
    holders: SmallVec<[Placed<'a>; 24]>,
    pieces: SmallVec<[KeptPiece; 64]>,
    /// How many of the latest to look through. A piece comes again only against a composite.
    recalled: usize,
    /// Whether any is a voxel.
    pub(super) has_cells: bool,
}

impl<'a> KeptPieces<'a> {
    #[inline]
    pub(super) fn new(objects: &'a [Placed<'a>], others: &[Placed<'_>]) -> Self {
        let recalled = if others.len() > 1 || others[0].kind.is_composite() { RECALLED } else { 0 };
        Self {
            objects,
            holders: SmallVec::new(),
            pieces: SmallVec::new(),
            recalled,
            has_cells: false,
        }
    }

    #[inline]
    fn keep(&mut self, object: usize, piece: &Piece<'_>) -> u32 {
        let (key, count) = ([object as u32, piece.body.child, piece.id], self.pieces.len());
        if let Some(back) =
            self.pieces.iter().rev().take(self.recalled).position(|kept| kept.key == key)
        {
            return (count - 1 - back) as u32;
        }
        let whole = &self.objects[object];
        let holder = whole.holder(piece.body).map(|holder| {
            let is_again =
                |last: &KeptPiece| last.key[..2] == key[..2] && holder.surface().is_some();
            if !self.pieces.last().is_some_and(is_again) {
                self.has_cells |= whole.has_cells(holder.child);
                self.holders.push(holder);
            }
            self.holders.len() as u32 - 1
        });
        let triangle = match piece.convex.core {
            Core::Triangle(corners) => Some(corners),
            _ => None,
        };
        self.pieces.push(KeptPiece { key, holder, triangle });
        count as u32
    }

    #[inline]
    pub(super) fn restore<'b>(&'b self, pieces: &mut PieceList<'b>) {
        for &KeptPiece { key: [object, _, id], holder, triangle } in &self.pieces {
            let body: &Placed<'_> = holder
                .map_or(&self.objects[object as usize], |place| &self.holders[place as usize]);
            let convex = match triangle {
                Some(corners) => body.triangle(corners),
                None => body.piece(id),
            };
            pieces.push(Piece { convex, body, id });
        }
    }
}

/// Adds the pairs of one object of each side that may be within `cutoff`.
pub(super) fn gather(
    own: &mut KeptPieces<'_>,
    other: &mut KeptPieces<'_>,
    objects: [usize; 2],
    cutoff: f64,
    tolerance: f64,
    pairs: &mut PiecePairs,
) {
    let bodies = (&own.objects[objects[0]], &other.objects[objects[1]]);
    let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
        let pieces = [own.keep(objects[0], first), other.keep(objects[1], second)];
        pairs.push(PiecePair { pieces, is_foreign: objects != [0; 2], state: State::Open });
        cutoff
    };
    MidPhase::near(cutoff, tolerance, &mut visit).run_fixed(bodies.0, bodies.1);
}
