//! The manifold of two convex objects, and the way in for all others.

use alloc::vec::Vec;

use super::boxes::of_boxes;
use super::contacts::{Contacts, Manifold};
use super::facet::Facet;
use super::patches::Emit;
use super::points::{Candidate, Candidates, FacingPieces, Origin, Scale, smaller_side};
use super::reduce::reduce;
use crate::accuracy::Accuracy;
use crate::math::{Each, Vec3};
use crate::query::narrow::{Answer, PairSeparation};
use crate::query::pair::Pair;
use crate::query::question::Question;
use crate::shape::{Convex, Instance, Placed, Primitive};
use crate::solver::{Output, Request, Separation};

/// Past this sine between their axes, clipping finds one point of two capsules.
const CROSSED: f64 = 0.03;

#[inline]
fn is_ball(placed: &Placed<'_>) -> bool {
    placed.ball_radius().is_some()
}

#[inline(never)]
pub(crate) fn contacts(
    first: &Instance,
    second: &Instance,
    accuracy: Accuracy,
    look_ahead: f64,
) -> Contacts {
    ContactsWithin(look_ahead).ask(first, second, accuracy)
}

/// Asks for the contacts within a look-ahead.
#[derive(Clone, Copy)]
struct ContactsWithin(f64);

impl Question for ContactsWithin {
    type Reply = Contacts;

    /// It is that of a penetration, so the two give the very same normal.
    #[inline]
    fn request(self, pair: &Pair<'_>) -> Request {
        Request { depth: true, ..pair.request(self.0 + pair.tolerance) }
    }

    #[inline(always)]
    fn reply(self, pair: &Pair<'_>, answer: Answer) -> Contacts {
        let cutoff = self.0 + pair.tolerance;
        match answer {
            Ok(found) if found.separation.upper <= cutoff => {
                if is_ball(&pair.first)
                    || is_ball(&pair.second)
                    || pair.are_crossed_capsules(found.separation.normal)
                {
                    pair.one_point(&found)
                } else {
                    clipped(pair.instances, pair.accuracy, cutoff, &{ found.separation })
                }
            }
            _ => Contacts::default(),
        }
    }

    #[inline(never)]
    fn search(self, first: &Instance, second: &Instance, accuracy: Accuracy) -> Contacts {
        let pair = Pair::new(first, second, accuracy);
        if !pair.is_convex() {
            return of_composites([first, second], accuracy, self.0 + pair.tolerance);
        }
        self.reply(&pair, pair.search(&self.request(&pair), Output::Points))
    }
}

impl Pair<'_> {
    /// Appends [`contacts`], where each object is one surface with its `neighbours`. They take part in
    /// the choice of normals, and get no points.
    pub(crate) fn contacts_among(
        &self,
        look_ahead: f64,
        neighbours: [&[&Instance]; 2],
        manifolds: &mut Vec<Manifold>,
    ) {
        let (cutoff, emit) =
            (look_ahead + self.tolerance, &mut |manifold| manifolds.push(manifold));
        match neighbours {
            [[], []] if self.is_convex() => {
                let [first, second] = self.instances;
                contacts(first, second, self.accuracy, look_ahead).iter().copied().for_each(emit)
            }
            [[], []] => self.contacts_of_composites(cutoff, emit),
            _ => self.contacts_with_neighbours(cutoff, neighbours, emit),
        }
    }

    #[inline]
    fn contacts_of_composites(&self, cutoff: f64, emit: Emit<'_>) {
        let done = if self.first.kind.voxels().or(self.second.kind.voxels()).is_some() {
            self.contacts_with_voxels(cutoff, emit)
        } else if self.first.surface().or(self.second.surface()).is_none() {
            self.contacts_of_leaves(cutoff, emit)
        } else if is_ball(&self.first) || is_ball(&self.second) {
            self.contacts_of_ball(cutoff, emit)
        } else {
            None
        };
        if done.is_none() {
            let objects = [&self.first, &self.second].each(core::slice::from_ref);
            self.contacts_of_pieces(cutoff, objects, emit);
        }
    }

    /// Capsules lie along each other only while their axes are all but parallel.
    #[inline]
    fn are_crossed_capsules(&self, normal: Vec3) -> bool {
        let axis = |placed: &Placed<'_>| {
            matches!(placed.kind.primitive(), Some(Primitive::Capsule(_)))
                .then(|| placed.frame.linear.y)
                .filter(|_| placed.similarity > 0.0)
        };
        axis(&self.first).zip(axis(&self.second)).is_some_and(|(own, other)| {
            own.cross(other).dot(normal).abs()
                > CROSSED * self.first.similarity * self.second.similarity
        })
    }

    /// For shapes that touch in one point, which the narrow phase has found.
    #[inline]
    fn one_point(&self, found: &PairSeparation) -> Contacts {
        let Separation { normal, lower, .. } = found.separation;
        let point = Candidate {
            points: found.surface_points(normal),
            depth: -lower,
            id: 0,
            origin: Origin::FirstCorner,
        };
        Contacts::one(Manifold::new(normal.to_vector(), [0; 2], 1, |_| point.rounded(self, [0; 2])))
    }
}

#[inline(never)]
fn of_composites([first, second]: [&Instance; 2], accuracy: Accuracy, cutoff: f64) -> Contacts {
    let mut contacts = Contacts::default();
    Pair::new(first, second, accuracy)
        .contacts_of_composites(cutoff, &mut |manifold| contacts.0.push(manifold));
    contacts
}

#[inline(never)]
fn clipped(
    [first, second]: [&Instance; 2],
    accuracy: Accuracy,
    cutoff: f64,
    separation: &Separation,
) -> Contacts {
    let pair = &Pair::new(first, second, accuracy);
    let (pieces, mut points) =
        ([&pair.first.piece(0), &pair.second.piece(0)], [Candidate::NONE; 4]);
    let (scale, slider) = (Scale::new(pair, cutoff), smaller_side(pair.instances));
    let count = patch(pieces, slider, separation, (pair, &scale), &mut points);
    Contacts::one(Manifold::new(separation.normal.to_vector(), [0; 2], count, |index| {
        points[index].rounded(pair, [0; 2])
    }))
}

/// Fills `points` with the patch of two pieces along their own normal, and gives how many it has.
#[inline]
pub(super) fn patch(
    pieces: [&Convex<'_>; 2],
    slider: usize,
    separation: &Separation,
    context: (&Pair<'_>, &Scale),
    points: &mut [Candidate; 4],
) -> usize {
    let are_boxes = pieces.iter().all(|piece| piece.cuboid().is_some());
    are_boxes
        .then(|| of_boxes(pieces, slider, separation, context, points))
        .flatten()
        .unwrap_or_else(|| by_clipping(pieces, slider, separation, context, points))
}

#[inline(never)]
fn by_clipping(
    pieces: [&Convex<'_>; 2],
    slider: usize,
    separation: &Separation,
    (pair, scale): (&Pair<'_>, &Scale),
    points: &mut [Candidate; 4],
) -> usize {
    let normal = separation.normal;
    let mut own = Facet::new();
    let mut other = Facet::new();
    own.set(pieces[0], -normal, &scale.focus);
    other.set(pieces[1], normal, &scale.focus);
    let facing =
        FacingPieces { pieces, facets: [&own, &other], normal, slider, has_corners: [true; 2] };
    let mut found = Candidates::new();
    facing.clip_with_deepest(scale, separation, &mut found);
    let chosen = reduce(&found, true, normal, pair);
    points.iter_mut().zip(chosen.places()).for_each(|(point, &place)| *point = found[place]);
    chosen.places().len()
}
