//! Walks a capsule, a box and a cylinder at random over OBJ levels, and judges every step with
//! arithmetic of its own on the level's triangles. The levels have y up and are in metres.
//!
//! `cargo run --features obj --example walk_level -- [--steps COUNT] LEVEL.obj...`

mod support;

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Capsule, Cuboid, Cylinder, Mesh, Part};
use graze3d::{Geometry, Mover, Object, Scene, Slide};
use support::random::Random;

type Vector = Vector3<f64>;
type Triangle = [Vector; 3];

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const RADIUS: f64 = 0.35;
const HALF_HEIGHT: f64 = 0.9;
/// The mover's default, a quarter of the height.
const STEP_HEIGHT: f64 = 0.45;
/// Wider than any of the walkers with its skin.
const BERTH: f64 = 0.55;
/// A walker is put somewhere new this often, so that all of a level is seen.
const LIFE: usize = 250;

/// A level's triangles, by the square metres that they lie over.
struct Level {
    triangles: Vec<Triangle>,
    cells: HashMap<[i32; 2], Vec<usize>>,
}

fn corners(points: &[Vector]) -> [Vector; 2] {
    points.iter().fold([points[0]; 2], |[low, high], point| [low.inf(point), high.sup(point)])
}

fn cells([low, high]: [Vector; 2]) -> impl Iterator<Item = [i32; 2]> {
    let span = move |axis: usize| low[axis].floor() as i32..=high[axis].floor() as i32;
    span(0).flat_map(move |x| span(2).map(move |z| [x, z]))
}

/// Faces up, and is zero for a collapsed triangle.
fn normal([a, b, c]: &Triangle) -> Vector {
    let normal = (b - a).cross(&(c - a)).try_normalize(1e-12).unwrap_or_default();
    normal * normal.y.signum()
}

fn crosses(triangle @ [a, b, c]: &Triangle, from: Vector, to: Vector) -> bool {
    let [before, after] = [from, to].map(|end| (end - a).dot(&normal(triangle)));
    let sides =
        [(a, b), (b, c), (c, a)].map(|(p, q)| (p - from).cross(&(q - from)).dot(&(to - from)));
    before * after < 0.0
        && (sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0))
}

/// By separating axes.
fn meets_box(triangle: &Triangle, [low, high]: [Vector; 2]) -> bool {
    let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
    let axes = [Vector::x(), Vector::y(), Vector::z()];
    let edges = [0, 1, 2].map(|index| triangle[index] - triangle[(index + 1) % 3]);
    let crossed = edges.iter().flat_map(|edge| axes.map(|axis| axis.cross(edge)));
    axes.into_iter().chain([normal(triangle)]).chain(crossed).all(|axis| {
        let heights = Vector::from(triangle.map(|corner| (corner - middle).dot(&axis)));
        heights.min().max(-heights.max()) <= half.dot(&axis.abs())
    })
}

impl Level {
    fn new(mesh: &Mesh) -> Self {
        let faces = mesh.parts().flat_map(|part| match part {
            Part::Triangle(triangle) => vec![triangle],
            Part::Face(triangles) => triangles.to_vec(),
            Part::Polygon(ring) => ring[1..].windows(2).map(|to| [ring[0], to[0], to[1]]).collect(),
            _ => Vec::new(),
        });
        let vertex = |index: u32| mesh.vertices()[index as usize].coords.cast();
        let triangles: Vec<Triangle> = faces.map(|face| face.map(vertex)).collect();
        let mut level = Self { triangles, cells: HashMap::new() };
        for (index, triangle) in level.triangles.iter().enumerate() {
            cells(corners(triangle))
                .for_each(|cell| level.cells.entry(cell).or_default().push(index));
        }
        level
    }

    /// The triangles in the box that holds `points` with `half` to spare.
    fn near(&self, points: &[Vector], half: Vector) -> Vec<&Triangle> {
        let [low, high] = corners(points);
        let bounds = [low - half, high + half];
        let mut indices: Vec<_> =
            cells(bounds).filter_map(|cell| self.cells.get(&cell)).flatten().collect();
        indices.sort_unstable();
        indices.dedup();
        let triangles = indices.into_iter().map(|index| &self.triangles[*index]);
        triangles.filter(|triangle| meets_box(triangle, bounds)).collect()
    }

    /// A place with room to stand, above a random point of the floors.
    fn spawn(&self, random: &mut Random) -> Option<Vector> {
        let area = |[a, b, c]: &Triangle| (b - a).cross(&(c - a)).norm();
        let floors = || self.triangles.iter().filter(|triangle| normal(triangle).y > 0.8);
        let total: f64 = floors().map(area).sum();
        (0..1000).find_map(|_| {
            let mut left = total * f64::from(random.between(0.0, 1.0));
            let [a, b, c] = floors().find(|floor| {
                left -= area(floor);
                left <= 0.0
            })?;
            let [u, v] = [(); 2].map(|()| f64::from(random.between(0.0, 1.0)));
            let place = a.lerp(&b.lerp(c, v), u.sqrt()) + Vector::y() * (HALF_HEIGHT + 0.4);
            self.near(&[place], Vector::new(BERTH, HALF_HEIGHT, BERTH)).is_empty().then_some(place)
        })
    }

