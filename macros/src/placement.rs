//! Refuses helper attributes in places where the compiler accepts them but they would do nothing.

use syn::{Attribute, Data, DeriveInput, Field};

use crate::errors::Errors;

/// Reports each `#[attribute]` that is on a part of the type, not on the type itself.
pub(crate) fn only_on_the_type(input: &DeriveInput, attribute: &str, errors: &mut Errors) {
    let ty = &input.ident;
    for (part, attr) in inner_attributes(input) {
        if attr.path().is_ident(attribute) {
            let message = format!(
                "a {part} takes no `#[{attribute}]` options: put this on `{ty}` itself, or remove it"
            );
            errors.at(attr, message);
        }
    }
}

/// Every attribute on a variant or field, in source order, with the name of what it is on.
pub(crate) fn inner_attributes(input: &DeriveInput) -> Vec<(&'static str, &Attribute)> {
    let mut found = Vec::new();
    match &input.data {
        Data::Struct(data) => found.extend(data.fields.iter().flat_map(on_field)),
        Data::Union(data) => found.extend(data.fields.named.iter().flat_map(on_field)),
        Data::Enum(data) => {
            for variant in &data.variants {
                found.extend(variant.attrs.iter().map(|attr| ("variant", attr)));
                found.extend(variant.fields.iter().flat_map(on_field));
            }
        }
    }
    found
}

fn on_field(field: &Field) -> impl Iterator<Item = (&'static str, &Attribute)> {
    field.attrs.iter().map(|attr| ("field", attr))
}
