//! Derived queries, combinations, mapped writes, disabled entities, names and collections.

mod combinations;
mod derives;
mod disabled;
mod mapped;
mod names;

pagemark_tests::check_layouts!();
