//! The derives `Message`, `SystemSet` and `ScheduleLabel`, whose traits have no items.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::emit;
use crate::errors::Errors;
use crate::root::Root;

pub(crate) fn derive_message(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "message", errors);
    let bounds = emit::storable(input);
    emit::trait_impl(input, &quote!(#root::Message), bounds.as_slice(), &quote!())
}

pub(crate) fn derive_system_set(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "system_set", errors);
    key_impl(input, &quote!(#root::SystemSet))
}

pub(crate) fn derive_schedule_label(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "schedule_label", errors);
    key_impl(input, &quote!(#root::systems::ScheduleLabel))
}

/// Implements a trait whose values are compared and hashed.
fn key_impl(input: &DeriveInput, path: &TokenStream) -> TokenStream {
    let comparable = quote!(::core::fmt::Debug + ::core::cmp::Eq + ::core::hash::Hash);
    let bounds = emit::storable(input).map(|storable| quote!(#storable + #comparable));
    emit::trait_impl(input, path, bounds.as_slice(), &quote!())
}
