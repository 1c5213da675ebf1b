//! Depenetration: gets a body clear of whatever it starts in or too near.

use super::probe::{BodyProbe, Overlap, Overlaps, WORN};
use crate::math::{Vec3, max, min};
use crate::solver::Planes;

const MAX_ROUNDS: usize = 12;
/// A way out that is this many times the overlap runs along a crack, not out of it.
const MAX_DETOUR: f64 = 16.0;
/// Each distance that a search tries is this many times the last.
const GROWTH: f64 = 1.25;
const MAX_DISTANCES: usize = 64;

/// Tells the overlaps that recovery must undo from those that are left to someone else.
pub(super) type IsHard<'a> = &'a dyn Fn(&BodyProbe<'_>, &Overlap) -> bool;

pub(super) struct Recovery {
    pub(super) at: Vec3,
    /// The overlaps that moved the body, or that it is caught between.
    pub(super) pushes: Overlaps,
    /// The body is still inside something.
    pub(super) crushed: bool,
}

struct Solver<'a, 'b> {
    probe: &'a mut BodyProbe<'b>,
    is_hard: IsHard<'a>,
    start: Vec3,
    planes: Planes,
    pushes: Overlaps,
    /// The greatest depth so far.
    depth: f64,
}

/// A free place near `start`, or `start` if that is free or nothing near is. `overlaps` are those
/// at `start`.
pub(super) fn recover(
    probe: &mut BodyProbe<'_>,
    start: Vec3,
    overlaps: &[Overlap],
    is_hard: IsHard<'_>,
) -> Recovery {
    let pushes = Overlaps::new();
    let Some(first) = deepest(probe, overlaps, is_hard) else {
        return Recovery { at: start, pushes, crushed: false };
    };
    let mut solver =
        Solver { probe, is_hard, start, planes: Planes::default(), pushes, depth: 0.0 };
    let found = solver.solve(first);
    let crushed = found.is_none() && first.depth > solver.probe.noise;
    let pushes = if found.is_some() || crushed { solver.pushes } else { Overlaps::new() };
    Recovery { at: found.unwrap_or(start), pushes, crushed }
}

/// The lesser overlaps may be with internal edges, and go when this one does.
fn deepest(probe: &BodyProbe<'_>, overlaps: &[Overlap], is_hard: IsHard<'_>) -> Option<Overlap> {
    let hard = overlaps.iter().filter(|overlap| is_hard(probe, overlap));
    hard.max_by(|a, b| a.depth.total_cmp(&b.depth)).copied()
}

impl Solver<'_, '_> {
    fn deepest_at(&mut self, at: Vec3) -> Option<Overlap> {
        let overlaps = self.probe.overlaps(at);
        deepest(self.probe, &overlaps, self.is_hard)
    }

    /// How far the body may be moved. A slight squeeze never throws it more than about its girth.
    fn limit(&self) -> f64 {
        let BodyProbe { girth, extents, skin, .. } = *self.probe;
        min(girth + 2.0 * self.depth, max(extents.size, girth) + 2.0 * skin)
    }

    fn solve(&mut self, first: Overlap) -> Option<Vec3> {
        let (start, BodyProbe { up, skin, noise, .. }) = (self.start, &*self.probe);
        let (up, skin, noise) = (*up, *skin, *noise);
        // Where the skin is only worn, a lift restores it with no creep down a slope. A wall that as
        // short a lift clears is an internal edge of the floor. Either way the normal may be that
        // of such an edge, so the floor is left for the walk to report.
        let is_wall = !self.probe.is_walkable(first.normal) && first.depth < self.probe.girth;
        let lifted = start + up * (skin + first.depth);
        if (first.depth <= skin || is_wall) && self.deepest_at(lifted).is_none() {
            return Some(lifted);
        }
        let (mut at, mut overlap) = (start, first);
        for round in 0..MAX_ROUNDS {
            self.planes.add(overlap.normal, overlap.normal.dot(at) + overlap.depth);
            self.pushes.push(overlap);
            self.depth = max(self.depth, min(overlap.depth, first.depth + (at - start).length()));
            let Some((way, clearance)) = self.nearest_clear() else { break };
            at = way;
            match self.deepest_at(at) {
                Some(next) if -next.depth < WORN * clearance => overlap = next,
                _ if self.probe.crosses(start, at) => break,
                // Triangles that cut into the body may each push it sideways, off their own edge.
                _ if round > 0 && first.depth > skin => {
                    let limit = min(GROWTH * (at - start).length(), self.limit());
                    return self.search(first.depth, limit).or(Some(at));
                }
                _ => return Some(at),
            }
        }
        (first.depth > noise).then(|| self.search(first.depth, self.limit())).flatten()
    }

    /// The nearest place that clears all the planes, and by how much. A narrow passage leaves room
    /// for only some of the skin.
    fn nearest_clear(&self) -> Option<(Vec3, f64)> {
        [1.0, 0.25, 0.05].into_iter().find_map(|share| {
            let clearance = share * self.probe.skin;
            let way = self.planes.nearest(self.start, clearance)?;
            let limit = min(MAX_DETOUR * (self.depth + clearance), self.limit());
            ((way - self.start).length() <= limit).then_some((way, clearance))
        })
    }

    /// The nearest free place in a few directions, for when the overlaps mislead or contradict.
    /// None is nearer than `least`.
    fn search(&mut self, least: f64, limit: f64) -> Option<Vec3> {
        let (start, up) = (self.start, self.probe.up);
        let across = up.perpendicular();
        let others = [across, -across, up.cross(across), across.cross(up), -up];
        let planes = self.planes.clone();
        let mut distance = min(least + self.probe.skin, limit);
        for _ in 0..MAX_DISTANCES {
            for direction in [up].into_iter().chain(planes.normals()).chain(others) {
                let way = direction * distance;
                if self.deepest_at(start + way).is_none() && !self.probe.crosses(start, start + way)
                {
                    let back = self.probe.cast(start + way, -way).map_or(0.0, |stop| stop.share);
                    return Some(start + way * (1.0 - back));
                }
            }
            if distance >= limit {
                break;
            }
            distance = min(distance * GROWTH, limit);
        }
        None
    }
}
