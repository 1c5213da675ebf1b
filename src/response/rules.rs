//! Which responses apply to which classes.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::error::Error;
use crate::object::Object;
use crate::scene::{Plan, ResponseKind, Steps};
use crate::sort::sort_by_key;
use crate::storage::Stamps;
use crate::tag::{Class, KeyOrigin, TableKey};

/// The pairs of classes that a response is added to or removed from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    All,
    Class(u32),
    /// The older first.
    Pair([u32; 2]),
}

impl Reach {
    fn covers(self, classes: [u32; 2]) -> bool {
        match self {
            Self::All => true,
            Self::Class(class) => classes.contains(&class),
            Self::Pair(pair) => pair == classes,
        }
    }

    fn includes(self, other: Self) -> bool {
        match other {
            Self::Pair(classes) => self.covers(classes),
            _ => self == Self::All || self == other,
        }
    }
}

/// A response is never added back, so the order of additions and removals does not matter.
#[derive(Clone, Debug)]
struct ResponseRule {
    number: u32,
    kind: ResponseKind,
    added: Reach,
    removed: Vec<Reach>,
}

#[derive(Debug)]
pub(super) struct Rules {
    pub(super) key: TableKey,
    /// See [`Plan::owner`].
    owner: Option<Arc<()>>,
    revisions: Stamps,
    /// How many rules run for as long as a pair touches.
    lasting: usize,
    /// How many are given manifolds.
    with_contacts: usize,
    for_all: Vec<ResponseRule>,
    /// The rules for each class, and for its pairs with itself and with younger ones.
    by_class: Vec<Vec<ResponseRule>>,
}

impl Rules {
    pub(super) fn new(key: TableKey) -> Self {
        let owner = matches!(key.0, KeyOrigin::Automatic(_)).then(Arc::default);
        Self {
            key,
            owner,
            revisions: Stamps::default(),
            lasting: 0,
            with_contacts: 0,
            for_all: Vec::new(),
            by_class: Vec::new(),
        }
    }

    pub(super) fn class_count(&self) -> usize {
        self.by_class.len()
    }

    pub(super) fn new_class(&mut self) -> Class {
        self.revisions.next();
        self.by_class.push(Vec::new());
        Class { table: self.key, index: self.by_class.len() as u32 - 1 }
    }

    pub(super) fn check(&self, class: Class) -> Result<u32, Error> {
        if self.has(class) { Ok(class.index) } else { Err(Error::unknown(&class, "table")) }
    }

    #[inline]
    fn has(&self, class: Class) -> bool {
        class.table == self.key && (class.index as usize) < self.by_class.len()
    }

    fn list(&mut self, reach: Reach) -> &mut Vec<ResponseRule> {
        self.revisions.next();
        match reach {
            Reach::All => &mut self.for_all,
            Reach::Class(class) | Reach::Pair([class, _]) => &mut self.by_class[class as usize],
        }
    }

    pub(super) fn add(&mut self, number: u32, kind: ResponseKind, added: Reach) {
        self.lasting += usize::from(kind.lasts());
        self.with_contacts += usize::from(kind == ResponseKind::Contacts);
        self.list(added).push(ResponseRule { number, kind, added, removed: Vec::new() });
    }

    /// Removes from `reach` a response that was `added` somewhere. Returns whether it applied to
    /// any pair there, and whether it is now gone altogether.
    pub(super) fn remove(&mut self, number: u32, added: Reach, reach: Reach) -> (bool, bool) {
        let list = self.list(added);
        let Ok(index) = list.binary_search_by_key(&number, |rule| rule.number) else {
            return (false, true);
        };
        if reach.includes(added) {
            let kind = list.remove(index).kind;
            self.lasting -= usize::from(kind.lasts());
            self.with_contacts -= usize::from(kind == ResponseKind::Contacts);
            return (true, true);
        }
        let shared = match (added, reach) {
            (Reach::Class(a), Reach::Class(b)) => Reach::Pair([a.min(b), a.max(b)]),
            _ => reach,
        };
        let applied = added.includes(shared)
            && !list[index].removed.iter().any(|removed| removed.includes(shared));
        list[index].removed.extend(applied.then_some(shared));
        (applied, false)
    }
}

impl Plan for Rules {
    fn key(&self) -> Option<TableKey> {
        Some(self.key)
    }

    fn owner(&self) -> Option<&Arc<()>> {
        self.owner.as_ref()
    }

    fn revision(&self) -> u64 {
        self.revisions.last()
    }

    fn has_only_events(&self) -> bool {
        self.lasting == 0
    }

    fn has_contacts(&self) -> bool {
        self.with_contacts > 0
    }

    fn class_of(&self, object: &Object) -> Option<u32> {
        object.classes().find(|&class| self.has(class)).map(|class| class.index)
    }

    fn steps(&self, classes: [u32; 2], steps: &mut Steps) {
        let of = |class: u32| self.by_class.get(class as usize).map_or(&[][..], Vec::as_slice);
        let younger = if classes[0] == classes[1] { &[] } else { of(classes[1]) };
        let applies = |rule: &&ResponseRule| {
            rule.added.covers(classes)
                && !rule.removed.iter().any(|removed| removed.covers(classes))
        };
        steps.clear();
        for rules in [&self.for_all, of(classes[0]), younger] {
            rules.iter().filter(applies).for_each(|rule| steps.push((rule.number, rule.kind)));
        }
        sort_by_key(steps, |&(number, _)| number);
    }
}
