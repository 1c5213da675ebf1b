//! Wireframes lie on what they stand for, and show all of it.

#[path = "../examples/support/random.rs"]
#[expect(dead_code, reason = "the examples use the rest")]
mod random;

use graze3d::bounds::{Aabb, BoundingSphere, BoundingVolume, Dop14, Dop18, Dop26, Obb};
use graze3d::debug::{self, Line};
use graze3d::nalgebra::{Point3, UnitVector3, Vector3};
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Hull, Mesh, Minkowski,
    Point, Polytope, Segment, Sphere, Triangle,
};
use graze3d::{Error, Geometry, Object, Scene, Shape};
use random::Random;

const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const PYRAMID: [[f32; 3]; 5] =
    [[1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [0.0, 1.3, 0.0]];

#[derive(Debug)]
struct Octahedron;

impl Shape for Octahedron {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        let axis = direction.iamax();
        Vector3::ith(axis, 1f32.copysign(direction[axis])).into()
    }
}

fn collect(draw: impl FnOnce(&mut dyn FnMut(Line))) -> Vec<Line> {
    let mut lines = Vec::new();
    draw(&mut |line| lines.push(line));
    lines
}

fn wireframe(object: &Object) -> Vec<Line> {
    collect(|pen| debug::object(object, GREEN, pen))
}

fn ends(lines: &[Line]) -> impl Iterator<Item = Point3<f32>> {
    lines.iter().flat_map(|line| [line.start, line.end])
}

fn convex_geometries() -> Result<Vec<Geometry>, Error> {
    let [a, b, c, _, apex] = PYRAMID;
    let (ball, stick) = (Sphere::new(0.7)?, Segment::new(a, apex)?);
    Ok(vec![
        ball.into(),
        Capsule::new(0.5, 1.5)?.into(),
        Cuboid::new([1.0, 2.0, 3.0])?.into(),
        Cuboid::new([1.0, 0.0, 3.0])?.into(),
        Cuboid::new([0.0, 0.0, 3.0])?.into(),
        Cylinder::new(0.8, 2.0)?.into(),
        Cone::new(0.8, 2.0)?.into(),
        Cone::new(0.8, 0.0)?.into(),
        Point::new(a)?.into(),
        stick.into(),
        Triangle::new(a, b, apex)?.into(),
        Triangle::new(a, a, c)?.into(),
        Polytope::new(PYRAMID)?.into(),
        Minkowski::new(Cuboid::new([1.0; 3])?, ball).into(),
        Hull::new(stick, ball).into(),
        Octahedron.into(),
        Mesh::builder(PYRAMID).polytope(0..5).build()?.into(),
        Mesh::builder(PYRAMID).polygon([0, 2, 1, 3]).build()?.into(),
    ])
}

/// Rigid, scaled, and mirrored with a shear, each with and without a margin.
fn placements(geometry: &Geometry, random: &mut Random) -> Result<Vec<Object>, Error> {
    let rigid = Object::builder(geometry).position(random.in_cube(3.0));
    let rigid = rigid.orientation(random.orientation());
    let sheared = [-1.0, 0.2, 0.0, 0.0, 0.7, 1.5, 0.0, 0.0, 0.0, 0.3, 0.8, 0.0, 1.0, 2.0, 3.0, 1.0];
    [rigid.clone(), rigid.clone().scale([0.6, 2.0, 1.3]), rigid.matrix(sheared)]
        .into_iter()
        .flat_map(|placed| [0.0, 0.3].map(|margin| placed.clone().margin(margin).build()))
        .collect()
}

#[test]
fn every_end_is_on_the_surface_and_the_lines_span_the_object() -> Result<(), Error> {
    let mut random = Random(1);
    for geometry in convex_geometries()? {
        for object in placements(&geometry, &mut random)? {
            let lines = wireframe(&object);
            assert!(lines.iter().all(|line| line.color == GREEN));
            for end in ends(&lines) {
                // A small ball about a surface point reaches in by just its radius.
                let probe = Object::builder(Sphere::new(0.01)?).position(end).build()?;
                let depth = probe.penetration(&object).map_or(0.0, |found| found.depth);
                assert!((depth - 0.01).abs() < 1e-4, "{end} is {depth} into {object:?}");
            }
            let (drawn, whole) = (Aabb::from_points(ends(&lines))?, object.aabb());
            let missing = (drawn.min() - whole.min()).sup(&(whole.max() - drawn.max())).max();
            assert!(missing <= 0.15 * (whole.max() - whole.min()).max() + 1e-5, "{object:?}");
        }
    }
    Ok(())
}

#[test]
fn a_polyhedron_gives_each_edge_once() -> Result<(), Error> {
    let block = wireframe(&Object::new(Cuboid::new([1.0, 2.0, 3.0])?));
    let length: f32 = block.iter().map(|line| (line.end - line.start).norm()).sum();
    assert_eq!((block.len(), length), (12, 24.0));
    assert_eq!(wireframe(&Object::new(Polytope::new(PYRAMID)?)).len(), 8);
    Ok(())
}

