//! The face, edge or vertex that a shape turns toward a contact.

use smallvec::SmallVec;

use crate::math::Vec3;
use crate::sort::sort_by;

/// A corner of a feature. Its id is the same from one frame to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub(crate) point: Vec3,
    pub(crate) id: u32,
}

impl Corner {
    /// The id of a support point on a curved rim, which is fixed to no point of the shape.
    pub(crate) const SUPPORT: u32 = u32::MAX / 2;
}

/// The most corners that a shape gives a feature.
pub(crate) const MAX_CORNERS: usize = 32;

/// A point, a segment, or a convex polygon in either winding.
pub(crate) type Feature = SmallVec<[Corner; MAX_CORNERS]>;

/// Orders `corners` around their convex outline as seen along `normal`, starting at the lowest
/// id, and drops those that are not on it. This is Andrew's monotone chain.
pub(crate) fn convex_outline(corners: &mut Feature, normal: Vec3) {
    let across = normal.perpendicular();
    let along = normal.cross(across);
    sort_by(corners, |a, b| {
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
