//! Users' code that panics or talks nonsense leaves a scene usable.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::HeightField;
use graze3d::{EventKind, Motion, Object, Ray, ResponseTable, Scene, Shape};

use crate::Outcome;
use crate::brute_force::{Pairs, assert_same};
use crate::random::Random;
use crate::support::{Spy, ball, fail, floor, height_at, slide, square, survive};
use crate::world::World;

#[test]
fn setters_before_an_error_or_a_panic_stand() -> Outcome {
    let mut scene = Scene::new();
    let [a, b] = [0.0, 50.0].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    assert_eq!(scene.collisions().len(), 0);
    let move_and_fail = |object: &mut Object| -> Outcome {
        object.set_position([1.0, 0.0, 0.0])?;
        fail()
    };
    assert!(survive(|| scene.update(b, move_and_fail)).is_none());
    assert_eq!(scene.collisions().collect::<Pairs>(), [(a, b)]);
    let refused = scene.update(b, |object| {
        object.set_position([9.0, 0.0, 0.0])?;
        object.set_margin(f32::NAN)
    });
    assert!(refused.is_err());
    assert_eq!((scene.collisions().len(), height_at(&scene, 9.0)), (0, Some(1.0)));
    Ok(())
}

#[test]
fn bulk_updates_that_stop_halfway_leave_the_scene_right() -> Outcome {
    let mut world = World::new(1, 40)?;
    for round in 0..40 {
        let (last, half) = (world.some_object(), world.half);
        let edit = |id, object: &mut Object, &mut data: &mut u32| {
            object.set_position(Random(u64::from(data + 100 * round)).in_cube(half))?;
            match round % 2 {
                _ if id != last => Ok(()),
                0 => fail(),
                _ => object.set_margin(-1.0),
            }
        };
        let outcome = survive(|| match round % 4 {
            #[cfg(feature = "parallel")]
            0 | 1 => world.scene.par_update_all(edit),
            _ => world.scene.update_all(edit),
        });
        assert!(outcome.is_none_or(|outcome| outcome.is_err()));
        let touching = world.touching();
        assert_same(world.scene.collisions(), &touching);
    }
    Ok(())
}

#[test]
fn a_deformation_that_panics_changes_nothing() -> Outcome {
    let (mut scene, mesh) = (Scene::new(), floor());
    let id = scene.insert(Object::new(mesh.clone()), ());
    scene.insert(Object::builder(mesh).position([9.0, 0.0, 0.0]).build()?, ());
    let vertices = square(3.0).into_iter().take(3).chain(std::iter::from_fn(|| fail()));
    assert!(survive(|| scene.deform(id, vertices)).is_none());
    assert_eq!([0.0, 9.0].map(|x| height_at(&scene, x)), [Some(0.0); 2]);
    scene.deform(id, square(2.0))?;
    assert_eq!([0.0, 9.0].map(|x| height_at(&scene, x)), [Some(2.0); 2]);
    Ok(())
}

#[test]
fn heights_set_before_a_panic_stand_for_every_holder() -> Outcome {
    let (mut scene, field) = (Scene::new(), HeightField::new([3, 3], [2.0; 2], [0.0; 9])?);
    let id = scene.insert(Object::new(field.clone()), ());
    scene.insert(Object::builder(field).position([9.0, 0.0, 0.0]).build()?, ());
    scene.insert(ball(0.0).position([10.5, 4.0, 0.0]).scale([1.4; 3]).margin(0.09).build()?, ());
    assert_eq!(scene.collisions().len(), 0);
    let raise = |field: &mut HeightField| -> Outcome {
        field.set_height([1, 1], 8.0)?;
        fail()
    };
    assert!(survive(|| scene.edit_heights(id, raise)).is_none());
    assert_eq!([0.0, 9.0].map(|x| height_at(&scene, x)), [Some(8.0); 2]);
    assert_eq!(scene.collisions().len(), 1);
    Ok(())
}

#[test]
fn a_shape_that_panics_leaves_every_call_usable() -> Outcome {
    let (spy, mut scene, mut table) =
        (Spy::default(), Scene::new(), ResponseTable::<(), u32>::new());
    let class = table.new_class();
    table.for_all().begin(|begins, _| *begins += 1);
    table.for_all().depth(|_, _, _| {});
    let [a, b] = [0.0, 1.5].map(|x| scene.insert(ball(x).class(class).build().unwrap(), ()));
    let c = scene.insert(spy.at(3.0).class(class).build()?, ());
    let mut begins = 0;
    spy.set_broken(true);
    assert!(survive(|| scene.collisions()).is_none());
    assert!(survive(|| scene.test(&mut table, &mut begins)).is_none());
    #[cfg(feature = "parallel")]
    assert!(survive(|| scene.par_test(&mut table, &mut begins)).is_none());
    assert!(survive(|| height_at(&scene, 3.0)).is_none());
    slide(&mut scene, c, 3.1);
    spy.set_broken(false);
    assert_eq!((scene.test(&mut table, &mut begins), begins), (2, 2));
    assert_eq!(scene.collisions().collect::<Pairs>(), [(a, b), (b, c)]);
    Ok(())
}

