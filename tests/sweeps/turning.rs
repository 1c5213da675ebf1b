//! Sweeps with rotation, against geometry and against fine steps in time.

use std::f32::consts::{PI, TAU};

use graze3d::nalgebra::{Matrix4, Point3, Vector3};
use graze3d::shape::{
    Capsule, Compound, Cone, Cuboid, Cylinder, HalfSpace, HeightField, Mesh, Sphere, Voxels,
};
use graze3d::{Error, Geometry, Motion, Object, Scene, Start};

use crate::random::Random;
use crate::{UP, at, cases, moved};

#[test]
fn a_spinning_blade_hits_a_thin_post() -> Result<(), Error> {
    let blade = Object::new(Cuboid::new([4.0, 0.1, 0.02])?);
    let post = at(Cylinder::new(0.005, 2.0)?, [0.0, 0.0, -1.5])?;
    let mut scene = Scene::new();
    scene.insert(post.clone(), ());
    // The post's axis is then half the blade and one radius from the blade's middle plane.
    let angle = PI / 2.0 - (0.015_f32 / 1.5).asin();
    for turn in [PI, TAU, -TAU, 200.0] {
        for motion in [Motion::default(), Motion::default().blocking_only()] {
            let spin = motion.with_rotation(UP, turn)?;
            let hit = blade.sweep(&spin, &post).expect("the blade passes the post");
            assert!((hit.t * turn.abs() - angle).abs() < 1e-4, "{hit:?}");
            assert!(hit.normal.x * turn.signum() > 0.999 && hit.start == Start::Apart);
            assert!((hit.point - Point3::new(0.005 * turn.signum(), 0.0, -1.5)).xz().norm() < 1e-3);
            assert_eq!(scene.query().sweep(&blade, &spin).map(|(_, hit)| hit), Some(hit));
            let seen = post.sweep_both(&Motion::default(), &blade, &spin).expect("the same hit");
            assert!((seen.t - hit.t).abs() < 1e-4 && (seen.normal + hit.normal).norm() < 1e-2);
        }
    }
    assert_eq!(blade.sweep(&Motion::default().with_rotation(UP, angle - 1e-3)?, &post), None);
    let beyond = at(Cylinder::new(0.005, 2.0)?, [0.0, 0.0, -2.006])?;
    assert_eq!(blade.sweep(&Motion::default().with_rotation(UP, 200.0)?, &beyond), None);
    Ok(())
}

#[test]
fn rolling_and_spinning_on_a_floor_do_not_block_but_tipping_does() -> Result<(), Error> {
    let floors = [
        Object::new(HalfSpace::new(UP)?),
        at(Cuboid::new([20.0, 2.0, 20.0])?, [0.0, -1.0, 0.0])?,
        Object::new(HeightField::new([11, 11], [20.0, 20.0], [0.0; 121])?),
    ];
    let along = Motion::linear([3.0, 0.0, 0.0])?.blocking_only();
    let (roll, spin) = (along.with_rotation([0.0, 0.0, -1.0], 6.0)?, along.with_rotation(UP, 6.0)?);
    for (floor, height) in floors.iter().flat_map(|floor| [(floor, 0.5), (floor, 0.49)]) {
        let position = [0.3, height, 0.1];
        let (ball, block) =
            (at(Sphere::new(0.5)?, position)?, at(Cuboid::new([1.0; 3])?, position)?);
        let mut wheel = at(Cylinder::new(0.5, 0.3)?, position)?;
        wheel.set_orientation(graze3d::rotation::from_axis_angle([1.0, 0.0, 0.0], PI / 2.0)?)?;
        for (object, motion) in [(&ball, &roll), (&wheel, &roll), (&block, &spin)] {
            assert_eq!(object.sweep(motion, floor), None, "{object:?} on {floor:?}");
        }
        let hit = block.sweep(&roll, floor).expect("an edge digs in");
        assert!(hit.t < 1e-3 && hit.normal.y > 0.999, "{hit:?}");
    }
    Ok(())
}

#[test]
fn a_fast_wheel_just_off_the_ground_misses_it() -> Result<(), Error> {
    let spin = Motion::default().with_rotation(UP, 250.0)?;
    let (wheel, wall) = (Object::new(Cylinder::new(0.5, 0.3)?), HalfSpace::new([-1.0, 0.0, 0.0])?);
    for gap in [1e-2, 1e-4, 1e-5] {
        assert_eq!(wheel.sweep(&spin, &at(wall, [0.5 + gap, 0.0, 0.0])?), None);
    }
    Ok(())
}

const KINDS: usize = 10;

fn geometry(kind: usize, random: &mut Random) -> Result<Geometry, Error> {
    let [a, b, c] = [(); 3].map(|()| random.between(0.05, 1.0));
    Ok(match kind {
        0 => Sphere::new(a)?.into(),
        1 => Capsule::new(a / 2.0, 2.0 * b)?.into(),
        2 => Cuboid::new([3.0 * a, b, c])?.into(),
        3 => Cylinder::new(a, 2.0 * b)?.into(),
        4 => Cone::new(a, 2.0 * b)?.into(),
        5 => {
            let points: Vec<_> = (0..6).map(|_| Point3::from(random.in_cube(1.2))).collect();
            Mesh::from_triangles(points, [[0, 1, 2], [1, 2, 3], [3, 4, 5]])?.into()
        }
        6 => HeightField::new([3, 2], [3.0, 2.0], [a, b, c, 0.0, a, b])?.into(),
        7 => {
            let mut child = |kind| placed(geometry(kind, random)?, 1.0, random);
            Compound::new([child(1)?, child(2)?, child(5)?])?.into()
        }
        8 => Voxels::new([3; 3], [a, b, 0.4], |[x, y, z]| (x + 2 * y + z) % 4 == 0)?.into(),
        _ => HalfSpace::new(UP)?.into(),
    })
}

