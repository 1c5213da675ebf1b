//! Joins contact points that share a normal into patches, and keeps four points of each.

use alloc::collections::BTreeMap;

use smallvec::SmallVec;

use super::contacts::{ContactId, ContactPoint, Contacts, Manifold};
use crate::math::{Vec3, max};
use crate::query::pair::Pair;
use crate::shape::{Source, compass};

/// Patches whose normals have a cosine above this are one: a quarter of a degree.
const SAME_NORMAL: f64 = 0.999_99;
/// A point must beat an earlier one by this share to replace it, so that jitter keeps the choice.
const STICKINESS: f64 = 1e-3;
/// With this many points the patches are thinned, so that a few patches need no allocation.
const CROWD: usize = 96;
/// This many patches are searched one by one; any more are looked up by their rounded normal.
const LISTED: usize = 16;

/// A point that may end up in a manifold, in the pair's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) points: [Vec3; 2],
    pub(crate) depth: f64,
    pub(crate) id: u64,
    pub(crate) origin: Origin,
}

/// What made a point, with the most lasting first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// A corner of a convex shape, which is on the outline of the whole patch.
    FirstCorner,
    SecondCorner,
    /// Two edges, or a vertex of a surface.
    Crossing,
    /// The solver's deepest point, which on a curved shape is only near the true one.
    Estimate,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    candidate: Candidate,
    parts: [usize; 2],
    patch: usize,
}

impl Member {
    /// A corner stays where it is, while the point under it shifts near a triangle's edge.
    fn point(&self) -> Vec3 {
        self.candidate.points[usize::from(self.candidate.origin == Origin::SecondCorner)]
    }

    fn is_corner(&self) -> bool {
        self.candidate.origin < Origin::Crossing
    }
}

pub(crate) struct Patches {
    /// The normal and the children of each.
    headings: SmallVec<[(Vec3, [usize; 2]); LISTED]>,
    unlisted: BTreeMap<([usize; 2], [i16; 3]), usize>,
    members: SmallVec<[Member; CROWD]>,
    /// How many members call for the next thinning.
    crowd: usize,
}

