//! Tells the inner edges of a surface, which nothing should catch on, from its real ones.
//!
//! A contact at an edge is a ghost if the surface carries on smoothly past the point and rises
//! through the contact's plane. That is looked up in the tree when needed, so it holds for
//! unwelded and deformed meshes and across T-junctions, and costs no memory.

use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Vec3, max};
use crate::query::midphase::MidPhase;
use crate::query::narrow::separate;
use crate::shape::{Convex, Piece};
use crate::solver::Request;

/// Faces join smoothly if the cosine between their normals is above this: 37 degrees.
const SMOOTH: f64 = 0.8;
/// The surface must rise through the contact's plane by more than this slope.
const RISE: f64 = 1e-3;
/// A crack this wide, relative to the triangle, counts as closed.
const WELD: f64 = 1e-4;

/// The normals of the surface at a ghost contact. Both move the first piece out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InternalEdge {
    /// That of the face that was touched.
    pub(crate) own: Vec3,
    /// That of whichever face at the point is most like the contact's.
    pub(crate) nearest: Vec3,
}

/// `points` are on the two cores, `normal` moves the first out, and the first piece has moved by
/// `shift`. None if the contact is real.
#[inline]
pub(crate) fn internal_edge(
    first: &Piece<'_>,
    second: &Piece<'_>,
    points: [Vec3; 2],
    normal: Vec3,
    shift: Vec3,
) -> Option<InternalEdge> {
    let on_second = || inner_edge(second, points[1], normal, first.convex.center() + shift);
    let on_first = || inner_edge(first, points[0] - shift, -normal, second.convex.center() - shift);
    let reversed = |edge: InternalEdge| InternalEdge { own: -edge.own, nearest: -edge.nearest };
    let found = second.body.surface().and_then(|_| on_second());
    found.or_else(|| first.body.surface().and_then(|_| on_first()).map(reversed))
}

fn inner_edge(
    piece: &Piece<'_>,
    point: Vec3,
    normal: Vec3,
    other_center: Vec3,
) -> Option<InternalEdge> {
    let face = piece.convex.plane_normal()?;
    if face.cross(normal).length_squared() <= RISE * RISE {
        return None;
    }
    // A normal that lies along the face does not say which side the other object is on.
    let own =
        face.facing(if face.dot(normal).abs() > SMOOTH { normal } else { other_center - point });
    let mut size = 0.0;
    piece.convex.each_vertex(&mut |vertex| size = max(size, (vertex - point).length()));
    let weld = WELD * size + F32_ROUNDING * (point - piece.body.frame.translation).length();
    let request = Request { tolerance: weld, max_error: 1.0, cutoff: weld, depth: false };
    let mut found = None::<InternalEdge>;
    let mut visit = |here: &Piece<'_>, neighbour: &Piece<'_>| {
        let bare = Convex { radius: 0.0, ..neighbour.convex };
        let mut rises = false;
        bare.each_vertex(&mut |vertex| {
            rises |= (vertex - point).dot(normal) > RISE * (vertex - point).length() + weld
        });
        if rises
            && neighbour.id != piece.id
            && let Some(other) = bare
                .plane_normal()
                .map(|other| other.facing(own))
                .filter(|other| other.dot(own) > SMOOTH)
            && separate(&here.convex, &bare, &request).is_ok()
        {
            let edge = found.get_or_insert(InternalEdge { own, nearest: own });
            edge.nearest =
                if other.dot(normal) > edge.nearest.dot(normal) { other } else { edge.nearest };
        }
        weld - piece.body.margin
    };
    MidPhase::near(weld - piece.body.margin, weld, &mut visit)
        .against(&Piece { convex: Convex::point(point), ..*piece }, piece.body);
    found
}
