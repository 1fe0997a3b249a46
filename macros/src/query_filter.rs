//! `#[derive(QueryFilter)]`, which makes a filter of the tuple of the struct's fields.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields};

use crate::emit;
use crate::errors::Errors;
use crate::root::Root;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "query_filter", errors);
    let refusal = "all the fields of a filter must pass: write a struct, with `Or` around the \
                   alternatives";
    let fields = struct_fields(input, refusal, errors);
    let types = Vec::from_iter(fields.iter().map(|field| field.ty.to_token_stream()));
    let fields_trait = quote!(#root::__private::FilterFields);
    let mut impls =
        emit::tuple_of_fields(&input.ident, &input.generics, &types, &fields_trait, &root);
    // The binder keeps a bound that is plainly false from being an error.
    let bound = quote!(for<'__pagemark_any> Self: #fields_trait<Tuple: #root::QueryFilter>);
    impls.extend(emit::trait_impl(
        input,
        &quote!(#root::QueryFilter),
        &[bound],
        &quote!(),
    ));
    let checks = fields.iter().map(|field| {
        let (ty, root) = (&field.ty, root.located_at(field.ty.span()));
        quote_spanned!(ty.span()=> #root::__private::require_filter::<#ty>();)
    });
    // A generic struct is a filter for the arguments that make it so: `Changed<T>` needs a tracked `T`.
    if input.generics.type_params().next().is_none() {
        impls.extend(emit::checks(input, checks));
    }
    impls.extend(emit::read_fields(input, &fields));
    impls
}

/// The fields of a struct. Any other type gets the `refusal`, and counts as having none.
pub(crate) fn struct_fields(input: &DeriveInput, refusal: &str, errors: &mut Errors) -> Fields {
    let keyword = match &input.data {
        Data::Struct(data) => return data.fields.clone(),
        Data::Enum(data) => data.enum_token.span,
        Data::Union(data) => data.union_token.span,
    };
    errors.push(Error::new(keyword, refusal));
    Fields::Unit
}
