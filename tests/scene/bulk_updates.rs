//! Updates of all objects, whose moves reach the tree some at a time.

use graze3d::shape::{Cuboid, HalfSpace};
use graze3d::{Object, ObjectId, Scene};

use crate::Outcome;
use crate::brute_force::{Pairs, assert_same};
use crate::random::Random;
use crate::support::{ball, fail, survive};

const COUNT: usize = 100;

/// Queries come first, since they read the tree as the update left it.
#[track_caller]
fn assert_right(scene: &mut Scene<usize>) {
    let all: Vec<_> = scene.iter().map(|(id, object, _)| (id, object.clone())).collect();
    let mut pairs = Pairs::new();
    for (id, object) in &all {
        let touching = all.iter().filter(|other| other.1.intersects(object));
        let expected: Vec<_> = touching.map(|other| other.0).collect();
        assert_eq!(scene.query().overlapping(object).collect::<Vec<_>>(), expected);
        pairs.extend(expected.into_iter().filter(|other| other > id).map(|other| (*id, other)));
    }
    assert_same(scene.collisions(), &pairs);
}

fn crowd(count: usize) -> Outcome<Scene<usize>> {
    let (mut scene, random) = (Scene::new(), &mut Random(1));
    for index in 0..count {
        scene.insert(ball(0.0).position(random.in_cube(8.0)).build()?, index);
    }
    Ok(scene)
}

/// Most objects jump, and some stay, creep or become another shape.
fn stir(object: &mut Object, index: usize, round: usize) -> Outcome {
    let random = &mut Random((index + COUNT * round) as u64);
    match if round.is_multiple_of(2) { 4 } else { random.below(12) } {
        0 => {}
        1 => object.set_position(object.position() + random.in_cube(1e-3))?,
        2 => object.set_geometry(Cuboid::new([1.5; 3])?),
        3 if index == 40 => object.set_geometry(HalfSpace::new([0.0, 1.0, 0.0])?),
        _ => object.set_position(random.in_cube(8.0))?,
    }
    Ok(())
}

#[test]
fn the_moves_before_a_panic_stand_wherever_it_comes() -> Outcome {
    let mut scene = crowd(COUNT)?;
    let stops = [0, 1, 30, 31, 32, 33, 63, 64, 65, COUNT - 1, COUNT];
    for (round, last) in stops.into_iter().flat_map(|last| [last; 4]).enumerate() {
        let mut before = scene.clone();
        let edit = |_: ObjectId, object: &mut Object, &mut index: &mut usize| {
            stir(object, index, round)?;
            if index == last { fail() } else { Ok(()) }
        };
        let outcome = survive(|| match round % 4 {
            #[cfg(feature = "parallel")]
            2 | 3 => scene.par_update_all(edit),
            _ => scene.update_all(edit),
        });
        assert_eq!(outcome.is_none(), last < COUNT);
        let mut stopped = scene.clone();
        assert_right(&mut scene);
        // A rollback in either direction gives a scene that is as right.
        scene.clone_from(&before);
        assert_right(&mut scene);
        before.clone_from(&stopped);
        assert_right(&mut before);
        std::mem::swap(&mut scene, &mut stopped);
    }
    Ok(())
}

/// What a query for any hit finds shows the shape of the tree.
#[cfg(feature = "parallel")]
#[test]
fn threads_leave_the_tree_as_one_thread_does() -> Outcome {
    // More than one thread's share of the slots.
    let (mut serial, random) = (crowd(700)?, &mut Random(2));
    let mut parallel = serial.clone();
    for round in 0..12 {
        serial.update_all(|_, object, index| stir(object, *index, round))?;
        parallel.par_update_all(|_, object, index| stir(object, *index, round))?;
        for _ in 0..200 {
            let ray = graze3d::Ray::new(random.in_cube(6.0), random.direction())?;
            assert_eq!(serial.query().cast_ray_any(&ray), parallel.query().cast_ray_any(&ray));
        }
    }
    Ok(())
}
