//! The scenes, as plain Rapier worlds, with the limits that they are held to.

use std::f32::consts::TAU;

use graze3d::nalgebra::Matrix4;
use graze3d::shape::{Child, Decomposition, Mesh, Part, Polytope};
use parry3d::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, Ray, RigidBodyBuilder, Rotation, SharedShape, Vector,
};

use crate::random::Random;
use crate::watch::Figure::{self, *};

type Build = fn(&mut PhysicsWorld, &Meshes, &mut Random);

pub struct Scene {
    pub name: &'static str,
    pub build: Build,
    /// Sixty to a second.
    pub steps: u32,
    pub limits: &'static [(Figure, f32)],
    /// In radians a second, each second. Rapier has none, so a ball on a slope would never stop.
    pub rolling_resistance: f32,
}

const STANDING: &[(Figure, f32)] = &[(Drift, 0.02), (FinalSpeed, 0.01)];

/// Rapier's continuous collision detection holds a body back at full speed, which is worth a
/// step's fall.
const DROPPED: f32 = 0.15;

/// A body that is hit gains energy, so one counts as thrown if it gets above its start. Rolling
/// resistance acts between steps, which lets a few on slopes creep at some centimetres a second.
const POURED: &[(Figure, f32)] = &[(Climb, 0.25), (Tunnelled, 0.0), (Moving, 20.0)];

impl Scene {
    const fn new(
        name: &'static str,
        build: Build,
        steps: u32,
        limits: &'static [(Figure, f32)],
    ) -> Self {
        Self { name, build, steps, limits, rolling_resistance: 0.0 }
    }
}

pub const SCENES: &[Scene] = &[
    Scene::new("pyramid", pyramid, 600, STANDING),
    Scene::new("barrels", barrels, 600, STANDING),
    Scene::new("hulls", hulls, 600, STANDING),
    Scene::new("table", table, 90, &[(EnergyGain, 0.02), (Tunnelled, 0.0)]),
    Scene::new("tiles", tiles, 180, &[(Rise, 0.05), (VelocityChange, 0.01)]),
    Scene { rolling_resistance: 20.0, ..Scene::new("pour", pour, 600, POURED) },
    Scene {
        rolling_resistance: 0.5,
        ..Scene::new(
            "model",
            model,
            600,
            &[(EnergyGain, DROPPED), (Tunnelled, 0.0), (FinalSpeed, 0.01)],
        )
    },
];

pub struct Meshes {
    level: SharedShape,
    /// The convex parts of the model.
    model: SharedShape,
}

impl Meshes {
    pub fn new(level: &Mesh, model: &Mesh) -> Result<Self, Box<dyn std::error::Error>> {
        let triangles = level.parts().flat_map(|part| match part {
            Part::Triangle(triangle) => vec![triangle],
            Part::Face(triangles) => triangles.to_vec(),
            _ => Vec::new(),
        });
        let vertices = level.vertices().iter().map(|&vertex| Vector::from_array(vertex.into()));
        let level = SharedShape::trimesh(vertices.collect(), triangles.collect())?;
        let hull = |child: &Child| {
            let corners = child.geometry().downcast_ref::<Polytope>()?.vertices();
            let matrix = Matrix4::from_column_slice(&child.matrix());
            let corners = corners
                .iter()
                .map(|corner| Vector::from_array(matrix.transform_point(corner).into()));
            Some((Pose::IDENTITY, SharedShape::convex_hull(&corners.collect::<Vec<_>>())?))
        };
        let parts = model.decompose(&Decomposition::default())?;
        let hulls: Option<_> = parts.children().iter().map(hull).collect();
        Ok(Self { level, model: SharedShape::compound(hulls.ok_or("a part is no solid hull")?) })
    }
}

fn yaw(random: &mut Random) -> Rotation {
    Rotation::from_rotation_y(random.between(0.0, TAU))
}

fn any_rotation(random: &mut Random) -> Rotation {
    Rotation::from_array(random.orientation().coords.into())
}

/// A body that never sleeps, since sleep would hide a jitter.
fn awake(position: Vector, rotation: Rotation) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().pose(Pose::from_parts(position, rotation)).can_sleep(false)
}

fn fix(world: &mut PhysicsWorld, collider: ColliderBuilder) {
    world.colliders.insert(collider);
}

fn floor(world: &mut PhysicsWorld) {
    fix(world, ColliderBuilder::cuboid(50.0, 0.5, 50.0).translation(Vector::Y * -0.5));
}

