//! Sends 2,000 mixed objects bouncing through a level for 600 frames. Depth responses push them
//! apart, a pair response collects coins, and some of them cast rays to steer. The last frame is
//! drawn to `target/sandbox.png`.
//!
//! ```text
//! cargo run --release --example sandbox
//! cargo run --release --example sandbox --features obj -- level.obj
//! ```

mod support;

use std::error::Error;
use std::f32::consts::TAU;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use graze3d::bounds::{Aabb, BoundingVolume};
use graze3d::nalgebra::{Point3, UnitQuaternion, Vector3};
use graze3d::shape::{
    Capsule, Cone, Cuboid, Cylinder, Hull, Mesh, Part, Polytope, Segment, Sphere,
};
use graze3d::{
    Class, Geometry, Layers, Object, ObjectId, Ray, ResponseTable, Scene, Side, rotation,
};
use support::picture::{Camera, Colour, Picture};
use support::random::Random;

type Outcome<T> = Result<T, Box<dyn Error>>;

const MOVERS: usize = 2000;
const COINS: usize = 300;
const FRAMES: u32 = 600;
/// A mover looks ahead once in this many frames.
const LOOK_EVERY: usize = 10;

/// The least upward share of a floor's normal.
const GENTLE: f32 = 0.7;

const LEVEL: Layers = Layers::from_bits(1 << 1);

// Lengths are in widths of a mover and times in frames, so that any size of level plays alike.
const GRAVITY: f32 = 0.004;
const WALK: f32 = 0.05;
const HOP: f32 = 0.06;
/// Less than half of the thinnest mover, so that one frame cannot take it through a wall.
const TOP_SPEED: f32 = 0.18;

/// What the scene holds for each object. Only a mover uses more than the colour.
#[derive(Default)]
struct Body {
    colour: Colour,
    velocity: Vector3<f32>,
    /// The turn that it makes in each frame, if it is a mover.
    spin: Option<UnitQuaternion<f32>>,
    /// What the responses have asked it to move by, in the world's units.
    push: Vector3<f32>,
}

/// What the responses share.
#[derive(Default)]
struct Tally {
    level_contacts: usize,
    mover_contacts: usize,
    collected: Vec<ObjectId>,
}

struct Sandbox {
    scene: Scene<Body>,
    table: ResponseTable<Body, Tally>,
    movers: Vec<ObjectId>,
    /// Points where a mover can stand.
    floor: Vec<Point3<f32>>,
    bounds: Aabb,
    /// The width of a mover.
    unit: f32,
    random: Random,
    tally: Tally,
    rays: usize,
    ray_hits: usize,
    falls: usize,
}

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("sandbox: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Outcome<()> {
    let path = std::env::args_os().nth(1);
    let level = match &path {
        Some(path) => vec![(Object::new(load(path)?), [0.72, 0.68, 0.6])],
        None => generate_level()?,
    };
    let mut sandbox = Sandbox::new(level)?;
    let objects = sandbox.scene.len();

    let (mut total, mut slowest, mut narrow_tests) = (Duration::ZERO, Duration::ZERO, 0);
    for frame in 0..FRAMES {
        let start = Instant::now();
        sandbox.step(frame as usize)?;
        let time = start.elapsed();
        (total, slowest) = (total + time, slowest.max(time));
        narrow_tests += sandbox.scene.statistics().narrow_tests;
    }

    let Sandbox { scene, tally, rays, ray_hits, falls, .. } = &sandbox;
    println!("{MOVERS} movers, {COINS} coins, {FRAMES} frames");
    println!("time per frame:     {:.2?} (the slowest took {slowest:.2?})", total / FRAMES);
    println!("narrow-phase tests: {narrow_tests}");
    println!("level contacts:     {}", tally.level_contacts);
    println!("mover contacts:     {}", tally.mover_contacts);
    println!("coins collected:    {}", tally.collected.len());
    println!("rays cast:          {rays}, of which {ray_hits} hit");
    println!("fell off the level: {falls}");
    assert_eq!(scene.len() + tally.collected.len(), objects, "each coin is collected once");
    if path.is_none() {
        assert!(!tally.collected.is_empty() && tally.mover_contacts > 0 && *ray_hits > 0);
        assert_eq!(*falls, 0, "the generated level is walled in");
    }

    let camera = match path {
        Some(_) => sandbox.cutaway()?,
        None => Camera::new([9.0, 11.5, 27.5], [-1.0, 0.0, 3.0]),
    };
    let picture = Picture::render(&sandbox.scene, camera, |_, body| body.colour)?;
    println!("wrote {}", picture.save("sandbox")?.display());
    Ok(())
}

