//! Parting from other characters, softly.
//!
//! A scene does not say which of its objects are characters, so a peer is any convex object of
//! about the body's build. Overlaps with peers even out and vanish at a limited speed, and a walk
//! never makes one deeper, which is what keeps a crowd still. A peer that comes on faster than that
//! speed pushes at its own.

use crate::math::{Vec3, max, min};
use crate::mover::SlideHit;
use crate::mover::extents::Extents;
use crate::mover::probe::{BodyProbe, Overlap, Overlaps, WORN};
use crate::mover::walk::Walk;
use crate::scene::ObjectId;
use crate::shape::Capsule;
use crate::sort::sort_by;

/// A peer is at most this many times as large or as small as the body.
const SIZE_RATIO: f64 = 3.0;
/// The same for the ratio of its height to each of its widths.
const BUILD_RATIO: f64 = 1.6;
/// A body stands on a peer that it has sunk into by less than this share of its girth.
const SUNK: f64 = 0.5;
/// An overlap that grows from the first of these shares of the girth to the second is a crush.
/// Parting does not do that, so the peer is a piston or a statue after all.
const CRUSH: [f64; 2] = [0.25, 0.75];
/// A parting of less than this share of the skin is not made, so that it comes to an end.
const LEAST_PARTING: f64 = 0.1;
/// Two bodies are side by side if the normal between them rises or falls by less than this.
const SIDE_BY_SIDE: f64 = 0.05;
/// Successive multiples of this angle spread evenly round a circle.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// The peer that a step overlapped most, and the depth that it left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour {
    pub(crate) id: ObjectId,
    pub(crate) depth: f32,
    /// The overlap has been shallow, so it did not come from a spawn.
    pub(crate) was_shallow: bool,
}

pub(super) struct Crowd {
    pub(super) last: Option<Neighbour>,
    /// How much an overlap may have grown though the peer did not push.
    pub(super) slack: f64,
    /// How far the parting speed takes the body in this step.
    pub(super) limit: f64,
}

fn is_peer(probe: &BodyProbe<'_>, id: ObjectId) -> bool {
    let Some(other) = probe.object(id) else { return false };
    let geometry = other.geometry();
    if geometry.as_shape().is_none() {
        return false;
    }
    let (own, other) = (probe.extents, Extents::of(&other.instance, probe.up));
    let alike = |a: f64, b: f64, ratio: f64| a <= ratio * b && b <= ratio * a;
    let builds = [(own.girth, other.girth), (own.breadth, other.breadth)];
    alike(own.size, other.size, SIZE_RATIO)
        && (geometry.downcast_ref::<Capsule>().is_some()
            || builds.iter().all(|(a, b)| alike(a * other.height, b * own.height, BUILD_RATIO)))
}

impl Crowd {
    fn last_with(&self, overlap: &Overlap) -> Option<Neighbour> {
        self.last.filter(|last| last.id == overlap.hit.id)
    }

    /// Whether an overlap is to be undone at once.
    pub(super) fn is_hard(&self, probe: &BodyProbe<'_>, overlap: &Overlap) -> bool {
        // A fence would not hold the body up on a peer's head or shoulder, nor down below it.
        let is_stacked = probe.is_walkable(overlap.normal) && overlap.depth < SUNK * probe.girth
            || overlap.normal.dot(probe.up).abs() > SIDE_BY_SIDE && overlap.depth < probe.skin;
        let is_crushing = overlap.depth >= CRUSH[1] * probe.girth
            && self.last_with(overlap).is_some_and(|last| last.was_shallow);
        is_stacked || is_crushing || !is_peer(probe, overlap.hit.id)
    }

