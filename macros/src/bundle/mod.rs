//! `#[derive(Bundle)]`.

mod expand;
mod model;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let bundle = parse::parse(input, errors);
    validate::validate(&bundle, errors);
    expand::expand(&bundle)
}
