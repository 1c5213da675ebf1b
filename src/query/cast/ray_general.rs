//! A ray against any placed geometry, with any margin and filter.

use super::ray_hit::{ExactRayHit, RayHit, Side, TriangleHit};
use super::ray_surface::{Unsure, cast_bare};
use super::ray_voxels::cast_at_cells;
use super::toi::toi;
use super::wanted::Wanted;
use crate::accuracy::Accuracy;
use crate::math::tolerance::RESOLUTION;
use crate::math::{Each, Mat3, Vec3};
use crate::query::midphase::{DONE, LocalFrame, MidPhase, speed};
use crate::ray::Line;
use crate::shape::{
    BuiltIn, CompoundData, Convex, Core, Form, Instance, PartFilter, Piece, Placed, Primitive,
    RayEntry, Surface, VoxelData, dispatch,
};
use crate::solver::{Toi, Travel, triangle_weights};
use crate::tree::{Probe, STOP};

/// A ray about the position of the object that it is cast at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast {
    pub(crate) origin: Vec3,
    pub(crate) travel: Travel,
    pub(crate) wanted: Wanted,
    pub(crate) front_only: bool,
}

#[inline]
pub(super) fn travel(instance: &Instance, line: &Line, accuracy: Accuracy) -> Travel {
    let size = f64::from(instance.bounding_radius);
    let tolerance = RESOLUTION * (size + (line.origin - instance.position()).abs().largest());
    // On a curved surface the normal is off by the square root of the error in the point.
    let max_error = f64::from(accuracy.max_error()) * f64::from(accuracy.max_error());
    Travel { motion: line.direction, limit: line.limit, tolerance, max_error, size }
}

/// The general way, which sees only the parts that `filter` keeps.
#[inline(never)]
pub(crate) fn cast_ray_at_parts(
    instance: &Instance,
    filter: PartFilter<'_>,
    line: &Line,
    accuracy: Accuracy,
    wanted: Wanted,
) -> Option<RayHit> {
    let (origin, travel) = (line.origin - instance.position(), travel(instance, line, accuracy));
    let body = Placed { filter, ..instance.placed(instance.position()) };
    Some(Cast { origin, travel, wanted, front_only: line.front_only }.at(&body)?.rounded(line))
}

impl Cast {
    #[inline(always)]
    pub(super) fn at(&self, body: &Placed<'_>) -> Option<ExactRayHit> {
        match body.form() {
            Form::Convex(convex) => self.at_convex(body, &convex),
            Form::Surface(surface) => self.at_surface(body, surface),
            Form::Compound(compound) => self.at_compound(body, compound),
            Form::Voxels(grid) => self.at_voxels(body, grid),
        }
    }

    /// The ray about the position of `body`.
    #[inline]
    pub(crate) fn line_about(&self, body: &Placed<'_>) -> Line {
        Line {
            origin: self.origin - body.frame.translation,
            direction: self.travel.motion,
            limit: self.travel.limit,
            front_only: self.front_only,
        }
    }

    #[inline(never)]
    fn at_surface(&self, body: &Placed<'_>, surface: Surface<'_>) -> Option<ExactRayHit> {
        if body.margin == 0.0
            && self.travel.motion != Vec3::ZERO
            && let Some(inverse_transpose) = body.frame.linear.checked_inverse_transpose()
            && let Ok(hit) = cast_bare(
                surface,
                Some(inverse_transpose),
                &self.line_about(body),
                self.wanted,
                Some(&|piece| body.keeps(surface, piece)),
            )
        {
            return Some(ExactRayHit { child: body.child, ..hit? });
        }
        self.at_pieces(body)
    }

    #[inline(never)]
    fn at_voxels(&self, body: &Placed<'_>, grid: &VoxelData) -> Option<ExactRayHit> {
        let keeps = |cell| grid.keeps(cell, body);
        if body.margin == 0.0
            && let Some(matrix) = body.frame.linear.checked_inverse_transpose()
            && let Ok(hit) =
                cast_at_cells(grid, Some(&matrix), &self.line_about(body), Some(&keeps))
        {
            return Some(ExactRayHit { child: body.child, ..hit? });
        }
        self.at_pieces(body)
    }

    #[inline(never)]
    fn at_convex(&self, body: &Placed<'_>, convex: &Convex<'_>) -> Option<ExactRayHit> {
        if let Core::Local(primitive) = convex.core
            && convex.radius == 0.0
            && let Some(matrix) = body.frame.linear.checked_inverse_transpose()
            && let Ok(hit) = enter_locally(primitive, &self.line_about(body), Some(matrix))
        {
            return Some(ExactRayHit { child: body.child, ..hit? });
        }
        let Toi { t, normal, .. } = self.toi(convex, self.travel.limit)?;
        Some(ExactRayHit::on_solid(t, normal, body.child))
    }

