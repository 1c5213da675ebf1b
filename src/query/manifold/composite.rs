//! The manifolds of two objects of which one at least has many pieces.

use smallvec::SmallVec;

use super::collect::collect;
use super::patches::Emit;
use super::pieces::{KeptPieces, PieceList, PiecePairs, gather};
use super::planes::ContactPlanes;
use super::points::{Scale, smaller_side};
use super::surface::ContactSurface;
use crate::math::Each;
use crate::math::tolerance::F32_ROUNDING;
use crate::query::pair::Pair;
use crate::shape::{Instance, Placed};
use crate::solver::Request;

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

        let scale = Scale::new(self, cutoff);
        let (mut first, mut second) = (PieceList::new(), PieceList::new());
        own.restore(&mut first);
        other.restore(&mut second);
        let surfaces = [(0, &first[..], own.has_cells), (1, &second[..], other.has_cells)].each(
            |(side, pieces, has_cells)| ContactSurface {
                objects: objects[side],
                pieces,
                weld: self.weld(objects[side], &scale),
                is_composite: objects[side].len() > 1 || objects[side][0].kind.is_composite(),
                has_cells,
            },
        );
        let request = Request { depth: true, ..self.request(cutoff) };
        let mut planes =
            ContactPlanes::new(&surfaces, &mut pairs, self.slider(&surfaces), request, scale);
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
    fn slider(&self, surfaces: &[ContactSurface<'_>; 2]) -> usize {
        let alone = usize::from(surfaces[0].objects.len() > 1);
        if surfaces[alone].objects.len() == 1
            && surfaces[1 - alone].objects.len() > 1
            && !self.instances[alone].geometry.is_half_space()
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
        let (small, large) = (&surfaces[smaller], &surfaces[1 - smaller]);
        // A table slides over a floor that is one box, but a beam over a mesh of any size.
        let is_floor = |convex: &Instance, other: &Instance| {
            convex.geometry.is_half_space()
                || convex.bounding_radius > 4.0 * other.bounding_radius
                    && other.geometry.0.surface().is_none()
                    && !small.has_cells
        };
        if small.is_composite
            && !large.is_composite
            && !is_floor(self.instances[1 - smaller], self.instances[smaller])
        {
            1 - smaller
        } else {
            smaller
        }
    }
}
