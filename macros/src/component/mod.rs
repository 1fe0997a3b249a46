//! `#[derive(Component)]`.

mod expand;
mod model;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub(crate) use self::expand::expand;
pub(crate) use self::model::{Component, Options};
use crate::errors::Errors;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let component = parse::parse(input, errors);
    validate::validate(&component, errors);
    expand(&component)
}
