//! Sliding, stepping up, and keeping to the ground.

use super::planes::Planes;
use super::probe::{Probe, Stop, UPRIGHT};
use super::recover::recover;
use super::{Hits, Slide, SlideHit};
use crate::math::{Vec3, max, min};

/// The most casts in one slide. What is left of the motion after them is dropped.
const MAX_CASTS: usize = 32;
/// The most tries at one step.
const MAX_STRIDES: usize = 6;
/// A motion within this angle of level or of plumb is so but for rounding.
const ALIGNED: f64 = 1e-6;
/// A motion that closes on a step by less than this slope passes along it.
const GLANCING: f64 = 1e-2;
/// Hits on one object whose normals have a cosine above this are reported once.
const SAME_NORMAL: f32 = 0.9999;

/// How far the object has got. A trial works on a copy.
#[derive(Clone)]
struct Progress {
    at: Vec3,
    ground: Option<SlideHit>,
    hits: Hits,
}

/// The surfaces that the object is up against at one spot.
#[derive(Clone, Default)]
struct Surroundings {
    surfaces: Planes,
    /// The steep ones stood upright, so that pushing at them gains no height.
    walls: Planes,
}

pub(super) fn walk(probe: &mut Probe<'_>, motion: Vec3) -> Slide {
    let start = recover(probe, Vec3::ZERO);
    let (level, rise) = (probe.level(motion), motion.dot(probe.up));
    let level = if level.length() > ALIGNED * rise.abs() { level } else { Vec3::ZERO };
    let mut progress = Progress { at: start, ground: None, hits: Hits::new() };
    if rise > ALIGNED * motion.length() {
        progress.slide(probe, level, rise);
        // Ground that rises faster than the motion still carries the object.
        if progress.ground.take().is_some() {
            progress.settle(probe, probe.skin);
        }
    } else if let Some(ground) = progress.settled(probe, probe.skin).and_then(|near| near.ground) {
        progress.ground = Some(ground);
        progress.slide(probe, level, 0.0);
        let normal = Vec3::from(ground.normal);
        let downhill = max(normal.dot(level) / normal.dot(probe.up), 0.0);
        let climbed = max((progress.at - start).dot(probe.up), 0.0);
        if !progress.snap(probe, downhill + climbed) {
            progress.slide(probe, Vec3::ZERO, min(rise, 0.0));
        }
    } else {
        progress.slide(probe, level, min(rise, 0.0));
        if progress.ground.is_some() {
            progress.snap(probe, level.length());
        }
    }
    let Progress { at, ground, hits } = progress;
    // A cast keeps its distance only from what it would hit, not from what it passes.
    let at = if at == start { at } else { recover(probe, at) };
    Slide { translation: at.to_vector(), grounded: ground.is_some(), ground, hits }
}

impl Surroundings {
    fn add(&mut self, probe: &Probe<'_>, normal: Vec3) {
        self.surfaces.add(normal, 0.0);
        if !probe.is_walkable(normal) && normal.dot(probe.up) > -UPRIGHT {
            self.walls.add(probe.level(normal).unit_or_up(), 0.0);
        }
    }

    /// What becomes of a motion here.
    fn allow(&self, probe: &Probe<'_>, level: Vec3, rise: f64) -> Vec3 {
        let level = self.walls.deflect(level);
        let floors = self.surfaces.normals().filter(|normal| probe.is_walkable(*normal));
        let lifts = floors.map(|normal| -normal.dot(level) / normal.dot(probe.up));
        self.surfaces.deflect(level + probe.up * lifts.fold(rise, max))
    }

    /// The normal of a crease between steep banks, if it is gentle enough to stand in.
    fn crease(&self, probe: &Probe<'_>) -> Option<Vec3> {
        let support = self.surfaces.deflect(-probe.up) + probe.up;
        support.unit().filter(|normal| support.length() > UPRIGHT && probe.is_walkable(*normal))
    }
}

impl Progress {
    fn record(&mut self, hit: SlideHit) {
        let same = |old: &SlideHit| old.id == hit.id && old.normal.dot(&hit.normal) > SAME_NORMAL;
        if !self.hits.iter().any(same) {
            self.hits.push(hit);
        }
    }

