//! `QueryChanges` and `ValueChanges`.

mod cases;
mod feeds;
mod loaded;
mod memory;
mod model;
mod script;
mod simulated;

pagemark_tests::check_layouts!();
