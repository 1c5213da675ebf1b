//! A character among things that move.

use graze3d::shape::{Compound, Cuboid, Cylinder};
use graze3d::{Error, Footing, Object, ObjectId};

use crate::hero::{Hero, each_hero};
use crate::world::{RADIUS, SKIN, Vector};

/// A thin deck whose top is at the origin, with the hero on it.
fn board(hero: &mut Hero, x: f32) -> Result<ObjectId, Error> {
    let deck = hero.add(Cuboid::new([8.0, 0.2, 8.0])?, [0.0, -0.1, 0.0])?;
    hero.stand_at([x, 0.0, 0.0])?;
    Ok(deck)
}

#[test]
fn rides_lifts_and_rafts_at_any_speed() -> Result<(), Error> {
    let velocities = [[0.02, 0.0, 0.0], [2.0, 0.0, -1.0], [0.0, 40.0, 0.0], [30.0, -40.0, 0.0]];
    for velocity in velocities.map(Vector::from) {
        each_hero(|hero| {
            let deck = board(hero, 0.0)?;
            for frame in 1..=hero.frames(0.5) {
                let top = velocity * frame as f32 * hero.dt;
                hero.place(deck, [top.x, top.y - 0.1, top.z], 0.0)?;
                let step = hero.run([0.0; 2])?;
                assert_eq!(step.ground.map(|ground| ground.id), Some(deck), "{}", hero.name);
                hero.expect_foot([top.x, top.y + SKIN, top.z], SKIN);
                let error = (hero.local(step.ground_velocity) - velocity).amax() * hero.dt;
                hero.expect("should know the ground's speed", error < 6e-4);
                hero.expect("should have none of its own", hero.velocity.norm() < 1e-4);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn goes_round_with_a_turntable() -> Result<(), Error> {
    each_hero(|hero| {
        let table = hero.add(Cylinder::new(4.0, 0.2)?, [0.0, -0.1, 0.0])?;
        hero.stand_at([3.0, 0.0, 0.0])?;
        let mut turned = 0.0;
        for frame in 1..=hero.frames(2.0) {
            let angle = 4.0 * frame as f32 * hero.dt;
            hero.place(table, [0.0, -0.1, 0.0], angle)?;
            turned += hero.run([0.0; 2])?.ground_turn;
            hero.expect_foot([3.0 * angle.cos(), SKIN, -3.0 * angle.sin()], SKIN);
        }
        hero.expect(&format!("should turn by 8, not {turned}"), (turned - 8.0).abs() < 1e-3);
        Ok(())
    })
}

#[test]
fn rides_a_compounds_child_but_not_a_change_of_its_number() -> Result<(), Error> {
    let tiles = |places: &[f32]| {
        let tile =
            |x: &f32| Object::builder(Cuboid::new([2.0; 3])?).position([*x, -1.0, 0.0]).build();
        Compound::new(places.iter().map(tile).collect::<Result<Vec<_>, Error>>()?)
    };
    each_hero(|hero| {
        let id = hero.add(tiles(&[-2.0, 0.0, 2.5])?, [0.0; 3])?;
        hero.stand_at([0.0; 3])?;
        for places in [&[-2.0, 0.2, 2.5][..], &[0.2, 2.5]] {
            hero.scene
                .update(id, |object| tiles(places).map(|tiles| object.set_geometry(tiles)))?;
            assert_eq!(hero.run([0.0; 2])?.footing, Footing::Ground);
            hero.expect_foot([0.2, SKIN, 0.0], SKIN);
        }
        Ok(())
    })
}

#[test]
fn a_correction_of_a_riders_position_stands() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 0.0)?;
        for (x, correction) in [(0.05, 0.0), (0.1, 0.06)] {
            hero.place(deck, [x, -0.1, 0.0], 0.0)?;
            let foot = hero.foot() + Vector::x() * correction;
            hero.put_foot(foot.into())?;
            hero.run([0.0; 2])?;
        }
        hero.expect_foot([0.16, SKIN, 0.0], SKIN);
        Ok(())
    })
}

#[test]
fn a_wall_sweeps_a_fast_rider_off() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 0.0)?;
        let wall = hero.profile(&[[2.0, 0.5], [2.0, 9.0]])?;
        let mut was_hit = false;
        for frame in 1..=hero.frames(0.3) {
            hero.place(deck, [30.0 * frame as f32 * hero.dt, -0.1, 0.0], 0.0)?;
            was_hit |= hero.run([0.0; 2])?.hits().iter().any(|hit| hit.id == wall);
            hero.expect("should stay this side", hero.foot().x < 2.0 - RADIUS);
        }
        hero.expect("should be left behind", was_hit && hero.character.footing() == Footing::Air);
        Ok(())
    })
}

