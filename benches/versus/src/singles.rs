//! Questions about one object: the `ray/`, `contains/`, `nearest/` and `aabb/` rows on every prop.

use graze3d::nalgebra::Vector3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Pose, Vector};
use parry3d::query::{PointQuery, Ray, RayIntersection};
use parry3d::shape::{Ball, Segment, Shape, TriMesh, TriMeshFlags, TypedShape};

use crate::props::{self, Prop};
use crate::random::Random;
use crate::report::{Report, Timing, close, race, race_judged};
use crate::shapes::{ray, vector};
use crate::{judge, meshes, peer_mesh};

const CASES: usize = 42_000;
const ROUNDS: usize = 21;

/// A placement, an origin, a direction and the greatest `t`.
type Shot = (usize, Vector3<f32>, Vector3<f32>, f32);

pub fn run(report: &mut Report) {
    if !["ray/", "contains/", "nearest/", "aabb/"].iter().any(|name| report.wants_family(name)) {
        return;
    }
    let props = props::all(report);
    for prop in &props {
        let mut row = |kind: &str, draw: fn(&Prop, &mut Random) -> Shot| {
            report.measure(&format!("ray/{}{kind}", prop.name), |random| rays(prop, draw, random));
        };
        if prop.name != "level" {
            row("", aimed);
        }
        if prop.name == "level" || prop.name == "terrain" {
            row("-down", down);
            row("-short", short);
            row("-sight", sight);
        }
    }
    type Row = fn(&Prop, &mut Random) -> (Timing, f64);
    for (family, measure) in [("contains", contains as Row), ("nearest", nearest), ("aabb", aabb)] {
        // parry's surfaces contain no point, and its half-space has no box to speak of.
        let is_surface = |prop: &Prop| {
            prop.theirs.as_trimesh().is_some() || prop.theirs.as_heightfield().is_some()
        };
        let answers = |prop: &&Prop| match family {
            "contains" => !is_surface(prop),
            "aabb" => prop.name != "half-space",
            _ => true,
        };
        for prop in props.iter().filter(answers) {
            report.measure(&format!("{family}/{}", prop.name), |random| measure(prop, random));
        }
    }
    if report.wants("contains/model") {
        let model = meshes::model(report);
        report.measure("contains/model", |random| encloses(&model, random));
    }
}

/// From outside, at a point of its box.
fn aimed(prop: &Prop, random: &mut Random) -> Shot {
    let ((place, target), mut direction) = (prop.around(0.0, random), random.direction());
    let mut back = prop.extents.norm();
    if prop.places.len() == 1 {
        (direction.y, back) = (-direction.y.abs().max(0.1), 50.0);
    }
    (place, target - direction * back, direction, f32::MAX)
}

/// What is the ground here?
fn down(prop: &Prop, random: &mut Random) -> Shot {
    let (place, mut origin) = prop.around(0.0, random);
    origin.y = prop.center.y + prop.extents.y;
    (place, origin, -Vector3::y(), f32::MAX)
}

/// A wheel's or a foot's probe.
fn short(prop: &Prop, random: &mut Random) -> Shot {
    let (place, origin) = prop.near(1.0, random);
    (place, origin, random.direction(), prop.unit)
}

/// Can one see the other?
fn sight(prop: &Prop, random: &mut Random) -> Shot {
    let [from, to] = [(); 2].map(|()| prop.near(0.0, random).1 + Vector3::y() * 2.0 * prop.unit);
    (0, from, to - from, 1.0)
}

/// parry's fastest route, with a normal in world space.
pub fn peer_ray(shape: &dyn Shape, pose: &Pose, ray: &Ray, max_t: f32) -> Option<RayIntersection> {
    let local = || ray.inverse_transform_by(pose);
    let hit = match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => peer_mesh::cast_ray(mesh, &local(), max_t),
        _ => return shape.cast_ray_and_get_normal(pose, ray, max_t, true),
    };
    Some(hit?.transform_by(pose))
}

fn peer_compound_ray(prop: &Prop, pose: &Pose, ray: &Ray, max_t: f32) -> Option<RayIntersection> {
    let (compound, ray) = (prop.theirs.as_compound()?, ray.inverse_transform_by(pose));
    let hit = peer_mesh::cast_ray_at_leaves(compound.bvh(), &ray, max_t, |index, limit| {
        let (pose, shape) = &compound.shapes()[index as usize];
        shape.cast_ray_and_get_normal(pose, &ray, limit, true)
    });
    Some(hit?.1.transform_by(pose))
}

fn rays(prop: &Prop, draw: fn(&Prop, &mut Random) -> Shot, random: &mut Random) -> (Timing, f64) {
    let case = |_| {
        let (place, origin, direction, max_t) = draw(prop, random);
        let (ours, theirs) = ray(origin, direction);
        (&prop.places[place], ours.with_max_t(max_t).expect("a valid limit"), theirs)
    };
    let is_compound = prop.theirs.as_compound().is_some();
    race_judged(
        &(0..CASES).map(case).collect::<Vec<_>>(),
        ROUNDS,
        |((object, _), ray, _)| object.cast_ray(ray),
        |((_, pose), own, ray)| match is_compound {
            true => peer_compound_ray(prop, pose, ray, own.max_t()),
            false => peer_ray(&*prop.theirs, pose, ray, own.max_t()),
        },
        |ours, theirs| {
            let scale = prop.unit.min(1.0);
            close(ours.map(|hit| hit.t), theirs.map(|hit| hit.time_of_impact), scale)
        },
        |((_, pose), own, ray), hit| {
            let gap = |ends: [f32; 2]| {
                let [start, end] = ends.map(|t| ray.point_at(t));
                judge::gap(
                    (&Segment::new(start, end), &Pose::IDENTITY),
                    (&*prop.theirs, pose),
                    prop.unit,
                )
            };
            let slack = 1e-3 * prop.unit / ray.dir.length();
            let end = hit.map_or(own.max_t().min(3.0 * prop.extents.norm()), |hit| hit.t);
            (end < slack || gap([0.0, end - slack]) > 0.0)
                && hit.is_none_or(|_| gap([end; 2]) < 1e-3 * prop.unit)
        },
    )
}