impl Patches {
    pub(crate) fn new() -> Self {
        let (headings, members) = (SmallVec::new(), SmallVec::new());
        Self { headings, unlisted: BTreeMap::new(), members, crowd: CROWD }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub(crate) fn add(&mut self, normal: Vec3, candidate: Candidate, sources: [Source; 2]) {
        let patch = self.patch(normal, sources.map(|source| source.child));
        if self.members.len() == self.crowd {
            self.thin();
        }
        self.members.push(Member { candidate, parts: sources.map(|source| source.part), patch });
    }

    fn patch(&mut self, normal: Vec3, children: [usize; 2]) -> usize {
        let joins = |(other, held): &(Vec3, [usize; 2])| {
            *held == children && other.dot(normal) > SAME_NORMAL
        };
        let fresh = self.headings.len();
        let patch = self.headings.iter().take(LISTED).position(joins).unwrap_or_else(|| {
            if fresh < LISTED {
                return fresh;
            }
            // Normals in one cell are within `SAME_NORMAL` of each other.
            let cell = normal.to_array().map(|share| (share * 400.0 + 400.5) as i16);
            *self.unlisted.entry((children, cell)).or_insert(fresh)
        });
        if patch == fresh {
            self.headings.push((normal, children));
        }
        patch
    }

    /// An order that does not depend on how the pieces were found, so that ties always go the same
    /// way.
    fn sort(&mut self) {
        let key = |member: &Member| (member.patch, member.candidate.origin, member.candidate.id);
        self.members.sort_unstable_by(|a, b| {
            let deeper = || b.candidate.depth.total_cmp(&a.candidate.depth);
            key(a).cmp(&key(b)).then_with(deeper).then(a.parts.cmp(&b.parts))
        });
        // Each triangle around a corner may have reported it.
        self.members.dedup_by_key(|member| key(member));
    }

    /// Keeps of each patch its corners, its deepest point and its outermost all around.
    fn thin(&mut self) {
        self.sort();
        let mut kept = SmallVec::new();
        for patch in self.members.chunk_by(|a, b| a.patch == b.patch) {
            let normal = self.headings[patch[0].patch].0;
            let across = normal.perpendicular();
            let along = normal.cross(across);
            let mut wanted = SmallVec::<[usize; 17]>::new();
            wanted.push(highest(patch, |member| member.candidate.depth));
            wanted.extend(compass().map(|(cosine, sine)| {
                highest(patch, |member| member.point().dot(across * cosine + along * sine))
            }));
            let keeps = |&index: &usize| patch[index].is_corner() || wanted.contains(&index);
            kept.extend((0..patch.len()).filter(keeps).map(|index| patch[index]));
        }
        self.crowd = CROWD.max(2 * kept.len());
        self.members = kept;
    }

    pub(crate) fn finish(&mut self, pair: &Pair<'_>) -> Contacts {
        self.sort();
        let mut chosen = SmallVec::<[Member; 16]>::new();
        for patch in self.members.chunk_by(|a, b| a.patch == b.patch) {
            chosen.extend(choose(patch, self.headings[patch[0].patch].0, pair));
        }
        // One corner can be in two patches. The spare bit leaves room to count up from any id.
        chosen.sort_unstable_by_key(|member| (member.candidate.id, member.parts, member.patch));
        let mut unused = 0;
        for Member { candidate, .. } in &mut chosen {
            candidate.id = (candidate.id >> 1).max(unused);
            unused = candidate.id + 1;
        }
        if self.headings.len() > 1 {
            chosen.sort_unstable_by_key(|member| (member.patch, member.candidate.id));
        }

        let point = |&Member { candidate, parts, .. }: &Member| ContactPoint {
            first: pair.world(candidate.points[0]),
            second: pair.world(candidate.points[1]),
            depth: candidate.depth as f32,
            id: ContactId(candidate.id),
            first_part: parts[0],
            second_part: parts[1],
        };
        let manifold = |patch: &[Member]| {
            let (normal, [first_child, second_child]) = self.headings[patch[0].patch];
            let points = core::array::from_fn(|index| point(patch.get(index).unwrap_or(&patch[0])));
            let normal = normal.to_vector();
            Manifold { normal, first_child, second_child, points, len: patch.len() }
        };
        Contacts(chosen.chunk_by(|a, b| a.patch == b.patch).map(manifold).collect())
    }
}

/// The index of the first of the highest scores.
fn highest(members: &[Member], score: impl Fn(&Member) -> f64) -> usize {
    let better = |best: (usize, f64), (index, score): (usize, f64)| {
        if score > best.1 { (index, score) } else { best }
    };
    members.iter().map(score).enumerate().fold((0, f64::NEG_INFINITY), better).0
}

/// The first member whose score is above `least` and is not clearly beaten.
fn best(members: &[Member], least: f64, score: impl Fn(Vec3) -> f64) -> Option<Member> {
    let (mut best, mut bar) = (None, least);
    for member in members {
        let score = score(member.point());
        if score > bar {
            (best, bar) = (Some(member), score * (1.0 + STICKINESS));
        }
    }
    best.copied()
}

/// Up to four members that span as much of the patch as they can, one of them deepest. Depth is
/// looked at last: on a patch that is all but level, jitter decides which point is deepest.
fn choose(patch: &[Member], normal: Vec3, pair: &Pair<'_>) -> SmallVec<[Member; 4]> {
    let between = |a: Vec3, b: Vec3| (a - b).cross(normal).length();
    let exact = patch.partition_point(|member| member.candidate.origin != Origin::Estimate);
    let outline = if exact == 0 { patch } else { &patch[..exact] };
    let furthest =
        |from: Vec3| best(outline, -1.0, |point| between(point, from)).unwrap_or(patch[0]);
    let a = if patch[0].is_corner() { patch[0] } else { furthest(patch[0].point()) };
    let b = furthest(a.point());
    let width = between(a.point(), b.point());
    let apart = STICKINESS * max(width / 2.0, 0.1 * pair.size) + pair.tolerance;

    let mut chosen = SmallVec::<[Member; 4]>::new();
    chosen.push(a);
    if width > apart {
        chosen.push(b);
        let (a, b) = (a.point(), b.point());
        let left_of =
            |start: Vec3, end: Vec3, point: Vec3| (end - start).cross(point - start).dot(normal);
        if let Some(third) = best(outline, apart * width, |point| left_of(a, b, point).abs()) {
            let c = third.point();
            let outward = -1f64.copysign(left_of(a, b, c));
            let added_area = |point: Vec3| {
                let beyond = |start: Vec3, end: Vec3| outward * left_of(start, end, point);
                max(beyond(a, b), max(beyond(b, c), beyond(c, a)))
            };
            chosen.push(third);
            chosen.extend(best(outline, apart * width, added_area));
        }
    }

    let deepest = patch[highest(patch, |member| member.candidate.depth)];
    let reached = chosen.iter().map(|member| member.candidate.depth).fold(f64::MIN, max);
    let leeway = STICKINESS * crate::math::min(width, pair.size) / 4.0 + pair.tolerance;
    if deepest.candidate.depth > reached + leeway + pair.max_error * reached.abs() / 2.0 {
        let nearest = highest(&chosen, |member| -between(member.point(), deepest.point()));
        if chosen.len() < 4 && between(chosen[nearest].point(), deepest.point()) > apart {
            chosen.push(deepest);
        } else {
            chosen[nearest] = deepest;
        }
    }
    chosen
}
