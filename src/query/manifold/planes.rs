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

use super::facet::Facet;
use super::points::{Candidates, FacingPieces, Scale};
use super::surface::{ContactSurface, height, is_near};
use crate::math::{Each, Vec3, max};
use crate::query::narrow::{along, separate};
use crate::shape::{Convex, Core, Piece};
use crate::solver::{Request, Separation};

/// A normal within this angle of a face's own is taken for it.
pub(super) const ALONG_FACE: f64 = 2e-3;
/// So is one within this angle that parts the pieces no sooner. Past it the two are different ways
/// out that happen to tie, and the solver's points would not fit the face's normal.
const NEAR_FACE: f64 = 0.06;
/// A depth along a face's normal is believed up to this many times the deepest pair's own.
pub(super) const DEEPER: f64 = 1.3;
/// Only the latest planes are tried as covers, which keeps the cost linear on a rough surface.
const RECENT: usize = 12;
/// Planes can withdraw each other in a cycle, so after this many passes none is withdrawn.
const WITHDRAWING_PASSES: usize = 2;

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

pub(super) struct ContactPlane {
    /// That of its pair, along the plane's normal.
    pub(super) separation: Separation,
    pub(super) pair: usize,
    /// How far each side reaches toward the other.
    pub(super) heights: [f64; 2],
    is_withdrawn: bool,
}

/// The way that the normal points out of one side.
#[inline(always)]
pub(super) fn outward(side: usize, normal: Vec3) -> Vec3 {
    if side == 0 { -normal } else { normal }
}

pub(super) struct Planes<'a> {
    pub(super) surfaces: &'a [ContactSurface<'a>; 2],
    pub(super) pairs: &'a mut [PiecePair],
    pub(super) planes: SmallVec<[ContactPlane; 24]>,
    pub(super) hidden: SmallVec<[Separation; 24]>,
    /// The greatest depth of any pair's own way out.
    pub(super) deepest: f64,
    recent: SmallVec<[u32; RECENT]>,
    may_withdraw: bool,
    request: Request,
    scale: Scale,
}

/// What a triangle's own plane says about a convex piece over it.
enum OverFace {
    Apart,
    /// This is their shortest way out.
    Exactly(Separation),
    /// The piece's lowest point is over the triangle, but near its edge.
    Nearly,
    Beside,
}

