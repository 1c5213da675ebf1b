//! Collide and slide, and keeping to the ground.

use super::ground::footing;
use super::probe::{BodyProbe, Overlap, UPRIGHT};
use super::recover::{IsHard, recover};
use super::stairs::step_up;
use super::{SlideHit, SlideHits};
use crate::math::{Vec3, max, min};
use crate::solver::Planes;

/// The most casts in one slide. What is left of the motion after them is dropped.
const MAX_CASTS: usize = 32;
/// A motion within this angle of level or of plumb is so but for rounding.
const ALIGNED: f64 = 1e-6;
/// Hits on one object whose normals have a cosine above this are reported once.
const SAME_NORMAL: f32 = 0.9999;

/// One move of a body, and how far it has got.
pub(super) struct Walk<'a> {
    pub(super) probe: BodyProbe<'a>,
    pub(super) at: Vec3,
    pub(super) ground: Option<SlideHit>,
    pub(super) hits: SlideHits,
    pub(super) crushed: bool,
    /// It is crushed with its middle in a solid, and so cannot move by itself.
    pub(super) buried: bool,
    /// Upright planes that hold wherever the body goes.
    pub(super) fences: Planes,
    /// In the air, the body also rises by the dot product of this with its level move.
    pub(super) climb: Vec3,
    /// The level part of the motion.
    heading: Vec3,
}

/// The surfaces that the body is up against at one spot.
struct Surroundings {
    surfaces: Planes,
    /// The steep ones stood upright, so that pushing at them gains no height.
    walls: Planes,
}

/// The level part of a motion or a velocity, and how much it rises.
pub(super) fn split(up: Vec3, motion: Vec3) -> (Vec3, f64) {
    let rise = motion.dot(up);
    let level = motion - up * rise;
    (
        if level.length() > ALIGNED * rise.abs() { level } else { Vec3::ZERO },
        if rise > ALIGNED * motion.length() { rise } else { min(rise, 0.0) },
    )
}

impl Surroundings {
    fn add(&mut self, probe: &BodyProbe<'_>, normal: Vec3) {
        self.surfaces.add(normal, 0.0);
        if !probe.is_walkable(normal) && normal.dot(probe.up) > -UPRIGHT {
            self.walls.add(probe.level(normal).unit_or_up(), 0.0);
        }
    }

    /// What becomes of a motion here.
    fn allow(&self, probe: &BodyProbe<'_>, level: Vec3, rise: f64, climb: Vec3) -> Vec3 {
        let level = self.walls.deflect(level);
        let rise = rise + max(climb.dot(level), 0.0);
        let floors = self.surfaces.normals().filter(|normal| probe.is_walkable(*normal));
        let lifts = floors.map(|normal| -normal.dot(level) / normal.dot(probe.up));
        self.surfaces.deflect(level + probe.up * lifts.fold(rise, max))
    }

