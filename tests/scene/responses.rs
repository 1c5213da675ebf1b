//! The rules of response tables.

use std::fmt::Write;
use std::ops::ControlFlow;

use graze3d::shape::Cuboid;
use graze3d::{Class, Collision, Object, ResponseId, ResponseTable, Scene};

use crate::Outcome;
use crate::random::Random;
use crate::support::{BLUE, RED, Spy, ball, slide};

type Table = ResponseTable<char, String>;

/// Writes `mark` and the names of the two objects.
fn note(mark: char) -> impl Fn(&mut String, &mut Collision<'_, char>) {
    move |log, pair| log.extend([mark, *pair.first.data, *pair.second.data, ' '])
}

/// One ball of each class, named from `a`, all touching.
fn heap(classes: &[Class]) -> Scene<char> {
    let mut scene = Scene::new();
    for (&class, name) in classes.iter().zip('a'..) {
        scene.insert(ball(scene.len() as f32 * 0.1).class(class).build().unwrap(), name);
    }
    scene
}

fn run(scene: &mut Scene<char>, table: &mut Table) -> (usize, String) {
    let mut log = String::new();
    (scene.test(table, &mut log), log.trim_end().into())
}

#[test]
fn responses_of_every_scope_run_in_the_order_added() -> Outcome {
    let mut table = Table::new();
    let classes @ [a, b, _] = [(); 3].map(|()| table.new_class());
    table.for_pair(b, a)?.simple(note('1'));
    table.for_all().simple(note('2'));
    table.for_class(b)?.simple(note('3'));
    table.for_class(a)?.simple(note('4'));
    let expected = "1ab 2ab 3ab 4ab 2ac 4ac 2bc 3bc";
    assert_eq!(run(&mut heap(&classes), &mut table), (3, expected.into()));
    assert_eq!(run(&mut heap(&[a, a]), &mut table), (1, "2ab 4ab".into()));
    Ok(())
}

#[test]
fn wide_responses_cover_later_classes() -> Outcome {
    let mut table = Table::new();
    let old = table.new_class();
    table.for_all().simple(note('1'));
    table.for_class(old)?.simple(note('2'));
    let young = table.new_class();
    assert_eq!(run(&mut heap(&[old, young, young]), &mut table).1, "1ab 2ab 1ac 2ac 1bc");
    Ok(())
}

#[test]
fn an_object_has_one_class_a_table_which_can_be_changed_or_cleared() -> Outcome {
    let (mut physics, mut sound) = (Table::new(), Table::new());
    let (solid, ghost, loud) = (physics.new_class(), physics.new_class(), sound.new_class());
    physics.for_pair(solid, solid)?.simple(note('p'));
    sound.for_all().simple(note('s'));
    let mut scene = Scene::new();
    scene.insert(ball(0.0).class(solid).class(loud).build()?, 'a');
    let id = scene.insert(ball(1.0).build()?, 'b');
    let mut after = |edit: &dyn Fn(&mut Object)| {
        let edit = |object: &mut Object| {
            edit(object);
            Ok(())
        };
        scene.update(id, edit).unwrap();
        run(&mut scene, &mut physics).1 + &run(&mut scene, &mut sound).1
    };
    assert_eq!(after(&|_| {}), "");
    assert_eq!(after(&|object| object.set_class(solid)), "pab");
    assert_eq!(after(&|object| object.set_class(loud)), "pabsab");
    assert_eq!(after(&|object| object.set_class(ghost)), "sab");
    assert_eq!(after(&|object| object.clear_class(loud.table())), "");
    Ok(())
}

#[test]
fn a_class_overrules_a_default_and_a_pair_a_class() -> Outcome {
    let mut table = Table::new();
    let classes @ [a, b, c] = [(); 3].map(|()| table.new_class());
    let mut scene = heap(&classes);
    let default = table.for_all().simple(note('1'));
    assert!(table.for_class(a)?.remove(default));
    let own = table.for_class(a)?.simple(note('2'));
    assert_eq!(run(&mut scene, &mut table), (3, "2ab 2ac 1bc".into()));
    assert!(table.for_pair(c, a)?.remove(own));
    assert!(!table.for_pair(b, c)?.remove(own));
    assert_eq!(run(&mut scene, &mut table), (2, "2ab 1bc".into()));
    assert!(table.for_all().remove(own) && !table.for_all().remove(own));
    assert_eq!(run(&mut scene, &mut table), (1, "1bc".into()));
    Ok(())
}

