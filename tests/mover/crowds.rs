//! Characters that meet each other.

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
            longest = longest.max(step.translation.norm() / hero.scale);
            moves.push((*id, body.position() + step.translation));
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
    let spawns: [&[[f32; 2]]; 3] = [&[[0.0; 2], [0.5, 0.1]], &[[0.0; 2]; 2], &[[0.0; 2]; 5]];
    for (places, is_simultaneous) in spawns.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        each_hero(|hero| {
            let (frames, most) = (hero.frames(1.5), 1.8 * hero.dt + 1e-3);
            let mut crowd = Crowd::new(hero, places, is_simultaneous)?;
            for _ in 0..frames {
                let longest = crowd.step(|_| 0.0)?;
                assert!(longest <= most, "{}: moved {longest}", crowd.hero.name);
                if longest == 0.0 {
                    break;
                }
            }
            assert_eq!((crowd.deepest(), crowd.step(|_| 0.0)?), (0.0, 0.0), "{}", crowd.hero.name);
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
