//! Describes a scene: all that a program can observe, and none of what only makes it fast.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::read_geometry::Table;
use super::write_geometry::Writer;
use super::{Fault, SaveResult, keys, look_up, v2};
use crate::scene::{ContactOptions, EventTracker, ObjectId, Scene, SceneCore, Touch, reserve_tag};
use crate::sort::sort_by_key;
use crate::tag::{KeyOrigin, TableKey};

impl<'a, T> v2::Scene<&'a T> {
    pub(super) fn of(scene: &'a Scene<T>) -> SaveResult<Self> {
        let v2::Scene { stage, objects } = describe(&scene.core)?;
        let objects = objects.into_iter().zip(scene.data.iter().flatten());
        Ok(Self { stage, objects: objects.map(|(member, data)| member.swap(data).0).collect() })
    }
}

impl<T> v2::Scene<T> {
    pub(super) fn build(self) -> SaveResult<Scene<T>> {
        let (members, values): (Vec<_>, Vec<T>) =
            self.objects.into_iter().map(|member| member.swap(())).unzip();
        let core = build(self.stage, &members)?;
        let mut data: Vec<_> = (0..core.store().slot_count()).map(|_| None).collect();
        for (member, value) in members.iter().zip(values) {
            data[member.key.slot as usize] = Some(value);
        }
        Ok(Scene { core, data })
    }
}

impl<D> v2::Member<D> {
    /// Takes the user's data in or out, so that the real work is not generic.
    fn swap<E>(self, data: E) -> (v2::Member<E>, D) {
        (v2::Member { key: self.key, space: self.space, object: self.object, data }, self.data)
    }
}

impl v2::ContactOptions {
    pub(super) fn of(options: ContactOptions) -> Self {
        Self {
            look_ahead: options.look_ahead(),
            reuse: options.reuse(),
            seamless: options.seamless(),
        }
    }

    pub(super) fn build(self) -> SaveResult<ContactOptions> {
        let options = ContactOptions::default().with_seamless(self.seamless);
        Ok(options.with_look_ahead(self.look_ahead)?.with_reuse(self.reuse)?)
    }
}

fn describe(core: &SceneCore) -> SaveResult<v2::Scene<()>> {
    let (store, bvh) = (core.store(), core.broad_phase().bvh());
    let mut trees: Vec<u32> = core.spaces().trees().collect();
    let mut places = alloc::vec![0; trees.last().map_or(0, |&last| last as usize + 1)];
    let mut depths = places.clone();
    for &tree in &trees {
        depths[tree as usize] = bvh.lineage(tree).count() as u32;
    }
    sort_by_key(&mut trees, |&tree| depths[tree as usize]);
    for (place, &tree) in (0..).zip(&trees) {
        places[tree as usize] = place;
    }
    let space = |&tree: &u32| v2::Space {
        key: v2::Key::of(core.spaces().key(tree)),
        parent: bvh.outer(tree).map_or(0, |outer| places[outer as usize]),
        self_collision: bvh.self_collides(tree),
    };

    let (mut writer, mut objects) = (Writer::default(), Vec::new());
    for slot in store.slots() {
        let id = store.id(slot);
        let object = v2::Object::of(store.object(slot), &mut writer)
            .map_err(|fault| Fault::new(format_args!("{id:?}: {fault}")))?;
        let (key, space) = (v2::Key::of(id.key), places[core.tree_at(slot) as usize]);
        objects.push(v2::Member { key, space, object, data: () });
    }
    let stage = v2::Stage {
        tag: store.tag(),
        accuracy: v2::Accuracy::of(store.accuracy()),
        contact_options: v2::ContactOptions::of(core.contact_options()),
        geometries: writer.table,
        spaces: trees.iter().map(space).collect(),
        next_spaces: keys::upcoming(core.spaces().pool()),
        next_objects: keys::upcoming(store.keys()),
        touches: core.tracker().touches().filter_map(describe_touch).collect(),
        ignored: core.ignored_pairs().map(|ids| ids.map(|id| v2::Key::of(id.key))).collect(),
    };
    Ok(v2::Scene { stage, objects })
}

