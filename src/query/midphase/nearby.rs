//! The mid phase for something small that rests on a surface, under a limit that never changes.
//!
//! The few packets around it are found once, in no order, and serve every leaf of a compound.

use super::MidPhase;
use super::frame::{Carrier, LocalFrame, carried};
use crate::math::{Vec3, bits};
use crate::shape::{Convex, Form, Piece, Placed, Surface};
use crate::tree::{Box3, search};

/// With more packets or leaves than this, tighter bounds and the trees' own order repay their cost.
const FEW: usize = 16;

/// Those of a surface's packets whose boxes meet a region.
struct Nearby<'a> {
    body: &'a Placed<'a>,
    surface: Surface<'a>,
    frame: LocalFrame,
    packets: [u32; FEW],
    count: usize,
}

impl Nearby<'_> {
    #[inline]
    fn grown(&self, corners: [Vec3; 2], radius: f64) -> Box3 {
        let [min, max] = self.frame.swept(corners, radius, Vec3::ZERO);
        Box3::around(min, max)
    }

    /// None if there are too many.
    fn find(&mut self, region: &Box3) -> Option<()> {
        let surface = self.surface;
        let open = |index| {
            surface.with_node(index, |node| {
                (node.boxes.overlapping(region) & node.boxes.occupied(), node.children)
            })
        };
        let keep = |leaf| {
            self.count += 1;
            self.packets.get_mut(self.count - 1).map(|packet| *packet = leaf).is_some()
        };
        search(surface.subtree(|| Some(*region)), open, keep).then_some(())
    }
}

impl MidPhase<'_> {
    /// [`Self::run`] for bodies at rest, where no visit changes the limit.
    pub(crate) fn run_fixed(&mut self, first: &Placed<'_>, second: &Placed<'_>) {
        self.swapped = second.surface().is_none();
        let found = if self.swapped {
            self.on_surface(second, first)
        } else {
            self.on_surface(first, second)
        };
        self.swapped = false;
        if found.is_none() {
            self.run(first, second);
        }
    }

    /// None, having given nothing, unless `own` is small beside the pieces of the surface of `body`.
    fn on_surface(&mut self, own: &Placed<'_>, body: &Placed<'_>) -> Option<()> {
        let (surface, frame) = (body.surface()?, LocalFrame::new(body));
        (!frame.is_blind).then_some(())?;
        let mut nearby = Nearby { body, surface, frame, packets: [0; FEW], count: 0 };
        let reach = self.limit + self.pad + body.margin;
        match own.form() {
            Form::Convex(convex) if convex.half_space_normal().is_none() => {
                let region =
                    nearby.grown(nearby.frame.core_corners(&convex), reach + convex.radius);
                nearby.find(&region)?;
                self.meet_nearby(own, convex, &region, &nearby);
            }
            Form::Compound(compound) if compound.leaf_count() <= FEW && own.filter.0.is_none() => {
                let (map, radius) = (
                    nearby.frame.relative(&own.frame),
                    reach + own.margin + compound.widest_margin,
                );
                let carrier = Carrier::new(&map, &compound.bounds)?;
                nearby.find(&nearby.grown(carried(&compound.bounds, &map), radius))?;
                let boxes = nearby.packets[..nearby.count]
                    .iter()
                    .map(|&leaf| surface.with_packet(leaf, |packet| packet.boxes().union()));
                let Box3 { min, max } = boxes.fold(Box3::EMPTY, |all, one| all.merged(&one));
                let growth = nearby.grown([Vec3::ZERO; 2], radius).max;
                let all = Box3 { min: min - growth, max: max + growth }.grown(0.0);
                for child in (0..compound.leaf_count() as u32)
                    .filter(|&child| carrier.carry(&compound.leaf_bounds(child)).overlaps(&all))
                {
                    let leaf = compound.leaf(child, own);
                    let Some(convex) = leaf.convex() else {
                        self.run(&leaf, body);
                        continue;
                    };
                    let region =
                        nearby.grown(nearby.frame.core_corners(&convex), reach + convex.radius);
                    self.meet_nearby(&leaf, convex, &region, &nearby);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn meet_nearby(
        &mut self,
        own: &Placed<'_>,
        convex: Convex<'_>,
        region: &Box3,
        nearby: &Nearby<'_>,
    ) {
        let (piece, &Nearby { body, surface, .. }) = (Piece::whole(own, convex), nearby);
        for &leaf in &nearby.packets[..nearby.count] {
            surface.with_packet(leaf, |packet| {
                for lane in
                    bits(body.kept_lanes(surface, packet, packet.boxes().overlapping(region)))
                {
                    self.meet(&piece, &Piece::lane(body, surface, packet, lane));
                }
            });
        }
    }
}
