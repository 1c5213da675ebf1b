//! Layouts that make trees deep, on a small stack; and the work that spaces and layers save.

use graze3d::shape::{Cuboid, HalfSpace, Sphere};
use graze3d::{Object, Ray, Scene, rotation};

use crate::Outcome;
use crate::random::Random;
use crate::support::{BLUE, RED, ball, height_at, slide};

fn on_a_small_stack(test: fn() -> Outcome) -> Outcome {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap()
}

#[test]
fn thousands_of_coincident_objects() -> Outcome {
    on_a_small_stack(|| {
        let mut scene = Scene::new();
        let ids: Vec<_> = (0..2000).map(|_| scene.insert(ball(0.0).build().unwrap(), ())).collect();
        assert_eq!(scene.collisions().len(), 2000 * 1999 / 2);
        assert_eq!(scene.query().containing_point([0.0; 3])?.collect::<Vec<_>>(), ids);
        let ray = Ray::new([5.0, 0.0, 0.0], [-1.0, 0.0, 0.0])?;
        assert_eq!(scene.cast_ray(&ray).map(|(id, _)| id), Some(ids[0]));
        ids[2..].iter().for_each(|&id| _ = scene.remove(id));
        assert_eq!(scene.collisions().collect::<Vec<_>>(), [(ids[0], ids[1])]);
        Ok(())
    })
}

#[test]
fn exponentially_spaced_objects() -> Outcome {
    on_a_small_stack(|| {
        for (start, factor) in [(1e-20f32, 1.02), (9e9, 1.0 / 1.02)] {
            let mut scene = Scene::new();
            // Each ball reaches its two neighbours and no further.
            for x in std::iter::successors(Some(start), |x| Some(x * factor)).take(3400) {
                let object = Object::builder(Sphere::new(x * 0.015)?).position([x, 0.0, 0.0]);
                scene.insert(object.build()?, ());
            }
            assert_eq!(scene.collisions().len(), 3399);
            let ray = Ray::new([0.0; 3], [1.0, 0.0, 0.0])?;
            assert_eq!(scene.query().cast_ray_all(&ray).len(), 3400);
        }
        Ok(())
    })
}

#[test]
fn sorted_insertion_keeps_the_search_linear() -> Outcome {
    on_a_small_stack(|| {
        const COUNT: usize = 30_000;
        let mut scene = Scene::new();
        for index in 0..COUNT {
            scene.insert(ball(index as f32 * 1.5).build()?, ());
        }
        assert_eq!(scene.collisions().len(), COUNT - 1);
        assert!(scene.statistics().box_tests < 40 * COUNT, "{:?}", scene.statistics());
        scene.insert(ball(1.5 * COUNT as f32).build()?, ());
        assert_eq!(scene.collisions().len(), COUNT);
        assert!(scene.statistics().box_tests < 400, "{:?}", scene.statistics());
        Ok(())
    })
}

#[test]
fn ten_thousand_nested_spaces() -> Outcome {
    on_a_small_stack(|| {
        let mut scene = Scene::new();
        let spaces: Vec<_> = (0..10_000).map(|_| scene.new_space()).collect();
        spaces.windows(2).try_for_each(|pair| scene.set_parent_space(pair[0], pair[1]))?;
        let (innermost, outermost) = (spaces[0], spaces[9999]);
        assert!(scene.set_parent_space(outermost, innermost).is_err());
        let ids = [0.0, 1.5, 3.0].map(|x| scene.insert(ball(x).build().unwrap(), ()));
        scene.set_space(ids[0], innermost)?;
        scene.set_space(ids[1], spaces[5000])?;
        assert_eq!(scene.collisions().len(), 2);
        assert_eq!(scene.collisions_in_space(outermost)?.len(), 1);
        assert_eq!(scene.space_aabb(outermost)?.map(|aabb| aabb.max().x.round()), Some(3.0));
        slide(&mut scene, ids[0], 4.0);
        scene.set_self_collision(outermost, false)?;
        assert_eq!(scene.clone().collisions().len(), 2);
        assert_eq!(height_at(&scene, 4.0), Some(1.0));
        spaces[4900..5100].iter().try_for_each(|&space| scene.remove_space(space))?;
        assert_eq!(scene.collisions_between(innermost, scene.root_space())?.len(), 1);
        Ok(())
    })
}

