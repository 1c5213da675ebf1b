//! Every kind of geometry that both sides have, sized and placed as in a game.

use graze3d::nalgebra::{UnitQuaternion, Vector3};
use graze3d::shape::{Compound, Cuboid, HalfSpace, HeightField, Polytope, Triangle};
use graze3d::{Geometry, Object};
use parry3d::math::{Pose, Vector};
use parry3d::shape::SharedShape;
use parry3d::utils::Array2;

use crate::meshes;
use crate::random::Random;
use crate::report::Report;
use crate::shapes::{self, Twin, placed, pose, vector};

/// One geometry at several placements. parry has no scale, so its copy has the scale built in.
pub struct Prop {
    pub name: &'static str,
    pub theirs: SharedShape,
    pub places: Vec<(Object, Pose)>,
    /// The box where a game would ask about it, in the frame of a pose.
    pub center: Vector3<f32>,
    pub extents: Vector3<f32>,
    /// The size of the things that meet it.
    pub unit: f32,
}

impl Prop {
    /// It lies about in any orientation, within 20 of its own sizes from the origin.
    fn loose(name: &'static str, ours: Object, theirs: SharedShape, random: &mut Random) -> Self {
        let mut prop = Self::fixed(name, ours.clone(), theirs, 0.0);
        prop.unit = prop.extents.max();
        let place = |_| {
            let (position, orientation) = (random.in_cube(20.0 * prop.unit), random.orientation());
            let mut object = ours.clone();
            object.set_position(position).expect("a valid position");
            object.set_orientation(orientation).expect("a valid orientation");
            (object, pose(position, orientation))
        };
        prop.places = (0..32).map(place).collect();
        prop
    }

    /// It stays at the origin, and things of size `unit` meet it.
    fn fixed(name: &'static str, ours: Object, theirs: SharedShape, unit: f32) -> Self {
        let aabb = theirs.compute_local_aabb();
        let (center, extents) = (aabb.center().to_array().into(), aabb.extents().to_array().into());
        Self { name, theirs, places: vec![(ours, Pose::IDENTITY)], center, extents, unit }
    }

    /// A placement, and a point of its box once that has grown by `units` on every side.
    pub fn around(&self, units: f32, random: &mut Random) -> (usize, Vector3<f32>) {
        let place = random.below(self.places.len());
        let extents = self.extents.add_scalar(2.0 * units * self.unit);
        let local = self.center + random.in_cube(0.5).component_mul(&extents);
        (place, (self.places[place].1 * vector(local)).to_array().into())
    }

    /// A placement, and a point within `units` of its surface.
    pub fn near(&self, units: f32, random: &mut Random) -> (usize, Vector3<f32>) {
        let (place, from) = self.around(0.5, random);
        let on = self.places[place].0.nearest_point(from).expect("a valid point").point.coords;
        (place, on + random.direction() * random.between(0.0, units * self.unit))
    }
}

pub fn ball_of_points(count: usize, radius: f32, random: &mut Random) -> Vec<Vector3<f32>> {
    (0..count).map(|_| random.direction() * radius).collect()
}

fn hull(points: &[Vector3<f32>], scale: Vector3<f32>) -> (Object, SharedShape) {
    let scaled: Vec<_> = points.iter().map(|point| vector(point.component_mul(&scale))).collect();
    let ours = Polytope::new(points.iter().copied()).expect("valid points");
    (scaled_by(ours, scale), SharedShape::convex_hull(&scaled).expect("a solid hull"))
}

fn scaled_by(geometry: impl Into<Geometry>, scale: Vector3<f32>) -> Object {
    Object::builder(geometry).scale(scale).build().expect("a valid scale")
}

/// Balls, boxes, capsules, cylinders, cones and small hulls in a loose heap.
pub fn children(twins: &[Twin], count: usize, random: &mut Random) -> Vec<(Object, Pose, Twin)> {
    let child = |index: usize| {
        let (twin, half) = (&twins[index % 6], 0.5 * (count as f32).cbrt());
        let (object, pose) = placed(&twin.ours, random.in_cube(half), random.orientation());
        (object, pose, twin.clone())
    };
    (0..count).map(child).collect()
}

pub fn own_compound(children: &[(Object, Pose, Twin)]) -> Compound {
    Compound::new(children.iter().map(|child| child.0.clone())).expect("valid children")
}

pub fn peer_compound(children: &[(Object, Pose, Twin)]) -> SharedShape {
    SharedShape::compound(children.iter().map(|child| (child.1, child.2.theirs.clone())).collect())
}

/// The samples along each side of the terrain, which is a kilometre across.
const SAMPLES: usize = 513;

