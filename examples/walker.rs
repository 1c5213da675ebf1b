//! A capsule walks up stairs, down a ramp, along a wall and into a slope that is too steep. Then it
//! rides a turntable, is pushed aside by a door, and jumps off a lift. A drone follows hills by a
//! downward ray. `--picture` draws both to `target/walker.png`.

mod support;

use std::error::Error;
use std::f32::consts::PI;

use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Capsule, Compound, Cuboid, Cylinder, HalfSpace, HeightField, Mesh};
use graze3d::{Character, Footing, Geometry, Object, ObjectId, Ray, Scene, rotation};
use support::picture::{Camera, Colour, Picture};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const RADIUS: f32 = 0.4;
const HALF_HEIGHT: f32 = 0.9;
const HOVER_HEIGHT: f32 = 1.0;

const STONE: Colour = [0.75, 0.72, 0.65];
const MACHINE: Colour = [0.95, 0.8, 0.2];
const ORANGE: Colour = [1.0, 0.45, 0.1];
const BLUE: Colour = [0.15, 0.35, 1.0];

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Outcome<Object> {
    Ok(Object::builder(geometry).position(position).build()?)
}

/// A sheet three wide, between two points in x and y.
fn ramp(ends: [[f32; 2]; 2], z: f32) -> Outcome<Object> {
    let corners = ends.into_iter().flat_map(|[x, y]| [[x, y, z - 1.5], [x, y, z + 1.5]]);
    Ok(Object::new(Mesh::from_triangles(corners, [[0, 1, 2], [1, 3, 2]])?))
}

fn hill(x: f32, z: f32) -> f32 {
    1.2 + 0.7 * (0.7 * x).sin() + 0.4 * (0.9 * z + 0.3 * x).cos()
}

fn level() -> Outcome<Scene<Colour>> {
    let mut scene = Scene::new();
    scene.insert(Object::new(HalfSpace::new([0.0, 1.0, 0.0])?), [0.45, 0.47, 0.5]);
    for step in 1..=6 {
        let (length, height) = (4.4 - 0.4 * step as f32, 0.25 * step as f32);
        let block = Cuboid::new([length, height, 3.0])?;
        scene.insert(at(block, [-4.0 - length / 2.0, height / 2.0, 0.0])?, STONE);
    }
    scene.insert(ramp([[-4.0, 1.5], [0.0, 0.0]], 0.0)?, STONE);
    scene.insert(at(Cuboid::new([6.0, 1.5, 0.4])?, [4.0, 0.75, -1.2])?, STONE);
    scene.insert(ramp([[9.0, 0.0], [10.5, 2.6]], 0.0)?, [0.8, 0.3, 0.3]);
    let heights = (0..97 * 25)
        .map(|index| hill((index % 97) as f32 / 4.0 - 12.0, (index / 97) as f32 / 4.0 - 10.0));
    let hills = HeightField::new([97, 25], [24.0, 6.0], heights)?;
    scene.insert(at(hills, [0.0, 0.0, -7.0])?, [0.35, 0.65, 0.3]);
    Ok(scene)
}

struct Walker {
    id: ObjectId,
    character: Character,
    velocity: Vector3<f32>,
    trail: Vec<Point3<f32>>,
}

impl Walker {
    /// One frame at a velocity in x and z. Gives where its feet end.
    fn step(&mut self, scene: &mut Scene<Colour>, [x, z]: [f32; 2]) -> Outcome<Point3<f32>> {
        let velocity = Vector3::new(x, self.velocity.y - GRAVITY * FRAME, z);
        let body = scene.get(self.id).ok_or("the walker is gone")?;
        let step = self.character.advance(&scene.query(), body, velocity, FRAME)?;
        let position = body.position() + step.translation;
        scene.update(self.id, |body| body.set_position(position))?;
        self.velocity = step.velocity;
        self.trail.push(position);
        if step.crushed {
            return Err(format!("the walker was crushed at {position}").into());
        }
        Ok(position - Vector3::y() * HALF_HEIGHT)
    }

    /// Keeps to the ground, while `drive` moves the machinery by the share of the time that is gone.
    fn walk_while(
        &mut self,
        scene: &mut Scene<Colour>,
        velocity: [f32; 2],
        seconds: f32,
        drive: impl Fn(&mut Scene<Colour>, f32) -> Result<(), graze3d::Error>,
    ) -> Outcome<Point3<f32>> {
        let (mut feet, frames) = (Point3::origin(), (seconds / FRAME).round() as u16);
        for frame in 1..=frames {
            drive(scene, f32::from(frame) / f32::from(frames))?;
            feet = self.step(scene, velocity)?;
            if self.character.footing() != Footing::Ground {
                return Err(format!("the walker left the ground at {feet}").into());
            }
        }
        Ok(feet)
    }

    fn walk(
        &mut self,
        scene: &mut Scene<Colour>,
        velocity: [f32; 2],
        seconds: f32,
    ) -> Outcome<Point3<f32>> {
        self.walk_while(scene, velocity, seconds, |_, _| Ok(()))
    }

    fn jump(&mut self, scene: &mut Scene<Colour>, velocity: [f32; 2]) -> Outcome<Point3<f32>> {
        self.velocity.y = 6.0;
        loop {
            let feet = self.step(scene, velocity)?;
            if self.character.footing() == Footing::Ground {
                return Ok(feet);
            }
        }
    }
}

