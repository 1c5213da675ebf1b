//! Decides which responses run for which pairs, and in what order. It knows numbers, not closures.

use core::ops::ControlFlow;

use nalgebra::Point3;
use smallvec::SmallVec;

use super::edit::Entry;
use super::id::ObjectId;
use super::lists::leave_room;
use super::narrow::Need;
use super::stage::Stage;
use super::touches::{Touch, Touches};
use crate::math::Each;
use crate::object::Object;
use crate::query::{Contacts, Penetration};
use crate::tag::{Layers, TableKey};
use crate::tree::Threads;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResponseKind {
    Simple,
    Witnessed,
    Depth,
    Contacts,
    Begin,
    End,
}

/// The responses for a pair, by rising number.
pub(crate) type Steps = SmallVec<[(u32, ResponseKind); 16]>;

/// A table without its closures.
pub(crate) trait Plan: Sync {
    fn key(&self) -> Option<TableKey>;
    fn class_of(&self, object: &Object) -> Option<u32>;
    /// Replaces `steps` with those for two classes, the older first.
    fn steps(&self, classes: [u32; 2], steps: &mut Steps);
}

/// One object of a pair. Only an end can lack it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Party<'a> {
    pub(crate) id: ObjectId,
    pub(crate) class: u32,
    pub(crate) present: Option<(usize, &'a Object)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Detail<'a> {
    None,
    Witness(Point3<f32>),
    Depth(&'a Penetration),
    Contacts(&'a Contacts),
}

/// A table's closures, with all that they borrow.
pub(crate) trait Responder {
    /// Runs the response with this number.
    fn respond(
        &mut self,
        number: u32,
        parties: &[Party<'_>; 2],
        detail: Detail<'_>,
    ) -> ControlFlow<()>;

    /// Brings into the cache what it keeps for the slots of some pairs that are coming up.
    fn fetch(&self, _pairs: &[[u32; 2]]) {}
}

/// The steps for the two classes that were met last, which the next pair often has too.
struct Agenda<'a> {
    plan: &'a dyn Plan,
    classes: Option<[u32; 2]>,
    steps: Steps,
    need: Option<Need>,
}

impl<'a> Agenda<'a> {
    fn new(plan: &'a dyn Plan) -> Self {
        Self { plan, classes: None, steps: Steps::new(), need: None }
    }

    #[inline]
    fn turn_to(&mut self, classes: [u32; 2]) {
        if self.classes.replace(classes) != Some(classes) {
            self.plan.steps(classes, &mut self.steps);
            let need = |&(_, kind): &(u32, ResponseKind)| match kind {
                ResponseKind::Depth => Need::Depth,
                ResponseKind::Witnessed => Need::Witness,
                _ => Need::Touch,
            };
            self.need = self.steps.iter().map(need).max();
        }
    }
}

fn covers(scope: Layers, layers: [Layers; 2]) -> bool {
    scope.intersects(layers[0]) && scope.intersects(layers[1])
}

/// The classes of a pair in the test's layers, the older first, and whether that swaps the two.
#[inline]
fn classify(plan: &dyn Plan, scope: Layers, entries: [&Entry; 2]) -> Option<([u32; 2], bool)> {
    let [first, second] = [plan.class_of(&entries[0].object)?, plan.class_of(&entries[1].object)?];
    covers(scope, entries.each(|entry| entry.object.layers()))
        .then_some(([first.min(second), first.max(second)], second < first))
}

/// One test. The touches are out of the stage while it runs, and go back however it ends.
struct Run<'a> {
    stage: &'a mut Stage,
    touches: Touches,
    plan: &'a dyn Plan,
    scope: Layers,
    responder: &'a mut dyn Responder,
    agenda: Agenda<'a>,
    pairs_run: usize,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if self.touches.list.capacity() > 0 {
            self.stage.touches.insert(self.plan.key(), core::mem::take(&mut self.touches));
        }
    }
}

impl Stage {
    /// Returns the number of pairs for which a response ran.
    pub(crate) fn dispatch(
        &mut self,
        plan: &dyn Plan,
        scope: Layers,
        threads: Threads,
        responder: &mut dyn Responder,
    ) -> usize {
        self.refresh(threads);
        #[cfg(feature = "parallel")]
        if threads == Threads::Many {
            self.resolve_all(|| {
                let mut agenda = Agenda::new(plan);
                move |entries: [&Entry; 2]| {
                    agenda.turn_to(classify(plan, scope, entries)?.0);
                    agenda.need
                }
            });
        }
        self.run(plan, scope, responder)
    }

    /// [`Self::dispatch`] on pairs that are up to date.
    pub(super) fn run(
        &mut self,
        plan: &dyn Plan,
        scope: Layers,
        responder: &mut dyn Responder,
    ) -> usize {
        let mut touches =
            self.touches.get_mut(&plan.key()).map(core::mem::take).unwrap_or_default();
        touches.tidy();
        let capacity = touches.list.capacity();
        let mut run = Run {
            stage: self,
            touches,
            plan,
            scope,
            responder,
            agenda: Agenda::new(plan),
            pairs_run: 0,
        };
        if run.end_parted().is_continue() {
            _ = run.respond_to_touching();
        }
        leave_room(&mut run.touches.list, capacity);
        run.pairs_run
    }

    fn party(&self, id: ObjectId, class: u32) -> Party<'_> {
        Party { id, class, present: self.slot(id).map(|slot| (slot, &self.entries[slot].object)) }
    }
}

