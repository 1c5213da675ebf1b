//! Where a ray first meets an object.

use nalgebra::{Point3, Vector3};

use super::Wanted;
use super::impact::impact;
use super::ray_surface::cast_bare;
use super::search::{DONE, Lens, Piece, Search, speed};
use crate::accuracy::Accuracy;
use crate::math::tolerance::{RESOLUTION, SKEW};
use crate::math::{Each, Vec3, clamp};
use crate::ray::Line;
use crate::shape::{Body, Convex, Core, Entry, Instance, Kind, Surface};
use crate::solver::{Impact, Travel, triangle_weights};
use crate::tree::{Probe, STOP};

/// Where a ray meets an object, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The ray's parameter there. It is 0 if the ray starts inside a solid.
    pub t: f32,
    /// The point.
    pub point: Point3<f32>,
    /// The unit normal, facing the ray's origin. From inside a solid it opposes the direction.
    pub normal: Vector3<f32>,
    /// The part of a mesh or a height field that was hit; otherwise 0.
    pub part: usize,
    /// The leaf of a compound that was hit; otherwise 0.
    pub child: usize,
    /// Which side was hit, for a triangle or a polygon of a mesh or a height field.
    pub side: Option<Side>,
    /// Where the hit lies in its triangle, for one of a mesh or a height field.
    pub triangle: Option<TriangleHit>,
}

/// A side of a triangle or a polygon. Mirroring an object does not exchange the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// The side from which its corners run counter-clockwise in the local frame.
    Front,
    /// The other side.
    Back,
}

/// A point of a triangle, for looking up what its vertices carry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriangleHit {
    /// The indices of the triangle's vertices.
    pub vertices: [u32; 3],
    /// The weight of each vertex; they add up to 1. With a margin, the point that they give is
    /// the triangle's nearest to the hit.
    pub barycentric: [f32; 3],
}

/// A hit before it is rounded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strike {
    pub(super) t: f64,
    /// Unit. None from inside.
    pub(super) normal: Option<Vec3>,
    pub(super) part: usize,
    pub(super) child: u32,
    pub(super) side: Option<Side>,
    pub(super) triangle: Option<TriangleHit>,
}

/// A ray about the position of the object that it is cast at.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cast {
    pub(super) origin: Vec3,
    pub(super) travel: Travel,
    pub(super) wanted: Wanted,
}

#[inline(always)]
pub(crate) fn cast_ray(
    instance: &Instance,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let origin = line.origin - instance.position();
    if instance.geometry.0.is_composite() {
        return cast_at_composite(instance, line, accuracy, wanted);
    }
    // Standing still gives NaN, which the clamp turns into 0.
    let closest =
        clamp(-origin.dot(line.direction) / line.direction.length_squared(), 0.0, line.limit);
    let near = f64::from(instance.reach) * (1.0 + SKEW) + 4.0 * RESOLUTION * origin.abs().largest();
    if (origin + line.direction * closest).length_squared() > near * near
        && !instance.geometry.is_half_space()
    {
        return None;
    }
    cast_in_general(instance, line, accuracy, wanted)
}

/// Most rays in a level are short, so a bare surface gets a way in that sets up nothing else.
#[inline(never)]
fn cast_at_composite(
    instance: &Instance,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let placement = &instance.placement;
    if let Some(surface) = instance.geometry.0.surface()
        && instance.margin == 0.0
        && line.direction != Vec3::ZERO
    {
        let dual = (!placement.is_upright()).then(
            #[inline(always)]
            || placement.linear().dual(),
        );
        if let Ok(strike) = cast_bare(
            surface,
            dual,
            &Line { origin: line.origin - instance.position(), ..*line },
            wanted,
        ) {
            return Some(strike?.rounded(line));
        }
    }
    cast_in_general(instance, line, accuracy, wanted)
}

#[inline(never)]
fn cast_in_general(
    instance: &Instance,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let (origin, reach) = (line.origin - instance.position(), f64::from(instance.reach));
    let tolerance = RESOLUTION * (reach + origin.abs().largest());
    // On a curved surface the normal is off by the square root of the error in the point.
    let max_error = f64::from(accuracy.max_error()) * f64::from(accuracy.max_error());
    let travel =
        Travel { motion: line.direction, limit: line.limit, tolerance, max_error, size: reach };
    Some(Cast { origin, travel, wanted }.at(&instance.body(instance.position()))?.rounded(line))
}

impl Strike {
    #[inline(always)]
    fn rounded(self, line: &Line) -> RayHit {
        // A long ray can meet a half-space beyond what an `f32` holds.
        let point =
            line.at(self.t).min(Vec3::splat(f32::MAX.into())).max(Vec3::splat(f32::MIN.into()));
        RayHit {
            t: self.t as f32,
            point: point.to_point(),
            normal: self.normal.unwrap_or_else(|| (-line.direction).unit_or_up()).to_vector(),
            part: self.part,
            child: self.child as usize,
            side: self.side,
            triangle: self.triangle,
        }
    }
}

impl Cast {
    #[inline(always)]
    fn at(&self, body: &Body<'_>) -> Option<Strike> {
        match (body.kind, body.surface()) {
            (Kind::Compound(_), _) => self.at_compound(body),
            (_, Some(surface)) => self.at_surface(body, surface),
            (_, None) => self.at_convex(body),
        }
    }

    /// The ray about the position of `body`.
    #[inline(always)]
    pub(super) fn line_about(&self, body: &Body<'_>) -> Line {
        Line {
            origin: self.origin - body.frame.translation,
            direction: self.travel.motion,
            limit: self.travel.limit,
        }
    }

