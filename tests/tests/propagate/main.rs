//! `Inherit`, `propagate` and the transforms.

mod cases;
mod model;
mod threads;
mod transforms;

pagemark_tests::check_layouts!();
