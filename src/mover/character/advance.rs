//! One step of a character: ride, be pushed, part, and move.

use nalgebra::Vector3;

use super::crowd::Crowd;
use super::jump::{follow_slope, gradient};
use super::ride::{Anchor, Ride};
use super::step::{CharacterHit, CharacterHits, unblocked};
use super::{Character, CharacterStep, Footing, Memory};
use crate::error::Error;
use crate::limits::{self, MAX_COORDINATE};
use crate::math::{Vec3, clamp, max, min};
use crate::mover::probe::{BodyProbe, Overlap, UPRIGHT};
use crate::mover::walk::{Walk, split};
use crate::object::Object;
use crate::scene::View;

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
        let mut walk = Walk::new(BodyProbe::new(&self.mover, view, body)?.obeying_pairing());
        let (last, up) = (self.memory, walk.probe.up);

        let ride = last.anchor.and_then(|anchor| Ride::since(&walk.probe, anchor, time));
        ride.iter().for_each(|ride| ride.carry(&mut walk, last.crushed));
        let carried = walk.at;

        let speed = self.parting_speed.map_or(walk.probe.extents.height, f64::from);
        let slack = carried.length() + walk.probe.noise;
        let crowd = Crowd { last: last.neighbour, slack, limit: speed * time };
        let is_hard = |probe: &BodyProbe<'_>, overlap: &Overlap| crowd.is_hard(probe, overlap);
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
                let (slope, whole) = (anchor.normal.into(), level.length());
                climb = gradient(up, slope, heading);
                if time > 0.0 && carried != Vec3::ZERO {
                    level -= walk.probe.level(carried);
                    rise = max(rise - carried.dot(up), 0.0);
                    // Only the run over a moving deck goes up its slope, and not the deck's own speed.
                    if climb > 0.0 {
                        climb = min(gradient(up, slope, level) * level.length() / whole, climb);
                    }
                }
            }
            Some(ride) if ride.is_undisturbed => known = Some(ride.anchor.normal.into()),
            _ => {}
        }
        if climb > 0.0 {
            climb = follow_slope(&mut walk, heading, climb);
        }
        walk.travel(level, rise, known, &is_hard);

        if rising > 0.0
            && let Some(ground) = walk.ground.take()
        {
            // The ground rose into the jump, which goes on above it.
            climb = gradient(up, ground.normal.into(), heading);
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
        let Walk { probe, at, ground, crushed, buried, hits, .. } = &walk;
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
            velocity: if *buried { Vector3::zeros() } else { left.to_vector() },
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
