//! Shows that a closed mesh is watertight: rays from inside it, aimed at its vertices and at the
//! middles of its edges, all hit. It exits with an error if one does not.
//!
//! `cargo run --release --features obj --example leak_test -- closed.obj`

#[allow(dead_code, reason = "other examples use the rest")]
#[path = "support/random.rs"]
mod random;

use std::error::Error;
use std::process::ExitCode;

use graze3d::nalgebra::{Matrix4, Point3, Vector3};
use graze3d::shape::{Mesh, Part};
use graze3d::{Object, Ray};
use random::Random;

const RAYS: usize = 1_000_000;
const ORIGINS: usize = 1009;

fn main() -> ExitCode {
    match run() {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(leaks) => eprintln!("{leaks} rays leaked"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}

fn run() -> Result<usize, Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: leak_test CLOSED_MESH.obj")?;
    let mesh = Mesh::load_obj(path)?;
    let (targets, mut object, mut random) = (seams(&mesh), Object::new(mesh), Random(1));
    if targets.is_empty() {
        return Err("the mesh has no faces".into());
    }
    let origins = points_inside(&object, &mut random)?;

    let mut shear = Matrix4::new_translation(&Vector3::new(3.0, -2.0, 5.0));
    (shear.m12, shear.m13, shear.m23) = (0.7, -0.4, 1.3);
    let sheared = random.orientation().to_homogeneous() * shear;
    let mirrored = sheared * Matrix4::new_nonuniform_scaling(&Vector3::new(-2.0, 0.5, 1.0));
    let mut total = 0;
    for (name, matrix) in
        [("as is", Matrix4::identity()), ("sheared", sheared), ("mirrored", mirrored)]
    {
        object.set_matrix(matrix)?;
        let mut leaks = 0;
        for &target in targets.iter().cycle().take(RAYS) {
            let origin = object.to_world(origins[random.below(ORIGINS)])?;
            let ray = Ray::new(origin, object.to_world(target)? - origin)?;
            leaks += usize::from(object.cast_ray(&ray).is_none());
        }
        println!("{name}: {leaks} of {RAYS} rays leaked");
        total += leaks;
    }
    Ok(total)
}

/// Each triangle's corners and the middles of its edges.
fn seams(mesh: &Mesh) -> Vec<Point3<f32>> {
    let triangles = mesh.parts().flat_map(|part| match part {
        Part::Triangle(triangle) => vec![triangle],
        Part::Face(triangles) => triangles.to_vec(),
        _ => Vec::new(),
    });
    let corners = triangles.map(|triangle| triangle.map(|index| mesh.vertices()[index as usize]));
    corners
        .flat_map(|[a, b, c]| [a, b, c, a.lerp(&b, 0.5), b.lerp(&c, 0.5), c.lerp(&a, 0.5)])
        .collect()
}

/// They keep clear of the surface, so that rounding a placed one cannot take it outside.
fn points_inside(object: &Object, random: &mut Random) -> Result<Vec<Point3<f32>>, Box<dyn Error>> {
    let (least, size) = (object.aabb().min(), object.aabb().max() - object.aabb().min());
    let mut points = Vec::new();
    for _ in 0..1000 * ORIGINS {
        let point = least + size.map(|extent| random.between(0.0, extent));
        if object.encloses_point(point)?
            && object.nearest_point(point)?.distance > 1e-3 * size.max()
        {
            points.push(point);
        }
        if points.len() == ORIGINS {
            return Ok(points);
        }
    }
    Err("the mesh has no inside: is it closed?".into())
}
