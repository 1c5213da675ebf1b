//! The contacts of compounds whose leaves are convex, with each other or with a convex object.
//!
//! Leaves that all push the same way hide nothing of each other, so each pair of them then has the
//! manifold of two convex objects. Only where they disagree is the rule for internal edges needed.

use smallvec::SmallVec;

use super::convex::patch;
use super::patches::{Emit, lone_patch};
use super::pieces::{PiecePair, RECALLED, State};
use super::points::{Candidate, Scale};
use crate::math::Each;
use crate::query::midphase::each_leaf_pair;
use crate::query::narrow::separate_leaves;
use crate::query::pair::Pair;
use crate::shape::{Piece, Placed};
use crate::solver::{Request, Separation};

/// Normals within this angle are those of one face, but for rounding.
const AGREED: f64 = 1e-5;

/// As many as need no allocation.
const FEW: usize = 24;

type Leaves<'a> = SmallVec<[Placed<'a>; FEW]>;

/// The place in `leaves` of one of `whole`, which is placed unless it is among the latest.
#[inline]
fn place<'a>(leaves: &mut Leaves<'a>, whole: &Placed<'a>, child: u32) -> usize {
    let back = leaves.iter().rev().take(RECALLED).position(|leaf| leaf.child == child);
    if back.is_none() {
        leaves.push(whole.leaf(child));
    }
    leaves.len() - 1 - back.unwrap_or(0)
}

impl Pair<'_> {
    /// None, having given nothing, where a leaf that is near the other object is not convex, or
    /// [`each_leaf_pair`] does not apply.
    #[inline(never)]
    pub(super) fn contacts_of_leaves(&self, cutoff: f64, emit: Emit<'_>) -> Option<()> {
        let request = Request { depth: true, ..self.request(cutoff) };
        let mut own = Leaves::new();
        let mut other = Leaves::new();
        let mut pairs = SmallVec::<[PiecePair; 2 * FEW]>::new();
        let mut solved = SmallVec::<[Separation; 2 * FEW]>::new();
        let mut are_convex = true;
        each_leaf_pair(self.instances, cutoff + self.tolerance, &mut |[first, second]| {
            let places =
                [place(&mut own, &self.first, first), place(&mut other, &self.second, second)];
            let (first, second) = (&own[places[0]], &other[places[1]]);
            are_convex = !first.kind.is_composite() && !second.kind.is_composite();
            if are_convex
                && let Some(found) = separate_leaves([&first.piece(0), &second.piece(0)], &request)
                && found.upper <= cutoff
            {
                let pieces = places.each(|place| place as u32);
                pairs.push(PiecePair { pieces, is_foreign: false, state: State::Open });
                solved.push(found);
            }
            are_convex
        })?;
        are_convex.then_some(())?;
        if solved
            .iter()
            .any(|found| (found.normal - solved[0].normal).length_squared() > AGREED * AGREED)
        {
            self.weigh_leaves(cutoff, [&own, &other], (&mut pairs, &solved), emit);
            return Some(());
        }
        let (scale, slider) = (Scale::new(self, cutoff), self.slider([(false, false); 2]));
        for (pair, found) in pairs.iter().zip(&solved) {
            let [first, second] = pair.pieces.each(|place| place as usize);
            let pieces = [&Piece::numbered(&own[first], 0), &Piece::numbered(&other[second], 0)];
            let mut points = [Candidate::NONE; 4];
            let count = patch(
                pieces.each(|piece| &piece.convex),
                slider,
                found,
                (self, &scale),
                &mut points,
            );
            emit(lone_patch(found.normal, &points[..count], pieces, self));
        }
        Some(())
    }

    #[inline(never)]
    fn weigh_leaves(
        &self,
        cutoff: f64,
        [own, other]: [&[Placed<'_>]; 2],
        (pairs, solved): (&mut [PiecePair], &[Separation]),
        emit: Emit<'_>,
    ) {
        let mut first = SmallVec::<[Piece<'_>; FEW]>::new();
        let mut second = SmallVec::<[Piece<'_>; FEW]>::new();
        first.extend(own.iter().map(|leaf| Piece::numbered(leaf, 0)));
        second.extend(other.iter().map(|leaf| Piece::numbered(leaf, 0)));
        let objects = [&self.first, &self.second].each(core::slice::from_ref);
        let sides = [(objects[0], &first[..], false), (objects[1], &second[..], false)];
        self.contacts_of_pairs(cutoff, sides, pairs, solved, emit);
    }
}
