//! Reads `#[resource(..)]` into the model.

use syn::{DeriveInput, Error};

use crate::component::{Component, HISTORY, Options};
use crate::errors::Errors;
use crate::options::{Grammar, Rule};
use crate::root::Root;

const TRANSIENT: Rule<Options> = Rule {
    name: "transient",
    example: "",
    read: |_, arg| {
        let message = "a rewind already leaves a resource without `history` alone: remove `transient`, \
                       and write `unsaved` to keep it out of saves";
        Err(Error::new(arg.name.span(), message))
    },
};

const GRAMMAR: Grammar<Options> = Grammar {
    attribute: "resource",
    options: &[
        HISTORY,
        Rule {
            name: "unsaved",
            example: "unsaved",
            read: |options, arg| arg.no_value().map(|()| options.unsaved = true),
        },
        TRANSIENT,
        Root::rule(|options, arg| options.root.read(arg)),
    ],
};

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Component<'a> {
    let mut options = Options::default();
    GRAMMAR.read(&input.attrs, &mut options, errors);
    Component {
        input,
        options,
        indexes: Vec::new(),
        side: None,
    }
}