#[test]
fn random_additions_and_removals_match_a_list_for_each_pair() -> Outcome {
    for seed in 0..200 {
        let (mut random, mut table) = (Random(seed), Table::new());
        let classes = [(); 3].map(|()| table.new_class());
        let mut scene = heap(&[0, 0, 1, 1, 2, 2].map(|index| classes[index]));
        let pairs = (0..6).flat_map(|a| (a + 1..6).map(move |b| [a, b]));
        let mut lists: Vec<([usize; 2], Vec<char>)> = pairs.map(|pair| (pair, vec![])).collect();
        let mut added: Vec<(ResponseId, char)> = Vec::new();
        for mark in 'A'..='P' {
            let [kind, one, other] = [(); 3].map(|()| random.below(3));
            let mut scope = match kind {
                0 => table.for_all(),
                1 => table.for_class(classes[one])?,
                _ => table.for_pair(classes[one], classes[other])?,
            };
            let covered = lists.iter_mut().filter(|(pair, _)| {
                let own = pair.map(|object| object / 2);
                [true, own.contains(&one), own == [one, other] || own == [other, one]][kind]
            });
            if added.is_empty() || random.below(3) == 0 {
                added.push((scope.simple(note(mark)), mark));
                covered.for_each(|(_, list)| list.push(mark));
            } else {
                let (id, mark) = added[random.below(added.len())];
                let applied = scope.remove(id);
                for (_, list) in covered {
                    assert!(applied || !list.contains(&mark));
                    list.retain(|&other| other != mark);
                }
            }
        }
        let mut expected = String::new();
        for (pair, list) in &lists {
            let [a, b] = pair.map(|object| char::from(b'a' + object as u8));
            list.iter().for_each(|&mark| expected.extend([mark, a, b, ' ']));
        }
        let count = lists.iter().filter(|(_, list)| !list.is_empty()).count();
        assert_eq!(run(&mut scene, &mut table), (count, expected.trim_end().into()));
    }
    Ok(())
}

#[test]
fn another_tables_classes_and_responses_are_refused() {
    let (mut table, mut other) = (Table::new(), Table::new());
    let (own, foreign) = (table.new_class(), other.new_class());
    table.for_all().simple(note('1'));
    assert!(table.for_class(foreign).is_err() && table.for_pair(own, foreign).is_err());
    assert!(!table.for_all().remove(other.for_all().simple(note('2'))));
    assert_eq!(run(&mut heap(&[own, foreign, own]), &mut table), (1, "1ac".into()));
}

#[test]
fn the_older_class_comes_first_and_the_normal_moves_it_out() -> Outcome {
    let mut table = ResponseTable::<u32>::new();
    let [old, young, unused] = [(); 3].map(|()| table.new_class());
    table.for_all().depth(move |(), pair, penetration| {
        assert_eq!((pair.first.class, pair.second.class), (old, young));
        assert_eq!(pair.first.object.position().x, 1.5);
        assert_eq!(penetration.vector(), graze3d::nalgebra::Vector3::x() * 0.5);
        assert_eq!((penetration.first.x, penetration.second.x), (0.5, 1.0));
        assert!(pair.side(unused).is_none());
        *pair.side(old).unwrap().data += 1;
        let (own, other) = pair.sides(young).unwrap();
        *own.data += 10 * *other.data;
    });
    table.for_all().witnessed(|(), _, point| assert!((0.5..=1.0).contains(&point.x)));
    table.for_all().contacts(|(), pair, contacts| {
        assert_eq!(contacts.iter().map(|manifold| manifold.normal.x).collect::<Vec<_>>(), [1.0]);
        *pair.first.data += 100;
    });
    for order in [[(1.5, old), (0.0, young)], [(0.0, young), (1.5, old)]] {
        let mut scene = Scene::new();
        for (x, class) in order {
            scene.insert(ball(x).class(class).build()?, 0);
        }
        assert_eq!(scene.test(&mut table, &mut ()), 1);
        for (_, object, &data) in scene.iter() {
            assert_eq!(data, if object.position().x > 0.0 { 101 } else { 10 });
        }
    }
    Ok(())
}

#[test]
fn a_contacts_response_gets_the_manifolds() -> Outcome {
    let mut table = ResponseTable::<(), Vec<usize>>::new();
    let class = table.new_class();
    let count = |contacts: &graze3d::Contacts| contacts.iter().map(|one| one.points().len()).sum();
    table.for_all().contacts(move |log, _, contacts| log.push(count(contacts)));

    // One lower edge of the box is 0.025 deep, and the other as far above the slab.
    let mut scene = Scene::new();
    let slab = Object::builder(Cuboid::new([9.0, 1.0, 9.0])?).position([0.0, -1.0, 0.0]);
    let tilt = graze3d::rotation::from_axis_angle([0.0, 0.0, 1.0], 0.05)?;
    scene.insert(
        Object::builder(Cuboid::new([1.0; 3])?).orientation(tilt).class(class).build()?,
        (),
    );
    scene.insert(slab.class(class).build()?, ());
    let mut log = Vec::new();
    scene.test(&mut table, &mut log);
    assert_eq!(log, [2]);
    Ok(())
}

