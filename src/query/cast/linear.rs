//! Sweeps in a line: how two pieces touch, and whether that blocks.

use super::sweep_hit::ExactSweepHit;
use super::toi::toi;
use super::touch::{Ask, PairVisitor, PieceHit, SLIDING, closes, snap_to_face};
use crate::math::tolerance::F32_ROUNDING;
use crate::math::{Affine, Each, Vec3, max, min};
use crate::motion::Motion;
use crate::query::midphase::MidPhase;
use crate::query::narrow::{Cores, along, separate};
use crate::query::pair::Pair;
use crate::shape::{Convex, Focus, Piece, Placed};
use crate::solver::{self, Difference, Request, Toi, Travel, Vertex};

/// A hit's normal is off by about the square root of its error, so sweeps ask for less of it.
const SWEEP_SHARE: f64 = 0.4;
/// A plane that the motion meets at more than this slope is no plane to graze.
const STEEP: f64 = 0.01;

pub(super) struct Linear<'a> {
    pair: &'a Pair<'a>,
    travel: Travel,
    /// The motion of the second object.
    carried: Vec3,
}

/// The difference of two cores, with the first swept along its whole motion.
struct Swept<'a>(Cores<'a>, Vec3);

impl Difference for Swept<'_> {
    fn support(&self, direction: Vec3) -> Vertex {
        let vertex = self.0.support(direction);
        if direction.dot(self.1) > 0.0 {
            Vertex { point: vertex.point + self.1, ..vertex }
        } else {
            vertex
        }
    }
}

pub(super) fn shifted<'a>(body: &Placed<'a>, offset: Vec3) -> Placed<'a> {
    Placed { frame: Affine { translation: body.frame.translation + offset, ..body.frame }, ..*body }
}

impl Pair<'_> {
    /// How early a hit may be, relative to the length travelled.
    #[inline]
    pub(super) fn sweep_error(&self, blocking_only: bool) -> f64 {
        // Telling a slide from a block takes a far better normal than a hit alone does.
        self.max_error * if blocking_only { self.max_error } else { SWEEP_SHARE }
    }
}

impl<'a> Linear<'a> {
    #[inline]
    pub(super) fn new(pair: &'a Pair<'a>, motions: [&Motion; 2]) -> Self {
        let size = if pair.size > 0.0 {
            pair.size
        } else {
            max(pair.instances[0].size, pair.instances[1].size).into()
        };
        let is_fine = motions[0].blocking_only | motions[1].blocking_only | motions[0].fine_normal;
        let travel = Travel {
            motion: motions[0].translation - motions[1].translation,
            limit: 1.0,
            tolerance: pair.tolerance,
            max_error: pair.sweep_error(is_fine),
            size,
        };
        Self { pair, travel, carried: motions[1].translation }
    }

    /// For two objects that are convex.
    #[inline]
    pub(super) fn sweep_convex(&self, blocking_only: bool, limit: f64) -> Option<ExactSweepHit> {
        let Pair { first, second, .. } = self.pair;
        let pieces =
            [&Piece::whole(first, first.convex()?), &Piece::whole(second, second.convex()?)];
        let hit = self.first_touch(pieces, limit)?;
        let blocks = !blocking_only
            || self.sliding_plane(pieces, &hit, &Ask::whole(Some(0.0), limit)).is_none();
        blocks.then_some(hit)
    }

    /// Gives each pair of pieces that could touch by the time `limit`.
    pub(super) fn each_candidate(&self, limit: f64, visit: PairVisitor<'_>) {
        let mut visit = |first: &Piece<'_>, second: &Piece<'_>| {
            visit(&|ask| {
                if ask.lift == Vec3::ZERO {
                    return self.meet([first, second], ask);
                }
                let lifted = shifted(first.body, ask.lift);
                self.meet([&Piece::numbered(&lifted, first.id), second], ask)
            })
        };
        MidPhase::along(self.travel.motion, limit, self.pair.tolerance, &mut visit)
            .run(&self.pair.first, &self.pair.second);
    }