/// The judge's distance from a point, up to `limit`.
fn gap(prop: &Prop, &(place, point): &(usize, Vector3<f32>), limit: f32) -> f32 {
    let point = (&Ball::new(0.0) as &dyn Shape, &Pose::from_translation(vector(point)));
    judge::gap(point, (&*prop.theirs, &prop.places[place].1), limit)
}

fn contains(prop: &Prop, random: &mut Random) -> (Timing, f64) {
    race_judged(
        &(0..CASES).map(|_| prop.around(0.1, random)).collect::<Vec<_>>(),
        ROUNDS,
        |&(place, point)| prop.places[place].0.contains_point(point).is_ok_and(|inside| inside),
        |&(place, point)| prop.theirs.contains_point(&prop.places[place].1, vector(point)),
        bool::eq,
        |case, &inside| inside == (gap(prop, case, prop.unit) == 0.0),
    )
}

/// parry goes by the normal of the nearest feature, and so needs an oriented mesh.
fn encloses(model: &meshes::Twin, random: &mut Random) -> (Timing, f64) {
    let flags = TriMeshFlags::ORIENTED | TriMeshFlags::MERGE_DUPLICATE_VERTICES;
    let mesh =
        TriMesh::with_flags(meshes::vectors(&model.vertices), model.triangles.clone(), flags);
    let mesh = mesh.expect("some triangles");
    let point = |_| model.center + random.in_cube(0.5).component_mul(&model.extents);
    race(
        &(0..CASES / 10).map(point).collect::<Vec<_>>(),
        ROUNDS,
        |&point| model.ours.encloses_point(point).is_ok_and(|inside| inside),
        |&point| mesh.contains_local_point(vector(point)),
        bool::eq,
    )
}

fn nearest(prop: &Prop, random: &mut Random) -> (Timing, f64) {
    // parry looks at every triangle of a height field, unless it is given a limit.
    let limit = prop.theirs.as_heightfield().map(|_| 3.0 * prop.unit);
    let count = if prop.theirs.is_convex() { CASES } else { CASES / 5 };
    let draw =
        |_| if prop.theirs.is_convex() { prop.around(1.0, random) } else { prop.near(3.0, random) };
    race_judged(
        &(0..count).map(draw).collect::<Vec<_>>(),
        ROUNDS,
        |&(place, point)| prop.places[place].0.nearest_point(point).ok(),
        |&(place, point)| {
            let (pose, point) = (&prop.places[place].1, vector(point));
            let found = match limit {
                Some(limit) => prop.theirs.project_point_with_max_dist(pose, point, true, limit)?,
                None => prop.theirs.project_point(pose, point, true),
            };
            Some((found.point, found.point.distance(point)))
        },
        |ours, theirs| close(ours.map(|own| own.distance), theirs.map(|found| found.1), prop.unit),
        |case, ours| {
            close(ours.map(|own| own.distance), Some(gap(prop, case, 4.0 * prop.unit)), prop.unit)
        },
    )
}

/// The tight box. parry's own call gives a composite the box around its turned local box.
fn peer_aabb(shape: &dyn Shape, pose: &Pose) -> Aabb {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            let boxes =
                compound.shapes().iter().map(|(at, shape)| shape.compute_aabb(&(pose * at)));
            boxes.fold(Aabb::new_invalid(), |all, one| all.merged(&one))
        }
        TypedShape::TriMesh(mesh) if *pose != Pose::IDENTITY => {
            let side = |sign: f32| {
                let extreme =
                    |axis: Vector| peer_mesh::extent(mesh, pose.rotation.inverse() * axis);
                Vector::from_array(Vector::AXES.map(|axis| extreme(axis * sign) * sign))
            };
            Aabb::new(pose.translation + side(-1.0), pose.translation + side(1.0))
        }
        _ => shape.compute_aabb(pose),
    }
}

fn aabb(prop: &Prop, random: &mut Random) -> (Timing, f64) {
    let count = if prop.theirs.is_convex() { CASES } else { CASES / 100 };
    race(
        &(0..count).map(|_| &prop.places[random.below(prop.places.len())]).collect::<Vec<_>>(),
        ROUNDS,
        |(object, _)| object.aabb(),
        |(_, pose)| peer_aabb(&*prop.theirs, pose),
        |ours, theirs| {
            let gaps =
                [vector(ours.min().coords) - theirs.mins, vector(ours.max().coords) - theirs.maxs];
            gaps.iter().all(|gap| gap.abs().max_element() <= 1e-3 * prop.unit)
        },
    )
}
