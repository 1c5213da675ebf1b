//! Criterion benchmarks of the crate alone. `benches/versus` compares it with parry.

#![allow(missing_docs, reason = "criterion's macros declare public functions")]

#[path = "../examples/support/random.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod random;

use criterion::{Criterion, criterion_group, criterion_main};
use graze3d::shape::{Capsule, Cuboid, Cylinder, Mesh, Polytope, Sphere};
use graze3d::{Error, Geometry, Motion, Mover, Object, Ray, ResponseTable, Scene};
use random::Random;

/// Enough that the branch predictor cannot learn them.
const CASES: usize = 4096;

fn shapes(random: &mut Random) -> Result<[(&'static str, Geometry); 5], Error> {
    Ok([
        ("sphere", Sphere::new(0.5)?.into()),
        ("cuboid", Cuboid::new([1.0, 0.8, 0.6])?.into()),
        ("capsule", Capsule::new(0.3, 0.8)?.into()),
        ("cylinder", Cylinder::new(0.4, 1.0)?.into()),
        ("hull", Polytope::new((0..16).map(|_| random.direction() * 0.6))?.into()),
    ])
}

fn scattered(geometry: &Geometry, half: f32, random: &mut Random) -> Result<Object, Error> {
    Object::builder(geometry)
        .position(random.in_cube(half))
        .orientation(random.orientation())
        .build()
}

/// Times `query` on each case in turn.
fn cycle<C, R>(criterion: &mut Criterion, name: &str, cases: &[C], mut query: impl FnMut(&C) -> R) {
    let mut cases = cases.iter().cycle();
    criterion.bench_function(name, |bencher| bencher.iter(|| cases.next().map(&mut query)));
}

fn pairs(criterion: &mut Criterion) -> Result<(), Error> {
    let (mut random, motion) = (Random(1), Motion::linear([1.0, 0.0, 0.0])?);
    for (name, geometry) in shapes(&mut random)? {
        let pair = |_| {
            Ok((scattered(&geometry, 0.8, &mut random)?, scattered(&geometry, 0.8, &mut random)?))
        };
        let cases = (0..CASES).map(pair).collect::<Result<Vec<_>, Error>>()?;
        cycle(criterion, &format!("intersects/{name}"), &cases, |(a, b)| a.intersects(b));
        cycle(criterion, &format!("distance/{name}"), &cases, |(a, b)| a.distance(b));
        cycle(criterion, &format!("penetration/{name}"), &cases, |(a, b)| a.penetration(b));
        cycle(criterion, &format!("contacts/{name}"), &cases, |(a, b)| a.contacts(b));
        cycle(criterion, &format!("sweep/{name}"), &cases, |(a, b)| a.sweep(&motion, b));
    }
    Ok(())
}

fn terrain(criterion: &mut Criterion) -> Result<(), Error> {
    const SIDE: u32 = 72;
    let vertex = |index: u32| {
        let [x, z] = [index % SIDE, index / SIDE].map(|line| line as f32 - 36.0);
        [x, (0.3 * x).sin() * (0.2 * z).cos(), z]
    };
    let cell = |at: u32| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]];
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let build = || Mesh::from_triangles((0..SIDE * SIDE).map(vertex), cells.clone().flat_map(cell));
    criterion.bench_function("terrain/build", |bencher| bencher.iter(build));

    let (mut scene, mut random) = (Scene::new(), Random(2));
    scene.insert(Object::new(build()?), ());
    let case = |_| {
        let [x, y, z] = vertex(random.below((SIDE * SIDE) as usize) as u32);
        let walker = Object::builder(Capsule::new(0.4, 1.0)?).position([x, y + 1.0, z]).build()?;
        Ok((Ray::new(walker.position(), random.direction())?, walker))
    };
    let cases = (0..CASES).map(case).collect::<Result<Vec<_>, Error>>()?;
    cycle(criterion, "terrain/ray", &cases, |(ray, _)| scene.cast_ray(ray));
    cycle(criterion, "terrain/walk", &cases, |(_, walker)| {
        Mover::default().move_and_slide(&scene.query(), walker, [0.1, -0.2, 0.0])
    });
    Ok(())
}

fn frame(criterion: &mut Criterion) -> Result<(), Error> {
    const HALF: f32 = 21.5;
    let mut table = ResponseTable::<_, f32>::new();
    let class = table.new_class();
    table.for_all().depth(|total, _, penetration| *total += penetration.depth);
    let (mut scene, mut random) = (Scene::new(), Random(3));
    for (_, geometry) in shapes(&mut random)?.iter().cycle().take(10_000) {
        let mut object = scattered(geometry, HALF, &mut random)?;
        object.set_class(class);
        scene.insert(object, random.direction() * 0.03);
    }
    let mut step = || {
        scene.update_all(|_, object, velocity| {
            let position = object.position() + *velocity;
            if position.coords.amax() > HALF {
                *velocity = -*velocity;
            }
            object.set_position(position)
        })?;
        Ok::<usize, Error>(scene.test(&mut table, &mut 0.0))
    };
    criterion.bench_function("frame/depth", |bencher| bencher.iter(&mut step));
    Ok(())
}

fn all(criterion: &mut Criterion) {
    for group in [pairs, terrain, frame] {
        group(criterion).expect("every workload is valid");
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
