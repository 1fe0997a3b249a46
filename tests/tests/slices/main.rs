//! Access to runs of rows as slices.

mod marking;
mod model;

pagemark_tests::check_layouts!();
