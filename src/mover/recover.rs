//! Gets an object clear of whatever it starts in or too near.

use super::planes::Planes;
use super::probe::Probe;
use crate::math::{Vec3, max};
use crate::query::Pair;
use crate::shape::Instance;

/// A gap below this share of the wanted one is restored. Leaving the rest alone keeps an object
/// at rest from trembling.
const WORN: f64 = 0.4;
const MAX_ROUNDS: usize = 8;
/// A way out that is this many times the overlap runs along a crack, not out of it.
const MAX_DETOUR: f64 = 16.0;
/// Each distance that a search tries is this many times the last.
const GROWTH: f64 = 1.25;
const MAX_DISTANCES: usize = 64;

/// A free place near `start`, or `start` if that is free or nothing near is.
pub(super) fn recover(probe: &mut Probe<'_>, start: Vec3) -> Vec3 {
    let mut shell = probe.placed(start).instance.clone();
    let padding = WORN * probe.skin;
    shell.margin += padding as f32;
    shell.measure();
    let (mut planes, mut at, mut clearance) = (Planes::default(), start, probe.skin);
    let (mut first_depth, mut deepest) = (None, 0.0);
    for round in 0..MAX_ROUNDS {
        shell.placement.position = probe.placed(at).instance.placement.position;
        let mut depth_here = None;
        each_overlap(probe, &shell, &mut |normal, depth| {
            let depth = depth - padding;
            if -depth < WORN * clearance {
                // Lifting it straight up off the ground keeps it from creeping down a slope.
                let rise = normal.dot(probe.up);
                let lifts = depth < probe.skin && rise > WORN && probe.is_walkable(normal);
                let (way, length) = if lifts { (probe.up, depth / rise) } else { (normal, depth) };
                planes.add(way, way.dot(at) + length);
                depth_here = Some(max(depth_here.unwrap_or(depth), depth));
            }
        });
        let Some(depth) = depth_here else {
            // Triangles that cut deep into the object each push it sideways, off their own edge.
            let wandered = round > 2 && first_depth > Some(probe.skin);
            let nearer = wandered.then(|| search(probe, &planes, start, (at - start).length()));
            return nearer.flatten().unwrap_or(at);
        };
        first_depth.get_or_insert(depth);
        deepest = max(deepest, depth);
        // A narrow passage leaves room for only some of the skin.
        let way_out = [1.0, 0.25, 0.05].into_iter().find_map(|share| {
            let clearance = share * probe.skin;
            let way = planes.nearest(start, clearance)?;
            ((way - start).length() <= MAX_DETOUR * (deepest + clearance))
                .then_some((way, clearance))
        });
        let Some(way_out) = way_out else { break };
        (at, clearance) = way_out;
    }
    let limit = MAX_DETOUR * (f64::from(shell.reach) + deepest);
    let stuck = first_depth > Some(probe.skin);
    stuck.then(|| search(probe, &planes, start, limit)).flatten().unwrap_or(start)
}

/// Gives the normal and the depth of the deepest overlap with each object.
fn each_overlap(probe: &Probe<'_>, shell: &Instance, visit: &mut dyn FnMut(Vec3, f64)) {
    let stage = probe.view.stage;
    for slot in probe.view.overlapping(shell).filter_map(|id| stage.slot(id)) {
        let pair = Pair::new(shell, &stage.entries[slot].object.instance, stage.accuracy);
        if let Ok(found) = pair.deepest() {
            let overlap = pair.penetration(&found);
            visit(Vec3::from(overlap.normal).unit_or_up(), overlap.depth.into());
        }
    }
}

/// The nearest free place in a few directions, for when the overlaps contradict one another. The
/// object's middle never passes into or through a surface on the way.
fn search(probe: &mut Probe<'_>, planes: &Planes, start: Vec3, limit: f64) -> Option<Vec3> {
    let (view, up) = (probe.view, probe.up);
    let across = up.perpendicular().unit_or_up();
    let others = [across, -across, up.cross(across), across.cross(up), -up];
    let distances = core::iter::successors(Some(probe.girth / 4.0), |last| Some(last * GROWTH));
    for distance in distances.take(MAX_DISTANCES).take_while(|distance| *distance < limit) {
        for direction in [up].into_iter().chain(planes.normals()).chain(others) {
            let way = direction * distance;
            // A middle that starts in a solid or on a surface may leave it.
            let crosses = probe
                .ray(start + probe.middle, way)
                .is_some_and(|hit| f64::from(hit.t) * distance > probe.noise);
            if !crosses && view.overlapping(&probe.placed(start + way).instance).len() == 0 {
                let back = probe.cast(start + way, -way).map_or(0.0, |stop| stop.share);
                return Some(start + way * (1.0 - back));
            }
        }
    }
    None
}
