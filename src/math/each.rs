//! `array::map` for short arrays.

/// The standard `map` goes through a function that the optimiser often leaves as a call, with the
/// array in memory, and it compiles five functions for each use. This one is always unrolled.
pub(crate) trait Each<T> {
    type Mapped<U>;
    fn each<U>(self, convert: impl FnMut(T) -> U) -> Self::Mapped<U>;
}

macro_rules! unrolled {
    ($length:literal: $($element:ident),*) => {
        impl<T> Each<T> for [T; $length] {
            type Mapped<U> = [U; $length];

            #[inline(always)]
            fn each<U>(self, mut convert: impl FnMut(T) -> U) -> [U; $length] {
                let [$($element),*] = self;
                [$(convert($element)),*]
            }
        }
    };
}
unrolled!(2: a, b);
unrolled!(3: a, b, c);
unrolled!(4: a, b, c, d);
unrolled!(6: a, b, c, d, e, f);
