//! Declares the types that stand beside a struct of query data: its item, and its read-only form.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Fields, Generics};

use super::model::{Form, QueryData};

pub(super) fn declare(data: &QueryData, form: &Form) -> TokenStream {
    let mut types = item(data, form);
    let original = &data.input.ident;
    if form.name != *original {
        let doc = format!("[`{original}`], with read-only access to each field.");
        let is_doc = |attr: &Attribute| attr.path().is_ident("doc");
        let generics = &data.input.generics;
        let declared = structure(data, &form.name, generics, &form.field_types, is_doc);
        types.extend(quote!(#[doc = #doc] #declared));
    }
    types
}

fn item(data: &QueryData, form: &Form) -> TokenStream {
    let (name, item, root) = (&form.name, &form.item, &data.options.root);
    let doc = format!("What a query of [`{name}`] yields for one entity.");
    let generics = data.item_generics();
    // A struct without fields cannot have lifetimes, so it is its own item.
    if data.fields.is_empty() {
        let (visibility, (_, arguments, _)) =
            (&data.input.vis, data.input.generics.split_for_impl());
        return quote! {
            #[doc = #doc]
            #[allow(dead_code)]
            #visibility type #item #generics = #name #arguments;
        };
    }
    let as_item = |ty| quote!(<#ty as #root::__private::FieldItem>::Item<'__w, '__s>);
    let field_types = Vec::from_iter(form.field_types.iter().map(as_item));
    let declared = structure(data, item, &generics, &field_types, |_| true);
    let derives = &data.options.derives;
    quote!(#[doc = #doc] #[derive(#(#derives),*)] #declared)
}

/// A struct like the user's, with other types for its fields, and those of their attributes that it `keeps`.
fn structure(
    data: &QueryData,
    name: &Ident,
    generics: &Generics,
    field_types: &[TokenStream],
    keeps: fn(&Attribute) -> bool,
) -> TokenStream {
    let fields = data.fields.iter().zip(field_types).map(|(field, ty)| {
        let attrs = field.attrs.iter().filter(|attr| keeps(attr));
        let (visibility, name, colon) = (&field.vis, &field.ident, field.colon_token);
        quote!(#(#attrs)* #visibility #name #colon #ty)
    });
    let (visibility, bounds) = (&data.input.vis, &generics.where_clause);
    let body = match data.fields {
        Fields::Named(_) => quote!(#bounds { #(#fields,)* }),
        Fields::Unnamed(_) => quote!((#(#fields,)*) #bounds;),
        Fields::Unit => quote!(#bounds;),
    };
    quote!(#[allow(dead_code)] #visibility struct #name #generics #body)
}