    /// The normal of a crease between steep banks, if it is gentle enough to stand in.
    fn crease(&self, probe: &BodyProbe<'_>) -> Option<Vec3> {
        let support = self.surfaces.deflect(-probe.up) + probe.up;
        support.unit().filter(|normal| support.length() > UPRIGHT && probe.is_walkable(*normal))
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(probe: BodyProbe<'a>) -> Self {
        Self {
            probe,
            at: Vec3::ZERO,
            ground: None,
            hits: SlideHits::new(),
            crushed: false,
            buried: false,
            fences: Planes::default(),
            climb: Vec3::ZERO,
            heading: Vec3::ZERO,
        }
    }

    pub(super) fn record(&mut self, hit: SlideHit) {
        let same = |old: &SlideHit| old.id == hit.id && old.normal.dot(&hit.normal) > SAME_NORMAL;
        if !self.hits.iter().any(same) {
            self.hits.push(hit);
        }
    }

    /// Lets `overlaps`, which are those where the body is, push it out.
    pub(super) fn make_room(&mut self, overlaps: &[Overlap], is_hard: IsHard<'_>) {
        let recovery = recover(&mut self.probe, self.at, overlaps, is_hard);
        (self.at, self.crushed) = (recovery.at, recovery.crushed);
        self.buried = self.crushed && self.probe.is_middle_in_solid(self.at);
        recovery.pushes.iter().for_each(|push| self.record(push.hit));
    }

    /// Moves the body as something else would, with no regard for up: no steps, and no landing.
    pub(super) fn shift(&mut self, mut motion: Vec3) {
        let mut planes = Planes::default();
        for _ in 0..MAX_CASTS {
            let leg = planes.deflect(motion);
            let Some(stop) = self.probe.cast(self.at, leg) else {
                self.at += leg;
                break;
            };
            (self.at, motion) = (self.at + leg * stop.share, motion * (1.0 - stop.share));
            planes.add(stop.normal, 0.0);
            self.record(stop.hit);
        }
    }

    /// Makes the motion. `known` is the normal of the ground, if the body is known to be on it.
    pub(super) fn travel(
        &mut self,
        level: Vec3,
        rise: f64,
        known: Option<Vec3>,
        is_hard: IsHard<'_>,
    ) {
        let (start, up) = (self.at, self.probe.up);
        self.heading = level;
        // Deep in a solid, the way out is any way, so no sweep would stop a fall through it.
        if self.buried {
            self.ground = self.ground_below();
            return;
        }
        if rise > 0.0 {
            self.slide(level, rise, false);
            // Ground that rises faster than the motion still carries the body.
            if self.ground.is_some() {
                self.settle(self.probe.skin, start);
            }
        } else if let Some(normal) = known.or_else(|| Some(self.ground_below()?.normal.into())) {
            self.slide(level, 0.0, true);
            let downhill = max(normal.dot(level) / max(normal.dot(up), UPRIGHT), 0.0);
            let climbed = max((self.at - start).dot(up), 0.0);
            self.snap_or_fall(downhill + climbed, start, rise);
        } else {
            let unspent = self.slide(level, rise, false);
            if self.ground.is_some() {
                self.snap_or_fall(level.length(), start, unspent);
            }
        }
        if self.at == start {
            return;
        }
        // A body that overlaps gets less help from its sweeps.
        if self.crushed && self.probe.crosses(start, self.at) {
            self.at = start;
            return;
        }
        // A cast keeps its distance only from what it would hit, not from what it passes.
        let overlaps = self.probe.overlaps(self.at);
        let recovery = recover(&mut self.probe, self.at, &overlaps, is_hard);
        (self.at, self.crushed) = (recovery.at, recovery.crushed);
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings { surfaces: self.fences.clone(), walls: self.fences.clone() }
    }

    /// Moves by `level` and `rise` together, and gives the part of a fall that a landing cut off.
    /// Each leg starts from what is left of the motion that was asked for, not from the last leg,
    /// so that no corner turns the body back.
    fn slide(&mut self, mut level: Vec3, mut rise: f64, mut walking: bool) -> f64 {
        let (mut around, mut unspent) = (self.surroundings(), 0.0);
        for _ in 0..MAX_CASTS {
            let climb = if walking { Vec3::ZERO } else { self.climb };
            let leg = around.allow(&self.probe, level, rise, climb);
            let Some(stop) = self.probe.cast(self.at, leg) else {
                self.at += leg;
                break;
            };
            self.at += leg * stop.share;
            (level, rise) = (level * (1.0 - stop.share), rise * (1.0 - stop.share));
            if leg.length() * stop.share > self.probe.skin {
                around = self.surroundings();
            }
            let is_walkable = self.probe.is_walkable(stop.normal);
            if walking
                && !is_walkable
                && let Some(step) = step_up(&mut self.probe, self.at, &stop, level, &around.walls)
            {
                (self.at, self.ground) = (step.at, step.ground.or(self.ground));
                (level, around) = (level * (1.0 - step.share), self.surroundings());
                continue;
            }
            let ground = if rise < 0.0 {
                footing(&self.probe, &stop, self.at, self.heading)
            } else {
                is_walkable.then_some(stop.hit)
            };
            // The brink of a step is reported as its tread, and is no wall to the rest of the move.
            self.record(ground.unwrap_or(stop.hit));
            if is_walkable || ground.is_none() {
                around.add(&self.probe, stop.normal);
            }
            let in_crease = || {
                let normal = around.crease(&self.probe)?.to_vector();
                Some(SlideHit { normal, ..stop.hit })
            };
            if let Some(ground) = ground.or_else(|| (rise < 0.0).then(in_crease).flatten()) {
                self.ground = Some(ground);
                if rise <= 0.0 {
                    (unspent, rise, walking) = (unspent + rise, 0.0, true);
                }
            }
        }
        unspent
    }

    /// The ground within a skin's drop. The body is left as it is.
    fn ground_below(&mut self) -> Option<SlideHit> {
        let (at, hits) = (self.at, self.hits.len());
        self.settle(self.probe.skin, at);
        self.at = at;
        self.hits.truncate(hits);
        self.ground.take()
    }

    /// Drops by at most `distance`, if that ends on the ground. It may slide into a crease on the
    /// way, but not so as to add to the way that the body has come from `start`.
    fn settle(&mut self, distance: f64, start: Vec3) {
        let (from, hits) = (self.at, self.hits.len());
        self.ground = None;
        self.slide(Vec3::ZERO, -distance, false);
        let [before, after] = [from, self.at].map(|at| self.probe.level(at - start).length());
        let sideways = self.probe.level(self.at - from).length();
        if self.ground.is_none() || sideways > self.probe.skin && after > before {
            (self.at, self.ground) = (from, None);
            self.hits.truncate(hits);
        }
    }

    /// `extra` is the drop that slopes account for, which a fast walk makes large.
    fn snap_or_fall(&mut self, extra: f64, start: Vec3, fall: f64) {
        let BodyProbe { snap_distance, skin, .. } = self.probe;
        self.settle(skin + if snap_distance > 0.0 { snap_distance + extra } else { 0.0 }, start);
        if self.ground.is_none() {
            self.slide(Vec3::ZERO, fall, false);
        }
    }
}
