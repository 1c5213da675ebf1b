//! The manifolds of two objects of which one at least has many pieces.

use smallvec::SmallVec;

use super::collect::collect;
use super::patches::Emit;
use super::pieces::{KeptPieces, PieceList, PiecePair, PiecePairs, gather};
use super::planes::ContactPlanes;
use super::points::{Scale, smaller_side};
use super::surface::ContactSurface;
use crate::math::Each;
use crate::math::tolerance::F32_ROUNDING;
use crate::query::pair::Pair;
use crate::shape::{Instance, Piece, Placed};
use crate::solver::{Request, Separation};

impl Pair<'_> {
    /// Each object is one surface with its `neighbours`.
    #[inline(never)]
    pub(super) fn contacts_with_neighbours(
        &self,
        cutoff: f64,
        neighbours: [&[&Instance]; 2],
        emit: Emit<'_>,
    ) {
        let (mut first, mut second) =
            (SmallVec::<[Placed<'_>; 12]>::new(), SmallVec::<[Placed<'_>; 12]>::new());
        for (objects, own, others) in
            [(&mut first, self.first, neighbours[0]), (&mut second, self.second, neighbours[1])]
        {
            objects.push(own);
            objects.extend(others.iter().map(|other| other.placed(self.origin)));
        }
        self.contacts_of_pieces(cutoff, [&first, &second], emit);
    }

    /// Each side's `objects` start with the pair's own.
    #[inline(never)]
    pub(super) fn contacts_of_pieces(
        &self,
        cutoff: f64,
        objects: [&[Placed<'_>]; 2],
        emit: Emit<'_>,
    ) {
        let mut own = KeptPieces::new(objects[0], objects[1]);
        let mut other = KeptPieces::new(objects[1], objects[0]);
        let mut pairs = PiecePairs::new();
        gather(&mut own, &mut other, [0, 0], cutoff, self.tolerance, &mut pairs);
        if pairs.is_empty() {
            return;
        }
        let neighbours = (1..objects[0].len())
            .map(|place| [place, 0])
            .chain((1..objects[1].len()).map(|place| [0, place]));
        neighbours.for_each(|places| {
            gather(&mut own, &mut other, places, cutoff, self.tolerance, &mut pairs)
        });

        let mut first = PieceList::new();
        let mut second = PieceList::new();
        own.restore(&mut first);
        other.restore(&mut second);
        let sides =
            [(objects[0], &first[..], own.has_cells), (objects[1], &second[..], other.has_cells)];
        self.contacts_of_pairs(cutoff, sides, &mut pairs, &[], emit);
    }

    /// Each side has its objects, its pieces, and whether any of those is a voxel. The first of `pairs`
    /// may be `solved` already.
    pub(super) fn contacts_of_pairs(
        &self,
        cutoff: f64,
        sides: [(&[Placed<'_>], &[Piece<'_>], bool); 2],
        pairs: &mut [PiecePair],
        solved: &[Separation],
        emit: Emit<'_>,
    ) {
        let scale = Scale::new(self, cutoff);
        let surfaces = sides.each(|(objects, pieces, has_cells)| ContactSurface {
            objects,
            pieces,
            weld: self.weld(objects, &scale),
            is_composite: objects.len() > 1 || objects[0].kind.is_composite(),
            has_cells,
        });
        let slider =
            self.slider(sides.each(|(objects, _, has_cells)| (objects.len() > 1, has_cells)));
        let request = Request { depth: true, ..self.request(cutoff) };
        let mut planes = ContactPlanes::new(&surfaces, (pairs, solved), slider, request, scale);
        planes.choose();
        collect(&planes, self, emit);
    }

    /// See [`ContactSurface::weld`]. It covers how far the rounding of `f32` coordinates moves the
    /// pieces of one side against each other.
    pub(super) fn weld(&self, objects: &[Placed<'_>], scale: &Scale) -> f64 {
        let placed_apart = if objects.len() > 1 { self.origin.abs().largest() } else { 0.0 };
        let extent = objects[0].frame.translation.abs().largest() + placed_apart;
        scale.slack + 2.0 * F32_ROUNDING * extent
    }

    /// The side that slides over the other: one that is not seamless, the convex one, the much
    /// smaller one, or else the solid one.
    /// Each side says whether it has neighbours, and whether it has voxels in the contact.
    #[inline]
    pub(super) fn slider(&self, sides: [(bool, bool); 2]) -> usize {
        let alone = usize::from(sides[0].0);
        if !sides[alone].0 && sides[1 - alone].0 && !self.instances[alone].geometry.is_half_space()
        {
            return alone;
        }
        let [first, second] = self.instances;
        let is_solid_later = self.first.surface().is_some() && self.second.surface().is_none();
        let smaller = if is_solid_later {
            1 - smaller_side([second, first])
        } else {
            smaller_side([first, second])
        };
        let is_composite =
            |side: usize| sides[side].0 || self.instances[side].geometry.0.is_composite();
        // A table slides over a floor that is one box, but a beam over a mesh of any size.
        let is_floor = |convex: &Instance, other: &Instance| {
            convex.geometry.is_half_space()
                || convex.bounding_radius > 4.0 * other.bounding_radius
                    && other.geometry.0.surface().is_none()
                    && !sides[smaller].1
        };
        if is_composite(smaller)
            && !is_composite(1 - smaller)
            && !is_floor(self.instances[1 - smaller], self.instances[smaller])
        {
            1 - smaller
        } else {
            smaller
        }
    }
}
