//! Moving with the ground.

use crate::limits::MAX_COORDINATE;
use crate::math::{Affine, Mat3, Vec3, clamp, max};
use crate::mover::SlideHit;
use crate::mover::probe::BodyProbe;
use crate::mover::walk::Walk;
use crate::scene::ObjectId;
use crate::shape::Form;

/// Ground whose move differs by more than this many of the body's sizes from what its velocity
/// foretold was teleported.
const TELEPORT: f64 = 2.0;
/// A body in the air is still aboard ground that is within this many of its sizes below it.
const ABOARD: f64 = 8.0;

/// The ground that the body last stood on, as it was at the end of the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub(crate) id: ObjectId,
    /// The leaf that was stood on, and how many there were. Both are 0 except in a compound.
    pub(crate) leaf: [u32; 2],
    /// The placement of that leaf in the world.
    pub(crate) frame: Affine,
    pub(crate) normal: [f32; 3],
    pub(crate) velocity: [f32; 3],
    /// Where the body's foot was, before its position was rounded.
    pub(crate) foot: Vec3,
}

/// How the ground has moved under the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ride {
    pub(super) anchor: Anchor,
    /// The anchor's placement now.
    frame: Affine,
    /// That of the ground at the body's foot.
    pub(super) velocity: Vec3,
    /// The ground's move, making up for the rounding of the body's position, which would add up.
    translation: Vec3,
    /// The angle about up.
    pub(super) turn: f64,
    /// Whether the body is where the last step left it.
    pub(super) is_undisturbed: bool,
}

/// The point at the height of the body's lowest, below its position. A crouch leaves it in place.
fn foot(probe: &BodyProbe<'_>, at: Vec3) -> Vec3 {
    probe.origin + at + probe.up * probe.extents.foot
}

/// The placement of one leaf of an object, and the number of its leaves.
fn leaf_frame(probe: &BodyProbe<'_>, id: ObjectId, child: u32) -> Option<(Affine, u32)> {
    let whole = probe.object(id)?.instance.placed(Vec3::ZERO);
    let Form::Compound(compound) = whole.form() else { return Some((whole.frame, 0)) };
    let count = compound.leaves(&whole).size_hint().0 as u32;
    (child < count).then(|| (compound.leaf(child, &whole).frame, count))
}

impl Anchor {
    pub(super) fn new(
        probe: &BodyProbe<'_>,
        ground: &SlideHit,
        at: Vec3,
        velocity: [f32; 3],
    ) -> Option<Self> {
        let (id, child, normal) = (ground.id, ground.child as u32, ground.normal.into());
        let (frame, count) = leaf_frame(probe, id, child)?;
        Some(Self { id, leaf: [child, count], frame, normal, velocity, foot: foot(probe, at) })
    }
}

impl Ride {
    /// None if the ground is gone or was mirrored, or it or the body was teleported.
    pub(super) fn since(probe: &BodyProbe<'_>, anchor: Anchor, time: f64) -> Option<Self> {
        let (then, [child, count]) = (anchor.frame, anchor.leaf);
        // In a compound that has gained or lost leaves, the number may now mean another.
        let (now, _) = leaf_frame(probe, anchor.id, child).filter(|now| now.1 == count)?;
        let foretold = Vec3::from(anchor.velocity) * time;
        let mut displaced = foot(probe, Vec3::ZERO) - anchor.foot;
        let [mut ground_move, mut rounding] = [Vec3::ZERO; 2];
        if now != then {
            if now.linear.determinant() * then.linear.determinant() < 0.0 {
                return None;
            }
            ground_move = now.apply(then.invert(anchor.foot)) - anchor.foot;
            let surprise = ground_move - foretold;
            if displaced.length() <= 2.0 * probe.noise {
                rounding = displaced;
            } else if (surprise - displaced).length() < surprise.length() / 2.0 {
                // The body was shifted along with the ground, as by a change of origin.
                (ground_move, displaced) = (ground_move - displaced, Vec3::ZERO);
            }
        }
        let size = max(probe.extents.size, probe.girth);
        let is_smooth = [Vec3::ZERO, foretold]
            .iter()
            .any(|expected| (ground_move - *expected).length() <= TELEPORT * size);
        let most = f64::from(MAX_COORDINATE);
        (is_smooth && displaced.length() <= size).then(|| Self {
            anchor,
            frame: now,
            velocity: if time > 0.0 {
                ground_move.map(|length| clamp(length / time, -most, most))
            } else {
                anchor.velocity.into()
            },
            translation: ground_move - rounding,
            turn: twist(&then.linear, &now.linear, probe.up),
            is_undisturbed: displaced.length() <= probe.skin,
        })
    }

    /// Whether the ground moves, and would be below a body in the air that moved with it.
    pub(super) fn is_below(&self, probe: &mut BodyProbe<'_>) -> bool {
        let drop = probe.up * -(ABOARD * probe.extents.size);
        self.translation != Vec3::ZERO && probe.would_meet(self.anchor.id, self.translation, drop)
    }

    /// Keeps track of the ground for a body that ends off it, so that a landing knows its velocity.
    pub(super) fn anchor_in_air(&self, probe: &BodyProbe<'_>, at: Vec3) -> Anchor {
        let velocity = self.velocity.to_f32();
        Anchor { frame: self.frame, velocity, foot: foot(probe, at), ..self.anchor }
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
        walk.shift(self.translation);
        walk.probe.passed.clear();
    }

    /// Whether a surface ahead let the body be `carried` most of the way, as cargo does. One that
    /// stands still in the world may do so once, but then blocks the next ride.
    pub(super) fn gave_way(&self, hit: &SlideHit, carried: Vec3) -> bool {
        let [asked, made] = [self.translation, carried].map(|way| -way.dot(hit.normal.into()));
        asked > 0.0 && made > asked / 2.0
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

/// The angle of the rotation about `up` that is nearest the change from `then` to `now`.
fn twist(then: &Mat3, now: &Mat3, up: Vec3) -> f64 {
    if then == now {
        return 0.0;
    }
    let (map, across) = (*now * then.inverse_transpose().transpose(), up.perpendicular());
    let along = up.cross(across);
    let (first, second) = (map * across, map * along);
    libm::atan2(first.dot(along) - second.dot(across), first.dot(across) + second.dot(along))
}
