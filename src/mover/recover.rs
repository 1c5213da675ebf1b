//! Gets an object clear of whatever it starts in or too near.

use super::planes::Planes;
use super::probe::Probe;
use crate::math::{Vec3, max};
use crate::query::Pair;
use crate::shape::Instance;

/// A gap below this share of the wanted one is restored. Leaving the rest alone keeps an object
/// at rest from trembling.
const WORN: f64 = 0.4;
const MAX_ROUNDS: usize = 12;
/// A way out that is this many times the overlap runs along a crack, not out of it.
const MAX_DETOUR: f64 = 16.0;
/// Each distance that a search tries is this many times the last.
const GROWTH: f64 = 1.25;
const MAX_DISTANCES: usize = 64;

/// A free place near `start`, or `start` if that is free or nothing near is.
pub(super) fn recover(probe: &mut Probe<'_>, start: Vec3) -> Vec3 {
    let mut shell = probe.placed(start).instance.clone();
    shell.margin += (WORN * probe.skin) as f32;
    shell.measure();
    let Some(mut overlap) = deepest_overlap(probe, &mut shell, start) else { return start };
    // Where the skin is only worn, a lift restores it with no creep down a slope.
    let (inside, lifted) = (overlap.1 > probe.skin, start + probe.up * (probe.skin + overlap.1));
    if !inside && deepest_overlap(probe, &mut shell, lifted).is_none() {
        return lifted;
    }
    let (mut planes, mut at, mut deepest) = (Planes::default(), start, 0.0);
    for round in 0..MAX_ROUNDS {
        let (normal, depth) = overlap;
        planes.add(normal, normal.dot(at) + depth);
        deepest = max(deepest, depth);
        // A narrow passage leaves room for only some of the skin.
        let way_out = [1.0, 0.25, 0.05].into_iter().find_map(|share| {
            let clearance = share * probe.skin;
            let way = planes.nearest(start, clearance)?;
            ((way - start).length() <= MAX_DETOUR * (deepest + clearance))
                .then_some((way, clearance))
        });
        let Some((way, clearance)) = way_out else { break };
        at = way;
        match deepest_overlap(probe, &mut shell, at) {
            Some(next) if -next.1 < WORN * clearance => overlap = next,
            // Triangles that cut into the object may each push it sideways, off their own edge.
            _ if round > 0 && deepest > probe.noise => {
                let limit = GROWTH * (at - start).length();
                return search(probe, &mut shell, &planes, start, limit).unwrap_or(at);
            }
            _ => return at,
        }
    }
    let limit = MAX_DETOUR * (f64::from(shell.bounding_radius) + deepest);
    inside.then(|| search(probe, &mut shell, &planes, start, limit)).flatten().unwrap_or(start)
}

/// The normal and the bare object's depth where its `shell` overlaps most. The lesser overlaps may
/// be with inner edges, and go when this one does.
fn deepest_overlap(probe: &mut Probe<'_>, shell: &mut Instance, at: Vec3) -> Option<(Vec3, f64)> {
    shell.placement.position = probe.placed(at).instance.placement.position;
    let (stage, padding) = (probe.view.stage, WORN * probe.skin);
    let overlaps = probe.view.overlapping(shell).filter_map(|id| {
        let pair =
            Pair::new(shell, &stage.entries[stage.slot(id)?].object.instance, stage.accuracy);
        let overlap = pair.penetration(&pair.deepest().ok()?);
        Some((Vec3::from(overlap.normal).unit_or_up(), f64::from(overlap.depth) - padding))
    });
    overlaps.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The nearest free place in a few directions, for when the overlaps mislead or contradict. The
/// object's middle never passes into or through a surface on the way.
fn search(
    probe: &mut Probe<'_>,
    shell: &mut Instance,
    planes: &Planes,
    start: Vec3,
    limit: f64,
) -> Option<Vec3> {
    let up = probe.up;
    let across = up.perpendicular().unit_or_up();
    let others = [across, -across, up.cross(across), across.cross(up), -up];
    let distances = core::iter::successors(Some(probe.skin), |last| Some(last * GROWTH));
    for distance in distances.take(MAX_DISTANCES).take_while(|distance| *distance < limit) {
        for direction in [up].into_iter().chain(planes.normals()).chain(others) {
            let way = direction * distance;
            // A middle that starts in a solid or on a surface may leave it.
            let crosses = probe
                .ray(start + probe.middle, way)
                .is_some_and(|hit| f64::from(hit.t) * distance > probe.noise);
            if !crosses && deepest_overlap(probe, shell, start + way).is_none() {
                let back = probe.cast(start + way, -way).map_or(0.0, |stop| stop.share);
                return Some(start + way * (1.0 - back));
            }
        }
    }
    None
}
