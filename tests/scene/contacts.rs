//! A scene's contacts are those of its objects' own queries, at no more cost than is needed.

use graze3d::nalgebra::Vector3;
use graze3d::shape::{Compound, Cuboid, HalfSpace, HeightField, Sphere};
use graze3d::{
    ContactList, ContactOptions, Layers, Manifold, Object, ObjectId, ResponseTable, Scene,
};

use crate::Outcome;
use crate::model::seeds;
use crate::support::{Spy, ball, slide, survive};
use crate::world::World;

pub type Listing = Vec<(ObjectId, ObjectId, Vec<Manifold>)>;

pub fn listing(list: ContactList) -> Listing {
    assert_eq!((list.len(), list.is_empty()), (list.iter().len(), list.iter().count() == 0));
    list.iter().map(|pair| (pair.first, pair.second, pair.manifolds().to_vec())).collect()
}

fn looking_ahead<T>(distance: f32) -> Outcome<Scene<T>> {
    let mut scene = Scene::new();
    scene.set_contact_options(ContactOptions::default().with_look_ahead(distance)?);
    Ok(scene)
}

impl World {
    /// By every pair's own query. `is_first` says which way round.
    fn own_contacts(&self, is_first: impl Fn(&Object, &Object) -> bool) -> Outcome<Listing> {
        let (all, mut listing): (Vec<_>, _) = (self.scene.iter().collect(), Listing::new());
        for (index, &earlier) in all.iter().enumerate() {
            for &later in all[index + 1..].iter().filter(|later| self.may_pair(earlier.0, later.0))
            {
                let [a, b] =
                    if is_first(earlier.1, later.1) { [earlier, later] } else { [later, earlier] };
                let look_ahead = self.scene.contact_options().look_ahead();
                let found =
                    a.1.with_accuracy(self.scene.accuracy()).contacts_within(b.1, look_ahead)?;
                if !found.is_empty() {
                    listing.push((a.0, b.0, found.iter().copied().collect()));
                }
            }
        }
        Ok(listing)
    }

    /// A few edits, and often a small move of most objects.
    pub fn stir(&mut self, step: f32) -> Outcome {
        (0..self.random.below(4)).try_for_each(|_| self.edit())?;
        if self.random.below(3) == 0 { self.drift(step) } else { Ok(()) }
    }
}

#[test]
fn the_list_matches_brute_force_under_every_edit() -> Outcome {
    let mut listed = 0;
    for seed in seeds(10) {
        let mut world = World::new(seed, [4, 14][seed as usize % 2])?;
        for frame in 0..90 {
            if frame % 30 == 0 {
                let look_ahead = [0.0, 0.02, 0.4][world.random.below(3)];
                world
                    .scene
                    .set_contact_options(ContactOptions::default().with_look_ahead(look_ahead)?);
            }
            world.stir(0.03)?;
            // The other calls share the cache, and still mean touching.
            if world.random.below(3) == 0 {
                world.check_pairs()?;
            }
            let layers = [Layers::ALL, world.some_layers()][world.random.below(2)];
            let mut expected = world.own_contacts(|_, _| true)?;
            expected.retain(|pair| world.covers(layers, (pair.0, pair.1)));
            assert_eq!(
                listing(world.scene.contacts_in_layers(layers)),
                expected,
                "{seed}, {frame}"
            );
            listed += expected.len();
        }
    }
    assert!(listed > 2000, "{listed}");
    Ok(())
}

#[test]
fn responses_get_the_query_of_the_older_class_against_the_younger() -> Outcome {
    for seed in seeds(4) {
        let mut world = World::new(seed, 12)?;
        let look_ahead = [0.0, 0.1][seed as usize % 2];
        world.scene.set_contact_options(ContactOptions::default().with_look_ahead(look_ahead)?);
        let mut table = ResponseTable::<u32, Listing>::new();
        let (classes, key) = ([table.new_class(), table.new_class()], table.key());
        table.for_all().contacts(|seen, pair, contacts| {
            if !contacts.is_empty() {
                seen.push((pair.first.id, pair.second.id, contacts.iter().copied().collect()));
            }
        });
        for _ in 0..50 {
            world.stir(0.03)?;
            world.scene.update_all(|_, object, data| {
                object.set_class(classes[*data as usize % 2]);
                Ok(())
            })?;
            let is_older = |object: &Object| object.class(key) == Some(classes[0]);
            let mut seen = Listing::new();
            world.scene.test(&mut table, &mut seen);
            assert_eq!(seen, world.own_contacts(|a, b| is_older(a) || !is_older(b))?);
            assert_eq!(listing(world.scene.contacts()), world.own_contacts(|_, _| true)?);
        }
    }
    Ok(())
}

