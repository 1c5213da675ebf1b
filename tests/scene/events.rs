//! Begins and ends, case by case.

use std::ops::ControlFlow;

use graze3d::{Class, EventKind, Layers, Object, ObjectId, ResponseTable, Scene};

use crate::Outcome;
use crate::support::{BLUE, RED, ball, slide};

/// Two touching balls, `a` and `b`, with a table that writes `+ab` and `-ab`. A name is `?` once
/// its object is gone.
struct Couple {
    scene: Scene<char>,
    table: ResponseTable<char, String>,
    ids: [ObjectId; 2],
    classes: [Class; 2],
}

impl Couple {
    fn new() -> Self {
        let (mut scene, mut table) = (Scene::new(), ResponseTable::<char, String>::new());
        let classes = [(); 2].map(|()| table.new_class());
        table.for_all().begin(|log, pair| log.extend(['+', *pair.first.data, *pair.second.data]));
        table.for_all().end(|log, pair| {
            log.push('-');
            for side in [&pair.first, &pair.second] {
                assert_eq!(side.object.is_some(), side.data.is_some());
                log.push(side.data.as_deref().copied().unwrap_or('?'));
            }
        });
        let ids = [(0.0, 'a'), (1.0, 'b')]
            .map(|(x, name)| scene.insert(ball(x).class(classes[1]).build().unwrap(), name));
        Self { scene, table, ids, classes }
    }

    fn begun() -> Self {
        let mut couple = Self::new();
        assert_eq!(couple.test(), "+ab");
        couple
    }

    fn test(&mut self) -> String {
        self.test_in(Layers::ALL)
    }

    fn test_in(&mut self, layers: Layers) -> String {
        let mut log = String::new();
        self.scene.test_in_layers(layers, &mut self.table, &mut log);
        log
    }

    /// Edits `b`.
    fn edit(&mut self, edit: impl FnOnce(&mut Object)) -> &mut Self {
        let edit = |object: &mut Object| {
            edit(object);
            Ok(())
        };
        self.scene.update(self.ids[1], edit).unwrap();
        self
    }

    fn slide(&mut self, x: f32) -> &mut Self {
        slide(&mut self.scene, self.ids[1], x);
        self
    }
}

#[test]
fn a_touch_begins_and_ends_once() {
    let mut couple = Couple::begun();
    for (x, expected) in
        [(1.5, ""), (2.0, ""), (2.01, "-ab"), (50.0, ""), (0.0, "+ab"), (9.0, "-ab")]
    {
        assert_eq!(couple.slide(x).test(), expected);
        assert_eq!(couple.test(), "");
    }
}

#[test]
fn an_end_has_the_data_of_whichever_objects_are_left() {
    for (removed, expected) in [(0..1, "-?b"), (1..2, "-a?"), (0..2, "-??")] {
        let mut couple = Couple::begun();
        let (ids, class) = (couple.ids, couple.classes[1]);
        couple.table.for_all().end(move |_, pair| {
            assert_eq!([pair.first.id, pair.second.id], ids);
            assert_eq!([pair.first.class, pair.second.class], [class; 2]);
        });
        ids[removed].iter().for_each(|&id| _ = couple.scene.remove(id));
        assert_eq!(couple.test(), expected);
    }
}

#[test]
fn an_object_in_a_removed_ones_place_begins_afresh() {
    let mut couple = Couple::begun();
    let (object, _) = couple.scene.remove(couple.ids[1]).unwrap();
    couple.scene.insert(object, 'c');
    assert_eq!(couple.test(), "-a?+ac");
}

#[test]
fn a_change_of_class_ends_a_touch_and_begins_another() {
    let mut couple = Couple::begun();
    let [old, young] = couple.classes;
    assert_eq!(couple.edit(|object| object.set_class(young)).test(), "");
    couple.edit(|object| object.set_class(old));
    let mut log = String::new();
    assert_eq!(couple.scene.test(&mut couple.table, &mut log), 1, "it is still one pair");
    assert_eq!(log, "-ab+ba");
    assert_eq!(couple.edit(|object| object.clear_class(old.table())).test(), "-ba");
}

