//! The point of a mesh or a height field that is nearest a given one.

use wide::f32x4;

use super::nearest::PointQuery;
use crate::math::lanes::{MinMax, dots, spread, wide, widened};
use crate::math::tolerance::SIMILARITY;
use crate::math::{Each, Vec3, min, sqrt};
use crate::query::closest::NearestPoint;
use crate::query::midphase::Triangles;
use crate::shape::{Instance, Packet, Surface};
use crate::solver::toward_triangle;
use crate::tree::{Box3, Boxes, STOP, nearest_lane};

impl PointQuery<'_> {
    /// Without shear, the search can stay on the surface's own axes and go by squared distances.
    /// None where that does not do.
    #[inline(never)]
    pub(super) fn on_triangles(
        self,
        surface: Surface<'_>,
        cutoff: f64,
    ) -> Option<Option<NearestPoint>> {
        let Instance { placement, margin, is_orthogonal, .. } = self.instance;
        let frame = placement.frame(widened(self.point));
        let local = frame.invert(Vec3::ZERO);
        let around = Box3::around(local, local);
        let extent = around.magnitude() + surface.magnitude();
        if !is_orthogonal || *margin != 0.0 || extent > 1e9 {
            return None;
        }
        // Distances are in units of the longest local axis.
        let scale = Vec3::from(placement.scale).abs();
        let (shares, density) =
            (scale / scale.largest(), (1.0 + 4.0 * SIMILARITY) / scale.largest());
        let local_reach =
            |distance: f64| min((distance + self.tolerance()) * density + 1e-18, 1e18) as f32;
        let (low, high, factors) =
            (spread(around.min), spread(around.max), spread(wide(shares.to_f32())));
        let test = |boxes: &Boxes, limit: f32| {
            let gaps = [0, 1, 2].each(|axis| {
                let gap = (boxes.0[0][axis] - high[axis]).lane_max(low[axis] - boxes.0[1][axis]);
                gap.lane_max(f32x4::ZERO) * factors[axis]
            });
            let squares = dots(&gaps, &gaps);
            (squares, squares.simd_le(f32x4::splat(limit)).to_bitmask())
        };
        let (mut reach, mut has_cloud) = (local_reach(cutoff), false);
        if let Surface::Field(field) = surface
            && let Some(point) = field.point_under(local)
        {
            reach = min(local_reach(frame.apply(point).length()), reach);
        }
        let root = surface.subtree(|| {
            let reach = shares.map(|share| f64::from(reach) / share);
            Some(Box3::around(local - reach, local + reach))
        });
        let mut best = None::<(f64, usize, Vec3)>;
        surface.walk_from(root, reach * reach, test, |packet, limit| {
            has_cloud = packet.has_cloud();
            let mut lanes = test(&packet.boxes(), limit).1 & packet.used();
            if has_cloud || lanes == 0 {
                return if has_cloud { STOP } else { limit };
            }
            let corners =
                packet.corners.each(|corner| [0, 1, 2].each(|axis| corner[axis] * factors[axis]));
            let scaled = Packet { corners, ..*packet };
            let keys = Triangles::about(&scaled, local.times(shares), extent).distances(Vec3::ZERO);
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
