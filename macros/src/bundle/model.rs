//! What the user declared about a bundle.

use syn::{DeriveInput, Fields};

use crate::root::Root;

pub(super) struct Bundle<'a> {
    pub(super) input: &'a DeriveInput,
    /// `None` if the type is not a struct.
    pub(super) fields: Option<&'a Fields>,
    pub(super) root: Root,
}
