//! The `ray/` and `mesh/` rows on a level and a model.

use std::cell::Cell;
use std::f32::consts::{PI, TAU};

use graze3d::nalgebra::{Matrix4, Point3, Vector3};
use graze3d::shape::{Capsule, Mesh, Part};
use graze3d::{Geometry, Motion, Object};
use parry3d::math::{Pose, Vector};
use parry3d::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions,
};
use parry3d::shape::TriMesh;

use crate::random::Random;
use crate::report::{
    Report, Timing, close, counting, faster_route, race, race_judged, timed, timed_ours,
};
use crate::shapes::{placed, ray, vector};
use crate::{exact, peer_mesh};

/// One mesh, as each side holds it.
pub struct Twin {
    pub vertices: Vec<Point3<f32>>,
    pub triangles: Vec<[u32; 3]>,
    pub ours: Object,
    pub theirs: TriMesh,
    pub center: Vector3<f32>,
    pub extents: Vector3<f32>,
}

/// The mesh of `--level`, or else a generated one.
pub fn level(report: &Report) -> Twin {
    Twin::new(&report.level.clone().unwrap_or_else(generated_level))
}

/// The mesh of `--model`, or else a generated one.
pub fn model(report: &Report) -> Twin {
    Twin::new(&report.model.clone().unwrap_or_else(generated_model))
}

pub fn vectors(points: &[Point3<f32>]) -> Vec<Vector> {
    points.iter().map(|point| vector(point.coords)).collect()
}

impl Twin {
    pub fn new(mesh: &Mesh) -> Self {
        let triangles_of = |part: Part<'_>| match part {
            Part::Triangle(triangle) => vec![triangle],
            Part::Face(triangles) => triangles.to_vec(),
            _ => Vec::new(),
        };
        let (vertices, triangles): (_, Vec<_>) =
            (mesh.vertices().to_vec(), mesh.parts().flat_map(triangles_of).collect());
        let ours = Object::new(
            Mesh::from_triangles(vertices.clone(), triangles.clone()).expect("some triangles"),
        );
        let theirs = TriMesh::new(vectors(&vertices), triangles.clone()).expect("some triangles");
        let (min, max) = (ours.aabb().min().coords, ours.aabb().max().coords);
        Self { vertices, triangles, ours, theirs, center: (min + max) / 2.0, extents: max - min }
    }

    pub fn size(&self) -> f32 {
        self.extents.norm()
    }

    pub fn corners(&self, triangle: u32) -> exact::Triangle {
        self.triangles[triangle as usize].map(|index| self.vertices[index as usize].coords.cast())
    }

    pub fn on_surface(&self, random: &mut Random) -> Vector3<f32> {
        let [a, b, c] = self.triangles[random.below(self.triangles.len())]
            .map(|index| self.vertices[index as usize].coords);
        a.lerp(&b.lerp(&c, random.between(0.0, 1.0)), random.between(0.0, 1.0).sqrt())
    }
}

/// A surface over the unit square, as `side` by `side` cells.
pub fn sheet(
    side: u32,
    point: impl Fn(f32, f32) -> Vector3<f32>,
) -> (Vec<Point3<f32>>, Vec<[u32; 3]>) {
    let share = |line: u32| line as f32 / side as f32;
    let vertices = (0..(side + 1).pow(2))
        .map(|index| point(share(index % (side + 1)), share(index / (side + 1))).into());
    let cell = |first: u32| {
        [[first, first + side + 1, first + 1], [first + 1, first + side + 1, first + side + 2]]
    };
    (vertices.collect(), (0..side * side).flat_map(|index| cell(index + index / side)).collect())
}

/// Terrain with terraces.
fn generated_level() -> Mesh {
    let (vertices, triangles) = sheet(71, |u, v| {
        Vector3::new(80.0 * u, 3.0 * (2.0 * (17.0 * u).sin() * (13.0 * v).cos()).round(), 80.0 * v)
    });
    Mesh::from_triangles(vertices, triangles).expect("a valid level")
}

/// A lumpy ball.
fn generated_model() -> Mesh {
    let (vertices, triangles) = sheet(186, |u, v| {
        let (around, down) = (TAU * u, PI * v);
        Vector3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
            * (1.0 + 0.2 * (5.0 * around).sin() * (4.0 * down).sin())
    });
    Mesh::from_triangles(vertices, triangles).expect("a valid model")
}

