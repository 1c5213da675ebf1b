//! Finds the pairs of convex pieces of two bodies that could improve on the best result so far.

use crate::math::tolerance::SIMILARITY;
use crate::math::{Affine, Each, Mat3, Vec3, bits, max};
use crate::shape::{Body, CLOUD, Convex, Core, Kind, Packet, Surface};
use crate::tree::{Box3, GapProbe, PathProbe, PlaneProbe, Probe, is_leaf};

/// The limit that ends a search.
pub(super) const DONE: f64 = f64::NEG_INFINITY;

/// A convex piece of a body: the whole of it, or one part of a surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'a> {
    pub(super) convex: Convex<'a>,
    pub(super) body: &'a Body<'a>,
    pub(super) id: u32,
}

/// Where a piece comes from, in the caller's numbering. Its order breaks ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Source {
    pub(super) child: usize,
    pub(super) part: usize,
}

impl<'a> Piece<'a> {
    #[inline(always)]
    pub(super) fn whole(body: &'a Body<'a>) -> Self {
        Self { convex: body.convex(), body, id: 0 }
    }

    pub(super) fn numbered(body: &'a Body<'a>, id: u32) -> Self {
        Self { convex: body.piece(id), body, id }
    }

    #[inline(always)]
    fn lane(body: &'a Body<'a>, surface: Surface<'a>, packet: &Packet, lane: usize) -> Self {
        Self { convex: body.lane(surface, packet, lane), body, id: packet.pieces[lane & 3] }
    }

    #[inline]
    pub(super) fn source(&self) -> Source {
        Source {
            part: self.body.surface().map_or(0, |surface| surface.part(self.id)),
            child: self.body.child as usize,
        }
    }
}

/// Takes two pieces, and gives the new limit.
pub(super) type Visit<'v> = &'v mut dyn FnMut(&Piece<'_>, &Piece<'_>) -> f64;

pub(super) struct Search<'v> {
    /// How the first body moves. With it the limit is a time, and without it a separation.
    motion: Option<Vec3>,
    /// How much larger than they are the bodies count as.
    pad: f64,
    limit: f64,
    swapped: bool,
    visit: Visit<'v>,
}

/// How the world looks from the local frame of a tree.
pub(super) struct Lens {
    /// The world's gradient of each local coordinate.
    dual: Mat3,
    origin: Vec3,
    /// The local units in one of the world's, on each axis.
    density: Vec3,
    spacing: Vec3,
    squareness: f64,
    /// The frame is too flat to look into, so every box must pass.
    is_blind: bool,
}

impl Lens {
    pub(super) fn new(body: &Body<'_>) -> Self {
        let sound = body.frame.linear.sound_dual();
        let dual = sound.unwrap_or(Mat3::IDENTITY);
        let density = dual.column_lengths();
        let spacing = density.map(f64::recip);
        let squareness = if body.similarity > 0.0 {
            1.0 - SIMILARITY
        } else {
            max(dual.scaled(spacing).stretch(), 1.0).recip()
        };
        Self {
            dual,
            origin: body.frame.translation,
            density,
            spacing,
            squareness,
            is_blind: sound.is_none(),
        }
    }

    #[inline(always)]
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.dual.project(point - self.origin)
    }

    fn core_corners(&self, convex: &Convex<'_>) -> [Vec3; 2] {
        let ends = |a: Vec3, b: Vec3| [a.min(b), a.max(b)];
        match convex.core {
            Core::Point(point) => [self.local(point); 2],
            Core::Segment([a, b]) => ends(self.local(a), self.local(b)),
            _ => [-1.0, 1.0].each(|sign| {
                self.dual
                    .columns()
                    .each(|axis| (convex.furthest(axis * sign) - self.origin).dot(axis))
                    .into()
            }),
        }
    }

    /// The map to this frame from another body's.
    fn relative(&self, other: &Affine) -> Affine {
        Affine {
            linear: self.dual.transpose() * other.linear,
            translation: self.local(other.translation),
        }
    }

    /// For a local box that moves by the world's `motion`, grown by `radius` of the world's units.
    #[inline(always)]
    pub(super) fn path(&self, [min, max]: [Vec3; 2], radius: f64, motion: Vec3) -> PathProbe {
        let growth = self.density * radius;
        PathProbe::new(
            &Box3::around(min - growth, max + growth),
            self.dual.project(motion),
            speed(motion),
        )
    }
}

/// What turns a time into the key of a [`PathProbe`]. It only keeps keys within `f32`'s range, so
/// an ordinary motion gets 1, which spares a division.
#[inline(always)]
pub(crate) fn speed(motion: Vec3) -> f64 {
    let largest = motion.abs().largest();
    if (1e-3..1e3).contains(&largest) { 1.0 } else { largest }
}

#[inline(always)]
fn carried(bounds: &Box3, map: &Affine) -> [Vec3; 2] {
    let [min, max] = bounds.corners();
    let (center, half) = (map.apply((min + max) * 0.5), map.linear.abs() * ((max - min) * 0.5));
    [center - half, center + half]
}

/// One of two trees that are descended together.
struct Side<'a> {
    body: &'a Body<'a>,
    surface: Surface<'a>,
    lens: Lens,
    from_other: Affine,
    scale: f32,
}

