//! The mid phase: finds the pairs of convex pieces that could improve on the best result so far.

mod frame;
mod slabs;
mod voxels;

use frame::carried;
pub(crate) use frame::{LocalFrame, speed};
use slabs::Slabs;
use voxels::Tree;

use crate::math::{Affine, Each, Vec3, bits};
use crate::shape::{CLOUD, Convex, Core, Form, Packet, Piece, Placed, Surface};
use crate::tree::{Box3, PlaneProbe, Probe, SeparationProbe, is_leaf};

/// The limit that ends a search.
pub(crate) const DONE: f64 = f64::NEG_INFINITY;

/// Takes two pieces, and gives the new limit.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&Piece<'_>, &Piece<'_>) -> f64;

pub(crate) struct MidPhase<'v> {
    /// How the first body moves. With it the limit is a time, and without it a separation.
    motion: Option<Vec3>,
    /// How much larger than they are the bodies count as.
    pad: f64,
    limit: f64,
    swapped: bool,
    visit: Visit<'v>,
}

/// One of two trees that are descended together.
struct TreeSide<'a> {
    body: &'a Placed<'a>,
    surface: Surface<'a>,
    frame: LocalFrame,
    from_other: Affine,
    scale: f32,
}

impl<'v> MidPhase<'v> {
    /// For the pieces whose separation could be at most `limit`.
    pub(crate) fn near(limit: f64, tolerance: f64, visit: Visit<'v>) -> Self {
        Self { motion: None, pad: tolerance, limit, swapped: false, visit }
    }

    /// For the pieces that could come within `pad` by the time `limit`.
    pub(crate) fn along(motion: Vec3, limit: f64, pad: f64, visit: Visit<'v>) -> Self {
        Self { motion: Some(motion), pad, limit, swapped: false, visit }
    }

    pub(crate) fn run(&mut self, first: &Placed<'_>, second: &Placed<'_>) {
        match (first.form(), second.form()) {
            (form, Form::Compound(compound)) => {
                let frame = LocalFrame::new(second);
                let radius = first.margin
                    + first.kind.inner_margin()
                    + second.margin
                    + compound.widest_margin;
                let (probe, radius) = if let Form::Convex(convex) = form {
                    self.convex_probe(
                        &frame,
                        second,
                        &convex,
                        second.margin + compound.widest_margin,
                    )
                } else {
                    let corners = carried(&first.kind.bounds(), &frame.relative(&first.frame));
                    (self.box_probe(&frame, corners, radius, 1.0), radius)
                };
                let still = match &form {
                    Form::Convex(convex) if self.motion.is_none() => Some(convex),
                    _ => None,
                };
                let slabs = Slabs::new(still, &second.frame);
                compound.walk(
                    second,
                    self.key_limit(radius),
                    &|boxes, limit| slabs.tighten(boxes, limit, probe.test(boxes, limit)),
                    &mut |leaf| {
                        self.run(first, leaf);
                        self.key_limit(radius)
                    },
                );
            }
            (Form::Compound(_), _)
            | (Form::Surface(_), Form::Convex(_) | Form::Voxels(_))
            | (Form::Voxels(_), Form::Convex(_)) => {
                self.swapped ^= true;
                self.run(second, first);
                self.swapped ^= true;
            }
            (Form::Surface(own), Form::Surface(other)) => {
                self.surfaces([(first, own), (second, other)])
            }
            (Form::Voxels(own), Form::Surface(other)) => {
                self.cells_and_tree([first, second], own, Tree::Surface(other))
            }
            (Form::Voxels(own), Form::Voxels(other)) => {
                self.cells_and_tree([first, second], own, Tree::Voxels(other))
            }
            (Form::Convex(own), Form::Surface(_) | Form::Voxels(_)) => {
                self.against(&Piece::whole(first, own), second)
            }
            (Form::Convex(own), Form::Convex(other)) => {
                self.meet(&Piece::whole(first, own), &Piece::whole(second, other))
            }
        }
    }

    /// Searches a surface or voxels against one convex piece.
    pub(crate) fn against(&mut self, piece: &Piece<'_>, body: &Placed<'_>) {
        let Some(surface) = body.surface() else { return self.against_cells(piece, body) };
        let (probe, radius) =
            self.convex_probe(&LocalFrame::new(body), body, &piece.convex, body.margin);
        let slabs = Slabs::new(self.motion.is_none().then_some(&piece.convex), &body.frame);
        surface.walk(
            self.key_limit(radius),
            |boxes, limit| slabs.tighten(boxes, limit, probe.test(boxes, limit)),
            |packet, _| {
                self.each_lane(&probe, radius, (body, surface), packet, |search, lane| {
                    search.meet(piece, &Piece::lane(body, surface, packet, lane))
                });
                self.key_limit(radius)
            },
        );
    }

