//! Totals over groups.

mod model;
mod systems;
mod work;

pagemark_tests::check_layouts!();
