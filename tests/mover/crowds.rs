//! Characters that meet each other.

use graze3d::shape::Cuboid;
use graze3d::{Character, Error, Footing, Object, ObjectId};

use crate::hero::{GRAVITY, Hero, each_hero};
use crate::world::{HALF_HEIGHT, RADIUS, SKIN, Vector};

struct Crowd<'a> {
    hero: &'a mut Hero,
    members: Vec<(ObjectId, Character)>,
    /// Whether all look at the scene before any moves, as on several threads.
    is_simultaneous: bool,
}

impl<'a> Crowd<'a> {
    fn new(hero: &'a mut Hero, places: &[[f32; 2]], is_simultaneous: bool) -> Result<Self, Error> {
        hero.floor()?;
        hero.name += &format!(", {} at once: {is_simultaneous}", places.len());
        let mut members = Vec::new();
        for &[x, z] in places {
            let mut body = hero.walker.clone();
            body.set_position(hero.point([x, HALF_HEIGHT + SKIN, z]))?;
            members.push((hero.scene.insert(body, ()), hero.character.clone()));
        }
        Ok(Self { hero, members, is_simultaneous })
    }

    fn body(&self, index: usize) -> &Object {
        self.hero.scene.get(self.members[index].0).expect("none is removed")
    }

    /// Gives the longest move, when each walks at its speed along x.
    fn step(&mut self, speed: impl Fn(usize) -> f32) -> Result<f32, Error> {
        let (mut moves, mut longest) = (Vec::new(), 0.0_f32);
        for index in 0..self.members.len() {
            let (hero, (id, character)) = (&mut *self.hero, &mut self.members[index]);
            let velocity = Vector::new(speed(index), -GRAVITY * hero.dt, 0.0);
            let (body, velocity) = (hero.scene.get(*id), hero.turn * velocity * hero.scale);
            let body = body.expect("none is removed");
            let step = character.advance(&hero.scene.query(), body, velocity, hero.dt)?;
            assert!(step.footing == Footing::Ground && !step.crushed, "{}: {step:?}", hero.name);
            let position = body.position() + step.translation;
            longest = longest.max((position - body.position()).norm() / hero.scale);
            moves.push((*id, position));
            if !self.is_simultaneous || index + 1 == self.members.len() {
                for (id, position) in moves.drain(..) {
                    hero.scene.update(id, |body| body.set_position(position))?;
                }
            }
        }
        Ok(longest)
    }