    /// Moves the body out of the peers among `overlaps`, and fences off those that it is still in.
    /// Gives the deepest of them.
    pub(super) fn part(&self, walk: &mut Walk<'_>, mut overlaps: Overlaps) -> Option<Parted> {
        overlaps.retain(|overlap| !self.is_hard(&walk.probe, overlap));
        let before = *overlaps.iter().max_by(|a, b| a.depth.total_cmp(&b.depth))?;
        let parting = self.parting(walk, &overlaps);
        if parting != Vec3::ZERO {
            // It may enter other peers, which pass the pressure on to the edge of the crowd.
            let mut ahead = walk.probe.overlaps(walk.at + parting);
            ahead.retain(|overlap| !self.is_hard(&walk.probe, overlap));
            walk.probe.passed.extend(overlaps.iter().chain(&ahead).map(|overlap| overlap.hit.id));
            walk.shift(parting);
            walk.probe.passed.clear();
            overlaps = walk.probe.overlaps(walk.at);
            overlaps.retain(|overlap| !self.is_hard(&walk.probe, overlap));
        }
        // Fences past their capacity push out the first, so the deepest come last.
        sort_by(&mut overlaps, |a, b| a.depth.total_cmp(&b.depth));
        for overlap in &overlaps {
            if let Some(away) = away_from(&walk.probe, overlap, walk.at) {
                walk.fences.add(away, 0.0);
            }
            walk.probe.passed.push(overlap.hit.id);
        }
        let cleared = Overlap { depth: -WORN * walk.probe.skin, ..before };
        let overlap = overlaps.last().copied().unwrap_or(cleared);
        let was_shallow = overlap.depth < CRUSH[0] * walk.probe.girth
            || self.last_with(&overlap).is_some_and(|last| last.was_shallow);
        Some(Parted { overlap, at: walk.at, was_shallow })
    }

    /// The level move that evens out these overlaps, each peer being expected to make its share.
    fn parting(&self, walk: &mut Walk<'_>, overlaps: &[Overlap]) -> Vec3 {
        let (mut parting, mut limit) = (Vec3::ZERO, self.limit);
        for overlap in overlaps {
            let probe = &walk.probe;
            let away = away_from(probe, overlap, walk.at).unwrap_or_else(|| own_way(probe));
            let last = self.last_with(overlap).map_or(overlap.depth, |last| last.depth.into());
            let growth = max(overlap.depth - last - self.slack, 0.0);
            // Within a crowd, passing on another's parting would send waves to and fro for ever.
            let is_fast = growth > self.limit;
            let shove = if is_fast || overlaps.len() == 1 { growth } else { 0.0 };
            // It fades to nothing just where the overlap ends, or a body between two would shake.
            let share = (overlap.depth - shove + WORN * probe.skin) / (overlaps.len() + 1) as f64;
            parting += away * (shove + share);
            limit += if is_fast { growth } else { 0.0 };
            walk.record(SlideHit { normal: away.to_vector(), ..overlap.hit });
        }
        let (length, least) = (parting.length(), LEAST_PARTING * walk.probe.skin);
        if length > least { parting * min(limit / length, 1.0) } else { Vec3::ZERO }
    }
}

/// The deepest overlap with a peer, and where the body was then.
pub(super) struct Parted {
    overlap: Overlap,
    at: Vec3,
    was_shallow: bool,
}

impl Parted {
    /// What is left of it `at` the end of the step, or a little more.
    pub(super) fn left(&self, at: Vec3) -> Neighbour {
        let depth = self.overlap.depth - (at - self.at).dot(self.overlap.normal);
        Neighbour { id: self.overlap.hit.id, depth: depth as f32, was_shallow: self.was_shallow }
    }
}

/// The level way out of a peer, unless the two are on one spot, where any way is.
fn away_from(probe: &BodyProbe<'_>, overlap: &Overlap, at: Vec3) -> Option<Vec3> {
    let offset = probe.level(probe.origin + at - probe.object(overlap.hit.id)?.instance.position());
    let normal = probe.level(overlap.normal);
    let away = if normal.length() > 0.5 { normal } else { offset };
    away.unit().filter(|_| offset.length() > probe.noise)
}

/// A level direction that differs for each body of a scene.
fn own_way(probe: &BodyProbe<'_>) -> Vec3 {
    let (sine, cosine) = libm::sincos(probe.own_slot().unwrap_or(0) as f64 * GOLDEN_ANGLE);
    let across = probe.up.perpendicular();
    across * cosine + probe.up.cross(across) * sine
}
