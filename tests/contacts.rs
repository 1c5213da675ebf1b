//! Contact manifolds, held to geometry.

#[path = "contacts/any_pair.rs"]
mod any_pair;
#[path = "contacts/cost.rs"]
mod cost;
#[path = "contacts/direct.rs"]
mod direct;
#[path = "contacts/faces.rs"]
mod faces;
#[path = "contacts/leaves.rs"]
mod leaves;
#[path = "contacts/overlaps.rs"]
mod overlaps;
#[path = "../examples/support/random.rs"]
#[allow(dead_code, reason = "shared with the examples")]
mod random;
#[path = "contacts/resting.rs"]
mod resting;
#[path = "contacts/rules.rs"]
mod rules;
#[path = "contacts/surfaces.rs"]
mod surfaces;
#[path = "contacts/voxels.rs"]
mod voxels;

use std::f32::consts::{FRAC_PI_2, TAU};

use graze3d::nalgebra::{Point3, UnitQuaternion, UnitVector3, Vector3};
use graze3d::shape::{
    Capsule, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Minkowski, Polytope, Sphere,
};
use graze3d::{ContactId, Contacts, Geometry, Manifold, Object, Shape};

type Outcome<T = ()> = Result<T, graze3d::Error>;

/// A user's cylinder of radius 0.5 and height 1.
#[derive(Debug)]
struct Drum;

impl Shape for Drum {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        let rim = direction.xz().try_normalize(1e-18).unwrap_or_default() * 0.5;
        Point3::new(rim.x, 0.5f32.copysign(direction.y), rim.y)
    }
}

/// A user's unit cube.
#[derive(Debug)]
struct Die;

impl Shape for Die {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        direction.map(|share| 0.5f32.copysign(share)).into()
    }
}

fn prism(sides: u16) -> impl Iterator<Item = Point3<f32>> {
    (0..sides).flat_map(move |side| {
        let (sine, cosine) = (TAU * f32::from(side) / f32::from(sides)).sin_cos();
        [-0.5, 0.5].map(|y| Point3::new(0.5 * cosine, y, 0.5 * sine))
    })
}

/// A shape that rests on a floor with its origin 0.5 above it.
struct Rester {
    name: &'static str,
    object: Object,
    points: usize,
    /// The area that four points can span at best, or the distance between two.
    spread: f32,
}

impl Rester {
    /// The look-ahead that finds its whole patch at this depth. A cone's sunken rim reaches under
    /// triangles that the cone does not touch.
    fn overhang(&self, depth: f32) -> f32 {
        if self.object.geometry().downcast_ref::<Cone>().is_some() { depth } else { 0.0 }
    }

    fn placed(&self, position: [f32; 3], turn: UnitQuaternion<f32>) -> Outcome<Object> {
        let mut object = self.object.clone();
        object.set_position(position)?;
        object.set_orientation(turn * self.object.orientation())?;
        Ok(object)
    }
}

fn resters() -> Outcome<Vec<Rester>> {
    let lying = UnitQuaternion::from_axis_angle(&Vector3::z_axis(), FRAC_PI_2);
    let askew = UnitQuaternion::from_euler_angles(0.3, 0.5, 0.7);
    // Rounding cracks the caps of this one into slivers.
    let cracked = Polytope::new(prism(64).map(|point| askew * point))?;
    let rounded = Minkowski::new(Cuboid::new([0.6; 3])?, Sphere::new(0.2)?);
    let (cylinder, capsule) = (Cylinder::new(0.5, 1.0)?, Capsule::new(0.5, 1.0)?);
    let all = [
        ("box", Object::builder(Cuboid::new([1.0, 1.0, 0.6])?), 4, 0.6),
        ("box with a margin", Object::builder(Cuboid::new([0.8; 3])?).margin(0.1), 4, 0.64),
        ("mirrored box", Object::builder(Cuboid::new([1.0; 3])?).scale([-0.5, 1.0, 1.0]), 4, 0.5),
        ("cylinder's cap", Object::builder(cylinder), 4, 0.5),
        ("cone's base", Object::builder(Cone::new(0.5, 1.0)?), 4, 0.5),
        ("12-sided face", Object::builder(Polytope::new(prism(12))?), 4, 0.5),
        ("25-sided face", Object::builder(Polytope::new(prism(25))?), 4, 0.5),
        ("cracked face", Object::builder(cracked).orientation(askew.inverse()), 4, 0.5),
        ("user's cube", Object::builder(Die), 4, 1.0),
        ("user's cap", Object::builder(Drum), 4, 0.5),
        ("rounded box", Object::builder(rounded), 4, 0.36),
        ("lying cylinder", Object::builder(cylinder).orientation(lying), 2, 1.0),
        ("lying capsule", Object::builder(capsule).orientation(lying), 2, 1.0),
        (
            "flat capsule",
            Object::builder(capsule).orientation(lying).scale([1.0, 1.0, 0.4]),
            2,
            1.0,
        ),
        ("user's side", Object::builder(Drum).orientation(lying), 2, 1.0),
        ("sphere", Object::builder(Sphere::new(0.5)?), 1, 0.0),
        ("ellipsoid", Object::builder(Sphere::new(0.5)?).scale([1.5, 1.0, 0.7]), 1, 0.0),
        (
            "user's ball",
            Object::builder(Minkowski::new(Sphere::new(0.2)?, Sphere::new(0.3)?)),
            1,
            0.0,
        ),
    ];
    let build = |(name, builder, points, spread): (_, graze3d::ObjectBuilder, _, _)| {
        Ok(Rester { name, object: builder.build()?, points, spread })
    };
    all.into_iter().map(build).collect()
}

