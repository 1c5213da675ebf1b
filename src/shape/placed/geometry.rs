//! A geometry placed in the frame of one query.

use super::convex::{Convex, Core};
use super::filter::PartFilter;
use crate::bounds::Aabb;
use crate::math::{Affine, Each, Vec3, bits, max, min};
use crate::shape::composite::{CompoundData, Packet, Pieces, Surface, VoxelData};
use crate::shape::geometry::{Geometry, Kind};
use crate::shape::primitive::{BuiltIn, Primitive, Skeleton, dispatch};
use crate::tree::{Boxes, PlaneProbe, Probe};

/// A compound's box is found leaf by leaf up to this many.
const FEW_LEAVES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) frame: Affine,
    /// See [`Mat3::similarity`](crate::math::Mat3::similarity).
    pub(crate) similarity: f64,
    pub(crate) margin: f64,
    /// Which leaf of a compound this is.
    pub(crate) child: u32,
    /// Which cell of some voxels this is.
    pub(crate) part: u32,
    pub(crate) filter: PartFilter<'a>,
}

/// What a query finds when it opens a [`Placed`] geometry. A half-space is one convex piece.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Convex(Convex<'a>),
    Surface(Surface<'a>),
    Compound(&'a CompoundData),
    Voxels(&'a VoxelData),
}

impl Geometry {
    /// The bounds in the local frame.
    pub fn local_aabb(&self) -> Aabb {
        if self.is_half_space() {
            return Aabb::UNBOUNDED;
        }
        let [min, max] = Placed::new(&self.0, Affine::IDENTITY, 0.0).corners();
        Aabb::around(min, max)
    }
}

impl<'a> Placed<'a> {
    pub(crate) fn new(kind: &'a Kind, frame: Affine, margin: f64) -> Self {
        let similarity = frame.linear.similarity();
        Self { kind, frame, similarity, margin, child: 0, part: 0, filter: PartFilter::ALL }
    }

    #[inline]
    pub(crate) fn surface(&self) -> Option<Surface<'a>> {
        self.kind.surface()
    }

    #[inline]
    fn around<'b>(&'b self, core: Core<'b>, radius: f32) -> Convex<'b> {
        let radius = self.margin + f64::from(radius) * self.similarity;
        Convex { core, radius, frame: &self.frame, similarity: self.similarity }
    }

    /// The radius of a geometry that is round, margin included.
    #[inline]
    pub(crate) fn ball_radius(&self) -> Option<f64> {
        match self.kind {
            Kind::Convex(Primitive::Sphere(sphere)) if self.similarity > 0.0 => {
                Some(self.around(Core::Point(Vec3::ZERO), sphere.radius()).radius)
            }
            _ => None,
        }
    }

    /// The convex piece that `shape` makes here. It is the concrete shape of `primitive`.
    #[inline(always)]
    pub(crate) fn convex_of<'b>(
        &'b self,
        primitive: &'b Primitive,
        shape: &impl BuiltIn,
    ) -> Convex<'b> {
        match shape.skeleton(&self.frame, self.similarity > 0.0) {
            Some((Skeleton::Point(point), radius)) => self.around(Core::Point(point), radius),
            Some((Skeleton::Segment(ends), radius)) => self.around(Core::Segment(ends), radius),
            Some((Skeleton::Triangle(corners), radius)) => {
                self.around(Core::Triangle(corners), radius)
            }
            None => self.around(Core::Local(primitive), 0.0),
        }
    }

    #[inline(always)]
    pub(crate) fn form(&self) -> Form<'_> {
        match self.kind {
            Kind::Convex(primitive) => Form::Convex(
                dispatch!(primitive, shape => self.convex_of(primitive, shape.concrete())),
            ),
            Kind::Composite(composite) => match composite.pieces() {
                Pieces::Surface(surface) => Form::Surface(surface),
                Pieces::Compound(compound) => Form::Compound(compound),
                Pieces::Voxels(grid) => Form::Voxels(grid),
            },
            Kind::HalfSpace(half) => {
                Form::Convex(self.around(Core::HalfSpace(half.placed_normal(&self.frame)), 0.0))
            }
        }
    }

    /// The whole, unless it is a composite.
    #[inline(always)]
    pub(crate) fn convex(&self) -> Option<Convex<'_>> {
        match self.form() {
            Form::Convex(convex) => Some(convex),
            Form::Surface(_) | Form::Compound(_) | Form::Voxels(_) => None,
        }
    }

    /// The unit normal, if this is a half-space.
    #[inline]
    pub(crate) fn half_space_normal(&self) -> Option<Vec3> {
        match self.kind {
            Kind::HalfSpace(half) => Some(half.placed_normal(&self.frame)),
            Kind::Convex(_) | Kind::Composite(_) => None,
        }
    }

    /// Whether this is voxels, or a compound whose leaf `child` is.
    #[inline]
    pub(crate) fn has_cells(&self, child: u32) -> bool {
        match self.kind.composite().map(|composite| composite.pieces()) {
            Some(Pieces::Compound(compound)) => compound.leaf_kind(child).voxels().is_some(),
            Some(Pieces::Voxels(_)) => true,
            Some(Pieces::Surface(_)) | None => false,
        }
    }

    /// The leaf with this number, or the geometry itself if it is no compound.
    #[inline]
    pub(crate) fn leaf(&self, child: u32) -> Self {
        self.kind.compound().map_or(*self, |compound| compound.leaf(child, self))
    }

    /// A lasting copy of the leaf or the cell that the mid phase `lent` as the body of a piece.
    /// None if that was this geometry itself.
    #[inline]
    pub(crate) fn holder(&self, lent: &Placed<'_>) -> Option<Self> {
        let kind = match self.kind.composite()?.pieces() {
            Pieces::Surface(_) => return None,
            Pieces::Voxels(_) => self.kind,
            Pieces::Compound(compound) => compound.leaf_kind(lent.child),
        };
        let kind = kind.voxels().map_or(kind, |grid| &grid.cuboid);
        let Placed { frame, similarity, margin, child, part, .. } = *lent;
        Some(Self { kind, frame, similarity, margin, child, part, filter: self.filter })
    }

    /// One lane of a packet of this geometry's surface.
    #[inline(always)]
    pub(crate) fn lane(&self, surface: Surface<'a>, packet: &Packet, lane: usize) -> Convex<'_> {
        match surface.cloud(packet.pieces[lane & 3]) {
            Some(cloud) => self.around(Core::Cloud(cloud), 0.0),
            None => {
                let [a, b, c] = packet.triangle(lane).each(Vec3::from);
                self.triangle([self.frame.apply(a), self.frame.apply(b), self.frame.apply(c)])
            }
        }
    }

    /// The triangle of this geometry's surface that has these placed corners.
    #[inline]
    pub(crate) fn triangle(&self, corners: [Vec3; 3]) -> Convex<'_> {
        Convex { radius: self.margin, ..self.around(Core::Triangle(corners), 0.0) }
    }

    /// One piece of a surface, or the whole of a convex geometry. A compound and voxels have
    /// leaves instead.
    pub(crate) fn piece(&self, piece: u32) -> Convex<'_> {
        let surface = match self.form() {
            Form::Convex(convex) => return convex,
            Form::Surface(surface) => surface,
            Form::Compound(_) | Form::Voxels(_) => {
                unreachable!("the mid phase gives only their leaves")
            }
        };
        let triangle =
            || Core::Triangle(surface.corners(piece).each(|corner| self.frame.apply(corner)));
        self.around(surface.cloud(piece).map_or_else(triangle, Core::Cloud), 0.0)
    }

    /// Gives every convex piece that `test` lets through. `visit` gives the new limit. Of voxels it
    /// gives the cell that reaches furthest `toward` a direction, or else all but the buried ones.
    fn each_passing(
        &self,
        limit: f32,
        toward: Option<Vec3>,
        test: &dyn Fn(&Placed<'_>) -> Option<PlaneProbe>,
        visit: &mut dyn FnMut(&Convex<'_>) -> f32,
    ) -> f32 {
        let probe = test(self);
        let passes = |boxes: &Boxes, limit: f32| {
            probe.map_or((wide::f32x4::ZERO, boxes.occupied()), |probe| probe.test(boxes, limit))
        };
        let mut latest = limit;
        match self.form() {
            Form::Compound(compound) => {
                compound.walk(self, limit, &passes, &mut |leaf| {
                    latest = leaf.each_passing(latest, toward, test, visit);
                    latest
                });
            }
            Form::Surface(surface) => {
                surface.walk(limit, passes, |packet, limit| {
                    bits(self.kept_lanes(surface, packet, passes(&packet.boxes(), limit).1))
                        .for_each(|lane| latest = visit(&self.lane(surface, packet, lane)));
                    latest
                });
            }
            Form::Voxels(grid) => {
                let mut give = |cell: Option<Placed<'_>>| {
                    latest = cell.map_or(latest, |cell| visit(&cell.piece(0)));
                };
                match toward {
                    Some(direction) => give(grid.outermost(self, direction)),
                    None => grid.occupancy.each_exposed(&mut |cell| give(grid.placed(cell, self))),
                }
            }
            Form::Convex(convex) => latest = visit(&convex),
        }
        latest
    }

    /// Gives every convex piece, but for voxels that are buried among others.
    pub(crate) fn each_convex(&self, visit: &mut dyn FnMut(&Convex<'_>)) {
        self.each_passing(0.0, None, &|_| None, &mut |convex| {
            visit(convex);
            0.0
        });
    }

    /// The support point of a bounded geometry along the unit `direction`, margins included.
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        self.outermost(direction).unwrap_or(self.frame.translation)
    }

    /// [`Self::support`], unless there is no piece that the filter keeps.
    pub(crate) fn outermost(&self, direction: Vec3) -> Option<Vec3> {
        let outermost = |convex: &Convex<'_>| convex.support(direction) + direction * convex.radius;
        if let Some(convex) = self.convex() {
            return Some(outermost(&convex));
        }
        // Keys are heights from the geometry's own origin, negated so that the highest comes first.
        let height = |point: Vec3| (point - self.frame.translation).dot(direction);
        let probe = |body: &Placed<'_>| {
            let offset = height(body.frame.translation) + body.margin + body.kind.inner_margin();
            Some(PlaneProbe::new(body.frame.linear.project(-direction), offset))
        };
        let mut best = (self.frame.translation, f64::NEG_INFINITY);
        self.each_passing(f32::MAX, Some(direction), &probe, &mut |convex| {
            let point = outermost(convex);
            best = if height(point) > best.1 { (point, height(point)) } else { best };
            Probe::limit(-best.1)
        });
        (best.1 > f64::NEG_INFINITY).then_some(best.0)
    }

    /// The least and greatest corners of a bounded geometry's box.
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        if let Some(primitive) = self.kind.primitive() {
            return self.corners_of(primitive);
        }
        // For a few simple leaves, six searches cost more than looking at each.
        if let Form::Compound(compound) = self.form()
            && let Some(children) = compound.unnested().filter(|all| all.len() <= FEW_LEAVES)
            && children.iter().all(|child| child.0.geometry.0.primitive().is_some())
            && self.filter.0.is_none()
        {
            let endless = Vec3::splat(f64::INFINITY);
            let boxes = compound.leaves(self).map(|leaf| leaf.corners());
            return boxes.fold([endless, -endless], |[a, b], [min, max]| [a.min(min), b.max(max)]);
        }
        let stored =
            self.surface().filter(|_| self.filter.0.is_none()).and_then(Surface::tight_bounds);
        let (rows, position) = (self.frame.linear.transpose(), self.frame.translation);
        let span = |axis: usize| {
            let (row, out) = (rows.columns()[axis], Vec3::AXES[axis]);
            // Along one of the surface's own axes, its stored box has the answer.
            let ends = match stored {
                Some(bounds) if row.to_array().iter().filter(|&&part| part != 0.0).count() == 1 => {
                    bounds.corners().each(|corner| row.dot(corner) + position.dot(out))
                }
                _ => return [-1.0, 1.0].each(|sign| self.support(out * sign).dot(out)),
            };
            [min(ends[0], ends[1]) - self.margin, max(ends[0], ends[1]) + self.margin]
        };
        let spans = [0, 1, 2].each(span);
        [0, 1].each(|side| spans.each(|span| span[side]).into())
    }

    /// [`Self::corners`], for a geometry that is `primitive`.
    #[inline(always)]
    fn corners_of(&self, primitive: &Primitive) -> [Vec3; 2] {
        let Affine { linear, translation } = &self.frame;
        let [min, max] = dispatch!(primitive, shape => shape.corners(linear, self.similarity));
        [
            *translation + min - Vec3::splat(self.margin),
            *translation + max + Vec3::splat(self.margin),
        ]
    }
}
