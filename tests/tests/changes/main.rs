//! `QueryChanges` and `ValueChanges`.

mod cases;
mod loaded;
mod memory;
mod model;
mod script;
mod simulated;

pagemark_tests::check_layouts!();