#[test]
fn a_separate_back_wall_does_not_overtake_a_rider() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 0.0)?;
        let wall = hero.add(Cuboid::new([0.1, 3.0, 8.0])?, [-0.46, 1.5, 0.0])?;
        for frame in 1..=hero.frames(0.3) {
            let x = 20.0 * frame as f32 * hero.dt;
            hero.place(deck, [x, -0.1, 0.0], 0.0)?;
            hero.place(wall, [x - 0.46, 1.5, 0.0], 0.0)?;
            hero.run([0.0; 2])?;
            hero.expect_foot([x, SKIN, 0.0], SKIN);
        }
        Ok(())
    })
}

#[test]
fn a_jump_with_the_grounds_velocity_lands_where_it_began() -> Result<(), Error> {
    for velocity in [[6.0, 0.0, 0.0], [1.0, 5.0, 0.0], [0.0, -3.0, 2.0]].map(Vector::from) {
        each_hero(|hero| {
            let (deck, mut top, mut most) = (board(hero, 0.0)?, Vector::zeros(), 0.0_f32);
            for frame in 0..hero.frames(1.0) {
                top += velocity * hero.dt;
                hero.place(deck, [top.x, top.y - 0.1, top.z], 0.0)?;
                if hero.character.footing() == Footing::Ground {
                    let jump = hero.local(hero.character.ground_velocity()) + Vector::y() * 6.0;
                    hero.velocity = if frame == 3 { jump } else { Vector::zeros() };
                }
                hero.run(hero.velocity.xz().into())?;
                most = most.max(hero.foot().y - top.y);
            }
            // Far from the origin, the ground's own steps are rounded.
            let slack = if hero.origin.x > 1e3 { 0.15 } else { 0.02 };
            hero.expect_foot([top.x, top.y + SKIN, top.z], slack);
            let apex = 0.9 - 3.0 * hero.dt + SKIN;
            hero.expect(&format!("should rise {apex}, not {most}"), (most - apex).abs() < slack);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn the_speed_of_a_sloping_deck_adds_nothing_to_a_jump() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = hero.slope(15.0, 0.0)?;
        hero.stand_at([0.0, 0.2, 0.0])?;
        let (start, mut most) = (hero.foot().y, 0.0_f32);
        for frame in 1..=hero.frames(0.5) {
            hero.place(deck, [10.0 * frame as f32 * hero.dt, 0.0, 0.0], 0.0)?;
            if frame == 3 {
                hero.velocity = Vector::new(10.0, 6.0, 0.0);
            }
            hero.run(hero.velocity.xz().into())?;
            most = most.max(hero.foot().y - start);
        }
        let apex = 0.9 - 3.0 * hero.dt;
        hero.expect(&format!("should rise {apex}, not {most}"), (most - apex).abs() < 0.03);
        Ok(())
    })
}

#[test]
fn ground_that_is_mirrored_does_not_carry_it_across() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 1.0)?;
        let mirrored = Vector::new(-1.0, 1.0, 1.0) * hero.scale;
        hero.scene.update(deck, |deck| deck.set_scale(mirrored))?;
        assert_eq!(hero.run([0.0; 2])?.footing, Footing::Ground, "{}", hero.name);
        hero.expect_foot([1.0, SKIN, 0.0], SKIN);
        Ok(())
    })
}

#[test]
fn stays_behind_when_the_ground_is_removed_or_teleported() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 0.0)?;
        let mut removed = hero.clone();
        removed.scene.remove(deck);
        hero.place(deck, [50.0, -0.1, 0.0], 0.0)?;
        for hero in [hero, &mut removed] {
            let step = hero.run([0.0; 2])?;
            assert!(step.footing == Footing::Air && step.ground_velocity == Vector::zeros());
            hero.expect_foot([0.0; 3], 0.03);
        }
        Ok(())
    })
}

