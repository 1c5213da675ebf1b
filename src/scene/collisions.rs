//! The pairs and events of a scene, as plain lists.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::dispatch::{Detail, Party, Plan, Responder, ResponseKind, Steps};
use super::edit::Entry;
use super::narrow::Need;
use super::pairs::half_space_probe;
use super::stage::Stage;
use super::{List, ObjectId, Scene, SpaceId};
use crate::error::Error;
use crate::object::Object;
use crate::tag::{Layers, TableKey};
use crate::tree::Threads;

/// Two objects have started or stopped touching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Event {
    /// Which of the two it is.
    pub kind: EventKind,
    /// One object. At an end, it may have been removed.
    pub first: ObjectId,
    /// The other. An end names the two in the order that its begin did.
    pub second: ObjectId,
}

/// Whether a touch starts or stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The two touch, and did not before.
    Begin,
    /// They have moved apart, one was removed, or their layers or spaces no longer pair them.
    End,
}

/// The work done by the last call that found pairs. The counts may differ between releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Statistics {
    /// Tests of one box against another. Each SIMD lane is one.
    pub box_tests: usize,
    /// Pairs whose objects were tested, rather than answered from the cache.
    pub narrow_tests: usize,
    /// Pairs in the cache.
    pub cached_pairs: usize,
}

impl<T> Scene<T> {
    /// Every pair that intersects, as far as layers and spaces let it pair. The order depends only
    /// on the calls that inserted and removed objects.
    pub fn collisions(&mut self) -> List<(ObjectId, ObjectId)> {
        self.collisions_in_layers(Layers::ALL)
    }

    /// The [`Self::collisions`] whose objects are each in one of `layers`.
    pub fn collisions_in_layers(&mut self, layers: Layers) -> List<(ObjectId, ObjectId)> {
        self.stage.collisions_in_layers(layers, Threads::One)
    }

    /// [`Self::collisions`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_collisions(&mut self) -> List<(ObjectId, ObjectId)> {
        self.par_collisions_in_layers(Layers::ALL)
    }

    /// [`Self::collisions_in_layers`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_collisions_in_layers(&mut self, layers: Layers) -> List<(ObjectId, ObjectId)> {
        self.stage.collisions_in_layers(layers, Threads::Many)
    }

    /// The [`Self::collisions`] with both objects in `space` or in the spaces that it holds.
    ///
    /// # Errors
    /// If the space was removed or is another scene's.
    pub fn collisions_in_space(
        &mut self,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.collisions_between(space, space)
    }

    /// The [`Self::collisions`] with one object in each space, in that order.
    ///
    /// # Errors
    /// If a space was removed or is another scene's.
    pub fn collisions_between(
        &mut self,
        first: SpaceId,
        second: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.stage.collisions_between(first, second)
    }

    /// The [`Self::collisions`] of one object with those in `space`, with that object first.
    ///
    /// # Errors
    /// If the object or the space was removed or is another scene's.
    pub fn collisions_of(
        &mut self,
        id: ObjectId,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        self.stage.collisions_of(id, space)
    }

    /// The broad phase alone, for a narrow phase of your own: the pairs whose boxes overlap. It
    /// holds all of [`Self::collisions`], and no object's shape is consulted.
    pub fn candidate_pairs(&mut self) -> List<(ObjectId, ObjectId)> {
        self.stage.candidate_pairs()
    }

    /// The collisions that have ended since the last call, then those that have begun. Every
    /// begin gets exactly one end. Classes and tables play no part.
    pub fn events(&mut self) -> List<Event> {
        self.events_in_layers(Layers::ALL)
    }

    /// The [`Self::events`] of pairs whose objects are each in one of `layers`. Other pairs
    /// neither begin nor end. One that leaves the layers of the call that saw it last ends.
    pub fn events_in_layers(&mut self, layers: Layers) -> List<Event> {
        self.stage.events(layers, Threads::One)
    }

    /// [`Self::events`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_events(&mut self) -> List<Event> {
        self.par_events_in_layers(Layers::ALL)
    }

    /// [`Self::events_in_layers`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_events_in_layers(&mut self, layers: Layers) -> List<Event> {
        self.stage.events(layers, Threads::Many)
    }

    /// The work done by the last call that found pairs.
    pub fn statistics(&self) -> Statistics {
        self.stage.statistics
    }
}

/// Gives every object one class, with a begin and an end.
struct Everyone;

impl Plan for Everyone {
    fn key(&self) -> Option<TableKey> {
        None
    }

    fn class_of(&self, _: &Object) -> Option<u32> {
        Some(0)
    }

    fn steps(&self, _: [u32; 2], steps: &mut Steps) {
        steps.clear();
        steps.extend([(0, ResponseKind::Begin), (1, ResponseKind::End)]);
    }
}

