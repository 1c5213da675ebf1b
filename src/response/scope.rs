//! Adds responses to some pairs of classes, and removes them.

use alloc::boxed::Box;
use core::fmt;
use core::ops::ControlFlow;

use nalgebra::Point3;

use super::collision::{Collision, Flow, Parting};
use super::rules::Reach;
use super::{Handler, ResponseTable};
use crate::query::{Contacts, Penetration, SweepHit};
use crate::scene::{Detail, ResponseKind};
use crate::tag::TableKey;

/// Names a response in its [`ResponseTable`], so that it can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResponseId {
    table: TableKey,
    number: u32,
}

/// Some pairs of classes in a [`ResponseTable`]: all of them, those of one class, or one pair.
///
/// A test computes only the dearest of `simple`, `witnessed` and `depth` that a pair needs, and
/// nothing for a pair with no response.
#[must_use]
pub struct Scope<'a, T, C: ?Sized> {
    pub(super) table: &'a mut ResponseTable<T, C>,
    pub(super) reach: Reach,
}

impl<T, C: ?Sized> fmt::Debug for Scope<'_, T, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Scope").field(&self.reach).finish()
    }
}

impl<T, C: ?Sized> Scope<'_, T, C> {
    fn add(&mut self, kind: ResponseKind, handler: Handler<T, C>) -> ResponseId {
        let number = self.table.handlers.len() as u32;
        self.table.handlers.push((self.reach, handler));
        self.table.rules.add(number, kind, self.reach);
        ResponseId { table: self.table.key(), number }
    }

    fn add_touch<R: Flow>(
        &mut self,
        kind: ResponseKind,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>, Detail<'_>) -> Option<R>
        + Send
        + Sync
        + 'static,
    ) -> ResponseId {
        self.add(
            kind,
            Handler::Touch(Box::new(move |context, collision, detail| {
                match respond(context, collision, detail) {
                    Some(flow) => flow.into_flow(),
                    None => ControlFlow::Continue(()),
                }
            })),
        )
    }

    /// Runs at every test in which the two touch.
    pub fn simple<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Simple, move |context, collision, _| {
            Some(respond(context, collision))
        })
    }

    /// [`Self::simple`], with a point that is common to both objects.
    pub fn witnessed<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>, Point3<f32>) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Witnessed, move |context, collision, detail| {
            let Detail::Witness(point) = detail else { return None };
            Some(respond(context, collision, point))
        })
    }

    /// [`Self::simple`], with the move that takes the first object out of the second.
    pub fn depth<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>, &Penetration) -> R
        + Send
        + Sync
        + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Depth, move |context, collision, detail| {
            let Detail::Depth(penetration) = detail else { return None };
            Some(respond(context, collision, penetration))
        })
    }

    /// [`Self::simple`], with the contact manifolds of the first object against the second. It
    /// follows the scene's [`ContactOptions`](crate::ContactOptions), and so runs for each pair that
    /// has a manifold, which with a look-ahead need not touch.
    pub fn contacts<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>, &Contacts) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Contacts, move |context, collision, detail| {
            let Detail::Contacts(contacts) = detail else { return None };
            Some(respond(context, collision, contacts))
        })
    }

    /// Runs once when the two start to touch.
    pub fn begin<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Begin, move |context, collision, _| {
            Some(respond(context, collision))
        })
    }

    /// Runs once for each begin: when the two part, or one is removed, changes class or leaves the
    /// layers that paired them. A test runs its ends first, and a `Break` only puts the rest off.
    pub fn end<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Parting<'_, T>) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add(
            ResponseKind::End,
            Handler::End(Box::new(move |context, parting| respond(context, parting).into_flow())),
        )
    }

    /// Runs in [`Scene::test_motions`](crate::Scene::test_motions), and in no other test, with the
    /// first impact of the first object on the second. The objects are where the step starts.
    pub fn impact<R: Flow>(
        &mut self,
        mut respond: impl FnMut(&mut C, &mut Collision<'_, T>, &SweepHit) -> R + Send + Sync + 'static,
    ) -> ResponseId {
        self.add_touch(ResponseKind::Impact, move |context, collision, detail| {
            let Detail::Impact(hit) = detail else { return None };
            Some(respond(context, collision, hit))
        })
    }

    /// Stops `response` from running for these pairs, wherever it was added. That is how a class
    /// overrules a default, and a pair a class.
    ///
    /// Returns whether it applied to any of them, which another table's never does.
    pub fn remove(&mut self, response: ResponseId) -> bool {
        let ResponseTable { rules, handlers } = self.table;
        let Some((added, handler)) =
            handlers.get_mut(response.number as usize).filter(|_| response.table == rules.key)
        else {
            return false;
        };
        let (applied, gone) = rules.remove(response.number, *added, self.reach);
        if gone {
            *handler = Handler::Removed;
        }
        applied
    }
}
