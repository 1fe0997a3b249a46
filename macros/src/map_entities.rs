//! `#[entities]`, and `#[derive(MapEntities)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields};

use crate::emit;
use crate::errors::Errors;
use crate::root::Root;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "map_entities", errors);
    validate(input, errors);
    let body = body(input, &root, &quote!(self));
    let method = quote! {
        fn map_entities<__Mapper: #root::entity::EntityMapper>(&mut self, __mapper: &mut __Mapper) { #body }
    };
    emit::trait_impl(input, &quote!(#root::entity::MapEntities), &[], &method)
}

fn is_marker(attr: &&Attribute) -> bool {
    attr.path().is_ident("entities")
}

/// Each shape that a value can have: the path of its pattern, and its fields.
fn shapes(input: &DeriveInput) -> Vec<(TokenStream, &Fields)> {
    match &input.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter().map(|it| (&it.ident, &it.fields)))
            .map(|(name, fields)| (quote!(Self::#name), fields))
            .collect(),
        Data::Union(_) => Vec::new(),
    }
}

pub(crate) fn validate(input: &DeriveInput, errors: &mut Errors) {
    let mut misplaced = Vec::from_iter(&input.attrs);
    match &input.data {
        Data::Struct(_) => {}
        Data::Enum(data) => misplaced.extend(data.variants.iter().flat_map(|it| &it.attrs)),
        Data::Union(data) => misplaced.extend(data.fields.named.iter().flat_map(|it| &it.attrs)),
    }
    for attr in misplaced.into_iter().filter(is_marker) {
        errors.at(
            attr,
            "put `#[entities]` on each field of a struct or a variant that holds entities",
        );
    }
    let fields = shapes(input).into_iter().flat_map(|(_, fields)| fields);
    for attr in fields.flat_map(|field| &field.attrs).filter(is_marker) {
        if attr.meta.require_path_only().is_err() {
            errors.at(attr, "this takes no options: write just `#[entities]`");
        }
    }
}

/// Maps the marked fields of `value` through `__mapper`, if there are any.
pub(crate) fn body(input: &DeriveInput, root: &Root, value: &TokenStream) -> Option<TokenStream> {
    let mut arms = Vec::new();
    for (path, fields) in shapes(input) {
        let (mut bindings, mut calls) = (Vec::new(), Vec::new());
        for (field, member) in fields.iter().zip(fields.members()) {
            if field.attrs.iter().any(|attr| is_marker(&attr)) {
                let (name, ty) = (format_ident!("__field{}", calls.len()), &field.ty);
                let root = root.located_at(ty.span());
                let map =
                    quote_spanned!(ty.span()=> <#ty as #root::entity::MapEntities>::map_entities);
                bindings.push(quote!(#member: #name));
                calls.push(quote!(#map(#name, __mapper);));
            }
        }
        if !calls.is_empty() {
            arms.push(quote!(#path { #(#bindings,)* .. } => { #(#calls)* }));
        }
    }
    (!arms.is_empty()).then(|| quote!(match #value { #(#arms)* _ => {} }))
}
