//! The player, on foot with the gun or in the car.

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::Capsule;
use graze3d::{Character, Error, Footing, Layers, Object, ObjectId, Ray, rotation};

use crate::controls::Input;
use crate::level;
use crate::machines::Machines;
use crate::support::car::Car;
use crate::support::dynamics::{GRAVITY, GROUND, LOOSE, STEP, World};
use crate::support::gun::GravityGun;

// In metres a second.
const WALKING: f32 = 4.0;
const JUMPING: f32 = 5.0;
const DRIVING: f32 = 9.0;
const THROWING: f32 = 12.0;
/// The share of the player's speed that a prop in the way is given.
const SHOVING: f32 = 0.4;

#[derive(Debug)]
pub struct Game {
    pub world: World,
    pub player: ObjectId,
    pub gun: GravityGun,
    car: Car,
    is_driving: bool,
    steering: f32,
    yaw: f32,
    pitch: f32,
    machines: Machines,
    character: Character,
    velocity: Vector3<f32>,
    /// The ground's velocity when the player last jumped off it.
    drift: Vector3<f32>,
    is_crushed: bool,
}

impl Game {
    pub fn new() -> Result<Self, Error> {
        let mut world = level::build()?;
        let car = Car::spawn(&mut world, [7.0, 0.0, -4.0])?;
        let machines = Machines::new(&mut world)?;
        // The character moves the player, so to the dynamics it is fixed.
        let player =
            Object::builder(Capsule::new(0.35, 1.1)?).position([0.0, 0.95, 4.0]).build()?;
        let player = world.add_fixed(player, [0.2, 0.4, 0.9]);
        // Unlike the other fixed objects, it is stopped by the ground.
        world.scene.update(player, |player| {
            player.set_collides_with(Layers::ALL);
            Ok(())
        })?;
        let gun = GravityGun::default();
        Ok(Self {
            world,
            player,
            gun,
            car,
            is_driving: false,
            steering: 0.0,
            yaw: 0.0,
            pitch: 0.0,
            machines,
            character: Character::default(),
            velocity: Vector3::zeros(),
            drift: Vector3::zeros(),
            is_crushed: false,
        })
    }

    /// The camera's position and unit direction.
    pub fn view(&self) -> Result<Ray, Error> {
        if !self.is_driving {
            let eye = self.world.object(self.player).position() + Vector3::y() * 0.7;
            return Ray::new(
                eye,
                rotation::from_yaw_pitch_roll(self.yaw, self.pitch, 0.0)? * -Vector3::z(),
            );
        }
        let chassis = self.world.object(self.car.chassis);
        let back = chassis.orientation() * Vector3::z();
        let boom = rotation::from_yaw_pitch_roll(back.x.atan2(back.z) + self.yaw, -0.35, 0.0)?
            * Vector3::z();
        // The camera comes closer rather than going behind a wall.
        let reach = Ray::new(chassis.position() + Vector3::y(), boom)?.with_max_t(8.0)?;
        let hit = self.world.scene.query().layers(GROUND).cast_ray(&reach);
        Ray::new(reach.origin() + boom * hit.map_or(8.0, |(_, hit)| 0.9 * hit.t), -boom)
    }

    /// Handles what happens once a frame.
    pub fn react(&mut self, input: &Input) -> Result<(), Error> {
        self.yaw += input.look[0];
        self.pitch = (self.pitch + input.look[1]).clamp(-1.5, 1.5);
        if input.toggle_car {
            self.toggle_car()?;
        }
        if self.is_driving {
            return Ok(());
        }
        if input.jump && self.character.footing() == Footing::Ground {
            self.drift = self.character.ground_velocity();
            self.velocity.y = JUMPING + self.drift.y;
        }
        let aim = self.view()?;
        match self.gun.held() {
            Some(held) if input.throw => {
                self.gun.release(&mut self.world);
                self.world.body(held).velocity = aim.direction() * THROWING;
            }
            Some(_) if input.grab => self.gun.release(&mut self.world),
            None if input.grab => self.gun.grab(&mut self.world, self.player, &aim)?,
            _ => {}
        }
        Ok(())
    }

    fn toggle_car(&mut self) -> Result<(), Error> {
        self.gun.release(&mut self.world);
        self.is_driving ^= true;
        (self.yaw, self.pitch, self.velocity) = (0.0, 0.0, Vector3::zeros());
        self.character = Character::default();
        // A driver is in no layer, and so touches nothing. One who gets out stands on the roof.
        let layers = if self.is_driving { Layers::NONE } else { GROUND };
        let roof = self.world.object(self.car.chassis).position() + Vector3::y() * 1.5;
        self.world.scene.update(self.player, |player| {
            player.set_layers(layers);
            player.set_position(roof)
        })
    }

    pub fn step(&mut self, input: &Input) -> Result<(), Error> {
        self.machines.step(&mut self.world)?;
        if self.is_driving {
            self.steering += 0.1 * (-0.45 * input.right - self.steering);
            self.car.drive(&mut self.world, DRIVING * input.forward, self.steering);
        } else {
            self.car.drive(&mut self.world, 0.0, self.steering);
            self.walk(input)?;
            let aim = self.view()?;
            self.gun.pull(&mut self.world, &aim);
        }
        self.world.step()
    }

    fn walk(&mut self, input: &Input) -> Result<(), Error> {
        let heading = rotation::from_yaw_pitch_roll(self.yaw, 0.0, 0.0)?;
        let stride = heading * Vector3::new(input.right, 0.0, -input.forward).cap_magnitude(1.0);
        let mut velocity = stride * WALKING + self.drift;
        velocity.y = self.velocity.y - GRAVITY * STEP;

        let (player, held) = (self.player, self.gun.held());
        let obstacles = self.world.scene.query().filter(|id, _| Some(id) != held);
        let step = self.character.advance(&obstacles, self.world.object(player), velocity, STEP)?;
        (self.velocity, self.is_crushed) = (step.velocity, step.crushed);
        self.yaw += step.ground_turn;
        if step.footing == Footing::Ground {
            self.drift = Vector3::zeros();
        }
        for hit in step.hits().iter().filter(|hit| hit.normal.y.abs() < 0.7) {
            if self.world.object(hit.id).layers().intersects(LOOSE) {
                let prop = self.world.body(hit.id);
                let lag = SHOVING * hit.blocked_speed + prop.velocity.dot(&hit.normal);
                prop.velocity -= hit.normal * lag.max(0.0);
            }
        }
        self.world
            .scene
            .update(player, |player| player.set_position(player.position() + step.translation))
    }

    pub fn status(&self) -> String {
        let place = |point: Point3<f32>| format!("{:.1}, {:.1}, {:.1}", point.x, point.y, point.z);
        if self.is_driving {
            let speed =
                self.world.scene.data(self.car.chassis).map_or(0.0, |body| body.velocity.norm());
            let position = self.world.object(self.car.chassis).position();
            return format!("driving at {}   {speed:.1} m/s", place(position));
        }
        let footing = match self.character.footing() {
            _ if self.is_crushed => "crushed",
            Footing::Ground => "grounded",
            Footing::Steep => "sliding",
            _ => "in the air",
        };
        let load = if self.gun.held().is_some() { "   holding an object" } else { "" };
        format!("walking at {}   {footing}{load}", place(self.world.object(self.player).position()))
    }
}