#[test]
fn layers_and_spaces_that_part_a_pair_end_it() -> Outcome {
    let mut couple = Couple::begun();
    assert_eq!(couple.edit(|object| object.set_layers(BLUE)).test(), "");
    assert_eq!(couple.edit(|object| object.set_collides_with(BLUE)).test(), "-ab");
    assert_eq!(couple.edit(|object| object.set_collides_with(RED)).test(), "+ab");
    assert_eq!(couple.edit(|object| object.set_layers(Layers::NONE)).test(), "-ab");
    assert_eq!(couple.edit(|object| object.set_layers(RED)).test(), "+ab");
    couple.scene.set_self_collision(couple.scene.root_space(), false)?;
    assert_eq!(couple.test(), "-ab");
    Ok(())
}

#[test]
fn a_restricted_test_ends_only_the_pairs_that_it_covers() {
    let mut couple = Couple::begun();
    assert_eq!(couple.test_in(BLUE), "");
    assert_eq!(couple.slide(9.0).test_in(BLUE), "");
    assert_eq!(couple.test_in(RED), "-ab");
    assert_eq!(couple.slide(1.0).test_in(BLUE), "");
    assert_eq!(couple.test_in(RED), "+ab");
    assert_eq!(couple.edit(|object| object.set_layers(BLUE)).test_in(RED), "-ab");
    assert_eq!(couple.test(), "+ab");
    couple.scene.remove(couple.ids[0]);
    assert_eq!(couple.test_in(BLUE), "");
    assert_eq!(couple.test(), "-?b");
}

#[test]
fn a_break_only_puts_the_other_begins_and_ends_off() {
    let mut couple = Couple::new();
    let mut all = couple.table.for_all();
    all.begin(|_, _| ControlFlow::Break(()));
    all.end(|_, _| ControlFlow::Break(()));
    all.begin(|log, _| log.push('B'));
    all.end(|log, _| log.push('E'));
    assert_eq!([(); 3].map(|()| couple.test()), ["+ab", "B", ""]);
    assert_eq!(couple.slide(9.0).test(), "-ab");
    couple.slide(1.0);
    assert_eq!([(); 3].map(|()| couple.test()), ["E+ab", "B", ""]);
}

#[test]
fn an_end_needs_no_begin_response() {
    let mut couple = Couple::new();
    couple.table = ResponseTable::with_key(1);
    let class = couple.table.new_class();
    couple.table.for_all().end(|log, _| log.push('E'));
    for id in couple.ids {
        let object = ball(0.0).class(class).build().unwrap();
        couple.scene.update(id, |own| Ok(std::mem::replace(own, object))).unwrap();
    }
    assert_eq!(couple.scene.test(&mut couple.table, &mut String::new()), 0);
    assert_eq!(couple.slide(9.0).test(), "E");
}

#[test]
fn a_clone_rolls_touches_back() {
    let mut couple = Couple::new();
    let before = couple.scene.clone();
    assert_eq!(couple.test(), "+ab");
    let during = couple.scene.clone();
    assert_eq!(couple.slide(9.0).test(), "-ab");
    couple.scene = during;
    assert_eq!(couple.test(), "");
    assert_eq!(couple.slide(9.0).test(), "-ab");
    couple.scene = before;
    assert_eq!(couple.test(), "+ab");
}

#[test]
fn the_plain_list_has_ends_first_and_ignores_tables() -> Outcome {
    let Couple { mut scene, ids: [a, b], .. } = Couple::begun();
    let events = |scene: &mut Scene<char>| -> Vec<_> {
        scene.events().map(|event| (event.kind, event.first, event.second)).collect()
    };
    let c = scene.insert(ball(2.5).build()?, 'c');
    assert_eq!(events(&mut scene), [(EventKind::Begin, a, b), (EventKind::Begin, b, c)]);
    assert_eq!(events(&mut scene), []);
    slide(&mut scene, c, -1.5);
    assert_eq!(events(&mut scene), [(EventKind::End, b, c), (EventKind::Begin, a, c)]);
    scene.remove(a);
    assert_eq!(events(&mut scene), [(EventKind::End, a, b), (EventKind::End, a, c)]);
    Ok(())
}
