//! The overlap of two facets as seen along a contact normal, by Sutherland and Hodgman's clipping.

use smallvec::SmallVec;

use super::facet::Facet;
use crate::math::{Vec3, clamp, max, min};
use crate::solver::{Corner, on_segment, triangle_weights};

/// A corner may be this far outside a face, relative to the smaller facet, and count as on it.
/// Equal boxes in a stack then keep their corners, and so their ids, as they jitter.
const ON_FACE: f64 = 5e-4;
/// The same for two segments, which rest on each other while only roughly parallel.
const ON_SEGMENT: f64 = 1e-2;

/// Names a corner or an edge of a facet, the same from frame to frame. Corners have the odd names,
/// edges the even ones, and the inside is 0.
pub(super) type Name = u32;

#[inline(always)]
pub(super) fn corner_name(id: u32) -> Name {
    id << 1 | 1
}

#[inline(always)]
pub(super) fn is_corner(name: Name) -> bool {
    name & 1 == 1
}

#[inline(always)]
fn edge_name(start: &Corner, end: &Corner) -> Name {
    let pair = start.id.min(end.id).wrapping_mul(65_599).wrapping_add(start.id.max(end.id));
    pair.wrapping_add(1) << 1
}

/// A point on each facet, one above the other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub(super) points: [Vec3; 2],
    pub(super) names: [Name; 2],
}

impl Overlap {
    #[inline(always)]
    pub(super) fn swapped(self) -> Self {
        Self { points: [self.points[1], self.points[0]], names: [self.names[1], self.names[0]] }
    }
}

/// A corner of what is left of the subject.
#[derive(Clone, Copy)]
struct ClipVertex {
    point: Vec3,
    names: [Name; 2],
    onward: Onward,
    /// It was let in by the slack.
    is_outside: bool,
}

/// The edge that leads from a [`ClipVertex`] to the next.
#[derive(Clone, Copy)]
enum Onward {
    Subject(Name),
    /// The place of the corner that the window's edge starts at.
    Window(u32),
}

/// Each of the window's edges adds at most one corner.
type Outline = SmallVec<[ClipVertex; 64]>;

/// Gives the corners of the overlap, in order around it. Where a corner of each facet coincides,
/// the first's names it. The slack is at least `tolerance`.
#[inline]
pub(super) fn clip(
    [first, second]: [&Facet; 2],
    normal: Vec3,
    tolerance: f64,
    mut found: impl FnMut(Overlap),
) {
    let span = min(first.span, second.span);
    let swapped = match (&first.corners[..], &second.corners[..]) {
        (_, [_, _, _, ..]) => false,
        ([_, _, _, ..], _) => true,
        (own, other) => {
            return clip_segments([own, other], normal, ON_SEGMENT * span + tolerance, &mut found);
        }
    };
    let (subject, window) = if swapped { (second, first) } else { (first, second) };
    let slack = ON_FACE * span + tolerance;
    let (mut one, mut other) = (Outline::new(), Outline::new());
    let lift = window.area / window.area.dot(normal);
    for vertex in cut([&mut one, &mut other], subject, window, normal, slack) {
        let under = if vertex.is_outside {
            let (point, distance) = nearest_on_rim(vertex.point, &window.corners, normal);
            // Past a sharp corner, the slack of its two edges reaches far.
            if distance > 4.0 * slack {
                continue;
            }
            point
        } else if window.is_planar {
            vertex.point + normal * (window.corners[0].point - vertex.point).dot(lift)
        } else {
            on_fan(vertex.point, &window.corners, normal)
        };
        let overlap = Overlap { points: [vertex.point, under], names: vertex.names };
        found(if swapped { overlap.swapped() } else { overlap });
    }
}

