//! Writes the wrapper that `Mut::fields` returns.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, Field, GenericParam, Lifetime, LifetimeParam, Member};

use super::expand::bounds;
use super::model::Component;
use crate::emit;

pub(super) fn expand(component: &Component) -> TokenStream {
    let Component { input, options, .. } = component;
    let Data::Struct(data) = &input.data else {
        return TokenStream::new();
    };
    let (root, vis, name) = (&options.root, &input.vis, &input.ident);
    let wrapper = format_ident!("__{}Fields", name.unraw(), span = Span::call_site());
    let (_, arguments, _) = input.generics.split_for_impl();
    let whole = quote!(#name #arguments);

    let borrow = Lifetime::new("'__whole", Span::call_site());
    let mut generics = input.generics.clone();
    generics.params.insert(
        0,
        GenericParam::Lifetime(LifetimeParam::new(borrow.clone())),
    );
    let (params, wrapper_arguments, where_clause) = generics.split_for_impl();
    let params = emit::replace_self(quote!(#params), &whole);
    let declared = where_clause
        .into_iter()
        .flat_map(|clause| &clause.predicates);
    let where_clause =
        emit::replace_self(quote!(where #(#declared,)* Self: #root::Component), &whole);

    let accessors = (data.fields.iter().zip(data.fields.members()).enumerate())
        .map(|(index, (field, member))| accessor(component, &whole, index, field, &member));
    let doc = format!("The fields of a `{name}`, each of which history keeps on its own.");
    let field_history = emit::trait_impl(
        input,
        &quote!(#root::__private::FieldHistory),
        &bounds(component),
        &quote! {
            type Fields<#borrow> = #wrapper #wrapper_arguments;

            #[inline]
            fn fields(__whole: #root::Mut<'_, Self>) -> Self::Fields<'_> {
                #wrapper(__whole)
            }
        },
    );
    quote! {
        #[doc = #doc]
        #[allow(missing_debug_implementations, unnameable_types, unreachable_pub)]
        #vis struct #wrapper #params (#root::Mut<#borrow, #whole>) #where_clause;

        #[allow(dead_code, non_snake_case, private_interfaces, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic)]
        impl #params #wrapper #wrapper_arguments #where_clause {
            #(#accessors)*
        }

        #field_history
    }
}

fn accessor(
    component: &Component,
    whole: &TokenStream,
    index: usize,
    field: &Field,
    member: &Member,
) -> TokenStream {
    let (root, vis) = (&component.options.root, &field.vis);
    let ty = &field.ty;
    let ty = emit::replace_self(quote!(#ty), whole);
    let method = match member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(place) => format_ident!("_{}", place.index),
    };
    let doc = format!(
        "Marks the value changed, keeps the old `{}`, and gives access to it.",
        quote!(#member)
    );
    let bound = (!component.input.generics.params.is_empty()).then(|| {
        quote!(where #ty: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static)
    });
    // A field that cannot be cloned is reported at its type.
    let write = quote_spanned!(field.ty.span()=> write_field::<#whole, #ty>);
    quote! {
        #[doc = #doc]
        #[inline]
        #vis fn #method(&mut self) -> &mut #ty #bound {
            #root::__private::#write(&mut self.0, #index, |__whole| &mut __whole.#member)
        }
    }
}