impl Run<'_> {
    /// Whether this test ends `touch`.
    fn has_parted(&mut self, touch: &Touch) -> bool {
        let was_covered = covers(self.scope, touch.layers);
        let [Some(first), Some(second)] = touch.ids.each(|id| self.stage.slot(id)) else {
            return was_covered;
        };
        let objects = [first, second].each(|slot| &self.stage.entries[slot].object);
        let layers = objects.each(Object::layers);
        if !covers(self.scope, layers) {
            return was_covered && (touch.ended.is_some() || !covers(touch.scope, layers));
        }
        if touch.ended.is_some()
            || objects.each(|object| self.plan.class_of(object)) != touch.classes.each(Some)
        {
            return true;
        }
        self.agenda.turn_to(touch.classes);
        let listens = |(_, kind): &_| matches!(kind, ResponseKind::Begin | ResponseKind::End);
        if !self.agenda.steps.iter().any(listens) {
            return true;
        }
        let need = self.agenda.need.unwrap_or(Need::Touch);
        !self.stage.pairs.find([first, second]).is_some_and(|index| self.stage.resolve(index, need))
    }

    fn end_parted(&mut self) -> ControlFlow<()> {
        for index in 0..self.touches.list.len() {
            let touch = self.touches.list[index];
            if !self.has_parted(&touch) {
                continue;
            }
            self.agenda.turn_to(touch.classes);
            let parties =
                [0, 1].each(|side| self.stage.party(touch.ids[side], touch.classes[side]));
            let owed = |&&(number, kind): &&(u32, ResponseKind)| {
                kind == ResponseKind::End && number >= touch.ended.unwrap_or(0)
            };
            let mut counted = false;
            for &(number, _) in self.agenda.steps.iter().filter(owed) {
                self.pairs_run += usize::from(!core::mem::replace(&mut counted, true));
                self.touches.list[index].ended = Some(number + 1);
                self.responder.respond(number, &parties, Detail::None)?;
            }
            self.touches.list[index].ended = if counted { Touch::ANSWERED } else { Touch::OVER };
        }
        ControlFlow::Continue(())
    }

    fn respond_to_touching(&mut self) -> ControlFlow<()> {
        // The touches that were there at the start are in the pairs' own order.
        let mut earlier = 0..self.touches.list.len();
        for place in 0..self.stage.pairs.close.len() {
            self.stage.fetch_ahead(place, |pairs| self.responder.fetch(pairs));
            let index = self.stage.pairs.close[place] as usize;
            let pair = self.stage.pairs.list[index];
            let entries = pair.slots.each(|slot| &self.stage.entries[slot as usize]);
            if pair.clearance > 0.0 {
                continue;
            }
            let Some((classes, swapped)) = classify(self.plan, self.scope, entries) else {
                continue;
            };
            self.agenda.turn_to(classes);
            if self.agenda.need.is_some_and(|need| self.stage.resolve(index, need)) {
                while !earlier.is_empty() && self.touches.list[earlier.start].key() < pair.key() {
                    earlier.start += 1;
                }
                self.respond_to(index, classes, swapped, earlier.clone())?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Any touch of the pair is at the start of `earlier`.
    fn respond_to(
        &mut self,
        index: usize,
        classes: [u32; 2],
        swapped: bool,
        earlier: core::ops::Range<usize>,
    ) -> ControlFlow<()> {
        let (stage, list) = (&*self.stage, &mut self.touches.list);
        let pair = &stage.pairs.list[index];
        let slots = [swapped, !swapped].each(|side| pair.slots[usize::from(side)] as usize);
        let (ids, objects) =
            (slots.each(|slot| stage.id(slot)), slots.each(|slot| &stage.entries[slot].object));
        let parties = [0, 1].each(|side| Party {
            id: ids[side],
            class: classes[side],
            present: Some((slots[side], objects[side])),
        });
        let seen = Touch {
            ids,
            classes,
            layers: objects.each(Object::layers),
            scope: self.scope,
            begun: 0,
            ended: None,
        };
        let mut same_slots = earlier.take_while(|&at| list[at].key() == pair.key());
        // A pair that has changed class has just ended, and counts once.
        let mut counted = same_slots.clone().any(|at| {
            list[at].ended == Touch::ANSWERED && list[at].ids.iter().all(|id| ids.contains(id))
        });
        let mut touch = same_slots
            .find(|&at| (list[at].ids, list[at].classes, list[at].ended) == (ids, classes, None));
        if let Some(at) = touch {
            list[at] = Touch { begun: list[at].begun, ..seen };
        }
        for &(number, kind) in &self.agenda.steps {
            let mut track = || {
                *touch.get_or_insert_with(|| {
                    list.push(seen);
                    list.len() - 1
                })
            };
            let (penetration, contacts);
            let detail = match (kind, stage.answer(index)) {
                (ResponseKind::Witnessed, Some(answer)) => self
                    .agenda
                    .need
                    .and_then(|need| answer.witness(need))
                    .map_or(Detail::None, Detail::Witness),
                (ResponseKind::Depth, Some(answer)) => {
                    let Some(found) = answer.penetration() else { continue };
                    penetration = if swapped { found.swapped() } else { *found };
                    Detail::Depth(&penetration)
                }
                (ResponseKind::Contacts, _) => {
                    contacts = objects[0].with_accuracy(stage.accuracy).contacts(objects[1]);
                    Detail::Contacts(&contacts)
                }
                (ResponseKind::Begin, _) => {
                    let at = track();
                    if list[at].begun > number {
                        continue;
                    }
                    list[at].begun = number + 1;
                    Detail::None
                }
                (ResponseKind::End, _) => {
                    // A pair that has a begin response is not owed an end until that has run.
                    if self.agenda.steps.iter().all(|&(_, kind)| kind != ResponseKind::Begin) {
                        track();
                    }
                    continue;
                }
                _ => Detail::None,
            };
            self.pairs_run += usize::from(!core::mem::replace(&mut counted, true));
            self.responder.respond(number, &parties, detail)?;
        }
        ControlFlow::Continue(())
    }
}
