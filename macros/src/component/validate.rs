//! The rules of a component that span more than one option.

use syn::Data;

use super::model::{Change, Component, History, Options, Reclaim, Storage};
use crate::errors::Errors;
use crate::placement;

pub(super) fn validate(component: &Component, errors: &mut Errors) {
    page_needs_indexed(component, errors);
    super::relationship::validate(component, errors);
    an_index_needs_indexed(component, errors);
    history_needs_tracking(&component.options, errors);
    history_excludes_a_reclaim_function(&component.options, errors);
    fields_need_a_struct(component, errors);
    placement::only_on_the_type(component.input, "component", errors);
    placement::only_on_the_type(component.input, "require", errors);
    immutable_has_no_fields_to_keep(&component.options, errors);
    transient_stays_out_of_history(component, errors);
}

fn transient_stays_out_of_history(
    Component { options, side, .. }: &Component,
    errors: &mut Errors,
) {
    let Some(transient) = &options.transient else {
        return;
    };
    if let Some(history) = &options.history {
        errors.at(
            &history.name,
            "a transient component is never recorded: remove `history`, or remove `transient`",
        );
    }
    if let Some(storage) = &options.storage
        && storage.value == Some(Storage::Table)
    {
        errors.at(
            &storage.name,
            r#"a transient component is sparse, so that it moves no row: remove `storage = "Table"`, or remove `transient`"#,
        );
    }
    if side.is_some() {
        errors.at(
            &transient.name,
            "a rewind restores both sides of a relationship: remove `transient`, or keep the `Entity` in a plain component",
        );
    }
}

fn immutable_has_no_fields_to_keep(options: &Options, errors: &mut Errors) {
    if let Some(history) = &options.history
        && history.value == Some(History::Fields)
        && options.immutable
    {
        errors.at(
            &history.name,
            "the fields of an immutable component are never written: write plain `history`, or remove `immutable`",
        );
    }
}

fn an_index_needs_indexed(component: &Component, errors: &mut Errors) {
    if let Some(index) = component.indexes.first()
        && let Some(change) = &component.options.change
        && let Some(Change::None | Change::Default) = change.value
    {
        errors.at(
            index.attribute,
            r#"`#[index]` implies `change = "indexed"`: remove the `change` option, or remove this"#,
        );
    }
}

fn page_needs_indexed(component: &Component, errors: &mut Errors) {
    if let Some(page) = &component.options.page
        && let Some(Change::None | Change::Default) = component.change()
    {
        errors.at(
            &page.name,
            r#"only an indexed component has pages: write `change = "indexed"`, or remove `page`"#,
        );
    }
}

fn history_needs_tracking(options: &Options, errors: &mut Errors) {
    if let Some(history) = &options.history
        && let Some(Change::None) = options.change()
    {
        errors.at(
            &history.name,
            r#"`history` needs change tracking: remove `change = "none"`, or remove `history`"#,
        );
    }
}

fn history_excludes_a_reclaim_function(options: &Options, errors: &mut Errors) {
    if options.history.is_some()
        && let Some(given) = &options.reclaim
        && let Some(Reclaim::With(path)) = &given.value
    {
        errors.at(
            path,
            "`history` clones the value, so this function would release one thing several times: \
             remove `history`, or write plain `reclaim` and release in `Drop`",
        );
    }
}

pub(crate) fn fields_need_a_struct(component: &Component, errors: &mut Errors) {
    let has_fields = matches!(&component.input.data, Data::Struct(data) if !data.fields.is_empty());
    let message = if !has_fields {
        r#"only a struct with fields can have `history = "fields"`: write plain `history`"#
    } else if component.is_packed() {
        "the fields of a packed struct cannot be borrowed: write plain `history`, or remove `packed`"
    } else {
        return;
    };
    if let Some(history) = &component.options.history
        && history.value == Some(History::Fields)
    {
        errors.at(&history.name, message);
    }
}
