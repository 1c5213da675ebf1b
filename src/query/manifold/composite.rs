//! The manifolds of two objects of which one at least has many pieces.

use smallvec::SmallVec;

use super::contacts::Contacts;
use super::facet::Facet;
use super::patches::Patches;
use super::planes::{ALONG_FACE, ContactPlane, DEEPER, PiecePair, Planes, State, outward};
use super::points::{Candidate, Candidates, FacingPieces, Origin, Scale};
use super::surface::ContactSurface;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Each, Vec3, max};
use crate::query::midphase::MidPhase;
use crate::query::pair::Pair;
use crate::shape::{Instance, Piece, Placed};
use crate::solver::{Request, Separation};

/// A face carries on the surface under a contact if the cosine of their normals is above this.
const SMOOTH: f64 = 0.8;

/// Names a piece of one side, which the mid phase only lends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PieceKey {
    /// 0 for the pair's own object, and then its neighbours.
    object: u32,
    child: u32,
    id: u32,
}

impl Pair<'_> {
    #[inline(never)]
    pub(super) fn contacts_of_pieces(
        &self,
        cutoff: f64,
        neighbours: [&[&Instance]; 2],
    ) -> Contacts {
        let mut objects = [SmallVec::<[Placed<'_>; 8]>::new(), SmallVec::new()];
        for (side, own) in [self.first, self.second].into_iter().enumerate() {
            objects[side].push(own);
            objects[side].extend(neighbours[side].iter().map(|other| other.placed(self.origin)));
        }
        let mut keys = SmallVec::<[[PieceKey; 2]; 128]>::new();
        let others = |side: usize| 1..objects[side].len();
        for [own, other] in [[0, 0]]
            .into_iter()
            .chain(others(0).map(|own| [own, 0]))
            .chain(others(1).map(|other| [0, other]))
        {
            let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
                let key = |object: usize, piece: &Piece<'_>| PieceKey {
                    object: object as u32,
                    child: piece.body.child,
                    id: piece.id,
                };
                keys.push([key(own, first), key(other, second)]);
                cutoff
            };
            MidPhase::near(cutoff, self.tolerance, &mut visit)
                .run(&objects[0][own], &objects[1][other]);
            if keys.is_empty() {
                return Contacts::default();
            }
        }
        // The order then owes nothing to the shape of a tree, and the pair's own pieces come first.
        keys.sort_unstable_by_key(|[first, second]| {
            (first.object | second.object != 0, *first, *second)
        });

        let scale = Scale::new(self, cutoff);
        let mut pairs: SmallVec<[PiecePair; 128]> = keys
            .iter()
            .map(|[first, second]| PiecePair {
                pieces: [0; 2],
                is_foreign: first.object | second.object != 0,
                state: State::Open,
            })
            .collect();
        let mut holders = [SmallVec::<[Placed<'_>; 32]>::new(), SmallVec::new()];
        let mut listed = [SmallVec::<[PieceKey; 128]>::new(), SmallVec::new()];
        for side in 0..2 {
            list_pieces(&keys, side, &mut listed[side], &mut pairs);
            let inside =
                |key: &PieceKey| objects[side][key.object as usize].holder(key.child, key.id);
            holders[side].extend(listed[side].iter().filter_map(inside));
        }
        let mut pieces = [SmallVec::<[Piece<'_>; 64]>::new(), SmallVec::new()];
        for side in 0..2 {
            let mut holders = holders[side].iter();
            pieces[side].extend(listed[side].iter().map(|key| {
                let whole = &objects[side][key.object as usize];
                Piece::numbered(
                    if whole.holds_its_pieces() { whole } else { holders.next().unwrap_or(whole) },
                    key.id,
                )
            }));
        }

        let surfaces = [0, 1].each(|side| ContactSurface {
            objects: &objects[side],
            pieces: &pieces[side],
            weld: scale.slack + self.rounding(&objects[side]),
            is_composite: objects[side].len() > 1 || objects[side][0].kind.is_composite(),
        });

        let mut planes = Planes::new(
            &surfaces,
            &mut pairs,
            Request { depth: true, ..self.request(cutoff) },
            scale,
        );
        planes.choose();
        let mut collector = Collector::new(&planes, scale, self.slider(&surfaces));
        collector.add_covered();
        collector.add_hidden();
        collector.patches.finish(self)
    }

    /// How far the rounding of `f32` coordinates moves the pieces of one side against each other.
    fn rounding(&self, objects: &[Placed<'_>]) -> f64 {
        let placed_apart = if objects.len() > 1 { self.origin.abs().largest() } else { 0.0 };
        2.0 * F32_ROUNDING * (objects[0].frame.translation.abs().largest() + placed_apart)
    }

    /// The side that slides over the other: the convex one, or else the much smaller one.
    fn slider(&self, surfaces: &[ContactSurface<'_>; 2]) -> usize {
        let [first, second] = self.instances;
        let is_second = match [0, 1].each(|side| surfaces[side].is_composite) {
            _ if first.geometry.is_half_space() || second.geometry.is_half_space() => {
                first.geometry.is_half_space()
            }
            [true, true] => second.size < 0.5 * first.size,
            [is_composite, _] => is_composite,
        };
        usize::from(is_second)
    }
}

/// Lists each piece of one side once, and gives every pair the place of its own.
fn list_pieces(
    keys: &[[PieceKey; 2]],
    side: usize,
    listed: &mut SmallVec<[PieceKey; 128]>,
    pairs: &mut [PiecePair],
) {
    let mut is_sorted = true;
    for (key, pair) in keys.iter().map(|keys| keys[side]).zip(&mut *pairs) {
        if listed.last() != Some(&key) {
            is_sorted &= listed.last() < Some(&key);
            listed.push(key);
        }
        pair.pieces[side] = listed.len() as u32 - 1;
    }
    if !is_sorted {
        listed.sort_unstable();
        listed.dedup();
        for (keys, pair) in keys.iter().zip(pairs) {
            pair.pieces[side] = listed.partition_point(|key| *key < keys[side]) as u32;
        }
    }
}

/// Clips each pair along the normal that it was given.
struct Collector<'a> {
    planes: &'a Planes<'a>,
    scale: Scale,
    slider: usize,
    facets: [Facet; 2],
    /// The piece and the normal that each facet is of. A body's face is so found once for a floor.
    held: [Option<(u32, Vec3)>; 2],
    found: Candidates,
    patches: Patches,
    /// The greatest depth so far, counting the planes of the neighbours.
    reached: f64,
}

impl<'a> Collector<'a> {
    #[inline(always)]
    fn new(planes: &'a Planes<'a>, scale: Scale, slider: usize) -> Self {
        Self {
            planes,
            scale,
            slider,
            facets: [Facet::new(), Facet::new()],
            held: [None; 2],
            found: Candidates::new(),
            patches: Patches::new(),
            reached: f64::NEG_INFINITY,
        }
    }

    /// Fills `found`, and gives its greatest depth. `own` is the pair's separation along `normal`.
    fn clip(&mut self, pair: usize, normal: Vec3, own: Option<&Separation>) -> f64 {
        let pieces = self.planes.pieces(pair);
        for side in 0..2 {
            let wanted = Some((self.planes.pairs[pair].pieces[side], normal));
            if core::mem::replace(&mut self.held[side], wanted) != wanted {
                self.facets[side].set(
                    &pieces[side].convex,
                    outward(side, normal),
                    self.scale.focus,
                );
            }
        }
        let facing = FacingPieces {
            pieces: pieces.each(|piece| &piece.convex),
            facets: [&self.facets[0], &self.facets[1]],
            normal,
            // A half-space among a seamless floor has no corners to slide with.
            slider: if self.facets[self.slider].corners.is_empty() {
                1 - self.slider
            } else {
                self.slider
            },
            has_corners: [0, 1]
                .each(|side| side == self.slider || !self.planes.surfaces[side].is_composite),
        };
        self.found.clear();
        let Some(own) = own else {
            return facing.clip(&self.scale, f64::INFINITY, &mut self.found);
        };
        facing.clip_with_deepest(&self.scale, own, &mut self.found);
        -own.lower
    }

    fn keep(&mut self, pair: usize, normal: Vec3) {
        self.patches.add(normal, &self.found, self.planes.pieces(pair));
    }

    fn add_covered(&mut self) {
        let planes = self.planes;
        for (pair, &PiecePair { state, is_foreign, .. }) in planes.pairs.iter().enumerate() {
            let State::Under(plane) = state else { continue };
            let plane = &planes.planes[plane as usize];
            self.reached = max(self.reached, -plane.separation.lower);
            if !is_foreign {
                self.clip(
                    pair,
                    plane.separation.normal,
                    (plane.pair == pair).then_some(&plane.separation),
                );
                if plane.pair != pair {
                    self.drop_hidden_peaks(plane);
                }
                self.keep(pair, plane.separation.normal);
            }
        }
    }

    /// A sloping piece can reach up to a plane that covers it, where the surface goes on to rise
    /// through that plane. Such a point would pass for the deepest.
    fn drop_hidden_peaks(&mut self, plane: &ContactPlane) {
        let (side, normal) = (1 - self.slider, plane.separation.normal);
        let (facet, surface) = (&self.facets[side], &self.planes.surfaces[side]);
        if facet.corners.len() > 2
            && facet.area.cross(normal).length_squared()
                > ALONG_FACE * ALONG_FACE * facet.area.length_squared()
        {
            let peak = -plane.separation.lower - self.scale.slack;
            self.found.retain(|found| {
                found.depth < peak
                    || !surface.hides(
                        found.points[side],
                        outward(side, normal),
                        plane.heights[side],
                    )
            });
        }
    }

    /// On a curved surface no plane covers a hidden pair. Its face still carries whatever of the
    /// other piece is over it, unless that is deeper than any pair's way out can explain.
    fn add_hidden(&mut self) {
        let (planes, mut deepest) = (self.planes, None::<(usize, &Separation)>);
        let most = max(DEEPER * planes.deepest, planes.deepest / DEEPER) + self.scale.slack;
        for (pair, &PiecePair { state, is_foreign, .. }) in planes.pairs.iter().enumerate() {
            let State::Hidden(number) = state else { continue };
            let own = &planes.hidden[number as usize];
            deepest = deepest.filter(|(_, other)| other.lower <= own.lower).or(Some((pair, own)));
            let Some(normal) = self.face_under(pair, own) else { continue };
            let depth = self.clip(pair, normal, None);
            if depth <= most {
                self.reached = max(self.reached, depth);
                if !is_foreign {
                    self.keep(pair, normal);
                }
            }
        }
        // Pieces can all hide each other, as deep in a solid. What overlaps still gets a point.
        if let Some((pair, own)) = deepest
            && (self.reached == f64::NEG_INFINITY
                || own.lower < 0.0 && self.reached < -own.lower / 2.0)
            && !planes.pairs[pair].is_foreign
        {
            let radii = planes.pieces(pair).each(|piece| piece.convex.radius);
            let points = [own.first - own.normal * radii[0], own.second + own.normal * radii[1]];
            self.found.clear();
            self.found.push(Candidate {
                points,
                depth: -own.lower,
                id: 0,
                origin: Origin::Support,
            });
            self.keep(pair, own.normal);
        }
    }

    /// The normal of the face of a hidden pair that carries on the surface under a plane.
    fn face_under(&self, pair: usize, own: &Separation) -> Option<Vec3> {
        let (side, pieces) = (1 - self.slider, self.planes.pieces(pair));
        let side = if self.planes.surfaces[side].is_composite { side } else { self.slider };
        let face = |normal: Vec3| {
            let face = outward(
                side,
                pieces[side].convex.face_normal(outward(side, normal), self.scale.focus)?,
            );
            (face.dot(normal) > SMOOTH).then_some(face)
        };
        self.planes.standing_normals().chain([own.normal]).find_map(face)
    }
}
