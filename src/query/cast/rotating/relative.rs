//! The motion of one object as another sees it, and bounds on how its points curve.

use crate::math::{Affine, Each, Mat3, Vec3, min};
use crate::motion::Motion;

/// Side 0 moves, in the frame that side 1 had at the start.
pub(super) struct RelativeMotion {
    /// What each side turns about, at the start.
    pub(super) pivots: [Vec3; 2],
    turns: [Vec3; 2],
    spins: [f64; 2],
    /// That of pivot 0 from pivot 1, in the world.
    pub(super) velocity: Vec3,
    speed: f64,
    /// The furthest that the pivots get from each other.
    pub(super) spread: f64,
}

/// Where side 0 is at one time, and how it moves then.
#[derive(Clone, Copy)]
pub(super) struct RelativePose {
    pub(super) t: f64,
    /// From where it was at the start.
    pub(super) map: Affine,
    pub(super) turn: Vec3,
    velocity: Vec3,
}

/// A direction that turns with one side, along which points of the other are measured.
pub(super) struct Gauge {
    pub(super) side: usize,
    pub(super) axis: Vec3,
    /// How far the points may be from each pivot.
    pub(super) radii: [f64; 2],
}

impl RelativeMotion {
    pub(super) fn new(pivots: [Vec3; 2], motions: [&Motion; 2]) -> Self {
        let (offset, velocity) =
            (pivots[0] - pivots[1], motions[0].translation - motions[1].translation);
        let turns = motions.each(|motion| motion.turn);
        Self {
            pivots,
            turns,
            spins: turns.each(Vec3::length),
            velocity,
            speed: velocity.length(),
            spread: crate::math::max(offset.length(), (offset + velocity).length()),
        }
    }

    /// The angular speeds, added.
    pub(super) fn spin(&self) -> f64 {
        self.spins[0] + self.spins[1]
    }

    pub(super) fn pose(&self, t: f64) -> RelativePose {
        let (mut turn, mut velocity) = (self.turns[0], self.velocity);
        if t == 0.0 {
            return RelativePose { t, map: Affine::IDENTITY, turn, velocity };
        }
        let mut linear =
            if self.spins[0] > 0.0 { Mat3::from_turn(turn * t) } else { Mat3::IDENTITY };
        let mut pivot = self.pivots[0] + velocity * t;
        if self.spins[1] > 0.0 {
            let back = Mat3::from_turn(self.turns[1] * -t);
            pivot = self.pivots[1] + back * (pivot - self.pivots[1]);
            (linear, turn, velocity) = (back * linear, back * turn, back * velocity);
        }
        let map = Affine { linear, translation: pivot - linear * self.pivots[0] };
        RelativePose { t, map, turn, velocity }
    }

    /// The velocity of the point of side 0 that is at `point` in `pose`.
    pub(super) fn velocity_at(&self, pose: &RelativePose, point: Vec3) -> Vec3 {
        pose.velocity + pose.turn.cross(point - pose.map.apply(self.pivots[0]))
            - self.turns[1].cross(point - self.pivots[1])
    }

    /// The angular velocity of side 0.
    pub(super) fn turn_at(&self, pose: &RelativePose) -> Vec3 {
        pose.turn - self.turns[1]
    }

    /// The most that the sides slip past each other, at points within `radii` of the pivots.
    pub(super) fn top_speed(&self, radii: [f64; 2]) -> f64 {
        self.speed + self.spins[0] * radii[0] + self.spins[1] * radii[1]
    }

    /// The most that a point accelerates along the gauge, from `pose` for the time `span`.
    ///
    /// The height of a point `y` is `u·y`, whose second derivative is `u''·y + 2u'·y' + u·y''`.
    /// Each term has a factor `ω × u`, so a turn about the axis itself bends nothing.
    pub(super) fn bend(&self, gauge: &Gauge, pose: &RelativePose, span: f64) -> f64 {
        let (own, other) = (gauge.side, 1 - gauge.side);
        let across = |side: usize| {
            if self.spins[side] == 0.0 {
                return 0.0;
            }
            [pose.turn, self.turns[1]][side].cross(gauge.axis).length()
        };
        let swing = across(own);
        let tilt = min(across(other) + self.spins[other] * swing * span, self.spins[other]);
        let rim_speed = self.spins[other] * gauge.radii[other];
        swing * (self.spins[own] * gauge.radii[own] + 2.0 * (self.speed + rim_speed))
            + tilt * rim_speed
    }
}
