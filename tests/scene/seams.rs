//! Objects in the seamless layers act as one surface, for as long as they are one.

use graze3d::shape::{Compound, Cuboid, HeightField, Voxels};
use graze3d::{ContactOptions, Geometry, Layers, Object, ObjectId, Scene};

use crate::Outcome;
use crate::contacts::listing;
use crate::model::seeds;
use crate::random::Random;
use crate::world::World;

const LEVEL: Layers = Layers::from_bits(1 << 1);

fn tile(x: f32) -> Outcome<Object> {
    let tile = Object::builder(Cuboid::new([2.0, 1.0, 2.0])?).position([x, -0.5, 0.0]);
    tile.layers(LEVEL).collides_with(Layers::FIRST).build()
}

/// A cube that is sunk by 5 mm into one tile and reaches 2 mm over the next, which alone would
/// push it back. The ids are those of the cube and the two tiles.
fn at_a_join(reuse: f32) -> Outcome<(Scene, [ObjectId; 3])> {
    let mut scene = Scene::new();
    scene.set_contact_options(ContactOptions::default().with_reuse(reuse)?.with_seamless(LEVEL));
    let cube = Object::builder(Cuboid::new([1.0; 3])?).position([-0.498, 0.495, 0.0]).build()?;
    let ids = [cube, tile(-1.0)?, tile(1.0)?].map(|object| scene.insert(object, ()));
    Ok((scene, ids))
}

fn is_pushed_back(scene: &mut Scene) -> bool {
    let found = scene.contacts();
    assert!(!found.is_empty());
    found.iter().flat_map(|pair| pair.manifolds()).any(|manifold| manifold.normal.y < 0.999)
}

