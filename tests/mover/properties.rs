//! Random ledges, wedges, leaning walls and squeezes, as solids, compounds and meshes, at 30 to
//! 240 Hz. `GRAZE3D_SEEDS` lengthens the run.

use graze3d::shape::{Compound, Cuboid, HeightField, Polytope, Voxels};
use graze3d::{Error, Footing, Geometry, Object};

use crate::hero::{GRAVITY, Hero};
use crate::random::Random;
use crate::world::{RADIUS, SKIN, Vector, worlds};

const STEP_HEIGHT: f32 = 0.45;

pub fn each_case(test: impl Fn(&mut Hero, &mut Random) -> Result<(), Error>) -> Result<(), Error> {
    let seeds = std::env::var("GRAZE3D_SEEDS").map_or(Ok(8), |count| count.parse());
    for seed in 0..seeds.expect("GRAZE3D_SEEDS is a number") {
        for (index, world) in (0..).zip(worlds()?) {
            let mut random = Random(100 * seed + index);
            let mut hero = Hero::new(world, 30.0 * random.between(0.0, 3.0).exp2());
            hero.name += &format!(", seed {seed}");
            test(&mut hero, &mut random)?;
        }
    }
    Ok(())
}

/// A bar along z with this convex outline in x and y, made in one of three ways.
fn bar(hero: &mut Hero, random: &mut Random, outline: &[[f32; 2]]) -> Result<(), Error> {
    let hull = |ends: [f32; 2]| {
        Polytope::new(ends.into_iter().flat_map(|z| outline.iter().map(move |&[x, y]| [x, y, z])))
    };
    let way = random.below(3);
    hero.name += &format!(", way {way} {outline:?}");
    match way {
        0 => hero.add(hull([-20.0, 20.0])?, [0.0; 3]),
        1 => {
            let halves = [hull([-20.0, 0.3])?, hull([0.3, 20.0])?].map(Object::new);
            hero.add(Compound::new(halves)?, [0.0; 3])
        }
        _ => hero.profile(&[outline, &outline[..1]].concat()),
    }
    .map(drop)
}

/// A ledge at x = 0, whose top edge is set back by `lean`.
fn ledge(hero: &mut Hero, random: &mut Random, height: f32, lean: f32) -> Result<(), Error> {
    hero.floor()?;
    bar(hero, random, &[[0.0, 0.0], [lean, height], [30.0, height], [30.0, 0.0]])
}

/// Runs on, and holds that it never hangs in the air.
fn fly(hero: &mut Hero, level: [f32; 2], seconds: f32) -> Result<(), Error> {
    for _ in 0..hero.frames(seconds) {
        let (before, fall) = (hero.foot(), (GRAVITY * hero.dt - hero.velocity.y) * hero.dt);
        let step = hero.run(level)?;
        let fell = before.y - hero.foot().y > 0.25 * fall - 1e-3;
        let what = format!("should fall {fall} from {before:?} at {level:?}: {step:?}");
        hero.expect(&what, step.footing == Footing::Ground || fall <= 0.0 || fell);
    }
    Ok(())
}

fn heading(random: &mut Random, speeds: [f32; 2]) -> [f32; 2] {
    let (speed, angle) = (random.between(speeds[0], speeds[1]), random.between(-0.7, 0.7));
    [speed * angle.cos(), speed * angle.sin()]
}

#[test]
fn a_jump_at_a_ledge_lands_on_it_or_below_and_no_step_adds_to_it() -> Result<(), Error> {
    each_case(|hero, random| {
        let height = random.between(0.7, 2.0);
        let lean = height * [0.0, random.between(-0.2, 0.4)][random.below(2)];
        ledge(hero, random, height, lean)?;
        hero.stand_at([-random.between(0.8, 1.5), 0.0, 0.0])?;
        let (apex, level) = (height + random.between(-0.6, 0.2), heading(random, [2.0, 8.0]));
        hero.velocity.y = (2.0 * GRAVITY * apex).sqrt();
        fly(hero, level, 1.3)?;
        // A round foot rides over an edge that it meets within the slope limit.
        let reach = apex + RADIUS * (1.0 - 0.5_f32.sqrt()) + 3.0 * SKIN;
        let landed = hero.character.footing() == Footing::Ground;
        hero.expect(&format!("{apex}"), landed && (reach > height || hero.foot().y < 2.0 * SKIN));
        Ok(())
    })
}

#[test]
fn only_what_is_within_the_step_height_is_climbed() -> Result<(), Error> {
    each_case(|hero, random| {
        let is_low = random.below(2) == 0;
        let height = STEP_HEIGHT
            + if is_low { -random.between(0.01, 0.4) } else { random.between(0.02, 0.6) };
        let lean = height * random.between(-0.1, if is_low { 0.6 } else { 0.9 });
        ledge(hero, random, height, lean)?;
        hero.stand_at([-0.6, 0.0, 0.0])?;
        let level = heading(random, [1.5, 12.0]);
        for _ in 0..hero.frames(1.7 / level[0]) {
            let step = hero.run(level)?;
            let what = format!("{level:?}: {step:?}");
            hero.expect(&what, step.footing == Footing::Ground);
            let kept = (hero.velocity.x - level[0]).abs() < 1e-3;
            hero.expect(&what, if is_low { kept } else { hero.foot().y < 3.0 * SKIN });
        }
        hero.expect("should be up", !is_low || (hero.foot().y - height).abs() < 2.0 * SKIN);
        Ok(())
    })
}

