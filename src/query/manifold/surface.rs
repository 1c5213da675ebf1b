//! One side of a contact among many pieces: the geometry, and what can be asked of it about a point.

use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Affine, Each, Vec3};
use crate::query::midphase::{DONE, MidPhase};
use crate::query::narrow::separate;
use crate::shape::{Convex, Core, Kind, Piece, Placed, Point, Primitive};
use crate::solver::{Request, on_triangle};

/// Up to this many pieces in hand are scanned. With more, a search of the tree is quicker.
pub(super) const MAX_SCANNED: usize = 24;
/// How far out the surface is probed around a point, and how near a probe it must come, relative
/// to the depth there. No rim is then nearer than 0.83 of the depth.
const PROBE_RADIUS: f64 = 1.25;
const PROBE_REACH: f64 = 0.25;

/// An object with its seamless neighbours.
pub(super) struct ContactSurface<'a> {
    pub(super) objects: &'a [Placed<'a>],
    /// All that the mid phase found near the other side.
    pub(super) pieces: &'a [Piece<'a>],
    /// Gaps and steps below this are rounding.
    pub(super) weld: f64,
    /// Whether there is more than one piece in all.
    pub(super) is_composite: bool,
    /// Whether any piece in hand is a voxel. What hides one may be out of the other side's reach.
    pub(super) has_cells: bool,
}

/// How far `convex` reaches along the unit `direction`.
#[inline]
pub(super) fn height(convex: &Convex<'_>, direction: Vec3) -> f64 {
    match convex.core {
        Core::Triangle(corners) => {
            Vec3::from(corners.each(|corner| corner.dot(direction))).largest() + convex.radius
        }
        Core::HalfSpace(normal) if (normal - direction).length() > F32_ROUNDING => f64::INFINITY,
        _ => convex.support(direction).dot(direction) + convex.radius,
    }
}

/// Whether `point` is within `distance` of `convex`.
pub(super) fn is_near(convex: &Convex<'_>, point: Vec3, distance: f64) -> bool {
    if let Core::Triangle(corners) = convex.core {
        let reach = distance + convex.radius;
        return on_triangle(corners.each(|corner| corner - point), [0; 3]).point.length_squared()
            <= reach * reach;
    }
    let request =
        Request { tolerance: distance / 64.0, max_error: 0.1, cutoff: distance, depth: false };
    separate(&Convex::point(point), convex, &request).is_ok()
}

impl ContactSurface<'_> {
    /// The rule for internal edges: a contact at `point` along the unit `outward` is hidden if
    /// another piece touches the point and rises above the contact's plane, which is at `level`.
    pub(super) fn hides(&self, point: Vec3, outward: Vec3, level: f64) -> bool {
        self.hides_within(self.weld, point, outward, level)
    }

    /// [`Self::hides`], by any piece within `reach` of the point.
    pub(super) fn hides_within(&self, reach: f64, point: Vec3, outward: Vec3, level: f64) -> bool {
        let rises = |piece: &Convex<'_>| height(piece, outward) > level + self.weld;
        if !self.is_composite {
            false
        } else if self.pieces.len() <= MAX_SCANNED {
            self.pieces
                .iter()
                .any(|piece| rises(&piece.convex) && is_near(&piece.convex, point, reach))
                || self.has_cells && self.any_near(point, reach, &rises)
        } else {
            self.any_near(point, reach, &rises)
        }
    }

    /// Whether the surface carries on all around `point`, so far that no way out of an overlap of
    /// this `depth` is much shorter than the one along the unit `outward`.
    pub(super) fn surrounds(&self, point: Vec3, outward: Vec3, depth: f64) -> bool {
        let across = outward.perpendicular() * (PROBE_RADIUS * depth);
        let along = outward.cross(across) * 0.866;
        let probes = [across, across * 0.5 + along, across * 0.5 - along];
        probes.into_iter().flat_map(|probe| [point + probe, point - probe]).all(|probe| {
            let reach = PROBE_REACH * depth + self.weld;
            let mut in_hand = self.pieces.iter().take(MAX_SCANNED);
            in_hand.any(|piece| is_near(&piece.convex, probe, reach))
                || self.any_near(probe, reach, &|_| true)
        })
    }

    pub(super) fn any_near(
        &self,
        point: Vec3,
        distance: f64,
        passes: &dyn Fn(&Convex<'_>) -> bool,
    ) -> bool {
        let kind = Kind::Convex(Primitive::Point(Point::default()));
        let probe = Placed::new(&kind, Affine { translation: point, ..Affine::IDENTITY }, 0.0);
        self.objects.iter().any(|object| {
            let mut found = false;
            let mut visit = |_: &Piece<'_>, piece: &Piece<'_>| {
                found = found || passes(&piece.convex) && is_near(&piece.convex, point, distance);
                if found { DONE } else { distance }
            };
            MidPhase::near(distance, 0.0, &mut visit).run(&probe, object);
            found
        })
    }
}
