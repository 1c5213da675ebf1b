//! Chooses the normals of a contact among many pieces, so that internal edges give none.
//!
//! Each pair of pieces has a shortest way out of its own. It stands, as a contact plane, unless the
//! rest of either surface hides its point: see [`ContactSurface::hides`]. A plane covers every pair
//! that lies behind it on both sides, since moving out along it frees that pair too. A covered pair
//! takes the plane's normal and needs no narrow phase, and a plane whose own pair is covered by a
//! later one is withdrawn, which is what becomes of the hidden side of a closed tile.
//!
//! No plane is much deeper than a move that frees the two objects: each is one pair's shortest way
//! out, or a face that the surface surrounds further than the overlap is deep.

use smallvec::SmallVec;

use super::axis::{ALONG_FACE, OverFace, along_face, outward, over_face, snap_to_face};
use super::facet::Facet;
use super::pieces::{PiecePair, State};
use super::points::{Candidates, FacingPieces, Scale};
use super::surface::{ContactSurface, height, is_near};
use crate::math::{Each, Vec3, max};
use crate::query::narrow::separate_leaves;
use crate::shape::{Convex, Core, Piece};
use crate::solver::{Request, Separation};

/// A depth along a face's normal is believed up to this many times the deepest pair's own.
pub(super) const DEEPER: f64 = 1.3;
/// Near a hidden point, a surface that tilts by [`ALONG_FACE`] stays within the slack of its depth. So a
/// point that ties with it is clear only this many slacks away from all that rises.
const CLEAR: f64 = 1.0 / ALONG_FACE;
/// Only the latest planes are tried as covers, which keeps the cost linear on a rough surface.
const RECENT: usize = 12;
/// Planes can withdraw each other in a cycle, so after this many passes none is withdrawn.
const WITHDRAWING_PASSES: usize = 2;

pub(super) struct ContactPlane {
    /// That of its pair, along the plane's normal.
    pub(super) separation: Separation,
    pub(super) pair: usize,
    /// How far each side reaches toward the other.
    pub(super) heights: [f64; 2],
    is_withdrawn: bool,
}

pub(super) struct ContactPlanes<'a> {
    pub(super) surfaces: &'a [ContactSurface<'a>; 2],
    pub(super) pairs: &'a mut [PiecePair],
    /// The separations of the first pairs, if they are known.
    solved: &'a [Separation],
    pub(super) planes: SmallVec<[ContactPlane; 24]>,
    pub(super) hidden: SmallVec<[Separation; 24]>,
    /// The greatest depth of any pair's own way out.
    pub(super) deepest: f64,
    recent: SmallVec<[u32; RECENT]>,
    may_withdraw: bool,
    has_withdrawn: bool,
    /// The side that slides over the other, which is the ground.
    pub(super) slider: usize,
    request: Request,
    pub(super) scale: Scale,
}