    /// Moves by `level` and `rise` together. Each leg starts from what is left of the motion that
    /// was asked for, not from the last leg, so that no corner turns the object back.
    fn slide(&mut self, probe: &mut Probe<'_>, mut level: Vec3, mut rise: f64) {
        let mut around = Surroundings::default();
        for _ in 0..MAX_CASTS {
            let leg = around.allow(probe, level, rise);
            let Some(stop) = probe.cast(self.at, leg) else {
                self.at += leg;
                return;
            };
            self.at += leg * stop.share;
            (level, rise) = (level * (1.0 - stop.share), rise * (1.0 - stop.share));
            if leg.length() * stop.share > probe.skin {
                around = Surroundings::default();
            }
            let walking = self.ground.is_some() && rise == 0.0;
            if walking
                && !probe.is_walkable(stop.normal)
                && let Some(share) = self.step_up(probe, &stop, level, around.walls.clone())
            {
                (level, around) = (level * (1.0 - share), Surroundings::default());
                continue;
            }
            self.record(stop.hit);
            around.add(probe, stop.normal);
            if rise < 0.0 {
                let in_crease = |normal: Vec3| SlideHit { normal: normal.to_vector(), ..stop.hit };
                self.ground =
                    probe.footing(&stop, self.at).or_else(|| around.crease(probe).map(in_crease));
                rise = if self.ground.is_some() { 0.0 } else { rise };
            } else if probe.is_walkable(stop.normal) {
                self.ground = Some(stop.hit);
            }
        }
    }

    /// Goes up, across and down onto what stopped the object. Gives the share of `level` spent.
    fn step_up(
        &mut self,
        probe: &mut Probe<'_>,
        obstacle: &Stop,
        level: Vec3,
        mut walls: Planes,
    ) -> Option<f64> {
        let outward = probe.level(obstacle.normal).unit().filter(|_| probe.step_height > 0.0)?;
        let lift = probe.up * probe.step_height;
        let lift = lift * probe.cast(self.at, lift).map_or(1.0, |stop| stop.share);
        let (top, mut stride) = (self.at + lift, min(probe.girth / level.length(), 1.0));
        let (mut lunges, least) = (false, 2.0 * probe.skin);
        for _ in 0..MAX_STRIDES {
            let wish = walls.deflect(level * stride);
            let closing = -wish.dot(outward);
            if closing <= GLANCING * wish.length() {
                return None;
            }
            let lunge = if lunges { max(least - closing, 0.0) } else { 0.0 };
            let across = walls.deflect(wish - outward * lunge);
            let stop = probe.cast(top, across);
            let share = stop.map_or(1.0, |stop| stop.share);
            if let Some(stop) = stop.filter(|_| across.length() * share < probe.skin) {
                // The way across may itself run along a wall.
                walls.add(probe.level(stop.normal).unit()?, 0.0);
                continue;
            }
            let over = top + across * share;
            let landing = probe.cast(over, -lift);
            let at = over - lift * landing.map_or(1.0, |landing| landing.share);
            let stepped = landing.is_some_and(|landing| {
                !probe.is_walkable(landing.normal) || (at - self.at).dot(probe.up) > probe.skin
            });
            if !stepped && closing * share < least {
                // The foot has to cross the skin before any of it is over the step.
                if core::mem::replace(&mut lunges, true) {
                    return None;
                }
                continue;
            }
            let low = landing.filter(|it| probe.height_of(&it.hit, self.at) <= probe.step_height);
            let ground = low.and_then(|landing| probe.footing(&landing, at));
            if ground.is_some() || landing.is_none() {
                (self.at, self.ground) = (at, ground.or(self.ground));
                return Some(stride * share);
            }
            if closing < 2.0 * least {
                break;
            }
            // A long stride can overshoot onto the step after.
            stride /= 3.0;
        }
        None
    }

    /// Where a drop of at most `distance` ends, if that is on the ground.
    fn settled(&self, probe: &mut Probe<'_>, distance: f64) -> Option<Self> {
        let mut trial = Self { ground: None, ..self.clone() };
        trial.slide(probe, Vec3::ZERO, -distance);
        trial.ground.is_some().then_some(trial)
    }

    fn settle(&mut self, probe: &mut Probe<'_>, distance: f64) -> bool {
        match self.settled(probe, distance) {
            Some(settled) => *self = settled,
            None => self.ground = None,
        }
        self.ground.is_some()
    }

    /// `extra` is the drop that slopes account for, which a fast walk makes large.
    fn snap(&mut self, probe: &mut Probe<'_>, extra: f64) -> bool {
        let reach = if probe.snap_distance > 0.0 { probe.snap_distance + extra } else { 0.0 };
        self.settle(probe, reach + probe.skin)
    }
}
