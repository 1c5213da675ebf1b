//! The manifold of two convex objects, and the way in for all others.

use alloc::vec::Vec;

use super::contacts::{Contacts, Manifold};
use super::facet::Facet;
use super::patches::Emit;
use super::points::{Candidate, Candidates, FacingPieces, Origin, Scale, smaller_side};
use super::reduce::reduce;
use crate::accuracy::Accuracy;
use crate::math::{Each, Vec3};
use crate::query::narrow::{self, Objects, PairSeparation};
use crate::query::pair::Pair;
use crate::shape::{Instance, Placed, Primitive};
use crate::solver::{Output, Request, Separation};

/// Past this sine between their axes, clipping finds one point of two capsules.
const CROSSED: f64 = 0.03;

#[inline]
fn is_ball(placed: &Placed<'_>) -> bool {
    placed.ball_radius().is_some()
}

/// It sets the pair up itself, so that a ball's contact never lays one out in memory.
#[inline(never)]
pub(crate) fn contacts(
    first: &Instance,
    second: &Instance,
    accuracy: Accuracy,
    look_ahead: f64,
) -> Contacts {
    Pair::new(first, second, accuracy).contacts(look_ahead)
}

impl Pair<'_> {
    #[inline(always)]
    fn contacts(&self, look_ahead: f64) -> Contacts {
        let ([first, second], cutoff) = (self.instances, look_ahead + self.tolerance);
        if !self.is_convex() {
            return of_composites([first, second], self.accuracy, cutoff);
        }
        // The request is that of `penetration`, so the two give the very same normal.
        let request = Request { depth: true, ..self.request(cutoff) };
        narrow::dispatch(
            Objects(first, second),
            &request,
            None,
            Output::Points,
            #[inline(always)]
            |answer| match answer {
                Ok(found) if found.separation.upper <= cutoff => {
                    if is_ball(&self.first)
                        || is_ball(&self.second)
                        || self.are_crossed_capsules(found.separation.normal)
                    {
                        self.one_point(&found)
                    } else {
                        clipped([first, second], self.accuracy, cutoff, &found.separation)
                    }
                }
                _ => Contacts::default(),
            },
        )
    }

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
    let (pieces, normal, scale) =
        ([pair.first.piece(0), pair.second.piece(0)], separation.normal, Scale::new(pair, cutoff));
    let (mut own, mut other) = (Facet::new(), Facet::new());
    own.set(&pieces[0], -normal, &scale.focus);
    other.set(&pieces[1], normal, &scale.focus);
    let facing = FacingPieces {
        pieces: [&pieces[0], &pieces[1]],
        facets: [&own, &other],
        normal,
        slider: smaller_side(pair.instances),
        has_corners: [true; 2],
    };
    let mut found = Candidates::new();
    facing.clip_with_deepest(&scale, separation, &mut found);
    let chosen = reduce(&found, true, normal, pair);
    let places = chosen.places();
    Contacts::one(Manifold::new(normal.to_vector(), [0; 2], places.len(), |index| {
        found[places[index]].rounded(pair, [0; 2])
    }))
}
