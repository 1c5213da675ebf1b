//! A sweep against many pieces that act as one surface, however they are made.
//!
//! The first thing that an object meets from a free place is a real face or edge, never an internal
//! one. So a blocking sweep that starts sunk is judged as if lifted out, and can sink no deeper than
//! that lift. Only where pieces disagree at the very moment of a hit, as when a flush box reaches a
//! ramp, is the normal in doubt. Then it is read from the way out of a slightly deeper overlap.

use smallvec::SmallVec;

use super::depenetration::{Depenetration, Obstacles, Standing, may_stand_in_seam};
use super::sweep_hit::{ExactSweepHit, SweepHit};
use super::touch::{Ask, PieceHit, closes};
use super::wanted::Wanted;
use crate::math::{Vec3, max, min};
use crate::motion::Motion;
use crate::query::midphase::DONE;
use crate::query::pair::Pair;

/// Normals that are further apart than these angles disagree: for a blocking sweep, and for the
/// rougher normals of a plain one.
const DISAGREEMENT: f64 = 1e-3;
const ROUGH_DISAGREEMENT: f64 = 0.05;
/// How much deeper a disputed hit is pushed, relative to the smaller object.
const NUDGE: f64 = 1e-3;
/// It is at least this many tolerances, which is all the size that a point has.
const RESOLVED: f64 = 256.0;
/// A plain sweep that starts deeper than this, relative to it too, keeps its piece's own way out.
const DEEP: f64 = 0.25;
/// The planes that are remembered: a floor and two walls.
const SLIDES: usize = 3;

pub(crate) struct Joined<'a> {
    motions: [&'a Motion; 2],
    obstacles: Obstacles<'a>,
    blocking_only: bool,
}

/// How a blocking sweep makes up for an overlap at the start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stance {
    lift: Vec3,
    /// Where there is no room for a lift, how deep the overlap already is.
    sinking: f64,
}

/// The best hit so far, with the measures of its pair.
struct Best {
    key: usize,
    exact: ExactSweepHit,
    rounded: SweepHit,
    blocks_at: f64,
    on_edge: bool,
    turns: bool,
    size: f64,
    /// That of the point that is hit.
    speed: f64,
    /// How far to push the hit to see its real normal.
    nudge: f64,
    /// The time by which the solvers cannot tell two hits apart.
    window: f64,
}

/// What one search finds.
struct Tally {
    lift: Vec3,
    best: Option<Best>,
    /// The earliest time of a slide, or of a hit that disagreed with the best.
    dissent: f64,
    /// The search ended early, since the start is sunk and no stance was taken.
    is_sunk: bool,
    slides_on: SmallVec<[Vec3; SLIDES]>,
}

impl<'a> Joined<'a> {
    pub(crate) fn new(motions: [&'a Motion; 2], obstacles: Obstacles<'a>) -> Self {
        let blocking_only = motions[0].blocking_only | motions[1].blocking_only;
        Self { motions, obstacles, blocking_only }
    }

    /// The first hit by the time `limit`, with its pair's key.
    pub(crate) fn first_hit(&self, limit: f64, wanted: Wanted) -> Option<(usize, SweepHit)> {
        // Whether a touch blocks depends on the other pieces, so all of them are needed.
        let wanted = if self.blocking_only { Wanted::First } else { wanted };
        let mut tally = self.search(self.obstacles, None, limit, wanted);
        if tally.is_sunk {
            tally = self.search(self.obstacles, Some(self.stance()), 1.0, wanted);
        }
        self.settle(tally, limit)
    }

    /// The first hit on one of the obstacles, for a blocking sweep.
    pub(crate) fn hit_on(&self, pair: &Pair<'_>, stance: Stance) -> Option<SweepHit> {
        let alone: Obstacles<'_> = &|_, _, visit| _ = visit(0, pair);
        let tally = self.search(alone, Some(stance), 1.0, Wanted::First);
        // Those that would dispute its normal were not asked.
        self.settle(Tally { dissent: 0.0, ..tally }, 1.0).map(|(_, hit)| hit)
    }

    pub(crate) fn stance(&self) -> Stance {
        let standing = self.standing(0.0, Vec3::ZERO, 0.0);
        let sinking = match standing.depenetrate(0.0) {
            Depenetration::Found { lift, .. } => return Stance { lift, sinking: 0.0 },
            Depenetration::Free => 0.0,
            Depenetration::Wedged { depth } => depth,
        };
        match standing.depenetrate_seams() {
            Depenetration::Found { lift, .. } => Stance { lift, sinking: 0.0 },
            Depenetration::Free | Depenetration::Wedged { .. } => {
                Stance { lift: Vec3::ZERO, sinking }
            }
        }
    }

    fn standing(&self, t: f64, offset: Vec3, margin: f64) -> Standing<'a> {
        Standing { obstacles: self.obstacles, motions: self.motions, t, offset, margin }
    }

