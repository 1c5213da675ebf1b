//! Describes a scene: all that a program can observe, and none of what only makes it fast.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::read_geometry::Table;
use super::write_geometry::Writer;
use super::{Fault, Outcome, keys, look_up, v2};
use crate::scene::{ObjectId, Scene, Stage, Touch, reserve_tag};
use crate::tag::{KeyOrigin, TableKey};

impl<'a, T> v2::Scene<&'a T> {
    pub(super) fn of(scene: &'a Scene<T>) -> Outcome<Self> {
        let v2::Scene { stage, objects } = describe(&scene.stage)?;
        let objects = objects.into_iter().zip(scene.data.iter().flatten());
        Ok(Self { stage, objects: objects.map(|(member, data)| member.swap(data).0).collect() })
    }
}

impl<T> v2::Scene<T> {
    pub(super) fn build(self) -> Outcome<Scene<T>> {
        let (members, values): (Vec<_>, Vec<T>) =
            self.objects.into_iter().map(|member| member.swap(())).unzip();
        let stage = build(self.stage, &members)?;
        let mut data: Vec<_> = stage.entries.iter().map(|_| None).collect();
        for (member, value) in members.iter().zip(values) {
            data[member.key.slot as usize] = Some(value);
        }
        Ok(Scene { stage, data })
    }
}

impl<D> v2::Member<D> {
    /// Takes the user's data in or out, so that the real work is not generic.
    fn swap<E>(self, data: E) -> (v2::Member<E>, D) {
        (v2::Member { key: self.key, space: self.space, object: self.object, data }, self.data)
    }
}

fn describe(stage: &Stage) -> Outcome<v2::Scene<()>> {
    let mut trees: Vec<u32> = stage.spaces.values().copied().collect();
    trees.sort_by_cached_key(|&tree| stage.forest.lineage(tree).count());
    let mut places = alloc::vec![0; stage.space_keys.len()];
    for (place, &tree) in (0..).zip(&trees) {
        places[tree as usize] = place;
    }
    let space = |&tree: &u32| v2::Space {
        key: v2::Key::of(stage.space_keys[tree as usize]),
        parent: stage.forest.outer(tree).map_or(0, |outer| places[outer as usize]),
        self_collision: stage.forest.self_collides(tree),
    };

    let (mut writer, mut objects) = (Writer::default(), Vec::new());
    for entry in stage.entries.iter().filter(|entry| !entry.is_vacant()) {
        let id = ObjectId { key: entry.key, tag: stage.tag };
        let object = v2::Object::of(&entry.object, &mut writer)
            .map_err(|fault| Fault::new(format_args!("{id:?}: {fault}")))?;
        let (key, space) = (v2::Key::of(entry.key), places[entry.tree as usize]);
        objects.push(v2::Member { key, space, object, data: () });
    }
    let stage = v2::Stage {
        tag: stage.tag,
        accuracy: v2::Accuracy::of(stage.accuracy),
        geometries: writer.table,
        spaces: trees.iter().map(space).collect(),
        next_spaces: keys::upcoming(&stage.spaces),
        next_objects: keys::upcoming(&stage.keys),
        touches: describe_touches(stage),
    };
    Ok(v2::Scene { stage, objects })
}

fn describe_touches(stage: &Stage) -> Vec<v2::Touch> {
    let mut described = Vec::new();
    for (key, touches) in &stage.touches {
        let table = match key.map(|key| key.0) {
            None => None,
            Some(KeyOrigin::Chosen(table)) => Some(table),
            // No saved object has a class in it, and it may be long gone, so this is no error.
            Some(KeyOrigin::Automatic(_)) => continue,
        };
        let owed = touches.list.iter().filter(|touch| touch.ended < Touch::ANSWERED);
        described.extend(owed.map(|touch| v2::Touch {
            table,
            objects: touch.ids.map(|id| v2::Key::of(id.key)),
            classes: touch.classes,
            layers: touch.layers,
            scope: touch.scope,
            begun: touch.begun,
            ended: touch.ended,
        }));
    }
    described
}

fn build(saved: v2::Stage, members: &[v2::Member<()>]) -> Outcome<Stage> {
    let mut stage = Stage::new();
    stage.tag = saved.tag;
    stage.accuracy = saved.accuracy.build()?;
    let trees = build_spaces(&mut stage, &saved.spaces, &saved.next_spaces)?;

    let table = Table::read(saved.geometries)?;
    stage.keys = keys::restore(&mut members.iter().map(|member| member.key), &saved.next_objects)?;
    for (index, member) in members.iter().enumerate() {
        let mut add = || -> Outcome<usize> {
            let tree = *look_up("space", &trees, member.space)?;
            Ok(stage.occupy(member.key.build()?, member.object.build(&table)?, tree))
        };
        add().map_err(|fault| fault.at("object", index))?;
    }

    let mut ongoing = BTreeSet::new();
    for (index, touch) in saved.touches.iter().enumerate() {
        let table = touch.table.map(|table| TableKey(KeyOrigin::Chosen(table)));
        let touch = build_touch(touch, stage.tag).map_err(|fault| fault.at("touch", index))?;
        if touch.ended.is_none() && !ongoing.insert((table, touch.ids, touch.classes)) {
            return Err(Fault::new("the pair has begun twice").at("touch", index));
        }
        stage.touches.entry(table).or_default().list.push(touch);
    }
    reserve_tag(stage.tag);
    Ok(stage)
}

/// Gives the tree of each space.
fn build_spaces(stage: &mut Stage, spaces: &[v2::Space], next: &[v2::Key]) -> Outcome<Vec<u32>> {
    let Some(root @ v2::Space { key: v2::Key { slot: 0, generation: 0 }, parent: 0, .. }) =
        spaces.first()
    else {
        return Err(Fault::new("the first space is not the root"));
    };
    stage.spaces = keys::restore(&mut spaces.iter().map(|space| space.key), next)?;
    stage.forest.set_self_collides(0, root.self_collision);
    let mut trees = alloc::vec![0];
    for space in &spaces[1..] {
        let outer = *look_up("earlier space", &trees, space.parent)?;
        let tree = stage.open_space(space.key.build()?);
        stage.forest.set_outer(tree, outer);
        stage.forest.set_self_collides(tree, space.self_collision);
        trees.push(tree);
    }
    Ok(trees)
}

fn build_touch(touch: &v2::Touch, tag: u32) -> Outcome<Touch> {
    let [first, second] = touch.objects;
    if first.slot == second.slot {
        return Err(Fault::new(format_args!("both objects are in slot {}", first.slot)));
    }
    if touch.classes[0] > touch.classes[1] {
        return Err(Fault::new("the older class is not first"));
    }
    Ok(Touch {
        ids: [first.build()?, second.build()?].map(|key| ObjectId { key, tag }),
        classes: touch.classes,
        layers: touch.layers,
        scope: touch.scope,
        begun: touch.begun,
        ended: touch.ended,
    })
}