impl<'v> Search<'v> {
    /// For the pieces whose separation could be at most `limit`.
    pub(super) fn near(limit: f64, tolerance: f64, visit: Visit<'v>) -> Self {
        Self { motion: None, pad: tolerance, limit, swapped: false, visit }
    }

    /// For the pieces that could come within `pad` by the time `limit`.
    pub(super) fn along(motion: Vec3, limit: f64, pad: f64, visit: Visit<'v>) -> Self {
        Self { motion: Some(motion), pad, limit, swapped: false, visit }
    }

    pub(super) fn run(&mut self, first: &Body<'_>, second: &Body<'_>) {
        match (first.kind, first.surface(), second.kind, second.surface()) {
            (.., Kind::Compound(compound), _) => {
                let lens = Lens::new(second);
                let radius = first.margin
                    + first.kind.inner_margin()
                    + second.margin
                    + compound.0.widest_margin;
                let (probe, radius) = if first.kind.is_composite() {
                    let corners = carried(&first.kind.bounds(), &lens.relative(&first.frame));
                    (self.box_probe(&lens, corners, radius, 1.0), radius)
                } else {
                    self.convex_probe(
                        &lens,
                        second,
                        &first.convex(),
                        second.margin + compound.0.widest_margin,
                    )
                };
                compound.0.walk(
                    second,
                    self.key_limit(radius),
                    &|boxes, limit| probe.test(boxes, limit),
                    &mut |leaf| {
                        self.run(first, leaf);
                        self.key_limit(radius)
                    },
                );
            }
            (Kind::Compound(_), ..) | (_, Some(_), _, None) => {
                self.swapped ^= true;
                self.run(second, first);
                self.swapped ^= true;
            }
            (_, Some(own), _, Some(other)) => self.surfaces([(first, own), (second, other)]),
            (_, None, _, Some(_)) => self.against(&Piece::whole(first), second),
            (_, None, _, None) => self.meet(&Piece::whole(first), &Piece::whole(second)),
        }
    }

    /// Searches one surface against one convex piece.
    pub(super) fn against(&mut self, piece: &Piece<'_>, body: &Body<'_>) {
        let Some(surface) = body.surface() else { return };
        let (probe, radius) = self.convex_probe(&Lens::new(body), body, &piece.convex, body.margin);
        surface.walk(
            self.key_limit(radius),
            |boxes, limit| probe.test(boxes, limit),
            |packet, _| {
                self.each_lane(&probe, radius, packet, |search, lane| {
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
        packet: &Packet,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let (keys, passed) = probe.test(&packet.boxes(), self.key_limit(radius));
        for lane in bits(passed & packet.used()) {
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
    fn box_probe(&self, lens: &Lens, [min, max]: [Vec3; 2], radius: f64, sign: f64) -> Probe {
        match self.own_motion() {
            _ if lens.is_blind => Probe::everything(),
            Some(motion) => Probe::Path(lens.path([min, max], radius + self.pad, motion * sign)),
            None => {
                Probe::Gap(GapProbe::new(&Box3::around(min, max), lens.spacing, lens.squareness))
            }
        }
    }

    /// The probe, and the radius that its keys leave out.
    fn convex_probe(
        &self,
        lens: &Lens,
        body: &Body<'_>,
        convex: &Convex<'_>,
        margin: f64,
    ) -> (Probe, f64) {
        let radius = convex.radius + margin;
        let Core::HalfSpace(normal) = convex.core else {
            return (self.box_probe(lens, lens.core_corners(convex), radius, 1.0), radius);
        };
        let level = (convex.frame.translation - body.frame.translation).dot(normal);
        let plane = |offset: f64| PlaneProbe::new(body.frame.linear.project(normal), offset);
        let moving = |motion: Vec3| {
            plane(level + radius + self.pad).moving(motion.dot(normal), speed(motion))
        };
        (Probe::Plane(self.own_motion().map_or_else(|| plane(level), moving)), radius)
    }

    fn surfaces(&mut self, both: [(&Body<'_>, Surface<'_>); 2]) {
        let sides = [0, 1].each(|index| {
            let ((body, surface), lens) = (both[index], Lens::new(both[index].0));
            let from_other = lens.relative(&both[1 - index].0.frame);
            Side { body, surface, scale: lens.spacing.largest() as f32, lens, from_other }
        });
        self.descend(&sides, [0, 1].each(|index| (both[index].1.root(), both[index].1.bounds())));
    }

    /// Opens the larger of two subtrees, each given with its local box.
    fn descend(&mut self, sides: &[Side<'_>; 2], at: [(u32, Box3); 2]) {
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
            &side.lens,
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

    fn packets(&mut self, [first, second]: &[Side<'_>; 2], packets: [&Packet; 2], radius: f64) {
        for own in bits(packets[0].used()) {
            let triangle = packets[0].triangle(own);
            let corners = if packets[0].pieces[own] & CLOUD == 0 {
                let [a, b, c] = triangle.each(|corner| second.from_other.apply(corner.into()));
                [a.min(b).min(c), a.max(b).max(c)]
            } else {
                carried(&Box3::of_points(triangle), &second.from_other)
            };
            let mut piece = None;
            self.each_lane(
                &self.box_probe(&second.lens, corners, radius, 1.0),
                radius,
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