    fn translation(&self) -> Vec3 {
        self.motions[0].translation - self.motions[1].translation
    }

    fn is_fine(&self) -> bool {
        self.blocking_only || self.motions[0].fine_normal
    }

    fn disagree(&self, first: Vec3, second: Vec3) -> bool {
        let angle = if self.is_fine() { DISAGREEMENT } else { ROUGH_DISAGREEMENT };
        (first - second).length_squared() > angle * angle
    }

    fn search(
        &self,
        among: Obstacles<'_>,
        stance: Option<Stance>,
        limit: f64,
        wanted: Wanted,
    ) -> Tally {
        let mut tally = Tally {
            lift: stance.unwrap_or_default().lift,
            best: None,
            dissent: f64::INFINITY,
            is_sunk: false,
            slides_on: SmallVec::new(),
        };
        // A turning touch that begins by the limit may prove to block only later.
        let may_turn = self.motions.iter().any(|motion| motion.turn != Vec3::ZERO);
        let mut limit = if self.blocking_only && may_turn { 1.0 } else { limit };
        among(limit, 0.0, &mut |key, pair| {
            if tally.best.is_none() && limit < 1.0 {
                limit = min(limit + self.window(pair, self.translation().length()), 1.0);
            }
            pair.each_candidate(self.motions, limit, &mut |meet| {
                let touch = self.ask(meet, stance.unwrap_or_default(), limit, &mut tally);
                let Some(touch) = touch else { return limit };
                let ExactSweepHit { depth, normal, .. } = touch.hit;
                let may_be_in_seam = touch.blocks_at.is_some() && may_stand_in_seam(pair);
                tally.is_sunk = self.blocking_only
                    && stance.is_none()
                    && depth
                        .is_some_and(|depth| depth > pair.rounding_along(normal) || may_be_in_seam);
                if let Some(blocks_at) = touch.blocks_at {
                    self.offer(&mut tally, key, pair, &touch, blocks_at);
                }
                limit = match &tally.best {
                    _ if tally.is_sunk => DONE,
                    Some(_) if wanted == Wanted::Any => DONE,
                    Some(best) => min(best.blocks_at + best.window, limit),
                    None => limit,
                };
                limit
            });
            limit
        });
        tally
    }

