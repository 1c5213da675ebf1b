//! Who follows when a scene edits a mesh or a height field.

use graze3d::shape::{Compound, HeightField, Mesh};
use graze3d::{Error, Object, ObjectId, Scene};

use crate::Outcome;
use crate::support::{BLUE, ball, floor, height_at, plumb, square};

fn place(scene: &mut Scene, geometry: impl Into<graze3d::Geometry>, x: f32) -> ObjectId {
    scene.insert(Object::builder(geometry).position([x, 0.0, 0.0]).build().unwrap(), ())
}

#[test]
fn direct_holders_follow_and_all_others_keep_the_old_vertices() -> Outcome {
    let (mut scene, mesh) = (Scene::new(), floor());
    let id = place(&mut scene, mesh.clone(), 0.0);
    let scaled = Object::builder(mesh.clone()).position([10.0, 0.0, 0.0]).scale([1.0, 2.0, 1.0]);
    let scaled = scene.insert(scaled.layers(BLUE).build()?, ());
    let space = scene.new_space();
    scene.set_space(scaled, space)?;
    place(&mut scene, Compound::new([Object::new(mesh.clone())])?, 20.0);
    place(&mut scene, floor(), 30.0);
    let leaver = place(&mut scene, mesh.clone(), 40.0);
    let (removed, ()) = scene.remove(leaver).unwrap();
    let clone = scene.clone();

    let heights = |scene: &Scene| [0.0, 10.0, 20.0, 30.0].map(|x| height_at(scene, x).unwrap());
    scene.deform(id, square(2.0))?;
    assert_eq!(heights(&scene), [2.0, 4.0, 0.0, 0.0]);
    scene.deform(scaled, square(-1.0))?;
    assert_eq!(heights(&scene), [-1.0, -2.0, 0.0, 0.0]);
    assert_eq!(scene.query().layers(BLUE).cast_ray(&plumb(10.0)).map(|(id, _)| id), Some(scaled));
    assert_eq!(heights(&clone), [0.0; 4]);
    assert_eq!(removed.cast_ray(&plumb(40.0)).map(|hit| hit.t), Some(10.0));
    assert!(mesh.vertices().iter().all(|vertex| vertex.y == 0.0));
    Ok(())
}

#[test]
fn the_cached_pairs_of_every_holder_follow() -> Outcome {
    let (mut scene, mesh) = (Scene::new(), floor());
    let id = place(&mut scene, mesh.clone(), 0.0);
    place(&mut scene, mesh, 10.0);
    for x in [0.0, 10.0] {
        scene.insert(ball(x).position([x, 3.0, 0.0]).build()?, ());
    }
    for (height, pairs) in [(0.0, 0), (1.99, 0), (2.01, 2), (3.99, 2), (4.01, 0), (3.0, 2)] {
        scene.deform(id, square(height))?;
        assert_eq!(scene.collisions().len(), pairs);
    }
    Ok(())
}

#[test]
fn a_deformation_inside_an_update_is_that_objects_alone() -> Outcome {
    let (mut scene, mesh) = (Scene::new(), floor());
    let [first, second] = [0.0, 10.0].map(|x| place(&mut scene, mesh.clone(), x));
    scene.update(first, |object| object.deform(square(5.0)))?;
    scene.deform(second, square(1.0))?;
    assert_eq!([0.0, 10.0].map(|x| height_at(&scene, x)), [Some(5.0), Some(1.0)]);
    Ok(())
}

#[test]
fn a_refused_deformation_changes_nothing() -> Outcome {
    let (mut scene, mesh) = (Scene::new(), floor());
    let ids = [0.0, 10.0].map(|x| place(&mut scene, mesh.clone(), x));
    let round = scene.insert(ball(20.0).build()?, ());
    let mut with_nan = square(2.0);
    with_nan[3][2] = f32::NAN;
    for vertices in [&square(2.0)[..3], &[[1.0; 3]; 5], &with_nan] {
        assert!(scene.deform(ids[0], vertices.iter().copied()).is_err());
    }
    assert!(matches!(scene.deform(round, square(2.0)), Err(Error::WrongGeometry { .. })));
    assert!(matches!(scene.edit_heights(ids[0], |_| Ok(())), Err(Error::WrongGeometry { .. })));
    assert_eq!([0.0, 10.0, 20.0].map(|x| height_at(&scene, x).unwrap()), [0.0, 0.0, 1.0]);
    for id in ids {
        let held = scene.get(id).unwrap().geometry().downcast_ref::<Mesh>().unwrap();
        assert!(std::ptr::eq(held.vertices(), mesh.vertices()), "it is still shared");
    }
    Ok(())
}

#[test]
fn height_fields_are_shared_as_meshes_are() -> Outcome {
    let (mut scene, field) = (Scene::new(), HeightField::new([3, 3], [2.0; 2], [0.0; 9])?);
    let [id, _] = [0.0, 10.0].map(|x| place(&mut scene, field.clone(), x));
    let clone = scene.clone();
    scene.edit_heights(id, |field| field.set_height([1, 1], 3.0))?;
    assert_eq!([0.0, 10.0].map(|x| height_at(&scene, x)), [Some(3.0); 2]);
    assert_eq!((height_at(&clone, 0.0), field.heights()), (Some(0.0), &[0.0; 9][..]));
    scene.edit_heights(id, |field| field.cut_hole([1, 0]).and(field.cut_hole([1, 1])))?;
    assert_eq!([0.5, 10.5].map(|x| height_at(&scene, x)), [None; 2]);
    Ok(())
}
