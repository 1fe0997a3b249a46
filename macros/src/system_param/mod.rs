//! `#[derive(SystemParam)]`. Its only option is `crate`, so the input is its own model.

mod expand;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;
use crate::root::Root;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "system_param", errors);
    let fields = validate::validate(input, errors);
    expand::expand(input, fields, &root)
}