#[test]
fn a_half_space_is_a_grid_in_its_plane() -> Result<(), Error> {
    let slope = Object::builder(HalfSpace::new([0.0, 3.0, 4.0])?).position([9.0, 5.0, 0.0]);
    let slope = slope.margin(0.5).build()?;
    let lines = wireframe(&slope);
    assert_eq!(lines.len(), 42);
    assert!(ends(&lines).all(|end| (0.6 * end.y + 0.8 * end.z - 3.5).abs() < 1e-5));
    assert_eq!(collect(|pen| debug::volume(&slope.aabb(), GREEN, pen)), []);
    Ok(())
}

fn terrain(random: &mut Random) -> Result<HeightField, Error> {
    let mut field =
        HeightField::new([9, 7], [8.0, 6.0], (0..63).map(|_| random.between(0.0, 1.0)))?;
    field.cut_hole([3, 3])?;
    Ok(field)
}

#[test]
fn composites_draw_every_part() -> Result<(), Error> {
    let field = Object::builder(terrain(&mut Random(2))?).scale([1.0, -2.0, 0.5]).build()?;
    let lines = wireframe(&field);
    assert_eq!(lines.len(), 3 * 2 * (8 * 6 - 1));
    for end in ends(&lines) {
        assert!(field.nearest_point(end)?.distance < 1e-5);
    }

    let ball =
        |x: f32| Object::builder(Sphere::new(1.0)?).position([x, 0.0, 0.0]).margin(0.25).build();
    let pair = Object::builder(Compound::new([ball(-3.0)?, ball(3.0)?])?).scale([2.0; 3]);
    let lines = wireframe(&pair.margin(0.5).build()?);
    assert_eq!(2 * lines.iter().filter(|line| line.start.x < 0.0).count(), lines.len());
    for end in ends(&lines) {
        assert!((Vector3::new(end.x.abs() - 6.0, end.y, end.z).norm() - 2.75).abs() < 1e-5);
    }
    Ok(())
}

fn check_volume<V: BoundingVolume>(object: &Object) -> Result<(), Error> {
    let volume: V = object.bounds();
    let lines = collect(|pen| debug::volume(&volume, GREEN, pen));
    assert!(lines.len() >= 12);
    for end in ends(&lines) {
        let outward = (end - object.position()) * 1e-3;
        assert!(volume.contains_point(end - outward)? && !volume.contains_point(end + outward)?);
    }
    Ok(())
}

#[test]
fn a_volume_is_drawn_on_its_surface() -> Result<(), Error> {
    for object in placements(&Cylinder::new(0.8, 2.0)?.into(), &mut Random(3))? {
        check_volume::<Aabb>(&object)?;
        check_volume::<BoundingSphere>(&object)?;
        check_volume::<Obb>(&object)?;
        check_volume::<Dop14>(&object)?;
        check_volume::<Dop18>(&object)?;
        check_volume::<Dop26>(&object)?;
    }
    Ok(())
}

fn boxes(lines: &[Line]) -> Result<Vec<Aabb>, Error> {
    lines.chunks(12).map(|edges| Aabb::from_points(ends(edges))).collect()
}

#[test]
fn the_top_of_an_objects_tree_spans_it_and_the_levels_add_up() -> Result<(), Error> {
    let mut random = Random(4);
    let vertices: Vec<_> = (0..300).map(|_| random.in_cube(5.0)).collect();
    let soup = Mesh::from_triangles(vertices, (0..100).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]))?;
    let ball = |_| Object::builder(Sphere::new(0.5)?).position(random.in_cube(5.0)).build();
    let heap = Compound::new((0..30).map(ball).collect::<Result<Vec<_>, _>>()?)?;
    for geometry in [Geometry::from(soup), heap.into(), terrain(&mut random)?.into()] {
        let object = Object::builder(geometry).position([7.0, 0.0, 1.0]).scale([2.0, 1.0, -1.0]);
        let object = object.build()?;
        let top = collect(|pen| debug::object_tree(&object, ..1, pen));
        let rest = collect(|pen| debug::object_tree(&object, 1.., pen));
        let all = collect(|pen| debug::object_tree(&object, .., pen));
        assert_eq!(top.len() + rest.len(), all.len());
        assert_ne!(top[0].color, rest[0].color);
        let (drawn, whole) = (Aabb::from_points(ends(&top))?, object.aabb());
        assert!((drawn.min() - whole.min()).norm() + (drawn.max() - whole.max()).norm() < 1e-4);
    }
    let ball = Object::new(Sphere::new(1.0)?);
    assert_eq!(collect(|pen| debug::object_tree(&ball, .., pen)), []);
    Ok(())
}

#[test]
fn the_scenes_tree_has_a_close_box_for_each_object() -> Result<(), Error> {
    let (mut scene, mut random) = (Scene::new(), Random(5));
    assert_eq!(collect(|pen| debug::scene_tree(&scene, .., pen)), []);
    let spaces = [scene.root_space(), scene.new_space()];
    for index in 0..40 {
        let ball = Object::builder(Sphere::new(0.5)?).position(random.in_cube(20.0)).build()?;
        let id = scene.insert(ball, ());
        scene.set_space(id, spaces[index % 2])?;
    }
    let boxes = boxes(&collect(|pen| debug::scene_tree(&scene, .., pen)))?;
    for (_, object, _) in scene.iter() {
        let fits = |aabb: &Aabb| {
            aabb.merged(&object.aabb()) == *aabb && (aabb.max() - aabb.min()).max() < 2.0
        };
        assert!(boxes.iter().any(fits));
    }
    Ok(())
}