/// The responses, and the classes of the level, the movers and the coins.
fn responses() -> Outcome<(ResponseTable<Body, Tally>, [Class; 3])> {
    let mut table = ResponseTable::<Body, Tally>::new();
    let (mover, level, coin) = (table.new_class(), table.new_class(), table.new_class());

    // The older class comes first, and the normal is the way to move the first out.
    table.for_pair(mover, level)?.depth(|tally, collision, penetration| {
        // Hopping straight up from a gentle slope keeps movers from pooling in the valleys.
        let normal = if penetration.normal.y > GENTLE { Vector3::y() } else { penetration.normal };
        let body = &mut *collision.first.data;
        let closing = body.velocity.dot(&normal).min(0.0);
        body.velocity += normal * ((-0.5 * closing).max(HOP) - closing);
        body.push += penetration.vector();
        tally.level_contacts += 1;
    });
    table.for_pair(mover, mover)?.depth(|tally, collision, penetration| {
        let (first, second) = (&mut *collision.first.data, &mut *collision.second.data);
        let closing = (first.velocity - second.velocity).dot(&penetration.normal).min(0.0);
        for (body, share) in [(first, 0.5), (second, -0.5)] {
            body.velocity -= penetration.normal * (1.5 * closing * share);
            body.push += penetration.vector() * (0.5 * share);
        }
        tally.mover_contacts += 1;
    });
    table.for_pair(mover, coin)?.simple(|tally, collision| {
        if !tally.collected.contains(&collision.second.id) {
            tally.collected.push(collision.second.id);
        }
    });
    Ok((table, [level, mover, coin]))
}

/// One shape of each kind, about 1 wide, with its colour.
fn mover_shapes() -> Outcome<[(Geometry, Colour); 7]> {
    let gem = (0..3).flat_map(|axis| [-0.6, 0.6].map(|reach| Vector3::ith(axis, reach)));
    let spike = Segment::new([0.0; 3], [0.0, 0.75, 0.0])?;
    Ok([
        (Sphere::new(0.42)?.into(), [0.95, 0.16, 0.12]),
        (Cuboid::new([0.7, 0.6, 0.65])?.into(), [0.1, 0.35, 0.95]),
        (Capsule::new(0.27, 0.6)?.into(), [0.95, 0.95, 0.92]),
        (Cylinder::new(0.35, 0.7)?.into(), [0.05, 0.7, 0.7]),
        (Cone::new(0.45, 0.9)?.into(), [1.0, 0.42, 0.05]),
        (Polytope::new(gem)?.into(), [0.6, 0.2, 0.9]),
        (Hull::new(spike, Sphere::new(0.34)?).into(), [1.0, 0.35, 0.6]),
    ])
}

impl Sandbox {
    fn new(level: Vec<(Object, Colour)>) -> Outcome<Self> {
        let (table, [level_class, mover_class, coin_class]) = responses()?;
        let (mut scene, mut random) = (Scene::new(), Random(1));
        let boxes = level.iter().map(|(piece, _)| piece.aabb());
        let bounds = boxes.reduce(|all, next| all.merged(&next)).ok_or("the level is empty")?;
        for (mut piece, colour) in level {
            piece.set_class(level_class);
            piece.set_layers(LEVEL);
            piece.set_collides_with(!LEVEL);
            scene.insert(piece, Body { colour, ..Body::default() });
        }

        let (floor, area) = survey(&scene, &bounds, &mut random)?;
        let unit = 0.5 * (area / MOVERS as f32).sqrt();
        let mut above_floor = |height: f32| {
            let lift = Vector3::y() * (unit * random.between(1.0, height));
            (floor[random.below(floor.len())] + lift, random.orientation())
        };
        let coin = Geometry::from(Cylinder::new(0.5 * unit, 0.12 * unit)?);
        for (position, orientation) in (0..COINS).map(|_| above_floor(3.0)) {
            let coin = Object::builder(&coin).position(position).orientation(orientation);
            let body = Body { colour: [1.3, 1.0, 0.1], ..Body::default() };
            scene.insert(coin.class(coin_class).build()?, body);
        }
        let places: Vec<_> = (0..MOVERS).map(|_| above_floor(2.0)).collect();
        let mut movers = Vec::new();
        for ((position, orientation), (shape, colour)) in
            places.into_iter().zip(mover_shapes()?.iter().cycle())
        {
            let scale = random.in_cube(0.12).add_scalar(1.0) * unit;
            let mover = Object::builder(shape).position(position).orientation(orientation);
            let spin = Some(rotation::from_axis_angle(random.direction(), 0.03)?);
            let velocity = random.direction() * WALK;
            let body = Body { colour: *colour, velocity, spin, push: Vector3::zeros() };
            movers.push(scene.insert(mover.scale(scale).class(mover_class).build()?, body));
        }
        let (tally, rays, ray_hits, falls) = Default::default();
        Ok(Self { scene, table, movers, floor, bounds, unit, random, tally, rays, ray_hits, falls })
    }

