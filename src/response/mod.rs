//! Response tables: what happens when two classes of objects touch.

mod collision;
mod rules;
mod scope;
mod test;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

pub use collision::{Collider, Collision, Flow, Leaver, Parting};
use rules::{Reach, Rules};
pub use scope::{ResponseId, Scope};

use crate::error::Error;
use crate::scene::Detail;
use crate::tag::{Class, KeyOrigin, TableKey};

type OnTouch<T, C> =
    Box<dyn FnMut(&mut C, &mut Collision<'_, T>, Detail<'_>) -> ControlFlow<()> + Send + Sync>;
type OnEnd<T, C> = Box<dyn FnMut(&mut C, &mut Parting<'_, T>) -> ControlFlow<()> + Send + Sync>;

enum Handler<T, C: ?Sized> {
    Touch(OnTouch<T, C>),
    End(OnEnd<T, C>),
    Removed,
}

/// Closures keyed by class, which [`Scene::test`](crate::Scene::test) runs on the pairs that touch.
///
/// `T` is the scene's data, and `C` a context that every closure may change; it may be unsized. One
/// table serves many scenes, and one scene many tables. Several responses may apply to a pair,
/// and run in the order that they were added.
///
/// A `dyn Trait` context lets each test borrow state of another type. That type must outlive the
/// table, so a struct of one frame's borrows needs a table of that frame, from [`Self::with_key`].
///
/// ```
/// use graze3d::shape::Sphere;
/// use graze3d::{Object, ResponseTable, Scene};
///
/// let mut table = ResponseTable::<u32, u32>::new();
/// let (player, coin) = (table.new_class(), table.new_class());
/// table.for_pair(player, coin)?.begin(|score, collision| *score += *collision.second.data);
///
/// let mut scene = Scene::new();
/// scene.insert(Object::builder(Sphere::new(1.0)?).class(player).build()?, 0);
/// scene.insert(Object::builder(Sphere::new(0.2)?).class(coin).build()?, 50);
///
/// let mut score = 0;
/// scene.test(&mut table, &mut score);
/// scene.test(&mut table, &mut score);
/// assert_eq!(score, 50);
/// # Ok::<(), graze3d::Error>(())
/// ```
pub struct ResponseTable<T = (), C: ?Sized = ()> {
    rules: Rules,
    /// By number, each with where it was added.
    handlers: Vec<(Reach, Handler<T, C>)>,
}

impl<T, C: ?Sized> ResponseTable<T, C> {
    /// An empty table with a key that no other has. Its classes cannot be saved.
    pub fn new() -> Self {
        Self { rules: Rules::new(TableKey::automatic()), handlers: Vec::new() }
    }

    /// An empty table with a key of your choice, for scenes that are saved. A table that is set up
    /// in the same order under the same key has the same classes, in any run of the program.
    ///
    /// A scene keeps begins and ends by key, so each table that tests it needs its own.
    pub fn with_key(key: u32) -> Self {
        Self { rules: Rules::new(TableKey(KeyOrigin::Chosen(key))), handlers: Vec::new() }
    }

    /// What an object keeps its class in this table under.
    pub fn key(&self) -> TableKey {
        self.rules.key
    }

    /// Makes a class, younger than all before it. The responses for all pairs, and those for other
    /// classes, cover it too.
    pub fn new_class(&mut self) -> Class {
        self.rules.new_class()
    }

    /// Every pair of objects that both have a class in this table.
    pub fn for_all(&mut self) -> Scope<'_, T, C> {
        Scope { table: self, reach: Reach::All }
    }

    /// Those pairs with at least one object of `class`.
    ///
    /// # Errors
    /// If the class is another table's.
    pub fn for_class(&mut self, class: Class) -> Result<Scope<'_, T, C>, Error> {
        Ok(Scope { reach: Reach::Class(self.rules.check(class)?), table: self })
    }

    /// The pairs with one object of each class, which may be the same. Their order here does not
    /// matter: a response always gets the older class first.
    ///
    /// # Errors
    /// If a class is another table's.
    pub fn for_pair(&mut self, first: Class, second: Class) -> Result<Scope<'_, T, C>, Error> {
        let (first, second) = (self.rules.check(first)?, self.rules.check(second)?);
        Ok(Scope { table: self, reach: Reach::Pair([first.min(second), first.max(second)]) })
    }
}

impl<T, C: ?Sized> Default for ResponseTable<T, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, C: ?Sized> fmt::Debug for ResponseTable<T, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ResponseTable")
            .field("key", &self.key())
            .field("classes", &self.rules.class_count())
            .finish_non_exhaustive()
    }
}
