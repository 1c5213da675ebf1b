//! Runs a table's closures on a scene.

use core::ops::ControlFlow;

use super::collision::{Collider, Collision, Leaver, Parting};
use super::rules::Reach;
use super::{Handler, ResponseTable};
use crate::error::Error;
use crate::motion::Motion;
use crate::scene::{Detail, ObjectId, Party, Responder, Scene};
use crate::storage::prefetch_by;
use crate::tag::{Class, Layers, TableKey};
use crate::tree::Threads;

impl<T> Scene<T> {
    /// Runs the table's responses on every pair that touches, in the order of
    /// [`Self::collisions`]. Returns the number of pairs for which one ran.
    ///
    /// If a response panics, the scene and the table stay usable, as after a `Break`.
    pub fn test<C: ?Sized>(&mut self, table: &mut ResponseTable<T, C>, context: &mut C) -> usize {
        self.test_in_layers(Layers::ALL, table, context)
    }

    /// [`Self::test`] for the pairs whose objects are each in one of `layers`. Other pairs neither
    /// begin nor end. One that leaves the layers of the test that saw it last ends.
    pub fn test_in_layers<C: ?Sized>(
        &mut self,
        layers: Layers,
        table: &mut ResponseTable<T, C>,
        context: &mut C,
    ) -> usize {
        self.respond(layers, Threads::One, table, context)
    }

    /// [`Self::test`], with pairs found and measured on rayon's threads. The responses still run on
    /// this one, in the same order and with the same arguments.
    #[cfg(feature = "parallel")]
    pub fn par_test<C: ?Sized>(
        &mut self,
        table: &mut ResponseTable<T, C>,
        context: &mut C,
    ) -> usize {
        self.par_test_in_layers(Layers::ALL, table, context)
    }

    /// [`Self::test_in_layers`] on rayon's threads, as for [`Self::par_test`].
    #[cfg(feature = "parallel")]
    pub fn par_test_in_layers<C: ?Sized>(
        &mut self,
        layers: Layers,
        table: &mut ResponseTable<T, C>,
        context: &mut C,
    ) -> usize {
        self.respond(layers, Threads::Many, table, context)
    }

    /// Runs the table's [`impact`](super::Scope::impact) responses, and no others, in the order of
    /// [`Self::impacts`]. Only pairs that have one are swept. Returns the number for which one ran.
    ///
    /// # Errors
    /// As for [`Self::impacts`], before any response runs.
    pub fn test_motions<C: ?Sized>(
        &mut self,
        motions: impl IntoIterator<Item = (ObjectId, Motion)>,
        table: &mut ResponseTable<T, C>,
        context: &mut C,
    ) -> Result<usize, Error> {
        let (key, data, handlers) = (table.key(), &mut self.data[..], &mut table.handlers[..]);
        let test = &mut Test { key, data, handlers, context };
        self.core.dispatch_impacts(&mut motions.into_iter(), &table.rules, test)
    }

    fn respond<C: ?Sized>(
        &mut self,
        layers: Layers,
        threads: Threads,
        table: &mut ResponseTable<T, C>,
        context: &mut C,
    ) -> usize {
        let (key, data, handlers) = (table.key(), &mut self.data[..], &mut table.handlers[..]);
        self.core.dispatch(
            &table.rules,
            layers,
            threads,
            &mut Test { key, data, handlers, context },
        )
    }
}

struct Test<'a, T, C: ?Sized> {
    key: TableKey,
    data: &'a mut [Option<T>],
    handlers: &'a mut [(Reach, Handler<T, C>)],
    context: &'a mut C,
}

impl<T, C: ?Sized> Responder for Test<'_, T, C> {
    fn respond(
        &mut self,
        number: u32,
        parties: &[Party<'_>; 2],
        detail: Detail<'_>,
    ) -> ControlFlow<()> {
        let [first, second] = leavers(parties, self.data, self.key);
        match &mut self.handlers[number as usize].1 {
            Handler::Touch(respond) => match (collider(first), collider(second)) {
                (Some(first), Some(second)) => {
                    respond(self.context, &mut Collision { first, second }, detail)
                }
                _ => ControlFlow::Continue(()),
            },
            Handler::End(respond) => respond(self.context, &mut Parting { first, second }),
            Handler::Removed => ControlFlow::Continue(()),
        }
    }

    fn prefetch(&self, mut pairs: &[[u32; 2]]) {
        // Patterns, unlike iterators, cost no calls in a game's debug build.
        while let [[first, second], rest @ ..] = pairs {
            prefetch_by(&self.data[*first as usize], Option::is_some);
            prefetch_by(&self.data[*second as usize], Option::is_some);
            pairs = rest;
        }
    }
}

/// Both objects, with whatever is left of them.
#[inline]
fn leavers<'a, T>(
    [first, second]: &[Party<'a>; 2],
    data: &'a mut [Option<T>],
    table: TableKey,
) -> [Leaver<'a, T>; 2] {
    let (own, other) = match (first.present, second.present) {
        (Some((a, _)), Some((b, _))) => {
            let (low, high) = data.split_at_mut(if a < b { b } else { a });
            if a < b {
                (low[a].as_mut(), high[0].as_mut())
            } else {
                (high[0].as_mut(), low[b].as_mut())
            }
        }
        (Some((a, _)), None) => (data[a].as_mut(), None),
        (None, Some((b, _))) => (None, data[b].as_mut()),
        (None, None) => (None, None),
    };
    let leaver = |party: &Party<'a>, data: Option<&'a mut T>| Leaver {
        id: party.id,
        class: Class { table, index: party.class },
        object: party.present.map(|(_, object)| object),
        data,
    };
    [leaver(first, own), leaver(second, other)]
}

#[inline]
fn collider<T>(Leaver { id, class, object, data }: Leaver<'_, T>) -> Option<Collider<'_, T>> {
    Some(Collider { id, class, object: object?, data: data? })
}