#[test]
fn only_contacts_responses_look_ahead() -> Outcome {
    let (mut scene, mut table) = (looking_ahead(0.1)?, ResponseTable::<(), String>::new());
    let class = table.new_class();
    table.for_all().begin(|log, _| log.push('b'));
    table.for_all().contacts(|log, _, _| log.push('c'));
    table.for_all().depth(|log, _, _| log.push('d'));
    table.for_all().simple(|log, _| log.push('s'));
    table.for_all().end(|log, _| log.push('e'));
    let [_, id] = [0.0, 9.0].map(|x| scene.insert(ball(x).class(class).build().unwrap(), ()));
    for (x, expected) in
        [(2.11, ""), (2.09, "c"), (1.9, "bcds"), (2.05, "ec"), (2.05, "c"), (2.2, "")]
    {
        slide(&mut scene, id, x);
        let mut log = String::new();
        assert_eq!(scene.test(&mut table, &mut log), expected.len().min(1));
        assert_eq!((&log[..], scene.collisions().len()), (expected, usize::from(x < 2.0)));
    }
    Ok(())
}

#[test]
fn a_response_runs_for_two_half_spaces_that_touch() -> Outcome {
    let (mut scene, mut table) = (Scene::new(), ResponseTable::<(), ()>::new());
    let class = table.new_class();
    table.for_all().contacts(|_, _, _| {});
    for normal in [Vector3::x(), Vector3::y()] {
        scene.insert(Object::builder(HalfSpace::new(normal)?).class(class).build()?, ());
    }
    assert_eq!(scene.test(&mut table, &mut ()), 1);
    Ok(())
}

#[test]
fn a_pair_is_computed_once_for_each_move_whoever_asks() -> Outcome {
    let (mut scene, mut table, spy) =
        (looking_ahead(0.1)?, ResponseTable::<(), ()>::new(), Spy::default());
    let class = table.new_class();
    (0..3).for_each(|_| _ = table.for_all().contacts(|_, _, _| {}));
    // Two touch, two are near, and two are further apart than the look-ahead.
    let ids =
        [0.0, 1.9, 3.95, 6.06].map(|x| scene.insert(spy.at(x).class(class).build().unwrap(), ()));
    assert_eq!(scene.contacts().len(), 2);
    spy.calls();
    assert_eq!((scene.test(&mut table, &mut ()), scene.contacts().len()), (2, 2));
    assert_eq!((spy.calls(), scene.statistics().narrow_tests), (0, 0));

    slide(&mut scene, ids[0], 0.01);
    assert_eq!((scene.test(&mut table, &mut ()), scene.statistics().narrow_tests), (2, 1));
    let in_scene = spy.calls();
    scene.get(ids[0]).unwrap().contacts_within(scene.get(ids[1]).unwrap(), 0.1)?;
    assert_eq!(in_scene, spy.calls());
    Ok(())
}

#[test]
fn a_list_outlives_edits_and_a_shape_that_panics() -> Outcome {
    let (mut scene, spy) = (Scene::new(), Spy::default());
    let ids = [0.0, 1.5].map(|x| scene.insert(ball(x).build().unwrap(), ()));
    scene.insert(spy.at(3.0).build()?, ());
    let before = scene.contacts();
    let expected = listing(before.clone());
    slide(&mut scene, ids[1], 1.6);
    spy.set_broken(true);
    assert!(survive(|| scene.contacts()).is_none());
    spy.set_broken(false);
    let depths = listing(scene.contacts()).into_iter().map(|pair| pair.2[0].points()[0].depth);
    assert!(
        depths.zip([0.4, 0.6]).filter(|(depth, right)| (depth - right).abs() < 1e-3).count() == 2
    );
    assert_eq!(listing(before), expected);
    Ok(())
}

