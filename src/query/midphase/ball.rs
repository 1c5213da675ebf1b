//! The mid phase for a ball that is asked what it touches of a surface.

use wide::f32x4;

use super::{DONE, MidPhase, Triangles};
use crate::math::tolerance::SIMILARITY;
use crate::math::{Vec3, bits, max};
use crate::shape::{Core, Packet, Piece, Placed, Surface};
use crate::tree::{Box3, search};

impl MidPhase<'_> {
    /// The ball is one in the surface's frame too, and the limit is too short for the order to matter.
    /// None, having given nothing, where that is not so.
    #[inline]
    pub(super) fn against_ball(
        &mut self,
        ball: &Piece<'_>,
        body: &Placed<'_>,
        surface: Surface<'_>,
    ) -> Option<()> {
        let radius = ball.convex.radius + body.margin + self.pad;
        match ball.convex.core {
            Core::Point(center)
                if self.motion.is_none()
                    && self.limit <= radius / 4.0
                    && body.similarity > 1e-9 =>
            {
                self.around(body.frame.invert(center), radius, ball, (body, surface))
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn around(
        &mut self,
        local: Vec3,
        radius: f64,
        ball: &Piece<'_>,
        (body, surface): (&Placed<'_>, Surface<'_>),
    ) -> Option<()> {
        let ([x, y, z], density) = (local.to_f32(), (1.0 + 4.0 * SIMILARITY) / body.similarity);
        let center = Box3::new([x, y, z], [x, y, z]);
        let rounding = 2.0 * f32::EPSILON * center.magnitude() + 1e-18;
        let reach = |limit: f64| (max(limit + radius, 0.0) * density) as f32 + rounding;
        let (extent, bound) =
            (center.magnitude() + surface.magnitude(), [x, y, z, reach(self.limit)]);
        (extent + bound[3] < 1e9).then_some(())?;
        let mut visit = |packet: &Packet| {
            let mut lanes = body.kept_lanes(surface, packet, packet.boxes().reaching(bound));
            // Four distances in `f32` cost about as much as one in `f64`.
            let keys = match lanes & lanes.wrapping_sub(1) != 0 && !packet.has_cloud() {
                true => Triangles::about(packet, local, extent).distances(Vec3::ZERO),
                false => f32x4::ZERO,
            };
            lanes &= !keys.simd_gt(f32x4::splat(reach(self.limit))).to_bitmask();
            bits(lanes).all(|lane| {
                self.meet(ball, &Piece::lane(body, surface, packet, lane));
                self.limit != DONE
            })
        };
        search(
            surface.subtree(|| Some(center.grown(bound[3]))),
            |index| surface.with_node(index, |node| (node.boxes.reaching(bound), node.children)),
            |leaf| surface.with_packet(leaf, &mut visit),
        );
        Some(())
    }
}
