//! The inspector, and how the public types print.

mod advice;
mod bad_input;
mod debug;
mod memory;
mod model;
mod output;
mod readers;
mod support;

pagemark_tests::check_layouts!();
