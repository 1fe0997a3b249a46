//! Writes the `SystemParam` impl: a conversion from nested tuples, which are already parameters.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields};

use crate::emit;
use crate::root::Root;

/// `fields` is `None` for a type that was refused, whose uses should raise no errors of their own.
pub(super) fn expand(input: &DeriveInput, fields: Option<&Fields>, root: &Root) -> TokenStream {
    let types = fields.into_iter().flatten();
    let types: Vec<_> = types.map(|field| field.ty.to_token_stream()).collect();
    let tuple = emit::nest(&types);
    let assemble = match fields {
        Some(fields) => assemble(input, fields),
        None => quote!(|(), _| ::core::unreachable!()),
    };
    let forever = with_lifetimes(input, &quote!('static));
    let item = with_lifetimes(input, &quote!('__pagemark_run));
    let captured = emit::arguments(input, None);
    let type_params = input.generics.type_params().map(|param| &param.ident);
    let mut bounds: Vec<_> = type_params.map(|param| quote!(#param: 'static)).collect();

    let mut impls = emit::trait_impl(
        input,
        &quote!(#root::SystemParam),
        &bounds,
        &quote! {
            type Static = #forever;
            type Item<'__pagemark_run> = #item;

            fn init(
                __pagemark_world: &mut #root::World,
            ) -> impl #root::__private::ParamState<Self::Static> + use<#(#captured),*>
            where
                Self: 'static,
            {
                #root::__private::compose::<Self::Static, #tuple, _, _>(
                    __pagemark_world,
                    ::core::option::Option::None,
                    (),
                    #assemble,
                )
            }
        },
    );
    // The binder keeps a bound that is plainly false from being an error.
    bounds.push(quote!(for<'__pagemark_run> #tuple: #root::ReadOnlySystemParam));
    let read_only = quote!(#root::ReadOnlySystemParam);
    impls.extend(emit::trait_impl(input, &read_only, &bounds, &quote!()));
    impls
}

/// The closure that makes the struct from the tuple of its fields.
fn assemble(input: &DeriveInput, fields: &Fields) -> TokenStream {
    // Not the fields' own names: a constant in scope with such a name would capture the pattern.
    let bindings: Vec<_> = (0..fields.len())
        .map(|i| format_ident!("__pagemark_field_{i}", span = Span::mixed_site()))
        .map(ToTokens::into_token_stream)
        .collect();
    let (name, members, parts) = (&input.ident, fields.members(), emit::nest(&bindings));
    quote!(|#parts, _| #name { #(#members: #bindings),* })
}

/// The input type with `lifetime` in place of each of its own.
fn with_lifetimes(input: &DeriveInput, lifetime: &TokenStream) -> TokenStream {
    let (name, arguments) = (&input.ident, emit::arguments(input, Some(lifetime)));
    quote!(#name<#(#arguments),*>)
}
