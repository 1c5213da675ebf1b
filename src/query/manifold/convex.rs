//! The manifold of two convex objects, and the way in for all others.

use super::clip::corner_name;
use super::contacts::{Contacts, Manifold};
use super::facet::Facet;
use super::points::{Candidate, Candidates, FacingPieces, Origin, Scale};
use super::reduce::reduce;
use crate::accuracy::Accuracy;
use crate::query::narrow::{self, Objects, PairSeparation};
use crate::query::pair::Pair;
use crate::shape::Instance;
use crate::solver::{Output, Request, Separation};

impl Pair<'_> {
    #[inline(always)]
    pub(crate) fn contacts(&self, look_ahead: f64) -> Contacts {
        let ([first, second], cutoff) = (self.instances, look_ahead + self.tolerance);
        if !self.is_convex() {
            return self.contacts_of_pieces(cutoff, [&[]; 2]);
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
                    match [&self.first, &self.second].map(|placed| placed.ball_radius().is_some()) {
                        [false, false] => {
                            clipped([first, second], self.accuracy, cutoff, &found.separation)
                        }
                        [is_first, _] => self.on_ball(&found, is_first),
                    }
                }
                _ => Contacts::default(),
            },
        )
    }

    /// [`Self::contacts`], where each object is one surface with its `neighbours`. They take part in
    /// the choice of normals, and get no points.
    pub(crate) fn contacts_among(
        &self,
        look_ahead: f64,
        neighbours: [&[&Instance]; 2],
    ) -> Contacts {
        match neighbours {
            [[], []] => self.contacts(look_ahead),
            _ => self.contacts_of_pieces(look_ahead + self.tolerance, neighbours),
        }
    }

    /// A ball touches in one point, which the narrow phase has found.
    #[inline(always)]
    fn on_ball(&self, found: &PairSeparation, is_first: bool) -> Contacts {
        let Separation { normal, lower, .. } = found.separation;
        let id = u64::from(corner_name(0)) << if is_first { 32 } else { 0 };
        let point = Candidate {
            points: found.surface_points(normal),
            depth: -lower,
            id,
            origin: Origin::FirstCorner,
        };
        Contacts::one(Manifold::new(normal.to_vector(), [0; 2], 1, |_| point.rounded(self, [0; 2])))
    }
}

/// It sets the pair up anew, so that a ball's contact never lays one out in memory.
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
    own.set(&pieces[0], -normal, scale.focus);
    other.set(&pieces[1], normal, scale.focus);
    let facing = FacingPieces {
        pieces: [&pieces[0], &pieces[1]],
        facets: [&own, &other],
        normal,
        // Objects of about one size keep their order, so that their ids do not flicker.
        slider: usize::from(second.size < 0.5 * first.size),
        has_corners: [true; 2],
    };
    let mut found = Candidates::new();
    facing.clip_with_deepest(&scale, separation, &mut found);
    if found.iter().any(|candidate| candidate.origin != found[0].origin) {
        found.sort_unstable_by_key(|candidate| (candidate.origin, candidate.id));
    }
    let chosen = reduce(&found, normal, pair);
    let places = chosen.places();
    Contacts::one(Manifold::new(normal.to_vector(), [0; 2], places.len(), |index| {
        found[places[index]].rounded(pair, [0; 2])
    }))
}