fn describe_touch((key, touch): (Option<TableKey>, &Touch)) -> Option<v2::Touch> {
    let table = match key.map(|key| key.0) {
        None => None,
        Some(KeyOrigin::Chosen(table)) => Some(table),
        // No saved object has a class in it, and it may be long gone, so this is no error.
        Some(KeyOrigin::Automatic(_)) => return None,
    };
    Some(v2::Touch {
        table,
        objects: touch.ids.map(|id| v2::Key::of(id.key)),
        classes: touch.classes,
        layers: touch.layers,
        scope: touch.scope,
        begun: touch.begun,
        ended: touch.ended,
    })
}

fn build(saved: v2::Stage, members: &[v2::Member<()>]) -> SaveResult<SceneCore> {
    let Some(root @ v2::Space { key: v2::Key { slot: 0, generation: 0 }, parent: 0, .. }) =
        saved.spaces.first()
    else {
        return Err(Fault::new("the first space is not the root"));
    };
    let spaces =
        keys::restore(&mut saved.spaces.iter().map(|space| space.key), &saved.next_spaces)?;
    let objects = keys::restore(&mut members.iter().map(|member| member.key), &saved.next_objects)?;
    let tracker = build_tracker(&saved.touches, saved.tag)?;
    let mut core = SceneCore::restored(saved.tag, [objects, spaces], tracker);
    core.set_accuracy(saved.accuracy.build()?);
    core.set_contact_options(saved.contact_options.build()?);

    core.set_self_collision(0, root.self_collision);
    let mut trees = alloc::vec![0];
    for space in &saved.spaces[1..] {
        let tree =
            core.open_space(space.key.build()?, *look_up("earlier space", &trees, space.parent)?);
        core.set_self_collision(tree, space.self_collision);
        trees.push(tree);
    }

    let table = Table::read(saved.geometries)?;
    for (index, member) in members.iter().enumerate() {
        let mut add = || -> SaveResult<usize> {
            let tree = *look_up("space", &trees, member.space)?;
            Ok(core.occupy(member.key.build()?, member.object.build(&table)?, tree))
        };
        add().map_err(|fault| fault.at("object", index))?;
    }
    for (index, &keys) in saved.ignored.iter().enumerate() {
        let mut ignore =
            || -> SaveResult<bool> { Ok(core.set_ignored(build_ids(keys, saved.tag)?, true)?) };
        ignore().map_err(|fault| fault.at("ignored pair", index))?;
    }
    reserve_tag(saved.tag);
    Ok(core)
}

fn build_tracker(saved: &[v2::Touch], tag: u32) -> SaveResult<EventTracker> {
    let (mut touches, mut ongoing) = (Vec::new(), BTreeSet::new());
    for (index, touch) in saved.iter().enumerate() {
        let table = touch.table.map(|table| TableKey(KeyOrigin::Chosen(table)));
        let touch = build_touch(touch, tag).map_err(|fault| fault.at("touch", index))?;
        if touch.ended.is_none() && !ongoing.insert((table, touch.ids, touch.classes)) {
            return Err(Fault::new("the pair has begun twice").at("touch", index));
        }
        touches.push((table, touch));
    }
    Ok(EventTracker::restored(touches))
}

fn build_ids([first, second]: [v2::Key; 2], tag: u32) -> SaveResult<[ObjectId; 2]> {
    if first.slot == second.slot {
        return Err(Fault::new(format_args!("both objects are in slot {}", first.slot)));
    }
    Ok([first.build()?, second.build()?].map(|key| ObjectId { key, tag }))
}

fn build_touch(touch: &v2::Touch, tag: u32) -> SaveResult<Touch> {
    let ids = build_ids(touch.objects, tag)?;
    if touch.classes[0] > touch.classes[1] {
        return Err(Fault::new("the older class is not first"));
    }
    Ok(Touch {
        ids,
        classes: touch.classes,
        layers: touch.layers,
        scope: touch.scope,
        begun: touch.begun,
        ended: touch.ended,
    })
}
