//! The mover, in small scenes whose outcome follows from their geometry.

mod character;
mod crowds;
mod filters;
mod hero;
mod hops;
mod platforms;
mod properties;
#[path = "../../examples/support/random.rs"]
#[allow(dead_code)]
mod random;
mod world;

use graze3d::shape::{Capsule, Cuboid, Cylinder, HalfSpace, HeightField, Sphere};
use graze3d::{Error, Mover, Object, Scene};
use random::Random;
use world::{FALL, RADIUS, SKIN, Vector, each_world, worlds};

#[test]
fn slides_along_a_wall_and_reports_what_it_met() -> Result<(), Error> {
    each_world(|world| {
        let floor = world.floor()?;
        let wall = world.add(Cuboid::new([1.0, 9.0, 99.0])?, [2.0, 0.0, 0.0])?;
        world.put_foot([0.0, 0.05, 0.0])?;
        let slide = world.step([3.0, -1.0, 3.0])?;
        world.expect_foot([1.5 - RADIUS - SKIN, SKIN, 3.0], 2e-3);
        let ground = slide.ground.expect("it lands");
        assert!(slide.grounded && ground.id == floor);
        assert!((ground.normal - world.mover.up()).norm() < 1e-5);
        assert_eq!(slide.hits().iter().map(|hit| hit.id).collect::<Vec<_>>(), [floor, wall]);
        assert!((slide.hits()[1].normal + world.turn * Vector::x()).norm() < 1e-3);
        Ok(())
    })
}

