//! `Inherit`, `propagate` and the transforms.

mod cases;
mod model;
mod transforms;

pagemark_tests::check_layouts!();
