//! Joins the points of many pairs of pieces into patches that share a normal, and names them.

use alloc::collections::BTreeMap;

use smallvec::SmallVec;

use super::contacts::Manifold;
use super::points::{Candidate, Origin};
use super::reduce::{highest, reduce};
use crate::math::{Each, Vec3};
use crate::query::pair::Pair;
use crate::shape::{Piece, compass};
use crate::sort::sort_by_key;

/// Patches whose normals have a cosine above this are one: a quarter of a degree.
const SAME_NORMAL: f64 = 0.999_99;
/// With this many points the patches are thinned, so that a few patches need no allocation.
const CROWD: usize = 128;
/// This many patches are searched one by one; any more are looked up by their rounded normal.
const LISTED: usize = 24;

/// Takes each manifold, so that a scene can have them in a list of its own.
pub(super) type Emit<'a> = &'a mut dyn FnMut(Manifold);

#[derive(Clone, Copy, Debug)]
struct PatchPoint {
    candidate: Candidate,
    /// The id before the pieces were mixed in. Its order is the same on any surface.
    names: u64,
    parts: [u32; 2],
    patch: u32,
}

impl AsRef<Candidate> for PatchPoint {
    #[inline]
    fn as_ref(&self) -> &Candidate {
        &self.candidate
    }
}

