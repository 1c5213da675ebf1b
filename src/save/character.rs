//! Describes a character: its settings, and what it remembers of its last step.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Fault, SaveResult, v2, version};
use crate::limits;
use crate::math::{Affine, Mat3, Vec3};
use crate::mover::{Anchor, Character, Footing, Memory, Mover, Neighbour};

/// How far a saved unit vector's length may be from 1.
const UNIT_SLACK: f64 = 1e-5;

/// Save it with its scene, whose ids it holds. The copy takes the same steps as the original.
impl Serialize for Character {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        version::save(Ok(v2::Character::of(self)), serializer)
    }
}

impl<'de> Deserialize<'de> for Character {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version::load(deserializer, core::convert::identity, v2::Character::build)
    }
}

fn unit(name: &str, vector: Vec3) -> SaveResult<Vec3> {
    let is_unit = (vector.length() - 1.0).abs() <= UNIT_SLACK;
    is_unit.then_some(vector).ok_or_else(|| Fault::new(format_args!("{name} is not a unit vector")))
}

impl v2::Character {
    fn of(character: &Character) -> Self {
        let (mover, memory) = (character.mover(), character.memory);
        Self {
            up: mover.up.to_array(),
            slope_limit: mover.slope_limit(),
            skin: mover.skin(),
            step_height: mover.step_height(),
            snap_distance: mover.snap_distance(),
            parting_speed: character.parting_speed(),
            ground: memory.anchor.map(|anchor| v2::Ground::of(anchor, &memory)),
            sliding: memory.footing == Footing::Steep,
            crushed: memory.crushed,
            neighbour: memory.neighbour.map(|Neighbour { id, depth, was_shallow }| v2::Neighbour {
                id,
                depth,
                was_shallow,
            }),
            climb: memory.climb,
        }
    }

    fn build(self) -> SaveResult<Character> {
        let mut mover = Mover::default().with_slope_limit(self.slope_limit)?;
        // Normalising it again could change its last bits.
        mover.up = unit("the up direction", self.up.into())?;
        mover = self.skin.map_or(Ok(mover), |skin| mover.with_skin(skin))?;
        mover = self.step_height.map_or(Ok(mover), |height| mover.with_step_height(height))?;
        mover = self.snap_distance.map_or(Ok(mover), |drop| mover.with_snap_distance(drop))?;
        let mut character = Character::new(mover);
        if let Some(speed) = self.parting_speed {
            character = character.with_parting_speed(speed)?;
        }
        let neighbour = self.neighbour.map(|v2::Neighbour { id, depth, was_shallow }| {
            limits::finite("the neighbour's depth", depth).map(|depth| Neighbour {
                id,
                depth,
                was_shallow,
            })
        });
        character.memory = Memory {
            footing: match (&self.ground, self.sliding) {
                (Some(ground), _) if !ground.left => Footing::Ground,
                (_, true) => Footing::Steep,
                (_, false) => Footing::Air,
            },
            jumped: self.ground.as_ref().is_some_and(|ground| ground.left && ground.jumped),
            crushed: self.crushed,
            anchor: self.ground.map(v2::Ground::build).transpose()?,
            neighbour: neighbour.transpose()?,
            climb: limits::length("the climb", self.climb)?,
        };
        Ok(character)
    }
}

impl v2::Ground {
    fn of(Anchor { id, leaf, frame, normal, velocity, foot }: Anchor, memory: &Memory) -> Self {
        let Mat3 { x, y, z } = frame.linear;
        let placement = [x, y, z, frame.translation].map(Vec3::to_array);
        let (left, jumped) = (memory.footing != Footing::Ground, memory.jumped);
        Self { id, leaf, placement, normal, velocity, foot: foot.to_array(), left, jumped }
    }

    fn build(self) -> SaveResult<Anchor> {
        let Self { id, leaf, placement, normal, velocity, foot, .. } = self;
        for number in placement.iter().chain([&foot]).flatten() {
            limits::finite("a number of the ground's placement", *number as f32)?;
        }
        unit("the ground's normal", normal.into())?;
        limits::coordinates("the ground's velocity", velocity)?;
        let [x, y, z, translation] = placement.map(Vec3::from);
        let frame = Affine { linear: Mat3::new(x, y, z), translation };
        Ok(Anchor { id, leaf, frame, normal, velocity, foot: foot.into() })
    }
}
