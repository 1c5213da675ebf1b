//! The mid phase for two surfaces, whose trees are descended together.

use wide::f32x4;

use super::MidPhase;
use super::frame::{Carrier, LocalFrame, carried};
use super::triangles::{PacketFrame, tightened};
use crate::math::{Affine, Each, Vec3, bits};
use crate::shape::{CLOUD, Packet, Piece, Placed, Surface};
use crate::tree::{Box3, SeparationProbe, is_leaf};

/// One of the two trees.
struct TreeSide<'a> {
    body: &'a Placed<'a>,
    surface: Surface<'a>,
    frame: LocalFrame,
    from_other: Affine,
    /// The same map in `f32`.
    carrier: Option<Carrier>,
    placing: Option<PacketFrame>,
    scale: f32,
}

impl MidPhase<'_> {
    pub(super) fn surfaces(&mut self, both: [(&Placed<'_>, Surface<'_>); 2]) {
        let sides = [0, 1].each(|index| {
            let ((body, surface), frame) = (both[index], LocalFrame::new(both[index].0));
            let from_other = frame.relative(&both[1 - index].0.frame);
            // The `f32` ways are for bodies at rest.
            let is_still = self.motion.is_none() && !frame.is_blind;
            TreeSide {
                body,
                surface,
                carrier: Carrier::new(&from_other, &both[1 - index].1.bounds())
                    .filter(|_| is_still),
                placing: PacketFrame::new(&body.frame, &surface.bounds(), Vec3::ZERO)
                    .filter(|_| is_still),
                scale: frame.spacing.largest() as f32,
                frame,
                from_other,
            }
        });
        self.descend(&sides, &[0, 1].each(|index| (both[index].1.root(), both[index].1.bounds())));
    }

    /// Opens the larger of two subtrees, each given with its local box.
    fn descend(&mut self, sides: &[TreeSide<'_>; 2], at: &[(u32, Box3); 2]) {
        let radius = sides[0].body.margin + sides[1].body.margin;
        let width = |index: usize| {
            if is_leaf(at[index].0) { -1.0 } else { at[index].1.width() * sides[index].scale }
        };
        let open = usize::from(width(1) > width(0));
        if is_leaf(at[open].0) {
            return sides[0].surface.with_packet(at[0].0, |first| {
                sides[1]
                    .surface
                    .with_packet(at[1].0, |second| self.packets(sides, [first, second], radius));
            });
        }
        let side = &sides[open];
        let (limit, other) = (self.key_limit(radius), &at[1 - open].1);
        side.surface.with_node(at[open].0, |node| {
            let (keys, passed) = if let Some(carrier) = &side.carrier {
                let LocalFrame { spacing, squareness, .. } = side.frame;
                SeparationProbe::new(&carrier.carry(other), spacing, squareness)
                    .test(&node.boxes, limit)
            } else {
                let corners = carried(other, &side.from_other);
                self.box_probe(&side.frame, corners, radius, [-1.0, 1.0][open])
                    .test(&node.boxes, limit)
            };
            self.nearest_first(keys, passed & node.boxes.occupied(), radius, |search, lane| {
                let mut below = *at;
                below[open] = (node.children[lane], node.boxes.get(lane));
                search.descend(sides, &below);
            });
        });
    }

    fn packets(&mut self, [first, second]: &[TreeSide<'_>; 2], packets: [&Packet; 2], radius: f64) {
        let owns = first.body.kept_lanes(first.surface, packets[0], 0b1111);
        if let (Some(own_frame), Some(other_frame)) = (&first.placing, &second.placing)
            && !(packets[0].has_cloud() || packets[1].has_cloud())
        {
            let (placed, others) = (own_frame.place(packets[0]), other_frame.place(packets[1]));
            let lanes = second.body.kept_lanes(second.surface, packets[1], 0b1111);
            for own in bits(owns) {
                let triangle = placed.lane(own);
                let keys = triangle.box_separations(&others);
                if keys.simd_le(f32x4::splat(self.key_limit(radius))).to_bitmask() & lanes == 0 {
                    continue;
                }
                let keys = tightened(keys, triangle.distances_to(&others));
                self.nearest_first(keys, lanes, radius, |search, lane| {
                    search.meet(
                        &Piece::lane(first.body, first.surface, packets[0], own),
                        &Piece::lane(second.body, second.surface, packets[1], lane),
                    );
                });
            }
            return;
        }
        for own in bits(owns) {
            let triangle = packets[0].triangle(own);
            let corners = if packets[0].pieces[own] & CLOUD == 0 {
                let [a, b, c] = triangle.each(|corner| second.from_other.apply(corner.into()));
                [a.min(b).min(c), a.max(b).max(c)]
            } else {
                carried(&Box3::of_points(triangle), &second.from_other)
            };
            let mut piece = None;
            self.each_lane(
                &self.box_probe(&second.frame, corners, radius, 1.0),
                radius,
                (second.body, second.surface),
                packets[1],
                |search, lane| {
                    let piece = piece.get_or_insert_with(|| {
                        Piece::lane(first.body, first.surface, packets[0], own)
                    });
                    search.meet(piece, &Piece::lane(second.body, second.surface, packets[1], lane));
                },
            );
        }
    }
}