impl Responder for Vec<Event> {
    fn respond(
        &mut self,
        number: u32,
        [first, second]: &[Party<'_>; 2],
        _: Detail<'_>,
    ) -> ControlFlow<()> {
        let kind = if number == 0 { EventKind::Begin } else { EventKind::End };
        self.push(Event { kind, first: first.id, second: second.id });
        ControlFlow::Continue(())
    }
}

/// Says whether the object in a slot may stand first, or second, in a wanted pair.
type Role<'a> = &'a dyn Fn(&Stage, usize) -> bool;

fn is_inside(tree: u32) -> impl Fn(&Stage, usize) -> bool {
    move |stage, slot| stage.holds(tree, stage.entries[slot].tree)
}

impl Stage {
    fn collisions_in_layers(
        &mut self,
        layers: Layers,
        threads: Threads,
    ) -> List<(ObjectId, ObjectId)> {
        if threads == Threads::One {
            self.refresh(threads);
        } else {
            self.resolve_in_layers(layers, threads);
        }
        // An object in no layer has no pairs, so the usual call need not fetch any object's layers.
        let is_in = |stage: &Stage, slot: usize| {
            layers == Layers::ALL || stage.entries[slot].object.layers().intersects(layers)
        };
        self.touching([&is_in; 2])
    }

    /// Finds out whether each pair in `layers` touches.
    fn resolve_in_layers(&mut self, layers: Layers, threads: Threads) {
        let covered =
            |pair: [&Entry; 2]| pair.iter().all(|entry| entry.object.layers().intersects(layers));
        self.refresh(threads);
        #[cfg(feature = "parallel")]
        if threads == Threads::Many {
            return self.resolve_all(|| |pair: [&Entry; 2]| covered(pair).then_some(Need::Touch));
        }
        for place in 0..self.pairs.close.len() {
            let index = self.pairs.close[place] as usize;
            if covered(self.pairs.list[index].slots.map(|slot| &self.entries[slot as usize])) {
                self.resolve(index, Need::Touch);
            }
        }
    }

    fn collisions_between(
        &mut self,
        first: SpaceId,
        second: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        let (first, second) = (self.tree_of(first)?, self.tree_of(second)?);
        self.refresh(Threads::One);
        Ok(self.touching([&is_inside(first), &is_inside(second)]))
    }

    fn collisions_of(
        &mut self,
        id: ObjectId,
        space: SpaceId,
    ) -> Result<List<(ObjectId, ObjectId)>, Error> {
        let own = self.checked_slot(id)?;
        let tree = self.tree_of(space)?;
        self.refresh(Threads::One);
        Ok(self.touching([&|_, slot| slot == own, &is_inside(tree)]))
    }

    fn touching(&mut self, roles: [Role<'_>; 2]) -> List<(ObjectId, ObjectId)> {
        let mut buffer = core::mem::take(&mut self.pair_list);
        let list = buffer.fill(|list| {
            for place in 0..self.pairs.close.len() {
                self.fetch_ahead(place, |_| {});
                let index = self.pairs.close[place] as usize;
                let [a, b] = self.pairs.list[index].slots.map(|slot| slot as usize);
                let fits = |&[a, b]: &[usize; 2]| roles[0](self, a) && roles[1](self, b);
                if let Some([first, second]) = [[a, b], [b, a]].into_iter().find(fits)
                    && self.resolve(index, Need::Touch)
                {
                    list.push((self.id(first), self.id(second)));
                }
            }
        });
        self.pair_list = buffer;
        list
    }

    /// The cache goes by roomy boxes, which depend on the past; this list does not.
    fn candidate_pairs(&mut self) -> List<(ObjectId, ObjectId)> {
        self.refresh(Threads::One);
        let (entries, tag, tolerance) = (&self.entries, self.tag, self.accuracy.tolerance());
        let overlap = |[first, second]: &[&Entry; 2]| {
            let [first, second] = [&first.object.instance, &second.object.instance];
            match (first.geometry.is_half_space(), second.geometry.is_half_space()) {
                (false, false) => {
                    first.loose_bounds(tolerance).overlaps(&second.loose_bounds(tolerance))
                }
                (true, true) => true,
                (is_first, _) => {
                    let (endless, bounded) =
                        if is_first { (first, second) } else { (second, first) };
                    half_space_probe(endless, tolerance)
                        .is_some_and(|probe| probe.reaches(&bounded.loose_bounds(tolerance)))
                }
            }
        };
        let pairs = self
            .pairs
            .list
            .iter()
            .map(|pair| pair.slots.map(|slot| &entries[slot as usize]))
            .filter(overlap);
        let ids = |[first, second]: [&Entry; 2]| {
            (ObjectId { key: first.key, tag }, ObjectId { key: second.key, tag })
        };
        self.pair_list.fill(|list| list.extend(pairs.map(ids)))
    }

    fn events(&mut self, layers: Layers, threads: Threads) -> List<Event> {
        // Every shape is asked first, so that one that panics takes no event with it.
        self.resolve_in_layers(layers, threads);
        let mut buffer = core::mem::take(&mut self.event_list);
        let list = buffer.fill(|list| _ = self.run(&Everyone, layers, list));
        self.event_list = buffer;
        list
    }
}
