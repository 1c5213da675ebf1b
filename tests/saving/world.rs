//! What the version 1 files hold, and the version 2 files start with. Neither they nor this may ever change.

use std::ops::ControlFlow;

use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Hull, Mesh, Minkowski,
    Point, Polytope, Segment, Sphere, Triangle,
};
use graze3d::{
    Accuracy, Class, Error, Geometry, Layers, Object, ObjectId, ResponseTable, Scene, SpaceId,
};

pub const PYRAMID: [[f32; 3]; 5] =
    [[1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [0.0, 1.5, 0.0]];

/// One of each thing that can be saved. The first id of each list is stale.
pub type World =
    (Scene<String>, Vec<ObjectId>, Vec<SpaceId>, Object, Geometry, Class, Layers, Accuracy);

/// Every kind of geometry, with the height of its top at the y axis.
pub fn geometries() -> Result<Vec<(&'static str, Geometry, f32)>, Error> {
    let [a, _, c, _, apex] = PYRAMID;
    let (ball, pyramid) = (Sphere::new(0.5)?, Polytope::new(PYRAMID)?);
    let mesh = Mesh::builder(PYRAMID).triangles([[0, 1, 4], [1, 2, 4]]).point(3).segment([3, 4]);
    let mesh = mesh.polygon(0..4).polytope([0, 1, 2, 4]).face([[2, 3, 4], [3, 0, 4]]);
    let mesh = mesh.triangle([0, 1, 2]).build()?;
    let mut field = HeightField::new([3, 2], [4.0, 2.0], [0.0, 1.0, 0.5, 0.25, 1.0, 0.0])?;
    field.cut_hole([1, 0])?;
    let raised = Object::builder(ball).position([0.0, 2.0, 0.0]).margin(0.25).build()?;
    let inner = Compound::new([Object::new(mesh.clone()), raised])?;
    let outer = Compound::new([Object::builder(inner).scale([2.0; 3]).build()?])?;
    let nested = Hull::new(Minkowski::new(pyramid.clone(), ball), Point::new(a)?);
    Ok(vec![
        ("sphere", ball.into(), 0.5),
        ("cuboid", Cuboid::new([1.0, 2.0, 3.0])?.into(), 1.0),
        ("capsule", Capsule::new(0.25, 3.0)?.into(), 1.75),
        ("cylinder", Cylinder::new(0.25, 3.0)?.into(), 1.5),
        ("cone", Cone::new(0.25, 4.0)?.into(), 2.0),
        ("point", Point::new(apex)?.into(), 1.5),
        ("segment", Segment::new(a, apex)?.into(), 1.5),
        ("triangle", Triangle::new(a, c, apex)?.into(), 1.5),
        ("polytope", pyramid.into(), 1.5),
        ("nested", nested.into(), 2.0),
        ("mesh", mesh.into(), 1.5),
        ("field", field.into(), 1.0),
        ("compound", outer.into(), 5.25),
        ("half-space", HalfSpace::new([0.0, 3.0, 0.0])?.into(), 0.0),
    ])
}

/// It logs a begin and two ends, and breaks off after the first of those.
pub fn table() -> (ResponseTable<String, Vec<&'static str>>, [Class; 2]) {
    let mut table = ResponseTable::<String, Vec<&str>>::with_key(7);
    let classes = [table.new_class(), table.new_class()];
    table.for_all().begin(|log, _| log.push("begin"));
    table.for_all().end(|log, _| {
        log.push("first end");
        ControlFlow::Break(())
    });
    table.for_all().end(|log, _| log.push("second end"));
    (table, classes)
}

pub fn world() -> Result<World, Error> {
    let (mut scene, (mut table, [older, younger])) = (Scene::new(), table());
    let accuracy = Accuracy::default().with_max_error(1e-4)?.with_tolerance(1e-6)?;
    scene.set_accuracy(accuracy);
    let spaces = [(); 3].map(|()| scene.new_space());
    scene.set_parent_space(spaces[1], spaces[2])?;
    scene.set_self_collision(spaces[2], false)?;
    scene.remove_space(spaces[0])?;

    let mut ids = Vec::new();
    for (name, x, class) in [("gone", -1.5, younger), ("left", 0.0, older), ("right", 1.5, younger)]
    {
        let ball = Object::builder(Sphere::new(1.0)?).position([x, 50.0, 0.0]).class(class);
        ids.push(scene.insert(ball.layers(Layers::from_bits(0b101)).build()?, name.to_owned()));
    }
    for ((name, geometry, _), x) in geometries()?.into_iter().zip(1..) {
        let object = Object::builder(geometry).position([20.0 * x as f32, 0.0, 0.0]);
        ids.push(scene.insert(object.build()?, name.to_owned()));
        scene.set_space(ids[ids.len() - 1], spaces[1 + x % 2])?;
    }
    scene.test(&mut table, &mut Vec::new());
    assert_eq!(scene.events().count(), 2);
    scene.remove(ids[0]);
    scene.test(&mut table, &mut Vec::new());

    let shear = [1.0, 0.0, 0.0, 0.0, 2.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 4.0, 5.0, 6.0, 1.0];
    let leaning = Object::builder(Cuboid::new([2.0; 3])?).matrix(shear).margin(0.125);
    let leaning = leaning.collides_with(Layers::from_bits(6)).class(older).build()?;
    let turned = Object::builder(Cone::new(1.0, 2.0)?).orientation([0.6, 0.0, 0.0, 0.8]);
    let group = Compound::new([turned.scale([1.0, -2.0, 3.0]).build()?])?.into();
    Ok((scene, ids, spaces.into(), leaning, group, younger, Layers::from_bits(1 << 63), accuracy))
}
