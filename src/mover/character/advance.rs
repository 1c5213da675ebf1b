//! One step of a character: ride, be pushed, part, and move.

use nalgebra::Vector3;

use super::crowd::Crowd;
use super::jump::{follow_slope, gradient};
use super::ride::{Anchor, Ride};
use super::step::{CharacterHit, CharacterHits, unblocked};
use super::{Character, CharacterStep, Footing, Memory};
use crate::error::Error;
use crate::limits;
use crate::math::{Vec3, max};
use crate::mover::SlideHit;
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
        let stood = last.footing == Footing::Ground;
        let jumped = if stood { split(up, velocity).1 > 0.0 } else { last.jumped };
        // A jump makes the ride too, and then takes it out of its move. So the body is swept
        // against a vehicle's walls in the frame in which they are still.
        let carrier =
            ride.filter(|ride| stood || (time > 0.0 || !jumped) && ride.is_below(&mut walk.probe));
        carrier.iter().for_each(|ride| ride.carry(&mut walk, last.crushed));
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

        let own = if jumped && time > 0.0 { velocity - carried / time } else { velocity };
        let (heading, rising) = split(up, own);
        let (mut rise, mut climb, mut known) = (rising * time, f64::from(last.climb), None);
        match ride.filter(|_| stood) {
            Some(ride) if jumped => {
                (rise, climb) = (max(rise, 0.0), gradient(up, ride.anchor.normal.into(), heading));
            }
            Some(ride) if ride.is_undisturbed => known = Some(ride.anchor.normal.into()),
            _ => {}
        }
        if climb > 0.0 {
            climb = follow_slope(&mut walk, heading, climb);
        }
        walk.travel(heading * time, rise, known, &is_hard);

        if (stood && jumped || rising > 0.0)
            && let Some(ground) = walk.ground.take()
        {
            // The ground rose into the jump, which goes on above it.
            climb = gradient(up, ground.normal.into(), heading);
        }
        let footing = footing(&mut walk, last.footing, rising, time);
        let Walk { probe, at, ground, crushed, buried, hits, .. } = &walk;
        let is_ridden = |hit: &SlideHit| ride.is_some_and(|ride| ride.anchor.id == hit.id);
        let drift = ride.map_or(Vec3::ZERO, |ride| ride.velocity);
        let is_measured = ground.is_some_and(|ground| stood || is_ridden(&ground));
        let ground_velocity = if is_measured { drift } else { Vec3::ZERO };
        let anchor = match ground {
            Some(ground) => Anchor::new(probe, ground, *at, ground_velocity.to_f32()),
            None => ride.map(|ride| ride.anchor_in_air(probe, *at)),
        };
        // A peer that crushes is not parted from, and must be known again in the next step.
        let neighbour =
            parted.map(|parted| parted.left(*at)).or(last.neighbour.filter(|_| *crushed));
        let climb = if ground.is_some() { 0.0 } else { climb as f32 };
        let flies = jumped && ground.is_none() && anchor.is_some();
        self.memory =
            Memory { footing, jumped: flies, crushed: *crushed, anchor, neighbour, climb };

        // A jump's velocity is in the world's frame, and what is aboard blocks it in the ground's.
        let drift = if jumped { drift } else { Vec3::ZERO };
        let is_aboard = |hit: &SlideHit| {
            let is_cargo = || carrier.is_some_and(|ride| ride.gave_way(hit, carried));
            drift != Vec3::ZERO && (is_ridden(hit) || is_cargo())
        };
        let clip = |aboard: bool, velocity: Vec3| {
            let hits = hits.iter().filter(|hit| is_aboard(hit) == aboard);
            let normals = hits.map(|hit| hit.normal.into());
            unblocked(probe, normals, ground.map(|ground| ground.normal.into()), velocity)
        };
        let left = clip(false, clip(true, velocity - drift) + drift);
        let left = if is_measured { left - probe.level(drift) } else { left };
        let report = |hit: &SlideHit| {
            CharacterHit::new(probe, *hit, if is_aboard(hit) { velocity - drift } else { velocity })
        };
        let hits: CharacterHits = hits.iter().map(report).collect();
        Ok(CharacterStep {
            translation: at.to_vector(),
            velocity: if *buried { Vector3::zeros() } else { left.to_vector() },
            footing,
            ground: ground.as_ref().map(report),
            ground_velocity: ground_velocity.to_vector(),
            ground_turn: carrier.filter(|_| stood || !jumped).map_or(0.0, |ride| ride.turn as f32),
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
