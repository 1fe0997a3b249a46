//! `#[require(..)]`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Meta, Path, PathSegment, Result, Token};

use super::model::Options;
use crate::errors::Errors;
use crate::options::{expression, skip_past_comma};

const FORMS: &str = "write `Type` for its default, `Type(..)`, `Type { .. }`, `Type::Variant`, \
                     `Type::function(..)` or `Type = value`";

pub(crate) struct Required {
    ty: Path,
    /// An expression of that type.
    value: TokenStream,
}

pub(super) fn parse(input: &DeriveInput, errors: &mut Errors) -> Vec<Required> {
    let mut all = Vec::new();
    for attr in input.attrs.iter().filter(|a| a.path().is_ident("require")) {
        let Meta::List(list) = &attr.meta else {
            let message =
                "required components go in parentheses: write `#[require(Type)]`, or remove this";
            errors.at(&attr.meta, message);
            continue;
        };
        let outcome = list.parse_args_with(|entries: ParseStream| {
            while !entries.is_empty() {
                match entry(entries).and_then(|entry| validate(entry, &all, input)) {
                    Ok(entry) => all.push(entry),
                    Err(error) => errors.push(error),
                }
                skip_past_comma(entries)?;
            }
            Ok(())
        });
        if let Err(error) = outcome {
            errors.push(error);
        }
    }
    all
}

fn entry(input: ParseStream) -> Result<Required> {
    let refuse = |span| Error::new(span, format!("expected a required component: {FORMS}"));
    let start = input.span();
    let path: Path = input.parse().map_err(|_| refuse(start))?;
    let entry = if let Some(equals) = input.parse::<Option<Token![=]>>()? {
        let value = expression(input).map_err(|_| refuse(equals.span))?;
        Required {
            ty: path,
            value: quote!(::core::convert::Into::into(#value)),
        }
    } else if input.peek(syn::token::Paren) || input.peek(syn::token::Brace) {
        let TokenTree::Group(fields) = input.parse()? else {
            return Err(refuse(start));
        };
        constructed(&path, Some(fields)).ok_or_else(|| refuse(start))?
    } else {
        constructed(&path, None).ok_or_else(|| refuse(start))?
    };
    if input.is_empty() || input.peek(Token![,]) {
        Ok(entry)
    } else {
        Err(refuse(input.span()))
    }
}

/// Tells a type from its variant or function by the case of the names, as a macro cannot look them up.
fn constructed(path: &Path, fields: Option<Group>) -> Option<Required> {
    let is_capital =
        |segment: &PathSegment| segment.ident.to_string().starts_with(char::is_uppercase);
    let mut capitals = path.segments.iter().rev().map(is_capital);
    let is_call = (fields.as_ref()).is_some_and(|it| it.delimiter() == Delimiter::Parenthesis);
    let is_member = match (capitals.next()?, capitals.next()) {
        (true, owner) => owner == Some(true),
        (false, None) if is_call => return None,
        (false, _) => is_call,
    };
    let mut ty = path.clone();
    if is_member {
        let owner = path.segments.iter().take(path.segments.len() - 1);
        ty.segments = owner.cloned().collect();
    }
    let value = if is_member || fields.is_some() {
        quote!(::core::convert::Into::into(#path #fields))
    } else {
        quote_spanned!(path.span()=> <#path as ::core::default::Default>::default())
    };
    Some(Required { ty, value })
}

fn validate(entry: Required, earlier: &[Required], input: &DeriveInput) -> Result<Required> {
    let text = |required: &Required| required.ty.to_token_stream().to_string();
    let message = if entry.ty.is_ident("Self") || entry.ty.is_ident(&input.ident) {
        "a component cannot require itself: remove this"
    } else if earlier.iter().any(|other| text(other) == text(&entry)) {
        "this type is required more than once: remove all but one"
    } else {
        return Ok(entry);
    };
    Err(Error::new_spanned(entry.ty, message))
}

pub(super) fn expand(options: &Options) -> Option<TokenStream> {
    let (root, list) = (&options.root, Ident::new("__list", Span::mixed_site()));
    let entries = (options.required.iter())
        .map(|Required { ty, value }| quote!(#root::__private::Requirer::require::<#ty>(#list, || #value);));
    let checks = (options
        .required
        .iter()
        .filter(|_| options.transient.is_some()))
    .map(|Required { ty, .. }| quote!(#root::__private::require_transient::<#ty>();));
    (!options.required.is_empty()).then(|| {
        quote! {
            const HAS_REQUIRED: ::core::primitive::bool = true;

            fn list_required(#list: &mut impl #root::__private::Requirer) {
                #(#checks)*
                #(#entries)*
            }
        }
    })
}
