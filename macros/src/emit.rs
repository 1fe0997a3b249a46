//! The parts of the output that all derives share.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Fields, GenericParam, Generics, parse_quote};

use crate::root::Root;

/// Wraps a derive's items, so that none of them adds a name to the user's module.
pub(crate) fn scoped(items: &TokenStream) -> TokenStream {
    quote! {
        // The user's own mention of a deprecated type is the one to warn about.
        #[allow(deprecated)]
        const _: () = { #items };
    }
}

/// Implements `trait_path` for the input type, under the user's bounds and then `bounds`.
pub(crate) fn trait_impl(
    input: &DeriveInput,
    trait_path: &TokenStream,
    bounds: &[TokenStream],
    items: &TokenStream,
) -> TokenStream {
    let name = &input.ident;
    let (params, arguments, where_clause) = input.generics.split_for_impl();
    let declared = where_clause.into_iter().flat_map(|w| &w.predicates);
    quote! {
        #[automatically_derived]
        impl #params #trait_path for #name #arguments where #(#declared,)* #(#bounds,)* {
            #items
        }
    }
}

/// The bound under which a world can own the input type.
///
/// It is on `Self`, not on each parameter, so that `Handle<T>` qualifies whatever `T` it only
/// names. A type without parameters gets none: the trait's own bounds give a clearer error.
pub(crate) fn storable(input: &DeriveInput) -> Option<TokenStream> {
    (!input.generics.params.is_empty()).then(|| {
        quote!(Self: ::core::marker::Sized + ::core::marker::Send + ::core::marker::Sync + 'static)
    })
}

/// Spells out `Self` as `ty`, for the user's tokens in an impl of another type.
pub(crate) fn replace_self(tokens: TokenStream, ty: &TokenStream) -> TokenStream {
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(word) if word == "Self" => ty.clone(),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), ty));
            replaced.set_span(group.span());
            TokenTree::from(replaced).into()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// The longest tuple for which the runtime implements all of its traits.
const LONGEST_TUPLE: usize = 15;

/// Groups `items`, in order, into a tree of tuples: a list would reach the recursion limit.
pub(crate) fn nest(items: &[TokenStream]) -> TokenStream {
    if items.len() <= LONGEST_TUPLE {
        return quote!((#(#items,)*));
    }
    let groups: Vec<_> = items.chunks(LONGEST_TUPLE).map(nest).collect();
    nest(&groups)
}

/// The input type's parameters as arguments, with `lifetime`, if given, in place of each of its own.
pub(crate) fn arguments(input: &DeriveInput, lifetime: Option<&TokenStream>) -> Vec<TokenStream> {
    let argument = |param: &GenericParam| match param {
        GenericParam::Lifetime(own) => lifetime.cloned().unwrap_or(own.lifetime.to_token_stream()),
        GenericParam::Type(param) => param.ident.to_token_stream(),
        GenericParam::Const(param) => param.ident.to_token_stream(),
    };
    input.generics.params.iter().map(argument).collect()
}

/// Implements `trait_path` for `name`, with the nested tuple of `types` as its `Tuple`. The tuple goes
/// through a parameter, which may stand for types that are more private than `name`.
pub(crate) fn tuple_of_fields(
    name: &Ident,
    generics: &Generics,
    types: &[TokenStream],
    trait_path: &TokenStream,
    root: &Root,
) -> TokenStream {
    let mut extended = generics.clone();
    extended.params.push(parse_quote!(__PagemarkTuple));
    let ((params, ..), (_, arguments, bounds)) =
        (extended.split_for_impl(), generics.split_for_impl());
    let (declared, tuple) = (
        bounds.into_iter().flat_map(|it| &it.predicates),
        nest(types),
    );
    quote! {
        #[automatically_derived]
        impl #params #trait_path for #name #arguments
        where
            #(#declared,)*
            #tuple: #root::__private::Identity<Same = __PagemarkTuple>,
        {
            type Tuple = __PagemarkTuple;
        }
    }
}

/// Has the compiler check `statements`, in which `__pagemark_value` is a reference to the input type.
pub(crate) fn checks(
    input: &DeriveInput,
    statements: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let (name, (params, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote! {
        const _: () = {
            #[allow(dead_code)]
            fn check #params(__pagemark_value: &#name #arguments) #bounds {
                #(#statements)*
            }
        };
    }
}

/// Counts as a use of each field, in a struct that only describes something and is never made.
pub(crate) fn read_fields(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let read = |member| quote!(let _ = &__pagemark_value.#member;);
    checks(input, fields.members().map(read))
}
