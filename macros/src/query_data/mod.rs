//! `#[derive(QueryData)]`.

mod companions;
mod expand;
mod model;
mod parse;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::emit;
use crate::errors::Errors;

/// The types that stand beside the user's, and then the impls.
pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let data = parse::parse(input, errors);
    let (mut types, mut impls) = (TokenStream::new(), TokenStream::new());
    for form in data.forms() {
        types.extend(companions::declare(&data, &form));
        impls.extend(expand::expand(&data, &form));
    }
    impls.extend(emit::read_fields(input, &data.fields));
    types.extend(emit::scoped(&impls));
    types
}
