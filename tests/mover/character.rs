//! A character's velocity and reports, on ground that stands still.

use graze3d::shape::{Capsule, Compound, Cuboid, HalfSpace, HeightField, Mesh, Polytope, Sphere};
use graze3d::{Character, Error, Footing, Geometry, Layers, Mover, Object, Scene};

use crate::hero::{GRAVITY, Hero, each_hero};
use crate::random::Random;
use crate::stairs;
use crate::world::{RADIUS, SKIN, Vector};

#[test]
fn stairs_neither_launch_nor_slow_it() -> Result<(), Error> {
    for (rise, bevel, speed) in [(0.15, 0.0, 9.0), (0.25, 0.1, 4.0), (0.4, 0.0, 2.5)] {
        each_hero(|hero| {
            hero.profile(&stairs(rise, bevel))?;
            hero.stand_at([0.0; 3])?;
            for way in [speed, -speed] {
                for _ in 0..hero.frames(3.6 / speed) {
                    let step = hero.run([way, 0.0])?;
                    hero.expect("should stay grounded", step.footing == Footing::Ground);
                    let kept = (hero.velocity - Vector::x() * way).norm() < 1e-4;
                    hero.expect(&format!("should keep {way} on {rise}: {step:?}"), kept);
                    let mut normals = step.hits().iter().map(|hit| hit.normal);
                    hero.expect("no wall", normals.all(|it| it.dot(&hero.mover.up()) > 0.7));
                }
                let height = if way > 0.0 { 5.0 * rise } else { 0.0 };
                hero.expect("should arrive", (hero.foot().y - height).abs() < 2.0 * SKIN);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn walls_ceilings_and_floors_take_what_they_block() -> Result<(), Error> {
    each_hero(|hero| {
        let floor = hero.floor()?;
        let wall = hero.add(Cuboid::new([1.0, 9.0, 99.0])?, [1.5, 0.0, 0.0])?;
        let ceiling = hero.plane([0.0, -1.0, 0.0], [0.0, 2.3, 0.0])?;
        hero.stand_at([0.0; 3])?;
        hero.run_for([3.0, 4.0], 0.3)?;
        let step = hero.run([3.0, 4.0])?;
        let hit = step.hits().iter().find(|hit| hit.id == wall).expect("it meets the wall");
        hero.expect("should be blocked by 3", (hit.blocked_speed / hero.scale - 3.0).abs() < 0.01);
        hero.expect("should slide", (hero.velocity - Vector::z() * 4.0).norm() < 0.01);

        hero.velocity.y = 8.0;
        let (mut bumps, mut landing) = (0, 0.0);
        while landing == 0.0 {
            let step = hero.run([-1.0, 0.0])?;
            if let Some(hit) = step.ceiling {
                bumps += 1;
                assert!(hit.id == ceiling && hit.blocked_speed / hero.scale > 5.0);
                hero.expect("should stop rising", (hero.velocity + Vector::x()).norm() < 1e-3);
            }
            assert!(step.ground.is_none_or(|ground| ground.id == floor));
            landing = step.ground.map_or(0.0, |ground| ground.blocked_speed / hero.scale);
        }
        let expected = (2.0 * GRAVITY * 0.49).sqrt();
        hero.expect("should land from 0.49", bumps == 1 && (landing - expected).abs() < 0.7);
        Ok(())
    })
}

#[test]
fn a_ramp_under_a_ceiling_stops_it_as_a_wall_does() -> Result<(), Error> {
    each_hero(|hero| {
        hero.slope(20.0, 0.0)?;
        hero.plane([0.0, -1.0, 0.0], [0.0, 2.5, 0.0])?;
        hero.stand_at([0.0, 0.2, 0.0])?;
        assert_eq!(hero.run_for([4.0, 1.0], 0.7)?, 0, "{}", hero.name);
        hero.expect("should slide along", (hero.velocity - Vector::z()).norm() < 0.01);
        Ok(())
    })
}

/// The greatest height over a slope of this gradient, and the time in the air.
fn jump(hero: &mut Hero, gradient: f32, speed: f32) -> Result<[f32; 2], Error> {
    let height = |hero: &Hero| hero.foot().y - gradient * hero.foot().x;
    let (start, mut most, mut time) = (height(hero), 0.0_f32, 0.0);
    hero.velocity.y += 5.0;
    while hero.run([speed, 0.0])?.footing == Footing::Air {
        (most, time) = (most.max(height(hero) - start), time + hero.dt);
    }
    Ok([most, time])
}

#[test]
fn a_jump_clears_a_slope_as_it_does_a_floor() -> Result<(), Error> {
    for (degrees, speed) in [(0.0, 6.0), (15.0, 3.0), (40.0, 9.0_f32)] {
        each_hero(|hero| {
            hero.slope(degrees, 0.0)?;
            hero.stand_at([0.0, 0.4, 0.0])?;
            hero.run_for([speed, 0.0], 0.1)?;
            let [height, time] = jump(hero, f32::tan(degrees.to_radians()), speed)?;
            let (apex, what) = (0.625 - 2.5 * hero.dt, format!("{degrees}: {height}, {time}"));
            hero.expect(&what, (height - apex).abs() < 0.03 && (time - 0.47).abs() < 0.045);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn the_end_of_a_ramp_does_not_launch_a_jump() -> Result<(), Error> {
    each_hero(|hero| {
        hero.profile(&[[-5.0, -4.0], [0.0, 0.0], [20.0, 0.0]])?;
        hero.stand_at([-1.5, -0.7, 0.0])?;
        hero.run_for([6.0, 0.0], 0.1)?;
        let foot = hero.foot().y;
        let [height, _] = jump(hero, 0.0, 6.0)?;
        // The last step over the ramp may end past it.
        hero.expect("should stay low", foot + height < 0.625 + 4.8 * hero.dt);
        Ok(())
    })
}

#[test]
fn a_jump_at_a_wall_gains_nothing_from_the_slope_below() -> Result<(), Error> {
    each_hero(|hero| {
        hero.slope(35.0, 0.0)?;
        hero.plane([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])?;
        hero.stand_at([0.0, 0.4, 0.0])?;
        hero.run_for([8.0, 0.0], 0.2)?;
        let [height, _] = jump(hero, 0.0, 8.0)?;
        hero.expect(&format!("rose {height}"), (0.5..0.625).contains(&height));
        Ok(())
    })
}

#[test]
fn crosses_a_floor_at_full_speed_however_it_is_made() -> Result<(), Error> {
    let places = || (0..36).map(|at| [at % 6, at / 6].map(|at| at as f32 - 2.5));
    let corners = |[x, z]: [f32; 2]| {
        (0..8).map(move |at| {
            [x - 0.5 + (at & 1) as f32, -(at >> 1 & 1) as f32, z - 0.5 + (at >> 2) as f32]
        })
    };
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let quads = (0..36).flat_map(|tile| sides.map(|side| side.map(|at| 8 * tile + at)));
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let hulls = places().map(|at| Polytope::new(corners(at))).collect::<Result<Vec<_>, _>>()?;
    let rim = (0..48).map(|at| (at as f32 * 7.5).to_radians().sin_cos());
    let fan = [[0.0; 3]].into_iter().chain(rim.map(|(x, z)| [9.0 * x, 0.0, 9.0 * z]));
    let floors: [Vec<Geometry>; 5] = [
        vec![Mesh::from_triangles(places().flat_map(corners), triangles)?.into()],
        vec![Mesh::from_triangles(fan, (0..48).map(|at| [0, 1 + at, 1 + (at + 1) % 48]))?.into()],
        vec![HeightField::new([2, 41], [12.0; 2], [0.0; 82])?.into()],
        vec![Compound::new(hulls.iter().cloned().map(Object::new))?.into()],
        hulls.into_iter().map(Geometry::from).collect(),
    ];
    for (index, floor) in floors.iter().enumerate() {
        each_hero(|hero| {
            floor.iter().try_for_each(|piece| hero.add(piece, [0.0; 3]).map(drop))?;
            // It starts sunk in, or just touching, with its side at a join.
            for (depth, level) in [(0.0, [6.0, 0.0]), (0.02, [5.0, 2.0])] {
                hero.put_foot([-1.398, -depth, -0.4])?;
                hero.character = Character::new(hero.mover);
                for _ in 0..hero.frames(0.3) {
                    let step = hero.run(level)?;
                    let tilts = step.hits().iter().map(|hit| hit.normal.cross(&hero.mover.up()));
                    let is_flat = tilts.map(|tilt| tilt.norm()).all(|tilt| tilt < 2e-3);
                    let what = format!("floor {index}, {depth} deep: {step:?}");
                    hero.expect(&what, is_flat && step.footing == Footing::Ground);
                }
                hero.expect_foot([0.3 * level[0] - 1.398, SKIN, 0.3 * level[1] - 0.4], 0.02);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn slides_down_a_steep_slope_as_without_friction() -> Result<(), Error> {
    each_hero(|hero| {
        hero.slope(55.0, 0.0)?;
        hero.put_foot([0.0; 3])?;
        let dt = std::mem::replace(&mut hero.dt, 0.0);
        assert_eq!(hero.advance()?.footing, Footing::Steep, "{}", hero.name);
        hero.dt = dt;
        let start = hero.foot().y;
        for _ in 0..hero.frames(1.0) {
            let step = hero.run([2.0, 0.0])?;
            hero.expect("should slide", step.footing == Footing::Steep && step.ground.is_none());
        }
        let expected = GRAVITY / 2.0 * 55_f32.to_radians().sin().powi(2);
        hero.expect("should gather speed", ((start - hero.foot().y) / expected - 1.0).abs() < 0.06);
        Ok(())
    })
}

#[test]
fn says_whether_there_is_room_to_stand_up() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        hero.add(Cuboid::new([2.0, 0.1, 9.0])?, [2.0, 1.3, 0.0])?;
        hero.stand_at([0.0; 3])?;
        let (standing, crouched) = (hero.walker.geometry().clone(), Capsule::new(RADIUS, 0.2)?);
        let change = |hero: &mut Hero, shape: graze3d::Geometry| {
            let shift = hero.character.fit(&hero.scene.query(), &hero.walker, &shape)?;
            let Some(shift) = shift else { return Ok(None) };
            let position = hero.walker.position() + shift;
            hero.walker.set_geometry(shape);
            hero.walker.set_position(position)?;
            Ok::<_, Error>(Some((hero.local(shift).y * 100.0).round()))
        };
        assert_eq!(change(hero, crouched.into())?, Some(-40.0));
        assert_eq!(hero.run_for([4.0, 0.0], 0.5)?, 0);
        assert_eq!(change(hero, standing.clone())?, None);
        assert_eq!(hero.run_for([4.0, 0.0], 0.4)?, 0);
        assert_eq!(change(hero, standing)?, Some(40.0));
        hero.expect_foot([3.6, SKIN, 0.0], 0.06);
        Ok(())
    })
}

#[test]
fn a_wider_foot_fits_on_a_slope() -> Result<(), Error> {
    let mut scene = Scene::new();
    scene.insert(Object::new(HalfSpace::new([-0.6, 0.8, 0.0])?), ());
    let id =
        scene.insert(Object::builder(Sphere::new(0.4)?).position([0.0, 0.51, 0.0]).build()?, ());
    let ball = scene.get(id).expect("just inserted");
    let shift = Character::default().fit(&scene.query(), ball, Cuboid::new([0.8; 3])?)?;
    // The uphill edge is 0.3 above the slope's height at the middle.
    assert!(shift.is_some_and(|shift| (0.19..0.21).contains(&shift.y) && shift.x == 0.0));
    Ok(())
}

#[test]
fn passes_through_what_it_does_not_collide_with() -> Result<(), Error> {
    let mut scene = Scene::new();
    let pickup = Object::builder(Cuboid::new([1.0; 3])?).layers(Layers::from_bits(2));
    scene.insert(pickup.position([2.0, 0.0, 0.0]).build()?, ());
    scene.insert(Object::builder(Cuboid::new([1.0; 3])?).position([5.0, 0.0, 0.0]).build()?, ());
    let mut body = Object::new(Sphere::new(0.5)?);
    body.set_collides_with(Layers::FIRST);
    let step = Character::default().advance(&scene.query(), &body, [9.0, 0.0, 0.0], 1.0)?;
    let slide = Mover::default().move_and_slide(&scene.query(), &body, [9.0, 0.0, 0.0])?;
    assert!((step.translation.x - 3.99).abs() < 1e-3 && (slide.translation.x - 0.99).abs() < 1e-3);
    Ok(())
}

#[test]
fn passes_through_an_ignored_pair() -> Result<(), Error> {
    let mut scene = Scene::new();
    let shield = Object::builder(Cuboid::new([1.0; 3])?).position([2.0, 0.0, 0.0]).build()?;
    let [shield, id] = [shield, Object::new(Sphere::new(0.5)?)].map(|it| scene.insert(it, ()));
    scene.ignore_pair(id, shield)?;
    let (body, query) = (scene.get(id).expect("just inserted"), scene.query().ignoring(id));
    let step = Character::default().advance(&query, body, [9.0, 0.0, 0.0], 1.0)?;
    let slide = Mover::default().move_and_slide(&query, body, [9.0, 0.0, 0.0])?;
    assert!(step.translation.x == 9.0 && slide.translation.x < 1.0);
    assert!(Character::default().fit(&query, body, Cuboid::new([4.0, 1.0, 1.0])?)?.is_some());
    Ok(())
}

#[test]
fn a_zero_step_keeps_all_and_a_bad_one_changes_nothing() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        hero.stand_at([0.0; 3])?;
        let (before, position) = (hero.character.clone(), hero.walker.position());
        let Hero { world, character, .. } = hero;
        let mut advance = |velocity: [f32; 3], dt: f32| {
            character.advance(&world.scene.query(), &world.walker, velocity, dt)
        };
        for bad in [f32::NAN, f32::INFINITY, -1e11] {
            assert!(advance([bad, 0.0, 0.0], 0.0).is_err() && advance([0.0; 3], bad).is_err());
        }
        assert!(advance([0.0; 3], -1e-9).is_err() && advance([1e9; 3], 1e9).is_err());
        assert_eq!(hero.character, before);
        (hero.dt, hero.velocity) = (0.0, Vector::x());
        assert_eq!(hero.advance()?.footing, Footing::Ground);
        assert!(hero.walker.position() == position && (hero.velocity.x - 1.0).abs() < 1e-5);
        Ok(())
    })
}

#[test]
fn survives_extremes() -> Result<(), Error> {
    let (mut scene, mut character) = (Scene::new(), Character::default());
    let ground = Object::new(HalfSpace::new([0.0, 1.0, 0.0])?);
    assert!(character.advance(&scene.query(), &ground, [0.0; 3], 1.0).is_err());
    assert!(character.fit(&scene.query(), &ground, Sphere::new(1.0)?).is_err());
    assert!(character.clone().with_parting_speed(-1.0).is_err());
    let floor = scene.insert(ground, ());
    scene.insert(Object::new(Sphere::new(1.0)?), ());
    let (mut random, lengths) = (Random(5), [0.0, 1e-38, 1e-6, 1.0, 1e5, 1e10]);
    for _ in 0..1000 {
        let [skin, radius, place] = [(); 3].map(|()| lengths[random.below(6)]);
        character.set_mover(Mover::default().with_skin(skin)?);
        let mut ball =
            Object::builder(Sphere::new(radius)?).position(random.in_cube(place)).build()?;
        for _ in 0..3 {
            let [speed, dt, shift] = [(); 3].map(|()| lengths[random.below(5)]);
            scene.update(floor, |floor| floor.set_position(random.in_cube(shift)))?;
            let step = character.advance(&scene.query(), &ball, random.in_cube(speed), dt)?;
            let vectors = [step.translation, step.velocity, step.ground_velocity];
            assert!(vectors.iter().flatten().all(|number| number.is_finite()), "{step:?}");
            // It may leave the range of positions.
            _ = ball.set_position(ball.position() + step.translation);
        }
    }
    Ok(())
}
