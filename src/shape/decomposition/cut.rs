//! Chooses the plane to cut a fragment by.
//!
//! Two points of the surface cannot be in one part if the chord between them strays too far from
//! the solid. A good plane parts many such pairs. That is cheap to count, so many planes are tried,
//! and only the best few are carried out and compared by their hulls.

use alloc::vec::Vec;

use super::cell::{self, CutPlane};
use super::fragment::Fragment;
use super::job::Job;
use super::part::ConvexPart;
use super::random::Lcg;
use super::sketch;
use crate::math::{Each, Vec3, max, min, points, sqrt};
use crate::sort::sort_by;

/// The points between which chords are drawn.
const SITES: usize = 256;
/// Chords are drawn until this many have been tried, or this many have strayed.
const MAX_CHORDS: usize = 1536;
const MAX_STRAYS: usize = 384;
/// The offsets that are tried for each normal.
const BINS: usize = 64;

/// The two halves of `fragment`, whose hull is `part`, unless it is too small to cut.
pub(super) fn halves(
    job: &Job<'_>,
    fragment: &Fragment,
    part: &ConvexPart,
) -> Option<[Fragment; 2]> {
    let random = &mut Lcg::default();
    // A fragment that is far from the tolerance is first rid of its worst faults.
    let goal = max(job.tolerance, part.excess.lower / 2.0);
    // One point of a chord is seldom its worst, so less than the goal counts.
    let chords = Chords::new(job, fragment, 0.6 * goal, random);
    let mut planes = chords.best_planes(job, random);
    let vertices: Vec<Vec3> = part.core.vertices().iter().map(|&vertex| vertex.into()).collect();
    let bisector = cell::bisector(&vertices);
    if chords.strays.len() < 8 {
        // Too little is amiss for chords to find it, so aim at the worst point.
        let notch = job.solid.project(part.excess.witness, 0.0).point;
        let depth = (part.excess.witness - notch).unit_or_up();
        let through_notch =
            |_| CutPlane::through(notch, depth.cross(random.direction()).unit_or_up());
        // A notch at the hull's rim is none: the fault is the limit on vertices.
        let is_central = |plane: &CutPlane| {
            let [low, high] = plane.span(&vertices);
            min(-low, high) > 0.1 * (high - low)
        };
        planes.extend((0..8).map(through_notch).filter(is_central).take(4));
        planes.push(bisector);
    }
    let mut best: Option<(f64, [Fragment; 2])> = None;
    for plane in &planes {
        let Some(halves) = fragment.split(job, plane) else { continue };
        // A cut that takes away neither surface nor hull would be chosen again and again.
        let [low, high] = plane.span(&vertices);
        if min(-low, high) <= job.coplanar && halves.iter().any(|half| half.polygon_count() == 0) {
            continue;
        }
        let mut cost = 0.0;
        for half in &halves {
            // The area stands in for the volume of a sheet, and favours cuts through a neck.
            let [volume, area] = sketch::size(&half.points);
            cost += volume + area * job.tolerance / 2.0;
        }
        if best.as_ref().is_none_or(|best| cost < best.0) {
            best = Some((cost, halves));
        }
    }
    best.map(|best| best.1).or_else(|| fragment.split(job, &bisector))
}

/// A point just under the surface, and the plane of its triangle.
struct ChordEnd {
    point: Vec3,
    face: CutPlane,
}

/// A chord that strays from the solid.
#[derive(Clone, Copy)]
struct Stray {
    ends: [usize; 2],
    weight: f64,
}

struct Chords {
    sites: Vec<ChordEnd>,
    strays: Vec<Stray>,
}

impl Chords {
    fn new(job: &Job<'_>, fragment: &Fragment, allowed: f64, random: &mut Lcg) -> Self {
        let mut chords = Self { sites: sites(job, fragment, random), strays: Vec::new() };
        let count = chords.sites.len();
        for _ in 0..if count == 0 { 0 } else { MAX_CHORDS } {
            let ends = [random.below(count), random.below(count)];
            let [from, to] = ends.each(|end| chords.sites[end].point);
            let point = from.lerp(to, 0.2 + 0.6 * random.share());
            if let Some(nearest) = job.solid.beyond(point, allowed) {
                let weight = sqrt(nearest.distance - allowed);
                chords.strays.push(Stray { ends, weight });
            }
            if chords.strays.len() >= MAX_STRAYS {
                break;
            }
        }
        chords
    }

    /// The weight of the chords that `plane` parts.
    fn parted(&self, job: &Job<'_>, plane: &CutPlane) -> f64 {
        let above = |end: usize| plane.height(self.sites[end].point) > job.coplanar;
        let parted =
            self.strays.iter().filter(|stray| above(stray.ends[0]) != above(stray.ends[1]));
        parted.map(|stray| stray.weight).sum()
    }