/// The vertices and triangles of a square grid, 6 wide.
fn grid(cells: u32, height: impl Fn(f32, f32) -> f32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (row, along) = (cells + 1, |step: u32| 6.0 * step as f32 / cells as f32 - 3.0);
    let vertices = (0..row * row).map(|index| (along(index % row), along(index / row)));
    let corners = (0..cells * cells).map(|cell| cell / cells * row + cell % cells);
    let triangles =
        corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    (vertices.map(|(x, z)| [x, height(x, z), z]).collect(), triangles.collect())
}

/// The same open surface, made in every way that must not show its inner edges.
fn surfaces(cells: u32, height: fn(f32, f32) -> f32) -> Outcome<Vec<(&'static str, Object)>> {
    let mesh = |(vertices, triangles): (Vec<_>, Vec<_>)| Mesh::from_triangles(vertices, triangles);
    let (vertices, triangles) = grid(cells, height);
    let loose = triangles.iter().flatten().map(|&index| vertices[index as usize]);
    // Every other triangle is wound backward too.
    let own_corners =
        (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1 + n % 2, 3 * n + 2 - n % 2]);
    let mirrored = mesh(grid(cells, |x, z| height(-x, z) / 2.0))?;
    let mut deformed = Object::new(mesh(grid(cells, |x, z| (5.0 * x).sin() * z))?);
    deformed.deform(vertices.iter().copied())?;
    let samples = [cells as usize + 1; 2];
    let field = HeightField::new(samples, [6.0; 2], vertices.iter().map(|vertex| vertex[1]))?;
    Ok(vec![
        ("mesh", Object::new(mesh(grid(cells, height))?)),
        ("unwelded mesh", Object::new(Mesh::from_triangles(loose, own_corners)?)),
        ("mirrored mesh", Object::builder(mirrored).scale([-1.0, 2.0, 1.0]).build()?),
        ("deformed mesh", deformed),
        ("height field", Object::new(field)),
    ])
}

/// Floors whose top is the plane y = 0.
fn floors() -> Outcome<Vec<(&'static str, Object)>> {
    let mut floors = surfaces(12, |_, _| 0.0)?;
    let (vertices, triangles) = grid(60, |_, _| 0.0);
    let tiles = [0, 1, 3, 4].into_iter().fold(Mesh::builder(grid(2, |_, _| 0.0).0), |mesh, at| {
        mesh.polygon([at, at + 3, at + 4, at + 1])
    });
    floors.extend([
        ("fine mesh", Object::new(Mesh::from_triangles(vertices, triangles)?)),
        ("polygons", Object::new(tiles.build()?)),
        ("half-space", Object::new(HalfSpace::new([0.0, 1.0, 0.0])?)),
        ("slab", at(Cuboid::new([9.0, 2.0, 9.0])?, [0.0, -1.0, 0.0])?),
    ]);
    Ok(floors)
}

fn at(geometry: impl Into<Geometry>, position: [f32; 3]) -> Outcome<Object> {
    Object::builder(geometry).position(position).build()
}

fn yaw(angle: f32) -> UnitQuaternion<f32> {
    UnitQuaternion::from_axis_angle(&Vector3::y_axis(), angle)
}

#[track_caller]
fn only(contacts: &Contacts, case: &str) -> Manifold {
    assert_eq!(contacts.len(), 1, "{case}: {contacts:#?}");
    *contacts.iter().next().expect("there is one")
}

/// In order. It checks that they are distinct.
#[track_caller]
fn ids(contacts: &Contacts) -> Vec<ContactId> {
    let mut ids: Vec<_> =
        contacts.iter().flat_map(Manifold::points).map(|point| point.id).collect();
    ids.sort();
    assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "an id repeats: {contacts:#?}");
    ids
}

fn deepest(contacts: &Contacts) -> f32 {
    contacts.iter().flat_map(Manifold::points).map(|point| point.depth).fold(f32::MIN, f32::max)
}

/// The area that four points span, or the distance between two.
fn spread(manifold: &Manifold) -> f32 {
    match manifold.points().iter().map(|point| point.first).collect::<Vec<_>>()[..] {
        [a, b] => (a - b).norm(),
        [a, b, c, d] => [(a - b, c - d), (a - c, b - d), (a - d, b - c)]
            .map(|(one, other)| one.cross(&other).norm() / 2.0)
            .into_iter()
            .fold(0.0, f32::max),
        _ => 0.0,
    }
}
