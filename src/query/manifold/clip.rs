//! The overlap of two facets as seen along a contact normal.

use super::facet::Facet;
use super::outline::{Flattened, Projection};
use crate::math::{Each, Vec3, bits, clamp, min};
use crate::solver::{Corner, MAX_CORNERS, on_segment, triangle_weights};

/// A corner may be this far outside a face, relative to the smaller facet, and count as on it.
/// Equal boxes in a stack then keep their corners, and so their ids, as they jitter.
pub(super) const ON_FACE: f64 = 5e-4;
/// The same for two segments, which rest on each other while only roughly parallel.
const ON_SEGMENT: f64 = 1e-2;

/// Names a corner or an edge of a facet, the same from frame to frame. Corners have the odd names,
/// edges the even ones, and the inside is 0.
pub(super) type Name = u32;

#[inline]
pub(super) fn corner_name(id: u32) -> Name {
    id << 1 | 1
}

#[inline]
pub(super) fn is_corner(name: Name) -> bool {
    name & 1 == 1
}

#[inline]
pub(super) fn edge_name(start: u32, end: u32) -> Name {
    let pair = start.min(end).wrapping_mul(65_599).wrapping_add(start.max(end));
    pair.wrapping_add(1) << 1
}

#[inline]
fn edge(corners: &[Corner], start: usize) -> [&Corner; 2] {
    [&corners[start], corners.get(start + 1).unwrap_or(&corners[0])]
}

/// A point on each facet, one above the other.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClipPoint {
    pub(super) points: [Vec3; 2],
    pub(super) names: [Name; 2],
}

impl ClipPoint {
    #[inline]
    pub(super) fn swapped(self) -> Self {
        Self { points: [self.points[1], self.points[0]], names: [self.names[1], self.names[0]] }
    }
}

/// Gives the corners of the overlap: first those of the facets, then the crossings of their edges.
/// Where a corner of each facet coincides, the first's names it. The slack is at least `tolerance`.
pub(super) fn clip(
    [first, second]: [&Facet; 2],
    normal: Vec3,
    tolerance: f64,
    found: &mut impl FnMut(ClipPoint),
) {
    let (span, counts) =
        (min(first.span, second.span), [first.corners.len(), second.corners.len()]);
    if counts[0] <= 2 && counts[1] <= 2 {
        return clip_segments(
            [&first.corners, &second.corners],
            normal,
            ON_SEGMENT * span + tolerance,
            found,
        );
    }
    let (swapped, slack) = (counts[1] <= 2, ON_FACE * span + tolerance);
    let (subject, window) = if swapped { (second, first) } else { (first, second) };
    let lift = window.area / window.area.dot(normal);
    let mut clipping = Clipping { subject, window, normal, lift, slack, swapped, found };
    if clipping.is_well_inside() {
        subject
            .corners
            .iter()
            .for_each(|corner| clipping.add(corner.point, [corner_name(corner.id), 0], false));
    } else if clipping.cut_segment().is_none() {
        match counts {
            [..=4, ..=4] => clipping.run::<1>(),
            _ => clipping.run::<{ MAX_CORNERS / 4 }>(),
        }
    }
}

/// A subject, and the polygon that it is seen through.
struct Clipping<'a, F> {
    subject: &'a Facet,
    window: &'a Facet,
    normal: Vec3,
    /// That of the window, for [`over`].
    lift: Vec3,
    slack: f64,
    swapped: bool,
    found: &'a mut F,
}

