//! Sweeps of shapes without a radius, which `f32` can settle, against ones too fine for it.

use graze3d::nalgebra::{Point3, UnitQuaternion};
use graze3d::shape::{Cone, Cuboid, Cylinder, Polytope, Triangle};
use graze3d::{Accuracy, Start};

use super::random::Random;
use super::*;

fn shape(random: &mut Random) -> Result<Geometry, Error> {
    let (kind, mut point) = (random.below(8), || random.direction());
    Ok(match kind {
        0 => Cylinder::new(0.6, 1.5)?.into(),
        1 => Cone::new(0.6, 1.5)?.into(),
        2 => Triangle::new(point(), point(), point())?.into(),
        3 | 4 => Polytope::new((0..20).map(|_| point()))?.into(),
        5 => Cuboid::new([2.0, 0.0, 1.0])?.into(),
        _ => Cuboid::new(point().abs() * 2.0)?.into(),
    })
}

/// Upright, turned, stretched and mirrored, or sheared.
fn placed(size: f32, position: Vector, random: &mut Random) -> Result<Object, Error> {
    let way = random.below(5);
    let scale = if way < 3 { Vector::repeat(1.0) } else { Vector::new(-1.3, 0.5, 0.8) };
    let turn = if way == 0 { UnitQuaternion::identity() } else { random.orientation() };
    let object = Object::builder(shape(random)?).position(position).scale(scale * size);
    let mut object = object.orientation(turn).build()?;
    if way == 4 {
        let mut shear = Matrix4::identity();
        shear[(0, 1)] = 0.5;
        object.set_matrix(Matrix4::from_column_slice(&object.matrix()) * shear)?;
    }
    Ok(object)
}

#[test]
fn a_sweep_is_never_late_and_barely_early() -> Result<(), Error> {
    let (random, mut hits) = (&mut Random(41), 0);
    let fine = Accuracy::default().with_max_error(1e-7)?;
    for round in 0..cases(6000) {
        let size = [1e-6, 1e-3, 1.0, 1e3, 1e5][random.below(5)];
        let center = random.in_cube(size) * [0.0, 3.0, 1e3][random.below(3)];
        let still = placed(size * [1.0, 1.0, 20.0][random.below(3)], center, random)?;
        let way = if round % 4 == 0 { Vector::y() } else { random.direction() };
        let back = size * [2.0, 4.0, 30.0, 300.0][random.below(4)];
        let mut mover = placed(size, center + random.in_cube(size) - way * back, random)?;
        let mut motion = Motion::linear(way * 2.0 * back)?;
        let first = mover.with_accuracy(fine).sweep(&motion, &still);
        // Some end just short of the hit or just past it, and some only graze.
        match (first, random.below(4)) {
            (Some(hit), 0) => {
                let share = 1.0 + random.between(-1.0, 1.0) * size / back * 1e-3;
                motion = Motion::linear(motion.translation() * hit.t * share)?;
            }
            (Some(hit), 1) => {
                let along = hit.normal.cross(&random.direction());
                let way = along - hit.normal * random.between(-0.01, 0.03);
                mover.set_position(mover.position() + motion.translation() * hit.t - way * back)?;
                motion = Motion::linear(way * 2.0 * back)?;
            }
            _ => {}
        }
        let expected = mover.with_accuracy(fine).sweep(&motion, &still);
        let found = mover.sweep(&motion, &still);
        let case =
            || format!("round {round}: {found:?} {expected:?} {motion:?} {mover:?} {still:?}");
        assert_eq!(found.is_some(), expected.is_some(), "{}", case());
        let Some((found, expected)) = found.zip(expected) else { continue };
        assert_eq!(found.start, expected.start, "{}", case());
        if found.start != Start::Apart {
            continue;
        }
        let (length, rounding) =
            (motion.translation().norm(), 1e-6 * (center.amax() + back + 20.0 * size));
        let early = (expected.t - found.t) * length;
        assert!(-rounding <= early && early <= 2e-3 * size + rounding, "{}", case());
        // The point is on both shapes, and the plane there has one on each side.
        let arrived = moved(&mover, &motion, found.t)?;
        assert!(still.nearest_point(found.point)?.distance <= rounding, "{}", case());
        assert!(
            arrived.nearest_point(found.point)?.distance <= 2e-3 * size + rounding,
            "{}",
            case()
        );
        let lowest = |object: &Object, up: Vector| -> Result<f32, Error> {
            let below = Point3::from(found.point.coords - up * 50.0 * size);
            Ok(object.distance(&at(graze3d::shape::HalfSpace::new(up)?, below.into())?))
        };
        let gap = lowest(&arrived, found.normal)? + lowest(&still, -found.normal)? - 100.0 * size;
        assert!(gap >= -4.0 * rounding, "{gap} in {}", case());
        hits += 1;
    }
    assert!(hits > cases(2000), "only {hits} hits");
    Ok(())
}

#[test]
fn a_body_that_lands_on_a_face_gets_its_normal() -> Result<(), Error> {
    let random = &mut Random(42);
    for round in 0..cases(3000) {
        let (turn, width) = (random.orientation(), [8.0, 40.0][round % 2]);
        let floor = Object::builder(Cuboid::new([width, 1.0, width])?).orientation(turn).build()?;
        let tilt = random.direction() * [0.0, 1e-4, 1e-2, 2.0][random.below(4)];
        let body = Object::builder(shape(random)?).orientation(turn * UnitQuaternion::new(tilt));
        let body = body.position(turn * (random.in_cube(0.5) + Vector::y() * 3.0)).build()?;
        let fall = turn * (random.in_cube(1.0) - Vector::y() * 5.0);
        for motion in [Motion::linear(fall)?, blocking(fall)?] {
            let hit = body.sweep(&motion, &floor).expect("it is over the floor");
            let error = (hit.normal - turn * Vector::y()).norm();
            assert!(error < 1e-3, "round {round}: {error} {hit:?} {body:?}");
        }
    }
    Ok(())
}
