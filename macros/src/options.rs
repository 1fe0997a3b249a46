//! Reads `#[attribute(name = value, ..)]` lists against a table of known options.
//!
//! `syn`'s nested-meta parser gives up at the first mistake; this one resumes at the next comma.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, LitStr, Meta, Path, Result, Token, parenthesized};

use crate::errors::{Errors, one_of};

/// A helper attribute, and the options that it records in a model `M`.
pub(crate) struct Grammar<M: 'static> {
    pub(crate) attribute: &'static str,
    pub(crate) options: &'static [Rule<M>],
}

/// One option of a [`Grammar`].
pub(crate) struct Rule<M> {
    pub(crate) name: &'static str,
    /// A correct use, shown in messages. Empty for an option that is known only to be refused.
    pub(crate) example: &'static str,
    /// Consumes what follows the name, and records it.
    pub(crate) read: fn(&mut M, &Argument) -> Result<()>,
}

/// One use of an option, with the input standing just after its name.
pub(crate) struct Argument<'a> {
    pub(crate) name: Ident,
    example: &'static str,
    input: ParseStream<'a>,
}

impl<M> Grammar<M> {
    /// Records in `model` the options of every attribute of this grammar among `attrs`.
    pub(crate) fn read(&self, attrs: &[Attribute], model: &mut M, errors: &mut Errors) {
        let mut seen = Vec::new();
        for attr in attrs.iter().filter(|a| a.path().is_ident(self.attribute)) {
            let Meta::List(list) = &attr.meta else {
                errors.at(&attr.meta, self.needs_a_list());
                continue;
            };
            let outcome = list.parse_args_with(|input: ParseStream| {
                while !input.is_empty() {
                    if let Err(error) = self.read_option(input, model, &mut seen) {
                        errors.push(error);
                    }
                    skip_past_comma(input)?;
                }
                Ok(())
            });
            if let Err(error) = outcome {
                errors.push(error);
            }
        }
    }

    fn read_option(&self, input: ParseStream, model: &mut M, seen: &mut Vec<Ident>) -> Result<()> {
        let name = input.call(Ident::parse_any).map_err(|error| {
            let message = format!("expected an option: write {}", self.examples());
            Error::new(error.span(), message)
        })?;
        let Some(rule) = self.options.iter().find(|rule| name == rule.name) else {
            let (attribute, examples) = (self.attribute, self.examples());
            let message =
                format!("unknown {attribute} option `{name}`: remove it, or write {examples}");
            return Err(Error::new(name.span(), message));
        };
        if seen.contains(&name) {
            let message = format!("`{name}` is given more than once: remove all but one");
            return Err(Error::new(name.span(), message));
        }
        seen.push(name.clone());

        let argument = Argument {
            name,
            example: rule.example,
            input,
        };
        (rule.read)(model, &argument)?;
        if input.is_empty() || input.peek(Token![,]) {
            Ok(())
        } else {
            let Rule { name, example, .. } = rule;
            Err(input.error(format!(
                "`{name}` takes one value, as in `{example}`: remove this, or put `,` before it"
            )))
        }
    }

    fn needs_a_list(&self) -> String {
        let (attribute, example) = (self.attribute, self.options[0].example);
        format!("options go in parentheses: write `#[{attribute}({example})]`, or remove this")
    }

    fn examples(&self) -> String {
        one_of((self.options.iter().map(|rule| rule.example)).filter(|it| !it.is_empty()))
    }
}

impl Argument<'_> {
    /// Whether the option stands alone, without `=`.
    pub(crate) fn is_bare(&self) -> bool {
        self.input.is_empty() || self.input.peek(Token![,])
    }

    /// Refuses anything after the option's name.
    pub(crate) fn no_value(&self) -> Result<()> {
        let name = &self.name;
        let message = format!("`{name}` takes no value: write just `{name}`, or remove it");
        (self.is_bare().then_some(())).ok_or_else(|| Error::new(name.span(), message))
    }

    /// Parses `(path, ..)`.
    pub(crate) fn list_of_paths(&self) -> Result<Vec<Path>> {
        let parse = || -> Result<_> {
            let list;
            parenthesized!(list in self.input);
            let paths = list.parse_terminated(Path::parse_mod_style, Token![,]);
            // What is left in the parentheses would be a second error.
            list.parse::<TokenStream>()?;
            Ok(paths?.into_iter().collect())
        };
        let (name, example) = (&self.name, self.example);
        let message = format!("`{name}` takes a list of names, as in `{example}`");
        parse().map_err(|_| Error::new(name.span(), message))
    }

    /// Parses `= value`. `expected` names the kind of value, as in "a number".
    pub(crate) fn value<T>(
        &self,
        expected: &str,
        parse: fn(ParseStream) -> Result<T>,
    ) -> Result<T> {
        let (name, example) = (&self.name, self.example);
        self.value_or(
            &format!("`{name}` takes {expected}, as in `{example}`"),
            parse,
        )
    }

    /// Parses `= "word"`, and gives what that word stands for in `choices`.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let name = &self.name;
        let words = one_of(choices.iter().map(|(word, _)| format!("{name} = {word:?}")));
        let message = format!("`{name}` takes a string: write {words}");
        let literal = self.value_or(&message, <LitStr as Parse>::parse)?;
        let given = literal.value();
        match choices.iter().find(|(word, _)| *word == given) {
            Some(&(_, choice)) => Ok(choice),
            None => {
                let message = format!("unknown `{name}` value {given:?}: write {words}");
                Err(Error::new(literal.span(), message))
            }
        }
    }

    /// Parses `= value`, or fails with `message`.
    pub(crate) fn value_or<T>(
        &self,
        message: &str,
        parse: fn(ParseStream) -> Result<T>,
    ) -> Result<T> {
        let has_equals = self.input.parse::<Option<Token![=]>>()?.is_some();
        if !has_equals || self.input.is_empty() || self.input.peek(Token![,]) {
            return Err(Error::new(self.name.span(), message));
        }
        let value = self.input.span();
        parse(self.input).map_err(|_| Error::new(value, message))
    }
}

/// The tokens of the expression before the next comma of a list.
pub(crate) fn expression(input: ParseStream) -> Result<TokenStream> {
    let is_at_end = |input: ParseStream| input.is_empty() || input.peek(Token![,]);
    let ahead = input.fork();
    if ahead.parse::<Expr>().is_ok() && is_at_end(&ahead) {
        return Ok(input.parse::<Expr>()?.into_token_stream());
    }
    // Without its feature `full`, which is slow to build, `syn` does not know every expression.
    let mut tokens = TokenStream::new();
    while !is_at_end(input) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() {
        return Err(input.error("expected an expression"));
    }
    Ok(tokens)
}

pub(crate) fn skip_past_comma(input: ParseStream) -> Result<()> {
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}