#[test]
fn rests_on_walkable_slopes_and_keeps_its_pace_on_them() -> Result<(), Error> {
    for degrees in [0.0, 0.3, 10.0, 30.0, 45.0_f32] {
        each_world(|world| {
            let rise = 50.0 * degrees.to_radians().tan();
            world.profile(&[[-50.0, -rise], [0.5, rise / 100.0], [50.0, rise]])?;
            world.put_foot([0.0, 1.0, 0.0])?;
            world.walk([0.0, -0.3, 0.0], 5)?;
            world.expect("should land straight down", world.foot().xz().norm() < 1e-3);
            world.expect_rest([0.0, -0.001, 0.0])?;
            world.expect_rest([0.0, -5.0, 0.0])?;
            let start = world.foot();
            for pace in [0.0625, -0.0625, 1.0, -1.0] {
                let airborne = world.walk([pace, -0.001, pace / 2.0], 16)?;
                world.expect("should keep to the ground", airborne == 0);
                let run = 16.0 * pace.max(0.0);
                let way = Vector::new(run, run * rise / 50.0, run / 2.0);
                world.expect_foot((start + way).into(), 0.01);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn never_climbs_a_steep_slope_and_slides_down_one() -> Result<(), Error> {
    for (degrees, pace) in [(47.0, 0.02), (47.0, 1.0), (60.0, 0.1), (85.0, 0.1)] {
        each_world(|world| {
            world.floor()?;
            world.slope(degrees, 1.0)?;
            world.put_foot([0.0; 3])?;
            world.walk([pace, FALL, 0.0], 60)?;
            world.expect("should stay down", world.foot().y < 2.0 * SKIN);
            world.expect_rest([pace, FALL, 0.0])?;
            world.walk([pace, FALL, 0.125], 8)?;
            world.expect("should pass along it", (world.foot().z - 1.0).abs() < 0.01);
            world.put_foot([1.0 + 2.0 / f32::tan(degrees.to_radians()) - 0.5, 2.0, 0.0])?;
            let airborne = world.walk([pace, -0.1, 0.0], 60)?;
            world.expect("should slide off", airborne > 10 && world.foot().y < 2.0 * SKIN);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn the_slope_limit_can_be_raised() -> Result<(), Error> {
    each_world(|world| {
        world.mover = world.mover.with_slope_limit(65_f32.to_radians())?;
        world.floor()?;
        world.slope(60.0, 1.0)?;
        world.put_foot([0.0; 3])?;
        world.walk([0.125, FALL, 0.0], 24)?;
        world.expect("should climb", (world.foot().x - 3.0).abs() < 0.01 && world.foot().y > 3.4);
        Ok(())
    })
}

fn stairs(rise: f32, bevel: f32) -> Vec<[f32; 2]> {
    let step = |index: u8| {
        let (x, y) = (1.0 + 0.35 * f32::from(index), rise * f32::from(index));
        [[x, y], [x + bevel, y + rise]]
    };
    let ends = ([[-20.0, 0.0]], [[20.0, 5.0 * rise]]);
    ends.0.into_iter().chain((0..5).flat_map(step)).chain(ends.1).collect()
}

#[test]
fn walks_up_and_down_stairs_at_any_pace() -> Result<(), Error> {
    for (rise, bevel) in [(0.1, 0.0), (0.25, 0.0), (0.25, 0.1), (0.4, 0.0)] {
        for (pace, drift) in [(1.0 / 256.0, 0.0), (0.05, 0.0), (0.05, 0.1), (1.0, 0.0)] {
            each_world(|world| {
                world.profile(&stairs(rise, bevel))?;
                world.put_foot([0.0; 3])?;
                let (steps, case) = ((4.0 / pace) as usize, format!("{rise} {bevel} at {pace}"));
                let airborne = world.walk([pace, FALL, drift], steps)?;
                let top = (world.foot().y - 5.0 * rise).abs() < 2.0 * SKIN && world.foot().x > 3.7;
                world.expect(&format!("should climb {case}, {airborne}"), top && airborne == 0);
                let airborne =
                    world.walk([-pace.clamp(0.02, 0.1), FALL, 0.0], steps.clamp(40, 200))?;
                let bottom = world.foot().y < 2.0 * SKIN && airborne == 0;
                world.expect(&format!("should descend {case}, {airborne}"), bottom);
                Ok(())
            })?;
        }
    }
    Ok(())
}

#[test]
fn climbs_stairs_while_pressing_on_their_wall() -> Result<(), Error> {
    each_world(|world| {
        world.profile(&stairs(0.25, 0.0))?;
        world.plane([0.0, 0.0, -1.0], [0.0, 0.0, 0.5])?;
        world.put_foot([0.0; 3])?;
        world.walk([0.05, FALL, 0.05], 80)?;
        world.expect_foot([4.0, 1.25, 0.1], 0.2);
        Ok(())
    })
}

#[test]
fn a_step_stops_it_if_too_high_or_under_a_low_ceiling() -> Result<(), Error> {
    let cases =
        [(0.47, None, 9.0), (0.25, Some(0.2), 9.0), (0.3, Some(0.0), 9.0), (0.3, None, 1.9)];
    for (height, limit, ceiling) in cases {
        for pace in [0.02, 1.0] {
            each_world(|world| {
                if let Some(limit) = limit {
                    world.mover = world.mover.with_step_height(limit * world.scale)?;
                }
                world.floor()?;
                world.plane([0.0, -1.0, 0.0], [0.0, ceiling, 0.0])?;
                world.add(Cuboid::new([4.0, 2.0 * height, 9.0])?, [3.0, 0.0, 0.0])?;
                world.put_foot([0.0; 3])?;
                world.walk([pace, FALL, 0.0], 60)?;
                world.expect("should be stopped", world.foot().x < 0.8 && world.foot().y < 0.1);
                world.expect_rest([pace, FALL, 0.0])
            })?;
        }
    }
    Ok(())
}

#[test]
fn snaps_down_a_small_drop_only() -> Result<(), Error> {
    for (drop, snap, keeps_ground) in [(0.3, 0.45, true), (0.3, 0.0, false), (2.0, 0.45, false)] {
        each_world(|world| {
            world.mover = world.mover.with_snap_distance(snap * world.scale)?;
            world.profile(&[[-5.0, 0.0], [0.0, 0.0], [0.0, -drop], [5.0, -drop]])?;
            world.put_foot([-0.5, 0.0, 0.0])?;
            assert_eq!(world.step([1.0, 0.0, 0.0])?.grounded, keeps_ground);
            world.expect_foot([0.5, SKIN - if keeps_ground { drop } else { 0.0 }, 0.0], 2e-3);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn jumps_freely_beside_a_wall_until_the_ceiling() -> Result<(), Error> {
    each_world(|world| {
        world.floor()?;
        world.plane([-1.0, 0.0, 0.0], [RADIUS, 0.0, 0.0])?;
        world.plane([0.0, -1.0, 0.0], [0.0, 3.0, 0.0])?;
        world.put_foot([0.0; 3])?;
        assert!(world.step([0.1, FALL, 0.0])?.grounded);
        assert!(!world.step([0.1, 0.002, 0.0])?.grounded);
        assert_eq!(world.walk([0.1, 0.125, 0.125], 4)?, 4);
        world.expect_foot([-SKIN, SKIN + 0.502, 0.5], 2e-3);
        assert!(!world.step([0.0, 5.0, 1.0])?.grounded);
        world.expect_foot([-SKIN, 1.2 - SKIN, 1.5], 2e-3);
        Ok(())
    })
}

#[test]
fn comes_to_rest_in_corners() -> Result<(), Error> {
    for half_angle in [5.0, 20.0, 45.0, 80.0_f32] {
        for lean in [0.0, 0.3, -0.3] {
            each_world(|world| {
                let (sine, cosine) = half_angle.to_radians().sin_cos();
                world.floor()?;
                world.plane([-sine, lean, cosine], [15.0, 0.0, 0.0])?;
                world.plane([-sine, lean, -cosine], [15.0, 0.0, 0.0])?;
                world.put_foot([0.0, 0.0, 0.1])?;
                world.walk([0.4, FALL, 0.02], 60)?;
                world.expect("should reach the corner", world.foot().z.abs() < 0.02);
                world.expect_rest([0.4, FALL, 0.02])?;
                let corner = world.foot();
                world.step([-0.5, FALL, 0.0])?;
                world.expect_foot([corner.x - 0.5, SKIN, corner.z], SKIN);
                Ok(())
            })?;
        }
    }
    Ok(())
}

#[test]
fn stands_in_a_crease_between_steep_banks() -> Result<(), Error> {
    each_world(|world| {
        world.profile(&[[-5.0, 10.0], [0.0, 0.0], [5.0, 10.0]])?;
        world.put_foot([0.5, 3.0, 0.0])?;
        world.walk([0.0, -0.2, 0.0], 30)?;
        world.expect_rest([0.0, FALL, 0.0])?;
        let rest = world.foot();
        assert_eq!(world.walk([0.0, FALL, 0.125], 8)?, 0);
        world.expect_foot([0.0, rest.y, 1.0], SKIN);
        Ok(())
    })
}

#[test]
fn crosses_separate_tiles_at_full_pace() -> Result<(), Error> {
    each_world(|world| {
        for tile in 0..64 {
            let at = [(tile % 8) as f32, -0.5, (tile / 8) as f32];
            world.add(Cuboid::new([1.0; 3])?, at)?;
        }
        world.put_foot([0.0; 3])?;
        assert_eq!(world.walk([0.125, FALL, 0.0625], 48)?, 0);
        world.expect_foot([6.0, SKIN, 3.0], SKIN / 2.0);
        Ok(())
    })
}

#[test]
fn recovers_from_several_things_at_once() -> Result<(), Error> {
    each_world(|world| {
        world.floor()?;
        world.add(Cuboid::new([2.0, 9.0, 9.0])?, [1.2, 0.0, 0.0])?;
        world.plane([0.0, 0.0, 1.0], [0.0, 0.0, -0.1])?;
        world.put_foot([0.0, -0.3, 0.0])?;
        assert!(world.step([0.0; 3])?.grounded);
        world.expect_foot([-0.2 - SKIN, SKIN, 0.3 + SKIN], 2e-3);
        world.expect_rest([0.0; 3])
    })
}

#[test]
fn recovers_from_meshes_and_from_the_join_of_two_solids() -> Result<(), Error> {
    for sunk in [0.01, 0.3, 0.7] {
        each_world(|world| {
            world.add(HeightField::new([41, 41], [8.0, 8.0], [0.0; 41 * 41])?, [0.0; 3])?;
            world.put_foot([0.03, -sunk, 0.07])?;
            assert!(world.step([0.0; 3])?.grounded, "{} sunk {sunk}", world.name);
            world.expect("should come out on top", (world.foot().y - SKIN).abs() < SKIN / 2.0);
            world.expect("should stay near", world.foot().xz().norm() < 1.0);
            Ok(())
        })?;
    }
    each_world(|world| {
        world.profile(&[[-5.0, 0.0], [0.2, 0.0], [0.2, 5.0]])?;
        world.put_foot([0.0, -0.1, 0.0])?;
        world.step([0.0; 3])?;
        world.expect_foot([-0.2 - SKIN, SKIN, 0.0], 2e-3);
        world.add(Cuboid::new([20.0; 3])?, [50.0, 0.0, 0.0])?;
        world.add(Cuboid::new([20.0; 3])?, [70.0, 0.0, 0.0])?;
        world.put_foot([60.0, 9.3, 0.0])?;
        world.step([0.0; 3])?;
        world.expect_foot([60.0, 10.0 + SKIN, 0.0], SKIN);
        Ok(())
    })
}

#[test]
fn passes_along_a_corridor_narrower_than_its_skin() -> Result<(), Error> {
    each_world(|world| {
        world.floor()?;
        for side in [-1.0, 1.0] {
            world.plane([side, 0.0, 0.0], [-side * (RADIUS + SKIN / 3.0), 0.0, 0.0])?;
        }
        world.put_foot([0.0; 3])?;
        assert_eq!(world.walk([0.05, FALL, 0.125], 16)?, 0);
        world.expect_foot([0.0, SKIN, 2.0], SKIN);
        Ok(())
    })
}

#[test]
fn never_leaves_a_cluttered_room_or_enters_its_clutter() -> Result<(), Error> {
    for (seed, world) in worlds()?.iter_mut().enumerate() {
        let mut random = Random(seed as u64);
        world.profile(&[[-5.0, 0.0], [5.0, 0.0], [5.0, 6.0], [-5.0, 6.0], [-5.0, 0.0]])?;
        for side in [-1.0, 1.0] {
            world.plane([0.0, 0.0, side], [0.0, 0.0, -5.0 * side])?;
        }
        for index in 0..30 {
            let at = [random.between(-5.0, 5.0), 0.0, random.between(-5.0, 5.0)];
            let id = match index % 3 {
                0 => world.add(Sphere::new(random.between(0.1, 1.0))?, at)?,
                1 => world.add(Cylinder::new(random.between(0.1, 0.5), 2.0)?, at)?,
                _ => world.add(Cuboid::new(random.in_cube(2.0).abs())?, at)?,
            };
            world.scene.update(id, |object| object.set_orientation(random.orientation()))?;
        }
        world.put_foot([0.0, 3.0, 0.0])?;
        for _ in 0..150 {
            let pace = [0.02, 0.2, 30.0][random.below(3)];
            world.walk((random.in_cube(pace) - Vector::y() * pace / 2.0).into(), 6)?;
            world.expect("should be inside", world.foot().amax() < 5.0 && world.foot().y > 0.0);
        }
    }
    Ok(())
}

#[test]
fn sees_only_what_the_query_sees() -> Result<(), Error> {
    let mut scene = Scene::new();
    let walker = Object::new(Sphere::new(0.5)?);
    let id = scene.insert(walker.clone(), "walker");
    for (x, name) in [(2.0, "mist"), (4.0, "wall")] {
        scene
            .insert(Object::builder(Cuboid::new([1.0; 3])?).position([x, 0.0, 0.0]).build()?, name);
    }
    let query = scene.query().ignoring(id).filter(|_, name| *name != "mist");
    let slide =
        Mover::default().with_skin(0.1)?.move_and_slide(&query, &walker, [9.0, 0.0, 0.0])?;
    assert!((slide.translation - Vector::x() * 2.9).norm() < 1e-5);
    assert!(!slide.grounded && slide.ground.is_none());
    Ok(())
}

#[test]
fn refuses_bad_input_and_survives_extremes() -> Result<(), Error> {
    let (mover, mut scene) = (Mover::default(), Scene::new());
    let ground = Object::new(HalfSpace::new([0.0, 1.0, 0.0])?);
    scene.insert(ground.clone(), ());
    for bad in [f32::NAN, f32::INFINITY, -1e11] {
        assert!(mover.with_skin(bad).is_err() && mover.with_step_height(bad).is_err());
        assert!(mover.with_snap_distance(bad).is_err() && mover.with_slope_limit(bad).is_err());
        assert!(mover.with_up([0.0, bad, 0.0]).is_err());
        let ball = Object::new(Sphere::new(1.0)?);
        assert!(mover.move_and_slide(&scene.query(), &ball, [bad, 0.0, 0.0]).is_err());
    }
    assert!(mover.with_up([0.0; 3]).is_err() && mover.with_slope_limit(45.0).is_err());
    assert!(mover.move_and_slide(&scene.query(), &ground, [0.0; 3]).is_err());
    assert_eq!(mover.with_up([0.0, 0.0, 2.0])?.up(), Vector::z());
    assert_eq!((mover.skin(), mover.with_skin(0.5)?.skin()), (None, Some(0.5)));

    scene.insert(Object::new(Cuboid::new([1.0; 3])?), ());
    let (mut random, lengths) = (Random(5), [0.0, 1e-30, 1e-6, 1.0, 1e10]);
    for _ in 0..2000 {
        let [skin, step, snap, radius, place, pace] = [(); 6].map(|()| lengths[random.below(5)]);
        let mover = mover.with_skin(skin)?.with_step_height(step)?.with_snap_distance(snap)?;
        let mover = mover.with_slope_limit([0.0, 1.0, 90_f32.to_radians()][random.below(3)])?;
        let ball = Object::builder(Sphere::new(radius)?).position(random.in_cube(place)).build()?;
        let slide = mover.move_and_slide(&scene.query(), &ball, random.in_cube(pace))?;
        assert!(slide.translation.iter().all(|length| length.is_finite()));
    }
    Ok(())
}

#[test]
fn an_object_of_the_scene_does_not_meet_itself() -> Result<(), Error> {
    let mut scene = Scene::new();
    let id = scene.insert(Object::new(Capsule::new(RADIUS, 1.0)?), ());
    let walker = scene.get(id).expect("just inserted");
    let slide = Mover::default().move_and_slide(&scene.query(), walker, [0.5, 0.0, 0.0])?;
    assert_eq!((slide.translation, slide.hits()), (Vector::new(0.5, 0.0, 0.0), &[][..]));
    Ok(())
}
