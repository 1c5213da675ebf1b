//! Decides which responses run for which pairs, and in what order.

use core::ops::ControlFlow;

use super::contacts::{ContactList, PairSelection};
use super::entry::Entry;
use super::id::ObjectId;
use super::narrow_phase::Need;
use super::pair_cache::PairCache;
use super::plan::{Agenda, Detail, Party, Plan, Responder, ResponseKind, classify, covers};
use super::scene_core::SceneCore;
use super::store::ObjectStore;
use super::tracker::{Settled, Touch, Touches};
use crate::math::Each;
use crate::object::Object;
use crate::query::Contacts;
use crate::storage::{Change, Keyed};
use crate::tag::Layers;
use crate::tree::Threads;

/// One test. The touches are valid after every step, so a response may break off or panic at any time.
struct Run<'a> {
    store: &'a ObjectStore,
    pairs: &'a mut PairCache,
    touches: &'a mut Touches,
    plan: &'a dyn Plan,
    scope: Layers,
    responder: &'a mut dyn Responder,
    agenda: Agenda<'a>,
    /// The manifolds of the pairs that are yet to come, and the copy that responses are given.
    contacts: Option<(ContactList, &'a mut Contacts)>,
    /// Where the last search in a sorted list ended.
    hint: usize,
    pairs_run: usize,
}

/// Which responses a pair is due. With a look-ahead or seamless layers, either holds without the other.
#[derive(Clone, Copy)]
struct DueResponses {
    touches: bool,
    has_contacts: bool,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.touches.commit();
    }
}

impl Touches {
    /// The edition of the pairs up to which a test has nothing to begin or end.
    fn settled_for(&self, plan: &dyn Plan, scope: Layers) -> Option<u64> {
        let holds = |settled: &Settled| settled.revision == plan.revision() && scope == Layers::ALL;
        self.settled.filter(holds).map(|settled| settled.edition)
    }
}

impl SceneCore {
    /// Returns the number of pairs for which a response ran.
    pub(crate) fn dispatch(
        &mut self,
        plan: &dyn Plan,
        scope: Layers,
        threads: Threads,
        responder: &mut dyn Responder,
    ) -> usize {
        self.queue_for(plan, scope, threads);
        if threads != Threads::One {
            self.resolve_for(plan, scope, threads);
        }
        let wanted = PairSelection { layers: scope, plan: Some(plan) };
        let contacts = plan.has_contacts().then(|| self.list_contacts(wanted, threads));
        self.run(plan, scope, contacts, responder)
    }

    /// Brings the pairs up to date, and queues those that a test must look at.
    pub(super) fn queue_for(&mut self, plan: &dyn Plan, scope: Layers, threads: Threads) {
        self.refresh(threads);
        let settled = self.tracker.table(plan.key(), plan.owner()).settled_for(plan, scope);
        self.queue_within(0, scope, settled.filter(|_| plan.has_only_events()));
    }

    /// Finds out all that a test needs of the queued pairs.
    pub(super) fn resolve_for(&mut self, plan: &dyn Plan, scope: Layers, threads: Threads) {
        self.pairs.resolve_queue(&self.store, threads, || {
            let mut agenda = Agenda::new(plan);
            move |entries: [&Entry; 2]| {
                agenda.turn_to(classify(plan, scope, entries)?.0);
                agenda.need
            }
        });
    }

    /// [`Self::dispatch`], after [`Self::queue_for`].
    pub(super) fn run(
        &mut self,
        plan: &dyn Plan,
        scope: Layers,
        contacts: Option<ContactList>,
        responder: &mut dyn Responder,
    ) -> usize {
        let contacts = contacts.map(|list| (list, self.contacts.lent()));
        let touches = self.tracker.table(plan.key(), plan.owner());
        let settled = touches.settled_for(plan, scope);
        touches.settled = None;
        let (store, pairs, agenda) = (&self.store, &mut self.pairs, Agenda::new(plan));
        let mut run = Run {
            store,
            pairs,
            touches,
            plan,
            scope,
            responder,
            agenda,
            contacts,
            hint: 0,
            pairs_run: 0,
        };
        if run.end_parted(settled).is_continue()
            && run.respond_to_touching().is_continue()
            && scope == Layers::ALL
        {
            run.touches.settled =
                Some(Settled { edition: run.pairs.edition(), revision: plan.revision() });
        }
        run.pairs_run
    }
}

