//! Blocking sweeps pass internal edges, stop at real ones, and never sink.

use graze3d::nalgebra::UnitQuaternion;
use graze3d::shape::{Compound, Cuboid, Cylinder, HeightField, Point, Polytope, Segment, Sphere};
use graze3d::{Error, Geometry, Motion, Object, Start};

use crate::floors::{self, bodies, coordinate, scene_of, standing, tiles, tilted};
use crate::random::Random;
use crate::{UP, Vector, at, blocking, cases, moved};

const SUNK: [f32; 4] = [0.0, 1e-4, 0.003, 0.02];

fn level() -> UnitQuaternion<f32> {
    UnitQuaternion::identity()
}

fn heading(random: &mut Random) -> Vector {
    Vector::new(coordinate(random, 2.0), 0.0, coordinate(random, 2.0))
}

/// Fails with the first few of the cases that went wrong.
#[track_caller]
fn expect_none(wrong: &[String]) {
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n")
    );
}

#[test]
fn a_flat_floor_has_one_normal_however_it_is_made() -> Result<(), Error> {
    let (mut random, mut wrong) = (Random(1), Vec::new());
    for (name, objects) in floors::flat()? {
        for tilt in [level(), random.orientation()] {
            let (scene, up) = (scene_of(&objects, tilt)?, tilt * Vector::y());
            for (case, geometry) in bodies()?.iter().cycle().take(cases(108)).enumerate() {
                let sunk = SUNK[case % 4];
                let body = tilted(&standing(geometry, -sunk, &mut random)?, tilt)?;
                let along = tilt * heading(&mut random);
                let mut above = body.clone();
                above.set_position(body.position() + up * (0.25 + sunk))?;
                let spin = |motion: Motion| motion.with_rotation(up, 2.0);
                let drop = along - up * 0.5;
                for (what, body, motion, t) in [
                    ("slide", &body, blocking(along)?, None),
                    ("spin", &body, spin(blocking(along)?)?, None),
                    ("press", &body, blocking(along - up * 0.05)?, Some(0.0)),
                    ("screw", &body, spin(blocking(along - up * 0.05)?)?, Some(0.0)),
                    ("land", &above, blocking(drop)?, Some(0.5)),
                    ("plain land", &above, Motion::linear(drop)?, Some(0.5)),
                    ("twirl down", &above, spin(blocking(drop)?)?, Some(0.5)),
                ] {
                    let hit = scene.query().sweep(body, &motion).map(|(_, hit)| hit);
                    // Only a blocking sweep joins separate objects, and a plain one is rougher.
                    let error = if what == "plain land" { 0.06 } else { 2e-3 };
                    let is_right = match (hit, t) {
                        (Some(_), _) if what == "plain land" && objects.len() > 1 => true,
                        (Some(hit), Some(t)) => {
                            (hit.t - t).abs() < 2e-3 && (hit.normal - up).norm() < error
                        }
                        (hit, t) => hit.is_none() && t.is_none(),
                    };
                    if !is_right {
                        let (place, turn) = (tilt.inverse() * body.position(), tilt.angle());
                        let hit = hit.map(|hit| (hit.t, tilt.inverse() * hit.normal));
                        wrong.push(format!(
                            "{name} at {turn}, {what} {case}: {geometry:?} at {place:?}, {sunk} deep: {hit:?}"
                        ));
                    }
                }
            }
        }
    }
    expect_none(&wrong);
    Ok(())
}

#[test]
fn a_wheel_rolls_over_every_floor() -> Result<(), Error> {
    let mut random = Random(2);
    for (name, objects) in floors::flat()? {
        let scene = scene_of(&objects, level())?;
        for sunk in SUNK {
            let position = [coordinate(&mut random, 2.0), 0.5 - sunk, coordinate(&mut random, 2.0)];
            let mut wheel = at(Cylinder::new(0.5, 0.5)?, position)?;
            wheel.set_orientation([1.0, 0.0, 0.0, 1.0])?;
            let roll = blocking([3.0, 0.0, 0.0])?.with_rotation([0.0, 0.0, -1.0], 6.0)?;
            assert_eq!(scene.query().sweep(&wheel, &roll), None, "{name}, {sunk} deep");
            let hit = scene.query().sweep(&at(Cuboid::new([1.0; 3])?, position)?, &roll);
            let digs_in = hit.is_some_and(|(_, hit)| hit.t < 1e-3 && hit.normal.y > 0.9999);
            assert!(digs_in, "{name}, {sunk} deep: {hit:?}");
        }
    }
    Ok(())
}