    fn meet(&self, pieces @ [first, second]: [&Piece<'_>; 2], ask: &Ask<'_>) -> Option<PieceHit> {
        let is_beneath = |&normal: &Vec3| {
            along(&first.convex, &second.convex, normal)
                >= -ask.sinking.unwrap_or(0.0) - self.pair.rounding_along(normal)
        };
        if !is_endless(pieces) && ask.slides_on.is_some_and(|planes| planes.iter().any(is_beneath))
        {
            return None;
        }
        let mut hit = self.first_touch(pieces, ask.limit)?;
        let (shift, level) = (self.travel.motion * hit.t, -hit.depth.unwrap_or(0.0));
        let mut on_edge =
            !is_endless(pieces) && snap_to_face(self.pair, pieces, shift, level, &mut hit.normal);
        let plane = ask.sinking.and_then(|_| self.sliding_plane(pieces, &hit, ask));
        if ask.sinking.is_some() && plane.is_none() {
            // What is round has one normal at each point, which leaves no doubt.
            let is_sharp = first.convex.radius + second.convex.radius == 0.0;
            let focus = Focus { center: hit.point, radius: self.pair.size };
            let is_face = |face: Vec3| face.cross(hit.normal).length() <= SLIDING;
            on_edge =
                is_sharp && !second.convex.face_normal(hit.normal, &focus).is_some_and(is_face);
        }
        hit.normal = plane.unwrap_or(hit.normal);
        Some(PieceHit { hit, blocks_at: plane.is_none().then_some(hit.t), on_edge })
    }

    #[inline]
    fn first_touch(&self, [first, second]: [&Piece<'_>; 2], limit: f64) -> Option<ExactSweepHit> {
        let (pair, own, other) = (self.pair, &first.convex, &second.convex);
        // Standing still asks what `intersects` does, and must get the same answer.
        let hit = if self.travel.motion == Vec3::ZERO {
            let separation = separate(own, other, &pair.request(pair.tolerance)).ok()?;
            (separation.upper <= pair.tolerance).then_some(Toi::AT_START)?
        } else {
            toi(own, other, &Travel { limit, ..self.travel })?
        };
        let (normal, core, depth) = if let Some(normal) = hit.normal {
            (normal, hit.second, None)
        } else {
            let request = Request { depth: true, ..pair.request(f64::INFINITY) };
            let separation = separate(own, other, &request).ok()?;
            (separation.normal, separation.second, Some(max(-separation.lower, 0.0)))
        };
        let point = core + hit.outward.unwrap_or(normal) * other.radius + self.carried * hit.t;
        let sources = [first.source(), second.source()];
        Some(ExactSweepHit { t: hit.t, point, normal, depth, sources })
    }

    /// The normal of a plane along the motion that keeps the two apart all the way. A box that
    /// slides onto the next floor tile touches its side first, so the hit's own normal may not be it.
    #[inline(never)]
    fn sliding_plane(
        &self,
        pieces @ [first, second]: [&Piece<'_>; 2],
        hit: &ExactSweepHit,
        ask: &Ask<'_>,
    ) -> Option<Vec3> {
        let (pair, motion) = (self.pair, self.travel.motion);
        if !closes(motion, hit.normal) {
            return Some(hit.normal);
        }
        if is_endless(pieces) {
            return None;
        }
        // Going on past the end keeps a head-on touch at the very end from passing as a graze.
        let (direction, radius) = (motion.unit_or_up(), first.convex.radius + second.convex.radius);
        let path = motion + direction * pair.size;
        let sinking = ask.sinking.unwrap_or(0.0);
        let allowed = sinking * (1.0 + 2.0 * pair.max_error) + SLIDING * path.length();
        // Pieces that were placed to be flush differ by the rounding of their own coordinates.
        let has_seams = ask.slides_on.is_some() && hit.depth.is_none();
        let seam = |normal: Vec3| if has_seams { self.seam(pieces, normal) } else { 0.0 };

        // Round cores that close at the slope `s` sink by at least `r s² / 2`.
        let slope = -direction.dot(hit.normal);
        let radii = pair.instances.iter().map(|own| f64::from(own.bounding_radius)).sum::<f64>();
        let most = allowed + pair.rounding_along(Vec3::splat(1.0)) + 2.0 * F32_ROUNDING * radii;
        if min(radius, pair.size) * slope * slope / 4.0 > most {
            return None;
        }
        let swept = Swept(Cores(&first.convex, &second.convex), path);
        let max_error = if sinking > 0.0 { pair.max_error } else { 0.5 };
        let request = Request { max_error, depth: true, ..pair.request(f64::INFINITY) };
        let solver::Separation { normal, lower, .. } =
            solver::separate(&swept, radius, swept.0.start(), &request).ok()?;
        let rounding = pair.rounding_along(normal);
        // A sheet that starts a hair before another is also nearly clear of its far side.
        let is_through = hit.depth.is_none() && normal.dot(hit.normal) < STEEP - 1.0;
        let grazes = !is_through
            && -normal.dot(direction) < STEEP
            && (-lower <= allowed + rounding
                || -lower <= most && -lower <= allowed + rounding + seam(normal));
        // What has no thickness would graze the pieces on both sides of a seam, and slip through.
        let slips = || {
            let is_thin = |convex: &Convex<'_>| -along(convex, convex, normal) <= 2.0 * rounding;
            let thin = [is_thin(&first.convex), is_thin(&second.convex)];
            has_seams
                && thin[0] != thin[1]
                && !pieces[usize::from(thin[1])].body.kind.is_composite()
        };
        (grazes && !slips()).then_some(normal)
    }

    /// The rounding along `normal` of the pieces' coordinates, in their own objects.
    fn seam(&self, pieces: [&Piece<'_>; 2], normal: Vec3) -> f64 {
        let farthest = |piece: &Piece<'_>, body: &Placed<'_>| {
            let end = |way: Vec3| (piece.convex.support(way) - body.frame.translation).dot(way);
            Vec3::from(Vec3::AXES.each(|axis| max(end(axis), end(-axis))))
        };
        let coordinates =
            farthest(pieces[0], &self.pair.first) + farthest(pieces[1], &self.pair.second);
        F32_ROUNDING * coordinates.dot(normal.abs())
    }
}

/// There is only one way out of a half-space, so no other axis can be measured along.
pub(super) fn is_endless(pieces: [&Piece<'_>; 2]) -> bool {
    pieces.iter().any(|piece| piece.convex.half_space_normal().is_some())
}
