//! Writes the struct of a component's indexes, its `by_field()` accessors, and the `Indexed` impl.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Field, Member};

use super::model::{Index, Kind};
use crate::component::{Component, bounds};
use crate::emit;

/// The code for one index.
struct Map {
    ty: TokenStream,
    empty: TokenStream,
    /// What a generic key needs.
    bound: TokenStream,
    agrees: TokenStream,
    put: TokenStream,
    settle: TokenStream,
}

pub(crate) fn expand(component: &Component) -> TokenStream {
    let Component { input, options, .. } = component;
    let (root, vis, name) = (&options.root, &input.vis, &input.ident);
    let wrapper = format_ident!("__{}Indexes", name.unraw(), span = Span::call_site());
    let (params, arguments, where_clause) = input.generics.split_for_impl();
    let whole = quote!(#name #arguments);
    let declared = where_clause.into_iter().flat_map(|w| &w.predicates);
    let where_clause = emit::replace_self(quote!(where #(#declared,)*), &whole);

    let maps: Vec<_> = (component.indexes.iter().enumerate())
        .map(|(place, index)| map(component, &whole, place.into(), index))
        .collect();
    let each = |part: fn(&Map) -> &TokenStream| maps.iter().map(part).collect::<Vec<_>>();
    let (types, empty) = (each(|map| &map.ty), each(|map| &map.empty));
    let (agrees, put) = (each(|map| &map.agrees), each(|map| &map.put));
    let settle = each(|map| &map.settle);
    let places = (0..maps.len()).map(syn::Index::from);

    let mut bounds = bounds(component);
    if !input.generics.params.is_empty() {
        bounds.extend(maps.iter().map(|map| map.bound.clone()));
    }
    let opaque = quote!(#root::__private::Opaque);
    let value = quote!(::core::option::Option<&Self>);
    let indexed = emit::trait_impl(
        input,
        &quote!(#root::Indexed),
        &bounds,
        &quote! {
            type Maps = #wrapper #arguments;

            fn empty() -> Self::Maps {
                #wrapper(#opaque::new((#(#empty,)*)), ::core::marker::PhantomData)
            }

            fn bytes(__maps: &Self::Maps) -> ::core::primitive::usize {
                let __maps = #opaque::open(&__maps.0);
                #(#root::__private::Map::bytes(&__maps.#places))+*
            }

            #[inline]
            fn agrees(__maps: &Self::Maps, __entity: #root::Entity, __value: #value) -> ::core::primitive::bool {
                let __maps = #opaque::open(&__maps.0);
                #(#agrees)&&*
            }

            #[inline]
            fn put(__maps: &mut Self::Maps, __rows: &[(#root::Entity, #value)]) {
                let __maps = #opaque::open_mut(&mut __maps.0);
                #(#put;)*
            }

            fn settle(__maps: &mut Self::Maps) {
                let __maps = #opaque::open_mut(&mut __maps.0);
                #(#settle;)*
            }
        },
    );

    let (mut accessors, mut deref) = (Vec::new(), None);
    for (place, (index, ty)) in component.indexes.iter().zip(&types).enumerate() {
        let Some((field, member)) = &index.field else {
            deref = Some(quote! {
                #[automatically_derived]
                impl #params ::core::ops::Deref for #wrapper #arguments #where_clause {
                    type Target = #ty;

                    #[inline]
                    fn deref(&self) -> &Self::Target {
                        &#opaque::open(&self.0).0
                    }
                }
            });
            continue;
        };
        accessors.push(accessor(field, member, &place.into(), ty, &opaque));
    }
    let doc = format!("The indexes that `{name}` declares.");
    quote! {
        #[doc = #doc]
        #[allow(missing_debug_implementations, unnameable_types, unreachable_pub, clippy::all, clippy::pedantic)]
        #vis struct #wrapper #params (#opaque<(#(#types,)*)>, ::core::marker::PhantomData<fn() -> #whole>) #where_clause;

        #[allow(dead_code, private_interfaces, unreachable_pub, clippy::all, clippy::pedantic, clippy::nursery)]
        impl #params #wrapper #arguments #where_clause {
            #(#accessors)*
        }

        #deref
        #indexed
    }
}

fn map(component: &Component, whole: &TokenStream, place: syn::Index, index: &Index) -> Map {
    // A key that lacks a trait is reported at its type.
    let (key, span, project) = match &index.field {
        Some((Field { ty, .. }, member)) => (
            emit::replace_self(quote!(#ty), whole),
            ty.span(),
            quote!(::core::option::Option::map(__value, |__value| &__value.#member)),
        ),
        None => (whole.clone(), component.input.ident.span(), quote!(__value)),
    };
    let root = &component.options.root;
    let is_generic = !component.input.generics.params.is_empty();
    let at_key = root.located_at(span);
    let (ty, key_trait, cell, check) = match &index.kind {
        Some(Kind::Hashed) => (quote!(HashedIndex), quote!(HashedKey), None, None),
        // A refused index is of the kind with the most methods, to cause the fewest further errors.
        Some(Kind::Ordered) | None => {
            let check = (!is_generic && index.kind.is_some()).then(
                || quote_spanned!(span=> #at_key::__private::require_total_order::<#key, _>();),
            );
            (quote!(OrderedIndex), quote!(OrderedKey), None, check)
        }
        Some(Kind::Spatial { cell }) => {
            let width = emit::replace_self(quote!(#cell), whole);
            let check = quote_spanned! {cell.span()=>
                ::core::assert!(
                    #root::__private::is_valid_cell(#width),
                    "`cell` must be a positive, finite number",
                )
            };
            // `cargo check` evaluates only the item, which cannot name generic parameters.
            let check = if is_generic {
                quote!(const { #check };)
            } else {
                quote!(const _: () = #check;)
            };
            (
                quote!(SpatialIndex),
                quote!(SpatialKey),
                Some(cell),
                Some(check),
            )
        }
    };
    let method = |method: TokenStream, arguments: TokenStream| {
        let method = quote_spanned!(span=> <#at_key::#ty<#key> as #at_key::__private::KeyMap<#key>>::#method);
        quote!(#method(#arguments))
    };
    let keys = quote!(::core::iter::Iterator::map(__rows.iter(), |&(__entity, __value)| (__entity, #project)));
    let accepted = index.kind.is_some();
    let cell = cell.map_or(quote!(0.0), |cell| quote!(#cell));
    Map {
        empty: quote!({ #check #root::__private::Map::empty(#cell) }),
        bound: quote!(#key: #root::#key_trait + ::core::marker::Send + ::core::marker::Sync + 'static),
        agrees: if accepted {
            method(quote!(agrees), quote!(&__maps.#place, __entity, #project))
        } else {
            quote!(true)
        },
        put: if accepted {
            method(quote!(put_all), quote!(&mut __maps.#place, #keys))
        } else {
            quote!()
        },
        settle: if accepted {
            method(quote!(settle), quote!(&mut __maps.#place))
        } else {
            quote!()
        },
        ty: quote!(#root::#ty<#key>),
    }
}

fn accessor(
    field: &Field,
    member: &Member,
    place: &syn::Index,
    ty: &TokenStream,
    opaque: &TokenStream,
) -> TokenStream {
    let (name, span) = match member {
        Member::Named(name) => (name.unraw().to_string(), name.span()),
        Member::Unnamed(place) => (place.index.to_string(), Span::call_site()),
    };
    let (vis, method) = (&field.vis, format_ident!("by_{name}", span = span));
    let doc = format!("The index on the field `{name}`.");
    quote! {
        #[doc = #doc]
        #[inline]
        #[allow(non_snake_case)]
        #vis fn #method(&self) -> &#ty {
            &#opaque::open(&self.0).#place
        }
    }
}
