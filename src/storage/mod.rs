//! Containers for a scene's state. Their `clone_from` copies only what differs, they do not
//! allocate while their size is steady, and they give memory back after a burst.

mod pool;
mod prefetch;
mod scratch;
mod sorted;
#[cfg(test)]
mod tests;
mod tracked;

pub(crate) use pool::Pool;
pub(crate) use prefetch::{prefetch, prefetch_by};
pub(crate) use scratch::{Scratch, is_oversized, leave_room, trim};
pub(crate) use sorted::{Change, Keyed, SortedList};
pub(crate) use tracked::{Stamps, Tracked};

/// Makes room for one more element. It grows by a quarter, where doubling would break the
/// promised bytes per object.
#[inline]
pub(crate) fn push_tight<T>(list: &mut alloc::vec::Vec<T>, element: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 4);
    }
    list.push(element);
}

/// Implements `Clone` with a `clone_from` that goes field by field, which the derived one does not.
macro_rules! clone_by_field {
    ($name:ident $(<$($parameter:ident: $bound:path),*>)? { $($field:ident),* $(,)? }) => {
        impl $(<$($parameter: $bound),*>)? Clone for $name $(<$($parameter),*>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_by_field;
