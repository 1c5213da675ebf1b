//! The mid phase: finds the pairs of convex pieces that could improve on the best result so far.

mod ball;
mod frame;
mod leaves;
mod nearby;
mod slabs;
mod surfaces;
mod triangles;
mod voxels;

use frame::carried;
pub(crate) use frame::{LocalFrame, speed};
pub(crate) use leaves::{LocalView, each_leaf_pair};
use slabs::PieceSlabs;
pub(crate) use triangles::Triangles;
use triangles::{PacketFrame, tightened};
use voxels::OtherTree;
use wide::f32x4;

use crate::math::Vec3;
use crate::shape::{Convex, Core, Form, Instance, Packet, Piece, Placed, Surface};
use crate::tree::{Box3, PlaneProbe, Probe, SeparationProbe, nearest_lane};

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

impl<'v> MidPhase<'v> {
    /// For the pieces whose separation could be at most `limit`.
    pub(crate) fn near(limit: f64, tolerance: f64, visit: Visit<'v>) -> Self {
        Self { motion: None, pad: tolerance, limit, swapped: false, visit }
    }

    /// For the pieces that could come within `pad` by the time `limit`.
    pub(crate) fn along(motion: Vec3, limit: f64, pad: f64, visit: Visit<'v>) -> Self {
        Self { motion: Some(motion), pad, limit, swapped: false, visit }
    }

    /// [`Self::run`] for two whole objects at rest, as they are `placed`.
    pub(crate) fn run_objects(&mut self, objects: [&Instance; 2], placed: [&Placed<'_>; 2]) {
        // Under a longer limit, it pays to take the nearest first.
        let is_fixed = self.limit <= self.pad && placed[1].filter.0.is_none();
        let distance = self.limit + self.pad;
        let mut visit = |[first, second]: [u32; 2]| {
            self.run(&placed[0].leaf(first), &placed[1].leaf(second));
            self.limit != DONE
        };
        if !is_fixed || each_leaf_pair(objects, distance, &mut visit).is_none() {
            self.run(placed[0], placed[1]);
        }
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
                let slabs = PieceSlabs::new(still, second);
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
                self.cells_and_tree([first, second], own, OtherTree::Surface(other))
            }
            (Form::Voxels(own), Form::Voxels(other)) => {
                self.cells_and_tree([first, second], own, OtherTree::Voxels(other))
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
        if self.against_ball(piece, body, surface).is_some() {
            return;
        }
        let (probe, radius) =
            self.convex_probe(&LocalFrame::new(body), body, &piece.convex, body.margin);
        let (center, half) = match piece.convex.core {
            Core::Point(point) => (Some(point), Vec3::ZERO),
            Core::Segment([a, b]) => (Some((a + b) * 0.5), (b - a) * 0.5),
            _ => (None, Vec3::ZERO),
        };
        let (center, mut frame) = (center.filter(|_| self.motion.is_none()), None);
        let slabs = PieceSlabs::new(self.motion.is_none().then_some(&piece.convex), body);
        surface.walk_from(
            surface.subtree(|| probe.region(&surface.bounds(), self.key_limit(radius))),
            self.key_limit(radius),
            |boxes, limit| slabs.tighten(boxes, limit, probe.test(boxes, limit)),
            |packet, limit| {
                let boxes = &packet.boxes();
                let (mut keys, passed) = slabs.tighten(boxes, limit, probe.test(boxes, limit));
                let lanes = body.kept_lanes(surface, packet, passed);
                // Four distances in `f32` cost about as much as one in `f64`.
                if let Some(center) = center
                    && lanes & lanes.wrapping_sub(1) != 0
                    && !packet.has_cloud()
                    && let Some(frame) = frame.get_or_insert_with(|| {
                        PacketFrame::new(&body.frame, &surface.bounds(), center)
                    })
                {
                    keys = tightened(keys, frame.place(packet).distances(half));
                }
                self.nearest_first(keys, lanes, radius, |search, lane| {
                    search.meet(piece, &Piece::lane(body, surface, packet, lane))
                });
                self.key_limit(radius)
            },
        );
    }

    /// Visits those of `lanes` whose keys are within the limit, which shrinks.
    #[inline]
    fn nearest_first(
        &mut self,
        keys: f32x4,
        mut lanes: u32,
        radius: f64,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let mut known = None;
        while lanes != 0 {
            if Some(self.limit.to_bits()) != known {
                known = Some(self.limit.to_bits());
                lanes &= keys.simd_le(f32x4::splat(self.key_limit(radius))).to_bitmask();
                continue;
            }
            let lane = nearest_lane(keys, lanes);
            lanes &= !(1 << lane);
            visit(self, lane);
        }
    }

    #[inline]
    fn each_lane(
        &mut self,
        probe: &Probe,
        radius: f64,
        (body, surface): (&Placed<'_>, Surface<'_>),
        packet: &Packet,
        visit: impl FnMut(&mut Self, usize),
    ) {
        let (keys, passed) = probe.test(&packet.boxes(), self.key_limit(radius));
        self.nearest_first(keys, body.kept_lanes(surface, packet, passed), radius, visit);
    }

    #[inline]
    fn meet(&mut self, first: &Piece<'_>, second: &Piece<'_>) {
        self.limit =
            if self.swapped { (self.visit)(second, first) } else { (self.visit)(first, second) };
    }

    /// The motion of the body that now comes first, relative to the other.
    #[inline]
    fn own_motion(&self) -> Option<Vec3> {
        self.motion.map(|motion| if self.swapped { -motion } else { motion })
    }

    #[inline]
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
}