pub fn run(report: &mut Report) {
    type Row = fn(&Twin, &mut Random) -> (Timing, f64);
    let rows: [(&str, usize, Row); 8] = [
        ("ray/level", 0, rays),
        ("ray/model", 1, rays),
        ("mesh/penetration", 0, penetration),
        ("mesh/sweep", 0, sweep),
        ("mesh/intersects", 1, intersects),
        ("mesh/distance", 1, distance),
        ("mesh/build", 1, build),
        ("mesh/refit", 1, refit),
    ];
    if !report.wants_family("ray/") && !report.wants_family("mesh/") {
        return;
    }
    let twins = [level(report), model(report)];
    for (name, which, measure) in rows {
        report.measure(name, |random| measure(&twins[which], random));
    }
}

fn rays(twin: &Twin, random: &mut Random) -> (Timing, f64) {
    let rays: Vec<_> = (0..420_000)
        .map(|_| {
            ray(twin.center + random.in_cube(0.5).component_mul(&twin.extents), random.direction())
        })
        .collect();
    race(
        &rays,
        21,
        |(ray, _)| twin.ours.cast_ray(ray),
        |(_, ray)| peer_mesh::cast_ray(&twin.theirs, ray, f32::MAX),
        |ours, theirs| {
            close(ours.map(|hit| hit.t), theirs.map(|hit| hit.time_of_impact), 0.01 * twin.size())
        },
    )
}

/// Capsules whose radius and half-length are each 1% of the level's diagonal, within `radii` of a
/// point of its surface.
fn capsules(twin: &Twin, radii: f32, random: &mut Random) -> (f32, Vec<(Object, Pose)>) {
    let radius = 0.01 * twin.size();
    let capsule = Geometry::from(Capsule::new(radius, 2.0 * radius).expect("valid sizes"));
    let place = |_| {
        placed(
            &capsule,
            twin.on_surface(random) + random.direction() * random.between(0.0, radii * radius),
            random.orientation(),
        )
    };
    (radius, (0..4200).map(place).collect())
}

fn penetration(twin: &Twin, random: &mut Random) -> (Timing, f64) {
    let (radius, cases) = capsules(twin, 2.0, random);
    let capsule = parry3d::shape::Capsule::new_y(radius, radius);
    let ours =
        |(object, _): &(Object, Pose)| object.penetration(&twin.ours).map(|found| found.depth);
    let agree = |ours: &Option<f32>, theirs: &Option<f32>| close(*ours, *theirs, radius);
    let contact = |(_, pose): &(Object, Pose)| {
        Some(-query::contact(pose, &capsule, &Pose::IDENTITY, &twin.theirs, 0.0).ok()??.dist)
    };
    let (mut manifolds, mut workspace) = (Vec::<ContactManifold<(), ()>>::new(), None);
    let by_manifolds = |(_, pose): &(Object, Pose)| {
        DefaultQueryDispatcher
            .contact_manifolds(pose, &twin.theirs, &capsule, 0.0, &mut manifolds, &mut workspace)
            .ok()?;
        manifolds
            .iter()
            .filter_map(|manifold| Some(-manifold.find_deepest_contact()?.dist))
            .reduce(f32::max)
    };
    faster_route(
        race(&cases, 21, ours, contact, agree),
        race(&cases, 21, ours, by_manifolds, agree),
    )
}

/// Only capsules that start clear of the level.
fn sweep(twin: &Twin, random: &mut Random) -> (Timing, f64) {
    let (radius, mut cases) = capsules(twin, 5.0, random);
    cases.retain(|(object, _)| !object.intersects(&twin.ours));
    let moving = |(object, pose): (Object, Pose)| {
        let step = random.direction() * 5.0 * radius;
        (object, pose, Motion::linear(step).expect("a valid motion"), vector(step))
    };
    let (cases, capsule): (Vec<_>, _) =
        (cases.into_iter().map(moving).collect(), parry3d::shape::Capsule::new_y(radius, radius));
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    race(
        &cases,
        11,
        |(object, _, motion, _)| object.sweep(motion, &twin.ours),
        |(_, pose, _, step)| {
            query::cast_shapes(
                pose,
                *step,
                &capsule,
                &Pose::IDENTITY,
                Vector::ZERO,
                &twin.theirs,
                options,
            )
            .ok()
            .flatten()
        },
        |ours, theirs| close(ours.map(|hit| hit.t), theirs.map(|hit| hit.time_of_impact), 1.0),
    )
}

