//! A geometry placed in the frame of one query.

use super::surface::{Packet, Surface};
use super::{Convex, Core, Kind};
use crate::math::{Affine, Vec3, bits};
use crate::tree::{Boxes, PlaneProbe, Probe};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) frame: Affine,
    /// See [`Mat3::similarity`](crate::math::Mat3::similarity).
    pub(crate) similarity: f64,
    pub(crate) margin: f64,
    /// Which leaf of a compound this is.
    pub(crate) child: u32,
}

impl<'a> Body<'a> {
    pub(crate) fn new(kind: &'a Kind, frame: Affine, margin: f64) -> Self {
        Self { kind, frame, similarity: frame.linear.similarity(), margin, child: 0 }
    }

    #[inline(always)]
    pub(crate) fn surface(&self) -> Option<Surface<'a>> {
        self.kind.surface()
    }

    #[inline(always)]
    fn around<'b>(&'b self, core: Core<'b>, radius: f32) -> Convex<'b> {
        let radius = self.margin + f64::from(radius) * self.similarity;
        Convex { core, radius, frame: &self.frame, similarity: self.similarity }
    }

    /// The radius of a body that is round, margin included.
    #[inline(always)]
    pub(crate) fn ball_radius(&self) -> Option<f64> {
        match self.kind {
            Kind::Sphere(sphere) if self.similarity > 0.0 => {
                Some(self.around(Core::Point(Vec3::ZERO), sphere.radius()).radius)
            }
            _ => None,
        }
    }

    /// The segment and the radius of a capsule that is round, margin included.
    #[inline(always)]
    pub(crate) fn spine(&self) -> Option<([Vec3; 2], f64)> {
        self.primitive(
            #[inline(always)]
            |convex| {
                if let Core::Segment(ends) = convex.core {
                    Some((ends, convex.radius))
                } else {
                    None
                }
            },
        )
    }

    /// Asks about a body that is one of the five primitives. Each has its own copy of `ask`, in
    /// which the kind of core is known.
    #[inline(always)]
    pub(crate) fn primitive<'b, R>(&'b self, ask: impl Fn(&Convex<'b>) -> Option<R>) -> Option<R> {
        let (center, round) = (self.frame.translation, self.similarity > 0.0);
        match self.kind {
            Kind::Sphere(sphere) if round => {
                ask(&self.around(Core::Point(center), sphere.radius()))
            }
            Kind::Capsule(capsule) if round => {
                let half = self.frame.linear.y * capsule.half_length();
                ask(&self.around(Core::Segment([center - half, center + half]), capsule.radius()))
            }
            Kind::Cuboid(cuboid) => ask(&self.around(Core::Cuboid(*cuboid), 0.0)),
            Kind::Cylinder(cylinder) => ask(&self.around(Core::Cylinder(*cylinder), 0.0)),
            Kind::Cone(cone) => ask(&self.around(Core::Cone(*cone), 0.0)),
            _ => None,
        }
    }

    /// The whole of a body that is not composite.
    #[inline(always)]
    pub(crate) fn convex(&self) -> Convex<'_> {
        match self.kind {
            Kind::Polytope(polytope) => self.around(Core::Polytope(&polytope.0), 0.0),
            _ => self
                .primitive(
                    #[inline(always)]
                    |convex| Some(*convex),
                )
                .unwrap_or_else(|| self.around(self.rare_core(), 0.0)),
        }
    }

    fn rare_core(&self) -> Core<'a> {
        let place = |point: nalgebra::Point3<f32>| self.frame.apply(point.into());
        match self.kind {
            Kind::Sphere(sphere) => Core::Ellipsoid(*sphere),
            Kind::Capsule(capsule) => Core::Stretched(*capsule),
            Kind::Point(point) => Core::Point(place(point.position())),
            Kind::Segment(segment) => Core::Segment(segment.vertices().map(place)),
            Kind::Triangle(triangle) => Core::Triangle(triangle.vertices().map(place)),
            Kind::HalfSpace(half) => {
                Core::HalfSpace((self.frame.linear.dual() * Vec3::from(half.outward)).unit_or_up())
            }
            Kind::Mapped(mapped) => Core::Mapped(&*mapped.shape),
            _ => Core::Point(self.frame.translation),
        }
    }

    /// One lane of a packet of this body's surface.
    #[inline(always)]
    pub(crate) fn lane(&self, surface: Surface<'a>, packet: &Packet, lane: usize) -> Convex<'_> {
        let core = surface.cloud(packet.pieces[lane & 3]).map_or_else(
            || {
                let [a, b, c] = packet.triangle(lane);
                Core::Triangle([
                    self.frame.apply(a.into()),
                    self.frame.apply(b.into()),
                    self.frame.apply(c.into()),
                ])
            },
            Core::Cloud,
        );
        self.around(core, 0.0)
    }

    /// One piece of a surface, or the whole of a convex body.
    pub(crate) fn piece(&self, piece: u32) -> Convex<'_> {
        let Some(surface) = self.surface() else { return self.convex() };
        let triangle =
            || Core::Triangle(surface.corners(piece).map(|corner| self.frame.apply(corner)));
        self.around(surface.cloud(piece).map_or_else(triangle, Core::Cloud), 0.0)
    }

    /// Gives every convex piece that `test` lets through. `visit` gives the new limit.
    fn each_passing(
        &self,
        limit: f32,
        test: &dyn Fn(&Body<'_>) -> Option<PlaneProbe>,
        visit: &mut dyn FnMut(&Convex<'_>) -> f32,
    ) -> f32 {
        let probe = test(self);
        let passes = |boxes: &Boxes, limit: f32| {
            probe.map_or((wide::f32x4::ZERO, boxes.occupied()), |probe| probe.test(boxes, limit))
        };
        let mut latest = limit;
        if let Kind::Compound(compound) = self.kind {
            compound.0.walk(self, limit, &passes, &mut |leaf| {
                latest = leaf.each_passing(latest, test, visit);
                latest
            });
        } else if let Some(surface) = self.surface() {
            surface.walk(limit, passes, |packet, _| {
                bits(packet.used())
                    .for_each(|lane| latest = visit(&self.lane(surface, packet, lane)));
                latest
            });
        } else {
            latest = visit(&self.convex());
        }
        latest
    }

    /// Gives every convex piece.
    pub(crate) fn each_convex(&self, visit: &mut dyn FnMut(&Convex<'_>)) {
        self.each_passing(0.0, &|_| None, &mut |convex| {
            visit(convex);
            0.0
        });
    }

    /// The furthest point of a bounded body along the unit `direction`, margins included.
    pub(crate) fn furthest(&self, direction: Vec3) -> Vec3 {
        let outermost =
            |convex: &Convex<'_>| convex.furthest(direction) + direction * convex.radius;
        if !self.kind.is_composite() {
            return outermost(&self.convex());
        }
        // Keys are heights from the body's own origin, negated so that the highest comes first.
        let height = |point: Vec3| (point - self.frame.translation).dot(direction);
        let probe = |body: &Body<'_>| {
            let offset = height(body.frame.translation) + body.margin + body.kind.inner_margin();
            Some(PlaneProbe::new(body.frame.linear.project(-direction), offset))
        };
        let mut best = (self.frame.translation, f64::NEG_INFINITY);
        self.each_passing(f32::MAX, &probe, &mut |convex| {
            let point = outermost(convex);
            best = if height(point) > best.1 { (point, height(point)) } else { best };
            Probe::limit(-best.1)
        });
        best.0
    }

    /// The least and greatest corners of a bounded body's box.
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        [-1.0, 1.0].map(|sign| Vec3::AXES.map(|axis| self.furthest(axis * sign).dot(axis)).into())
    }
}
