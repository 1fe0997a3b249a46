//! Writes the `Bundle` impl: a conversion to and from nested tuples, which are already bundles.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Fields, Type};

use super::model::Bundle;
use crate::emit;
use crate::root::Root;

pub(super) fn expand(bundle: &Bundle) -> TokenStream {
    let root = &bundle.root;
    let fields = bundle.fields.into_iter().flatten();
    let bounds: Vec<_> = fields
        .map(|field| is_a_bundle(&field.ty, root))
        .chain(emit::storable(bundle.input))
        .collect();
    let conversions = bundle.fields.map_or_else(stub_conversions, conversions);
    emit::trait_impl(
        bundle.input,
        &quote!(#root::Bundle),
        &bounds,
        &quote! {
            #[inline]
            fn shape() -> impl #root::__private::Shape<Self> {
                #root::__private::reshape(#conversions)
            }
        },
    )
}

/// `ty: Bundle`, spanned so that its failure underlines `ty` in the user's struct.
///
/// Types without parameters are bounded too. The body may then assume that every field is a
/// bundle, so one that is not is reported once, at the field, and not as part of a tuple.
fn is_a_bundle(ty: &Type, root: &Root) -> TokenStream {
    let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let last = Span::call_site().located_at(spans.last().unwrap_or(first));
    let root = root.located_at(first);
    quote_spanned!(last=> #ty: #root::Bundle)
}

/// The closures that take the struct apart and put it back together.
fn conversions(fields: &Fields) -> TokenStream {
    // Not the fields' own names: a constant in scope with such a name would capture the pattern.
    let bindings: Vec<_> = (0..fields.len())
        .map(|i| format_ident!("__pagemark_field_{i}", span = Span::mixed_site()))
        .map(ToTokens::into_token_stream)
        .collect();
    let members = fields.members();
    let whole = quote!(Self { #(#members: #bindings),* });
    let parts = emit::nest(&bindings);
    quote!(|#whole: Self| #parts, |#parts| #whole)
}

/// Stands in for a type that was refused, so that its uses raise no errors of their own.
fn stub_conversions() -> TokenStream {
    quote!(|_: Self| (), |()| ::core::unreachable!())
}