#[test]
fn kept_manifolds_survive_the_loss_of_most_others() -> Outcome {
    let mut scene = Scene::new();
    scene.insert(Object::new(Cuboid::new([900.0, 2.0, 9.0])?), ());
    let foot = |z: f32| Object::builder(Sphere::new(0.2)?).position([0.0, 1.1, z]).build();
    let feet = Compound::new([foot(-1.0)?, foot(0.0)?, foot(1.0)?])?;
    let ids: Vec<_> = (0..400)
        .map(|x| {
            scene.insert(
                Object::builder(feet.clone()).position([x as f32, 0.0, 0.0]).build().unwrap(),
                (),
            )
        })
        .collect();
    let before = listing(scene.contacts());
    ids[..397].iter().for_each(|&id| _ = scene.remove(id));
    assert_eq!(listing(scene.contacts()), before[397..]);
    assert_eq!(scene.statistics().narrow_tests, 0);
    Ok(())
}

#[test]
fn only_an_edit_under_a_body_counts_and_also_while_it_is_away() -> Outcome {
    let mut scene = Scene::new();
    let land = scene.insert(Object::new(HeightField::new([41, 3], [40.0, 2.0], [0.0; 123])?), ());
    let body = scene.insert(ball(0.0).position([0.0, 0.9, 0.0]).build()?, ());
    let dig = |scene: &mut Scene, column: usize, height: f32| {
        scene.edit_heights(land, |field| field.set_height([column, 1], height))
    };
    // The first sets the bounds, which later ones then stay within.
    dig(&mut scene, 1, -1.0)?;
    let before = scene.contacts();
    dig(&mut scene, 2, -0.5)?;
    assert!(scene.contacts() == before && scene.statistics().narrow_tests == 0);

    scene.update(body, |body| body.set_position([15.0, 0.9, 0.0]))?;
    assert_eq!(scene.collisions().len(), 1);
    dig(&mut scene, 20, -0.5)?;
    assert_eq!(scene.collisions().len(), 1);
    scene.update(body, |body| body.set_position([0.0, 0.9, 0.0]))?;
    assert!(scene.contacts().is_empty());
    Ok(())
}

#[test]
fn bad_options_are_refused() {
    for bad in [-1e-9, f32::NAN, f32::INFINITY, 1e11] {
        let options = ContactOptions::default();
        assert!(options.with_look_ahead(bad).unwrap_err().to_string().contains("look_ahead"));
        assert!(options.with_reuse(bad).unwrap_err().to_string().contains("reuse"));
    }
}

#[test]
#[cfg(feature = "parallel")]
fn threads_change_nothing() -> Outcome {
    let mut world = World::new(5, 216)?;
    let options = ContactOptions::default().with_look_ahead(0.05)?.with_reuse(0.01)?;
    world.scene.set_contact_options(options.with_seamless(Layers::from_bits(1 << 5)));
    let mut table = ResponseTable::<u32, Listing>::new();
    let class = table.new_class();
    table.for_all().contacts(|seen, pair, contacts| {
        seen.push((pair.first.id, pair.second.id, contacts.iter().copied().collect()));
    });
    world.scene.update_all(|_, object, _| {
        object.set_class(class);
        Ok(())
    })?;
    let mut twin = world.clone();
    for frame in 0..8 {
        world.stir(0.003)?;
        twin.stir(0.003)?;
        let [mut one, mut many] = [Listing::new(), Listing::new()];
        if frame % 2 == 0 {
            (one, many) = (listing(world.scene.contacts()), listing(twin.scene.par_contacts()));
        } else {
            world.scene.test(&mut table, &mut one);
            twin.scene.par_test(&mut table, &mut many);
        }
        assert!(one == many, "{frame}");
        assert!(one.len() > 64, "{} pairs are too few for two threads", one.len());
    }
    Ok(())
}