/// Some get a margin, and some are stretched, sheared or mirrored.
fn placed(geometry: Geometry, spread: f32, random: &mut Random) -> Result<Object, Error> {
    let mut matrix = random.orientation().to_homogeneous();
    if random.below(3) == 0 {
        let mut shear = Matrix4::identity();
        (shear.m11, shear.m12) = ([-0.6, 1.5][random.below(2)], random.between(-0.8, 0.8));
        matrix *= shear;
    }
    let matrix = matrix.append_translation(&random.in_cube(spread));
    Object::builder(geometry).matrix(matrix).margin([0.0, 0.0, 0.1][random.below(3)]).build()
}

#[test]
fn rotating_sweeps_agree_with_fine_steps() -> Result<(), Error> {
    const TICKS: u16 = 300;
    let (mut random, mut later_hits, mut misses) = (Random(11), 0, 0);
    for case in 0..cases(20) * KINDS * KINDS {
        let kinds = [case % KINDS, case / KINDS % KINDS];
        let first = placed(geometry(kinds[0], &mut random)?, 2.5, &mut random)?;
        let second = placed(geometry(kinds[1], &mut random)?, 2.5, &mut random)?;
        let toward = (second.position() - first.position()) * random.between(0.0, 1.5);
        let mut motion = |drift: Vector3<f32>| {
            let angle = [0.0, 0.3, 3.0, 12.0][random.below(4)];
            Motion::linear(drift + random.in_cube(1.0))?.with_rotation(random.direction(), angle)
        };
        let mut motions = [motion(toward)?, motion(Vector3::zeros())?];
        let blocking_only = !first.intersects(&second) && random.below(3) == 0;
        if blocking_only {
            motions[0] = motions[0].blocking_only();
        }
        let pose =
            |t| Ok::<_, Error>((moved(&first, &motions[0], t)?, moved(&second, &motions[1], t)?));
        let hit = first.sweep_both(&motions[0], &second, &motions[1]);
        let case = format!("case {case}, {kinds:?}, {motions:?}: {hit:?}");

        let end = hit.map_or(1.0, |hit| hit.t);
        for tick in (0..=TICKS).filter(|_| end > 0.0) {
            let (first, second) = pose(end * f32::from(tick) / f32::from(TICKS))?;
            let depth = first.penetration(&second).map_or(0.0, |overlap| overlap.depth);
            assert!(depth < 1e-3, "{depth} deep at tick {tick} of {case}");
        }
        let Some(hit) = hit else {
            misses += 1;
            continue;
        };
        assert_eq!(hit.start == Start::Apart, !first.intersects(&second), "{case}");
        let (first, second) = pose(hit.t)?;
        assert!(first.distance(&second) < 1e-3, "early in {case}");
        if hit.t > 0.0 {
            later_hits += 1;
            for object in [&first, &second] {
                let point = at(Sphere::new(0.0)?, hit.point.into())?;
                assert!(point.distance(object) < 5e-3, "a stray point in {case}");
            }
            // Backing off along the normal opens a gap. On a surface it may be a face's normal.
            let mut backed = first.clone();
            backed.set_position(first.position() + hit.normal * 0.01)?;
            let convex = kinds.iter().all(|kind| !(5..=8).contains(kind));
            assert!(!convex || backed.distance(&second) > 0.009, "a wrong normal in {case}");
        }
    }
    assert!(later_hits > 500 && misses > 100, "{later_hits} hits and {misses} misses");
    Ok(())
}

#[test]
fn a_floor_that_spins_about_its_normal_misses_the_ceiling() -> Result<(), Error> {
    let floor = Object::new(HalfSpace::new(UP)?);
    let ceiling = at(HalfSpace::new([0.0, -1.0, 0.0])?, [0.0, 10.0, 0.0])?;
    assert_eq!(floor.sweep(&Motion::default().with_rotation(UP, 1.0)?, &ceiling), None);
    let rising = Motion::linear([0.0, 20.0, 0.0])?.with_rotation(UP, 1.0)?;
    assert_eq!(floor.sweep(&rising, &ceiling).map(|hit| hit.t), Some(0.5));
    Ok(())
}

#[test]
fn a_tilting_floor_reports_the_point_of_the_other_object() -> Result<(), Error> {
    let (floor, sunk) =
        (Object::new(HalfSpace::new(UP)?), at(Sphere::new(1.0)?, [0.0, 0.25, 0.0])?);
    let hit = floor.sweep(&Motion::default().with_rotation([1.0, 0.0, 0.0], 0.1)?, &sunk);
    assert_eq!(hit.map(|hit| hit.point), Some(Point3::new(0.0, -0.75, 0.0)));
    Ok(())
}