pub(super) struct Patches {
    /// The normal and the children of each.
    headings: SmallVec<[(Vec3, [usize; 2]); LISTED]>,
    unlisted: BTreeMap<([usize; 2], [i16; 3]), usize>,
    points: SmallVec<[PatchPoint; CROWD]>,
    /// How many points call for the next thinning.
    crowd: usize,
    /// Each patch so far has at most four points of one facet, which lie together and are distinct.
    is_tidy: bool,
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// What a piece adds to the id of a point on its inside, and of one on its corners or edges.
fn piece_hashes(piece: &Piece<'_>, normal: Vec3) -> [u64; 2] {
    let child = mix(0, piece.body.child.into());
    // A corner keeps its id as it slides from one triangle or cell to the next, but it can rest on
    // a floor and on a wall of one mesh at once.
    let facing = piece.body.frame.linear.project(normal);
    let facing = facing
        .to_array()
        .each(|share| (share.abs() > 0.75 * facing.abs().largest()).then_some(share > 0.0));
    let way = facing
        .into_iter()
        .fold(0, |way, sign| way << 2 | sign.map_or(0, |is_positive| 1 + u64::from(is_positive)));
    [mix(child, way << 32), mix(child, piece.id.into())]
}

/// With the [`piece_hashes`] of both sides in its id.
#[inline]
fn named(candidate: &Candidate, hashes: &[[u64; 2]; 2]) -> Candidate {
    let [first, second] =
        [0, 1].each(|side| hashes[side][usize::from(candidate.names()[side] != 0)]);
    Candidate { id: mix(mix(first, candidate.id), second) >> 1, ..*candidate }
}

/// What [`Patches`] makes of up to four points that nothing joins.
#[inline]
pub(super) fn lone_patch(
    normal: Vec3,
    points: &[Candidate],
    pieces: [&Piece<'_>; 2],
    pair: &Pair<'_>,
) -> Manifold {
    let (hashes, [first, second]) =
        (pieces.each(|piece| piece_hashes(piece, normal)), pieces.each(Piece::source));
    Manifold::new(normal.to_vector(), [first.child, second.child], points.len(), |index| {
        named(&points[index], &hashes).rounded(pair, [first.part, second.part])
    })
}

impl Patches {
    #[inline]
    pub(super) fn new() -> Self {
        let (headings, points) = (SmallVec::new(), SmallVec::new());
        Self { headings, unlisted: BTreeMap::new(), points, crowd: CROWD, is_tidy: true }
    }

    pub(super) fn add(&mut self, normal: Vec3, candidates: &[Candidate], pieces: [&Piece<'_>; 2]) {
        if candidates.is_empty() {
            return;
        }
        let ((patch, hashes), parts) =
            (self.start(normal, pieces), pieces.each(|piece| piece.source().part as u32));
        self.is_tidy &= candidates.len() <= 4;
        for candidate in candidates {
            self.push(candidate, patch, &hashes, parts);
        }
    }

    /// Adds corners of one facet, each with the pieces that it is on. All have the same children.
    pub(super) fn add_corners<'a>(
        &mut self,
        normal: Vec3,
        corners: impl Iterator<Item = (Candidate, [&'a Piece<'a>; 2])>,
    ) {
        let mut shared = None;
        for (candidate, pieces) in corners {
            let (patch, hashes) = *shared.get_or_insert_with(|| self.start(normal, pieces));
            self.push(&candidate, patch, &hashes, pieces.each(|piece| piece.source().part as u32));
        }
    }

    #[inline]
    fn start(&mut self, normal: Vec3, pieces: [&Piece<'_>; 2]) -> (u32, [[u64; 2]; 2]) {
        let patch = self.patch(normal, pieces.each(|piece| piece.body.child as usize));
        (patch as u32, pieces.each(|piece| piece_hashes(piece, normal)))
    }

    #[inline]
    fn push(&mut self, candidate: &Candidate, patch: u32, hashes: &[[u64; 2]; 2], parts: [u32; 2]) {
        if self.points.len() == self.crowd {
            self.thin();
        }
        self.points.push(PatchPoint {
            candidate: named(candidate, hashes),
            names: candidate.id,
            parts,
            patch,
        });
    }

    fn patch(&mut self, normal: Vec3, children: [usize; 2]) -> usize {
        let joins = |(other, held): &(Vec3, [usize; 2])| {
            *held == children && other.dot(normal) > SAME_NORMAL
        };
        let new = self.headings.len();
        let patch = self.headings.iter().take(LISTED).position(joins).unwrap_or_else(|| {
            if new < LISTED {
                return new;
            }
            // Normals in one cell are within `SAME_NORMAL` of each other.
            let cell = normal.to_array().each(|share| (share * 400.0 + 400.5) as i16);
            *self.unlisted.entry((children, cell)).or_insert(new)
        });
        if patch == new {
            self.headings.push((normal, children));
        } else {
            self.is_tidy = false;
        }
        patch
    }

    /// An order that does not depend on which piece gave a point, so that ties always go the same way.
    fn sort(&mut self) {
        let key = |point: &PatchPoint| {
            (point.patch, point.candidate.origin, point.names, point.candidate.id)
        };
        self.points.sort_unstable_by(|a, b| {
            let deeper = || {
                b.candidate
                    .depth
                    .partial_cmp(&a.candidate.depth)
                    .unwrap_or(core::cmp::Ordering::Equal)
            };
            key(a).cmp(&key(b)).then_with(deeper).then(a.parts.cmp(&b.parts))
        });
        // Each triangle around a corner may have reported it.
        self.points.dedup_by_key(|point| key(point));
    }

    /// Keeps of each patch its corners, its deepest point and its outermost all around.
    fn thin(&mut self) {
        self.sort();
        let mut kept = SmallVec::new();
        for patch in self.points.chunk_by(|a, b| a.patch == b.patch) {
            let (normal, candidates) = (
                self.headings[patch[0].patch as usize].0,
                patch.iter().map(|point| &point.candidate),
            );
            let across = normal.perpendicular();
            let along = normal.cross(across);
            let mut wanted = SmallVec::<[usize; 17]>::new();
            wanted.push(highest(candidates.clone().map(|candidate| candidate.depth)));
            wanted.extend(compass().map(|(cosine, sine)| across * cosine + along * sine).map(
                |way| highest(candidates.clone().map(|candidate| candidate.point().dot(way))),
            ));
            let keeps = |&place: &usize| {
                patch[place].candidate.origin < Origin::Crossing || wanted.contains(&place)
            };
            kept.extend((0..patch.len()).filter(keeps).map(|place| patch[place]));
        }
        self.crowd = CROWD.max(2 * kept.len());
        self.points = kept;
    }

    pub(super) fn finish(&mut self, pair: &Pair<'_>, emit: Emit<'_>) {
        if !self.is_tidy {
            self.sort();
        }
        let (mut kept, mut start) = (SmallVec::<[usize; 4 * LISTED]>::new(), 0);
        for patch in self.points.chunk_by(|a, b| a.patch == b.patch) {
            let chosen =
                reduce(patch, self.is_tidy, self.headings[patch[0].patch as usize].0, pair);
            chosen.places().iter().for_each(|place| kept.push(start + place));
            start += patch.len();
        }
        let points = &mut self.points[..];
        // Children are in the ids, so only patches of the same two can share one.
        let headings = &self.headings[..];
        let shares =
            |later: usize| headings[..later].iter().any(|earlier| earlier.1 == headings[later].1);
        if headings.len() > LISTED || (1..headings.len()).any(shares) {
            make_ids_distinct(points, &kept);
        }
        for places in kept.chunk_by(|&a, &b| points[a].patch == points[b].patch) {
            let (normal, children) = self.headings[points[places[0]].patch as usize];
            emit(Manifold::new(normal.to_vector(), children, places.len(), |index| {
                let point = &points[places[index]];
                point.candidate.rounded(pair, point.parts.each(|part| part as usize))
            }));
        }
    }
}

/// One corner can be in two patches. The ids have a spare bit, so there is room to count up from any.
fn make_ids_distinct(points: &mut [PatchPoint], kept: &[usize]) {
    // Most lists are short and have no repeat, which is quicker to see than to sort.
    let id = |place: usize| points[place].candidate.id;
    let repeats =
        |later: usize| kept[..later].iter().any(|&earlier| id(earlier) == id(kept[later]));
    if kept.len() > 24 || (1..kept.len()).any(repeats) {
        let mut order = SmallVec::<[usize; 4 * LISTED]>::from_slice(kept);
        // By part, since the order of the patches changes as their depths do.
        sort_by_key(&mut order, |&place| (id(place), points[place].parts));
        let mut unused = 0;
        for place in order {
            let id = &mut points[place].candidate.id;
            *id = unused.max(*id);
            unused = *id + 1;
        }
    }
}
