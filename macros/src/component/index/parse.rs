//! Finds the `#[index]` attributes, and checks each one's options and place.

use proc_macro2::Ident;
use syn::parse::Parse;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Field, Lit, Member, Meta, Result, UnOp};

use super::model::{Index, Kind};
use crate::errors::Errors;
use crate::options::{Argument, Grammar, Rule};
use crate::placement;

#[derive(Default)]
struct Words {
    ordered: Option<Ident>,
    spatial: Option<Ident>,
    cell: Option<(Ident, Expr)>,
}

const GRAMMAR: Grammar<Words> = Grammar {
    attribute: "index",
    options: &[
        Rule {
            name: "ordered",
            example: "ordered",
            read: |words, arg| flag(&mut words.ordered, arg),
        },
        Rule {
            name: "spatial",
            example: "spatial",
            read: |words, arg| flag(&mut words.spatial, arg),
        },
        Rule {
            name: "cell",
            example: "cell = 16.0",
            read: |words, arg| cell(arg).map(|cell| words.cell = Some((arg.name.clone(), cell))),
        },
    ],
};

/// The index on the whole value, if there is one, comes first.
pub(crate) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<Index<'a>> {
    let mut indexes = Vec::from_iter(on_item(&input.attrs, None, errors));
    if let Data::Struct(data) = &input.data {
        for (field, member) in data.fields.iter().zip(data.fields.members()) {
            indexes.extend(on_item(&field.attrs, Some((field, member)), errors));
        }
        return indexes;
    }
    for (_, attribute) in placement::inner_attributes(input) {
        if attribute.path().is_ident("index") {
            let ty = &input.ident;
            let message = format!(
                "only the fields of a struct can be indexed: put this on `{ty}` itself, or write an `Indexer`"
            );
            errors.at(attribute, message);
        }
    }
    indexes
}

fn on_item<'a>(
    attrs: &'a [Attribute],
    field: Option<(&'a Field, Member)>,
    errors: &mut Errors,
) -> Option<Index<'a>> {
    let mut attributes = attrs.iter().filter(|attr| attr.path().is_ident("index"));
    let attribute = attributes.next()?;
    let kind = kind(attribute, field.is_some(), errors);
    for repeated in attributes {
        errors.at(
            repeated,
            "`#[index]` is given more than once: keep one, and write an `Indexer` for another kind",
        );
    }
    Some(Index {
        attribute,
        field,
        kind,
    })
}

fn kind(attribute: &Attribute, on_field: bool, errors: &mut Errors) -> Option<Kind> {
    let (mut words, earlier) = (Words::default(), errors.count());
    if !matches!(attribute.meta, Meta::Path(_)) {
        GRAMMAR.read(std::slice::from_ref(attribute), &mut words, errors);
    }
    if errors.count() != earlier {
        return None;
    }
    let (guilty, message) = match (words.ordered, words.spatial, words.cell) {
        (None, None, None) => return Some(Kind::Hashed),
        (Some(_), None, None) => return Some(Kind::Ordered),
        (Some(_), Some(spatial), _) => (
            spatial,
            "an index has one kind: remove `ordered` or `spatial`",
        ),
        (_, None, Some((cell, _))) => (
            cell,
            "only a spatial index has cells: write `#[index(spatial, cell = ..)]`, or remove `cell`",
        ),
        (None, Some(spatial), _) if !on_field => (
            spatial,
            "a spatial index needs a point: put this on the field that holds one, or write an `Indexer`",
        ),
        (None, Some(spatial), None) => (
            spatial,
            "a spatial index needs the width of its cells, about the usual search radius: write `spatial, cell = 16.0`, for example",
        ),
        (None, Some(_), Some((_, cell))) => return Some(Kind::Spatial { cell: cell.into() }),
    };
    errors.at(guilty, message);
    None
}

fn flag(slot: &mut Option<Ident>, argument: &Argument) -> Result<()> {
    let name = &argument.name;
    if !argument.is_bare() {
        let message = format!("`{name}` takes no value: write just `{name}`");
        return Err(Error::new(name.span(), message));
    }
    *slot = Some(name.clone());
    Ok(())
}

/// A literal is judged here. Any other constant is left to the compiler.
fn cell(argument: &Argument) -> Result<Expr> {
    let cell = argument.value("a number", <Expr as Parse>::parse)?;
    let width = match &cell {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Float(number) => number.base10_parse::<f32>().ok(),
            Lit::Int(number) => number.base10_parse::<f32>().ok(),
            _ => None,
        },
        Expr::Unary(unary) if matches!((unary.op, &*unary.expr), (UnOp::Neg(_), Expr::Lit(_))) => {
            None
        }
        _ => return Ok(cell),
    };
    match width.filter(|width| *width > 0.0 && width.is_finite()) {
        Some(width) => Ok(syn::parse_quote!(#width)),
        None => Err(Error::new_spanned(
            cell,
            "`cell` must be a positive, finite number: write `cell = 16.0`, for example",
        )),
    }
}
