//! Writes the impls of one form: a conversion from nested tuples, which are already query data.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Data;
use syn::spanned::Spanned;

use super::model::{Form, QueryData};
use crate::emit;

pub(super) fn expand(data: &QueryData, form: &Form) -> TokenStream {
    let (name, item, read_only) = (&form.name, &form.item, &form.read_only);
    let root = &data.options.root;
    let generics = &data.input.generics;
    let (params, arguments, bounds) = generics.split_for_impl();
    let own_arguments = emit::arguments(data.input, None);
    // Not the fields' own names: a constant in scope with such a name would capture the pattern.
    let bindings: Vec<_> = (0..data.fields.len())
        .map(|i| format_ident!("__pagemark_field_{i}", span = Span::mixed_site()))
        .map(ToTokens::into_token_stream)
        .collect();
    let (members, parts) = (data.fields.members(), emit::nest(&bindings));
    let whole = match data.input.data {
        Data::Struct(_) => quote!(#item { #(#members: #bindings),* }),
        Data::Enum(_) | Data::Union(_) => quote!(::core::unreachable!()),
    };
    let fields_trait = quote!(#root::__private::DataFields);
    let mut impls = emit::tuple_of_fields(name, generics, &form.field_types, &fields_trait, root);
    impls.extend(quote! {
        #[automatically_derived]
        impl #params #root::__private::Assemble for #name #arguments #bounds {
            type Whole<'__w> = #item<'__w, '__w, #(#own_arguments),*>;

            #[inline(always)]
            fn assemble<'__w>(#parts: #root::__private::FieldItems<'__w, Self>) -> Self::Whole<'__w> {
                #whole
            }
        }

        #[automatically_derived]
        impl #params #root::__private::SealedData for #name #arguments #bounds {}

        #[automatically_derived]
        impl #params #root::QueryData for #name #arguments #bounds {
            type Item<'__w> = #item<'__w, '__w, #(#own_arguments),*>;
            type ReadOnly = #read_only #arguments;
            type Fetch<'__w> = #root::__private::Assembled<'__w, Self>;
        }
    });
    if name == read_only {
        impls.extend(quote! {
            #[automatically_derived]
            impl #params #root::ReadOnlyQueryData for #name #arguments #bounds {}
        });
    }
    if !data.options.mutable {
        let checks = data.fields.iter().map(|field| {
            let (ty, root) = (&field.ty, root.located_at(field.ty.span()));
            quote_spanned!(ty.span()=> #root::__private::require_read_only::<#ty>();)
        });
        impls.extend(emit::checks(data.input, checks));
    }
    impls
}