    /// A piece blocks if it does so both with the lift and without. The lifted object gives the
    /// normal and the order of the hits, and the real one the time and the point.
    fn ask(
        &self,
        meet: &dyn Fn(&Ask<'_>) -> Option<PieceHit>,
        Stance { lift, sinking }: Stance,
        limit: f64,
        tally: &mut Tally,
    ) -> Option<PieceHit> {
        let sinking = self.blocking_only.then_some(sinking);
        let ask = Ask { limit, sinking, lift, slides_on: Some(&tally.slides_on) };
        let mut touch = meet(&ask)?;
        if let Some(lifted_at) = touch.blocks_at.filter(|_| lift != Vec3::ZERO) {
            let normal = touch.hit.normal;
            let real = meet(&Ask { lift: Vec3::ZERO, slides_on: Some(&[]), ..ask });
            let Some(real @ PieceHit { blocks_at: Some(real_at), .. }) = real else {
                tally.dissent = min(tally.dissent, lifted_at);
                return None;
            };
            let depth = real.hit.depth.map(|depth| max(depth, lift.dot(normal)));
            let hit = ExactSweepHit { normal, depth, ..real.hit };
            touch = PieceHit { hit, blocks_at: Some(max(lifted_at, real_at)), ..touch };
        }
        if touch.blocks_at.is_none() {
            tally.dissent = min(tally.dissent, touch.hit.t);
            if touch.hit.t == 0.0 && tally.slides_on.len() < SLIDES {
                tally.slides_on.push(touch.hit.normal);
            }
        }
        Some(touch)
    }

    /// The time that a point at `speed` takes to cross the error of a hit.
    fn window(&self, pair: &Pair<'_>, speed: f64) -> f64 {
        let error = pair.sweep_error(self.is_fine()) * pair.size + 2.0 * pair.tolerance;
        if speed > 0.0 { error / speed } else { 0.0 }
    }

    /// Keeps the earliest, and of those at the start the deepest.
    fn offer(
        &self,
        tally: &mut Tally,
        key: usize,
        pair: &Pair<'_>,
        touch: &PieceHit,
        blocks_at: f64,
    ) {
        let new = &touch.hit;
        if let Some(old) = &tally.best {
            if self.disagree(new.normal, old.exact.normal) {
                tally.dissent = min(tally.dissent, max(blocks_at, old.blocks_at));
            }
            let ranks = [
                (blocks_at, new.t, old.exact.depth, key, new.sources),
                (old.blocks_at, old.exact.t, new.depth, old.key, old.exact.sources),
            ];
            if ranks[0] >= ranks[1] {
                return;
            }
        }
        let (mut speed, turns) = (self.translation().length(), pair.turns(self.motions));
        if turns {
            for (motion, body) in self.motions.iter().zip([&pair.first, &pair.second]) {
                let pivot = body.frame.translation + motion.translation * new.t;
                speed += motion.turn.cross(new.point - pivot).length();
            }
        }
        tally.best = Some(Best {
            key,
            exact: *new,
            rounded: pair.rounded(new),
            blocks_at,
            on_edge: touch.on_edge,
            turns,
            size: pair.size,
            speed,
            nudge: NUDGE * pair.size
                + 4.0 * pair.rounding_along(new.normal)
                + RESOLVED * pair.tolerance,
            window: self.window(pair, speed),
        });
    }

    fn settle(&self, tally: Tally, limit: f64) -> Option<(usize, SweepHit)> {
        let best = tally.best.filter(|best| best.exact.t <= limit)?;
        // The pieces that a turning object slides on are not all noted, and a sharp corner that
        // lands on a seam may miss the piece on its other side.
        let is_disputed = tally.dissent <= best.blocks_at + best.window
            || self.blocking_only && (best.turns || best.on_edge);
        let normal = is_disputed.then(|| self.real_normal(&best, tally.lift)).flatten();
        let normal = normal.map_or(best.rounded.normal, Vec3::to_vector);
        Some((best.key, SweepHit { normal, ..best.rounded }))
    }

    /// The normal of the whole surface at a hit, if the piece's own is not one.
    fn real_normal(&self, best: &Best, lift: Vec3) -> Option<Vec3> {
        let at_start = best.exact.depth.filter(|_| !self.blocking_only);
        if at_start.is_some_and(|depth| !best.on_edge || depth > DEEP * best.size) {
            return None;
        }
        let depenetrate = |nudge: f64| {
            let standing = if at_start.is_some() {
                self.standing(0.0, Vec3::ZERO, nudge)
            } else if self.blocking_only && best.turns {
                // It has sunk by then, but by so little that any way out might do.
                self.standing(best.blocks_at, lift, nudge)
            } else {
                let later = if best.speed > 0.0 { nudge / best.speed } else { 0.0 };
                self.standing(best.blocks_at + later, lift, 0.0)
            };
            standing.depenetrate(4.0 * nudge)
        };
        // On a gentle slope the first nudge may sink by no more than a rounding.
        let found = match depenetrate(best.nudge) {
            Depenetration::Free => depenetrate(8.0 * best.nudge),
            Depenetration::Wedged { .. } if self.blocking_only && best.turns => {
                self.standing(best.blocks_at, lift, 0.0).depenetrate(4.0 * best.nudge)
            }
            found => found,
        };
        // What has no thickness overlaps nothing in a seam, so it is given some, a little short.
        let found = match found {
            Depenetration::Free if at_start.is_none() && !best.turns => {
                let back = self.translation().unit_or_up() * -best.nudge;
                self.standing(best.blocks_at, lift + back, 2.0 * best.nudge)
                    .depenetrate(4.0 * best.nudge)
            }
            found => found,
        };
        let Depenetration::Found { planes, .. } = found else { return None };
        let own = best.exact.normal;
        let can_stop =
            |&normal: &Vec3| at_start.is_some() || best.turns || closes(self.translation(), normal);
        let nearest =
            planes.normals().filter(can_stop).max_by(|a, b| a.dot(own).total_cmp(&b.dot(own)));
        nearest.filter(|&normal| self.disagree(normal, own))
    }
}