    fn deepest(&self) -> f32 {
        let pairs = (0..self.members.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let overlaps = pairs.filter_map(|(a, b)| self.body(a).penetration(self.body(b)));
        overlaps.map(|overlap| overlap.depth / self.hero.scale).fold(0.0, f32::max)
    }
}

#[test]
fn overlapping_characters_part_at_a_limited_speed() -> Result<(), Error> {
    let spawns: [&[[f32; 2]]; 3] = [&[[0.0; 2], [0.5, 0.1]], &[[0.0; 2]; 2], &[[0.0; 2]; 7]];
    for (places, is_simultaneous) in spawns.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        each_hero(|hero| {
            let (frames, most) = (hero.frames(3.0), 1.8 * hero.dt + 2.0 * SKIN);
            let mut crowd = Crowd::new(hero, places, is_simultaneous)?;
            for _ in 0..frames {
                let longest = crowd.step(|_| 0.0)?;
                assert!(longest <= most, "{}: moved {longest}", crowd.hero.name);
                if longest == 0.0 {
                    break;
                }
            }
            // In a heap, some may end just touching.
            let (deepest, moved) = (crowd.deepest(), crowd.step(|_| 0.0)?);
            let allowed = if places.len() > 2 { SKIN } else { 0.0 };
            assert!(deepest <= allowed && moved == 0.0, "{}: {deepest} deep", crowd.hero.name);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_crowd_in_a_corridor_comes_to_rest() -> Result<(), Error> {
    // Some start inside each other, and none can pass another.
    let places = [[-1.7, 0.1], [-1.2, -0.1], [-0.3, 0.15], [0.6, -0.05], [1.0, 0.0], [1.9, 0.1]];
    for is_simultaneous in [false, true] {
        each_hero(|hero| {
            for side in [-1.0, 1.0] {
                hero.plane([0.0, 0.0, side], [0.0, 0.0, -side * (RADIUS + 0.2)])?;
            }
            let frames = hero.frames(0.5);
            let mut crowd = Crowd::new(hero, &places, is_simultaneous)?;
            let inward = |index: usize| if index < 3 { 3.0 } else { -3.0 };
            let before = crowd.deepest();
            for _ in 0..4 * frames {
                crowd.step(inward)?;
            }
            let path = (0..frames).map(|_| crowd.step(inward)).sum::<Result<f32, _>>()?;
            let (name, after) = (&crowd.hero.name, crowd.deepest());
            assert!(path < SKIN && after <= before, "{name}: moved {path}, {after} deep");
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn one_stands_on_the_head_of_another() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        let shape = hero.walker.geometry().clone();
        let other = hero.add(shape, [0.0, HALF_HEIGHT, 0.0])?;
        hero.stand_at([0.0, 1.8, 0.0])?;
        assert_eq!(hero.run([0.0; 2])?.ground.map(|ground| ground.id), Some(other));
        hero.expect_foot([0.0, 1.8 + SKIN, 0.0], SKIN);
        Ok(())
    })
}

#[test]
fn a_fall_past_anothers_shoulder_does_not_enter_it() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        let shape = hero.walker.geometry().clone();
        hero.add(shape, [0.0, HALF_HEIGHT, 0.0])?;
        hero.put_foot([-0.7, 1.85, 0.2])?;
        hero.run_for([0.5, 0.1], 1.0).map(drop)
    })
}

#[test]
fn a_piston_pushes_a_queue_along() -> Result<(), Error> {
    each_hero(|hero| {
        let piston = hero.add(Cuboid::new([1.0, 4.0, 4.0])?, [-1.0, 2.0, 0.0])?;
        let (frames, dt) = (hero.frames(1.0), hero.dt);
        let mut crowd = Crowd::new(hero, &[[0.85, 0.0], [0.0; 2], [1.7, 0.0]], false)?;
        for frame in 1..=frames {
            crowd.hero.place(piston, [frame as f32 * dt - 1.0, 2.0, 0.0], 0.0)?;
            crowd.step(|_| 0.0)?;
            assert!(crowd.deepest() < 6.0 * dt + SKIN, "{}: {}", crowd.hero.name, crowd.deepest());
        }
        Ok(())
    })
}

#[test]
fn a_piston_crushes_it_against_a_statue_of_its_own_build() -> Result<(), Error> {
    each_hero(|hero| {
        hero.floor()?;
        let shape = hero.walker.geometry().clone();
        hero.add(shape, [0.85, HALF_HEIGHT, 0.0])?;
        let piston = hero.add(Cuboid::new([1.0, 4.0, 4.0])?, [-1.0, 2.0, 0.0])?;
        for side in [-1.0, 1.0] {
            hero.plane([0.0, 0.0, side], [0.0, 0.0, -side * (RADIUS + 0.02)])?;
        }
        hero.stand_at([0.0; 3])?;
        let mut is_crushed = false;
        for frame in 1..=hero.frames(0.55) {
            hero.place(piston, [frame as f32 * hero.dt - 1.0, 2.0, 0.0], 0.0)?;
            is_crushed = hero.advance()?.crushed;
        }
        hero.expect("should be crushed", is_crushed && hero.foot().x < RADIUS);
        Ok(())
    })
}

#[test]
fn one_that_does_not_stop_pushes_at_its_own_speed() -> Result<(), Error> {
    for speed in [1.0, 5.0] {
        each_hero(|hero| {
            hero.floor()?;
            let shape = hero.walker.geometry().clone();
            let other = hero.add(shape, [-0.85, HALF_HEIGHT, 0.0])?;
            hero.stand_at([0.0; 3])?;
            for side in [-1.0, 1.0] {
                hero.plane([0.0, 0.0, side], [0.0, 0.0, -side * (RADIUS + 0.02)])?;
            }
            let mut x = -0.85;
            for _ in 0..hero.frames(0.6) {
                x += speed * hero.dt;
                hero.place(other, [x, HALF_HEIGHT, 0.0], 0.0)?;
                assert!(!hero.advance()?.crushed, "{}", hero.name);
            }
            hero.expect_foot([x + 2.0 * RADIUS, SKIN, 0.0], 0.03);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_room_that_is_too_full_comes_to_rest() -> Result<(), Error> {
    let places = [[-1.0, 0.0], [-0.7, 0.0], [0.1, 0.0], [0.95, 0.0]];
    for is_simultaneous in [false, true] {
        each_hero(|hero| {
            for side in [-1.0, 1.0] {
                hero.plane([0.0, 0.0, side], [0.0, 0.0, -side * (RADIUS + SKIN)])?;
                hero.plane([side, 0.0, 0.0], [-side * 1.45, 0.0, 0.0])?;
            }
            let frames = hero.frames(0.5);
            let mut crowd = Crowd::new(hero, &places, is_simultaneous)?;
            (0..4 * frames).try_for_each(|_| crowd.step(|_| 0.0).map(drop))?;
            for _ in 0..frames {
                let moved = crowd.step(|_| 0.0)?;
                assert!(moved < SKIN / 8.0, "{}: moved {moved}", crowd.hero.name);
            }
            assert!(crowd.deepest() < 0.12, "{}: {} deep", crowd.hero.name, crowd.deepest());
            Ok(())
        })?;
    }
    Ok(())
}