    #[inline(never)]
    pub(crate) fn toi(&self, convex: &Convex<'_>, limit: f64) -> Option<Toi> {
        toi(&Convex::point(self.origin), convex, &Travel { limit, ..self.travel })
    }

    #[inline(never)]
    fn at_compound(&self, body: &Placed<'_>, compound: &CompoundData) -> Option<ExactRayHit> {
        let (frame, motion) = (LocalFrame::new(body), self.travel.motion);
        let radius = body.margin + compound.widest_margin + self.travel.tolerance;
        let probe = frame.path([frame.local(self.origin); 2], radius, motion);
        let (mut best, mut cast) = (None::<ExactRayHit>, *self);
        let limit = Probe::limit(self.travel.limit * speed(motion));
        compound.walk(body, limit, &|boxes, limit| probe.test(boxes, limit), &mut |leaf| {
            if let Some(hit) = cast
                .at(leaf)
                .filter(|new| best.is_none_or(|old| (new.t, new.child) < (old.t, old.child)))
            {
                (best, cast.travel.limit) = (Some(hit), hit.t);
            }
            if best.is_some() && self.wanted == Wanted::Any {
                STOP
            } else {
                Probe::limit(cast.travel.limit * speed(motion))
            }
        });
        best
    }

    /// The general way through a surface or voxels, for a margin or unusual pieces.
    #[inline(never)]
    fn at_pieces(&self, body: &Placed<'_>) -> Option<ExactRayHit> {
        let (mut best, mut limit) = (None::<ExactRayHit>, self.travel.limit);
        let mut visit = |_: &Piece<'_>, piece: &Piece<'_>| {
            if let Some(hit) = self
                .at_piece(piece, limit)
                .filter(|new| best.is_none_or(|old| (new.t, new.part) < (old.t, old.part)))
            {
                (best, limit) = (Some(hit), if self.wanted == Wanted::Any { DONE } else { hit.t });
            }
            limit
        };
        let point = Piece { convex: Convex::point(self.origin), body, id: 0 };
        MidPhase::along(self.travel.motion, self.travel.limit, self.travel.tolerance, &mut visit)
            .against(&point, body);
        best
    }

    pub(crate) fn at_piece(&self, piece: &Piece<'_>, limit: f64) -> Option<ExactRayHit> {
        let Toi { t, normal, second, .. } = self.toi(&piece.convex, limit)?;
        let mirrored = piece.body.frame.linear.determinant() < 0.0;
        let toward_origin = normal.unwrap_or(-self.travel.motion);
        let side = |face: Vec3| {
            if (face.dot(toward_origin) >= 0.0) != mirrored { Side::Front } else { Side::Back }
        };
        if self.front_only
            && let Some(face) = piece.convex.plane_normal()
            // Inside a margin, a ray that came from behind can still meet a rounded edge's front.
            && (side(face) == Side::Back || (face.dot(self.travel.motion) > 0.0) != mirrored)
        {
            return None;
        }
        let triangle =
            piece.body.surface().and_then(|surface| surface.vertex_numbers(piece.id)).map(
                |vertices| {
                    let Core::Triangle(corners) = piece.convex.core else {
                        return TriangleHit::new(vertices, Vec3::X);
                    };
                    TriangleHit::new(vertices, weights_of(second, corners))
                },
            );
        Some(ExactRayHit {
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

/// For a shape without a margin. `line` is about its position, and `inverse_transpose` is that of
/// its matrix, unless that is the identity.
#[inline(always)]
pub(super) fn enter_locally(
    primitive: &Primitive,
    line: &Line,
    inverse_transpose: Option<Mat3>,
) -> Result<Option<ExactRayHit>, Unsure> {
    let line = match &inverse_transpose {
        Some(matrix) => line.seen_through(matrix),
        None => *line,
    };
    match dispatch!(primitive, shape => shape.ray_entry(&line)) {
        RayEntry::Miss => Ok(None),
        RayEntry::At { t, mut normal } => {
            if let Some(matrix) = inverse_transpose {
                normal = matrix * normal;
            }
            Ok(Some(ExactRayHit::on_solid(t, normal.unit(), 0)))
        }
        RayEntry::Unsure => Err(Unsure),
    }
}
