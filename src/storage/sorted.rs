//! A sorted list in pages, like the leaves of a B-tree, under one flat directory.
//!
//! It is read in order as fast as a vector, while a change rewrites only the pages around it.

use core::iter::Peekable;
use core::ops::Range;

use super::{Pool, Scratch, Tracked, clone_by_field, prefetch};

/// Items in a full page. Every page but the last is at least half full.
const PAGE: usize = 32;

pub(crate) trait Keyed: Copy {
    /// Its default is the least key.
    type Key: Copy + Ord + Default + core::fmt::Debug;
    fn key(&self) -> Self::Key;
}

impl Keyed for u64 {
    type Key = u64;

    #[inline]
    fn key(&self) -> u64 {
        *self
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change<T: Keyed> {
    /// Adds an item, in place of any with its key.
    Put(T),
    Remove(T::Key),
}

impl<T: Keyed> Change<T> {
    #[inline]
    pub(crate) fn key(&self) -> T::Key {
        match self {
            Self::Put(item) => item.key(),
            Self::Remove(key) => *key,
        }
    }
}

/// A page holds the keys from its `start` up to that of the next.
#[derive(Clone, Copy, Debug)]
struct Heading<K, N> {
    start: K,
    page: u32,
    len: u32,
    note: N,
}

/// A page is named by its position in key order, and has a note of the owner's. An item is named
/// by an index. Both hold until the next [`Self::apply`].
#[derive(Debug)]
pub(crate) struct SortedList<T: Keyed, N = ()> {
    pages: Pool<[T; PAGE]>,
    directory: Tracked<Heading<T::Key, N>>,
    len: usize,
    /// During a change, the items that are yet to be given a page.
    carried: Scratch<T>,
    /// During a change, the headings that are yet to go in the directory.
    written: Scratch<Heading<T::Key, N>>,
}
clone_by_field!(SortedList<T: Keyed, N: Copy> { pages, directory, len, carried, written });

impl<T: Keyed, N> Default for SortedList<T, N> {
    fn default() -> Self {
        Self {
            pages: Pool::default(),
            directory: Tracked::default(),
            len: 0,
            carried: Scratch::default(),
            written: Scratch::default(),
        }
    }
}

impl<T: Keyed, N: Copy> SortedList<T, N> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn page_count(&self) -> usize {
        self.directory.len()
    }

    /// The index of a page's first item, and its items.
    #[inline]
    pub(crate) fn page(&self, position: usize) -> (u32, &[T]) {
        let heading = &self.directory[position];
        (heading.page * PAGE as u32, &self.pages[heading.page][..heading.len as usize])
    }

    /// The caller changes no key.
    #[inline]
    pub(crate) fn page_mut(&mut self, position: usize) -> &mut [T] {
        let heading = &self.directory[position];
        &mut self.pages[heading.page][..heading.len as usize]
    }

    /// Prefetches a page, if there is one at `position`.
    #[inline]
    pub(crate) fn prefetch(&self, position: usize) {
        if let Some(heading) = self.directory.get(position) {
            self.pages[heading.page]
                .iter()
                .step_by((64 / size_of::<T>()).max(1))
                .for_each(prefetch);
        }
    }

    #[inline]
    pub(crate) fn note(&self, position: usize) -> N {
        self.directory[position].note
    }

    #[inline]
    pub(crate) fn set_note(&mut self, position: usize, note: N) {
        self.directory[position].note = note;
    }

    /// The least key that belongs in a page, if there is such a page.
    #[inline]
    pub(crate) fn start(&self, position: usize) -> Option<T::Key> {
        self.directory.get(position).map(|heading| heading.start)
    }

    #[inline]
    pub(crate) fn at(&self, index: u32) -> &T {
        &self.pages[index / PAGE as u32][index as usize % PAGE]
    }

    /// The caller does not change the key.
    #[inline]
    pub(crate) fn at_mut(&mut self, index: u32) -> &mut T {
        &mut self.pages[index / PAGE as u32][index as usize % PAGE]
    }

    /// The position of the page where `key` belongs. It is quickest at or just after `hint`.
    #[inline]
    pub(crate) fn locate(&self, key: T::Key, hint: usize) -> usize {
        let ends_after = |position: usize| self.start(position + 1).is_none_or(|next| key < next);
        if self.start(hint).is_some_and(|start| start <= key)
            && let Some(position) = (hint..hint + 3).find(|&position| ends_after(position))
        {
            return position;
        }
        self.directory.partition_point(|heading| heading.start <= key).saturating_sub(1)
    }

    /// The index of the item with `key`. `hint` is left at its page, for the next search.
    #[inline]
    pub(crate) fn find(&self, key: T::Key, hint: &mut usize) -> Option<u32> {
        if self.is_empty() {
            return None;
        }
        *hint = self.locate(key, *hint);
        let (first, items) = self.page(*hint);
        Some(first + items.binary_search_by_key(&key, T::key).ok()? as u32)
    }

    /// The items from `key` on, each with its index. `hint` is as for [`Self::find`].
    #[inline]
    pub(crate) fn items_from<'a>(
        &'a self,
        key: T::Key,
        hint: &mut usize,
    ) -> impl Iterator<Item = (u32, &'a T)> + Clone + use<'a, T, N> {
        *hint = self.locate(key, *hint);
        let mut position = *hint;
        let (mut first, mut items) =
            if self.is_empty() { (0, &[][..]) } else { self.page(position) };
        let mut lane = items.partition_point(|item| item.key() < key);
        core::iter::from_fn(move || {
            if lane == items.len() {
                self.start(position + 1)?;
                (position, lane) = (position + 1, 0);
                (first, items) = self.page(position);
            }
            lane += 1;
            Some((first + lane as u32 - 1, &items[lane - 1]))
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.page_count()).flat_map(|position| self.page(position).1)
    }

    /// Makes `changes`, which are sorted by key, and gives `dropped` each item that goes. Every page
    /// whose items or range of keys changed gets a new `note`.
    pub(crate) fn apply(
        &mut self,
        changes: impl IntoIterator<Item = Change<T>>,
        note: impl Fn(&[T]) -> N,
        mut dropped: impl FnMut(T),
    ) {
        let (mut changes, capacity) = (changes.into_iter().peekable(), self.pages.capacity());
        // The directory is right below `settled`; `written` stands for its part from there to `read`.
        let (mut settled, mut read) = (0, 0);
        while let Some(change) = changes.peek() {
            let position = self.locate(change.key(), read);
            if self.written.len() == read - settled {
                self.settle(settled..read);
                settled = position;
            } else {
                self.written.extend_from_slice(&self.directory.as_ref()[read..position]);
            }
            read = self.rewrite(position, &mut changes, &note, &mut dropped);
        }
        if self.written.len() != read - settled {
            self.written.extend_from_slice(&self.directory.as_ref()[read..]);
            read = self.directory.len();
        }
        self.settle(settled..read);
        self.pages.leave_room(capacity);
        if self.pages.places() > 4 * self.page_count() + 8 {
            self.compact();
        }
        // Sized now, so that neither allocates until the pool does.
        self.directory.reserve_total(self.pages.capacity());
        self.written.reserve_exact(self.pages.capacity());
    }

    /// Rewrites the page at `position`, and those after it for as long as they have changes or are
    /// needed to fill a page. A run of pages is packed as one, which keeps them nearly full.
    /// Returns the position after the run.
    fn rewrite(
        &mut self,
        mut position: usize,
        changes: &mut Peekable<impl Iterator<Item = Change<T>>>,
        note: &impl Fn(&[T]) -> N,
        dropped: &mut impl FnMut(T),
    ) -> usize {
        let (first, mut start) = (position, Some(self.start(position).unwrap_or_default()));
        self.carried.reserve_exact(4 * PAGE);
        loop {
            let (heading, next) = (self.directory.get(position).copied(), self.start(position + 1));
            self.prefetch(position + 1);
            let (page, mut lanes) = heading.map_or((0, 0..0), |it| (it.page, 0..it.len as usize));
            while let Some(&change) = changes.peek()
                && next.is_none_or(|next| change.key() < next)
            {
                changes.next();
                debug_assert!(self.carried.last().is_none_or(|last| last.key() < change.key()));
                let items = self.pages.get(page).map_or(&[][..], |items| &items[lanes.clone()]);
                let (before, rest) =
                    items.split_at(items.partition_point(|item| item.key() < change.key()));
                self.carried.extend_from_slice(before);
                lanes.start += before.len();
                if let Some(&item) = rest.first().filter(|item| item.key() == change.key()) {
                    (lanes.start, self.len) = (lanes.start + 1, self.len - 1);
                    dropped(item);
                }
                if let Change::Put(item) = change {
                    self.carried.push(item);
                    self.len += 1;
                    if self.carried.len() >= 3 * PAGE {
                        self.write(PAGE, &mut start, note);
                    }
                }
            }
            if heading.is_some() {
                self.carried.extend_from_slice(&self.pages[page][lanes]);
                self.pages.release(page);
                position += 1;
            }
            while self.carried.len() >= PAGE + PAGE / 2 {
                self.write(PAGE, &mut start, note);
            }
            let has_change = changes.peek().is_some_and(|change| {
                self.start(position + 1).is_none_or(|end| change.key() < end)
            });
            if next.is_none() || !has_change && self.carried.len() >= PAGE / 2 {
                break;
            }
        }
        if self.carried.len() > PAGE {
            self.write(self.carried.len() / 2, &mut start, note);
        }
        if !self.carried.is_empty() {
            self.write(self.carried.len(), &mut start, note);
        } else if let Some(previous) = self.written.last_mut() {
            // The list now ends sooner, so the page before takes over the range.
            previous.note = note(&self.pages[previous.page][..previous.len as usize]);
        } else if first > 0 {
            self.set_note(first - 1, note(self.page(first - 1).1));
        }
        position
    }

    /// Moves the first `count` carried items to a page, which takes the run's `start` if it is first.
    fn write(&mut self, count: usize, start: &mut Option<T::Key>, note: &impl Fn(&[T]) -> N) {
        let first = self.carried[0];
        let page = self.pages.acquire(|| [first; PAGE]);
        self.pages[page][..count].copy_from_slice(&self.carried[..count]);
        let note = note(&self.carried[..count]);
        self.carried.drain(..count);
        let start = start.take().unwrap_or(first.key());
        self.written.push(Heading { start, page, len: count as u32, note });
    }

    /// Puts the written headings in place of `old`, which are as many or else are the last.
    fn settle(&mut self, old: Range<usize>) {
        if self.written.len() < old.len() {
            self.directory.truncate(old.start + self.written.len());
        }
        for (position, heading) in (old.start..).zip(self.written.drain(..)) {
            if position < old.end {
                self.directory[position] = heading;
            } else {
                self.directory.push(heading);
            }
        }
    }

    #[cold]
    fn compact(&mut self) {
        let old = core::mem::take(self);
        for heading in old.directory.iter() {
            let page = self.pages.acquire(|| old.pages[heading.page]);
            self.directory.push(Heading { page, ..*heading });
        }
        self.len = old.len;
    }

    #[cfg(test)]
    pub(crate) fn validate(&self) {
        assert_eq!(self.pages.len(), self.page_count());
        assert_eq!(self.iter().count(), self.len);
        assert!(self.iter().is_sorted_by(|a, b| a.key() < b.key()));
        assert!(self.start(0).is_none_or(|start| start == T::Key::default()));
        for position in 0..self.page_count() {
            let (items, next) = (self.page(position).1, self.start(position + 1));
            assert!(items.len() >= if next.is_some() { PAGE / 2 } else { 1 });
            assert!(self.start(position) <= Some(items[0].key()));
            assert!(next.is_none_or(|next| items[items.len() - 1].key() < next));
        }
    }
}

/// A set of ordered pairs of `u32`s.
impl SortedList<u64> {
    fn key_of([first, second]: [u32; 2]) -> u64 {
        u64::from(first) << 32 | u64::from(second)
    }

    pub(crate) fn contains(&self, pair: [u32; 2]) -> bool {
        self.find(Self::key_of(pair), &mut 0).is_some()
    }

    pub(crate) fn set(&mut self, pair: [u32; 2], member: bool) {
        let key = Self::key_of(pair);
        self.apply([if member { Change::Put(key) } else { Change::Remove(key) }], |_| (), |_| {});
    }

    /// The second halves of the pairs with this first half, in order.
    pub(crate) fn paired_with(&self, first: u32) -> impl Iterator<Item = u32> {
        let keys = self.items_from(Self::key_of([first, 0]), &mut 0).map(|(_, &key)| key);
        keys.take_while(move |key| key >> 32 == u64::from(first)).map(|key| key as u32)
    }
}