impl<F: FnMut(ClipPoint)> Clipping<'_, F> {
    /// Whether the window is so much wider that a ball around the subject is seen through it whole.
    #[inline]
    fn is_well_inside(&self) -> bool {
        let (rim, span, up) =
            (&self.window.corners[..], self.subject.span, self.normal.facing(self.window.area));
        let (center, mut start) = (self.subject.corners[0].point, rim[rim.len() - 1].point);
        2.0 * span <= self.window.span
            && rim.iter().all(|end| {
                let inward = up.cross(end.point - core::mem::replace(&mut start, end.point));
                let room = inward.dot(center - end.point);
                room > 0.0 && room * room >= span * span * inward.length_squared()
            })
    }

    /// For a subject that is a segment, whose line crosses two of the window's edges or none. None,
    /// having given nothing, where a corner or an end is so near the other that the slack matters.
    #[inline]
    fn cut_segment(&mut self) -> Option<()> {
        let ([a, b], rim) =
            (<&[Corner; 2]>::try_from(&self.subject.corners[..]).ok()?, &self.window.corners[..]);
        let side = self.normal.cross(b.point - a.point);
        let (aside, near) =
            (|corner: &Corner| (corner.point - a.point).dot(side), 4.0 * self.slack * self.slack);
        let (mut lefts, mut nearest) = (0u64, f64::INFINITY);
        for height in rim.iter().rev().map(aside) {
            (lefts, nearest) = (lefts << 1 | u64::from(height > 0.0), min(nearest, height.abs()));
        }
        (nearest * nearest > near * side.length_squared()).then_some(())?;
        let changes = lefts ^ (lefts >> 1 | (lefts & 1) << (rim.len() - 1));
        if changes == 0 {
            return Some(());
        }
        let forward = side.cross(self.normal) / side.length_squared();
        let cross = |start: u32| {
            let [c, d] = edge(rim, start as usize);
            let rise = aside(c) - aside(d);
            let share = (c.point.lerp(d.point, aside(c) / rise) - a.point).dot(forward);
            let clearance = min(share.abs(), (1.0 - share).abs()) * rise;
            (clearance * clearance > near * (d.point - c.point).length_squared())
                .then_some((share, edge_name(c.id, d.id)))
        };
        let (one, other) = (cross(changes.trailing_zeros())?, cross(changes.ilog2())?);
        let (enter, leave) = if one.0 < other.0 { (one, other) } else { (other, one) };
        for (corner, share) in [(a, 0.0), (b, 1.0)] {
            if enter.0 < share && share < leave.0 {
                self.add(corner.point, [corner_name(corner.id), 0], false);
            }
        }
        for (share, name) in [enter, leave] {
            if 0.0 < share && share < 1.0 {
                self.add(a.point.lerp(b.point, share), [edge_name(a.id, b.id), name], false);
            }
        }
        Some(())
    }

    /// For facets of at most `4 * N` corners.
    #[inline(never)]
    fn run<const N: usize>(&mut self) {
        let (subject, window) = (self.subject, self.window);
        // Seen from the smaller, whatever is near enough to matter keeps its precision in `f32`.
        let smaller = if subject.span <= window.span { subject } else { window };
        let view = Projection::new(self.normal, smaller.corners[0].point, self.slack);
        let (own, rim) = (view.outline::<N>(subject), view.outline::<N>(window));
        let (corners, frame, edges) = (&subject.corners[..], &window.corners[..], rim.edges());
        let mut outside = 0;
        for (block, lanes) in Flattened::<N>::blocks(corners.len()) {
            let beyond = edges.beyond(own.corners(block));
            outside |= (beyond.outside & lanes) << (4 * block);
            for lane in bits(lanes & !beyond.outside) {
                let corner = &corners[4 * block + lane];
                self.add(corner.point, [corner_name(corner.id), 0], beyond.past >> lane & 1 != 0);
            }
        }
        if outside == 0 {
            return;
        }
        if corners.len() > 2 {
            let edges = own.edges();
            for (block, lanes) in Flattened::<N>::blocks(frame.len()) {
                for lane in bits(lanes & !edges.beyond(rim.corners(block)).past) {
                    let (corner, lift) =
                        (&frame[4 * block + lane], subject.area / subject.area.dot(self.normal));
                    let points = [over(corner.point, subject, self.normal, lift), corner.point];
                    self.give(ClipPoint { points, names: [0, corner_name(corner.id)] });
                }
            }
        }
        let count = if corners.len() > 2 { corners.len() } else { corners.len() - 1 };
        // An edge that has both ends inside crosses nothing.
        let leaving = outside | outside >> 1 | (outside & 1) << (corners.len() - 1);
        for (block, lanes) in Flattened::<N>::blocks(count) {
            if leaving >> (4 * block) & lanes == 0 {
                continue;
            }
            let found = edges.crossings([own.corners(block), own.next_corners(block)]);
            for lane in bits(lanes & (found.lanes[0] | found.lanes[1])) {
                let [a, b] = edge(corners, 4 * block + lane);
                for end in (0..2).filter(|&end| found.lanes[end] >> lane & 1 != 0) {
                    let [c, d] = edge(frame, found.edges[end][lane % 4] as usize);
                    let point = a.point.lerp(b.point, found.shares[end][lane % 4].into());
                    self.add(
                        point,
                        [edge_name(a.id, b.id), edge_name(c.id, d.id)],
                        found.marginal >> lane & 1 != 0,
                    );
                }
            }
        }
    }

    /// Adds a point of the subject. One that `is_marginal` may be outside the window by the slack.
    #[inline(never)]
    fn add(&mut self, point: Vec3, names: [Name; 2], is_marginal: bool) {
        let window = self.window;
        let under = if is_marginal {
            let (under, distance) = nearest_on_rim(point, &window.corners, self.normal);
            // Past a sharp corner, the slack of its two edges reaches far.
            if distance > 4.0 * self.slack {
                return;
            }
            under
        } else {
            over(point, window, self.normal, self.lift)
        };
        self.give(ClipPoint { points: [point, under], names });
    }

    #[inline(always)]
    fn give(&mut self, overlap: ClipPoint) {
        (self.found)(if self.swapped { overlap.swapped() } else { overlap });
    }
}

