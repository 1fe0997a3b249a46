//! What the user declared about a component.

use proc_macro2::{Ident, TokenTree};
use syn::{DeriveInput, ExprPath};

use super::hooks::Hook;
use super::index::Index;
use super::relationship::Side;
use super::required::Required;
use crate::root::Root;

pub(crate) struct Component<'a> {
    pub(crate) input: &'a DeriveInput,
    pub(crate) options: Options,
    pub(crate) indexes: Vec<Index<'a>>,
    pub(crate) side: Option<Side<'a>>,
}

impl Component<'_> {
    /// The tracking mode, or `None` if it is unknown because its option was refused.
    pub(crate) fn change(&self) -> Option<Change> {
        // Few links change in a frame, so a relationship is indexed unless it says otherwise.
        let is_plain = self.side.is_none() || self.options.change.is_some();
        if self.indexes.is_empty() && is_plain {
            self.options.change()
        } else {
            Some(Change::Indexed)
        }
    }
}

impl Component<'_> {
    /// Whether it has `#[repr(packed)]`, so that its fields cannot be borrowed.
    pub(crate) fn is_packed(&self) -> bool {
        (self.input.attrs.iter())
            .filter(|attr| attr.path().is_ident("repr"))
            .filter_map(|attr| attr.meta.require_list().ok())
            .flat_map(|list| list.tokens.clone())
            .any(|token| matches!(token, TokenTree::Ident(word) if word == "packed"))
    }
}

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) change: Option<Given<Change>>,
    /// Rows per page.
    pub(crate) page: Option<Given<usize>>,
    pub(crate) storage: Option<Given<Storage>>,
    pub(crate) history: Option<Given<History>>,
    pub(crate) reclaim: Option<Given<Reclaim>>,
    pub(crate) immutable: bool,
    pub(crate) transient: Option<Given<()>>,
    /// Only a resource can have this.
    pub(crate) unsaved: bool,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) map_entities: Option<Mapping>,
    pub(crate) required: Vec<Required>,
    pub(crate) root: Root,
}

/// An option that takes part in a rule with others.
pub(crate) struct Given<T> {
    /// Where to point if the rule is broken.
    pub(crate) name: Ident,
    /// `None` if the value was refused. No rule should then guess at what was meant.
    pub(crate) value: Option<T>,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    None,
    Default,
    Indexed,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Storage {
    Table,
    SparseSet,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum History {
    Values,
    Fields,
}

pub(crate) enum Reclaim {
    Drop,
    /// The function that takes whole batches.
    With(ExprPath),
}

/// What maps a component's ids in place of the fields that have `#[entities]`.
pub(crate) enum Mapping {
    OwnImpl,
    With(ExprPath),
}

impl Options {
    /// What history keeps. A refused value counts as the most, so that it causes no further errors.
    pub(crate) fn history(&self) -> Option<History> {
        self.history
            .as_ref()
            .map(|given| given.value.unwrap_or(History::Fields))
    }

    /// The mode that `change` asks for, or `None` if it was refused.
    pub(crate) fn change(&self) -> Option<Change> {
        match &self.change {
            Some(given) => given.value,
            None => Some(Change::Default),
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        let given = self.storage.as_ref().and_then(|storage| storage.value);
        self.transient.is_some() || given == Some(Storage::SparseSet)
    }

    pub(crate) fn rows_per_page(&self) -> usize {
        const DEFAULT: usize = 256;
        let given = self.page.as_ref().and_then(|page| page.value);
        given.unwrap_or(DEFAULT)
    }
}