/// Takes the walker from the foot of the steep slope, over each machine in turn.
fn ride(scene: &mut Scene<Colour>, walker: &mut Walker, start: Point3<f32>) -> Outcome {
    let yaw = |angle: f32| rotation::from_yaw_pitch_roll(angle, 0.0, 0.0);
    let table = scene.insert(at(Cylinder::new(2.0, 0.2)?, [6.0, 0.1, 4.5])?, MACHINE);
    walker.walk(scene, [(7.5 - start.x) / 2.0, (4.5 - start.z) / 2.0], 2.0)?;
    let feet = walker.walk_while(scene, [0.0; 2], 2.0, |scene, share| {
        scene.update(table, |table| table.set_orientation(yaw(-PI * share)?))
    })?;
    check("half way round the turntable", feet, [4.5, 0.2, 4.5])?;

    // The door's origin is its hinge. It swings from along x to along z.
    let leaf = Compound::new([at(Cuboid::new([3.0, 2.2, 0.1])?, [1.5, 1.1, 0.0])?])?;
    let door = scene.insert(at(leaf, [0.5, 0.0, 3.0])?, MACHINE);
    walker.walk(scene, [-3.8, -0.5], 1.0)?;
    let feet = walker.walk_while(scene, [0.0; 2], 1.0, |scene, share| {
        scene.update(door, |door| door.set_orientation(yaw(-PI / 2.0 * share)?))
    })?;
    check("pushed by the door", feet, [0.45 - RADIUS, 0.0, feet.z])?;

    let lift = scene.insert(at(Cuboid::new([2.0, 0.2, 2.0])?, [-3.0, 0.1, 4.5])?, MACHINE);
    scene.insert(at(Cuboid::new([3.0, 2.0, 2.0])?, [-7.0, 1.0, 4.5])?, STONE);
    walker.walk(scene, [-3.5 - feet.x, 4.5 - feet.z], 1.0)?;
    let feet = walker.walk_while(scene, [0.0; 2], 1.5, |scene, share| {
        scene.update(lift, |lift| lift.set_position([-3.0, 0.1 + 1.8 * share, 4.5]))
    })?;
    check("up on the lift", feet, [-3.5, 2.0, 4.5])?;
    // At 6 m/s under this gravity, a jump lasts 35 frames.
    check("over the gap", walker.jump(scene, [-5.0, 0.0])?, [-3.5 - 175.0 * FRAME, 2.0, 4.5])
}

fn check(what: &str, feet: Point3<f32>, expected: [f32; 3]) -> Outcome {
    println!("{what}: feet at {feet:.2}");
    let near = (feet - Point3::from(expected)).amax() < 0.05;
    if near { Ok(()) } else { Err(format!("{what}: expected {expected:?}").into()) }
}

/// Flies across the hills, easing toward a fixed height above whatever is below.
fn hover(scene: &mut Scene<Colour>, drone: ObjectId) -> Outcome<Vec<Point3<f32>>> {
    let (mut trail, mut worst) = (Vec::new(), 0.0_f32);
    for _ in 0..660 {
        let mut position = scene.get(drone).ok_or("the drone is gone")?.position();
        position.x += 2.0 * FRAME;
        let down = Ray::new(position, [0.0, -1.0, 0.0])?;
        let (_, below) = scene.query().ignoring(drone).cast_ray(&down).ok_or("nothing is below")?;
        position.y += (HOVER_HEIGHT - below.t) * 0.3;
        scene.update(drone, |body| body.set_position(position))?;
        worst = worst.max((position.y - hill(position.x, position.z) - HOVER_HEIGHT).abs());
        trail.push(position);
    }
    println!("the drone kept within {worst:.3} of its height over the hills");
    if worst < 0.1 { Ok(trail) } else { Err("the drone strayed".into()) }
}

fn main() -> Outcome {
    let mut scene = level()?;
    let capsule = Capsule::new(RADIUS, 2.0 * (HALF_HEIGHT - RADIUS))?;
    let id = scene.insert(at(capsule, [-10.0, HALF_HEIGHT, 0.5])?, ORANGE);
    let mut walker = Walker {
        id,
        character: Character::default(),
        velocity: Vector3::zeros(),
        trail: Vec::new(),
    };
    check("up the stairs", walker.walk(&mut scene, [2.0, 0.0], 2.5)?, [-5.0, 1.5, 0.5])?;
    check("down the ramp", walker.walk(&mut scene, [3.0, 0.0], 2.0)?, [1.0, 0.0, 0.5])?;
    check("along the wall", walker.walk(&mut scene, [2.5, -2.0], 2.0)?, [6.0, 0.0, RADIUS - 1.0])?;
    // A ball fits this near the foot of a slope of 60 degrees.
    let nearest = 9.0 - RADIUS * 30_f32.to_radians().tan();
    let feet = walker.walk(&mut scene, [3.0, 0.0], 3.0)?;
    check("into the steep slope", feet, [nearest, 0.0, RADIUS - 1.0])?;
    ride(&mut scene, &mut walker, feet)?;

    let disc = Cylinder::new(0.5, 0.15)?;
    let drone = scene.insert(at(disc, [-11.0, hill(-11.0, -6.0) + HOVER_HEIGHT, -6.0])?, BLUE);
    let flight = hover(&mut scene, drone)?;

    if std::env::args().any(|argument| argument == "--picture") {
        let trails =
            [(&walker.trail, ORANGE, capsule.into()), (&flight, BLUE, Geometry::from(disc))];
        for (trail, colour, shape) in &trails {
            for position in trail.iter().step_by(55) {
                scene.insert(at(shape.clone(), (*position).into())?, *colour);
            }
        }
        let camera = Camera::new([-1.0, 10.5, 17.0], [0.0, 0.5, 0.0]);
        let mut picture = Picture::render(&scene, camera, |_, colour| *colour)?;
        for (trail, colour, _) in trails {
            trail.windows(2).for_each(|link| picture.line(link[0], link[1], colour));
        }
        println!("wrote {}", picture.save("walker")?.display());
    }
    Ok(())
}