/// Closed boxes in one mesh, each given by its middle and its half extents.
fn closed_boxes(boxes: impl IntoIterator<Item = [Vector; 2]>) -> SharedShape {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for [middle, half] in boxes {
        let (corners, faces) = parry3d::shape::Cuboid::new(half).to_trimesh();
        triangles.extend(faces.iter().map(|face| face.map(|index| index + vertices.len() as u32)));
        vertices.extend(corners.iter().map(|&corner| corner + middle));
    }
    SharedShape::trimesh(vertices, triangles).expect("some boxes")
}

/// A square pyramid of bodies that are a metre high and at most a metre wide.
fn pile(world: &mut PhysicsWorld, base: u8, mut next: impl FnMut() -> (SharedShape, Rotation)) {
    floor(world);
    for level in 0..base {
        let side = base - level;
        for place in 0..side * side {
            let along = |index: u8| 1.02 * (f32::from(index) + f32::from(level) / 2.0);
            let position = [along(place % side), f32::from(level) + 0.5, along(place / side)];
            let (shape, rotation) = next();
            world.insert(awake(position.into(), rotation), ColliderBuilder::new(shape));
        }
    }
}

fn pyramid(world: &mut PhysicsWorld, _: &Meshes, _: &mut Random) {
    let cube = SharedShape::cuboid(0.5, 0.5, 0.5);
    pile(world, 7, || (cube.clone(), Rotation::IDENTITY));
}

/// A pyramid, and beside it columns of five that are a little out of line.
fn barrels(world: &mut PhysicsWorld, _: &Meshes, random: &mut Random) {
    let barrel = SharedShape::cylinder(0.5, 0.5);
    pile(world, 4, || (barrel.clone(), yaw(random)));
    for index in 0..25_u8 {
        let [x, z] = [(); 2].map(|()| random.between(-0.04, 0.04));
        let position = [2.0 * f32::from(index / 5) + x, f32::from(index % 5) + 0.5, z - 3.0];
        world.insert(awake(position.into(), yaw(random)), ColliderBuilder::new(barrel.clone()));
    }
}

/// Hewn stones, no two alike, with a level top and bottom.
fn hulls(world: &mut PhysicsWorld, _: &Meshes, random: &mut Random) {
    pile(world, 5, || {
        let corner = |index: u8| {
            let angle = TAU * (f32::from(index / 2) + random.between(-0.3, 0.3)) / 12.0;
            let out = Rotation::from_rotation_y(angle) * Vector::X * random.between(0.45, 0.5);
            out.with_y(f32::from(index % 2) - 0.5)
        };
        let corners: Vec<_> = (0..24).map(corner).collect();
        (SharedShape::convex_hull(&corners).expect("a solid hull"), yaw(random))
    });
}

/// 200 crates, each sunk by up to 5 mm into the edge of a table of its own. Half lie flat.
fn table(world: &mut PhysicsWorld, _: &Meshes, random: &mut Random) {
    let leg = |x, z| [Vector::new(x, 0.35, z), Vector::new(0.04, 0.35, 0.04)];
    let top = [Vector::Y * 0.725, Vector::new(1.0, 0.025, 0.6)];
    let table = closed_boxes([top, leg(0.9, 0.5), leg(0.9, -0.5), leg(-0.9, 0.5), leg(-0.9, -0.5)]);
    let shape = SharedShape::cuboid(0.25, 0.2, 0.3);
    for index in 0..200_u8 {
        let place = Vector::new(f32::from(index % 15), 0.0, f32::from(index / 15)) * 6.0;
        fix(world, ColliderBuilder::new(table.clone()).translation(place));
        let above = Vector::new(random.between(0.8, 1.1), 2.0, random.between(-0.7, 0.7));
        let rotation = if index % 2 == 0 { yaw(random) } else { any_rotation(random) };
        let (start, options) = (Pose::from_parts(above, rotation), ShapeCastOptions::default());
        let hit = cast_shapes(
            &start,
            -Vector::Y,
            &*shape,
            &Pose::IDENTITY,
            Vector::ZERO,
            &*table,
            options,
        );
        let drop = hit.ok().flatten().expect("the table is below").time_of_impact;
        let position = place + above - Vector::Y * (drop + random.between(0.0, 0.005));
        world.insert(awake(position, rotation), ColliderBuilder::new(shape.clone()));
    }
}

