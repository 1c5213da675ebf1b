//! Holds a scene's pairs to the objects' own queries on every pair.

use graze3d::bounds::BoundingVolume;
use graze3d::nalgebra::Point3;
use graze3d::shape::HalfSpace;
use graze3d::{Layers, Object, ObjectId, Penetration, ResponseTable};

use crate::Outcome;
use crate::world::World;

pub type Pairs = Vec<(ObjectId, ObjectId)>;

#[track_caller]
pub fn assert_same(actual: impl IntoIterator<Item = (ObjectId, ObjectId)>, expected: &Pairs) {
    let actual: Pairs = actual.into_iter().collect();
    let only =
        |a: &Pairs, b: &Pairs| a.iter().filter(|x| !b.contains(x)).copied().collect::<Pairs>();
    assert!(
        actual == *expected,
        "missing {:?}, extra {:?}",
        only(expected, &actual),
        only(&actual, expected)
    );
}

impl World {
    pub fn object(&self, id: ObjectId) -> &Object {
        self.scene.get(id).unwrap()
    }

    fn pairs_where(&self, keep: impl Fn(&Object, &Object) -> bool) -> Pairs {
        let all: Vec<_> = self.scene.iter().collect();
        let mut pairs = Pairs::new();
        for (index, &(first, a, _)) in all.iter().enumerate() {
            let later = all[index + 1..].iter();
            let kept = later.filter(|&&(second, b, _)| keep(a, b) && self.may_pair(first, second));
            pairs.extend(kept.map(|&(second, ..)| (first, second)));
        }
        pairs
    }

    pub fn touching(&self) -> Pairs {
        self.pairs_where(|a, b| a.with_accuracy(self.scene.accuracy()).intersects(b))
    }

    pub fn covers(&self, layers: Layers, (first, second): (ObjectId, ObjectId)) -> bool {
        [first, second].iter().all(|&id| self.object(id).layers().intersects(layers))
    }

    /// Checks one way to find pairs, so that each meets a cache in every state. Returns how many
    /// pairs touch.
    pub fn check_pairs(&mut self) -> Outcome<usize> {
        let touching = self.touching();
        self.check_pairs_against(&touching)?;
        Ok(touching.len())
    }

    pub fn check_pairs_against(&mut self, touching: &Pairs) -> Outcome {
        let (space, other) = (self.some_space(), self.some_space());
        let oriented = |fits: &dyn Fn(ObjectId, ObjectId) -> bool| -> Pairs {
            let fitting = |&(a, b)| [(a, b), (b, a)].into_iter().find(|&(a, b)| fits(a, b));
            touching.iter().filter_map(fitting).collect()
        };
        match self.random.below(8) {
            0 => {
                let layers = self.some_layers();
                let expected = oriented(&|a, b| self.covers(layers, (a, b)));
                assert_same(self.scene.collisions_in_layers(layers), &expected);
            }
            1 => {
                let expected =
                    oriented(&|a, b| self.is_inside(a, space) && self.is_inside(b, other));
                assert_same(self.scene.collisions_between(space, other)?, &expected);
                let expected =
                    oriented(&|a, b| self.is_inside(a, space) && self.is_inside(b, space));
                assert_same(self.scene.collisions_in_space(space)?, &expected);
            }
            2 => {
                let id = self.some_object();
                let expected = oriented(&|a, b| a == id && self.is_inside(b, space));
                assert_same(self.scene.collisions_of(id, space)?, &expected);
                let inside = self.scene.iter().filter(|&(id, ..)| self.is_inside(id, space));
                let bounds = inside.map(|(_, object, _)| object.aabb()).reduce(|a, b| a.merged(&b));
                assert_eq!(self.scene.space_aabb(space)?, bounds);
            }
            3 => self.check_candidates(touching),
            4 => self.check_responses(touching)?,
            #[cfg(feature = "parallel")]
            5 => assert_same(self.scene.par_collisions(), touching),
            _ => assert_same(self.scene.collisions(), touching),
        }
        Ok(())
    }

    fn check_candidates(&mut self, touching: &Pairs) {
        let candidates: Pairs = self.scene.candidate_pairs().collect();
        assert!(candidates.is_sorted_by(|a, b| a < b));
        assert!(candidates.iter().all(|&(a, b)| a < b && self.may_pair(a, b)));
        assert!(touching.iter().all(|pair| candidates.binary_search(pair).is_ok()));
        let bounds = |id| {
            let object = self.object(id);
            object.geometry().downcast_ref::<HalfSpace>().is_none().then(|| object.aabb())
        };
        let boxes: Vec<_> = self.homes.keys().filter_map(|&id| Some((id, bounds(id)?))).collect();
        for (index, (first, a)) in boxes.iter().enumerate() {
            for (second, _) in boxes[index + 1..].iter().filter(|(_, b)| a.intersects(b)) {
                let listed = candidates.binary_search(&(*first, *second)).is_ok();
                assert_eq!(listed, self.may_pair(*first, *second));
            }
        }
    }

    fn check_responses(&mut self, touching: &Pairs) -> Outcome {
        type Seen = (Vec<(ObjectId, ObjectId, Point3<f32>)>, Vec<Penetration>);
        let mut table = ResponseTable::<u32, Seen>::with_key(0);
        let class = table.new_class();
        table.for_all().witnessed(|seen, pair, point| {
            seen.0.push((pair.first.id, pair.second.id, point));
        });
        let with_depth = self.random.below(3) > 0;
        if with_depth {
            table.for_all().depth(|seen, _, penetration| seen.1.push(*penetration));
        }
        self.scene.update_all(|_, object, _| {
            object.set_class(class);
            Ok(())
        })?;
        let mut seen = Seen::default();
        assert_eq!(self.scene.test(&mut table, &mut seen), seen.0.len());
        assert_same(seen.0.iter().map(|&(first, second, _)| (first, second)), touching);
        let accuracy = self.scene.accuracy();
        for (index, &(first, second, point)) in seen.0.iter().enumerate() {
            let (a, b) = (self.object(first), self.object(second));
            let allowed =
                1e-4 + 4.0 * f32::EPSILON * point.coords.amax() + 4.0 * accuracy.tolerance();
            for object in [a, b] {
                let distance = object.nearest_point(point)?.distance;
                assert!(distance <= allowed, "{point} is {distance} from one of {a:?}, {b:?}");
            }
            if with_depth {
                assert_eq!(Some(seen.1[index]), a.with_accuracy(accuracy).penetration(b));
            }
        }
        Ok(())
    }
}
