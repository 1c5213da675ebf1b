//! Three instances of one model, differently scaled, with their bounding volumes.
//!
//! ```text
//! cargo run --release --example models -- --picture
//! cargo run --release --example models --features obj -- first.obj second.obj
//! ```
//!
//! With no path the model is a knot. `--picture` draws the last model to `target/models.png`.

mod support;

use std::process::ExitCode;

use graze3d::bounds::{Aabb, BoundingSphere, BoundingVolume, Dop14, Dop18, Dop26, Obb};
use graze3d::nalgebra::{Point3, Vector3};
use graze3d::shape::{Mesh, Part};
use graze3d::{Geometry, Object, Scene, debug, rotation};
use support::model::{Outcome, knot, load};
use support::picture::{Camera, Picture};

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("models: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Outcome<()> {
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--picture");
    let mut last = None;
    for path in &paths {
        let mesh = load(path).map_err(|error| format!("{}: {error}", path.display()))?;
        last = Some(examine(&path.to_string_lossy(), &mesh)?);
    }
    let instances = match last {
        Some(instances) => instances,
        None => examine("a knot", &knot()?)?,
    };
    if flags.is_empty() { Ok(()) } else { draw(&instances) }
}

/// Places a model three times, and checks every kind of volume around each.
fn examine(name: &str, mesh: &Mesh) -> Outcome<Vec<Object>> {
    let shared = Geometry::from(mesh.clone());
    let local = shared.local_aabb();
    let size = local.max() - local.min();
    let mut instances = Vec::new();
    for (x, scale, roll) in
        [(-3.1, [2.2; 3], 0.0), (0.0, [1.5, 3.2, 1.5], -0.4), (3.1, [-3.0, 1.6, 2.2], 0.25)]
    {
        let scale = Vector3::from(scale) / if size.max() > 0.0 { size.max() } else { 1.0 };
        let turn = rotation::from_yaw_pitch_roll(0.3, 0.0, roll)?;
        let mut instance = Object::builder(&shared).scale(scale).orientation(turn).build()?;
        let middle = instance.to_world(local.min() + size / 2.0)?;
        instance.set_position(Point3::new(x, 0.0, 0.0) - middle.coords)?;
        instances.push(instance);
    }

    let corners: Vec<u32> = mesh.parts().flat_map(corners_of).collect();
    for instance in &instances {
        let placed =
            corners.iter().map(|&index| instance.to_world(mesh.vertices()[index as usize]));
        let placed = placed.collect::<Result<Vec<_>, _>>()?;
        holds::<Aabb>(instance, &placed)?;
        holds::<BoundingSphere>(instance, &placed)?;
        holds::<Obb>(instance, &placed)?;
        holds::<Dop14>(instance, &placed)?;
        holds::<Dop18>(instance, &placed)?;
        holds::<Dop26>(instance, &placed)?;
    }
    let (vertices, parts) = (mesh.vertices().len(), mesh.parts().len());
    let gaps = [0, 1].map(|first| instances[first].distance(&instances[first + 1]));
    println!("{name}: {vertices} vertices, {parts} parts, size {:.3?}", size.as_slice());
    println!("    six kinds of volume hold each instance, and the gaps are {gaps:.3?}");
    Ok(instances)
}

fn corners_of(part: Part<'_>) -> Vec<u32> {
    match part {
        Part::Point(corner) => vec![corner],
        Part::Segment(corners) => corners.into(),
        Part::Triangle(corners) => corners.into(),
        Part::Polygon(corners) | Part::Polytope(corners) => corners.into(),
        Part::Face(triangles) => triangles.as_flattened().into(),
        _ => Vec::new(),
    }
}

fn holds<V: BoundingVolume>(instance: &Object, points: &[Point3<f32>]) -> Outcome<()> {
    let volume: V = instance.bounds();
    // A step toward the mean makes up for the rounding of each placed point.
    let mean = points.iter().map(|point| point.coords).sum::<Vector3<f32>>() / points.len() as f32;
    for point in points {
        if !volume.contains_point(point.coords.lerp(&mean, 1e-4))? {
            return Err(format!("{volume:?} does not hold {point}").into());
        }
    }
    Ok(())
}

fn draw(instances: &[Object]) -> Outcome<()> {
    let mut scene = Scene::new();
    for (instance, colour) in
        instances.iter().zip([[0.9, 0.35, 0.2], [0.9, 0.8, 0.3], [0.3, 0.75, 0.4]])
    {
        scene.insert(instance.clone(), colour);
    }
    let camera = Camera::new([0.0, 2.0, 7.2], [0.0; 3]);
    let mut picture = Picture::render(&scene, camera, |_, colour| *colour)?;
    let mut pen = |line: debug::Line| picture.line(line.start, line.end, line.color);
    debug::volume(&instances[0].bounds::<BoundingSphere>(), [1.0; 3], &mut pen);
    debug::volume(&instances[1].aabb(), [1.0; 3], &mut pen);
    debug::volume(&instances[1].bounds::<Obb>(), [0.5, 0.0, 0.1], &mut pen);
    debug::volume(&instances[2].bounds::<Dop26>(), [0.0, 0.0, 0.3], &mut pen);
    println!("wrote {}", picture.save("models")?.display());
    Ok(())
}
