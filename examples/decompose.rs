//! Cuts a model into convex parts, and draws them in colours beside it.
//!
//! ```text
//! cargo run --release --example decompose -- --picture
//! cargo run --release --example decompose --features obj -- model.obj --picture
//! ```
//!
//! With no path the model is a knot. `--picture` draws to `target/decompose.png`.

mod support;

use std::ops::ControlFlow;
use std::process::ExitCode;

use graze3d::shape::{Compound, Decomposition, Mesh};
use graze3d::{Geometry, Object, Scene, rotation};
use support::model::{Outcome, knot, load};
use support::picture::{Camera, Picture};

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("decompose: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Outcome<()> {
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--picture");
    let mesh = match &paths[..] {
        [] => knot()?,
        [path] => load(path)?,
        _ => return Err("give one model at most".into()),
    };
    let mut next = 0.25;
    let found = mesh.decompose_with(&Decomposition::default(), |done| {
        if done >= next {
            println!("{:3.0}%", 100.0 * done);
            next = done + 0.25;
        }
        ControlFlow::Continue(())
    })?;
    let count = found.parts.children().len();
    println!("{count} parts, which stand out by at most {:.3}", found.error);
    if flags.is_empty() { Ok(()) } else { draw(mesh, &found.parts) }
}

/// The model, its parts, and its parts pulled apart.
fn draw(mesh: Mesh, parts: &Compound) -> Outcome<()> {
    let model = Geometry::from(mesh);
    let bounds = model.local_aabb();
    let middle = bounds.min().lerp(&bounds.max(), 0.5).coords;
    let scale = 3.6 / (bounds.max() - bounds.min()).norm().max(1e-8);
    let turn = rotation::from_yaw_pitch_roll(2.3, 0.0, 0.0)?;
    let mut scene = Scene::new();
    let mut show = |geometry: &Geometry, x: f32, offset, colour| {
        let mut position: graze3d::nalgebra::Vector3<f32> = turn * offset * scale;
        position.x += x;
        let object = Object::builder(geometry).scale([scale; 3]).orientation(turn);
        object.position(position).build().map(|object| scene.insert(object, colour))
    };
    show(&model, -3.3, -middle, [0.8; 3])?;
    for (index, child) in parts.children().iter().enumerate() {
        // Hues a golden angle apart, so that no two near in number are alike.
        let colour = [0.0, 2.1, 4.2].map(|phase| 0.55 + 0.42 * (2.4 * index as f32 + phase).cos());
        let placed = Object::builder(child.geometry()).matrix(child.matrix()).build()?;
        let (offset, bounds) = (placed.position().coords - middle, placed.aabb());
        let outward = bounds.min().lerp(&bounds.max(), 0.5).coords - middle;
        show(child.geometry(), -0.4, offset, colour)?;
        show(child.geometry(), 3.0, offset + outward * 0.4, colour)?;
    }
    let picture =
        Picture::render(&scene, Camera::new([0.0, 2.0, 7.6], [0.0; 3]), |_, colour| *colour)?;
    println!("wrote {}", picture.save("decompose")?.display());
    Ok(())
}
