//! What a sweep asks of two pieces, straight or rotating, and what it is told.

use super::sweep_hit::ExactSweepHit;
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max};
use crate::query::narrow::along;
use crate::query::pair::Pair;
use crate::shape::{Core, Piece};

/// A motion that closes on a surface by less than this slope slides along it. Projecting an `f32`
/// vector onto an `f32` plane leaves about this much.
pub(super) const SLIDING: f64 = 2e-6;
/// A normal within this angle of a face's, that parts the pieces no better, is taken for it.
const NEAR_FACE: f64 = 0.06;

/// Takes a pair of pieces, as a way to ask about it, and gives the new limit on the time.
pub(super) type PairVisitor<'v> = &'v mut dyn FnMut(&dyn Fn(&Ask<'_>) -> Option<PieceHit>) -> f64;

pub(super) struct Ask<'a> {
    pub(super) limit: f64,
    /// If only blocks count, how deep the pieces may get without one.
    pub(super) sinking: Option<f64>,
    /// An offset of the first piece.
    pub(super) lift: Vec3,
    /// If there are other pieces, the normals of the planes that the first is known to slide on.
    pub(super) slides_on: Option<&'a [Vec3]>,
}

impl Ask<'_> {
    /// For two objects that are convex.
    #[inline]
    pub(super) fn whole(sinking: Option<f64>, limit: f64) -> Self {
        Self { limit, sinking, lift: Vec3::ZERO, slides_on: None }
    }
}

pub(super) struct PieceHit {
    /// For a straight slide, its normal is that of a plane that the motion does not cross.
    pub(super) hit: ExactSweepHit,
    /// When the touch proves to count, which is no sooner than it begins. None for a slide.
    pub(super) blocks_at: Option<f64>,
    /// The normal is not that of a face, so it may be that of an internal edge. A plain sweep asks
    /// this only of a surface's pieces.
    pub(super) on_edge: bool,
}

impl PieceHit {
    #[inline]
    pub(super) fn blocking(self) -> Option<ExactSweepHit> {
        self.blocks_at.map(|_| self.hit)
    }
}

pub(super) fn closes(motion: Vec3, normal: Vec3) -> bool {
    -motion.dot(normal) > SLIDING * motion.length()
}

/// The solvers stop short of a face's exact normal against a curved shape, and may give any of a
/// cone of normals at its rim. This puts it in if the gap along it is `level` too, once the first
/// piece has moved by `shift`. Gives [`PieceHit::on_edge`].
#[inline]
pub(super) fn snap_to_face(
    pair: &Pair<'_>,
    [first, second]: [&Piece<'_>; 2],
    shift: Vec3,
    level: f64,
    normal: &mut Vec3,
) -> bool {
    let mut on_edge = false;
    for piece in [second, first] {
        let Some(face) = piece.body.surface().and_then(|_| piece.convex.plane_normal()) else {
            continue;
        };
        let face = face.facing(*normal);
        if (face.cross(*normal).length_squared() <= NEAR_FACE * NEAR_FACE || closes(shift, face))
            && along(&first.convex, &second.convex, face) + shift.dot(face)
                >= level - pair.tolerance - 4.0 * F32_ROUNDING * pair.size
        {
            *normal = face;
            return false;
        }
        on_edge = true;
    }
    on_edge
}

/// At least the distance from `center` to any point of a piece's core.
pub(super) fn radius_about(piece: &Piece<'_>, center: Vec3) -> f64 {
    let convex = &piece.convex;
    if let Core::Local(_) = convex.core {
        let [least, most] = piece.body.kind.bounds().corners();
        let edges = convex.frame.linear.scaled(most.max(-least));
        let diagonal = |y: f64, z: f64| (edges.x + edges.y * y + edges.z * z).length_squared();
        let squared = max(
            max(diagonal(1.0, 1.0), diagonal(1.0, -1.0)),
            max(diagonal(-1.0, 1.0), diagonal(-1.0, -1.0)),
        );
        return (convex.frame.translation - center).length()
            + crate::math::sqrt(squared) * (1.0 + 8.0 * F32_ROUNDING);
    }
    let mut squared = 0.0;
    convex.each_vertex(&mut |vertex| squared = max(squared, (vertex - center).length_squared()));
    crate::math::sqrt(squared)
}
