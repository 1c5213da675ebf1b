//! Jumps and falls on ground that moves. At a steady speed they go as on ground that is still.

use graze3d::shape::{Compound, Cuboid, Cylinder};
use graze3d::{CharacterStep, Error, Footing, Object, ObjectId};

use crate::hero::{GRAVITY, Hero, each_hero};
use crate::properties::each_case;
use crate::world::{RADIUS, SKIN, Vector};

const JUMP: f32 = 6.0;
const DECK: [[f32; 3]; 2] = [[12.0, 0.2, 12.0], [0.0, -0.1, 0.0]];

/// Objects that move as one.
struct Vehicle {
    ids: Vec<ObjectId>,
    velocity: Vector,
    place: Vector,
}

/// A compound of blocks, each a size and a position.
fn blocks(hero: &mut Hero, blocks: &[[[f32; 3]; 2]]) -> Result<ObjectId, Error> {
    let block =
        |&[size, at]: &[[f32; 3]; 2]| Object::builder(Cuboid::new(size)?).position(at).build();
    hero.add(Compound::new(blocks.iter().map(block).collect::<Result<Vec<_>, _>>()?)?, [0.0; 3])
}

impl Vehicle {
    /// Puts the hero at the origin, and gets under way.
    fn start(hero: &mut Hero, ids: &[ObjectId], velocity: Vector) -> Result<Self, Error> {
        hero.name += &format!(", at {velocity:?}");
        hero.stand_at([0.0; 3])?;
        let mut vehicle = Self { ids: ids.to_vec(), velocity, place: Vector::zeros() };
        vehicle.step(hero)?;
        Ok(vehicle)
    }

    /// A frame of a game that keeps the velocity that it is given back.
    fn step(&mut self, hero: &mut Hero) -> Result<CharacterStep, Error> {
        self.place += self.velocity * hero.dt;
        self.ids.iter().try_for_each(|id| hero.place(*id, self.place.into(), 0.0))?;
        hero.velocity.y -= GRAVITY * hero.dt;
        let step = hero.advance()?;
        hero.expect("should be clear", !step.crushed && hero.is_clear());
        Ok(step)
    }

    /// Jumps, and gives the landing and the greatest height over the deck.
    fn hop(&mut self, hero: &mut Hero) -> Result<(CharacterStep, f32), Error> {
        hero.velocity += hero.local(hero.character.ground_velocity()) + Vector::y() * JUMP;
        self.land(hero)
    }

    fn land(&mut self, hero: &mut Hero) -> Result<(CharacterStep, f32), Error> {
        let mut most = 0.0_f32;
        for _ in 0..hero.frames(2.0) {
            let step = self.step(hero)?;
            most = most.max(self.foot(hero).y - SKIN);
            if step.footing == Footing::Ground {
                return Ok((step, most));
            }
            assert!(hero.character.ground_velocity() == Vector::zeros(), "{}", hero.name);
        }
        panic!("{}: should land", hero.name);
    }

    fn foot(&self, hero: &Hero) -> Vector {
        hero.foot() - self.place
    }
}

/// The error of a measured speed. Far from the origin, the ground's own steps are rounded.
fn blur(hero: &Hero) -> f32 {
    (if hero.origin.x > 1e3 { 1e-3 } else { 3e-5 }) / hero.dt
}

#[test]
fn hop_after_hop_keeps_up_with_the_ground() -> Result<(), Error> {
    each_case(|hero, random| {
        let deck = blocks(hero, &[DECK])?;
        let mut velocity = random.in_cube(20.0);
        velocity.y = random.between(-4.0, 12.0);
        let mut raft = Vehicle::start(hero, &[deck], velocity)?;
        hero.velocity = Vector::new(random.between(-2.0, 2.0), 0.0, random.between(-2.0, 2.0));
        let blur = blur(hero);
        for _ in 0..2 {
            let (from, walk, began) = (raft.foot(hero), hero.velocity, raft.place);
            let (step, height) = raft.hop(hero)?;
            let time = (raft.place - began).norm() / velocity.norm();
            let fall = step.ground.map_or(0.0, |ground| ground.blocked_speed / hero.scale);
            let errors = [
                (time - 2.0 * JUMP / GRAVITY).abs() - 2.0 * hero.dt - 0.01,
                (height - JUMP * JUMP / (2.0 * GRAVITY) + JUMP * hero.dt / 2.0).abs() - 0.02,
                (fall - JUMP).abs() - 2.0 * GRAVITY * hero.dt - 0.1 - blur,
                (raft.foot(hero) - from - walk * time).amax() - 2.0 * SKIN - blur,
                (hero.local(step.ground_velocity) - velocity).amax(),
                (hero.velocity - walk).amax(),
            ];
            hero.expect(&format!("{errors:?}"), errors.iter().all(|error| *error < blur));
        }
        Ok(())
    })
}

