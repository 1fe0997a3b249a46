//! Reads `#[component(..)]` into the model, checking each option on its own.

use syn::parse::Parse;
use syn::{DeriveInput, Error, ExprPath, LitInt, Result};

use super::model::{Change, Component, Given, History, Mapping, Options, Reclaim, Storage};
use super::{hooks, index, relationship, required};
use crate::errors::Errors;
use crate::options::{Argument, Grammar, Rule};
use crate::root::Root;

const SMALLEST_PAGE: usize = 16;
const LARGEST_PAGE: usize = 4096;

const CHANGE_MODES: &[(&str, Change)] = &[
    ("none", Change::None),
    ("default", Change::Default),
    ("indexed", Change::Indexed),
];

const STORAGES: &[(&str, Storage)] =
    &[("Table", Storage::Table), ("SparseSet", Storage::SparseSet)];

/// Resources have this option too.
pub(crate) const HISTORY: Rule<Options> = Rule {
    name: "history",
    example: "history",
    read: |options, arg| record(&mut options.history, arg, history(arg)),
};

const GRAMMAR: Grammar<Options> = Grammar {
    attribute: "component",
    options: &[
        Rule {
            name: "change",
            example: r#"change = "indexed""#,
            read: |options, arg| record(&mut options.change, arg, arg.choice(CHANGE_MODES)),
        },
        Rule {
            name: "page",
            example: "page = 64",
            read: |options, arg| record(&mut options.page, arg, rows_per_page(arg)),
        },
        Rule {
            name: "storage",
            example: r#"storage = "SparseSet""#,
            read: |options, arg| record(&mut options.storage, arg, arg.choice(STORAGES)),
        },
        HISTORY,
        Rule {
            name: "reclaim",
            example: "reclaim",
            read: |options, arg| record(&mut options.reclaim, arg, reclaim(arg)),
        },
        Rule {
            name: "immutable",
            example: "immutable",
            read: |options, arg| arg.no_value().map(|()| options.immutable = true),
        },
        Rule {
            name: "transient",
            example: "transient",
            read: |options, arg| record(&mut options.transient, arg, arg.no_value()),
        },
        Rule {
            name: "on_add",
            example: "on_add = path",
            read: |options, arg| hooks::read(options, arg, "Add"),
        },
        Rule {
            name: "on_insert",
            example: "on_insert = path",
            read: |options, arg| hooks::read(options, arg, "Insert"),
        },
        Rule {
            name: "on_discard",
            example: "on_discard = path",
            read: |options, arg| hooks::read(options, arg, "Discard"),
        },
        Rule {
            name: "on_remove",
            example: "on_remove = path",
            read: |options, arg| hooks::read(options, arg, "Remove"),
        },
        Rule {
            name: "on_despawn",
            example: "on_despawn = path",
            read: |options, arg| hooks::read(options, arg, "Despawn"),
        },
        Rule {
            name: "map_entities",
            example: "map_entities",
            read: |options, arg| {
                options.map_entities = Some(mapping_function(arg)?);
                Ok(())
            },
        },
        Root::rule(|options, arg| options.root.read(arg)),
    ],
};

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Component<'a> {
    let mut options = Options::default();
    GRAMMAR.read(&input.attrs, &mut options, errors);
    options.required = required::parse(input, errors);
    let indexes = index::parse(input, errors);
    let side = relationship::parse(input, errors);
    options.immutable |= side.as_ref().is_some_and(|side| !side.is_target);
    Component {
        input,
        options,
        indexes,
        side,
    }
}

/// Notes that the option was given, even if its value is refused.
fn record<T>(slot: &mut Option<Given<T>>, argument: &Argument, value: Result<T>) -> Result<()> {
    let given = slot.insert(Given {
        name: argument.name.clone(),
        value: None,
    });
    given.value = Some(value?);
    Ok(())
}

fn rows_per_page(argument: &Argument) -> Result<usize> {
    let literal = argument.value("an integer literal", <LitInt as Parse>::parse)?;
    let rows = literal.base10_parse::<usize>().ok();
    let nearest = rows.map_or(SMALLEST_PAGE, |rows| {
        rows.clamp(SMALLEST_PAGE, LARGEST_PAGE).next_power_of_two()
    });
    if rows == Some(nearest) {
        return Ok(nearest);
    }
    let message = format!(
        "`page` must be a power of two from {SMALLEST_PAGE} to {LARGEST_PAGE}: \
         write `page = {nearest}`, for example"
    );
    Err(Error::new_spanned(literal, message))
}

fn history(argument: &Argument) -> Result<History> {
    if argument.is_bare() {
        return Ok(History::Values);
    }
    let message = r#"write `history` to keep whole values, or `history = "fields"`"#;
    argument
        .choice(&[("fields", History::Fields)])
        .map_err(|error| Error::new(error.span(), message))
}

fn reclaim(argument: &Argument) -> Result<Reclaim> {
    if argument.is_bare() {
        return Ok(Reclaim::Drop);
    }
    let message =
        "write `reclaim`, or `reclaim = path` with the unquoted path of a `fn(Vec<Self>)`";
    argument
        .value_or(message, <ExprPath as Parse>::parse)
        .map(Reclaim::With)
}

fn mapping_function(argument: &Argument) -> Result<Mapping> {
    if argument.is_bare() {
        return Ok(Mapping::OwnImpl);
    }
    let message = "write `map_entities` for the type's own `MapEntities`, or `map_entities = path` \
                   with the unquoted path of a `fn(&mut Self, &mut impl EntityMapper)`";
    argument
        .value_or(message, <ExprPath as Parse>::parse)
        .map(Mapping::With)
}
