//! The parts of the output that all derives share.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::DeriveInput;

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
