//! Builds contact manifolds: clips the facing features of each pair of pieces, joins the patches
//! that share a normal, and keeps four points of each.

use smallvec::SmallVec;

use super::gap::gap;
use super::manifold::{ContactId, ContactPoint, Contacts, Manifold};
use super::pair::{Finding, Pair};
use super::seam::seam;
use super::search::{Piece, Search, Source};
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max, min};
use crate::shape::Core;
use crate::solver::{Feature, Gap, Goal, Overlap, clip};

/// Patches whose normals have a cosine above this are one: a quarter of a degree.
const SAME_NORMAL: f64 = 0.999_99;
/// A point must beat an earlier one by this share to replace it, so that jitter keeps the choice.
const STICKINESS: f64 = 1e-3;
/// Past this many, a patch's points are thinned as they come, so that none needs an allocation.
const MAX_CANDIDATES: usize = 96;
/// Stands for the solver's own point, where clipping has missed the deepest.
const DEEPEST: [u32; 2] = [u32::MAX, 0];

#[derive(Clone, Copy, Debug)]
struct Candidate {
    points: [Vec3; 2],
    depth: f64,
    id: u64,
    parts: [usize; 2],
    patch: usize,
}

struct Gatherer<'a> {
    pair: &'a Pair<'a>,
    /// The least depth that is kept.
    shallowest: f64,
    /// The normal and the children of each.
    patches: SmallVec<[(Vec3, [usize; 2]); 16]>,
    candidates: SmallVec<[Candidate; MAX_CANDIDATES]>,
}

