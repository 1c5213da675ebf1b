//! Queries that find more objects than one round of the tree's search holds.

use graze3d::bounds::Aabb;
use graze3d::nalgebra::Vector3;
use graze3d::shape::{Cuboid, HalfSpace, Sphere};
use graze3d::{Object, ObjectId, Scene};

use crate::Outcome;
use crate::random::Random;
use crate::support::{BLUE, RED, ball};

#[test]
fn a_query_finds_each_of_a_crowd_once_and_in_order() -> Outcome {
    let random = &mut Random(1);
    for count in [0, 1, 5, 28, 29, 32, 33, 70, 300, 4000] {
        let mut scene = Scene::new();
        let spaces = [scene.root_space(), scene.new_space(), scene.new_space()];
        scene.set_parent_space(spaces[2], spaces[1])?;
        // Half of them hold the origin, and the slots that are freed are taken again.
        for index in 0..count + count / 4 {
            let place = random.in_cube([0.5, 8.0][index % 2]);
            let id = scene.insert(
                ball(0.0).position(place).layers([RED, BLUE][random.below(2)]).build()?,
                (),
            );
            scene.set_space(id, spaces[random.below(3)])?;
            if index % 5 == 4 {
                let old = scene.iter().nth(random.below(scene.len().min(99))).unwrap().0;
                scene.remove(old);
            }
        }
        let those = |keep: &dyn Fn(&Object) -> bool| -> Vec<ObjectId> {
            let mut ids: Vec<_> = scene.iter().filter(|one| keep(one.1)).map(|one| one.0).collect();
            ids.sort();
            ids
        };
        for reach in [0.1, 2.0, 5.0, 20.0] {
            let center = random.in_cube(0.1);
            let cube = Object::builder(Cuboid::new([2.0 * reach; 3])?).position(center).build()?;
            let probes = [
                cube.clone(),
                Object::builder(Sphere::new(reach)?).position(center).build()?,
                Object::new(HalfSpace::new(random.direction())?),
            ];
            for probe in &probes {
                let found: Vec<_> = scene.query().overlapping(probe).collect();
                assert_eq!(found, those(&|object| object.intersects(probe)));
                let found: Vec<_> = scene.query().layers(RED).overlapping(probe).collect();
                assert_eq!(
                    found,
                    those(&|object| object.layers() == RED && object.intersects(probe))
                );
            }
            let aabb = Aabb::new(center - Vector3::repeat(reach), center + Vector3::repeat(reach))?;
            let found: Vec<_> = scene.query().overlapping_aabb(&aabb).collect();
            assert_eq!(found, those(&|object| object.intersects(&cube)));
            let found: Vec<_> = scene.query().containing_point(center)?.collect();
            assert_eq!(found, those(&|object| object.contains_point(center).unwrap()));
        }
    }
    Ok(())
}
