//! The path by which generated code reaches the runtime, and the `crate` option that sets it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Path, Result};

use crate::errors::Errors;
use crate::options::{Argument, Grammar, Rule};
use crate::placement;

/// The runtime's root module: `::pagemark`, unless `crate = path` was given.
#[derive(Clone, Default)]
pub(crate) struct Root(Option<Path>);

impl Root {
    /// The `crate` row of a derive's grammar; `read` should call [`Root::read`].
    pub(crate) const fn rule<M>(read: fn(&mut M, &Argument) -> Result<()>) -> Rule<M> {
        Rule {
            name: "crate",
            example: "crate = path::to::pagemark",
            read,
        }
    }

    /// Reads an `attribute` that goes on the type and has no option but `crate`.
    pub(crate) fn only_option(
        input: &DeriveInput,
        attribute: &'static str,
        errors: &mut Errors,
    ) -> Self {
        let options = const { &[Self::rule(Self::read)] };
        let mut root = Self::default();
        Grammar { attribute, options }.read(&input.attrs, &mut root, errors);
        placement::only_on_the_type(input, attribute, errors);
        root
    }

    pub(crate) fn read(&mut self, argument: &Argument) -> Result<()> {
        self.0 = Some(argument.value("a path without quotes", Path::parse_mod_style)?);
        Ok(())
    }

    /// The same path, which the compiler's messages will place at `location`.
    pub(crate) fn located_at(&self, location: Span) -> TokenStream {
        self.to_token_stream()
            .into_iter()
            .map(|mut token| {
                // Only the location changes: `$crate` resolves through its span.
                token.set_span(token.span().located_at(location));
                token
            })
            .collect()
    }
}

impl ToTokens for Root {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match &self.0 {
            Some(path) => path.to_tokens(tokens),
            None => tokens.extend(quote!(::pagemark)),
        }
    }
}
