//! Moving with the ground.

use crate::math::{Affine, Mat3, Vec3, max};
use crate::mover::probe::Probe;
use crate::mover::walk::Walk;
use crate::scene::ObjectId;
use crate::solver::Planes;

/// Ground whose move differs by more than this many of the body's sizes from what its velocity
/// foretold was teleported.
const TELEPORT: f64 = 2.0;
/// The most casts in one ride.
const MAX_CASTS: usize = 8;

/// The ground that a step ended on, as it was then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub(crate) id: ObjectId,
    /// The columns of its matrix, and its position.
    pub(crate) placement: [[f32; 3]; 4],
    pub(crate) normal: [f32; 3],
    pub(crate) velocity: [f32; 3],
    /// Where the body's foot was, before its position was rounded.
    pub(crate) foot: [f64; 3],
}

/// How the ground has moved under the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ride {
    pub(super) anchor: Anchor,
    pub(super) translation: Vec3,
    /// The angle about up.
    pub(super) turn: f64,
    /// Whether the body is where the last step left it.
    pub(super) is_undisturbed: bool,
}

/// The point at the height of the body's lowest, below its position. A crouch leaves it in place.
pub(super) fn foot(probe: &Probe<'_>, at: Vec3) -> Vec3 {
    probe.origin + at + probe.up * probe.extents.foot
}

pub(super) fn placement(probe: &Probe<'_>, id: ObjectId) -> Option<[[f32; 3]; 4]> {
    let placement = &probe.object(id)?.instance.placement;
    let [x, y, z] = placement.columns;
    Some([x, y, z, placement.position])
}

fn frame([x, y, z, position]: [[f32; 3]; 4]) -> Affine {
    Affine { linear: Mat3::new(x.into(), y.into(), z.into()), translation: position.into() }
}

impl Ride {
    /// None if the ground is gone, or it or the body was teleported.
    pub(super) fn since(probe: &Probe<'_>, anchor: Anchor, time: f64) -> Option<Self> {
        let (now, foot_then) = (placement(probe, anchor.id)?, Vec3::from(anchor.foot));
        let (mut translation, mut turn) = (Vec3::ZERO, 0.0);
        let mut displaced = foot(probe, Vec3::ZERO) - foot_then;
        if now != anchor.placement {
            let (then, now) = (frame(anchor.placement), frame(now));
            translation = now.apply(then.invert(foot_then)) - foot_then;
            // The body may have come some of the way: by rounding, or by a shift of the origin.
            let rest = translation - displaced;
            if displaced.length() <= probe.noise || rest.length() < displaced.length() {
                (translation, displaced) = (rest, Vec3::ZERO);
            }
            if now.linear != then.linear {
                turn = twist(&(now.linear * then.linear.inverse_transpose().transpose()), probe.up);
            }
        }
        let size = max(probe.extents.size, probe.girth);
        let surprise = (translation - Vec3::from(anchor.velocity) * time).length();
        let is_smooth = translation.length() <= TELEPORT * size || surprise <= TELEPORT * size;
        let is_undisturbed = displaced.length() <= probe.skin;
        (is_smooth && displaced.length() <= size).then_some(Self {
            anchor,
            translation,
            turn,
            is_undisturbed,
        })
    }

    /// Sweeps the body along, and slides it on whatever does not move with the ground.
    pub(super) fn carry(&self, walk: &mut Walk<'_>, was_crushed: bool) {
        if self.translation == Vec3::ZERO {
            return;
        }
        walk.probe.passed.push(self.anchor.id);
        if !was_crushed && self.translation.length() > walk.probe.skin {
            self.pass_fellow_riders(walk);
        }
        let (mut planes, mut left) = (Planes::default(), self.translation);
        for _ in 0..MAX_CASTS {
            let leg = planes.deflect(left);
            let Some(stop) = walk.probe.cast(walk.at, leg) else {
                walk.at += leg;
                break;
            };
            (walk.at, left) = (walk.at + leg * stop.share, left * (1.0 - stop.share));
            planes.add(stop.normal, 0.0);
            walk.record(stop.hit);
        }
        walk.probe.passed.clear();
    }

    /// What has moved into the body, and is clear of it where the ride ends, has made the same
    /// ride already: the back wall of a carriage, say.
    fn pass_fellow_riders(&self, walk: &mut Walk<'_>) {
        let mut entered = walk.probe.overlaps(walk.at);
        entered.retain(|overlap| overlap.depth > 0.0);
        if !entered.is_empty() {
            let ahead = walk.probe.overlaps(walk.at + self.translation);
            let is_left = |id: &ObjectId| ahead.iter().all(|overlap| overlap.hit.id != *id);
            walk.probe.passed.extend(entered.iter().map(|overlap| overlap.hit.id).filter(is_left));
        }
    }
}

/// The angle of the rotation about `up` that is nearest `map`.
fn twist(map: &Mat3, up: Vec3) -> f64 {
    let across = up.perpendicular();
    let along = up.cross(across);
    let (first, second) = (*map * across, *map * along);
    libm::atan2(first.dot(along) - second.dot(across), first.dot(across) + second.dot(along))
}
