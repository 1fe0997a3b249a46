//! Reads a bundle's fields and `#[bundle(..)]` into the model.

use syn::{Data, DeriveInput};

use super::model::{Bundle, Field, Options};
use crate::errors::Errors;
use crate::options::{Grammar, Rule};
use crate::root::Root;

const ON_THE_TYPE: Grammar<Options> = Grammar {
    attribute: "bundle",
    options: &[
        Root::rule(|options, arg| options.root.read(arg)),
        Rule {
            name: "ignore_from_components",
            example: "ignore_from_components",
            read: |options, arg| arg.no_value().map(|()| options.is_one_way = true),
        },
    ],
};

const ON_A_FIELD: Grammar<bool> = Grammar {
    attribute: "bundle",
    options: &[Rule {
        name: "ignore",
        example: "ignore",
        read: |is_ignored, arg| arg.no_value().map(|()| *is_ignored = true),
    }],
};

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Bundle<'a> {
    let mut options = Options::default();
    ON_THE_TYPE.read(&input.attrs, &mut options, errors);
    let read_field = |(field, member): (&'a syn::Field, _)| {
        let mut is_ignored = false;
        ON_A_FIELD.read(&field.attrs, &mut is_ignored, errors);
        Field {
            member,
            ty: &field.ty,
            is_ignored,
        }
    };
    let fields = match &input.data {
        Data::Struct(data) => Some(data.fields.iter().zip(data.fields.members())),
        Data::Enum(_) | Data::Union(_) => None,
    };
    Bundle {
        input,
        fields: fields.map(|fields| fields.map(read_field).collect()),
        options,
    }
}
