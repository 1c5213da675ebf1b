//! One step of a character: ride, be pushed, part, and move.

use nalgebra::Vector3;

use super::crowd::Crowd;
use super::ride::{Anchor, Ride};
use super::step::{CharacterHit, CharacterHits, unblocked};
use super::{Character, CharacterStep, Footing, Memory};
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE};
use crate::math::{Vec3, clamp, max, min};
use crate::mover::probe::{Overlap, Probe, UPRIGHT};
use crate::mover::walk::{Walk, split};
use crate::object::Object;
use crate::scene::View;

/// A jump follows a slope that is within this many of the body's sizes below it.
const CLIMB_REACH: f64 = 8.0;
/// The cosine of the steepest ceiling: 60 degrees.
const CEILING: f64 = 0.5;

impl Character {
    pub(super) fn advance_in(
        &mut self,
        view: &View<'_>,
        body: &Object,
        velocity: Vector3<f32>,
        dt: f32,
    ) -> Result<CharacterStep, Error> {
        let time = f64::from(limits::length("the time step", dt)?);
        let velocity = Vec3::from(limits::coordinates("the velocity", velocity.into())?);
        limits::coordinates("the velocity times the time step", (velocity * time).to_f32())?;
        let mut walk = Walk::new(Probe::new(&self.mover, view, body)?.obeying_pairing());
        let (last, up) = (self.memory, walk.probe.up);

        let ride = last.anchor.and_then(|anchor| Ride::since(&walk.probe, anchor, time));
        ride.iter().for_each(|ride| ride.carry(&mut walk, last.crushed));
        let carried = walk.at;

        let speed = self.parting_speed.map_or(walk.probe.extents.height, f64::from);
        let slack = carried.length() + walk.probe.noise;
        let crowd = Crowd { last: last.neighbour, slack, limit: speed * time };
        let is_hard = |probe: &Probe<'_>, overlap: &Overlap| crowd.is_hard(probe, overlap);
        let mut overlaps = walk.probe.overlaps(carried);
        walk.make_room(&overlaps, &is_hard);
        if walk.at != carried {
            overlaps = walk.probe.overlaps(walk.at);
        }
        let parted = crowd.part(&mut walk, overlaps);

        let (heading, rising) = split(up, velocity);
        let (mut level, mut rise) = (heading * time, rising * time);
        let (mut climb, mut known) = (f64::from(last.climb), None);
        match ride {
            Some(Ride { anchor, .. }) if rising > 0.0 => {
                // A jump's velocity is relative to the world, so the ride counts toward it.
                if time > 0.0 {
                    level -= walk.probe.level(carried);
                    rise = max(rise - carried.dot(up), 0.0);
                }
                climb = gradient(slope(up, anchor.normal.into()), heading);
            }
            Some(ride) if ride.is_undisturbed => known = Some(ride.anchor.normal.into()),
            _ => {}
        }
        if climb > 0.0 {
            // It only ever lessens, so a slope that the jump did not leave adds nothing to it.
            let slope = slope_below(&walk, heading);
            let below = gradient(slope, heading);
            climb = min(climb, below);
            walk.climb = if below > 0.0 { slope * (climb / below) } else { Vec3::ZERO };
        }
        walk.travel(level, rise, known, &is_hard);

        if rising > 0.0
            && let Some(ground) = walk.ground.take()
        {
            // The ground rose into the jump, which goes on above it.
            climb = gradient(slope(up, ground.normal.into()), heading);
        }
        let footing = footing(&mut walk, last.footing, rising, time);
        let ground_velocity = match ride.filter(|_| footing == Footing::Ground) {
            Some(ride) if time == 0.0 => ride.anchor.velocity,
            Some(ride) => {
                let most = f64::from(MAX_COORDINATE);
                (ride.ground_move / time).map(|speed| clamp(speed, -most, most)).to_f32()
            }
            None => [0.0; 3],
        };
        let Walk { probe, at, ground, crushed, hits, .. } = &walk;
        let anchor = ground.and_then(|ground| Anchor::new(probe, &ground, *at, ground_velocity));
        // A peer that crushes is not parted from, and must be known again in the next step.
        let neighbour =
            parted.map(|parted| parted.left(*at)).or(last.neighbour.filter(|_| *crushed));
        let climb = if ground.is_some() { 0.0 } else { climb as f32 };
        self.memory = Memory { footing, crushed: *crushed, anchor, neighbour, climb };

        let normals = hits.iter().map(|hit| hit.normal.into());
        let left = unblocked(probe, normals, ground.map(|ground| ground.normal.into()), velocity);
        let hits: CharacterHits =
            hits.iter().map(|hit| CharacterHit::new(probe, *hit, velocity)).collect();
        Ok(CharacterStep {
            translation: at.to_vector(),
            velocity: left.to_vector(),
            footing,
            ground: ground.map(|ground| CharacterHit::new(probe, ground, velocity)),
            ground_velocity: ground_velocity.into(),
            ground_turn: ride.map_or(0.0, |ride| ride.turn as f32),
            ceiling: hits.iter().find(|hit| -up.dot(hit.normal.into()) > CEILING).copied(),
            crushed: *crushed,
            hits,
        })
    }
}

/// The level vector that points up a surface, and is as long as its gradient.
fn slope(up: Vec3, normal: Vec3) -> Vec3 {
    (up * normal.dot(up) - normal) / max(normal.dot(up), UPRIGHT)
}

/// How much a slope rises for each unit along `heading`, or 0 if it falls.
fn gradient(slope: Vec3, heading: Vec3) -> f64 {
    heading.unit().map_or(0.0, |way| max(slope.dot(way), 0.0))
}

/// That of the walkable face below the body's front. Stairs have none, whatever their brinks say.
fn slope_below(Walk { probe, at, .. }: &Walk<'_>, heading: Vec3) -> Vec3 {
    let down = probe.up * -(CLIMB_REACH * probe.extents.size);
    let front = *at + probe.extents.middle + heading.unit().unwrap_or_default() * probe.girth;
    let normal = probe.ray(front, down).map(|(_, hit)| hit.normal.into());
    let normal = normal.filter(|normal| probe.is_walkable(*normal));
    normal.map_or(Vec3::ZERO, |normal| slope(probe.up, normal))
}

fn footing(walk: &mut Walk<'_>, last: Footing, rising: f64, time: f64) -> Footing {
    if walk.ground.is_some() {
        return Footing::Ground;
    }
    let (up, flatness) = (walk.probe.up, walk.probe.flatness);
    let is_steep = |normal: Vec3| (UPRIGHT..flatness).contains(&normal.dot(up));
    let is_on_slope = walk.hits.iter().any(|hit| is_steep(hit.normal.into()))
        // A slide that is too short to close its gap meets nothing.
        || (last == Footing::Steep || time == 0.0)
            && rising <= 0.0
            && (walk.probe.cast(walk.at, up * -walk.probe.skin))
                .is_some_and(|stop| is_steep(stop.normal));
    if is_on_slope { Footing::Steep } else { Footing::Air }
}
