//! Which hit a cast looks for.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    First,
    Any,
}
