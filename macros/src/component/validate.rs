//! The rules of a component that span more than one option.

use super::model::{Change, Component, Options};
use crate::errors::Errors;
use crate::placement;

pub(super) fn validate(component: &Component, errors: &mut Errors) {
    page_needs_indexed(&component.options, errors);
    placement::only_on_the_type(component.input, "component", errors);
}

fn page_needs_indexed(options: &Options, errors: &mut Errors) {
    if let Some(page) = &options.page
        && let Some(Change::None | Change::Default) = options.change()
    {
        errors.at(
            &page.name,
            r#"only an indexed component has pages: write `change = "indexed"`, or remove `page`"#,
        );
    }
}
