//! What a character reports, and what is left of its velocity.

use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

use crate::math::{Vec3, max};
use crate::mover::SlideHit;
use crate::mover::probe::{BodyProbe, UPRIGHT};
use crate::scene::ObjectId;
use crate::solver::Planes;

/// What a [`Character`](super::Character) has under its feet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Footing {
    /// It stands on something.
    Ground,
    /// It touches a slope that is too steep to stand on, and slides down it.
    Steep,
    /// It jumps or falls.
    #[default]
    Air,
}

/// What came of [`Character::advance`](super::Character::advance), in world space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterStep {
    /// What to add to the body's position: its own move, the ride, and any push.
    pub translation: Vector3<f32>,
    /// The velocity that was given, less what was blocked. It holds nothing of a ride, a push or a
    /// climb. On the ground it is level, and relative to the ground. On a steep slope it keeps its
    /// downward part, so the slide gathers speed.
    ///
    /// It is never faster than the one given, except in a jump from moving ground. The walls of
    /// that ground then block it at their own speed, and a landing on it takes that speed out.
    pub velocity: Vector3<f32>,
    /// What the body ends on.
    pub footing: Footing,
    /// What it stands on, if the footing is [`Footing::Ground`]. The normal is within the slope
    /// limit, as that of [`Slide::ground`](crate::Slide::ground) is.
    pub ground: Option<CharacterHit>,
    /// The velocity of the ground under its feet, measured from the last step to this one. It is
    /// zero off the ground, and in a step that lands on any object but the last that it stood on.
    pub ground_velocity: Vector3<f32>,
    /// The angle by which the ground turned it in this step, in radians, counterclockwise about up.
    /// Add it to the way that the character faces.
    pub ground_turn: f32,
    /// What it met overhead: a surface that faces down, to within 60 degrees.
    pub ceiling: Option<CharacterHit>,
    /// Whether it is inside something, with no room nearby. It has not been moved out.
    pub crushed: bool,
    pub(super) hits: CharacterHits,
}

pub(super) type CharacterHits = SmallVec<[CharacterHit; 8]>;

impl CharacterStep {
    /// The surfaces that stopped, turned, pushed or carried the body, in order. A stair that it
    /// walked up is there as its tread. Up to eight need no allocation.
    pub fn hits(&self) -> &[CharacterHit] {
        &self.hits
    }
}

/// A surface that a [`Character`](super::Character) met, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// The object that was met.
    pub id: ObjectId,
    /// The point of it that was met.
    pub point: Point3<f32>,
    /// Its unit normal, facing the character.
    pub normal: Vector3<f32>,
    /// Its part, if it is a mesh, a height field or voxels; otherwise 0.
    pub part: usize,
    /// Its leaf, if it is a compound; otherwise 0.
    pub child: usize,
    /// How fast the character's own velocity went into it, and never negative. For the ground that
    /// is the speed of the fall, relative to it after a jump or a fall from it. To push a prop,
    /// give it an impulse in proportion, against `normal`.
    pub blocked_speed: f32,
}

impl CharacterHit {
    pub(super) fn new(probe: &BodyProbe<'_>, hit: SlideHit, velocity: Vec3) -> Self {
        let SlideHit { id, point, normal, part, child } = hit;
        let facing = if probe.is_walkable(normal.into()) { probe.up } else { normal.into() };
        let blocked_speed = max(-velocity.dot(facing), 0.0) as f32;
        Self { id, point, normal, part, child, blocked_speed }
    }
}

/// What the surfaces with these normals leave of a velocity.
///
/// Floors and steep slopes turn none of it up or outward. That way no stair or ramp launches the
/// body, and a game that sets the level part anew in each frame slides alike at any frame rate.
pub(super) fn unblocked(
    probe: &BodyProbe<'_>,
    normals: impl Iterator<Item = Vec3>,
    ground: Option<Vec3>,
    velocity: Vec3,
) -> Vec3 {
    let (up, mut planes) = (probe.up, Planes::default());
    for normal in normals.filter(|normal| !probe.is_walkable(*normal)) {
        let plane = match ground {
            _ if normal.dot(up) > -UPRIGHT => probe.level(normal),
            // Walking follows the ground, so it is stopped where that meets the overhang.
            Some(ground) => probe.level(normal - ground * (normal.dot(up) / ground.dot(up))),
            None => normal,
        };
        if plane.length() > UPRIGHT {
            planes.add(plane.unit_or_up(), 0.0);
        }
    }
    planes.deflect(if ground.is_some() { probe.level(velocity) } else { velocity })
}