#[test]
fn walking_off_a_bank_adds_no_sideways_motion() -> Result<(), Error> {
    each_case(|hero, random| {
        let height = random.between(0.1, 1.0);
        let lean = height * random.between(0.0, 1.2);
        ledge(hero, random, height, lean)?;
        hero.stand_at([lean + 0.1, height, 0.0])?;
        let [x, z] = heading(random, [1.0, 5.0]);
        let fall = -random.between(0.0, 0.006);
        for _ in 0..hero.frames(1.5 / x) {
            let (before, motion) = (hero.foot(), [-x * hero.dt, fall, z * hero.dt]);
            hero.step(motion)?;
            let extra = (hero.foot() - before - Vector::from(motion)).xz().norm();
            hero.expect(&format!("lurched {extra} in {motion:?}"), extra < 2.0 * SKIN);
        }
        Ok(())
    })
}

#[test]
fn a_fall_into_a_wedge_ends_at_rest() -> Result<(), Error> {
    each_case(|hero, random| {
        hero.floor()?;
        let gap = random.between(0.0, 0.6);
        for side in [-1.0, 1.0] {
            let (lean, top) = (random.between(0.0, 1.5), random.between(2.0, 2.6));
            let outline = [[gap, 0.0], [gap + lean, top], [9.0, top], [9.0, 0.0]];
            bar(hero, random, &outline.map(|[x, y]| [side * x, y]))?;
        }
        hero.put_foot([random.between(-0.5, 0.5), 2.7, 0.0])?;
        let level = [random.between(-2.0, 2.0), random.between(-2.0, 2.0)];
        fly(hero, level, 0.7)?;
        fly(hero, [0.0; 2], 1.0)?;
        let rest = hero.walker.position();
        let airborne = hero.run_for([0.0; 2], 0.1)?;
        hero.expect("should rest", airborne == 0 && hero.walker.position() == rest);
        Ok(())
    })
}

#[test]
fn a_squeeze_is_reported_and_throws_it_nowhere() -> Result<(), Error> {
    each_case(|hero, random| {
        let (depth, thickness) = (random.between(0.003, 0.15), random.between(0.02, 2.0));
        let slab = |[left, right]: [f32; 2], [low, high]: [f32; 2]| {
            [[left, low], [left, high], [right, high], [right, low]]
        };
        bar(hero, random, &slab([-9.0, 9.0], [-thickness, 0.0]))?;
        let is_low = random.below(2) == 0;
        if is_low {
            bar(hero, random, &slab([-9.0, 9.0], [1.8 - depth, 1.8 + thickness]))?;
        } else {
            let top = random.between(1.5, 5.0);
            bar(hero, random, &slab([-RADIUS - thickness, depth - RADIUS], [0.0, top]))?;
            bar(hero, random, &slab([RADIUS, RADIUS + thickness], [0.0, top]))?;
        }
        hero.put_foot([0.0, SKIN, 0.0])?;
        let slide = hero.mover.move_and_slide(&hero.scene.query(), &hero.walker, [0.0; 3])?;
        hero.expect(
            &format!("{slide:?}"),
            slide.crushed && hero.local(slide.translation).norm() < 0.2,
        );
        for _ in 0..3 {
            let step = hero.run(heading(random, [-9.0, 9.0]))?;
            let foot = hero.foot();
            let is_between = foot.y.abs() < 0.2 && (is_low || foot.x.abs() < 0.2);
            hero.expect(&format!("{step:?}"), step.crushed && is_between);
        }
        Ok(())
    })
}

#[test]
fn a_spawn_deep_in_a_pit_stays_above_the_terrain() -> Result<(), Error> {
    each_case(|hero, random| {
        let (steepness, is_round) = (random.between(1.0, 8.0), random.below(2) == 0);
        let height =
            |x: f32, z: f32| steepness * if is_round { x.abs() + z.abs() } else { x.abs() };
        let samples = (0..17 * 17).map(|at| [at % 17, at / 17].map(|at| at as f32 / 2.0 - 4.0));
        let heights = samples.map(|[x, z]| height(x, z));
        hero.add(HeightField::new([17, 17], [8.0, 8.0], heights)?, [0.0; 3])?;
        let [x, z] = [(); 2].map(|()| random.between(-0.2, 0.2));
        hero.put_foot([x, height(x, z) + random.between(-0.8, 0.5), z])?;
        for _ in 0..4 {
            let before = hero.foot();
            let step = hero.run([0.0; 2])?;
            let foot = hero.foot();
            let is_above = foot.y + 0.9 > height(foot.x, foot.z);
            let what = format!("{steepness} from {before:?}: {step:?}");
            hero.expect(&what, is_above && (foot - before).norm() < 1.9);
        }
        Ok(())
    })
}

#[test]
fn a_body_that_is_buried_stays_and_is_crushed() -> Result<(), Error> {
    each_case(|hero, random| {
        hero.add(Cuboid::new([20.0; 3])?, [0.0; 3])?;
        let foot = random.in_cube(5.0).into();
        hero.put_foot(foot)?;
        assert!(hero.advance()?.crushed, "{}", hero.name);
        hero.expect_foot(foot, 2.0 * SKIN);
        Ok(())
    })
}

#[test]
fn a_body_that_is_buried_neither_falls_nor_walks_through_the_ground() -> Result<(), Error> {
    let grounds: [Geometry; 2] =
        [Cuboid::new([12.0; 3])?.into(), Voxels::new([12; 3], [1.0; 3], |_| true)?.into()];
    each_case(|hero, random| {
        hero.add(&grounds[random.below(2)], [0.0; 3])?;
        let foot = random.in_cube(1.0).into();
        hero.put_foot(foot)?;
        for _ in 0..3 {
            let step = hero.run(heading(random, [-9.0, 9.0]))?;
            assert!(step.crushed && step.velocity.norm() == 0.0, "{}: {step:?}", hero.name);
        }
        hero.expect_foot(foot, SKIN / 4.0);
        Ok(())
    })
}
