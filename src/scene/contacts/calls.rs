//! The calls that list a scene's contacts, on one thread or on many.

use alloc::vec::Vec;

use super::list::{ContactList, Listed};
use super::options::ContactOptions;
use super::pass::PairSelection;
use super::state::Share;
use crate::query::Manifold;
use crate::scene::entry::Settings;
use crate::scene::objects::Scene;
use crate::scene::scene_core::SceneCore;
use crate::tag::Layers;
use crate::tree::Threads;

/// Pairs in a thread's share: few, since one with a mesh can take as long as a hundred others.
const SHARE: usize = 64;

impl<T> Scene<T> {
    /// The manifolds of every pair that has any, as far as layers, spaces and ignored pairs allow,
    /// in the order of their ids. [`Self::set_contact_options`] says how they are found.
    ///
    /// A pair that has not moved is only copied into the list, and `contacts` responses share
    /// what is computed.
    ///
    /// ```
    /// use graze3d::shape::Cuboid;
    /// use graze3d::{ContactOptions, Object, Scene};
    ///
    /// let mut scene = Scene::new();
    /// scene.set_contact_options(ContactOptions::default().with_look_ahead(0.02)?);
    /// let cube = Cuboid::new([1.0; 3])?;
    /// let upper = scene.insert(Object::builder(cube).position([0.0, 1.01, 0.0]).build()?, ());
    /// scene.insert(Object::new(cube), ());
    ///
    /// let contacts = scene.contacts();
    /// let pair = contacts.iter().next().expect("they are 1 cm apart");
    /// assert_eq!(pair.first, upper);
    /// assert_eq!(pair.manifolds()[0].normal.y, 1.0);
    /// assert_eq!(pair.manifolds()[0].points().len(), 4);
    /// # Ok::<(), graze3d::Error>(())
    /// ```
    pub fn contacts(&mut self) -> ContactList {
        self.contacts_in_layers(Layers::ALL)
    }

    /// The [`Self::contacts`] whose objects are each in one of `layers`.
    pub fn contacts_in_layers(&mut self, layers: Layers) -> ContactList {
        self.core.contacts_in_layers(layers, Threads::One)
    }

    /// [`Self::contacts`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_contacts(&mut self) -> ContactList {
        self.par_contacts_in_layers(Layers::ALL)
    }

    /// [`Self::contacts_in_layers`] on rayon's threads, with the same result.
    #[cfg(feature = "parallel")]
    pub fn par_contacts_in_layers(&mut self, layers: Layers) -> ContactList {
        self.core.contacts_in_layers(layers, Threads::Many)
    }

    /// How contacts are found.
    pub fn contact_options(&self) -> ContactOptions {
        self.core.contact_options()
    }

    /// Sets how contacts are found. A change drops every cached answer, so it is not for each frame.
    pub fn set_contact_options(&mut self, options: ContactOptions) {
        self.core.set_contact_options(options);
    }
}

impl SceneCore {
    pub(crate) fn contact_options(&self) -> ContactOptions {
        self.store.settings().contacts
    }

    pub(crate) fn set_contact_options(&mut self, contacts: ContactOptions) {
        if contacts != self.contact_options() {
            self.set_settings(Settings { contacts, ..*self.store.settings() });
        }
    }

    /// Due when the pair cache has followed the broad phase's changes, and before they are cleared.
    pub(in crate::scene) fn refresh_contacts(&mut self) {
        let (state, pairs) = (&mut self.contacts, self.pairs.len());
        state.seams.follow(&self.store, &self.broad_phase, self.pairs.edition());
        for edit in self.broad_phase.local_edits() {
            state.edited.reach(edit.slot as usize, || 0);
            state.edited[edit.slot as usize] = self.pairs.edition();
        }
        state.shares.truncate(pairs / SHARE + 1);
        state.pairs.trim(pairs);
        state.manifolds.trim(pairs + self.pairs.kept().len());
    }

    fn contacts_in_layers(&mut self, layers: Layers, threads: Threads) -> ContactList {
        self.refresh(threads);
        self.queue_within(0, layers, None);
        self.list_contacts(PairSelection { layers, plan: None }, threads)
    }

    /// Lists the queued pairs that are `wanted`.
    pub(in crate::scene) fn list_contacts(
        &mut self,
        wanted: PairSelection<'_>,
        threads: Threads,
    ) -> ContactList {
        let state = &mut self.contacts;
        let (mut pair_buffer, mut manifold_buffer, mut shares) = (
            core::mem::take(&mut state.pairs),
            core::mem::take(&mut state.manifolds),
            core::mem::take(&mut state.shares),
        );
        let mut manifolds = None;
        let pairs = pair_buffer.fill(|pairs| {
            manifolds = Some(manifold_buffer.fill(|manifolds| match threads {
                Threads::One => self.fill(pairs, manifolds, &mut shares, wanted),
                #[cfg(feature = "parallel")]
                Threads::Many => self.fill_on_threads(pairs, manifolds, &mut shares, wanted),
            }));
        });
        let state = &mut self.contacts;
        (state.pairs, state.manifolds, state.shares) = (pair_buffer, manifold_buffer, shares);
        ContactList { pairs, manifolds: manifolds.expect("the closure has run") }
    }

    /// One share does it all, straight into the list.
    fn fill(
        &mut self,
        pairs: &mut Vec<Listed>,
        manifolds: &mut Vec<Manifold>,
        shares: &mut Vec<Share>,
        wanted: PairSelection<'_>,
    ) {
        if shares.is_empty() {
            shares.push(Share::default());
        }
        let (share, count) = (&mut shares[0], self.pairs.queue().len());
        let mut swap = |share: &mut Share| {
            core::mem::swap(&mut share.pairs, pairs);
            core::mem::swap(&mut share.manifolds, manifolds);
        };
        swap(share);
        share.fit(count, self.pairs.len());
        share.fill(self, 0..count, wanted);
        share.write_back(self);
        swap(share);
    }

    #[cfg(feature = "parallel")]
    fn fill_on_threads(
        &mut self,
        pairs: &mut Vec<Listed>,
        manifolds: &mut Vec<Manifold>,
        shares: &mut Vec<Share>,
        wanted: PairSelection<'_>,
    ) {
        use rayon::prelude::*;

        let count = self.pairs.queue().len();
        let used = count.div_ceil(SHARE);
        shares.resize_with(shares.len().max(used), Share::default);
        shares[..used].par_iter_mut().enumerate().with_max_len(2).for_each(|(number, share)| {
            let places = number * SHARE..count.min((number + 1) * SHARE);
            share.fit(SHARE, SHARE);
            share.fill(self, places, wanted);
        });
        for share in &mut shares[..used] {
            share.write_back(self);
            let shift = manifolds.len() as u32;
            let shifted = |pair: &Listed| Listed {
                start: pair.start + shift,
                end: pair.end + shift,
                ..*pair
            };
            pairs.extend(share.pairs.iter().map(shifted));
            manifolds.extend_from_slice(&share.manifolds);
        }
    }
}
