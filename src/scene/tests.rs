//! Every part of the core stays sound under random calls.

use alloc::vec::Vec;

use super::{ContactOptions, ObjectId, Scene};
use crate::random::Random;
use crate::shape::{Cuboid, HalfSpace, HeightField, Sphere};
use crate::storage::Keyed;
use crate::tree::{Box3, pair_key};
use crate::{Error, Geometry, Layers, Motion, Object};

fn pick<T: Copy>(random: &mut Random, items: impl Iterator<Item = T>) -> T {
    let items: Vec<T> = items.collect();
    items[random.below(items.len())]
}

fn some_id(scene: &Scene, random: &mut Random) -> ObjectId {
    pick(random, scene.iter().map(|(id, ..)| id))
}

fn edit(
    scene: &mut Scene,
    random: &mut Random,
    shapes: &[Geometry],
    half: f32,
) -> Result<(), Error> {
    let (id, space) = (some_id(scene, random), pick(random, scene.spaces()));
    let (place, shape) = (random.in_cube(half), &shapes[random.below(shapes.len())]);
    match random.below(40) {
        0..4 => _ = scene.insert(Object::builder(shape).position(place).build()?, ()),
        4..8 if scene.len() > 4 => drop(scene.remove(id)),
        8 => _ = scene.new_space(),
        9 => drop(scene.remove_space(space)),
        10 => drop(scene.set_parent_space(space, pick(random, scene.spaces()))),
        11 => {
            scene.set_self_collision(space, space == scene.root_space() || random.below(2) == 0)?
        }
        12..15 => scene.set_space(id, space)?,
        15..18 => {
            let pairs: Vec<_> = scene.collisions_of(id, scene.root_space())?.collect();
            if let Some(&(_, other)) = pairs.first() {
                scene.ignore_pair(id, other)?;
            }
        }
        18 => scene.update(id, |object| {
            object.set_layers(Layers::from_bits(random.bits() & 3));
            Ok(())
        })?,
        19 => scene.update(id, |object| {
            object.set_geometry(shape);
            Ok(())
        })?,
        20 if random.below(4) == 0 => {
            let floor = Object::builder(HalfSpace::new([0.0, 1.0, 0.0])?)
                .position([0.0, -half, 0.0])
                .build()?;
            scene.update(id, |object| Ok(core::mem::replace(object, floor)))?;
        }
        21 => drop(scene.edit_heights(id, |field| field.set_height([1, 1], place.y / half))),
        22 if random.below(4) == 0 => scene.shift_origin(random.in_cube(0.3))?,
        23 => drop(scene.impacts([(id, Motion::linear(place / half)?)])?),
        24..28 => scene.update(id, |object| object.set_position(place))?,
        _ => scene
            .update(id, |object| object.set_position(object.position() + place / half / 8.0))?,
    }
    Ok(())
}

/// The cache must have every pair that may meet and whose fat AABBs overlap by more than a point.
fn assert_has_every_pair(scene: &Scene) {
    let core = &scene.core;
    let keys: Vec<u64> = core.pairs.iter().map(Keyed::key).collect();
    for slot in core.store.slots().map(|slot| slot as u32) {
        let fat = |slot| Box3::from(core.store.entry(slot).fat);
        let is_bounded = |slot| !core.store.instance(slot).geometry.is_half_space();
        core.broad_phase.each_near(&fat(slot), None, &mut |other| {
            let overlap = (fat(slot).min.simd_lt(fat(other).max)
                & fat(other).min.simd_lt(fat(slot).max))
            .to_bitmask()
                == 0b0111;
            if overlap
                && is_bounded(slot)
                && is_bounded(other)
                && core.broad_phase.may_pair(&core.store, [slot, other])
            {
                assert!(keys.binary_search(&pair_key(slot, other)).is_ok(), "{slot} and {other}");
            }
        });
    }
}

#[test]
fn every_part_stays_sound_under_edits_and_rollbacks() -> Result<(), Error> {
    // In the larger scene, a few edits take the path that searches for the pairs of each.
    for (count, rounds) in [(6, 400), (60, 400), (900, 250)] {
        let (mut random, mut scene, half) =
            (Random(count), Scene::new(), libm::cbrtf(count as f32) * 0.6);
        let shapes = [
            Sphere::new(0.6)?.into(),
            Cuboid::new([1.0; 3])?.into(),
            HeightField::new([3, 3], [2.0; 2], [0.0; 9])?.into(),
        ];
        for shape in shapes.iter().cycle().take(count as usize) {
            scene.insert(Object::builder(shape).position(random.in_cube(half)).build()?, ());
        }
        if count == 60 {
            let options = ContactOptions::default().with_look_ahead(0.05)?.with_reuse(0.02)?;
            scene.set_contact_options(options.with_seamless(Layers::from_bits(2)));
        }
        let mut saved = [scene.clone(), Scene::new(), scene.clone()];
        saved[1].clone_from(&scene);
        for _ in 0..rounds {
            (0..1 + random.below(5))
                .try_for_each(|_| edit(&mut scene, &mut random, &shapes, half))?;
            scene.core.validate();
            match (random.below(8), &mut saved[random.below(3)]) {
                (0, saved) => scene.clone_from(saved),
                (1 | 2, saved) => saved.clone_from(&scene),
                (3, _) if count < 100 => drop(scene.contacts()),
                _ => {
                    drop(scene.events());
                    assert_has_every_pair(&scene);
                }
            }
            scene.core.validate();
        }
    }
    Ok(())
}