    #[inline(always)]
    fn each_lane(
        &mut self,
        probe: &Probe,
        radius: f64,
        (body, surface): (&Placed<'_>, Surface<'_>),
        packet: &Packet,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let (keys, passed) = probe.test(&packet.boxes(), self.key_limit(radius));
        for lane in bits(body.kept_lanes(surface, packet, passed)) {
            if keys.as_array()[lane & 3] <= self.key_limit(radius) {
                visit(self, lane);
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self, first: &Piece<'_>, second: &Piece<'_>) {
        self.limit =
            if self.swapped { (self.visit)(second, first) } else { (self.visit)(first, second) };
    }

    /// The motion of the body that now comes first, relative to the other.
    #[inline(always)]
    fn own_motion(&self) -> Option<Vec3> {
        self.motion.map(|motion| if self.swapped { -motion } else { motion })
    }

    #[inline(always)]
    fn key_limit(&self, radius: f64) -> f32 {
        match self.motion {
            Some(motion) if self.limit != DONE => Probe::limit(self.limit * speed(motion)),
            _ => Probe::limit(self.limit + radius + self.pad),
        }
    }

    /// `sign` is 1 if the box is the first body's, and -1 if it is the second's.
    #[inline(always)]
    fn box_probe(
        &self,
        frame: &LocalFrame,
        [min, max]: [Vec3; 2],
        radius: f64,
        sign: f64,
    ) -> Probe {
        match self.own_motion() {
            _ if frame.is_blind => Probe::everything(),
            Some(motion) => Probe::Path(frame.path([min, max], radius + self.pad, motion * sign)),
            None => Probe::Separation(SeparationProbe::new(
                &Box3::around(min, max),
                frame.spacing,
                frame.squareness,
            )),
        }
    }

    /// The probe, and the radius that its keys leave out.
    fn convex_probe(
        &self,
        frame: &LocalFrame,
        body: &Placed<'_>,
        convex: &Convex<'_>,
        margin: f64,
    ) -> (Probe, f64) {
        let radius = convex.radius + margin;
        let Core::HalfSpace(normal) = convex.core else {
            return (self.box_probe(frame, frame.core_corners(convex), radius, 1.0), radius);
        };
        let level = (convex.frame.translation - body.frame.translation).dot(normal);
        let plane = |offset: f64| PlaneProbe::new(body.frame.linear.project(normal), offset);
        let moving = |motion: Vec3| {
            plane(level + radius + self.pad).moving(motion.dot(normal), speed(motion))
        };
        (Probe::Plane(self.own_motion().map_or_else(|| plane(level), moving)), radius)
    }

    fn surfaces(&mut self, both: [(&Placed<'_>, Surface<'_>); 2]) {
        let sides = [0, 1].each(|index| {
            let ((body, surface), frame) = (both[index], LocalFrame::new(both[index].0));
            let from_other = frame.relative(&both[1 - index].0.frame);
            TreeSide { body, surface, scale: frame.spacing.largest() as f32, frame, from_other }
        });
        self.descend(&sides, [0, 1].each(|index| (both[index].1.root(), both[index].1.bounds())));
    }

    /// Opens the larger of two subtrees, each given with its local box.
    fn descend(&mut self, sides: &[TreeSide<'_>; 2], at: [(u32, Box3); 2]) {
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
        let probe = self.box_probe(
            &side.frame,
            carried(&at[1 - open].1, &side.from_other),
            radius,
            [-1.0, 1.0][open],
        );
        side.surface.with_node(at[open].0, |node| {
            let (keys, mut passed) = probe.test(&node.boxes, self.key_limit(radius));
            let keys = keys.to_array();
            while let Some(lane) =
                bits(passed).reduce(|best, lane| if keys[lane] < keys[best] { lane } else { best })
                && keys[lane] <= self.key_limit(radius)
            {
                passed &= !(1 << lane);
                let mut below = at;
                below[open] = (node.children[lane], node.boxes.get(lane));
                self.descend(sides, below);
            }
        });
    }

    fn packets(&mut self, [first, second]: &[TreeSide<'_>; 2], packets: [&Packet; 2], radius: f64) {
        for own in bits(first.body.kept_lanes(first.surface, packets[0], 0b1111)) {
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
