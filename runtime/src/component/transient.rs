//! Components that history leaves alone.

use super::{Component, change::Tracking, history::Keeps};

/// Whether edits of `T` stay out of history. Only a sparse value can come and go without moving a row,
/// so a hand-written impl that claims more gets a recorded type.
#[inline(always)]
pub(crate) const fn is_transient<T: Component>() -> bool {
    T::IS_TRANSIENT && T::SPARSE && matches!(T::Tracking::KEEPS, Keeps::Nothing)
}

/// The derive implements it for a type with `transient`.
#[diagnostic::on_unimplemented(
    message = "a transient component cannot require `{Self}`, which history records",
    label = "not transient",
    note = "put `#[component(transient)]` on `{Self}` too, or remove it from this `#[require]`"
)]
pub trait Transient {}

/// Compiles only for a transient type.
pub const fn require_transient<T: Transient>() {}