    fn step(&mut self, frame: usize) -> Outcome<()> {
        self.steer(frame)?;
        self.scene.update_all(|_, object, body| {
            let Some(spin) = body.spin else { return Ok(()) };
            body.velocity = (body.velocity - Vector3::y() * GRAVITY).cap_magnitude(TOP_SPEED);
            let step = body.velocity * self.unit + std::mem::take(&mut body.push);
            let mut position = object.position() + step.cap_magnitude(TOP_SPEED * self.unit);
            if position.y < self.bounds.min().y - 5.0 * self.unit {
                let floor = self.floor[self.random.below(self.floor.len())];
                position = floor + Vector3::y() * self.unit;
                self.falls += 1;
            }
            object.set_position(position)?;
            object.set_orientation(spin * object.orientation())
        })?;

        let earlier = self.tally.collected.len();
        self.scene.test(&mut self.table, &mut self.tally);
        for &coin in &self.tally.collected[earlier..] {
            self.scene.remove(coin);
        }
        Ok(())
    }

    /// Keeps movers walking, and turns them from any wall ahead.
    fn steer(&mut self, frame: usize) -> Outcome<()> {
        for &id in self.movers.iter().skip(frame % LOOK_EVERY).step_by(LOOK_EVERY) {
            let (object, body) = self.scene.get(id).zip(self.scene.data(id)).ok_or("no mover")?;
            let flat = Vector3::new(body.velocity.x, 0.0, body.velocity.z);
            let mut heading = flat.try_normalize(1e-6).unwrap_or(Vector3::x());
            let eye = object.position();
            let look = Ray::between(eye, eye + heading * (3.0 * self.unit))?;
            self.rays += 1;
            if let Some((_, hit)) = self.scene.query().layers(LEVEL).cast_ray(&look) {
                if hit.normal.y < GENTLE {
                    heading -= hit.normal * (2.0 * heading.dot(&hit.normal));
                }
                self.ray_hits += 1;
            }
            let velocity = &mut self.scene.data_mut(id).ok_or("no mover")?.velocity;
            (velocity.x, velocity.z) = (heading.x * WALK, heading.z * WALK);
        }
        Ok(())
    }

    /// Gives a view of a loaded level, and takes away the ceilings and walls that would block it.
    fn cutaway(&mut self) -> Outcome<Camera> {
        let floor = Aabb::from_points(self.floor.iter().copied())?;
        let size = floor.max() - floor.min();
        let side = if size.x > size.z { Vector3::z() } else { Vector3::x() } * size.max();
        let target = floor.min() + size / 2.0 + side * 0.1;
        let eye = target + side * 0.45 + Vector3::y() * 0.8 * size.max();
        self.scene.update_all(|_, object, _| {
            let Some(mesh) = object.geometry().downcast_ref::<Mesh>() else { return Ok(()) };
            let triangles = mesh.parts().flat_map(|part| match part {
                Part::Triangle(triangle) => vec![triangle],
                Part::Face(triangles) => triangles.to_vec(),
                _ => Vec::new(),
            });
            let facing = triangles.filter(|triangle| {
                let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
                (b - a).cross(&(c - a)).dot(&(eye - a)) > 0.0
            });
            object.set_geometry(Mesh::from_triangles(mesh.vertices().iter().copied(), facing)?);
            Ok(())
        })?;
        Ok(Camera::new(eye, target))
    }
}

