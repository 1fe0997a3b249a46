//! The rules of a system parameter.

use syn::{Data, DeriveInput, Error, Fields};

use crate::errors::Errors;

/// Returns the fields, unless the type is refused.
pub(super) fn validate<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<&'a Fields> {
    let known_lifetimes = only_known_lifetimes(input, errors);
    must_be_a_struct(input, errors).filter(|_| known_lifetimes)
}

fn must_be_a_struct<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<&'a Fields> {
    let keyword = match &input.data {
        Data::Struct(data) => return Some(&data.fields),
        Data::Enum(data) => data.enum_token.span,
        Data::Union(data) => data.union_token.span,
    };
    errors.push(Error::new(
        keyword,
        "a system gets all of a parameter's fields: write a struct, with an `Option` around \
         what may be missing",
    ));
    None
}

fn only_known_lifetimes(input: &DeriveInput, errors: &mut Errors) -> bool {
    let lifetimes = input.generics.lifetimes().map(|param| &param.lifetime);
    let mut all_known = true;
    for lifetime in lifetimes.filter(|it| it.ident != "w" && it.ident != "s") {
        all_known = false;
        errors.at(
            lifetime,
            "a system parameter has only the lifetimes `'w` and `'s`: write `'w` for the world, \
             `'s` for the system's state, and `'static` in a query's data",
        );
    }
    all_known
}
