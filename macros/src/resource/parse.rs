//! Reads `#[resource(..)]` into the model.

use syn::DeriveInput;

use crate::component::{Component, HISTORY, Options};
use crate::errors::Errors;
use crate::options::Grammar;
use crate::root::Root;

const GRAMMAR: Grammar<Options> = Grammar {
    attribute: "resource",
    options: &[HISTORY, Root::rule(|options, arg| options.root.read(arg))],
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