/// What of `subject` lies over the polygon `window`, in one of the two buffers.
fn cut<'a>(
    [mut now, mut next]: [&'a mut Outline; 2],
    subject: &Facet,
    window: &Facet,
    normal: Vec3,
    slack: f64,
) -> &'a [ClipVertex] {
    let (corners, rim) = (&subject.corners[..], &window.corners[..]);
    let after = |place: usize, count: usize| if place + 1 == count { 0 } else { place + 1 };
    now.extend(corners.iter().enumerate().map(|(place, corner)| ClipVertex {
        point: corner.point,
        names: [corner_name(corner.id), 0],
        onward: Onward::Subject(edge_name(corner, &corners[after(place, corners.len())])),
        is_outside: false,
    }));
    let (is_closed, up) = (corners.len() > 2, normal.facing(window.area));
    for (place, start) in rim.iter().enumerate() {
        let end = &rim[after(place, rim.len())];
        let outward = (end.point - start.point).cross(up);
        let (level, band) = (outward.dot(start.point), slack * outward.abs().largest());
        let beyond = |vertex: &ClipVertex| outward.dot(vertex.point) - level;
        // The small share leaves a point that is on the edge, but for rounding, where it is.
        let past = |distance: f64| distance > 1e-3 * band;
        if !past(now.iter().map(beyond).fold(f64::MIN, max)) {
            continue;
        }
        next.clear();
        let (vertices, along) = (&now[..], Onward::Window(place as u32));
        let mut to = beyond(&vertices[0]);
        for (index, vertex) in vertices.iter().enumerate() {
            let following = &vertices[after(index, vertices.len())];
            let from = core::mem::replace(&mut to, beyond(following));
            if from <= band {
                let onward = if from >= -band && to > band { along } else { vertex.onward };
                next.push(ClipVertex {
                    onward,
                    is_outside: vertex.is_outside | past(from),
                    ..*vertex
                });
            }
            if min(from, to) < -band
                && max(from, to) > band
                && (is_closed || index + 1 < vertices.len())
            {
                let names = match vertex.onward {
                    Onward::Subject(name) => [name, edge_name(start, end)],
                    Onward::Window(other) if after(place, rim.len()) == other as usize => {
                        [0, corner_name(end.id)]
                    }
                    Onward::Window(_) => [0, corner_name(start.id)],
                };
                next.push(ClipVertex {
                    point: vertex.point.lerp(following.point, from / (from - to)),
                    names,
                    onward: if from < 0.0 { along } else { vertex.onward },
                    is_outside: vertex.is_outside | following.is_outside,
                });
            }
        }
        core::mem::swap(&mut now, &mut next);
        if now.is_empty() {
            break;
        }
    }
    now
}

/// The point over `point` of a polygon's rim that is nearest, or of its inside, and how far aside it is.
fn nearest_on_rim(point: Vec3, rim: &[Corner], normal: Vec3) -> (Vec3, f64) {
    let flat = |corner: &Corner| (corner.point - point).cross(normal);
    let (mut best, mut start) = ((point, f64::INFINITY), &rim[rim.len() - 1]);
    let (mut from, mut turns) = (flat(start), [false; 2]);
    for end in rim {
        let to = flat(end);
        let share = on_segment(from, to);
        let squared = from.lerp(to, share).length_squared();
        if squared < best.1 {
            best = (start.point.lerp(end.point, share), squared);
        }
        turns[usize::from(from.cross(to).dot(normal) < 0.0)] = true;
        (start, from) = (end, to);
    }
    let distance = crate::math::sqrt(best.1);
    // A later cut can bring a point that the slack let in back inside.
    if turns[0] != turns[1] { (on_fan(point, rim, normal), 0.0) } else { (best.0, distance) }
}

/// The point over `point` of a polygon whose corners need not share a plane, as a sampled face's.
fn on_fan(point: Vec3, rim: &[Corner], normal: Vec3) -> Vec3 {
    let flat = |corner: Corner| (corner.point - point).cross(normal);
    let mut best = (rim[0].point, f64::NEG_INFINITY);
    for pair in rim[1..].windows(2) {
        let [a, b, c] = [rim[0], pair[0], pair[1]];
        let Some(weights) = triangle_weights([a, b, c].map(flat)).map(Vec3::from) else { continue };
        if weights.smallest() > best.1 {
            let kept = weights.max(Vec3::ZERO);
            let mixed = a.point * kept.x + b.point * kept.y + c.point * kept.z;
            best = (mixed / (kept.x + kept.y + kept.z), weights.smallest());
        }
    }
    best.0
}

/// Each of the two is a point or a segment.
fn clip_segments(both: [&[Corner]; 2], normal: Vec3, slack: f64, found: &mut impl FnMut(Overlap)) {
    let ends = both.map(|corners| [corners[0], corners[corners.len() - 1]]);
    let (mut count, mut seen) = (0, Vec3::ZERO);
    for side in 0..2 {
        for corner in both[side] {
            let [start, end] = ends[1 - side].map(|other| other.point);
            let [from, to] = [start, end].map(|other| (other - corner.point).cross(normal));
            let share = on_segment(from, to);
            let is_new = count == 0
                || (corner.point - seen).cross(normal).length_squared() > 16.0 * slack * slack;
            if count < 2 && is_new && from.lerp(to, share).length_squared() <= slack * slack {
                let overlap = Overlap {
                    points: [corner.point, start.lerp(end, share)],
                    names: [corner_name(corner.id), 0],
                };
                found(if side == 0 { overlap } else { overlap.swapped() });
                (count, seen) = (count + 1, corner.point);
            }
        }
    }
    let [[a, b], [c, d]] = &ends;
    let (own, other, offset) = (b.point - a.point, d.point - c.point, c.point - a.point);
    let area = own.cross(other).dot(normal);
    let shares = [other, own].map(|edge| offset.cross(edge).dot(normal) / area);
    // Parallel segments give NaN or a share out of range.
    if count < 2 && shares.iter().all(|&share| clamp(share, 0.0, 1.0) == share) {
        let points = [a.point + own * shares[0], c.point + other * shares[1]];
        if count == 0 || (points[0] - seen).cross(normal).length_squared() > 16.0 * slack * slack {
            found(Overlap { points, names: [edge_name(a, b), edge_name(c, d)] });
        }
    }
}
