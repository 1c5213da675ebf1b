//! Bodies as a game has them, each with a way to rest, and grounds for them to rest on.

use std::f32::consts::{FRAC_PI_2, TAU};

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Compound, Cuboid, HeightField, Mesh, Polytope};
use parry3d::shape::SharedShape;
use parry3d::utils::Array2;

use crate::meshes::{sheet, vectors};
use crate::random::Random;
use crate::shapes::{self, Twin, placed, vector};

/// The width of a generated ground.
pub const GROUND: f32 = 64.0;

pub struct Body {
    pub twin: Twin,
    /// Turns a flat side down.
    pub rest: UnitQuaternion<f32>,
    /// The middle of that side, in the body's frame.
    pub foot: Vector3<f32>,
}

impl Body {
    fn new(twin: Twin) -> Self {
        let (mut rest, mut foot) = (UnitQuaternion::identity(), Vector3::zeros());
        if twin.theirs.as_capsule().is_some() {
            rest = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), FRAC_PI_2);
        } else if let Some(hull) = twin.theirs.as_convex_polyhedron() {
            // The face nearest the middle is the one that it is most stable on.
            let faces = hull.faces().iter().map(|face| {
                let corners = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
                    [..face.num_vertices_or_edges as usize];
                let corner = |&index: &u32| Vector3::from(hull.points()[index as usize].to_array());
                let middle =
                    corners.iter().map(corner).sum::<Vector3<f32>>() / corners.len() as f32;
                (Vector3::from(face.normal.to_array()), middle)
            });
            let (normal, middle) =
                faces.min_by(|a, b| a.0.dot(&a.1).total_cmp(&b.0.dot(&b.1))).expect("a face");
            let over = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), 2.0 * FRAC_PI_2);
            rest = UnitQuaternion::rotation_between(&normal, &-Vector3::y()).unwrap_or(over);
            foot = middle;
        }
        Self { twin, rest, foot }
    }
}

pub fn cuboid(name: &'static str, size: [f32; 3]) -> Twin {
    let [x, y, z] = size.map(|extent| extent / 2.0);
    let ours = Cuboid::new(size).expect("valid sizes").into();
    Twin { name, ours, theirs: SharedShape::cuboid(x, y, z) }
}

pub fn hull(name: &'static str, points: Vec<Vector3<f32>>) -> Twin {
    let theirs = SharedShape::convex_hull(&points.iter().copied().map(vector).collect::<Vec<_>>());
    let ours = Polytope::new(points).expect("some points").into();
    Twin { name, ours, theirs: theirs.expect("a solid hull") }
}

/// A hull of 24 points with two wide faces, 0.8 high.
pub fn prism() -> Twin {
    let corner = |index: u8| {
        let (sin, cos) = (TAU * f32::from(index / 2) / 12.0).sin_cos();
        Vector3::new(0.5 * cos, 0.8 * f32::from(index % 2) - 0.4, 0.5 * sin)
    };
    hull("prism24", (0..24).map(corner).collect())
}

pub fn compound(name: &'static str, children: &[(Twin, Vector3<f32>)]) -> Twin {
    let place = |(twin, position): &(Twin, _)| {
        let (object, pose) = placed(&twin.ours, *position, UnitQuaternion::identity());
        (object, (pose, twin.theirs.clone()))
    };
    let (ours, theirs): (Vec<_>, _) = children.iter().map(place).unzip();
    let ours = Compound::new(ours).expect("some children").into();
    Twin { name, ours, theirs: SharedShape::compound(theirs) }
}

pub fn convex(random: &mut Random) -> Vec<Body> {
    shapes::all(random).into_iter().chain([prism()]).map(Body::new).collect()
}

/// A table of five boxes, and a boulder of eight hulls that overlap.
pub fn compounds(random: &mut Random) -> Vec<Body> {
    let corner =
        |index: u8| Vector3::from([0, 1, 2].map(|axis| f32::from(index >> axis & 1) - 0.5));
    let leg = |index| {
        (cuboid("leg", [0.1, 0.7, 0.1]), corner(index).component_mul(&Vector3::new(1.1, 0.1, 0.7)))
    };
    let top = (cuboid("top", [1.2, 0.1, 0.8]), Vector3::y() * 0.35);
    let lump = |index| {
        (hull("lump", (0..16).map(|_| random.direction() * 0.4).collect()), 0.45 * corner(index))
    };
    let table = compound("table", &[top, leg(0), leg(1), leg(4), leg(5)]);
    [table, compound("boulder", &(0..8).map(lump).collect::<Vec<_>>())].map(Body::new).into()
}

pub fn mesh(name: &'static str, mesh: &Mesh) -> Twin {
    let crate::meshes::Twin { ours, theirs, .. } = crate::meshes::Twin::new(mesh);
    Twin { name, ours: ours.geometry().clone(), theirs: SharedShape::new(theirs) }
}

/// The same ground of metre cells as a mesh and as a height field. Its hills are `rise` high.
pub fn terrain(name: &'static str, rise: f32) -> [Twin; 2] {
    let side = GROUND as usize;
    let (vertices, triangles) = sheet(side as u32, |u, v| {
        let height = rise * (17.0 * u).sin() * (13.0 * v).cos();
        Vector3::new(GROUND * (u - 0.5), height, GROUND * (v - 0.5))
    });
    let as_mesh = Twin {
        name,
        theirs: SharedShape::trimesh(vectors(&vertices), triangles.clone()).expect("a mesh"),
        ours: Mesh::from_triangles(vertices.clone(), triangles).expect("a mesh").into(),
    };
    let samples = side + 1;
    let ours = HeightField::new([samples; 2], [GROUND; 2], vertices.iter().map(|vertex| vertex.y));
    let by_column = |index: usize| vertices[index % samples * samples + index / samples].y;
    let heights = Array2::new(samples, samples, (0..vertices.len()).map(by_column).collect());
    let theirs = SharedShape::heightfield(heights, vector([GROUND, 1.0, GROUND].into()));
    [as_mesh, Twin { name, ours: ours.expect("a valid grid").into(), theirs }]
}
