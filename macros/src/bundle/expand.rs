//! Writes the `Bundle` impl: a conversion to and from nested tuples, which are already bundles.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::model::{Bundle, Field};
use crate::emit;
use crate::root::Root;

pub(super) fn expand(bundle: &Bundle) -> TokenStream {
    let root = &bundle.options.root;
    let fields = bundle.fields.iter().flatten();
    let bounds: Vec<_> = fields
        .filter(|field| !field.is_ignored)
        .map(|field| is_a_bundle(field.ty, root))
        .chain(emit::storable(bundle.input))
        .collect();
    let (split, join) = (bundle.fields.as_deref()).map_or_else(stub_conversions, conversions);
    let shape = if bundle.options.is_one_way {
        quote!(reshape_one_way::<Self, _, false>(|__whole, _| (#split)(__whole)))
    } else {
        quote!(reshape(#split, #join))
    };
    emit::trait_impl(
        bundle.input,
        &quote!(#root::Bundle),
        &bounds,
        &quote! {
            #[inline]
            fn shape() -> impl #root::__private::Shape<Self> {
                #root::__private::#shape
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
fn conversions(fields: &[Field]) -> (TokenStream, TokenStream) {
    let (ignored, stored): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_ignored);
    // Not the fields' own names: a constant in scope with such a name would capture the pattern.
    let bindings: Vec<_> = (0..stored.len())
        .map(|i| format_ident!("__pagemark_field_{i}", span = Span::mixed_site()))
        .map(ToTokens::into_token_stream)
        .collect();
    let members = stored.iter().map(|field| &field.member);
    let (stored, parts) = (quote!(#(#members: #bindings,)*), emit::nest(&bindings));
    let defaults = ignored.iter().map(|Field { member, ty, .. }| {
        quote_spanned!(ty.span()=> #member: <#ty as ::core::default::Default>::default(),)
    });
    let ignored = ignored.iter().map(|field| &field.member);
    (
        quote!(|Self { #stored #(#ignored: _,)* }: Self| #parts),
        quote!(|#parts| Self { #stored #(#defaults)* }),
    )
}

/// Stands in for a type that was refused, so that its uses raise no errors of their own.
fn stub_conversions() -> (TokenStream, TokenStream) {
    (quote!(|_: Self| ()), quote!(|()| ::core::unreachable!()))
}