/// Frictionless boxes that slide outward over flush tiles, at 2 to 6 m/s.
fn tiles(world: &mut PhysicsWorld, _: &Meshes, random: &mut Random) {
    let tile = |index: u16| {
        let [x, z] = [index % 50, index / 50].map(|line| f32::from(line) - 24.5);
        [Vector::new(x, -0.1, z), Vector::new(0.5, 0.1, 0.5)]
    };
    fix(world, ColliderBuilder::new(closed_boxes((0..2500).map(tile))).friction(0.0));
    for index in 0..16_u8 {
        let heading = Rotation::from_rotation_y(TAU * f32::from(index) / 16.0) * Vector::X;
        let rotation = if index % 8 < 4 { Rotation::IDENTITY } else { yaw(random) };
        let body = awake((4.0 * heading).with_y(0.25), rotation);
        let collider = ColliderBuilder::cuboid(0.4, 0.25, 0.4).friction(0.0);
        world.insert(body.linvel(heading * random.between(2.0, 6.0)), collider);
    }
}

/// A place on the level with nothing much higher or lower around it.
fn open_ground(level: &SharedShape, random: &mut Random) -> Vector {
    let bounds = level.compute_local_aabb();
    let ground = |above: Vector| {
        let down = Ray::new(above.with_y(bounds.maxs.y + 1.0), -Vector::Y);
        Some(down.point_at(level.cast_local_ray(&down, f32::MAX, false)?))
    };
    let is_open = |place: &Vector| {
        let around =
            |index: u8| Vector::new(f32::from(index % 9) - 4.0, 0.0, f32::from(index / 9) - 4.0);
        (0..81).all(|index| {
            ground(place + around(index)).is_some_and(|at| (at.y - place.y).abs() < 0.8)
        })
    };
    let draw =
        |_| bounds.center() + Vector::from_array(random.in_cube(0.5).into()) * bounds.extents();
    (0..100_000).map(draw).filter_map(ground).find(is_open).expect("the level has open ground")
}

/// Ten heaps of a hundred.
fn pour(world: &mut PhysicsWorld, meshes: &Meshes, random: &mut Random) {
    fix(world, ColliderBuilder::new(meshes.level.clone()));
    let rock: Vec<_> =
        (0..20).map(|_| Vector::from_array(random.direction().into()) * 0.35).collect();
    let bar = |x, y| (Pose::IDENTITY, SharedShape::cuboid(x, y, 0.1));
    let shapes = [
        SharedShape::ball(0.25),
        SharedShape::cuboid(0.25, 0.15, 0.2),
        SharedShape::capsule_y(0.18, 0.18),
        SharedShape::cylinder(0.25, 0.22),
        SharedShape::cone(0.25, 0.25),
        SharedShape::convex_hull(&rock).expect("a solid hull"),
        SharedShape::compound(vec![bar(0.32, 0.1), bar(0.1, 0.32)]),
    ];
    let mut heaps = Vec::<Vector>::new();
    while heaps.len() < 10 {
        let place = open_ground(&meshes.level, random);
        if heaps.iter().all(|other| (place - other).with_y(0.0).abs().max_element() > 3.2) {
            heaps.push(place);
        }
    }
    for (heap, index) in heaps.iter().flat_map(|heap| (0..100_u8).map(move |index| (heap, index))) {
        let cell = Vector::from([index % 4, index / 16, index / 4 % 4].map(f32::from));
        let position = heap + Vector::new(-1.125, 1.3, -1.125) + 0.75 * cell;
        let body =
            RigidBodyBuilder::dynamic().pose(Pose::from_parts(position, any_rotation(random)));
        let shape = shapes[random.below(shapes.len())].clone();
        world.insert(body, ColliderBuilder::new(shape));
    }
}

/// Copies of the decomposed model, dropped onto a mesh from a quarter of their size.
fn model(world: &mut PhysicsWorld, meshes: &Meshes, random: &mut Random) {
    // Rapier would merge the parts' manifolds and keep four points, on which the model rocks for
    // ever with either narrow phase.
    world.integration_parameters.contact_clustering = false;
    let bounds = meshes.model.compute_local_bounding_sphere();
    let size = 2.0 * bounds.radius;
    let slab = closed_boxes([[-Vector::Y * size, Vector::new(20.0, 1.0, 20.0) * size]]);
    fix(world, ColliderBuilder::new(slab));
    for index in 0..6_u8 {
        let rotation = any_rotation(random);
        let middle = Vector::new(3.0 * f32::from(index) - 7.5, 0.75, 0.0) * size;
        let body = awake(middle - rotation * bounds.center, rotation);
        world.insert(body, ColliderBuilder::new(meshes.model.clone()));
    }
}
