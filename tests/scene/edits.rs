//! Edits to voxels and compounds in a scene.

use graze3d::shape::{Compound, Sphere, Voxels};
use graze3d::{Error, Object, ObjectId, Scene};

use crate::Outcome;
use crate::random::Random;

fn ball(radius: f32, position: [f32; 3]) -> Result<Object, Error> {
    Object::builder(Sphere::new(radius)?).position(position).build()
}

#[track_caller]
fn assert_pairs_match_brute_force(scene: &mut Scene, edited: ObjectId, others: &[ObjectId]) {
    let touches = |&&id: &&ObjectId| scene.get(id).unwrap().intersects(scene.get(edited).unwrap());
    let expected: Vec<_> = others.iter().filter(touches).map(|&id| (edited, id)).collect();
    let found: Vec<_> = scene.collisions().filter(|pair| pair.0 == edited).collect();
    assert_eq!(found, expected);
}

#[test]
fn pairs_follow_any_edit() -> Outcome {
    let random = &mut Random(1);
    let bone = |random: &mut Random| {
        let mut bone = ball(0.5, random.in_cube(3.0).into())?;
        bone.set_margin([0.0, 0.0, 0.2, 1.0][random.below(4)]).map(|()| bone)
    };
    for is_grid in [true, false] {
        let mut scene = Scene::new();
        let object = match is_grid {
            true => Object::builder(Voxels::new([3, 2, 3], [2.0; 3], |_| false)?),
            false => Object::builder(Compound::new([bone(random)?, bone(random)?, bone(random)?])?),
        };
        let edited =
            scene.insert(object.orientation(random.orientation()).margin(0.1).build()?, ());
        let others = (0..80).map(|_| Ok(scene.insert(ball(0.2, random.in_cube(4.0).into())?, ())));
        let others = others.collect::<Result<Vec<_>, Error>>()?;
        for step in 0..150 {
            let kept = (step % 7 == 0).then(|| scene.clone());
            let cell = [3, 2, 3].map(|count| random.below(count));
            match (is_grid, random.below(4)) {
                (true, 0) => scene.edit_voxels(edited, |voxels| voxels.fill(cell))?,
                (true, _) => scene.edit_voxels(edited, |voxels| voxels.clear(cell))?,
                (false, _) => {
                    scene.edit_compound(edited, |it| it.set_child(cell[0], bone(random)?))?
                }
            }
            if step % 3 != 0 {
                assert_pairs_match_brute_force(&mut scene, edited, &others);
            }
            kept.into_iter()
                .for_each(|mut kept| assert_pairs_match_brute_force(&mut kept, edited, &others));
        }
    }
    Ok(())
}

#[test]
fn an_edit_tests_only_the_pairs_near_it() -> Outcome {
    let mut scene = Scene::new();
    let land =
        scene.insert(Object::new(Voxels::new([40, 4, 40], [1.0; 3], |[_, y, _]| y < 2)?), ());
    let spot = |index: usize| [index % 10, index / 10].map(|at| 4.0 * at as f32 - 19.5);
    let posts = (0..100).map(spot).map(|[x, z]| ball(0.3, [x, 0.8, z]));
    let fence = Compound::new(posts.collect::<Result<Vec<_>, _>>()?)?;
    let fence = scene.insert(Object::new(fence), ());
    for [x, z] in (0..100).map(spot) {
        scene.insert(ball(0.3, [x, 0.29, z])?, ());
    }
    assert_eq!(scene.collisions().len(), 200);

    scene.edit_voxels(land, |voxels| voxels.clear([20, 1, 20]))?;
    assert_eq!(scene.collisions().len(), 199);
    assert!(scene.statistics().narrow_tests <= 3, "{:?}", scene.statistics());
    scene.edit_compound(fence, |posts| posts.set_child(55, ball(0.1, [0.5, 0.8, 0.5])?))?;
    assert_eq!(scene.collisions().len(), 198);
    assert!(scene.statistics().narrow_tests <= 3, "{:?}", scene.statistics());

    let message = scene.edit_voxels(fence, |_| Ok(())).unwrap_err().to_string();
    assert_eq!(message, "the geometry is a compound, but must be voxels");
    assert!(matches!(scene.edit_compound(land, |_| Ok(())), Err(Error::WrongGeometry { .. })));
    Ok(())
}