#[test]
fn a_teleport_ends_the_ride_and_a_shift_of_everything_does_not() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 2.0)?;
        let shifted = hero.clone();
        hero.place(deck, [0.0, -0.1, 0.0], 0.1)?;
        hero.put_foot([40.0, 0.0, 0.0])?;
        assert_eq!(hero.run([0.0; 2])?.ground_turn, 0.0);
        hero.expect_foot([40.0, 0.0, 0.0], 0.03);
        for shift in [1.0, 100.0] {
            let mut hero = shifted.clone();
            hero.place(deck, [shift, -0.1, 0.05], 0.0)?;
            hero.put_foot([shift + 2.0, SKIN, 0.0])?;
            hero.run([0.0; 2])?;
            hero.expect_foot([shift + 2.0, SKIN, 0.05], SKIN);
        }
        Ok(())
    })
}

#[test]
fn pistons_push_it_until_it_is_crushed() -> Result<(), Error> {
    let pistons = [[0.1, 3.0, 4.0], [1.0, 1.0, 1.0], [2.0, 2.0, 2.0]];
    for (size, speed) in pistons.into_iter().flat_map(|size| [(size, 1.0), (size, 6.0)]) {
        each_hero(|hero| {
            hero.floor()?;
            hero.profile(&[[1.4, 0.0], [1.4, 9.0]])?;
            let at = |face: f32| [face - size[0] / 2.0, 0.9, 0.0];
            let piston = hero.add(Cuboid::new(size)?, at(-0.5))?;
            hero.stand_at([0.0; 3])?;
            let (mut face, mut contacts, mut reports) = (-0.5, 0, 0);
            while face < 0.61 {
                face = f32::min(face + speed * hero.dt, 0.64);
                hero.place(piston, at(face), 0.0)?;
                let step = hero.run([0.0; 2])?;
                contacts += usize::from(face > -RADIUS);
                reports += usize::from(step.hits().iter().any(|hit| hit.id == piston));
                let what = format!("{size:?} at {face}, {speed}: {step:?}");
                hero.expect(&what, (face - 0.6).abs() < 0.01 || step.crushed == (face > 0.6));
                let slack = if step.crushed { speed * hero.dt } else { 0.0 } + 2.0 * SKIN;
                hero.expect_foot([(face + RADIUS).clamp(0.0, 1.0), SKIN, 0.0], slack);
            }
            hero.expect("should be told", 3 * reports > contacts);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_swinging_door_pushes_it_aside() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        let door = hero.add(Cuboid::new([2.0, 2.2, 0.06])?, [1.0, 1.1, 0.0])?;
        hero.stand_at([1.2, 0.0, -0.6])?;
        for frame in 1..=hero.frames(0.6) {
            let (angle, before) = (3.0 * frame as f32 * hero.dt, hero.foot());
            hero.place(door, [angle.cos(), 1.1, -angle.sin()], angle)?;
            let step = hero.run([0.0; 2])?;
            hero.expect("should keep its feet", step.footing == Footing::Ground && !step.crushed);
            hero.expect("should not leap", (hero.foot() - before).norm() < 8.0 * hero.dt + SKIN);
        }
        hero.expect("should be moved", hero.foot().z < -1.3);
        Ok(())
    })
}

#[test]
fn a_lift_picks_it_up_and_a_ceiling_crushes_it() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        hero.profile(&[[-9.0, 3.0], [9.0, 3.0]])?;
        let lift = hero.add(Cuboid::new([4.0, 1.0, 4.0])?, [0.0, -0.7, 0.0])?;
        hero.stand_at([0.0; 3])?;
        for frame in 1..=hero.frames(0.6) {
            let top = 3.0 * frame as f32 * hero.dt - 0.2;
            hero.place(lift, [0.0, top - 0.5, 0.0], 0.0)?;
            let step = hero.run([0.0; 2])?;
            hero.expect_foot([0.0, top.clamp(0.0, 1.2), 0.0], 2.0 * SKIN);
            hero.expect(
                "should be crushed",
                (top - 1.2).abs() < 0.01 || step.crushed == (top > 1.2),
            );
        }
        Ok(())
    })
}

#[test]
fn a_clone_replays_bit_for_bit() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = board(hero, 2.0)?;
        let play = |hero: &mut Hero, from: u8| -> Result<Vec<_>, Error> {
            let step = |frame: u8| {
                let time = f32::from(frame) * hero.dt;
                hero.place(deck, [time, time - 0.1, 0.0], time)?;
                hero.run([0.5, 0.2])
            };
            (from..from + 10).map(step).collect()
        };
        play(hero, 0)?;
        assert_eq!(play(&mut hero.clone(), 10)?, play(hero, 10)?);
        Ok(())
    })
}