/// The point of a polygon over `point`. `lift` is its area over that area's share along `normal`.
#[inline]
fn over(point: Vec3, polygon: &Facet, normal: Vec3, lift: Vec3) -> Vec3 {
    if polygon.is_planar {
        point + normal * (polygon.corners[0].point - point).dot(lift)
    } else {
        on_fan(point, &polygon.corners, normal)
    }
}

/// The point over `point` of a polygon's rim that is nearest, or of its inside, and how far aside it is.
#[inline(never)]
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
    // A crossing between two corners that the slack let in may itself be inside.
    if turns[0] != turns[1] { (on_fan(point, rim, normal), 0.0) } else { (best.0, distance) }
}

/// The point over `point` of a polygon whose corners need not share a plane, as a sampled face's.
#[inline(never)]
fn on_fan(point: Vec3, rim: &[Corner], normal: Vec3) -> Vec3 {
    let flat = |corner: Corner| (corner.point - point).cross(normal);
    let mut best = (rim[0].point, f64::NEG_INFINITY);
    for pair in rim[1..].windows(2) {
        let [a, b, c] = [rim[0], pair[0], pair[1]];
        let Some(weights) = triangle_weights([a, b, c].each(flat)).map(Vec3::from) else {
            continue;
        };
        if weights.smallest() > best.1 {
            let kept = weights.max(Vec3::ZERO);
            let mixed = a.point * kept.x + b.point * kept.y + c.point * kept.z;
            best = (mixed / (kept.x + kept.y + kept.z), weights.smallest());
        }
    }
    best.0
}

/// Each of the two is a point or a segment.
fn clip_segments(both: [&[Corner]; 2], normal: Vec3, slack: f64, found: &mut dyn FnMut(ClipPoint)) {
    let ends = both.each(|corners| [corners[0], corners[corners.len() - 1]]);
    let (mut count, mut seen) = (0, Vec3::ZERO);
    for side in 0..2 {
        for corner in both[side] {
            let [start, end] = ends[1 - side].each(|other| other.point);
            let [from, to] = [start, end].each(|other| (other - corner.point).cross(normal));
            let share = on_segment(from, to);
            let is_new = count == 0
                || (corner.point - seen).cross(normal).length_squared() > 16.0 * slack * slack;
            if count < 2 && is_new && from.lerp(to, share).length_squared() <= slack * slack {
                let overlap = ClipPoint {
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
    let shares = [other, own].each(|edge| offset.cross(edge).dot(normal) / area);
    // Parallel segments give NaN or a share out of range.
    if count < 2 && shares.iter().all(|&share| clamp(share, 0.0, 1.0) == share) {
        let points = [a.point + own * shares[0], c.point + other * shares[1]];
        if count == 0 || (points[0] - seen).cross(normal).length_squared() > 16.0 * slack * slack {
            found(ClipPoint { points, names: [edge_name(a.id, b.id), edge_name(c.id, d.id)] });
        }
    }
}