    /// The best plane with this normal, and about the weight that it parts.
    fn sweep(&self, normal: Vec3) -> (f64, CutPlane) {
        let mut heights = [0.0; SITES];
        let (mut low, mut high) = (f64::MAX, f64::MIN);
        for (height, site) in heights.iter_mut().zip(&self.sites) {
            *height = site.point.dot(normal);
            (low, high) = (min(low, *height), max(high, *height));
        }
        let width = max(high - low, 1e-9) / (BINS as f64 - 0.5);
        let bins = heights.map(|height| (((height - low) / width) as usize).min(BINS - 1));
        let mut changes = [0.0; BINS];
        for stray in &self.strays {
            let [first, second] = stray.ends.each(|end| bins[end]);
            changes[first.min(second)] += stray.weight;
            changes[first.max(second)] -= stray.weight;
        }
        // Of several equal planes in a row, the middle one leaves the most room.
        let (mut parted, mut best, mut run) = (0.0, 0.0, [0; 2]);
        for (bin, change) in changes.into_iter().enumerate() {
            parted += change;
            if parted > best {
                (best, run) = (parted, [bin; 2]);
            } else if parted == best && run[1] + 1 == bin {
                run[1] = bin;
            }
        }
        (best, CutPlane { normal, offset: low + width * ((run[0] + run[1]) as f64 / 2.0 + 1.0) })
    }

    /// The best that lie in a face, the best along an axis, and some found by climbing.
    fn best_planes(&self, job: &Job<'_>, random: &mut Lcg) -> Vec<CutPlane> {
        if self.strays.is_empty() {
            return Vec::new();
        }
        let faces = self.sites.iter().flat_map(|site| [site.face, site.face.flipped()]);
        let faces = faces.map(|plane| (self.parted(job, &plane), plane));
        let mut best = distinct(faces.collect(), 2);
        best.extend(distinct(Vec3::AXES.each(|axis| self.sweep(axis)).into(), 1));
        let starts = (0..128).map(|_| self.sweep(random.direction())).collect();
        for mut climber in distinct(starts, 4) {
            for step in 0..48 {
                let turn = random.direction() * (0.3 / f64::from(1 + step / 8));
                let next = self.sweep((climber.1.normal + turn).unit_or_up());
                if next.0 > climber.0 {
                    climber = next;
                }
            }
            best.push(climber);
        }
        let most = best.iter().map(|entry| entry.0).fold(0.0, max);
        best.iter().filter(|entry| entry.0 > 0.7 * most).map(|entry| entry.1).collect()
    }
}

/// The planes that part the most weight, of which no two are alike.
fn distinct(mut planes: Vec<(f64, CutPlane)>, count: usize) -> Vec<(f64, CutPlane)> {
    sort_by(&mut planes, |a, b| b.0.total_cmp(&a.0));
    let mut best: Vec<(f64, CutPlane)> = Vec::new();
    for entry in planes {
        let alike = |other: &(f64, CutPlane)| other.1.normal.dot(entry.1.normal).abs() > 0.9;
        if best.len() < count && !best.iter().any(alike) {
            best.push(entry);
        }
    }
    best
}

/// Most are spread by area. The rest are at the hull's vertices, so that a spike is not missed.
fn sites(job: &Job<'_>, fragment: &Fragment, random: &mut Lcg) -> Vec<ChordEnd> {
    let mut total = 0.0;
    let add_area = |index| {
        total += fragment.polygon_area(index) + 1e-18;
        total
    };
    let areas: Vec<f64> = (0..fragment.polygon_count()).map(add_area).collect();
    let extremes = fragment.extremes();
    let site = |index: usize| {
        let share = (index as f64 + random.share()) / SITES as f64;
        let (corner, polygon) = if index.is_multiple_of(4) && !extremes.is_empty() {
            let (corner, polygon) = random.pick(&extremes);
            (Some(corner), polygon)
        } else {
            (None, areas.partition_point(|&sum| sum < share * total).min(areas.len() - 1))
        };
        let (corners, triangle) = fragment.polygon(polygon);
        let edge = 1 + random.below(corners.len().max(3) - 2);
        let [a, b, c] = [0, edge, edge + 1].each(|at| Vec3::from(corners[at % corners.len()]));
        let within = a.lerp(b.lerp(c, random.share()), sqrt(random.share()));
        let point = corner.map_or(within, |corner| within.lerp(corner.into(), 0.95));
        let triangle = job.solid.triangle(triangle);
        let face = CutPlane::through(triangle[0], points::vector_area(triangle).unit_or_up());
        let sunk = [-3.0, 3.0].each(|depth| point + face.normal * (depth * job.coplanar));
        ChordEnd {
            point: sunk.into_iter().find(|&at| fragment.contains(job, at)).unwrap_or(point),
            face,
        }
    };
    (0..if areas.is_empty() { 0 } else { SITES }).map(site).collect()
}
