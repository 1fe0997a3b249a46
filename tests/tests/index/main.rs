//! Value indexes.

mod bad_input;
mod derive;
mod keys;
mod model;
mod spatial;
mod systems;
mod upkeep;
mod work;

pagemark_tests::check_layouts!();
