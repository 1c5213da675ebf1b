//! A sweep costs what it comes near. Work is counted in pieces looked at and in support points.

use std::cell::Cell;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use graze3d::nalgebra::{Point3, UnitVector3};
use graze3d::shape::{Capsule, Compound, Cuboid, HeightField, Mesh, Segment, Voxels};
use graze3d::{Error, Motion, Mover, Object, Scene, Shape, SweepHit};

use crate::floors::{cuboid, fan, tiles};
use crate::random::Random;
use crate::{UP, Vector, at, blocking};

/// The hit, and how many pieces were handed out for it.
fn counted(mover: &Object, motion: &Motion, objects: &[Object]) -> (Option<SweepHit>, usize) {
    let (mut scene, count) = (Scene::new(), Cell::new(0));
    for object in objects {
        scene.insert(object.clone(), ());
    }
    let query = scene.query().filter_parts(|_, _, _| count.replace(count.get() + 1) < usize::MAX);
    (query.sweep(mover, motion).map(|(_, hit)| hit), count.get())
}

#[test]
fn a_car_that_yaws_above_a_floor_looks_at_none_of_it() -> Result<(), Error> {
    let solids = tiles().into_iter().map(cuboid).collect::<Result<Vec<_>, Error>>()?;
    let body = at(Cuboid::new([2.0, 1.0, 4.0])?, [0.0, 0.51, 0.0])?;
    let shell = crate::floors::closed(&[[[-1.0, 0.01, -2.0], [1.0, 1.0, 2.0]]])?;
    let floors = [
        vec![Object::new(HeightField::new([101; 2], [20.0; 2], vec![0.0; 101 * 101])?)],
        vec![Object::new(Voxels::new([64, 2, 64], [0.25; 3], |[_, y, _]| y == 0)?)],
        vec![Object::new(Compound::new(&solids)?)],
        solids,
    ];
    for car in [Object::new(Compound::new([&body])?), Object::new(shell), body] {
        for (floor, angle) in floors.iter().flat_map(|floor| [(floor, 0.05), (floor, 30.0)]) {
            let motion = Motion::linear([0.5, 0.0, 0.0])?.with_rotation(UP, angle)?;
            assert_eq!(counted(&car, &motion, floor), (None, 0), "{car:?} on {:?}", floor[0]);
        }
    }
    Ok(())
}

#[test]
fn a_sword_looks_at_few_triangles_of_what_it_hits() -> Result<(), Error> {
    let vertex = |index: u16| {
        let (down, around) =
            (f32::from(index / 51) / 50.0 * PI, f32::from(index % 51) / 50.0 * TAU);
        Point3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin()) / 2.0
    };
    let quads = (0..2500).map(|quad| quad / 50 * 51 + quad % 50);
    let triangles = quads.flat_map(|at| [[at, at + 1, at + 51], [at + 1, at + 52, at + 51]]);
    let ball = at(Mesh::from_triangles((0..51 * 51).map(vertex), triangles)?, [0.7, 0.0, -1.2])?;
    let blade = Segment::new([0.5, 0.0, 0.0], [1.6, 0.0, 0.0])?;
    let blade = Object::builder(blade).margin(0.02).build()?;
    let (hit, count) = counted(&blade, &Motion::default().with_rotation(UP, 1.5)?, &[ball]);
    let angle = 1.2f32.atan2(0.7) - (0.52 / 1.2f32.hypot(0.7)).asin();
    assert!(hit.is_some_and(|hit| (1.5 * hit.t - angle).abs() < 2e-3), "{hit:?}");
    assert!(count < 60, "{count}");
    Ok(())
}

#[test]
fn the_centre_of_a_fan_costs_a_few_looks_at_each_triangle() -> Result<(), Error> {
    let (mut scene, count) = (Scene::new(), Cell::new(0));
    scene.insert(Object::new(fan(400)?), ());
    let query = scene.query().filter_parts(|_, _, _| count.replace(count.get() + 1) < usize::MAX);
    for height in [0.88, 0.9, 0.908] {
        let body = at(Capsule::new(0.4, 1.0)?, [-0.05, height, 0.0])?;
        assert!(query.sweep(&body, &blocking([0.1, -0.05, 0.0])?).is_some());
        assert!(count.replace(0) <= 8 * 400);
        assert!(Mover::default().move_and_slide(&query, &body, [0.1, -0.05, 0.0])?.grounded);
        assert!(count.replace(0) <= 30 * 400);
    }
    Ok(())
}

/// A plank that counts its support points.
#[derive(Debug)]
struct Plank(Arc<AtomicUsize>);

impl Shape for Plank {
    fn support(&self, direction: UnitVector3<f32>) -> Point3<f32> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Vector::new(1.0, 0.2, 0.1).zip_map(&*direction, f32::copysign).into()
    }
}

#[test]
fn a_turning_plank_finds_its_hit_in_a_few_steps() -> Result<(), Error> {
    let (mut random, count) = (Random(1), Arc::new(AtomicUsize::new(0)));
    let (mut plank, mut hits) = (Object::new(Plank(count.clone())), 0);
    let post = Object::new(Cuboid::new([0.3, 3.0, 0.3])?);
    count.store(0, Ordering::Relaxed);
    for _ in 0..200 {
        let start = random.direction() * 3.0;
        plank.set_position(start)?;
        plank.set_orientation(random.orientation())?;
        let motion = Motion::linear(-start)?.with_rotation(random.direction(), 2.0)?;
        hits += usize::from(plank.sweep(&motion, &post).is_some());
    }
    let each = count.load(Ordering::Relaxed) / 200;
    assert!(hits == 200 && each < 50, "{hits} hits, with {each} support points each");
    Ok(())
}