    /// Whether a surface cuts the walker's axis, or a cross through its middle.
    fn impales(&self, at: Vector) -> bool {
        let half = Vector::new(RADIUS, HALF_HEIGHT, RADIUS);
        let arms = [Vector::x(), Vector::y(), Vector::z()].map(|axis| axis.component_mul(&half));
        let cut =
            |triangle: &&Triangle| arms.iter().any(|arm| crosses(triangle, at - arm, at + arm));
        self.near(&[at], half).iter().any(cut)
    }

    /// Whether every way that the walker's middle could have gone passes through a surface. A slide
    /// bends, so besides the straight way those through one point of a grid are tried.
    fn parts(&self, from: Vector, to: Vector) -> bool {
        let spacing = (to - from).norm() / 4.0;
        let blocked =
            |near: &[&Triangle], from, to| near.iter().any(|face| crosses(face, from, to));
        if !blocked(&self.near(&[from, to], Vector::zeros()), from, to) {
            return false;
        }
        let near = self.near(&[from, to], Vector::repeat(2.0 * spacing));
        (0..125).all(|index| {
            let offset = Vector::from([1, 5, 25].map(|unit| f64::from(index / unit % 5 - 2)));
            let via = (from + to) / 2.0 + offset * spacing;
            blocked(&near, from, via) || blocked(&near, via, to)
        })
    }
}

#[derive(Debug, Default)]
struct Tally {
    fast: usize,
    open: usize,
    flat: usize,
    worst_degrees: f64,
    tunnels: usize,
    stalls: usize,
    bad_normals: usize,
    resting: usize,
    creeps: usize,
    /// The steps in a row that have asked for no move along the ground.
    idle: usize,
    time: Duration,
}

impl Tally {
    /// Gives the fault in one step, if it has one.
    fn judge(
        &mut self,
        level: &Level,
        [from, to]: [Vector; 2],
        motion: Vector,
        slide: &Slide,
    ) -> Option<&'static str> {
        if level.impales(to) || level.parts(from, to) {
            self.tunnels += 1;
            return Some("tunnelled");
        }
        let stands = motion.xz().norm() == 0.0 && motion.y <= 0.0;
        if stands && self.idle >= 2 {
            self.resting += 1;
            if from != to {
                self.creeps += 1;
                self.idle = 0;
                return Some("crept");
            }
        }
        self.idle = if stands && slide.grounded { self.idle + 1 } else { 0 };
        let room = Vector::new(BERTH, HALF_HEIGHT + 0.05, BERTH);
        // Open floor: nothing within reach of the way but gentle slopes about the feet.
        let near = level.near(&[from, from + motion, to], room + Vector::y() * STEP_HEIGHT);
        let gentle = |triangle: &&Triangle| {
            let above = (from - triangle[0]).dot(&normal(triangle));
            normal(triangle).y > 0.8 && above > 0.6 * HALF_HEIGHT
        };
        if !stands
            && slide.grounded
            && near.iter().all(gentle)
            && !has_rim(level, &near, [from, from + motion])
        {
            self.open += 1;
            if (to - from - motion).xz().norm() > 0.01 * motion.xz().norm() + 1e-3 {
                self.stalls += 1;
                return Some("stalled");
            }
        }
        // Flat floor: one gentle plane is all that is near, and it runs on under the walker.
        let near = level.near(&[to], room);
        let underfoot =
            |depth: f64| near.iter().find(|face| crosses(face, to, to - Vector::y() * depth));
        let up = normal(underfoot(2.0 * HALF_HEIGHT)?);
        let heights = near.iter().copied().flatten().map(|corner| (corner - near[0][0]).dot(&up));
        let flat = heights.map(f64::abs).all(|height| height < 1e-3)
            && near.iter().all(|face| normal(face).dot(&up) > 0.99999);
        if !flat || up.y < 0.8 || has_rim(level, &near, [to, to]) {
            return None;
        }
        let degrees = match slide.ground {
            Some(ground) => ground.normal.cast().angle(&up).to_degrees(),
            // A jump leaves the floor, and a fall may end just as it reaches it.
            None if motion.y > 0.0 || (to - from - motion).norm() < 1e-2 => return None,
            None => underfoot(HALF_HEIGHT + 0.01).map(|_| 180.0)?,
        };
        (self.flat, self.worst_degrees) = (self.flat + 1, self.worst_degrees.max(degrees));
        self.bad_normals += usize::from(degrees > 1.0);
        (degrees > 1.0).then_some("got no normal or a tilted one")
    }
}