/// Hills with rough ground, row by row.
pub fn heights() -> Vec<f32> {
    let height = |index: usize| {
        let (x, z) = ((index % SAMPLES) as f32, (index / SAMPLES) as f32);
        20.0 * (0.03 * x).sin() * (0.023 * z).cos() + 0.6 * (0.7 * x + 0.4 * z).sin()
    };
    (0..SAMPLES * SAMPLES).map(height).collect()
}

pub fn own_terrain(heights: &[f32]) -> HeightField {
    HeightField::new([SAMPLES; 2], [1e3; 2], heights.iter().copied()).expect("valid heights")
}

/// parry takes its heights column by column.
pub fn peer_terrain(transposed: &[f32]) -> SharedShape {
    let heights = Array2::new(SAMPLES, SAMPLES, transposed.to_vec());
    SharedShape::heightfield(heights, Vector::new(1e3, 1.0, 1e3))
}

/// The convex shapes that `pair/` has too.
pub fn plain(report: &Report) -> Vec<Prop> {
    let random = &mut report.random();
    let prop = |twin: Twin| Prop::loose(twin.name, Object::new(twin.ours), twin.theirs, random);
    shapes::all(&mut report.random()).into_iter().map(prop).collect()
}

/// All the others.
pub fn special(report: &Report) -> Vec<Prop> {
    let (random, twins) = (&mut report.random(), shapes::all(&mut report.random()));
    let (stretch, unit) = (Vector3::new(2.0, 0.5, 1.25), Vector3::repeat(1.0));
    let cube = Cuboid::new(unit).expect("valid sizes");
    let corners = [[-0.5, 0.0, -0.4], [0.0, 0.1, 0.6], [0.5, 0.0, -0.3]];
    let [a, b, c] = corners.map(Vector::from_array);
    let triangle = Triangle::new(corners[0], corners[1], corners[2]).expect("valid corners");
    let rounded = Object::builder(cube).margin(0.1).build().expect("a valid margin");
    let (few, many) = (children(&twins, 6, random), children(&twins, 100, random));
    let (level, model) = (meshes::level(report), meshes::model(report));
    let scaled_model = SharedShape::new(model.theirs.clone().scaled(vector(stretch)));
    let loose = [
        ("hull24", hull(&ball_of_points(24, 0.6, random), unit)),
        ("tiny-hull", hull(&ball_of_points(24, 1e-3, random), unit)),
        ("scaled-hull", hull(&ball_of_points(24, 0.6, random), stretch)),
        ("scaled-box", (scaled_by(cube, stretch), SharedShape::cuboid(1.0, 0.25, 0.625))),
        ("rounded-box", (rounded, SharedShape::round_cuboid(0.5, 0.5, 0.5, 0.1))),
        ("triangle", (Object::new(triangle), SharedShape::triangle(a, b, c))),
        ("compound6", (Object::new(own_compound(&few)), peer_compound(&few))),
        ("compound100", (Object::new(own_compound(&many)), peer_compound(&many))),
        ("scaled-model", (scaled_by(model.ours.geometry(), stretch), scaled_model)),
    ];
    let mut props: Vec<_> =
        loose.map(|(name, (ours, theirs))| Prop::loose(name, ours, theirs, random)).into();
    for prop in &mut props[6..] {
        prop.unit = if prop.name == "scaled-model" { prop.unit / 20.0 } else { 1.0 };
    }

    let floor = Object::new(Cuboid::new([1e3, 1.0, 1e3]).expect("valid sizes"));
    let plane = placed(
        &HalfSpace::new(Vector3::y()).expect("a valid normal").into(),
        Vector3::zeros(),
        UnitQuaternion::identity(),
    );
    let (heights, level_unit) = (heights(), 0.02 * level.size());
    let transposed: Vec<_> =
        (0..heights.len()).map(|at| heights[at % SAMPLES * SAMPLES + at / SAMPLES]).collect();
    props.extend([
        Prop::fixed("floor", floor, SharedShape::cuboid(500.0, 0.5, 500.0), 1.0),
        Prop {
            center: Vector3::zeros(),
            extents: Vector3::new(100.0, 1.0, 100.0),
            ..Prop::fixed("half-space", plane.0, SharedShape::halfspace(Vector::Y), 1.0)
        },
        Prop::fixed("terrain", Object::new(own_terrain(&heights)), peer_terrain(&transposed), 1.0),
        Prop::fixed("level", level.ours, SharedShape::new(level.theirs), level_unit),
    ]);
    props
}

pub fn all(report: &Report) -> Vec<Prop> {
    plain(report).into_iter().chain(special(report)).collect()
}
