//! Gathers contact points, by clipping the facing features of each pair of pieces.

use super::contacts::Contacts;
use super::internal_edge::internal_edge;
use super::patches::{Candidate, Origin, Patches};
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max, min};
use crate::query::midphase::MidPhase;
use crate::query::narrow::{PairSeparation, along, separate};
use crate::query::pair::Pair;
use crate::shape::Piece;
use crate::solver::{Corner, Feature, Output, Overlap, Request, Separation, clip};

/// A normal within this angle of a surface's own is taken for it.
const ALONG_FACE: f64 = 2e-3;
/// So is one within this angle that parts the pieces no sooner. Past it the two are different ways
/// out that happen to tie, and the solver's points would not fit the surface's normal.
const NEAR_FACE: f64 = 0.06;
/// Clipping has missed the deepest point if it falls short by this share of the smaller object.
const SHORTFALL: f64 = 1e-4;
/// Names a deepest point that is no corner, such as one on a tilted cylinder's rim.
const DEEPEST: Corner = Corner { point: Vec3::ZERO, id: u32::MAX / 2 };

struct Gatherer<'a> {
    pair: &'a Pair<'a>,
    /// The least depth that is kept.
    shallowest: f64,
    patches: Patches,
}

/// Two pieces that touch, and the normal that their points get.
struct PieceContact<'a> {
    pieces: [&'a Piece<'a>; 2],
    found: PairSeparation,
    normal: Vec3,
    /// If the solver's normal came from an inner edge, the surface's normal that is most like it.
    ghost: Option<Vec3>,
}

impl Pair<'_> {
    pub(crate) fn contacts(&self, look_ahead: f64) -> Contacts {
        let cutoff = look_ahead + self.tolerance;
        let shallowest = -cutoff - 4.0 * F32_ROUNDING * self.size;
        let mut gatherer = Gatherer { pair: self, shallowest, patches: Patches::new() };
        let request = Request { depth: true, ..self.request(cutoff) };
        // The deepest pair of pieces, and its surface's normal if it has given no point.
        let mut deepest = None::<(PairSeparation, Option<Vec3>)>;
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            // Two convex objects get the very normal that their penetration has.
            let whole = self.is_convex().then(|| {
                self.separation(&request, None, Output::Points).map(|found| found.separation)
            });
            if let Ok(separation) =
                whole.unwrap_or_else(|| separate(&first.convex, &second.convex, &request))
                && separation.upper <= cutoff
            {
                let meeting = PieceContact::new([first, second], separation, self.tolerance);
                let gave_points = gatherer.gather(&meeting);
                let rank = |found: &PairSeparation| (found.separation.lower, found.sources);
                if deepest.is_none_or(|(deepest, _)| rank(&meeting.found) < rank(&deepest)) {
                    deepest = Some((meeting.found, meeting.ghost.filter(|_| !gave_points)));
                }
            }
            cutoff
        };
        MidPhase::near(cutoff, self.tolerance, &mut visit).run(&self.first, &self.second);
        if let Some((found, Some(normal))) = deepest {
            gatherer.add_unclaimed(&found, normal);
        }
        gatherer.patches.finish(self)
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn is_half_space(piece: &Piece<'_>) -> bool {
    piece.convex.half_space_normal().is_some()
}

impl<'a> PieceContact<'a> {
    fn new(pieces: [&'a Piece<'a>; 2], separation: Separation, tolerance: f64) -> Self {
        let [first, second] = pieces;
        let found = PairSeparation::of(separation, first, second);
        let real = |normal: Vec3| Self { pieces, found, normal, ghost: None };
        // There is only one way out of a half-space.
        if is_half_space(first) || is_half_space(second) {
            return real(separation.normal);
        }
        // Against a curved shape the solver stops short of a face's exact normal, which would
        // split a flat floor into patches.
        let is_as_good = |face: &Vec3| {
            let sine = face.cross(separation.normal).length();
            sine <= ALONG_FACE
                || sine <= NEAR_FACE
                    && along(&first.convex, &second.convex, *face) >= separation.lower - tolerance
        };
        let surfaces = [second, first].into_iter().filter(|piece| piece.body.surface().is_some());
        let faces = surfaces.filter_map(|piece| piece.convex.plane_normal());
        if let Some(face) = faces.map(|face| face.facing(separation.normal)).find(is_as_good) {
            return real(face);
        }
        match internal_edge(
            first,
            second,
            [separation.first, separation.second],
            separation.normal,
            Vec3::ZERO,
        ) {
            Some(edge) => Self { ghost: Some(edge.nearest), ..real(edge.own) },
            None => real(separation.normal),
        }
    }

    fn is_surface(&self, side: usize) -> bool {
        self.pieces[side].body.surface().is_some()
    }

    /// The side whose corners name the points: the one that slides over the other's surface.
    fn slider(&self) -> usize {
        usize::from(self.is_surface(0) && !self.is_surface(1))
    }

    /// A corner on the inside of a face keeps its id as it slides from one triangle to the next.
    fn id(&self, features: [u32; 2]) -> u64 {
        let side = |hash: u64, (piece, feature): (&Piece<'_>, u32)| {
            let hash = mix(mix(hash, piece.body.child.into()), feature.into());
            if feature != 0 || piece.body.surface().is_none() {
                return mix(hash, piece.id.into());
            }
            // The same corner can rest on a mesh's floor and on its wall at once.
            let facing = piece.body.frame.linear.project(self.normal).unit_or_up().to_array();
            facing.iter().fold(hash, |hash, share| mix(hash, (share * 1.3) as i64 as u64))
        };
        self.pieces.into_iter().zip(features).fold(0, side)
    }