/// Whether the floor ends or has a second storey near the way, so that an edge of it can block.
fn has_rim(level: &Level, near: &[&Triangle], way: [Vector; 2]) -> bool {
    let ([low, high], spare) = (corners(&way), Vector::new(BERTH, 2.0, BERTH));
    let bounds = [low - spare, high + spare];
    let edges = near.iter().flat_map(|&&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    edges.filter(|&[a, b, _]| meets_box(&[a, b, b], bounds)).any(|[a, b, c]| {
        let middle = (a + b) / 2.0;
        let (beyond, give) = (middle + (middle - c).normalize() * 0.01, Vector::y() * 0.02);
        let carries_on = |face: &&Triangle| crosses(face, beyond + give, beyond - give);
        !level.near(&[beyond], give).iter().any(carries_on)
    })
}

fn walk(
    level: &Level,
    scene: &Scene<()>,
    shape: Geometry,
    steps: usize,
) -> Result<Tally, Box<dyn Error>> {
    let (mut random, mut tally, mut walker) = (Random(7), Tally::default(), Object::new(shape));
    let (mut velocity, mut faults, mut age) = (Vector3::<f32>::zeros(), 0, LIFE);
    for _ in 0..steps {
        if age >= LIFE || velocity.y < -20.0 {
            let place = level.spawn(&mut random).ok_or("the level has nowhere to stand")?;
            walker.set_position(place.cast::<f32>())?;
            (velocity.y, age, tally.idle) = (0.0, 0, 0);
        }
        if age % 10 == 0 {
            let speed = [0.0, 0.5, 1.5, 3.0, 6.0, 6.0, 10.0, 60.0][random.below(8)];
            let (sine, cosine) = random.between(0.0, std::f32::consts::TAU).sin_cos();
            (velocity.x, velocity.z) = (speed * cosine, speed * sine);
        }
        velocity.y -= GRAVITY * FRAME;
        tally.fast += usize::from(velocity.xz().norm() > 59.0);
        let (from, motion, began) = (walker.position(), velocity * FRAME, Instant::now());
        let slide = Mover::default().move_and_slide(&scene.query(), &walker, motion)?;
        tally.time += began.elapsed();
        walker.set_position(from + slide.translation)?;
        let way = [from, walker.position()].map(|end| end.coords.cast());
        if let Some(fault) = tally.judge(level, way, motion.cast(), &slide) {
            faults += 1;
            if faults <= 3 {
                eprintln!("{fault} from {from:?} by {motion:?}: {slide:?}");
            }
        }
        if slide.grounded {
            velocity.y = if random.below(200) == 0 { 7.0 } else { 0.0 };
        }
        age += 1;
    }
    Ok(tally)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut paths: Vec<String> = std::env::args().skip(1).collect();
    let mut steps = 100_000;
    if paths.len() > 1 && paths[0] == "--steps" {
        steps = paths[1].parse()?;
        paths.drain(..2);
    }
    if paths.is_empty() {
        return Err("usage: walk_level [--steps COUNT] LEVEL.obj...".into());
    }
    let (radius, height) = (RADIUS as f32, 2.0 * HALF_HEIGHT as f32);
    let shapes: [(&str, Geometry); 3] = [
        ("capsule", Capsule::new(radius, height - 2.0 * radius)?.into()),
        ("box", Cuboid::new([2.0 * radius, height, 2.0 * radius])?.into()),
        ("cylinder", Cylinder::new(radius, height)?.into()),
    ];
    let mut passed = true;
    for path in &paths {
        let mesh = Mesh::load_obj(path)?;
        let (level, mut scene) = (Level::new(&mesh), Scene::new());
        scene.insert(Object::new(mesh), ());
        println!("{path}");
        for (name, shape) in shapes.clone() {
            let tally = walk(&level, &scene, shape, steps)?;
            let Tally { fast, open, flat, resting, worst_degrees, time, .. } = tally;
            let Tally { tunnels, stalls, bad_normals, creeps, .. } = tally;
            println!(
                "  {name}: {tunnels} tunnelled of {steps} steps ({fast} at 60 m/s), {stalls} stalled \
                 of {open} on open floor, {bad_normals} normals off of {flat} on flat floor (worst \
                 {worst_degrees:.3} degrees), {creeps} crept of {resting} at rest, {:.1} microseconds \
                 a step",
                time.as_secs_f64() * 1e6 / steps as f64
            );
            // A walk that never saw open or flat floor has proved nothing.
            passed &= tunnels + stalls + bad_normals + creeps == 0 && open > 0 && flat > 0;
        }
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
