//! What a body can stand on, other than a gentle slope.

use super::SlideHit;
use super::probe::{BodyProbe, Stop, UPRIGHT};
use crate::math::{Vec3, max, min, sqrt};
use crate::query::RayHit;

/// A step's lower floor is first looked for this far in front of it, relative to the girth or the
/// step height. A narrower shelf is only trim.
const NEAREST_FLOOR: f64 = 0.25;
/// Each later look is this many times as far, up to the body's width.
const GROWTH: f64 = 1.5;
const MAX_LOOKS: usize = 10;
/// Normals that differ by less than this angle are the same but for a sweep's error.
const LEVEL: f64 = 1e-3;

/// The ground that a stop gives the body when that is `at` and walks along `heading`.
pub(super) fn footing(
    probe: &BodyProbe<'_>,
    stop: &Stop,
    at: Vec3,
    heading: Vec3,
) -> Option<SlideHit> {
    if probe.is_walkable(stop.normal) {
        let normal = flatter_top(probe, stop, at).map_or(stop.hit.normal, |top| top.normal);
        return Some(SlideHit { normal, ..stop.hit });
    }
    Some(SlideHit { normal: tread(probe, stop, at, heading)?.normal, ..stop.hit })
}

/// A rim that just touches the edge of the next floor tile can get any normal between the two
/// shapes' own. Separate objects know nothing of each other, so a ray asks for the tile's top.
fn flatter_top(probe: &BodyProbe<'_>, stop: &Stop, at: Vec3) -> Option<RayHit> {
    let (up, skin, tilt) = (probe.up, probe.skin, probe.level(stop.normal));
    if tilt.length() <= LEVEL || probe.height_of(&stop.hit, at) > 0.0 {
        return None;
    }
    probe.object(stop.hit.id)?.geometry().as_shape()?;
    let above = probe.place_of(&stop.hit) + (up - tilt.unit()?) * skin;
    let (_, top) = probe.ray(above, up * (-2.0 * skin))?;
    (top.t > 0.0 && probe.level(top.normal.into()).length() < tilt.length() - LEVEL).then_some(top)
}

/// A round foot meets the brink of a step at a steep angle, and so does any foot on a bevel. Either
/// carries it if this is a step: a walkable top just beyond, and a walkable floor in front that is
/// at most the step height lower. Without that floor it is a ledge, which only a jump gets onto.
fn tread(probe: &BodyProbe<'_>, stop: &Stop, at: Vec3, heading: Vec3) -> Option<RayHit> {
    let (up, skin) = (probe.up, probe.skin);
    let outward = probe.level(stop.normal).unit().filter(|_| stop.normal.dot(up) >= UPRIGHT)?;
    let descent = if heading.dot(outward) > 0.0 { probe.snap_distance } else { 0.0 };
    let tallest = max(probe.step_height, descent);
    let headroom = tallest + skin - probe.height_of(&stop.hit, at);
    if headroom <= 0.0 || tallest == 0.0 {
        return None;
    }
    let above = probe.place_of(&stop.hit) + up * headroom;
    let ground_below = |across: Vec3, drop: f64| {
        let (_, hit) = probe.ray(above + across, up * -drop)?;
        (hit.t > 0.0 && probe.is_walkable(hit.normal.into())).then_some(hit)
    };
    let run_per_rise = probe.flatness / sqrt(1.0 - probe.flatness * probe.flatness);
    let (widest_bevel, drop) =
        (min(headroom * run_per_rise, 2.0 * probe.girth), headroom + 2.0 * skin);
    let top = [skin, widest_bevel / 2.0, widest_bevel].into_iter().find_map(|run| {
        ground_below(outward * -run, drop).filter(|_| probe.ray(above, outward * -run).is_none())
    })?;
    let drop = f64::from(top.t) * drop + tallest + skin + probe.noise;
    let nearest = NEAREST_FLOOR * min(probe.girth, tallest);
    let runs = core::iter::successors(Some(nearest), |run| Some(run * GROWTH)).take(MAX_LOOKS);
    let mut runs = runs.take_while(|run| *run < 2.0 * probe.girth);
    runs.any(|run| ground_below(outward * run, drop).is_some()).then_some(top)
}
