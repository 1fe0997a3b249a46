//! Writes the `Component` impl.

use proc_macro2::TokenStream;
use quote::quote;

use super::model::{Change, Component, Options, Storage};
use crate::emit;

pub(crate) fn expand(Component { input, options }: &Component) -> TokenStream {
    let root = &options.root;
    let tracking = tracking(options);
    let sparse = (options.storage == Storage::SparseSet)
        .then(|| quote! { const SPARSE: ::core::primitive::bool = true; });
    emit::trait_impl(
        input,
        &quote!(#root::Component),
        emit::storable(input).as_slice(),
        &quote! {
            type Tracking = #root::__private::#tracking;
            #sparse
        },
    )
}

fn tracking(options: &Options) -> TokenStream {
    match options.change() {
        Some(Change::None) => quote!(Untracked),
        // Any use of a tracked type compiles, so a refused mode causes no further errors.
        Some(Change::Default) | None => quote!(RowTracked),
        Some(Change::Indexed) => {
            let rows = options.rows_per_page();
            quote!(PageTracked<#rows>)
        }
    }
}