impl Pair<'_> {
    pub(crate) fn contacts(&self, look_ahead: f64) -> Contacts {
        let cutoff = look_ahead + self.tolerance;
        let shallowest = -cutoff - 4.0 * F32_ROUNDING * self.size;
        let mut gatherer = Gatherer {
            pair: self,
            shallowest,
            patches: SmallVec::new(),
            candidates: SmallVec::new(),
        };
        let mut deepest = None::<Finding>;
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            let goal = Goal { depth: true, ..self.goal(cutoff) };
            if let Some(gap) =
                gap(&first.convex, &second.convex, &goal).ok().filter(|gap| gap.upper <= cutoff)
            {
                gatherer.add_pieces(first, second, &gap);
                if deepest.is_none_or(|deepest| gap.lower < deepest.gap.lower) {
                    deepest = Some(Finding::of(gap, first, second));
                }
            }
            cutoff
        };
        Search::near(cutoff, self.tolerance, &mut visit).run(&self.first, &self.second);
        // Objects that touch always get a point, even if every piece took its contact for a ghost.
        if let Some(found) = deepest.filter(|_| gatherer.candidates.is_empty()) {
            gatherer.add(
                found.gap.normal,
                found.surface_points(found.gap.normal),
                -found.gap.lower,
                0,
                found.sources,
            );
        }
        gatherer.finish()
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// A corner on the inside of a face keeps its id as it slides from one triangle to the next.
fn point_id(pieces: [&Piece<'_>; 2], features: [u32; 2], normal: Vec3) -> u64 {
    let side = |hash: u64, (piece, feature): (&Piece<'_>, u32)| {
        let hash = mix(mix(hash, piece.body.child.into()), feature.into());
        if feature != 0 {
            return mix(hash, piece.id.into());
        }
        // The same corner can rest on a mesh's floor and on its wall at once.
        let facing = piece
            .body
            .surface()
            .map_or(Vec3::ZERO, |_| piece.body.frame.linear.project(normal).unit_or_up());
        facing.to_array().iter().fold(hash, |hash, share| mix(hash, (share * 1.3) as i64 as u64))
    };
    pieces.into_iter().zip(features).fold(0, side)
}

impl Gatherer<'_> {
    fn add_pieces(&mut self, first: &Piece<'_>, second: &Piece<'_>, gap: &Gap) {
        let ghost = seam(first, second, [gap.first, gap.second], gap.normal, Vec3::ZERO);
        let normal = ghost.map_or(gap.normal, |seam| seam.own);
        let found = Finding::of(*gap, first, second);
        let (mut own, mut other) = (Feature::new(), Feature::new());
        first.convex.feature(-normal, &mut own);
        second.convex.feature(normal, &mut other);
        let lone_corner = match (own.len(), other.len()) {
            (1, _) => Some([1, 0]),
            (_, 1) => Some([0, 1]),
            _ => None,
        };
        let (most, mut reached) =
            (if ghost.is_some() { f64::INFINITY } else { -gap.lower }, f64::NEG_INFINITY);
        let mut keep = |overlap: Overlap| {
            let points =
                [overlap.first - normal * found.radii[0], overlap.second + normal * found.radii[1]];
            let depth = min((points[1] - points[0]).dot(normal), most);
            if depth >= self.shallowest {
                reached = max(reached, depth);
                self.add(
                    normal,
                    points,
                    depth,
                    point_id([first, second], overlap.ids, normal),
                    found.sources,
                );
            }
        };
        let onto = |point: Vec3, plane: &Piece<'_>| {
            point - normal * (point - plane.convex.frame.translation).dot(normal)
        };
        match (&first.convex.core, &second.convex.core) {
            _ if lone_corner.is_some() && ghost.is_none() => {}
            (_, Core::HalfSpace(_)) => own.iter().for_each(|corner| {
                keep(Overlap {
                    first: corner.point,
                    second: onto(corner.point, second),
                    ids: [2 * corner.id + 1, 0],
                })
            }),
            (Core::HalfSpace(_), _) => other.iter().for_each(|corner| {
                keep(Overlap {
                    first: onto(corner.point, first),
                    second: corner.point,
                    ids: [0, 2 * corner.id + 1],
                })
            }),
            _ => clip(&mut own, &mut other, normal, &mut keep),
        }
        let slack = 2.0 * self.pair.max_error * gap.lower.abs()
            + 1e-4 * self.pair.size
            + self.pair.tolerance;
        if ghost.is_none() && (reached == f64::NEG_INFINITY || reached < most - slack) {
            let id = point_id([first, second], lone_corner.unwrap_or(DEEPEST), normal);
            self.add(normal, found.surface_points(normal), most, id, found.sources);
        }
    }

    fn add(&mut self, normal: Vec3, points: [Vec3; 2], depth: f64, id: u64, sources: [Source; 2]) {
        let children = sources.map(|source| source.child);
        let joins = |(other, held): &(Vec3, [usize; 2])| {
            *held == children && other.dot(normal) > SAME_NORMAL
        };
        let patch = self.patches.iter().position(joins).unwrap_or_else(|| {
            self.patches.push((normal, children));
            self.patches.len() - 1
        });
        if self.candidates.len() % MAX_CANDIDATES == 0 && !self.candidates.is_empty() {
            let kept = self.choose(patch);
            self.candidates.retain(|candidate| candidate.patch != patch);
            self.candidates.extend(kept);
        }
        self.candidates.push(Candidate {
            points,
            depth,
            id,
            parts: sources.map(|source| source.part),
            patch,
        });
    }

    /// Up to four points of a patch that span as much of it as they can, one of them deepest.
    fn choose(&self, patch: usize) -> SmallVec<[Candidate; 4]> {
        let normal = self.patches[patch].0;
        let all = || self.candidates.iter().filter(|candidate| candidate.patch == patch);
        let best = |score: &dyn Fn(&Candidate) -> f64, least: f64| {
            let better = |(best, bar): (Option<Candidate>, f64), candidate: &Candidate| {
                if score(candidate) > bar {
                    (Some(*candidate), score(candidate) * (1.0 + STICKINESS))
                } else {
                    (best, bar)
                }
            };
            all().fold((None, least), better).0
        };
        let from = |candidate: &Candidate, point: Vec3| {
            (candidate.points[0] - point).cross(normal).length()
        };
        let center = all().fold(Vec3::ZERO, |sum, candidate| sum + candidate.points[0])
            / all().count() as f64;
        let spread = all().map(|candidate| from(candidate, center)).fold(0.0, max);
        let deep = all().map(|candidate| candidate.depth).fold(f64::NEG_INFINITY, max)
            - STICKINESS * spread;
        let apart = STICKINESS * max(spread, 0.1 * self.pair.size) + self.pair.tolerance;

        let mut chosen = SmallVec::new();
        let Some(a) = best(
            &|candidate| if candidate.depth >= deep { from(candidate, center) } else { -1.0 },
            -0.5,
        ) else {
            return chosen;
        };
        chosen.push(a);
        let Some(b) = best(&|candidate| from(candidate, a.points[0]), apart) else { return chosen };
        chosen.push(b);
        let beyond = |candidate: &Candidate, start: &Candidate, end: &Candidate| {
            (end.points[0] - start.points[0])
                .cross(candidate.points[0] - start.points[0])
                .dot(normal)
        };
        let thin = apart * from(&b, a.points[0]);
        let Some(c) = best(&|candidate| beyond(candidate, &a, &b).abs(), thin) else {
            return chosen;
        };
        chosen.push(c);
        let outward = -1f64.copysign(beyond(&c, &a, &b));
        let added_area = |candidate: &Candidate| {
            [(&a, &b), (&b, &c), (&c, &a)]
                .map(|(start, end)| outward * beyond(candidate, start, end))
                .into_iter()
                .fold(0.0, max)
        };
        chosen.extend(best(&added_area, thin));
        chosen
    }

    fn finish(self) -> Contacts {
        let mut contacts = Contacts::default();
        for (patch, &(normal, children)) in self.patches.iter().enumerate() {
            let mut points = SmallVec::<[ContactPoint; 4]>::new();
            for Candidate { points: [first, second], depth, mut id, parts, .. } in
                self.choose(patch)
            {
                let earlier = || contacts.iter().flat_map(Manifold::points).chain(&points);
                while earlier().any(|point| point.id.0 == id) {
                    id = mix(mix(id, parts[0] as u64), parts[1] as u64);
                }
                let (first, second) = (self.pair.world(first), self.pair.world(second));
                points.push(ContactPoint {
                    first,
                    second,
                    depth: depth as f32,
                    id: ContactId(id),
                    first_part: parts[0],
                    second_part: parts[1],
                });
            }
            points.sort_unstable_by_key(|point| point.id);
            if let Some(&filler) = points.first() {
                contacts.0.push(Manifold {
                    normal: normal.to_vector(),
                    first_child: children[0],
                    second_child: children[1],
                    points: core::array::from_fn(|index| {
                        points.get(index).copied().unwrap_or(filler)
                    }),
                    len: points.len(),
                });
            }
        }
        contacts
    }
}