#[test]
fn only_the_dearest_kind_is_computed_and_nothing_without_a_response() -> Outcome {
    let cost = |kinds: &str| -> Outcome<usize> {
        let (spy, mut table) = (Spy::default(), ResponseTable::<()>::new());
        let (class, other) = (table.new_class(), table.new_class());
        table.for_class(other)?.depth(|(), _, _| {});
        for kind in kinds.chars() {
            match kind {
                's' => table.for_all().simple(|(), _| {}),
                'w' => table.for_all().witnessed(|(), _, _| {}),
                _ => table.for_all().depth(|(), _, _| {}),
            };
        }
        let mut scene = Scene::new();
        scene.insert(spy.at(0.0).class(class).build()?, ());
        scene.insert(spy.at(0.3).position([0.3, 0.2, 0.1]).class(class).build()?, ());
        scene.insert(spy.at(0.1).build()?, ());
        spy.calls();
        assert_eq!(scene.candidate_pairs().len(), 3);
        assert_eq!(scene.test(&mut table, &mut ()), kinds.len().min(1));
        let calls = spy.calls();
        scene.test(&mut table, &mut ());
        assert_eq!(spy.calls(), 0, "nothing has moved");
        Ok(calls)
    };
    assert_eq!(cost("")?, 0);
    assert!(0 < cost("s")? && cost("s")? <= cost("w")? && cost("w")? < cost("d")?);
    assert_eq!((cost("ss")?, cost("sw")?, cost("swdd")?), (cost("s")?, cost("w")?, cost("d")?));
    Ok(())
}

#[test]
fn a_pair_whose_responses_are_all_removed_costs_nothing() -> Outcome {
    let (spy, mut table) = (Spy::default(), ResponseTable::<()>::new());
    let class = table.new_class();
    let begin = table.for_all().begin(|(), _| {});
    let mut scene = Scene::new();
    scene.insert(spy.at(0.0).class(class).build()?, ());
    let id = scene.insert(spy.at(1.0).class(class).build()?, ());
    assert_eq!(scene.test(&mut table, &mut ()), 1);
    table.for_all().remove(begin);
    slide(&mut scene, id, 0.5);
    spy.calls();
    assert_eq!((scene.test(&mut table, &mut ()), spy.calls()), (0, 0));
    Ok(())
}

#[test]
fn a_break_ends_the_test_at_once() -> Outcome {
    let mut table = Table::new();
    let classes @ [a, _, c] = [(); 3].map(|()| table.new_class());
    table.for_all().simple(note('1'));
    table.for_all().simple(|_, _| ControlFlow::Continue(()));
    let stop = table.for_pair(a, c)?.simple(|_, _| ControlFlow::Break(()));
    table.for_all().simple(note('2'));
    let mut scene = heap(&classes);
    assert_eq!(run(&mut scene, &mut table), (2, "1ab 2ab 1ac".into()));
    table.for_all().remove(stop);
    assert_eq!(run(&mut scene, &mut table).0, 3);
    Ok(())
}

#[test]
fn a_test_can_be_restricted_to_layers() -> Outcome {
    let mut table = Table::new();
    let class = table.new_class();
    table.for_all().simple(note('1'));
    let mut scene = Scene::new();
    for (layers, name) in [(RED, 'a'), (RED | BLUE, 'b'), (BLUE, 'c')] {
        scene.insert(ball(0.0).layers(layers).class(class).build()?, name);
    }
    for (layers, expected) in [(RED, "1ab "), (BLUE, "1bc "), (RED | BLUE, "1ab 1ac 1bc ")] {
        let mut log = String::new();
        scene.test_in_layers(layers, &mut table, &mut log);
        assert_eq!(log, expected);
    }
    Ok(())
}

#[test]
fn a_context_may_be_unsized_and_borrow_for_one_frame() {
    let mut table = ResponseTable::<char, dyn Write>::new();
    let mut slices = ResponseTable::<char, [char]>::new();
    table.for_all().simple(|out, pair| out.write_char(*pair.second.data).unwrap());
    slices.for_all().simple(|out, pair| out[1] = *pair.second.data);

    let (mut scene, mut log) = (heap(&[table.new_class(); 2]), String::new());
    let mut other_type = std::ffi::OsString::new();
    scene.test(&mut table, &mut log);
    scene.test(&mut table, &mut other_type);
    let mut letters = ['-'; 2];
    heap(&[slices.new_class(); 2]).test(&mut slices, &mut letters);
    assert_eq!((&log[..], letters), ("b", ['-', 'b']));
    assert_eq!(other_type, "b");
}
