//! `#[derive(Resource)]`. A resource is a component with fewer options, so it shares that model.

mod expand;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let resource = parse::parse(input, errors);
    validate::validate(&resource, errors);
    expand::expand(&resource)
}
