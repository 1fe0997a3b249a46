//! Collects mistakes, so that one compile reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Error;

/// The mistakes found so far in one derive's input.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    /// Records a mistake that underlines `guilty`.
    pub(crate) fn at(&mut self, guilty: impl ToTokens, message: impl Display) {
        self.push(Error::new_spanned(guilty, message));
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_compile_errors(self) -> TokenStream {
        self.0.into_iter().map(Error::into_compile_error).collect()
    }
}

/// Joins code fragments as "`a`, `b` or `c`", for a message that says what to write.
pub(crate) fn one_of(choices: impl IntoIterator<Item = impl Display>) -> String {
    let choices: Vec<_> = choices.into_iter().map(|c| format!("`{c}`")).collect();
    match choices.as_slice() {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}
