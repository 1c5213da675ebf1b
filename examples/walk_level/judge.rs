//! The faults that a step can have.

use std::collections::{BTreeMap, VecDeque};

use graze3d::{CharacterStep, Footing};

use crate::level::{Level, Triangle, Vector, crosses, has_rim, normal};
use crate::{BERTH, HALF_HEIGHT, RADIUS};

/// The mover's defaults: a quarter of the height, and a hundredth of the width.
const STEP_HEIGHT: f64 = 0.45;
const SKIN: f64 = 0.02 * RADIUS;
/// A climb is judged over this many steps on the ground.
const WINDOW: usize = 8;

/// A step, with what was asked of it.
pub struct Move<'a> {
    pub from: Vector,
    pub to: Vector,
    pub velocity: Vector,
    pub time: f64,
    /// Where the raft alone would have taken the walker, if it is on one.
    pub carried: Option<Vector>,
    pub step: &'a CharacterStep,
}

/// How many steps each rule applied to, and how many broke it.
#[derive(Debug, Default)]
pub struct Judge {
    pub rules: BTreeMap<&'static str, [usize; 2]>,
    /// The rule that the last step broke.
    broken: Option<&'static str>,
    /// The steps in a row that have asked for no move along the ground.
    idle: usize,
    /// For how long the walker has kept its height in the air, though it was to fall.
    held: f64,
    /// The last few places, since the walker was in the air.
    trail: VecDeque<Vector>,
}

pub const RULES: usize = 11;

impl Judge {
    fn check(&mut self, fault: &'static str, holds: bool) {
        let [tried, broken] = self.rules.entry(fault).or_default();
        (*tried, *broken) = (*tried + 1, *broken + usize::from(!holds));
        self.broken = self.broken.or((!holds).then_some(fault));
    }

    /// For when the walker is put somewhere new.
    pub fn forget(&mut self) {
        self.idle = 0;
        self.trail.clear();
    }

    /// Gives the fault in one step, if it has one.
    pub fn judge(&mut self, level: &Level, made: &Move<'_>) -> Option<&'static str> {
        let &Move { from, to, velocity, step, .. } = made;
        // Only a raft can leave the walker no room.
        let is_squeezed = step.crushed && made.carried.is_some();
        let is_inside = !is_squeezed && (step.crushed || level.impales(to));
        self.check("tunnelled", !is_inside && !level.parts(from, to));
        let left = step.velocity.cast::<f64>();
        let is_level = step.footing != Footing::Ground || left.y == 0.0;
        self.check("launched", is_level && left.norm() <= velocity.norm() * 1.0001);
        if let Some(carried) = made.carried {
            if level.near(&[from, carried], Vector::new(BERTH, 1.0, BERTH)).is_empty() {
                self.check("slipped on a raft", (to - carried).norm() < SKIN);
            }
        } else {
            self.judge_reach(made);
            self.judge_floor(level, made);
        }
        self.broken.take()
    }

    /// The rules that hold wherever the walker is.
    fn judge_reach(&mut self, &Move { from, to, velocity, time, step, .. }: &Move<'_>) {
        let (motion, moved) = (velocity * time, to - from);
        let is_held = step.footing != Footing::Ground && moved.y.abs() < -0.02 * motion.y;
        // A jump that runs up a slope rises with it, and so keeps its height for a moment.
        self.held = if is_held { self.held + time } else { 0.0 };
        if step.footing != Footing::Ground {
            self.check("hung in the air", self.held < 0.09);
            let most = motion.y.max(0.0) + 1.01 * moved.xz().norm() + 2.0 * SKIN;
            self.check("rose past its jump", moved.y <= most);
            return self.forget();
        }
        if !self.trail.is_empty() {
            self.check("lurched", moved.xz().norm() <= motion.xz().norm() + 3.0 * SKIN);
            // One step at once, and then no faster than on the steepest stairs.
            let is_within_reach = |past: &Vector| {
                (to - past).y <= STEP_HEIGHT + 2.0 * SKIN + 3.0 * (to - past).xz().norm()
            };
            self.check("climbed a ledge", self.trail.iter().all(is_within_reach));
        }
        self.trail.push_front(to);
        self.trail.truncate(WINDOW);
        let stands = motion.xz().norm() == 0.0;
        if stands && self.idle >= 2 {
            self.check("crept", from == to);
        }
        self.idle = if stands { self.idle + 1 } else { 0 };
    }

    /// The rules for open and for flat floor.
    fn judge_floor(&mut self, level: &Level, made: &Move<'_>) -> Option<()> {
        let (&Move { from, to, step, .. }, motion) = (made, made.velocity * made.time);
        let room = Vector::new(BERTH, HALF_HEIGHT + 0.05, BERTH);
        // Open floor: nothing within reach of the way but gentle slopes about the feet.
        let near = level.near(&[from, from + motion, to], room + Vector::y() * STEP_HEIGHT);
        let gentle = |triangle: &&Triangle| {
            let above = (from - triangle[0]).dot(&normal(triangle));
            normal(triangle).y > 0.8 && above > 0.6 * HALF_HEIGHT
        };
        if near.iter().all(gentle) && !has_rim(level, &near, [from, from + motion]) {
            if motion.y > 0.0 {
                self.check("lost a jump", (to - from).y > 0.99 * motion.y - 1e-4);
            }
            let lost = (to - from - motion).xz().norm();
            let slowed = (step.velocity.cast() - made.velocity).xz().norm();
            self.check("stalled", lost <= 0.01 * motion.xz().norm() + 1e-3 && slowed < 1e-4);
        }
        // Flat floor: one gentle plane is all that is near, and it runs on under the walker.
        let near = level.near(&[to], room);
        let underfoot =
            |depth: f64| near.iter().find(|face| crosses(face, to, to - Vector::y() * depth));
        let up = normal(underfoot(2.0 * HALF_HEIGHT)?);
        let heights = near.iter().copied().flatten().map(|corner| (corner - near[0][0]).dot(&up));
        let flat = heights.map(f64::abs).all(|height| height < 1e-3)
            && near.iter().all(|face| normal(face).dot(&up) > 0.99999);
        if !flat || up.y < 0.8 || has_rim(level, &near, [to, to]) {
            return None;
        }
        let degrees = match step.ground {
            Some(ground) => ground.normal.cast().angle(&up).to_degrees(),
            // A jump leaves the floor, and a fall may end just as it reaches it.
            None if motion.y > 0.0 || (to - from - motion).norm() < 1e-2 => return None,
            None => underfoot(HALF_HEIGHT + 0.01).map(|_| 180.0)?,
        };
        self.check("got no normal or a tilted one", degrees <= 1.0);
        Some(())
    }
}
