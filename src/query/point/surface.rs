//! The point of a mesh or a height field that is nearest a given one.

use wide::f32x4;

use super::nearest::PointQuery;
use crate::math::lanes::{MinMax, dots, spread, widened};
use crate::math::tolerance::SIMILARITY;
use crate::math::{Each, Vec3, min, sqrt};
use crate::query::closest::NearestPoint;
use crate::query::midphase::Triangles;
use crate::shape::{Instance, Surface};
use crate::solver::toward_triangle;
use crate::tree::{Box3, Boxes, STOP, nearest_lane};

impl PointQuery<'_> {
    /// Without shear or an uneven scale, the search can stay in the surface's own frame and go by
    /// squared distances. None where that does not do.
    pub(super) fn on_triangles(
        self,
        surface: Surface<'_>,
        cutoff: f64,
    ) -> Option<Option<NearestPoint>> {
        let Instance { placement, margin, .. } = self.instance;
        let frame = placement.frame(widened(self.point));
        let local = frame.invert(Vec3::ZERO);
        let around = Box3::around(local, local);
        let extent = around.magnitude() + surface.bounds().magnitude();
        if placement.similarity == 0.0 || *margin != 0.0 || extent > 1e9 {
            return None;
        }
        let density = (1.0 + 4.0 * SIMILARITY) / f64::from(placement.similarity);
        let local_reach =
            |distance: f64| min((distance + self.tolerance()) * density + 1e-18, 1e18) as f32;
        let (low, high) = (spread(around.min), spread(around.max));
        let test = |boxes: &Boxes, limit: f32| {
            let gaps = [0, 1, 2].each(|axis| {
                let gap = (boxes.0[0][axis] - high[axis]).lane_max(low[axis] - boxes.0[1][axis]);
                gap.lane_max(f32x4::ZERO)
            });
            let squares = dots(&gaps, &gaps);
            (squares, squares.simd_le(f32x4::splat(limit)).to_bitmask())
        };
        let (mut reach, mut has_cloud) = (local_reach(cutoff), false);
        let mut best = None::<(f64, usize, Vec3)>;
        surface.walk(reach * reach, test, |packet, limit| {
            has_cloud = packet.has_cloud();
            let mut lanes = test(&packet.boxes(), limit).1 & packet.used();
            if has_cloud || lanes == 0 {
                return if has_cloud { STOP } else { limit };
            }
            let keys = Triangles::about(packet, local, extent).distances(Vec3::ZERO);
            loop {
                lanes &= !keys.simd_gt(f32x4::splat(reach)).to_bitmask();
                if lanes == 0 {
                    return reach * reach;
                }
                let lane = nearest_lane(keys, lanes);
                lanes &= !(1 << lane);
                let offset = toward_triangle(
                    packet.triangle(lane).each(|corner| frame.apply(corner.into())),
                );
                let found =
                    (sqrt(offset.length_squared()), surface.part(packet.pieces[lane & 3]), offset);
                if best.is_none_or(|best| (found.0, found.1) < (best.0, best.1)) {
                    (best, reach) = (Some(found), min(local_reach(found.0), reach));
                }
            }
        });
        (!has_cloud)
            .then(|| best.map(|(distance, part, offset)| self.answer(offset, distance, 0.0, part)))
    }
}
