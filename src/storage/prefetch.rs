//! Brings memory into the cache before it is needed.

/// Starts to load the cache line where `value` begins.
#[inline(always)]
pub(crate) fn prefetch<T: Copy>(value: &T) {
    prefetch_by(value, |value| *value);
}

/// [`prefetch`] for any type. Where safe Rust has no instruction for it, `read` loads something of
/// `value` instead. Such loads overlap with each other, but not with the work that follows.
#[inline(always)]
pub(crate) fn prefetch_by<T, R>(value: &T, read: impl FnOnce(&T) -> R) {
    if cfg!(target_feature = "sse") {
        #[cfg(target_feature = "sse")]
        safe_arch::prefetch_t0(value);
    } else {
        core::hint::black_box(read(value));
    }
}
