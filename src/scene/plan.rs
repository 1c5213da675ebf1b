//! A response table as the core sees it: classes and numbered responses, without their closures.

use alloc::sync::Arc;
use core::ops::ControlFlow;

use nalgebra::Point3;
use smallvec::SmallVec;

use super::entry::Entry;
use super::id::ObjectId;
use super::narrow_phase::Need;
use crate::math::Each;
use crate::object::Object;
use crate::query::{Contacts, Penetration, SweepHit};
use crate::tag::{Layers, TableKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResponseKind {
    Simple,
    Witnessed,
    Depth,
    Contacts,
    Begin,
    End,
    Impact,
}

impl ResponseKind {
    /// Whether it runs at every test for as long as a pair touches.
    pub(crate) fn lasts(self) -> bool {
        matches!(self, Self::Simple | Self::Witnessed | Self::Depth | Self::Contacts)
    }
}

/// The responses for a pair, by rising number.
pub(crate) type Steps = SmallVec<[(u32, ResponseKind); 16]>;

/// A table without its closures.
pub(crate) trait Plan: Sync {
    fn key(&self) -> Option<TableKey>;
    /// Lives as long as the table, unless another can be made with its key.
    fn owner(&self) -> Option<&Arc<()>>;
    /// Differs between any two tables, and after any change to one.
    fn revision(&self) -> u64;
    /// Whether no response runs for a pair that merely goes on touching.
    fn has_only_events(&self) -> bool;
    /// Whether any response is given manifolds.
    fn has_contacts(&self) -> bool {
        false
    }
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
    Impact(&'a SweepHit),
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
    fn prefetch(&self, _pairs: &[[u32; 2]]) {}
}

/// The steps for the two classes that were met last, which the next pair often has too.
pub(super) struct Agenda<'a> {
    plan: &'a dyn Plan,
    classes: Option<[u32; 2]>,
    pub(super) steps: Steps,
    /// The most that a step needs of the narrow phase, besides manifolds.
    pub(super) need: Option<Need>,
}

impl<'a> Agenda<'a> {
    pub(super) fn new(plan: &'a dyn Plan) -> Self {
        Self { plan, classes: None, steps: Steps::new(), need: None }
    }

    #[inline]
    pub(super) fn turn_to(&mut self, classes: [u32; 2]) {
        if self.classes.replace(classes) != Some(classes) {
            self.plan.steps(classes, &mut self.steps);
            let need = |&(_, kind): &(u32, ResponseKind)| match kind {
                ResponseKind::Depth => Some(Need::Depth),
                ResponseKind::Witnessed => Some(Need::Witness),
                ResponseKind::Contacts | ResponseKind::Impact => None,
                _ => Some(Need::Touch),
            };
            self.need = self.steps.iter().filter_map(need).max();
        }
    }

    pub(super) fn wants_contacts(&self) -> bool {
        self.steps.iter().any(|&(_, kind)| kind == ResponseKind::Contacts)
    }

    /// Whether a step is a begin or an end.
    pub(super) fn listens(&self) -> bool {
        self.steps.iter().any(|(_, kind)| matches!(kind, ResponseKind::Begin | ResponseKind::End))
    }
}

pub(super) fn covers(scope: Layers, layers: [Layers; 2]) -> bool {
    scope.intersects(layers[0]) && scope.intersects(layers[1])
}

/// The classes of a pair in the test's layers, the older first, and whether that swaps the two.
#[inline]
pub(super) fn classify(
    plan: &dyn Plan,
    scope: Layers,
    entries: [&Entry; 2],
) -> Option<([u32; 2], bool)> {
    let [first, second] = [plan.class_of(&entries[0].object)?, plan.class_of(&entries[1].object)?];
    covers(scope, entries.each(|entry| entry.object.layers()))
        .then_some(([first.min(second), first.max(second)], second < first))
}
