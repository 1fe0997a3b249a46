//! The proof that lets a fetch skip what sharing a column would need.
#![expect(unsafe_code, reason = "other unsafe code trusts the token")]

/// Proves that nobody else is using any row of the holder's columns, unless both only read. For a
/// type with history, that covers all columns of the type.
///
/// Only its holder may change a journal, use a type's main recorder, or scan the stamps of rows that it
/// cannot match. Two queries that use different rows of one column have none.
#[derive(Clone, Copy)]
pub struct Exclusive(());

impl Exclusive {
    /// # Safety
    /// The above holds for every column that the token is used with, whenever it is used.
    #[inline(always)]
    pub(crate) unsafe fn new() -> Self {
        Self(())
    }
}
