//! Totals over groups.

mod loaded;
mod model;
mod systems;
mod work;

pagemark_tests::check_layouts!();
