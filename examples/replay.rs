//! Answers proximity cases: one JSON object a line on standard input, and one a line out.
//!
//! This is also the way to report a wrong answer. `docs/replay.md` gives the format.

use std::error::Error;
use std::io::{self, BufRead, Write};

use graze3d::shape::{
    Capsule, Cone, Cuboid, Cylinder, Hull, Mesh, Minkowski, Point, Polytope, Segment, Sphere,
    Triangle,
};
use graze3d::{Geometry, Motion, Object, Ray, Shape};
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    for (index, line) in io::stdin().lock().lines().enumerate() {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let reply = match serde_json::from_str::<Value>(line) {
            Ok(case) => {
                let mut reply =
                    answer(&case).unwrap_or_else(|error| json!({ "error": error.to_string() }));
                reply["id"] = case["id"].clone();
                reply
            }
            Err(error) => {
                json!({ "id": format!("line {}", index + 1), "error": error.to_string() })
            }
        };
        writeln!(output, "{reply}")?;
    }
    output.flush()
}

fn answer(case: &Value) -> Outcome<Value> {
    let first = object(&case["a"])?;
    match case["query"].as_str() {
        Some("pair") => Ok(pair(&first, &object(&case["b"])?)),
        Some("ray") => {
            let ray = Ray::new(numbers::<3>(&case["origin"])?, numbers::<3>(&case["direction"])?)?;
            let ray = ray.with_max_t(case.get("max_t").map_or(Ok(f32::INFINITY), number)?)?;
            let hit =
                first.cast_ray(&ray).map(|hit| json!({ "t": hit.t, "normal": triple(hit.normal) }));
            Ok(json!({ "hit": hit }))
        }
        Some("sweep") => {
            let hit =
                first.sweep(&Motion::linear(numbers::<3>(&case["motion"])?)?, &object(&case["b"])?);
            let hit = hit.map(|hit| json!({ "t": hit.t, "normal": triple(hit.normal), "point": triple(hit.point) }));
            Ok(json!({ "hit": hit }))
        }
        _ => Err(format!("the query is {}, not pair, ray or sweep", case["query"]).into()),
    }
}

fn pair(first: &Object, second: &Object) -> Value {
    let closest = first.closest_points(second);
    let penetration = first.penetration(second).map(|found| {
        json!({
            "depth": found.depth,
            "normal": triple(found.normal),
            "points": [triple(found.first), triple(found.second)],
            "error_bound": found.error_bound,
        })
    });
    json!({
        "intersects": first.intersects(second),
        "distance": first.distance(second),
        "closest": [triple(closest.first), triple(closest.second)],
        "error_bound": closest.error_bound,
        "common_point": first.common_point(second).map(triple),
        "penetration": penetration,
    })
}

fn triple(value: impl Into<[f32; 3]>) -> [f32; 3] {
    value.into()
}

fn object(description: &Value) -> Outcome<Object> {
    let mut object = Object::new(geometry(&description["shape"])?);
    if let Some(matrix) = description.get("matrix") {
        object.set_matrix(numbers::<16>(matrix)?)?;
    }
    if let Some(margin) = description.get("margin") {
        object.set_margin(number(margin)?)?;
    }
    Ok(object)
}

fn geometry(description: &Value) -> Outcome<Geometry> {
    let Some(mesh) = description.get("mesh") else { return Ok(shape(description)?.into()) };
    let triangles: Vec<[u32; 3]> = serde_json::from_value(mesh["triangles"].clone())?;
    Ok(Mesh::from_triangles(points(&mesh["vertices"])?, triangles)?.into())
}

fn shape(description: &Value) -> Outcome<Box<dyn Shape>> {
    let entry = description.as_object().and_then(|entries| entries.iter().next());
    let (kind, spec) = entry.ok_or_else(|| format!("{description} is not a shape"))?;
    let size = |name: &str| number(&spec[name]);
    let corner = |index: usize| numbers::<3>(&spec[index]);
    Ok(match kind.as_str() {
        "sphere" => Box::new(Sphere::new(size("radius")?)?),
        "cuboid" => Box::new(Cuboid::new(numbers::<3>(&spec["size"])?)?),
        "cylinder" => Box::new(Cylinder::new(size("radius")?, size("height")?)?),
        "cone" => Box::new(Cone::new(size("radius")?, size("height")?)?),
        "capsule" => Box::new(Capsule::new(size("radius")?, size("length")?)?),
        "point" => Box::new(Point::new(numbers::<3>(spec)?)?),
        "segment" => Box::new(Segment::new(corner(0)?, corner(1)?)?),
        "triangle" => Box::new(Triangle::new(corner(0)?, corner(1)?, corner(2)?)?),
        "polytope" => Box::new(Polytope::new(points(spec)?)?),
        "minkowski" => Box::new(Minkowski::new(shape(&spec[0])?, shape(&spec[1])?)),
        "hull" => Box::new(Hull::new(shape(&spec[0])?, shape(&spec[1])?)),
        other => return Err(format!("{other} is not a convex shape").into()),
    })
}

fn number(value: &Value) -> Outcome<f32> {
    Ok(value.as_f64().ok_or_else(|| format!("{value} is not a number"))? as f32)
}

fn list(value: &Value) -> Outcome<&Vec<Value>> {
    Ok(value.as_array().ok_or_else(|| format!("{value} is not a list"))?)
}

fn numbers<const N: usize>(value: &Value) -> Outcome<[f32; N]> {
    let all = list(value)?.iter().map(number).collect::<Outcome<Vec<f32>>>()?;
    Ok(all.try_into().map_err(|_| format!("{value} is not {N} numbers"))?)
}

fn points(value: &Value) -> Outcome<Vec<[f32; 3]>> {
    list(value)?.iter().map(numbers).collect()
}