impl<'a> Planes<'a> {
    #[inline(always)]
    pub(super) fn new(
        surfaces: &'a [ContactSurface<'a>; 2],
        pairs: &'a mut [PiecePair],
        request: Request,
        scale: Scale,
    ) -> Self {
        let (planes, hidden, recent) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
        Self {
            surfaces,
            pairs,
            planes,
            hidden,
            deepest: f64::NEG_INFINITY,
            recent,
            may_withdraw: true,
            request,
            scale,
        }
    }

    #[inline(always)]
    pub(super) fn pieces(&self, pair: usize) -> [&'a Piece<'a>; 2] {
        [0, 1].each(|side| &self.surfaces[side].pieces[self.pairs[pair].pieces[side] as usize])
    }

    #[inline(always)]
    fn convex(&self, pair: usize) -> [&'a Convex<'a>; 2] {
        self.pieces(pair).each(|piece| &piece.convex)
    }

    /// The normals of the latest planes.
    pub(super) fn standing_normals(&self) -> impl Iterator<Item = Vec3> {
        self.recent.iter().map(|&plane| self.planes[plane as usize].separation.normal)
    }

    /// Leaves no pair open. The pairs that are likeliest to cover the others go first.
    pub(super) fn choose(&mut self) {
        let mut likely = SmallVec::<[usize; 8]>::new();
        for pair in 0..self.pairs.len() {
            if self.try_cover(pair) {
                continue;
            }
            match self.over_face(pair) {
                OverFace::Apart => self.pairs[pair].state = State::Apart,
                OverFace::Exactly(separation) => {
                    self.deepest = max(self.deepest, -separation.lower);
                    self.add_plane(pair, separation);
                }
                OverFace::Nearly => likely.push(pair),
                OverFace::Beside => {}
            }
        }
        for pair in likely {
            if self.settle(pair) {
                self.try_faces(pair);
            }
        }
        for pass in 0.. {
            self.may_withdraw = pass < WITHDRAWING_PASSES;
            let count = self.planes.len();
            for pair in 0..self.pairs.len() {
                self.settle(pair);
            }
            for pair in 0..self.pairs.len() {
                if matches!(self.pairs[pair].state, State::Hidden(_))
                    && !self.try_cover(pair)
                    && pass == 0
                {
                    self.try_faces(pair);
                }
            }
            if self.planes.len() == count {
                break;
            }
        }
    }

    /// Decides a pair that is open, or whose plane was withdrawn. Gives whether it is now hidden.
    fn settle(&mut self, pair: usize) -> bool {
        match self.pairs[pair].state {
            State::Open => {}
            State::Under(plane) if self.planes[plane as usize].is_withdrawn => {}
            _ => return false,
        }
        if self.try_cover(pair) {
            return false;
        }
        let [first, second] = self.convex(pair);
        let found = separate(first, second, &self.request).ok();
        let Some(mut separation) = found.filter(|found| found.upper <= self.request.cutoff) else {
            self.pairs[pair].state = State::Apart;
            return false;
        };
        self.deepest = max(self.deepest, -separation.lower);
        // There is only one way out of a half-space.
        if first.half_space_normal().or(second.half_space_normal()).is_none() {
            let on_face = self.snap_to_face([first, second], &mut separation);
            if self.is_hidden([first, second], &separation, on_face) {
                self.pairs[pair].state = State::Hidden(self.hidden.len() as u32);
                self.hidden.push(separation);
                return true;
            }
        }
        self.add_plane(pair, separation);
        false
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

    fn add_plane(&mut self, pair: usize, separation: Separation) {
        let pieces = self.convex(pair);
        let heights = [0, 1].each(|side| height(pieces[side], outward(side, separation.normal)));
        let (plane, number) = (
            ContactPlane { separation, pair, heights, is_withdrawn: false },
            self.planes.len() as u32,
        );
        for place in (0..self.recent.len()).rev() {
            let earlier = self.recent[place] as usize;
            if self.may_withdraw && self.covers(&plane, self.planes[earlier].pair) {
                self.planes[earlier].is_withdrawn = true;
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

    /// For a triangle and one whole convex object.
    ///
    /// Let the lowest point be `d` below the triangle and at least `d` inside each edge. A way out
    /// that leans by `a` from the normal is then at least `d cos a + d sin a` long, so none is shorter.
    fn over_face(&self, pair: usize) -> OverFace {
        let side = usize::from(!self.surfaces[0].is_composite);
        let pieces = self.convex(pair);
        let (face, body) = (pieces[side], pieces[1 - side]);
        let Core::Triangle(corners @ [a, b, c]) = face.core else { return OverFace::Beside };
        let is_plain =
            !self.surfaces[1 - side].is_composite || !matches!(body.core, Core::Triangle(_));
        let Some(front) =
            face.plane_normal().filter(|_| is_plain && body.half_space_normal().is_none())
        else {
            return OverFace::Beside;
        };
        let center = body.center();
        let up = front.facing(center - a);
        let lowest = body.support(-up);
        let (depth, above) = ((a - lowest).dot(up), (center - a).dot(up));
        let separation = -depth - face.radius - body.radius;
        if separation > self.request.cutoff {
            return OverFace::Apart;
        }
        let edges = [b - a, c - b, a - c];
        let is_inside = |point: Vec3, room: f64| {
            (0..3).all(|edge| {
                let inside = edges[edge].cross(point - corners[edge]).dot(front);
                inside >= 0.0 && inside * inside >= room * room * edges[edge].length_squared()
            })
        };
        if !is_inside(lowest, 0.0) {
            return OverFace::Beside;
        }
        // The body must pass through the triangle, and not reach under it from the side.
        let pierces = || {
            above >= depth
                && is_inside(lowest, depth)
                && is_inside(lowest.lerp(center, depth / (depth + above)), 0.0)
        };
        if self.surfaces[1 - side].is_composite || depth > 0.0 && !pierces() {
            return OverFace::Nearly;
        }
        OverFace::Exactly(along_face(side, up, lowest, depth, separation))
    }

    /// Against a curved shape the solver stops short of a face's exact normal, which would split a
    /// flat floor into patches. Gives the side whose triangle or polygon now has the normal.
    fn snap_to_face(&self, pieces: [&Convex<'_>; 2], separation: &mut Separation) -> [bool; 2] {
        let found = separation.normal;
        let mut on_face = [false; 2];
        for side in (0..2).filter(|&side| self.surfaces[side].is_composite) {
            let Some(face) = pieces[side].face_normal(outward(side, found), self.scale.focus)
            else {
                continue;
            };
            let (face, squared_sine) = (outward(side, face), face.cross(found).length_squared());
            if squared_sine <= ALONG_FACE * ALONG_FACE
                || squared_sine <= NEAR_FACE * NEAR_FACE
                    && along(pieces[0], pieces[1], face) >= separation.lower - self.scale.tolerance
            {
                separation.normal = face;
                on_face[side] = !matches!(pieces[side].core, Core::Local(_));
            }
        }
        on_face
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
            (self.surfaces[side].is_composite && !on_face[side])
                .then(|| height(pieces[side], ways[side]))
        });
        let hides = |points: [Vec3; 2]| {
            (0..2).any(|side| {
                levels[side]
                    .is_some_and(|level| self.surfaces[side].hides(points[side], ways[side], level))
            })
        };
        if !hides([
            separation.first - normal * pieces[0].radius,
            separation.second + normal * pieces[1].radius,
        ]) {
            return false;
        }
        // Along an edge or over a face the solver's point is one of many, and another may be clear.
        let (mut own, mut other, mut found) = (Facet::new(), Facet::new(), Candidates::new());
        own.set(pieces[0], -normal, self.scale.focus);
        other.set(pieces[1], normal, self.scale.focus);
        let facing = FacingPieces {
            pieces,
            facets: [&own, &other],
            normal,
            slider: 0,
            has_corners: [true; 2],
        };
        let scale = Scale { shallowest: -separation.upper - self.scale.slack, ..self.scale };
        facing.clip(&scale, f64::INFINITY, &mut found);
        found.len() < 2 || found.iter().all(|candidate| hides(candidate.points))
    }

    /// A corner that is sunk into a join leaves each piece soonest by the side. For such a hidden
    /// pair, looks for the face that the corner is under.
    fn try_faces(&mut self, pair: usize) {
        if !matches!(self.pairs[pair].state, State::Hidden(own) if self.hidden[own as usize].lower < 0.0)
        {
            return;
        }
        let pieces = self.convex(pair);
        let mut best = None::<Separation>;
        for side in (0..2).filter(|&side| self.surfaces[side].is_composite) {
            let (face, body, surface) = (pieces[side], pieces[1 - side], &self.surfaces[side]);
            let is_solid = face.plane_normal().is_none();
            let axes = face.frame.linear.columns().into_iter().flat_map(|axis| [axis, -axis]);
            let toward =
                [body.center() - face.center()].into_iter().chain(axes.filter(|_| is_solid));
            for up in toward.filter_map(|way| face.face_normal(way.unit()?, self.scale.focus)) {
                let (lowest, level) = (body.support(-up), height(face, up));
                let depth = level - lowest.dot(up) + body.radius;
                let foot = lowest + up * (depth - body.radius);
                let is_real = || {
                    is_near(face, foot, surface.weld)
                        && !(is_solid && surface.hides(foot, up, level))
                        && !self.surfaces[1 - side].hides(
                            lowest - up * body.radius,
                            -up,
                            height(body, -up),
                        )
                        && (depth <= DEEPER * self.deepest || surface.surrounds(foot, up, depth))
                };
                if depth > 0.0 && best.is_none_or(|best| -depth > best.lower) && is_real() {
                    best = Some(along_face(
                        side,
                        up,
                        lowest,
                        depth - body.radius - face.radius,
                        -depth,
                    ));
                }
            }
        }
        best.into_iter().for_each(|separation| self.add_plane(pair, separation));
    }
}

/// The separation along the normal `up` of one side's face, from the other core's `lowest` point,
/// which is `depth` below that core.
fn along_face(side: usize, up: Vec3, lowest: Vec3, depth: f64, value: f64) -> Separation {
    let found = Separation {
        first: lowest,
        second: lowest + up * depth,
        normal: up,
        lower: value,
        upper: value,
        shared: None,
    };
    if side == 1 { found } else { found.swapped() }
}