#[test]
fn a_shape_that_panics_loses_no_plain_event() -> Outcome {
    let (spy, mut scene) = (Spy::default(), Scene::new());
    let [a, _] = [0.0, 1.5].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    let c = scene.insert(spy.at(3.0).build()?, ());
    let kinds_after_a_panic = |scene: &mut Scene| {
        spy.set_broken(true);
        assert!(survive(|| scene.events()).is_none());
        spy.set_broken(false);
        scene.events().map(|event| event.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds_after_a_panic(&mut scene), [EventKind::Begin; 2]);
    scene.remove(a);
    slide(&mut scene, c, 2.9);
    assert_eq!(kinds_after_a_panic(&mut scene), [EventKind::End]);
    Ok(())
}

/// Gives another point at every call, from a list of coordinates.
#[derive(Debug)]
struct Nonsense(&'static [f32], AtomicU64);

impl Shape for Nonsense {
    fn support(&self, _: UnitVector3<f32>) -> Point3<f32> {
        let mut random = Random(self.1.fetch_add(1, Relaxed));
        [(); 3].map(|()| self.0[random.below(self.0.len())]).into()
    }
}

#[test]
fn a_shape_that_talks_nonsense_spoils_no_other_pair() -> Outcome {
    const WILD: [f32; 7] = [f32::NAN, f32::INFINITY, f32::MIN, 1e-42, 0.0, -1.0, 1e9];
    let mut table = ResponseTable::<u32>::new();
    let class = table.new_class();
    table
        .for_all()
        .depth(|(), _, found| assert!(!found.depth.is_nan() && !found.normal.x.is_nan()));
    table.for_all().witnessed(|(), _, point| assert!(!point.x.is_nan()));
    table.for_all().contacts(|(), _, _| {});
    for values in [&WILD[..1], &WILD[1..2], &WILD, &[-2.0, -0.5, 0.3, 1.0, 3.0]] {
        let mut world = World::new(5, 30)?;
        let mut honest = world.clone();
        let liars =
            [0, 99].map(|seed| world.scene.insert(Object::new(Nonsense(values, seed.into())), 1));
        for _ in 0..8 {
            world.drift(0.05)?;
            honest.drift(0.05)?;
            world.scene.update_all(|_, object, _| {
                object.set_class(class);
                Ok(())
            })?;
            world.scene.test(&mut table, &mut ());
            let others = world.scene.collisions().filter(|(_, second)| !liars.contains(second));
            assert_same(others, &honest.touching());

            let (ray, probe) = (Ray::between(world.some_point(), [0.0; 3])?, world.new_object()?);
            let query = world.scene.query();
            let others = query.cast_ray_all(&ray).filter(|(id, _)| !liars.contains(id));
            assert!(others.eq(honest.scene.query().cast_ray_all(&ray)));
            assert!(query.nearest(&probe).is_some_and(|(_, found)| found.distance >= 0.0));
            let motion = Motion::linear([3.0, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0], 1.0)?;
            assert!(query.sweep_all(&probe, &motion).all(|(_, hit)| (0.0..=1.0).contains(&hit.t)));
        }
    }
    Ok(())
}

#[test]
fn a_bulk_update_goes_on_past_an_error() -> Outcome {
    let mut scene = Scene::new();
    let [gone, refused, live] = [0.0; 3].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    scene.remove(gone);
    let moves = [(gone, 1.0), (refused, f32::NAN), (live, 9.0)];
    let outcome = scene.update_many(moves, |object, x| object.set_position([x, 0.0, 0.0]));
    assert!(matches!(outcome, Err(graze3d::Error::UnknownHandle { .. })));
    assert_eq!(height_at(&scene, 9.0), Some(1.0));
    let grow =
        scene.update_all(|id, object, ()| object.set_margin(if id == live { 1.0 } else { -1.0 }));
    assert!(grow.is_err() && height_at(&scene, 9.0) == Some(2.0));
    Ok(())
}