#[test]
fn a_kerb_blocks_even_if_it_is_lower_than_the_body_is_sunk() -> Result<(), Error> {
    for height in [0.005, 2.0] {
        let mut blocks = tiles();
        blocks.extend((-6..6).map(|z| [[3.0, 0.0, z as f32], [4.0, height, z as f32 + 1.0]]));
        for (name, objects) in floors::made_of(&blocks)? {
            let scene = scene_of(&objects, level())?;
            for (sunk, across) in SUNK.into_iter().flat_map(|sunk| [(sunk, 0.0), (sunk, 1.3)]) {
                let block = at(Cuboid::new([1.0; 3])?, [0.5, 0.5 - sunk, 0.5])?;
                let straight = blocking([4.0, 0.0, across])?;
                for motion in [straight, straight.with_rotation(UP, 1e-4)?] {
                    let (_, hit) = scene.query().sweep(&block, &motion).expect(name);
                    let is_right = (hit.t - 0.5).abs() < 1e-4 && hit.normal.x < -0.9999;
                    assert!(is_right && hit.start == Start::Apart, "{name}, {sunk} deep: {hit:?}");
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_slides_down_a_corridor_that_it_is_sunk_in_or_fills() -> Result<(), Error> {
    let wall = |x: f32| (-6..6).map(move |z| [[x, 0.0, z as f32], [x + 1.0, 2.0, z as f32 + 1.0]]);
    // The room between the walls, and how far the body is from the first.
    for (room, gap) in [(3.0, -0.01), (3.0, 0.0), (1.0, 0.0), (0.98, -0.01)] {
        let mut blocks = tiles();
        blocks.extend(wall(-1.0).chain(wall(room)).chain([[[0.0, 0.0, 4.0], [3.0, 2.0, 5.0]]]));
        for (name, objects) in floors::made_of(&blocks)? {
            let scene = scene_of(&objects, level())?;
            let shapes: [Geometry; 3] = [
                Cuboid::new([1.0; 3])?.into(),
                Sphere::new(0.5)?.into(),
                Cylinder::new(0.5, 1.0)?.into(),
            ];
            for (shape, sunk) in shapes.iter().flat_map(|shape| SUNK.map(|sunk| (shape, sunk))) {
                let body = at(shape, [0.5 + gap, 0.5 - sunk, -2.5])?;
                let sweep = |motion| Ok(scene.query().sweep(&body, &blocking(motion)?));
                let case = format!("{name}, {room} wide, {shape:?} {sunk} deep");
                assert_eq!(sweep([0.0, 0.0, 5.0])?, None, "{case}");
                let (_, end) = sweep([0.0, 0.0, 8.0])?.expect(&case);
                assert!((end.t - 0.75).abs() < 1e-4 && end.normal.z < -0.999, "{case}: {end:?}");
                let (_, side) = sweep([-0.3, 0.0, 3.0])?.expect(&case);
                assert!(side.t == 0.0 && side.normal.x > 0.999, "{case}: {side:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_foot_of_a_ramp_has_the_normal_of_the_ramp() -> Result<(), Error> {
    let (mut random, mut wrong) = (Random(3), Vec::new());
    for slope in [0.02, 0.1, 0.4] {
        let height = |index: usize| slope * (index % 17).saturating_sub(12) as f32;
        let field = HeightField::new([17, 17], [16.0; 2], (0..17 * 17).map(height))?;
        let wedge = |z: f32| {
            let side = |z| [[4.0, -1.0, z], [4.0, 0.0, z], [8.0, 4.0 * slope, z], [8.0, -1.0, z]];
            Ok(Object::new(Polytope::new([side(z), side(z + 2.0)].concat())?))
        };
        let solids = (-4..4)
            .map(|z| 2.0 * z as f32)
            .flat_map(|z| [wedge(z), floors::cuboid([[-8.0, -1.0, z], [4.0, 0.0, z + 2.0]])]);
        let solids = Compound::new(solids.collect::<Result<Vec<_>, Error>>()?)?;
        let normal = Vector::new(-slope, 1.0, 0.0).normalize();
        for (name, ground) in [("field", Object::new(field)), ("solids", Object::new(solids))] {
            for (case, geometry) in bodies()?.iter().cycle().take(cases(72)).enumerate() {
                let body = standing(geometry, -SUNK[case % 4], &mut random)?;
                let straight =
                    blocking([7.0 - body.position().x, 0.0, coordinate(&mut random, 2.0)])?;
                for motion in [straight, straight.with_rotation(UP, 0.5)?] {
                    let hit = body.sweep(&motion, &ground);
                    if hit.is_none_or(|hit| (hit.normal - normal).norm() > 3e-3) {
                        let hit = hit.map(|hit| (hit.t, hit.normal));
                        let turn = motion.rotation().y;
                        wrong.push(format!(
                            "{name} at {slope}, {case} by {turn}: {geometry:?}: {hit:?}"
                        ));
                    }
                }
            }
        }
    }
    expect_none(&wrong);
    Ok(())
}

#[test]
fn what_has_no_thickness_does_not_slip_through_a_seam() -> Result<(), Error> {
    let needle = Segment::new([0.0; 3], [0.0, 1.0, 0.0])?;
    for (name, objects) in floors::flat()? {
        let scene = scene_of(&objects, level())?;
        for thin in [Geometry::from(Point::new([0.0; 3])?), needle.into()] {
            for [x, z] in [[0.0, 0.0], [0.3, 0.0], [1.0, 1.0]] {
                let hit =
                    scene.query().sweep(&at(&thin, [x, 1.0, z])?, &blocking([0.0, -4.0, 0.0])?);
                let lands =
                    hit.is_some_and(|(_, hit)| (hit.t - 0.25).abs() < 1e-4 && hit.normal.y > 0.999);
                assert!(lands, "{name}, {thin:?} at {x}, {z}: {hit:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_needle_that_is_sunk_in_a_seam_slides_out_of_it() -> Result<(), Error> {
    let needle = Segment::new([0.0; 3], [0.0, 1.0, 0.0])?;
    for (name, objects) in floors::made_of(&tiles())? {
        let scene = scene_of(&objects, level())?;
        for [x, z] in [[0.0, 0.0], [0.3, 0.0], [1.0, 1.0]] {
            let needle = at(needle, [x, -0.02, z])?;
            assert_eq!(scene.query().sweep(&needle, &blocking([-2.0, 0.0, 1.5])?), None, "{name}");
            let hit = scene.query().sweep(&needle, &blocking([-2.0, -0.1, 1.5])?);
            assert!(
                hit.is_some_and(|(_, hit)| hit.t < 1e-3 && hit.normal.y > 0.999),
                "{name}: {hit:?}"
            );
        }
    }
    Ok(())
}

/// Far from the origin, a turning contact blocks when it has sunk by little more than a rounding.
#[test]
fn a_corner_that_turns_into_a_far_floor_gets_its_normal() -> Result<(), Error> {
    let (mut random, mut wrong) = (Random(5), Vec::new());
    let floor = at(HeightField::new([13, 13], [12.0; 2], [0.0; 169])?, [3000.0; 3])?;
    let mut cube = Object::new(floors::closed(&[[[-0.5; 3], [0.5; 3]]])?);
    for case in 0..cases(200) {
        cube.set_orientation(random.orientation())?;
        cube.set_position([0.0; 3])?;
        // The lowest corner is put on a seam, where it has the most edges to meet.
        let corners =
            floors::corners([[-0.5; 3], [0.5; 3]]).map(|at| cube.orientation() * Vector::from(at));
        let lowest = corners.into_iter().min_by(|a, b| a.y.total_cmp(&b.y)).expect("it has eight");
        cube.set_position(Vector::new(3000.3, 2999.98, 3000.0) - lowest)?;
        let screw = blocking([2.0, -0.1, 0.0])?.with_rotation(UP, 0.01)?;
        let hit = cube.sweep(&screw, &floor);
        if hit.is_none_or(|hit| hit.normal.xz().norm() > 2e-3) {
            wrong.push(format!("{case}: {hit:?}"));
        }
    }
    expect_none(&wrong);
    Ok(())
}

fn rough_ground(kind: usize, height: f32, random: &mut Random) -> Result<Object, Error> {
    if kind == 0 {
        let heights = [(); 81].map(|()| random.between(-height, height));
        return Ok(Object::new(HeightField::new([9, 9], [8.0, 8.0], heights)?));
    }
    let mut raised = |[low, [x, _, z]]: floors::Block| [low, [x, random.between(0.0, height), z]];
    let blocks: Vec<_> = tiles().into_iter().map(&mut raised).collect();
    Ok(if kind == 1 {
        Object::new(floors::closed(&blocks)?)
    } else {
        let solids = blocks.into_iter().map(floors::cuboid);
        Object::new(Compound::new(solids.collect::<Result<Vec<_>, Error>>()?)?)
    })
}

/// Each body is set down and then pressed in, so that a lift of that much frees it.
#[test]
fn a_blocking_sweep_sinks_no_deeper_than_it_starts() -> Result<(), Error> {
    let (mut random, mut wrong, mut ends) = (Random(4), Vec::new(), [0; 2]);
    for round in 0..cases(36) {
        let bump = [0.02, 0.1, 0.4][round / 3 % 3];
        let ground = rough_ground(round % 3, bump, &mut random)?;
        for (case, geometry) in bodies()?.iter().cycle().take(45).enumerate() {
            let mut body = standing(geometry, 1.0, &mut random)?;
            let fall = body.sweep(&blocking([0.0, -2.0, 0.0])?, &ground).expect("it lands").t;
            let sunk = [-0.05, 0.0, 1e-4, 0.003, 0.02][case % 5];
            body.set_position(body.position() - Vector::y() * (2.0 * fall + sunk))?;
            let path = heading(&mut random) * 0.5 + Vector::y() * random.between(-bump, bump);
            let angle = [0.0, 0.0, 0.2, 1.5][random.below(4)];
            let axis = [Vector::y(), random.direction()][random.below(2)];
            let motion = blocking(path)?.with_rotation(axis, angle)?;
            let hit = body.sweep(&motion, &ground);
            ends[usize::from(hit.is_some())] += 1;

            let (end, mut deepest) = (hit.map_or(1.0, |hit| hit.t), 0f32);
            for tick in (1..=24u8).filter(|_| end > 0.0) {
                let body = moved(&body, &motion, end * f32::from(tick) / 24.0)?;
                deepest = deepest.max(body.penetration(&ground).map_or(0.0, |found| found.depth));
            }
            let stops_well = hit.is_none_or(|hit| {
                // No face of the gentlest height field is steeper than this.
                let is_ghost = round % 9 == 0 && hit.normal.xz().norm() > 0.06;
                moved(&body, &motion, end).is_ok_and(|body| body.distance(&ground) < 1e-4)
                    && (angle != 0.0 || hit.normal.dot(&path) < 0.0)
                    && !is_ghost
            });
            if deepest > 1.05 * sunk.max(0.0) + 3e-4 || !stops_well {
                let hit = hit.map(|hit| (hit.t, hit.normal));
                wrong.push(format!(
                    "{round}, {case}: {geometry:?} {sunk} deep, by {path:?} and {angle}: {deepest} deep, {hit:?}"
                ));
            }
        }
    }
    expect_none(&wrong);
    assert!(ends.iter().all(|&count| count > 300), "{ends:?}");
    Ok(())
}