fn party(store: &ObjectStore, id: ObjectId, class: u32) -> Party<'_> {
    Party { id, class, present: store.slot(id).map(|slot| (slot, store.object(slot))) }
}

impl Run<'_> {
    /// Whether this test ends `touch`.
    fn has_parted(&mut self, touch: &Touch) -> bool {
        let was_covered = covers(self.scope, touch.layers);
        let [Some(first), Some(second)] = touch.ids.each(|id| self.store.slot(id)) else {
            return was_covered;
        };
        let objects = [first, second].each(|slot| self.store.object(slot));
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
        if !self.agenda.listens() {
            return true;
        }
        let need = self.agenda.need.unwrap_or(Need::Touch);
        let index = self.pairs.find([first as u32, second as u32], &mut self.hint);
        !index.is_some_and(|index| self.pairs.resolve(self.store, index, need))
    }

    /// Ends the touches that have parted, which none has whose pair is unchanged since `settled`.
    fn end_parted(&mut self, settled: Option<u64>) -> ControlFlow<()> {
        let Touches { list, queue, .. } = self.touches;
        if list.is_empty() {
            return ControlFlow::Continue(());
        }
        let mut hint = 0;
        for keys in self.pairs.changed_ranges(settled) {
            let touches = list.items_from((keys.start, None), &mut hint);
            queue.extend(
                touches
                    .take_while(|(_, touch)| touch.pair_key() < keys.end)
                    .map(|(index, _)| index),
            );
        }
        for place in 0..self.touches.queue.len() {
            let index = self.touches.queue[place];
            let touch = *self.touches.list.at(index);
            if !self.has_parted(&touch) {
                continue;
            }
            self.agenda.turn_to(touch.classes);
            let parties =
                [0, 1].each(|side| party(self.store, touch.ids[side], touch.classes[side]));
            let owed = |&&(number, kind): &&(u32, ResponseKind)| {
                kind == ResponseKind::End && number >= touch.ended.unwrap_or(0)
            };
            let mut counted = false;
            for &(number, _) in self.agenda.steps.iter().filter(owed) {
                self.pairs_run += usize::from(!core::mem::replace(&mut counted, true));
                self.touches.list.at_mut(index).ended = Some(number + 1);
                self.responder.respond(number, &parties, Detail::None)?;
            }
            self.touches.list.at_mut(index).ended =
                if counted { Touch::ANSWERED } else { Touch::OVER };
            self.touches.changes.push(Change::Remove(touch.key()));
        }
        ControlFlow::Continue(())
    }

    fn respond_to_touching(&mut self) -> ControlFlow<()> {
        self.hint = 0;
        for place in 0..self.pairs.queue().len() {
            self.pairs.prefetch(self.store, place, |pairs| self.responder.prefetch(pairs));
            let index = self.pairs.queue()[place];
            let pair = self.pairs.pair(index);
            let mut has_contacts =
                self.contacts.as_mut().is_some_and(|(list, lent)| list.take(index, lent));
            if pair.separation > 0.0 && !has_contacts {
                continue;
            }
            let entries = pair.slots.each(|slot| self.store.entry(slot));
            let Some((classes, swapped)) = classify(self.plan, self.scope, entries) else {
                continue;
            };
            self.agenda.turn_to(classes);
            // Two half-spaces can touch with no manifold.
            if self.contacts.is_some()
                && entries.iter().all(|it| it.object.geometry().is_half_space())
            {
                has_contacts |= self.pairs.resolve(self.store, index, Need::Touch);
            }
            let touches =
                self.agenda.need.is_some_and(|need| self.pairs.resolve(self.store, index, need));
            if touches || has_contacts {
                self.respond_to(index, classes, swapped, DueResponses { touches, has_contacts })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The index of the touch that goes on as `seen`, and whether a response has just ended another of
    /// the same two objects, as a change of class does.
    fn earlier(&mut self, seen: &Touch) -> (Option<u32>, bool) {
        let (mut ongoing, mut answered, key) = (None, false, seen.pair_key());
        let touches = self.touches.list.items_from((key, None), &mut self.hint);
        for (index, touch) in touches.take_while(|(_, touch)| touch.pair_key() == key) {
            answered |=
                touch.ended == Touch::ANSWERED && touch.ids.iter().all(|id| seen.ids.contains(id));
            if (touch.ids, touch.classes, touch.ended) == (seen.ids, seen.classes, None) {
                ongoing = Some(index);
            }
        }
        (ongoing, answered)
    }

    fn respond_to(
        &mut self,
        index: u32,
        classes: [u32; 2],
        swapped: bool,
        due: DueResponses,
    ) -> ControlFlow<()> {
        let (store, pair) = (self.store, self.pairs.pair(index));
        let slots = [swapped, !swapped].each(|side| pair.slots[usize::from(side)] as usize);
        let (ids, objects) =
            (slots.each(|slot| store.id(slot)), slots.each(|slot| store.object(slot)));
        let parties = [0, 1].each(|side| Party {
            id: ids[side],
            class: classes[side],
            present: Some((slots[side], objects[side])),
        });
        let layers = objects.each(Object::layers);
        let mut seen = Touch { ids, classes, layers, scope: self.scope, begun: 0, ended: None };
        let (ongoing, mut counted) =
            if self.touches.list.is_empty() { (None, false) } else { self.earlier(&seen) };
        let mut is_new = false;
        let Touches { list, changes, .. } = self.touches;
        if let Some(at) = ongoing {
            seen.begun = list.at(at).begun;
        }
        let mut keep = |seen: &Touch| match ongoing {
            // Writing only what differs spares a rollback the pairs that stay as they are.
            Some(at) if list.at(at) == seen => {}
            Some(at) => *list.at_mut(at) = *seen,
            None => {
                if core::mem::replace(&mut is_new, true) {
                    changes.pop();
                }
                changes.push(Change::Put(*seen));
            }
        };
        if ongoing.is_some() {
            keep(&seen);
        }
        for &(number, kind) in &self.agenda.steps {
            let penetration;
            let detail = match kind {
                ResponseKind::Contacts => match &self.contacts {
                    Some((_, lent)) if due.has_contacts => Detail::Contacts(lent),
                    _ => continue,
                },
                _ if !due.touches => continue,
                ResponseKind::Impact => continue,
                ResponseKind::Simple => Detail::None,
                ResponseKind::Witnessed => {
                    let known = self.pairs.answer(index).zip(self.agenda.need);
                    known
                        .and_then(|(answer, need)| answer.witness(need))
                        .map_or(Detail::None, Detail::Witness)
                }
                ResponseKind::Depth => {
                    let Some(found) =
                        self.pairs.answer(index).and_then(|answer| answer.penetration())
                    else {
                        continue;
                    };
                    penetration = if swapped { found.swapped() } else { *found };
                    Detail::Depth(&penetration)
                }
                ResponseKind::Begin if seen.begun > number => continue,
                ResponseKind::Begin => {
                    seen.begun = number + 1;
                    keep(&seen);
                    Detail::None
                }
                ResponseKind::End => {
                    // A pair that has a begin response is not owed an end until that has run.
                    if self.agenda.steps.iter().all(|&(_, kind)| kind != ResponseKind::Begin) {
                        keep(&seen);
                    }
                    continue;
                }
            };
            self.pairs_run += usize::from(!core::mem::replace(&mut counted, true));
            self.responder.respond(number, &parties, detail)?;
        }
        ControlFlow::Continue(())
    }
}