    #[inline(never)]
    fn at_surface(&self, body: &Body<'_>, surface: Surface<'_>) -> Option<Strike> {
        if body.margin == 0.0
            && self.travel.motion != Vec3::ZERO
            && let Some(dual) = body.frame.linear.sound_dual()
            && let Ok(strike) = cast_bare(surface, Some(dual), &self.line_about(body), self.wanted)
        {
            return Some(Strike { child: body.child, ..strike? });
        }
        self.at_pieces(body)
    }

    #[inline(never)]
    fn at_convex(&self, body: &Body<'_>) -> Option<Strike> {
        let convex = body.convex();
        let in_general =
            || self.impact(&convex, self.travel.limit).map(|impact| (impact.t, impact.normal));
        let locally = |entry: &dyn Fn(&Line) -> Option<Entry>| {
            let Some(dual) = body.frame.linear.sound_dual() else { return in_general() };
            entry(&self.line_about(body).seen_through(&dual))
                .map(|entry| (entry.t, (dual * entry.normal).unit()))
        };
        let (t, normal) = match &convex.core {
            _ if convex.radius != 0.0 => in_general(),
            Core::Cuboid(cuboid) => locally(&|line| cuboid.entry(line)),
            Core::Cylinder(cylinder) => locally(&|line| cylinder.entry(line)),
            Core::Ellipsoid(sphere) => locally(&|line| sphere.entry(line)),
            Core::Cone(cone) if cone.is_solid() => locally(&|line| cone.entry(line)),
            _ => in_general(),
        }?;
        Some(Strike { t, normal, part: 0, child: body.child, side: None, triangle: None })
    }

    #[inline(never)]
    pub(super) fn impact(&self, convex: &Convex<'_>, limit: f64) -> Option<Impact> {
        impact(&Convex::point(self.origin), convex, &Travel { limit, ..self.travel })
    }

    #[inline(never)]
    fn at_compound(&self, body: &Body<'_>) -> Option<Strike> {
        let Kind::Compound(compound) = body.kind else { return None };
        let (lens, motion) = (Lens::new(body), self.travel.motion);
        let radius = body.margin + compound.0.widest_margin + self.travel.tolerance;
        let probe = lens.path([lens.local(self.origin); 2], radius, motion);
        let (mut best, mut cast) = (None::<Strike>, *self);
        let limit = Probe::limit(self.travel.limit * speed(motion));
        compound.0.walk(body, limit, &|boxes, limit| probe.test(boxes, limit), &mut |leaf| {
            if let Some(strike) = cast
                .at(leaf)
                .filter(|new| best.is_none_or(|old| (new.t, new.child) < (old.t, old.child)))
            {
                (best, cast.travel.limit) = (Some(strike), strike.t);
            }
            if best.is_some() && self.wanted == Wanted::Any {
                STOP
            } else {
                Probe::limit(cast.travel.limit * speed(motion))
            }
        });
        best
    }

    /// The general way through a surface, for one with a margin or with unusual pieces.
    #[inline(never)]
    fn at_pieces(&self, body: &Body<'_>) -> Option<Strike> {
        let (mut best, mut limit) = (None::<Strike>, self.travel.limit);
        let mut visit = |_: &Piece<'_>, piece: &Piece<'_>| {
            if let Some(strike) = self
                .at_piece(piece, limit)
                .filter(|new| best.is_none_or(|old| (new.t, new.part) < (old.t, old.part)))
            {
                (best, limit) =
                    (Some(strike), if self.wanted == Wanted::Any { DONE } else { strike.t });
            }
            limit
        };
        let point = Piece { convex: Convex::point(self.origin), body, id: 0 };
        Search::along(self.travel.motion, self.travel.limit, self.travel.tolerance, &mut visit)
            .against(&point, body);
        best
    }

    pub(super) fn at_piece(&self, piece: &Piece<'_>, limit: f64) -> Option<Strike> {
        let Impact { t, normal, second, .. } = self.impact(&piece.convex, limit)?;
        let mirrored = piece.body.frame.linear.determinant() < 0.0;
        let toward_origin = normal.unwrap_or(-self.travel.motion);
        let side = |face: Vec3| {
            if (face.dot(toward_origin) >= 0.0) != mirrored { Side::Front } else { Side::Back }
        };
        let triangle =
            piece.body.surface().and_then(|surface| surface.vertex_numbers(piece.id)).map(
                |vertices| {
                    let Core::Triangle(corners) = piece.convex.core else {
                        return TriangleHit::new(vertices, Vec3::X);
                    };
                    TriangleHit::new(vertices, weights_of(second, corners))
                },
            );
        Some(Strike {
            t,
            normal,
            part: piece.source().part,
            child: piece.body.child,
            side: piece.convex.plane_normal().map(side),
            triangle,
        })
    }
}

/// The weights of a point that is on the triangle, which may be collapsed.
fn weights_of(point: Vec3, corners: [Vec3; 3]) -> Vec3 {
    let offsets = corners.each(|corner| corner - point);
    triangle_weights(offsets).map(Vec3::from).unwrap_or_else(|| {
        let lengths = Vec3::from(
            [0, 1, 2].each(|start| (corners[(start + 1) % 3] - corners[start]).length_squared()),
        );
        let (start, end) = (lengths.largest_axis(), (lengths.largest_axis() + 1) % 3);
        Vec3::AXES[start]
            .lerp(Vec3::AXES[end], crate::solver::on_segment(offsets[start], offsets[end]))
    })
}

impl TriangleHit {
    #[inline]
    pub(super) fn new(vertices: [u32; 3], weights: Vec3) -> Self {
        Self { vertices, barycentric: weights.map(|weight| clamp(weight, 0.0, 1.0)).to_f32() }
    }
}
