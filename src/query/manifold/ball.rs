//! The contacts of a ball with a mesh or a height field.
//!
//! A ball has one point on each triangle, the nearest to its centre. So the rule for internal edges
//! needs no facets and no clipping, and taking the nearest first, no plane is ever withdrawn.

use smallvec::SmallVec;

use super::axis::{ALONG_FACE, outward};
use super::clip::corner_name;
use super::patches::{Emit, Patches, lone_patch};
use super::points::{Candidate, Origin, Scale};
use super::reduce::highest;
use super::surface::{ContactSurface, MAX_SCANNED, height};
use crate::math::{Each, Vec3};
use crate::query::midphase::{DONE, MidPhase};
use crate::query::narrow::TOO_CLOSE;
use crate::query::pair::Pair;
use crate::shape::{Convex, Core, Piece};
use crate::solver::toward_triangle;

impl Pair<'_> {
    /// None, having given nothing, unless one is a ball that touches only a few triangles of the
    /// other, and has its centre clear of them.
    #[inline(never)]
    pub(super) fn contacts_of_ball(&self, cutoff: f64, emit: Emit<'_>) -> Option<()> {
        let side = usize::from(self.second.surface().is_none());
        let (body, ground) =
            if side == 0 { (&self.first, &self.second) } else { (&self.second, &self.first) };
        let (radius, center) = (ground.surface().and(body.ball_radius())?, body.frame.translation);
        let ball = Piece::whole(body, Convex { radius, ..Convex::point(center) });

        let mut pieces = SmallVec::<[Piece<'_>; MAX_SCANNED]>::new();
        // The normal out of each piece, and its distance from the centre.
        let mut ways = SmallVec::<[(Vec3, f64); MAX_SCANNED]>::new();
        let mut is_plain = true;
        let mut visit = |_: &Piece<'_>, piece: &Piece<'_>| {
            let Core::Triangle(corners) = piece.convex.core else {
                is_plain = false;
                return DONE;
            };
            let offset = toward_triangle(corners.each(|corner| corner - center));
            let distance = offset.length();
            if distance - (radius + ground.margin) <= cutoff {
                is_plain &= distance > TOO_CLOSE * self.tolerance && pieces.len() < MAX_SCANNED;
                if !is_plain {
                    return DONE;
                }
                pieces.push(Piece { convex: ground.triangle(corners), body: ground, id: piece.id });
                ways.push((offset / -distance, distance));
            }
            cutoff
        };
        MidPhase::near(cutoff, self.tolerance, &mut visit).against(&ball, ground);
        is_plain.then_some(())?;

        let touch = |piece, up: Vec3, distance: f64| {
            let (mut points, mut both) =
                ([center - up * radius, center - up * (distance - ground.margin)], [&ball, piece]);
            points.swap(0, side);
            both.swap(0, side);
            let candidate = Candidate {
                points,
                depth: radius + ground.margin - distance,
                id: u64::from(corner_name(0)) << (32 - 32 * side),
                origin: [Origin::FirstCorner, Origin::SecondCorner][side],
            };
            (outward(1 - side, up), candidate, both)
        };
        if let ([piece], &[(up, distance)]) = (&pieces[..], &ways[..]) {
            let (normal, candidate, both) = touch(piece, up, distance);
            emit(lone_patch(normal, &[candidate], both, self));
            return Some(());
        }
        let objects = core::slice::from_ref(ground);
        let weld = self.weld(objects, &Scale::new(self, cutoff));
        let surface =
            ContactSurface { objects, pieces: &pieces, weld, is_composite: true, has_cells: false };
        let (ways, mut patches, mut is_first) = (&mut ways[..], Patches::new(), true);
        while !ways.is_empty()
            && let nearest = highest(ways.iter().map(|way| -way.1))
            && let (up, distance @ ..f64::INFINITY) = ways[nearest]
        {
            ways[nearest].1 = f64::INFINITY;
            let (piece, point) = (&pieces[nearest], center - up * (distance - ground.margin));
            let is_face = || {
                let sine = |face: Vec3| face.cross(up).length_squared();
                piece
                    .convex
                    .plane_normal()
                    .is_some_and(|face| sine(face) <= ALONG_FACE * ALONG_FACE)
            };
            // Whatever hid the nearest would be nearer.
            let level = height(&piece.convex, up);
            if !core::mem::take(&mut is_first) && surface.hides(point, up, level) && !is_face() {
                continue;
            }
            for (way, other) in ways.iter_mut().zip(&pieces) {
                if way.1 < f64::INFINITY && height(&other.convex, up) <= level + weld {
                    way.1 = f64::INFINITY;
                }
            }
            let (normal, candidate, both) = touch(piece, up, distance);
            patches.add(normal, &[candidate], both);
        }
        patches.finish(self, emit);
        Some(())
    }
}
