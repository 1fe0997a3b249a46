//! Lets a shared type hold a value that is not `Sync`.
#![expect(unsafe_code, reason = "implements `Sync`")]

/// A value that only `&mut` reaches.
#[derive(Default)]
pub(crate) struct Unshared<T>(T);

// SAFETY: a shared reference gives no access to the value.
unsafe impl<T> Sync for Unshared<T> {}

impl<T> Unshared<T> {
    #[inline]
    pub fn new(value: T) -> Self {
        Self(value)
    }

    #[inline]
    pub fn get(&mut self) -> &mut T {
        &mut self.0
    }
}
