//! What the user declared about a bundle.

use syn::{DeriveInput, Member, Type};

use crate::root::Root;

pub(super) struct Bundle<'a> {
    pub(super) input: &'a DeriveInput,
    /// `None` if the type is not a struct.
    pub(super) fields: Option<Vec<Field<'a>>>,
    pub(super) options: Options,
}

#[derive(Default)]
pub(super) struct Options {
    pub(super) root: Root,
    /// Whether the struct is never put together from its components.
    pub(super) is_one_way: bool,
}

pub(super) struct Field<'a> {
    pub(super) member: Member,
    pub(super) ty: &'a Type,
    pub(super) is_ignored: bool,
}
