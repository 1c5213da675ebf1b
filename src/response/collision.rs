//! What a response is given, and what it returns.

use core::ops::ControlFlow;

use crate::object::Object;
use crate::scene::ObjectId;
use crate::tag::Class;

/// One of the two objects of a [`Collision`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Collider<'a, T> {
    /// Its id in the scene.
    pub id: ObjectId,
    /// Its class in the table.
    pub class: Class,
    /// The object.
    pub object: &'a Object,
    /// Its data.
    pub data: &'a mut T,
}

/// Two objects that touch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Collision<'a, T> {
    /// The object of the older class, or of the lesser id if the classes are equal. A normal is the
    /// way to move this one out.
    pub first: Collider<'a, T>,
    /// The other.
    pub second: Collider<'a, T>,
}

/// One of the two objects of a [`Parting`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Leaver<'a, T> {
    /// The id that it had at the begin.
    pub id: ObjectId,
    /// The class that it had at the begin.
    pub class: Class,
    /// The object, unless it has been removed.
    pub object: Option<&'a Object>,
    /// Its data, unless it has been removed.
    pub data: Option<&'a mut T>,
}

/// Two objects that have stopped touching, in the order that their begin had them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parting<'a, T> {
    /// The object of the older class.
    pub first: Leaver<'a, T>,
    /// The other.
    pub second: Leaver<'a, T>,
}

macro_rules! sides {
    ($pair:ident, $side:ident) => {
        impl<'a, T> $pair<'a, T> {
            /// The object of `class`, if there is one; the first if both are.
            pub fn side(&mut self, class: Class) -> Option<&mut $side<'a, T>> {
                self.sides(class).map(|(own, _)| own)
            }

            /// The object of `class`, if there is one, and then the other.
            pub fn sides(
                &mut self,
                class: Class,
            ) -> Option<(&mut $side<'a, T>, &mut $side<'a, T>)> {
                if self.first.class == class {
                    Some((&mut self.first, &mut self.second))
                } else {
                    (self.second.class == class).then_some((&mut self.second, &mut self.first))
                }
            }
        }
    };
}
sides!(Collision, Collider);
sides!(Parting, Leaver);

pub(crate) trait IntoFlow {
    fn into_flow(self) -> ControlFlow<()>;
}

/// What a response returns: `()`, or a [`ControlFlow`] whose `Break` ends the test at once. The
/// trait is sealed.
#[expect(private_bounds, reason = "the private supertrait seals the trait")]
pub trait Flow: IntoFlow {}

impl Flow for () {}
impl IntoFlow for () {
    fn into_flow(self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Flow for ControlFlow<()> {}
impl IntoFlow for ControlFlow<()> {
    fn into_flow(self) -> Self {
        self
    }
}
