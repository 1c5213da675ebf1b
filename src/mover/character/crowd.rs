//! Parting from other characters, softly.
//!
//! A scene does not say which of its objects are characters, so a peer is any convex object of
//! about the body's build. An overlap with one is undone at a limited speed, and is never made
//! deeper, which is what keeps a crowd still. A peer that keeps coming pushes as a door does.

use crate::math::{Vec3, max, min};
use crate::mover::SlideHit;
use crate::mover::extents::Extents;
use crate::mover::probe::{Overlap, Probe};
use crate::mover::walk::Walk;
use crate::scene::ObjectId;
use crate::shape::Capsule;

/// A peer is at most this many times as large or as small as the body.
const SIZE_RATIO: f64 = 3.0;
/// The same for the ratio of its height to each of its widths.
const BUILD_RATIO: f64 = 1.6;
/// An overlap of less than this share of the girth comes from a move, and not from a spawn.
const SHALLOW: f64 = 0.5;
/// Two bodies are side by side if the normal between them rises or falls by less than this.
const SIDE_BY_SIDE: f64 = 0.05;
/// Only so many of the deepest overlaps steer the body.
const MAX_FENCES: usize = 5;
/// Successive multiples of this angle spread evenly round a circle.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// The peer that a step overlapped most, and the depth that it left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour {
    pub(crate) id: ObjectId,
    pub(crate) depth: f32,
}

pub(super) struct Crowd {
    pub(super) last: Option<Neighbour>,
    /// How much an overlap may have grown though the peer did not push.
    pub(super) slack: f64,
}

fn is_peer(probe: &Probe<'_>, id: ObjectId) -> bool {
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

/// The peer that is overlapped most.
pub(super) fn nearest_peer(probe: &Probe<'_>, overlaps: &[Overlap]) -> Option<Overlap> {
    let peers = overlaps.iter().filter(|overlap| is_peer(probe, overlap.hit.id));
    peers.max_by(|a, b| a.depth.total_cmp(&b.depth)).copied()
}

impl Crowd {
    /// How much further a peer has come in since the last step.
    fn growth(&self, overlap: &Overlap) -> f64 {
        let last = self.last.filter(|last| last.id == overlap.hit.id);
        last.map_or(0.0, |last| max(overlap.depth - f64::from(last.depth) - self.slack, 0.0))
    }

    /// Whether an overlap is to be undone at once.
    pub(super) fn is_hard(&self, probe: &Probe<'_>, overlap: &Overlap) -> bool {
        let shallow = SHALLOW * probe.girth;
        // A fence would not hold the body up on a peer's head or shoulder, nor down below it.
        let is_stacked = probe.is_walkable(overlap.normal) && overlap.depth < shallow
            || overlap.normal.dot(probe.up).abs() > SIDE_BY_SIDE && overlap.depth < probe.skin;
        let is_pushed = self.growth(overlap) > 0.0
            && self.last.is_some_and(|last| f64::from(last.depth) < shallow);
        is_stacked || is_pushed || !is_peer(probe, overlap.hit.id)
    }

    /// What to keep of an overlap, after the body has `walked` by itself. Being pushed into a peer
    /// is left out, so that it shows as growth unless the peer gives way.
    pub(super) fn remember(&self, probe: &Probe<'_>, peer: &Overlap, walked: Vec3) -> Neighbour {
        let left = peer.depth - walked.dot(peer.normal);
        // A hard peer stays so for as long as it is touched.
        let depth = if self.is_hard(probe, peer) { -probe.girth } else { left };
        Neighbour { id: peer.hit.id, depth: depth as f32 }
    }

    /// Turns the soft overlaps from obstacles into fences, and gives the level move that parts the
    /// body from them, of at most `limit`.
    pub(super) fn part(&self, walk: &mut Walk<'_>, overlaps: &mut [Overlap], limit: f64) -> Vec3 {
        overlaps.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        let (mut parting, mut shove) = (Vec3::ZERO, Vec3::ZERO);
        for overlap in overlaps {
            if self.is_hard(&walk.probe, overlap) {
                continue;
            }
            if walk.probe.passed.len() < MAX_FENCES {
                let away = away_from(&walk.probe, overlap, walk.at);
                away.iter().for_each(|away| walk.fences.add(*away, 0.0));
                let away = away.unwrap_or_else(|| own_way(&walk.probe));
                walk.record(SlideHit { normal: away.to_vector(), ..overlap.hit });
                // The peer is expected to go the other half.
                parting += away * ((overlap.depth + walk.probe.skin) / 2.0);
                shove += away * self.growth(overlap);
            }
            walk.probe.passed.push(overlap.hit.id);
        }
        let parting = walk.fences.deflect(parting);
        parting.unit().map_or(Vec3::ZERO, |way| way * min(parting.length(), limit)) + shove
    }
}

/// The level way out of a peer, unless the two are on one spot, where any way is.
fn away_from(probe: &Probe<'_>, overlap: &Overlap, at: Vec3) -> Option<Vec3> {
    let offset = probe.level(probe.origin + at - probe.object(overlap.hit.id)?.instance.position());
    let normal = probe.level(overlap.normal);
    let away = if normal.length() > 0.5 { normal } else { offset };
    away.unit().filter(|_| offset.length() > probe.noise)
}

/// A level direction that differs for each body of a scene.
fn own_way(probe: &Probe<'_>) -> Vec3 {
    let (sine, cosine) = libm::sincos(probe.own_slot().unwrap_or(0) as f64 * GOLDEN_ANGLE);
    let across = probe.up.perpendicular();
    across * cosine + probe.up.cross(across) * sine
}