impl<'a> ContactPlanes<'a> {
    #[inline]
    pub(super) fn new(
        surfaces: &'a [ContactSurface<'a>; 2],
        (pairs, solved): (&'a mut [PiecePair], &'a [Separation]),
        slider: usize,
        request: Request,
        scale: Scale,
    ) -> Self {
        let (planes, hidden, recent) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
        Self {
            surfaces,
            pairs,
            solved,
            planes,
            hidden,
            deepest: f64::NEG_INFINITY,
            recent,
            may_withdraw: true,
            has_withdrawn: false,
            slider,
            request,
            scale,
        }
    }

    #[inline]
    pub(super) fn pieces(&self, pair: usize) -> [&'a Piece<'a>; 2] {
        [0, 1].each(|side| &self.surfaces[side].pieces[self.pairs[pair].pieces[side] as usize])
    }

    #[inline]
    fn convex(&self, pair: usize) -> [&'a Convex<'a>; 2] {
        self.pieces(pair).each(|piece| &piece.convex)
    }

    /// A point inside the solid that a sliding `piece` is of. One triangle of a mesh does not tell
    /// which side of a face the mesh is on, so for that it is the middle of the whole.
    pub(super) fn middle(&self, piece: &Convex<'_>) -> Vec3 {
        if !matches!(piece.core, Core::Triangle(_)) {
            return piece.center();
        }
        let whole = &self.surfaces[self.slider].objects[0];
        let [least, most] = whole.kind.bounds().corners();
        whole.frame.apply((least + most) * 0.5)
    }

    /// The normals of the latest planes.
    pub(super) fn standing_normals(&self) -> impl Iterator<Item = Vec3> {
        self.recent.iter().map(|&plane| self.planes[plane as usize].separation.normal)
    }

    /// Leaves no pair open. The pairs that are likeliest to cover the others go first.
    pub(super) fn choose(&mut self) {
        let likely = self.settle_faces();
        for &pair in &likely {
            self.settle(pair);
            if self.is_sunk_and_hidden(pair) {
                self.try_faces(pair);
            }
        }
        for pass in 0.. {
            self.may_withdraw = pass < WITHDRAWING_PASSES;
            let count = self.planes.len();
            (0..self.pairs.len()).for_each(|pair| self.settle(pair));
            let mut is_left = false;
            for pair in 0..self.pairs.len() {
                if matches!(self.pairs[pair].state, State::Hidden(_))
                    && !self.try_cover(pair)
                    && pass == 0
                    && self.is_sunk_and_hidden(pair)
                {
                    self.try_faces(pair);
                    is_left |= self.is_sunk_and_hidden(pair);
                }
            }
            // A slanted point goes in through one triangle and ends under another, which it never
            // touches or which a hidden side covers.
            let is_split = pass == 0 && self.recent.len() > 1 && self.deepest > 0.0;
            for &pair in likely.iter().filter(|_| is_left || is_split) {
                if !self.lies_in_plane(pair) {
                    self.try_faces(pair);
                }
            }
            if self.planes.len() == count || !self.has_withdrawn && self.hidden.is_empty() {
                break;
            }
        }
    }

    /// Decides the pairs that a triangle's own plane can. Gives those that it nearly could.
    fn settle_faces(&mut self) -> SmallVec<[usize; 8]> {
        let (mut likely, mut center, side) = (SmallVec::new(), None, 1 - self.slider);
        for pair in 0..self.pairs.len() {
            let (face, body) = (self.convex(pair)[side], self.convex(pair)[self.slider]);
            if !matches!(face.core, Core::Triangle(_)) || body.half_space_normal().is_some() {
                continue;
            }
            let is_covered = self.try_cover(pair);
            if is_covered && self.lies_in_plane(pair) {
                continue;
            }
            let number = self.pairs[pair].pieces[self.slider];
            let (_, middle) = *center.insert(
                center
                    .filter(|(held, _)| *held == number)
                    .unwrap_or_else(|| (number, body.center())),
            );
            match over_face(face, body, middle, self.request.cutoff) {
                OverFace::Apart => self.pairs[pair].state = State::Apart,
                OverFace::Exactly(_) if is_covered => likely.push(pair),
                // One triangle of a mesh does not tell which side of a face the mesh is on.
                OverFace::Exactly(found)
                    if !(self.surfaces[self.slider].is_composite
                        && matches!(body.core, Core::Triangle(_))) =>
                {
                    self.deepest = max(self.deepest, -found.lower);
                    self.add_plane(pair, if side == 1 { found } else { found.swapped() });
                }
                OverFace::Exactly(_) | OverFace::Nearly => likely.push(pair),
                OverFace::Beside => {}
            }
        }
        likely
    }

    /// Whether the pair's ground is a triangle in the very plane that covers it.
    fn lies_in_plane(&self, pair: usize) -> bool {
        let (side, State::Under(plane)) = (1 - self.slider, self.pairs[pair].state) else {
            return false;
        };
        let plane = &self.planes[plane as usize];
        let (ground, down) = (self.convex(pair)[side], -outward(side, plane.separation.normal));
        2.0 * ground.radius - height(ground, down) >= plane.heights[side] - self.surfaces[side].weld
    }

    fn is_sunk_and_hidden(&self, pair: usize) -> bool {
        matches!(self.pairs[pair].state, State::Hidden(own) if self.hidden[own as usize].lower < 0.0)
    }

    /// Decides a pair that is open, or whose plane was withdrawn.
    #[inline]
    fn settle(&mut self, pair: usize) {
        let is_open = match self.pairs[pair].state {
            State::Open => true,
            State::Under(plane) => self.planes[plane as usize].is_withdrawn,
            State::Apart | State::Hidden(_) => false,
        };
        if is_open && !self.try_cover(pair) {
            self.solve(pair);
        }
    }

    fn solve(&mut self, pair: usize) {
        let pieces = self.convex(pair);
        let found =
            self.solved.get(pair).copied().or_else(|| separate_leaves(pieces, &self.request));
        let Some(mut separation) = found.filter(|found| found.upper <= self.request.cutoff) else {
            self.pairs[pair].state = State::Apart;
            return;
        };
        self.deepest = max(self.deepest, -separation.lower);
        // There is only one way out of a half-space, and nothing hides the only pair of solids.
        let is_alone = self.pairs.len() == 1
            && !self.surfaces.iter().any(|surface| surface.has_cells)
            && pieces.iter().all(|piece| matches!(piece.core, Core::Local(_)));
        if pieces[0].half_space_normal().or(pieces[1].half_space_normal()).is_none() && !is_alone {
            let on_face = [0, 1].each(|side| {
                self.surfaces[side].is_composite
                    && snap_to_face(pieces, side, &mut separation, &self.scale)
            });
            if self.is_hidden(pieces, &separation, on_face) {
                self.pairs[pair].state = State::Hidden(self.hidden.len() as u32);
                return self.hidden.push(separation);
            }
        }
        self.add_plane(pair, separation);
    }

    #[inline]
    fn covers(&self, plane: &ContactPlane, pair: usize) -> bool {
        let (pieces, normal) = (self.pairs[pair].pieces, plane.separation.normal);
        [1, 0].into_iter().all(|side| {
            let surface = &self.surfaces[side];
            pieces[side] == self.pairs[plane.pair].pieces[side]
                || height(&surface.pieces[pieces[side] as usize].convex, outward(side, normal))
                    <= plane.heights[side] + surface.weld
        })
    }

    fn try_cover(&mut self, pair: usize) -> bool {
        let cover =
            self.recent.iter().rfind(|&&plane| self.covers(&self.planes[plane as usize], pair));
        cover.is_some_and(|&plane| {
            self.pairs[pair].state = State::Under(plane);
            true
        })
    }

    #[inline]
    fn plane_of(&self, pair: usize, separation: Separation) -> ContactPlane {
        let pieces = self.convex(pair);
        let heights = [0, 1].each(|side| height(pieces[side], outward(side, separation.normal)));
        ContactPlane { separation, pair, heights, is_withdrawn: false }
    }

    fn add_plane(&mut self, pair: usize, separation: Separation) {
        let (plane, number) = (self.plane_of(pair, separation), self.planes.len() as u32);
        for place in (0..self.recent.len()).rev() {
            let earlier = self.recent[place] as usize;
            if self.may_withdraw && self.covers(&plane, self.planes[earlier].pair) {
                (self.planes[earlier].is_withdrawn, self.has_withdrawn) = (true, true);
                self.recent.remove(place);
            }
        }
        if self.recent.len() == RECENT {
            self.recent.remove(0);
        }
        self.recent.push(number);
        self.planes.push(plane);
        self.pairs[pair].state = State::Under(number);
    }

    /// Whether every deepest point is hidden. A triangle's own face never is: a wall rises from the
    /// edge of every floor.
    fn is_hidden(
        &self,
        pieces: [&Convex<'_>; 2],
        separation: &Separation,
        on_face: [bool; 2],
    ) -> bool {
        let normal = separation.normal;
        let ways = [-normal, normal];
        let levels = [0, 1].each(|side| {
            (self.surfaces[side].is_composite
                && !(on_face[side] && pieces[side].plane_normal().is_some()))
            .then(|| height(pieces[side], ways[side]))
        });
        let hides = |points: [Vec3; 2], room: f64| {
            (0..2).any(|side| {
                levels[side].is_some_and(|level| {
                    self.surfaces[side].hides_within(
                        self.surfaces[side].weld + room,
                        points[side],
                        ways[side],
                        level,
                    )
                })
            })
        };
        if !hides(
            [
                separation.first - normal * pieces[0].radius,
                separation.second + normal * pieces[1].radius,
            ],
            0.0,
        ) {
            return false;
        }
        // Along an edge or over a face the solver's point is one of many, and another may be clear.
        let (mut own, mut other, mut found) = (Facet::new(), Facet::new(), Candidates::new());
        own.set(pieces[0], -normal, &self.scale.focus);
        other.set(pieces[1], normal, &self.scale.focus);
        let facing = FacingPieces {
            pieces,
            facets: [&own, &other],
            normal,
            slider: 0,
            has_corners: [true; 2],
        };
        let scale = Scale { shallowest: -separation.upper - self.scale.slack, ..self.scale };
        facing.clip(&scale, f64::INFINITY, &mut found);
        found.len() < 2 || found.iter().all(|found| hides(found.points, CLEAR * self.scale.slack))
    }

    /// A corner that is sunk into a join leaves each piece soonest by the side. Looks for a face of
    /// the pair's ground that such a corner is under, and makes a plane of it.
    fn try_faces(&mut self, pair: usize) {
        let (side, pieces) = (1 - self.slider, self.convex(pair));
        let (face, body, ground) = (pieces[side], pieces[self.slider], &self.surfaces[side]);
        if !ground.is_composite || body.half_space_normal().is_some() {
            return;
        }
        let (middle, center) = (self.middle(body), body.center());
        let is_solid = face.plane_normal().is_none();
        let axes = face.frame.linear.columns().into_iter().flat_map(|axis| [axis, -axis]);
        let toward = [center - face.center()].into_iter().chain(axes.filter(|_| is_solid));
        let mut best = None::<Separation>;
        for up in toward.filter_map(|way| face.face_normal(way.unit()?, &self.scale.focus)) {
            let (lowest, level) = (body.support(-up), height(face, up));
            let (tip, above) = (lowest - up * body.radius, center.dot(up) - level);
            let depth = level - tip.dot(up);
            let foot = tip + up * depth;
            // The body goes through the face's plane here, and must not do so beside the surface.
            let entry = tip.lerp(center, depth / (depth + max(above, 0.0)));
            let is_real = || {
                is_near(face, foot, ground.weld)
                    && !(is_solid && ground.hides(foot, up, level))
                    && !self.surfaces[self.slider].hides(tip, -up, -tip.dot(up))
                    && (depth <= DEEPER * self.deepest
                        || middle.dot(up) >= level - ground.weld
                            && ground.surrounds(foot, up, depth)
                            && ground.surrounds(entry, up, depth))
            };
            if depth > 0.0
                && above >= -ground.weld
                && best.is_none_or(|best| -depth > best.lower)
                && is_real()
            {
                let radius = body.radius + face.radius;
                best = Some(along_face(up, lowest, depth - radius, radius));
            }
        }
        if let Some(found) = best {
            let found = if side == 1 { found } else { found.swapped() };
            // A pair that has a plane already gives it up only for one that explains every other too.
            let is_placed = matches!(self.pairs[pair].state, State::Under(plane) if self.planes[plane as usize].separation.lower < 0.0);
            let plane = self.plane_of(pair, found);
            let explains = |other: usize| {
                self.pairs[other].state == State::Apart || self.covers(&plane, other)
            };
            if !is_placed || (0..self.pairs.len()).all(explains) {
                self.add_plane(pair, found);
            }
        }
    }
}
