//! Where two facing features overlap, seen along a contact normal.

use smallvec::SmallVec;

use super::nearest::{on_segment, triangle_weights};
use crate::math::{Vec3, max, min};

/// A corner may be this far outside a face, relative to the smaller feature, and count as on it.
/// Equal boxes in a stack then keep their corners, and so their ids, as they jitter.
const ON_FACE: f64 = 5e-4;
/// The same for two segments, which rest on each other while only roughly parallel.
const ON_SEGMENT: f64 = 1e-2;
/// A face whose normal has less than this cosine with the contact's is seen edge on.
const EDGE_ON: f64 = 0.1;

/// A corner of a feature. Its id is the same from one frame to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub(crate) point: Vec3,
    pub(crate) id: u32,
}

impl Corner {
    /// The id of a support point on a curved rim, which is fixed to no point of the shape.
    pub(crate) const SUPPORT: u32 = u32::MAX / 2;

    /// What an [`Overlap`] calls it. Corners have the odd names and edges the even ones.
    pub(crate) fn name(&self) -> u32 {
        self.id << 1 | 1
    }

    pub(crate) fn is_named_by(name: u32) -> bool {
        name & 1 == 1
    }
}

/// A point, a segment, or a convex polygon in either winding.
pub(crate) type Feature = SmallVec<[Corner; 32]>;

/// A point on each feature, one above the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    pub(crate) first: Vec3,
    pub(crate) second: Vec3,
    /// Names the corner or the edge of each feature that gave the point; 0 for its inside.
    pub(crate) ids: [u32; 2],
}

/// Gives the corners of the region where the two features overlap along the unit `normal`.
pub(crate) fn clip(
    first: &mut Feature,
    second: &mut Feature,
    normal: Vec3,
    found: &mut dyn FnMut(Overlap),
) {
    face_on(first, -normal);
    face_on(second, normal);
    let share = if first.len() == 2 && second.len() == 2 { ON_SEGMENT } else { ON_FACE };
    let slack = share * min(span(first), span(second));
    let mut seen = SmallVec::<[Vec3; 64]>::new();
    let mut report = |overlap: Overlap| {
        let is_near = |other: &Vec3| (*other - overlap.first).cross(normal).length() <= 4.0 * slack;
        if !seen.iter().any(is_near) {
            seen.push(overlap.first);
            found(overlap);
        }
    };
    let mut covered = 0;
    for corner in first.iter() {
        if let Some(under) = project(corner.point, second, normal, slack) {
            report(Overlap { first: corner.point, second: under, ids: [corner.name(), 0] });
            covered += 1;
        }
    }
    if covered == first.len() {
        return;
    }
    for corner in second.iter() {
        if let Some(over) = project(corner.point, first, normal, slack) {
            report(Overlap { first: over, second: corner.point, ids: [0, corner.name()] });
        }
    }
    for (a, b) in edges(first) {
        for (c, d) in edges(second) {
            let (along_first, along_second) = (b.point - a.point, d.point - c.point);
            let (offset, area) = (c.point - a.point, along_first.cross(along_second).dot(normal));
            // Edges that run within the slack of each other have had their ends found above.
            if area.abs() <= slack * max(along_first.length(), along_second.length()) {
                continue;
            }
            let shares =
                [along_second, along_first].map(|edge| offset.cross(edge).dot(normal) / area);
            if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                report(Overlap {
                    first: a.point + along_first * shares[0],
                    second: c.point + along_second * shares[1],
                    ids: [edge_id(a, b), edge_id(c, d)],
                });
            }
        }
    }
}

fn edge_id(start: Corner, end: Corner) -> u32 {
    let pair = start.id.min(end.id).wrapping_mul(65_599).wrapping_add(start.id.max(end.id));
    pair.wrapping_add(1) << 1
}

fn edges(feature: &[Corner]) -> impl Iterator<Item = (Corner, Corner)> {
    let count = if feature.len() > 2 { feature.len() } else { feature.len().saturating_sub(1) };
    (0..count).map(|index| (feature[index], feature[(index + 1) % feature.len()]))
}

fn span(feature: &[Corner]) -> f64 {
    feature.iter().map(|corner| (corner.point - feature[0].point).length()).fold(0.0, max)
}

/// Winds a polygon counter-clockwise about `outward`, or cuts one that is seen edge on down to
/// its outermost edge.
fn face_on(feature: &mut Feature, outward: Vec3) {
    let count = feature.len();
    if count < 3 {
        return;
    }
    let base = feature[0].point;
    let area =
        edges(feature).fold(Vec3::ZERO, |sum, (a, b)| sum + (a.point - base).cross(b.point - base));
    if area.dot(outward).abs() > EDGE_ON * area.length() {
        if area.dot(outward) < 0.0 {
            feature.reverse();
        }
        return;
    }
    let height = |index: usize| feature[index].point.dot(outward);
    let top =
        (1..count).fold(0, |top, index| if height(index) > height(top) { index } else { top });
    let slope = |index: usize| {
        (feature[index].point - feature[top].point).unit().map(|edge| edge.dot(outward))
    };
    let (before, after) = ((top + count - 1) % count, (top + 1) % count);
    let ends = [feature[top], feature[if slope(before) > slope(after) { before } else { after }]];
    *feature = Feature::from_slice(&ends);
}

/// The point of `feature` on the line through `point` along `normal`, give or take `slack`.
fn project(point: Vec3, feature: &[Corner], normal: Vec3, slack: f64) -> Option<Vec3> {
    let flat = |corner: Corner| (corner.point - point).cross(normal);
    // A fan keeps the result on a sampled face, whose corners need not share a plane.
    for pair in feature.get(1..)?.windows(2) {
        let [a, b, c] = [feature[0], pair[0], pair[1]];
        let weights = triangle_weights([a, b, c].map(flat));
        if let Some([_, u, v]) = weights.filter(|&weights| Vec3::from(weights).smallest() >= -1e-9)
        {
            return Some(a.point + (b.point - a.point) * u + (c.point - a.point) * v);
        }
    }
    edges(feature).find_map(|(a, b)| {
        let share = on_segment(flat(a), flat(b));
        (flat(a).lerp(flat(b), share).length() <= slack).then(|| a.point.lerp(b.point, share))
    })
}

/// Orders `corners` around their convex outline as seen along `normal`, starting at the lowest
/// id, and drops those that are not on it. This is Andrew's monotone chain.
pub(crate) fn convex_outline(corners: &mut Feature, normal: Vec3) {
    let across = normal.perpendicular();
    let along = normal.cross(across);
    corners.sort_unstable_by(|a, b| {
        let by = |axis: Vec3| a.point.dot(axis).total_cmp(&b.point.dot(axis));
        by(across).then(by(along)).then(a.id.cmp(&b.id))
    });
    corners.dedup_by(|later, earlier| later.point == earlier.point);
    if corners.len() > 2 {
        let mut outline = SmallVec::<[Corner; 66]>::new();
        for _ in 0..2 {
            let start = outline.len();
            for &corner in corners.iter() {
                while let [.., a, b] = outline[start..]
                    && (b.point - a.point).cross(corner.point - a.point).dot(normal) <= 0.0
                {
                    outline.pop();
                }
                outline.push(corner);
            }
            outline.pop();
            corners.reverse();
        }
        outline.truncate(corners.len());
        *corners = Feature::from_slice(&outline);
    }
    let first = (0..corners.len()).min_by_key(|&index| corners[index].id);
    corners.rotate_left(first.unwrap_or(0));
}