    /// The points of the surfaces above two points of the cores.
    fn candidate(&self, Overlap { first, second, ids }: Overlap) -> Candidate {
        let ([own, other], normal) = (self.found.radii, self.normal);
        let points = [first - normal * own, second + normal * other];
        let is_corner = |side: usize| Corner::is_named_by(ids[side]) && !self.is_surface(side);
        let origin = match () {
            () if ids.contains(&DEEPEST.name()) => Origin::Estimate,
            () if is_corner(0) => Origin::FirstCorner,
            () if is_corner(1) => Origin::SecondCorner,
            () => Origin::Crossing,
        };
        let depth = (points[1] - points[0]).dot(normal);
        Candidate { points, depth, id: self.id(ids), origin }
    }

    /// Gives the corners of the region where the features overlap.
    fn overlaps(&self, [own, other]: &mut [Feature; 2], found: &mut dyn FnMut(Overlap)) {
        let ([first, second], normal) = (self.pieces, self.normal);
        let onto = |point: Vec3, plane: &Piece<'_>| {
            point - normal * (point - plane.convex.frame.translation).dot(normal)
        };
        if is_half_space(second) {
            for corner @ &Corner { point, .. } in own.iter() {
                found(Overlap {
                    first: point,
                    second: onto(point, second),
                    ids: [corner.name(), 0],
                });
            }
        } else if is_half_space(first) {
            for corner @ &Corner { point, .. } in other.iter() {
                found(Overlap {
                    first: onto(point, first),
                    second: point,
                    ids: [0, corner.name()],
                });
            }
        } else if self.slider() == 0 {
            clip(own, other, normal, found);
        } else {
            // Where two corners meet, clipping keeps the first feature's.
            clip(other, own, -normal, &mut |Overlap { first, second, ids: [a, b] }| {
                found(Overlap { first: second, second: first, ids: [b, a] });
            });
        }
    }
}

impl Gatherer<'_> {
    /// Gives whether it added any point.
    fn gather(&mut self, meeting: &PieceContact<'_>) -> bool {
        let (separation, pieces) = (&meeting.found.separation, meeting.pieces);
        let outward = [-meeting.normal, meeting.normal];
        let mut features = [Feature::new(), Feature::new()];
        for side in 0..2 {
            pieces[side].convex.feature(
                outward[side],
                self.pair.instances[0]
                    .bounding_radius
                    .min(self.pair.instances[1].bounding_radius)
                    .into(),
                &mut features[side],
            );
        }
        let slack = SHORTFALL * self.pair.size + self.pair.tolerance;
        let slider = meeting.slider();
        if meeting.ghost.is_some() {
            let mut reached = self.add_overlaps(meeting, &mut features, f64::INFINITY);
            // A feature only samples a curved rim, and so may lack its lowest point.
            let point = pieces[slider].convex.support(outward[slider]);
            let is_higher = |corner: &Corner| (point - corner.point).dot(outward[slider]) > slack;
            if features[slider].iter().all(is_higher) {
                features[slider] = Feature::from_slice(&[Corner { point, ..DEEPEST }]);
                reached = max(reached, self.add_overlaps(meeting, &mut features, f64::INFINITY));
            }
            return reached.is_finite();
        }

        let depth = -separation.lower;
        let (side, corner) = match [&features[0][..], &features[1][..]] {
            [[lone], _] => (0, *lone),
            [_, [lone]] => (1, *lone),
            _ => {
                let reached = self.add_overlaps(meeting, &mut features, depth);
                let error = separation.upper - separation.lower;
                if depth.is_finite() && reached >= depth - error - slack {
                    return true;
                }
                (slider, DEEPEST)
            }
        };
        let mut ids = [0; 2];
        ids[side] = corner.name();
        let candidate =
            meeting.candidate(Overlap { first: separation.first, second: separation.second, ids });
        self.patches.add(meeting.normal, Candidate { depth, ..candidate }, meeting.found.sources);
        true
    }

    /// On a saddle, each face can leave the deepest overlap to its neighbours. It still counts,
    /// along the surface's `normal`, and so objects that touch always get a point.
    fn add_unclaimed(&mut self, found: &PairSeparation, normal: Vec3) {
        let (separation, depth) = (&found.separation, -found.separation.lower);
        let cosine = normal.dot(separation.normal);
        let is_usable = depth > 0.0 && cosine > 0.0;
        if is_usable || self.patches.is_empty() {
            let (points, depth) = (
                found.surface_points(separation.normal),
                if is_usable { depth * cosine } else { depth },
            );
            let candidate = Candidate { points, depth, id: 0, origin: Origin::Estimate };
            self.patches.add(
                if cosine > 0.0 { normal } else { separation.normal },
                candidate,
                found.sources,
            );
        }
    }

    /// Gives the greatest depth that it added, which is at most `most`.
    fn add_overlaps(
        &mut self,
        meeting: &PieceContact<'_>,
        features: &mut [Feature; 2],
        most: f64,
    ) -> f64 {
        let mut reached = f64::NEG_INFINITY;
        meeting.overlaps(features, &mut |overlap| {
            let mut candidate = meeting.candidate(overlap);
            candidate.depth = min(candidate.depth, most);
            if candidate.depth >= self.shallowest {
                reached = max(reached, candidate.depth);
                self.patches.add(meeting.normal, candidate, meeting.found.sources);
            }
        });
        reached
    }
}
