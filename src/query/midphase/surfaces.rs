//! The mid phase for two surfaces, whose trees are descended together.

use wide::f32x4;

use super::MidPhase;
use super::frame::{Carrier, LocalFrame, carried};
use super::triangles::{PacketFrame, tightened};
use crate::math::{Affine, Each, Vec3, bits};
use crate::shape::{CLOUD, Packet, Piece, Placed, Surface};
use crate::tree::{Box3, Boxes, SeparationProbe, is_leaf};

/// One of the two trees.
struct TreeSide<'a> {
    body: &'a Placed<'a>,
    surface: Surface<'a>,
    frame: LocalFrame,
    from_other: Affine,
    /// The same map in `f32`, and a probe with this frame's units.
    carrier: Option<(Carrier, SeparationProbe)>,
    placing: Option<PacketFrame>,
    scale: f32,
}

/// A node or a leaf, with its local box.
struct Subtree {
    id: u32,
    bounds: Box3,
    /// In the world's units. Negative for a leaf, which is never opened.
    width: f32,
}

impl TreeSide<'_> {
    #[inline]
    fn subtree(&self, id: u32, bounds: Box3) -> Subtree {
        Subtree { id, bounds, width: if is_leaf(id) { -1.0 } else { bounds.width() * self.scale } }
    }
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
                    .filter(|_| is_still)
                    .zip(Some(SeparationProbe::new(&Box3::EMPTY, frame.spacing, frame.squareness))),
                placing: PacketFrame::new(&body.frame, &surface.bounds(), Vec3::ZERO)
                    .filter(|_| is_still),
                scale: frame.spacing.largest() as f32,
                frame,
                from_other,
            }
        });
        let roots =
            sides.each_ref().each(|side| side.subtree(side.surface.root(), side.surface.bounds()));
        self.descend(&sides, roots.each_ref());
    }

    /// Opens the larger of two subtrees.
    fn descend(&mut self, sides: &[TreeSide<'_>; 2], at: [&Subtree; 2]) {
        let radius = sides[0].body.margin + sides[1].body.margin;
        let open = usize::from(at[1].width > at[0].width);
        let (side, [own, other]) = (&sides[open], [at[open], at[1 - open]]);
        if is_leaf(own.id) {
            return self.leaf_packets(sides, [at[0].id, at[1].id], radius);
        }
        let limit = self.key_limit(radius);
        side.surface.with_node(own.id, |node| {
            let (keys, passed) = match &side.carrier {
                Some((carrier, probe)) => {
                    let probe = probe.moved_to(&carrier.carry(&other.bounds));
                    // Under so short a limit, the diagonal would cull next to nothing more.
                    if limit < 1e-2 * own.width {
                        probe.test_along_axes(&node.boxes, limit)
                    } else {
                        probe.test(&node.boxes, limit)
                    }
                }
                None => self.test_in_f64(side, open, &other.bounds, &node.boxes, radius),
            };
            self.nearest_first(keys, passed & node.boxes.occupied(), radius, |search, lane| {
                let child = side.subtree(node.children[lane], node.boxes.get(lane));
                let mut below = at;
                below[open] = &child;
                search.descend(sides, below);
            });
        });
    }

    #[inline(never)]
    fn test_in_f64(
        &self,
        side: &TreeSide<'_>,
        open: usize,
        other: &Box3,
        boxes: &Boxes,
        radius: f64,
    ) -> (f32x4, u32) {
        let probe = self.box_probe(
            &side.frame,
            carried(other, &side.from_other),
            radius,
            [-1.0, 1.0][open],
        );
        probe.test(boxes, self.key_limit(radius))
    }

    #[inline(never)]
    fn leaf_packets(&mut self, sides: &[TreeSide<'_>; 2], [own, other]: [u32; 2], radius: f64) {
        sides[0].surface.with_packet(own, |first| {
            sides[1]
                .surface
                .with_packet(other, |second| self.packets(sides, [first, second], radius));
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
