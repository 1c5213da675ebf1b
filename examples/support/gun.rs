//! A gravity gun: it picks an object by a ray, and carries it in front of the camera.

use graze3d::nalgebra::Point3;
use graze3d::{Error, ObjectId, Ray};

use super::dynamics::{LOOSE, World};

pub const RANGE: f32 = 15.0;
pub const HOLD_DISTANCE: f32 = 2.5;
pub const MAX_SPEED: f32 = 8.0;

/// Each `aim` is a ray from the camera with a unit direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct GravityGun {
    held: Option<ObjectId>,
}

impl GravityGun {
    pub fn held(&self) -> Option<ObjectId> {
        self.held
    }

    pub fn hold_point(aim: &Ray) -> Point3<f32> {
        aim.origin() + aim.direction() * HOLD_DISTANCE
    }

    /// Takes hold of the first loose object in range, if there is one.
    pub fn grab(&mut self, world: &mut World, player: ObjectId, aim: &Ray) -> Result<(), Error> {
        self.release(world);
        // The camera is inside the player, and the ground is in another layer.
        let hit =
            world.scene.query().ignoring(player).layers(LOOSE).cast_ray(&aim.with_max_t(RANGE)?);
        self.held = hit.map(|(id, _)| id);
        Ok(())
    }

    /// Call it before each step. It sets a velocity, not a position, so walls still stop the object.
    pub fn pull(&self, world: &mut World, aim: &Ray) {
        const EAGERNESS: f32 = 12.0;
        let Some(id) = self.held else { return };
        let offset = Self::hold_point(aim) - world.object(id).position();
        let body = world.body(id);
        body.velocity = (offset * EAGERNESS).cap_magnitude(MAX_SPEED);
        body.spin *= 0.9;
        body.weightless = true;
    }

    /// The object keeps its velocity.
    pub fn release(&mut self, world: &mut World) {
        if let Some(id) = self.held.take() {
            world.body(id).weightless = false;
        }
    }
}
