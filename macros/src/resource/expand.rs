//! Writes the `Resource` impl, and the `Component` impl that it requires.

use proc_macro2::TokenStream;
use quote::quote;

use crate::component::{self, Component};
use crate::emit;

pub(super) fn expand(resource: &Component) -> TokenStream {
    let root = &resource.options.root;
    let mut impls = component::expand(resource);
    impls.extend(emit::trait_impl(
        resource.input,
        &quote!(#root::Resource),
        &component::bounds(resource),
        &TokenStream::new(),
    ));
    impls
}
