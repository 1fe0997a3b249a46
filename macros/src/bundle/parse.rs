//! Reads a bundle's fields and `#[bundle(..)]` into the model.

use syn::{Data, DeriveInput};

use super::model::Bundle;
use crate::errors::Errors;
use crate::options::Grammar;
use crate::root::Root;

const GRAMMAR: Grammar<Root> = Grammar {
    attribute: "bundle",
    options: &[Root::rule(Root::read)],
};

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Bundle<'a> {
    let mut root = Root::default();
    GRAMMAR.read(&input.attrs, &mut root, errors);
    let fields = match &input.data {
        Data::Struct(data) => Some(&data.fields),
        Data::Enum(_) | Data::Union(_) => None,
    };
    Bundle {
        input,
        fields,
        root,
    }
}
