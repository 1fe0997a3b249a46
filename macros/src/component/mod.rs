//! `#[derive(Component)]`.

mod expand;
mod fields;
mod hooks;
mod index;
mod model;
mod parse;
mod relationship;
mod required;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub(crate) use self::expand::{bounds, expand};
pub(crate) use self::model::{Component, Options};
pub(crate) use self::parse::HISTORY;
pub(crate) use self::validate::fields_need_a_struct;
use crate::errors::Errors;

pub(crate) fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let component = parse::parse(input, errors);
    validate::validate(&component, errors);
    crate::map_entities::validate(input, errors);
    expand(&component)
}