#[test]
fn an_edge_is_real_once_its_neighbour_is_no_part_of_the_surface() -> Outcome {
    type Change = fn(&mut Scene, [ObjectId; 3], bool) -> Outcome;
    fn edit(scene: &mut Scene, id: ObjectId, edit: impl FnOnce(&mut Object)) -> Outcome {
        scene.update(id, |object| {
            edit(object);
            Ok(())
        })
    }
    let changes: [Change; 6] = [
        |scene, [_, near, _], undo| {
            scene.update(near, |tile| {
                tile.set_position([-1.0, if undo { -0.5 } else { -0.52 }, 0.0])
            })
        },
        |scene, [_, near, _], undo| {
            edit(scene, near, |tile| {
                tile.set_layers(if undo { LEVEL } else { Layers::from_bits(4) })
            })
        },
        |scene, [_, near, _], undo| {
            edit(scene, near, |tile| {
                tile.set_collides_with(if undo { Layers::FIRST } else { LEVEL })
            })
        },
        |scene, [_, near, _], undo| {
            if undo {
                scene.insert(tile(-1.0)?, ());
            } else {
                scene.remove(near);
            }
            Ok(())
        },
        |scene, [cube, near, _], undo| {
            if undo { scene.unignore_pair(cube, near) } else { scene.ignore_pair(cube, near) }
                .map(drop)
        },
        |scene, [cube, near, _], undo| {
            if !undo {
                let space = scene.new_space();
                [cube, near].into_iter().try_for_each(|id| scene.set_space(id, space))?;
            }
            scene.set_self_collision(scene.space(cube).unwrap(), undo)
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        for reuse in [0.0, 0.001] {
            let (mut scene, ids) = at_a_join(reuse)?;
            assert!(!is_pushed_back(&mut scene));
            change(&mut scene, ids, false)?;
            assert!(is_pushed_back(&mut scene), "{number}");
            change(&mut scene, ids, true)?;
            assert!(!is_pushed_back(&mut scene), "{number}");
        }
    }
    Ok(())
}

#[test]
fn digging_one_chunk_of_terrain_bares_the_edge_of_the_next() -> Outcome {
    let (mut scene, [_, near, far]) = at_a_join(0.001)?;
    for (id, x) in [(near, -1.0), (far, 1.0)] {
        let chunk = HeightField::new([3, 3], [2.0, 2.0], [0.0; 9])?;
        scene.update(id, |tile| {
            tile.set_geometry(chunk);
            tile.set_position([x, 0.0, 0.0])
        })?;
    }
    assert!(!is_pushed_back(&mut scene));
    let dig = |field: &mut HeightField| {
        (0..9).try_for_each(|at| field.set_height([at % 3, at / 3], -0.1))
    };
    scene.edit_heights(near, dig)?;
    assert!(is_pushed_back(&mut scene));
    Ok(())
}

#[test]
fn a_change_elsewhere_computes_nothing() -> Outcome {
    let (mut scene, [cube, ..]) = at_a_join(0.001)?;
    let lift = scene.insert(tile(9.0)?, ());
    let before = scene.contacts();
    assert!(scene.contacts() == before && scene.statistics().box_tests == 0);
    scene.update(lift, |lift| lift.set_position([9.0, 3.0, 0.0]))?;
    assert!(scene.contacts() == before && scene.statistics().narrow_tests == 0);
    assert!(scene.contacts() == before && scene.statistics().box_tests == 0);
    scene.update(cube, |cube| cube.set_position([-0.498, 0.4955, 0.0]))?;
    assert!(!is_pushed_back(&mut scene));
    // A pair with no manifold is not carried where there is no look-ahead.
    assert!(scene.statistics().narrow_tests <= 2 - before.len());
    Ok(())
}

#[test]
fn under_every_edit_what_is_kept_is_what_would_be_found_afresh() -> Outcome {
    let mut changed = 0;
    for seed in seeds(8) {
        let mut world = World::new(seed, 12)?;
        let plain = ContactOptions::default().with_look_ahead([0.0, 0.05][seed as usize % 2])?;
        let options =
            plain.with_seamless(Layers::from_bits([1, 1 << 5 | 1 << 63][seed as usize / 6 % 2]));
        world.scene.set_contact_options(options);
        for frame in 0..60 {
            (0..world.random.below(3)).try_for_each(|_| world.edit())?;
            let mut fresh = world.scene.clone();
            fresh.set_contact_options(plain);
            let with_seams = listing(fresh.contacts());
            fresh.set_contact_options(options);
            let mut expected = listing(fresh.contacts());
            changed += usize::from(expected != with_seams);
            let layers = [Layers::ALL, world.some_layers()][world.random.below(2)];
            expected.retain(|pair| world.covers(layers, (pair.0, pair.1)));
            assert_eq!(
                listing(world.scene.contacts_in_layers(layers)),
                expected,
                "{seed}, {frame}"
            );
        }
    }
    assert!(changed > 50, "{changed}");
    Ok(())
}

#[test]
fn a_body_of_many_pieces_slides_over_a_floor_of_its_own_size() -> Outcome {
    let cell = |index: u8| {
        let position = [1, 2, 4].map(|bit| if index & bit == 0 { -0.125 } else { 0.125 });
        Object::builder(Cuboid::new([0.25; 3])?).position(position).build()
    };
    let bodies: [Geometry; 2] = [
        Voxels::new([2; 3], [0.25; 3], |_| true)?.into(),
        Compound::new((0..8).map(cell).collect::<Outcome<Vec<_>>>()?)?.into(),
    ];
    let (random, field) = (&mut Random(5), HeightField::new([5, 5], [1.0; 2], [0.0; 25])?);
    // Over the seam between two tiles, and over the middle of one.
    for (body, tiles) in bodies.iter().flat_map(|body| [(body, &[-0.5, 0.5][..]), (body, &[0.0])]) {
        let mut scene = Scene::new();
        scene.set_contact_options(
            ContactOptions::default().with_look_ahead(0.02)?.with_seamless(LEVEL),
        );
        for &x in tiles {
            let tile = Object::builder(field.clone()).position([x, 0.0, 0.0]).layers(LEVEL);
            scene.insert(tile.collides_with(Layers::FIRST).build()?, ());
        }
        let id = scene.insert(Object::new(body), ());
        for round in 0..300 {
            let (turn, at) = (random.orientation(), random.in_cube(0.04));
            scene.update(id, |body| {
                body.set_position([0.0; 3])?;
                body.set_orientation(turn)?;
                body.set_position([at.x, -body.aabb().min().y - 0.005, at.z])
            })?;
            let found = scene.contacts();
            let mut manifolds = found.iter().flat_map(|pair| pair.manifolds());
            assert!(!found.is_empty(), "{body:?} on {tiles:?}, round {round}");
            assert!(manifolds.all(|it| it.normal.y < -0.9999), "{body:?} on {tiles:?}: {found:?}");
        }
    }
    Ok(())
}