#[test]
fn ten_distant_robots_cost_at_most_a_hundred_box_tests_a_frame() -> Outcome {
    let layouts: [fn(usize) -> [usize; 3]; 3] =
        [|at| [at, 0, 0], |at| [at % 3, 0, at / 3], |at| [at % 2, at / 2 % 2, at / 4]];
    for (seed, layout) in (0..).zip(layouts.repeat(4)) {
        let (mut scene, mut random) = (Scene::new(), Random(seed));
        for robot in 0..10 {
            let space = scene.new_space();
            scene.set_self_collision(space, false)?;
            let center =
                graze3d::nalgebra::Vector3::from(layout(robot).map(|at| at as f32 * 100.0));
            let velocity = random.direction() * 0.1;
            for _ in 0..10 {
                let part = Object::builder(Cuboid::new([1.0; 3])?);
                let id =
                    scene.insert(part.position(center + random.in_cube(0.25)).build()?, velocity);
                scene.set_space(id, space)?;
            }
        }
        for frame in 0..300 {
            let turn = rotation::from_yaw_pitch_roll(frame as f32 * 0.05, 0.3, 0.0)?;
            scene.update_all(|_, part, velocity| {
                part.set_position(part.position() + *velocity)?;
                part.set_orientation(turn)
            })?;
            assert_eq!(scene.collisions().len(), 0);
            let work = scene.statistics();
            assert!(work.narrow_tests == 0 && work.box_tests <= 100, "frame {frame}: {work:?}");
        }
    }
    Ok(())
}

#[test]
fn masks_prune_inside_the_tree() -> Outcome {
    let (mut scene, mut random) = (Scene::new(), Random(0));
    for _ in 0..2000 {
        let piece = ball(0.0).position(random.in_cube(3.0)).layers(RED).collides_with(!RED);
        scene.insert(piece.build()?, ());
    }
    scene.insert(ball(20.0).layers(BLUE).build()?, ());
    assert_eq!(scene.collisions().len(), 0);
    assert!(scene.statistics().box_tests < 400, "{:?}", scene.statistics());
    Ok(())
}

#[test]
fn a_still_scene_costs_nothing_and_a_half_space_spoils_no_tree() -> Outcome {
    let mut scene = Scene::new();
    scene.insert(Object::new(HalfSpace::new([1.0, 0.0, 0.0])?), ());
    let ids: Vec<_> =
        (0..500).map(|at| scene.insert(ball(at as f32 * 1.5).build().unwrap(), ())).collect();
    assert_eq!(scene.collisions().len(), 500);
    scene.update_all(|_, object, ()| object.set_position(object.position()))?;
    assert_eq!(scene.collisions().len(), 500);
    assert_eq!((scene.statistics().box_tests, scene.statistics().narrow_tests), (0, 0));
    slide(&mut scene, ids[499], -9.0);
    assert_eq!(scene.collisions().len(), 500);
    assert!(scene.statistics().box_tests < 200 && scene.statistics().narrow_tests == 1);
    Ok(())
}

#[test]
fn a_small_box_over_a_huge_floor_is_judged_by_the_box() -> Outcome {
    let mut scene = Scene::new();
    let floor =
        Object::builder(graze3d::shape::Cuboid::new([1e5, 2.0, 1e5])?).position([0.0, -1.0, 0.0]);
    scene.insert(floor.build()?, ());
    for (bottom, count) in [(0.005, 0), (0.0, 1)] {
        let aabb = graze3d::bounds::Aabb::new([0.0, bottom, 0.0], [1.0; 3])?;
        assert_eq!(scene.query().overlapping_aabb(&aabb).len(), count);
    }
    Ok(())
}
