//! What a scene answers, and what that costs, does not depend on what it was asked before.

use graze3d::nalgebra::Point3;
use graze3d::shape::Cuboid;
use graze3d::{Object, ResponseTable, Scene};

use crate::Outcome;
use crate::support::{ball, floor};

#[test]
fn an_object_kept_from_before_a_rollback_is_seen_as_new() -> Outcome {
    let mut checkpoint = Scene::new();
    let (near, far) =
        (checkpoint.insert(ball(0.0).build()?, ()), checkpoint.insert(ball(5.0).build()?, ()));
    assert_eq!(checkpoint.collisions().len(), 0);
    let mut scene = checkpoint.clone();
    scene.update(near, |object| object.set_margin(4.0))?;
    let grown = scene.update(near, |object| Ok(object.clone()))?;
    drop(scene);

    let mut scene = checkpoint.clone();
    scene.update(far, |_| Ok(()))?;
    scene.update(near, |object| Ok(std::mem::replace(object, grown)))?;
    assert_eq!(scene.collisions().collect::<Vec<_>>(), [(near, far)]);
    Ok(())
}

#[test]
fn a_witness_is_the_same_after_another_table_asked_for_the_depth() -> Outcome {
    let (mut depths, mut witnesses) = (ResponseTable::<(), ()>::new(), ResponseTable::new());
    let classes = [depths.new_class(), witnesses.new_class()];
    depths.for_all().depth(|(), _, _| {});
    witnesses.for_all().witnessed(|seen: &mut Option<Point3<f32>>, _, point| *seen = Some(point));
    let block = Object::builder(Cuboid::new([1.0; 3])?)
        .position([0.4, 0.3, -0.2])
        .orientation([0.1, 0.2, 0.3, 1.0]);
    let mut scene = Scene::new();
    let [first, second] = [block, Object::builder(floor())]
        .map(|object| object.class(classes[0]).class(classes[1]).build());
    let (first, second) = (first?, second?);
    let expected = first.common_point(&second);
    scene.insert(first, ());
    scene.insert(second, ());

    let mut seen = None;
    assert_eq!((scene.test(&mut depths, &mut ()), scene.test(&mut witnesses, &mut seen)), (1, 1));
    assert_eq!(seen, expected);
    scene.test(&mut depths, &mut ());
    assert_eq!(scene.statistics().narrow_tests, 0, "both answers are kept");
    Ok(())
}

#[test]
fn setting_what_is_already_so_costs_no_test() -> Outcome {
    let mut scene = Scene::new();
    for x in [0.0, 0.5, 1.0] {
        scene.insert(ball(x).margin(0.1).build()?, ());
    }
    assert_eq!(scene.collisions().len(), 3);
    scene.update_all(|_, object, ()| {
        object.set_layers(object.layers());
        object.set_collides_with(object.collides_with());
        object.set_margin(object.margin())
    })?;
    assert_eq!((scene.collisions().len(), scene.statistics().narrow_tests), (3, 0));
    Ok(())
}
