//! The rules of a bundle.

use syn::{Data, DeriveInput, Error};

use super::model::Bundle;
use crate::errors::Errors;

pub(super) fn validate(bundle: &Bundle, errors: &mut Errors) {
    must_be_a_struct(bundle.input, errors);
}

fn must_be_a_struct(input: &DeriveInput, errors: &mut Errors) {
    let (keyword, kind, part) = match &input.data {
        Data::Struct(_) => return,
        Data::Enum(data) => (data.enum_token.span, "an enum", "variant"),
        Data::Union(data) => (data.union_token.span, "a union", "field"),
    };
    let message = format!(
        "a bundle is a fixed set of components, so it cannot be {kind}: derive `Component` to \
         store it as one value, or write a bundle struct for each {part}"
    );
    errors.push(Error::new(keyword, message));
}
