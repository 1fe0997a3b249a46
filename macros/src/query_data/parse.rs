//! Reads a struct of query data and its `#[query_data(..)]` into the model.

use syn::DeriveInput;

use super::model::{Options, QueryData};
use crate::errors::Errors;
use crate::options::{Grammar, Rule};
use crate::root::Root;
use crate::{placement, query_filter};

const GRAMMAR: Grammar<Options> = Grammar {
    attribute: "query_data",
    options: &[
        Rule {
            name: "mutable",
            example: "mutable",
            read: |options, argument| {
                options.mutable = true;
                argument.no_value()
            },
        },
        Rule {
            name: "derive",
            example: "derive(Debug)",
            read: |options, argument| {
                options.derives = argument.list_of_paths()?;
                Ok(())
            },
        },
        Root::rule(|options, argument| options.root.read(argument)),
    ],
};

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> QueryData<'a> {
    let mut options = Options::default();
    GRAMMAR.read(&input.attrs, &mut options, errors);
    placement::only_on_the_type(input, "query_data", errors);
    let refusal = "a query fetches all the fields of its data: write a struct, with `Option` or \
                   `AnyOf` around what may be missing";
    let mut fields = query_filter::struct_fields(input, refusal, errors);
    for field in &mut fields {
        field.attrs.retain(|it| !it.path().is_ident("query_data"));
    }
    QueryData {
        input,
        fields,
        options,
    }
}
