//! A sequential-impulse solver with substeps and soft constraints, after Erin Catto's "soft step".
//! It knows velocities and constraints, not shapes.

use std::collections::BTreeMap;

use graze3d::ObjectId;
use graze3d::nalgebra::{Matrix3, Vector3};

const SUBSTEPS: usize = 8;
/// An error is corrected as by a heavily damped spring, since rigid rows would keep a stack
/// ringing. Its frequency is in radians a substep.
const FREQUENCY: f32 = 1.0;
const DAMPING: f32 = 10.0;
/// The share of its error that this spring corrects in a substep.
const STIFFNESS: f32 = FREQUENCY / (2.0 * DAMPING + FREQUENCY);
/// The share of a rigid row's impulse that it gives.
const FIRMNESS: f32 = 1.0 - 1.0 / (1.0 + FREQUENCY * (2.0 * DAMPING + FREQUENCY));
/// Bodies that overlap are parted no faster than this.
const MAX_RECOVERY: f32 = 3.0;

/// A body during one step, in world space.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub velocity: Vector3<f32>,
    pub spin: Vector3<f32>,
    pub acceleration: Vector3<f32>,
    pub inverse_mass: f32,
    pub inverse_inertia: Matrix3<f32>,
    /// How far it has moved and turned in this step.
    pub shift: Vector3<f32>,
    pub turn: Vector3<f32>,
}

pub type States = BTreeMap<ObjectId, State>;

/// What impulse a row may give.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Any,
    /// It never pulls.
    Push,
    /// A share of the impulse of the row with the index `push`.
    Friction {
        push: usize,
        coefficient: f32,
    },
    /// The greatest force or torque.
    Force(f32),
}

/// A constraint on one way that the first body can move relative to the second.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub bodies: [ObjectId; 2],
    /// What a unit impulse gives each body.
    pub linear: [Vector3<f32>; 2],
    pub angular: [Vector3<f32>; 2],
    /// How far the first body is past where it should be, if the row holds a position.
    pub error: Option<f32>,
    /// The speed that it wants otherwise.
    pub speed: f32,
    pub limit: Limit,
    /// For one substep.
    pub impulse: f32,
}

impl Row {
    /// For the points at the ends of `arms`, along `direction`.
    pub fn along(bodies: [ObjectId; 2], arms: [Vector3<f32>; 2], direction: Vector3<f32>) -> Self {
        let angular = [arms[0].cross(&direction), -arms[1].cross(&direction)];
        Self { linear: [direction, -direction], angular, ..Self::about(bodies, direction) }
    }

    /// For turning about `axis`.
    pub fn about(bodies: [ObjectId; 2], axis: Vector3<f32>) -> Self {
        let (linear, angular) = ([Vector3::zeros(); 2], [axis, -axis]);
        Self { bodies, linear, angular, error: None, speed: 0.0, limit: Limit::Any, impulse: 0.0 }
    }

    /// Adds up what `each` gives for the two bodies, with their linear and angular parts.
    fn sum(
        &self,
        states: &States,
        each: impl Fn(&State, &Vector3<f32>, &Vector3<f32>) -> f32,
    ) -> f32 {
        (0..2)
            .map(|side| each(&states[&self.bodies[side]], &self.linear[side], &self.angular[side]))
            .sum()
    }

    fn apply(&self, states: &mut States, impulse: f32) {
        for side in 0..2 {
            states.entry(self.bodies[side]).and_modify(|state| {
                state.velocity += self.linear[side] * (state.inverse_mass * impulse);
                state.spin += state.inverse_inertia * self.angular[side] * impulse;
            });
        }
    }

    /// The speed that it wants, and the share of the impulse for that which it gives.
    fn aim(&self, states: &States, pass: Pass, time: f32) -> (f32, f32) {
        let Some(error) = self.error else { return (self.speed, 1.0) };
        let error = error
            + self.sum(states, |state, linear, angular| {
                state.shift.dot(linear) + state.turn.dot(angular)
            });
        match (self.limit, pass) {
            // A point that is yet to touch may close its gap, and no more.
            (Limit::Push, _) if error > 0.0 => (-error / time, 1.0),
            (_, Pass::Correct) => {
                ((-STIFFNESS * error / time).clamp(-MAX_RECOVERY, MAX_RECOVERY), FIRMNESS)
            }
            (_, Pass::Settle) => (0.0, 1.0),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Pass {
    Correct,
    /// Takes back the speed that corrected the errors, or bodies would bounce.
    Settle,
}

/// Moves the bodies on by `time`, and leaves each row's impulse in it.
pub fn advance(states: &mut States, rows: &mut [Row], time: f32) {
    let time = time / SUBSTEPS as f32;
    for _ in 0..SUBSTEPS {
        states.values_mut().for_each(|state| state.velocity += state.acceleration * time);
        rows.iter().for_each(|row| row.apply(states, row.impulse));
        relax(states, rows, Pass::Correct, time);
        for state in states.values_mut() {
            state.shift += state.velocity * time;
            state.turn += state.spin * time;
        }
        relax(states, rows, Pass::Settle, time);
    }
}

/// Satisfies each row in turn, as far as its limit allows.
fn relax(states: &mut States, rows: &mut [Row], pass: Pass, time: f32) {
    for index in 0..rows.len() {
        let row = &rows[index];
        let speed = row.sum(states, |state, linear, angular| {
            state.velocity.dot(linear) + state.spin.dot(angular)
        });
        let response = row.sum(states, |state, linear, angular| {
            state.inverse_mass * linear.norm_squared()
                + angular.dot(&(state.inverse_inertia * angular))
        });
        let (wanted_speed, share) = row.aim(states, pass, time);
        let wanted = share * (row.impulse + (wanted_speed - speed) / response);
        let within = |most: f32| wanted.clamp(-most, most);
        let impulse = match row.limit {
            Limit::Any => wanted,
            Limit::Push => wanted.max(0.0),
            Limit::Friction { push, coefficient } => within(coefficient * rows[push].impulse),
            Limit::Force(force) => within(force * time),
        };
        row.apply(states, impulse - row.impulse);
        rows[index].impulse = impulse;
    }
}