#[test]
fn a_fast_carriage_holds_a_jump_at_its_walls_and_roof() -> Result<(), Error> {
    each_case(|hero, random| {
        let wall = |x| [[0.1, 3.0, 12.0], [x, 1.5, 0.0]];
        let roof = [DECK[0], [0.0, random.between(2.2, 3.2), 0.0]];
        let carriage = blocks(hero, &[DECK, wall(-0.65), wall(0.65), roof])?;
        let velocity = Vector::new(random.between(20.0, 40.0), random.between(-3.0, 3.0), 0.0);
        let mut carriage = Vehicle::start(hero, &[carriage], velocity)?;
        for way in [-1.0, -1.0, 1.0] {
            hero.velocity = Vector::x() * way * random.between(3.0, 8.0);
            carriage.hop(hero)?;
            let off = carriage.foot(hero) - Vector::new(way * (0.6 - RADIUS - SKIN), SKIN, 0.0);
            let what = format!("off by {off:?} at {:?}", hero.velocity);
            hero.expect(
                &what,
                off.amax() < SKIN + blur(hero) && hero.velocity.amax() < 2.0 * blur(hero),
            );
        }
        Ok(())
    })
}

#[test]
fn cargo_stops_a_jump_on_the_deck_and_a_bridge_stops_it_in_the_world() -> Result<(), Error> {
    for is_cargo in [true, false] {
        each_hero(|hero| {
            let deck = blocks(hero, &[DECK])?;
            let block = blocks(hero, &[[[2.0, 3.0, 4.0], [2.0, 1.6, 0.0]]])?;
            let ids = &[deck, block][..1 + usize::from(is_cargo)];
            let mut raft = Vehicle::start(hero, ids, Vector::x() * 5.0)?;
            hero.velocity = Vector::x() * 3.0;
            raft.hop(hero)?;
            let (x, speed) = if is_cargo { (raft.place.x, 0.0) } else { (0.0, -5.0) };
            hero.expect_foot([x + 1.0 - RADIUS - SKIN, SKIN, 0.0], SKIN + blur(hero));
            hero.expect("should be stopped", (hero.velocity.x - speed).abs() < 2.0 * blur(hero));
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_fall_from_one_part_of_a_vehicle_to_another_keeps_up_with_it() -> Result<(), Error> {
    each_case(|hero, random| {
        let ledge = [[1.0; 3], [0.0, -0.5, 0.0]];
        let ship = blocks(hero, &[ledge, [DECK[0], [0.0, -1.1, 0.0]]])?;
        let mut ship = Vehicle::start(hero, &[ship], random.in_cube(30.0))?;
        let (walk, mut steps) = (Vector::x() * 4.0, 0.0);
        let began = ship.place;
        hero.velocity = walk;
        while ship.step(hero)?.footing == Footing::Ground {
            steps += 1.0;
            hero.expect("should walk off", steps * hero.dt < 0.3);
        }
        let (step, _) = ship.land(hero)?;
        let time = (ship.place - began).norm() / ship.velocity.norm();
        let off = ship.foot(hero) - walk * time - Vector::y() * (SKIN - 1.0);
        let known = (hero.local(step.ground_velocity) - ship.velocity).amax() < blur(hero);
        hero.expect(&format!("off by {off:?}: {step:?}"), known && off.amax() < 0.05);
        hero.expect("should walk on", (hero.velocity - walk).amax() < 1e-3);
        Ok(())
    })
}

#[test]
fn a_jump_that_barely_rises_leaves_a_lift_that_sinks_fast() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = blocks(hero, &[DECK])?;
        let mut lift = Vehicle::start(hero, &[deck], Vector::new(5.0, -9.0, 0.0))?;
        hero.velocity = Vector::new(5.0, 0.01 + GRAVITY * hero.dt, 0.0);
        let (_, height) = lift.land(hero)?;
        let apex = 81.0 / (2.0 * GRAVITY) + 4.5 * hero.dt;
        hero.expect(&format!("should rise {apex}, not {height}"), (height - apex).abs() < 0.04);
        hero.expect("should land where it began", lift.foot(hero).amax() < 0.04);
        Ok(())
    })
}

#[test]
fn a_jump_from_a_turntable_goes_straight_and_does_not_turn() -> Result<(), Error> {
    each_hero(|hero| {
        let table = hero.add(Cylinder::new(5.0, 0.2)?, [0.0, -0.1, 0.0])?;
        hero.stand_at([2.0, 0.0, 0.0])?;
        hero.velocity = Vector::new(0.0, JUMP, -4.0);
        for frame in 1..=hero.frames(0.5) {
            let time = frame as f32 * hero.dt;
            hero.place(table, [0.0, -0.1, 0.0], 2.0 * time)?;
            let step = hero.run([0.0, -4.0])?;
            hero.expect("should not turn", frame == 1 || step.ground_turn == 0.0);
            hero.expect_foot([2.0, hero.foot().y, -4.0 * time], 0.03);
        }
        Ok(())
    })
}

#[test]
fn a_jump_ashore_keeps_nothing_of_the_ground_that_it_left() -> Result<(), Error> {
    each_hero(|hero| {
        let deck = blocks(hero, &[[[40.0, 0.2, 1.0], DECK[1]]])?;
        let shore = blocks(hero, &[[[40.0, 0.2, 9.0], [0.0, -0.1, 5.1]]])?;
        let mut raft = Vehicle::start(hero, &[deck], Vector::x() * 10.0)?;
        hero.velocity = Vector::z() * 4.0;
        let (step, _) = raft.hop(hero)?;
        assert!(step.ground.is_some_and(|ground| ground.id == shore), "{}", hero.name);
        let kept = (hero.velocity - Vector::new(10.0, 0.0, 4.0)).amax() < blur(hero);
        hero.expect("should keep its speed", kept && step.ground_velocity == Vector::zeros());
        Ok(())
    })
}
