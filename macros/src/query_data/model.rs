//! What `#[derive(QueryData)]` knows of a struct.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields, Generics, Path, parse_quote};

use crate::root::Root;

pub(super) struct QueryData<'a> {
    pub(super) input: &'a DeriveInput,
    /// A type that was refused has none, so that its uses raise no errors of their own.
    pub(super) fields: Fields,
    pub(super) options: Options,
}

#[derive(Default)]
pub(super) struct Options {
    pub(super) mutable: bool,
    /// What the items derive.
    pub(super) derives: Vec<Path>,
    pub(super) root: Root,
}

/// The user's struct, or the read-only form of a mutable one.
pub(super) struct Form {
    pub(super) name: Ident,
    pub(super) item: Ident,
    /// The name of its read-only form, which may be its own.
    pub(super) read_only: Ident,
    pub(super) field_types: Vec<TokenStream>,
}

impl QueryData<'_> {
    pub(super) fn forms(&self) -> Vec<Form> {
        let (name, root) = (&self.input.ident, &self.options.root);
        let written = Vec::from_iter(self.fields.iter().map(|it| it.ty.to_token_stream()));
        let form = |name: &Ident, read_only: &Ident, field_types| Form {
            name: name.clone(),
            item: format_ident!("{name}Item", span = name.span()),
            read_only: read_only.clone(),
            field_types,
        };
        if !self.options.mutable {
            return vec![form(name, name, written)];
        }
        let read_only = format_ident!("{name}ReadOnly", span = name.span());
        let read = (written.iter()).map(|ty| quote!(<#ty as #root::QueryData>::ReadOnly));
        let read_only_form = form(&read_only, &read_only, read.collect());
        vec![form(name, &read_only, written), read_only_form]
    }

    /// The struct's parameters, after the two lifetimes of an item.
    pub(super) fn item_generics(&self) -> Generics {
        let mut generics = self.input.generics.clone();
        generics.params.insert(0, parse_quote!('__w));
        generics.params.insert(1, parse_quote!('__s));
        generics
    }
}
