//! The rules of a resource.

use syn::DeriveInput;

use crate::component::{self, Component};
use crate::errors::Errors;
use crate::{map_entities, placement};

pub(super) fn validate(resource: &Component, errors: &mut Errors) {
    no_component_options(resource.input, errors);
    component::fields_need_a_struct(resource, errors);
    map_entities::validate(resource.input, errors);
    placement::only_on_the_type(resource.input, "resource", errors);
}

fn no_component_options(input: &DeriveInput, errors: &mut Errors) {
    let inner = placement::inner_attributes(input);
    for attr in input.attrs.iter().chain(inner.iter().map(|(_, a)| *a)) {
        if attr.path().is_ident("component") {
            errors.at(
                attr,
                "a resource takes no component options: remove this, or derive `Component` \
                 instead; a resource's own options go in `#[resource(..)]`",
            );
        }
    }
}
