//! Both movers go through a level with rejected parts as through one that was built without them.

use graze3d::shape::{Capsule, Compound, Cuboid, HeightField, Mesh, Voxels};
use graze3d::{Character, Error, Geometry, Mover, Object, Scene};

use crate::random::Random;
use crate::world::Vector;

fn keeps(child: usize, part: usize) -> bool {
    !(child + part).is_multiple_of(3)
}

/// A rough floor with all its parts, and with only those that are kept.
fn twins(kind: usize, random: &mut Random) -> Result<[Geometry; 2], Error> {
    Ok(match kind {
        0 => {
            let heights = [(); 25].map(|()| random.between(-0.6, 0.6));
            let field = HeightField::new([5, 5], [6.0; 2], heights)?;
            let kept =
                (0..32).filter(|part| keeps(0, *part)).filter_map(|part| field.triangle(part));
            let corners: Vec<_> = kept.flatten().collect();
            let triangles = (0..corners.len() as u32 / 3).map(|at| [0, 1, 2].map(|n| 3 * at + n));
            [field.into(), Mesh::from_triangles(corners, triangles)?.into()]
        }
        1 => {
            let tile = |at: usize| {
                let [x, z] = [at % 5, at / 5].map(|at| 1.2 * at as f32 - 2.4);
                let place = [x, random.between(-0.9, 0.1), z];
                Object::builder(Cuboid::new([1.2, 1.0, 1.2])?).position(place).build()
            };
            let tiles = (0..25).map(tile).collect::<Result<Vec<_>, _>>()?;
            let kept = (0..25).filter(|child| keeps(*child, 0)).map(|child| &tiles[child]);
            [Compound::new(&tiles)?.into(), Compound::new(kept)?.into()]
        }
        _ => {
            let heights = [(); 25].map(|()| 1 + random.below(4));
            let cells = |keeps: fn(usize, usize) -> bool| {
                Voxels::new([5, 4, 5], [1.2, 0.3, 1.2], |[x, y, z]| {
                    y < heights[x + 5 * z] && keeps(0, x + 5 * y + 20 * z)
                })
            };
            [cells(|_, _| true)?.into(), cells(keeps)?.into()]
        }
    })
}

#[test]
fn a_rejected_part_is_absent_to_both_movers() -> Result<(), Error> {
    let seeds = std::env::var("GRAZE3D_SEEDS").map_or(Ok(8), |count| count.parse());
    let shapes: [Geometry; 2] =
        [Capsule::new(0.4, 1.0)?.into(), Cuboid::new([0.8, 1.8, 0.8])?.into()];
    for seed in 0..3 * seeds.expect("GRAZE3D_SEEDS is a number") {
        let (mut random, mut scenes) = (Random(seed), [Scene::new(), Scene::new()]);
        for (scene, floor) in scenes.iter_mut().zip(twins(seed as usize % 3, &mut random)?) {
            scene.insert(Object::new(floor), ());
        }
        let holed = scenes[0].query().filter_parts(|_, child, part| keeps(child, part));
        let (built, mut characters) = (scenes[1].query(), [(); 2].map(|()| Character::default()));
        let start =
            random.in_cube(1.5).component_mul(&Vector::new(1.0, 0.2, 1.0)) + Vector::y() * 1.7;
        let mut body = Object::builder(&shapes[seed as usize % 2]).position(start).build()?;
        let (mut velocity, mover) = (Vector::zeros(), Mover::default());
        for frame in 0..30 {
            if frame % 10 == 0 {
                velocity = random.in_cube(4.0) - Vector::y() * 2.0;
            }
            velocity.y -= 0.6;
            let steps = [
                characters[0].advance(&holed, &body, velocity, 0.03)?,
                characters[1].advance(&built, &body, velocity, 0.03)?,
            ];
            let slides = [
                mover.move_and_slide(&holed, &body, velocity * 0.03)?,
                mover.move_and_slide(&built, &body, velocity * 0.03)?,
            ];
            let fits = [
                characters[0].fit(&holed, &body, Capsule::new(0.5, 1.2)?)?,
                characters[1].fit(&built, &body, Capsule::new(0.5, 1.2)?)?,
            ];
            let near = |[a, b]: [Vector; 2]| (a - b).amax() < 4e-3;
            let agree = near([0, 1].map(|at| steps[at].translation))
                && near([0, 1].map(|at| slides[at].translation))
                && near(fits.map(|fit| fit.unwrap_or(Vector::repeat(9.0))))
                && (steps[0].footing, slides[0].grounded) == (steps[1].footing, slides[1].grounded);
            assert!(agree, "seed {seed}, frame {frame}: {steps:?}, {slides:?}, {fits:?}");
            assert!(steps[0].hits().iter().all(|hit| keeps(hit.child, hit.part)), "seed {seed}");
            body.set_position(body.position() + steps[1].translation)?;
            velocity.y = steps[1].velocity.y;
        }
    }
    Ok(())
}
