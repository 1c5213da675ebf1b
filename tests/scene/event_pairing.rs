//! Every begin gets exactly one end, whatever happens in between.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use graze3d::{Class, EventKind, Layers, ObjectId, ResponseTable};

use crate::Outcome;
use crate::model::seeds;
use crate::random::Random;
use crate::support::{fail, survive};
use crate::world::World;

type Touch = [(Class, ObjectId); 2];

/// What a game knows from one table's responses.
#[derive(Clone)]
struct Ledger {
    open: BTreeSet<Touch>,
    ended: Vec<Touch>,
    /// If set, it decides which responses break off or panic.
    trouble: Option<Random>,
}

impl Ledger {
    fn flow(&mut self) -> ControlFlow<()> {
        match self.trouble.as_mut().map(|random| random.below(16)) {
            Some(0) => fail(),
            Some(1) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}

fn table() -> (ResponseTable<u32, Ledger>, [Class; 3]) {
    let mut table = ResponseTable::<u32, Ledger>::new();
    let classes = [(); 3].map(|()| table.new_class());
    table.for_class(classes[1]).unwrap().depth(|ledger, _, _| ledger.flow());
    table.for_all().end(|ledger, pair| {
        let touch = [&pair.first, &pair.second].map(|side| (side.class, side.id));
        assert!(ledger.open.remove(&touch), "an end without a begin");
        ledger.ended.push(touch);
        ledger.flow()
    });
    table.for_all().begin(|ledger, pair| {
        let touch = [&pair.first, &pair.second].map(|side| (side.class, side.id));
        assert!(ledger.open.insert(touch), "a second begin");
        ledger.flow()
    });
    (table, classes)
}

/// The touches that a table has among the pairs in `layers`, by brute force.
fn expected(world: &World, class: Class, layers: Layers) -> BTreeSet<Touch> {
    let side = |id| Some((world.object(id).class(class.table())?, id));
    let touch = |(a, b)| Some([side(a)?.min(side(b)?), side(a)?.max(side(b)?)]);
    let covered = world.touching().into_iter().filter(|&pair| world.covers(layers, pair));
    covered.filter_map(touch).collect()
}

fn reclass(world: &mut World, classes: [Class; 3]) -> Outcome {
    let (id, choice) = (world.some_object(), world.random.below(7));
    world.scene.update(id, |object| {
        match classes.get(choice / 2) {
            Some(&class) => object.set_class(class),
            None => object.clear_class(classes[0].table()),
        }
        Ok(())
    })
}

#[test]
fn several_tables_pair_every_begin_with_one_end() -> Outcome {
    let mut ends = 0;
    for seed in seeds(12) {
        let (mut world, mut tables) = (World::new(seed, 20)?, [table(), table()]);
        let blank = Ledger { open: BTreeSet::new(), ended: Vec::new(), trouble: None };
        let mut ledgers = [blank.clone(), blank];
        let mut saved = (world.clone(), ledgers.clone());
        for _ in 0..300 {
            let which = world.random.below(2);
            let ((table, classes), ledger) = (&mut tables[which], &mut ledgers[which]);
            (0..3).try_for_each(|_| world.edit().and_then(|()| reclass(&mut world, *classes)))?;
            world.drift(0.02)?;
            let layers = [Layers::ALL, world.some_layers()][world.random.below(2)];
            ledger.trouble = (world.random.below(2) == 0).then(|| Random(world.random.bits()));
            survive(|| world.scene.test_in_layers(layers, table, ledger));

            let touching = expected(&world, classes[0], layers);
            if ledger.trouble.is_none() {
                let is_covered = |&&[(_, a), (_, b)]: &&Touch| {
                    let exist = world.scene.contains(a) && world.scene.contains(b);
                    layers == Layers::ALL || exist && world.covers(layers, (a, b))
                };
                assert!(ledger.open.iter().filter(is_covered).eq(&touching));
            }
            ends += std::mem::take(&mut ledger.ended).len();
            match world.random.below(40) {
                0 => {
                    saved.0.restore(&world);
                    saved.1 = ledgers.clone();
                }
                1 => {
                    saved.0.random = world.random.clone();
                    world.restore(&saved.0);
                    ledgers = saved.1.clone();
                }
                _ => {}
            }
        }
        (0..world.scene.len()).for_each(|_| world.remove());
        for ((table, _), ledger) in tables.iter_mut().zip(&mut ledgers) {
            ledger.trouble = None;
            world.scene.test(table, ledger);
            assert!(ledger.open.is_empty());
        }
    }
    assert!(ends > 3000, "{ends}");
    Ok(())
}

#[test]
fn the_plain_events_are_the_changes_in_the_collisions() -> Outcome {
    for seed in seeds(8) {
        let mut world = World::new(seed, 25)?;
        let layers = [Layers::ALL, Layers::FIRST][seed as usize % 2];
        let mut before = BTreeSet::new();
        for _ in 0..150 {
            (0..3).try_for_each(|_| world.edit())?;
            world.drift(0.02)?;
            let covered = world.touching().into_iter().filter(|&pair| world.covers(layers, pair));
            let now: BTreeSet<_> = covered.collect();
            let ends = before.difference(&now).map(|&pair| (EventKind::End, pair));
            let begins = now.difference(&before).map(|&pair| (EventKind::Begin, pair));
            let events = world.scene.events_in_layers(layers);
            assert_eq!(
                events.map(|event| (event.kind, (event.first, event.second))).collect::<Vec<_>>(),
                ends.chain(begins).collect::<Vec<_>>()
            );
            before = now;
        }
    }
    Ok(())
}