/// Copies of the model, turned about its centre, from overlapping it to apart. Each run of six
/// covers that range.
fn copies(twin: &Twin, count: usize, random: &mut Random) -> Vec<(Object, Pose)> {
    let copy = |index: usize| {
        let (orientation, apart) =
            (random.orientation(), 0.2 + 0.1 * (index % 6) as f32 + random.between(0.0, 0.1));
        placed(
            twin.ours.geometry(),
            twin.center - orientation * twin.center + random.direction() * apart * twin.size(),
            orientation,
        )
    };
    (0..count).map(copy).collect()
}

/// The distance to a copy, in `f64`, if it is less than `limit`.
fn exact_distance(twin: &Twin, (object, pose): &(Object, Pose), limit: f32) -> Option<f32> {
    let matrix = Matrix4::from_column_slice(&object.matrix_f64());
    let moved = |corner: exact::Point| matrix.transform_point(&corner.into()).coords;
    let limit = Cell::new(limit + 1e-4 * twin.size());
    let distance = |(own, other)| {
        exact::triangle_to_triangle(twin.corners(own), twin.corners(other).map(moved)) as f32
    };
    peer_mesh::near_pairs([&twin.theirs; 2], pose, &limit).map(distance).reduce(f32::min)
}

fn intersects(twin: &Twin, random: &mut Random) -> (Timing, f64) {
    race_judged(
        &copies(twin, 2640, random),
        11,
        |(object, _)| object.intersects(&twin.ours),
        |(_, pose)| peer_mesh::intersects([&twin.theirs; 2], pose),
        bool::eq,
        |case, &ours| ours == (exact_distance(twin, case, 0.0) == Some(0.0)),
    )
}

fn distance(twin: &Twin, random: &mut Random) -> (Timing, f64) {
    let agree = |ours: f32, other| close(Some(ours), other, 0.01 * twin.size());
    race_judged(
        &copies(twin, 60, random),
        5,
        |(object, _)| object.distance(&twin.ours),
        |(_, pose)| peer_mesh::distance([&twin.theirs; 2], pose),
        |&ours, &theirs| agree(ours, Some(theirs)),
        |case, &ours| agree(ours, exact_distance(twin, case, ours)),
    )
}

fn build(twin: &Twin, _: &mut Random) -> (Timing, f64) {
    let round = |_| {
        let (vertices, triangles) = (vectors(&twin.vertices), twin.triangles.clone());
        let ours = timed_ours(|| {
            Mesh::from_triangles(twin.vertices.iter().copied(), twin.triangles.iter().copied())
        })
        .0;
        [ours, timed(|| TriMesh::new(vertices, triangles)).0]
    };
    (
        Timing::of(&(0..if counting() { 1 } else { 11 }).map(round).collect::<Vec<_>>())
            .per(twin.triangles.len()),
        0.0,
    )
}

fn refit(twin: &Twin, _: &mut Random) -> (Timing, f64) {
    let mut ours =
        Mesh::from_triangles(twin.vertices.iter().copied(), twin.triangles.iter().copied())
            .expect("some triangles");
    let (mut theirs, size) = (twin.theirs.clone(), twin.size());
    let round = |frame: u8| {
        let wave = |point: &Point3<f32>| {
            point
                + Vector3::x()
                    * 0.02
                    * size
                    * (10.0 * point.y / size + 0.3 * f32::from(frame)).sin()
        };
        let points: Vec<_> = twin.vertices.iter().map(wave).collect();
        let vertices = vectors(&points);
        [
            timed_ours(|| ours.deform(points.iter().copied())).0,
            timed(|| theirs.set_vertices(&vertices)).0,
        ]
    };
    (
        Timing::of(&(0..if counting() { 1 } else { 41 }).map(round).collect::<Vec<_>>())
            .per(twin.triangles.len()),
        0.0,
    )
}