/// Drops rays on the level. Gives the points where they found floor, and the area of that floor.
fn survey(
    level: &Scene<Body>,
    bounds: &Aabb,
    random: &mut Random,
) -> Outcome<(Vec<Point3<f32>>, f32)> {
    const RAYS: usize = 20_000;
    let (min, size) = (bounds.min(), bounds.max() - bounds.min());
    let mut floor = Vec::new();
    for _ in 0..RAYS {
        let [x, z] = [size.x, size.z].map(|side| side * random.between(0.06, 0.94));
        let mut origin = min + Vector3::new(x, size.y + size.max(), z);
        while let Some((_, hit)) = level.cast_ray(&Ray::new(origin, [0.0, -1.0, 0.0])?) {
            if hit.side != Some(Side::Back) {
                floor.extend((hit.normal.y > GENTLE).then_some(hit.point));
                break;
            }
            // The back of a ceiling: look on into the room.
            origin.y = hit.point.y.min(origin.y).next_down() - 1e-4 * size.max();
        }
    }
    let area = size.x * size.z * floor.len() as f32 / RAYS as f32;
    if area > 0.0 {
        Ok((floor, area))
    } else {
        Err("the level has no floor: faces that look up along y".into())
    }
}

#[cfg(feature = "obj")]
fn load(path: &OsString) -> Outcome<Mesh> {
    Ok(Mesh::load_obj(path)?)
}

#[cfg(not(feature = "obj"))]
fn load(path: &OsString) -> Outcome<Mesh> {
    Err(format!("to load {}, run with `--features obj`", path.display()).into())
}

/// Hills inside a wall, with a stepped pyramid and a ring of arches.
fn generate_level() -> Outcome<Vec<(Object, Colour)>> {
    const SAMPLES: u32 = 65;
    const HALF: f32 = 32.0;
    const STONE: Colour = [0.82, 0.74, 0.6];

    let vertices = (0..SAMPLES * SAMPLES).map(|index| {
        let [x, z] = [index % SAMPLES, index / SAMPLES].map(|line| line as f32 - HALF);
        let hills = (0.22 * x + 1.0).sin() * (0.19 * z).cos() + 0.3 * (0.45 * (x + z)).sin();
        [x, hills * ((x.hypot(z) - 12.0) / 9.0).clamp(0.0, 1.3), z]
    });
    let cells = (0..SAMPLES * (SAMPLES - 1)).filter(|index| index % SAMPLES != SAMPLES - 1);
    let triangles =
        cells.flat_map(|at| [[at, at + SAMPLES, at + 1], [at + 1, at + SAMPLES, at + SAMPLES + 1]]);
    let ground = Object::new(Mesh::from_triangles(vertices, triangles)?);
    let mut level = vec![(ground, [0.3, 0.5, 0.24])];

    let mut stone = |shape: Geometry, turns: f32, offset: [f32; 3]| -> Outcome<()> {
        let turn = rotation::from_yaw_pitch_roll(TAU * turns, 0.0, 0.0)?;
        let piece = Object::builder(shape).position(turn * Point3::from(offset)).orientation(turn);
        level.push((piece.build()?, STONE));
        Ok(())
    };
    for side in 0..4 {
        let wall = Cuboid::new([2.0 * HALF + 1.0, 11.0, 1.5])?;
        stone(wall.into(), side as f32 / 4.0, [0.0, 0.0, HALF - 0.25])?;
    }
    for step in (0..5).map(|step| step as f32) {
        let slab = Cuboid::new([12.0 - 2.2 * step, 1.0, 12.0 - 2.2 * step])?;
        stone(slab.into(), 0.0, [0.0, 0.4 + step, 0.0])?;
    }
    for turns in (0..7).map(|arch| (arch as f32 + 0.9) / 7.0) {
        for x in [-2.0, 2.0] {
            stone(Cylinder::new(0.65, 7.0)?.into(), turns, [x, 2.0, 14.0])?;
        }
        stone(Cuboid::new([6.2, 0.9, 1.7])?.into(), turns, [0.0, 5.95, 14.0])?;
    }
    Ok(level)
}
