//! Hits between frames: the first impact of each pair, with all the coming step's motions at once.

use core::ops::ControlFlow;

use super::id::{ObjectId, slot_of};
use super::impact_search::{Impact, Wants};
use super::lists::List;
use super::objects::Scene;
use super::plan::{Agenda, Detail, Party, Plan, Responder, ResponseKind, classify};
use super::scene_core::SceneCore;
use crate::error::Error;
use crate::math::Each;
use crate::motion::Motion;
use crate::query::SweepHit;
use crate::tag::Layers;
use crate::tree::Threads;

impl<T> Scene<T> {
    /// The first impact of each pair as some objects make their `motions` all at once, while the
    /// rest stand still. They come in order of time, and then of id. No object is moved.
    ///
    /// Layers, spaces and ignored pairs apply as in [`Self::collisions`]. A pair is looked at if
    /// either object has a motion, and if it touches at the start, its impact is at 0.
    ///
    /// ```
    /// use graze3d::shape::Sphere;
    /// use graze3d::{Motion, Object, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let bullet = scene.insert(Object::new(Sphere::new(0.25)?), ());
    /// let duck = scene.insert(Object::builder(Sphere::new(0.75)?).position([3.0, 0.0, -4.0]).build()?, ());
    ///
    /// let step = [(bullet, Motion::linear([6.0, 0.0, 0.0])?), (duck, Motion::linear([0.0, 0.0, 8.0])?)];
    /// let impact = scene.impacts(step)?.next().expect("their paths cross");
    /// assert_eq!((impact.first, impact.second, impact.hit.t), (bullet, duck, 0.4));
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an id comes twice, or its object was removed or is another scene's.
    pub fn impacts(
        &mut self,
        motions: impl IntoIterator<Item = (ObjectId, Motion)>,
    ) -> Result<List<Impact>, Error> {
        self.core.find_impacts(&mut motions.into_iter(), &mut |_| true)
    }
}

impl SceneCore {
    fn find_impacts(
        &mut self,
        motions: &mut dyn Iterator<Item = (ObjectId, Motion)>,
        wants: Wants<'_>,
    ) -> Result<List<Impact>, Error> {
        self.scratch.impacts.read(&self.store, motions)?;
        self.scratch.impacts.prepare(&mut self.store, &mut self.broad_phase);
        self.refresh(Threads::One);
        Ok(self.scratch.impacts.search(&self.store, &self.broad_phase, &mut self.pairs, wants))
    }

    /// Runs the impact responses. Returns the number of pairs for which one ran.
    pub(crate) fn dispatch_impacts(
        &mut self,
        motions: &mut dyn Iterator<Item = (ObjectId, Motion)>,
        plan: &dyn Plan,
        responder: &mut dyn Responder,
    ) -> Result<usize, Error> {
        let mut agenda = Agenda::new(plan);
        let impacts = self.find_impacts(motions, &mut |entries| {
            classify(plan, Layers::ALL, entries).is_some_and(|(classes, _)| {
                agenda.turn_to(classes);
                agenda.steps.iter().any(|&(_, kind)| kind == ResponseKind::Impact)
            })
        })?;
        // So that its classes go when the table does.
        self.tracker.table(plan.key(), plan.owner());
        let mut pairs_run = 0;
        for impact in impacts {
            pairs_run += 1;
            if self.respond_to_impact(&impact, &mut agenda, plan, responder).is_break() {
                break;
            }
        }
        Ok(pairs_run)
    }

    fn respond_to_impact(
        &self,
        impact: &Impact,
        agenda: &mut Agenda<'_>,
        plan: &dyn Plan,
        responder: &mut dyn Responder,
    ) -> ControlFlow<()> {
        let (store, mut hit) = (&self.store, impact.hit);
        let mut slots = [impact.first, impact.second].each(|id| slot_of(id.key) as u32);
        let Some((classes, swapped)) =
            classify(plan, Layers::ALL, slots.each(|slot| store.entry(slot)))
        else {
            return ControlFlow::Continue(());
        };
        if swapped {
            slots.reverse();
            // The time stays, so that the responses keep their order.
            hit = SweepHit {
                t: hit.t,
                ..self.scratch.impacts.sweep(store, slots).unwrap_or(turned_round(hit))
            };
        }
        let parties = [0, 1].each(|side| {
            let slot = slots[side] as usize;
            Party {
                id: store.id(slot),
                class: classes[side],
                present: Some((slot, store.object(slot))),
            }
        });
        agenda.turn_to(classes);
        let mut steps = agenda.steps.iter().filter(|&&(_, kind)| kind == ResponseKind::Impact);
        steps.try_for_each(|&(number, _)| responder.respond(number, &parties, Detail::Impact(&hit)))
    }
}

/// A hit as the other object has it. It stands in where only one of the two sweeps finds a graze.
fn turned_round(hit: SweepHit) -> SweepHit {
    let SweepHit { part, child, moving_part, moving_child, .. } = hit;
    SweepHit {
        normal: -hit.normal,
        part: moving_part,
        child: moving_child,
        moving_part: part,
        moving_child: child,
        ..hit
    }
}
